//! What code reads of the objects that it is given.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::path::JsonStep;
use super::{ObjectFlow, ObjectSource};
use crate::program::{At, Form, Handle, ObjectAction, Value};

pub struct ObjectRead<'a> {
    pub source: ObjectSource<'a>,
    pub at: At<'a>,
    /// Whether all of it is compared with a part of another object.
    pub is_compared: bool,
    /// Whether it is a list, a map or a pointer, of which it matters whether there is anything in it.
    pub is_collection: bool,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn reads(&mut self) -> Vec<ObjectRead<'a>> {
        let (mut all, mut sources, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
        for event in self.events {
            let (handle, other) = match event.action {
                ObjectAction::Read(handle) => (handle, None),
                ObjectAction::Compare(handle, other) => (handle, Some(*other)),
                _ => continue,
            };

            // A key knows the line that names it, which the content leaves out.
            let traced = (handle.content(), super::key::entry_key(handle).and_then(Value::named_at));
            if other.is_none() && !seen.insert((traced, event.at.site)) {
                continue;
            }

            for source in &*sources.entry(traced).or_insert_with(|| self.parts_read_through(handle)) {
                all.extend(self.reads_of(source, handle, other, event.at));
            }
        }
        all
    }

    /// Objects that came about in the same way count as one.
    fn parts_read_through(&mut self, handle: &'a Handle<'a>) -> Vec<ObjectSource<'a>> {
        let all = with_shared_kind(self.sources_of(handle, usize::MAX)).into_iter();
        let parts = all.filter(|source| !source.path.is_empty());
        parts.unique_by(|part| (part.base.content(), part.path, part.kind.clone(), part.within.is_some())).collect()
    }

    fn reads_of(
        &mut self,
        source: &ObjectSource<'a>,
        handle: &'a Handle<'a>,
        other: Option<Value<'a>>,
        at: At<'a>,
    ) -> Vec<ObjectRead<'a>> {
        let ty = self.type_at(handle);
        let is_collection = matches!(self.api_structure(ty), Form::List(_) | Form::Map(..) | Form::Pointer(_));
        let read = |path, is_compared| ObjectRead {
            source: ObjectSource { path, ..source.clone() },
            at,
            is_compared,
            is_collection,
        };
        let Some(other) = other else { return vec![read(source.path, false)] };

        let is_key = super::key::maps_of_key(handle).next().is_some();
        let is_member =
            matches!(source.path.keyed(), Some((_, [JsonStep::Any]))) && (is_key || other.as_text().is_none());
        let member = source.path.member_named_here().or(is_member.then_some(source.path));
        let keys = member.map(|member| self.keys_in(other).into_iter().map(move |key| (member, key)).collect_vec());

        match keys.unwrap_or_default() {
            keys if keys.is_empty() => Vec::from_iter(self.machine.handle_of(other).map(|_| read(source.path, true))),
            keys => {
                keys.into_iter().map(|(member, key)| read(member.with_key(self.machine.arena, key), false)).collect()
            }
        }
    }
}

/// An unstructured object that was converted to a type is of that kind.
fn with_shared_kind(mut sources: Vec<ObjectSource>) -> Vec<ObjectSource> {
    let kind = sources.iter().find_map(|source| source.kind.clone());
    for source in sources.iter_mut().filter(|source| source.kind.is_none() && source.within.is_none()) {
        source.kind = kind.clone();
    }
    sources
}
