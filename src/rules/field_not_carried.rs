//! An object is created with a field of its spec that the code which updates it instead does not copy, though it copies
//! others.
//!
//! The field keeps its first value for ever, so a change of its source reaches only new objects.
//!
//! Bad: a desired Cargo with `Voyage` and `Crates`, and a callback of `CreateOrUpdate` that assigns only `Voyage`.
//!
//! Good: the callback assigns each field that the desired object has, or the whole spec.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::UncarriedFields;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.objects.uncarried);
    all.unique_by(|uncarried| &uncarried.at).map(finding).collect()
}

fn finding(UncarriedFields { kind, fields, at, function, sent_at }: &UncarriedFields) -> Finding {
    let names = and_list(fields.keys().map(|name| format!("`{name}`")));
    let message = format!(
        "`{function}` creates {kind:#} with {names}, but does not copy that to one that exists, which keeps its old \
         value. Copy it with the other fields"
    );

    Finding::new(Severity::Warning, Rule::FieldNotCarried, at.clone(), message)
        .related_all(fields.iter().map(|(name, at)| (format!("`{name}` is set"), at.clone())))
        .related_all([("sent", sent_at.clone())])
        .faults(fields.keys().map(|name| format!("{function} {kind} {name}")))
}
