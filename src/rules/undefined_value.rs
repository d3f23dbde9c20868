//! A template reads a value that the chart's `values.yaml` does not have.
//!
//! It is always empty, unless users guess its name. This is a warning where a key of nearly that name exists, and
//! otherwise a note, since a value may be optional.
//!
//! Bad: `.Values.agent.shipname`, where `values.yaml` has `agent.shipName`.
//!
//! Good: the same spelling in both.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::{Node, ValuePath};
use crate::model::install::ChartValues;
use crate::source::Citation;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for values in context.installs.all.iter().filter_map(|install| install.values.as_ref()) {
        let missing = values
            .mentions
            .iter()
            .filter_map(|mention| Some((first_missing(&values.offered, &mention.path)?, &mention.at)));
        found.extend(missing.into_group_map().iter().map(|(path, places)| finding(values, path, places)));
    }
    found
}

fn finding(values: &ChartValues, path: &[&str], places: &[&Citation]) -> Finding {
    let meant = likely_meant(values, path);
    let (severity, advice) = match meant {
        Some((sibling, _)) => (Severity::Warning, format!("Did you mean `{sibling}`?")),
        None => (Severity::Note, "Add it there, or correct the name".to_owned()),
    };

    let fault = format!("a template reads `{}`, which values.yaml does not have", path.join("."));
    Finding::new(severity, Rule::UndefinedValue, places[0].clone(), format!("{fault}. {advice}"))
        .related_all(places.iter().map(|&at| ("also here", at.clone())))
        .related_all(meant.map(|(_, at)| ("what is offered", at.clone())))
        .faults([fault])
}

/// A key beside the missing one that is spelt almost like it, and that no template reads.
fn likely_meant<'v>(values: &'v ChartValues, path: &[&str]) -> Option<(&'v str, &'v Citation)> {
    let (key, parent) = path.split_last()?;
    let (sibling, field) = values.offered.fields(parent).find(|&(sibling, _)| {
        let own_path = [parent, &[sibling]].concat();
        strsim::damerau_levenshtein(&sibling.to_lowercase(), &key.to_lowercase()) <= 2
            && !values.mentions.iter().any(|mention| mention.path.keys().starts_with(&own_path))
    })?;
    Some((sibling, &field.key_at))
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
