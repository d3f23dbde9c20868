//! A policy without a binding.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::tree::*;

const DETECTOR: &str = r#"
-- cmd/controller-manager/main.go
package main

import "github.com/spf13/cobra"

func main() {
	var namespaces []string
	var apis string
	command := &cobra.Command{}
	command.Flags().StringSliceVar(&namespaces, "skipped-propagating-namespaces", []string{"dry-.*"}, "Usage.")
	command.Flags().StringVar(&apis, "skipped-propagating-apis", "", "Usage.")
	command.Execute()
}
-- pkg/detector/detector.go
package detector

func (ResourceDetector) EventFilter() { filter() }
func (ResourceDetector) gvrDisabled() { discover() }
func (ResourceDetector) Reconcile()   { choose() }
-- pkg/util/names/names.go
package names

import "strings"

const harbour = "harbour"

func IsReservedNamespace(name string) bool { return name == harbour || strings.HasPrefix(name, "berth-") }
-- pkg/util/skipped.go
package util

import "example.test/tiny/pkg/apis/logbook"

var noteKind = GroupVersionKind{Group: "", Version: "v1", Kind: "Note"}

func NewSkippedResourceConfig() *SkippedResourceConfig {
	r := &SkippedResourceConfig{}
	r.DisableGroup(logbook.GroupVersion.Group)
	r.DisableGroupVersionKind(noteKind)
	return r
}

func (SkippedResourceConfig) parseSingle() { parse() }
-- pkg/apis/logbook/zz_generated.register.go
package logbook

const GroupName = "logbook.example.test"

var GroupVersion = Pair{Group: GroupName, Version: "v1"}
"#;

fn tree_that(filters: &str, chooses: &str) -> Tree {
    let tree = Tree::new();
    tree.write_all(DETECTOR);
    let behaviours = [("ResourceDetector.EventFilter", filters), ("ResourceDetector.Reconcile", chooses)];
    tree.learn(&[tree.ask("placement", &samples(&["policy", "clusters"]), &[])], &behaviours.into());
    tree
}

fn tree() -> Tree {
    tree_that(
        "skips-by-pattern skips-token-secrets",
        "ranks-by-priority keeps-claims skips-deleting honours-controller-claims",
    )
}

fn policy(name: &str, selector: Value, patch: Value) -> Value {
    let selector = merged(json!({"apiVersion": "apps/v1", "kind": "Deployment"}), selector);
    let metadata = json!({"name": name, "namespace": "shop"});
    merged(json!({"kind": "PropagationPolicy", "metadata": metadata, "spec": {"resourceSelectors": [selector]}}), patch)
}

fn workload(patch: Value) -> Value {
    let metadata = json!({"name": "web", "namespace": "shop", "labels": {"tier": "front"}});
    merged(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}), patch)
}

fn ask(tree: &Tree, policies: &[Value], workload: Option<Value>, more: &[&str]) -> Value {
    let files = [("clusters", sample("clusters")), ("policy", json!(policies).to_string())];
    let files = files.into_iter().chain(workload.map(|workload| ("workload", workload.to_string()))).collect_vec();
    tree.ask("placement", &files, more)
}

/// Each step that does not pass, or else the last.
fn outcome(answer: &Value) -> String {
    let steps = list(&answer["propagation"][0]["steps"]);
    let step = steps.iter().find(|step| step["state"] != "passes").or(steps.last()).unwrap();
    ["step", "state", "message"].map(|key| text(&step[key])).join(" ")
}

#[track_caller]
fn assert_outcome(answer: &Value, expected: &str) {
    assert!(outcome(answer).starts_with(expected), "{}", outcome(answer));
}

#[test]
fn a_policy_alone_says_what_would_be_eligible_and_never_what_was_chosen() {
    let (tree, files) = (tree(), samples(&["policy", "workload", "clusters"]));
    let answer = tree.ask("placement", &files, &[]);

    assert_eq!(verdicts(&answer), "east lab:affinity+api+taints west");
    assert_eq!(column(&answer["clusters"], "observed"), "unknown unknown unknown");
    assert_eq!(column(&answer["clusters"], "expected_replicas"), "null null null");
    assert_eq!(
        [&answer["binding"], &answer["replicas"], &answer["propagation"][0]["state"]],
        [&json!(null), &json!(null), &json!("passes")]
    );
    insta::assert_snapshot!(String::from_utf8(tree.run("placement", &files, &[], "").stdout).unwrap());
}

