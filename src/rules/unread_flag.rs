//! A flag is bound, and its value has no effect: it is at most copied, validated and logged. Where the flag has some
//! effect, a field that is set from it and never read is a note.
//!
//! Users tune it, and nothing changes.
//!
//! Bad: `Grace: opts.RetireAfter` in an initializer, and no code that reads `Grace`.
//!
//! Good: code that uses the value, or a flag that is marked as deprecated.

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::Facts;
use crate::model::facts::hazards::FlagCopy;
use crate::model::survey::Part;
use crate::source::Citation;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.absences(None, |parts| in_component(context, parts))
}

fn in_component(context: &RuleContext, parts: &[Part<Facts>]) -> Vec<Finding> {
    let (component, usages) = (&parts[0].component, parts.iter().map(|part| &part.found.hazards.flags));

    let mut found = Vec::new();
    for (flag, at) in usages.clone().flat_map(|usage| &usage.bound) {
        let copies = usages.clone().flat_map(|usage| &usage.copies).filter(|copy| copy.flag == *flag);
        if usages.clone().any(|usage| usage.used.contains(flag)) {
            found.extend(copies.filter(|copy| copy.is_dead_end()).map(|copy| unread_copy(component, copy)));
            continue;
        }

        let message =
            format!("{component} binds `--{flag}`, but no code uses its value. Use it, or mark it as deprecated");
        let finding = Finding::new(Severity::Warning, Rule::UnreadFlag, at.clone(), message);
        found.push(finding.related_all(copies.flat_map(places_of)).related_all(mentions(context, component, flag)));
    }
    found
}

fn unread_copy(component: &str, FlagCopy { flag, field, at, declaration, .. }: &FlagCopy) -> Finding {
    let message =
        format!("{component} copies `--{flag}` into `{field}`, which nothing reads. Use the field or remove it");
    Finding::new(Severity::Note, Rule::UnreadFlag, at.clone(), message).related("the field", declaration.clone())
}

fn places_of(FlagCopy { field, at, declaration, .. }: &FlagCopy) -> [(String, Citation); 2] {
    [(format!("copied into `{field}`"), at.clone()), (format!("`{field}`"), declaration.clone())]
}

/// Where install methods pass the flag.
fn mentions(context: &RuleContext, component: &str, flag: &str) -> Vec<(&'static str, Citation)> {
    let programs = context.routes.iter().flat_map(|route| &route.programs);
    let given = programs.filter(|program| program.binary.text == component).flat_map(|program| program.arguments());
    given.filter(|given| given.flag == flag).map(|given| ("passed here", given.at.clone())).collect()
}
