//! Code asks whether a feature gate is on, and that gate was never added to the set that it asks.
//!
//! The process panics when it gets there.
//!
//! Bad: a new constant `FastLane` and `Gate.Enabled(FastLane)`, with no entry in the table of gates.
//!
//! Good: `FastLane: {Default: false, PreRelease: featuregate.Alpha}` in the table.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::model::Checkout;
use crate::model::process::gate_read::UnlistedRead;
use crate::source::Unresolved;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let parts = context.parts.iter();
    let reads = parts
        .flat_map(|part| part.found.hazards.unlisted_gate_reads.iter().map(|read| (part.component.as_str(), read)));
    findings(context.checkout, reads)
}

pub(super) fn in_launch(checkout: &Checkout, launch: &ComponentLaunch) -> Vec<Finding> {
    let process = &launch.process;
    findings(checkout, process.gate_reads.unlisted.iter().map(|read| (process.component.as_str(), read)))
}

/// One for each gate, from the reads of each component. A gate that may be registered after all is unresolved.
fn findings<'r>(checkout: &Checkout, reads: impl Iterator<Item = (&'r str, &'r UnlistedRead)>) -> Vec<Finding> {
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
