//! A chart's `values.yaml` offers a value that no template reads.
//!
//! Users set it, and nothing happens.
//!
//! Bad: `search.strategy` in `values.yaml`, and no `.Values.search.strategy` in any template.
//!
//! Good: a template that reads it, or no such value.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Context, Finding, Rule, Severity};
use crate::manifest::{Node, Usage};
use crate::model::install::ChartValues;
use crate::source::Citation;
use crate::wording::and_list;

type Keys<'v> = Vec<&'v str>;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for values in context.installs.all.iter().filter_map(|install| install.values.as_ref()) {
        let mut unread = Vec::new();
        Reads::of(values).collect_unread(&values.offered, &mut Vec::new(), &mut unread);
        let (snapshot, file) = (context.checkout.snapshot(), values.offered.at.path());
        // The notes and generated CRDs are templates too, but are not parsed.
        let templates = snapshot.entries(&format!("{}/templates", file.folder())).into_iter().map(|entry| entry.path);
        let unparsed = templates
            .filter(|path| !unread.is_empty() && (path.name().ends_with(".txt") || path.name().contains("crd")));
        let unparsed = unparsed.filter_map(|path| snapshot.read(&path)).collect_vec();
        let text = snapshot.read(file).unwrap_or_default();
        let is_anchor = |at: &Citation| {
            at.line().and_then(|line| text.lines().nth(line as usize - 1)).is_some_and(|line| line.contains(": &"))
        };
        unread.retain(|(path, at)| {
            !is_anchor(at) && !unparsed.iter().any(|text| text.contains(&format!(".Values.{path}")))
        });
        if unread.is_empty() || !context.may_call_absent(Rule::UnreadValue, "the chart", values.unread.as_ref()) {
            continue;
        }

        let section = |path: &str| path.split('.').next().map(str::to_owned);
        for same in unread.chunk_by(|a, b| section(&a.0) == section(&b.0)) {
            let names = || same.iter().map(|(path, _)| format!("`{path}`"));
            let message =
                format!("no template reads {}, so setting it does nothing. Use it or remove it", and_list(names()));
            let finding = Finding::new(Severity::Warning, Rule::UnreadValue, same[0].1.clone(), message);
            found.push(finding.related_all(same.iter().cloned()).faults(names()));
        }
    }
    found
}

struct Reads<'v> {
    named: BTreeSet<Keys<'v>>,
    /// The maps of which every key counts as read.
    whole: BTreeSet<Keys<'v>>,
}

impl<'v> Reads<'v> {
    fn of(values: &'v ChartValues) -> Self {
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

    fn collect_unread(&self, map: &'v Node<Citation>, keys: &mut Keys<'v>, unread: &mut Vec<(String, Citation)>) {
        let is_named_within = |keys: &Keys<'v>, skipped| {
            self.named
                .range(keys.clone()..)
                .filter(|named| named.len() >= keys.len() + skipped)
                .take(1)
                .any(|named| named.starts_with(keys))
        };
        // A map of which no key is named is data, which may be used only when it is not empty.
        if self.whole.contains(keys) || !is_named_within(keys, 1) {
            return;
        }
        for (key, field) in map.fields(&[]) {
            keys.push(key);
            match is_named_within(keys, 0) {
                true => self.collect_unread(&field.value, keys, unread),
                // Charts that this one depends on read these.
                false if keys[0] == "global" => {}
                false => unread.push((keys.join("."), field.key_at.clone())),
            }
            keys.pop();
        }
    }
}
