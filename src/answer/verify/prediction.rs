//! What a revision's source says that a command line does.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::served::{Served, plugin_findings};
use crate::answer::wording::{did_you_mean, history_hint};
use crate::answer::{Checkout, Finding, Severity};
use crate::model::argument::{Fault, has_placeholder};
use crate::model::command::Command;
use crate::model::controller::Controller;
use crate::model::launch::{self, Launch, Reason, Refusal};
use crate::model::startup::Startup;
use crate::program::{Input, Site};
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;

/// An argument, and its place in a supplied file or in the checkout.
#[derive(Clone, Copy)]
pub struct Word<'w> {
    pub text: &'w str,
    pub input: Option<&'w InputLine>,
    pub at: Option<&'w Citation>,
}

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
        let mut findings =
            launch.refusals.iter().map(|refusal| refused(&launch.startup.command, refusal, words)).collect_vec();
        for given in &launch.arguments.given {
            if let Some(advice) = given.flag.entry.deprecation {
                let message =
                    format!("--{} is deprecated: {}", given.flag.name, advice.as_str().unwrap_or("see its definition"));
                findings.push(about(
                    words.get(given.index),
                    Severity::Warning,
                    "deprecated-flag",
                    given.flag.site(),
                    message,
                ));
            }
        }
        let mut controllers = Vec::new();
        if let Some(registry) = registry {
            checkout.note(registry.gaps.iter().cloned());
            if launch.starts() {
                controllers = registry
                    .controllers
                    .iter()
                    .map(|controller| registry.state(checkout, launch, controller))
                    .collect();
            }
            findings.extend(registry.findings(launch, &controllers, words, names));
        } else {
            let site = launch.startup.command.site;
            let message = |name| {
                format!("{} has no controllers, so none is named `{name}`", launch.startup.command.component.name)
            };
            findings
                .extend(names.iter().map(|name| about(None, Severity::Error, UNKNOWN_CONTROLLER, site, message(name))));
        }
        findings.extend(plugin_findings(checkout, launch, words));
        let served = Served::of(checkout, launch);
        let gates = launch.gates.iter().map(|(name, is_on)| (name.to_string(), *is_on)).collect();
        Self { starts: launch.starts(), controllers, served, gates, findings }
    }
}

const UNKNOWN_CONTROLLER: &str = "unknown-controller";

/// A finding at the word if that is in the checkout, and otherwise at the code that it concerns.
pub(super) fn about(
    word: Option<&Word>,
    severity: Severity,
    rule: &'static str,
    site: Site,
    message: String,
) -> Finding {
    match word.and_then(|word| word.at) {
        Some(at) => Finding::new(severity, rule, at.clone(), message).related("the code that reads it", site.cite()),
        None => Finding::new(severity, rule, site.cite(), message).supplied(word.and_then(|word| word.input)),
    }
}

