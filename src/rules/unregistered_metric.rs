//! A component writes a metric that it never registers.
//!
//! The metric is absent from that component's endpoint.
//!
//! Bad: a shared controller counts crates, and only the controller-manager's list of collectors has the counter.
//!
//! Good: the counter in the list of every component that runs the controller.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::metric::Metric;
use crate::model::controller::run::Run;
use crate::model::survey::Part;
use crate::source::{Citation, Unresolved};
use crate::wording::and_list;

#[derive(Serialize, Deserialize)]
pub struct Metrics {
    /// Those that this part writes and startup does not register.
    written: Vec<Written>,
    /// The definition of each that this part registers, and where it does.
    registered: Vec<(Citation, Citation)>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    name: String,
    definition: Citation,
    at: Citation,
}

pub fn gather(run: &Run) -> Metrics {
    let written = Metric::written_in(run.record, &run.graph).into_iter().unique_by(|(metric, _)| metric.site());
    let unregistered = written.filter(|(metric, _)| metric.registration(run.library_calls_since_start()).is_none());
    let written = unregistered.filter_map(|(metric, at)| {
        Some(Written { name: metric.name(run.machine)?, definition: metric.site().cite(), at: at.site.cite() })
    });
    let registered =
        run.record.library_calls.iter().flat_map(|call| {
            Metric::registered_by(call.term).map(|metric| (metric.site().cite(), call.term.site.cite()))
        });
    Metrics { written: written.collect(), registered: registered.collect() }
}

/// A registration of what is not known to be any one metric.
pub fn gap(run: &Run) -> Option<Unresolved> {
    let site = run.library_calls_since_start().find(|term| Metric::may_be_registered_by(term))?.site;
    Some(Unresolved::new(site.cite(), "which metrics are registered here is not known"))
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Metrics, in_component)
}

fn in_component(parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let mut found = Vec::new();
    let (component, registered) =
        (&parts[0].component, || parts.iter().flat_map(|part| &part.found.metrics.registered));
    let written = parts.iter().flat_map(|part| &part.found.metrics.written).unique_by(|written| &written.definition);
    let missing = written.filter(|written| registered().all(|(definition, _)| *definition != written.definition));
    for (file, same) in missing.into_group_map_by(|written| written.definition.path()) {
        let names = and_list(same.iter().map(|written| format!("`{}`", written.name)));
        let message = format!(
            "{component} writes {names} without registering it, so its endpoint lacks it. Add it to that component's collectors"
        );
        let places = same.iter().flat_map(|written| {
            [
                (format!("`{}` is defined", written.name), written.definition.clone()),
                ("written".to_owned(), written.at.clone()),
            ]
        });
        let nearest = registered().max_by_key(|(definition, _)| definition.path() == file);
        let finding = Finding::new(Severity::Warning, Rule::UnregisteredMetric, same[0].at.clone(), message)
            .related_all(places.chain(nearest.map(|(_, at)| ("others are registered".to_owned(), at.clone()))));
        found.push(finding.faults(same.iter().map(|written| format!("{component} {}", written.name))));
    }
    found
}
