//! Traces an object's content back through assignments and copies, to what the code put there and what it was given.

use std::collections::hash_map::Entry;
use std::mem::{Discriminant, discriminant};
use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::maps_of_key;
use super::path::{JsonStep, ObjectPath};
use super::{LoggedWrite, ObjectFlow};
use crate::model::facts::{EffectTarget, ObjectKind};
use crate::program::library::objects::META;
use crate::program::{At, CopyDepth, Form, Handle, HandleKind, Item, Shape, Site, Type, Value};

/// No API nests deeper. It ends the trace of a value that holds itself.
const PATH_LIMIT: usize = 24;
/// How many assignments and copies in a row are followed.
const CHAIN_LIMIT: usize = 200;

pub struct ContentChange<'a> {
    pub path: ObjectPath<'a>,
    pub edit: ObjectEdit<'a>,
    /// The assignment that does it; `None` where the object simply is what the code was given.
    pub site: Option<Site<'a>>,
}

pub enum ObjectEdit<'a> {
    Assigns,
    Removes,
    /// What is here comes from a part of an object that the code was given.
    Copies(ObjectSource<'a>),
    /// What is here is not known.
    Obscures,
}

#[derive(Clone)]
pub struct ObjectSource<'a> {
    pub base: &'a Handle<'a>,
    /// `None` if it is chosen at run time.
    pub kind: Option<ObjectKind>,
    pub path: ObjectPath<'a>,
    /// Set if only a struct that lies somewhere in an object is known, so that the path says nothing of fields.
    pub within: Option<Type<'a>>,
    /// Whether it was parsed from text, and not fetched.
    pub is_decoded: bool,
}

/// What is asked of one value on the way.
#[derive(Clone, Copy)]
struct ContentQuery<'a> {
    /// The part of the value that matters.
    wanted: ObjectPath<'a>,
    /// Where that part ends up.
    goes_to: ObjectPath<'a>,
    /// Later events do not count.
    time: usize,
    site: Option<Site<'a>>,
    /// What the code took the value for.
    ty: Type<'a>,
    /// How many assignments lie behind.
    chain: usize,
}

struct ContentTrace<'t, 'f, 'a> {
    flow: &'t mut ObjectFlow<'f, 'a>,
    /// False when it only matters where the value itself comes from.
    looks_inside: bool,
    /// With the latest time for which each was traced.
    seen: FxHashMap<(*const (), ObjectPath<'a>, ObjectPath<'a>), usize>,
    changes: Vec<ContentChange<'a>>,
    /// Thousands of ways can lead to one assignment.
    noted: FxHashSet<(ObjectPath<'a>, Option<Site<'a>>, Discriminant<ObjectEdit<'a>>)>,
}

impl<'a> ObjectFlow<'_, 'a> {
    /// All that is in `value` after this many events.
    pub fn content_of(&mut self, value: Value<'a>, time: usize) -> Vec<ContentChange<'a>> {
        self.trace(value, ObjectPath::default(), time, true)
    }

    /// The parts of objects that the code was given which a handle stands for.
    pub fn sources_of(&mut self, handle: &'a Handle<'a>, time: usize) -> Vec<ObjectSource<'a>> {
        let changes = self.trace(Value::UNKNOWN.with_handle(Some(handle)), ObjectPath::default(), time, false);
        let source =
            |change: ContentChange<'a>| if let ObjectEdit::Copies(source) = change.edit { Some(source) } else { None };
        changes.into_iter().filter_map(source).collect()
    }

    /// What `new` has and `old` lacks. A patch between two parts is for the place that they have in their objects.
    pub fn difference(&mut self, old: &'a Handle<'a>, new: &'a Handle<'a>, time: usize) -> Vec<ContentChange<'a>> {
        let place = self.sources_of(old, time).first().map(|source| source.path).unwrap_or_default();
        let [before, mut after] =
            [old, new].map(|side| self.trace(Value::UNKNOWN.with_handle(Some(side)), place, time, true));

        let known = FxHashSet::from_iter(before.iter().map(|change| (change.path, change.site)));
        after.retain(|change| !known.contains(&(change.path, change.site)));
        after
    }

    pub(super) fn trace(
        &mut self,
        value: Value<'a>,
        goes_to: ObjectPath<'a>,
        time: usize,
        looks_inside: bool,
    ) -> Vec<ContentChange<'a>> {
        self.trace_together([(value, goes_to, time)], looks_inside)
    }

    /// Each value comes with the place that it goes to, and the time. What they have in common is traced once.
    pub(super) fn trace_together(
        &mut self,
        values: impl IntoIterator<Item = (Value<'a>, ObjectPath<'a>, usize)>,
        looks_inside: bool,
    ) -> Vec<ContentChange<'a>> {
        let (seen, changes, noted) = Default::default();
        let mut trace = ContentTrace { flow: self, looks_inside, seen, changes, noted };
        for (value, goes_to, time) in values {
            let wanted = ObjectPath::default();
            trace.value(value, ContentQuery { wanted, goes_to, time, site: None, ty: value.ty, chain: 0 });
        }
        trace.changes
    }
}

