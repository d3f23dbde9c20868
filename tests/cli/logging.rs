//! `KARMAP_LOG` shows what the interpreter does.

use crate::support::*;

/// Standard output and standard error.
fn logged(repo: &Repo, setting: &str) -> (String, String) {
    let output = repo.command("controllers").env("KARMAP_LOG", setting).output().unwrap();
    assert!(output.status.success());
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_log_says_why_a_value_is_unknown() {
    let repo = Repo::copy();
    let edited = "chandler.Fill(roster); if chandler.Is(`\u{1b}[2J`) {}";
    repo.edit(CONTROLLERS, r#"roster["beacon"] = launchBeacon"#, edited);
    repo.declare(CONTROLLERS, &["example.test/chandler"], "");
    let place = repo.at(CONTROLLERS, "chandler.Fill");

    // This also puts the answer in the cache.
    let (answer, nothing) = logged(&repo, "");
    assert_eq!(nothing, "");

    let (same_answer, log) = logged(&repo, CONTROLLERS);
    assert_eq!(same_answer, answer);
    assert_has(&log, &format!("{place}: the library call `chandler.Fill` is not modelled"));
    assert_has(&log, &format!("{place}: opens a map"));
    assert_has(&log, "since `chandler.Is(` [2J`)` is not decided");
    assert!(log.lines().all(|line| line.contains(CONTROLLERS) && !line.contains(": enters ")), "{log}");

    assert_has(&logged(&repo, "trace/launchTariff").1, ": enters `app.launchTariff`");
}
