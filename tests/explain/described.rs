//! Objects as `kubectl describe` prints them, and the table of `kubectl get clusters`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::tree::*;

/// As `smartLabelFor` in kubectl's describe.go.
fn label(key: &str) -> String {
    if key.contains(|c: char| !c.is_alphabetic() && c != '-') {
        return key.to_owned();
    }
    let spaced: String = key
        .chars()
        .map(|c| {
            if c == '-' {
                " - ".into()
            } else if c.is_uppercase() {
                format!(" {c}")
            } else {
                c.to_string()
            }
        })
        .collect();
    let title = |word: &str| {
        if ["api", "uid"].contains(&word) { word.to_uppercase() } else { word[..1].to_uppercase() + &word[1..] }
    };
    spaced.split_whitespace().map(title).join(" ")
}

/// As `printUnstructuredContent`.
fn content(map: &Value, depth: usize) -> String {
    let (pad, plain) = ("  ".repeat(depth), |value: &Value| value.to_string().replace('"', ""));
    let item =
        |item: &Value| if item.is_object() { content(item, depth + 1) } else { format!("{pad}  {}\n", plain(item)) };

    let fields = map.as_object().unwrap().iter().sorted_by_key(|(key, _)| *key).map(|(key, value)| match value {
        Value::Object(_) => format!("{pad}{}:\n{}", label(key), content(value, depth + 1)),
        Value::Array(items) => format!("{pad}{}:\n{}", label(key), items.iter().map(item).join("")),
        Value::Null => format!("{pad}{}:  <nil>\n", label(key)),
        _ => format!("{pad}{}:  {}\n", label(key), plain(value)),
    });
    fields.collect()
}

fn described(object: &Value) -> String {
    let mut rest = object.clone();
    let [name, namespace, labels] =
        ["name", "namespace", "labels"].map(|key| rest["metadata"].as_object_mut().unwrap().remove(key));
    let labels = labels
        .iter()
        .flat_map(|labels| labels.as_object().unwrap())
        .map(|(key, value)| format!("{key}={}", text(value)));
    let labels = Some(labels.collect_vec().join("\n              ")).filter(|labels| !labels.is_empty());

    format!(
        "Name:         {}\nNamespace:    {}\nLabels:       {}\nAnnotations:  note:\n                a: b...\n{}",
        text(&name.unwrap()),
        namespace.as_ref().map_or("", text),
        labels.as_deref().unwrap_or("<none>"),
        content(&rest, 0)
    )
}

fn fleet() -> Vec<Value> {
    let taints =
        json!([{"effect": "NoSchedule", "key": "gpu"}, {"effect": "NoSchedule", "key": "old", "value": "yes"}]);
    vec![
        cluster(
            "a",
            json!({"metadata": {"labels": {"env": "prod", "app-tier": "1", "x.io/rackName": "r"}}, "spec": {"region": "r", "zones": ["x"]}}),
        ),
        cluster(
            "b",
            json!({"metadata": {"labels": {"env": "test"}}, "spec": {"provider": "p", "zones": ["x", "y"], "taints": taints}}),
        ),
        cluster(
            "c",
            json!({"status": {"conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": null}]}}),
        ),
    ]
}

fn affinity(random: &mut fastrand::Rng) -> Value {
    let expression = |key, operator, values: &[&str]| json!({"key": key, "operator": operator, "values": values});
    let parts = [
        json!({"clusterNames": ["a", "b"]}),
        json!({"exclude": ["a"]}),
        json!({"labelSelector": {}}),
        json!({"labelSelector": {"matchLabels": {"env": "prod", "app-tier": "1", "x.io/rackName": "r"}}}),
        json!({"labelSelector": {"matchExpressions": [expression("env", "Exists", &[]), expression("env", "In", &["test"])]}}),
        json!({"fieldSelector": {"matchExpressions": [expression("zone", "In", &["y"])]}}),
    ];
    parts.into_iter().filter(|_| random.u8(..4) == 0).fold(json!({}), merged)
}

fn placement(random: &mut fastrand::Rng) -> Value {
    let tolerations =
        [json!({"key": "gpu", "operator": "Exists"}), json!({"effect": "NoSchedule", "key": "old", "value": "yes"})];
    let terms = (0..random.usize(..3))
        .map(|n| merged(affinity(random), json!({"affinityName": format!("t{n}")})))
        .collect_vec();
    let weights =
        (1..random.usize(1..4)).map(|n| json!({"targetCluster": affinity(random), "weight": n})).collect_vec();

    json!({
        "clusterAffinity": terms.is_empty().then(|| affinity(random)),
        "clusterAffinities": terms,
        "clusterTolerations": tolerations[..random.usize(..3)],
        "replicaScheduling": {"replicaDivisionPreference": "Weighted", "weightPreference": {"staticWeightList": weights}},
    })
}

fn table(wide: bool) -> String {
    let rows = [
        ["NAME", "VERSION", "MODE", "READY", "AGE", "ZONES", "REGION", "PROVIDER", "API-ENDPOINT", "LABELS"],
        ["a", "v1.30.0", "Push", "True", "9d", "x", "r", "<none>", "https://a", "app-tier=1,env=prod,x.io/rackName=r"],
        ["b", "v1.30.0", "Pull", "True", "9d", "x,y", "<none>", "p", "", "env=test"],
        ["c", "", "Push", "False", "9d", "<none>", "<none>", "<none>", "https://c", "<none>"],
    ];
    rows.iter()
        .map(|row| row[..if wide { 10 } else { 5 }].iter().map(|cell| format!("{cell:15}")).join("") + "\n")
        .join("")
}

