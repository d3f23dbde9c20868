//! Install methods pass the same list flag with different entries.
//!
//! A controller, gate or admission plugin is then on under some methods only. That may be deliberate, so this is a
//! note.
//!
//! Bad: `--controllers=namespace,garbagecollector` in the chart, and `--controllers=namespace` in the operator.
//!
//! Good: the same entries in every method.

use itertools::Itertools;

use super::context::drift::{Drift, Form, servers};
use super::{Context, Finding, Rule, Severity};
use crate::model::process::argument::has_placeholder;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for (binary, programs) in servers(&context.routes) {
        let given = programs.iter().flat_map(|(route, program)| program.arguments().map(move |given| (*route, given)));
        // Addresses and paths differ by their nature.
        let names = given.filter(|(_, given)| {
            !has_placeholder(given.value) && !given.value.contains(':') && !given.value.starts_with('/')
        });
        for (flag, given) in names.into_group_map_by(|(_, given)| given.flag) {
            if !given.iter().any(|(_, given)| given.value.contains([',', '='])) {
                continue;
            }
            let forms = given.chunk_by(|a, b| a.0 == b.0).map(|mentions| {
                let entries = mentions.iter().flat_map(|(_, given)| {
                    given
                        .value
                        .split(',')
                        .filter(|entry| !entry.is_empty())
                        .map(|entry| (format!("`{entry}`"), given.at.clone()))
                });
                let (route, first) = (mentions[0].0, &mentions[0].1);
                let unread =
                    programs.iter().find(|(own, _)| *own == route).and_then(|(_, program)| program.unread_arguments());
                Form { route, at: first.at.clone(), traits: entries.collect(), unread }
            });
            let subject = format!("`--{flag}` of {binary}");
            found.extend(
                Drift::among(context, Rule::ListDrift, &forms.collect_vec())
                    .iter()
                    .map(|drift| drift.finding(Severity::Note, Rule::ListDrift, &subject, "lists")),
            );
        }
    }
    found
}
