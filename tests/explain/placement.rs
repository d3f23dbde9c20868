//! Each filter, the order of terms, and replica counts.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::tree::*;

fn fleet() -> [Value; 3] {
    [
        cluster(
            "a",
            json!({"metadata": {"labels": {"env": "prod"}}, "spec": {"provider": "p", "region": "7", "zones": ["x", "y"]}}),
        ),
        cluster(
            "b",
            json!({"metadata": {"labels": {"env": "test"}}, "spec": {"provider": "q", "zones": ["x"], "zone": "y"}}),
        ),
        cluster("c", json!({})),
    ]
}

fn eligible(answer: &Value) -> String {
    list(&answer["clusters"]).iter().filter(|row| row["policy"] == "eligible").map(|row| text(&row["name"])).join("")
}

fn matching(tree: &Tree, affinity: Value) -> String {
    eligible(&tree.place(&binding(json!({"placement": {"clusterAffinity": affinity}})), &fleet()))
}

fn selector(kind: &str, key: &str, operator: &str, values: &[&str]) -> Value {
    json!({kind: {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}})
}

#[test]
fn an_affinity_is_a_conjunction_of_its_parts() {
    let tree = Tree::new();
    let label = |operator, values| selector("labelSelector", "env", operator, values);
    let field = |key, operator, values| selector("fieldSelector", key, operator, values);
    for (affinity, expected) in [
        (json!({"labelSelector": {}, "fieldSelector": {}, "clusterNames": []}), "abc"),
        (json!({"clusterNames": ["a", "b", "ghost"], "exclude": ["a"]}), "b"),
        (json!({"labelSelector": {"matchLabels": {"env": "prod"}}, "clusterNames": ["b"]}), ""),
        (label("In", &["prod", "test"]), "ab"),
        (label("NotIn", &["prod"]), "bc"),
        (label("Exists", &[]), "ab"),
        (label("DoesNotExist", &[]), "c"),
        (label("NotIn", &[]), ""),
        (label("NotIn", &["not a value"]), ""),
        (selector("labelSelector", "Bad.Prefix/env", "DoesNotExist", &[]), ""),
        (field("provider", "NotIn", &["p"]), "bc"),
        (field("region", "In", &[""]), ""),
        (field("region", "Gt", &["6"]), "a"),
        (field("zone", "In", &["y"]), "a"),
        (field("zone", "NotIn", &["y"]), "bc"),
    ] {
        assert_eq!(matching(&tree, affinity.clone()), expected, "{affinity}");
    }
}

#[test]
fn zones_are_matched_as_the_revision_matches_them() {
    let zone = |values| selector("fieldSelector", "zone", "In", values);
    assert_eq!(matching(&Tree::new(), zone(&["x"])), "ab");
    assert_eq!(matching(&Tree::with(&[("ClusterMatches", "all-zones")]), zone(&["x"])), "b");
    let single = Tree::with(&[("ClusterMatches", "single-zone")]);
    assert_eq!(
        [zone(&["x"]), zone(&["y"]), json!({"fieldSelector": {}})].map(|one| matching(&single, one)),
        ["", "b", ""]
    );
}

#[test]
fn every_taint_that_counts_needs_a_toleration() {
    let tainted =
        |name, effect| cluster(name, json!({"spec": {"taints": [{"key": "k", "value": "v", "effect": effect}]}}));
    let clusters = [tainted("a", "NoSchedule"), tainted("b", "NoExecute"), tainted("c", "PreferNoSchedule")];
    let with = |tree: &Tree, toleration| {
        eligible(&tree.place(&binding(json!({"placement": {"clusterTolerations": [toleration]}})), &clusters))
    };
    let tree = Tree::new();
    assert_eq!(with(&tree, json!({"operator": "Exists"})), "abc");
    assert_eq!(with(&tree, json!({"key": "k", "value": "v", "effect": "NoExecute", "tolerationSeconds": 0})), "bc");
    for toleration in [
        json!({"key": "k"}),
        json!({"key": "j", "operator": "Exists"}),
        json!({"key": "k", "value": "v", "operator": "Gt"}),
    ] {
        assert_eq!(with(&tree, toleration), "c");
    }
    assert_eq!(with(&Tree::with(&[("Taints.Filter", "filters-taints ignores-no-execute")]), json!({"key": "j"})), "bc");
}

