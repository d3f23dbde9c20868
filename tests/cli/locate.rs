//! `karmap locate`.

use crate::support::*;

fn repo() -> Repo {
    let repo = Repo::copy();
    let calls = "func chatter(c *Controller) {\n\tklog.Infof(\"Lashed %d crates on %q.\", 1, \"a\")\n\tklog.InfoS(\"Hold is full\",\n\t\t\"ship\", 1)\n\tklog.InfoS(\"Hold is full\", \"port\", 1)\n\t_ = fmt.Errorf(\"the hatch of %s is jammed\", \"a\")\n}\n\n";
    repo.edit(DELIVERY, "func (c *Controller) sweep", &format!("{calls}func (c *Controller) sweep"));
    repo
}

fn located(repo: &Repo, message: &str) -> Vec<String> {
    rows(&repo.json(&format!("locate -- {}", shlex::try_quote(message).unwrap()))["matches"], &["kind", "at"])
}

#[test]
fn formats_keys_and_parts_are_matched() {
    let repo = repo();
    let at = |kind: &str, text: &str| format!("{kind} {}", repo.at(DELIVERY, text));
    assert_eq!(located(&repo, "Lashed 12 crates on \"aurora\"."), [at("whole", "Lashed %d")]);
    let structured = located(&repo, r#""Hold is full" port="x" err="the hatch of b is jammed""#);
    assert_eq!((&structured[0], structured.last()), (&at("whole", "\"port\""), Some(&at("part", "the hatch"))));
    assert_has(&repo.text("locate 'nothing of the kind'"), "No text in this revision's own code matches");
}

#[test]
fn a_reason_and_a_metric_lead_to_their_controllers() {
    let repo = Repo::fixture();
    for name in ["DeliveryFailed", "delivery_duration_seconds_bucket"] {
        let used = &repo.json(&format!("locate {name}"))["matches"][1];
        assert_eq!(
            rows(&used["controllers"], &["component", "name"]),
            ["karmada-controller-manager delivery", "karmada-agent delivery"]
        );
    }
}

#[test]
fn a_log_is_grouped_by_source_with_errors_first() {
    let repo = repo();
    let at = repo.at(DELIVERY, "Lashed %d");
    let line =
        |level: char, caller: &str, text: &str| format!("{level}0102 03:04:05.000006       1 {caller}] {text}\r\n");
    let stowed = line('I', at.rsplit('/').next().unwrap(), "Lashed 1 crates on \"a\".");
    let log = [
        "\u{feff}$ kubectl logs\r\n",
        &stowed,
        &stowed,
        &line('E', "delivery.go:1", "\"Hold is full\" ship=1"),
        &line('I', "reflector.go:9", "Listing"),
    ]
    .concat();
    let answer = repo.json_with("locate --log -", &log);
    assert_eq!(rows(&answer["matches"], &["severity", "count", "input"]), ["error 1 stdin:4", "info 2 stdin:2"]);
    assert_eq!(answer["matches"][1]["at"], at);
    assert_eq!(rows(&answer["unmatched"], &["caller"]), ["reflector.go:9"]);
    assert_eq!(rows(&answer["findings"], &["rule"]), ["build-mismatch"]);
}

#[test]
fn a_line_whose_header_is_anothers_is_not_pinned_on_a_literal_that_fits() {
    let repo = repo();
    let line = |caller: &str, text: &str| format!("E0102 03:04:05.000006       1 {caller}] {text}");
    let (jammed, wrapped) = ("the hatch of b is jammed", "refused: the hatch of b is jammed");

    for text in ["Lashed 1 crates on \"a\".", wrapped, &format!("\"Unhandled Error\" err=\"{wrapped}\"")] {
        for caller in ["dispatcher.go:225", "controller.go:1"] {
            assert_eq!(located(&repo, &line(caller, text)), [""; 0], "{caller} {text}");
        }
    }
    let answer = repo.json(&format!("locate '{}'", line("dispatcher.go:225", jammed)));
    assert_eq!(rows(&answer["unmatched"], &["caller"]), ["dispatcher.go:225"]);

    let hatch = [format!("part {}", repo.at(DELIVERY, "the hatch"))];
    let reconciler = format!("\"Reconciler error\" err=\"{wrapped}\" controller=\"delivery\"");
    assert_eq!(located(&repo, &line("controller.go:329", &reconciler)), hatch);

    // This code may log an error that another of its files made.
    repo.write(
        "pkg/util/report.go",
        "package util\n\nimport \"k8s.io/klog/v2\"\n\nfunc report(err error) { klog.Error(err) }\n",
    );
    let logged = line("report.go:5", wrapped);
    assert_eq!(located(&repo, &logged), ["part pkg/util/report.go:5", &hatch[0]]);
    assert_eq!(rows(&repo.json_with("locate --log -", &logged)["matches"], &["kind", "at"]), located(&repo, &logged));
}

#[test]
fn a_metric_that_only_ends_like_one_of_the_codes_is_not_it() {
    assert_eq!(located(&Repo::fixture(), "apiserver_delivery_duration_seconds_bucket"), [""; 0]);
}
