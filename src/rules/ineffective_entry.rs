//! An entry of `--controllers` or `--plugins` in a manifest has no effect.
//!
//! Another mention wins, or a gate keeps the controller or plugin from starting.
//!
//! Bad: `--controllers=*,tariff` with its gate off.
//!
//! Good: the gate on as well, and each name once.

use super::context::launch::at_argument;
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::karmada::plugin_state::PluginStates;
use crate::model::process::argument::{ListEntry, csv};
use crate::model::process::launch::{GivenFlag, LaunchState, LaunchedControllers};
use crate::source::Citation;
use crate::wording::excerpt;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(|launch| {
        let unread = launch.process.given.iter().filter_map(|given| after_line_break(launch, given));
        Vec::from_iter(unread.chain(in_selectors(launch)))
    })
}

/// pflag reads only the first line of any list.
pub(super) fn after_line_break(launch: &ComponentLaunch, given: &GivenFlag) -> Option<Finding> {
    let rest = csv(&given.value).map(|record| record.rest).filter(|rest| given.is_list && !rest.is_empty())?;

    let message = format!("`{}` in --{} has no effect: a list ends at a line break", excerpt(&rest), given.name);
    Some(warning(launch, given.index, &given.at, message))
}

pub(super) fn in_selectors(launch: &ComponentLaunch) -> Vec<Finding> {
    let mut found = Vec::new();
    if let Some(controllers) = &launch.process.controllers {
        found
            .extend(controllers.selector.entries.iter().filter_map(|entry| for_controller(launch, controllers, entry)));
    }
    if let Some(plugins) = &launch.plugins {
        found.extend(plugins.selector.entries.iter().filter_map(|entry| for_plugin(launch, plugins, entry)));
    }
    found
}

fn for_controller(launch: &ComponentLaunch, controllers: &LaunchedControllers, entry: &ListEntry) -> Option<Finding> {
    let (LaunchedControllers { selector, outcomes, .. }, text) = (controllers, &entry.text);
    let first = &selector.entries.iter().find(|other| other.name() == entry.name())?.text;
    let flag = &selector.flag;

    let message = if first != text {
        format!("`{text}` in --{flag} has no effect: `{first}` stands before it, and the first mention wins")
    } else if outcomes.iter().any(|outcome| outcome.name == *text && outcome.state == Some(LaunchState::Skipped)) {
        format!("--{flag} names `{text}`, but its initializer declines with these gates and flags")
    } else {
        return None;
    };
    Some(warning(launch, entry.index, &selector.at, message))
}

fn for_plugin(launch: &ComponentLaunch, plugins: &PluginStates, entry: &ListEntry) -> Option<Finding> {
    let PluginStates { selector, registered, .. } = plugins;
    let plugin = registered.plugins.iter().find(|plugin| entry.is_known && plugin.name == entry.text)?;
    let gate = plugin.gates.iter().find(|gate| launch.process.is_gate_off(gate))?;

    let message = format!("--{} names `{}`, which is not registered while {gate} is off", selector.flag, plugin.name);
    Some(warning(launch, entry.index, &selector.at, message))
}

fn warning(launch: &ComponentLaunch, index: usize, flag: &Citation, message: String) -> Finding {
    at_argument(launch, Some(index), Finding::new(Severity::Warning, Rule::IneffectiveEntry, flag.clone(), message))
}
