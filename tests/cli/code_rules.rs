//! The rules that read Go code. Each test has a hit, and near misses that must stay quiet.

use crate::support::{COMMAND, CONTROLLERS, OPTIONS, Repo, rows};

const AGENT: &str = "cmd/agent/app/agent.go";
const SEARCH: &str = "cmd/karmada-search/app/search.go";
const VOYAGE: &str = "pkg/controllers/retirement/voyage.go";

#[test]
fn unread_flag() {
    // The fixture has a deprecated flag that nothing reads, and one that only goes into a map.
    let repo = Repo::copy();
    repo.assert_finds("unread-flag", &[]).edit(VOYAGE, "c.Grace)", "time.Hour)");
    repo.edit("pkg/controllers/retirement/charter.go", "c.Grace)", "time.Hour)");
    repo.edit(COMMAND, "\tshoreConfig, err :=", "\tklog.Info(opts.RetireAfter.Duration)\n\tshoreConfig, err :=");
    repo.assert_finds("unread-flag", &["binds `--retire-after`, but no code uses its value"]);
    repo.edit(COMMAND, "klog.Info(opts", "time.Sleep(opts").edit(COMMAND, "\"fmt\"", "\"fmt\"\n\t\"time\"");
    repo.assert_finds(
        "unread-flag",
        &["into `retirement.VoyageController.Grace`", "into `retirement.CharterController.Grace`"],
    );
}

#[test]
fn validation_is_known_by_what_it_does() {
    let with_method = |name: &str, body: &str| {
        let repo = Repo::copy();
        repo.edit(OPTIONS, "\to.Retry.AddFlags", "\tfs.IntVar(&o.Spare, \"spare\", 4, \"\")\n\to.Retry.AddFlags");
        repo.edit(OPTIONS, "type Options struct {", "type Options struct {\n\tSpare int");
        repo.edit(COMMAND, "\tshoreConfig, err :=", &format!("\t_ = opts.{name}()\n\tshoreConfig, err :="));

        let method =
            format!("func (o *Options) {name}() error {{\n\tif o.Spare > 9 {{\n\t\t{body}\n\t}}\n\treturn nil\n}}\n");
        repo.write(
            "cmd/controller-manager/app/options/spare.go",
            &format!("package options\n\nimport \"fmt\"\n\n{method}"),
        );
        repo
    };

    with_method("Check", "return fmt.Errorf(\"too many\")").assert_finds("unread-flag", &["binds `--spare`"]);
    with_method("ValidateAndFill", "o.CargoWorkers = len(fmt.Sprint(1))").assert_finds("unread-flag", &[]);
}

#[test]
fn unset_field() {
    // The agent leaves out `CargoFilter`, which the controller tests for nil.
    let repo = Repo::copy();
    repo.assert_finds("unset-field", &[]).edit(AGENT, "\t\tBackoff: ctx.Settings.BackoffOptions,\n", "");
    repo.assert_finds("unset-field", &["karmada-agent builds `status.ShipController` without `Backoff`"]);
    let (controller, tagged) = ("pkg/controllers/status/ship_status.go", "Backoff backoff.Options `json:\"backoff\"`");
    repo.edit(controller, "Backoff backoff.Options", tagged).assert_finds("unset-field", &[]);
    repo.edit(controller, tagged, "Backoff backoff.Options").edit(
        AGENT,
        "\treturn true, c.SetupWithManager",
        "\tc.Backoff = ctx.Settings.BackoffOptions\n\treturn true, c.SetupWithManager",
    );
    repo.assert_finds("unset-field", &[]).edit(AGENT, "\t\t\tHailInterval:   opts.HailInterval,\n", "");
    repo.assert_finds("unset-field", &["builds `context.Settings` without `HailInterval`"]);
}

#[test]
fn uncalled_option_method() {
    let repo = Repo::copy();
    repo.assert_finds("uncalled-option-method", &[]).edit(OPTIONS, "\to.Retry.AddFlags(fs)\n", "");
    repo.edit(AGENT, "opts.Validate()", "check()").edit(
        AGENT,
        "func run(",
        "func check() field.ErrorList { return nil }\n\nfunc run(",
    );
    repo.assert_finds(
        "uncalled-option-method",
        &["manager never calls `backoff.Options.AddFlags`", "agent never calls `options.Options.Validate`"],
    );
}

