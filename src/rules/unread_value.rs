//! A chart offers a value that no template reads, or a user's Helm values or Karmada resource set one that nothing reads.
//!
//! Users set it, and nothing happens.
//!
//! Bad: `search.strategy` in `values.yaml`, and no `.Values.search.strategy` in any template.
//!
//! Good: a template that reads it, or no such value.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::{Node, Usage};
use crate::model::Checkout;
use crate::model::install::ChartValues;
use crate::source::{Citation, Snapshot, Unresolved};
use crate::supplied::values::HelmValues;
use crate::wording::{and_list, did_you_mean};

type Keys<'v> = Vec<&'v str>;

/// A value's dotted path, and its key in values.yaml.
type Offered = (String, Citation);

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for values in context.installs.all.iter().filter_map(|install| install.values.as_ref()) {
        let unread = unread_values(context.checkout.snapshot(), values);
        if !unread.is_empty() && context.may_call_absent(Rule::UnreadValue, "the chart", values.unread.as_ref()) {
            found.extend(unread.chunk_by(|a, b| a.0.split('.').next() == b.0.split('.').next()).map(finding));
        }
    }
    found
}

/// One for each key of a user's that no template reads.
pub fn in_supplied(checkout: &Checkout, chart: &ChartValues, given: &HelmValues) -> Vec<Finding> {
    let mut unread = unread_in(checkout.snapshot(), chart, &given.tree);
    unread.retain(|(_, input)| given.anchor_lines.binary_search(&input.line).is_err());

    if let Some(at) = chart.unread.as_ref().filter(|_| !unread.is_empty()) {
        checkout.note([Unresolved::new(at.clone(), "this is not rendered, so no value is called unread")]);
        return Vec::new();
    }
    unread.iter().map(|(path, input)| supplied_finding(&chart.offered, path).supplied(Some(input))).collect()
}

/// It stands at the key in values.yaml, or at the map that lacks it.
fn supplied_finding(offered: &Node<Citation>, path: &str) -> Finding {
    let (mut map, mut at, mut advice) = (offered, offered.at.path().at(0), String::new());
    for key in path.split('.') {
        let Some(field) = map.field(key) else {
            advice = did_you_mean(key, map.fields(&[]).map(|(known, _)| known));
            break;
        };
        (map, at) = (&field.value, field.key_at.clone());
    }

    let message = format!("no template reads `{path}`, so setting it does nothing. {advice}");
    Finding::new(Severity::Warning, Rule::UnreadValue, at, message.trim_end_matches([' ', '.']))
}

fn unread_values(snapshot: &Snapshot, values: &ChartValues) -> Vec<Offered> {
    let mut unread = unread_in(snapshot, values, &values.offered);
    if !unread.is_empty() {
        let text = snapshot.read(values.offered.at.path()).unwrap_or_default();
        unread.retain(|(_, at)| !defines_anchor(&text, at));
    }
    unread
}

fn unread_in<P: Clone>(snapshot: &Snapshot, values: &ChartValues, tree: &Node<P>) -> Vec<(String, P)> {
    let mut unread = Vec::new();
    ReadValues::by_templates(values).collect_unread(tree, &mut Vec::new(), &mut unread);
    unread.retain(|(path, _)| !values.dependencies.iter().any(|name| path.split('.').next() == Some(name)));
    if unread.is_empty() {
        return unread;
    }

    // The notes and generated CRDs are templates too, but are not parsed.
    let file = values.offered.at.path();
    let unparsed = snapshot
        .entries(&format!("{}/templates", file.folder()))
        .into_iter()
        .filter(|entry| entry.path.name().ends_with(".txt") || entry.path.name().contains("crd"))
        .filter_map(|entry| snapshot.read(&entry.path))
        .collect_vec();
    unread.retain(|(path, _)| !unparsed.iter().any(|text| text.contains(&format!(".Values.{path}"))));
    unread
}

/// Such a value is read through its aliases.
fn defines_anchor(text: &str, at: &Citation) -> bool {
    at.line().and_then(|line| text.lines().nth(line as usize - 1)).is_some_and(|line| line.contains(": &"))
}

/// For the values under one top-level key.
fn finding(unread: &[Offered]) -> Finding {
    let names = unread.iter().map(|(path, _)| format!("`{path}`")).collect_vec();
    let message = format!("no template reads {}, so setting it does nothing. Use it or remove it", and_list(&names));

    Finding::new(Severity::Warning, Rule::UnreadValue, unread[0].1.clone(), message)
        .related_all(unread.iter().cloned())
        .faults(names)
}

struct ReadValues<'v> {
    named: BTreeSet<Keys<'v>>,
    /// The maps of which every key counts as read.
    whole: BTreeSet<Keys<'v>>,
}

impl<'v> ReadValues<'v> {
    fn by_templates(values: &'v ChartValues) -> Self {
        let reads = || values.reads.iter().flat_map(|reads| reads.iter());
        let reached: BTreeSet<_> = reads().map(|read| (&read.at, &read.path)).collect();

        // What is done with a map in a branch that no rendering takes is not known.
        let unreached = values.mentions.iter().filter(|mention| !reached.contains(&(&mention.at, &mention.path)));
        let printed = reads().filter(|read| read.usage == Usage::Whole).map(|read| &read.path);
        let named = values.mentions.iter().map(|mention| &mention.path).chain(reads().map(|read| &read.path));

        Self {
            named: named.map(|path| path.keys()).collect(),
            whole: printed.chain(unreached.map(|mention| &mention.path)).map(|path| path.keys()).collect(),
        }
    }

    /// Whether a template names a path that starts with `keys`, and has at least `further` keys more.
    fn names_within(&self, keys: &Keys<'v>, further: usize) -> bool {
        let mut from_there = self.named.range(keys.clone()..);
        from_there.find(|named| named.len() >= keys.len() + further).is_some_and(|named| named.starts_with(keys))
    }

    fn collect_unread<P: Clone>(&self, map: &'v Node<P>, keys: &mut Keys<'v>, unread: &mut Vec<(String, P)>) {
        // A map of which no key is named is data, which may be used only when it is not empty.
        if self.whole.contains(keys) || !self.names_within(keys, 1) {
            return;
        }

        for (key, field) in map.fields(&[]) {
            keys.push(key);
            match self.names_within(keys, 0) {
                true => self.collect_unread(&field.value, keys, unread),
                // Charts that this one depends on read these.
                false if keys[0] == "global" => {}
                false => unread.push((keys.join("."), field.key_at.clone())),
            }
            keys.pop();
        }
    }
}
