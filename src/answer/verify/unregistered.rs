//! Gates that a process reads and never registers.

use itertools::Itertools;

use super::prediction::{Prediction, State};
use crate::model::Checkout;
use crate::model::process::gate_read::{UnlistedRead, declares_an_unlisted_gate};
use crate::model::process::launch::Launch;
use crate::model::survey::Survey;
use crate::rules::{Finding, Rule, Severity};
use crate::source::Unresolved;
use crate::wording::and_list;

/// A process that surely panics during its startup does not start.
pub(super) fn add_panics(checkout: &Checkout, launch: &mut Launch, prediction: &mut Prediction) {
    let (command, record) = (&mut launch.startup.command, &launch.startup.record);
    let component = command.component;
    let mut at_startup = UnlistedRead::all(&mut command.machine, component, record);
    at_startup.append(&mut launch.unlisted_reads);
    if at_startup.is_empty() && !declares_an_unlisted_gate(command) {
        return;
    }

    // A launch skips code that may read or register gates, so all of the component is run to be sure.
    let parts = Survey::new(vec![component]).run(checkout, |run| UnlistedRead::all(run.machine, component, run.record));
    let running = parts.into_iter().filter(|part| !is_disabled(prediction, part.controller.as_deref()));
    let reads = running.flat_map(|part| part.found).collect_vec();
    prediction.findings.extend(findings(checkout, reads.iter().map(|read| (component.name.as_str(), read))));

    let mut always_reached = at_startup.iter().filter(|read| read.is_always_reached);
    let panics_at_startup =
        always_reached.any(|early| reads.iter().any(|read| read.is_unregistered && read.at == early.at));
    if panics_at_startup {
        prediction.starts = false;
        prediction.controllers.clear();
        prediction.served = Default::default();
    }
}

fn is_disabled(prediction: &Prediction, controller: Option<&str>) -> bool {
    let state = prediction.controllers.iter().find(|state| Some(&*state.name) == controller);
    state.is_some_and(|state| state.state == Some(State::Disabled))
}

/// One for each gate, from the reads of each component. A gate that may be registered after all is unresolved.
pub fn findings<'r>(checkout: &Checkout, reads: impl Iterator<Item = (&'r str, &'r UnlistedRead)>) -> Vec<Finding> {
    let (sure, unsure): (Vec<_>, Vec<_>) =
        reads.sorted_by_key(|(_, read)| (&read.gate, &read.at)).partition(|(_, read)| read.is_unregistered);

    checkout.note(unsure.iter().unique_by(|(_, read)| &read.gate).map(|(_, read)| {
        Unresolved::new(read.at.clone(), format!("whether the gate `{}` is registered is not known", read.gate))
    }));
    sure.chunk_by(|(_, one), (_, other)| one.gate == other.gate).map(finding).collect()
}

fn finding(reads: &[(&str, &UnlistedRead)]) -> Finding {
    let UnlistedRead { gate, at, table, .. } = reads[0].1;
    let components = and_list(reads.iter().map(|(component, _)| component).sorted().dedup());
    let message = format!(
        "the feature gate `{gate}` is read and never registered, so the read panics in {components}. Add it to the table of gates"
    );

    Finding::new(Severity::Error, Rule::UnregisteredGate, at.clone(), message)
        .related_all(table.iter().map(|at| ("the table of gates", at.clone())))
        .related_all(reads.iter().map(|(_, read)| ("also read", read.at.clone())))
        .faults(reads.iter().map(|(component, _)| format!("{component} {gate}")))
}
