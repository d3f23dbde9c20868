//! What to ask, with names drawn from the checkout's own answers.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::tree::Tree;

const CLUSTERS: usize = 5_000;
const LOG_LINES: usize = 200_000;

pub struct Questions {
    pub commands: Vec<Vec<String>>,
    pub calls: Vec<Value>,
    /// A controller's own file.
    pub edited: String,
    /// Its initializer, as gopls takes a place.
    pub initializer: String,
}

/// Commits one edit, for the commands that compare two revisions.
pub fn about(tree: &Tree, seed: u64) -> Questions {
    let mut random = Rng::with_seed(seed);
    let mut pick = |list: &str, takes: fn(&Value) -> bool| {
        let answer = tree.json(&[list, "--component=controller-manager"]);
        let rows: Vec<_> = answer[list].as_array().unwrap().iter().filter(|row| takes(row)).cloned().collect();
        random.choice(rows).unwrap_or_default()
    };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let row = pick("controllers", |_| true);
    let controller = text(&row["name"]);
    let flag = text(&pick("flags", |row| !row["at"].as_str().unwrap().starts_with("vendor/"))["name"]);
    let gate = text(&pick("gates", |_| true)["name"]);
    let [field, finalizer] = ["field", "finalizer"].map(|what| {
        let effects = tree.json(&["effects"])["effects"].as_array().cloned().unwrap();
        let is_named = |row: &Value| row["what"] == what && !format!("{}{}", row["kind"], row["name"]).contains('*');
        let written = effects.into_iter().filter(|row| is_named(row) && row["access"] == "writes");
        random.choice(Vec::from_iter(written.filter(|row| text(&row["group"]).ends_with("karmada.io"))))
    });
    let field = field.map(|row| format!("{}.{}", text(&row["kind"]), text(&row["name"]))).unwrap();
    let finalizer = finalizer.map(|row| format!("\ntrace finalizer {}", text(&row["name"]))).unwrap_or_default();

    let map = tree.json(&["trace", "controller", &controller]);
    let code = map["maps"][0]["items"].as_array().unwrap().iter().find(|item| item["role"] == "code").unwrap();
    let edited = text(&code["at"]).split(':').next().unwrap().to_owned();
    tree.edit(&edited, true);
    tree.commit();
    // Git reads again each file that is as new as its index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    tree.git(&["status"]);

    let patch = tree.input("change.patch", &tree.git(&["diff", "HEAD~1", "HEAD"]));
    let review = tree.input("review.md", &format!("{:#}", map));
    let (objects, log) = (tree.input("objects.yaml", &objects()), tree.input("component.log", &log(&controller)));
    let manifest = text(&tree.json(&["deployments", "--component=controller-manager"])["deployments"][0]["at"]);
    let storage = text(&tree.json(&["verify", "--component=search"])["storage"][0]["name"]);
    let commands = format!(
        "controllers\nflags\ngates\nplugins\ndeployments\nrbac\nresources
        verify -- --controllers=*,-{controller}
        verify --manifest {manifest}
        trace controller {controller}\ntrace flag {flag}\ntrace gate {gate}
        effects\ntrace field {field}{finalizer}
        trace search\ntrace search {storage}\ntrace scheduler
        locate Starting\nlocate --log {log}
        impact {edited}\nimpact --base HEAD~1\nimpact --diff {patch}
        check\ncheck --base HEAD~1
        cite {review}
        explain placement --binding {objects} --clusters {objects}
        explain search --registry {objects} --clusters {objects} --kind Deployment --cluster c1
        history controller {controller}\nhistory flag {flag}\nhistory gate {gate}",
        manifest = manifest.split(':').next().unwrap(),
    );
    let calls = [
        ("list", json!({"what": "controllers"})),
        ("list", json!({"what": "flags"})),
        ("list", json!({"what": "rbac"})),
        ("trace", json!({"kind": "controller", "name": controller})),
        ("trace", json!({"kind": "field", "name": field})),
        ("effects", json!({})),
        ("impact", json!({"base": "HEAD~1"})),
        ("check", json!({})),
    ];
    Questions {
        commands: commands.lines().map(|line| line.split_whitespace().map(str::to_owned).collect()).collect(),
        calls: calls.map(|(name, arguments)| json!({"name": name, "arguments": arguments})).into(),
        initializer: format!("{}:6", text(&row["initializer"]["at"])),
        edited,
    }
}

fn objects() -> String {
    let mut text = "\
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: web, namespace: shop}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: web}
  placement: {clusterAffinity: {labelSelector: {matchLabels: {tier: t1}}}}
---
apiVersion: search.karmada.io/v1alpha1
kind: ResourceRegistry
metadata: {name: all}
spec: {targetCluster: {}, resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]}
"
    .to_owned();
    for number in 0..CLUSTERS {
        let tier = number % 3;
        _ = write!(
            text,
            "---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {{name: c{number}, labels: {{tier: t{tier}}}}}
spec: {{syncMode: Push}}
status:
  conditions: [{{type: Ready, status: 'True'}}]
  apiEnablements: [{{groupVersion: apps/v1, resources: [{{name: deployments, kind: Deployment}}]}}]
"
        );
    }
    text
}

fn log(controller: &str) -> String {
    let line =
        |number| format!("I0101 00:00:00.000000 1 context.go:{}] Starting \"{controller}{number}\"\n", number % 300);
    (1..=LOG_LINES).map(line).collect()
}