#[test]
fn a_described_object_gives_what_its_yaml_does_and_a_table_never_contradicts_that() {
    let (tree, mut random) = (Tree::new(), fastrand::Rng::with_seed(5));
    let summary =
        |answer: &Value| (verdicts(answer), column(&answer["clusters"], "weight"), column(&answer["terms"], "state"));
    let clusters = fleet().iter().map(|cluster| described(cluster) + "Events:  <none>\n").join("\n\n");

    for _ in 0..25 {
        let binding = binding(json!({"placement": placement(&mut random), "replicas": 7}));
        let exact = tree.place(&binding, &fleet());
        let text = format!("$ kubectl describe rb\n{}me@box:~$ k describe clusters\n{clusters}", described(&binding));
        let answer = tree.ask("placement", &[("binding", text.clone()), ("clusters", text)], &[]);
        assert_eq!(summary(&answer), summary(&exact), "{}", described(&binding));

        let rough = tree.ask("placement", &[("binding", binding.to_string()), ("clusters", table(random.bool()))], &[]);
        for (rough, exact) in list(&rough["clusters"]).iter().zip_eq(list(&exact["clusters"])) {
            assert!(rough["policy"] == "unresolved" || rough["policy"] == exact["policy"], "{binding} {rough}");
        }
    }
}

#[test]
fn what_a_table_leaves_out_is_missing_evidence() {
    let tree = Tree::new();
    let binding = binding(
        json!({"placement": {"clusterAffinity": {"exclude": ["c"], "labelSelector": {"matchLabels": {"env": "prod"}}}}}),
    );
    let place = |table: String| tree.ask("placement", &[("binding", binding.to_string()), ("clusters", table)], &[]);

    assert_eq!(verdicts(&place(table(false))), "a?affinity+api+taints b?affinity+api+taints c:affinity+api+taints");
    let squeezed = table(true).lines().map(|row| row.split_whitespace().join(" ")).join("\r\n");
    for wide in [table(true).replacen("NAME", "\x1b[1mNAME\x1b[0m", 1), squeezed] {
        assert_eq!(verdicts(&place(wide)), "a?api+taints b:affinity+api+taints c:affinity+api+taints");
    }
    assert!(column(&place(table(false))["missing"], "what").contains("labels, location, taints, APIs"));
    assert_eq!(verdicts(&place(format!("{}---\n{}", table(false), json!(fleet())))), "a b:affinity+taints c:affinity");

    let states = |cluster: &str| {
        let answer = tree.search(&[("clusters", table(false))], &["--cluster", cluster]);
        list(&answer["boundaries"])[4..6].iter().map(|row| text(&row["state"])).join(" ")
    };
    assert_eq!([states("a"), states("c")], ["confirmed missing", "failing missing"]);
}

#[test]
fn a_described_binding_brings_its_events_and_survives_a_message_of_several_lines() {
    let status = "Status:
  Conditions:
    Message:  0/3 clusters are available
see above: for why
    Status:   False
    Type:     Scheduled
Events:
  Type     Reason                 Age               From               Message
  ----     ------                 ----              ----               -------
  Warning  ScheduleBindingFailed  3m (x4 over 9m)   default-scheduler  0/3 clusters are available: 3 had a taint.
";
    let files = [("binding", described(&binding(json!({}))) + status), ("clusters", json!(fleet()).to_string())];
    let answer = Tree::new().ask("placement", &files, &[]);

    assert_eq!(column(&answer["clusters"], "observed"), "rejected rejected rejected");
    assert!(column(&answer["evidence"], "says").starts_with("Scheduled=False: 0/3 clusters are available Schedule"));
}

#[test]
fn each_cluster_gets_the_heaviest_rule_that_it_matches() {
    let (tree, mut random) = (Tree::new(), fastrand::Rng::with_seed(6));
    let tolerant = |placement| {
        binding(json!({"placement": merged(json!({"clusterTolerations": [{"operator": "Exists"}]}), placement)}))
    };
    let affinities = (0..12).map(|_| affinity(&mut random)).collect_vec();
    let matched =
        affinities.iter().map(|one| tree.place(&tolerant(json!({"clusterAffinity": one})), &fleet())).collect_vec();

    for _ in 0..12 {
        let chosen = (0..3).map(|_| (random.usize(..12), random.u64(1..9))).collect_vec();
        let rules = chosen.iter().map(|(index, weight)| json!({"targetCluster": affinities[*index], "weight": weight}));
        let rules = rules.chain([json!({"targetCluster": {"clusterNames": ["c"]}, "weight": 1})]).collect_vec();
        let asked = json!({"replicaDivisionPreference": "Weighted", "weightPreference": {"staticWeightList": rules}});

        let expected = (0..3).map(|cluster| {
            let matching =
                chosen.iter().filter(|(index, _)| matched[*index]["clusters"][cluster]["policy"] == "eligible");
            matching.map(|(_, weight)| *weight).max().unwrap_or(u64::from(cluster == 2))
        });
        let answer = tree.place(&tolerant(json!({"replicaScheduling": asked})), &fleet());
        assert_eq!(column(&answer["clusters"], "weight"), expected.collect_vec().iter().join(" "));
    }
}
