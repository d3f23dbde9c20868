//! A manifest passes a value that the component's own validation refuses.
//!
//! The process exits at once.
//!
//! Bad: `--cargo-workers=0`, where `Validate` asks for at least 1.
//!
//! Good: a value that passes.

use super::context::launch::refused;
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::launch::{Refusal, RefusalReason, ValueObjection};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_refusals(in_refusal)
}

pub(super) fn in_refusal(launch: &ComponentLaunch, refusal: &Refusal) -> Option<Finding> {
    let RefusalReason::Rejected { flags, objection } = &refusal.reason else { return None };

    let what = match flags[..] {
        [] => "these arguments".to_owned(),
        _ => format!("the value of --{}", flags.join(" and --")),
    };
    let why = objection.as_ref().map(|objection| format!(": {}", in_words(objection))).unwrap_or_default();
    let message = format!("{} rejects {what}{why}", launch.process.component);
    Some(refused(launch, refusal, Rule::RejectedValue, &message))
}

fn in_words(objection: &ValueObjection) -> String {
    match objection {
        ValueObjection::Error(text) => text.clone(),
        ValueObjection::NotPositive => "it must be greater than zero".to_owned(),
        ValueObjection::UnsupportedLogFormat => "unsupported log format".to_owned(),
        ValueObjection::LevelsByFile => "only the text format has levels by file".to_owned(),
        ValueObjection::GateIsOff(gate) => format!("it needs the feature gate {gate}, which is off"),
    }
}
