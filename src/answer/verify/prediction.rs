//! What a revision's source says that a command line does.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::refusal::argument_findings;
use super::served::{Served, plugin_findings};
use super::word::{Word, about};
use crate::model::Checkout;
use crate::model::controller::Controller;
use crate::model::process::argument::Entry;
use crate::model::process::command::Command;
use crate::model::process::launch::{self, Launch};
use crate::model::process::startup::Startup;
use crate::program::{Input, Site};
use crate::rules::{Finding, Rule, Severity};
use crate::source::{Citation, Unresolved};
use crate::wording::{did_you_mean, history_hint, some_of};

#[derive(Serialize, JsonSchema)]
pub struct Prediction {
    /// False when the process would surely refuse its arguments.
    pub starts: bool,
    /// Empty when it does not start.
    pub controllers: Vec<ControllerState>,
    #[serde(flatten)]
    pub served: Served,
    /// The value of each gate, where that is known.
    pub gates: BTreeMap<String, bool>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PredictionState")]
pub enum State {
    Started,
    Skipped,
    Disabled,
}

#[derive(Serialize, JsonSchema)]
pub struct ControllerState {
    pub name: String,
    /// Null when it depends on a placeholder.
    pub state: Option<State>,
    pub observed: Option<State>,
    pub why: String,
    pub at: Citation,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Skipped => "skipped",
            Self::Disabled => "disabled",
        }
    }
}

impl Prediction {
    /// `names` are controllers that should exist.
    pub fn of<'a>(
        checkout: &Checkout,
        launch: &mut Launch<'a>,
        registry: Option<&Registry<'a>>,
        words: &[Word],
        names: &[String],
    ) -> Self {
        if !words.is_empty() {
            checkout.note(launch.unresolved.iter().cloned());
        }
        let mut findings = argument_findings(launch, words);
        let mut controllers = Vec::new();
        if let Some(registry) = registry {
            checkout.note(registry.gaps.iter().cloned());
            if launch.starts() {
                controllers =
                    registry.controllers.iter().map(|controller| registry.state(launch, controller)).collect();
            }
            checkout.note(undecided(&controllers));
            findings.extend(registry.findings(launch, &controllers, words, names));
        } else {
            let site = launch.startup.command.site;
            let message = |name| {
                format!("{} has no controllers, so none is named `{name}`", launch.startup.command.component.name)
            };
            findings.extend(
                names.iter().map(|name| about(None, Severity::Error, Rule::UnknownController, site, message(name))),
            );
        }
        findings.extend(plugin_findings(checkout, launch, words));
        let served = Served::of(checkout, launch);
        let gates = launch.gates.iter().map(|(name, is_on)| (name.to_string(), *is_on)).collect();
        Self { starts: launch.starts(), controllers, served, gates, findings }
    }
}

fn undecided(controllers: &[ControllerState]) -> Option<Unresolved> {
    let undecided = controllers.iter().filter(|controller| controller.state.is_none()).collect_vec();
    let names = some_of(undecided.iter().map(|controller| format!("`{}`", controller.name)), 3);
    let verb = if undecided.len() == 1 { "starts" } else { "start" };
    Some(Unresolved::new(
        undecided.first()?.at.clone(),
        format!("whether {names} {verb} depends on a value that is not known"),
    ))
}

/// All that a component registers, and the flags that choose among them.
pub struct Registry<'a> {
    controllers: Vec<Controller<'a>>,
    /// Why there may be further ones.
    gaps: Vec<Unresolved>,
    selectors: Vec<&'a str>,
}

impl<'a> Registry<'a> {
    /// `None` for a command that has no controllers.
    pub fn of(command: &Command<'a>) -> Option<Self> {
        command.component.may_have_controllers(command.machine.names.program).then_some(())?;
        let for_any_arguments = Startup::run(command.rebuilt()?, |_| false);
        let (gaps, selectors) = (for_any_arguments.dispatch.gaps.clone(), for_any_arguments.dispatch.selectors.clone());
        Some(Self { controllers: for_any_arguments.registered(), gaps, selectors })
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.controllers.iter().map(|controller| controller.name)
    }

    /// False when there may be further controllers.
    pub fn is_whole(&self) -> bool {
        self.gaps.is_empty()
    }

    fn entries(&self, launch: &Launch<'a>) -> Vec<Entry> {
        self.selectors.iter().flat_map(|selector| launch.entries_of(selector)).collect()
    }

