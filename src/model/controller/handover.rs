//! The controllers that start outside a registry. Each is known by what is handed to the manager.

use std::collections::BTreeSet;
use std::ptr;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::reconciler::{Reconciler, innermost};
use crate::model::process::component::Component;
use crate::program::library::manager::{handed_object, parts_of_watches, sets_up_watches};
use crate::program::{
    ActivationId, Call, CallGraph, Context, Function, LibraryCall, Machine, Record, Symbol, Term, Value,
};

/// One object, and the calls that hand it to the manager.
#[derive(Clone)]
pub struct Handover<'a> {
    pub name: &'a str,
    /// The first of them.
    pub call: LibraryCall<'a>,
    /// Where each of them is made. A builder may be completed in either branch of a test.
    pub contexts: Vec<Context<'a>>,
    /// Without the wrappers that only pass its work on.
    pub object: Value<'a>,
    /// Its type, or else the function that it is or that hands it over.
    pub declaration: Symbol<'a>,
}

/// The part of startup that is done again to run one controller by itself.
#[derive(Clone, Default)]
pub struct Setup<'a> {
    /// Such as that of its `SetupWithManager`.
    pub calls: Vec<Call<'a>>,
    /// Those that hand it over or add its watches, and that the others do not lead to.
    pub library_calls: Vec<LibraryCall<'a>>,
    /// Those that the others do lead to, in case they decline to set it up a second time.
    pub fallback: Vec<LibraryCall<'a>>,
    /// What started its builder during startup. Code may have kept that, and add watches to it.
    pub builder: Option<&'a Term<'a>>,
}

impl<'a> Handover<'a> {
    pub fn all(machine: &mut Machine<'a>, component: &Component, record: &Record<'a>) -> Vec<Self> {
        // Where a registry gives the names, they would be confused with those that reconcilers log under.
        let goes_by_type = component.profile.found.is_none();

        let mut all = Vec::from_iter(record.library_calls.iter().filter_map(|call| Self::new(machine, record, call)));
        if !goes_by_type {
            all.iter_mut().for_each(|handover| handover.take_runtime_name(machine, record));
            // What is both a reconciler and a runnable is one controller.
            let reconcilers = all.iter().filter(|handover| handover.builder().is_some()).cloned().collect_vec();
            all.retain(|own| {
                own.builder().is_some() || !reconcilers.iter().any(|other| other.is_of(machine, own.object))
            });
        }

        let mut all = Self::one_for_each_name(all);
        let shared: Vec<_> = all.iter().map(|handover| handover.name).duplicates().collect();
        for handover in all.iter_mut().filter(|handover| !goes_by_type && shared.contains(&handover.name)) {
            handover.name = machine.arena.alloc_str(&handover.longer_name());
        }
        all
    }

    fn one_for_each_name(all: Vec<Self>) -> Vec<Self> {
        let mut kept: Vec<Self> = Vec::new();
        for handover in all {
            match kept.iter_mut().find(|known| (known.name, known.declaration) == (handover.name, handover.declaration))
            {
                Some(known) => known.contexts.push(handover.call.context),
                None => kept.push(handover),
            }
        }
        kept
    }

    fn new(machine: &Machine<'a>, record: &Record<'a>, call: &LibraryCall<'a>) -> Option<Self> {
        let object = innermost(machine, handed_object(call.term)?);

        // A runnable that has no type of the module's stays a part of the process.
        let by_function = || object.function().map(|function| function.symbol).or(record.symbol(call.context));
        let declaration = machine.names.declaration(object.ty);
        let declaration = declaration.or_else(|| by_function().filter(|_| sets_up_watches(call.term.root())))?;
        Some(Self { name: declaration.name(), call: *call, contexts: vec![call.context], object, declaration })
    }

    fn take_runtime_name(&mut self, machine: &mut Machine<'a>, record: &Record<'a>) {
        if self.builder().is_some() {
            let reconciler = Reconciler::handed_by(machine, record, &self.call, None);
            let name = reconciler.runtime_name().or_else(|| Some(reconciler.primary_kind()?.name.to_lowercase()));
            self.name = name.filter(|name| !name.is_empty()).map_or(self.name, |name| machine.arena.alloc_str(&name));
        }
    }

    fn longer_name(&self) -> String {
        let own_type = self.declaration.qualified_name();
        if self.name == self.declaration.name() { own_type } else { format!("{}-{own_type}", self.name) }
    }

    fn builder(&self) -> Option<&'a Term<'a>> {
        Some(self.call.term.root()).filter(|root| sets_up_watches(root))
    }

