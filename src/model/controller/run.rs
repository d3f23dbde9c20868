//! One controller, run by itself from the state in which startup left the component.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ptr;

use bumpalo::Bump;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::reconciler::Reconciler;
use super::{Controller, Start};
use crate::model::process::command::Depth;
use crate::model::process::component::Component;
use crate::model::process::dispatch::Dispatch;
use crate::model::process::flag::Flag;
use crate::model::process::manager::{Manager, Setting};
use crate::model::process::startup::Startup;
use crate::program::library::manager::{handed_object, parts_of_watches, sets_up_watches};
use crate::program::{
    ActivationId, At, Call, CallGraph, Conditions, InputState, Machine, Record, Shape, Site, Symbol, Term, Value,
    library,
};
use crate::source::Unresolved;

pub struct Run<'r, 'a> {
    pub machine: &'r mut Machine<'a>,
    pub component: &'a Component,
    pub flags: &'r [Flag<'a>],
    pub manager: Option<&'r Manager<'a>>,
    /// What the component did before.
    pub startup: &'r Record<'a>,
    pub dispatch: &'r Dispatch<'a>,
    /// Where `main` executes the command.
    pub command_site: Site<'a>,
    pub controller: &'r Controller<'a>,
    pub record: &'r Record<'a>,
    pub graph: CallGraph<'r, 'a>,
    pub conditions: Conditions<'a>,
    pub reconcilers: Vec<Reconciler<'a>>,
    /// The initializer's answer to whether it started.
    pub started: Value<'a>,
    /// The packages of its reconcilers' types.
    own_folders: Vec<&'a str>,
    called_directly: FxHashSet<Symbol<'a>>,
    pub(super) validators: OnceCell<FxHashSet<ActivationId>>,
}

impl<'a> Startup<'a> {
    /// Runs a controller and lets `examine` look at what it did. At [`Depth::Wiring`], its setup is all that runs.
    pub fn examine<T>(&mut self, controller: &Controller<'a>, examine: impl FnOnce(&mut Run<'_, 'a>) -> T) -> T {
        let Self { command, record: startup, manager, dispatch, .. } = self;
        let (component, flags, depth, command_site) =
            (command.component, &command.flags[..], command.depth, command.site);
        let is_process = matches!(controller.start, Start::Process);

        command.machine.isolated(|machine| {
            let said = start(machine, controller, startup);
            if depth == Depth::Whole {
                let left_out = if is_process { calls_of_controllers(machine) } else { FxHashSet::default() };
                machine.run_callbacks(|term| !left_out.contains(&ptr::from_ref(term)));
            }

            let record = &machine.take_record();
            let conditions = record.conditions();
            let reconcilers = match &controller.start {
                Start::Process => Reconciler::set_up_since(machine, record, startup),
                Start::Unregistered(found) => Reconciler::all(machine, record, found.setup.builder),
                Start::Registered { .. } => Reconciler::all(machine, record, None),
            };
            let own_types = reconcilers.iter().filter_map(|reconciler| reconciler.declaration);

            let mut run = Run {
                started: said.unwrap_or_else(|| has_started(machine.arena, record, &conditions, &reconcilers)),
                own_folders: own_types.map(Symbol::folder).unique().collect(),
                machine,
                component,
                flags,
                manager: manager.as_ref(),
                startup,
                dispatch,
                command_site,
                controller,
                record,
                graph: CallGraph::new(record),
                conditions,
                reconcilers,
                called_directly: FxHashSet::default(),
                validators: OnceCell::new(),
            };

            let own_calls = record.calls.iter().filter(|call| run.owns(call.site));
            run.called_directly = own_calls.filter_map(|call| Some(call.callee.function()?.symbol)).collect();
            examine(&mut run)
        })
    }
}

/// The recorded library calls whose callbacks are run with some controller, and not with the process.
fn calls_of_controllers<'a>(machine: &Machine<'a>) -> FxHashSet<*const Term<'a>> {
    let recorded = machine.record.library_calls.iter().map(|call| call.term);
    let steps = recorded.filter(|term| hands_over_a_controller(term) || sets_up_watches(term.root()));

    let mut all = parts_of_watches(machine.arena, steps.clone());
    all.extend(steps.map(ptr::from_ref));
    all
}

/// One of the module's objects that the command hands to the manager is a controller of its own.
fn hands_over_a_controller<'a>(term: &'a Term<'a>) -> bool {
    handed_object(term).is_some_and(|object| object.function().is_none() && object.term().is_none())
}

/// Gives what an initializer says of whether it started, if it has such a result.
fn start<'a>(machine: &mut Machine<'a>, controller: &Controller<'a>, startup: &Record<'a>) -> Option<Value<'a>> {
    match &controller.start {
        Start::Process => machine.record = startup.clone(),
        Start::Registered { call, .. } => return initialize(machine, call),
        Start::Unregistered(unregistered) => unregistered.setup.repeat(machine),
    }
    None
}

