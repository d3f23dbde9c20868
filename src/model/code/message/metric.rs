//! The definition of a metric, from the name of one of its series.

use std::cmp::Reverse;

use itertools::Itertools;

use super::holders::Holders;
use super::literal::{Literals, Source};
use super::{Emitter, Fit};
use crate::model::controller::metric::Metric;
use crate::program::{Machine, Resolver, Symbol, Unit};

/// A metric's name is put together from parts, and Prometheus adds suffixes and labels to it. The last part finds the
/// candidates, and the whole name decides among them.
pub fn emitters<'a>(literals: &Literals<'a>, names: &Resolver<'a>, message: &str) -> Vec<Emitter> {
    let series = message.split(['{', ' ']).next().unwrap_or_default();
    let bare = ["_bucket", "_sum", "_count"].iter().find_map(|suffix| series.strip_suffix(suffix));
    let wanted = [series].into_iter().chain(bare).collect_vec();

    let endings = wanted.iter().flat_map(|name| endings(name)).filter(|ending| ending.contains('_'));
    for ending in endings.sorted_by_key(|ending| Reverse(ending.len())) {
        let sources = literals.sources_of(ending, may_define_metrics).into_iter().filter(|source| source.is_whole);
        let found = sources.flat_map(|source| definition_and_uses(names, &source, &wanted)).collect_vec();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

fn endings(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.match_indices('_').map(|(index, _)| &name[index + 1..]))
}

fn may_define_metrics(unit: Unit) -> bool {
    unit.file.go.import_text().any(|text| text.contains("prometheus") || text.contains("/metrics\""))
}

/// Nothing where `source` is known to be a part of another name.
fn definition_and_uses<'a>(names: &Resolver<'a>, source: &Source<'a>, wanted: &[&str]) -> Vec<Emitter> {
    let holders = Holders::follow(names, source);
    let defined = defined_names(names, &holders.symbols);

    let is_wanted = defined.iter().chain([&source.text]).any(|name| wanted.contains(&name.as_str()));
    let fit = match is_wanted {
        true => Fit::Whole,
        false if defined.is_empty() => Fit::Part,
        false => return Vec::new(),
    };
    [Emitter { fit, ..source.into() }].into_iter().chain(holders.uses).collect()
}

fn defined_names(names: &Resolver, variables: &[Symbol]) -> Vec<String> {
    let arena = bumpalo::Bump::new();
    let mut machine = Machine::new(names.program, &arena);
    variables.iter().filter_map(|variable| Metric::of(machine.value_of(*variable))?.name(&machine)).collect()
}
