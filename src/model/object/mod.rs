//! API objects on their way through a run: what is read of those that come from a server, and what has been changed in
//! those that go to one.
//!
//! The interpreter logs events under [handles](crate::program::Handle). Here a handle becomes a JSON path in some object,
//! and an object's content is traced back through assignments and copies. A change counts if it may have happened before
//! the object was sent.

mod alone;
mod cached;
mod content;
mod key;
mod location;
mod optional;
mod overwrite;
mod path;
mod read;
mod request;
mod retry;
mod selector;
mod uncarried;
mod unlocked;
mod update;

use std::ptr;

use rustc_hash::FxHashMap;

pub use alone::{KeyUse, key_uses_alone};
pub use cached::CacheWrite;
pub use content::{ContentChange, ObjectEdit, ObjectSource};
pub use optional::BlindDereference;
pub use overwrite::Overwrite;
pub use path::{ObjectPath, PathSubject};
pub use read::ObjectRead;
pub use request::Sending;
pub use retry::{StaleStatus, UpdateAttempt};
pub use uncarried::UncarriedFields;
pub use unlocked::UnlockedPatch;
pub use update::ObjectUpdate;

use super::facts::ObjectKind;
use crate::program::{At, CallGraph, Handle, HandleKind, Item, Machine, ObjectAction, ObjectEvent, Term, Type, Value};
use location::ObjectLocation;
use path::{JsonStep, KeyText};

/// For one run. A step is a look at one write or event.
const STEP_LIMIT: usize = 5_000_000;

