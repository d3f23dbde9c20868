//! A checkout with a scheduler and a Search of a few lines each, and a table that says what they stand for.

use std::collections::BTreeMap;
use std::fs;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PLUGINS: &str = "pkg/scheduler/framework/plugins";

/// What each declaration stands for, unless a test says otherwise.
const CURRENT: [(&str, &str); 14] = [
    ("Api.Filter", "filters-api exempts-targets"),
    ("Taints.Filter", "filters-taints exempts-targets"),
    ("Affinity.Filter", "filters-affinity reads-terms reads-overflow"),
    ("Spread.Filter", "filters-spread"),
    ("Eviction.Filter", "filters-eviction"),
    ("Group.Filter", "filters-affinity-group exempts-targets"),
    ("genericScheduler.findClustersThatFit", "skips-deleting"),
    ("genericScheduler.assignReplicas", "skips-components divides-by-webster reads-overflow"),
    (TERM_LOOP, "restarts-terms"),
    ("Controller.doCacheCluster", "skips-deleting needs-ready"),
    ("Controller.reconcile", "needs-ready applies-namespace merges-namespaces"),
    ("Controller.getClusters", ""),
    ("Controller.getResources", ""),
    ("ClusterMatches", ""),
];
pub const TERM_LOOP: &str = "Scheduler.scheduleResourceBindingWithClusterAffinities";

const SOURCES: &str = r#"
-- go.mod
module example.test/tiny
-- cmd/controller-manager/main.go
package main
-- cmd/scheduler/main.go
package main

func main() { run() }
-- cmd/karmada-search/main.go
package main

import "github.com/spf13/cobra"

func main() {
	var noCache, noProxy bool
	command := &cobra.Command{}
	flags := command.Flags()
	flags.BoolVar(&noCache, "disable-search", false, "Usage.")
	flags.BoolVar(&noProxy, "disable-proxy", false, "Usage.")
	command.Execute()
}
-- pkg/scheduler/framework/plugins/all.go
package plugins

import "example.test/gates"

func All() map[string]func() any {
	all := map[string]func() any{
		"api":      func() any { return &Api{} },
		"taints":   func() any { return &Taints{} },
		"affinity": func() any { return &Affinity{} },
		"spread":   func() any { return &Spread{} },
		"eviction": func() any { return &Eviction{} },
		"score":    func() any { return &Score{} },
	}
	if gates.Set.Enabled("Groups") {
		all["group"] = func() any { return &Group{} }
	}
	return all
}
-- pkg/scheduler/framework/plugins/filters.go
package plugins

import "example.test/tiny/pkg/match"

type (
	Api      struct{}
	Taints   struct{}
	Affinity struct{}
	Spread   struct{}
	Eviction struct{}
	Group    struct{}
	Score    struct{}
)

func (*Affinity) Filter(c Cluster) int {
	if match.ClusterMatches(c.Name) {
		return 0
	}
	return refuse(Unschedulable, "it does not match")
}

func (*Api) Filter(c Cluster) int      { return c.Api }
func (*Taints) Filter(c Cluster) int   { return c.Taints }
func (*Spread) Filter(c Cluster) int   { return c.Spread }
func (*Eviction) Filter(c Cluster) int { return c.Eviction }
func (*Group) Filter(c Cluster) int    { return c.Group }
-- pkg/match/match.go
package match

const wanted = "any"

func ClusterMatches(name string) bool { return name == wanted }
-- pkg/scheduler/core/core.go
package core

func (genericScheduler) findClustersThatFit() { fit() }
func (genericScheduler) assignReplicas()      { divide() }
-- pkg/scheduler/terms.go
package scheduler

func (Scheduler) scheduleResourceBindingWithClusterAffinities() { try() }
-- pkg/search/search.go
package search

func (Controller) getClusters()    { clusters() }
func (Controller) getResources()   { resources() }
func (Controller) doCacheCluster() { watch() }
-- pkg/search/backendstore/store.go
package backendstore

func AddBackend() { add() }
-- pkg/search/proxy/proxy.go
package proxy

func (Controller) reconcile() { keep() }
"#;

pub struct Tree(TempDir);

impl Tree {
    pub fn new() -> Self {
        Self::with(&[])
    }

    /// Learns the fingerprints as the author of a fork would: from what karmap lists as unresolved.
    pub fn with(behaviours: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        tree.write_all(SOURCES);
        tree.write("mirrors.json", "{}");
        let termed = binding(json!({"placement": {"clusterAffinities": [{"affinityName": "t"}]}}));
        let behaviours: BTreeMap<_, _> = CURRENT.iter().chain(behaviours).copied().collect();
        // The order of terms is looked at only once the filter that reads them is known.
        for _ in 0..2 {
            let answers = [tree.place(&termed, &[cluster("a", json!({}))]), tree.search(&[], &["--cluster=east"])];
            tree.learn(&answers, &behaviours);
        }
        tree
    }

