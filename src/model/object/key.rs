//! The keys that code gives, and those that it picks out of an object by comparing.

use std::ptr;

use itertools::Itertools;

use super::ObjectFlow;
use super::path::{JsonStep, KeyText};
use crate::program::{At, Guard, Handle, ObjectAction, Selection, Text, Value};

/// The key under which something is written to a map.
pub(super) fn entry_key<'a>(target: &'a Handle<'a>) -> Option<Value<'a>> {
    if let (_, Selection::Entry(key)) = target.selection()? { Some(*key) } else { None }
}

/// The maps whose keys a value with this handle runs through.
pub(super) fn maps_of_key<'a>(key: &'a Handle<'a>) -> impl Iterator<Item = &'a Handle<'a>> {
    key.choices().filter_map(|one| match one.selection()? {
        (map, Selection::AnyKey) => Some(map),
        _ => None,
    })
}

/// The identities of the collections that a value with this handle is a member of.
fn collections_of<'a>(member: &'a Handle<'a>) -> impl Iterator<Item = u64> {
    member.choices().filter_map(|one| Some(one.selection()?.0.identity))
}

impl<'a> ObjectFlow<'_, 'a> {
    /// Files the event with this index under each collection whose member it compares, or a field of whose member.
    pub(super) fn index_comparison(&mut self, compared: &'a Handle<'a>, other: &Value<'a>, index: usize) {
        let is_of_another_list = other.handle.is_some_and(|other| collections_of(other).next().is_some());
        if is_of_another_list {
            return;
        }

        let owners = compared.choices().filter_map(|one| Some(one.selection()?.0));
        for collection in collections_of(compared).chain(owners.flat_map(collections_of)) {
            self.comparisons.entry(collection).or_default().push(index);
        }
    }

    /// One for each text that `key` may be, and [`JsonStep::Any`] if it may be another.
    pub(super) fn key_steps(&mut self, key: Value<'a>) -> Vec<JsonStep<'a>> {
        let is_one = |one: &Value| !one.is_nil() || key.is_nil();
        let each = key.alternatives(self.machine.arena).filter(is_one);
        each.map(|one| self.key_text(one).map_or(JsonStep::Any, JsonStep::Key)).unique().collect()
    }

    pub(super) fn key_text(&mut self, key: Value<'a>) -> Option<&'a KeyText<'a>> {
        let (named_at, text) = (key.named_at()?, self.machine.resolve_library_value(key).as_text()?.text);
        let says_something = text.split(Text::GAP).any(|part| part.contains(char::is_alphanumeric));
        says_something.then(|| &*self.machine.arena.alloc(KeyText { text, named_at }))
    }

    /// The keys that a comparison with `other` looks for. A condition or a taint stands for its own.
    pub(super) fn keys_in(&mut self, other: Value<'a>) -> Vec<&'a KeyText<'a>> {
        let arena = self.machine.arena;
        let targets = other.alternatives(arena).map(|one| self.machine.pointee(one)).collect_vec();
        let keys = targets.into_iter().map(|one| one.field("Key").or(one.field("Type")).unwrap_or(one));
        keys.flat_map(|key| key.alternatives(arena)).filter_map(|key| self.key_text(key)).collect()
    }

    /// The keys for which `member` is tested by the conditions around `at`.
    pub(super) fn keys_tested_for(&mut self, member: &'a Handle<'a>, at: At<'a>) -> Vec<&'a KeyText<'a>> {
        let conditions = Guard::chain(at.context.guards).map(|guard| guard.site).chain([at.site]).collect_vec();

        let of_member = collections_of(member).filter_map(|collection| self.comparisons.get(&collection));
        let indexes = of_member.flatten().copied().sorted_unstable().dedup().collect_vec();
        if !self.spend(indexes.len()) {
            return Vec::new();
        }

        let mut keys = Vec::new();
        for index in indexes {
            let event = &self.events[index];
            let ObjectAction::Compare(_, other) = event.action else { continue };
            let calls = self.graph.first_way_to(event.at.context).map(|call| call.site);
            if [event.at.site].into_iter().chain(calls).any(|line| conditions.contains(&line)) {
                keys.extend(self.keys_in(*other));
            }
        }
        keys
    }

    /// The keys that are left out where elements of a list are kept only under some condition.
    pub(super) fn keys_filtered_from(&mut self, element: &'a Handle<'a>) -> Vec<&'a KeyText<'a>> {
        if let Some(known) = self.filtered_keys.get(&ptr::from_ref(element)) {
            return known.clone();
        }

        let keeps = self.keeps.get(&element.identity).cloned().unwrap_or_default();
        let keys = keeps.into_iter().flat_map(|at| self.keys_tested_for(element, at));
        let keys = keys.unique_by(|key| (key.text, key.named_at)).collect_vec();
        self.filtered_keys.insert(element, keys.clone());
        keys
    }
}