fn refused(command: &Command, refusal: &Refusal, words: &[Word]) -> Finding {
    let (word, component) = (refusal.index.and_then(|index| words.get(index)), &command.component.name);
    let text = word.map_or("", |word| word.text);
    let (rule, message) = match &refusal.reason {
        Reason::Syntax(Fault::UnknownFlag(flag)) if flag.starts_with("--") => {
            let (name, known) = (&flag[2..], command.flags.iter().map(|flag| flag.name));
            (
                "unknown-flag",
                format!(
                    "{component} has no flag `{flag}`. {}{}",
                    did_you_mean(name, known),
                    history_hint("flag", name)
                ),
            )
        }
        Reason::Syntax(Fault::UnknownFlag(flag)) => {
            ("unknown-flag", format!("{component} has no flag `{flag}`, in `{text}`; a long flag takes two dashes"))
        }
        Reason::Syntax(Fault::NeedsValue(flag)) => ("bad-argument", format!("`{flag}` needs a value")),
        Reason::Syntax(Fault::BadSyntax) => ("bad-argument", format!("`{text}` is not written as a flag is")),
        Reason::Syntax(Fault::AsksForHelp) => {
            ("bad-argument", format!("with `{text}`, {component} prints its help and exits"))
        }
        Reason::Positional => (
            "bad-argument",
            format!(
                "`{text}` is not a flag, and {component} does not start with it; a boolean flag takes its value after `=`"
            ),
        ),
        Reason::Unparsable { flag, type_name, text } => {
            ("bad-argument", format!("--{flag} takes a value of type {type_name}, which `{text}` is not"))
        }
        Reason::UnknownGate { name, known } => (
            "unknown-gate",
            format!(
                "{component} has no feature gate `{name}`. {}{}",
                did_you_mean(name, known.iter().copied()),
                history_hint("gate", name)
            ),
        ),
        Reason::LockedGate(name) => ("bad-argument", format!("the feature gate `{name}` is locked to its default")),
        Reason::Rejected { flags, message } => {
            let what = if flags.is_empty() {
                "these arguments".to_owned()
            } else {
                format!("the value of --{}", flags.join(" and --"))
            };
            (
                "rejected-value",
                format!(
                    "{component} rejects {what}{}",
                    message.map(|message| format!(": {message}")).unwrap_or_default()
                ),
            )
        }
    };
    about(word, Severity::Error, rule, refusal.site, message)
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
        let (controllers, gaps) = for_any_arguments.registered();
        Some(Self { controllers, gaps, selectors: for_any_arguments.selectors() })
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.controllers.iter().map(|controller| controller.name)
    }

    fn entries(&self, launch: &Launch<'a>) -> Vec<(usize, String)> {
        self.selectors.iter().flat_map(|selector| launch.entries_of(selector)).collect()
    }

    /// The state comes from running the dispatcher. The list is read here only to put that into words.
    fn state(&self, checkout: &Checkout, launch: &mut Launch<'a>, controller: &Controller<'a>) -> ControllerState {
        let (name, outcome) = (controller.name, launch.outcome(controller.name));
        let selector = self.selectors.first().copied().unwrap_or_default();
        let mention = self
            .entries(launch)
            .into_iter()
            .map(|(_, entry)| entry)
            .find(|entry| entry.strip_prefix('-').unwrap_or(entry) == name);
        let by_list = mention.map(|entry| format!("--{selector} has `{entry}`"));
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
            (Some(launch::State::Disabled), Some(entry)) => {
                (Some(State::Disabled), format!("off by default, and not named in --{selector}"), Some(entry))
            }
            (Some(launch::State::Disabled), None) => {
                (Some(State::Disabled), by_list.unwrap_or(format!("--{selector} has neither it nor `*`")), None)
            }
            (None, _) => {
                checkout.note([Unresolved::new(
                    controller.site.cite(),
                    format!("whether `{name}` starts depends on a value that is not known"),
                )]);
                (None, "depends on a value that is not known".to_owned(), None)
            }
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
            self.names()
                .all(|known| known != name)
                .then(|| about(word, Severity::Error, UNKNOWN_CONTROLLER, site, message))
        };
        let entries = self.entries(launch);
        let listed = entries.iter().filter(|(_, entry)| !matches!(entry.as_str(), "*" | "") && !has_placeholder(entry));
        let listed =
            listed.filter_map(|(index, entry)| unknown(words.get(*index), entry.strip_prefix('-').unwrap_or(entry)));
        let mut findings = listed.chain(names.iter().filter_map(|name| unknown(None, name))).collect_vec();

        for (index, entry) in &entries {
            let name = entry.strip_prefix('-').unwrap_or(entry);
            let first =
                entries.iter().map(|(_, other)| other).find(|other| other.strip_prefix('-').unwrap_or(other) == name);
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
            findings.push(about(words.get(*index), Severity::Warning, "ineffective-entry", site, message));
        }
        if !states.is_empty() && states.iter().all(|state| state.state == Some(State::Disabled)) {
            let word = launch.arguments.of(flag).next().and_then(|given| words.get(given.index));
            let message = format!("--{flag} enables no controller; to turn only some off, put `*` in the list too");
            findings.push(about(word, Severity::Error, "nothing-enabled", site, message));
        }
        findings
    }
}
