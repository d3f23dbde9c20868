//! Go values, known to whatever degree the source allows. They are immutable and live in an arena.

use std::iter::successors;
use std::ptr;

use bumpalo::Bump;

use super::handle::{Handle, Selection};
use super::heap::{CellId, Place};
use super::package::{Site, Symbol};
use super::trail::{InputState, Trail};
use super::types::Type;
use crate::golang::Func;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub shape: Shape<'a>,
    /// The dynamic type where that is known, and otherwise the declared one.
    pub ty: Type<'a>,
    pub trail: Trail<'a>,
    /// Set for an API object, or a part of one.
    pub handle: Option<&'a Handle<'a>>,
    /// False when the shape is only one that the value can have. No branch is ruled out by such a value.
    pub is_certain: bool,
}

#[derive(Clone, Copy)]
pub enum Shape<'a> {
    Unknown,
    /// The zero value of whatever the type is, `nil` included.
    Zero,
    Bool(bool),
    Int(i64),
    /// The length of a list that has some items for sure.
    AtLeast(i64),
    Float(f64),
    Str(&'a Text<'a>),
    /// An undecided boolean.
    Test(&'a Implications<'a>),
    /// Fields that are not listed are zero.
    Struct(&'a [(&'a str, Value<'a>)]),
    /// A slice, or the content of a map's cell. It is not certain when it may have further items.
    Items(&'a [&'a Item<'a>]),
    Map(CellId),
    Pointer(Place<'a>),
    Func(&'a Function<'a>),
    /// What a `range` loop hands to the function that it ranges over. Calling it runs the loop's body.
    Yield(u32),
    /// A member of a library, or the result of calling one.
    Foreign(&'a Term<'a>),
    /// An error that is surely not nil.
    Failure(&'a Term<'a>),
    Tuple(&'a [Value<'a>]),
    /// A join shares the alternatives that it leaves as they were.
    OneOf(&'a [&'a Value<'a>]),
}

impl<'a> Shape<'a> {
    pub(super) fn one_of(arena: &'a Bump, all: impl ExactSizeIterator<Item = Value<'a>>) -> Self {
        Self::OneOf(arena.alloc_slice_fill_iter(all.map(|one| &*arena.alloc(one))))
    }
}

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    /// False when [`Text::GAP`] stands for parts that are not known.
    pub is_complete: bool,
    /// Where it was written or put together.
    pub site: Site<'a>,
    /// Where its constant was named, or else its site.
    pub named_at: Site<'a>,
    /// The constant that names it.
    pub constant: Option<Symbol<'a>>,
}

impl Text<'_> {
    pub const GAP: &'static str = "{{…}}";
}

/// What each outcome of a test says about the inputs.
#[derive(Default)]
pub struct Implications<'a> {
    pub when_true: &'a [InputState<'a>],
    pub when_false: &'a [InputState<'a>],
}

/// An element of a slice, or an entry of a map.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub key: Option<&'a Value<'a>>,
    pub value: Value<'a>,
    pub site: Site<'a>,
    /// False when only some paths add it.
    pub is_sure: bool,
    /// It stands for any number of items that are not known, and its site is the place that made that so.
    pub is_open: bool,
}

impl<'a> Item<'a> {
    pub fn element(value: Value<'a>, site: Site<'a>) -> Self {
        Self { key: None, value, site, is_sure: true, is_open: false }
    }

    pub fn entry(key: &'a Value<'a>, value: Value<'a>, site: Site<'a>) -> Self {
        Self { key: Some(key), ..Self::element(value, site) }
    }

    pub fn open(key: Option<&'a Value<'a>>, value: Value<'a>, site: Site<'a>) -> Self {
        Self { key, value, site, is_sure: false, is_open: true }
    }
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// The declaration that it is, or that holds it.
    pub symbol: Symbol<'a>,
    pub func: &'a Func,
    /// For a literal, the variables around it, by slot.
    pub captured: &'a [CellId],
    pub receiver: Option<Value<'a>>,
    /// Those that were spelt out, or for a literal those of the function around it.
    pub type_arguments: &'a [Type<'a>],
}

impl<'a> Function<'a> {
    pub fn declared(symbol: Symbol<'a>, receiver: Option<Value<'a>>) -> Option<Self> {
        Some(Self { symbol, func: symbol.decl.func()?, captured: &[], receiver, type_arguments: &[] })
    }

    /// Whether it is a method that is yet to be given its receiver.
    pub(super) fn lacks_receiver(&self) -> bool {
        self.receiver.is_none() && self.symbol.decl.receiver().is_some() && !self.is_literal()
    }

    /// Whether it is part of a library's model.
    pub fn is_model(&self) -> bool {
        self.symbol.unit.file.is_model
    }

    pub fn result_types(&self) -> impl DoubleEndedIterator<Item = Type<'a>> + ExactSizeIterator + use<'a> {
        let unit = self.symbol.unit;
        self.func.signature.results.iter().map(move |result| Type::Written(&result.ty, unit))
    }

