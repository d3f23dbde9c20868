//! Starts, restarts and exits in logs.

use itertools::Itertools;

use super::*;
use crate::supplied::log::tests::entries;

const VERSION: &str = r#"shop version: version.Info{GitVersion:"v2.0.1", GitCommit:"abc", GitTreeState:"dirty"}"#;

fn line(message: &str) -> String {
    format!("I0102 03:04:05.678901 1 main.go:9] {message}\n")
}

fn runs(text: &str) -> LoggedRuns {
    let mut runs = LoggedRuns::default();
    entries(text).iter().for_each(|entry| runs.add(entry));
    runs
}

fn last_run(messages: &[&str]) -> LoggedRun {
    runs(&messages.iter().map(|message| line(message)).join("")).most_telling().unwrap().clone()
}

#[test]
fn a_run_has_a_version_and_the_last_outcome_of_each_controller() {
    let run = last_run(&[
        VERSION,
        r#"Starting "a""#,
        r#"Started "a""#,
        r#"Skipping "b""#,
        r#""c" is disabled"#,
        r#"Error starting "d""#,
        r#"Starting "e""#,
        r#"Skipping "f" for now"#,
        r#""Starting Controller" controller="a-loop""#,
        r#""Starting Controller" controller="b-loop""#,
        r#""Starting workers" controller="a-loop" worker count=5"#,
    ]);
    let version = run.version.unwrap();
    let fields = [Some(version.component), version.git_version, version.git_commit, version.git_tree_state];
    assert_eq!(fields.map(Option::unwrap), ["shop", "v2.0.1", "abc", "dirty"]);
    let outcomes = run.controllers.iter().map(|found| format!("{} {:?}", found.name, found.outcome)).join(", ");
    assert_eq!(outcomes, "a Started, b Skipped, c Disabled, d Failed, e Starting");
    let reconcilers = run.reconcilers.iter().map(|found| (found.name.as_str(), found.has_workers));
    assert_eq!(reconcilers.collect_vec(), [("a-loop", true), ("b-loop", false)]);
}

#[test]
fn both_wordings_of_the_lease_agree() {
    let old = [
        "attempting to acquire leader lease ns/shop...",
        "successfully acquired lease ns/shop",
        "failed to renew lease ns/shop: timed out",
        "leaderelection lost",
    ];
    let new = [
        r#""Attempting to acquire leader lease..." lock="ns/shop""#,
        r#""Successfully acquired lease" lock="ns/shop""#,
        r#""Failed to renew lease" lock="ns/shop" err="timed out""#,
        r#""command failed" err="leader election lost""#,
    ];
    let events = old.map(|message| last_run(&[message]).lease.unwrap());
    assert_eq!(events, new.map(|message| last_run(&[message]).lease.unwrap()));
    let (name, lost) = (Some("ns/shop"), LeaseState::Lost);
    assert_eq!(
        events.iter().map(|event| (event.state, event.lease.as_deref())).collect_vec(),
        [(LeaseState::Attempted, name), (LeaseState::Acquired, name), (lost, name), (lost, None)]
    );
}

#[test]
fn a_restart_begins_a_new_run() {
    let start = |messages| last_run(messages).at.line;
    assert_eq!(start(&["an early remark", VERSION, r#"Started "a""#, VERSION, r#"Started "a""#]), 4);
    assert_eq!(start(&[r#"Started "a""#, r#"Started "b""#, r#"Starting "b""#]), 3);
}

#[test]
fn an_exit_is_known_in_each_form() {
    let error = |rest: &str| {
        let found = runs(&(line(VERSION) + rest));
        found.most_telling().unwrap().exit.as_ref().map(|exit| exit.error.clone())
    };
    let (header, time) = ("0102 03:04:05.678901 1 run.go:72]", "2030-01-02T03:04:05.6Z");
    for (rest, expected) in [
        (format!("E{header} \"command failed\" err=\"no route\"\n{}", line("Shutting down")), "no route"),
        (format!("E{header} \"command failed\" err=<\n\tno route\n\tat all\n >\n"), "no route at all"),
        (r#"{"ts":1,"caller":"cli/run.go:72","msg":"command failed","err":"no route"}"#.to_owned(), "no route"),
        (format!("F{header} no route\ngoroutine 1 [running]:\n"), "no route"),
        ("Error: no route\nUsage:\n  shop [flags]\n".to_owned(), "no route"),
        (format!("{time} stderr F panic: no route\n\ngoroutine 1 [running]:\n"), "panic: no route"),
        (format!("{time} fatal error: out of memory\n"), "fatal error: out of memory"),
    ] {
        assert_eq!(error(&rest).as_deref(), Some(expected), "{rest}");
        assert_eq!(error(&format!("{rest}\n{}", line(VERSION))), None, "{rest}");
    }

    for rest in ["\tError: no route\n", "it said Error: no route\n", &format!("Error: no route\n{}", line("Retrying"))]
    {
        assert_eq!(error(rest), None, "{rest}");
    }
}

#[test]
fn pods_keep_their_own_runs_however_they_interleave() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..100 {
        let mut order = [0, 0, 0, 1, 1, 1];
        random.shuffle(&mut order);
        let mut messages = [0, 1].map(|_| [VERSION, r#"Started "a""#, r#"Started "b""#].into_iter());
        let text = order.map(|pod| format!("[pod/p{pod}/c] {}", line(messages[pod].next().unwrap()))).concat();
        let found = runs(&text);
        assert_eq!(
            found.latest().map(|run| (run.version.is_some(), run.controllers.len())).collect_vec(),
            [(true, 2); 2]
        );
    }
}
