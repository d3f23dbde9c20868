//! An optional pointer of an API object is followed, with no test for nil on the way, no default and no validation.
//!
//! An object without that field is valid, and makes the code panic. A default counts if it comes from a marker, from the
//! API's own package or from a webhook. In the specs of Kubernetes' own kinds nothing is reported, since its server fills
//! those in. A field of a status is only a note where the controller also reads the object's conditions, since the one that
//! sets a condition may always set the field with it.
//!
//! Bad: `voyage.Status.ArrivedAt.Time`, where `ArrivedAt` is a pointer with `omitempty`.
//!
//! Good: `if voyage.Status.ArrivedAt != nil` before it, in the same function or in a caller.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::BlindDereference;
use crate::model::facts::{EffectFact, EffectTarget, Facts};
use crate::model::schema::ObjectAccess;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.objects.dereferences);
    let by_function = all.sorted_by_key(|one| &one.at).into_group_map_by(|one| (&one.function, &one.field));
    let unset = by_function.values().filter(|same| !is_always_set(context, same[0]));
    unset.map(|same| finding(severity(context, same[0]), same)).collect()
}

fn is_always_set(context: &RuleContext, BlindDereference { field, subject, .. }: &BlindDereference) -> bool {
    let is_on_it = |effect: &&EffectFact| Some(&effect.subject) == subject.as_ref();
    let webhooks = context.parts.iter().filter(|part| !part.found.webhooks.is_empty());
    let mut by_webhooks = webhooks.flat_map(|part| &part.found.effects).filter(is_on_it);

    let all = context.parts.iter().flat_map(|part| &part.found.effects).filter(is_on_it);
    by_webhooks.any(|effect| effect.access == ObjectAccess::Writes)
        || context.checkout.ensures(field, all.map(|effect| effect.at.path().folder()))
}

fn severity(context: &RuleContext, BlindDereference { subject, at, .. }: &BlindDereference) -> Severity {
    let Some(subject) = subject.as_ref().filter(|it| it.field_of_status().is_some()) else { return Severity::Warning };
    let follows_it = |facts: &&Facts| facts.hazards.objects.dereferences.iter().any(|one| one.at == *at);
    let mut effects = context.parts.iter().map(|part| &part.found).filter(follows_it).flat_map(|facts| &facts.effects);

    let reads_condition = |effect: &EffectFact| {
        (effect.access, effect.subject.what) == (ObjectAccess::Reads, EffectTarget::Condition)
            && effect.subject.kind == subject.kind
    };
    if effects.any(reads_condition) { Severity::Note } else { Severity::Warning }
}

/// `same` has the places in one function that follow one field.
fn finding(severity: Severity, same: &[&BlindDereference]) -> Finding {
    let BlindDereference { field, subject, at, function, taken_at } = same[0];
    let name = match subject {
        Some(subject) => format!("`{}` of {:#}", subject.name, subject.kind),
        None => format!("`{}`", field.local_name()),
    };

    let message =
        format!("`{function}` follows the optional {name}, and panics where that is not set. Test it for nil");
    let others = same.iter().map(|one| &one.at).dedup().skip(1).map(|at| ("here too", at.clone()));
    Finding::new(severity, Rule::UncheckedOptional, at.clone(), message)
        .related_all(taken_at.clone().map(|at| ("taken from the object", at)))
        .related("declared", field.at.clone())
        .related_all(others)
        .faults([format!("{function} {}", field.local_name())])
}
