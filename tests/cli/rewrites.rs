//! Rewrites of the fixture that keep its meaning, alone and in seeded mixes. None may change a listing.

use fastrand::Rng;
use itertools::Itertools;

use crate::support::*;

const VALIDATION: &str = "cmd/controller-manager/app/options/validation.go";
const AGENT: &str = "cmd/agent/app/agent.go";
const CHARTERS: &str = "pkg/controllers/retirement/charter.go";

/// Each question, the key of its rows, and what is compared of them.
const LISTINGS: [(&str, &str, &[&str]); 10] = [
    ("controllers", "controllers", &["component", "name", "disabled_by_default", "gates"]),
    ("flags", "flags", &["component", "name", "type", "default"]),
    ("gates", "gates", &["component", "name", "default", "stage"]),
    ("plugins", "plugins", &["component", "name", "gates"]),
    ("rbac", "access", &["component", "server", "group", "resource", "verb"]),
    ("resources", "resources", &["group", "kind"]),
    ("check", "findings", &["rule", "severity", "message"]),
    ("verify", "controllers", &["name", "state"]),
    ("verify -- --controllers=-tariff,*,beacon --feature-gates=AllAlpha=true", "controllers", &["name", "state"]),
    ("verify -- --cargo-workers=0", "findings", &["rule", "message"]),
];

fn listings(repo: &Repo) -> String {
    let listing = |(words, key, columns): (&str, &str, &[&str])| {
        let answer = repo.json(words);
        let lines = rows(&answer[key], columns).into_iter().chain(rows(&answer["unresolved"], &["what"]));
        lines.sorted().dedup().map(|line| format!("{words}: {line}\n")).join("")
    };
    LISTINGS.map(listing).concat()
}

