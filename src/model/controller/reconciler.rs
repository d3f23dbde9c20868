//! What a controller hands to controller-runtime: reconcilers with their watches, and plain runnables.

use std::iter::successors;
use std::ptr;

use itertools::Itertools;

use super::watch::{KindType, Relation, Watch};
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::library::manager::{handed_object, makes_controller, sets_up_watches};
use crate::program::{At, LibraryCall, Machine, Record, Shape, Symbol, Term, Value};

pub struct Reconciler<'a> {
    /// Where it is handed over.
    pub at: At<'a>,
    /// False for a runnable, which the manager only starts.
    pub reconciles: bool,
    pub object: Value<'a>,
    pub declaration: Option<Symbol<'a>>,
    /// Its `Reconcile` or `Start` method.
    pub entry: Option<Symbol<'a>>,
    /// What is given to `Named` or `controller.New`.
    given_name: Option<Value<'a>>,
    /// Its `controller.Options`.
    options: Option<Value<'a>>,
    pub watches: Vec<Watch<'a>>,
    /// The predicates that apply to every watch.
    pub filters: Vec<Value<'a>>,
}

/// How many wrappers may lie around a reconciler.
const WRAPPER_LIMIT: usize = 6;

/// The reconciler inside those that wrap it to add logging, rate limits and the like.
pub(super) fn innermost<'a>(machine: &Machine<'a>, object: Value<'a>) -> Value<'a> {
    successors(Some(object), |outer| wrapped_by(machine, *outer)).take(WRAPPER_LIMIT).last().unwrap_or(object)
}

fn wrapped_by<'a>(machine: &Machine<'a>, outer: Value<'a>) -> Option<Value<'a>> {
    let reconciles = |value: &Value<'a>| machine.names.has_method(value.ty, "Reconcile");
    let is_declared_as_reconciler = |field: &str| {
        let declared = machine.names.field(outer.ty, field).and_then(|(_, ty)| machine.names.type_name(ty));
        declared.is_some_and(|(package, name)| package.starts_with(CONTROLLER_RUNTIME) && name.ends_with("Reconciler"))
    };

    match outer.shape {
        Shape::OneOf(_) => outer.alternatives(machine.arena).find(|one| !one.is_nil()),
        Shape::Foreign(term) => {
            term.args?.iter().copied().find(|arg| reconciles(arg) || arg.function().is_some() && term.name == "Func")
        }
        _ => {
            let fields = machine.pointee(outer).fields().iter().filter(|(name, _)| is_declared_as_reconciler(name));
            fields.map(|(_, field)| *field).exactly_one().ok().filter(|inner| !inner.is_nil())
        }
    }
}

impl<'a> Reconciler<'a> {
    /// Watches that are added to `earlier_builder` count for each.
    pub fn all(machine: &mut Machine<'a>, record: &Record<'a>, earlier_builder: Option<&'a Term<'a>>) -> Vec<Self> {
        let calls = handovers(machine, &record.library_calls);
        calls.iter().map(|call| Self::handed_by(machine, record, call, earlier_builder)).collect()
    }

    /// Those that running code sets up, in a record that goes on from that of `startup`.
    pub fn set_up_since(machine: &mut Machine<'a>, record: &Record<'a>, startup: &Record<'a>) -> Vec<Self> {
        let mut calls = handovers(machine, &record.library_calls);
        let is_new = |call: &LibraryCall<'a>| !startup.library_calls.iter().any(|old| ptr::eq(old.term, call.term));
        calls.retain(|call| sets_up_watches(call.term.root()) && is_new(call));
        calls.iter().map(|call| Self::handed_by(machine, record, call, None)).collect()
    }

    pub(super) fn handed_by(
        machine: &mut Machine<'a>,
        record: &Record<'a>,
        call: &LibraryCall<'a>,
        earlier_builder: Option<&'a Term<'a>>,
    ) -> Self {
        let object = innermost(machine, handed_object(call.term).unwrap_or(Value::UNKNOWN));
        let reconciles = call.term.name != "Add";
        let entry = machine.function_behind(call.at(), object, if reconciles { "Reconcile" } else { "Start" });
        let mut found = Self {
            at: record.place_that_chose(call.at(), object),
            reconciles,
            object,
            declaration: machine.names.declaration(object.ty),
            entry: entry.map(|function| function.symbol),
            given_name: None,
            options: None,
            watches: Vec::new(),
            filters: Vec::new(),
        };

        // A builder may be spread over statements and branches, but every call on it has the same root.
        let roots = [call.term.root(), earlier_builder.unwrap_or(call.term.root())];
        let is_own = |step: &&LibraryCall<'a>| reconciles && roots.iter().any(|root| ptr::eq(step.term.root(), *root));
        for step in record.library_calls.iter().filter(is_own) {
            match step.term.name {
                "Named" => found.given_name = Some(step.term.arg(0)),
                "WithOptions" => found.options = Some(step.term.arg(0)),
                "WithEventFilter" => found.filters.push(step.term.arg(0)),
                _ if makes_controller(step.term) => {
                    (found.given_name, found.options) = (Some(step.term.arg(0)), step.term.operands().last())
                }
                _ => found.watches.extend(Watch::made_by(machine, record, step)),
            }
        }
        found
    }

    /// The kind given to `For`.
    pub fn primary_kind(&self) -> Option<KindType<'a>> {
        self.watches.iter().find(|watch| watch.relation == Relation::Reconciles)?.kind
    }

    /// The predicates that filter the objects which it reconciles.
    pub fn primary_predicates(&self) -> impl Iterator<Item = Value<'a>> {
        let primary = self.watches.iter().filter(|watch| watch.relation == Relation::Reconciles);
        primary.flat_map(|watch| watch.predicates.iter().copied()).chain(self.filters.iter().copied())
    }

    /// The name in its log lines and metrics. Without `Named`, that is its kind in lower case.
    pub fn runtime_name(&self) -> Option<String> {
        match self.given_name {
            Some(name) => name.as_str().map(str::to_owned),
            None => Some(self.primary_kind()?.name.to_lowercase()),
        }
    }

    pub fn option(&self, name: &str) -> Option<Value<'a>> {
        self.options?.field(name)
    }

    /// Whether it runs only in the replica that holds the lease, which is so unless it says otherwise.
    pub fn needs_leadership(&self, machine: &mut Machine<'a>) -> Option<bool> {
        const QUESTION: &str = "NeedLeaderElection";
        let answer = match self.reconciles {
            true => self.option(QUESTION).map(|pointer| machine.pointee(pointer)),
            false if machine.names.has_method(self.object.ty, QUESTION) => {
                machine.invoke_method(self.at.site, self.object, QUESTION, &[])
            }
            false => None,
        };
        answer.map_or(Some(true), Value::as_bool)
    }
}

/// The first call at each place that hands over an object of each type.
fn handovers<'a>(machine: &Machine<'a>, calls: &[LibraryCall<'a>]) -> Vec<LibraryCall<'a>> {
    let handed = calls.iter().filter_map(|call| Some((call, innermost(machine, handed_object(call.term)?))));
    let distinct = handed.unique_by(|(call, object)| (call.term.site, machine.names.declaration(object.ty)));
    distinct.map(|(call, _)| *call).collect()
}
