//! Handles: which API object, or which part of one, a value is.
//!
//! Nothing is known of an object that comes from a server, so a write to it changes no value. The machine logs the
//! write under the value's handle instead, and `model::object` works out what reaches a server. A pointer has the handle
//! of what it points to.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::ptr;

use bumpalo::Bump;
use foldhash::quality::FixedState;
use itertools::Itertools;

use super::library::objects::is_keyed_collection;
use super::{At, Shape, Site, Term, Type, Value};

/// A handle that is made of more others than this, or lies this many steps from its object, is given up.
const SIZE_LIMIT: u32 = 2000;
const DEPTH_LIMIT: u32 = 200;

pub struct Handle<'a> {
    pub kind: HandleKind<'a>,
    /// Equal for two handles of the same part of the same object.
    pub identity: u64,
    /// Equal for the same part of any two objects of one type.
    pub pattern: u64,
    /// Whether it is, or is in, a collection whose members go by a key: labels, finalizers and the like.
    is_keyed: bool,
    /// For an object or a copy, a hash of how it began and of all that has been done to it.
    history: Cell<u64>,
    size: u32,
    depth: u32,
}

#[derive(Clone, Copy)]
pub enum HandleKind<'a> {
    /// Made by the code: a literal with these fields, or a zero.
    Made {
        ty: Type<'a>,
        fields: &'a [LiteralField<'a>],
    },
    /// From outside the code that was run, by this library call if that is known.
    Received {
        ty: Type<'a>,
        from: Option<&'a Term<'a>>,
    },
    /// What a watch hands to a predicate or a handler as the object before, or after, an update.
    Watched {
        ty: Type<'a>,
        is_old: bool,
    },
    Part(&'a Handle<'a>, Selection<'a>),
    /// `time` is how many events had been logged.
    Copy {
        of: &'a Handle<'a>,
        depth: CopyDepth<'a>,
        time: usize,
    },
    /// What the second object has and the first lacks.
    Patch {
        old: &'a Handle<'a>,
        new: &'a Handle<'a>,
    },
    AnyOf(&'a [&'a Handle<'a>]),
    /// Of a part of some object, by too many ways to keep.
    Lost,
}

#[derive(Clone, Copy)]
pub struct LiteralField<'a> {
    pub name: &'a str,
    pub value: Value<'a>,
    pub at: At<'a>,
}

#[derive(Clone, Copy)]
pub enum Selection<'a> {
    /// By its name in Go, and the type of its owner as far as that is known.
    Field(&'a str, Type<'a>),
    /// The entry of a map, or the finalizer or condition of a list, that has this key.
    Entry(&'a Value<'a>),
    AnyElement,
    AnyKey,
}

#[derive(Clone, Copy)]
pub enum CopyDepth<'a> {
    Deep,
    /// What a call gets that shares an earlier run: a further object, which came about in the same way.
    Repeated,
    /// As JSON.
    Encoded,
    /// An assignment of a struct, which shares its maps, slices and pointers.
    Shallow,
    /// An assignment of a library's type, which is the same object unless that turns out to be a struct.
    ShallowIfStruct(Type<'a>),
}

impl<'a> Handle<'a> {
    pub(super) fn new(arena: &'a Bump, kind: HandleKind<'a>) -> &'a Self {
        let (size, depth) = kind.size_and_depth();
        if size > SIZE_LIMIT || depth > DEPTH_LIMIT {
            return Self::new(arena, HandleKind::Lost);
        }

        let is_keyed = match kind {
            HandleKind::Part(whole, selection) => whole.is_keyed || is_keyed_collection(selection.name()),
            HandleKind::Copy { of, .. } => of.is_keyed,
            HandleKind::AnyOf(all) => all.iter().any(|one| one.is_keyed),
            _ => false,
        };
        let (pattern, history) = (kind.pattern(), Cell::new(kind.beginning()));

