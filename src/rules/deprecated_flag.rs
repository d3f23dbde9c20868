//! A manifest passes a flag that is marked as deprecated.
//!
//! It may have no effect already, and the process stops starting once the flag is removed.
//!
//! Bad: `--secure-port=10351` after `MarkDeprecated("secure-port", …)`.
//!
//! Good: the flag that the deprecation message names, or none.

use super::context::launch::at_argument;
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::launch::GivenFlag;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(|launch| {
        Vec::from_iter(launch.process.given.iter().filter_map(|given| in_mention(launch, given)))
    })
}

pub(super) fn in_mention(launch: &ComponentLaunch, given: &GivenFlag) -> Option<Finding> {
    let advice = given.deprecation.as_ref()?.advice.as_deref().unwrap_or("see its definition");

    let message = format!("--{} is deprecated: {advice}", given.name);
    let finding = Finding::new(Severity::Warning, Rule::DeprecatedFlag, given.at.clone(), message);
    Some(at_argument(launch, Some(given.index), finding))
}
