//! `karmap rbac` and `karmap resources`.

use crate::support::*;

const HARBOR: &str = "operator/pkg/controller/harbor/harbor.go";
const OPERATOR: &str = "operator/cmd/operator/app/operator.go";
const OPERATOR_ROLE: &str = "operator/config/deploy/rbac.yaml";
const AGENT: &str = "cmd/agent/app/agent.go";
const RIGHTS: &str = "pkg/karmadactl/register/rights.go";

/// The fixture, with an operator that also runs `body`. That has `c`, `typed`, `untyped` and a run-time `name`.
fn operator_that_runs(body: &str) -> Repo {
    let repo = Repo::copy();
    let code = format!(
        r#"package harbor
import (
	"context"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	far "example.test/far/apis/far/v1"
	operatorv1alpha1 "example.test/flotilla/operator/pkg/apis/operator/v1alpha1"
)
func more(ctx context.Context, c client.Client, name string) {{
	typed, untyped := kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie()), dynamic.NewForConfigOrDie(ctrl.GetConfigOrDie())
	{body}
}}"#
    );
    repo.write("operator/pkg/controller/harbor/more.go", &code);
    repo.edit(HARBOR, "\tharbor.Status.Open", "\tmore(ctx, c.Client, req.Name)\n\tharbor.Status.Open");
    repo
}

/// The calls that `body` adds.
fn calls_of(body: &str) -> Vec<String> {
    let answer = operator_that_runs(body).json("rbac --component operator");
    let all = answer["access"].as_array().unwrap().iter();
    let added = all.filter(|row| row["sites"].to_string().contains("more.go")).cloned().collect();
    rows(&added, &["verb", "resource"])
}

/// Each rule of the operator's emitted roles on one line, after the namespace of its role.
fn emitted_rules(repo: &Repo) -> Vec<String> {
    let answer = repo.json("rbac --component operator --emit-role");
    let mut rules = Vec::new();
    for role in answer["roles"].as_array().unwrap().iter().filter_map(|role| role.as_str()) {
        let active: Vec<_> = role.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
        let scope = active.iter().find_map(|line| line.strip_prefix("namespace: ")).unwrap_or(active[2]);
        rules.extend(
            active
                .join(" ")
                .split("- apiGroups: ")
                .skip(1)
                .map(|rule| format!("{scope} {}", rule.trim()).replace('"', "")),
        );
    }
    rules
}

#[test]
fn calls_are_shown_beside_the_rules_that_grant_them() {
    insta::assert_snapshot!(Repo::fixture().body("rbac --component agent"));
}

#[test]
fn only_what_is_not_granted_is_a_finding() {
    let repo = Repo::fixture();
    let answer = repo.json("rbac");
    let findings = rows(&answer["findings"], &["message"]);
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_has(&findings[0], "karmada-agent can `update` `ships.");
    assert!(
        rows(&answer["unused"], &["component", "resource", "verbs"])
            .iter()
            .any(|row| row.starts_with("karmada-operator deployments") && row.contains("delete"))
    );
}

#[test]
fn a_read_through_the_cache_needs_list_and_watch() {
    let calls = rows(
        &Repo::fixture().json("rbac --controller delivery --component agent")["access"],
        &["server", "resource", "verb"],
    );
    let cargo: Vec<_> = calls.iter().filter_map(|call| call.strip_prefix("control-plane cargos ")).collect();
    assert!(cargo.contains(&"list") && cargo.contains(&"watch") && !cargo.contains(&"get"), "{calls:?}");
    assert!(calls.iter().any(|call| call.starts_with("member ")), "{calls:?}");
}

#[test]
fn an_emitted_role_is_yaml_throughout() {
    let text = Repo::fixture().text("rbac --controller retirement --emit-role");
    assert!(
        text.lines().all(|line| line.is_empty() || line.starts_with(['#', '-', ' ']) || line.contains(':')),
        "{text}"
    );
    assert_has(&text, "kind: ClusterRole");
    assert_has(&text, "resources: [\"voyages\"]");
}