#[test]
fn every_failing_filter_is_listed_and_only_some_exempt_a_target() {
    let bad = json!({"spec": {"taints": [{"key": "k", "effect": "NoSchedule"}]}, "status": {"apiEnablements": []}});
    let placement =
        json!({"clusterAffinity": {"clusterNames": ["z"]}, "spreadConstraints": [{"spreadByField": "region"}]});
    let spec = json!({"placement": placement, "clusters": [{"name": "b"}], "gracefulEvictionTasks": [{"fromCluster": "a"}, {"fromCluster": "b"}]});
    let answer = Tree::new().place(&binding(spec), &[cluster("a", bad.clone()), cluster("b", bad)]);
    assert_eq!(verdicts(&answer), "a:affinity+api+eviction+spread+taints b:affinity+eviction+spread");
    assert_eq!(column(&answer["clusters"][1]["exemptions"], "filter"), "api taints");
    assert_eq!(column(&answer["clusters"], "observed"), "not-selected selected");
    assert_eq!(answer["clusters"][0]["reasons"][0]["at"], format!("{PLUGINS}/filters.go:19"));
}

#[test]
fn an_older_api_filter_exempts_a_target_only_while_discovery_is_partial() {
    let lacking = |name, complete| {
        cluster(
            name,
            json!({"status": {"apiEnablements": [], "conditions": [{"type": "CompleteAPIEnablements", "status": complete}]}}),
        )
    };
    let tree = Tree::with(&[("Api.Filter", "filters-api exempts-targets-if-partial")]);
    let targets = binding(json!({"clusters": [{"name": "a"}, {"name": "b"}]}));
    assert_eq!(
        verdicts(&tree.place(&targets, &[lacking("a", "True"), lacking("b", "False"), lacking("c", "False")])),
        "a:api b c:api"
    );
}

#[test]
fn spreading_needs_only_the_field_that_is_spread_by() {
    let tree = Tree::new();
    let by = |field| {
        eligible(
            &tree.place(&binding(json!({"placement": {"spreadConstraints": [{"spreadByField": field}]}})), &fleet()),
        )
    };
    assert_eq!(["cluster", "provider", "region", "zone"].map(by), ["abc", "ab", "a", "ab"]);
}

#[test]
fn deletion_filters_and_readiness_does_not_unless_the_revision_says_so() {
    let clusters = [
        cluster("deleted", json!({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}})),
        cluster("unready", json!({"status": {"conditions": []}})),
    ];
    assert_eq!(verdicts(&Tree::new().place(&binding(json!({})), &clusters)), "deleted:scheduler unready");
    let old = Tree::with(&[("genericScheduler.findClustersThatFit", "needs-ready")]);
    assert_eq!(verdicts(&old.place(&binding(json!({})), &clusters)), "deleted unready:scheduler");
}

fn terms(spec: Value, status: Value) -> Value {
    let overflow = json!([{"affinityName": "spare", "clusterNames": ["c"]}]);
    let terms = json!([
        {"affinityName": "none", "clusterNames": ["ghost"]},
        {"affinityName": "first", "clusterNames": ["a"]},
        {"affinityName": "second", "clusterNames": ["b"], "overflowAffinities": overflow},
    ]);
    merged(binding(merged(json!({"placement": {"clusterAffinities": terms}}), spec)), json!({"status": status}))
}

#[test]
fn terms_are_tried_from_the_observed_one() {
    let tree = Tree::new();
    let fresh = tree.place(&terms(json!({}), json!({})), &fleet());
    assert_eq!(
        (eligible(&fresh), column(&fresh["terms"], "state")),
        ("a".into(), "no-eligible-cluster applies not-reached".into())
    );
    let evicted = json!({"gracefulEvictionTasks": [{"fromCluster": "a"}]});
    assert_eq!(eligible(&tree.place(&terms(evicted, json!({})), &fleet())), "bc");

    let status = json!({"schedulerObservingAffinityName": "second", "lastScheduledTime": "2030-01-01T00:00:00Z"});
    let stays = tree.place(&terms(json!({}), status.clone()), &fleet());
    assert_eq!((eligible(&stays), column(&stays["clusters"], "overflow")), ("bc".into(), "null null spare".into()));
    assert_eq!(eligible(&tree.place(&terms(json!({"replicas": 0}), status.clone()), &fleet())), "b");
    assert_eq!(verdicts(&tree.place(&terms(json!({}), status.clone()), &fleet()[..1])), "a:affinity");

    let again = terms(json!({"rescheduleTriggeredAt": "2029-12-31T23:00:01-01:00"}), status);
    assert_eq!(eligible(&tree.place(&again, &fleet())), "a");
    let older = Tree::with(&[(TERM_LOOP, ""), ("Affinity.Filter", "filters-affinity reads-terms")]);
    assert_eq!(eligible(&older.place(&again, &fleet())), "b");
}

#[test]
fn an_undecided_term_leaves_the_next_one_undecided() {
    let spec = json!({"workloadAffinityGroups": {"affinityGroup": "g"}, "clusters": [{"name": "b"}]});
    let answer = Tree::new().place(&terms(spec, json!({})), &fleet());
    assert_eq!(verdicts(&answer), "a?group+affinity b?affinity c?group+affinity");
}

