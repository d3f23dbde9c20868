//! An informer's delete handler asserts the type of its argument, and does not look for a tombstone.
//!
//! An informer that missed a deletion hands over a `cache.DeletedFinalStateUnknown`. The assertion then panics or, in its
//! checked form, lets the deletion go unhandled.
//!
//! Bad: `DeleteFunc: func(obj any) { forget(obj.(*Ship)) }`.
//!
//! Good: `if gone, ok := obj.(cache.DeletedFinalStateUnknown); ok { obj = gone.Obj }` first.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::BlindAssertion;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.blind_assertions);
    all.unique_by(|assertion| &assertion.at).map(finding).collect()
}

fn finding(BlindAssertion { handler, is_checked, at, added_at }: &BlindAssertion) -> Finding {
    let consequence = if *is_checked { "ignores" } else { "panics on" };
    let message = format!(
        "the delete handler in `{handler}` {consequence} the tombstone of a deletion that its informer missed. Unwrap \
         `cache.DeletedFinalStateUnknown` first"
    );
    Finding::new(Severity::Warning, Rule::UnhandledTombstone, at.clone(), message)
        .related_all([("the handler is added", added_at.clone())])
}
