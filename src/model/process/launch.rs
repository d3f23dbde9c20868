//! What a component does when it is started with given arguments.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::argument::{Arguments, CommandWord, Entry, Given};
use super::command::Command;
use super::gate_read::UnlistedRead;
use super::manager::is_held_by;
use super::reading::{Reading, Reason, Refusal};
use super::startup::Startup;
use crate::model::controller::{Controller, Start};
use crate::program::{Call, Fact, Guard, Input, Site, Term, Trail, UseKind, library};
use crate::source::Unresolved;

pub struct Launch<'a> {
    pub startup: Startup<'a>,
    pub arguments: Arguments<'a>,
    /// Why the process surely does not start.
    pub refusals: Vec<Refusal<'a>>,
    /// The gates whose values are known.
    pub gates: BTreeMap<&'a str, bool>,
    /// Those of the initializers whose outcome was asked for.
    pub unlisted_reads: Vec<UnlistedRead>,
    pub unresolved: Vec<Unresolved>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Started,
    /// Its initializer declines.
    Skipped,
    /// The dispatcher passes it over.
    Disabled,
}

/// What becomes of one registered controller.
pub struct Outcome<'a> {
    /// `None` when it depends on a value that is not known.
    pub state: Option<State>,
    /// The gates and flags that its initializer consults, where it declines.
    pub consulted: Vec<(Input<'a>, Site<'a>)>,
}

impl<'a> Launch<'a> {
    /// Without any words, flags that have no default are left open: whoever starts it will fill those in.
    pub fn run(mut command: Command<'a>, words: Option<&[CommandWord]>) -> Self {
        let mut reading = Reading::apply(&mut command, words);
        let mut startup = Startup::run(command, |_| true);

        reading.check_logging(&mut startup);
        if reading.refusals.is_empty() {
            reading.reject(rejection(&startup, &reading.arguments));
            reading.unresolved.extend(unevaluated_checks(&startup, &reading.arguments));
        }

        let Reading { arguments, mut refusals, gates, unresolved, .. } = reading;
        refusals.sort_by_key(|refusal| refusal.index);
        Self { startup, arguments, refusals, gates, unlisted_reads: Vec::new(), unresolved }
    }

    pub fn starts(&self) -> bool {
        self.refusals.is_empty()
    }

