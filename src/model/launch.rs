//! What a component does when it is started with given arguments.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::argument::{self, Arguments, Fault, Given, Unparsable, has_placeholder};
use super::command::Command;
use super::controller::{Controller, Start};
use super::flag::{Flag, GATES};
use super::gate::GateSet;
use super::startup::Startup;
use crate::program::{CallGraph, Context, Guard, Input, Shape, Site, Term, Use, UseKind, Value};
use crate::source::Unresolved;

pub struct Launch<'a> {
    pub startup: Startup<'a>,
    pub arguments: Arguments<'a>,
    /// Why the process surely does not start.
    pub refusals: Vec<Refusal<'a>>,
    /// The gates whose values are known.
    pub gates: BTreeMap<&'a str, bool>,
    pub unresolved: Vec<Unresolved>,
}

pub struct Refusal<'a> {
    /// The index of the word at fault.
    pub index: Option<usize>,
    pub site: Site<'a>,
    pub reason: Reason<'a>,
}

pub enum Reason<'a> {
    Syntax(Fault),
    Positional,
    Unparsable {
        flag: &'a str,
        type_name: &'a str,
        text: String,
    },
    UnknownGate {
        name: String,
        known: Vec<&'a str>,
    },
    LockedGate(&'a str),
    /// The component's own code returns this error or exits.
    Rejected {
        flags: Vec<&'a str>,
        message: Option<&'a str>,
    },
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
    pub fn run(mut command: Command<'a>, words: Option<&[&str]>) -> Self {
        let arguments = Arguments::parse(&mut command, words.unwrap_or_default());
        let mut reading = Reading { unresolved: command.unknown_flags(), command, refusals: Vec::new() };
        let mut arguments = reading.check_syntax(arguments, words.unwrap_or_default());
        arguments.given.sort_by_key(|given| given.index);
        let mut gates = BTreeMap::new();
        for flag in reading.command.flags.clone() {
            let mentions = arguments.of(flag.name).collect_vec();
            if let Some(set) = GateSet::behind(&mut reading.command.machine, &flag) {
                gates = reading.set_gates(&set, &mentions);
            } else if !mentions.is_empty() {
                reading.set(&flag, &mentions);
            } else if !flag.is_from_library() {
                let machine = &mut reading.command.machine;
                let is_open = words.is_none() && flag.default(machine).is_some_and(|default| default.is_empty());
                let current = flag.places().first().map(|place| machine.read(*place));
                flag.set(machine, current.filter(|_| !is_open));
            }
        }
        let Reading { mut command, mut refusals, mut unresolved } = reading;
        command.machine.library.gate_values = gates.iter().map(|(name, is_on)| (*name, *is_on)).collect();
        let startup = Startup::run(command, |_| true);
        if refusals.is_empty() {
            refusals.extend(rejection(&startup, &arguments));
            unresolved.extend(unevaluated_checks(&startup, &arguments));
        }
        refusals.sort_by_key(|refusal| refusal.index);
        Self { startup, arguments, refusals, gates, unresolved }
    }

    pub fn starts(&self) -> bool {
        self.refusals.is_empty()
    }

    pub fn outcome(&mut self, name: &str) -> Outcome<'a> {
        let Some(controller) = self.startup.registered().0.into_iter().find(|controller| controller.name == name)
        else {
            return Outcome { state: Some(State::Disabled), consulted: Vec::new() };
        };
        let is_open = |controller: &Controller<'a>| match &controller.start {
            Start::Registered(call) => Guard::chain(call.context.guards).any(|guard| guard.trail.has_inputs()),
            _ => false,
        };
        self.startup.examine(&controller, |run| {
            let state = run
                .started
                .decided()
                .filter(|_| !is_open(&controller))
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

    /// The text of a flag that takes one value: its last mention, or else its default.
    pub fn text_of(&mut self, flag: &str) -> Option<String> {
        let command = &mut self.startup.command;
        let given = self.arguments.of(flag).next_back().map(|given| given.text.clone());
        given.or_else(|| command.flag(flag)?.default(&mut command.machine))
    }

    /// The entries that the arguments give a list flag, each with the index of its word.
    pub fn entries_of(&self, flag: &str) -> Vec<(usize, String)> {
        let entries = |given: &Given| {
            argument::csv(&given.text).unwrap_or_default().into_iter().map(|entry| (given.index, entry)).collect_vec()
        };
        self.arguments.of(flag).flat_map(entries).collect()
    }
}

/// The arguments, on their way into the command's variables.
struct Reading<'a> {
    command: Command<'a>,
    refusals: Vec<Refusal<'a>>,
    unresolved: Vec<Unresolved>,
}

impl<'a> Reading<'a> {
    fn refuse(&mut self, index: usize, site: Site<'a>, reason: Reason<'a>) {
        self.refusals.push(Refusal { index: Some(index), site, reason });
    }

