//! Kustomizations and charts of a project whose profile does not name them.

use crate::support::{Repo, assert_has, rows};

const DEFAULT: &str = "config/default/kustomization.yaml";
const MANAGER: &str = "config/manager/manager.yaml";

#[test]
fn the_usual_overlay_is_a_method_whose_arguments_cite_their_patches() {
    let repo = Repo::lighthouse();
    let answer = repo.json("deployments");

    assert_eq!(rows(&answer["deployments"], &["component", "method"]), ["manager kustomize config/default"]);
    assert_eq!(
        rows(&answer["deployments"][0]["arguments"], &["text", "at"])[..2],
        [
            "--metrics-bind-address=:8443 config/default/manager_metrics_patch.yaml:3".to_owned(),
            format!("--leader-elect {}", repo.at(MANAGER, "--leader-elect")),
        ]
    );
    let identity = &answer["deployments"][0]["identities"][0];
    assert_eq!(identity["who"]["namespace"], "lighthouse-system");
    assert_eq!(identity["grants"][0]["role"], "lighthouse-manager-role");
    assert_eq!(repo.json("check")["findings"], serde_json::json!([]));
}

#[test]
fn a_further_overlay_is_checked_too() {
    let repo = Repo::lighthouse();
    let patch = "[{op: add, path: /spec/template/spec/containers/0/args/-, value: --inspect-every=often}]";
    repo.write(
        "config/dev/kustomization.yaml",
        &format!("resources: [../default]\npatches:\n- target: {{kind: Deployment}}\n  patch: '{patch}'\n"),
    );

    let found = rows(&repo.json("deployments")["deployments"], &["method", "starts"]);
    assert_eq!(found, ["kustomize config/default true", "kustomize config/dev false"]);
    assert_eq!(rows(&repo.json("check")["findings"], &["at"]), ["config/dev/kustomization.yaml:4"]);
    assert_eq!(rows(&repo.json("rbac")["identities"], &["method"]), ["markers", "kustomize config/default"]);
}

#[test]
fn a_remote_base_is_unresolved_and_may_grant_anything() {
    let repo = Repo::lighthouse();
    repo.edit(DEFAULT, "- ../rbac", "- https://example.test/roles?ref=v1");

    let answer = repo.json("check");
    assert_eq!(answer["findings"], serde_json::json!([]));
    let expected = format!("{} a remote resource is not fetched", repo.at(DEFAULT, "https:"));
    assert_has(&rows(&answer["unresolved"], &["at", "what"]).join("\n"), &expected);
}

#[test]
fn a_variable_for_envsubst_is_its_default() {
    let repo = Repo::lighthouse();
    repo.edit(MANAGER, "- --leader-elect", "- --inspect-every=${EVERY:=1m}");

    let deployment = &repo.json("deployments")["deployments"][0];
    assert_eq!(deployment["arguments"][1]["text"], "--inspect-every=1m");
    assert_eq!(deployment["starts"], true);
}

#[test]
fn a_chart_is_found_where_kubebuilder_writes_it() {
    let repo = Repo::lighthouse();
    let workload = repo.read(MANAGER).replace("--leader-elect", "--leader-elect={{ .Values.elects }}");
    repo.write("dist/chart/Chart.yaml", "name: lighthouse\n").write("dist/chart/values.yaml", "elects: true\n");
    repo.write("dist/chart/templates/manager.yaml", &workload);

    assert_eq!(rows(&repo.json("deployments")["deployments"], &["method"]), ["kustomize config/default", "helm"]);
    assert_eq!(repo.json_with("verify --values -", "elects: false")["arguments"][0], "--leader-elect=false");
}

#[test]
fn a_change_to_a_patch_is_one_to_the_deployment() {
    let repo = Repo::lighthouse();
    let answer = repo.text("impact config/default/manager_metrics_patch.yaml");

    assert_has(&answer, "kustomize config/default");
    assert!(!answer.contains("deploys manager too"), "{answer}");
    assert_has(&repo.text("verify"), "--namespace=lighthouse-system deployment/lighthouse-keeper");
}

#[test]
fn the_generated_crds_are_held_against_their_listing_and_their_types() {
    let repo = Repo::lighthouse();
    repo.edit("config/crd/kustomization.yaml", "- bases/coast.example.test_buoys.yaml\n", "");
    repo.edit("api/v1/buoy_types.go", "json:\"guided,", "json:\"lit,");

    repo.assert_finds("unlisted-crd", &["leaves out the CRD `buoys.coast.example.test`"]);
    assert_has(&repo.findings("stale-generated-api").concat(), "Guided");
}

#[test]
fn a_flag_that_an_absent_klog_may_define_is_no_error() {
    let repo = Repo::lighthouse();
    repo.edit(MANAGER, "--leader-elect", "--v=5");
    repo.assert_finds("unknown-flag", &["`--v`"]);

    repo.declare("cmd/main.go", &["k8s.io/klog/v2"], "");
    repo.edit("cmd/main.go", "\tflag.Parse()", "\tklog.InitFlags(nil)\n\tflag.Parse()");
    repo.assert_finds("unknown-flag", &[]);
}

#[test]
fn a_role_may_name_a_siblings_resource_in_the_same_group_but_no_near_miss() {
    let repo = Repo::lighthouse();
    repo.edit("config/rbac/role.yaml", "[buoys, lighthouses]", "[bouys, harbours, lighthouses]");
    repo.assert_finds("unknown-resource", &["names `bouys`"]);
}
