//! A rule applies only to code that karmap knows.

use crate::tree::*;

const AS_WRITTEN: &str = "east lab:affinity+api+taints west";

fn after(edits: &[(&str, &str, &str)]) -> (String, String) {
    let tree = Tree::new();
    edits.iter().for_each(|(path, old, new)| tree.edit(&path.replace("PLUGINS", PLUGINS), old, new));
    let answer = tree.place_samples(&[]);
    (verdicts(&answer), column(&answer["unresolved"], "at").replace(PLUGINS, "PLUGINS"))
}

#[test]
fn comments_layout_logging_and_names_do_not_matter() {
    let filters = "PLUGINS/filters.go";
    let edits = [
        (
            filters,
            "import \"example.test/tiny/pkg/match\"",
            "import (\n\"k8s.io/klog/v2\"\nm \"example.test/tiny/pkg/match\"\n)",
        ),
        (
            filters,
            "(c Cluster) int {\n\tif match.ClusterMatches(c.Name)",
            "(member Cluster) int {\n// Why.\nklog.V(2).Info(member)\nif (m.ClusterMatches(\nmember.Name,\n))",
        ),
        (filters, "it does not match", "other words"),
        (filters, "\n", "\r\n"),
        ("pkg/match/match.go", "wanted", "renamed"),
    ];
    assert_eq!(after(&edits), (AS_WRITTEN.into(), String::new()));
}

#[test]
fn a_changed_filter_helper_or_constant_is_unresolved() {
    let expected = "east?affinity lab:affinity+api+taints west?affinity";
    assert_eq!(
        after(&[("PLUGINS/filters.go", "if match", "if !match")]),
        (expected.into(), "PLUGINS/filters.go:15".into())
    );
    for (old, new) in [("==", "!="), ("\"any\"", "\"none\"")] {
        assert_eq!(after(&[("pkg/match/match.go", old, new)]), (expected.into(), "pkg/match/match.go:5".into()));
    }
}

#[test]
fn the_registry_decides_which_filters_there_are() {
    assert_eq!(after(&[("PLUGINS/all.go", "&Taints{}", "&Score{}")]).0, "east lab:affinity+api west");
    let undecided = "east?score lab:affinity+api+score+taints west?score";
    assert_eq!(after(&[("PLUGINS/filters.go", "func (*Api)", "func (Score) Filter() {}\nfunc (*Api)")]).0, undecided);
    assert_eq!(after(&[("PLUGINS/filters.go", "Score    struct{}", "Score struct{ Api }")]).0, undecided);
    assert_eq!(after(&[("PLUGINS/all.go", "&Score{}", "gates.Foreign()")]).0, undecided);
    assert!(
        after(&[("cmd/scheduler/main.go", "run()", "run(app.WithPlugin(\"own\", own.New))")])
            .0
            .starts_with("east?own ")
    );
    assert_eq!(
        after(&[("PLUGINS/all.go", "func All", "func all")]),
        ("east?registry lab?registry west?registry".into(), "go.mod".into())
    );
}

#[test]
fn a_gated_filter_cannot_rule_a_cluster_out() {
    let edits = [
        ("PLUGINS/all.go", "&Api{}", "&Score{}"),
        ("PLUGINS/all.go", "&Taints{}", "&Score{}"),
        ("PLUGINS/all.go", "&Affinity{}", "&Score{}"),
        ("PLUGINS/all.go", "&Group{}", "&Taints{}"),
    ];
    assert_eq!(after(&edits).0, "east lab?group west");
}

#[test]
fn changes_around_the_filters_reach_only_what_depends_on_them() {
    let core = "pkg/scheduler/core/core.go";
    assert_eq!(
        after(&[(core, "fit()", "misfit()")]).0,
        "east?scheduler lab?scheduler+affinity+api+taints west?scheduler"
    );
    let tree = Tree::new();
    tree.edit(core, "divide()", "guess()");
    tree.edit("pkg/search/proxy/proxy.go", "keep()", "drop()");
    let answer = tree.place_samples(&[]);
    assert_eq!(
        (verdicts(&answer), column(&answer["clusters"], "expected_replicas")),
        (AS_WRITTEN.into(), "null null null".into())
    );
    let answer = tree.search(&samples(&["apiservice", "manifest"]), &["--cluster=east", "-nshop"]);
    assert_eq!(
        [&answer["cache"], &answer["proxy"], &answer["unresolved"][0]["at"]],
        ["confirmed", "missing", "pkg/search/proxy/proxy.go:3"]
    );
}
