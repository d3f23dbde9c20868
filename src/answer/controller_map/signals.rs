//! The field indexes, metrics and events of a controller.

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::model::facts::{EventFact, IndexAction, MetricFact};
use crate::source::{Citation, Unresolved};

impl<'d> Drawing<'d> {
    pub(super) fn indexes(&mut self) {
        for index in &self.facts.indexes {
            let Some(field) = &index.field else {
                self.note_unknown("the field of this index", &index.at);
                continue;
            };

            let label = match &index.action {
                IndexAction::Registers(kind) => format!("indexes {} by `{field}`", kind.as_deref().unwrap_or("a kind")),
                IndexAction::Queries => format!("lists by `{field}`"),
            };
            index.own_places.iter().chain([&index.at]).for_each(|at| self.rows.cite(Role::Index, at.clone(), &label));
        }
    }

    pub(super) fn metrics(&mut self) {
        for metric in self.shown_metrics() {
            let Some(name) = &metric.name else {
                self.note_unknown("the name of this metric", &metric.definition);
                continue;
            };

            let fault = if metric.registration.is_some() { "" } else { ", which this component does not register" };
            self.rows.cite(Role::Metric, metric.definition.clone(), format!("`{name}`{fault}"));

            let writes = metric.writes.iter().filter(|write| self.is_full || write.is_near);
            for at in writes.map(|write| write.at.clone()).sorted() {
                self.rows.cite(Role::Metric, at, format!("writes `{name}`"));
            }
            if let Some(at) = &metric.registration {
                self.rows.cite(Role::Metric, at.clone(), "registered here");
            }
        }
    }

    pub(super) fn shown_metrics(&self) -> Vec<&'d MetricFact> {
        let is_shown = |metric: &&MetricFact| self.is_full || metric.writes.iter().any(|write| write.is_near);
        self.facts.metrics.iter().filter(is_shown).sorted_by_key(|metric| &metric.definition).collect()
    }

    pub(super) fn events(&mut self) {
        for event in self.shown_events() {
            let Some(reason) = &event.reason else {
                self.note_unknown("the reason of this event", &event.at);
                continue;
            };

            if let Some(constant) = &event.constant {
                self.rows.cite(Role::Event, constant.at.clone(), format!("reason `{reason}`"));
            }
            self.rows.cite(Role::Event, event.at.clone(), format!("emits `{reason}`"));
        }
    }

    pub(super) fn shown_events(&self) -> Vec<&'d EventFact> {
        let events = self.facts.events.iter().filter(|event| self.is_full || event.is_near);
        events.sorted_by_key(|event| &event.reason).collect()
    }

    fn note_unknown(&self, what: &str, at: &Citation) {
        self.checkout.note([Unresolved::new(at.clone(), format!("{what} is not known"))]);
    }
}
