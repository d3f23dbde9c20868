//! Where a value came from, and under which conditions code runs.

use std::iter::successors;
use std::{fmt, ptr};

use bumpalo::Bump;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::package::Site;
use super::types::Type;
use super::value::Item;
use crate::golang::{Decl, Expr};

/// Something that the user of a binary can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input<'a> {
    Flag(&'a str),
    Gate(&'a str),
}

impl<'a> Input<'a> {
    pub fn flag(self) -> Option<&'a str> {
        if let Self::Flag(name) = self { Some(name) } else { None }
    }

    pub fn gate(self) -> Option<&'a str> {
        if let Self::Gate(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(name) => write!(f, "--{name}"),
            Self::Gate(name) => f.write_str(name),
        }
    }
}

/// That a boolean input is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputState<'a> {
    pub input: Input<'a>,
    pub is_on: bool,
}

impl fmt::Display for InputState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.input, self.is_on)
    }
}

/// One copy of a value.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub site: Site<'a>,
    pub kind: StepKind<'a>,
    /// The source text of what was copied.
    pub source: &'a str,
    pub copied: Copied,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Copied {
    Function,
    /// The value of a flag or gate, or one computed from it.
    Setting,
    /// Something that holds functions or settings.
    Holder,
}

#[derive(Clone, Copy)]
pub enum StepKind<'a> {
    Field {
        owner: Type<'a>,
        name: &'a str,
    },
    /// Into a map, under this key if it is known.
    Entry {
        key: Option<&'a str>,
    },
    Argument {
        callee: &'a str,
    },
}

/// The inputs that a value derives from, and the copies that brought it here.
#[derive(Clone, Copy, Default)]
pub struct Trail<'a>(Option<&'a TrailLink<'a>>);

struct TrailLink<'a> {
    /// Sorted.
    inputs: &'a [Input<'a>],
    event: Option<TrailEvent<'a>>,
    earlier: [Trail<'a>; 2],
}

#[derive(Clone, Copy)]
enum TrailEvent<'a> {
    Copied(&'a Step<'a>),
    TakenFrom(&'a Item<'a>),
}

impl<'a> Trail<'a> {
    pub const NONE: Self = Self(None);

    pub(super) fn from_input(arena: &'a Bump, input: Input<'a>) -> Self {
        Self(Some(arena.alloc(TrailLink { inputs: arena.alloc([input]), event: None, earlier: Default::default() })))
    }

    pub fn inputs(self) -> &'a [Input<'a>] {
        self.0.map_or(&[], |link| link.inputs)
    }

    pub fn has_inputs(self) -> bool {
        !self.inputs().is_empty()
    }

    /// This trail if it leads to an input. What is computed from a value keeps no more than that.
    pub(super) fn if_from_input(self) -> Self {
        if self.has_inputs() { self } else { Self::default() }
    }

    pub fn then(self, arena: &'a Bump, step: &'a Step<'a>) -> Self {
        self.after(arena, TrailEvent::Copied(step))
    }

    pub(super) fn taken_from(self, arena: &'a Bump, item: &'a Item<'a>) -> Self {
        self.after(arena, TrailEvent::TakenFrom(item))
    }

    fn after(self, arena: &'a Bump, event: TrailEvent<'a>) -> Self {
        Self(Some(arena.alloc(TrailLink { inputs: self.inputs(), event: Some(event), earlier: [self, Self::NONE] })))
    }

    pub(super) fn is_identical(self, other: Self) -> bool {
        self.0.map(ptr::from_ref) == other.0.map(ptr::from_ref)
    }

    pub fn and(self, arena: &'a Bump, other: Self) -> Self {
        let (Some(left), Some(right)) = (self.0, other.0) else { return Self(self.0.or(other.0)) };
        if ptr::eq(left, right) || left.earlier[1].0.is_some_and(|earlier| ptr::eq(earlier, right)) {
            return self;
        }
        let inputs = match (left.inputs, right.inputs) {
            (only, []) | ([], only) => only,
            (left, right) if ptr::eq(left, right) || right.iter().all(|input| left.contains(input)) => left,
            (left, right) => arena.alloc_slice_copy(&left.iter().merge(right).dedup().copied().collect_vec()),
        };
        Self(Some(arena.alloc(TrailLink { inputs, event: None, earlier: [self, other] })))
    }

    /// Every copy on the way, latest first. With `input`, not those of values that derive only from other inputs.
    pub fn steps(self, input: Option<Input<'a>>) -> Vec<&'a Step<'a>> {
        self.events(input)
            .filter_map(|event| if let TrailEvent::Copied(step) = event { Some(step) } else { None })
            .collect()
    }

    /// The items of maps and slices that it, or what holds it, was taken from while a command was being wired.
    pub fn sources(self) -> impl Iterator<Item = &'a Item<'a>> {
        self.events(None).filter_map(|event| if let TrailEvent::TakenFrom(item) = event { Some(item) } else { None })
    }

    fn events(self, input: Option<Input<'a>>) -> impl Iterator<Item = TrailEvent<'a>> {
        let (mut events, mut seen, mut pending) =
            (Vec::new(), FxHashSet::default(), Vec::from_iter(self.0.and(Some(self))));
        while let Some(Self(link)) = pending.pop() {
            let is_relevant =
                |link: &&TrailLink| input.is_none_or(|input| link.inputs.is_empty() || link.inputs.contains(&input));
            if let Some(link) = link.filter(is_relevant).filter(|link| seen.insert(ptr::from_ref(*link))) {
                events.extend(link.event);
                pending.extend(link.earlier);
            }
        }
        events.into_iter()
    }
}

/// An expression, and the declaration in which it stands.
#[derive(Clone, Copy)]
pub struct ExprInDecl<'a> {
    pub expr: &'a Expr,
    pub decl: &'a Decl,
}

/// A condition that was not decided, and the way that execution took at it.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub site: Site<'a>,
    pub source: &'a str,
    /// `None` inside a call of a library that the source does not spell out.
    pub syntax: Option<ExprInDecl<'a>>,
    pub holds: bool,
    pub trail: Trail<'a>,
    /// What must be so for execution to come this way.
    pub implied: &'a [InputState<'a>],
    /// The other way only ends in an error or an exit.
    pub is_precondition: bool,
    pub outer: Option<&'a Guard<'a>>,
}

impl<'a> Guard<'a> {
    /// `innermost` and those around it.
    pub fn chain(innermost: Option<&'a Self>) -> impl Iterator<Item = &'a Self> + Clone {
        successors(innermost, |guard| guard.outer)
    }

    /// Whether `site` is one of the lines of the condition.
    pub fn spans(&self, site: Site<'a>) -> bool {
        let offset = site.line.checked_sub(self.site.line).filter(|_| ptr::eq(site.file, self.site.file));
        offset.is_some_and(|offset| (offset as usize) < self.source.lines().count())
    }

    /// The same, short of `outer`.
    pub fn within(innermost: Option<&'a Self>, outer: Option<&'a Self>) -> impl Iterator<Item = &'a Self> {
        Self::chain(innermost).take_while(move |guard| outer.is_none_or(|outer| !ptr::eq(*guard, outer)))
    }
}
