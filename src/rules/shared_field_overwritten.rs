//! All the labels, annotations, finalizers or conditions of a fetched object are replaced, although others write them too.
//! Or a retry reads the object again, and puts back a whole status from before.
//!
//! Each update drops what the other writer put there. The other writer is code that sets a further key on that kind, or
//! the user, for a kind that no component creates.
//!
//! Bad: `existing.Finalizers = desired.Finalizers` in the callback of `CreateOrUpdate`.
//!
//! Good: the desired keys merged into those that the object has.

use itertools::Itertools;

use super::context::writer::actor;
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::api::Verb;
use crate::model::facts::hazards::{Overwrite, StaleStatus};
use crate::model::facts::{ANY_NAME, EffectFact, EffectTarget, Facts, ObjectKind};
use crate::model::schema::ObjectAccess;
use crate::model::survey::Part;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.objects.overwrites);
    let in_order = all.sorted_by_key(|overwrite| &overwrite.at);
    let by_place = in_order.into_group_map_by(|one| (one.at.path(), &one.function, &one.kind, one.what));
    let stale = context.parts.iter().flat_map(|part| &part.found.hazards.objects.stale_statuses);
    let reverting = stale.filter_map(|status| reverted_status(context, status));
    by_place.values().filter_map(|same| finding(context, same)).chain(reverting).collect()
}

fn reverted_status(context: &RuleContext, status: &StaleStatus) -> Option<Finding> {
    let StaleStatus { kind, fields, at, function, read_again_at } = status;
    let shares_assignment =
        |part: &Part<Facts>| part.found.hazards.objects.stale_statuses.iter().any(|it| it.at == *at);

    let others = context.changes().filter(|(part, change)| change.subject.kind == *kind && !shares_assignment(part));
    let lost = others.filter_map(|(part, change)| Some((part, change, change.subject.field_of_status()?)));
    let (part, change, field) =
        lost.filter(|(.., field)| !fields.contains(*field)).min_by_key(|(_, change, _)| &change.at)?;

    let fault = format!("after a conflict, `{function}` puts back the whole status that {kind:#} had before");
    let message = format!(
        "{fault}, and so undoes what {} wrote to `status.{field}`. Set only the fields that it owns",
        actor(part)
    );
    let places = [("read again", read_again_at.clone()), ("the other writer", change.at.clone())];
    Some(
        Finding::new(Severity::Warning, Rule::SharedFieldOverwritten, at.clone(), message)
            .related_all(places)
            .faults([fault]),
    )
}

/// `same` has one function's assignments, as each of its callers makes them.
fn finding(context: &RuleContext, same: &[&Overwrite]) -> Option<Finding> {
    let Overwrite { kind, what, at, function, sent_at, .. } = same[0];
    let is_lost = |change: &EffectFact| {
        (change.access, &change.subject.kind, change.subject.what) == (ObjectAccess::Writes, kind, *what)
            && change.subject.name != ANY_NAME
            && same.iter().all(|overwrite| !overwrite.keys.contains(&change.subject.name))
    };

    // What another caller of the same request sets beforehand may be for objects of its own.
    let shares_request = |part: &Part<Facts>| part.found.api_calls.iter().any(|call| call.at == *sent_at);
    let writers = context.changes().filter(|(_, change)| is_lost(change));
    let writers = writers.filter(|(part, change)| !shares_request(part) || change.at.path() == at.path());

    let other = writers.min_by_key(|(part, change)| (shares_request(part), &change.at));
    let lost = match other {
        Some((part, change)) => format!("`{}`, which {} sets", change.subject.name, actor(part)),
        None if is_the_users(context, kind, *what) => "those that its user set".to_owned(),
        None => return None,
    };

    let fault = format!("`{function}` replaces all {what}s of an existing {kind}");
    let message = format!("{fault}, and so drops {lost}. Merge them into those that the object has");
    let finding = Finding::new(Severity::Warning, Rule::SharedFieldOverwritten, at.clone(), message);
    let other = other.map(|(_, change)| ("the other writer", change.at.clone()));
    let again = same.iter().map(|one| &one.at).dedup().skip(1).map(|at| ("here too", at.clone()));
    Some(finding.related_all(other).related("sent", sent_at.clone()).related_all(again).faults([fault]))
}

fn is_the_users(context: &RuleContext, kind: &ObjectKind, what: EffectTarget) -> bool {
    let mut calls = context.parts.iter().flat_map(|part| &part.found.api_calls);
    matches!(what, EffectTarget::Label | EffectTarget::Annotation)
        && !calls.any(|call| call.verb == Verb::Create && ObjectKind::from(&call.resource) == *kind)
}
