//! Logs as people quote them: stack traces, cut lines, and lines of other builds.

use serde_json::Value;

use crate::support::*;

const HATCH: &str = "pkg/controllers/delivery/hatch.go";
const HATCH_CODE: &str = r#"package delivery

import "k8s.io/klog/v2"

const reasonJammed = "HatchJammed"

func (c *Controller) openHatch(name string) {
	klog.Infof("Opened %d hatches of the ship (%s)", 1, name)
	go func() {
		panic("the hinge is rusted through")
	}()
	c.Recorder.Eventf(nil, "Warning", reasonJammed, "The hatch of %s is stuck", name)
}

func closeHatch(c *Controller, name string) {
	c.Recorder.Eventf(nil, "Warning", "Other", "The hatch of %s is stuck", name)
}
"#;

fn with_hatch(repo: Repo) -> Repo {
    repo.write(HATCH, HATCH_CODE);
    repo
}

fn line(caller: &str, text: &str) -> String {
    format!("E0102 03:04:05.000006       1 {caller}] {text}\n")
}

/// What `--log` gives, which has to be what the same text gives as a message.
fn located(repo: &Repo, text: &str) -> Value {
    let of_log = repo.json_with("locate --log -", text);
    let of_message = repo.json(&format!("locate -- {}", shlex::try_quote(text).unwrap()));
    for (key, columns) in [("matches", ["kind", "at"]), ("findings", ["rule", "message"])] {
        assert_eq!(rows(&of_log[key], &columns), rows(&of_message[key], &columns), "{text}");
    }
    of_log
}

fn matches(answer: &Value) -> Vec<String> {
    rows(&answer["matches"], &["kind", "at"])
}

fn findings(answer: &Value) -> String {
    rows(&answer["findings"], &["rule", "message"]).join("\n")
}

fn frame(function: &str, place: &str) -> String {
    format!("example.test/flotilla/pkg/controllers/delivery.{function}(0xc000010000, {{0x1, 0x2}})\n\t{place} +0x1d\n")
}

#[test]
fn a_panic_leads_to_its_own_frames_from_any_build_path() {
    let repo = with_hatch(Repo::copy());
    let reconcile = repo.at(DELIVERY, ") Reconcile(");

    for root in
        ["/home/ci/work/", "example.test/flotilla/", "C:/src/my fork/", "/go/pkg/mod/example.test/flotilla@v1.2.3/"]
    {
        let trace = [
            line("reflector.go:9", "Listing"),
            "panic: the hinge is rusted through\n\ngoroutine 7 [running]:\n".to_owned(),
            format!("k8s.io/lib/pkg/util.Dial()\n\t{root}vendor/k8s.io/lib/pkg/util/dial.go:20 +0x1\n"),
            frame("(*Controller).openHatch.func1", &format!("{root}{HATCH}:10")),
            frame("(*Controller).Reconcile", &format!("{root}{reconcile}")),
            "\ngoroutine 8 [select]:\n".to_owned(),
            frame("closeHatch", &format!("{root}{HATCH}:16")),
        ];
        let answer = located(&repo, &trace.concat());

        assert_eq!(
            matches(&answer),
            [format!("frame {HATCH}:10"), format!("frame {reconcile}"), format!("whole {HATCH}:10")]
        );
        assert_eq!(rows(&answer["matches"][1]["controllers"], &["name"]), ["delivery", "delivery"]);
        assert_eq!(
            rows(&answer["traces"], &["cause", "frames", "own_frames"]),
            ["panic: the hinge is rusted through 3 2"]
        );
        assert_eq!(findings(&answer), "");
    }
}

#[test]
fn a_line_that_is_cut_or_relayed_is_found() {
    let repo = with_hatch(Repo::copy());
    let first = |text: &str| matches(&located(&repo, text)).remove(0);

    for text in [" 1 hatch.go:8] Opened 2 hatches of the ship (a)", "Opened 2 hatches of the ship (a)\r"] {
        assert_eq!(first(text), format!("whole {HATCH}:8"));
    }
    for text in ["Opened 2 hatches of the sh", "hatch.go:8] Opened 2 hatches of…"] {
        assert_eq!(first(text), format!("cut {HATCH}:8"));
    }

    let event =
        r#""The hatch of a is stuck" logger="events" type="Warning" object={"kind":"Ship"} reason="HatchJammed""#;
    let answer = located(&repo, &line("recorder.go:104", event));
    assert_eq!((matches(&answer), rows(&answer["unmatched"], &[]).len()), (vec![format!("whole {HATCH}:12")], 0));

    assert_has(&repo.error_with("locate --log -", "kind: Pod\n"), "has no log line");
    assert_has(
        &repo.text_with("locate --log -", "Error: unknown flag: --prot\nUsage:\n  a [flags]\n"),
        "The flag parser wrote this",
    );
}

