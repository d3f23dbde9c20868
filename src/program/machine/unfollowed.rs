//! What code that is not followed may do with the values that it is given.
//!
//! A map or slice becomes open: any entry may be gone, and others may be there. A variable behind a pointer becomes
//! uncertain. A function may be called, so it is run for what it changes.

use std::mem::take;

use log::debug;

use super::{At, Invocation, Machine};
use crate::program::heap::Place;
use crate::program::{Form, Item, Shape, Site, Value};

/// How far into the fields and items of an argument the maps and slices are opened.
const DEPTH: u32 = 3;

impl<'a> Machine<'a> {
    /// Where a map or slice may have got items that are not known; `None` if it is closed. `fallback` serves where
    /// nothing is known of the cause.
    pub fn gap_in(&self, collection: Value<'a>, fallback: Site<'a>) -> Option<Site<'a>> {
        let content = self.content(collection);
        let Some(items) = content.as_items() else { return Some(content.site().unwrap_or(fallback)) };
        let open = items.iter().find(|item| item.is_open);
        open.map(|item| item.site).or((!content.is_certain).then_some(fallback))
    }

    /// Lets a map have further entries, because of the code at `site`. `key` stands for their keys.
    pub fn leave_open(&mut self, map: Value<'a>, key: Value<'a>, site: Site<'a>) {
        debug!("{site}: opens a map, which may now have further entries");
        let open = &*self.arena.alloc(Item::open(Some(self.arena.alloc(key)), Value::UNKNOWN, site));
        self.change_map(map, |_, items| items.push(open));
    }

    /// Allows for whatever the call at `site` may do with `value`.
    pub fn expose(&mut self, value: Value<'a>, site: Site<'a>) {
        self.expose_within(value, site, DEPTH);
    }

    fn expose_within(&mut self, value: Value<'a>, site: Site<'a>, depth: u32) {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.spend(1)) else { return };
        match value.shape {
            Shape::Pointer(place) => self.expose_variable(place, site),
            _ if !self.is_tracking() => {}
            Shape::Map(cell) => {
                let opened = self.opened(self.heap.read(Place::whole(cell)), Some(&Value::UNKNOWN), site);
                self.heap.update(Place::whole(cell), &mut |_| opened);
            }
            Shape::Items(items) => {
                let list = self.up_to_date(value);
                self.overwrite(list, self.opened(list, None, site));
                items.iter().for_each(|item| self.expose_within(item.value, site, depth));
            }
            Shape::Struct(fields) => fields.iter().for_each(|(_, field)| self.expose_within(*field, site, depth)),
            Shape::OneOf(all) => all.iter().for_each(|one| self.expose_within(**one, site, depth + 1)),
            _ => {}
        }
    }

    fn expose_variable(&mut self, place: Place<'a>, site: Site<'a>) {
        let target = self.heap.read(place);
        let changed = match target.shape {
            _ if !self.is_tracking() => target.certain_if(false),
            Shape::Map(_) => return self.expose(target, site),
            Shape::Items(_) => self.opened(target, None, site),
            Shape::Zero if matches!(self.names.form(target.ty), Form::List(_)) => self.opened(target, None, site),
            _ => target.certain_if(false),
        };
        if changed.is_certain != target.is_certain {
            debug!("{site}: makes a variable uncertain, since code that is not followed has a pointer to it");
        }
        if !changed.is_same(target) || changed.is_certain != target.is_certain {
            self.update(place, &mut |_| changed);
        }
    }

    /// The items of `list`, none of them sure, and then any number of others.
    fn opened(&self, list: Value<'a>, key: Option<&'a Value<'a>>, site: Site<'a>) -> Value<'a> {
        let items = list.as_items().unwrap_or_default();
        if items.iter().any(|item| item.is_open) && items.iter().all(|item| !item.is_sure) {
            return list;
        }

        let kind = if key.is_some() { "map" } else { "slice" };
        debug!("{site}: opens a {kind}, since code that is not followed may change it");
        let unsure = items.iter().map(|item| Item { is_sure: false, ..**item });
        let all = unsure.chain([Item::open(key, Value::UNKNOWN, site)]).map(|item| &*self.arena.alloc(item));
        Value { shape: Value::from_items(self.arena, all).shape, ..list }
    }

    /// A slice as it is, and anything else as a slice that is open from `site` on.
    pub(super) fn as_list(&self, value: Value<'a>, site: Site<'a>) -> Value<'a> {
        let content = self.content(value);
        if content.as_items().is_some() {
            return value;
        }

        debug!("{site}: appends with a slice that is not known, so the result is open");
        let open = Item::open(None, content.any_element(self.arena), content.site().unwrap_or(site));
        let list = Value::from_items(self.arena, [&*self.arena.alloc(open)]).typed(value.ty);
        list.derived_from(self.arena, &[content]).with_handle(self.handle_of(value))
    }

    /// Startup code left this callback to be run later, but it may run at once. Runs as much of it as can change what
    /// startup goes on to read, and records none of that.
    pub(super) fn preview(&mut self, at: At<'a>, callback: Value<'a>, args: &[Value<'a>]) {
        let is_literal = callback.function().is_some_and(|function| function.is_literal());
        if !is_literal && !self.is_wiring {
            return;
        }

        let (record, memo, constructed) = (take(&mut self.record), take(&mut self.memo), self.constructed.len());
        let outer = self.previewed_from.replace(self.stack.len());
        self.at_any_time(|this| _ = this.apply(at.site.into(), callback, args));
        self.constructed.truncate(constructed);
        (self.record, self.memo, self.previewed_from) = (record, memo, outer);
    }

    /// Whether a preview leaves this call out. It follows the callback, literals, and whatever is handed a table.
    pub(super) fn is_beyond_preview(&self, invocation: &Invocation<'a>) -> bool {
        self.previewed_from.is_some_and(|depth| {
            self.stack.len() > depth
                && !invocation.function.is_literal()
                && !invocation.operands().any(|operand| self.is_table_or_function(operand))
        })
    }

    /// Whether `value` is, or points to, a map, a function or a list with functions in it.
    pub fn is_table_or_function(&self, value: Value<'a>) -> bool {
        match self.pointee(value).shape {
            Shape::Map(_) => true,
            Shape::Items(items) => {
                items.iter().any(|item| item.value.function().is_some() || self.has_function_field(item.value))
            }
            shape => matches!(shape, Shape::Func(_) | Shape::Yield(_)),
        }
    }

    pub fn has_function_field(&self, value: Value<'a>) -> bool {
        self.pointee(value).fields().iter().any(|(_, field)| field.function().is_some())
    }
}
