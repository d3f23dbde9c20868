//! The value that stands for either of two values, where two paths meet.

use std::cell::Cell;
use std::ptr;

use bumpalo::Bump;

use super::handle::Handle;
use super::types::Type;
use super::value::{Item, Shape, Value};

/// More alternatives than this are kept only as "something else".
const ALTERNATIVE_LIMIT: usize = 48;
/// The same for those that differ only in which number, map, object or result of one place they are.
const ALIKE_LIMIT: usize = 8;
/// The same for the fields and items, at any depth, past this many.
const PART_LIMIT: u32 = 1_000;

impl<'a> Value<'a> {
    /// Whether the two are known to stand for the same thing.
    pub fn is_same(self, other: Self) -> bool {
        use Shape::*;
        match (self.shape, other.shape) {
            (Unknown, Unknown) | (Zero, Zero) | (Failure(_), Failure(_)) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) | (AtLeast(a), AtLeast(b)) => a == b,
            (Float(a), Float(b)) => a == b,
            (Str(a), Str(b)) => ptr::eq(a.text, b.text) || a.text == b.text,
            (Test(a), Test(b)) => ptr::eq(a, b),
            (Struct(a), Struct(b)) => ptr::eq(a, b),
            (Items(a), Items(b)) => ptr::eq(a, b),
            (OneOf(a), OneOf(b)) => ptr::eq(a, b),
            (Map(a), Map(b)) | (Yield(a), Yield(b)) => a == b,
            (Pointer(a), Pointer(b)) => a == b,
            (Func(a), Func(b)) => {
                let same_receiver = a.receiver.zip(b.receiver).is_none_or(|(a, b)| a.is_same(b));
                let same_types = a.type_arguments.iter().zip(b.type_arguments).all(|(a, b)| same_literal_type(*a, *b));
                ptr::eq(a.func, b.func) && a.captured == b.captured && same_receiver && same_types
            }
            (Foreign(a), Foreign(b)) => {
                ptr::eq(a, b) || a.is_package_member() && b.is_package_member() && (a.package, a.name) == (b.package, b.name)
                    // A builder that went through a further call on one path is still that builder.
                    || a.chain().any(|earlier| ptr::eq(earlier, b)) || b.chain().any(|earlier| ptr::eq(earlier, a))
            }
            _ => false,
        }
    }

    /// Whether `joined`, which came of this value, says nothing further.
    fn is_identical(self, joined: Self) -> bool {
        self.is_same(joined)
            && self.is_certain == joined.is_certain
            && self.trail.is_identical(joined.trail)
            && self.handle.map(ptr::from_ref) == joined.handle.map(ptr::from_ref)
            && self.ty.precision() == joined.ty.precision()
            && (!self.is_nil() || same_literal_type(self.ty, joined.ty))
    }

    pub fn join(self, arena: &'a Bump, other: Self) -> Self {
        self.join_within(arena, other, &Cell::new(PART_LIMIT))
    }

    fn join_within(self, arena: &'a Bump, other: Self, parts_left: &Cell<u32>) -> Self {
        use Shape::*;
        let has_room = parts_left.replace(parts_left.get().saturating_sub(1)) > 0;
        let shape = match (self.shape, other.shape) {
            _ if self.is_same(other) => self.shape,
            _ if !has_room => Unknown,
            (Tuple(a), _) | (_, Tuple(a)) => Tuple(arena.alloc_slice_fill_iter(
                (0..a.len()).map(|index| self.result(index).join_within(arena, other.result(index), parts_left)),
            )),
            (Struct(_), Struct(_)) if !same_literal_type(self.ty, other.ty) => either(arena, self, other),
            (Struct(_), Struct(_)) => join_fields(arena, self, other, parts_left),
            (Struct(_), Zero) | (Zero, Struct(_)) if same_literal_type(self.ty, other.ty) => {
                join_fields(arena, self, other, parts_left)
            }
            (Items(_), Items(_) | Zero | Struct([])) | (Zero | Struct([]), Items(_)) => {
                join_items(arena, self.as_items().unwrap_or_default(), other.as_items().unwrap_or_default(), parts_left)
            }
            (Items(items), Unknown | Foreign(_)) | (Unknown | Foreign(_), Items(items)) => {
                let unknown = if matches!(self.shape, Items(_)) { other } else { self };
                let shape = join_with_unknown(arena, items, unknown, parts_left);
                return Self { shape, is_certain: false, ..self.merged(arena, other) };
            }
            (Bool(_) | Test(_), _) | (_, Bool(_) | Test(_))
                if self.as_bool().is_none() || self.as_bool() != other.as_bool() =>
            {
                Unknown
            }
            _ => either(arena, self, other),
        };

        let mut joined = Self { shape, ..self.merged(arena, other) };
        if matches!(shape, OneOf(_)) {
            // Each alternative keeps its own copies.
            joined.trail = self.trail.if_from_input().and(arena, other.trail.if_from_input());
            joined.handle = joined.handle.filter(|_| self.is_same(other));
        }
        joined
    }

    /// A slice that may have any of these items, at any position.
    pub(super) fn in_any_order(self, arena: &'a Bump) -> Self {
        self.join(arena, Self::NIL).certain_if(false)
    }

    fn merged(self, arena: &'a Bump, other: Self) -> Self {
        let ty = if matches!(self.ty, Type::Unknown) || self.is_nil() && !matches!(other.ty, Type::Unknown) {
            other.ty
        } else {
            self.ty
        };
        let handle = Handle::either(arena, self.handle, other.handle);
        Self { ty, trail: self.trail.and(arena, other.trail), handle, ..self.certain_if(other.is_certain) }
    }
}

