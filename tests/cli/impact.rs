//! `karmap impact`.

use serde_json::{Value, json};

use crate::support::*;

fn controllers(answer: &Value) -> Vec<String> {
    rows(&answer["controllers"], &["component", "name"]).iter().map(|row| row.replace("karmada-", "")).collect()
}

fn surface(answer: &Value) -> Vec<String> {
    let mut all = rows(&answer["surface"], &["kind", "name", "change", "incompatible"]);
    all.dedup();
    all
}

fn with_changed_delivery() -> Repo {
    let repo = Repo::in_git();
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.edit(DELIVERY, "events.ReasonCargoDelivered", "\"CargoLanded\"");
    repo
}

#[test]
fn a_change_reads_as_a_review_comment() {
    let repo = with_changed_delivery();
    let base = repo.git(&["rev-parse", "--short=9", "main"]);
    insta::assert_snapshot!(repo.body("impact --format markdown").replace(base.trim(), "BASE"));
}

#[test]
fn every_way_to_name_a_change_gives_the_same_answer() {
    let repo = with_changed_delivery();
    let essence = |answer: Value| ["changes", "controllers", "surface", "tests"].map(|key| answer[key].clone());
    let expected = essence(repo.json("impact"));
    let patch = repo.git(&["diff"]);
    assert_eq!(essence(repo.json_with("impact --diff -", &patch)), expected);
    assert_eq!(
        essence(
            repo.json_with("impact --rev main --diff -", &format!("\u{feff}$ git diff\n{patch}").replace('\n', "\r\n"))
        ),
        expected
    );
    repo.commit();
    // The branch moves on, and its new commit is no part of the change.
    repo.git(&["switch", "--quiet", "main"]);
    repo.edit(OPTIONS, "2*time.Hour", "time.Hour").commit();
    assert_eq!(essence(repo.json("impact --rev topic --base main")), expected);
}

#[test]
fn a_planned_place_affects_those_who_reach_it() {
    let repo = Repo::fixture();
    let of = |place: &str| controllers(&repo.json(&format!("impact {place}")));
    assert_eq!(
        of(&repo.at("pkg/controllers/status/voyage_status.go", ") Reconcile(")),
        ["controller-manager voyageStatus"]
    );
    assert_eq!(
        of(&repo.at("pkg/events/events.go", "ReasonDeliveryFailed")),
        ["controller-manager delivery", "agent delivery"]
    );
    assert_eq!(of("-C pkg/controllers tariff/"), ["controller-manager tariff"]);
    assert_has(&repo.error("impact pkg/util/nothing.go"), "no file or folder `nothing.go`");
    assert_has(&repo.error(&format!("impact {DELIVERY}:9999")), "has no line 9999");
}

#[test]
fn tests_are_those_that_can_execute_the_change() {
    let repo = Repo::fixture();
    let answer = repo.json(&format!("impact {}", repo.at(DELIVERY, ") deliver(")));
    assert_eq!(rows(&answer["tests"], &["package", "name"]), ["pkg/controllers/delivery TestRefusedCargoIsReported"]);
    assert!(!answer["e2e"].as_array().unwrap().is_empty());
    assert_eq!(
        rows(&repo.json(&format!("impact {}", repo.at(CONTROLLERS, "func launchDelivery")))["untested"], &["name"]),
        ["launchDelivery"]
    );
}

#[test]
fn comments_aliases_and_moves_affect_nothing() {
    let repo = Repo::in_git();
    assert_has(&repo.text("impact"), "Nothing differs");
    repo.write("pkg/util/moved.go", &repo.read("pkg/util/worker.go").replace('\n', "\r\n"));
    std::fs::remove_file(repo.root.join("pkg/util/worker.go")).unwrap();
    let renamed = repo
        .read(DELIVERY)
        .replace("\"example.test/flotilla/pkg/events\"", "happenings \"example.test/flotilla/pkg/events\"");
    repo.write(
        DELIVERY,
        &renamed
            .replace("events.Reason", "happenings.Reason /* why */ ")
            .replace("Reason /* why */ ", "Reason")
            .replace("\nfunc ", "\n// More.\nfunc "),
    );
    repo.edit("artifacts/deploy/karmada-controller-manager.yaml", "spec:", "# More.\nspec:");
    assert_has(&repo.text("impact"), "Only comments, layout or the order of declarations differ");
}

