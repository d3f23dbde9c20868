//! Something that is built only under a boolean flag or a gate is used where that need not hold, without a test for nil.
//!
//! The process panics with the other setting. Taking a method value of a nil pointer fails only when it is called. A use
//! behind another gate is a note, since the process may refuse that gate without this setting.
//!
//! Bad: `if !opts.NoRelay { relay = New() }`, and later `AddHook("ready", relay.Announce)`.
//!
//! Good: the use inside `if relay != nil`.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::UnguardedUse;
use crate::model::survey::by_component;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(context.parts) {
        let uses = parts.iter().flat_map(|part| &part.found.hazards.unguarded_uses);
        let by_cause = uses.into_group_map_by(|found| &found.condition);
        found.extend(by_cause.values().map(|same| finding(&parts[0].component, same)));
    }
    found
}

fn finding(component: &str, same: &[&UnguardedUse]) -> Finding {
    let UnguardedUse { operand, at, condition, inputs, .. } = same[0];
    let inputs = and_list(inputs.iter().map(|input| format!("`{input}`")));
    let message = format!(
        "in {component}, {inputs} can leave `{operand}` nil, and it is used here without a test. Guard the use"
    );

    let severity = if same.iter().all(|found| found.is_under_gate) { Severity::Note } else { Severity::Warning };
    Finding::new(severity, Rule::NilWhenDisabled, at.clone(), message)
        .related("it is built only under this condition", condition.clone())
        .related_all(same.iter().map(|found| ("also used here", found.at.clone())))
        .faults(same.iter().map(|found| format!("{component} {}", found.operand)))
}