/// A file, the text to replace and its replacement, then imports and declarations to add.
struct Rewrite(&'static str, &'static str, &'static str, &'static [&'static str], &'static str);

const LOOP: &str = "for name, launch := range r {";
const BEACON: &str = r#"roster["beacon"] = launchBeacon"#;
const OFF: &str = r#"sets.New("beacon")"#;
const STAR: &str = r#"slices.Contains(c.Settings.Controllers, "*")"#;
const MUSTER: &str = "if err := muster(ctx, mgr, opts);";

/// The rewrites of a group change the same text.
const GROUPS: [&[Rewrite]; 10] = [
    &[
        Rewrite(DISPATCHER, LOOP, "for name, launch := range maps.All(r) {", &[], ""),
        Rewrite(DISPATCHER, LOOP, "for _, name := range r.Names() { launch := r[name]", &[], ""),
        Rewrite(DISPATCHER, LOOP, "for i := range len(r) { name := r.Names()[i]; launch := r[name]", &[], ""),
        Rewrite(
            DISPATCHER,
            LOOP,
            "for name, launch := range r.each {",
            &[],
            "func (r Roster) each(yield func(string, Launcher) bool) { for n, l := range r { if !yield(n, l) { return } } }",
        ),
    ],
    &[
        Rewrite(CONTROLLERS, BEACON, r#"maps.Copy(roster, crew.Roster{"beacon": launchBeacon})"#, &["maps"], ""),
        Rewrite(CONTROLLERS, BEACON, r#"roster[path.Base("a/beacon")] = launchBeacon"#, &["path"], ""),
        Rewrite(CONTROLLERS, BEACON, "", &[], r#"var _ = func() bool { roster["beacon"] = launchBeacon; return true }()"#),
    ],
    &[
        Rewrite(CONTROLLERS, OFF, r#"sets.New(strings.Fields(" beacon ")...)"#, &["strings"], ""),
        Rewrite(CONTROLLERS, OFF, r#"sets.New("beacon", "tariff").Difference(sets.New("tariff"))"#, &[], ""),
    ],
    &[
        Rewrite(DISPATCHER, STAR, r#"slices.Index(c.Settings.Controllers, "*") >= 0"#, &[], ""),
        Rewrite(DISPATCHER, STAR, r#"sets.New(c.Settings.Controllers...).HasAny("*")"#, &[], ""),
    ],
    &[
        Rewrite(
            COMMAND,
            MUSTER,
            "var all errgroup.Group; all.Go(func() error { return muster(ctx, mgr, opts) }); if err := all.Wait();",
            &["golang.org/x/sync/errgroup"],
            "",
        ),
        Rewrite(COMMAND, MUSTER, "if err := sync.OnceValue(func() error { return muster(ctx, mgr, opts) })();", &["sync"], ""),
        Rewrite(COMMAND, MUSTER, "done := make(chan error); go func() { done <- muster(ctx, mgr, opts) }(); if err := <-done;", &[], ""),
    ],
    &[
        Rewrite(FEATURES, "Add(known)", "Add(maps.Clone(known))", &["maps"], ""),
        Rewrite(FEATURES, "Add(known)", "Add(maps.Collect(maps.All(known)))", &["maps"], ""),
    ],
    &[
        Rewrite(OPTIONS, r#"":9090""#, r#"cmp.Or("", ":"+strconv.Itoa(9090))"#, &["cmp", "strconv"], ""),
        Rewrite(OPTIONS, r#"":9090""#, r#"ptr.Deref(ptr.To(":9090"), "")"#, &["k8s.io/utils/ptr"], ""),
    ],
    &[
        Rewrite(
            VALIDATION,
            "func (o *Options) Validate()",
            "func (o *Options) faults()",
            &[],
            "var checks = []func(*Options) field.ErrorList{(*Options).faults}
            func (o *Options) Validate() (all field.ErrorList) { for _, check := range checks { all = append(all, check(o)...) }; return }",
        ),
        Rewrite(
            VALIDATION,
            "if o.CargoWorkers < 1 || o.CargoWorkers > 64 {",
            "for _, limit := range []struct{ value, most int }{{o.CargoWorkers, 64}} { if limit.value == min(max(limit.value, 1), limit.most) { continue }",
            &[],
            "",
        ),
    ],
    &[
        Rewrite(
            CHARTERS,
            "charter := &freightv1alpha1.Charter{}",
            "charter := fresh[freightv1alpha1.Charter]()",
            &[],
            "func fresh[T any, P interface{ *T }]() P { return P(new(T)) }",
        ),
        Rewrite(CHARTERS, "c.Get(", "cmp.Or(c.Client, nil).Get(", &["cmp"], ""),
    ],
    &[Rewrite(PLUGINS, "all[homewaters.Name] = homewaters.New", "maps.Copy(all, runtime.Registry{homewaters.Name: homewaters.New})", &["maps"], "")],
];

#[track_caller]
fn assert_same(repo: &Repo, expected: &str) {
    let found = listings(repo);
    assert!(found == expected, "{}", diffy::create_patch(expected, &found));
}

#[test]
fn no_mix_of_rewrites_changes_a_listing() {
    let (expected, mut random) = (listings(&Repo::fixture()), Rng::with_seed(14));
    let mut groups = GROUPS.map(|group| group.iter().collect_vec());

    // Each rewrite has its turn within four rounds.
    for round in 0..rounds().max(4) as usize {
        let repo = Repo::copy();
        for group in &mut groups {
            if round % group.len() == 0 {
                random.shuffle(group);
            }
            let Rewrite(path, old, new, imports, declarations) = group[round % group.len()];
            println!("round {round}: {new} {declarations}");
            repo.edit(path, old, new).declare(path, imports, declarations);
        }
        assert_same(&repo, &expected);
    }
}

#[test]
fn initializers_may_return_only_an_error() {
    let repo = Repo::copy();
    for path in [CONTROLLERS, AGENT] {
        let text = repo.read(path).replace("(bool, error)", "error").replace("(launched bool, err error)", "error");
        repo.write(path, &text.replace("return true, ", "return ").replace("return false, ", "return "));
    }
    repo.edit(DISPATCHER, "(bool, error)", "error").edit(DISPATCHER, ":= launch(ctx)", ":= true, launch(ctx)");
    assert_same(&repo, &listings(&Repo::fixture()));
}

/// Moves the registry, with the tariff's gate, into a slice of descriptors.
fn with_descriptors() -> Repo {
    let repo = Repo::copy();
    let text = repo.read(CONTROLLERS);
    for line in text.lines().filter(|line| line.starts_with("\troster[")) {
        let (name, launch) = line.trim_start_matches("\troster[").split_once("] = ").unwrap();
        let gates = if name == "\"tariff\"" { "features.Tariffs" } else { "" };
        let added = format!("&post{{\"a post\", {name}, {launch}, []featuregate.Feature{{{gates}}}}}");
        repo.edit(CONTROLLERS, line, &format!("\tposts = append(posts, {added})"));
    }

    let dispatcher = "
        type post struct { help, name string; launch crew.Launcher; gates []featuregate.Feature }
        func (p *post) Name() string { return p.name }
        var posts []*post
        func postNames() (all []string) { for _, one := range posts { all = append(all, one.Name()) }; slices.Sort(all); return }
        func man(ctx crew.Context, off sets.Set[string]) error {
        next:
            for _, one := range posts {
                if !ctx.Wants(one.Name(), off) { continue }
                for _, gate := range one.gates { if !features.Gate.Enabled(gate) { continue next } }
                if _, err := one.launch(ctx); err != nil { return err }
            }
            return nil
        }";
    repo.edit(CONTROLLERS, "!features.Gate.Enabled(features.Tariffs)", "false");
    repo.declare(CONTROLLERS, &["slices", "k8s.io/component-base/featuregate"], dispatcher);
    repo.edit(COMMAND, "roster.Names()", "postNames()").edit(COMMAND, "roster.Launch(", "man(");
    repo
}

#[test]
fn a_registry_may_be_a_slice_of_descriptors() {
    assert_same(&with_descriptors(), &listings(&Repo::fixture()));
}

#[test]
fn a_controller_may_register_itself_from_its_own_package() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "make(crew.Roster)", "crew.Known").edit(CONTROLLERS, BEACON, "");
    repo.declare(DISPATCHER, &[], "var Known = Roster{}");
    repo.write(
        "pkg/controllers/beacon/register.go",
        r#"package beacon
        import crew "example.test/flotilla/pkg/controllers/context"
        func init() {
            crew.Known["beacon"] = func(ctx crew.Context) (bool, error) {
                return true, (&Controller{Shore: ctx.Mgr.GetClient()}).SetupWithManager(ctx.Mgr)
            }
        }"#,
    );
    assert_same(&repo, &listings(&Repo::fixture()));
}

#[test]
fn a_gate_may_decide_without_guarding() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "!features.Gate.Enabled(features.Tariffs)", "len(missing(features.Tariffs)) > 0").declare(
        CONTROLLERS,
        &["k8s.io/component-base/featuregate"],
        "func missing(gates ...featuregate.Feature) (off []featuregate.Feature) {
            for _, gate := range gates { if !features.Gate.Enabled(gate) { off = append(off, gate) } }
            return off
        }",
    );
    repo.edit(PLUGINS, "all[homewaters.Name] = homewaters.New", "delete(all, homewaters.Name)");
    repo.edit(PLUGINS, "if features.Gate", "all[homewaters.Name] = homewaters.New; if !features.Gate");
    assert_same(&repo, &listings(&Repo::fixture()));

    // The same for a controller outside the registry.
    repo.edit(
        COMMAND,
        "if err := mgr.Add(desk);",
        "var err error; if len(missing(features.Tariffs)) == 0 { err = mgr.Add(desk) }; if",
    );
    let listed = rows(&repo.json("controllers")["unregistered"], &["name", "gates"]);
    assert!(listed.contains(&r#"Dispatcher ["TariffCollection"]"#.to_owned()), "{listed:?}");
}

#[test]
fn plugins_that_one_statement_registers_have_their_own_gates() {
    let repo = Repo::copy();
    repo.edit(PLUGINS, "tonnage.Name:   tonnage.New,", "");
    repo.edit(PLUGINS, "all[homewaters.Name] = homewaters.New", "add(all, homewaters.Name, homewaters.New)");
    repo.edit(PLUGINS, "return all", "add(all, tonnage.Name, tonnage.New); return all");
    repo.declare(PLUGINS, &[], "func add[F any](all map[string]F, name string, factory F) { all[name] = factory }");
    assert_same(&repo, &listings(&Repo::fixture()));
}

#[test]
fn a_wrapper_is_not_taken_for_the_initializer() {
    let repo = Repo::copy();
    repo.edit(CONTROLLERS, "= launchTariff", "= wrap(wrap(launchTariff))").declare(
        CONTROLLERS,
        &[],
        "func wrap(inner crew.Launcher) crew.Launcher { return func(ctx crew.Context) (bool, error) { return inner(ctx) } }",
    );
    let initializers = |repo: &Repo| {
        let listed = repo.json("controllers --component controller-manager");
        listed["controllers"].as_array().unwrap().iter().map(|row| row["initializer"]["name"].clone()).collect_vec()
    };
    assert_eq!(initializers(&repo), initializers(&Repo::fixture()));
}

#[test]
fn a_flag_with_two_possible_definitions_has_no_known_default() {
    let repo = Repo::copy();
    let either = r#"if os.Getpid() > 1 { extra.Int("depth", 1, "") } else { extra.Int("depth", 2, "") }"#;
    let text = repo.read(OPTIONS);
    let head = text.lines().find(|line| line.contains(") AddFlags(")).unwrap();
    let set = head.split_once("AddFlags(").unwrap().1.split(' ').next().unwrap();
    repo.edit(OPTIONS, head, &format!("{head}\n{}", either.replace("extra", set))).declare(OPTIONS, &["os"], "");

    let listed = repo.json("flags --component controller-manager");
    assert!(rows(&listed["flags"], &["name", "default"]).contains(&"depth null".to_owned()));
    assert_has(&listed["unresolved"].to_string(), "--depth");
}