#[test]
fn the_public_surface_is_compared() {
    let repo = Repo::in_git();
    repo.edit(OPTIONS, "2*time.Hour", "time.Hour").edit(CONTROLLERS, "[\"voyageStatus\"]", "[\"progress\"]");
    let answer = repo.json("impact");
    assert_eq!(
        surface(&answer),
        [
            "controller voyageStatus removed true",
            "flag retire-after default-changed true",
            "controller progress added false"
        ]
    );
    assert_eq!(controllers(&answer), ["controller-manager progress", "controller-manager retirement"]);
    assert_eq!(rows(&answer["companions"], &["at"]), ["docs/command-line-flags/karmada-controller-manager.md"]);
    assert!(
        rows(&answer["findings"], &["rule", "at"]).iter().any(|row| row.starts_with("stale-flag-docs cmd/")),
        "{}",
        answer["findings"]
    );
}

#[test]
fn the_other_methods_and_the_agents_twin_are_companions() {
    let repo = Repo::in_git();
    repo.edit("artifacts/deploy/karmada-controller-manager.yaml", "AllAlpha=true", "AllAlpha=false");
    repo.edit(
        CONTROLLERS,
        "func launchDelivery(ctx crew.Context) (bool, error) {",
        "func launchDelivery(ctx crew.Context) (bool, error) {\n\t_ = ctx",
    );
    let labels = rows(&repo.json("impact")["companions"], &["label"]).join("\n");
    assert_has(&labels, "helm deploys karmada-controller-manager too");
    assert_has(&labels, "karmada-agent starts `delivery` too");
}

#[test]
fn embedded_files_and_libraries_count() {
    let repo = Repo::in_git();
    repo.write("pkg/util/charts.go", "package util\n\n//go:embed seas/*.txt\nvar seas string\n")
        .write("pkg/util/seas/north.txt", "cold\n")
        .commit();
    repo.write("pkg/util/seas/north.txt", "colder\n");
    assert_eq!(repo.json("impact --base HEAD")["changes"][0]["name"], "seas");
    repo.write("go.mod", &(repo.read("go.mod") + "\nrequire example.test/rope v1.0.0\n"));
    assert_has(&repo.text("impact --base HEAD"), "go.mod or a library changed");
}

#[test]
fn a_change_for_opensearch_that_goes_further_is_warned_of() {
    let repo = Repo::in_git();
    repo.write(
        "pkg/search/backendstore/more.go",
        "package backendstore\n\nfunc pick() string { return \"OpenSearch\" }\n\nfunc dialOpenSearch() {}\n",
    );
    let answer = repo.json("impact");
    assert_eq!(
        (rows(&answer["findings"], &["rule"]), &answer["search_boundaries"]),
        (vec!["search-default-store".to_owned()], &json!(["backends"]))
    );
}

#[test]
fn a_missing_base_or_a_stray_patch_is_no_empty_change() {
    let repo = with_changed_delivery();
    let patch = repo.git(&["diff"]);
    repo.edit(DELIVERY, "CargoLanded", "CargoLost").commit();
    assert_has(&repo.error_with("impact --diff -", &patch), "does not apply to pkg/controllers/delivery/delivery.go");
    assert_has(&repo.error_with("impact --diff -", "no patch at all\n"), "not a patch");
    repo.git(&["clone", "--quiet", "--depth=1", "--no-local", ".", "../shallow"]);
    assert_has(&repo.error("-C ../shallow impact --base HEAD~1"), "shallow clone");
}

#[test]
fn a_patch_may_be_coloured_or_trimmed() {
    let repo = Repo::in_git();
    repo.edit(DELIVERY, "names.ShipAt(key.Namespace), key.Name", "key.Namespace, key.Name");
    let (plain, coloured) = (repo.git(&["diff"]), repo.git(&["diff", "--color"]));
    let expected = repo.json_with("impact --diff -", &plain);
    assert_eq!(rows(&expected["changes"], &["name"]), ["Controller.sweep"]);
    for pasted in [&coloured, plain.trim_end(), &plain.replace("\n \n", "\n\n"), &format!("$ git diff\n{plain}")] {
        assert_eq!(repo.json_with("impact --diff -", pasted), expected, "{pasted}");
    }
}

#[test]
fn a_manifest_that_the_change_breaks_is_named() {
    let (repo, manifest) = (Repo::in_git(), "artifacts/deploy/karmada-scheduler.yaml");
    repo.edit(manifest, "metadata:", "metadata: [");
    assert_has(&rows(&repo.json("impact --base HEAD")["unresolved"], &["at"]).join(" "), manifest);
}