    /// `controller` is from a startup with any arguments.
    pub fn outcome(&mut self, controller: &Controller<'a>) -> Outcome<'a> {
        let dispatch = self.startup.dispatch.clone();
        let Some(entry) = dispatch.find(controller.name) else { return self.outcome_of_uncalled(controller) };
        self.startup.examine(&entry.controller, |run| {
            self.unlisted_reads.extend(UnlistedRead::all(run.machine, run.component, run.record));
            let state = run
                .started
                .decided()
                .filter(|_| entry.guards.is_empty())
                .map(|started| if started { State::Started } else { State::Skipped });
            let tests = run
                .record
                .uses
                .iter()
                .filter(|found| state != Some(State::Started) && matches!(found.kind, UseKind::Condition(_)));
            let consulted =
                tests.flat_map(|found| found.trail.inputs().iter().map(|input| (*input, found.site))).collect();
            Outcome { state, consulted }
        })
    }

    /// A dispatcher that tests a controller's gates itself passes it over, though the selector chose it.
    fn outcome_of_uncalled(&self, controller: &Controller<'a>) -> Outcome<'a> {
        let disabled = Outcome { state: Some(State::Disabled), consulted: Vec::new() };
        let Start::Registered { facts, .. } = &controller.start else { return disabled };
        let is_unmet = |fact: &&Fact| fact.input.gate().and_then(|gate| self.gates.get(gate)) == Some(&!fact.is_on);
        let consulted = facts.iter().filter(is_unmet).map(|fact| (fact.input, controller.site)).collect_vec();
        match consulted.is_empty() || !self.startup.chooses(controller.name) {
            true => disabled,
            false => Outcome { state: Some(State::Skipped), consulted },
        }
    }

    /// The text of a flag that takes one value: its last mention, or else its default.
    pub fn text_of(&mut self, flag: &str) -> Option<String> {
        let command = &mut self.startup.command;
        let given = self.arguments.of(flag).next_back().map(|given| given.text.clone());
        given.or_else(|| command.flag(flag)?.default(&mut command.machine))
    }

    /// The entries that the arguments give a list flag.
    pub fn entries_of(&self, flag: &str) -> Vec<Entry> {
        self.arguments.of(flag).flat_map(Given::entries).collect()
    }
}

/// The sure failure of a command that never got as far as serving.
fn rejection<'a>(startup: &Startup<'a>, arguments: &Arguments<'a>) -> Option<Refusal<'a>> {
    let serves =
        |term: &Term| ["Start", "Run", "Serve", "Done", "NewManager"].iter().any(|verb| term.name.starts_with(verb));
    let since_start = &startup.record.library_calls[startup.calls_before_run..];
    let error = startup
        .failure
        .filter(|_| startup.record.held.is_empty() && !since_start.iter().any(|call| serves(call.term)))?;
    let site = error.or(since_start.last().map(|call| call.term)).map_or(startup.command.site, |term| term.site);
    let args = error.and_then(|term| term.args).unwrap_or_default();
    let is_just_above = |other: Site| std::ptr::eq(other.file, site.file) && other.line <= site.line;
    let tests = startup
        .record
        .uses
        .iter()
        .filter(|found| matches!(found.kind, UseKind::Condition(_)) && is_just_above(found.site));
    let tested = tests.max_by_key(|found| found.site.line).map_or(&[][..], |found| found.trail.inputs());
    let inputs = args.iter().map(|arg| arg.trail.inputs()).find(|quoted| !quoted.is_empty()).unwrap_or(tested);
    let flags = inputs.iter().filter_map(|input| input.flag()).collect_vec();
    let index = flags.iter().find_map(|flag| arguments.of(flag).next_back()).map(|given| given.index);
    let message = args
        .iter()
        .rev()
        .find(|arg| !arg.trail.has_inputs() && arg.as_text().is_some())
        .and_then(|arg| Some(arg.as_text()?.text));
    Some(Refusal { index, site, reason: Reason::Rejected { flags, message } })
}

/// Where the component may reject a given value, and whether it does is not known.
fn unevaluated_checks<'a>(startup: &Startup<'a>, arguments: &Arguments) -> Vec<Unresolved> {
    let given_flag = |trail: Trail<'a>| {
        trail.inputs().iter().filter_map(|input| input.flag()).find(|flag| arguments.of(flag).any(Given::is_known))
    };
    let by_library = startup.record.uses.iter().filter_map(|found| {
        let UseKind::Argument(term) = found.kind else { return None };
        let judges = ["Is", "Parse", "Compile", "Validate", "Split"].iter().any(|verb| term.name.starts_with(verb))
            && !matches!(term.package, "strings" | "strconv")
            && library::parses_as_address(term).is_none();
        let flag = given_flag(found.trail).filter(|_| judges)?;
        Some((flag, found.site, format!("whether `{}` accepts the value of --{flag} is not known", term.label())))
    });
    let mut checks = by_library.collect_vec();

    // Once there is a manager, an error is no longer about the arguments.
    let manager = startup.manager.map(|manager| manager.site);
    let early = startup.record.library_calls.iter().take_while(|call| Some(call.term.site) != manager);
    let errors = early.filter(|call| library::makes_error(call.term));
    for guard in errors.flat_map(|call| Guard::chain(call.context.guards).take(1)) {
        if let Some(flag) = given_flag(guard.trail).filter(|flag| checks.iter().all(|(other, ..)| other != flag)) {
            checks.push((flag, guard.site, format!("whether the value of --{flag} passes this check is not known")));
        }
    }

    let machine = &startup.command.machine;
    let is_a_check =
        |call: &&Call<'a>| call.callee.term().is_none() && !call.args.iter().any(|arg| is_held_by(machine, *arg));
    for call in startup.record.unknown_calls.iter().filter(is_a_check) {
        let flag = call.args.iter().find_map(|arg| given_flag(machine.carried(machine.pointee(*arg))));
        checks.extend(
            flag.map(|flag| (flag, call.site, format!("what this call makes of the value of --{flag} is not known"))),
        );
    }

    let checks = checks.into_iter().map(|(_, site, what)| Unresolved::new(site.cite(), what));
    checks.chain(startup.record.lapses.iter().cloned()).collect()
}
