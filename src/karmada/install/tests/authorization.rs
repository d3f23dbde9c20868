use super::*;

const ACCOUNT: &str = "{kind: ServiceAccount, name: a, namespace: home}";
const READER: &str = "rules: [{apiGroups: [''], resources: [pods, namespaces], verbs: [get, list, create]}]";

/// A pod of the operator under the account `home/a`, with more settings for its container, and further documents.
fn files(container: &str, documents: &[&str]) -> String {
    let pod = format!(
        "{{kind: Pod, metadata: {{namespace: home}}, \
        spec: {{serviceAccountName: a, containers: [{{command: [karmada-operator], {container}}}]}} }}"
    );
    [&[&*pod], documents].concat().join("\n---\n")
}

fn operator_in(installs: &Installs) -> Identity {
    installs.identities_of(&component("operator")).remove(0)
}

fn operator(container: &str, documents: &[&str]) -> Identity {
    operator_in(&tree(&format!("\n== operator/config/a.yaml\n{}", files(container, documents))))
}

/// Without a namespace, a ClusterRole.
fn role(namespace: &str, rest: &str) -> String {
    let kind = if namespace.is_empty() { "ClusterRole" } else { "Role" };
    format!("kind: {kind}\nmetadata: {{name: r, namespace: '{namespace}'}}\n{rest}")
}

/// Without a namespace, a ClusterRoleBinding. `role` is `Kind/name`.
fn binding(namespace: &str, role: &str, subject: &str) -> String {
    let kind = if namespace.is_empty() { "ClusterRoleBinding" } else { "RoleBinding" };
    let (role_kind, name) = role.split_once('/').unwrap();
    format!(
        "kind: {kind}\nmetadata: {{namespace: '{namespace}'}}\nroleRef: {{kind: {role_kind}, name: '{name}'}}\nsubjects: [{subject}]"
    )
}

/// `request` is `VERB RESOURCE NAMESPACE NAME`, with `-` for none and `?` for one chosen at run time.
fn verdict(identity: &Identity, request: &str) -> &'static str {
    let (verb, resource, namespace, name) = request.split(' ').collect_tuple().unwrap();
    let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
    let [namespace, name] = [namespace, name].map(|text| match text {
        "-" => Extent::All,
        "?" => Extent::one(),
        _ => Extent::Among(text.split('|').map(str::to_owned).collect()),
    });

    match identity.allows_for(group, resource, verb, &Objects { namespace, name }) {
        Access::Unrestricted | Access::Granted(_) => "yes",
        Access::Denied(_) => "no",
        Access::Unknown(_) => "unknown",
    }
}

#[track_caller]
fn assert_verdicts(identity: &Identity, expected: &[(&str, &str)]) {
    assert_eq!(expected.iter().map(|(request, _)| (*request, verdict(identity, request))).collect_vec(), expected);
}

#[test]
fn a_subject_has_to_be_the_account_itself_or_one_of_its_groups() {
    for (namespace, subject, expected) in [
        ("", ACCOUNT, "yes"),
        ("", "{kind: ServiceAccount, name: a, namespace: elsewhere}", "no"),
        ("", "{kind: ServiceAccount, name: a}", "no"),
        ("home", "{kind: ServiceAccount, name: a}", "yes"),
        ("", "{kind: User, name: a}", "no"),
        ("", "{kind: User, name: 'system:serviceaccount:home:a'}", "yes"),
        ("", "{kind: Group, name: 'system:serviceaccounts:home'}", "yes"),
        ("", "{kind: Group, name: 'system:serviceaccounts:elsewhere'}", "no"),
        ("", "{kind: Group, name: 'system:authenticated'}", "yes"),
        ("", "{kind: ServiceAccount, name: a, namespace: '{{space}}'}", "unknown"),
        ("", "'{{subject}}'", "unknown"),
    ] {
        let identity = operator("", &[&role("", READER), &binding(namespace, "ClusterRole/r", subject)]);
        assert_eq!(verdict(&identity, "get pods home x"), expected, "{subject}");
        assert_eq!(verdict(&identity, "delete pods home x"), "no", "{subject}");
    }
}

#[test]
fn a_chart_cannot_count_on_the_namespace_of_its_release() {
    for (namespace, expected) in [("{{ .Release.Namespace }}", "yes"), ("home", "no")] {
        let subject = format!("{{kind: ServiceAccount, name: a, namespace: '{namespace}'}}");
        let text = files("", &[&role("", READER), &binding("", "ClusterRole/r", &subject)]);
        let text = text.replacen("namespace: home", "name: p", 1);
        let installs = tree(&format!("\n== charts/Chart.yaml\nname: c\n== charts/templates/a.yaml\n{text}"));
        assert_eq!(verdict(&operator_in(&installs), "get pods home x"), expected);
    }
}

#[test]
fn a_role_binding_holds_in_its_namespace_only() {
    for (role, reference) in [(role("home", READER), "Role/r"), (role("", READER), "ClusterRole/r")] {
        assert_verdicts(
            &operator("", &[&role, &binding("home", reference, ACCOUNT)]),
            &[
                ("list pods home -", "yes"),
                ("list pods - -", "no"),
                ("get pods other x", "no"),
                ("get pods home|other x", "no"),
                ("get pods ? x", "unknown"),
                ("get namespaces - home", "yes"),
                ("get namespaces - other", "no"),
                ("create namespaces - -", "no"),
            ],
        );
    }
}

