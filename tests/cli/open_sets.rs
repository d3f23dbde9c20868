//! What a library that is not modelled may have added to is open, and nothing is called absent from it.

use serde_json::Value;

use crate::support::*;

const LIBRARY: &str = "example.test/chandler";

/// The fixture in git, with one edit that calls the library.
fn with_library(path: &str, old: &str, new: &str) -> Repo {
    let repo = Repo::in_git();
    repo.edit(path, old, new).declare(path, &[LIBRARY], "");
    repo
}

#[track_caller]
fn assert_unresolved(answer: &Value, at: &str, what: &str) {
    let gaps = rows(&answer["unresolved"], &["at", "what"]);
    assert!(gaps.iter().any(|gap| gap.starts_with(&format!("{at} ")) && gap.contains(what)), "{at} {what}: {gaps:#?}");
}

#[track_caller]
fn assert_no_difference(repo: &Repo, kind: &str) {
    let impact = repo.json("impact --base HEAD");
    assert_eq!(rows(&impact["surface"], &["kind", "name", "change"]), [""; 0]);
    assert_has(&impact["unresolved"].to_string(), &format!("whether the {kind} `"));
    assert_eq!(rows(&impact["findings"], &["message"]), [""; 0]);
}

#[test]
fn a_registry_that_goes_into_a_library() {
    let repo = with_library(CONTROLLERS, r#"roster["beacon"] = launchBeacon"#, "chandler.Fill(roster)");
    let place = repo.at(CONTROLLERS, "chandler.Fill");
    assert_unresolved(&repo.json("controllers"), &place, "further controllers may be registered");

    let verified = repo.json("verify beacon -- --controllers=beacon");
    assert_eq!(rows(&verified["findings"], &["rule"]), [""; 0]);
    assert_unresolved(&verified, &place, "further controllers");

    repo.assert_finds("unknown-controller,unknown-disabled-controller", &[]);
    assert_unresolved(&repo.json("check"), &place, "`unknown-disabled-controller` could not be decided");
    assert_has(&repo.error("trace controller beacon"), &place);
    assert_no_difference(&repo, "controller");
}

#[test]
fn an_initializer_that_comes_out_of_a_library() {
    let repo = with_library(CONTROLLERS, "= launchTariff", "= chandler.Wrap(launchTariff)");
    assert_unresolved(&repo.json("controllers"), &repo.at(CONTROLLERS, "chandler.Wrap"), "further controllers");
}

#[test]
fn a_dispatcher_that_only_a_library_calls() {
    let called_back = "chandler.Retry(func() error { return muster(ctx, mgr, opts) })";
    let repo = with_library(COMMAND, "muster(ctx, mgr, opts);", &format!("{called_back};"));
    let listed = repo.json("controllers --component controller-manager");
    assert_unresolved(&listed, &repo.at(OPTIONS, "\"controllers\""), "registry of controllers was not recognised");
    assert_eq!(rows(&repo.json("verify delivery")["findings"], &["rule"]), [""; 0]);
}

#[test]
fn a_controller_that_is_chosen_outside_the_table() {
    let repo = Repo::copy();
    repo.edit(DISPATCHER, "\tfor name, launch", "\t_ = ctx.Wants(\"pilot\", offByDefault)\n\tfor name, launch");
    assert_unresolved(&repo.json("controllers"), &repo.at(OPTIONS, "\"controllers\""), "searched for `pilot`");
}

#[test]
fn no_controller_is_on_by_default_while_the_set_that_is_off_is_open() {
    let repo = with_library(CONTROLLERS, r#"sets.New("beacon")"#, r#"sets.New("beacon").Insert(chandler.Others()...)"#);
    let listed = repo.json("controllers --component controller-manager");
    let defaults = rows(&listed["controllers"], &["name", "disabled_by_default"]);
    assert_eq!(defaults[..2], ["beacon true", "cargoStatus null"]);
    assert_has(&listed["unresolved"].to_string(), "which controllers are on by default");
    assert_eq!(rows(&repo.json("verify")["controllers"], &["state"])[..2], ["disabled", "null"]);
    assert_no_difference(&repo, "controller");
}

#[test]
fn a_flag_set_that_goes_into_a_library() {
    let repo = with_library(COMMAND, "opts.Customs.AddFlags(customs)", "chandler.Bind(customs, &opts.Customs)");
    assert_unresolved(&repo.json("flags"), &repo.at(COMMAND, "chandler.Bind"), "are not known");
    assert_eq!(repo.json("verify -- --duty-per-crate=1")["starts"], true);
    assert_no_difference(&repo, "flag");
}

#[test]
fn a_default_that_a_library_may_have_changed() {
    let repo = with_library(OPTIONS, r#"":9090""#, r#"func() string { at := ":1"; chandler.Set(&at); return at }()"#);
    assert_has(&repo.json("flags")["unresolved"].to_string(), "the default of --metrics-bind-address is not known");
    assert_no_difference(&repo, "flag");
}

#[test]
fn gates_that_come_out_of_a_library() {
    let repo = with_library(FEATURES, "Add(known)", "Add(chandler.Gates())");
    assert_unresolved(&repo.json("gates"), &repo.at(FEATURES, "chandler.Gates"), "further gates may be added");
    assert_eq!(repo.json("verify -- --feature-gates=FastLane=false")["starts"], true);
    repo.assert_finds("unknown-gate,unregistered-gate,stale-flag-docs", &[]);
}

#[test]
fn a_gate_that_the_code_sets_has_no_known_default() {
    let repo = Repo::copy();
    repo.edit(FEATURES, "Add(known))", r#"Add(known)); Gate.SetFromMap(map[string]bool{"StormWatch": true})"#);
    let gates = rows(&repo.json("gates --component agent")["gates"], &["name", "default"]);
    assert_eq!(gates, ["CoastalRouting false", "FastLane true", "StormWatch null", "TariffCollection false"]);
}

#[test]
fn plugins_that_a_library_may_add() {
    let repo = with_library(PLUGINS, "tonnage.Name:   tonnage.New,\n\t}", "}\n\tchandler.Fill(all)");
    assert_unresolved(&repo.json("plugins"), &repo.at(PLUGINS, "chandler.Fill"), "plugins whose names are not known");
    repo.assert_finds("unknown-plugin", &[]);
}

#[test]
fn metrics_that_come_out_of_a_library() {
    let repo = with_library(COMMAND, "metrics.ShoreCollectors()...", "chandler.Sorted(metrics.ShoreCollectors())...");
    let of_manager = |finding: &String| finding.starts_with("karmada-controller-manager");
    assert!(!repo.findings("unregistered-metric").iter().any(of_manager));
    assert_unresolved(&repo.json("check"), &repo.at(COMMAND, "chandler.Sorted"), "which metrics are registered");
}

#[test]
fn a_value_is_not_accepted_by_a_check_that_is_not_decided() {
    let validation = "cmd/controller-manager/app/options/validation.go";
    let repo = with_library(validation, "o.CargoWorkers > 64", "o.CargoWorkers > chandler.Most");
    let verified = repo.json("verify -- --cargo-workers=99");
    assert_unresolved(&verified, &repo.at(validation, "chandler.Most"), "--cargo-workers passes this check");
}

#[test]
fn an_interface_call_that_leads_nowhere() {
    let repo = with_library(
        DELIVERY,
        "\tcargo := &",
        "\tvar pilots []interface{ Steer() }\n\tchandler.Fill(&pilots)\n\tpilots[0].Steer()\n\tcargo := &",
    );
    assert_unresolved(&repo.json("trace controller delivery"), &repo.at(DELIVERY, "pilots[0]"), "is not known");
}

#[test]
fn an_object_that_a_library_serves_is_run_with_any_arguments() {
    let repo =
        with_library(COMMAND, "\tdesk := ", "\tchandler.Serve(&counter{&ledger{mgr.GetAPIReader()}})\n\tdesk := ");
    let served = "type counter struct{ *ledger }
        type ledger struct{ client.Reader }
        func (l *ledger) Sum(names ...string) { if len(names) > 0 { l.Get(nil, client.ObjectKey{}, &freightv1alpha1.Charter{}) } }";
    repo.declare(COMMAND, &["sigs.k8s.io/controller-runtime/pkg/client"], served);
    let calls = rows(&repo.json("rbac --component controller-manager")["access"], &["server", "verb", "resource"]);
    assert!(calls.contains(&"control-plane get charters".to_owned()), "{calls:?}");
}
