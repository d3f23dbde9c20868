//! The arguments, on their way into a command's variables and gates.

mod arguments;
mod gates;
mod logging;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::argument::value::{self, Parsed};
use super::argument::{CommandWord, SyntaxFault};
use super::command::Command;
use super::flag::Flag;
use super::gate::GateSet;
use super::launch::{Refusal, RefusalReason};
use crate::program::{Machine, Shape, Site, Value};
use crate::source::Unresolved;
pub use arguments::{FlagArgument, GivenArguments};

pub struct Reading<'a> {
    pub arguments: GivenArguments<'a>,
    /// Why the process surely does not start.
    pub refusals: Vec<Refusal>,
    /// The gates whose values are known.
    pub gates: BTreeMap<&'a str, bool>,
    pub unresolved: Vec<Unresolved>,
    /// The gates that a flag sets.
    gate_set: Option<GateSet<'a>>,
    /// The index of the last word that may turn out to be any flag.
    last_open_word: Option<usize>,
}

impl<'a> Reading<'a> {
    /// Without any words, flags that have no default are left open: whoever starts it will fill those in.
    pub fn apply(command: &mut Command<'a>, words: Option<&[CommandWord]>) -> Self {
        let mut reading = Self {
            arguments: GivenArguments::parse(command, words.unwrap_or_default()),
            refusals: Vec::new(),
            gates: BTreeMap::new(),
            unresolved: command.unknown_flags(),
            gate_set: None,
            last_open_word: None,
        };
        reading.check_flags(command, words.unwrap_or_default());
        reading.check_positional(command, words.unwrap_or_default());

        let Command { machine, flags, .. } = command;
        for flag in flags.iter() {
            let mentions = reading.arguments.mentions_of(flag.name).cloned().collect_vec();
            if let Some(set) = GateSet::behind(machine, flag) {
                reading.set_gates(set, &mentions);
            } else if !mentions.is_empty() {
                reading.set(machine, flag, &mentions);
            } else if !flag.is_from_library() {
                let is_open = words.is_none() && flag.default(machine).is_some_and(|default| default.is_empty());
                let current = flag.places().first().map(|place| machine.read(*place));
                flag.set(machine, current.filter(|_| !is_open));
            }
        }

        machine.library.gate_values = reading.gates.iter().map(|(name, is_on)| (*name, *is_on)).collect();
        reading
    }

    /// Adds what validation rejects, unless a word that is not known may give the flag another value.
    pub fn reject(&mut self, rejections: impl IntoIterator<Item = Refusal>) {
        for rejection in rejections {
            if self.last_open_word > rejection.index {
                let what = "this check fails, unless an argument that is not known sets what it tests";
                self.unresolved.push(Unresolved::new(rejection.at, what));
            } else {
                self.refusals.push(rejection);
            }
        }
    }

    fn refuse(&mut self, index: usize, site: Site<'a>, reason: RefusalReason) {
        self.refusals.push(Refusal { index: Some(index), at: site.cite(), reason });
    }

    fn note(&mut self, site: Site, what: String) {
        self.unresolved.push(Unresolved::new(site.cite(), what));
    }

    fn check_flags(&mut self, command: &Command<'a>, words: &[CommandWord]) {
        let (site, has_all_flags) = (command.site, self.unresolved.is_empty());
        for (index, fault) in std::mem::take(&mut self.arguments.faults) {
            match fault {
                SyntaxFault::UnknownFlag(_) if words[index].may_be_any_flag() => self.leave_open(site, index, words),
                SyntaxFault::UnknownFlag(flag) if has_all_flags => {
                    let known = command.flags.iter().map(|flag| flag.name.to_owned()).collect();
                    self.refuse(index, site, RefusalReason::UnknownFlag { flag, known });
                }
                SyntaxFault::UnknownFlag(flag) => self.note(site, format!("whether `{flag}` is a flag is not known")),
                fault => self.refuse(index, site, RefusalReason::Syntax(fault)),
            }
        }
    }

    fn check_positional(&mut self, command: &mut Command<'a>, words: &[CommandWord]) {
        let site = command.site;
        let mut plain = Vec::new();
        for index in self.arguments.positional.clone().into_iter().skip(command.subcommand.len()) {
            let may_be_its_value = index > 0 && self.last_open_word == Some(index - 1);
            if words[index].may_be_any_flag() {
                self.leave_open(site, index, words);
            } else if !may_be_its_value {
                plain.push(index);
            }
        }

        if let Some(index) = plain.into_iter().find(|&index| self.refuses_positional(command, index, words[index].text))
        {
            self.refuse(index, site, RefusalReason::Positional);
        }
    }

    fn leave_open(&mut self, site: Site, index: usize, words: &[CommandWord]) {
        self.last_open_word = self.last_open_word.max(Some(index));
        let text = words[index].text;
        self.note(
            site,
            format!("the argument `{text}` is not known and may be any flag; the answer is for the others"),
        );
    }

    /// Without an `Args` check, cobra takes a word for a subcommand if there are any, and either way nothing starts.
    fn refuses_positional(&self, command: &mut Command<'a>, index: usize, word: &str) -> bool {
        if command.paused.is_some() {
            return false;
        }

        let Command { machine, value, site, subcommand, .. } = command;
        let Some(check) = machine.pointee(*value).field("Args") else {
            let is_looked_up = !matches!(word, "" | "-") && self.arguments.end_of_flags.is_none_or(|end| index < end);
            return is_looked_up
                && subcommand.is_empty()
                && machine.record.library_calls.iter().any(|call| call.term.name == "AddCommand");
        };

        let words =
            Value::list(machine.arena, [Value::text(machine.arena, machine.arena.alloc_str(word), *site)], *site);
        let verdict = machine.isolated(|machine| machine.invoke(*site, check, &[*value, words]));
        verdict.is_none_or(|error| {
            matches!(error.shape, Shape::Failure(_)) || error.term().is_some_and(|term| term.name == "NoArgs")
        })
    }

    /// The last mention counts, but those of a list add up.
    fn set(&mut self, machine: &mut Machine<'a>, flag: &Flag<'a>, mentions: &[FlagArgument<'a>]) {
        let type_name = flag.type_name(machine).unwrap_or_default();
        let mut values = Vec::new();
        for given in mentions {
            let parsed =
                if given.is_known() { value::parse(machine, flag, &given.text) } else { Parsed::Accepted(None) };
            let (name, text) = (flag.name, given.text.clone());
            match parsed {
                Parsed::Accepted(value) => values.push(value),
                Parsed::Refused => {
                    let reason =
                        RefusalReason::Unparsable { flag: name.to_owned(), type_name: type_name.to_owned(), text };
                    self.refuse(given.index, flag.site(), reason);
                }
                Parsed::Unchecked => {
                    self.note(flag.site(), format!("whether --{name} accepts `{text}` was not checked"));
                    values.push(None);
                }
            }
        }

        let is_list = type_name.ends_with("Slice") || type_name.ends_with("Array");
        let value = values
            .into_iter()
            .reduce(|earlier, later| if is_list { Some(machine.append(earlier?, later?)) } else { later });
        flag.set(machine, value.flatten());
    }
}