/// v1.1.0 and v1.1.1 have the hatch, v1.2.0 has it further down, and v1.3.0 only a part of it.
fn with_releases() -> Repo {
    let repo = with_hatch(Repo::in_git());
    repo.release("v1.1.0");
    repo.release("v1.1.1");
    repo.edit(HATCH, "const reason", &format!("{}const reason", "// More.\n".repeat(20))).release("v1.2.0");
    repo.write(HATCH, "package delivery\n\nfunc closeHatch() {}\n").release("v1.3.0");
    repo
}

#[test]
fn what_a_revision_lacks_names_the_releases_that_fit() {
    let repo = with_releases();
    let at = |revision: &str, text: &str| findings(&repo.json_with(&format!("--rev {revision} locate --log -"), text));
    let (logged, called) = (
        line("hatch.go:8", "Opened 2 hatches of the ship (a)"),
        frame("(*Controller).openHatch", &format!("/b/{HATCH}:8")),
    );

    for (revision, text, expected) in [
        ("v1.2.0", &logged, "here the message is on line 28"),
        ("v1.3.0", &logged, "here that file does not have the message"),
        ("v1.0.0", &logged, "this revision has no such file"),
        ("v1.2.0", &called, "which starts on line 27"),
        ("v1.3.0", &called, "this revision has no such function"),
        ("v1.0.0", &called, "this revision has no such function"),
    ] {
        assert_has(&at(revision, text), expected);
        assert_has(&at(revision, text), "It fits v1.1.0 to v1.1.1,");
    }

    assert_has(&at("v1.3.0", "Opened 2 hatches of the ship (a)"), "It fits v1.1.0 to v1.2.0,");
    assert_has(&at("v1.3.0", &logged.replace(":8]", ":9]")), "the nearest are v1.1.0 to v1.2.0,");
    assert_eq!([at("v1.1.1", &logged), at("v1.3.0", &line("hatch.go:8", "Some library's own words"))], ["", ""]);
    assert_has(&findings(&repo.json_with("verify --log -", &logged)), "It fits v1.1.0 to v1.1.1,");
}

#[test]
fn a_reconciler_or_controller_that_a_revision_lacks_names_its_releases() {
    let repo = Repo::in_git();
    repo.edit(DELIVERY, "delivery-controller", "handover-controller").edit(CONTROLLERS, "\"beacon\"]", "\"lantern\"]");
    repo.release("v1.1.0");
    let logged =
        |name: &str| line("controller.go:1", &format!("\"Reconciler error\" controller=\"{name}\" reconcileID=\"1\""));

    for command in ["verify", "locate"] {
        let found = |name| findings(&repo.json_with(&format!("{command} --log -"), &logged(name)));
        assert_has(&found("delivery-controller"), "`delivery-controller`, which this revision lacks. It fits v1.0.0,");
        assert!(!found("handover-controller").contains("build-mismatch"));
    }
    assert_has(&findings(&repo.json_with("verify --log -", "Started \"beacon\"\n")), "lacks. It fits v1.0.0,");
}

#[test]
fn a_log_of_only_a_refused_flag_is_compared_with_the_revisions_flags() {
    let repo = Repo::in_git();
    // Without the library, any flag may be one of its own.
    repo.write("vendor/k8s.io/component-base/cli/run.go", "package cli\n\nimport \"github.com/spf13/cobra\"\n\nfunc Run(c *cobra.Command) int { c.Execute(); return 0 }\n");
    let usage = "Usage:\r  karmada-scheduler [flags]\r\rFlags:\r      --kubeconfig string   The path\r";
    for log in [format!("Error: unknown flag: --prot\r{usage}"), format!("{usage}\runknown flag: --prot\r")] {
        let answer = repo.json_with("verify --log -", &log);
        assert_eq!((&answer["component"], &answer["starts"]), (&"karmada-scheduler".into(), &false.into()));
        assert_eq!(rows(&answer["findings"], &["rule"]), ["unknown-flag", "failed-start"]);
    }

    repo.edit(OPTIONS, "\"lease-namespace\"", "\"lease-home\"");
    let answer = repo.json_with("verify --log -", "Error: unknown flag: --lease-home\n");
    assert_has(
        &findings(&answer),
        "the log refuses `--lease-home`, which this revision's karmada-controller-manager has",
    );
    assert_has(&findings(&answer), "It fits v1.0.0,");
}
