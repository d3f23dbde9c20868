//! Install methods pass the same list flag with different entries.
//!
//! A controller, gate or admission plugin is then on under some methods only. That may be deliberate, so this is a
//! note.
//!
//! Bad: `--controllers=namespace,garbagecollector` in the chart, and `--controllers=namespace` in the operator.
//!
//! Good: the same entries in every method.

use itertools::Itertools;

use super::context::drift::{Drift, RouteForm, servers};
use super::context::route::{InstalledProgram, LongFlag};
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::process::argument::has_placeholder;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for (binary, programs) in servers(&context.routes) {
        let mentions = programs.iter().flat_map(|(_, program)| comparable_flags(program));
        let lists = mentions.filter(|given| given.value.contains([',', '='])).map(|given| given.flag).unique();

        for flag in lists {
            let forms = programs.iter().filter_map(|(route, program)| form(route, program, flag)).collect_vec();
            let (drifts, subject) = (Drift::among(context, Rule::ListDrift, &forms), format!("`--{flag}` of {binary}"));
            found.extend(drifts.iter().map(|drift| drift.finding(Severity::Note, &subject, "lists")));
        }
    }
    found
}

/// Addresses and paths differ by their nature.
fn comparable_flags<'p>(program: &'p InstalledProgram) -> impl Iterator<Item = LongFlag<'p>> {
    program
        .arguments()
        .filter(|LongFlag { value, .. }| !has_placeholder(value) && !value.contains(':') && !value.starts_with('/'))
}

/// `None` for a program that is not given the flag.
fn form<'r>(route: &'r str, program: &'r InstalledProgram, flag: &str) -> Option<RouteForm<'r>> {
    let mentions = comparable_flags(program).filter(|given| given.flag == flag).collect_vec();
    let at = mentions.first()?.at.clone();

    let entries = mentions.iter().flat_map(|given| given.value.split(',').map(|entry| (entry, given.at)));
    let traits = entries.filter(|(entry, _)| !entry.is_empty()).map(|(entry, at)| (format!("`{entry}`"), at.clone()));
    Some(RouteForm { route, at, traits: traits.collect(), unread: program.unread_arguments() })
}
