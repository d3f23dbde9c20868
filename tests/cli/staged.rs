//! `karmap check --staged`, which the pre-commit hook runs.

use crate::support::*;

const MANIFEST: &str = "artifacts/deploy/karmada-controller-manager.yaml";

fn rules(repo: &Repo, options: &str) -> Vec<String> {
    rows(
        &repo.json(&format!("check --staged --select unknown-controller,unlisted-crd {options}"))["findings"],
        &["rule"],
    )
}

#[test]
fn only_what_is_staged_counts() {
    let repo = Repo::in_git();
    let (sound, faulty) = (repo.read(MANIFEST), repo.read(MANIFEST).replace("*,beacon", "*,beacons"));

    repo.write(MANIFEST, &faulty).write("artifacts/deploy/untracked.yaml", &faulty);
    repo.write("artifacts/deploy/announced.yaml", &faulty).git(&["add", "-N", "artifacts/deploy/announced.yaml"]);
    assert_eq!(rules(&repo, ""), [""; 0]);

    repo.git(&["add", MANIFEST]);
    repo.write(MANIFEST, &sound);
    assert_eq!(rules(&repo, ""), ["unknown-controller"]);
    assert_eq!(rules(&repo, "-C pkg/util"), ["unknown-controller"]);
    assert_has(&repo.error("check --staged --rev HEAD"), "does not go with --rev");
}

#[test]
fn a_staged_deletion_counts_though_the_file_is_still_there() {
    let (repo, crd) = (Repo::in_git(), "charts/karmada/_crds/bases/ships.yaml");
    repo.write(
        crd,
        "kind: CustomResourceDefinition\nspec: {group: a.example, names: {plural: ships}, scope: Cluster}\n",
    );
    repo.write("charts/karmada/_crds/kustomization.yaml", "resources: [bases/ships.yaml]\n").commit();
    assert_eq!(rules(&repo, ""), [""; 0]);

    repo.git(&["rm", "--quiet", "--cached", crd]);
    assert_eq!(rules(&repo, ""), ["unlisted-crd"]);
}

#[test]
fn a_conflict_is_an_error() {
    let repo = Repo::in_git();
    repo.edit(MANIFEST, "*,beacon", "*,one").commit();
    repo.edit(MANIFEST, "*,one", "*,two").commit();

    let mut revert = std::process::Command::new("git");
    revert.current_dir(&repo.root).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    assert!(!revert.args(["revert", "--no-commit", "HEAD~1"]).output().unwrap().status.success());
    assert_has(&repo.error("check --staged"), "has a conflict");
}

/// Git gives these commits an index of their own.
#[cfg(unix)]
#[test]
fn a_hook_sees_what_commit_all_and_a_commit_of_one_path_stage() {
    use std::os::unix::fs::PermissionsExt;

    for (choice, expected) in [("--all", true), (MANIFEST, true), (DELIVERY, false)] {
        let repo = Repo::in_git();
        let hook =
            format!("#!/bin/sh\n'{}' --no-cache check --staged >../said\nexit 0\n", env!("CARGO_BIN_EXE_karmap"));
        repo.write(".git/hooks/pre-commit", &hook);
        std::fs::set_permissions(repo.root.join(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();

        repo.edit(MANIFEST, "*,beacon", "*,beacons").edit(DELIVERY, "refused the cargo", "turned it away");
        repo.git(&["commit", "--quiet", "--message=change", choice]);
        assert_has(&repo.read("../said"), if expected { "beacons" } else { "No findings" });
    }
}
