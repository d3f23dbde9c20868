//! `karmap verify`.

use serde_json::Value;

use crate::support::*;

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
    assert_has(&rows(&answer["unresolved"], &["what"]).join("\n"), "whether `--logging-format` is a flag is not known");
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

#[test]
fn useless_files_are_named_with_the_cause() {
    let repo = Repo::fixture();
    assert_has(&repo.error("verify --log -"), "is empty");
    assert_has(&repo.error("verify --binary go.mod"), "go.mod is not a Go binary");
    assert_has(
        &repo.error("verify --manifest artifacts/deploy/kube-controller-manager.yaml"),
        "runs a Karmada component",
    );
    assert_has(&repo.text("verify"), "Nothing here proves that a controller is running");
}
