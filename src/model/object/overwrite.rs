//! Assignments that replace all the labels, annotations, finalizers or conditions of a fetched object.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ContentChange, LoggedWrite, ObjectEdit, ObjectFlow, ObjectPath, ObjectUpdate};
use crate::model::facts::{ANY_NAME, EffectTarget, ObjectKind};
use crate::program::{At, Guard, ObjectAction};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct Overwrite {
    pub kind: ObjectKind,
    pub what: EffectTarget,
    /// Those that the new collection is known to have.
    pub keys: BTreeSet<String>,
    pub at: Citation,
    /// The function that it is in.
    pub function: String,
    pub sent_at: Citation,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn overwrites(&mut self, update: &ObjectUpdate<'_, 'a>) -> Vec<Overwrite> {
        update.writes.iter().filter_map(|write| self.overwrite(update, *write)).collect()
    }

    fn overwrite(&mut self, update: &ObjectUpdate<'_, 'a>, write: LoggedWrite<'a>) -> Option<Overwrite> {
        // The metadata of a template in the spec is its owner's alone.
        let (what, []) = write.path.keyed().filter(|_| write.path.0.len() == 2)? else { return None };
        if self.is_under_a_test_for_none(write) {
            return None;
        }

        let content = self.trace(write.value?, write.path, write.time, true);
        // The literal of a library's map type, such as `labels.Set`, passes for a struct.
        let is_literal = !write.value?.fields().is_empty();
        let keeps = !is_literal && content.iter().any(|part| may_keep(part, what, &update.kind));
        if keeps || content.is_empty() || self.steps_left == 0 {
            return None;
        }

        let keys = self.keys_kept(update, write, &content);
        Some(Overwrite {
            kind: update.kind.clone(),
            what,
            keys,
            at: write.at.site.cite(),
            function: self.graph.symbol(write.at.context)?.qualified_name(),
            sent_at: update.call.at.site.cite(),
        })
    }

    /// As in `if object.Labels == nil` or `if len(*labels) == 0`, where there is nothing to lose.
    fn is_under_a_test_for_none(&mut self, write: LoggedWrite<'a>) -> bool {
        let guards = Guard::chain(write.at.context.guards);
        let is_in_test = |at: At<'a>| {
            at.context.activation == write.at.context.activation && guards.clone().any(|guard| guard.spans(at.site))
        };

        self.events[..write.time].iter().any(|event| match event.action {
            ObjectAction::TestForNil(tested) | ObjectAction::Measure(tested) if is_in_test(event.at) => {
                self.sources_of(tested, write.time).iter().any(|source| source.path.is_same_place(write.path))
            }
            _ => false,
        })
    }

    /// Those of the new collection, and those that are added to it before it is sent. One that is added only where it is
    /// found missing was meant to last, and is lost each time.
    fn keys_kept(
        &mut self,
        update: &ObjectUpdate<'_, 'a>,
        write: LoggedWrite<'a>,
        content: &[ContentChange<'a>],
    ) -> BTreeSet<String> {
        let later =
            update.writes.iter().filter(|other| other.time > write.time && other.path.overlap(write.path).is_some());
        let (if_missing, always): (Vec<_>, Vec<&LoggedWrite>) =
            later.partition(|other| tests_of(other.at, write.path).next().is_some());

        // The latest first, since an earlier look at the same value finds no more.
        let values = always.iter().rev().filter_map(|other| Some((other.value?, other.path, other.time)));
        let added = self.trace_together(values, true);
        let paths = content.iter().chain(&added).map(|part| part.path).chain(always.iter().map(|other| other.path));

        let keys = paths.filter_map(ObjectPath::key).filter(|key| key.name != ANY_NAME);
        keys.filter(|key| if_missing.iter().all(|other| Some(other.at.site) != key.named_at))
            .map(|key| key.name)
            .collect()
    }
}

/// Whether this part of the new collection may be what the object had.
fn may_keep(part: &ContentChange, what: EffectTarget, kind: &ObjectKind) -> bool {
    match &part.edit {
        ObjectEdit::Copies(source) => {
            source.path.keyed().is_some_and(|(other, _)| other == what)
                && source.kind.as_ref().is_none_or(|other| other == kind)
        }
        ObjectEdit::Obscures => part.path.hides_keys(),
        ObjectEdit::Assigns | ObjectEdit::Removes => false,
    }
}

/// The conditions around `at` that name a collection, in lower case.
fn tests_of<'a>(at: At<'a>, collection: ObjectPath<'a>) -> impl Iterator<Item = String> {
    let name = collection.last().and_then(|step| step.name()).unwrap_or_default();
    Guard::chain(at.context.guards).map(|guard| guard.source.to_lowercase()).filter(move |text| text.contains(name))
}