    /// Where constructors are not followed, only their types tell objects apart.
    fn is_of(&self, machine: &Machine<'a>, object: Value<'a>) -> bool {
        object.is_same(self.object) && machine.names.declaration(object.ty) == Some(self.declaration)
    }

    /// `all` are the handovers of the component, this one among them.
    pub fn setup(
        &self,
        machine: &Machine<'a>,
        record: &Record<'a>,
        graph: &CallGraph<'_, 'a>,
        all: &[Self],
    ) -> Setup<'a> {
        // What sets up another controller too cannot stand for this one.
        let others = all.iter().filter(|other| !ptr::eq(other.call.term, self.call.term) && other.builder().is_some());
        let shared = graph.activations_leading_to(others.map(|other| other.call.context));
        let is_own = |call: &Call<'a>| call.target.is_none_or(|target| !shared.contains(&target));

        let mut calls = self.method_calls(machine, record).filter(is_own).collect_vec();
        if !is_under(graph, self.call.context, &targets(&calls)) {
            calls.extend(self.call_around_builder(record, graph).filter(is_own));
        }

        let recorded = record.library_calls.iter().copied();
        let is_step = |term: &&'a Term<'a>| self.has_step(machine, term);
        let parts = parts_of_watches(machine.arena, recorded.clone().map(|call| call.term).filter(is_step));
        let steps = recorded.filter(|call| is_step(&call.term) || parts.contains(&ptr::from_ref(call.term)));

        let repeated = targets(&calls);
        let (fallback, library_calls) = steps.partition(|call| is_under(graph, call.context, &repeated));
        Setup { calls, library_calls, fallback, builder: self.builder() }
    }

    /// Those that other code than its own methods makes.
    fn method_calls<'r>(&'r self, machine: &'r Machine<'a>, record: &'r Record<'a>) -> impl Iterator<Item = Call<'a>> {
        let is_method = |function: Option<&Function<'a>>| {
            function.and_then(|function| function.receiver).is_some_and(|receiver| self.is_of(machine, receiver))
        };
        let calls = record.calls.iter().copied();
        calls.filter(move |call| is_method(call.callee.function()) && !is_method(record.function(call.context)))
    }

    /// The innermost call that both starts its builder and completes it, unless that one builds the manager too.
    fn call_around_builder(&self, record: &Record<'a>, graph: &CallGraph<'_, 'a>) -> Option<Call<'a>> {
        let context_of = |term: &Term<'a>| {
            record.library_calls.iter().find(|call| ptr::eq(call.term, term)).map(|call| call.context)
        };
        let builder = self.builder()?;
        let manager = builder.args?.iter().find_map(|arg| arg.term()).and_then(context_of);

        let [starting, managing] = [context_of(builder), manager].map(|context| graph.activations_leading_to(context));
        let around =
            graph.first_way_to(self.call.context).find(|call| call.target.is_some_and(|it| starting.contains(&it)));
        around.filter(|call| call.target.is_some_and(|target| !managing.contains(&target))).copied()
    }

    /// Whether a library call is one on its builder, or gives it to the manager as a runnable.
    fn has_step(&self, machine: &Machine<'a>, term: &'a Term<'a>) -> bool {
        match self.builder() {
            Some(builder) if sets_up_watches(term.root()) => ptr::eq(term.root(), builder),
            _ => handed_object(term).is_some_and(|object| self.is_of(machine, object)),
        }
    }
}

impl<'a> Setup<'a> {
    pub fn repeat(&self, machine: &mut Machine<'a>) {
        self.calls.iter().for_each(|call| _ = machine.repeat(call));
        self.library_calls.iter().for_each(|call| machine.repeat_library_call(call));

        let handed: FxHashSet<_> = machine.record.library_calls.iter().map(|call| call.term.site).collect();
        let is_missing =
            |call: &LibraryCall<'a>| handed_object(call.term).is_some() && !handed.contains(&call.term.site);
        if self.fallback.iter().any(is_missing) {
            self.fallback.iter().for_each(|call| machine.repeat_library_call(call));
        }
    }
}

fn targets(calls: &[Call]) -> BTreeSet<ActivationId> {
    calls.iter().filter_map(|call| call.target).collect()
}

fn is_under<'a>(graph: &CallGraph<'_, 'a>, context: Context<'a>, activations: &BTreeSet<ActivationId>) -> bool {
    graph.first_way_to(context).filter_map(|call| call.target).any(|target| activations.contains(&target))
}
