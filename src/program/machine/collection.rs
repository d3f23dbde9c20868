//! Slices and maps.

use std::ptr;

use itertools::Itertools;

use super::select::Operand;
use super::{Frame, Machine};
use crate::program::heap::{PathSegment, Place};
use crate::program::{Form, Handle, Item, Selection, Shape, Site, Text, Type, Value};

/// A map keeps the keys that it gets from different objects apart, up to this size.
const KEYS_FROM_OBJECTS_LIMIT: usize = 64;

/// Running code keeps the items that one statement adds apart, while a collection has at most this many.
const RUNNING_ITEM_LIMIT: usize = 8;

impl<'a> Machine<'a> {
    pub fn new_map(&mut self, items: impl IntoIterator<Item = &'a Item<'a>>) -> Value<'a> {
        Value::new(Shape::Map(self.heap.allocate(Value::from_items(self.arena, items))))
    }

    /// The items of a map or slice, as a slice. It is not certain when there may be others.
    pub fn content(&self, collection: Value<'a>) -> Value<'a> {
        let content = match collection.shape {
            Shape::OneOf(_) => self.content_of_any(collection),
            _ => self.content_of_one(collection),
        };
        if self.spend(content.as_items().map_or(0, |items| items.len() / 4)) { content } else { Value::UNKNOWN }
    }

    /// Loops look into the same maps again and again, and joining their items is dear.
    fn content_of_any(&self, collection: Value<'a>) -> Value<'a> {
        let contents = collection.alternatives(self.arena).map(|one| self.content_of_one(one)).collect_vec();
        let join =
            |all: Vec<Value<'a>>| all.into_iter().tree_reduce(|a, b| a.join(self.arena, b)).unwrap_or(collection);

        let (known, others): (Vec<_>, Vec<_>) = contents.iter().partition(|one| matches!(one.shape, Shape::Items(_)));
        if known.len() < 2 {
            return join(contents);
        }

        let key = known.iter().filter_map(|one: &Value<'a>| one.as_items()).map(ptr::from_ref).collect();
        let shape = *self.joined_contents.borrow_mut().entry(key).or_insert_with(|| join(known.clone()).shape);
        join(known.into_iter().map(|one| Value { shape, ..one }).chain(others).collect())
    }

    fn content_of_one(&self, collection: Value<'a>) -> Value<'a> {
        match self.pointee(collection) {
            map @ Value { shape: Shape::Map(cell), .. } => self.read(Place::whole(cell)).part_of(self.arena, map),
            // An array that was never filled has elements all the same.
            zero @ Value { shape: Shape::Zero, .. } if self.is_array(zero.ty) => {
                Value { shape: Shape::Unknown, ..zero }
            }
            other => self.up_to_date(other),
        }
    }

    /// The known items of a map or slice.
    pub fn items(&self, collection: Value<'a>) -> &'a [&'a Item<'a>] {
        let items = self.content(collection).as_items().unwrap_or_default();
        if items.iter().all(|item| !item.is_open) {
            return items;
        }
        self.arena.alloc_slice_copy(&Vec::from_iter(items.iter().copied().filter(|item| !item.is_open)))
    }

    fn is_array(&self, ty: Type<'a>) -> bool {
        matches!(self.names.underlying(ty), Form::Array(..))
    }

    /// The value of an item. During the wiring, one that may lead to a function remembers the item.
    pub(super) fn taken(&self, item: &'a Item<'a>) -> Value<'a> {
        let is_plain = matches!(item.value.shape, Shape::Zero | Shape::Bool(_) | Shape::Int(_) | Shape::Str(_));
        if is_plain || !self.is_wiring {
            return item.value;
        }
        Value { trail: item.value.trail.taken_from(self.arena, item), ..item.value }
    }

    /// The place of an item that is added at `site`. One that a library's model copies keeps its own.
    pub(super) fn site_of_item(&self, frame: &Frame<'a>, site: Site<'a>) -> Site<'a> {
        frame.caller.and(self.last_taken).unwrap_or(site)
    }

    /// The value under `key`, if it may be there, and whether it is.
    pub fn look_up(&self, map: Value<'a>, key: Value<'a>) -> (Option<Value<'a>>, Value<'a>) {
        let content = self.content(map);
        let (mut possible, mut is_there) = (Vec::new(), content.as_items().map(|_| false));
        for &item in content.as_items().unwrap_or_default() {
            match item.key.and_then(|stored| self.equals(*stored, key)) {
                Some(false) => {}
                Some(true) if item.is_sure => (possible, is_there) = (vec![item], Some(true)),
                _ => {
                    possible.push(item);
                    is_there = is_there.filter(|is_there| *is_there);
                }
            }
        }
        let found = self.any_of(&possible);
        let is_there = is_there.filter(|_| content.is_certain);
        let answer = is_there.map_or(Value::UNKNOWN, |is_there| Value::new(Shape::Bool(is_there)));
        let found = found.map(|found| found.part_of(self.arena, content).certain_if(is_there.is_some()));
        (found, answer.derived_from(self.arena, &[key, content]))
    }

    /// A loop over a list asks for the same join again and again.
    fn any_of(&self, items: &[&'a Item<'a>]) -> Option<Value<'a>> {
        let join = || items.iter().map(|item| self.taken(item)).tree_reduce(|a, b| a.join(self.arena, b));
        if items.len() < 2 {
            return join();
        }
        let key = items.iter().map(|item| ptr::from_ref(*item)).collect();
        *self.joined_items.borrow_mut().entry(key).or_insert_with(join)
    }

    /// The element, and whether it is there.
    pub(super) fn index(&mut self, whole: Operand<'a>, key: Value<'a>) -> (Operand<'a>, Value<'a>) {
        let (mut element, is_there) = self.element_at(whole, key);
        if self.handle_of(whole.value).is_some() {
            element.value =
                element.value.selected_from(self.arena, whole.value, Selection::Entry(self.arena.alloc(key)));
        }
        (element, is_there)
    }

    fn element_at(&mut self, whole: Operand<'a>, key: Value<'a>) -> (Operand<'a>, Value<'a>) {
        let (_, element_type) = self.names.element_types(whole.value.ty);
        let position = key.as_int().and_then(|index| usize::try_from(index).ok()).filter(|_| key.is_certain);
        if let (Shape::Items(items), Some(index)) = (whole.value.shape, position)
            && items.get(..=index).is_some_and(|before| before.iter().all(|item| item.is_sure))
        {
            let value = self.taken(items[index]).declared_as(element_type).part_of(self.arena, whole.value);
            return (
                Operand { value, place: whole.place.map(|place| place.then(self.arena, PathSegment::Element(index))) },
                Value::UNKNOWN,
            );
        }
        if let Shape::Str(text) = whole.value.shape {
            let byte = position
                .filter(|_| text.is_complete && text.text.is_ascii())
                .and_then(|index| text.text.as_bytes().get(index));
            let value = Value::new(byte.map_or(Shape::Unknown, |byte| Shape::Int(i64::from(*byte))));
            return (value.derived_from(self.arena, &[whole.value]).into(), Value::UNKNOWN);
        }

        let (found, is_there) = self.look_up(whole.value, key);
        if let (None, Shape::Map(cell), true) = (found, whole.value.shape, self.is_running()) {
            self.missed.push(cell);
        }
        let absent = match whole.value.shape {
            _ if is_there.decided() == Some(false) => Value::NIL,
            Shape::Foreign(_) => Value::new(whole.value.shape),
            _ => Value::UNKNOWN,
        };
        (found.unwrap_or(absent.derived_from(self.arena, &[whole.value])).declared_as(element_type).into(), is_there)
    }

    pub fn insert(&mut self, map: Value<'a>, key: Value<'a>, value: Value<'a>, site: Site<'a>) {
        let is_sure = !self.is_running() && !matches!(map.shape, Shape::OneOf(_));
        let entry = &*self.arena.alloc(Item { is_sure, ..Item::entry(self.arena.alloc(key), value, site) });
        // A run that fills its caller's map with labels cannot stand in for one that is given another map.
        let is_from_object = key.handle.is_some_and(Handle::is_keyed);
        self.object_changes += usize::from(self.follows_objects && (is_from_object || is_label(key, value)));

        self.change_map(map, |this, items| {
            let is_replaced = |item: &&Item<'a>| item.key.is_some_and(|stored| this.equals(*stored, key) == Some(true));
            // One statement keeps one entry for all the keys that are not known, so a map cannot grow with each run.
            let is_unknown = |key: &Value| matches!(key.shape, Shape::Unknown | Shape::Foreign(_) | Shape::OneOf(_));
            let is_twin = |item: &&Item<'a>| {
                item.site == site
                    && !item.is_open
                    && item.key.is_some_and(|stored| stored.is_same(key) || is_unknown(stored) && is_unknown(&key))
            };
            match items.iter().position(|item| if is_sure { is_replaced(item) } else { is_twin(item) }) {
                Some(index) if is_sure => items[index] = entry,
                Some(_) if is_from_object && items.len() < KEYS_FROM_OBJECTS_LIMIT => items.push(entry),
                Some(index) if items[index].value.is_same(value) => {}
                Some(index) => {
                    items[index] =
                        this.arena.alloc(Item { value: items[index].value.join(this.arena, value), ..*items[index] })
                }
                None => items.push(entry),
            }
        });
    }

    /// Without a key, removes every entry.
    pub fn remove(&mut self, map: Value<'a>, key: Option<Value<'a>>) {
        let is_sure = !self.is_running() && !matches!(map.shape, Shape::OneOf(_));
        self.change_map(map, |this, items| {
            items.retain_mut(|item| match key.map_or(Some(true), |key| this.equals(*item.key?, key)) {
                Some(false) => true,
                Some(true) if is_sure => false,
                _ => {
                    *item = this.arena.alloc(Item { is_sure: false, ..**item });
                    true
                }
            });
        });
    }

    pub(super) fn change_map(&mut self, map: Value<'a>, change: impl Fn(&Self, &mut Vec<&'a Item<'a>>)) {
        for one in map.alternatives(self.arena) {
            let Shape::Map(cell) = self.pointee(one).shape else { continue };
            let content = self.read(Place::whole(cell));
            let mut items = content.as_items().unwrap_or_default().to_vec();
            change(self, &mut items);
            let changed = Value::from_items(self.arena, items).certain_if(content.is_certain);
            let changed = if self.follows_objects { changed } else { self.condensed(changed) };
            self.heap.update(Place::whole(cell), &mut |_| changed);
        }
    }

    /// A long collection of running code, with one item for all that one statement has put in it. Code that copies a
    /// list within a loop over it would otherwise double it with each call. Texts and functions are kept apart.
    pub(super) fn condensed(&self, content: Value<'a>) -> Value<'a> {
        let is_long = |items: &&[&Item]| items.len() > RUNNING_ITEM_LIMIT && self.is_running() && !self.is_wiring;
        let Some(items) = content.as_items().filter(is_long) else { return content };
        let is_telling = |item: &Item| matches!(item.key.unwrap_or(&item.value).shape, Shape::Str(_) | Shape::Func(_));

        let mut kept: Vec<&'a Item<'a>> = Vec::new();
        for &item in items {
            let is_twin = |other: &&mut &Item| other.site == item.site && !is_telling(other) && !is_telling(item);
            match kept.iter_mut().find(is_twin) {
                Some(twin) => *twin = self.arena.alloc(self.either_item(twin, item)),
                None => kept.push(item),
            }
        }

        let shape = Value::from_items(self.arena, kept.iter().copied()).shape;
        if kept.len() == items.len() { content } else { Value { shape, is_certain: false, ..content } }
    }

    fn either_item(&self, one: &Item<'a>, other: &Item<'a>) -> Item<'a> {
        Item {
            key: one.key.zip(other.key).map(|(one, other)| &*self.arena.alloc(one.join(self.arena, *other))),
            value: one.value.join(self.arena, other.value),
            is_sure: false,
            is_open: one.is_open || other.is_open,
            site: one.site,
        }
    }

    /// `list` with `added` after it. What is not known of either makes the result uncertain.
    pub fn append(&self, list: Value<'a>, added: Value<'a>) -> Value<'a> {
        let parts = [list, added].map(|part| self.content(part));
        let items = parts.iter().flat_map(|part| part.as_items().unwrap_or_default()).copied();
        let is_known = parts.iter().all(|part| part.as_items().is_some());
        let handle = Handle::either(self.arena, self.handle_of(list), self.handle_of(added));
        let whole = Value::from_items(self.arena, items).typed(list.ty).with_handle(handle);
        self.condensed(whole.derived_from(self.arena, &parts).certain_if(is_known))
    }

    pub fn length(&self, collection: Value<'a>) -> Value<'a> {
        let content = self.content(collection);
        let shape = match (content.as_str(), content.as_items()) {
            (Some(text), _) if text.is_ascii() || !matches!(self.names.underlying(content.ty), Form::List(_)) => {
                Shape::Int(text.len() as i64)
            }
            (_, Some(items)) => {
                let has_distinct_key = |item: &Item| {
                    item.key.is_none_or(|key| key.is_certain && (key.as_str().is_some() || key.as_int().is_some()))
                };
                let sure = items.iter().filter(|item| item.is_sure && has_distinct_key(item)).count();
                match sure == items.len() && content.is_certain {
                    true => Shape::Int(sure as i64),
                    // A list that may have gained items has at least its own, unless other code may have changed it.
                    false if sure > 0 && !self.is_running() => {
                        return Value {
                            is_certain: true,
                            ..Value::new(Shape::AtLeast(sure as i64)).derived_from(self.arena, &[content])
                        };
                    }
                    false => Shape::Unknown,
                }
            }
            _ => Shape::Unknown,
        };
        Value::new(shape).derived_from(self.arena, &[content])
    }

    pub(super) fn slice(&self, whole: Value<'a>, bounds: [Option<Value<'a>>; 2]) -> Value<'a> {
        let part = match (self.exact_slice(whole, bounds), whole.shape) {
            (Some(shape), _) => Value { shape, ..whole },
            (None, Shape::Items(_)) => whole.in_any_order(self.arena),
            (None, Shape::Foreign(_)) => whole,
            (None, _) => Value { shape: Shape::Unknown, ..whole },
        };

        match self.names.form(whole.ty) {
            Form::Array(element, _) => part.typed(Type::List(self.arena.alloc(element))),
            _ => part,
        }
    }

    fn exact_slice(&self, whole: Value<'a>, bounds: [Option<Value<'a>>; 2]) -> Option<Shape<'a>> {
        let range = |length: usize| Some(known_bound(bounds[0], 0)?..known_bound(bounds[1], length)?);
        match whole.shape {
            Shape::Str(text) if text.is_complete => {
                let part = text.text.get(range(text.text.len())?)?;
                Some(Shape::Str(self.arena.alloc(Text { text: part, constant: None, ..*text })))
            }
            Shape::Zero if range(0)? == (0..0) && !self.is_array(whole.ty) => Some(Shape::Zero),
            Shape::Items(_) if range(usize::MAX)? == (0..0) => Some(Shape::Items(&[])),
            Shape::Items(items) if items.iter().all(|item| item.is_sure) => {
                Some(Shape::Items(items.get(range(items.len())?)?))
            }
            _ => None,
        }
    }
}

/// One side of `[low:high]`, which is `default` if it is left out.
fn known_bound(bound: Option<Value>, default: usize) -> Option<usize> {
    bound.map_or(Some(default), |bound| bound.as_int().filter(|_| bound.is_certain)?.try_into().ok())
}

/// Whether an entry may be a label or an annotation.
fn is_label(key: Value, value: Value) -> bool {
    key.as_text().is_some() && matches!(value.shape, Shape::Str(_) | Shape::Unknown | Shape::Foreign(_))
}
