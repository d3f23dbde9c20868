//! Where is a metric defined, who writes it, and which binaries expose it?

mod choice;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::Error;
use super::graph::NodeKind;
use super::map::{Map, MapBuilder, MapKind, Maps, Role};
use super::uses::USERS_IN_SUMMARY;
use crate::model::Checkout;
use crate::model::facts::details::{MetricDefinition, MetricUse, MetricUses, MetricWriter};
use crate::model::facts::{FactKind, Facts};
use crate::model::survey::{Part, Survey, by_component};
use crate::model::testing::Clue;
use crate::source::{Citation, Unresolved};
use crate::wording::{and_list, folded_list};

type MetricPart = Part<(Facts, Vec<MetricUse>)>;

/// Stands for the component of a metric that none uses.
const NO_COMPONENT: &str = "no component";

pub fn answer(checkout: &Checkout, pasted: &str, component: Option<&str>) -> Result<Maps, Error> {
    let survey = Survey::new(checkout.chosen(component)?);
    let (parts, declared) = rayon::join(|| survey.facts_and(checkout, &MetricUses), || MetricDefinition::all(checkout));

    let used = parts.iter().flat_map(|part| &part.found.1).map(|found| &found.definition);
    let known = used.chain(&declared).collect_vec();
    let name = choice::choose(pasted, component, &known).inspect_err(|_| note_unnamed(checkout, &known))?;
    let definitions = known.into_iter().filter(|one| one.name.as_deref() == Some(name)).collect_vec();

    // They belong to no one component, so the first map has them.
    let mut mentions = other_mentions(checkout, &definitions, &parts);
    let mut maps = Vec::new();
    for parts in by_component(&parts) {
        maps.extend(map(checkout, parts, name, &mut mentions)?);
    }

    if maps.is_empty() {
        let mut rows = MapBuilder::default();
        definitions.iter().for_each(|one| add_definition(&mut rows, one));
        add_mentions(&mut rows, &mut mentions);

        let users = component.map_or("No component was".to_owned(), |name| format!("`{name}` was not"));
        rows.note(format!("{users} found to write or register it."));
        checkout.note(parts.iter().flat_map(|part| part.found.0.gaps.iter().cloned()));
        maps.push(Map { component: Some(NO_COMPONENT.to_owned()), ..rows.into_shared_map(name) });
    }
    Ok(Maps::new(MapKind::Metric, maps, &[]))
}

fn note_unnamed(checkout: &Checkout, known: &[&MetricDefinition]) {
    let unnamed = known.iter().filter(|definition| definition.name.is_none());
    checkout.note(unnamed.map(|one| Unresolved::new(one.at.clone(), "the name of this metric is not known")));
}

/// Where code names the metric's variable and was not seen to write or list it, as when it goes through a channel.
fn other_mentions(checkout: &Checkout, definitions: &[&MetricDefinition], parts: &[MetricPart]) -> Vec<Citation> {
    let mut explained = BTreeSet::new();
    for found in parts.iter().flat_map(|part| &part.found.1) {
        explained.extend(found.writes.iter().map(|writer| &writer.at).chain(&found.registration));
        explained.extend(found.lists.iter().map(|(at, _)| at));
    }

    let variables = definitions.iter().filter_map(|definition| Some(&definition.variable.as_ref()?.id)).unique();
    let mentions = variables.flat_map(|variable| checkout.references_to(variable));
    mentions.filter(|at| !explained.contains(at) && !at.path().name().ends_with("_test.go")).collect()
}

fn add_mentions(rows: &mut MapBuilder, mentions: &mut Vec<Citation>) {
    mentions.drain(..).for_each(|at| rows.cite(Role::Use, at, "names its variable"));
}

