//! Fields, methods and pointers.

use itertools::Itertools;

use super::{At, Machine};
use crate::program::heap::{PathSegment, Place};
use crate::program::types::Member;
use crate::program::{Form, Function, Handle, Shape, Symbol, Term, Type, Value};

/// A value, and the variable that holds it if there is one.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub value: Value<'a>,
    pub place: Option<Place<'a>>,
}

impl<'a> From<Value<'a>> for Operand<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, place: None }
    }
}

/// Embedded interfaces can hold each other in a ring.
const PROMOTION_LIMIT: u32 = 16;

impl<'a> Machine<'a> {
    pub fn method(&mut self, at: At<'a>, receiver: Value<'a>, name: &'a str) -> Value<'a> {
        self.select(at, receiver.into(), name, true).value
    }

    /// The part of `value` that has the method `name`: an embedded field, or else `value` itself.
    pub fn holder_of(&self, mut value: Value<'a>, name: &'a str) -> Value<'a> {
        for _ in 0..PROMOTION_LIMIT {
            let Member::Through(field, _) = self.names.member(value.ty, name) else { break };
            let Some(embedded) = self.pointee(value).field(&field.name) else { break };
            value = embedded;
        }
        value
    }

    /// What a library runs when it calls the method `name` of `object`, which may be a function in an adapter.
    pub fn function_behind(&mut self, at: At<'a>, object: Value<'a>, name: &'a str) -> Option<&'a Function<'a>> {
        let adapted = object.function().or_else(|| object.term()?.arg(0).function());
        adapted.or_else(|| self.method(at, object, name).function())
    }

    pub(super) fn select(&mut self, at: At<'a>, base: Operand<'a>, name: &'a str, is_called: bool) -> Operand<'a> {
        self.select_within(at, base, name, is_called, PROMOTION_LIMIT)
    }

    fn select_within(
        &mut self,
        at: At<'a>,
        base: Operand<'a>,
        name: &'a str,
        is_called: bool,
        limit: u32,
    ) -> Operand<'a> {
        if matches!(base.value.shape, Shape::OneOf(_)) {
            return self.each_alternative(base, |this, one| this.select_within(at, one, name, is_called, limit));
        }

        match self.names.member(base.value.ty, name) {
            // Generated methods are not looked up, and an embedded field's must not be taken for them.
            Member::Missing | Member::Through(..) if name.starts_with("DeepCopy") => {
                self.library_member(at, base, name, is_called)
            }
            Member::Field(field, unit) => self.field(base, &field.name, Type::Written(&field.ty, unit)),
            Member::Through(field, unit) if limit > 0 => {
                let embedded = self.field(base, &field.name, Type::Written(&field.ty, unit));
                self.select_within(at, embedded, name, is_called, limit - 1)
            }
            Member::Method(method) => self.bind(base, method).into(),
            Member::Abstract(signature) => {
                let own = self.implementations(at, base.value, name);
                if base.value.term().is_none() {
                    return own.unwrap_or(Value::unknown(signature)).into();
                }
                // What comes out of a library may be the library's own, or what it was given.
                let of_library = self.library_member(at, base, name, is_called).value;
                own.map_or(of_library, |own| own.join(self.arena, of_library)).into()
            }
            Member::Library => self.library_member(at, base, name, is_called),
            Member::Missing | Member::Through(..) => Value::UNKNOWN.derived_from(self.arena, &[base.value]).into(),
        }
    }

    /// Applies `operate` to whatever a value may be, except nil, on which it would only panic.
    pub(super) fn each_alternative(
        &mut self,
        base: Operand<'a>,
        mut operate: impl FnMut(&mut Self, Operand<'a>) -> Operand<'a>,
    ) -> Operand<'a> {
        let arena = self.arena;
        let mut possible: Vec<_> = base.value.alternatives(arena).filter(|one| !one.is_nil()).collect();
        // Where some are known, an unknown one only makes them uncertain: its type would lead to the same code.
        if possible.iter().any(|one| !matches!(one.shape, Shape::Unknown))
            && possible.iter().any(|one| matches!(one.shape, Shape::Unknown))
        {
            let unknown = possible.iter().filter(|one| matches!(one.shape, Shape::Unknown));
            let left_out = unknown.fold(None, |all, one| Handle::either(arena, all, one.handle));
            possible = possible
                .into_iter()
                .filter(|one| !matches!(one.shape, Shape::Unknown))
                .map(|one| one.certain_if(false).with_handle(Handle::either(arena, one.handle, left_out)))
                .collect();
        }

        let results = possible.into_iter().map(|value| operate(self, Operand { value, ..base }));
        let join = |a: Operand<'a>, b: Operand<'a>| Operand {
            value: a.value.join(arena, b.value),
            place: a.place.filter(|_| a.place == b.place),
        };
        results.tree_reduce(join).unwrap_or(Value::UNKNOWN.into())
    }

    fn is_pointer(&self, value: Value<'a>) -> bool {
        matches!(value.shape, Shape::Pointer(_)) || matches!(self.names.form(value.ty), Form::Pointer(_))
    }

