//! A manifest sets a feature gate that the binary does not define.
//!
//! The process exits at once.
//!
//! Bad: `--feature-gates=FastLanes=true`.
//!
//! Good: a gate that `karmap gates` lists.

use super::context::launch::refused;
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::launch::{Refusal, RefusalReason};
use crate::wording::{did_you_mean, history_hint};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_refusals(in_refusal)
}

pub(super) fn in_refusal(launch: &ComponentLaunch, refusal: &Refusal) -> Option<Finding> {
    let RefusalReason::UnknownGate { name, known } = &refusal.reason else { return None };

    let advice = did_you_mean(name, known.iter().map(String::as_str)) + &history_hint("gate", name);
    let message = format!("{} has no feature gate `{name}`. {advice}", launch.process.component);
    Some(refused(launch, refusal, Rule::UnknownGate, &message))
}
