//! A controller is registered under one name in two binaries, and needs different feature gates in each.
//!
//! It then runs for Push clusters and not for Pull clusters, or the other way round.
//!
//! Bad: the controller-manager's initializer tests `StormWatch`, and the agent's tests `FastLane` or nothing.
//!
//! Good: the same test in both.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::{Facts, Requirement};
use crate::model::survey::Part;
use crate::source::Citation;
use crate::wording::when;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let registered = context.parts.iter().filter(|part| part.is_registered);
    let by_name = registered.filter_map(|part| Some((part.controller.as_deref()?, part))).into_group_map();

    let differing = by_name.into_iter().filter(|(_, twins)| !twins.iter().map(|part| gates(part)).all_equal());
    differing.map(|(name, twins)| finding(name, &twins)).collect()
}

fn gates(part: &Part<Facts>) -> Vec<&Requirement> {
    part.found.start.needs.iter().filter(|need| need.input.gate().is_some()).collect()
}

fn place(part: &Part<Facts>) -> Citation {
    let start = &part.found.start;
    start.initializer().map_or(&start.at, |initializer| &initializer.at).clone()
}

fn finding(name: &str, twins: &[&Part<Facts>]) -> Finding {
    let ways = twins.iter().map(|part| match gates(part) {
        gates if gates.is_empty() => format!("in {} whatever the gates", part.component),
        gates => format!("in {}{}", part.component, when(gates)),
    });
    let message = format!("`{name}` starts {}. Gate it alike in both", ways.format(", and "));

    Finding::new(Severity::Warning, Rule::GateDrift, place(twins[0]), message)
        .related_all(twins.iter().map(|part| (&part.component, place(part))))
}
