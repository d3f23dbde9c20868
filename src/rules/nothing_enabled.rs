//! A manifest's `--controllers` or `--plugins` turns everything off.
//!
//! The process runs, and does nothing.
//!
//! Bad: `--controllers=-beacon`.
//!
//! Good: `--controllers=*,-beacon`.

use super::context::launch::at_argument;
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::argument::ListEntry;
use crate::model::process::launch::{LaunchState, LaunchedControllers, SelectorFlag};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(in_launch)
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    // Such an argument may add to the list.
    if launch.process.has_open_argument {
        return Vec::new();
    }

    let mut found = Vec::new();
    if let Some(controllers @ LaunchedControllers { selector, .. }) = &launch.process.controllers
        && are_all_disabled(controllers)
    {
        found.push(finding(launch, selector, selector.first_mention, "controller"));
    }
    if let Some(selector) = launch.plugins.as_ref().map(|plugins| &plugins.selector)
        && let Some(first) = selector.entries.first()
        && selector.entries.iter().all(ListEntry::turns_off)
    {
        found.push(finding(launch, selector, Some(first.index), "plugin"));
    }
    found
}

fn are_all_disabled(LaunchedControllers { registered, outcomes, .. }: &LaunchedControllers) -> bool {
    registered.is_whole
        && !outcomes.is_empty()
        && outcomes.iter().all(|outcome| outcome.state == Some(LaunchState::Disabled))
}

fn finding(launch: &ComponentLaunch, selector: &SelectorFlag, index: Option<usize>, noun: &str) -> Finding {
    let message = format!("--{} enables no {noun}; to turn only some off, put `*` in the list too", selector.flag);
    at_argument(launch, index, Finding::new(Severity::Error, Rule::NothingEnabled, selector.at.clone(), message))
}