    pub(super) fn dereference(&mut self, pointer: Value<'a>) -> Operand<'a> {
        let target = self.names.pointee(pointer.ty);
        match pointer.shape {
            Shape::OneOf(_) => self.each_alternative(pointer.into(), |this, one| this.dereference(one.value)),
            Shape::Pointer(place) => Operand { value: self.pointee(pointer).declared_as(target), place: Some(place) },
            Shape::Foreign(_) => pointer.typed(target).into(),
            // The program would panic, so this is on a path that a test for nil rules out.
            Shape::Zero => Value::NIL.typed(target).certain_if(false).with_handle(pointer.handle).into(),
            _ => Value::unknown(target).derived_from(self.arena, &[pointer]).with_handle(pointer.handle).into(),
        }
    }

    /// The struct that `base` is or points to.
    fn owner(&mut self, base: Operand<'a>) -> Operand<'a> {
        if self.is_pointer(base.value) { self.dereference(base.value) } else { base }
    }

    fn field(&mut self, base: Operand<'a>, name: &'a str, ty: Type<'a>) -> Operand<'a> {
        let owner = self.owner(base);
        let (value, place) = match owner.value.shape {
            Shape::OneOf(_) => return self.each_alternative(owner, |this, one| this.field(one, name, ty)),
            Shape::Struct(_) | Shape::Zero => (owner.value.field(name).unwrap_or(Value::NIL), owner.place),
            // A library only kept the struct. A function in it is the module's own, and nothing has run it.
            Shape::Foreign(_) if self.names.spells_a_function(ty) => (Value::UNKNOWN, None),
            Shape::Foreign(_) => (Value::new(owner.value.shape), None),
            _ => (Value::UNKNOWN, None),
        };
        let value = value.declared_as(ty).part_of(self.arena, owner.value).certain_if(!self.is_running());
        let value = self.as_field_of(value, owner.value, name);
        Operand { value, place: place.map(|place| place.then(self.arena, PathSegment::Field(name))) }
    }

    fn bind(&mut self, base: Operand<'a>, method: Symbol<'a>) -> Value<'a> {
        let wants_pointer = method.decl.receiver().is_some_and(|receiver| receiver.is_pointer);
        let receiver = if wants_pointer { self.address_of(base) } else { self.owner(base).value };
        self.function_value(Function::declared(method, Some(receiver)))
    }

    fn address_of(&mut self, base: Operand<'a>) -> Value<'a> {
        match base.place {
            _ if self.is_pointer(base.value) => base.value,
            Some(place) => self.pointer(place, base.value),
            None => self.boxed(base.value),
        }
    }

    /// A method of an interface value whose origin was not seen. It leads to the implementations beside the
    /// interface, or else to those that the code run so far has constructed.
    fn implementations(&mut self, at: At<'a>, value: Value<'a>, name: &'a str) -> Option<Value<'a>> {
        let arena = self.arena;
        let beside = self.names.implementations(value.ty, name).into_iter();
        let mut receivers =
            beside.map(|candidate| Value::unknown(Type::Pointer(arena.alloc(Type::Named(candidate))))).collect_vec();
        if receivers.is_empty() {
            let literals = self.constructed.iter().rev().unique_by(|made| made.site());
            let declared = literals.filter_map(|made| Some((self.names.declaration(made.ty)?, *made)));
            let fitting = declared
                .filter(|(_, made)| self.names.has_method(made.ty, name) && self.names.implements(made.ty, value.ty));
            receivers =
                fitting.unique_by(|(declaration, _)| *declaration).map(|(_, made)| made.certain_if(false)).collect();
        }

        let methods = receivers.into_iter().map(|receiver| self.method(at, receiver, name));
        methods.reduce(|a, b| a.join(arena, b))
    }

    fn library_member(&mut self, at: At<'a>, base: Operand<'a>, name: &'a str, is_called: bool) -> Operand<'a> {
        let owner = self.owner(base);
        let is_literal = matches!(owner.value.shape, Shape::Struct(_) | Shape::Zero);

        // A library's list is named after the kind of its items.
        if let Some((package, kind)) = self
            .names
            .type_name(owner.value.ty)
            .filter(|_| name == "Items" && owner.value.field(name).is_none())
            .and_then(|(package, list)| Some((package, list.strip_suffix("List")?)))
        {
            let item = Value::unknown(Type::Library(self.arena.alloc((package, kind))));
            let items = Value::list(self.arena, [item], at.site).in_any_order(self.arena);
            return self.as_field_of(items, owner.value, name).into();
        }

        // An API object has the fields of its metadata as its own.
        if owner.value.field("ObjectMeta").is_some_and(|metadata| metadata.field(name).is_some()) {
            let metadata = self.field(owner, "ObjectMeta", Type::Unknown);
            return self.field(metadata, name, Type::Unknown);
        }

        // A map is not called: it is a flag set, kept under the name of the method that returns it.
        let holds_callee = owner.value.field(name).is_some_and(|field| !matches!(field.shape, Shape::Map(_)));
        if is_literal && (!is_called || holds_callee) {
            let mut field = self.field(owner, name, Type::Unknown);
            // What was not set here may still be promoted from something that was.
            let may_embed =
                |(_, set): &(&str, Value)| !matches!(set.shape, Shape::Bool(_) | Shape::Int(_) | Shape::Str(_));
            field.value.is_certain &= owner.value.field(name).is_some() || !owner.value.fields().iter().any(may_embed);
            return field;
        }

        let of_chain = || base.value.term().map(|term| term.package);
        let package = self.names.package_behind(base.value.ty).or_else(of_chain).unwrap_or_default();
        let receiver = if is_literal && base.place.is_some() { self.address_of(base) } else { base.value };
        let term = self.arena.alloc(Term { package, name, receiver: Some(receiver), args: None, site: at.site });
        let member = Value { trail: base.value.trail.if_from_input(), ..Value::new(Shape::Foreign(term)) };
        if is_called { member.into() } else { self.as_field_of(member, owner.value, name).into() }
    }
}
