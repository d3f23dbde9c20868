//! `karmap verify`.

use serde_json::Value;

use crate::support::*;

const FEATURES: &str = "pkg/features/features.go";

fn with_state(answer: &Value, key: &str, state: &str) -> Vec<String> {
    rows(&answer["controllers"], &[key, "name"])
        .iter()
        .filter_map(|row| Some(row.strip_prefix(state)?.trim().to_owned()))
        .collect()
}

fn started(arguments: &str) -> Vec<String> {
    with_state(&Repo::fixture().json(&format!("verify -- {arguments}")), "state", "started")
}

fn rules(answer: &Value) -> Vec<String> {
    rows(&answer["findings"], &["severity", "rule"])
}

fn unresolved(answer: &Value) -> String {
    rows(&answer["unresolved"], &["what"]).join("\n")
}

fn manifest(image: &str, arguments: &str) -> String {
    let containers = format!(
        "        - name: kube\n          command: [kube-controller-manager, --controllers=namespace]\n        - name: main\n          image: {image}\n          args: [{arguments}]\n"
    );
    format!("kind: Deployment\nmetadata:\n  name: mine\nspec:\n  template:\n    spec:\n      containers:\n{containers}")
}

fn log(commit: &str, lines: &[&str]) -> String {
    let version = format!(
        "karmada-controller-manager version: version.Info{{GitVersion:\"v1.0.0\", GitCommit:\"{commit}\", GitTreeState:\"clean\"}}"
    );
    [&*version]
        .iter()
        .chain(lines)
        .map(|line| format!("I0102 03:04:05.000006       1 context.go:7] {line}\n"))
        .collect()
}

#[test]
fn the_dispatcher_decides_which_controllers_start() {
    assert_eq!(started("--controllers=beacon,delivery"), ["beacon", "delivery"]);
    assert_eq!(started("--controllers beacon --controllers=delivery"), ["beacon", "delivery"]);
    assert_eq!(started("--controllers=-delivery,delivery,beacon"), ["beacon"]);
    assert_eq!(started("--controllers=*"), ["cargoStatus", "delivery", "retirement", "shipStatus", "voyageStatus"]);
}

#[test]
fn a_gates_own_mention_wins_over_its_stage() {
    assert_eq!(started("--controllers=tariff --feature_gates AllAlpha=true"), ["tariff"]);
    assert!(started("--controllers=tariff --feature-gates=TariffCollection=false,AllAlpha=true").is_empty());
}

#[test]
fn of_a_stage_the_first_flag_wins_and_within_it_the_last_entry() {
    let starts = |gates: &str| !started(&format!("--controllers=tariff --feature-gates={gates}")).is_empty();
    assert!(starts("AllAlpha=true --feature-gates=AllAlpha=false"));
    assert!(!starts("AllAlpha=false --feature-gates=AllAlpha=true"));
    assert!(!starts("AllAlpha=true,AllAlpha=false"));
    assert!(starts("AllAlpha=false --feature-gates=TariffCollection=true"));
    assert!(starts("TariffCollection=false --feature-gates=TariffCollection=true"));
}

#[test]
fn a_list_ends_at_a_line_break() {
    assert_eq!(started("'--controllers=beacon,delivery\n'"), ["beacon", "delivery"]);
    let answer = Repo::fixture().json("verify -- '--controllers=beacon,\ndelivery'");
    assert_eq!(with_state(&answer, "state", "started"), ["beacon"]);
    assert_eq!(rules(&answer), ["warning ineffective-entry"]);
}

#[test]
fn an_unknown_word_is_unresolved_and_may_mend_what_stands_before_it() {
    let repo = Repo::fixture();
    let answer = repo.json("verify -- --cargo-workers=65 '$(EXTRA)' value");
    assert_eq!((&answer["starts"], rules(&answer)), (&true.into(), vec![]));
    assert_has(&unresolved(&answer), "the argument `$(EXTRA)` is not known");
    assert_eq!(repo.json("verify -- '$(EXTRA)' --cargo-workers=65")["starts"], false);
}

