//! Gives API objects their handles, and logs what code does with them.

use super::{At, Machine};
use crate::golang::{Expr, ExprKind};
use crate::program::handle::hash;
use crate::program::library::objects::{IDENTITY_FIELDS, is_api_type, is_identity_field};
use crate::program::{
    CopyDepth, Form, Handle, HandleKind, LiteralField, ObjectAction, ObjectEvent, Selection, Shape, Site, Text, Type,
    Value,
};

impl<'a> Machine<'a> {
    pub fn new_handle(&self, kind: HandleKind<'a>) -> &'a Handle<'a> {
        let handle = Handle::new(self.arena, kind);
        // An object may outlast the record of what was done with it, and must not pass for one that is in the next.
        handle.add_to_history(self.records_taken);
        handle
    }

    pub fn handle_of(&self, value: Value<'a>) -> Option<&'a Handle<'a>> {
        value.any_handle(self.arena)
    }

    pub fn copy_of(&self, value: Value<'a>, depth: CopyDepth<'a>) -> Option<&'a Handle<'a>> {
        let (of, time) = (self.handle_of(value)?, self.record.object_events.len());
        Some(self.new_handle(HandleKind::Copy { of, depth, time }))
    }

    pub fn log(&mut self, at: At<'a>, action: ObjectAction<'a>) {
        // Of most reads only the path matters, and so other objects of the type can share the run.
        let is_plain_read = match action {
            ObjectAction::Read(handle) => {
                !handle.is_keyed()
                    || !matches!(handle.selection(), Some((_, Selection::Entry(key))) if key.named_at().is_some())
            }
            ObjectAction::Compare(handle, _) => !handle.is_keyed(),
            ObjectAction::TestForNil(_) | ObjectAction::Measure(_) | ObjectAction::Follow(..) => true,
            _ => false,
        };
        self.object_changes += usize::from(!is_plain_read);

        match action {
            ObjectAction::Store(target, value) => self.note_change(target, at.site, *value),
            ObjectAction::Remove(target) | ObjectAction::Fill(target, _) => {
                self.note_change(target, at.site, Value::NIL)
            }
            ObjectAction::Keep(element) => self.note_change(element, at.site, Value::NIL),
            _ => {}
        }
        self.record.object_events.push(ObjectEvent { at, action });
    }

    /// A change that is made again leaves the history as it is, so that a function which makes it can share its run.
    fn note_change(&mut self, target: &'a Handle<'a>, site: Site<'a>, value: Value<'a>) {
        let key = if let Some((_, Selection::Entry(key))) = target.selection() { key.named_at() } else { None };
        let change = hash((site, target.pattern, key, value.handle.map(|source| source.pattern)));
        let content = self.content_hash(value, 2);

        target.visit_owners(false, &mut |owner| {
            self.memo.note_changed(owner);
            if self.memo.is_new_change(owner, change) {
                owner.add_to_history((change, content));
            }
        });
    }

