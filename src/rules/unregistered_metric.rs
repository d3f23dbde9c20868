//! A component writes a metric that it never registers.
//!
//! The metric is absent from that component's endpoint.
//!
//! Bad: a shared controller counts crates, and only the controller-manager's list of collectors has the counter.
//!
//! Good: the counter in the list of every component that runs the controller.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::{FactKind, Facts, MetricFact, MetricRegistration};
use crate::model::survey::Part;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(Some(FactKind::MetricRegistration), in_component)
}

fn in_component(parts: &[Part<Facts>]) -> Vec<Finding> {
    let registrations = parts.iter().flat_map(|part| &part.found.metric_registrations).collect_vec();
    let is_registered = |metric: &MetricFact| metric.is_registered_in(parts.iter().map(|part| &part.found));

    let missing = parts.iter().flat_map(|part| &part.found.metrics).filter(|metric| !is_registered(metric));
    let named = missing.filter_map(|metric| Some((metric.name.as_deref()?, metric)));
    let by_file =
        named.unique_by(|(_, metric)| &metric.definition).into_group_map_by(|(_, metric)| metric.definition.path());

    by_file.values().map(|same| finding(&parts[0].component, same, &registrations)).collect()
}

/// `metrics` are defined in one file.
fn finding(component: &str, metrics: &[(&str, &MetricFact)], registrations: &[&MetricRegistration]) -> Finding {
    let names = and_list(metrics.iter().map(|(name, _)| format!("`{name}`")));
    let it = if metrics.len() == 1 { "it" } else { "them" };
    let message = format!(
        "{component} writes {names} without registering {it}, so its endpoint lacks {it}. Add {it} to that component's collectors"
    );

    let (_, first) = metrics[0];
    let places = metrics.iter().flat_map(|(name, metric)| {
        [
            (format!("`{name}` is defined"), metric.definition.clone()),
            ("written".to_owned(), metric.writes[0].at.clone()),
        ]
    });
    let nearest = registrations.iter().max_by_key(|other| other.definition.path() == first.definition.path());

    Finding::new(Severity::Warning, Rule::UnregisteredMetric, first.writes[0].at.clone(), message)
        .about(component)
        .related_all(places)
        .related_all(nearest.map(|other| ("others are registered", other.at.clone())))
        .faults(metrics.iter().map(|(name, _)| format!("{component} {name}")))
}
