use std::fs;

use serde_json::json;

use super::*;
use crate::manifest::yaml::tests::to_json;
use crate::manifest::{Assumed, ValueTest, containers};

/// A line `== NAME` starts each file.
const CHART: &str = r#"
== Chart.yaml
name: shop
version: 1.10
== values.yaml
mode: full
till:
  args:
    - --fast
  limits:
    memory: 1Gi
  unused: 1
image: {tag: v1}
== templates/_helpers.tpl
{{- define "shop.image" -}}
{{ include "library.image" (dict "root" .Values.image "context" $) }}
{{- end -}}
{{- define "shop.secrets" }}
{{ include "library.secrets" . }}
{{- end -}}
== templates/till.yaml
{{- if eq .Values.mode "full" }}
kind: Pod
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}-{{ .Chart.Version }}
  labels: {{- include "library.labels" . | nindent 4 }}
    app: till
spec:
  {{- include "shop.secrets" . | indent 2 }}
  containers:
    - image: {{ template "shop.image" . }}
      args:
        - --mode={{ .Values.mode }}{{ .Values.till.typo }}
        {{- range .Values.till.args }}
        - {{ . }}
        {{- end }}
      resources: {{- toYaml .Values.till.limits | nindent 8 }}
{{- else }}
kind: {{ .Values.other.kind }}
{{- end }}
== templates/bundle.yaml
kind: ConfigMap
data:
  {{- range $path, $_ := .Files.Glob "extra/**" }}
  {{ base $path }}: |
    {{- $.Files.Get $path | nindent 4 }}
  {{- end }}
== templates/NOTES.txt
kind: Prose
== extra/deep/role.yaml
# A comment.
apiVersion: v1
kind: Role
== extra/crds/shop.example_things.yaml
apiVersion: v1
kind: CustomResourceDefinition
"#;

