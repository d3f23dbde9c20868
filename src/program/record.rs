//! What the machine saw the code do.

use std::collections::BTreeSet;
use std::iter::successors;

use itertools::Itertools;

use super::heap::Place;
use super::machine::At;
use super::object_event::ObjectEvent;
use super::package::{Site, Symbol};
use super::trail::{Guard, Input, InputState, Step, Trail};
use super::value::{Function, Shape, Term, Value};
use crate::golang::Expr;
use crate::source::Unresolved;

/// An index into [`Record::activations`].
pub type ActivationId = usize;

/// Where execution is: in which run of which function, and under which of that function's conditions.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// `None` outside any function.
    pub activation: Option<ActivationId>,
    pub guards: Option<&'a Guard<'a>>,
}

/// A call of a function whose source is read.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub context: Context<'a>,
    pub site: Site<'a>,
    /// Its trail shows how a function value came to be called here.
    pub callee: Value<'a>,
    pub args: &'a [Value<'a>],
    /// `None` when the call was not followed.
    pub target: Option<ActivationId>,
}

impl<'a> Call<'a> {
    pub fn at(&self) -> At<'a> {
        At { context: self.context, site: self.site }
    }
}

#[derive(Clone, Copy)]
pub struct LibraryCall<'a> {
    pub context: Context<'a>,
    pub term: &'a Term<'a>,
}

impl<'a> LibraryCall<'a> {
    pub fn at(&self) -> At<'a> {
        At { context: self.context, site: self.term.site }
    }
}

/// A place where a flag or gate has its effect.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub context: Context<'a>,
    pub site: Site<'a>,
    pub kind: UseKind<'a>,
    pub trail: Trail<'a>,
}

impl<'a> Use<'a> {
    pub fn at(&self) -> At<'a> {
        At { context: self.context, site: self.site }
    }
}

#[derive(Clone, Copy)]
pub enum UseKind<'a> {
    /// Asks whether a gate is on.
    GateRead,
    /// Decides a branch; holds the condition's text.
    Condition(&'a str),
    Argument(&'a Term<'a>),
    /// Sets this field of a library's struct.
    LibraryField(&'a str),
}

/// A copy of a value that is, or holds, a flag or gate.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub context: Context<'a>,
    pub step: &'a Step<'a>,
    pub trail: Trail<'a>,
}

/// A struct literal.
#[derive(Clone, Copy)]
pub struct Construction<'a> {
    pub context: Context<'a>,
    pub site: Site<'a>,
    pub literal: &'a Expr,
    pub value: Value<'a>,
}

/// An assignment of a list to a field. It is recorded even when the field's owner is not known.
#[derive(Clone, Copy)]
pub struct ListAssignment<'a> {
    pub at: At<'a>,
    pub field: &'a str,
    pub list: Value<'a>,
}

/// A read of an exported field that its struct did not have at the time.
#[derive(Clone, Copy)]
pub struct UnsetRead<'a> {
    pub at: At<'a>,
    pub owner: Place<'a>,
    pub field: &'a str,
}

/// A selection from, or a dereference of, a value that is nil on some paths.
#[derive(Clone, Copy)]
pub struct NilUse<'a> {
    pub at: At<'a>,
    pub operand: &'a Expr,
    pub value: Value<'a>,
    /// `None` for a dereference.
    pub member: Option<&'a str>,
}

#[derive(Clone, Default)]
pub struct Record<'a> {
    /// One for each run of a function. Calls with like arguments share a run.
    pub activations: Vec<&'a Function<'a>>,
    pub calls: Vec<Call<'a>>,
    /// The calls that the call policy kept for later.
    pub held: Vec<Call<'a>>,
    /// The calls whose target is not known.
    pub unknown_calls: Vec<Call<'a>>,
    /// Started during startup, and not yet run.
    pub goroutines: Vec<Call<'a>>,
    pub library_calls: Vec<LibraryCall<'a>>,
    /// Those of them that spread a list whose length is not known.
    pub open_spreads: Vec<&'a Term<'a>>,
    pub uses: Vec<Use<'a>>,
    pub transfers: Vec<Transfer<'a>>,
    /// Functions and objects put in a map under a known key.
    pub registrations: Vec<(At<'a>, &'a str)>,
    pub constructions: Vec<Construction<'a>>,
    pub list_assignments: Vec<ListAssignment<'a>>,
    pub unset_reads: Vec<UnsetRead<'a>>,
    pub nil_uses: Vec<NilUse<'a>>,
    /// What was done with API objects, in order.
    pub object_events: Vec<ObjectEvent<'a>>,
    pub sends_on_a_channel: bool,
    pub unresolved: Vec<(Context<'a>, Unresolved)>,
    /// Those of them after which no value can be trusted to be whole, such as a limit that was reached.
    pub skipped_code: Vec<Unresolved>,
}

