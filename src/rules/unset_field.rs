//! A command builds a controller or an options struct without a field that is then read, and nothing else sets it.
//!
//! The code gets a zero or nil, so the flags behind that field do not reach it. A field that the code tests, to do
//! something else without it, is optional and is not reported.
//!
//! Bad: `&status.Controller{Client: c}` in the agent, where `SetupWithManager` reads `c.Backoff`.
//!
//! Good: `&status.Controller{Client: c, Backoff: ctx.Settings.Backoff}`.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::Facts;
use crate::model::facts::hazards::UnsetField;
use crate::model::survey::Part;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(None, in_component)
}

fn in_component(parts: &[Part<Facts>]) -> Vec<Finding> {
    let all = parts.iter().flat_map(|part| &part.found.hazards.unset_fields).sorted_by_key(|unset| &unset.literal);
    let by_field = all.into_group_map_by(|unset| &unset.field);
    by_field.into_iter().map(|(field, same)| finding(&parts[0].component, field, &same)).collect()
}

fn finding(component: &str, field: &str, same: &[&UnsetField]) -> Finding {
    let owners = and_list(same.iter().map(|unset| format!("`{}`", unset.owner)));
    let message = format!(
        "{component} builds {owners} without `{field}`, which is then read and is always zero. Set it, or remove the field"
    );

    let places =
        same.iter().flat_map(|unset| [("built here", unset.literal.clone()), ("read here", unset.read.clone())]);
    Finding::new(Severity::Warning, Rule::UnsetField, same[0].literal.clone(), message)
        .related_all(places)
        .faults(same.iter().map(|unset| format!("{component} {}.{field}", unset.owner)))
}
