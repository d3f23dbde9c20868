//! Files as people save them, and files that are of no use.

use itertools::Itertools;

use crate::tree::*;

fn refusal(tree: &Tree, question: &str, files: &[(&str, String)], more: &[&str]) -> String {
    let first = if question == "search" { "registry" } else { "binding" };
    let output = tree.run(question, &[&samples(&[first, "clusters"]), files].concat(), more, "");
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_text_answers_read_well() {
    let tree = Tree::new();
    let printed = |question, options: &[&str], more: &[&str]| {
        String::from_utf8(tree.run(question, &samples(options), more, "").stdout).unwrap()
    };
    insta::assert_snapshot!(
        "placement",
        printed("placement", &["binding", "clusters", "policy", "events", "log"], &[])
    );
    insta::assert_snapshot!(
        "search",
        printed("search", &["registry", "clusters", "manifest"], &["--cluster=east", "-nother"])
    );
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let tree = Tree::new();
    let all = ["binding", "clusters", "policy", "events"].map(sample);
    let pasted = all.iter().map(|text| format!("me@box:~$ kubectl get -o yaml\n{text}")).join("");
    let twice = format!("{}---\n{}", all.join("---\n"), all[1]);
    for text in [all.join("---\n"), format!("\u{feff}{}", pasted.replace('\n', "\r\n")), twice] {
        let output = tree.run(
            "placement",
            &[],
            &["--binding=-", "--clusters=-", "--policy=-", "--events=-", "--format=json"],
            &text,
        );
        let answer = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(verdicts(&answer), "east lab:affinity+api+taints west");
        assert_eq!(column(&answer["evidence"], "stale"), "false false true false");
    }
}

#[test]
fn a_useless_file_gets_a_message_that_names_the_cause() {
    let tree = Tree::new();
    let two = format!("{}---\n{}", sample("binding"), altered("binding", "web-deployment", "db").1);
    for (file, expected) in [
        (
            ("binding", sample("policy")),
            "holds PropagationPolicy (policy.karmada.io/v1alpha1), but ResourceBinding or ClusterResourceBinding is needed",
        ),
        (
            altered("clusters", "cluster.karmada.io", "cluster.x-k8s.io"),
            "holds Cluster (cluster.x-k8s.io/v1alpha1), but Cluster is needed",
        ),
        (("clusters", "NAME   READY\neast   True\n".to_owned()), "holds a table of NAME READY,"),
        (("clusters", "NAME  MODE  READY\neast  Push  Yes\n".to_owned()), "at clusters:2: READY is \"Yes\""),
        (("clusters", "some prose\n".to_owned()), "holds no Kubernetes object"),
        (("clusters", "[".repeat(200) + &"]".repeat(200)), "nest more than 128 deep"),
        (("clusters", format!("NAME MODE READY\n{}", "a Push True\n".repeat(200_001))), "more than 200000 objects"),
        (("clusters", "kind: List\nitems: []\n".to_owned()), "holds an empty list"),
        (
            altered("clusters", "zones: [a]", "zones: a"),
            "at clusters:44: invalid type: string \"a\", expected a sequence",
        ),
        (
            altered("clusters", "name: west", "name: east"),
            "is given twice with different content, at clusters:4 and clusters:36",
        ),
        (
            altered("clusters", "Cluster\n  metadata:\n    name: lab", "cluster\n  metadata:\n    name: lab"),
            "at clusters:20: its kind is missing or misspelt",
        ),
        (altered("clusters", "[a, b]", "[a, b"), "not valid YAML"),
        (altered("binding", "replicas: 6", "replicas: -6"), "at binding:19: invalid value"),
        (altered("binding", "2030-01-02T03:04:05Z", "noon"), "\"noon\" is not a time"),
        (altered("binding", "name: west,", "name: east,"), "has \"east\" twice"),
        (("binding", two.clone()), "give --name with one of: shop/db, shop/web-deployment"),
    ] {
        let message = refusal(&tree, "placement", &[file], &[]);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(
        tree.ask("placement", &[("binding", two), ("clusters", sample("clusters"))], &["--name=db"])["binding"]["name"],
        "db"
    );
    assert!(refusal(&tree, "search", &[], &[]).contains("give --cluster with one of: east, lab, west"));
    assert!(refusal(&tree, "search", &[], &["--cluster=east", "--kind=Widget"]).contains("give --api-version"));
}

#[test]
fn supplied_text_is_never_markup_or_a_control_sequence() {
    let files = [("binding", sample("binding")), altered("clusters", "name: lab", "name: \"<b>@x\\e[2J|\\n# y\"")];
    let tree = Tree::new();
    let printed = |format| String::from_utf8(tree.run("placement", &files, &["--format", format], "").stdout).unwrap();
    assert!(printed("text").contains("<b>@x [2J| # y"));
    assert!(printed("markdown").contains("| `<b>@x` `[2J\\|` `#` y |"));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let (tree, mut random) = (Tree::new(), fastrand::Rng::with_seed(9));
    let mut answered = 0;
    for _ in 0..60 {
        let mut files = samples(&["binding", "clusters", "policy", "events", "log"]);
        let text = &mut files[random.usize(..5)].1;
        let start = random.usize(..text.len());
        let end = text.len().min(start + random.usize(..30));
        text.replace_range(start..end, ["", "é", "99999999999", "null", "[]", "\n"][random.usize(..6)]);
        let output = tree.run("placement", &files, &[], "");
        assert!(matches!(output.status.code(), Some(0 | 2)), "{}", String::from_utf8_lossy(&output.stderr));
        answered += usize::from(output.status.success());
    }
    assert!((10..60).contains(&answered), "{answered}");
}