impl<'a> ContentTrace<'_, '_, 'a> {
    fn note(&mut self, query: ContentQuery<'a>, edit: ObjectEdit<'a>) {
        if matches!(edit, ObjectEdit::Copies(_)) || self.noted.insert((query.goes_to, query.site, discriminant(&edit)))
        {
            self.changes.push(ContentChange { path: query.goes_to, edit, site: query.site });
        }
    }

    fn is_new(&mut self, holder: *const (), query: ContentQuery<'a>) -> bool {
        if query.goes_to.0.len().max(query.wanted.0.len()) > PATH_LIMIT {
            return false;
        }
        match self.seen.entry((holder, query.wanted, query.goes_to)) {
            Entry::Occupied(latest) if *latest.get() >= query.time => false,
            entry => {
                entry.insert_entry(query.time);
                true
            }
        }
    }

    fn value(&mut self, value: Value<'a>, query: ContentQuery<'a>) {
        for one in value.alternatives(self.flow.machine.arena) {
            if let Some(handle) = one.handle {
                self.handle(handle, ContentQuery { ty: one.ty, ..query });
            }

            let target = self.flow.machine.pointee(one);
            match target.shape {
                Shape::Items(_) | Shape::Map(_) => self.items(target, query),
                Shape::Struct(_) if target.handle.is_none() => self.fields(target, query),
                _ if !query.wanted.is_empty() => {}
                Shape::Str(_) | Shape::Foreign(_) if self.names_a_member(target, query) => {}
                Shape::Unknown | Shape::Foreign(_) | Shape::Str(_) if target.handle.is_none() => {
                    self.note(query, ObjectEdit::Obscures)
                }
                _ => {}
            }
        }
    }

    /// Notes the finalizer, condition or taint if this text is its key.
    fn names_a_member(&mut self, text: Value<'a>, query: ContentQuery<'a>) -> bool {
        let Some(member) = query.goes_to.member_named_here() else { return false };
        let Some(key) = self.flow.key_text(text) else { return false };

        self.note(
            ContentQuery { goes_to: member.with_key(self.flow.machine.arena, key), ..query },
            ObjectEdit::Assigns,
        );
        true
    }

    fn fields(&mut self, holder: Value<'a>, query: ContentQuery<'a>) {
        let Some(site) = holder.site().or(query.site) else { return };
        if self.is_new(holder.fields().as_ptr().cast(), query) {
            for &(name, value) in holder.fields() {
                let write = self.flow.write_of_field(holder.ty, name, value, site.into());
                write.into_iter().for_each(|write| self.write(write, query));
            }
        }
    }

