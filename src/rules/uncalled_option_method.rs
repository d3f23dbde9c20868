//! A command's options have an `AddFlags` or `Validate` method that the command never calls.
//!
//! Its flags do not exist, or bad values get through.
//!
//! Bad: a `Retry backoff.Options` field, and no call of `o.Retry.AddFlags(fs)`.
//!
//! Good: the call, from the command or from the method of the same name of the outer options.

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::Facts;
use crate::model::facts::hazards::UncalledMethod;
use crate::model::survey::Part;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(None, in_component)
}

fn in_component(parts: &[Part<Facts>]) -> Vec<Finding> {
    let uncalled = parts.iter().flat_map(|part| &part.found.hazards.uncalled_methods);
    uncalled.map(|method| finding(&parts[0].component, method)).collect()
}

fn finding(component: &str, UncalledMethod { method, at, holder }: &UncalledMethod) -> Finding {
    let message = format!("{component} never calls `{method}` of its options. Call it, or remove it");
    Finding::new(Severity::Warning, Rule::UncalledOptionMethod, at.clone(), message)
        .related("the options", holder.clone())
}