/// The fixture with a small copy of the libraries that define and validate the logging flags.
fn with_logging_library() -> Repo {
    const LIBRARY: &str = r#"package v1

import (
	"time"

	"github.com/spf13/pflag"
)

type Config struct {
	Format string
	Pause  time.Duration
	Split  bool
}

type verbosityLevelPflag struct{}
type vmoduleConfigurationPFlag struct{}
type quantity struct{}

func AddFlags(c *Config, fs *pflag.FlagSet) {
	fs.StringVar(&c.Format, "logging-format", "text", "")
	fs.DurationVar(&c.Pause, "log-flush-frequency", time.Second, "")
	fs.BoolVar(&c.Split, "log-text-split-stream", false, "")
	fs.VarP(verbosityLevelPflag{}, "v", "v", "")
	fs.Var(vmoduleConfigurationPFlag{}, "vmodule", "")
	fs.Var(&quantity{}, "log-text-info-buffer-size", "")
}
"#;
    let gates = ["LoggingAlphaOptions\": {", "LoggingBetaOptions\": {Default: true", "ContextualLogging\": {"];
    let gates = gates.map(|entry| format!("\t\"{entry}}},\n")).concat();

    let repo = Repo::copy();
    repo.write("vendor/k8s.io/component-base/logs/api/v1/options.go", LIBRARY)
        .edit(FEATURES, "\tFastLane:  ", &format!("{gates}\tFastLane:  "))
        .edit(COMMAND, "\t\"fmt\"\n", "\t\"fmt\"\n\tlogs \"k8s.io/component-base/logs/api/v1\"\n")
        .edit(COMMAND, "\t\"flag\"\n", "\t\"flag\"\n\t_ \"k8s.io/component-base/logs/json/register\"\n")
        .edit(COMMAND, "\tcmd := &cobra", "\tlogging := &logs.Config{}\n\tcmd := &cobra")
        .edit(COMMAND, "\t\t\tif errs :=", "\t\t\tlogs.ValidateAndApply(logging, features.Gate)\n\t\t\tif errs :=")
        .edit(COMMAND, "\tcustoms :=", "\tlogs.AddFlags(logging, general)\n\tcustoms :=");
    repo
}

#[test]
fn the_logging_flags_are_checked_as_their_library_checks_them() {
    let repo = with_logging_library();
    let cases: [(&str, &[&str]); 9] = [
        ("-v4 --vmodule=a*=2, --logging-format=text", &[]),
        ("--logging-format=json", &[]),
        ("--v=-1", &["error bad-argument"]),
        ("--vmodule=a", &["error bad-argument"]),
        ("--logging-format=yaml", &["error rejected-value"]),
        ("--logging-format=json --vmodule=a=2", &["error rejected-value"]),
        ("--logging-format=json --feature-gates=LoggingBetaOptions=false", &["error rejected-value"]),
        ("--log-text-split-stream", &["error rejected-value"]),
        ("--log-flush-frequency=0", &["error rejected-value"]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(rules(&repo.json(&format!("verify -- {arguments}"))), expected, "{arguments}");
    }

    let answer = repo.json("verify -- --log-text-info-buffer-size=big");
    assert_has(&unresolved(&answer), "whether --log-text-info-buffer-size accepts `big` was not checked");

    repo.edit("cmd/controller-manager/app/options/options.go", "features.Gate.AddFlag(fs)", "");
    assert_eq!(rules(&repo.json("verify -- --logging-format=json")), [""; 0]);
    repo.edit(FEATURES, "ContextualLogging", "Other").assert_finds("unregistered-gate", &["`ContextualLogging`"]);
}

#[test]
fn a_gate_that_is_read_at_startup_and_not_registered_ends_the_process() {
    let repo = Repo::copy();
    repo.assert_finds("unregistered-gate", &[]).edit(FEATURES, "\tTariffs:  ", "\t// ");
    repo.assert_finds("unregistered-gate", &["`TariffCollection` is read and never registered"]);

    let answer = repo.json("verify");
    assert_eq!((&answer["starts"], rules(&answer)), (&false.into(), vec!["error unregistered-gate".to_owned()]));
    assert_eq!(repo.json("verify -- --controllers=delivery")["findings"], serde_json::json!([]));
}

#[test]
fn a_gate_that_a_reconciler_reads_must_be_registered_by_some_package() {
    let repo = Repo::copy();
    let imports = "import (\n\t\"example.test/flotilla/pkg/features\"\n";
    repo.edit(FEATURES, "const (", "const (\n\tFog featuregate.Feature = \"Fog\"").edit(
        DELIVERY,
        "import (\n",
        imports,
    );
    let source = repo.read(DELIVERY);
    let signature = source.lines().find(|line| line.contains(") Reconcile(")).unwrap();
    repo.edit(DELIVERY, signature, &format!("{signature}\n\t_ = features.Gate.Enabled(features.Fog)"));

    repo.assert_finds("unregistered-gate", &["panics in karmada-agent and karmada-controller-manager"]);
    let answer = repo.json("verify");
    assert_eq!((&answer["starts"], rules(&answer)), (&true.into(), vec!["error unregistered-gate".to_owned()]));

    let late = "\t\"k8s.io/component-base/featuregate\"\n)\n
func init() { features.Gate.Add(map[featuregate.Feature]featuregate.FeatureSpec{features.Fog: {}}) }\n";
    repo.write("pkg/controllers/delivery/gates.go", &format!("package delivery\n\n{imports}{late}"));
    repo.assert_finds("unregistered-gate", &[]);
    assert_eq!(repo.json("verify")["findings"], serde_json::json!([]));
}

#[test]
fn whatever_the_list_the_first_mention_wins() {
    let (repo, mut random) = (Repo::fixture(), fastrand::Rng::with_seed(6));
    let entries = ["*", "beacon", "-beacon", "delivery", "-delivery"];
    for _ in 0..12 {
        let list: Vec<_> = (0..random.usize(1..5)).map(|_| entries[random.usize(..entries.len())]).collect();
        let started =
            with_state(&repo.json(&format!("verify -- --controllers={}", list.join(","))), "state", "started");
        for (name, is_default) in [("beacon", false), ("delivery", true)] {
            let mention = list.iter().find(|entry| entry.ends_with(name));
            let expected = mention.map_or(is_default && list.contains(&"*"), |entry| *entry == name);
            assert_eq!(started.iter().any(|found| found == name), expected, "{list:?}");
        }
    }
}

#[test]
fn silent_mistakes_are_errors() {
    let repo = Repo::fixture();
    assert_eq!(rules(&repo.json("verify -- --controllers=-beacon")), ["error nothing-enabled"]);
    let output = repo.run("verify -- --controllers=*,-delivry", "");
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stdout), "Did you mean delivery?");
    assert_eq!(rules(&repo.json("verify delivery anchor")), ["error unknown-controller"]);
}

