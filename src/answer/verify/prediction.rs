//! What a revision's source says that a command line does.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::gates::on_or_off;
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::launch::{Consulted, LaunchState, SelectorFlag, StartOutcome, StateCause, StorageKey};
use crate::rules::Finding;
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct Prediction {
    /// False when the process would surely refuse its arguments.
    pub starts: bool,
    /// Empty when it does not start.
    pub controllers: Vec<ControllerState>,
    pub plugins: Vec<PluginState>,
    pub storage: Vec<StorageKey>,
    /// The value of each gate, where that is known.
    pub gates: BTreeMap<String, bool>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct ControllerState {
    pub name: String,
    /// Null when it depends on a placeholder.
    pub state: Option<LaunchState>,
    pub observed: Option<LaunchState>,
    pub why: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct PluginState {
    pub name: String,
    /// `skipped` when a gate keeps it out of the registry; null when that depends on a placeholder.
    pub state: Option<LaunchState>,
    pub why: String,
    pub at: Citation,
}

impl Prediction {
    pub fn new(ComponentLaunch { process, plugins, .. }: &ComponentLaunch, findings: Vec<Finding>) -> Self {
        let (starts, gates) = (process.starts(), process.gates.clone());
        if !starts {
            return Self { starts, controllers: Vec::new(), plugins: Vec::new(), storage: Vec::new(), gates, findings };
        }

        let controllers = process
            .controllers
            .iter()
            .flat_map(|all| all.outcomes.iter().map(|outcome| ControllerState::new(outcome, &all.selector)));
        let plugins =
            plugins.iter().flat_map(|all| all.outcomes.iter().map(|outcome| PluginState::new(outcome, &all.selector)));
        let storage = process.storage.clone();
        Self { starts, controllers: controllers.collect(), plugins: plugins.collect(), storage, gates, findings }
    }
}

impl ControllerState {
    fn new(StartOutcome { name, state, cause, at }: &StartOutcome, selector: &SelectorFlag) -> Self {
        Self { name: name.clone(), state: *state, observed: None, why: why(cause, selector), at: at.clone() }
    }
}

impl PluginState {
    fn new(StartOutcome { name, state, cause, at }: &StartOutcome, selector: &SelectorFlag) -> Self {
        Self { name: name.clone(), state: *state, why: why(cause, selector), at: at.clone() }
    }
}

fn why(cause: &StateCause, SelectorFlag { flag, .. }: &SelectorFlag) -> String {
    match cause {
        StateCause::OnByDefault => "on by default".to_owned(),
        StateCause::OffByDefault => format!("off by default, and not named in --{flag}"),
        StateCause::FirstEntry(entry) => format!("--{flag} has `{entry}`"),
        StateCause::LastEntry(entry) => format!("the last mention in --{flag} is `{entry}`"),
        StateCause::NotSelected => format!("--{flag} has neither it nor `*`"),
        StateCause::Declines(consulted) if consulted.is_empty() => "its initializer declines".to_owned(),
        StateCause::Declines(consulted) => {
            format!("its initializer declines because {}", consulted.iter().map(after_because).join(" and "))
        }
        StateCause::GateIsOff(gate) => format!("it is not registered, because {gate} is off"),
        StateCause::UnknownValue => "depends on a value that is not known".to_owned(),
    }
}

fn after_because(consulted: &Consulted) -> String {
    match consulted {
        Consulted::Gate { name, is_on } => format!("{name} is {}", on_or_off(*is_on)),
        Consulted::Flag(name) => format!("of --{name}"),
    }
}
