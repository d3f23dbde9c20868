//! Merge patches that replace a list, whatever has happened to it since it was read.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::path::JsonStep;
use super::request::is_accepted;
use super::{LoggedWrite, ObjectFlow, ObjectPath, ObjectUpdate};
use crate::model::facts::{EffectSubject, EffectTarget};
use crate::program::{Form, Term};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct UnlockedPatch {
    /// A field, or the finalizers with the name `*`.
    pub list: EffectSubject,
    /// Where the patch is made.
    pub at: Citation,
    pub changed_at: Citation,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn unlocked_patches(&mut self, update: &ObjectUpdate<'_, 'a>) -> Vec<UnlockedPatch> {
        let patch = update.call.term.arg(2).term().filter(|patch| is_unlocked_merge(patch));
        let Some(patch) = patch.filter(|_| update.call.term.name == "Patch") else { return Vec::new() };

        let mut changes = self.runtime_patch(update.object, update.call.term.arg(2), update.time);
        changes.retain(|change| is_accepted(update.call, &update.kind, change));
        let is_sent = |write: &&LoggedWrite<'a>| changes.iter().any(|change| change.site == Some(write.at.site));
        let lists = update.writes.iter().filter(is_sent).filter_map(|write| {
            let list = self.list_changed_by(write)?;
            Some((EffectSubject::new(&update.kind, list.field().or(list.key())?), write.at.site.cite()))
        });

        let each_once = lists.unique_by(|(list, _)| list.clone());
        each_once.map(|(list, changed_at)| UnlockedPatch { list, at: patch.site.cite(), changed_at }).collect()
    }

    fn list_changed_by(&self, write: &LoggedWrite<'a>) -> Option<ObjectPath<'a>> {
        match write.path.keyed() {
            Some((EffectTarget::Label | EffectTarget::Annotation, _)) => None,
            Some((_, inside)) => Some(ObjectPath(&write.path.0[..write.path.0.len() - inside.len()])),
            None if write.path.0.contains(&JsonStep::Any) => None,
            None => {
                // JSON has bytes as one string.
                let Form::List(element) = self.api_structure(write.ty) else { return None };
                (!self.machine.names.is_predeclared(element, "byte")).then_some(write.path)
            }
        }
    }
}

/// The only option that controller-runtime has is the lock.
fn is_unlocked_merge(patch: &Term) -> bool {
    matches!(patch.name, "MergeFrom" | "MergeFromWithOptions") && patch.args.is_some_and(|args| args.len() == 1)
}
