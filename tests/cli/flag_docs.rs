//! `stale-flag-docs`, where the page still has what the code had before.

use crate::support::*;

const RULE: &str = "stale-flag-docs";
const OPTIONS: &str = "cmd/controller-manager/app/options/options.go";
const FEATURES: &str = "pkg/features/features.go";

#[test]
fn a_default_that_became_zero_is_stale_unless_the_help_itself_has_it() {
    let repo = Repo::copy();
    repo.edit(OPTIONS, "\"leader-elect\", true", "\"leader-elect\", false");
    repo.assert_finds(RULE, &["does not give `false` as the default of `--leader-elect`"]);
    repo.edit(OPTIONS, "holding the lease.", "holding the lease. (default true)").assert_finds(RULE, &[]);
}

#[test]
fn a_controller_that_was_dropped_is_stale() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "roster[\"delivery\"] = launchDelivery", "");
    repo.assert_finds(RULE, &["karmada-controller-manager still has the controller `delivery`. "]);
}

#[test]
fn so_is_a_change_to_the_controllers_that_are_off_by_default() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "sets.New(\"beacon\")", "sets.New(\"tariff\")");
    repo.assert_finds(RULE, &["lacks `tariff` in a list under `--controllers` and still has `beacon`"]);
}

#[test]
fn a_gate_is_stale_in_its_default_its_stage_and_when_it_is_gone() {
    let repo = Repo::copy();
    repo.edit(FEATURES, "{Default: true,", "{Default: false,").edit(FEATURES, "\tStormWatch:  ", "\t// ").edit(
        FEATURES,
        "Routing: {Default: false, PreRelease: featuregate.Alpha",
        "Routing: {PreRelease: featuregate.GA",
    );
    let expected = "shows the gate `CoastalRouting` as ALPHA although it is GA, does not give `false` as the default of \
                    the gate `FastLane` and still has the gate `StormWatch`";
    assert_has(&repo.findings(RULE)[0], expected);
}