#[test]
fn what_the_process_refuses_does_not_start() {
    let repo = Repo::fixture();
    let cases = [
        ("--retire-after=soon", "bad-argument"),
        ("--retire-after", "bad-argument"),
        ("--feature-gates=Fog=true", "unknown-gate"),
        ("--cargo-workers=65", "rejected-value"),
    ];
    for (arguments, rule) in cases {
        let answer = repo.json(&format!("verify -- {arguments}"));
        assert_eq!((&answer["starts"], rules(&answer)), (&false.into(), vec![format!("error {rule}")]), "{arguments}");
    }
    assert_eq!(repo.json("verify -- --cargo-workers=0x40")["starts"], true);
    assert_eq!(repo.json("verify -- '--cargo-workers=$(WORKERS)'")["starts"], true);
    assert_eq!(repo.json("verify --component agent -- --cargo-workers=2")["starts"], false);
    assert_eq!(repo.json("verify --component agent delivery")["starts"], true);
}

#[test]
fn a_flag_that_a_missing_library_may_define_is_not_refused() {
    let answer = Repo::fixture().json("verify -- --logging-format=json");
    assert_eq!(answer["starts"], true);
    assert_has(&unresolved(&answer), "whether `--logging-format` is a flag is not known");
}

#[test]
fn an_image_tag_chooses_the_build() {
    let repo = Repo::in_git();
    repo.edit(CONTROLLERS, "[\"delivery\"]", "[\"haulage\"]").release("v1.1.0");
    let pod = manifest("example.test/karmada-controller-manager:v1.0.0", "--controllers=delivery");
    let answer =
        repo.json_with("verify --manifest -", &format!("\u{feff}$ kubectl get -o yaml\n{pod}").replace('\n', "\r\n"));
    assert_eq!(
        (&answer["build"]["basis"], with_state(&answer, "state", "started")),
        (&"image".into(), vec!["delivery".to_owned()])
    );
    let contradicted = rules(&repo.json_with("verify --rev v1.1.0 --manifest -", &pod));
    assert!(
        contradicted.contains(&"error build-mismatch".to_owned())
            && contradicted.contains(&"error unknown-controller".to_owned())
    );
    assert_has(
        &repo.error_with("verify --manifest -", &pod.replace("v1.0.0", "v9.0.0")),
        "git fetch origin tag v9.0.0",
    );
}

#[test]
fn a_log_is_read_against_its_own_build() {
    let repo = Repo::in_git();
    let commit = repo.commit();
    let text = log(&commit, &["Started \"delivery\"", "\"beacon\" is disabled", "Skipping \"tariff\""]);
    let answer = repo.json_with("verify --log -", &text);
    assert_eq!(answer["source"]["commit"], commit);
    assert_eq!(
        (with_state(&answer, "observed", "started"), rules(&answer)),
        (vec!["delivery".to_owned()], vec!["warning incomplete-log".to_owned()])
    );
    assert_has(&repo.text_with("verify --log -", &text), "\"Started\" is logged before leader election");
    assert_eq!(rules(&repo.json_with("verify --log - -- --controllers=*,beacon", &text))[0], "error log-mismatch");
    assert_has(
        &repo.error_with("verify --log -", &log(&"ab".repeat(20), &[])),
        &format!("git fetch origin {}", "ab".repeat(20)),
    );
}

