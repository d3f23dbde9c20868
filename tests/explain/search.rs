//! The boundaries of Search.

use itertools::Itertools;
use serde_json::json;

use crate::tree::*;

/// The boundaries inside Search that are not confirmed.
fn open(tree: &Tree, files: &[(&str, String)], options: &str) -> String {
    let answer =
        tree.search(&[&samples(&["apiservice", "manifest"]), files].concat(), &options.split(' ').collect_vec());
    let rows =
        list(&answer["boundaries"]).iter().filter(|row| row["state"] != "confirmed" && row["state"] != "outside");
    rows.map(|row| format!("{}:{}", text(&row["name"]), text(&row["state"]))).join(" ")
}

const EAST: &str = "--cluster=east -nshop";

#[test]
fn boundaries_come_in_order_and_absent_files_are_missing() {
    let answer = Tree::new().search(&[], &["--cluster=east", "-nshop"]);
    let boundaries = &answer["boundaries"];
    assert_eq!(
        column(boundaries, "name"),
        "apiservice disable-search disable-proxy registry cluster-readiness api-enablement backend proxy object"
    );
    assert_eq!(
        column(boundaries, "state"),
        "missing missing missing confirmed confirmed confirmed confirmed confirmed outside"
    );
    assert_eq!(boundaries[1]["at"], "cmd/karmada-search/main.go:9");
}

#[test]
fn independent_failures_stay_separate() {
    let tree = Tree::new();
    assert_eq!(open(&tree, &[], EAST), "");
    assert_eq!(
        open(&tree, &[altered("apiservice", "True", "False")], "--cluster=west -nshop"),
        "apiservice:failing registry:failing proxy:failing"
    );
    assert_eq!(
        open(&tree, &[], "--cluster=lab -nshop"),
        "cluster-readiness:failing api-enablement:failing proxy:failing"
    );
    assert_eq!(open(&tree, &[], "--cluster=east --kind=pods"), "registry:failing api-enablement:missing proxy:failing");
    assert_eq!(
        open(&tree, &[], "--cluster=ghost"),
        "registry:missing cluster-readiness:missing api-enablement:missing proxy:missing"
    );
    assert_eq!(open(&tree, &[altered("apiservice", "search.", "other.")], EAST), "apiservice:missing");
    let deleted = altered("clusters", "name: east", "name: east\n    deletionTimestamp: 2030-01-01T00:00:00Z");
    assert_eq!(open(&tree, &[deleted], EAST), "cluster-readiness:failing");
    let strict = Tree::with(&[("Controller.doCacheCluster", "needs-listed-api")]);
    assert!(open(&strict, &[], "--cluster=east --kind=v1/Pod").contains("api-enablement:failing"));
}

#[test]
fn flags_are_read_as_pflag_reads_them() {
    let tree = Tree::new();
    for (argument, expected) in [
        ("--disable-search", "disable-search:failing"),
        ("--disable-proxy=1\n        - --disable-proxy=f", ""),
        ("--disable-proxy=maybe", "disable-proxy:failing"),
        ("--disable-proxy=$(OFF)", "disable-proxy:missing"),
        ("$(MORE)", "disable-search:missing disable-proxy:missing"),
    ] {
        assert_eq!(
            open(&tree, &[altered("manifest", "--disable-proxy=false", argument)], EAST),
            expected,
            "{argument}"
        );
    }
    assert_eq!(
        open(&tree, &[altered("manifest", "/bin/karmada-search", "/bin/other")], EAST),
        "disable-search:missing disable-proxy:missing"
    );
    let both = format!("{}---\n{}", sample("manifest"), altered("manifest", "=false", "").1);
    assert_eq!(open(&tree, &[("manifest", both)], EAST), "disable-proxy:missing");
    tree.edit("cmd/karmada-search/main.go", "disable-search", "renamed");
    assert_eq!(open(&tree, &[], EAST), "disable-search:missing");
}

fn registries(all: &[(&[&str], &str)]) -> (&'static str, String) {
    let registry = |(index, (clusters, namespace)): (usize, &(&[&str], &str))| {
        let selectors = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "namespace": namespace}]);
        json!({"kind": "ResourceRegistry", "metadata": {"name": index}, "spec": {"targetCluster": {"clusterNames": clusters}, "resourceSelectors": selectors}})
    };
    ("registry", all.iter().enumerate().map(registry).join("\n"))
}

#[test]
fn only_the_proxy_applies_a_namespace() {
    let tree = Tree::new();
    assert_eq!(open(&tree, &[], "--cluster=east -nother"), "proxy:failing");
    assert_eq!(open(&tree, &[], "--cluster=east"), "proxy:missing");
    assert_eq!(open(&Tree::with(&[("Controller.reconcile", "")]), &[], "--cluster=east -nother"), "");

    let two = [registries(&[(&["east"], "shop"), (&["east"], "other")])];
    assert_eq!(open(&tree, &two, EAST), "");
    assert_eq!(open(&Tree::with(&[("Controller.reconcile", "applies-namespace")]), &two, EAST), "proxy:missing");
    assert_eq!(open(&tree, &[registries(&[(&["east"], "other"), (&["west"], "shop")])], EAST), "proxy:failing");
    assert_eq!(open(&tree, &[registries(&[(&["east", "west"], "other"), (&["west"], "shop")])], EAST), "proxy:missing");
}

#[test]
fn open_search_matters_only_to_a_cluster_that_has_it() {
    let (tree, with_backend) = (Tree::new(), [altered("registry", "spec:", "spec:\n  backendStore: {openSearch: {}}")]);
    assert_eq!(open(&tree, &with_backend, EAST), "backend:missing");
    assert_eq!(open(&tree, &with_backend, "--cluster=west"), "registry:failing proxy:failing");
}
