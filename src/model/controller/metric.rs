//! Prometheus metrics: where they are defined, written and registered.

use std::hash::{Hash, Hasher};
use std::ptr;

use itertools::Itertools;

use crate::program::{At, CallGraph, LibraryCall, Machine, Record, Shape, Site, Term, Value};

#[derive(Clone, Copy)]
pub struct Metric<'a> {
    /// The call of its constructor.
    term: &'a Term<'a>,
}

const KINDS: [&str; 4] = ["Counter", "Gauge", "Histogram", "Summary"];
const WRITING_METHODS: [&str; 10] = [
    "Inc",
    "Dec",
    "Add",
    "Sub",
    "Set",
    "SetToCurrentTime",
    "Observe",
    "Delete",
    "DeleteLabelValues",
    "DeletePartialMatch",
];

/// Two are the same if one call made them.
impl PartialEq for Metric<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.term, other.term)
    }
}

impl Eq for Metric<'_> {}

impl Hash for Metric<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.term, state);
    }
}

impl<'a> Metric<'a> {
    /// The metric that a value is, or is a child of.
    pub fn of(value: Value<'a>) -> Option<Self> {
        let term = value
            .term()?
            .chain()
            .find(|term| term.name.starts_with("New") && KINDS.iter().any(|kind| term.name.contains(kind)))?;
        (term.package.contains("prometheus") || term.package == "k8s.io/component-base/metrics")
            .then_some(Self { term })
    }

    pub fn site(self) -> Site<'a> {
        self.term.site
    }

    /// As Prometheus joins it. `None` if a part is not known.
    pub fn name(self, machine: &Machine<'a>) -> Option<String> {
        let options = machine.pointee(self.term.arg(0));
        let parts = ["Namespace", "Subsystem", "Name"].into_iter().filter_map(|part| options.field(part));
        Some(
            parts.map(Value::as_str).collect::<Option<Vec<_>>>()?.into_iter().filter(|part| !part.is_empty()).join("_"),
        )
    }

    /// Whether a value is this metric itself, and no child of it.
    pub fn is(self, value: Value<'a>) -> bool {
        value.term().is_some_and(|term| ptr::eq(term, self.term))
    }

    /// `Counter`, `Gauge`, `Histogram` or `Summary`.
    pub fn kind(self) -> &'static str {
        KINDS.into_iter().find(|kind| self.term.name.contains(kind)).unwrap_or_default()
    }

    /// A text among its options, such as `Help`.
    pub fn option(self, machine: &Machine<'a>, name: &str) -> Option<&'a str> {
        machine.pointee(self.term.arg(0)).field(name)?.as_str()
    }

    /// The labels that each write gives values to. `None` unless all are known.
    pub fn labels(self) -> Option<Vec<&'a str>> {
        if !self.term.name.ends_with("Vec") {
            return Some(Vec::new());
        }
        self.term.arg(1).exact_elements()?.map(Value::as_str).collect()
    }

    /// Each call in a record that writes a metric.
    pub fn writes<'r>(record: &'r Record<'a>) -> impl Iterator<Item = (Self, &'r LibraryCall<'a>)> {
        let calls = record.library_calls.iter().filter(|call| WRITING_METHODS.contains(&call.term.name));
        calls.filter_map(|call| Some((Self::of(call.term.receiver?)?, call)))
    }

    /// The last places outside the file that defines it, on the ways to `at`.
    pub fn callers_outside(self, graph: &CallGraph<'_, 'a>, at: At<'a>) -> Vec<At<'a>> {
        graph.last_places(at, |symbol| !ptr::eq(symbol.unit.file, self.site().file))
    }

    /// Each metric that a record writes, with the places that do it. A helper that stands beside the metric's
    /// definition says little, so its callers are taken instead.
    pub fn written_in(record: &Record<'a>, graph: &CallGraph<'_, 'a>) -> Vec<(Self, At<'a>)> {
        let mut found = Vec::new();
        for (metric, call) in Self::writes(record) {
            let outside = metric.callers_outside(graph, call.at());
            found.extend(if outside.is_empty() { vec![call.at()] } else { outside }.into_iter().map(|at| (metric, at)));
        }
        found.into_iter().unique_by(|(metric, at)| (metric.site(), at.site)).collect()
    }

    /// The metrics that a library call registers.
    pub fn registered_by(term: &Term<'a>) -> impl Iterator<Item = Self> {
        let args = term.args.filter(|_| matches!(term.name, "MustRegister" | "RawMustRegister" | "Register"));
        args.unwrap_or_default().iter().filter_map(|arg| Self::of(*arg))
    }

    /// Whether a library call registers something that may be any metric.
    pub fn may_be_registered_by(term: &Term<'a>) -> bool {
        let is_a_collector = |made: &Term| {
            made.args.is_some() && ["prometheus", "metrics"].iter().any(|word| made.package.contains(word))
        };
        let is_unknown = |arg: &Value| {
            matches!(arg.shape, Shape::Unknown | Shape::OneOf(_))
                || arg.term().is_some_and(|term| !is_a_collector(term.root()))
        };
        term.name == "MustRegister" && term.args.unwrap_or_default().iter().any(is_unknown)
    }

    /// The first of `calls` that registers it.
    pub fn registration(self, mut calls: impl Iterator<Item = &'a Term<'a>>) -> Option<Site<'a>> {
        let takes_it = |term: &&Term<'a>| Self::registered_by(term).contains(&self);
        let registers_itself = self.term.package.ends_with("promauto");
        registers_itself.then_some(self.site()).or_else(|| calls.find(takes_it).map(|term| term.site))
    }
}
