//! Which of the registered controllers a launch starts, and why.

use itertools::Itertools;

use super::{
    Consulted, Launch, LaunchState, LaunchedControllers, RegisteredNames, SelectorFlag, StartOutcome, StateCause,
};
use crate::model::controller::run::Run;
use crate::model::controller::{Controller, Start};
use crate::model::process::command::Command;
use crate::model::process::gate_read::UnlistedRead;
use crate::model::process::startup::Startup;
use crate::program::{CallGraph, Input, InputState, Site, UseKind};
use crate::source::Unresolved;
use crate::wording::some_of;

/// All that a component registers with any arguments, and the flags that choose among them.
pub struct Registry<'a> {
    controllers: Vec<Controller<'a>>,
    selectors: Vec<&'a str>,
    /// Why there may be further controllers.
    gaps: Vec<Unresolved>,
}

impl<'a> Registry<'a> {
    /// `None` for a command that has no controllers.
    pub fn read(command: &Command<'a>) -> Option<Self> {
        if !command.component.may_have_controllers(command.machine.names.program) {
            return None;
        }

        let startup = Startup::run(command.rebuilt()?, |_| false);
        let (selectors, gaps) = (startup.dispatch.selectors.clone(), startup.dispatch.gaps.clone());
        let controllers = if startup.expects_registry() { startup.registered() } else { startup.controllers() };
        Some(Self { controllers, selectors, gaps })
    }

    pub fn names(&self) -> RegisteredNames {
        let names = self.controllers.iter().map(|controller| controller.name.to_owned()).collect();
        RegisteredNames { names, is_whole: self.gaps.is_empty() }
    }
}

/// A gate or a flag, and the condition that tests it.
type InputTest<'a> = (Input<'a>, Site<'a>);

impl<'a> Launch<'a> {
    pub(super) fn controllers(
        &mut self,
        registry: &Registry<'a>,
        unresolved: &mut Vec<Unresolved>,
    ) -> LaunchedControllers {
        let selector = self.selector(&registry.selectors);
        let candidates = if self.accepts_arguments() { &registry.controllers[..] } else { &[] };
        let outcomes = candidates.iter().map(|controller| self.outcome(controller, &selector)).collect_vec();

        unresolved.extend(registry.gaps.iter().cloned().chain(undecided(&outcomes)));
        LaunchedControllers { registered: registry.names(), selector, outcomes }
    }

    /// The state comes from running the dispatcher. The selector is read here only to name the cause.
    fn outcome(&mut self, controller: &Controller<'a>, selector: &SelectorFlag) -> StartOutcome {
        let (state, tests) = self.state(controller);
        let mention = selector.entries.iter().find(|entry| entry.name() == controller.name);
        let has_star = selector.first_mention.is_none() || selector.entries.iter().any(|entry| entry.text == "*");

        let (cause, site) = match (state, mention) {
            (None, _) => (StateCause::UnknownValue, None),
            (Some(LaunchState::Skipped), _) => {
                let consulted = tests.iter().map(|(input, _)| self.consulted(*input)).unique().collect();
                (StateCause::Declines(consulted), tests.first().map(|(_, site)| *site))
            }
            (Some(_), Some(entry)) => (StateCause::FirstEntry(entry.text.clone()), None),
            (Some(LaunchState::Started), None) => (StateCause::OnByDefault, None),
            (Some(LaunchState::Disabled), None) if has_star => {
                (StateCause::OffByDefault, self.startup.entry_that_disables(controller.name))
            }
            (Some(LaunchState::Disabled), None) => (StateCause::NotSelected, None),
        };
        StartOutcome { name: controller.name.to_owned(), state, cause, at: site.unwrap_or(controller.site).cite() }
    }

    /// With what its initializer tests, where that may decline.
    fn state(&mut self, controller: &Controller<'a>) -> (Option<LaunchState>, Vec<InputTest<'a>>) {
        if matches!(controller.start, Start::Unregistered(_)) {
            return self.state_of_handed(controller);
        }

        let dispatch = self.startup.dispatch.clone();
        let Some(entry) = dispatch.find(controller.name) else { return self.state_of_uncalled(controller) };

        self.startup.examine(&entry.controller, |run| {
            self.unlisted_reads.extend(UnlistedRead::all(run.machine, run.component, run.record));
            match run.started.decided().filter(|_| entry.guards.is_empty()) {
                Some(true) => (Some(LaunchState::Started), Vec::new()),
                Some(false) => (Some(LaunchState::Skipped), tests_in(run)),
                None => (None, Vec::new()),
            }
        })
    }

    /// Without a registry, a controller starts if it is handed to the manager.
    fn state_of_handed(&self, controller: &Controller<'a>) -> (Option<LaunchState>, Vec<InputTest<'a>>) {
        let Some(handover) = self.startup.handovers.iter().find(|handover| handover.name == controller.name) else {
            let Start::Unregistered(found) = &controller.start else { return (None, Vec::new()) };
            let flags = found.deciding_flags.iter().map(|flag| Input::Flag(flag));
            let inputs = found.needs.iter().map(|need| need.input).chain(flags);
            return (Some(LaunchState::Skipped), inputs.map(|input| (input, controller.site)).collect());
        };

        let graph = CallGraph::new(&self.startup.record);
        let is_sure = graph.guards_of(handover.call.context).all(|guard| guard.is_precondition);
        (is_sure.then_some(LaunchState::Started), Vec::new())
    }

    /// A dispatcher that tests a controller's gates itself passes it over, though the selector chose it.
    fn state_of_uncalled(&self, controller: &Controller<'a>) -> (Option<LaunchState>, Vec<InputTest<'a>>) {
        let unmet = match &controller.start {
            Start::Registered { needs, .. } => needs.iter().filter(|fact| self.contradicts(fact)).collect(),
            _ => Vec::new(),
        };
        if unmet.is_empty() || !self.startup.chooses(controller.name) {
            return (Some(LaunchState::Disabled), Vec::new());
        }

        (Some(LaunchState::Skipped), unmet.iter().map(|fact| (fact.input, controller.site)).collect())
    }

    fn contradicts(&self, fact: &InputState) -> bool {
        fact.input.gate().and_then(|gate| self.reading.gates.get(gate)) == Some(&!fact.is_on)
    }

    fn consulted(&self, input: Input) -> Consulted {
        match input {
            Input::Gate(name) => {
                Consulted::Gate { name: name.to_owned(), is_on: self.reading.gates.get(name).copied() }
            }
            Input::Flag(name) => Consulted::Flag(name.to_owned()),
        }
    }
}

fn tests_in<'a>(run: &Run<'_, 'a>) -> Vec<InputTest<'a>> {
    let conditions = run.record.uses.iter().filter(|found| matches!(found.kind, UseKind::Condition(_)));
    conditions.flat_map(|found| found.trail.inputs().iter().map(|input| (*input, found.site))).collect()
}

fn undecided(outcomes: &[StartOutcome]) -> Option<Unresolved> {
    let undecided = outcomes.iter().filter(|outcome| outcome.state.is_none()).collect_vec();
    let at = undecided.first()?.at.clone();

    let names = some_of(undecided.iter().map(|outcome| format!("`{}`", outcome.name)), 3);
    let verb = if undecided.len() == 1 { "starts" } else { "start" };
    Some(Unresolved::new(at, format!("whether {names} {verb} depends on a value that is not known")))
}
