//! A manifest passes a flag that the binary does not define.
//!
//! The process exits at once.
//!
//! Bad: `--shore-kubeconfig` for a binary that has `--kubeconfig`.
//!
//! Good: a flag that `karmap flags` lists for that component.

use super::context::launch::{refused, refused_text};
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::argument::UnknownFlag;
use crate::model::process::launch::{Refusal, RefusalReason};
use crate::wording::{did_you_mean, history_hint};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_refusals(in_refusal)
}

pub(super) fn in_refusal(launch: &ComponentLaunch, refusal: &Refusal) -> Option<Finding> {
    let RefusalReason::UnknownFlag { flag, known } = &refusal.reason else { return None };

    let advice = match flag {
        UnknownFlag::Long(name) => {
            format!(". {}{}", did_you_mean(name, known.iter().map(String::as_str)), history_hint("flag", name))
        }
        UnknownFlag::Short(_) => format!(", in `{}`; a long flag takes two dashes", refused_text(launch, refusal)),
    };
    let message = format!("{} has no flag `{flag}`{advice}", launch.process.component);
    Some(refused(launch, refusal, Rule::UnknownFlag, &message))
}
