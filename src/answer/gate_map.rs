//! What does a feature gate turn on?

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;

use super::Error;
use super::map::{Map, Maps, Reach, Role, Rows};
use crate::model::Checkout;
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::process::command::Command;
use crate::model::process::docs::FlagDocs;
use crate::model::process::gate::{Gate, GateSet};
use crate::model::survey::{Part, Survey, by_component};
use crate::program::{At, Context, Fact, Guard, Input, Resolver, StepKind, Subject, UseKind};
use crate::source::Citation;
use crate::wording::{some_of, when};

/// `featuregate` names it.
const FLAG: &str = "feature-gates";

/// What the gate does in one part of a component.
#[derive(Default)]
struct Effect {
    rows: Rows,
    is_reached: bool,
    stage: Option<String>,
    /// The constant that names the gate.
    constant: Option<Subject>,
    /// The functions that read it.
    readers: Vec<Subject>,
}

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>) -> Result<Maps, Error> {
    let known = Mutex::new(BTreeSet::new());
    let has_it = |command: &mut Command| {
        let gates = GateSet::of(command).map(|set| set.gates).unwrap_or_default();
        known.lock().into_iter().for_each(|mut known| known.extend(gates.iter().map(|gate| gate.name.to_owned())));
        gates.iter().any(|gate| gate.name == name)
    };
    let survey = Survey { includes: &has_it, ..Survey::of(checkout.chosen(component)?) };
    let (parts, _) = rayon::join(|| survey.run(checkout, |run| effect(checkout, run, name)), || checkout.installs());
    if parts.is_empty() {
        return Err(Error::unknown_name(
            "gate",
            name,
            component,
            known.into_inner().unwrap_or_default().iter().map(String::as_str),
        ));
    }
    let reached: BTreeSet<_> = parts.iter().flat_map(|part| part.found.rows.places(Role::Read)).collect();
    let mut mentions = parts
        .iter()
        .find_map(|part| part.found.constant.as_ref())
        .map(|constant| mentions(checkout, constant))
        .unwrap_or_default();
    mentions.retain(|at| !reached.contains(at));
    let mut maps = Vec::new();
    let (reading, idle): (Vec<_>, Vec<_>) =
        by_component(&parts).partition(|parts| parts.iter().any(|part| part.found.rows.has(Role::Read)));
    let (shown, idle) = if reading.is_empty() { (&idle[..1], &idle[1..]) } else { (&reading[..], &idle[..]) };
    for parts in shown {
        // They belong to no one component, so the first map has them.
        maps.push(map(checkout, parts, name, std::mem::take(&mut mentions), component.is_none())?);
    }
    if !idle.is_empty() {
        maps[0].notes.push(format!(
            "Also accepted, and not found to be read, by {}.",
            idle.iter().map(|parts| &parts[0].component).join(", ")
        ));
    }
    Ok(Maps::new("gate", maps, &[]))
}

fn map(
    checkout: &Checkout,
    parts: &[Part<Effect>],
    name: &str,
    mentions: Vec<Citation>,
    is_survey_whole: bool,
) -> Result<Map, Error> {
    let component = checkout.component(&parts[0].component)?;
    let mut rows = Rows::merged(parts.iter().map(|part| &part.found.rows));
    if rows.has(Role::Read) {
        rows.reach = Reach::of(parts, |effect| effect.is_reached);
    } else {
        rows.notes.push("It accepts this gate, and no code that it runs was found to read it.".to_owned());
    }
    let (in_tests, in_code): (Vec<_>, Vec<_>) =
        mentions.into_iter().partition(|at| at.path().name().ends_with("_test.go"));
    for at in in_code.into_iter().filter(|_| is_survey_whole) {
        rows.cite(Role::Read, at, "mentioned in code that no component was seen to run");
    }
    for at in in_tests.into_iter().unique_by(|at| at.path().clone()) {
        rows.cite(if at.path().is_under("test") { Role::E2eTest } else { Role::UnitTest }, at, "mentions the gate");
    }
    let readers = parts.iter().flat_map(|part| &part.found.readers).cloned().collect_vec();
    rows.add_unit_tests(checkout, &readers, Role::UnitTest);
    let by_stage = parts.iter().find_map(|part| part.found.stage.as_ref()).map(|stage| format!("All{stage}"));
    rows.add_arguments(checkout.installs(), component, |flag, value| {
        let entry =
            |wanted: &str| value.split(',').rfind(|entry| entry.split('=').next().map(str::trim) == Some(wanted));
        entry(name)
            .or_else(|| entry(by_stage.as_ref()?))
            .filter(|_| flag == FLAG)
            .map(|entry| format!("sets `{entry}`"))
    });
    checkout.note(checkout.installs().unreadable());
    let listed = FlagDocs::read(checkout.snapshot(), component).and_then(|docs| docs.line_that_lists(FLAG, name));
    listed.into_iter().for_each(|at| rows.cite(Role::Docs, at, "--feature-gates lists it"));
    Ok(rows.into_map(&component.name, name))
}

