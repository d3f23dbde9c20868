//! Whether a launch gets to a read of a gate that was never registered.

use itertools::Itertools;

use super::{GateReads, Launch, LaunchFacts, LaunchState};
use crate::model::Checkout;
use crate::model::process::gate_read::{UnlistedRead, declares_an_unlisted_gate};
use crate::model::survey::Survey;

impl Launch<'_> {
    /// `facts` are this launch's. Where there is any sign of such a read, this runs all of the component.
    pub fn gate_reads(&mut self, checkout: &Checkout, facts: &LaunchFacts) -> GateReads {
        let command = &mut self.startup.command;
        let component = command.component;

        let mut at_startup = UnlistedRead::all(&mut command.machine, component, &self.startup.record);
        at_startup.append(&mut self.unlisted_reads);
        if at_startup.is_empty() && !declares_an_unlisted_gate(command) {
            return GateReads::default();
        }

        // A launch skips code that may read or register gates, so it cannot be sure by itself.
        let survey = Survey::new(vec![component]);
        let parts = survey.facts_and(checkout, &()).into_iter();
        let running = parts.filter(|part| !is_disabled(facts, part.controller.as_deref()));
        let unlisted = running.flat_map(|part| part.found.0.hazards.unlisted_gate_reads).collect_vec();

        let panics_at_startup = at_startup
            .iter()
            .filter(|early| early.is_always_reached)
            .any(|early| unlisted.iter().any(|read| read.is_unregistered && read.at == early.at));
        GateReads { unlisted, panics_at_startup }
    }
}

fn is_disabled(facts: &LaunchFacts, controller: Option<&str>) -> bool {
    let mut outcomes = facts.controllers.iter().flat_map(|controllers| &controllers.outcomes);
    outcomes.any(|outcome| Some(&*outcome.name) == controller && outcome.state == Some(LaunchState::Disabled))
}