fn initialize<'a>(machine: &mut Machine<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let started = says_it_started(machine, call);
    if started.is_some_and(|started| started.decided().is_some()) {
        return started;
    }

    let known = started.map_or(&[][..], |started| started.implies(true));
    let needed = machine.gates_needed(known, |machine| match says_it_started(machine, call) {
        Some(started) => started.decided() == Some(false),
        None => machine.record.library_calls.iter().all(|call| library::only_reads(call.term)),
    });
    if needed.is_empty() { started } else { Some(Value::test(machine.arena, &[known, &needed].concat(), &[])) }
}

fn says_it_started<'a>(machine: &mut Machine<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let results = machine.repeat(call).unwrap_or(Value::UNKNOWN);
    let mut types = call.callee.function()?.result_types();
    Some(results.result(types.position(|ty| machine.names.is_predeclared(ty, "bool"))?))
}

/// For an initializer that does not say: it started if it handed something to the manager, and declined if it did
/// nothing at all.
fn has_started<'a>(
    arena: &'a Bump,
    record: &Record<'a>,
    conditions: &Conditions<'a>,
    reconcilers: &[Reconciler<'a>],
) -> Value<'a> {
    let needs = reconcilers.iter().map(|reconciler| conditions.at(reconciler.at.context)).reduce(|a, b| &a & &b);
    match needs {
        Some(needs) if needs.is_empty() => Value::new(Shape::Bool(true)),
        Some(needs) => Value::test(arena, &Vec::from_iter(needs), &[]),
        None => {
            let acts = record.library_calls.iter().any(|call| !library::only_reads(call.term));
            Value::new(Shape::Bool(acts || !record.goroutines.is_empty()))
        }
    }
}

impl<'a> Run<'_, 'a> {
    pub fn is_process(&self) -> bool {
        matches!(self.controller.start, Start::Process)
    }

    /// What must be so of the gates and boolean flags for the controller to start.
    pub fn requirements(&self) -> BTreeSet<InputState<'a>> {
        match &self.controller.start {
            Start::Registered { needs, .. } => self.started.implies(true).iter().chain(needs).copied().collect(),
            Start::Unregistered(unregistered) => unregistered.needs.clone(),
            Start::Process => BTreeSet::new(),
        }
    }

    /// What must be so, beyond the requirements, for execution to get to `at`.
    pub fn conditions_at(&self, at: At<'a>) -> BTreeSet<InputState<'a>> {
        &self.conditions.at(at.context) - &self.requirements()
    }

    /// Whether code that this controller reaches is its own: in the command, or beside or below its reconcilers.
    pub fn owns(&self, site: Site) -> bool {
        self.component.holds(site) || self.own_folders().any(|folder| site.file.path.is_under(folder))
    }

    pub fn own_folders(&self) -> impl Iterator<Item = &str> {
        let command = self.component.has_own_subfolders().then_some(self.component.folder.as_str());
        command.into_iter().chain(self.own_folders.iter().copied())
    }

    /// What a file of end-to-end specs for it may be called.
    pub fn names_for_specs(&self) -> Vec<&'a str> {
        let kinds = self.reconcilers.iter().filter_map(|reconciler| Some(reconciler.primary_kind()?.name));
        let packages = self.reconcilers.iter().filter_map(|reconciler| reconciler.declaration?.unit.package.name());
        kinds.chain(packages).chain([self.controller.name]).collect()
    }

    /// The last places in its own code on the ways to `at`.
    pub fn own_places_leading_to(&self, at: At<'a>) -> Vec<At<'a>> {
        self.graph.last_places(at, |symbol| self.owns(symbol.site()))
    }

    /// Whether its own code calls this shared function, or hands it to a library.
    pub fn calls_directly(&self, function: Symbol<'a>) -> bool {
        self.called_directly.contains(&function)
    }

    /// Whether `at` is in its own code, or in a function that it calls directly.
    pub fn is_near(&self, at: At<'a>) -> bool {
        self.owns(at.site) || self.record.symbol(at.context).is_some_and(|symbol| self.calls_directly(symbol))
    }

    /// The manager's options that a flag or gate sets and that bear on its reconcilers.
    pub fn settings(&mut self) -> Vec<Setting<'a>> {
        let pairs = self.manager.into_iter().cartesian_product(&self.reconcilers);
        pairs.flat_map(|(manager, reconciler)| manager.settings(self.machine, reconciler)).collect()
    }

    /// The library calls of the whole process, as far as this controller goes.
    pub fn library_calls_since_start(&self) -> impl Iterator<Item = &'a Term<'a>> {
        let recorded = self.startup.library_calls.iter().chain(&self.record.library_calls).map(|call| call.term);
        self.machine.library.calls_before_main.iter().copied().chain(recorded)
    }

    pub fn unresolved(&self) -> impl Iterator<Item = Unresolved> {
        self.record.unresolved.iter().map(|(_, found)| found.clone())
    }

    /// Each declaration whose code runs, in the order first reached.
    pub fn reached(&self) -> impl Iterator<Item = Symbol<'a>> {
        self.record.activations.iter().map(|function| function.symbol).unique()
    }

    pub fn flag(&self, name: &str) -> Option<&Flag<'a>> {
        self.flags.iter().find(|flag| flag.name == name)
    }
}