#[test]
fn a_binding_cannot_reach_the_role_of_another_namespace() {
    for namespace in ["", "home"] {
        let identity = operator("", &[&role("other", READER), &binding(namespace, "Role/r", ACCOUNT)]);
        assert_eq!(verdict(&identity, "get pods home x"), "no");
    }
}

#[test]
fn a_rule_with_names_needs_a_request_that_gives_one() {
    let rules = "rules: [{apiGroups: [''], resources: ['*'], resourceNames: [x], verbs: ['*']}]";
    assert_verdicts(
        &operator("", &[&role("", rules), &binding("", "ClusterRole/r", ACCOUNT)]),
        &[
            ("get pods home x", "yes"),
            ("get pods home y", "no"),
            ("get pods home ?", "unknown"),
            ("list pods home -", "no"),
            ("watch pods home x", "yes"),
            ("create pods home -", "no"),
            ("create pods/eviction home x", "yes"),
        ],
    );
}

#[test]
fn a_process_with_a_kubeconfig_is_not_its_account() {
    for (container, is_supplied) in [
        ("args: [--kubeconfig=/a]", true),
        ("args: [--kubeconfig, /a]", true),
        ("env: [{name: KUBECONFIG, value: /a}]", true),
        ("args: [--kubeconfig=]", false),
        ("args: [--kubeconfig-age=1]", false),
        ("env: [{name: KUBECONFIG}]", false),
    ] {
        assert_eq!(operator(container, &[]).who == Who::Supplied, is_supplied, "{container}");
    }
}

#[test]
fn a_role_that_is_not_in_the_tree_leaves_access_open() {
    for (name, request, expected) in [
        ("cluster-admin", "get things.a.example - x", "yes"),
        ("theirs", "get things.a.example - x", "unknown"),
        ("system:built-in", "get things.apps - x", "unknown"),
        ("system:built-in", "get things.a.example - x", "no"),
        ("system:auth-delegator", "create tokenreviews.authentication.k8s.io - -", "yes"),
        ("system:auth-delegator", "get pods - x", "no"),
    ] {
        let identity = operator("", &[&binding("", &format!("ClusterRole/{name}"), ACCOUNT)]);
        assert_eq!(verdict(&identity, request), expected, "{name}");
    }
}

#[test]
fn nothing_is_denied_by_grants_that_are_known_in_part() {
    let (bound, reader) = (binding("", "ClusterRole/r", ACCOUNT), role("", READER));
    let aggregated = role("", &format!("aggregationRule: {{}}\n{READER}"));
    for documents in [&[&*bound, &aggregated][..], &[&bound, &reader, "kind: ["]] {
        assert_verdicts(&operator("", documents), &[("get pods a b", "yes"), ("delete pods a b", "unknown")]);
    }
}

/// An agent that `karmadactl` installs with a node's certificate. `rules` is Go, and may use the parameter `more`.
fn registered_agent(mode: &str, rules: &str) -> Identity {
    let installs = tree(&format!(
        r#"
== pkg/karmadactl/enrol.go
package karmadactl
import ("crypto/x509/pkix"; corev1 "k8s.io/api/core/v1"; rbacv1 "k8s.io/api/rbac/v1"; metav1 "k8s.io/apimachinery/pkg/apis/meta/v1")
func enrol(cluster string, more []rbacv1.PolicyRule) {{
	_ = pkix.Name{{CommonName: "system:node:" + cluster, Organization: []string{{"system:nodes"}}}}
	pod := &corev1.Pod{{ObjectMeta: metav1.ObjectMeta{{Name: "p"}}, Spec: corev1.PodSpec{{Containers: []corev1.Container{{
		{{Command: []string{{"karmada-agent"}}}}, {{Command: []string{{"kube-apiserver", "--authorization-mode={mode}"}}}},
	}}}}}}
	own := []rbacv1.PolicyRule{{{{APIGroups: []string{{""}}, Resources: []string{{"pods"}}, Verbs: []string{{"get"}}}}}}
	role := &rbacv1.ClusterRole{{ObjectMeta: metav1.ObjectMeta{{Name: "r"}}, Rules: {rules}}}
	binding := &rbacv1.ClusterRoleBinding{{
		Subjects: []rbacv1.Subject{{{{Kind: "Group", Name: "system:nodes"}}}},
		RoleRef: rbacv1.RoleRef{{Kind: "ClusterRole", Name: "r"}},
	}}
	other := &rbacv1.ClusterRoleBinding{{
		Subjects: []rbacv1.Subject{{{{Kind: "User", Name: "system:node:one"}}}},
		RoleRef: rbacv1.RoleRef{{Kind: "ClusterRole", Name: "cluster-admin"}},
	}}
}}"#
    ));
    installs.identities_of(&component("agent")).remove(0)
}

#[test]
fn a_list_of_rules_that_go_leaves_open_denies_nothing() {
    assert_verdicts(&registered_agent("RBAC", "own"), &[("get pods a b", "yes"), ("list pods - -", "no")]);
    let open = registered_agent("RBAC", "append(own, more...)");
    assert_verdicts(&open, &[("get pods a b", "yes"), ("list pods - -", "unknown")]);
}

#[test]
fn a_node_needs_no_binding_to_watch_services() {
    assert_verdicts(
        &registered_agent("Node,RBAC", "own"),
        &[("watch services - -", "yes"), ("list secrets - -", "no")],
    );
    assert_verdicts(&registered_agent("RBAC", "own"), &[("watch services - -", "no")]);
}
