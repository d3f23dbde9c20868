//! `+kubebuilder:rbac` markers, against the calls and against the generated role.

use crate::support::{Repo, rows};

const RULES: &str = "missing-permission,stale-role,unused-marker";
const BUOYS: &str = "internal/controller/buoy_controller.go";
const ROLE: &str = "config/rbac/role.yaml";

#[test]
fn a_call_without_a_marker_gets_the_marker_to_add() {
    let repo = Repo::lighthouse();
    repo.edit(BUOYS, "r.Status().Update(ctx, buoy)", "r.Delete(ctx, buoy)");

    repo.assert_finds(
        RULES,
        &[
            "add `// +kubebuilder:rbac:groups=coast.example.test,resources=buoys,verbs=delete`",
            "this marker grants `update` on `buoys.coast.example.test/status`, which no call",
        ],
    );
    let unused = rows(&repo.json("rbac")["unused"], &["resource", "at"]);
    assert_eq!(unused, [format!("buoys/status {}", repo.at(BUOYS, "buoys/status"))]);
}

#[test]
fn a_role_that_was_not_generated_again_is_stale() {
    let repo = Repo::lighthouse();
    repo.edit(ROLE, "[buoys/status, ", "[buoys/scale, ");

    repo.assert_finds(
        RULES,
        &[
            "this marker grants `update buoys.coast.example.test/status`, and config/rbac/role.yaml does not. Generate",
            "this role grants `update buoys.coast.example.test/scale`, and no marker does",
            "which its role from kustomize config/default does not allow",
        ],
    );

    repo.edit(BUOYS, "verbs=update\n\n", "verbs=update\n");
    repo.assert_finds("stale-role", &["put a blank line after it", "no marker does"]);
}

#[test]
fn markers_count_without_any_manifest_and_need_not_grant_the_lease() {
    let repo = Repo::lighthouse();
    std::fs::remove_dir_all(repo.root.join("config")).unwrap();
    repo.assert_finds(RULES, &[]);

    repo.edit(BUOYS, "buoys;lighthouses,verbs=get;list;watch", "buoys,verbs=get;list;watch,namespace=coast");
    repo.assert_finds(RULES, &["`list` and `watch` `buoys.coast.example.test`"]);
}

#[test]
fn an_aggregated_role_has_the_rules_that_it_selects() {
    let repo = Repo::lighthouse();
    let aggregate = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: manager-role}\n\
                     aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: keeper}}]}\n";
    let binding = "config/rbac/role_binding.yaml";
    repo.edit(ROLE, "name: manager-role", "name: part\n  labels: {part: keeper}");
    repo.write(binding, &(repo.read(binding) + aggregate));

    let first = &repo.json("rbac")["access"][0];
    assert_eq!(rows(&first["grants"], &["status", "at"])[1], format!("granted {}", repo.at(ROLE, "[configmaps]")));
}

#[test]
fn a_controllers_map_cites_the_markers_that_grant_its_calls() {
    let repo = Repo::lighthouse();
    let map = repo.json("trace controller buoy");

    let items = rows(&map["maps"][0]["items"], &["at", "label"]);
    assert!(
        items.contains(&format!("{} a marker grants update `buoys/status`", repo.at(BUOYS, "buoys/status"))),
        "{items:#?}"
    );
}