/// Compares spellings, which spares loading a package. Structs that fail the test stay apart, which loses nothing.
fn same_literal_type(a: Type, b: Type) -> bool {
    match (a, b) {
        (Type::Written(a, a_unit), Type::Written(b, b_unit)) => {
            ptr::eq(a_unit.package, b_unit.package) && a_unit.file.go.source(a.span) == b_unit.file.go.source(b.span)
        }
        (Type::Named(a), Type::Named(b)) => a == b,
        (Type::Library(a), Type::Library(b)) => a == b,
        (Type::Pointer(a), Type::Pointer(b)) | (Type::List(a), Type::List(b)) => same_literal_type(*a, *b),
        (Type::Instance(a), Type::Instance(b)) => ptr::eq(a, b),
        (Type::Unknown, Type::Unknown) => true,
        _ => false,
    }
}

fn join_fields<'a>(arena: &'a Bump, a: Value<'a>, b: Value<'a>, parts_left: &Cell<u32>) -> Shape<'a> {
    // One struct is mostly a changed copy of the other, with its fields in the same places.
    let shared = a.fields().iter().zip(b.fields()).take_while(|(a, b)| ptr::eq(a.0, b.0)).count();
    let only_in_b = b.fields()[shared..].iter().filter(|(name, _)| a.field(name).is_none());

    let joined = a.fields().iter().chain(only_in_b).enumerate().map(|(index, &(name, set))| {
        let in_either = |side: Value<'a>| match index < shared {
            true => side.fields()[index].1,
            false => side.field(name).unwrap_or(Value::NIL.typed(set.ty)),
        };
        (name, in_either(a).join_within(arena, in_either(b), parts_left))
    });
    let joined = Vec::from_iter(joined);
    let is_as_before = |a: &(&str, Value<'a>), b: &(&str, Value<'a>)| a.0 == b.0 && a.1.is_identical(b.1);
    Shape::Struct(kept_or_copied(arena, a.fields(), &joined, is_as_before))
}

fn join_items<'a>(arena: &'a Bump, a: &'a [&'a Item<'a>], b: &'a [&'a Item<'a>], parts_left: &Cell<u32>) -> Shape<'a> {
    // Most joins are of one list and the same list with something added.
    let shared = a.iter().zip(b).take_while(|(a, b)| ptr::eq(**a, **b)).count();
    let mut joined = a[..shared].to_vec();
    let mut unmatched = b[shared..].to_vec();
    let unsure = |item: &'a Item<'a>| if item.is_sure { &*arena.alloc(Item { is_sure: false, ..*item }) } else { item };

    for &item in &a[shared..] {
        let is_twin = |other: &&Item<'a>| match item.key.zip(other.key) {
            Some((key, other_key)) => key.is_same(*other_key),
            None => item.site == other.site && item.value.is_same(other.value),
        };
        let twin = unmatched.iter().position(is_twin).map(|index| {
            // In a slice, what comes before the twin keeps its place.
            let passed = if item.key.is_none() { index } else { 0 };
            joined.extend(unmatched.drain(..passed).map(unsure));
            unmatched.remove(index - passed)
        });
        joined.push(twin.map_or_else(|| unsure(item), |twin| join_item(arena, item, twin, parts_left)));
    }

    joined.extend(unmatched.into_iter().map(unsure));
    Shape::Items(kept_or_copied(arena, a, &joined, |a, b| ptr::eq(*a, *b)))
}

