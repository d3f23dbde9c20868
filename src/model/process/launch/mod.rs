//! Starts a component with given arguments, and gathers what it does as [`LaunchFacts`].

mod controllers;
mod facts;
mod gate_reads;
mod listeners;
mod validation;

use super::argument::CommandWord;
use super::command::{Command, Depth};
use super::election::Election;
use super::endpoint::Endpoints;
use super::gate_read::UnlistedRead;
use super::reading::{FlagArgument, Reading};
use super::startup::Startup;
use crate::model::api::storage::Storage;
use crate::source::Unresolved;
pub use controllers::Registry;
pub use facts::{
    Consulted, Deprecation, GateReads, GivenFlag, LaunchFacts, LaunchState, LaunchedControllers, Refusal,
    RefusalReason, RegisteredNames, SelectorFlag, StartOutcome, StateCause, StorageKey, ValueObjection,
};
pub use listeners::{Listener, Listeners};

/// A command that was run with given arguments, up to the point where it serves.
pub struct Launch<'a> {
    pub startup: Startup<'a>,
    reading: Reading<'a>,
    words: Option<Vec<String>>,
    has_open_word: bool,
    /// Those of the initializers that were run.
    unlisted_reads: Vec<UnlistedRead>,
}

impl<'a> Launch<'a> {
    /// Without any words, flags that have no default are left open: whoever starts it will fill those in.
    pub fn run(mut command: Command<'a>, words: Option<&[CommandWord]>) -> Self {
        let mut reading = Reading::apply(&mut command, words);
        let mut startup = Startup::run(command, |_| true);

        reading.check_logging(&mut startup);
        if reading.refusals.is_empty() {
            reading.reject(validation::rejection(&startup, &reading.arguments));
            reading.unresolved.extend(validation::undecided_checks(&startup, &reading.arguments));
        }
        reading.refusals.sort_by_key(|refusal| refusal.index);

        Self {
            startup,
            reading,
            words: words.map(|words| words.iter().map(|word| word.text.to_owned()).collect()),
            has_open_word: words.unwrap_or_default().iter().any(|word| word.may_be_any_flag()),
            unlisted_reads: Vec::new(),
        }
    }

    /// All but the reads of unlisted gates, for which see [`Self::gate_reads`].
    pub fn facts(&mut self, registry: Option<&Registry<'a>>) -> LaunchFacts {
        // What the reading left open is about the arguments, so without any it does not bear on the answer.
        let has_words = self.words.as_ref().is_some_and(|words| !words.is_empty());
        let mut unresolved = if has_words { self.reading.unresolved.clone() } else { Vec::new() };

        let election = self.accepts_arguments().then(|| Election::in_run(&self.startup));
        let listeners = self.listeners();
        let endpoints = self.endpoints(&mut unresolved);
        let controllers = registry.map(|registry| self.controllers(registry, &mut unresolved));
        let storage = if self.is_serving_known() { self.storage(&mut unresolved) } else { Vec::new() };

        let Reading { arguments, refusals, gates, .. } = &self.reading;
        LaunchFacts {
            component: self.startup.command.component.name.clone(),
            at: self.startup.command.site.cite(),
            arguments: self.words.clone(),
            has_open_argument: self.has_open_word,
            given: arguments.given.iter().map(FlagArgument::to_fact).collect(),
            refusals: refusals.clone(),
            gates: gates.iter().map(|(name, is_on)| (name.to_string(), *is_on)).collect(),
            controllers,
            election,
            listeners,
            endpoints,
            storage,
            gate_reads: GateReads::default(),
            unresolved,
        }
    }

    /// A profile that names its flags goes by those.
    fn endpoints(&self, unresolved: &mut Vec<Unresolved>) -> Option<Endpoints> {
        self.startup.command.component.profile.found.filter(|_| self.accepts_arguments())?;
        let endpoints = Endpoints::in_run(&self.startup)?;

        if [&endpoints.metrics, &endpoints.health, &endpoints.webhooks].iter().any(|one| one.is_served.is_none()) {
            let what = "not every address in this manager's options follows from the arguments; it may be in a file";
            unresolved.push(Unresolved::new(endpoints.at.clone(), what));
        }
        Some(endpoints)
    }

    fn accepts_arguments(&self) -> bool {
        self.reading.refusals.is_empty()
    }

    /// Whether the process gets as far as serving, and all of its code was followed there.
    pub fn is_serving_known(&self) -> bool {
        self.accepts_arguments() && self.startup.command.depth == Depth::Whole
    }

    /// What the arguments give the list flags that choose by name. The first of `flags` stands for them all.
    pub fn selector(&self, flags: &[&str]) -> SelectorFlag {
        let (command, arguments) = (&self.startup.command, &self.reading.arguments);
        let name = flags.first().copied().unwrap_or_default();

        SelectorFlag {
            flag: name.to_owned(),
            at: command.flag(name).map_or(command.site, |flag| flag.site()).cite(),
            first_mention: arguments.mentions_of(name).next().map(|given| given.index),
            entries: flags
                .iter()
                .flat_map(|flag| arguments.mentions_of(flag))
                .flat_map(FlagArgument::entries)
                .collect(),
        }
    }

    /// Any text is a string, but a value of another type may be refused once it is filled in.
    pub fn unchecked_values(&mut self) -> Vec<Unresolved> {
        let machine = &mut self.startup.command.machine;
        let unknown = self.reading.arguments.given.iter().filter(|given| !given.is_known());
        let typed = unknown.filter(|given| given.flag.type_name(machine) != Some("string"));

        let unresolved = typed.map(|FlagArgument { flag, text, .. }| {
            let what = format!("the value `{text}` of --{} is not known, and was not checked", flag.name);
            Unresolved::new(flag.site().cite(), what)
        });
        unresolved.collect()
    }

    fn storage(&self, unresolved: &mut Vec<Unresolved>) -> Vec<StorageKey> {
        let (machine, record) = (&self.startup.command.machine, &self.startup.record);
        unresolved.extend(Storage::gaps(machine, record));

        let mut served = Vec::new();
        for Storage { key, site, is_sure, .. } in Storage::all(machine, record) {
            if is_sure {
                served.push(StorageKey { name: key.to_owned(), at: site.cite() });
            } else {
                unresolved.push(Unresolved::new(site.cite(), format!("whether `{key}` is served is not known")));
            }
        }
        served
    }
}