/// A snapshot of `files` in the folder `c`, which lasts as long as the first of the two.
pub fn written(files: &str) -> (tempfile::TempDir, Snapshot) {
    let root = tempfile::tempdir().unwrap();
    for file in files.split("\n== ").skip(1) {
        let (name, content) = file.split_once('\n').unwrap();
        let path = root.path().join("c").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let snapshot = Snapshot::open(root.path(), None, |_| true, &Default::default()).unwrap();
    (root, snapshot)
}

fn with_chart<T>(files: &str, inspect: impl FnOnce(&Chart) -> T) -> T {
    let (_root, snapshot) = written(files);
    assert!(Chart::load(&snapshot, &RepoPath::new("c/templates").unwrap()).is_none());
    inspect(&Chart::load(&snapshot, &RepoPath::new("c").unwrap()).unwrap())
}

fn release(values: serde_json::Value) -> HelmRelease {
    HelmRelease { name: "r".into(), namespace: "default".into(), values }
}

/// All the templates' output as one.
fn render(files: &str, values: serde_json::Value) -> Rendered {
    with_chart(files, |chart| {
        let (mut whole, mut reads) =
            (Manifest { unresolved: chart.unresolved.clone(), ..Manifest::default() }, BTreeSet::new());
        for part in chart.render(&release(values)) {
            whole.objects.extend(part.manifest.objects.clone());
            whole.unresolved.extend(part.manifest.unresolved.clone());
            whole.assumptions.extend(part.manifest.assumptions.clone());
            reads.extend(part.reads.iter().cloned());
        }
        Rendered { manifest: whole.into(), reads: reads.into() }
    })
}

fn kinds(rendered: &Rendered) -> Vec<String> {
    let nodes = rendered.manifest.objects.iter().map(|object| &object.node);
    nodes.map(|node| format!("{} {}", node.kind().unwrap(), node.at)).collect()
}

fn pod(rendered: &Rendered) -> &Node<Citation> {
    &rendered.manifest.objects.last().unwrap().node
}

fn arguments(rendered: &Rendered) -> Vec<String> {
    containers(pod(rendered))[0].commands[0].iter().map(|word| format!("{} {}", word.text, word.at)).collect()
}

#[test]
fn objects_cite_the_template_values_or_file_that_wrote_them() {
    for files in [CHART.to_owned(), CHART.replace("\n  ", "\r\n  ")] {
        let rendered = render(&files, json!({}));
        assert_eq!(rendered.manifest.unresolved, []);
        assert_eq!(
            kinds(&rendered),
            ["ConfigMap c/templates/bundle.yaml:1", "Role c/extra/deep/role.yaml:2", "Pod c/templates/till.yaml:2",]
        );
        assert_eq!(pod(&rendered).name(), Some("r-shop-1.10"));
        assert_eq!(arguments(&rendered), ["--mode=full c/templates/till.yaml:12", "--fast c/values.yaml:4"]);
        let memory = pod(&rendered).items(&["spec", "containers"])[0].get(&["resources", "memory"]).unwrap();
        assert_eq!((memory.as_str(), memory.at.to_string().as_str()), (Some("1Gi"), "c/values.yaml:6"));
    }
}

#[test]
fn templates_of_an_absent_chart_are_opaque() {
    let rendered = render(CHART, json!({}));
    assert_eq!(containers(pod(&rendered))[0].image.as_ref().unwrap().text, "{{library.image}}");
    assert_eq!(to_json(pod(&rendered).get(&["metadata", "labels"]).unwrap()), json!({"app": "till"}));
    let assumed =
        rendered.manifest.assumptions.iter().sorted().map(|assumption| assumption.assumed.clone()).collect_vec();
    assert_eq!(
        assumed,
        ["image", "secrets", "labels"].map(|name| Assumed::OpaqueTemplate(format!("library.{name}").into()))
    );
}

#[test]
fn overrides_merge_replace_and_remove() {
    let rendered = render(CHART, json!({"till": {"args": ["--slow"], "limits": {"cpu": 2, "memory": null}}}));
    assert_eq!(arguments(&rendered)[1], "--slow c/templates/till.yaml:14");
    assert_eq!(
        to_json(pod(&rendered).items(&["spec", "containers"])[0].get(&["resources"]).unwrap()),
        json!({"cpu": 2})
    );
}

#[test]
fn only_the_templates_that_read_a_changed_value_are_rendered_again() {
    with_chart(CHART, |chart| {
        let first = chart.render(&release(json!({})));
        let changed = release(json!({"till": {"limits": {"memory": "2Gi"}}}));
        let path = ["till", "limits", "memory"].iter().fold(ValuePath::default(), |path, key| path.child(key));
        let second = chart.render_again(&changed, &first, &path);
        assert_eq!(second, chart.render(&changed));
        let is_shared = first.iter().zip(&second).map(|(a, b)| Arc::ptr_eq(&a.manifest, &b.manifest));
        assert_eq!(is_shared.collect_vec(), [true, false]);
    });
}

#[test]
fn a_broken_template_leaves_the_others() {
    let files = format!("{CHART}== templates/broken.yaml\n\n{{{{ end }}}}\n== charts/sub/Chart.yaml\nname: sub");
    let rendered = render(&files, json!({"mode": "other"}));
    let places = rendered.manifest.unresolved.iter().map(|gap| gap.at.to_string()).collect_vec();
    assert_eq!(places, ["c/charts/sub/Chart.yaml", "c/templates/broken.yaml:2", "c/templates/till.yaml:18"]);
    assert_eq!(kinds(&rendered).len(), 2);
}

#[test]
fn reads_are_those_reached_and_mentions_are_all() {
    let reads = render(CHART, json!({})).reads;
    assert_eq!(
        reads.iter().map(|read| format!("{} {:?} {}", read.path, read.usage, read.at.line().unwrap())).collect_vec(),
        [
            ".Values.image Found 2",
            ".Values.image Whole 2",
            ".Values.mode Found 1",
            ".Values.mode Found 12",
            ".Values.till.args Found 13",
            ".Values.till.limits Found 16",
            ".Values.till.limits Whole 16",
            ".Values.till.typo Missing 12",
        ]
    );
    let mentions = with_chart(CHART, |chart| chart.mentioned_values());
    let unreached = mentions.iter().filter(|mention| reads.iter().all(|read| read.path != mention.path));
    assert_eq!(
        unreached.map(|ValueMention { path, at, .. }| format!("{path} {at}")).collect_vec(),
        [".Values.other.kind c/templates/till.yaml:18"]
    );
    let tests = mentions.iter().filter_map(|mention| Some((mention.path.to_string(), mention.test.clone()?)));
    assert_eq!(tests.collect_vec(), [(".Values.mode".to_owned(), ValueTest::Is("full".into()))]);
}
