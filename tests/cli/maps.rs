//! `karmap trace controller`, `trace flag` and `trace gate`.

use serde_json::json;

use crate::support::*;

#[test]
fn a_controller_in_two_binaries_gets_two_maps_and_their_differences() {
    insta::assert_snapshot!(Repo::fixture().body("trace controller delivery"));
}

#[test]
fn markdown_cites_in_code_spans() {
    insta::assert_snapshot!(Repo::fixture().body("trace controller tariff --format markdown"));
}

#[test]
fn code_belongs_to_a_controller_by_reach_and_not_by_package() {
    let map = &Repo::fixture().json("trace controller voyageStatus --all")["maps"][0];
    let cited = rows(&map["items"], &["at"]).join("\n");
    assert_has(&cited, "pkg/controllers/status/voyage_status.go");
    assert!(!cited.contains("ship_status.go") && !cited.contains("cargo_status.go"), "{cited}");
    assert_has(&rows(&map["items"], &["role", "label"]).join("\n"), "index indexes Cargo by `spec.voyage`");
}

#[test]
fn users_of_one_worker_type_do_not_reach_each_other() {
    let text = Repo::fixture().text("trace controller delivery --all --component agent");
    assert_has(&text, "Controller.sweep");
    assert!(!text.contains("pkg/dispatcher") && !text.contains("pkg/controllers/status"), "{text}");
}

#[test]
fn a_controller_outside_the_registry_has_a_map() {
    assert_has(&Repo::fixture().text("trace controller Dispatcher"), "started outside the registry");
}

#[test]
fn a_flag_is_followed_to_its_uses() {
    insta::assert_snapshot!(Repo::fixture().body("trace flag --retire-after"));
}

#[test]
fn a_struct_that_is_copied_whole_carries_its_flags() {
    let map = &Repo::fixture().json("trace flag retry-per-second --component controller-manager")["maps"][0];
    assert_eq!(map["does_not_reach"], json!(["beacon", "tariff"]));
    assert!(places(map, "use").iter().all(|at| at.starts_with("pkg/util/backoff/")));
}

#[test]
fn workers_reach_the_reconcilers_of_their_kind() {
    let repo = Repo::fixture();
    let map = &repo.json("trace flag cargo-workers --component controller-manager")["maps"][0];
    assert_eq!(map["reaches"], json!(["cargoStatus", "delivery"]));
    assert_eq!((places(map, "validation").len(), places(map, "manifest").len()), (1, 1));
}

#[test]
fn a_gate_shows_what_it_turns_on() {
    let repo = Repo::fixture();
    insta::assert_snapshot!(repo.body("trace gate StormWatch"));
    assert_has(&repo.text("trace gate TariffCollection"), "turns on the controller tariff");
    assert_has(&repo.text("trace gate CoastalRouting"), "registers HomeWaters");
    assert_has(&repo.error("trace gate Tariffs"), "no gate is named `Tariffs`");
}