#[test]
fn nothing_is_concluded_without_a_placement_or_a_cluster_object() {
    let answer = Tree::new().place(&binding(json!({"placement": null, "clusters": [{"name": "gone"}]})), &fleet()[..1]);
    assert_eq!(verdicts(&answer), "a?affinity+spread+taints gone?input");
}

#[test]
fn counts_are_expected_only_where_the_objects_settle_them() {
    let tree = Tree::new();
    let counts = |tree: &Tree, spec| {
        let answer = tree.place(
            &binding(merged(json!({"replicas": 3, "clusters": [{"name": "a", "replicas": 3}]}), spec)),
            &fleet()[..2],
        );
        let shares = list(&answer["clusters"])
            .iter()
            .map(|row| format!("{}-{}", row["expected_replicas"]["least"], row["expected_replicas"]["most"]));
        format!("{} {} {}", text(&answer["replicas"]["strategy"]), shares.format(" "), answer["replicas"]["agrees"])
            .replace("null-null", "?")
    };
    let divided = |preference, weights| json!({"placement": {"replicaScheduling": {"replicaDivisionPreference": preference, "weightPreference": weights}}});
    let only_a = json!({"staticWeightList": [{"targetCluster": {"clusterNames": ["a"]}, "weight": 1}]});
    assert_eq!(counts(&tree, json!({})), "duplicated 3-3 ? true");
    assert_eq!(counts(&tree, json!({"components": [{}, {}]})), "uncounted ? ? null");
    assert_eq!(counts(&tree, divided("Weighted", only_a.clone())), "static-weight 3-3 0-0 true");
    assert_eq!(counts(&tree, divided("Weighted", json!(null))), "static-weight 2-2 1-1 false");
    assert_eq!(
        counts(&tree, merged(divided("Weighted", json!(null)), json!({"resource": {"uid": "2"}}))),
        "static-weight 1-1 2-2 false"
    );
    assert_eq!(
        counts(&Tree::with(&[("genericScheduler.assignReplicas", "")]), divided("Weighted", json!(null))),
        "static-weight 1-2 1-2 false"
    );
    assert_eq!(
        counts(&tree, merged(divided("Weighted", only_a), json!({"workloadAffinityGroups": {"affinityGroup": "g"}}))),
        "static-weight ? ? null"
    );
    assert_eq!(counts(&tree, divided("Aggregated", json!(null))), "aggregated ? ? null");
    assert_eq!(
        counts(&tree, divided("Weighted", json!({"dynamicWeight": "AvailableReplicas"}))),
        "dynamic-weight ? ? null"
    );
}

#[test]
fn in_and_not_in_split_any_fleet_whatever_its_order() {
    let (tree, mut random) = (Tree::new(), fastrand::Rng::with_seed(9));
    let values = ["u", "v", "w", ""];
    for (kind, key) in [("labelSelector", "env"), ("fieldSelector", "region"), ("fieldSelector", "zone")].repeat(3) {
        let mut pick = || values[random.usize(..4)];
        let mut clusters = Vec::from_iter(('a'..='z').map(|name| {
            let patch =
                json!({"metadata": {"labels": {"env": pick()}}, "spec": {"region": pick(), "zones": [pick(), pick()]}});
            cluster(&name.to_string(), patch)
        }));
        let listed = [pick(), "u"];
        let [inside, outside] = ["In", "NotIn"].map(|operator| {
            random.shuffle(&mut clusters);
            eligible(&tree.place(
                &binding(json!({"placement": {"clusterAffinity": selector(kind, key, operator, &listed)}})),
                &clusters,
            ))
        });
        assert!(!inside.is_empty() && inside.chars().merge(outside.chars()).eq('a'..='z'), "{inside} {outside}");
    }
}

#[test]
fn capacity_leads_to_a_later_term_only_where_the_strategy_reads_it() {
    let tree = Tree::new();
    let causes = |scheduling: &serde_json::Value, spread: &serde_json::Value| {
        let spec = json!({"replicas": 4, "placement": {"replicaScheduling": scheduling, "spreadConstraints": spread}});
        let answer = tree.place(&terms(spec, json!({})), &fleet());
        let notes = answer["notes"].as_array().unwrap().iter().filter_map(|note| note.as_str());
        let note = notes.filter(|note| note.contains("moves to the next term")).collect::<String>();
        (note.contains("capacity"), note.contains("spread"))
    };
    let duplicated = json!({"replicaSchedulingType": "Duplicated"});
    let weighted = json!({"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"});
    let aggregated = json!({"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Aggregated"});
    let (none, by_cluster) = (json!([]), json!([{"spreadByField": "cluster", "minGroups": 2}]));

    assert_eq!(causes(&duplicated, &none), (false, false));
    assert_eq!(causes(&duplicated, &by_cluster), (false, true));
    assert_eq!(causes(&weighted, &by_cluster), (false, false));
    assert_eq!(causes(&aggregated, &none), (true, false));
    assert_eq!(causes(&aggregated, &by_cluster), (true, true));
}