#[test]
fn gate_drift() {
    let (repo, start) = (Repo::copy(), "func launchDelivery(ctx crew.Context) (bool, error) {\n");
    let gated = format!("{start}\tif !features.Gate.Enabled(features.StormWatch) {{\n\t\treturn false, nil\n\t}}\n");
    repo.assert_finds("gate-drift", &[]).edit(AGENT, start, &gated);
    repo.assert_finds("gate-drift", &["whatever the gates, and in karmada-agent when StormWatch=true"]);
    repo.edit(CONTROLLERS, start, &gated).assert_finds("gate-drift", &[]);
}

#[test]
fn unknown_disabled_controller() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "sets.New(\"beacon\")", "sets.New(\"beacon\", \"\", \"tarif\")");
    repo.assert_finds(
        "unknown-disabled-controller",
        &["has `tarif` off by default, but registers no such controller. Did you mean `tariff`?"],
    );
}

#[test]
fn nil_when_disabled() {
    let hook = "server.AddPostStartHookOrDie(\"relay-ready\", plan.Relay.Announce)";
    for (guard, expected) in [
        ("plan.Indexer != nil", &["`--no-relay` can leave `plan.Relay` nil"][..]),
        ("plan.Relay != nil", &[]),
        ("!(nil == plan.Relay)", &[]),
        ("ok := plan.Relay != nil; ok", &[]),
        ("plan.Generic.RelayAddress != nil", &["can leave `plan.Relay` nil"]),
        ("plan.Relay != nil || plan.Indexer != nil", &["can leave `plan.Relay` nil"]),
        ("!opts.NoRelay", &[]),
    ] {
        Repo::copy()
            .edit(SEARCH, hook, &format!("if {guard} {{ {hook} }}"))
            .assert_finds("nil-when-disabled", expected);
    }
    let repo = Repo::copy();
    repo.edit(
        "pkg/search/proxy/controller.go",
        "\tklog.Infof(\"The relay",
        "\tif c == nil { return nil }\n\tklog.Infof(\"The relay",
    );
    repo.assert_finds("nil-when-disabled", &[]);
}

#[test]
fn a_test_for_nil_may_be_left_to_a_helper() {
    let (rule, relay) = ("nil-when-disabled", "pkg/search/proxy/controller.go");
    let repo = Repo::copy();
    repo.edit(relay, "\tklog.Infof(\"The relay", "\tif !c.isOn() { return nil }\n\tklog.Infof(\"The relay");
    repo.declare(relay, &[], "func (c *Controller) isOn() bool { return true }")
        .assert_finds(rule, &["`plan.Relay` nil"]);
    repo.edit(relay, "{ return true }", "{ return c != nil }").assert_finds(rule, &[]);

    let (repo, hook) = (Repo::copy(), "server.AddPostStartHookOrDie(\"relay-ready\", plan.Relay.Announce)");
    repo.edit(SEARCH, hook, &format!("state := stateOf(plan.Relay)\nif state != \"\" {{ {hook} }}"));
    let helper = "func stateOf(Relay *proxy.Controller) string {\nif Relay == nil {\nreturn \"\"\n}\nreturn \"on\"\n}";
    repo.declare(SEARCH, &[], helper).assert_finds(rule, &[]);
}

#[test]
fn what_a_flag_keeps_out_of_a_list_is_not_nil_in_it() {
    let helper = "func relayOf(c *proxy.Controller) *proxy.Controller {\n\
                  if os.Getenv(\"CALM\") == \"\" {\nreturn nil\n}\nreturn c\n}";
    let built = "relay = proxy.NewController(shore)\n\t}";
    for (filling, expected) in [
        ("relays = append(relays, relayOf(relay))\n}", &[][..]),
        ("}\nrelays = append(relays, relay)", &["can leave `one` nil"]),
    ] {
        let repo = Repo::copy();
        repo.edit(SEARCH, "server.AddPostStartHookOrDie(\"relay-ready\", plan.Relay.Announce)", "");
        repo.edit(SEARCH, "var relay *", "var relays []*proxy.Controller\nvar relay *");
        let used = "for _, one := range relays {\n_ = one.Announce\n}";
        repo.edit(SEARCH, built, &format!("relay = proxy.NewController(shore)\n{filling}\n{used}"));
        repo.declare(SEARCH, &["os"], helper).assert_finds("nil-when-disabled", expected);
    }
}

