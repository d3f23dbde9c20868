//! Code asks whether a feature gate is on, and that gate was never added to the set that it asks.
//!
//! The process panics when it gets there.
//!
//! Bad: a new constant `FastLane` and `Gate.Enabled(FastLane)`, with no entry in the table of gates.
//!
//! Good: `FastLane: {Default: false, PreRelease: featuregate.Alpha}` in the table.

use super::{Context, Finding};
use crate::answer::verify::unregistered;

pub fn check(context: &Context) -> Vec<Finding> {
    let parts = context.parts.iter();
    let reads = parts
        .flat_map(|part| part.found.hazards.unlisted_gate_reads.iter().map(|read| (part.component.as_str(), read)));
    unregistered::findings(context.checkout, reads)
}
