//! `karmap check` as a command. The rules have tests of their own.

use crate::support::{Repo, assert_has, rows};

const SEARCH: &str = "cmd/karmada-search/app/search.go";
const CONFIG: &str = ".karmap.toml";

fn loud(repo: &Repo, words: &str) -> Vec<String> {
    let mut found = rows(&repo.json(words)["findings"], &["severity", "rule"]);
    found.retain(|row| !row.starts_with("note"));
    found
}

#[test]
fn the_fixture_has_its_three_planted_defects_and_notes_are_folded() {
    let repo = Repo::fixture();
    assert_eq!(
        loud(&repo, "check"),
        ["warning missing-permission", "warning nil-when-disabled", "warning unregistered-metric"]
    );
    let output = repo.run("check", "");
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_has(&text, "--notes shows them");
    assert!(!text.contains("[flag-drift]"));
    assert_has(&repo.text("check --notes"), "[flag-drift]");
    assert_eq!(loud(&repo, "check --ignore missing-permission,unregistered-metric"), ["warning nil-when-disabled"]);
    assert_has(&repo.error("check --select unset-feild"), "Did you mean `unset-field`");
    assert_has(&repo.error("check --select search-proxy"), "it is a rule of `impact`");
}

#[test]
fn a_base_leaves_only_what_the_change_introduced() {
    let repo = Repo::in_git();
    repo.edit(SEARCH, "import (", "// Moves every line.\nimport (");
    // A partial fix changes a finding's message, and introduces nothing.
    repo.edit(
        "charts/karmada/templates/karmada-agent.yaml",
        "          ports:",
        "            - --hail-interval=10s\n          ports:",
    );
    assert_has(&repo.text("check --base main"), "No findings since");

    repo.edit("artifacts/deploy/karmada-controller-manager.yaml", "*,beacon", "*,beacons");
    assert_eq!(loud(&repo, "check --base main"), ["error unknown-controller"]);
    assert_eq!(repo.run("check --base main", "").status.code(), Some(1));
    assert_has(&repo.error("check --base nowhere"), "no tag, branch or commit");
}

#[test]
fn a_fix_on_the_base_is_not_held_against_a_branch() {
    let repo = Repo::in_git();
    repo.edit(SEARCH, "\tserver.AddPostStartHookOrDie(\"relay-ready\", plan.Relay.Announce)\n", "").commit();
    assert!(repo.json("--rev v1.0.0 check --base main")["findings"].as_array().unwrap().is_empty());
}

#[test]
fn a_configuration_selects_and_suppresses() {
    let repo = Repo::copy();
    let config = "\u{feff}select = ['nil-when-disabled', 'unregistered-metric']\n\
        [[suppress]]\nrule = 'nil-when-disabled'\npath = 'cmd/**/*.go'\ncontains = 'no-relay'\nreason = 'known'\n\
        [[suppress]]\nrule = 'unregistered-metric'\npath = 'operator'\nreason = 'stale'\n";
    repo.write(CONFIG, &config.replace('\n', "\r\n"));
    let answer = repo.json("check");
    assert_eq!(rows(&answer["findings"], &["rule"]), ["unregistered-metric", "unused-suppression"]);
    assert_eq!(
        (answer["findings"][1]["at"].as_str(), answer["suppressed"].as_u64()),
        (Some(".karmap.toml:8"), Some(1))
    );
    assert_eq!(loud(&repo, "check --select missing-permission"), ["warning missing-permission"]);
}

#[test]
fn a_bad_configuration_names_its_line() {
    let repo = Repo::copy();
    for (text, expected) in [
        ("\nselect = [\n'unset-feild']", ".karmap.toml:3: no rule is named `unset-feild`"),
        ("\r\n[[suppress]]\r\nrule = 'unset-field'\r\n", ".karmap.toml:2: missing field `reason`"),
        ("[[suppress]]\nrule = 'unset-field'\nreason = ' '", ".karmap.toml:3: a suppression needs a reason"),
        ("[[suppress]]\nrule = 'unset-field'\nreason = 'r'\npath = 'a**'", ".karmap.toml:4: "),
        ("select = ['empty-line']", ".karmap.toml:1: `empty-line`, a rule of `cite`, cannot be selected"),
        ("\n\nignore = 1", ".karmap.toml:3: unknown field `ignore`"),
        ("\nselect = [é", ".karmap.toml:2: "),
    ] {
        assert_has(&repo.write(CONFIG, text).error("check"), expected);
    }
}

#[test]
fn the_reference_is_complete_and_current() {
    let repo = Repo::fixture();
    for rule in repo.json("check --explain")["rules"].as_array().unwrap() {
        let paragraphs = rule["paragraphs"].as_array().unwrap();
        assert!(
            matches!(&paragraphs[..], [_, _, bad, good] if bad.as_str().unwrap().starts_with("Bad: ") && good.as_str().unwrap().starts_with("Good: ")),
            "{rule}"
        );
    }
    assert_has(&repo.text("-C / check --explain unset-field"), "A command builds a controller");
    assert!(
        repo.text("--format markdown check --explain") == include_str!("../../docs/rules.md"),
        "renew it: cargo run -- --format markdown check --explain > docs/rules.md"
    );
}
