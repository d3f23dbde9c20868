//! `karmap trace search`, `trace scheduler` and `plugins`, and `verify` for those two components.

use crate::support::*;

#[test]
fn a_storage_key_has_only_what_runs_for_it() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(repo.body("trace search search"));
    let proxying = repo.text("trace search proxying");
    assert_has(&proxying, "1. aboard, order 10");
    assert_has(&proxying, "writes too");
    assert_has(&proxying, "which is added even with --no-relay");
    assert!(!proxying.contains("Chalkboard"), "{proxying}");
    assert_has(&repo.text("trace search resourceregistries"), "whatever the flags");
}

#[test]
fn every_search_file_has_a_boundary() {
    let repo = Repo::fixture();
    let maps = repo.json("trace search --all");
    let cited: String = maps["maps"].as_array().unwrap().iter().flat_map(|map| rows(&map["items"], &["at"])).collect();
    for entry in walkdir::WalkDir::new(repo.root.join("pkg/search"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        assert_has(&cited, entry.path().strip_prefix(&repo.root).unwrap().to_str().unwrap());
    }
    assert_has(&repo.error("trace search proxyng"), "`proxying`?");
}

#[test]
fn a_revision_without_search_says_so() {
    let repo = Repo::copy();
    std::fs::remove_dir_all(repo.root.join("cmd/karmada-search")).unwrap();
    assert_has(&repo.error("trace search"), "has no karmada-search");
}

#[test]
fn the_pipeline_and_its_plugins_are_mapped() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(
        ["plugins", "trace scheduler", "trace scheduler Seaworthy"].map(|words| repo.body(words)).join("\n")
    );
}

#[test]
fn flags_decide_what_is_served() {
    let served = |arguments: &str| {
        rows(&Repo::fixture().json(&format!("verify --component search {arguments}"))["storage"], &["name"])
    };
    assert_eq!(served(""), ["proxying", "resourceregistries", "search"]);
    assert_eq!(served("-- --no-index"), ["proxying", "resourceregistries"]);
}

#[test]
fn the_last_mention_of_a_plugin_wins() {
    let ask = |arguments: &str| Repo::fixture().json(&format!("verify --component scheduler -- {arguments}"));
    let states = |arguments: &str| rows(&ask(arguments)["plugins"], &["state"]);
    assert_eq!(states("--plugins=*,Seaworthy,-Seaworthy"), ["skipped", "disabled", "started"]);
    assert_eq!(
        states("--plugins=-Seaworthy,Seaworthy,HomeWaters --feature-gates=CoastalRouting=true"),
        ["started", "started", "disabled"]
    );
    assert_eq!(rows(&ask("--plugins=*,-Seaworth")["findings"], &["rule"]), ["unknown-plugin"]);
}
