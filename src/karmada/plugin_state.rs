//! Which plugins the scheduler runs with given arguments.

use serde::{Deserialize, Serialize};

use super::plugin::{self, Plugin, PluginListing};
use crate::model::Checkout;
use crate::model::process::argument::ListEntry;
use crate::model::process::command::Command;
use crate::model::process::launch::{Launch, LaunchFacts, LaunchState, SelectorFlag, StartOutcome, StateCause};
use crate::program::Record;

#[derive(Serialize, Deserialize)]
pub struct PluginStates {
    pub selector: SelectorFlag,
    /// Read only where the selector has entries to look up in it.
    pub registered: PluginListing,
    /// Empty unless all of the scheduler's startup was run.
    pub outcomes: Vec<StartOutcome>,
}

impl PluginStates {
    /// `facts` are those of `launch`, which is the scheduler's.
    pub(super) fn gather(checkout: &Checkout, launch: &mut Launch, facts: &LaunchFacts) -> Self {
        let flag = selector_flag(&mut launch.startup.command);
        let selector = launch.selector(flag.as_slice());

        let component = launch.startup.command.component;
        let registered =
            if selector.entries.is_empty() { PluginListing::default() } else { plugin::list(checkout, component) };
        let outcomes = if launch.is_serving_known() { outcomes(launch, facts, &selector) } else { Vec::new() };
        Self { selector, registered, outcomes }
    }
}

/// The plugin that an entry is about. The scheduler drops any number of dashes.
pub fn plugin_named_by(entry: &ListEntry) -> &str {
    entry.text.trim_start_matches('-')
}

/// The flag that chooses among the plugins is the list whose default is all of them.
fn selector_flag<'a>(command: &mut Command<'a>) -> Option<&'a str> {
    let mut own = command.flags.iter().filter(|flag| !flag.is_from_library());
    Some(own.find(|flag| flag.default(&mut command.machine).as_deref() == Some("[*]"))?.name)
}

fn outcomes(launch: &mut Launch, facts: &LaunchFacts, selector: &SelectorFlag) -> Vec<StartOutcome> {
    // With the gates unknown, the registry also has the plugins that these arguments keep out of it.
    let machine = &mut launch.startup.command.machine;
    machine.library.gate_values.clear();
    let plugins = machine.isolated(Plugin::of_scheduler);

    plugins.iter().filter_map(|plugin| outcome(plugin, &launch.startup.record, facts, selector)).collect()
}

/// A plugin runs if the scheduler's startup calls its factory. The selector is read here only to name the cause.
fn outcome<'a>(
    plugin: &Plugin<'a>,
    startup: &Record<'a>,
    facts: &LaunchFacts,
    selector: &SelectorFlag,
) -> Option<StartOutcome> {
    let (name, factory) = (plugin.name?, plugin.factory.map(|factory| factory.site()));
    let mut calls = startup.calls.iter();
    let factory_call = calls.find(|call| call.callee.function().is_some_and(|callee| Some(callee.site()) == factory));

    let is_undecided = selector.entries.iter().any(|entry| !entry.is_known)
        || factory_call.is_some_and(|call| call.context.guards.is_some())
        || plugin.gates().any(|gate| !facts.gates.contains_key(gate));
    let last_entry = selector.entries.iter().rfind(|entry| plugin_named_by(entry) == name);
    let by_entry = last_entry.map(|entry| StateCause::LastEntry(entry.text.clone()));

    let (state, cause) = match plugin.gates().find(|gate| facts.is_gate_off(gate)) {
        Some(gate) => (Some(LaunchState::Skipped), StateCause::GateIsOff(gate.to_owned())),
        None if is_undecided => (None, StateCause::UnknownValue),
        None if factory_call.is_some() || factory.is_none() => {
            (Some(LaunchState::Started), by_entry.unwrap_or(StateCause::OnByDefault))
        }
        None => (Some(LaunchState::Disabled), by_entry.unwrap_or(StateCause::NotSelected)),
    };
    Some(StartOutcome { name: name.to_owned(), state, cause, at: plugin.site.cite() })
}