/// Every reference to the constant outside its own file, whether or not it is run.
fn mentions(checkout: &Checkout, constant: &Subject) -> Vec<Citation> {
    let names = Resolver::new(checkout.program);
    let Some(wanted) = constant.find(&names) else { return Vec::new() };
    names
        .users_of(wanted, true)
        .into_iter()
        .map(|(_, site)| site.cite())
        .filter(|at| *at.path() != wanted.unit.file.path)
        .collect()
}

fn effect(checkout: &Checkout, run: &mut Run, name: &str) -> Effect {
    let Some(gate) = Gate::all(run.machine).into_iter().find(|gate| gate.name == name) else {
        return Effect::default();
    };
    let (mut effect, input) = (
        Effect { constant: gate.constant.map(Subject::of), stage: gate.stage.map(str::to_owned), ..Effect::default() },
        Input::Gate(gate.name),
    );
    let rows = &mut effect.rows;
    rows.add(Role::Definition, gate.site, gate.to_string());
    gate.constant
        .into_iter()
        .for_each(|constant| rows.add(Role::Definition, constant.site(), format!("named `{}` in Go", constant.name())));
    for read in run.record.uses_of(input).filter(|found| matches!(found.kind, UseKind::GateRead)) {
        let reader = run.record.symbol(read.context);
        let conditions = when(run.conditions.at(read.context).into_iter().filter(|fact| fact.input != input));
        rows.add(
            Role::Read,
            read.site,
            format!("in `{}`{conditions}", reader.map(|symbol| symbol.local_name()).unwrap_or_default()),
        );
        effect.readers.extend(reader.map(Subject::of));
        effect.is_reached = true;
    }
    effect.is_reached |= run.settings().iter().any(|setting| setting.trail.inputs().contains(&input));
    let verb = |facts: &BTreeSet<Fact>| {
        facts.iter().find(|fact| fact.input == input).map(|fact| if fact.is_on { "turns on" } else { "turns off" })
    };
    if let Some(verb) = verb(&run.requirements()) {
        rows.add(Role::Effect, run.controller.site, format!("{verb} the controller `{}`", run.controller.name));
        effect.is_reached = true;
    } else {
        for reconciler in &run.reconcilers {
            if let Some(verb) = verb(&run.conditions.at(reconciler.at.context)) {
                let site = reconciler.declaration.map_or(reconciler.at.site, |declaration| declaration.site());
                rows.add(
                    Role::Effect,
                    site,
                    format!("{verb} `{}` inside `{}`", reconciler.type_name(), run.controller.name),
                );
            }
        }
        guarded_code(run, input, rows);
    }
    if effect.is_reached || matches!(run.controller.start, Start::Process) {
        checkout.note(run.unresolved());
    }
    effect
}

/// For each test of the gate, what is called, registered or set on each side of it.
fn guarded_code<'a>(run: &Run<'_, 'a>, gate: Input<'a>, rows: &mut Rows) {
    let test_of = |context: Context<'a>| {
        Guard::chain(context.guards)
            .find_map(|guard| Some((guard.site, guard.facts.iter().find(|fact| fact.input == gate)?.is_on)))
    };
    let calls = run.record.calls.iter().filter_map(|call| {
        Some((test_of(call.context)?, call.callee.function().filter(|function| !function.is_literal())?))
    });
    let groups = calls.into_group_map().into_iter().sorted_by_key(|((site, is_on), _)| (site.cite(), !is_on));
    for ((site, is_on), functions) in groups {
        let names = some_of(functions.iter().map(|function| format!("`{}`", function.symbol.name())), 4);
        rows.add(Role::Effect, site, format!("when {}, calls {names}", if is_on { "on" } else { "off" }));
    }
    for &(At { context, site }, key) in &run.record.registrations {
        if test_of(context).is_some_and(|(_, is_on)| is_on) {
            rows.add(Role::Effect, site, format!("registers `{key}`"));
        }
    }
    for found in run.record.uses_of(gate) {
        if let UseKind::LibraryField(name) = found.kind {
            rows.add(Role::Effect, found.site, format!("sets a library's `{name}`"));
        }
    }
    for transfer in
        run.record.transfers.iter().filter(|transfer| transfer.step.copied == crate::program::Copied::Setting)
    {
        if let (StepKind::Field { name, .. }, true) = (transfer.step.kind, transfer.trail.inputs().contains(&gate)) {
            rows.add(Role::Effect, transfer.step.site, format!("sets `{name}`"));
        }
    }
}