fn verify_pod(command: &str, env: &str) -> Value {
    let pod = format!("kind: Pod\nspec:\n  containers:\n  - name: main\n    command: {command}\n    env: {env}\n");
    Repo::fixture().json_with("verify --manifest -", &pod.replace("APP", "/bin/karmada-controller-manager"))
}

#[test]
fn a_manifests_arguments_are_those_that_the_kubelet_and_the_shell_give() {
    let env = "[{name: LIST, value: '*'}, {name: LIST, value: beacon}, {name: NONE}]";
    for command in [
        "[APP, '--controllers=$(LIST)$(NONE)']",
        "[tini, --, APP, --controllers, $(LIST)]",
        "[sh, -c, 'cd /&&exec APP --controllers=$LIST $NONE 2>&1|tee log']",
        "[sh, -c, 'exec APP \"$@\"', --, '--controllers=$(LIST)']",
        "[sh, -c, 'exec \"$0\" --controllers=$$1', APP, beacon]",
        "[bash, -ec, 'F=--controllers; [ -n \"$NONE\" ] && F=x; APP $F \"${NONE:-$(LIST)}\"']",
    ] {
        let answer = verify_pod(command, env);
        assert_eq!(
            (with_state(&answer, "state", "started"), rules(&answer)),
            (vec!["beacon".into()], vec![]),
            "{command}"
        );
    }
}

#[test]
fn a_reference_that_nothing_expands_reaches_the_process_as_text() {
    let env = "[{name: EARLY, value: $(N)}, {name: N, value: '4'}]";
    for value in ["${N}", "$N", "$(OTHER)", "$(EARLY)"] {
        let answer = verify_pod(&format!("[APP, '--cargo-workers={value}']"), env);
        assert_eq!(rules(&answer), ["error bad-argument", "warning undeclared-variable"], "{value}");
    }
    assert_eq!(rules(&verify_pod("[APP, '--cargo-workers=$$(N)']", "[{name: N, value: '4'}]")), ["error bad-argument"]);
}

#[test]
fn what_a_manifest_leaves_open_is_unresolved() {
    let env = "[{name: EXTRA, valueFrom: {secretKeyRef: {name: a, key: b}}}]";
    for (command, expected) in [
        ("[APP, $(EXTRA)]", "the argument `$(EXTRA)` is not known"),
        ("[sh, -c, 'APP $FLAGS']", "the argument `${FLAGS}` is not known"),
        ("[sh, -c, 'APP --cargo-workers=$(nproc)']", "the value `$(nproc)` of --cargo-workers is not known"),
        ("[sh, -c, 'APP --cargo-workers=${N:-4}']", "stdin:5: `N` is taken to be unset"),
        ("[sh, -c, 'APP version; APP']", "may also run karmada-controller-manager with other arguments"),
    ] {
        let answer = verify_pod(command, env);
        assert_eq!((&answer["starts"], rules(&answer)), (&true.into(), vec![]), "{command}");
        assert_has(&unresolved(&answer), expected);
    }
}

#[test]
fn a_log_that_ends_with_an_error_is_a_failed_start() {
    let repo = Repo::fixture();
    let failed = "E0102 03:04:05.000007 1 run.go:72] \"command failed\" err=\"no route\"\n";
    let start = log("unknown", &[]).replace("v1.0.0", "v0.0.0-master");
    for (text, expected) in [
        (format!("{start}{failed}"), "the process exited: no route"),
        (
            format!(
                "{start}{}{failed}",
                failed.replace("\"command failed\" err=\"no route\"", "Error starting \"beacon\"")
            ),
            "`beacon` failed to start, which ends the process: no route",
        ),
        ("Error: unknown flag: --port\n".to_owned(), "the process exited: unknown flag: --port"),
    ] {
        let answer = repo.json_with("verify --log -", &text);
        assert_eq!(rows(&answer["findings"], &["rule", "message"]), [format!("failed-start {expected}")]);
    }

    let replicas = format!("[pod/a/c] {start}[pod/a/c] {failed}[pod/b/c] {start}");
    assert_has(&repo.text_with("verify --log -", &replicas), "the process in pod/a/c exited: no route");
}

#[test]
fn useless_files_are_named_with_the_cause() {
    let repo = Repo::fixture();
    assert_has(&repo.error("verify --log -"), "is empty");
    assert_has(&repo.error("verify --binary go.mod"), "go.mod is not a Go binary");
    assert_has(
        &repo.error("verify --manifest artifacts/deploy/kube-controller-manager.yaml"),
        "runs one of this checkout's components",
    );
    assert_has(&repo.text("verify"), "Nothing here proves that a controller is running");
}