    /// Of all in a value that can show in an effect: objects, texts that may be keys, and the lines that name them.
    fn content_hash(&self, value: Value<'a>, depth: u32) -> u64 {
        let inner = |values: &mut dyn Iterator<Item = Value<'a>>| match depth.checked_sub(1) {
            Some(depth) => values.fold(0, |all, one| hash((all, self.content_hash(one, depth)))),
            None => 0,
        };
        let own = match value.shape {
            Shape::Str(text) => hash((text.text, text.named_at)),
            Shape::Foreign(term) if term.args.is_none() => hash(term.site),
            Shape::OneOf(all) => all.iter().fold(0, |all, one| hash((all, self.content_hash(**one, depth)))),
            Shape::Items(_) | Shape::Map(_) => {
                inner(&mut self.items(value).iter().flat_map(|item| item.key.into_iter().chain([&item.value])).copied())
            }
            Shape::Struct(fields) if value.handle.is_none() => inner(&mut fields.iter().map(|(_, field)| *field)),
            _ => 0,
        };
        hash((own, value.handle.map(Handle::content)))
    }

    pub fn log_read(&mut self, at: At<'a>, value: Value<'a>) {
        if let Some(handle) = self.handle_of(value) {
            self.log(at, ObjectAction::Read(handle));
        }
    }

    pub fn log_store(&mut self, at: At<'a>, target: Option<&'a Handle<'a>>, value: Value<'a>) {
        if let Some(target) = target {
            self.log(at, ObjectAction::Store(target, self.arena.alloc(value)));
        }
    }

    pub fn entry_handle(&self, collection: Value<'a>, key: Value<'a>) -> Option<&'a Handle<'a>> {
        Some(self.handle_of(collection)?.part(self.arena, Selection::Entry(self.arena.alloc(key))))
    }

    /// A list is put together from its `start` and its `rest`, without a member between them.
    pub(super) fn log_cut(&mut self, at: At<'a>, start: Value<'a>, rest: Value<'a>) {
        let Some((list, other)) = self.handle_of(start).zip(self.handle_of(rest)) else { return };
        if list.is_keyed() && list.identity == other.identity {
            let member = Value::UNKNOWN.with_handle(Some(list.part(self.arena, Selection::AnyElement)));
            self.log(at, ObjectAction::Remove(list.part(self.arena, Selection::Entry(self.arena.alloc(member)))));
        }
    }

    /// A comparison counts if it may pick a key out, or if both sides are parts of objects.
    ///
    /// True for the same part of a watched object before and after an update. That is taken to be unchanged, which shows
    /// whether the update needs a change to get through.
    pub fn log_comparison(&mut self, at: At<'a>, left: Value<'a>, right: Value<'a>) -> bool {
        let is_unchanged = left.handle.zip(right.handle).is_some_and(|(left, right)| left.is_other_side_of(right));
        self.object_changes += usize::from(is_unchanged);

        for (one, other) in [(left, right), (right, left)] {
            let Some(handle) = self.handle_of(one) else { continue };
            if other.is_nil() && other.handle.is_none() {
                self.log(at, ObjectAction::TestForNil(handle));
            }

            let is_key =
                || other.alternatives(self.arena).any(|key| key.named_at().is_some() || !key.fields().is_empty());
            if self.handle_of(other).is_some() || handle.is_keyed() && is_key() {
                self.log(at, ObjectAction::Compare(handle, self.arena.alloc(other)));
            }
        }
        is_unchanged
    }

    /// A value as a variable or parameter holds it. An object that has no handle yet gets one, and a struct is copied.
    pub(super) fn bound(&self, value: Value<'a>) -> Value<'a> {
        if value.handle.is_none() {
            return self.with_new_handle(value);
        }

        let depth = match value.shape {
            Shape::Struct(_) | Shape::Zero | Shape::Unknown | Shape::Foreign(_) => {
                match self.names.underlying(value.ty) {
                    Form::Struct(..) => CopyDepth::Shallow,
                    Form::Library { .. } | Form::Unknown => CopyDepth::ShallowIfStruct(value.ty),
                    _ => return value,
                }
            }
            _ => return value,
        };
        value.with_handle(self.copy_of(value, depth))
    }

    /// The same value, with a handle if it is an API object that lacks one.
    pub fn with_new_handle(&self, value: Value<'a>) -> Value<'a> {
        let kind = match value.shape {
            _ if !self.follows_objects || value.handle.is_some() => return value,
            Shape::Unknown | Shape::Foreign(_) => HandleKind::Received { ty: value.ty, from: value.term() },
            Shape::Zero if !value.ty.is_spelt_as_reference() => HandleKind::Made { ty: value.ty, fields: &[] },
            _ => return value,
        };
        if is_api_type(&self.names, value.ty) { value.with_handle(Some(self.new_handle(kind))) } else { value }
    }

    /// A loop over a variable that is still nil is run as if it had items. Those must not be taken for given objects.
    pub(super) fn with_handle_if_empty(&self, collection: Value<'a>, expr: &Expr) -> Value<'a> {
        let is_empty = collection.is_nil() && collection.handle.is_none() && matches!(expr.kind, ExprKind::Local(..));
        let may_matter =
            || is_api_type(&self.names, collection.ty) || matches!(self.names.form(collection.ty), Form::Map(..));
        match self.follows_objects && is_empty && may_matter() {
            true => collection.with_handle(Some(self.new_handle(HandleKind::Made { ty: collection.ty, fields: &[] }))),
            false => collection,
        }
    }

    /// The handle of a struct literal.
    pub(super) fn made(&self, ty: Type<'a>, fields: &[LiteralField<'a>]) -> Option<&'a Handle<'a>> {
        if !self.follows_objects || !is_api_type(&self.names, ty) {
            return None;
        }

        let handle = self.new_handle(HandleKind::Made { ty, fields: self.arena.alloc_slice_copy(fields) });
        for LiteralField { name, value, at } in fields {
            let content = (!IDENTITY_FIELDS.contains(name)).then(|| self.content_hash(*value, 2));
            handle.add_to_history((at.site, content));
        }
        Some(handle)
    }

    /// `value`, as the field `name` of `owner`.
    pub fn as_field_of(&self, value: Value<'a>, owner: Value<'a>, name: &'a str) -> Value<'a> {
        match owner.handle {
            None => value,
            Some(_) if is_identity_field(&self.names, owner.ty, name) => value.with_handle(None),
            Some(_) => value.selected_from(self.arena, owner, Selection::Field(name, owner.ty)),
        }
    }

    /// A constant's text remembers the line that names it, which is where a label or a finalizer is cited.
    pub(super) fn named_here(&self, value: Value<'a>, site: Site<'a>) -> Value<'a> {
        match value.shape {
            Shape::Str(text) if self.follows_objects => {
                Value { shape: Shape::Str(self.arena.alloc(Text { named_at: site, ..*text })), ..value }
            }
            _ => value,
        }
    }

    pub(super) fn is_scalar(&self, value: Value<'a>) -> bool {
        matches!(self.names.underlying(value.ty), Form::Predeclared(name) if name != "any")
    }

    /// Whether `value` is a part of an object, or has one within a few steps.
    pub fn holds_object(&self, value: Value<'a>, depth: u32) -> bool {
        self.any_part(value, depth, &mut |_| true)
    }

    /// Whether `accepts` takes one of the values in `value`, itself included, that have a handle.
    pub(super) fn any_part(&self, value: Value<'a>, depth: u32, accepts: &mut dyn FnMut(Value<'a>) -> bool) -> bool {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.follows_objects && value.handle.is_none()) else {
            return value.handle.is_some() && accepts(value);
        };

        match value.shape {
            Shape::OneOf(all) => all.iter().any(|one| self.any_part(**one, depth + 1, accepts)),
            Shape::Tuple(all) => all.iter().any(|one| self.any_part(*one, depth + 1, accepts)),
            Shape::Struct(fields) => fields.iter().any(|(_, field)| self.any_part(*field, depth, accepts)),
            Shape::Pointer(_) => self.any_part(self.pointee(value), depth, accepts),
            Shape::Items(_) | Shape::Map(_) => {
                let items = self.content(value).as_items().unwrap_or_default().iter();
                let mut parts = items.flat_map(|item| item.key.into_iter().chain([&item.value]));
                parts.any(|one| self.any_part(*one, depth, accepts))
            }
            _ => false,
        }
    }
}
