mod authorization;

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::karmada::PROFILE;
use crate::model::install::*;
use crate::model::process::component::Component;
use crate::program::Program;
use crate::source::Snapshot;

fn read(root: &Path) -> Installs {
    Installs::read(
        &PROFILE,
        &Program::new(&Snapshot::open(root, None, |_| true, &Default::default()).unwrap(), &Default::default()),
    )
}

fn fixture() -> Installs {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/flotilla"))
}

/// A line `== NAME` starts each file.
fn tree(files: &str) -> Installs {
    let root = tempfile::tempdir().unwrap();
    for file in format!("\n== go.mod\nmodule m{files}").split("\n== ").skip(1) {
        let (name, content) = file.split_once('\n').unwrap();
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    read(root.path())
}

fn component(name: &str) -> Component {
    Component {
        wiring: &[],
        among: 1,
        name: format!("karmada-{name}"),
        folder: format!("cmd/{name}"),
        profile: &PROFILE,
    }
}

/// Each deployment's label, and its arguments with their lines.
fn arguments(installs: &Installs, name: &str) -> Vec<String> {
    let show = |found: &Deployment| {
        let words = found.arguments.iter().map(|word| format!(" {}@{}", word.text, word.at.line().unwrap()));
        format!("{}:{}", found.label(), words.collect::<String>())
    };
    installs.deployments_of(&component(name)).iter().map(show).collect()
}

fn identities(installs: &Installs, name: &str) -> Vec<String> {
    let all = installs.identities_of(&component(name)).into_iter();
    all.map(|found| format!("{}, {}: {}", found.method, found.server, found.who).replace('`', "")).collect()
}

fn gaps(installs: &Installs, name: &str) -> Vec<String> {
    let all = installs.deployments_of(&component(name));
    all.iter().flat_map(Deployment::unresolved).map(|gap| format!("{}: {}", gap.at.line().unwrap(), gap.what)).collect()
}

#[test]
fn every_form_cites_the_line_that_names_the_binary() {
    let installs = fixture();
    assert_eq!(installs.unreadable().collect_vec(), []);
    let methods = |name: &str| {
        let all = installs.deployments_of(&component(name));
        for Deployment { at, .. } in &all {
            let text = fs::read_to_string(format!("{}/fixtures/flotilla/{}", env!("CARGO_MANIFEST_DIR"), at.path()));
            let line = text.unwrap().lines().nth(at.line().unwrap() as usize - 1).unwrap().to_owned();
            assert!(line.contains(&format!("/bin/karmada-{name}")), "{at}");
        }
        all.iter().map(Deployment::label).join("; ")
    };
    assert_eq!(methods("controller-manager"), "artifacts; helm; operator; karmadactl init");
    assert_eq!(methods("agent"), "artifacts; helm (installMode=agent); karmadactl register");
    assert_eq!(methods("search"), "artifacts; helm (components={search})");
    assert_eq!(methods("operator"), "operator/config");
}

#[test]
fn certificates_and_tokens_give_the_identities() {
    let installs = fixture();
    assert_eq!(
        identities(&installs, "scheduler").into_iter().filter(|line| !line.contains("no token")).collect_vec(),
        [
            "artifacts, control-plane: system:karmada:karmada-scheduler in system:masters",
            "helm, control-plane: system:admin in system:masters",
            "operator, control-plane: system:admin in system:masters",
            "karmadactl init, control-plane: system:admin in system:masters",
        ]
    );
    assert_eq!(identities(&installs, "operator"), ["operator/config, host: ServiceAccount harbor-master"]);
    assert_eq!(identities(&installs, "agent")[0], "artifacts, control-plane: unknown: the kubeconfig is supplied");
}

#[test]
fn a_registered_agent_has_only_what_its_roles_grant() {
    let all = fixture().identities_of(&component("agent"));
    let [supplied, .., shore, aboard] = &all[..] else { panic!("{all:?}") };
    assert_eq!(shore.who.to_string(), "`system:karmada:agent:{{…}}` in `system:karmada:agents`");
    assert_eq!(shore.allows("fleet.karmada.io", "ships", "update"), Access::Denied(None));
    let one = Objects { name: Extent::one(), ..Objects::default() };
    let Access::Granted(permit) = shore.allows_for("fleet.karmada.io", "ships/status", "update", &one) else {
        panic!()
    };
    assert_eq!((permit.at.path().name(), permit.assumed), ("rights.go", Some(Limit::Names(&["{{…}}".to_owned()]))));
    assert_eq!(shore.grants.iter().map(|grant| grant.namespace.is_some()).collect_vec(), [false, true]);
    assert!(matches!(aboard.allows("apps", "deployments", "delete"), Access::Granted(_)));
    assert_eq!(supplied.allows("", "events", "create"), Access::Unknown(None));
}

#[test]
fn a_chart_is_rendered_for_each_choice_that_changes_the_arguments() {
    let installs = tree(
        r#"
== charts/Chart.yaml
name: c
== charts/values.yaml
store: {mode: inner}
colour: red
== charts/templates/pod.yaml
kind: Pod
metadata: {name: {{ if eq .Values.colour "blue" }}b{{ else }}r{{ end }}}
spec:
  containers:
  - image: registry/karmada-search:v1
    args:
    - --a
    {{- if eq .Values.store.mode "outer" }}
    - --outer
    {{- end }}
== charts/templates/broken.yaml
{{ if }}"#,
    );
    assert_eq!(arguments(&installs, "search"), ["helm: --a@7", "helm (store.mode=outer): --a@7 --outer@9"]);
    assert_eq!(
        installs.unreadable().map(|gap| gap.at.to_string()).unique().collect_vec(),
        ["charts/templates/broken.yaml:1"]
    );
}

#[test]
fn a_template_gets_its_data_and_what_go_appends_afterwards() {
    let installs = tree(
        r#"
== operator/pkg/a/a.go
package a
import appsv1 "k8s.io/api/apps/v1"
const text = `apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
      - command: [karmada-search, "--port={{ .Port }}", "--in={{ .Space }}"]
`
func fill(text string, data any) (*appsv1.Deployment, error)
func install(space string, outer bool) {
	made, _ := fill(text, struct{ Port int; Space string }{Port: 40 + 2, Space: space})
	addStore(made, outer)
}
func addStore(made *appsv1.Deployment, outer bool) {
	first := &made.Spec.Template.Spec.Containers[0]
	if !outer {
		first.Command = append(first.Command, []string{"--store=inner"}...)
	} else {
		first.Command = append(first.Command, "--store=outer")
	}
}"#,
    );
    assert_eq!(arguments(&installs, "search"), ["operator: --port=42@9 --in={{.Space}}@9 --store=inner@19"]);
    assert_eq!(
        gaps(&installs, "search"),
        ["21: settings that are only known at install time change the arguments here"]
    );
}

#[test]
fn formats_are_filled_and_what_go_leaves_open_is_listed() {
    let installs = tree(
        r#"
== pkg/karmadactl/enrol.go
package karmadactl
import ("fmt"; "path/filepath"; corev1 "k8s.io/api/core/v1"; metav1 "k8s.io/apimachinery/pkg/apis/meta/v1")
func text(name string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
spec: {containers: [{command: [karmada-agent, --b=%[2]d, --a=%[1]s]}]}`, name, 7)
}
func pod(debug bool, extra []string) *corev1.Pod {
	command := []string{"karmada-agent", "--file=" + filepath.Join("/etc", "a")}
	if debug {
		command = append(command, "--debug")
	}
	containers := []corev1.Container{{Command: append(command, extra...)}}
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: corev1.PodSpec{Containers: containers}}
}"#,
    );
    assert_eq!(
        arguments(&installs, "agent"),
        ["karmadactl enrol: --b=7@6 --a={{…}}@6", "karmadactl enrol: --file=/etc/a@9 --debug@11 {{…}}@13"]
    );
    assert_eq!(
        gaps(&installs, "agent"),
        ["13: `Command` may have further items", "11: `--debug` is added only on some paths"]
    );
}

#[test]
fn joining_gives_the_control_plane_an_account_in_the_member() {
    let installs = tree(
        r#"
== pkg/util/a.go
package util
import (corev1 "k8s.io/api/core/v1"; rbacv1 "k8s.io/api/rbac/v1"; metav1 "k8s.io/apimachinery/pkg/apis/meta/v1")
func admit(cluster string) {
	account := &corev1.ServiceAccount{}
	account.Name = "for-" + cluster
	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: "reader"},
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{rbacv1.APIGroupAll}, Resources: []string{"*"}, Verbs: []string{"get"}}},
	}
	_ = &rbacv1.ClusterRoleBinding{
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: "n"}},
		RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
	}
}"#,
    );
    assert_eq!(identities(&installs, "search"), ["join, member: ServiceAccount for-{{…}}"]);
    assert_eq!(identities(&installs, "agent"), [""; 0]);
    let member = &installs.identities_of(&component("search"))[0];
    assert!(matches!(member.allows("", "pods", "get"), Access::Granted(rule) if rule.at.line() == Some(8)));
    assert_eq!(member.allows("", "pods", "list"), Access::Denied(None));
}

#[test]
fn an_object_that_holds_itself_ends_with_a_message() {
    let installs = tree(
        r#"
== operator/pkg/a.go
package a
import (corev1 "k8s.io/api/core/v1"; metav1 "k8s.io/apimachinery/pkg/apis/meta/v1")
func pod() {
	made := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{}}
	made.Spec = corev1.PodSpec{A: made, B: made, Containers: []corev1.Container{{Command: []string{"karmada-search"}}}}
}"#,
    );
    let gaps = installs.all[0].manifests.iter().flat_map(|manifest| manifest.gaps()).map(|gap| gap.what);
    assert_eq!(gaps.unique().collect_vec(), ["an object is read to 24 levels and 50000 values"]);
}
