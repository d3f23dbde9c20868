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

#[test]
fn impersonation_is_known_by_the_header_and_its_value() {
    let plugin = "pkg/search/proxy/framework/plugins/aboard/aboard.go";
    let with = |statement: &str| {
        let repo = Repo::copy();
        let imports =
            "import (\n\tauthn \"k8s.io/api/authentication/v1\"\n\t\"k8s.io/apiserver/pkg/endpoints/request\"";
        repo.edit(plugin, "import (", imports);
        repo.edit(
            plugin,
            "\t\tanswer, _ :=",
            &format!("\t\tcaller, _ := request.UserFrom(ctx)\n\t\t{statement}\n\t\tanswer, _ :="),
        );
        repo.write(plugin, &(repo.read(plugin) + "\nfunc ImpersonateToken() string { return \"Impersonate\" }\n"));
        repo.text("trace search proxying")
    };

    assert!(!with("r.Header.Set(\"Authorization\", ImpersonateToken())").contains("impersonat"));
    assert_has(
        &with("r.Header.Set(authn.ImpersonateUserHeader, caller.GetName())"),
        "Connect passes the caller's identity on",
    );
    assert_has(&with("r.Header.Add(\"impersonate-user\", \"purser\")"), "Connect impersonates a user");
}

#[test]
fn a_guard_is_known_however_it_is_spelt() {
    let repo = Repo::copy();
    repo.edit("cmd/karmada-search/app/search.go", "plan.Indexer != nil", "!(nil == plan.Indexer)");
    let map = repo.text("trace search search");
    assert!(map.contains("nil == plan.Indexer) carries the decision") && !map.contains("added even with"), "{map}");
}

#[test]
fn a_file_is_not_searchs_for_a_part_of_its_name() {
    let repo = Repo::copy();
    repo.write("pkg/util/binary_search.go", "package util\n").write("hack/research.sh", "true\n");
    let overview = repo.text("trace search --all");
    assert!(!overview.contains("binary_search") && !overview.contains("research"), "{overview}");
}