#[test]
fn the_revisions_own_code_says_what_is_reserved_or_skipped() {
    let tree = tree();
    let in_namespace = |name: &str| policy("p", json!({}), json!({"metadata": {"namespace": name}}));
    let of_kind = |version: &str, kind: &str| policy("p", json!({"apiVersion": version, "kind": kind}), json!({}));

    for (policy, expected) in [
        (in_namespace("harbour"), "namespace stops `harbour` is reserved"),
        (in_namespace("berth-1"), "namespace stops `berth-1` is reserved"),
        (in_namespace("dry-dock"), "namespace stops `--skipped-propagating-namespaces` has `dry-.*` by default"),
        (in_namespace("karmada-system"), "policy passes"),
        (policy("p", json!({}), json!({"metadata": {"namespace": null}})), "namespace unresolved"),
        (of_kind("logbook.example.test/v2", "Entry"), "api stops"),
        (of_kind("v1", "Note"), "api stops"),
        (of_kind("v1", "Secret"), "object unresolved"),
        (policy("p", json!({}), json!({"spec": {"dependentOverrides": ["o"]}})), "overrides unresolved"),
    ] {
        assert_outcome(&ask(&tree, &[policy], None, &[]), expected);
    }

    for (namespace, argument, expected) in [
        ("dry-dock", "--skipped-propagating-namespaces=a,b", "policy passes"),
        ("shop", "--skipped-propagating-namespaces=a,sh.p", "namespace stops"),
        ("shop", "--skipped-propagating-namespaces={{x}}", "namespace unresolved"),
        ("shop", "--skipped-propagating-apis=v1/Pod;apps/v1/Job,Deployment", "api stops"),
        ("shop", "--skipped-propagating-apis=apps/v2;apps/v1/Job", "policy passes"),
    ] {
        tree.write("manager", json!({"command": ["karmada-controller-manager", argument]}).to_string());
        assert_outcome(&ask(&tree, &[in_namespace(namespace)], None, &["--manifest=manager"]), expected);
    }

    tree.edit("pkg/detector/detector.go", "filter()", "sift()");
    assert_outcome(&ask(&tree, &[in_namespace("harbour")], None, &[]), "namespace unresolved karmap has no model");
}

#[test]
fn a_selector_that_misses_says_why() {
    let tree = tree();
    for (selector, patch, expected) in [
        (json!({"name": "db"}), json!({}), "false its selector has the name `db`"),
        (json!({"apiVersion": "apps/v2"}), json!({}), "false its selector has the `apiVersion` `apps/v2`"),
        (json!({"kind": "deployment"}), json!({}), "false no selector has this kind"),
        (json!({"labelSelector": {"matchLabels": {"tier": "back"}}}), json!({}), "false label `tier In (back)` fails"),
        (
            json!({"name": "web", "labelSelector": {"matchLabels": {"tier": "back"}}}),
            json!({}),
            "true selects it by name",
        ),
        (
            json!({}),
            json!({"metadata": {"namespace": "lab"}}),
            "false a PropagationPolicy reaches only its own namespace",
        ),
        (json!({}), json!({"metadata": {"namespace": null}}), "null may select it"),
        (json!({}), json!({"metadata": {"deletionTimestamp": "2030-01-02T03:04:05Z"}}), "false it is being deleted"),
    ] {
        let answer = ask(&tree, &[policy("p", selector, patch)], Some(workload(json!({}))), &[]);
        let rows = &answer["propagation"][0]["policies"];
        let found = format!("{} {}", column(rows, "selects"), column(rows, "message"));
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn policies_rank_as_the_revision_ranks_them() {
    let by_labels = json!({"labelSelector": {"matchLabels": {"tier": "front"}}});
    let mut policies = vec![
        policy("urgent", json!({}), json!({"spec": {"priority": 1}})),
        policy("named", json!({"name": "web"}), json!({})),
        policy("labelled", by_labels, json!({})),
        policy("b", json!({}), json!({})),
        policy("c", json!({}), json!({})),
        policy(
            "a",
            json!({}),
            json!({"kind": "ClusterPropagationPolicy", "metadata": {"namespace": null}, "spec": {"priority": 9}}),
        ),
    ];
    let winner = |tree: &Tree, policies: &[Value]| {
        ask(tree, policies, Some(workload(json!({}))), &[])["propagation"][0]["policy"].clone()
    };
    assert_eq!(winner(&tree_that("", ""), &policies), "shop/b");

    let tree = tree();
    let passed_over = ask(&tree, &policies, Some(workload(json!({}))), &["--name=named"]);
    assert_outcome(
        &passed_over,
        "policy stops PropagationPolicy `shop/urgent` takes it instead, by its `priority` of 1",
    );
    assert_outcome(&ask(&tree, &policies[2..], None, &["--name=b"]), "policy unresolved");

    for expected in ["shop/urgent", "shop/named", "shop/labelled", "shop/b", "shop/c", "a"] {
        assert_eq!(winner(&tree, &policies), expected);
        policies.remove(0);
    }
}

#[test]
fn a_claimed_workload_stays_with_its_policy() {
    let tree = tree();
    let claimed = || Some(workload(json!({"metadata": {"annotations": {"propagationpolicy.karmada.io/name": "old"}}})));
    let new = |preemption: &str| policy("new", json!({}), json!({"spec": {"priority": 5, "preemption": preemption}}));

    assert_outcome(&ask(&tree, &[new("Never")], claimed(), &[]), "policy stops PropagationPolicy `old` has claimed it");
    assert_outcome(&ask(&tree, &[new("Always")], claimed(), &[]), "policy unresolved `old` has claimed it");

    let released = [new("Never"), policy("old", json!({"name": "db"}), json!({}))];
    assert_outcome(&ask(&tree, &released, claimed(), &[]), "policy passes PropagationPolicy `shop/new`");

    let taken = workload(json!({"metadata": {"labels": {"resourcetemplate.karmada.io/claimed-by": "other"}}}));
    assert_outcome(&ask(&tree, &[new("Never")], Some(taken), &[]), "object stops");
}
