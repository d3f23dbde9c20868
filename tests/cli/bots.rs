//! The formats for review bots, and several of them from one run.

use std::fs;

use serde_json::Value;

use crate::support::{DELIVERY, Repo, assert_has, rows};

const MANIFEST: &str = "artifacts/deploy/karmada-controller-manager.yaml";

/// Gives a flag a value that it refuses, and that every format could act on.
pub fn with_a_bad_value(repo: Repo) -> Repo {
    repo.edit(MANIFEST, "--retire-after=30m", "--retire-after=@team<b>%0A[x](y)");
    repo
}

#[test]
fn one_run_writes_a_finding_in_every_format() {
    let repo = with_a_bad_value(Repo::copy());
    let words = "check --select bad-argument --format github --output sarif=s --output rdjson=r --output text=t";
    let (output, at) = (repo.run(words, ""), repo.at(MANIFEST, "@team"));
    let line: u64 = at.rsplit(':').next().unwrap().parse().unwrap();
    let annotations = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&annotations, &format!("::error file={MANIFEST},line={line},title=karmap bad-argument::"));
    assert_has(&annotations, "@team<b>%250A");
    assert!(annotations.lines().all(|line| line.starts_with("::error file=")));

    let [sarif, rdjson] = ["s", "r"].map(|file| serde_json::from_str::<Value>(&repo.read(file)).unwrap());
    let (run, mentions) = (&sarif["runs"][0], |row: &&Value| row["message"].to_string().contains("@team"));
    let result = run["results"].as_array().unwrap().iter().find(mentions).unwrap();
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!((&place["artifactLocation"]["uri"], &place["region"]["startLine"]), (&MANIFEST.into(), &line.into()));
    assert_eq!(rows(&run["tool"]["driver"]["rules"], &["id"]), ["bad-argument"]);
    assert_has(&run["tool"]["driver"]["rules"][0]["shortDescription"].to_string(), "A manifest ");
    let diagnostic = rdjson["diagnostics"].as_array().unwrap().iter().find(mentions).unwrap();
    assert_eq!(diagnostic["location"]["range"]["start"]["line"], line);
    assert!(!diagnostic["message"].as_str().unwrap().split('`').step_by(2).any(|outside| outside.contains('@')));
    assert!(repo.read("t").contains(&at) && !repo.read("t").contains('\x1b'));
}

#[test]
fn a_format_that_a_command_lacks_is_refused_and_nothing_is_written() {
    let repo = Repo::copy();
    assert_has(&repo.error("gates --format sarif"), "it has text, json, markdown\n");
    assert_has(&repo.error("check --output json=j --output html=h"), "no html format, which is for maps");
    assert_has(&repo.error("gates --output pdf=x"), "FORMAT is one of text, json");
    assert!(!repo.root.join("j").exists());
}

#[test]
fn a_file_with_content_is_replaced_only_on_request() {
    let repo = Repo::copy();
    repo.write("mine", "keep").write("empty", "");
    assert_has(&repo.error("gates --output json=mine"), "mine exists already");
    assert_has(&repo.error("gates --output json=new --output text=./new"), "names new twice");
    assert_has(&repo.error("gates --output json=no/folder"), "cannot write folder");
    assert_eq!(repo.read("mine"), "keep");
    repo.text("gates --output json=empty");
    repo.text("gates --output json=mine --overwrite");
    assert_eq!(fs::read(repo.root.join("mine")).unwrap(), repo.text("gates --format json").as_bytes());
    assert_eq!(repo.read("mine"), repo.read("empty"));
}

#[test]
fn markdown_is_cut_to_its_limit_and_says_so() {
    let repo = Repo::fixture();
    let (cut, whole) = (repo.text("flags --format markdown --max-length 2000"), repo.text("flags --format markdown"));
    assert!(cut.len() <= 2000 && whole.len() > 2000 && !whole.contains("Cut to"));
    assert_has(&cut, "more rows cut here.");
    assert_has(&cut, "Cut to 2000 characters, without its last 2 parts. `--max-length 0` gives all.");
}

#[test]
fn a_map_is_drawn_from_flag_to_option_to_controller_to_resources() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(repo.text("trace controller delivery --component controller-manager --format mermaid"));
    for words in ["trace scheduler", "trace search", "resources", "deployments", &format!("impact {DELIVERY}")] {
        assert_has(&repo.text(&format!("{words} --format mermaid")), " --> ");
        assert_has(&repo.text(&format!("{words} --format html")), "<path class=\"edge\"");
    }
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Repo::fixture().text(&format!("completions {shell}"));
        assert!(script.contains("deployments") && script.contains("emit-role"));
    }
}
