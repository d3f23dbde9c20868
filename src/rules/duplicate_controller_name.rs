//! Two reconcilers of one component have the same runtime name. Without `Named`, that is the kind in lower case.
//!
//! Their logs and metrics merge, and controller-runtime refuses to start them from v0.19 on.
//!
//! Bad: two builders with `For(&Cargo{})` and no `Named`.
//!
//! Good: `Named(ControllerName)` with a name of its own in each.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::{Facts, ReconcilerFact};
use crate::model::survey::by_component;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(context.parts) {
        let by_name = parts.iter().flat_map(|part| named_reconcilers(&part.found)).into_group_map();
        let shared = by_name.into_iter().filter(|(_, same)| same.len() > 1);
        found.extend(shared.map(|(name, same)| finding(&parts[0].component, name, &same)));
    }
    found
}

fn named_reconcilers(facts: &Facts) -> impl Iterator<Item = (&str, &ReconcilerFact)> {
    let reconcilers = facts.reconcilers.iter().filter(|reconciler| reconciler.reconciles);
    let named = reconcilers.filter_map(|reconciler| Some((reconciler.runtime_name.as_deref()?, reconciler)));

    // One reconciler may be built in either arm of a branch.
    named.unique_by(|(name, reconciler)| (*name, reconciler.type_name()))
}

fn finding(component: &str, name: &str, same: &[&ReconcilerFact]) -> Finding {
    let types = and_list(same.iter().map(|reconciler| format!("`{}`", reconciler.type_name())));
    let message = format!("in {component}, {types} share the runtime name `{name}`. Give each its own with `Named`");

    Finding::new(Severity::Warning, Rule::DuplicateControllerName, same[0].at.clone(), message)
        .related_all(same.iter().map(|reconciler| (reconciler.type_name(), reconciler.at.clone())))
        .faults(same.iter().map(|reconciler| format!("{component} {name} {}", reconciler.type_name())))
}