        let handle = arena.alloc(Self { kind, identity: 0, pattern, is_keyed, history, size, depth });
        handle.identity = kind.derived_identity().unwrap_or(ptr::from_ref(handle).addr() as u64);
        handle
    }

    pub(super) fn part(&'a self, arena: &'a Bump, selection: Selection<'a>) -> &'a Self {
        Self::new(arena, HandleKind::Part(self, selection))
    }

    /// The handle of a value that has either of two.
    pub(super) fn either(arena: &'a Bump, a: Option<&'a Self>, b: Option<&'a Self>) -> Option<&'a Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        if ptr::eq(a, b) {
            return Some(a);
        }

        let mut all = a.choices().collect_vec();
        let known = all.len();
        for choice in b.choices() {
            if all.iter().all(|other| other.identity != choice.identity) {
                all.push(choice);
            }
        }
        Some(if all.len() == known { a } else { Self::new(arena, HandleKind::AnyOf(arena.alloc_slice_copy(&all))) })
    }

    /// Equal for two handles that have come by the same content in the same way, though of two objects.
    pub fn content(&self) -> u64 {
        match self.kind {
            HandleKind::Part(whole, selection) => hash((whole.content(), selection.name(), selection.owner())),
            HandleKind::AnyOf(all) => {
                all.iter().map(|one| one.content()).sorted_unstable().dedup().fold(0, u64::wrapping_add)
            }
            HandleKind::Copy { of, depth: CopyDepth::ShallowIfStruct(_), .. } => of.content(),
            _ => self.history.get(),
        }
    }

    pub(super) fn add_to_history(&self, change: impl Hash) {
        self.history.set(hash((self.history.get(), change)));
    }

    /// Visits the objects and copies that a write to this part may change. `is_inside` is for a write to something in it.
    pub(super) fn visit_owners(&'a self, is_inside: bool, visit: &mut impl FnMut(&'a Self)) {
        self.visit_owners_at(if is_inside { 2 } else { 0 }, visit);
    }

    fn visit_owners_at(&'a self, depth: usize, visit: &mut impl FnMut(&'a Self)) {
        match self.kind {
            HandleKind::Part(whole, _) => whole.visit_owners_at(depth + 1, visit),
            HandleKind::AnyOf(all) => all.iter().for_each(|one| one.visit_owners_at(depth, visit)),
            HandleKind::Copy { of, depth: CopyDepth::ShallowIfStruct(_), .. } => of.visit_owners_at(depth, visit),
            // Only the fields of a shallow copy are its own, and not what they point to.
            HandleKind::Copy { of, depth: CopyDepth::Shallow, .. } if depth > 1 => {
                visit(self);
                of.visit_owners_at(depth, visit);
            }
            _ => visit(self),
        }
    }

    pub fn is_keyed(&self) -> bool {
        self.is_keyed
    }

    pub fn choices(&'a self) -> impl Iterator<Item = &'a Self> {
        let (several, single) =
            if let HandleKind::AnyOf(all) = self.kind { (all, None) } else { (&[][..], Some(self)) };
        several.iter().copied().chain(single)
    }

    /// Whether the two are the same part of a watched object, one before and one after an update.
    pub(super) fn is_other_side_of(&self, other: &Self) -> bool {
        use HandleKind::*;
        match (self.kind, other.kind) {
            (Copy { of, .. }, _) => of.is_other_side_of(other),
            (_, Copy { of, .. }) => self.is_other_side_of(of),
            (Part(a, Selection::Field(of_a, _)), Part(b, Selection::Field(of_b, _))) => {
                of_a == of_b && a.is_other_side_of(b)
            }
            (Part(a, of_a @ Selection::Entry(key)), Part(b, of_b)) => {
                key.named_at().is_some() && of_a.name() == of_b.name() && a.is_other_side_of(b)
            }
            (Watched { is_old: a, .. }, Watched { is_old: b, .. }) => a != b,
            _ => false,
        }
    }

    /// The last selection that leads to it, through any assignments.
    pub fn selection(&self) -> Option<(&'a Handle<'a>, Selection<'a>)> {
        match self.kind {
            HandleKind::Part(whole, selection) => Some((whole, selection)),
            HandleKind::Copy { of, depth: CopyDepth::Shallow | CopyDepth::ShallowIfStruct(_), .. } => of.selection(),
            _ => None,
        }
    }
}