    fn items(&mut self, collection: Value<'a>, query: ContentQuery<'a>) {
        let items = self.flow.items_of(collection);
        if !self.is_new(items.as_ptr().cast(), query) {
            return;
        }

        for &item in items {
            let Item { key, value, site, is_open, .. } = *item;
            // The collection's own handle says what else it has. And a list shares most items with its earlier states.
            let is_told = is_open && (collection.handle.is_some() || key.is_some());
            if is_told || !self.is_new(ptr::from_ref(item).cast(), query) {
                continue;
            }

            let (key, at) = (key.copied(), At::from(site));
            for step in self.flow.key_steps(key.unwrap_or(Value::UNKNOWN)) {
                let path = ObjectPath::default().then(self.flow.machine.arena, &[step]);
                self.write(LoggedWrite { path, value: Some(value), key, ty: Type::Unknown, at, time: 0 }, query);
            }
        }
    }

    fn handle(&mut self, handle: &'a Handle<'a>, query: ContentQuery<'a>) {
        let arena = self.flow.machine.arena;
        if query.wanted.is_empty() && matches!(query.goes_to.keyed(), Some((_, [JsonStep::Any]))) {
            for key in self.flow.keys_filtered_from(handle) {
                self.note(ContentQuery { goes_to: query.goes_to.with_key(arena, key), ..query }, ObjectEdit::Removes);
            }
        }

        let locations = self.flow.locate(handle);
        if locations.len() > 1 && !self.is_new(ptr::from_ref(handle).cast(), query) {
            return;
        }

        for location in locations {
            let query = ContentQuery { wanted: self.flow.joined(location.path, query.wanted), ..query };
            if self.is_new(ptr::from_ref(location.base).cast(), query) {
                let keeps_type = location.path.is_empty() && self.flow.kind_of(location.base_type).is_none();
                let ty =
                    if keeps_type && self.flow.kind_of(query.ty).is_some() { query.ty } else { location.base_type };
                self.base(location.base, ContentQuery { ty, ..query });
            }
        }
    }

    fn base(&mut self, base: &'a Handle<'a>, query: ContentQuery<'a>) {
        let fills = self.flow.fills.get(&ptr::from_ref(base));
        let is_decoded = fills
            .is_some_and(|calls| calls.iter().all(|call| call.name.contains("Unmarshal") || call.name == "DecodeInto"));
        let is_given = fills.is_some() || matches!(base.kind, HandleKind::Received { .. } | HandleKind::Watched { .. });
        if is_given && self.flow.may_have(query.ty, query.wanted) {
            let source = self.source(base, query, is_decoded);
            self.note(query, ObjectEdit::Copies(source));
        }

        for write in self.flow.writes_to(base, query.wanted, query.time) {
            self.write(write, query);
        }

        match base.kind {
            HandleKind::Copy { of, depth, time } => {
                let is_payload = matches!(depth, CopyDepth::Encoded) && query.site.is_some() && query.wanted.is_empty();
                let steps = if is_payload { &[JsonStep::Encoded][..] } else { &[] };
                let goes_to = query.goes_to.then(self.flow.machine.arena, steps);
                self.handle(of, ContentQuery { goes_to, time: time.min(query.time), ..query });
            }
            HandleKind::Patch { old, new }
                if query.wanted.is_empty() && query.goes_to.is_empty() && self.looks_inside =>
            {
                let changes = self.flow.difference(old, new, query.time);
                self.changes.extend(changes);
            }
            _ => {}
        }
    }