#[test]
fn a_use_behind_another_gate_is_a_note() {
    let (repo, hook) = (Repo::copy(), "server.AddPostStartHookOrDie(\"relay-ready\", plan.Relay.Announce)");
    repo.edit(SEARCH, hook, &format!("if features.Gate.Enabled(features.StormWatch) {{ {hook} }}"));
    repo.declare(SEARCH, &["example.test/flotilla/pkg/features"], "");
    assert_eq!(rows(&repo.json("check --select nil-when-disabled")["findings"], &["severity"]), ["note"]);
}

#[test]
fn unregistered_metric() {
    let repo = Repo::copy();
    repo.assert_finds("unregistered-metric", &["karmada-agent writes `crates_stowed_total`"]);
    repo.edit(
        AGENT,
        "\tc := &delivery.",
        "\tctrlmetrics.Registry.MustRegister(metrics.ShoreCollectors()...)\n\tc := &delivery.",
    );
    repo.assert_finds("unregistered-metric", &[]);
}

#[test]
fn missing_index() {
    let (repo, add) =
        (Repo::copy(), "\tif err := addCargoIndex(ctx.Context, ctx.Mgr); err != nil {\n\t\treturn false, err\n\t}\n");
    let gated = format!("\tif features.Gate.Enabled(features.StormWatch) {{\n{add}\t}}\n");
    repo.assert_finds("missing-index", &[]).edit(CONTROLLERS, add, &gated);
    repo.assert_finds("missing-index", &["index `CargoByVoyage`, which is registered only when StormWatch=true"]);
    repo.edit(CONTROLLERS, &gated, "").assert_finds("missing-index", &["which is never registered"]);
    repo.edit(CONTROLLERS, "\tvoyages := ", &format!("{add}\tvoyages := "));
    repo.assert_finds("missing-index", &["registered only by `retirement`"]);
    repo.edit(COMMAND, "\tdesk := ", "\taddCargoIndex(ctx, mgr)\n\tdesk := ").assert_finds("missing-index", &[]);
}

#[test]
fn duplicate_controller_name() {
    // The agent and the controller-manager have reconcilers of the same names.
    let repo = Repo::copy();
    repo.assert_finds("duplicate-controller-name", &[]).edit(VOYAGE, "\t\tNamed(VoyageControllerName).\n", "");
    repo.assert_finds("duplicate-controller-name", &["and `tariff.Controller` share the runtime name `voyage`"]);
}

#[test]
fn missing_permission() {
    let repo = Repo::copy();
    repo.assert_finds("missing-permission", &["karmada-agent can `update` `ships.fleet.karmada.io`"]);
    repo.edit("pkg/karmadactl/register/rights.go", "\"get\", \"delete\"", "\"get\", \"update\"")
        .assert_finds("missing-permission", &[]);
}

#[test]
fn stale_flag_docs() {
    let repo = Repo::copy();
    repo.edit(
        OPTIONS,
        "\to.Retry.AddFlags",
        "\tfs.IntVar(&o.CargoWorkers, \"quiet\", 4, \"\")\n\tfs.MarkHidden(\"quiet\")\n\to.Retry.AddFlags",
    );
    repo.assert_finds("stale-flag-docs", &[]).edit(OPTIONS, "fs.MarkHidden(\"quiet\")", "").edit(
        OPTIONS,
        "15*time.Second",
        "time.Minute",
    );
    repo.edit(CONTROLLERS, "func init() {", "func init() {\n\troster[\"anchor\"] = launchBeacon");
    repo.assert_finds("stale-flag-docs", &["lacks the controller `anchor`, does not give `1m0s` as the default of `--hail-interval` and lacks `--quiet`"]);
}
