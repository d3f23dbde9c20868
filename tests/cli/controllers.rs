//! `karmap controllers`.

use crate::support::*;

#[test]
fn every_registry_is_listed() {
    insta::assert_snapshot!(Repo::fixture().body("controllers"));
}

#[test]
fn json_has_the_documented_keys() {
    let repo = Repo::copy();
    let answer = repo.json("controllers --component controller-manager");
    assert_eq!((&answer["schema"], &answer["source"]["commit"]), (&1.into(), &serde_json::Value::Null));
    let listed = rows(&answer["controllers"], &["name", "disabled_by_default", "gates"]);
    assert_eq!(listed[0], "beacon true []");
    assert_eq!(listed[5], r#"tariff false ["TariffCollection"]"#);
    assert_eq!(answer["controllers"][2]["initializer"]["at"], repo.at(CONTROLLERS, "func launchDelivery"));
    assert_eq!(rows(&answer["unregistered"], &["name"]), ["Dispatcher"]);
    assert_eq!(answer["unresolved"], serde_json::json!([]));
}

#[test]
fn a_registry_is_found_by_its_shape() {
    let repo = Repo::copy();
    let more = "package app\n\nconst prefix = \"tow\"\n\nfunc init() {\n\tfor _, side := range []string{\"Port\", \"Starboard\"} {\n\t\tREGISTRY[prefix+side] = launchDelivery\n\t}\n}\n";
    let text = repo.read(CONTROLLERS);
    let registry = text.lines().find_map(|line| line.trim().strip_suffix("[\"delivery\"] = launchDelivery")).unwrap();
    repo.write("cmd/controller-manager/app/more.go", &more.replace("REGISTRY", registry));
    let names = rows(&repo.json("controllers --component controller-manager")["controllers"], &["name"]);
    assert_eq!(names[6..8], ["towPort", "towStarboard"]);
}

#[test]
fn a_revision_without_a_registry_says_so() {
    let repo = Repo::copy();
    repo.write("cmd/agent/app/agent.go", "package app\n");
    assert_has(&repo.error("controllers --component agent"), "no controller registry");
}

#[test]
fn an_unknown_name_gets_the_nearest_ones() {
    let repo = Repo::fixture();
    let message = repo.error("trace controller Delivery");
    assert_has(&message, "case-sensitive: did you mean `delivery`?");
    assert_has(&message, "karmap history controller Delivery");
    assert_has(&repo.error("controllers --component agnet"), "agent");
}