    fn source(&mut self, base: &'a Handle<'a>, query: ContentQuery<'a>, is_decoded: bool) -> ObjectSource<'a> {
        let (flow, ty) = (&mut *self.flow, query.ty);
        let is_metadata = flow.machine.names.type_name(ty) == Some((META, "ObjectMeta"));
        let is_placed =
            is_metadata || matches!(ty, Type::Unknown) || flow.is_untyped_object(ty) || flow.kind_of(ty).is_some();

        let place = flow.place_of_part(ty);
        let path = flow.joined(place, query.wanted);
        ObjectSource { base, kind: flow.kind_of(ty), path, within: Some(ty).filter(|_| !is_placed), is_decoded }
    }

    /// Follows a write if it is to the wanted part, to something in it, or to something that holds it.
    fn write(&mut self, write: LoggedWrite<'a>, outer: ContentQuery<'a>) {
        let Some((deeper, wanted)) = write.path.overlap(outer.wanted) else { return };
        // What was stored whole was read where it was taken, by a line that names it.
        if !self.looks_inside && wanted.is_empty() {
            return;
        }

        let arena = self.flow.machine.arena;
        let goes_to = match (outer.goes_to.last(), write.path.last()) {
            // A loop over a collection takes each of its members along.
            (Some(JsonStep::Any), Some(JsonStep::Key(key))) if deeper.is_empty() && wanted.is_empty() => {
                outer.goes_to.with_key(arena, key)
            }
            _ => self.flow.joined(outer.goes_to, deeper),
        };
        // A struct is copied when it is assigned. Anything else goes on changing with its original.
        let is_copied = write.time > 0 && matches!(self.flow.api_structure(write.ty), Form::Struct(..));
        let time = if is_copied { write.time } else { outer.time };
        let query = ContentQuery { wanted, goes_to, time, site: Some(write.at.site), chain: outer.chain + 1, ..outer };
        if query.chain > CHAIN_LIMIT {
            self.flow.is_incomplete = true;
            return;
        }

        match goes_to.keyed() {
            Some((EffectTarget::Label | EffectTarget::Annotation, [_, ..])) if self.looks_inside => {
                self.entry(write, query)
            }
            Some((_, [JsonStep::Any]))
                if write.key.is_some_and(|key| key.named_at().is_none()) && write.value.is_none() =>
            {
                self.entry(write, query)
            }
            _ => self.assignment(write, query),
        }
    }

    fn assignment(&mut self, write: LoggedWrite<'a>, query: ContentQuery<'a>) {
        // A field of another name is only where the value came from, and an element names no field.
        let named = write.path.last().and_then(JsonStep::name);
        let names_the_place = named.is_some() && named == query.goes_to.last().and_then(JsonStep::name);
        let is_to_element = write.time > 0 && write.path.0.len() > 1 && write.path.last() == Some(JsonStep::Any);

        if query.wanted.is_empty() && (names_the_place || is_to_element && query.goes_to.last() == Some(JsonStep::Any))
        {
            self.note(query, if write.value.is_some() { ObjectEdit::Assigns } else { ObjectEdit::Removes });
        }
        if let Some(value) = write.value.filter(|_| !matches!(query.goes_to.keyed(), Some((_, [JsonStep::Key(_)])))) {
            self.value(value, query);
        }
    }

    /// A write to a label or annotation, or a removal of any member. Its key may run through those of a map.
    fn entry(&mut self, write: LoggedWrite<'a>, query: ContentQuery<'a>) {
        let edit = || if write.value.is_some() { ObjectEdit::Assigns } else { ObjectEdit::Removes };
        if matches!(query.goes_to.last(), Some(JsonStep::Key(_))) {
            return self.note(query, edit());
        }

        let key = write.key.and_then(|key| self.flow.machine.handle_of(key));
        let tested = key.filter(|_| write.value.is_none()).map(|key| self.flow.keys_tested_for(key, write.at));
        let maps = Vec::from_iter(key.filter(|_| write.value.is_some()).into_iter().flat_map(maps_of_key));
        if maps.is_empty() && tested.as_ref().is_none_or(Vec::is_empty) {
            return self.note(query, if write.value.is_some() { ObjectEdit::Obscures } else { ObjectEdit::Removes });
        }

        for key in tested.into_iter().flatten() {
            self.note(ContentQuery { goes_to: query.goes_to.with_key(self.flow.machine.arena, key), ..query }, edit());
        }
        for map in maps {
            self.handle(map, ContentQuery { goes_to: query.goes_to.parent(), ..query });
        }
    }
}
