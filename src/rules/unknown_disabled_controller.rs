//! The set of controllers that are off by default has a name that is not registered.
//!
//! The controller that was meant runs by default.
//!
//! Bad: `sets.New("beacons")`, where the registry has `beacon`.
//!
//! Good: the registry's key.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::Facts;
use crate::model::survey::Part;
use crate::wording::did_you_mean;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(None, in_component)
}

fn in_component(parts: &[Part<Facts>]) -> Vec<Finding> {
    let known =
        parts.iter().filter(|part| part.is_registered).filter_map(|part| part.controller.as_deref()).collect_vec();
    let is_known = |name: &String| known.contains(&name.as_str());

    // The set that is meant is the one which the dispatcher asks about controllers.
    let sets = parts.iter().flat_map(|part| &part.found.hazards.name_sets).filter(|set| set.asked.iter().any(is_known));

    let mut found = Vec::new();
    for (name, at) in sets.flat_map(|set| &set.entries).filter(|(name, _)| !name.is_empty() && !is_known(name)) {
        let fault = format!("{} has `{name}` off by default, but registers no such controller", parts[0].component);
        let message = format!("{fault}. {}Correct or remove it", did_you_mean(name, known.iter().copied()));
        found.push(Finding::new(Severity::Error, Rule::UnknownDisabledController, at.clone(), message).faults([fault]));
    }
    found
}
