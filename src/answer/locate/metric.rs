//! The definition of a metric, from the name of one of its series.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Holders, Kind, Match};
use crate::golang::{DeclKind, ExprKind};
use crate::model::code::message::{Literals, Source};
use crate::model::controller::metric::Metric;
use crate::program::{Form, Machine, Resolver, Symbol, Type, Unit};

/// A metric's name is put together from parts, and Prometheus adds suffixes and labels to it. The last part finds the
/// candidates, and the whole name decides among them.
pub fn matches<'a>(literals: &Literals<'a>, names: &Resolver<'a>, message: &str) -> Vec<Match> {
    let series = message.split(['{', ' ']).next().unwrap_or_default();
    let bare = ["_bucket", "_sum", "_count"].iter().find_map(|suffix| series.strip_suffix(suffix));
    let wanted = [series].into_iter().chain(bare).collect_vec();

    let endings = wanted.iter().flat_map(|name| endings(name)).filter(|ending| ending.contains('_'));
    let of_ending = |ending| {
        let sources = literals.sources_of(ending, may_define_metrics).into_iter().filter(|source| source.is_whole);
        sources.flat_map(|source| definition_and_uses(names, &source, &wanted)).collect_vec()
    };
    endings
        .sorted_by_key(|ending| Reverse(ending.len()))
        .map(of_ending)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn endings(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.match_indices('_').map(|(index, _)| &name[index + 1..]))
}

fn may_define_metrics(unit: Unit) -> bool {
    unit.file.go.import_text().any(|text| text.contains("prometheus") || text.contains("/metrics\""))
}

/// Nothing where `source` is known to be a part of another name.
fn definition_and_uses<'a>(names: &Resolver<'a>, source: &Source<'a>, wanted: &[&str]) -> Vec<Match> {
    let holders = Holders::of(names, source);
    let defined = defined_names(names, &holders.symbols);

    let is_wanted = defined.iter().chain([&source.text]).any(|name| wanted.contains(&name.as_str()));
    let kind = match is_wanted {
        true => Kind::Whole,
        false if defined.is_empty() => Kind::Part,
        false => return Vec::new(),
    };
    [Match { kind, ..Match::of(source) }].into_iter().chain(holders.uses).collect()
}

fn defined_names(names: &Resolver, variables: &[Symbol]) -> Vec<String> {
    let arena = bumpalo::Bump::new();
    let mut machine = Machine::new(names.program, &arena);
    variables.iter().filter_map(|variable| Metric::of(machine.value_of(*variable))?.name(&machine)).collect()
}

/// Whether it is or returns a list of metrics, which is only there to register them.
pub fn lists_collectors<'a>(names: &Resolver<'a>, symbol: Symbol<'a>) -> bool {
    let written = match &symbol.decl.kind {
        DeclKind::Func { func, .. } => func.signature.results.first().map(|result| &*result.ty),
        DeclKind::Value { value: Some(value), .. } => match &value.kind {
            ExprKind::Composite { ty, .. } => ty.as_deref(),
            _ => None,
        },
        _ => None,
    };
    let Some(Form::List(element)) = written.map(|ty| names.underlying(Type::Written(ty, symbol.unit))) else {
        return false;
    };
    matches!(
        names.type_name(element),
        Some(
            ("github.com/prometheus/client_golang/prometheus", "Collector")
                | ("k8s.io/component-base/metrics", "Registerable")
        )
    )
}