fn join_item<'a>(arena: &'a Bump, item: &'a Item<'a>, twin: &Item<'a>, parts_left: &Cell<u32>) -> &'a Item<'a> {
    let value = item.value.join_within(arena, twin.value, parts_left);
    let (is_sure, is_open) = (item.is_sure && twin.is_sure, item.is_open || twin.is_open);

    let is_as_before = (is_sure, is_open) == (item.is_sure, item.is_open) && item.value.is_identical(value);
    if is_as_before { item } else { arena.alloc(Item { value, is_sure, is_open, ..*item }) }
}

/// Items that may be there, and an open one that stands for those of `unknown`.
fn join_with_unknown<'a>(
    arena: &'a Bump,
    items: &'a [&'a Item<'a>],
    unknown: Value<'a>,
    parts_left: &Cell<u32>,
) -> Shape<'a> {
    let site = unknown.site().or(items.first().map(|item| item.site));
    let key = items.first().and_then(|item| item.key).map(|_| &Value::UNKNOWN);

    let open = site.filter(|_| items.iter().all(|item| !item.is_open));
    let open = open.map(|site| &*arena.alloc(Item::open(key, unknown.any_element(arena), site)));
    join_items(arena, items, arena.alloc_slice_copy(open.as_slice()), parts_left)
}

fn either<'a>(arena: &'a Bump, a: Value<'a>, b: Value<'a>) -> Shape<'a> {
    let mut all: Vec<Value> = a.alternatives(arena).collect();
    for (index, candidate) in b.alternatives(arena).enumerate() {
        let is_crowded = all.len() >= ALIKE_LIMIT
            && !all.iter().any(|known| known.is_same(candidate))
            && all.iter().filter(|known| are_alike(**known, candidate)).count() >= ALIKE_LIMIT;
        let has_room = all.len() < ALTERNATIVE_LIMIT && !is_crowded;
        let candidate = if has_room { candidate } else { Value { shape: Shape::Unknown, ..candidate } };

        // Most joins are of alternatives and the same ones with something added.
        let mut likely_first = (index < all.len()).then_some(index).into_iter().chain(0..all.len());
        match likely_first.find(|&known| all[known].is_same(candidate)) {
            Some(known) => all[known] = all[known].merged(arena, candidate),
            None => all.push(candidate),
        }
    }

    let before = if let Shape::OneOf(before) = a.shape { before } else { &[] };
    let stored = all.into_iter().enumerate().map(|(index, one)| {
        before.get(index).copied().filter(|earlier| earlier.is_identical(one)).unwrap_or_else(|| arena.alloc(one))
    });
    Shape::OneOf(kept_or_copied(arena, before, &Vec::from_iter(stored), |a, b| ptr::eq(*a, *b)))
}

/// Most joins add nothing, and an arena frees nothing.
fn kept_or_copied<'a, T: Copy>(
    arena: &'a Bump,
    before: &'a [T],
    joined: &[T],
    is_same: impl Fn(&T, &T) -> bool,
) -> &'a [T] {
    let is_unchanged = before.len() == joined.len() && before.iter().zip(joined).all(|(a, b)| is_same(a, b));
    if is_unchanged { before } else { arena.alloc_slice_copy(joined) }
}

fn are_alike(a: Value, b: Value) -> bool {
    match (a.shape, b.shape) {
        (Shape::Int(_), Shape::Int(_)) | (Shape::Map(_), Shape::Map(_)) => true,
        (Shape::Pointer(_), Shape::Pointer(_)) | (Shape::Foreign(_), Shape::Foreign(_)) => a.site() == b.site(),
        _ => false,
    }
}
