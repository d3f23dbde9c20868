//! What does a feature gate turn on?

use std::collections::BTreeSet;

use itertools::Itertools;

use super::map::{Map, MapBuilder, MapKind, Maps, Reach, Role};
use super::{Error, gates};
use crate::model::Checkout;
use crate::model::facts::details::{EffectsOf, GateEffect, GateEffects};
use crate::model::process::component::Component;
use crate::model::process::docs::FlagDocs;
use crate::model::survey::{Part, Survey, by_component};
use crate::source::Citation;
use crate::wording::folded_list;

/// `featuregate` names it.
const FLAG: &str = "feature-gates";

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>) -> Result<Maps, Error> {
    let survey = Survey::new(checkout.chosen(component)?);
    let (parts, _) = rayon::join(|| survey.details(checkout, &EffectsOf { gate: name }), || checkout.installs());
    if parts.is_empty() {
        let known =
            checkout.gates(&survey.components).into_iter().flat_map(|listing| listing.gates.entries).collect_vec();
        return Err(Error::unknown_name("gate", name, component, known.iter().map(|gate| gate.name.as_str()).sorted()));
    }
    checkout.note(parts.iter().flat_map(|part| part.found.gaps.iter().cloned()));

    let (reading, idle): (Vec<_>, Vec<_>) =
        by_component(&parts).partition(|parts| parts.iter().any(|part| !part.found.reads.is_empty()));
    let (shown, idle) = if reading.is_empty() { (&idle[..1], &idle[1..]) } else { (&reading[..], &idle[..]) };

    // They belong to no one component, so the first map has them.
    let mut mentions = unreached_mentions(checkout, &parts);
    mentions.retain(|at| component.is_none() || is_in_test(at));
    let mut maps: Vec<_> =
        shown.iter().map(|parts| map(checkout, parts, name, std::mem::take(&mut mentions))).try_collect()?;

    if !idle.is_empty() {
        let names = idle.iter().map(|parts| &parts[0].component).join(", ");
        maps[0].notes.push(format!("Also accepted, and not found to be read, by {names}."));
    }
    Ok(Maps::new(MapKind::Gate, maps, &[]))
}

/// The references to the gate's constant, outside its own file, that no part was seen to run.
fn unreached_mentions(checkout: &Checkout, parts: &[Part<GateEffects>]) -> Vec<Citation> {
    let Some(constant) = parts.iter().find_map(|part| part.found.constant.as_ref()) else { return Vec::new() };
    let reached: BTreeSet<_> = parts.iter().flat_map(|part| &part.found.reads).map(|read| &read.at).collect();

    let mut mentions = checkout.references_to(&constant.id);
    mentions.retain(|at| at.path() != constant.at.path() && !reached.contains(at));
    mentions
}

fn is_in_test(at: &Citation) -> bool {
    at.path().name().ends_with("_test.go")
}

fn map(checkout: &Checkout, parts: &[Part<GateEffects>], name: &str, mentions: Vec<Citation>) -> Result<Map, Error> {
    let component = checkout.component(&parts[0].component)?;
    let mut rows = MapBuilder::default();
    parts.iter().for_each(|part| add_part(&mut rows, part));

    if rows.has(Role::Read) {
        rows.reach = Reach::new(parts, |effects| effects.takes_effect);
    } else {
        rows.note("It accepts this gate, and no code that it runs was found to read it.");
    }

    let (in_tests, in_code): (Vec<_>, Vec<_>) = mentions.into_iter().partition(is_in_test);
    for at in in_code {
        rows.cite(Role::Read, at, "mentioned in code that no component was seen to run");
    }
    for at in in_tests.into_iter().unique_by(|at| at.path().clone()) {
        let role = if at.path().is_under(component.profile.e2e_folder) { Role::E2eTest } else { Role::UnitTest };
        rows.cite(role, at, "mentions the gate");
    }

    let reads = parts.iter().flat_map(|part| &part.found.reads);
    rows.add_unit_tests(
        checkout,
        &reads.filter_map(|read| read.function.clone()).unique().collect_vec(),
        Role::UnitTest,
    );

    let stage = parts.iter().find_map(|part| part.found.gate.as_ref()?.stage.as_deref());
    add_settings(&mut rows, checkout, component, name, stage);

    let gate = parts.iter().find_map(|part| part.found.gate.as_ref());
    rows.tell("Default", gates::on_or_off(gate.and_then(|gate| gate.default)));
    rows.tell("Stage", stage.unwrap_or_default());
    rows.tell_rows("Effects", Role::Effect, 4);
    rows.tell_rows("Set by", Role::Manifest, 3);
    Ok(rows.into_map(component, name))
}

fn add_part(rows: &mut MapBuilder, part: &Part<GateEffects>) {
    let GateEffects { gate, constant, reads, effects, .. } = &part.found;
    if let Some(gate) = gate {
        rows.cite(Role::Definition, gate.at.clone(), gates::summary(gate));
    }
    if let Some(constant) = constant {
        rows.cite(Role::Definition, constant.at.clone(), format!("named `{}` in Go", constant.name()));
    }

    for read in reads {
        let label = format!("in `{}`", read.function.iter().join(""));
        rows.cite_when(Role::Read, read.at.clone(), label, read.conditions.clone());
    }
    for (at, effect) in effects {
        rows.cite(Role::Effect, at.clone(), label(effect, part.controller.as_deref().unwrap_or_default()));
    }
}

fn label(effect: &GateEffect, controller: &str) -> String {
    let state = |is_on: &bool| gates::on_or_off(Some(*is_on));
    match effect {
        GateEffect::Controller { is_on } => format!("turns {} the controller `{controller}`", state(is_on)),
        GateEffect::Reconciler { is_on, name } => format!("turns {} `{name}` inside `{controller}`", state(is_on)),
        GateEffect::Calls { is_on, functions } => {
            format!("when {}, calls {}", state(is_on), folded_list(functions.iter().map(|name| format!("`{name}`")), 4))
        }
        GateEffect::Registers(key) => format!("registers `{key}`"),
        GateEffect::SetsLibraryField(name) => format!("sets a library's `{name}`"),
        GateEffect::SetsField(name) => format!("sets `{name}`"),
    }
}

/// Where manifests set the gate, by its name or by its stage, and where the generated docs list it.
fn add_settings(rows: &mut MapBuilder, checkout: &Checkout, component: &Component, name: &str, stage: Option<&str>) {
    let by_stage = stage.map(|stage| format!("All{stage}"));
    rows.add_arguments(checkout.installs(), component, |flag, value| {
        let entry = last_entry(value, name).or_else(|| last_entry(value, by_stage.as_ref()?));
        entry.filter(|_| flag == FLAG).map(|entry| format!("sets `{entry}`"))
    });
    checkout.note(checkout.installs().unreadable());

    if let Some(at) = FlagDocs::read(checkout.snapshot(), component).and_then(|docs| docs.line_that_lists(FLAG, name)) {
        rows.cite(Role::Docs, at, format!("--{FLAG} lists it"));
    }
}

fn last_entry<'v>(list: &'v str, gate: &str) -> Option<&'v str> {
    list.split(',').rfind(|entry| entry.split('=').next().map(str::trim) == Some(gate))
}
