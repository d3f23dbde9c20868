//! The field indexes, metrics and events of a controller.

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::model::controller::event::Event;
use crate::model::controller::index::IndexUse;
use crate::model::controller::metric::Metric;
use crate::model::testing::Clue;
use crate::program::Subject;
use crate::source::Unresolved;

impl<'a> Drawing<'_, '_, 'a> {
    pub(super) fn indexes(&mut self) {
        for index in IndexUse::all(self.run.machine, self.run.record) {
            let Some(field) = index.field else {
                self.checkout.note([Unresolved::new(index.at.site.cite(), "the field of this index is not known")]);
                continue;
            };
            let label = match index.registers {
                Some(kind) => format!("indexes {} by `{field}`", kind.name),
                None => format!("lists by `{field}`"),
            };
            for at in self.run.own_places_leading_to(index.at).into_iter().chain([index.at]) {
                self.rows.add(Role::Index, at.site, &label);
            }
        }
    }

    /// Gives what a spec would mention to test them.
    pub(super) fn metrics(&mut self) -> Vec<Clue> {
        let (run, mut clues) = (&*self.run, Vec::new());
        let written = Metric::written_in(run.record, &run.graph).into_iter();
        let near = written.filter(|(_, at)| self.is_full || run.is_near(*at));
        for (_, writes) in &near
            .sorted_by_key(|(metric, at)| (metric.site().cite(), at.site.cite()))
            .chunk_by(|(metric, _)| metric.site())
        {
            let writes = writes.collect_vec();
            let metric = writes[0].0;
            let Some(name) = metric.name(run.machine) else {
                self.checkout.note([Unresolved::new(metric.site().cite(), "the name of this metric is not known")]);
                continue;
            };
            let registration = metric.registration(run.library_calls_since_start());
            let fault = if registration.is_some() { "" } else { ", which this component does not register" };
            self.rows.add(Role::Metric, metric.site(), format!("`{name}`{fault}"));
            writes.iter().for_each(|(_, at)| self.rows.add(Role::Metric, at.site, format!("writes `{name}`")));
            if let Some(site) = registration {
                self.rows.add(Role::Metric, site, "registered here");
                clues.push(Clue::Metric(name));
            }
        }
        clues
    }

    /// Gives the constants that name the reasons.
    pub(super) fn events(&mut self) -> Vec<Clue> {
        let events = Event::all(self.run.machine.arena, self.run.record).into_iter();
        let mut clues = Vec::new();
        for event in events
            .filter(|event| self.is_full || self.run.is_near(event.at))
            .sorted_by_key(|event| event.reason.map(|text| text.text))
        {
            let Some(reason) = event.reason else {
                self.checkout.note([Unresolved::new(event.at.site.cite(), "the reason of this event is not known")]);
                continue;
            };
            if let Some(constant) = reason.constant {
                self.rows.add(Role::Event, constant.site(), format!("reason `{}`", reason.text));
                clues.push(Clue::Declaration(Subject::of(constant)));
            }
            self.rows.add(Role::Event, event.at.site, format!("emits `{}`", reason.text));
        }
        clues
    }
}
