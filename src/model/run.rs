//! One controller, run by itself from the state in which startup left the component.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::command::{Depth, Flag};
use super::component::Component;
use super::controller::{Controller, Start};
use super::manager::Manager;
use super::reconciler::Reconciler;
use super::startup::Startup;
use crate::program::{At, CallGraph, Conditions, Fact, Machine, Record, Site, Symbol, Value};

pub struct Run<'r, 'a> {
    pub machine: &'r mut Machine<'a>,
    pub component: &'a Component,
    pub flags: &'r [Flag<'a>],
    pub manager: Option<&'r Manager<'a>>,
    /// What the component did before.
    pub startup: &'r Record<'a>,
    pub controller: &'r Controller<'a>,
    pub record: &'r Record<'a>,
    pub graph: CallGraph<'r, 'a>,
    pub conditions: Conditions<'a>,
    pub reconcilers: Vec<Reconciler<'a>>,
    /// The initializer's answer to whether it started.
    pub started: Value<'a>,
    /// The packages of its reconcilers' types.
    own_folders: Vec<&'a str>,
}

impl<'a> Startup<'a> {
    /// Runs a controller and lets `examine` look at what it did. At [`Depth::Wiring`], its setup is all that runs.
    pub fn examine<T>(&mut self, controller: &Controller<'a>, examine: impl FnOnce(&mut Run<'_, 'a>) -> T) -> T {
        let Self { command, record: startup, manager } = self;
        let (component, flags, depth) = (command.component, &command.flags[..], command.depth);
        command.machine.apart(|machine| {
            let started = start(machine, controller);
            if depth == Depth::Whole {
                machine.run_callbacks();
            }
            let record = &machine.take_record();
            let reconcilers = Reconciler::all(machine, record);
            let own_folders =
                reconcilers.iter().filter_map(|found| found.declaration).map(Symbol::folder).unique().collect();
            let (graph, conditions, manager) = (CallGraph::new(record), record.conditions(), manager.as_ref());
            examine(&mut Run {
                machine,
                component,
                flags,
                manager,
                startup,
                controller,
                record,
                graph,
                conditions,
                reconcilers,
                started,
                own_folders,
            })
        })
    }
}

fn start<'a>(machine: &mut Machine<'a>, controller: &Controller<'a>) -> Value<'a> {
    match &controller.start {
        Start::Registered(call) => machine.repeat(call).map_or(Value::UNKNOWN, |results| results.result(0)),
        Start::Unregistered(unregistered) => {
            unregistered.method_calls.iter().for_each(|call| _ = machine.repeat(call));
            unregistered.handovers.iter().for_each(|call| machine.repeat_library_call(call.term));
            Value::UNKNOWN
        }
    }
}

impl<'a> Run<'_, 'a> {
    /// What must be so of the gates and boolean flags for the controller to start.
    pub fn requirements(&self) -> BTreeSet<Fact<'a>> {
        match &self.controller.start {
            Start::Registered(_) => self.started.implies(true).iter().copied().collect(),
            Start::Unregistered(unregistered) => unregistered.facts.clone(),
        }
    }

    /// What must be so, beyond the requirements, for execution to get to `at`.
    pub fn conditions_at(&self, at: At<'a>) -> BTreeSet<Fact<'a>> {
        &self.conditions.at(at.context) - &self.requirements()
    }

    /// Whether code that this controller reaches is its own: in the command, or beside or below its reconcilers.
    pub fn owns(&self, site: Site) -> bool {
        self.component.holds(site) || self.own_folders.iter().any(|folder| site.file.path.is_under(folder))
    }

    /// The last places in its own code on the ways to `at`.
    pub fn own_places_leading_to(&self, at: At<'a>) -> Vec<At<'a>> {
        self.graph.last_places(at, |symbol| self.owns(symbol.site()))
    }

    /// Each declaration whose code runs, in the order first reached.
    pub fn reached(&self) -> impl Iterator<Item = Symbol<'a>> {
        self.record.activations.iter().map(|function| function.symbol).unique()
    }

    pub fn flag(&self, name: &str) -> Option<&Flag<'a>> {
        self.flags.iter().find(|flag| flag.name == name)
    }
}
