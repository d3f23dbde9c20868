//! Slices that share their elements.
//!
//! A slice is a value here, and a write to an element makes a new one. Copies of the old one may be anywhere, so the
//! write is also listed, and a copy is brought up to date when it is read. A slice is known by where its items lie in
//! the arena, as Go's is by its array. `append` always gives a new array.

use super::Machine;
use crate::program::heap::{OVERWRITTEN, PathSegment, Place};
use crate::program::{Form, Item, Shape, Value};

impl<'a> Machine<'a> {
    /// Changes what is at `place`, and so every slice that shares the element in which that lies.
    pub(super) fn update(&mut self, place: Place<'a>, change: &mut dyn FnMut(Value<'a>) -> Value<'a>) {
        let element = place.path.iter().rposition(|hop| matches!(hop, PathSegment::Element(_)));
        let Some(length) = element.filter(|_| self.is_tracking()) else { return self.heap.update(place, change) };

        let list = Place { path: &place.path[..length], ..place };
        let before = self.up_to_date(self.heap.read(list));
        self.heap.update(list, &mut |_| before);
        self.heap.update(place, change);
        if !matches!(self.names.underlying(before.ty), Form::Array(..)) {
            let after = self.overwrite(before, self.heap.read(list));
            self.heap.update(list, &mut |_| after);
        }
    }

    /// Makes every copy of the slice `old` hold what `new` holds, and gives what they are now.
    pub fn overwrite(&mut self, old: Value<'a>, new: Value<'a>) -> Value<'a> {
        let (Shape::Items(items @ [first, ..]), true) = (old.shape, self.is_tracking()) else { return new };
        let whole = self.sliced.iter().find_map(|whole| Some((*whole, whole.element_offset(&items[0])?)));
        let (old, new, part) = match (whole, new.as_items()) {
            (Some((whole, start)), Some(part)) => {
                let changed =
                    &*self.arena.alloc_slice_copy(&[&whole[..start], part, &whole[start + items.len()..]].concat());
                self.sliced.push(changed);
                let with = |items| Value { shape: Shape::Items(items), ..new };
                (with(whole), with(changed), with(&changed[start..][..part.len()]))
            }
            _ => (old, new, new),
        };

        let write = Item { is_sure: !self.is_running(), ..Item::entry(self.arena.alloc(old), new, first.site) };
        let all = Value::from_items(self.arena, self.writes().iter().copied().chain([&*self.arena.alloc(write)]));
        self.spend(self.writes().len() / 4);
        self.heap.update(Place::whole(OVERWRITTEN), &mut |_| all);
        part
    }

    /// Notes that `whole` has parts from now on, to which a write is one to the whole.
    pub(super) fn note_sliced(&mut self, whole: Value<'a>) {
        if let Shape::Items(items @ [first, ..]) = whole.shape
            && self.is_tracking()
            && self.sliced.iter().all(|known| known.element_offset(first).is_none())
        {
            self.sliced.push(items);
        }
    }

    fn writes(&self) -> &'a [&'a Item<'a>] {
        self.heap.read(Place::whole(OVERWRITTEN)).as_items().unwrap_or_default()
    }

    /// `value`, or if it is a slice, what the writes to its elements have made of it.
    pub(super) fn up_to_date(&self, mut value: Value<'a>) -> Value<'a> {
        if matches!(value.shape, Shape::Items([_, ..])) && self.is_tracking() {
            for write in self.writes() {
                if let Some(changed) = after_write(value, write) {
                    // A joined list is a new array, and so would miss later writes.
                    value = match write.is_sure {
                        true => changed,
                        false => value.join(self.arena, changed).certain_if(false),
                    };
                }
            }
        }
        value
    }
}

/// `None` if the write was to another array.
fn after_write<'a>(list: Value<'a>, write: &Item<'a>) -> Option<Value<'a>> {
    let (own, old, new) = (list.as_items()?, write.key?.as_items()?, write.value.as_items()?);
    let start = old.element_offset(own.first()?)?;
    let keeps_positions = new.len() == old.len() && new.iter().all(|item| item.is_sure);
    let part = new.get(start..start + own.len()).filter(|_| keeps_positions);
    let is_certain = write.value.is_certain && (part.is_some() || own.len() == old.len());
    Some(Value { shape: Shape::Items(part.unwrap_or(new)), ..list.certain_if(is_certain) })
}
