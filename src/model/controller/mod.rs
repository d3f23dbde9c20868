//! The controllers of a component: those in its registry, and those that start outside it.

pub mod condition;
mod default;
pub mod event;
pub mod handover;
pub mod metric;
pub mod reconciler;
pub mod run;
mod validation;
pub mod wake;
pub mod watch;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::process::startup::{CONTROLLER_LIMIT, Startup};
use crate::program::{Call, CallGraph, Conditions, Context, Function, Guard, Input, InputState, Site, Symbol, Value};
pub use default::ByDefault;
use handover::Setup;

#[derive(Clone)]
pub struct Controller<'a> {
    /// Its key in the registry, or else the name of its [`Handover`](handover::Handover).
    pub name: &'a str,
    /// Where it enters the registry, or where the command starts it.
    pub site: Site<'a>,
    pub start: Start<'a>,
}

#[derive(Clone)]
pub enum Start<'a> {
    Registered {
        /// The dispatcher's call of its initializer.
        call: Call<'a>,
        /// What is called, or the function inside it if it is only a wrapper.
        initializer: &'a Function<'a>,
        /// What must be so for the dispatcher to make it.
        needs: BTreeSet<InputState<'a>>,
    },
    Unregistered(Unregistered<'a>),
    /// Not a controller: all else that the process does.
    Process,
}

/// An object that the command hands to the manager itself.
#[derive(Clone)]
pub struct Unregistered<'a> {
    pub declaration: Symbol<'a>,
    pub setup: Setup<'a>,
    /// What must be so for it to start.
    pub needs: BTreeSet<InputState<'a>>,
    /// Flags that are not booleans and decide whether it starts.
    pub deciding_flags: Vec<&'a str>,
}

impl<'a> Controller<'a> {
    pub fn initializer(&self) -> Option<&'a Function<'a>> {
        if let Start::Registered { initializer, .. } = self.start { Some(initializer) } else { None }
    }
}

impl<'a> Startup<'a> {
    /// The registry's controllers, by name.
    pub fn registered(&self) -> Vec<Controller<'a>> {
        self.dispatch.entries.iter().map(|entry| entry.controller.clone()).collect()
    }

    /// False where it is usual for controllers to be handed straight to the manager.
    pub fn expects_registry(&self) -> bool {
        self.command.component.profile.found.is_none() || !self.dispatch.entries.is_empty()
    }

    pub fn process(&self) -> Controller<'a> {
        Controller { name: "", site: self.command.site, start: Start::Process }
    }

    /// The registered controllers, then the others.
    pub fn controllers(&self) -> Vec<Controller<'a>> {
        [self.registered(), self.unregistered()].concat()
    }

    pub fn unregistered(&self) -> Vec<Controller<'a>> {
        let (graph, conditions) = (CallGraph::new(&self.record), self.record.conditions());

        let mut controllers = Vec::new();
        for handover in self.handovers.iter().take(CONTROLLER_LIMIT) {
            let (first, declaration) = (handover.call, handover.declaration);
            let in_command = graph.last_places(first.at(), |symbol| self.command.component.holds(symbol.site()));
            let at = in_command.first().copied().unwrap_or(first.at());

            let (needs, deciding_flags) = match self.command.component.profile.found {
                Some(_) => needs_on_every_way(&graph, &conditions, &handover.contexts),
                None => self.needs_in_command(&graph, conditions.at(at.context), at.context, declaration),
            };
            let setup = handover.setup(&self.command.machine, &self.record, &graph, &self.handovers);
            let unregistered = Unregistered { declaration, setup, needs, deciding_flags };
            controllers.push(Controller {
                name: handover.name,
                site: at.site,
                start: Start::Unregistered(unregistered),
            });
        }
        controllers
    }

    /// Trying a gate takes a whole startup, which is quick only where a registry holds most controllers back.
    fn needs_in_command(
        &self,
        graph: &CallGraph<'_, 'a>,
        mut needs: BTreeSet<InputState<'a>>,
        context: Context<'a>,
        declaration: Symbol<'a>,
    ) -> Needs<'a> {
        // A condition that shows no flag or gate may still stand for one, as the length of a list can.
        if graph.guards_of(context).any(|guard| !guard.is_precondition && !guard.trail.has_inputs()) {
            needs.extend(self.gates_needed_by(declaration));
        }
        (needs, flags_tested_by(Guard::chain(context.guards).filter(|guard| guard.implied.is_empty())))
    }

    /// What must be so of the gates for the command to start a controller of this type, found by trying each both ways.
    fn gates_needed_by(&self, declaration: Symbol<'a>) -> Vec<InputState<'a>> {
        let mut needed = Vec::new();
        for gate in self.record.gates_to_try() {
            let [if_off, if_on] = [false, true].map(|is_on| self.starts_with_gate(declaration, gate, is_on));
            if if_off != if_on {
                needed.push(InputState { input: Input::Gate(gate), is_on: if_on });
            }
        }
        needed
    }

    fn starts_with_gate(&self, declaration: Symbol<'a>, gate: &'a str, is_on: bool) -> bool {
        let Some(mut command) = self.command.rebuilt() else { return true };
        command.machine.library.gate_values.insert(gate, is_on);

        Startup::run(command, |_| false).handovers.iter().any(|handover| handover.declaration == declaration)
    }

    /// Whether the dispatcher would call this controller with the flags as they are, were the gates right for it.
    pub fn chooses(&self, name: &str) -> bool {
        let Some(mut command) = self.command.rebuilt() else { return false };
        let machine = &self.command.machine;
        for flag in command.flags.clone() {
            let given =
                self.command.flag(flag.name).and_then(|same| same.places().pop()).map(|place| machine.read(place));
            let is_plain =
                |value: &Value| value.as_text().is_some() || value.as_items().is_some_and(|items| !items.is_empty());
            flag.set(&mut command.machine, given.filter(is_plain));
        }
        Startup::run(command, |_| true).dispatch.find(name).is_some()
    }

    /// Where `name` was put in a set that the dispatcher then asked about it.
    pub fn entry_that_disables(&self, name: &str) -> Option<Site<'a>> {
        let lookups = self.record.library_calls.iter().filter(|call| call.term.name == "Has");
        let sets = lookups.filter(|call| call.term.arg(0).as_str() == Some(name)).filter_map(|call| call.term.receiver);
        let mut entries = sets.flat_map(|set| self.command.machine.items(set));
        entries.find(|entry| entry.key.and_then(|key| key.as_str()) == Some(name)).map(|entry| entry.site)
    }
}

/// What must be so for a controller to start, and the flags that are not booleans and decide it.
type Needs<'a> = (BTreeSet<InputState<'a>>, Vec<&'a str>);

fn needs_on_every_way<'a>(graph: &CallGraph<'_, 'a>, conditions: &Conditions<'a>, ways: &[Context<'a>]) -> Needs<'a> {
    let needs = ways.iter().map(|context| conditions.at(*context)).reduce(|a, b| &a & &b).unwrap_or_default();
    let guards = ways.first().into_iter().flat_map(|context| graph.guards_of(*context));
    (needs, flags_tested_by(guards.filter(|guard| guard.implied.is_empty() && !guard.is_precondition)))
}

fn flags_tested_by<'a>(guards: impl Iterator<Item = &'a Guard<'a>>) -> Vec<&'a str> {
    guards.flat_map(|guard| guard.trail.inputs()).filter_map(|input| Input::flag(*input)).unique().collect()
}
