//! A merge patch without an optimistic lock changes a list that another controller writes too.
//!
//! A merge patch replaces a list as a whole. What the other controller changed since the object was read is lost, and no
//! conflict says so.
//!
//! Bad: `client.MergeFrom(before)` for a change to `spec.taints`.
//!
//! Good: `client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})`.

use itertools::Itertools;

use super::context::writer::actor;
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::UnlockedPatch;
use crate::model::facts::{EffectTarget, Facts};
use crate::model::survey::Part;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context
        .parts
        .iter()
        .flat_map(|part| part.found.hazards.objects.unlocked_patches.iter().map(move |one| (part, one)));
    let each_once = all.unique_by(|(_, patch)| (&patch.at, &patch.list));
    each_once.filter_map(|(part, patch)| finding(context, part, patch)).collect()
}

fn finding(
    context: &RuleContext,
    part: &Part<Facts>,
    UnlockedPatch { list, at, changed_at }: &UnlockedPatch,
) -> Option<Finding> {
    // A webhook changes the request itself, and so cannot race with it.
    let others = context.changes().filter(|(other, _)| actor(other) != actor(part) && other.found.webhooks.is_empty());
    let of_list = others.filter(|(_, change)| change.subject.kind == list.kind && change.subject.overlaps(list));
    let (other, change) = of_list.min_by_key(|(_, change)| &change.at)?;

    let name = if list.what == EffectTarget::Field { &list.name } else { "metadata.finalizers" };
    let fault = format!("{} replaces `{name}` of {:#} by a merge patch without a lock", actor(part), list.kind);
    let message = format!(
        "{fault}, and so may undo a change that {} has just made. Add `client.MergeFromWithOptimisticLock`",
        actor(other)
    );

    let places = [("changed", changed_at.clone()), ("the other writer", change.at.clone())];
    Some(
        Finding::new(Severity::Warning, Rule::UnlockedListPatch, at.clone(), message)
            .related_all(places)
            .faults([fault]),
    )
}
