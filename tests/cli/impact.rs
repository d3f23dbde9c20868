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
    assert_has(&repo.text("impact"), "Only comments, layout, spelling or the order of declarations differ");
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
    assert_has(&answer["findings"].to_string(), "docs/command-line-flags/karmada-controller-manager.md");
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
fn a_sample_among_the_companions_is_called_one() {
    let repo = Repo::in_git();
    let sample = "package cmdinit\n\nconst shown = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: karmada-controller-manager}
spec: {template: {spec: {containers: [{name: main, command: [/bin/karmada-controller-manager]}]}}}
`\n";
    repo.write("pkg/karmadactl/cmdinit/examples.go", sample).commit();
    repo.edit("artifacts/deploy/karmada-controller-manager.yaml", "AllAlpha=true", "AllAlpha=false");

    let labels = rows(&repo.json("impact --base HEAD")["companions"], &["label"]).join("\n");
    assert_has(&labels, "karmadactl init has a sample deployment of karmada-controller-manager");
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
    assert_has(&repo.text("impact --base HEAD"), "go.mod or a library that it links changed");
}

const OPEN_SEARCH: &str = "pkg/search/backendstore/remote.go";
const INDEXER: &str = "pkg/search/controller.go";

/// Nothing in the backend is named after OpenSearch: only its client library says what it is.
fn with_open_search() -> Repo {
    let repo = Repo::in_git();
    repo.write(
        OPEN_SEARCH,
        "package backendstore\n\nimport far \"github.com/opensearch-project/opensearch-go\"\n\n\
         type Remote struct{ client *far.Client }\n\nfunc Dial() *Remote { return &Remote{} }\n\n\
         func (r *Remote) Note(ship, cargo string) error { return send(ship) }\n\n\
         func send(document interface{}) error { return nil }\n",
    );
    repo.commit();
    repo
}

fn search_warnings(repo: &Repo) -> Vec<String> {
    let all = rows(&repo.json("impact --base HEAD")["findings"], &["rule", "at"]);
    all.into_iter().filter(|row| row.starts_with("search-")).collect()
}

#[test]
fn a_change_for_opensearch_that_goes_further_is_warned_of() {
    let repo = with_open_search();
    repo.edit(OPEN_SEARCH, "{ return nil }", "{ println(document); return nil }");
    assert_eq!(search_warnings(&repo), [""; 0]);
    assert_eq!(repo.json("impact --base HEAD")["search_boundaries"], json!(["backends"]));

    let store = "pkg/search/backendstore/chalkboard.go";
    repo.edit(store, "V(4)", "V(5)");
    assert_eq!(search_warnings(&repo), [format!("search-default-store {}", repo.at(store, ") Note("))]);

    // With a change outside Search, this is a sweep.
    repo.edit(DELIVERY, "events.ReasonCargoDelivered", "\"CargoLanded\"");
    assert_eq!(search_warnings(&repo), [""; 0]);

    repo.edit(OPEN_SEARCH, "import far", "import \"k8s.io/apiserver/pkg/endpoints/request\"\nimport far");
    repo.edit(OPEN_SEARCH, "println(document)", "request.UserFrom(nil)");
    assert_eq!(search_warnings(&repo), [format!("search-access {}", repo.at(OPEN_SEARCH, "func send"))]);
}

#[test]
fn a_configuration_selects_and_suppresses_the_warnings_for_opensearch() {
    let repo = with_open_search();
    repo.edit(OPEN_SEARCH, "{ return nil }", "{ println(document); return nil }");
    repo.edit("pkg/search/backendstore/chalkboard.go", "V(4)", "V(5)");

    for (config, expected) in [
        ("select = ['unset-field']", 1),
        ("select = ['search-proxy']", 0),
        ("[[suppress]]\nrule = 'search-default-store'\nreason = 'reviewed'", 0),
    ] {
        repo.write(".karmap.toml", config).git(&["add", ".karmap.toml"]);
        repo.git(&["commit", "--quiet", "--message=configure"]);
        assert_eq!(search_warnings(&repo).len(), expected, "{config}");
    }
    repo.assert_finds("unused-suppression", &[]);
}

#[test]
fn neither_a_word_nor_a_spelling_makes_a_change_for_opensearch() {
    let repo = with_open_search();
    repo.edit(OPEN_SEARCH, "interface{}", "any");
    assert_has(&repo.text("impact --base HEAD"), "The change is empty");

    repo.write(
        INDEXER,
        &(repo.read(INDEXER) + "\nfunc authorizeOpenSearch() string { return \"proxy.opensearch\" }\n"),
    );
    assert_eq!(search_warnings(&repo), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_cannot_be_cited_is_still_compared() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let repo = Repo::in_git();
    for name in [&b"caf\xe9.go"[..], b"a:b.go"] {
        let file = repo.root.join("pkg/util").join(OsStr::from_bytes(name));
        std::fs::write(&file, "package util\n\nfunc Odd() {}\n").unwrap();
        assert_eq!(rows(&repo.json("impact --base v1.0.0")["changes"], &["name", "change"]), ["Odd added"]);

        repo.commit();
        assert_eq!(rows(&repo.json("--rev HEAD impact --base v1.0.0")["changes"], &["name"]), ["Odd"]);
        std::fs::remove_file(file).unwrap();
    }
}

#[test]
fn a_file_past_the_size_limit_is_a_change_that_removes_nothing() {
    let repo = Repo::in_git();
    let huge = repo.read(CONTROLLERS) + &"/".repeat(33 << 20);
    for ending in ["", "\nfunc more() {}\n"] {
        let answer = repo.write(CONTROLLERS, &format!("{huge}{ending}")).json("impact --base HEAD");
        assert_eq!(rows(&answer["changes"], &["path", "name", "change"]), [format!("{CONTROLLERS} null modified")]);
        assert_eq!(surface(&answer), [""; 0]);
        assert_has(&rows(&answer["components"], &["name"]).join(" "), "karmada-controller-manager");
        assert_has(&rows(&answer["unresolved"], &["what"]).join("\n"), "larger than 32 MiB");
        repo.commit();
    }
}

#[test]
fn what_no_declaration_shows_is_more_than_a_comment() {
    let repo = Repo::in_git();
    let (other_platform, embedding) = ("pkg/util/tide_windows.go", "pkg/util/charts.go");
    repo.write(other_platform, "package util\n\nconst tide = 1\n");
    repo.write(embedding, "package util\n\n//go:embed north.txt\nvar sea string\n").commit();

    repo.edit(other_platform, "const", "// More.\nconst");
    assert_has(&repo.text("impact --base HEAD"), "The change is empty");

    repo.edit(other_platform, "= 1", "= 2").edit(embedding, "north", "south");
    repo.edit(DELIVERY, "import (", "import (\n\t_ \"net/http/pprof\"");
    let answer = repo.json("impact --base HEAD");
    assert_eq!(rows(&answer["changes"], &["path"]), [DELIVERY, embedding, other_platform]);
    assert_has(&rows(&answer["components"], &["name"]).join(" "), "karmada-agent");
}

#[test]
fn a_controller_reaches_what_a_shared_runnable_builds_when_it_starts() {
    let (repo, pilot) = (Repo::copy(), "pkg/util/pilot.go");
    repo.write(
        pilot,
        "package util\n\nimport \"context\"\n\ntype Pilot struct{ routes map[string]func() }\n\nvar Shared = &Pilot{}\n\n\
         func (p *Pilot) Start(context.Context) error {\n\tp.routes = map[string]func(){\"north\": north}\n\treturn nil\n}\n\n\
         func (p *Pilot) Steer(to string) {\n\tif route, ok := p.routes[to]; ok {\n\t\troute()\n\t}\n}\n\n\
         func north() { sound() }\n\nfunc sound() {}\n",
    );
    let import = "import (\n\tpilots \"example.test/flotilla/pkg/util\"";
    let command = "cmd/controller-manager/app/command.go";
    repo.edit(command, "import (", import).edit(command, "\tdesk := ", "\tmgr.Add(pilots.Shared)\n\tdesk := ");
    repo.edit(DELIVERY, "import (", import);
    repo.edit(DELIVERY, "\tcargo.Status.Aboard = true\n", "\tpilots.Shared.Steer(cargo.Name)\n");

    let answer = repo.json(&format!("impact {}", repo.at(pilot, "func sound")));
    assert_eq!(controllers(&answer), ["controller-manager delivery"]);
    assert!(rows(&answer["controllers"][0]["via"], &["name"]).join(" ").ends_with("Pilot.Steer north sound"));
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

#[test]
fn what_the_base_could_not_read_is_named_if_the_change_repairs_it() {
    let (repo, manifest) = (Repo::in_git(), "artifacts/deploy/karmada-scheduler.yaml");
    repo.edit(manifest, "metadata:", "metadata: [").edit(DELIVERY, "Aboard = true", "Aboard = = true").commit();
    repo.edit(manifest, "metadata: [", "metadata:").edit(DELIVERY, "= = true", "= true");

    // The second question has the base from the cache.
    for _ in 0..2 {
        let answer = rows(&repo.json("impact --base HEAD")["unresolved"], &["what"]).join("\n");
        assert_has(&answer, &format!("in the base, at {manifest}"));
        assert_has(&answer, &format!("in the base, at {DELIVERY}"));
        repo.edit(DELIVERY, "Aboard = true", "Aboard = true && true");
    }
}

#[test]
fn a_change_to_a_client_is_compared_where_it_alters_what_is_installed() {
    let (repo, register) = (Repo::in_git(), "pkg/karmadactl/register/register.go");
    repo.edit(register, "\treturn &appsv1.Deployment{", "\tprintln(); return &appsv1.Deployment{");
    let answer = repo.json("impact");
    assert_eq!((&answer["surface"], &answer["findings"]), (&json!([]), &json!([])));

    repo.edit(register, "\"--shore-kubeconfig", "\"--ballast\", \"--shore-kubeconfig");
    let surface = rows(&repo.json("impact")["surface"], &["component", "change", "name"]);
    assert_eq!(surface, ["karmada-agent added --ballast in karmadactl register"]);
}
