//! Calls that give a metric other labels than it was defined with.

use std::ptr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::metric::Metric;
use crate::model::controller::run::Run;
use crate::program::{Term, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct WrongLabels {
    /// `None` if a part of it is not known.
    pub metric: Option<String>,
    pub labels: Vec<String>,
    pub definition: Citation,
    /// The library's method, such as `WithLabelValues`.
    pub method: String,
    pub given: GivenLabels,
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub enum GivenLabels {
    /// So many, by position.
    Values(usize),
    Names(Vec<String>),
}

impl WrongLabels {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        run.record.library_calls.iter().filter_map(|call| Self::given_by(run, call.term)).collect()
    }

    fn given_by<'a>(run: &Run<'_, 'a>, term: &'a Term<'a>) -> Option<Self> {
        // A vector that was curried has some of its values already.
        let metric = term.receiver.and_then(|vector| Metric::of(vector).filter(|metric| metric.is(vector)))?;
        let (given, labels) = (GivenLabels::in_call(run, term)?, metric.labels()?);

        (!given.fit(&labels)).then(|| Self {
            metric: metric.name(run.machine),
            labels: labels.into_iter().map(str::to_owned).collect(),
            definition: metric.site().cite(),
            method: term.name.to_owned(),
            given,
            at: term.site.cite(),
        })
    }
}

impl GivenLabels {
    /// `None` for another call, and where they are not all known.
    fn in_call<'a>(run: &Run<'_, 'a>, term: &Term<'a>) -> Option<Self> {
        match term.name {
            "WithLabelValues" | "GetMetricWithLabelValues" | "DeleteLabelValues" => {
                let is_open = run.record.open_spreads.iter().any(|other| ptr::eq(*other, term));
                (!is_open).then_some(Self::Values(term.args?.len()))
            }
            "With" | "GetMetricWith" | "Delete" => names_in(run, term.arg(0)).map(Self::Names),
            _ => None,
        }
    }

    fn fit(&self, labels: &[&str]) -> bool {
        match self {
            Self::Values(count) => *count == labels.len(),
            Self::Names(names) => names.iter().map(String::as_str).sorted().eq(labels.iter().copied().sorted()),
        }
    }
}

/// The keys of a `Labels` map.
fn names_in<'a>(run: &Run<'_, 'a>, labels: Value<'a>) -> Option<Vec<String>> {
    let content = run.machine.content(labels);
    let entries = content.as_items().filter(|_| content.exact_elements().is_some())?;
    entries.iter().map(|entry| Some(entry.key?.as_str()?.to_owned())).collect()
}