#[test]
fn server_side_apply_patches_and_creates() {
    let both = ["create configmaps", "patch configmaps"];
    assert_eq!(calls_of(r#"c.Apply(ctx, corev1ac.ConfigMap(name, "n").WithData(nil))"#), both);
    assert_eq!(calls_of("c.Patch(ctx, &corev1.ConfigMap{}, client.Apply)"), both);
    assert_eq!(calls_of("c.Patch(ctx, &corev1.ConfigMap{}, client.RawPatch(types.ApplyPatchType, nil))"), both);
    assert_eq!(calls_of(r#"typed.CoreV1().ConfigMaps("n").Apply(ctx, nil, metav1.ApplyOptions{})"#), both);
    assert_eq!(calls_of(r#"c.Status().Apply(ctx, corev1ac.Pod(name, "n"))"#), ["patch pods/status"]);
}

#[test]
fn subresources_are_named_however_they_are_reached() {
    let calls = calls_of(
        r#"pods := untyped.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(name)
	pods.Get(ctx, name, metav1.GetOptions{}, "status")
	pods.Update(ctx, nil, metav1.UpdateOptions{}, "resize")
	pods.Apply(ctx, name, nil, metav1.ApplyOptions{}, "status")
	typed.CoreV1().Pods(name).Bind(ctx, nil, metav1.CreateOptions{})"#,
    );
    assert_eq!(calls, ["create pods/binding", "update pods/resize", "get pods/status", "patch pods/status"]);

    for eviction in [
        "typed.PolicyV1().Evictions(name).Evict(ctx, &policyv1.Eviction{})",
        "typed.CoreV1().Pods(name).EvictV1(ctx, &policyv1.Eviction{})",
        r#"c.SubResource("eviction").Create(ctx, &corev1.Pod{}, &policyv1.Eviction{})"#,
    ] {
        assert_eq!(calls_of(eviction), ["create pods/eviction"]);
    }
}

#[test]
fn create_or_patch_patches_a_status_that_it_changes() {
    let patching = |change: &str| {
        let call = format!("controllerutil.CreateOrPatch(ctx, c, h, func() error {{ {change}; return nil }})");
        operator_that_runs(&format!("h := &operatorv1alpha1.Harbor{{}}\n{call}"))
    };
    assert_has(
        &patching("h.Status.Open = true").findings("missing-permission").join("\n"),
        "`patch` `harbors.operator.karmada.io/status`",
    );

    let unseen = patching(r#"h.Spec.Tag = "a""#);
    assert!(!unseen.findings("missing-permission").join("\n").contains("/status"));
    assert_has(&unseen.json("check")["unresolved"].to_string(), "needed only if the function given to `CreateOrPatch`");
}

#[test]
fn a_namespace_that_is_looked_up_first_may_have_been_made_in_advance() {
    let create = "typed.CoreV1().Namespaces().Create(ctx, nil, metav1.CreateOptions{})";
    assert_has(&operator_that_runs(create).findings("missing-permission").join("\n"), "`create` `namespaces`");

    let lookup = "_, err := typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})";
    let ensuring = operator_that_runs(&format!("if {lookup}; err == nil {{ return }}\n{create}"));
    assert_has(&ensuring.findings("missing-permission").join("\n"), "can `get` `namespaces`");
    assert!(!ensuring.findings("missing-permission").join("\n").contains("`create` and"));
    assert_has(&ensuring.json("check")["unresolved"].to_string(), "only if the Namespace was not made in advance");
    assert_has(&emitted_rules(&ensuring).join("\n"), "[namespaces] verbs: [create]");
}

#[test]
fn a_binding_for_another_namespace_is_one_finding() {
    let repo = Repo::copy();
    repo.edit(OPERATOR_ROLE, "namespace: flotilla-system}", "namespace: elsewhere}");
    let found = repo.findings("missing-permission");
    let [refused] = &found.iter().filter(|one| one.contains("karmada-operator")).collect::<Vec<_>>()[..] else {
        panic!("{found:?}")
    };
    assert_has(refused, "in the namespace `flotilla-system`, and the binding names the one in `elsewhere`");
    assert_has(refused, &repo.at(OPERATOR_ROLE, "elsewhere"));
}

#[test]
fn a_role_binding_serves_a_cache_of_its_namespace_and_the_pods_own_lease() {
    let repo = Repo::copy();
    let binding = "kind: RoleBinding\nmetadata:\n  namespace: flotilla-system\n";
    repo.edit(OPERATOR_ROLE, "kind: ClusterRoleBinding\nmetadata:\n", binding);
    let found = repo.findings("missing-permission").join("\n");
    assert_has(&found, "only in the namespace `flotilla-system`, and the call is cluster-wide");
    assert!(!found.contains("leases"), "{found}");
    assert_has(&repo.json("check")["unresolved"].to_string(), "`create deployments.apps`");

    let cache = r#"Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{"flotilla-system": {}}}, Scheme: "#;
    repo.edit(OPERATOR, "Scheme: ", cache).edit(
        OPERATOR,
        "\tctrl ",
        "\t\"sigs.k8s.io/controller-runtime/pkg/cache\"\n\tctrl ",
    );
    assert!(!repo.findings("missing-permission").join("\n").contains("karmada-operator"));
}

#[test]
fn a_read_through_a_limited_cache_fails_elsewhere_whatever_the_role() {
    let repo = operator_that_runs("c.Get(ctx, types.NamespacedName{Namespace: name, Name: name}, &corev1.Endpoints{})");
    assert_has(&repo.findings("missing-permission").join("\n"), "can `list` and `watch` `endpoints`");

    let cache = r#"Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{"docks": {}}}, Scheme: "#;
    repo.edit(OPERATOR, "Scheme: ", cache);
    repo.edit(OPERATOR, "\tctrl ", "\t\"sigs.k8s.io/controller-runtime/pkg/cache\"\n\tctrl ");
    let found = repo.findings("missing-permission").join("\n");
    assert_has(&found, "reads `endpoints` on the host server through a cache that holds only `docks`");
    assert_has(&found, "a read in any other namespace fails whatever the role");
}

#[test]
fn a_map_does_not_call_a_right_refused_that_may_not_be_needed() {
    let create = "typed.CoreV1().Namespaces().Create(ctx, nil, metav1.CreateOptions{})";
    let map_of = |body: &str| operator_that_runs(body).text("trace controller harbor --component operator");
    assert_has(&map_of(create), "does not grant create namespaces");

    let lookup = "_, err := typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})";
    let map = map_of(&format!("if {lookup}; err == nil {{ return }}\n{create}"));
    assert!(map.contains("does not grant get namespaces") && !map.contains("create namespaces"), "{map}");
}

#[test]
fn a_role_grants_nothing_of_a_cluster_scoped_kind() {
    let repo = Repo::copy();
    let leases = r#"{APIGroups: []string{"coordination.k8s.io"}"#;
    let ships =
        r#"{APIGroups: []string{fleetv1alpha1.GroupName}, Resources: []string{"ships"}, Verbs: []string{"update"}},"#;
    repo.edit(RIGHTS, leases, &format!("{ships}\n{leases}"));
    repo.assert_finds("missing-permission", &["and the kind is cluster-scoped"]);
}

#[test]
fn a_list_gives_a_name_only_by_a_field_selector() {
    let listing = |options: &str| {
        let repo = operator_that_runs(&format!("typed.CoreV1().Pods(name).List(ctx, metav1.ListOptions{{{options}}})"));
        repo.edit(
            OPERATOR_ROLE,
            "rules:\n",
            "rules:\n  - {apiGroups: [''], resources: [pods], resourceNames: [a], verbs: [list]}\n",
        );
        repo.findings("missing-permission").join("\n")
    };
    assert_has(&listing(r#"LabelSelector: "a=b""#), "only for objects named `a`, and this `list` gives no name");
    assert!(!listing(r#"FieldSelector: "metadata.name=a""#).contains("pods"));
}

#[test]
fn a_finding_cites_the_function_that_the_command_wires_in() {
    let repo = Repo::copy();
    repo.edit(AGENT, "Dial:    util.DialFromAboard", "Dial:    util.DialFromShore");
    let answer = repo.json("check --select missing-permission");
    let finding =
        answer["findings"].as_array().unwrap().iter().find(|one| one.to_string().contains("`secrets`")).unwrap();
    assert_has(&finding["message"].to_string(), "wires in `util.DialFromShore`. Check that wiring before");
    assert!(rows(&finding["related"], &["at"]).contains(&repo.at(AGENT, "DialFromShore")), "{finding}");
}

#[test]
fn a_kind_whose_package_is_not_vendored_has_an_unresolved_group() {
    let repo = operator_that_runs("c.Create(ctx, &far.Buoy{})");
    for question in ["rbac", "resources", "check"] {
        assert_has(&repo.json(question)["unresolved"].to_string(), "the API group of `Buoy` is not known");
    }

    repo.write(
        "vendor/example.test/far/apis/far/v1/a.go",
        "package v1\nconst GroupName = \"far.test\"\ntype Buoy struct{}",
    );
    assert!(!repo.json("rbac")["unresolved"].to_string().contains("Buoy"));
    assert_has(&repo.findings("missing-permission").join("\n"), "buoys.far.test");
}

#[test]
fn a_raw_request_for_a_resource_is_reported_as_lost() {
    let gaps = |request: &str| {
        let repo = operator_that_runs(&format!("typed.CoreV1().RESTClient().Get().{request}.Do(ctx)"));
        repo.json("check")["unresolved"].to_string()
    };
    assert_has(&gaps(r#"Resource("pods")"#), "put together by hand");
    assert!(!gaps(r#"AbsPath("/healthz")"#).contains("put together by hand"));
}

#[test]
fn an_emitted_role_is_as_narrow_as_the_calls() {
    let repo = operator_that_runs(
        r#"typed.CoreV1().ConfigMaps("dock").Get(ctx, "tides", metav1.GetOptions{})
	c.Delete(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "dock", Name: "pilot"}})
	renamed := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "dock", Name: "pilot"}}
	renamed.SetName(name)
	c.Delete(ctx, renamed)
	typed.CoreV1().Secrets("dock").Create(ctx, nil, metav1.CreateOptions{})
	informers.NewSharedInformerFactoryWithOptions(typed, 0, informers.WithNamespace("dock")).Apps().V1().DaemonSets().Lister()
	c.SubResource(name).Update(ctx, &corev1.Pod{})"#,
    );
    let rules = emitted_rules(&repo);
    let in_dock: Vec<_> = rules.iter().filter_map(|rule| rule.strip_prefix("dock ")).collect();
    assert_eq!(
        in_dock,
        [
            "[] resources: [configmaps] resourceNames: [tides] verbs: [get]",
            "[] resources: [services] resourceNames: [pilot] verbs: [delete]",
            "[apps] resources: [daemonsets] verbs: [list, watch]",
        ]
    );

    let all = rules.join("\n");
    assert_has(&all, "kind: ClusterRole [] resources: [pods] verbs: [delete]");
    assert_has(&all, "kind: Role [coordination.k8s.io] resources: [leases] verbs: [create]");
    assert_has(&all, "[leases] resourceNames: [karmada-operator] verbs: [get, update]");
    assert!(!all.contains('*'), "{all}");
}

#[test]
fn an_emitted_role_has_what_admission_asks_for() {
    let repo = operator_that_runs(
        r#"c.SubResource("approval").Update(ctx, &certificatesv1.CertificateSigningRequest{})
	c.Create(ctx, &rbacv1.ClusterRole{})
	c.Create(ctx, &rbacv1.RoleBinding{RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}})"#,
    );
    let all = emitted_rules(&repo).join("\n");
    assert_has(&all, "[signers] verbs: [approve]");
    assert_has(&all, "[clusterroles] verbs: [escalate]");
    assert_has(&all, "[clusterroles] resourceNames: [view] verbs: [bind]");

    // A writer who holds the rights in a role needs neither of the last two.
    let found = repo.findings("missing-permission").join("\n");
    assert!(found.contains("`approve`") && !found.contains("`escalate`") && !found.contains("`bind`"), "{found}");
}

#[test]
fn kinds_have_their_owners() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(repo.body("resources --format markdown"));
    let pull = rows(
        &repo.json("resources cargo --sync-mode pull")["resources"][0]["relations"],
        &["relation", "component", "controller"],
    );
    assert_eq!(
        pull.iter().filter(|row| row.starts_with("reconciles")).collect::<Vec<_>>(),
        ["reconciles karmada-agent delivery", "reconciles karmada-agent logbook"]
    );
    assert_has(&repo.error("resources Shipp"), "Did you mean `Ship`");
}
