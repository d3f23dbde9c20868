//! Events, logs and policies: what they show, and when they are stale.

use serde_json::json;

use crate::tree::*;

const NO_REJECTION: &str = "selected not-selected selected";
const TARGETS: &str = "  clusters:\n  - {name: east, replicas: 4}\n  - {name: west, replicas: 2}\n";

#[test]
fn a_log_rejects_only_within_a_current_attempt_on_this_binding() {
    let tree = Tree::new();
    let observed = |log| column(&tree.place_samples(&[log])["clusters"], "observed");
    assert_eq!(observed(("log", sample("log"))), "selected rejected selected");
    assert_eq!(
        observed(altered("log", "\"shop/web-deployment\"", r#"{"name":"web-deployment","namespace":"shop"}"#)),
        "selected rejected selected"
    );
    assert_eq!(observed(altered("log", "Begin", "Other")), NO_REJECTION);
    assert_eq!(observed(altered("log", "shop/web", "shed/web")), NO_REJECTION);
    assert_eq!(observed(altered("log", "east 4", "east 5")), NO_REJECTION);
    assert_eq!(observed(altered("log", "\"lab\"", "\"west\"")), NO_REJECTION);
}

#[test]
fn a_plugin_that_the_log_calls_disabled_rules_nothing_out() {
    let log = ("log", "W0102 03:04:05.000001 1 registry.go:9] \"affinity\" is disabled\n".to_owned());
    let answer = Tree::new().place_samples(&[log, altered("binding", "env: prod", "env: none")]);
    assert_eq!(verdicts(&answer), "east?affinity lab:affinity+api+taints west?affinity");
}

#[test]
fn events_of_another_uid_time_or_result_are_stale() {
    let tree = Tree::new();
    let stale = |events| column(&tree.place_samples(&[events])["evidence"], "stale");
    assert_eq!(stale(("events", sample("events"))), "false true false");
    assert_eq!(stale(altered("events", "00000000dead", "000000000001")), "false true false");
    assert_eq!(stale(altered("events", "west:2", "west:1")), "false true true");
    assert_eq!(stale(altered("events", "namespace: shop, name", "namespace: shed, name")), "false");
    assert_eq!(stale(("events", "kind: List\nitems: []\n".to_owned())), "false");
    assert_eq!(stale(altered("binding", "generation: 3", "generation: 4")), "true");
}

#[test]
fn a_no_fit_event_speaks_only_for_as_many_clusters_as_it_counted() {
    let tree = Tree::new();
    let observed = |message: &str| {
        let subject = json!({"kind": "ResourceBinding", "namespace": "shop", "name": "web-deployment"});
        let event = json!({"kind": "Event", "metadata": {"name": "e"}, "involvedObject": subject, "reason": "ScheduleBindingFailed", "message": message});
        column(
            &tree.place_samples(&[("events", event.to_string()), altered("binding", TARGETS, "")])["clusters"],
            "observed",
        )
    };
    assert_eq!(observed("0/3 clusters are available: why."), "rejected rejected rejected");
    for message in ["0/2 clusters are available: why.", "one term: 0/3 clusters are available: why."] {
        assert_eq!(observed(message), "not-selected not-selected not-selected");
    }
}

#[test]
fn targets_never_come_from_the_status() {
    let (_, unscheduled) = altered("binding", TARGETS, "");
    let answer = Tree::new()
        .place_samples(&[("binding", unscheduled + "  aggregatedStatus:\n  - {clusterName: east, applied: true}\n")]);
    assert_eq!(column(&answer["clusters"], "observed"), "not-selected not-selected not-selected");
}

#[test]
fn the_policy_is_compared_and_used_only_if_the_binding_has_no_placement() {
    let tree = Tree::new();
    let changed = altered("policy", "env: prod", "env: none");
    let answer = tree.place_samples(std::slice::from_ref(&changed));
    assert_eq!(
        (verdicts(&answer), column(&answer["evidence"], "stale")),
        ("east lab:affinity+api+taints west".into(), "false true".into())
    );
    let bare = altered("binding", "  placement:", "  unread:");
    assert!(verdicts(&tree.place_samples(&[bare.clone(), changed])).starts_with("east:affinity "));
    for other in [altered("policy", "id: first", "id: second"), altered("policy", "  name: web", "  name: other")] {
        assert!(verdicts(&tree.place_samples(&[bare.clone(), other])).starts_with("east?"));
    }
    let annotation =
        "  annotations:\n    policy.karmada.io/applied-placement: '{\"clusterAffinity\":{\"exclude\":[\"west\"]}}'\n";
    let applied = tree.place_samples(&[("binding", bare.1.replace("  annotations:\n", annotation))]);
    assert_eq!(verdicts(&applied), "east lab:api+taints west:affinity");
}

#[test]
fn suggested_commands_only_read_whatever_the_names() {
    let answer = Tree::new().place_samples(&[altered("binding", "web", "x; kubectl delete $(y)")]);
    assert_eq!(list(&answer["missing"]).len(), 4);
    for command in list(&answer["missing"]).iter().map(|missing| text(&missing["command"])) {
        assert!(
            (command.starts_with("kubectl get ") || command.starts_with("kubectl logs "))
                && !command.contains([';', '$']),
            "{command}"
        );
    }
}

#[test]
fn a_failure_is_not_stale_for_the_generation_that_only_a_success_records() {
    let failed = "status: \"False\", reason: SchedulerError, lastTransitionTime: \"2031-01-01T00:00:00Z\"";
    let (name, binding) = altered("binding", "status: \"True\", reason: Success", failed);
    let binding = (name, binding.replace("generation: 3", "generation: 4"));

    let answer = Tree::new().place_samples(&[binding, ("events", sample("events"))]);
    assert_eq!(column(&answer["evidence"], "stale"), "false true true");
    assert_eq!(answer["evidence"][2]["stale_because"], "scheduling failed after it");
}