    /// The state comes from running the dispatcher. The list is read here only to put that into words.
    fn state(&self, launch: &mut Launch<'a>, controller: &Controller<'a>) -> ControllerState {
        let (name, outcome) = (controller.name, launch.outcome(controller));
        let selector = self.selectors.first().copied().unwrap_or_default();
        let mention = self.entries(launch).into_iter().find(|entry| entry.name() == name);
        let by_list = mention.map(|entry| format!("--{selector} has `{}`", entry.text));
        let has_star = launch.arguments.of(selector).next().is_none()
            || self.entries(launch).iter().any(|entry| entry.text == "*");
        let (state, why, site) = match (outcome.state, launch.startup.entry_that_disables(name)) {
            (Some(launch::State::Started), _) => {
                (Some(State::Started), by_list.unwrap_or("on by default".to_owned()), None)
            }
            (Some(launch::State::Skipped), _) => {
                let value = |(input, _): &(Input, Site)| match input {
                    Input::Gate(gate) => {
                        format!("{gate} is {}", crate::answer::gates::on_or_off(launch.gates.get(gate).copied()))
                    }
                    Input::Flag(_) => format!("of {input}"),
                };
                let causes = outcome.consulted.iter().map(value).unique().join(" and ");
                let why = if causes.is_empty() {
                    "its initializer declines".to_owned()
                } else {
                    format!("its initializer declines because {causes}")
                };
                (Some(State::Skipped), why, outcome.consulted.first().map(|(_, site)| *site))
            }
            (Some(launch::State::Disabled), entry) if has_star && by_list.is_none() => {
                (Some(State::Disabled), format!("off by default, and not named in --{selector}"), entry)
            }
            (Some(launch::State::Disabled), _) => {
                (Some(State::Disabled), by_list.unwrap_or(format!("--{selector} has neither it nor `*`")), None)
            }
            (None, _) => (None, "depends on a value that is not known".to_owned(), None),
        };
        ControllerState {
            name: name.to_owned(),
            state,
            observed: None,
            why,
            at: site.unwrap_or(controller.site).cite(),
        }
    }

    fn findings(
        &self,
        launch: &Launch<'a>,
        states: &[ControllerState],
        words: &[Word],
        names: &[String],
    ) -> Vec<Finding> {
        let command = &launch.startup.command;
        let selector = self.selectors.first().and_then(|name| command.flag(name));
        let (site, flag) = selector.map_or((command.site, ""), |flag| (flag.site(), flag.name));
        let unknown = |word: Option<&Word>, name: &str| {
            let effect =
                if word.is_some() { format!(", and ignores it in --{flag} without a word") } else { String::new() };
            let advice = did_you_mean(name, self.names()) + &history_hint("controller", name);
            let message = format!("{} has no controller `{name}`{effect}. {advice}", command.component.name);
            (self.is_whole() && self.names().all(|known| known != name))
                .then(|| about(word, Severity::Error, Rule::UnknownController, site, message))
        };
        let entries = self.entries(launch);
        let listed = entries.iter().filter(|entry| entry.is_known && !matches!(entry.text.as_str(), "*" | ""));
        let listed = listed.filter_map(|entry| unknown(words.get(entry.index), entry.name()));
        let mut findings = listed.chain(names.iter().filter_map(|name| unknown(None, name))).collect_vec();

        for mention @ Entry { index, text: entry, .. } in &entries {
            let first = entries.iter().find(|other| other.name() == mention.name()).map(|other| &other.text);
            let is_skipped = states.iter().any(|state| state.name == *entry && state.state == Some(State::Skipped));
            let message = match first.filter(|first| *first != entry) {
                Some(first) => format!(
                    "`{entry}` in --{flag} has no effect: `{first}` stands before it, and the first mention wins"
                ),
                None if is_skipped => {
                    format!("--{flag} names `{entry}`, but its initializer declines with these gates and flags")
                }
                None => continue,
            };
            findings.push(about(words.get(*index), Severity::Warning, Rule::IneffectiveEntry, site, message));
        }
        let are_all_off =
            self.is_whole() && !states.is_empty() && states.iter().all(|state| state.state == Some(State::Disabled));
        if are_all_off && !words.iter().any(|word| word.argument.may_be_any_flag()) {
            let word = launch.arguments.of(flag).next().and_then(|given| words.get(given.index));
            let message = format!("--{flag} enables no controller; to turn only some off, put `*` in the list too");
            findings.push(about(word, Severity::Error, Rule::NothingEnabled, site, message));
        }
        findings
    }
}
