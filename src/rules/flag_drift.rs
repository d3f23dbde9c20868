//! Some install methods pass a flag to a binary, and others do not.
//!
//! The same release then behaves differently by how it was installed. Methods often differ on purpose, so this is a
//! note. A chart that has the flag behind a value counts as passing it.
//!
//! Bad: `--hail-interval=10s` in `artifacts/deploy` alone.
//!
//! Good: the flag in every method, or a default in the code that needs no flag.

use itertools::Itertools;

use super::Facts;
use super::facts::drift::{Drift, Form, servers};
use crate::answer::{Finding, Severity};

pub const NAME: &str = "flag-drift";

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    for (binary, programs) in servers(&facts.routes) {
        let forms = programs.iter().map(|(route, program)| {
            let traits =
                program.arguments().map(|given| (format!("`--{}`", given.flag.replace('_', "-")), given.at.clone()));
            Form { route, at: program.binary.at.clone(), traits: traits.collect() }
        });
        // A command that is put together at install time has no flags to compare.
        let forms = forms.filter(|form| !form.traits.is_empty()).collect_vec();
        let in_templates = forms.iter().filter(|form| form.at.path().is_under("charts"));
        let templates = in_templates
            .filter_map(|form| Some((form.route, facts.checkout.snapshot().read(form.at.path())?.to_lowercase())))
            .collect_vec();
        let is_offered = |form: &Form, flag: &str| {
            let (flag, text) = (flag.trim_matches('`'), templates.iter().find(|(route, _)| *route == form.route));
            // A helper may print the flag, from a value that is named after it.
            let ways = [format!("{flag}="), format!(".{}", flag.replace('-', ""))];
            text.is_some_and(|(_, text)| ways.iter().any(|written| text.contains(written)))
        };
        found.extend(
            Drift::unless(&forms, is_offered)
                .iter()
                .map(|drift| drift.finding(Severity::Note, NAME, &binary, "is given")),
        );
    }
    found
}
