//! A controller's watches drop an event that it needs: every create, the start of a deletion where it removes a
//! finalizer, a change to a field of the status that it uses where they compare others, or all events of the kind that it
//! gets by the request's key.
//!
//! After a restart each object comes as a create, so without those nothing resumes until the object changes again. A
//! deletion that waits for a finalizer comes as an update.
//!
//! Bad: `CreateFunc` returns false in the only watch, or `For(&Voyage{})` where `Reconcile` gets a Charter.
//!
//! Good: creates pass, and an update passes if the deletion timestamp or any field in use changes.

use itertools::Itertools;

use super::context::writer::actor;
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::controller::watch::Relation;
use crate::model::facts::hazards::MismatchedKey;
use crate::model::facts::{EffectFact, EffectTarget, EventFilter, EventKind, Facts, ObjectKind, Passage, WatchFact};
use crate::model::schema::ObjectAccess;
use crate::model::survey::Part;
use crate::source::Citation;
use crate::wording::{and_list, with_article};

/// A controller's watches of one kind, if each passes only updates that change something which it compares.
struct ChoosyWatches<'f> {
    part: &'f Part<Facts>,
    kind: ObjectKind,
    updates: Vec<(&'f WatchFact, &'f EventFilter)>,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for part in context.parts.iter().filter(|part| part.found.reconcilers.iter().any(|one| one.reconciles)) {
        found.extend(no_creates(part));
        found.extend(part.found.hazards.mismatched_keys.iter().map(|key| wrong_kind(part, key)));

        for watched in ChoosyWatches::all(part) {
            found.extend(watched.no_deletions());
            found.extend(watched.ignored_status());
        }
    }
    found
}

fn no_creates(part: &Part<Facts>) -> Option<Finding> {
    // An informer without a handler wakes nobody.
    let watches = part.found.watches.iter().filter(|watch| !watch.filters.is_empty());
    let refusals = watches.map(|watch| {
        let filter = watch
            .filters
            .get(&EventKind::Create)
            .filter(|filter| filter.passage == Passage::Never && !filter.may_enqueue)?;
        Some(filter.first_function.as_ref().unwrap_or(&watch.at))
    });
    let refusals: Vec<_> = refusals.collect::<Option<_>>()?;

    // A runnable beside the reconciler may go through the objects by itself.
    let first = refusals.first().filter(|_| part.found.reconcilers.iter().all(|one| one.reconciles))?;
    let message = format!(
        "every watch of {} refuses create events, so what changed while it was down is not reconciled after a restart. \
         Let creates through",
        actor(part)
    );
    let others = refusals.iter().map(|at| ("also refused", (*at).clone()));
    Some(warning(first, message).related_all(others))
}

fn wrong_kind(
    part: &Part<Facts>,
    MismatchedKey { watched, watched_at, fetched, fetched_at }: &MismatchedKey,
) -> Finding {
    let [watched, fetched] = [watched, fetched].map(|kind| with_article(kind));
    let message = format!(
        "{} is `For` {watched}, but gets {fetched} by the request's key, so no change of {fetched} wakes it. Watch \
         the kind that it gets",
        actor(part)
    );
    warning(watched_at, message).related("the get", fetched_at.clone())
}

impl<'f> ChoosyWatches<'f> {
    fn all(part: &'f Part<Facts>) -> impl Iterator<Item = Self> {
        let updates =
            part.found.watches.iter().filter_map(|watch| Some((watch, watch.filters.get(&EventKind::Update)?)));
        let by_kind =
            updates.flat_map(|update| update.0.object_kinds().map(move |kind| (kind, update))).into_group_map();

        let is_choosy = |filter: &EventFilter| filter.passage == Passage::OnChange && !filter.may_enqueue;
        let choosy =
            by_kind.into_iter().filter(move |(_, updates)| updates.iter().all(|(_, filter)| is_choosy(filter)));
        choosy.filter(|(kind, _)| !kind.is_any()).map(move |(kind, updates)| Self { part, kind, updates })
    }

    fn effects(&self) -> impl Iterator<Item = &'f EffectFact> {
        self.part.found.effects.iter().filter(|effect| effect.subject.kind == self.kind)
    }

    fn no_deletions(&self) -> Option<Finding> {
        let (watch, filter) = self.updates.iter().find(|(watch, _)| watch.relation == Relation::Reconciles)?;
        let removal = self
            .effects()
            .find(|effect| (effect.access, effect.subject.what) == (ObjectAccess::Removes, EffectTarget::Finalizer))?;

        // The server raises the generation when it sets the timestamp.
        let signs = ["metadata", "metadata.generation", "metadata.deletionTimestamp"];
        if self.updates.iter().flat_map(|(_, filter)| filter.subjects()).any(|one| signs.contains(&one.name.as_str())) {
            return None;
        }

        let message = format!(
            "{} removes the finalizer `{}`, but its watch drops the update that starts the deletion of {:#}, which then \
             hangs. Let an update through when the deletion timestamp is set",
            actor(self.part),
            removal.subject.name,
            self.kind
        );
        let at = filter.first_function.as_ref().unwrap_or(&watch.at);
        Some(warning(at, message).related("removed", removal.at.clone()))
    }

    fn ignored_status(&self) -> Option<Finding> {
        let mut compared = self.updates.iter().flat_map(|(_, filter)| &filter.compares);
        let (_, compared_at) = compared.find(|(subject, _)| subject.field_of_status().is_some())?;

        let is_compared = |field: &str| {
            let mut all = self.updates.iter().flat_map(|(_, filter)| filter.subjects());
            all.any(|subject| subject.name == "status" || subject.field_of_status() == Some(field))
        };
        let used = self.effects().filter_map(|effect| Some((effect.subject.field_of_status()?, &effect.at)));
        let ignored =
            used.filter(|(field, _)| !is_compared(field)).sorted().unique_by(|(field, _)| *field).collect_vec();

        let (actor, kind) = (actor(self.part), &self.kind);
        let message = format!(
            "{actor} uses {} of {kind:#}, but its watch compares only other fields of the status, so a change to that \
             does not wake it. Compare it too",
            and_list(ignored.iter().map(|(field, _)| format!("`status.{field}`")))
        );
        let finding = warning(compared_at, message)
            .related_all(
                self.updates.iter().filter_map(|(_, filter)| Some(("the filter", filter.first_function.clone()?))),
            )
            .related_all(ignored.iter().map(|(field, at)| (format!("`status.{field}` is used"), (*at).clone())))
            .faults(ignored.iter().map(|(field, _)| format!("{actor} {kind} {field}")));
        (!ignored.is_empty()).then_some(finding)
    }
}

fn warning(at: &Citation, message: String) -> Finding {
    Finding::new(Severity::Warning, Rule::DroppedEvent, at.clone(), message)
}
