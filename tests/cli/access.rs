//! `karmap rbac` and `karmap resources`.

use crate::support::*;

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