/// `None` for a component that has nothing to do with the metric.
fn map(
    checkout: &Checkout,
    parts: &[MetricPart],
    name: &str,
    mentions: &mut Vec<Citation>,
) -> Result<Option<Map>, Error> {
    let uses = parts.iter().flat_map(|part| part.found.1.iter().map(move |found| (part, found)));
    let uses = uses.filter(|(_, found)| found.definition.name.as_deref() == Some(name)).collect_vec();
    if uses.is_empty() {
        return Ok(None);
    }
    checkout.note(uses.iter().flat_map(|(part, _)| part.found.0.gaps.iter().cloned()));

    let (component, mut rows) = (checkout.component(&parts[0].component)?, MapBuilder::default());
    for (_, found) in &uses {
        add_definition(&mut rows, &found.definition);
        add_registration(&mut rows, found);
        if found.definition.labels.is_none() {
            checkout.note([Unresolved::new(found.definition.at.clone(), "the labels of this metric are not known")]);
        }
    }
    if !rows.has(Role::Registration) {
        note_unregistered(&mut rows, checkout, parts);
    }

    let writers = uses.iter().flat_map(|(part, found)| found.writes.iter().map(move |writer| (*part, writer)));
    let writers = writers.collect_vec();
    add_writers(&mut rows, &writers);
    add_mentions(&mut rows, mentions);

    let functions = writers.iter().filter_map(|(_, writer)| Some(writer.function.as_ref()?.id.clone()));
    rows.add_unit_tests(checkout, &functions.unique().collect_vec(), Role::UnitTest);
    rows.add_specs(checkout, component, &[Clue::Metric(name.to_owned())], &[]);
    Ok(Some(rows.into_map(component, name)))
}

fn add_definition(rows: &mut MapBuilder, definition: &MetricDefinition) {
    let MetricDefinition { kind, help, labels, variable, at, .. } = definition;
    let variable = variable.as_ref().map(|variable| format!(" `{}`", variable.name())).unwrap_or_default();
    let labels = match labels.as_deref() {
        None => "labels that are not known".to_owned(),
        Some([]) => "no variable labels".to_owned(),
        Some([label]) => format!("the label `{label}`"),
        Some(labels) => format!("the labels {}", and_list(labels.iter().map(|label| format!("`{label}`")))),
    };
    rows.cite(Role::Definition, at.clone(), format!("the {kind}{variable}, with {labels}"));
    rows.tell("Type", format!("{kind}, with {labels}"));
    rows.tell_place("Defined", at);

    let help = help.as_ref().map(|help| format!("Its help: {}", help.split_whitespace().join(" ")));
    if let Some(help) = help.filter(|help| !rows.notes.contains(help)) {
        rows.note(help);
    }
}

fn add_registration(rows: &mut MapBuilder, found: &MetricUse) {
    for (at, holder) in &found.lists {
        rows.cite(Role::Registration, at.clone(), format!("listed in `{}`", holder.local_name()));
    }
    if let Some(at) = &found.registration {
        rows.cite(Role::Registration, at.clone(), "registered");
    }
}

fn note_unregistered(rows: &mut MapBuilder, checkout: &Checkout, parts: &[MetricPart]) {
    let mut facts = parts.iter().map(|part| &part.found.0);
    match facts.find_map(|facts| facts.blind_spot(FactKind::MetricRegistration).or(facts.gaps.first())) {
        Some(gap) => {
            rows.note("It was not found to be registered, but not all code could be followed.");
            checkout.note([gap.clone()]);
        }
        None => rows.note("This component does not register it, so its endpoint lacks it."),
    }
}

/// The calls of the library first, then the lines that lead to them.
fn add_writers(rows: &mut MapBuilder, writers: &[(&MetricPart, &MetricWriter)]) {
    let mut owners_by_row: BTreeMap<(bool, &Citation, String), Vec<&str>> = BTreeMap::new();
    for (part, MetricWriter { method, at, function, callers }) in writers {
        let owner = part.controller.as_deref().unwrap_or(&part.component);
        let function = function.as_ref().map_or("a function".to_owned(), |one| format!("`{}`", one.local_name()));

        owners_by_row.entry((false, at, format!("`{method}` in {function}"))).or_default().push(owner);
        for caller in callers {
            owners_by_row.entry((true, caller, format!("leads to {function}"))).or_default().push(owner);
        }

        let node = NodeKind::Controller.node(owner).with([method]);
        rows.leading_in.push(vec![node.at(callers.last().unwrap_or(at).clone())]);
    }

    rows.tell("Written by", folded_list(owners_by_row.values().flatten(), USERS_IN_SUMMARY));
    for ((_, at, what), owners) in owners_by_row {
        let owners = and_list(owners.iter().map(|owner| format!("`{owner}`")));
        rows.cite(Role::Writer, at.clone(), format!("{what}, for {owners}"));
    }
    if writers.is_empty() {
        rows.note("No code of this component was found to write it.");
    }
}