impl HandleKind<'_> {
    /// `None` for an object or a copy, which is like no other.
    fn derived_identity(self) -> Option<u64> {
        match self {
            Self::Part(whole, selection) => Some(hash((whole.identity, selection.name()))),
            Self::Copy { of, depth: CopyDepth::ShallowIfStruct(_), .. } => Some(of.identity),
            Self::AnyOf(all) => Some(all.iter().map(|one| hash(one.identity)).fold(0, u64::wrapping_add)),
            _ => None,
        }
    }

    fn pattern(self) -> u64 {
        match self {
            // An empty literal is there to be filled in by a client.
            Self::Made { fields, .. } => u64::from(fields.is_empty()),
            Self::Received { .. } | Self::Lost => 1,
            Self::Watched { is_old, .. } => 2 + u64::from(is_old),
            Self::Part(whole, selection) => hash((whole.pattern, selection.name(), selection.owner())),
            Self::Copy { of, .. } | Self::Patch { new: of, .. } => of.pattern,
            Self::AnyOf(all) => all.iter().map(|one| one.pattern).unique().fold(0, u64::wrapping_add),
        }
    }

    /// What its history starts from.
    fn beginning(self) -> u64 {
        match self {
            Self::Made { ty, .. } => hash((ty.spelling(), true)),
            Self::Received { ty, from } => hash((ty.spelling(), from.map(|call| call.site))),
            Self::Watched { is_old, .. } => u64::from(is_old),
            Self::Copy { depth: CopyDepth::ShallowIfStruct(_), .. } | Self::Part(..) | Self::AnyOf(_) | Self::Lost => 0,
            Self::Copy { of, depth, .. } => hash((of.content(), matches!(depth, CopyDepth::Encoded))),
            Self::Patch { old, new } => hash((old.content(), new.content())),
        }
    }

    /// Nothing walks on through a deep copy without remembering it, so that starts a new count of the size.
    fn size_and_depth(self) -> (u32, u32) {
        match self {
            Self::Copy { of, depth: CopyDepth::Deep | CopyDepth::Repeated | CopyDepth::Encoded, .. }
            | Self::Patch { new: of, .. } => (1, of.depth + 1),
            Self::Part(of, _) | Self::Copy { of, .. } => (of.size + 1, of.depth + 1),
            Self::AnyOf(all) => {
                all.iter().fold((1, 0), |(size, depth), one| (size + one.size, depth.max(one.depth + 1)))
            }
            Self::Made { .. } | Self::Received { .. } | Self::Watched { .. } | Self::Lost => (1, 0),
        }
    }
}

impl<'a> Selection<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Field(name, _) => name,
            Self::Entry(key) => {
                key.as_text().map(|text| text.text).or(key.term().map(|term| term.name)).unwrap_or("[]")
            }
            Self::AnyElement => "[]",
            Self::AnyKey => "{}",
        }
    }

    /// Two kinds may have a field of one name and type.
    fn owner(self) -> u64 {
        if let Self::Field(_, owner) = self { hash(owner.spelling()) } else { 0 }
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<'a> Value<'a> {
    pub fn with_handle(self, handle: Option<&'a Handle<'a>>) -> Self {
        Self { handle, ..self }
    }

    /// Its handle, or those of its alternatives.
    pub fn any_handle(self, arena: &'a Bump) -> Option<&'a Handle<'a>> {
        match (self.handle, self.shape) {
            (None, Shape::OneOf(all)) => all.iter().fold(None, |found, one| Handle::either(arena, found, one.handle)),
            (handle, _) => handle,
        }
    }

    /// This value as taken from `whole`, if that has a handle.
    pub(super) fn selected_from(self, arena: &'a Bump, whole: Self, selection: Selection<'a>) -> Self {
        let Some(whole) = whole.any_handle(arena) else { return self };
        let part = Some(whole.part(arena, selection));

        match selection {
            Selection::Field(..) => self.with_handle(part),
            // A list may have items of its own beside those of the object.
            _ => self.with_handle(Handle::either(arena, self.any_handle(arena), part)),
        }
    }

    /// Where the code spells this text, or names the constant that it is.
    pub fn named_at(self) -> Option<Site<'a>> {
        self.as_text().map(|text| text.named_at).or(self.term().map(|term| term.site))
    }
}
