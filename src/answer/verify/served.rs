//! The plugins that a scheduler runs, and the storage that a server serves, with given arguments.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::prediction::State;
use super::word::{Word, about};
use crate::answer::document::{Cell, Document};
use crate::karmada;
use crate::karmada::plugin::Plugin;
use crate::model::Checkout;
use crate::model::api::storage::Storage;
use crate::model::process::argument::Entry;
use crate::model::process::command::Depth;
use crate::model::process::launch::Launch;
use crate::rules::{Finding, Rule, Severity};
use crate::source::{Citation, Unresolved};
use crate::wording::did_you_mean;

#[derive(Default, Serialize, JsonSchema)]
pub struct Served {
    pub plugins: Vec<PluginState>,
    pub storage: Vec<StorageKey>,
}

#[derive(Serialize, JsonSchema)]
pub struct PluginState {
    pub name: String,
    /// `skipped` when a gate keeps it out of the registry; null when that depends on a placeholder.
    pub state: Option<State>,
    pub why: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct StorageKey {
    pub name: String,
    pub at: Citation,
}

impl Served {
    /// Empty unless all of the component's startup was run.
    pub fn of(checkout: &Checkout, launch: &mut Launch) -> Self {
        let command = &launch.startup.command;
        if !launch.starts() || command.depth != Depth::Whole {
            return Self::default();
        }
        let storage = Storage::all(&command.machine, &launch.startup.record);
        checkout.note(Storage::gaps(&command.machine, &launch.startup.record));
        let open = storage.iter().filter(|storage| !storage.is_sure);
        checkout.note(open.map(|storage| {
            Unresolved::new(storage.site.cite(), format!("whether `{}` is served is not known", storage.key))
        }));
        let storage = storage
            .iter()
            .filter(|storage| storage.is_sure)
            .map(|storage| StorageKey { name: storage.key.to_owned(), at: storage.site.cite() });
        Self {
            storage: storage.collect(),
            plugins: if karmada::is_scheduler(command.component) { plugin_states(launch) } else { Vec::new() },
        }
    }

    pub fn describe(&self, document: &mut Document) {
        if !self.plugins.is_empty() {
            document.heading("Plugins");
            let cells = |plugin: &PluginState| {
                [
                    Cell::text(&plugin.name),
                    Cell::text(plugin.state.map_or("unknown", State::name)),
                    Cell::at(&plugin.at),
                    Cell::text(&plugin.why),
                ]
            };
            document.table(&["Plugin", "Predicted", "Where", "Why"], self.plugins.iter().map(cells));
        }
        if !self.storage.is_empty() {
            document.heading("Storage that is served");
            document.places(self.storage.iter().map(|key| (&key.at, &key.name)));
        }
    }
}

/// The flag that chooses among the plugins is the list whose default is all of them.
fn selector<'a>(launch: &mut Launch<'a>) -> Option<crate::model::process::flag::Flag<'a>> {
    let command = &mut launch.startup.command;
    command
        .flags
        .iter()
        .copied()
        .find(|flag| !flag.is_from_library() && flag.default(&mut command.machine).as_deref() == Some("[*]"))
}

/// A plugin runs if the scheduler's startup calls its factory. The list is read here only to say why.
fn plugin_states(launch: &mut Launch) -> Vec<PluginState> {
    let flag = selector(launch).map_or("", |flag| flag.name);
    let entries = launch.entries_of(flag);
    let machine = &mut launch.startup.command.machine;
    machine.library.gate_values.clear();
    let (plugins, record) = (machine.apart(Plugin::of_scheduler), &launch.startup.record);
    let state = |plugin: &Plugin| {
        let name = plugin.name?;
        let made = record.calls.iter().find(|call| {
            call.callee
                .function()
                .is_some_and(|function| Some(function.site()) == plugin.factory.map(|factory| factory.site()))
        });
        let is_open =
            entries.iter().any(|entry| !entry.is_known) || made.is_some_and(|call| call.context.guards.is_some());
        let last = entries
            .iter()
            .rfind(|entry| entry.text.trim_start_matches('-') == name)
            .map(|entry| format!("the last mention in --{flag} is `{}`", entry.text));
        let (state, why) = match plugin.gates().find(|gate| launch.gates.get(gate) == Some(&false)) {
            Some(gate) => (Some(State::Skipped), format!("it is not registered, because {gate} is off")),
            None if is_open || plugin.gates().any(|gate| !launch.gates.contains_key(gate)) => {
                (None, "depends on a value that is not known".to_owned())
            }
            None if made.is_some() || plugin.factory.is_none() => {
                (Some(State::Started), last.unwrap_or("on by default".to_owned()))
            }
            None => (Some(State::Disabled), last.unwrap_or(format!("--{flag} has neither it nor `*`"))),
        };
        Some(PluginState { name: name.to_owned(), state, why, at: plugin.site.cite() })
    };
    plugins.iter().filter_map(state).collect()
}

/// The scheduler ignores names that it does not know.
pub fn plugin_findings(checkout: &Checkout, launch: &mut Launch, words: &[Word]) -> Vec<Finding> {
    let component = launch.startup.command.component;
    let Some(flag) = karmada::is_scheduler(component).then(|| selector(launch)).flatten() else { return Vec::new() };
    let entries = launch.entries_of(flag.name);
    let known = if entries.is_empty() { Default::default() } else { karmada::plugin::list(checkout, component) };
    let (known, is_whole) = (known.plugins, known.gaps.is_empty());
    let finding = |entry: &Entry| {
        let name =
            Some(entry.text.trim_start_matches('-')).filter(|name| !matches!(*name, "*" | "") && entry.is_known)?;
        let (severity, rule, message) = match known.iter().find(|plugin| plugin.name == name) {
            None if !is_whole => return None,
            None => {
                let advice = did_you_mean(name, known.iter().map(|plugin| plugin.name.as_str()))
                    + "`karmap plugins` lists those of this revision";
                (
                    Severity::Error,
                    Rule::UnknownPlugin,
                    format!(
                        "{} has no plugin `{name}`, and ignores it in --{} without a word. {advice}",
                        component.name, flag.name
                    ),
                )
            }
            Some(plugin) => {
                let off = plugin
                    .gates
                    .iter()
                    .find(|gate| name == entry.text && launch.gates.get(gate.as_str()) == Some(&false))?;
                (
                    Severity::Warning,
                    Rule::IneffectiveEntry,
                    format!("--{} names `{name}`, which is not registered while {off} is off", flag.name),
                )
            }
        };
        Some(about(words.get(entry.index), severity, rule, flag.site(), message))
    };
    let mut findings = entries.iter().filter_map(finding).collect_vec();
    let are_all_off = entries.iter().all(|entry| entry.text.starts_with('-'))
        && !words.iter().any(|word| word.argument.may_be_any_flag());
    if let Some(Entry { index, .. }) = entries.first().filter(|_| are_all_off) {
        let message = format!("--{} enables no plugin; to turn only some off, put `*` in the list too", flag.name);
        findings.push(about(words.get(*index), Severity::Error, Rule::NothingEnabled, flag.site(), message));
    }
    findings
}
