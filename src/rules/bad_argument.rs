//! A manifest has an argument that cannot be parsed.
//!
//! The process exits at once.
//!
//! Bad: `--hail-interval=10`, or `--leader-elect false`.
//!
//! Good: `--hail-interval=10s` and `--leader-elect=false`.

use super::context::launch::{refused, refused_text};
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::argument::SyntaxFault;
use crate::model::process::launch::{Refusal, RefusalReason};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_refusals(in_refusal)
}

pub(super) fn in_refusal(launch: &ComponentLaunch, refusal: &Refusal) -> Option<Finding> {
    let (component, word) = (&launch.process.component, refused_text(launch, refusal));

    let message = match &refusal.reason {
        RefusalReason::Syntax(SyntaxFault::NeedsValue(flag)) => format!("`{flag}` needs a value"),
        RefusalReason::Syntax(SyntaxFault::BadSyntax) => format!("`{word}` is not written as a flag is"),
        RefusalReason::Syntax(SyntaxFault::AsksForHelp) => {
            format!("with `{word}`, {component} prints its help and exits")
        }
        RefusalReason::Positional => format!(
            "`{word}` is not a flag, and {component} does not start with it; a boolean flag takes its value after `=`"
        ),
        RefusalReason::Unparsable { flag, type_name, text } => {
            format!("--{flag} takes a value of type {type_name}, which `{text}` is not")
        }
        RefusalReason::LockedGate(name) => format!("the feature gate `{name}` is locked to its default"),
        RefusalReason::Syntax(SyntaxFault::UnknownFlag(_))
        | RefusalReason::UnknownFlag { .. }
        | RefusalReason::UnknownGate { .. }
        | RefusalReason::Rejected { .. } => return None,
    };
    Some(refused(launch, refusal, Rule::BadArgument, &message))
}
