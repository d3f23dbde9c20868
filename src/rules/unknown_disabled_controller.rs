//! The set of controllers that are off by default has a name that is not registered.
//!
//! The controller that was meant runs by default.
//!
//! Bad: `sets.New("beacons")`, where the registry has `beacon`.
//!
//! Good: the registry's key.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::run::Run;
use crate::model::survey::Part;
use crate::source::Citation;
use crate::wording::did_you_mean;

/// A set that is written in the command, and the names that it is asked about.
#[derive(Serialize, Deserialize)]
pub struct NameSet {
    asked: Vec<String>,
    entries: Vec<(String, Citation)>,
}

pub fn gather(run: &Run) -> Vec<NameSet> {
    let lookups = run.record.library_calls.iter().map(|call| call.term).filter(|term| term.name == "Has");
    let by_place = lookups.filter(|_| !run.record.held.is_empty()).into_group_map_by(|term| term.site);
    let sets = by_place.into_values().filter_map(|terms| {
        let entries = run.machine.items(terms[0].receiver?).iter().filter(|entry| run.component.holds(entry.site));
        Some(NameSet {
            asked: terms.iter().filter_map(|term| Some(term.arg(0).as_str()?.to_owned())).collect(),
            entries: entries.filter_map(|entry| Some((entry.key?.as_str()?.to_owned(), entry.site.cite()))).collect(),
        })
    });
    sets.collect()
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Anything, in_component)
}

fn in_component(parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let mut found = Vec::new();
    let known =
        parts.iter().filter(|part| part.is_registered).filter_map(|part| part.controller.as_deref()).collect_vec();
    let is_known = |name: &String| known.contains(&name.as_str());
    let sets = parts.iter().flat_map(|part| &part.found.name_sets).filter(|set| set.asked.iter().any(is_known));
    for (name, at) in sets.flat_map(|set| &set.entries).filter(|(name, _)| !name.is_empty() && !is_known(name)) {
        let fault = format!("{} has `{name}` off by default, but registers no such controller", parts[0].component);
        let message = format!("{fault}. {}Correct or remove it", did_you_mean(name, known.iter().copied()));
        found.push(Finding::new(Severity::Error, Rule::UnknownDisabledController, at.clone(), message).faults([fault]));
    }
    found
}
