//! A finalizer is added to a kind, and no component removes it.
//!
//! Such an object can never be deleted: it stays in `Terminating`, and so does its namespace.
//!
//! Bad: `AddFinalizer(voyage, "example.io/duty")`, and `RemoveFinalizer` with another name or on another kind.
//!
//! Good: the controller removes the same finalizer once the object has a deletion timestamp, and sends the object.

use itertools::Itertools;

use super::context::writer::actor;
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::{ANY_NAME, EffectFact, EffectSubject, EffectTarget, FactKind};
use crate::model::schema::ObjectAccess;
use crate::source::Unresolved;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let of_finalizers = context.changes().filter(|(_, change)| change.subject.what == EffectTarget::Finalizer);
    let (removals, additions): (Vec<_>, Vec<_>) =
        of_finalizers.partition(|(_, change)| change.access == ObjectAccess::Removes);

    let mut found = Vec::new();
    for (part, addition) in additions.into_iter().filter(|(_, one)| is_own(one)).unique_by(|(_, one)| &one.subject) {
        let EffectSubject { kind, name, .. } = &addition.subject;
        if removals.iter().any(|(_, removal)| removal.subject.sees(&addition.subject)) {
            continue;
        }
        if let Some((_, open)) =
            removals.iter().find(|(_, one)| one.subject.name == ANY_NAME && one.subject.kind == *kind)
        {
            let what = format!("whether this removes the finalizer `{name}` from {kind:#} is decided at run time");
            context.checkout.note([Unresolved::new(open.at.clone(), what)]);
            continue;
        }

        let message = format!(
            "{} adds the finalizer `{name}` to {kind:#}, and nothing removes it, so the object can never be deleted. \
             Remove it when the object has a deletion timestamp",
            actor(part)
        );
        let finding = Finding::new(Severity::Warning, Rule::StuckFinalizer, addition.at.clone(), message);
        let others = removals.iter().filter(|(_, removal)| removal.subject.kind == *kind);
        let others = others.map(|(_, removal)| (format!("`{}` is removed", removal.subject.name), removal.at.clone()));
        found.push(finding.related_all(others).faults([format!("{kind} {name}")]));
    }
    context.unless_hidden(Some(FactKind::Effect), context.parts, found)
}

/// Kubernetes removes its own finalizers, which have no domain or one of its own.
fn is_own(addition: &EffectFact) -> bool {
    let EffectSubject { kind, name, .. } = &addition.subject;
    let domain = name.split_once('/').map(|(domain, _)| domain);
    let is_custom = domain.is_some_and(|domain| !domain.ends_with("kubernetes.io") && !domain.ends_with(".k8s.io"));
    is_custom && !kind.is_any() && !name.contains(ANY_NAME)
}