    pub fn learn(&self, answers: &[Value], behaviours: &BTreeMap<&str, &str>) {
        let mut table: Value = serde_json::from_slice(&fs::read(self.0.path().join("mirrors.json")).unwrap()).unwrap();
        for found in answers.iter().flat_map(|answer| list(&answer["unresolved"])) {
            let words = text(&found["what"]).split(['`', ' ', ',', ')']).filter(|word| !word.is_empty()).collect_vec();
            let [.., name, "(entry", entry, "fingerprint", fingerprint] = words[..] else { panic!("{found}") };
            table[entry]["forms"][fingerprint] =
                json!(behaviours.get(name).unwrap_or(&"").split_whitespace().collect_vec());
        }
        self.write("mirrors.json", table.to_string());
    }

    /// Each file comes after a line with `--` and its path.
    pub fn write_all(&self, sources: &str) {
        for (path, text) in sources.split("\n-- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            self.write(path, format!("{text}\n"));
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.0.path().join(path)).unwrap();
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    /// Writes each option's content to a file of the option's name.
    pub fn run(&self, question: &str, files: &[(&str, String)], more: &[&str], stdin: &str) -> Output {
        let mut command = cargo_bin_cmd!("karmap");
        command.current_dir(self.0.path()).args(["--no-cache", "explain", question, "--mirrors=mirrors.json"]);
        for (option, content) in files.iter().cloned().collect::<BTreeMap<_, _>>() {
            self.write(option, content);
            command.arg(format!("--{option}={option}"));
        }
        command.args(more).write_stdin(stdin).output().unwrap()
    }

    pub fn ask(&self, question: &str, files: &[(&str, String)], more: &[&str]) -> Value {
        let output = self.run(question, files, &[more, &["--format=json"]].concat(), "");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn place(&self, binding: &Value, clusters: &[Value]) -> Value {
        self.ask("placement", &[("binding", binding.to_string()), ("clusters", json!(clusters).to_string())], &[])
    }

    /// The sample binding and clusters, with further files or replacements.
    pub fn place_samples(&self, files: &[(&str, String)]) -> Value {
        self.ask("placement", &[&samples(&["binding", "clusters"]), files].concat(), &[])
    }

    pub fn search(&self, files: &[(&str, String)], more: &[&str]) -> Value {
        self.ask("search", &[&samples(&["registry", "clusters"]), files].concat(), more)
    }
}

pub fn sample(option: &str) -> String {
    let name = match option {
        "log" => "scheduler.log".to_owned(),
        "manifest" => "search.yaml".to_owned(),
        _ => format!("{option}.yaml"),
    };
    fs::read_to_string(format!("{}/fixtures/objects/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn samples<'o>(options: &[&'o str]) -> Vec<(&'o str, String)> {
    options.iter().map(|option| (*option, sample(option))).collect()
}

/// A sample with one piece of its text replaced.
pub fn altered<'o>(option: &'o str, old: &str, new: &str) -> (&'o str, String) {
    assert!(sample(option).contains(old), "{option} lacks {old}");
    (option, sample(option).replace(old, new))
}

pub fn merged(mut base: Value, patch: Value) -> Value {
    let (Some(fields), Value::Object(added)) = (base.as_object_mut(), patch.clone()) else { return patch };
    for (key, value) in added {
        let old = fields.remove(&key).unwrap_or_default();
        fields.insert(key, merged(old, value));
    }
    base
}

/// Ready, and serving Deployments.
pub fn cluster(name: &str, patch: Value) -> Value {
    let apis = json!([{"groupVersion": "apps/v1", "resources": [{"kind": "Deployment", "name": "deployments"}]}]);
    let status = json!({"apiEnablements": apis, "conditions": [{"type": "Ready", "status": "True"}]});
    merged(json!({"kind": "Cluster", "metadata": {"name": name}, "status": status}), patch)
}

pub fn binding(spec: Value) -> Value {
    let resource = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let spec = merged(json!({"resource": resource, "replicas": 2, "placement": {}}), spec);
    json!({"kind": "ResourceBinding", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec})
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// One field of each element, between spaces.
pub fn column(rows: &Value, field: &str) -> String {
    list(rows).iter().map(|row| row[field].to_string().replace('"', "")).join(" ")
}

/// `a b:taints+api c?group`: an eligible cluster, an ineligible one and an unresolved one, with their reasons.
pub fn verdicts(answer: &Value) -> String {
    let row = |row: &Value| {
        let mark = BTreeMap::from([("eligible", ""), ("ineligible", ":"), ("unresolved", "?")])[text(&row["policy"])];
        let filters = list(&row["reasons"]).iter().map(|reason| text(&reason["filter"])).dedup().join("+");
        format!("{}{mark}{filters}", text(&row["name"]))
    };
    list(&answer["clusters"]).iter().map(row).join(" ")
}
