//! The Prometheus metrics that code writes and registers.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Facts;
use crate::model::controller::metric::Metric;
use crate::model::controller::run::Run;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct MetricFact {
    /// `None` if a part of it is not known.
    pub name: Option<String>,
    /// `None` unless all are known.
    pub labels: Option<Vec<String>>,
    pub definition: Citation,
    /// Never empty.
    pub writes: Vec<MetricWrite>,
    /// Where startup or this part registers it.
    pub registration: Option<Citation>,
}

#[derive(Serialize, Deserialize)]
pub struct MetricWrite {
    pub at: Citation,
    /// Whether it is in the controller's own code, or in a function which that calls directly.
    pub is_near: bool,
}

#[derive(Serialize, Deserialize)]
pub struct MetricRegistration {
    pub definition: Citation,
    pub at: Citation,
}

impl MetricFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut by_definition = IndexMap::new();
        for (metric, at) in Metric::written_in(run.record, &run.graph) {
            let fact = by_definition.entry(metric.site()).or_insert_with(|| Self::unwritten(run, metric));
            fact.writes.push(MetricWrite { at: at.site.cite(), is_near: run.is_near(at) });
        }
        by_definition.into_values().collect()
    }

    fn unwritten<'a>(run: &Run<'_, 'a>, metric: Metric<'a>) -> Self {
        Self {
            name: metric.name(run.machine),
            labels: metric.labels().map(|labels| labels.into_iter().map(str::to_owned).collect()),
            definition: metric.site().cite(),
            writes: Vec::new(),
            registration: metric.registration(run.library_calls_since_start()).map(|site| site.cite()),
        }
    }

    /// `parts` are all of its component's.
    pub fn is_registered_in<'f>(&self, parts: impl IntoIterator<Item = &'f Facts>) -> bool {
        let mut registrations = parts.into_iter().flat_map(|part| &part.metric_registrations);
        self.registration.is_some() || registrations.any(|other| other.definition == self.definition)
    }
}

impl MetricRegistration {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut all = Vec::new();
        for term in run.record.library_calls.iter().map(|call| call.term) {
            let metrics = Metric::registered_by(term);
            all.extend(metrics.map(|metric| Self { definition: metric.site().cite(), at: term.site.cite() }));
        }
        all
    }
}

/// A registration of what is not known to be any one metric.
pub(super) fn unknown_registration(run: &Run) -> Option<Unresolved> {
    let site = run.library_calls_since_start().find(|term| Metric::may_be_registered_by(term))?.site;
    Some(Unresolved::new(site.cite(), "which metrics are registered here is not known"))
}
