//! A template reads a value that the chart's `values.yaml` does not have.
//!
//! It is always empty, unless users guess its name. This is a warning where a key of nearly that name exists, and
//! otherwise a note, since a value may be optional.
//!
//! Bad: `.Values.agent.shipname`, where `values.yaml` has `agent.shipName`.
//!
//! Good: the same spelling in both.

use itertools::Itertools;

use super::{Context, Finding, Rule, Severity};
use crate::manifest::{Node, ValuePath};
use crate::source::Citation;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for values in context.installs.all.iter().filter_map(|install| install.values.as_ref()) {
        let missing = values
            .mentions
            .iter()
            .filter_map(|mention| Some((first_missing(&values.offered, &mention.path)?, &mention.at)));
        for (path, places) in missing.into_group_map() {
            let Some((key, parent)) = path.split_last() else { continue };
            let is_read = |sibling: &str| {
                values.mentions.iter().any(|mention| mention.path.keys().starts_with(&[parent, &[sibling]].concat()))
            };
            let is_near =
                |sibling: &str| strsim::damerau_levenshtein(&sibling.to_lowercase(), &key.to_lowercase()) <= 2;
            let meant = values.offered.fields(parent).find(|(sibling, _)| is_near(sibling) && !is_read(sibling));
            let fault = format!("a template reads `{}`, which values.yaml does not have", path.join("."));
            let (severity, advice) = match meant {
                Some((sibling, _)) => (Severity::Warning, format!("Did you mean `{sibling}`?")),
                None => (Severity::Note, "Add it there, or correct the name".to_owned()),
            };
            let finding = Finding::new(severity, Rule::UndefinedValue, places[0].clone(), format!("{fault}. {advice}"));
            let others = places.into_iter().map(|at| ("also here", at.clone()));
            let offered = meant.map(|(_, field)| ("what is offered", field.key_at.clone()));
            found.push(finding.related_all(others.chain(offered)).faults([fault]));
        }
    }
    found
}

/// The keys up to the first that a map lacks. An empty map is there for users to fill, so it lacks none.
fn first_missing<'p>(values: &Node<Citation>, path: &'p ValuePath) -> Option<Vec<&'p str>> {
    let (mut node, keys) = (values, path.keys());
    for (index, key) in keys.iter().enumerate() {
        node.fields(&[]).next()?;
        let Some(field) = node.field(key) else { return (keys[0] != "global").then(|| keys[..=index].to_vec()) };
        node = &field.value;
    }
    None
}