pub struct ObjectFlow<'f, 'a> {
    machine: &'f mut Machine<'a>,
    graph: &'f CallGraph<'f, 'a>,
    events: &'f [ObjectEvent<'a>],
    locations: FxHashMap<*const Handle<'a>, &'a [ObjectLocation<'a>]>,
    /// By the two that each was made of. A trace comes to the same paths again and again.
    joined_paths: FxHashMap<[*const [JsonStep<'a>]; 2], ObjectPath<'a>>,
    /// What each slice holds after all the writes to its elements.
    slices: FxHashMap<*const [&'a Item<'a>], &'a [&'a Item<'a>]>,
    kinds: FxHashMap<(&'a str, &'a str), Option<ObjectKind>>,
    /// By the object, or the copy, that they go to.
    writes: FxHashMap<*const Handle<'a>, Vec<LoggedWrite<'a>>>,
    /// What the literal of each object amounts to.
    literals: FxHashMap<*const Handle<'a>, &'a [LoggedWrite<'a>]>,
    /// The library calls that read something into each object.
    fills: FxHashMap<*const Handle<'a>, Vec<&'a Term<'a>>>,
    /// Where the element with each identity is put in another list.
    keeps: FxHashMap<u64, Vec<At<'a>>>,
    /// The keys that those places leave out, by the element.
    filtered_keys: FxHashMap<*const Handle<'a>, Vec<&'a KeyText<'a>>>,
    /// The indexes of the events that compare a member of the collection with each identity.
    comparisons: FxHashMap<u64, Vec<usize>>,
    steps_left: usize,
    /// Whether a limit was reached.
    is_incomplete: bool,
}

#[derive(Clone, Copy)]
struct LoggedWrite<'a> {
    path: ObjectPath<'a>,
    /// `None` for a removal.
    value: Option<Value<'a>>,
    /// Of an entry.
    key: Option<Value<'a>>,
    /// The type of what is written to.
    ty: Type<'a>,
    at: At<'a>,
    /// Its number in the log, from 1; 0 for a part of a literal.
    time: usize,
}

impl<'f, 'a> ObjectFlow<'f, 'a> {
    pub fn new(machine: &'f mut Machine<'a>, graph: &'f CallGraph<'f, 'a>, events: &'f [ObjectEvent<'a>]) -> Self {
        let (locations, joined_paths, slices, kinds, writes, literals, fills, keeps, filtered_keys, comparisons) =
            Default::default();
        let mut flow = Self {
            machine,
            graph,
            events,
            locations,
            joined_paths,
            slices,
            kinds,
            writes,
            literals,
            fills,
            keeps,
            filtered_keys,
            comparisons,
            steps_left: STEP_LIMIT,
            is_incomplete: false,
        };

        for (&ObjectEvent { at, action }, time) in events.iter().zip(1..) {
            match action {
                ObjectAction::Store(target, value) => flow.index_write(target, Some(*value), at, time),
                ObjectAction::Remove(target) => flow.index_write(target, None, at, time),
                ObjectAction::Fill(object, call) => flow.index_fill(object, call),
                ObjectAction::Keep(element) => flow.keeps.entry(element.identity).or_default().push(at),
                ObjectAction::Compare(compared, other) => flow.index_comparison(compared, other, time - 1),
                _ => {}
            }
        }
        flow
    }

    /// A place from which on some object was not followed.
    pub fn loss(&self) -> Option<At<'a>> {
        let lost = self.events.iter().find(|event| matches!(event.action, ObjectAction::Lose));
        Some(lost.or(self.events.first().filter(|_| self.is_incomplete))?.at)
    }

    fn joined(&mut self, start: ObjectPath<'a>, rest: ObjectPath<'a>) -> ObjectPath<'a> {
        if start.is_empty() || rest.is_empty() {
            return if start.is_empty() { rest } else { start };
        }
        let known = self.joined_paths.entry([start.0, rest.0].map(ptr::from_ref));
        *known.or_insert_with(|| start.then(self.machine.arena, rest.0))
    }

    fn items_of(&mut self, collection: Value<'a>) -> &'a [&'a Item<'a>] {
        let latest = || self.machine.content(collection).as_items().unwrap_or_default();
        match collection.as_items() {
            Some(slice) => self.slices.entry(slice).or_insert_with(latest),
            None => latest(),
        }
    }

    /// False when the limit is reached.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.is_incomplete |= self.steps_left == 0;
        self.steps_left > 0
    }

    fn index_write(&mut self, target: &'a Handle<'a>, value: Option<Value<'a>>, at: At<'a>, time: usize) {
        let key = key::entry_key(target);
        for &location in self.locate(target) {
            for ObjectLocation { base, path, ty, .. } in self.with_aliases(location) {
                let write = LoggedWrite { path, value, key, ty, at, time };
                self.writes.entry(ptr::from_ref(base)).or_default().push(write);
            }
        }
    }

    fn index_fill(&mut self, object: &'a Handle<'a>, call: &'a Term<'a>) {
        for location in self.locate(object).iter().filter(|location| location.path.is_empty()) {
            self.fills.entry(ptr::from_ref(location.base)).or_default().push(call);
        }
    }

    /// The fields of its literal, and then what was logged by `time` and may bear on the part that is `wanted`.
    fn writes_to(&mut self, base: &'a Handle<'a>, wanted: ObjectPath<'a>, time: usize) -> Vec<LoggedWrite<'a>> {
        let of_literal = self.writes_of_literal(base);
        let logged = self.writes.get(&ptr::from_ref(base)).map_or(&[][..], Vec::as_slice);

        let bears = |write: &&LoggedWrite<'a>| write.time <= time && write.path.overlap(wanted).is_some();
        let all = of_literal.iter().chain(logged).filter(bears).copied().collect();
        if self.spend(1 + of_literal.len() + logged.len()) { all } else { Vec::new() }
    }

    fn writes_of_literal(&mut self, base: &'a Handle<'a>) -> &'a [LoggedWrite<'a>] {
        let HandleKind::Made { ty, fields } = base.kind else { return &[] };
        if let Some(known) = self.literals.get(&ptr::from_ref(base)) {
            return known;
        }

        let writes = fields.iter().filter_map(|field| self.write_of_field(ty, field.name, field.value, field.at));
        let writes = &*self.machine.arena.alloc_slice_copy(&Vec::from_iter(writes));
        self.literals.insert(base, writes);
        writes
    }
}