impl<'a> Record<'a> {
    pub fn function(&self, context: Context<'a>) -> Option<&'a Function<'a>> {
        Some(self.activations[context.activation?])
    }

    /// The declaration whose code runs in `context`.
    pub fn symbol(&self, context: Context<'a>) -> Option<Symbol<'a>> {
        Some(self.function(context)?.symbol)
    }

    /// For each activation, what holds of the flags and gates on every way into it.
    pub fn conditions(&self) -> Conditions<'a> {
        let mut on_entry: Vec<Option<BTreeSet<InputState>>> = vec![None; self.activations.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for call in &self.calls {
                let Some(target) = call.target else { continue };
                let inherited =
                    call.context.activation.map_or(Some(BTreeSet::new()), |caller| on_entry[caller].clone());
                let Some(mut states) = inherited else { continue };
                states.extend(implied_by_guards(call.context));
                states.retain(|state| on_entry[target].as_ref().is_none_or(|known| known.contains(state)));
                has_changed |= on_entry[target].as_ref() != Some(&states);
                on_entry[target] = Some(states);
            }
        }
        Conditions(on_entry.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The struct literal or library call that made `value`, if that is in this record.
    pub fn origin_of(&self, value: Value<'a>) -> Option<At<'a>> {
        match value.term() {
            Some(term) => self.library_calls.iter().find(|call| std::ptr::eq(call.term, term)).map(LibraryCall::at),
            None => {
                let made =
                    self.constructions.iter().find(|made| !value.fields().is_empty() && made.value.is_same(value))?;
                Some(At { context: made.context, site: made.site })
            }
        }
    }

    /// `at`, or if the object behind `pointer` came there as an argument, the call that first passed it on.
    pub fn place_that_chose(&self, at: At<'a>, pointer: Value<'a>) -> At<'a> {
        let passed_on = |at: &At<'a>| {
            let entry = self.calls.iter().find(|call| call.target.is_some() && call.target == at.context.activation)?;
            entry.args.iter().any(|arg| arg.is_same(pointer)).then(|| entry.at())
        };
        let is_object = matches!(pointer.shape, Shape::Pointer(_));
        successors(Some(at), passed_on).take_while(|_| is_object).last().unwrap_or(at)
    }

    /// The gates that were read, for finding by trial which of them something needs. Each costs two runs, so there is
    /// a limit.
    pub fn gates_to_try(&self) -> Vec<&'a str> {
        const LIMIT: usize = 32;
        let reads = self.uses.iter().filter(|found| matches!(found.kind, UseKind::GateRead));
        reads.filter_map(|read| read.trail.inputs().first()?.gate()).unique().take(LIMIT).collect()
    }

    pub fn uses_of(&self, input: Input<'a>) -> impl Iterator<Item = &Use<'a>> {
        self.uses.iter().filter(move |found| found.trail.inputs().contains(&input))
    }
}

fn implied_by_guards<'a>(context: Context<'a>) -> impl Iterator<Item = InputState<'a>> {
    Guard::chain(context.guards).flat_map(|guard| guard.implied).copied()
}

pub struct Conditions<'a>(Vec<BTreeSet<InputState<'a>>>);

impl<'a> Conditions<'a> {
    /// What must be so of the flags and gates for execution to get here.
    pub fn at(&self, context: Context<'a>) -> BTreeSet<InputState<'a>> {
        context
            .activation
            .iter()
            .flat_map(|&activation| &self.0[activation])
            .copied()
            .chain(implied_by_guards(context))
            .collect()
    }
}