    fn check_syntax(&mut self, mut arguments: Arguments<'a>, words: &[&str]) -> Arguments<'a> {
        let (site, has_all_flags) = (self.command.site, self.unresolved.is_empty());
        for (index, fault) in arguments.faults.drain(..) {
            match fault {
                Fault::UnknownFlag(name) if !has_all_flags || has_placeholder(&name) => {
                    self.unresolved
                        .push(Unresolved::new(site.cite(), format!("whether `{name}` is a flag is not known")));
                }
                fault => self.refuse(index, site, Reason::Syntax(fault)),
            }
        }
        let plain = arguments
            .positional
            .iter()
            .copied()
            .filter(|&index| !words[index].is_empty() && !has_placeholder(words[index]));
        if let Some(index) = plain.min().filter(|&index| self.refuses_positional(words[index])) {
            self.refuse(index, site, Reason::Positional);
        }
        arguments
    }

    /// Without an `Args` check, cobra takes a word for a subcommand if there are any, and either way nothing starts.
    fn refuses_positional(&mut self, word: &str) -> bool {
        let Command { machine, value, site, .. } = &mut self.command;
        let Some(check) = machine.pointee(*value).field("Args") else {
            return machine.record.library_calls.iter().any(|call| call.term.name == "AddCommand");
        };
        let words =
            Value::list(machine.arena, [Value::text(machine.arena, machine.arena.alloc_str(word), *site)], *site);
        let verdict = machine.apart(|machine| machine.invoke(*site, check, &[*value, words]));
        verdict.is_none_or(|error| {
            matches!(error.shape, Shape::Failure(_)) || error.term().is_some_and(|term| term.name == "NoArgs")
        })
    }

    /// The last mention counts, but those of a list add up.
    fn set(&mut self, flag: &Flag<'a>, mentions: &[&Given<'a>]) {
        let type_name = flag.type_name(&mut self.command.machine).unwrap_or_default();
        let mut values = Vec::new();
        for given in mentions {
            let parsed = argument::value(&self.command.machine, type_name, &given.text, flag.site());
            match parsed {
                _ if has_placeholder(&given.text) => values.push(None),
                Ok(value) => values.push(value),
                Err(Unparsable) => self.refuse(
                    given.index,
                    flag.site(),
                    Reason::Unparsable { flag: flag.name, type_name, text: given.text.clone() },
                ),
            }
        }
        let machine = &mut self.command.machine;
        let is_list = type_name.ends_with("Slice") || type_name.ends_with("Array");
        let value = values
            .into_iter()
            .reduce(|earlier, later| if is_list { Some(machine.append(earlier?, later?)) } else { later });
        flag.set(machine, value.flatten());
    }

    /// As `featuregate` sets them: a gate's own mention wins over `AllAlpha` and `AllBeta`, wherever it stands.
    fn set_gates(&mut self, set: &GateSet<'a>, mentions: &[&Given<'a>]) -> BTreeMap<&'a str, bool> {
        let mut given = BTreeMap::new();
        let entries = mentions.iter().flat_map(|mention| mention.text.split(',').map(move |entry| (*mention, entry)));
        for (Given { index, flag, .. }, entry) in entries.filter(|(_, entry)| !entry.is_empty()) {
            let (name, value) = entry.split_once('=').map_or((entry, ""), |(name, value)| (name.trim(), value.trim()));
            let gate = set.gates.iter().find(|gate| gate.name == name);
            match (argument::boolean(value), gate) {
                _ if has_placeholder(name) => return BTreeMap::new(),
                _ if has_placeholder(value) => _ = given.insert(name, None),
                (None, _) => self.refuse(
                    *index,
                    flag.site(),
                    Reason::Unparsable { flag: flag.name, type_name: GATES, text: entry.to_owned() },
                ),
                (is_on, Some(gate)) if gate.is_locked && is_on != gate.default => {
                    self.refuse(*index, gate.site, Reason::LockedGate(gate.name))
                }
                (is_on, _) if gate.is_some() || matches!(name, "AllAlpha" | "AllBeta") => _ = given.insert(name, is_on),
                _ if set.is_whole => {
                    let known = set.gates.iter().map(|gate| gate.name).collect();
                    self.refuse(*index, flag.site(), Reason::UnknownGate { name: name.to_owned(), known });
                }
                _ => self.unresolved.push(Unresolved::new(
                    flag.site().cite(),
                    format!("whether a library defines the gate `{name}` is not known"),
                )),
            }
        }
        let value = |gate: &super::gate::Gate<'a>| {
            let by_stage = || given.get(format!("All{}", gate.stage?).as_str());
            Some((gate.name, (*given.get(gate.name).or_else(by_stage).unwrap_or(&gate.default))?))
        };
        set.gates.iter().filter_map(value).collect()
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

/// Where the component's validation hands a given value to a library, which may reject it.
fn unevaluated_checks<'a>(startup: &Startup<'a>, arguments: &Arguments) -> Vec<Unresolved> {
    let graph = CallGraph::new(&startup.record);
    let check = |found: &Use<'a>| {
        let UseKind::Argument(term) = found.kind else { return None };
        let is_given = |flag: &&str| arguments.of(flag).any(|given| !has_placeholder(&given.text));
        let flag = found.trail.inputs().iter().filter_map(|input| input.flag()).find(is_given)?;
        let judges = ["Is", "Parse", "Compile", "Validate", "Split"].iter().any(|verb| term.name.starts_with(verb))
            && term.package != "strings";
        let what = format!("whether `{}` accepts the value of --{flag} is not known", term.label());
        (judges && is_validation(&graph, found.context)).then(|| Unresolved::new(found.site.cite(), what))
    };
    startup.record.uses.iter().filter_map(check).collect()
}

/// Whether `context` is reached through a function that validates options.
pub fn is_validation<'a>(graph: &CallGraph<'_, 'a>, context: Context<'a>) -> bool {
    let mut callers = graph.first_way_to(context).filter_map(|call| call.callee.function());
    callers.any(|function| function.symbol.name().to_lowercase().starts_with("validate"))
}