    /// `package.Type.Method`, or `func in package.Name` for a literal.
    pub(super) fn label(&self) -> String {
        let name = self.symbol.qualified_name();
        if self.is_literal() { format!("func in {name}") } else { name }
    }

    pub fn is_literal(&self) -> bool {
        !self.symbol.decl.func().is_some_and(|declared| ptr::eq(declared, self.func))
    }

    pub fn site(&self) -> Site<'a> {
        self.symbol.unit.file.site(self.func.span.line)
    }
}

/// `package.Name`, `receiver.Name`, or a call of either, in code that is not read.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    /// The package of the receiver's type if that is known, else of the start of the chain; empty if neither is.
    pub package: &'a str,
    pub name: &'a str,
    pub receiver: Option<Value<'a>>,
    /// `None` until it is called.
    pub args: Option<&'a [Value<'a>]>,
    pub site: Site<'a>,
}

impl<'a> Term<'a> {
    /// The name of an assignment to a field or entry of a library's object. Its arguments are the key and the value.
    pub const STORE: &'static str = "=";

    /// The package of `T.Method` where no body is known. It takes its receiver as a first argument.
    pub(super) const METHOD_EXPRESSION: &'static str = ".";

    pub fn arg(&self, index: usize) -> Value<'a> {
        self.args.and_then(|args| args.get(index)).copied().unwrap_or(Value::UNKNOWN)
    }

    /// Whether it is a library's variable, constant or function, and not what a call gave.
    pub fn is_package_member(&self) -> bool {
        self.receiver.is_none() && self.args.is_none()
    }

    /// The receiver and the arguments.
    pub fn operands(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.receiver.into_iter().chain(self.args.unwrap_or_default().iter().copied())
    }

    /// `rate.NewLimiter`, or just `Wait` for a method.
    pub fn label(&self) -> String {
        let package = self.package.rsplit('/').next().filter(|_| self.receiver.is_none());
        package.map_or_else(|| self.name.to_owned(), |package| format!("{package}.{}", self.name))
    }

    /// This term, the one that it is a member of, and so on.
    pub fn chain(&'a self) -> impl Iterator<Item = &'a Self> {
        successors(Some(self), |term| term.receiver?.term())
    }

    pub fn root(&'a self) -> &'a Self {
        self.chain().last().unwrap_or(self)
    }
}

impl<'a> Value<'a> {
    pub const UNKNOWN: Self = Self::new(Shape::Unknown);
    pub const NIL: Self = Self::new(Shape::Zero);

    pub const fn new(shape: Shape<'a>) -> Self {
        Self { shape, ty: Type::Unknown, trail: Trail::NONE, handle: None, is_certain: true }
    }

    pub fn unknown(ty: Type<'a>) -> Self {
        Self::UNKNOWN.typed(ty)
    }

    pub fn text(arena: &'a Bump, text: &'a str, site: Site<'a>) -> Self {
        Self::new(Shape::Str(arena.alloc(Text { text, is_complete: true, site, named_at: site, constant: None })))
    }

    pub fn list(arena: &'a Bump, values: impl IntoIterator<Item = Self>, site: Site<'a>) -> Self {
        Self::from_items(arena, values.into_iter().map(|value| &*arena.alloc(Item::element(value, site))))
    }

    pub fn from_items(arena: &'a Bump, items: impl IntoIterator<Item = &'a Item<'a>>) -> Self {
        Self::new(Shape::Items(arena.alloc_slice_copy(&Vec::from_iter(items))))
    }

    pub fn tuple(arena: &'a Bump, values: &[Self]) -> Self {
        if let [only] = values { *only } else { Self::new(Shape::Tuple(arena.alloc_slice_copy(values))) }
    }

    pub fn typed(self, ty: Type<'a>) -> Self {
        Self { ty, ..self }
    }

    pub fn certain_if(self, is_certain: bool) -> Self {
        Self { is_certain: self.is_certain && is_certain, ..self }
    }

    /// This value as read out of `whole`, whose copies are then its copies too.
    pub fn part_of(self, arena: &'a Bump, whole: Self) -> Self {
        Self { trail: self.trail.and(arena, whole.trail), ..self.certain_if(whole.is_certain) }
    }

    /// This value as computed from `operands`.
    pub fn derived_from(mut self, arena: &'a Bump, operands: &[Self]) -> Self {
        for operand in operands {
            self = Self {
                trail: self.trail.and(arena, operand.trail.if_from_input()),
                ..self.certain_if(operand.is_certain)
            };
        }
        self
    }

    /// One of the results of a call.
    pub fn result(self, index: usize) -> Self {
        match self.shape {
            Shape::Tuple(results) => {
                results.get(index).map_or(Self::UNKNOWN, |result| result.certain_if(self.is_certain))
            }
            _ if index == 0 => self,
            Shape::Foreign(_) => self.typed(Type::Unknown).with_handle(None),
            _ => Self::UNKNOWN,
        }
    }

    /// Each thing that this value may be.
    pub fn alternatives(self, arena: &'a Bump) -> impl Iterator<Item = Self> {
        let (several, single) = if let Shape::OneOf(all) = self.shape { (all, None) } else { (&[][..], Some(self)) };
        let several = several.iter().map(move |one| one.with_handle(self.handle.or(one.handle)));
        several.map(move |one| one.part_of(arena, self).declared_as(self.ty)).chain(single)
    }

    /// This value as held by a variable, field or result of type `declared`. A dynamic type is kept.
    pub fn declared_as(self, declared: Type<'a>) -> Self {
        let own = self.ty.precision();
        if own < Type::MOST_PRECISE && declared.precision() > own { self.typed(declared) } else { self }
    }

    /// The boolean that this surely is.
    pub fn decided(self) -> Option<bool> {
        self.as_bool().filter(|_| self.is_certain)
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.shape {
            Shape::Bool(value) => Some(value),
            Shape::Zero => Some(false),
            _ => None,
        }
    }

    pub fn as_int(self) -> Option<i64> {
        match self.shape {
            Shape::Int(value) => Some(value),
            Shape::Float(value) if value.fract() == 0.0 => Some(value as i64),
            Shape::Zero => Some(0),
            _ => None,
        }
    }

    pub fn as_float(self) -> Option<f64> {
        if let Shape::Float(value) = self.shape { Some(value) } else { self.as_int().map(|value| value as f64) }
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self.shape {
            Shape::Str(text) if text.is_complete => Some(text.text),
            Shape::Zero => Some(""),
            _ => None,
        }
    }

    pub fn as_text(self) -> Option<&'a Text<'a>> {
        if let Shape::Str(text) = self.shape { Some(text) } else { None }
    }

    pub fn term(self) -> Option<&'a Term<'a>> {
        if let Shape::Foreign(term) = self.shape { Some(term) } else { None }
    }

    /// The call that made an error.
    pub fn failure(self) -> Option<&'a Term<'a>> {
        if let Shape::Failure(term) = self.shape { Some(term) } else { None }
    }

    pub fn function(self) -> Option<&'a Function<'a>> {
        if let Shape::Func(function) = self.shape { Some(function) } else { None }
    }

    /// Where the literal or the library call that made it stands.
    pub fn site(self) -> Option<Site<'a>> {
        match (self.shape, self.ty) {
            (Shape::Foreign(term), _) => Some(term.site),
            (Shape::Func(function), _) => Some(function.site()),
            (Shape::Str(text), _) => Some(text.site),
            (Shape::Struct(_), ty) | (Shape::Pointer(_), Type::Pointer(&ty)) => ty.site(),
            _ => None,
        }
    }

    pub fn is_nil(self) -> bool {
        matches!(self.shape, Shape::Zero)
    }

    /// The items of a slice. An empty literal of a library type, which may be a slice, has none.
    pub fn as_items(self) -> Option<&'a [&'a Item<'a>]> {
        match self.shape {
            Shape::Items(items) => Some(items),
            Shape::Zero | Shape::Struct([]) => Some(&[]),
            _ => None,
        }
    }

    /// What stands for any element of a collection that is not known.
    pub fn any_element(self, arena: &'a Bump) -> Self {
        let shape = if self.term().is_some() { self.shape } else { Shape::Unknown };
        Self::new(shape).derived_from(arena, &[self]).selected_from(arena, self, Selection::AnyElement)
    }

    /// The elements of a slice, when there are surely these and no others.
    pub fn exact_elements(self) -> Option<impl Iterator<Item = Self>> {
        let items = self.as_items().filter(|items| self.is_certain && items.iter().all(|item| item.is_sure))?;
        Some(items.iter().map(|item| item.value))
    }

    /// The fields that were set, if this is a struct.
    pub fn fields(self) -> &'a [(&'a str, Self)] {
        if let Shape::Struct(fields) = self.shape { fields } else { &[] }
    }

    /// A field that was set.
    pub fn field(self, name: &str) -> Option<Self> {
        self.fields().iter().find(|(field, _)| *field == name).map(|(_, value)| *value)
    }

    /// What this boolean says about the inputs when it comes out as `outcome`.
    pub fn implies(self, outcome: bool) -> &'a [InputState<'a>] {
        match self.shape {
            Shape::Test(test) if outcome => test.when_true,
            Shape::Test(test) => test.when_false,
            _ => &[],
        }
    }

    pub fn test(arena: &'a Bump, when_true: &[InputState<'a>], when_false: &[InputState<'a>]) -> Self {
        let (when_true, when_false) = (&*arena.alloc_slice_copy(when_true), &*arena.alloc_slice_copy(when_false));
        Self::new(Shape::Test(arena.alloc(Implications { when_true, when_false })))
    }

    /// The unknown value of an input.
    pub fn from_input(arena: &'a Bump, input: super::Input<'a>, is_boolean: bool) -> Self {
        let state = |is_on| [InputState { input, is_on }];
        let value = if is_boolean { Self::test(arena, &state(true), &state(false)) } else { Self::UNKNOWN };
        Self { trail: Trail::from_input(arena, input), ..value }
    }
}
