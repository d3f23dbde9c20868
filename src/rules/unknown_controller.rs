//! A manifest names a controller that the binary does not register.
//!
//! The name is ignored without a word, so the controller that was meant keeps its default.
//!
//! Bad: `--controllers=*,-shipstatus`.
//!
//! Good: `--controllers=*,-shipStatus`.

use super::context::launch::at_argument;
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::launch::LaunchedControllers;
use crate::wording::{did_you_mean, history_hint};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(in_launch)
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let Some(controllers) = &launch.process.controllers else { return Vec::new() };
    let effect = format!(", and ignores it in --{} without a word", controllers.selector.flag);

    let entries = controllers.selector.entries.iter();
    let naming = entries.filter(|entry| entry.is_known && !matches!(entry.text.as_str(), "*" | ""));
    let findings = naming.filter_map(|entry| {
        let finding = unless_registered(launch, controllers, entry.name(), &effect)?;
        Some(at_argument(launch, Some(entry.index), finding))
    });
    findings.collect()
}

/// For names that a user asks about.
pub(super) fn among_expected(launch: &ComponentLaunch, names: &[String]) -> Vec<Finding> {
    let process = &launch.process;
    let findings = names.iter().filter_map(|name| match &process.controllers {
        Some(controllers) => unless_registered(launch, controllers, name, ""),
        None => {
            let message = format!("{} has no controllers, so none is named `{name}`", process.component);
            Some(Finding::new(Severity::Error, Rule::UnknownController, process.at.clone(), message))
        }
    });
    findings.collect()
}

fn unless_registered(
    launch: &ComponentLaunch,
    controllers: &LaunchedControllers,
    name: &str,
    effect: &str,
) -> Option<Finding> {
    let LaunchedControllers { registered, selector, .. } = controllers;
    if !registered.is_whole || registered.names.iter().any(|known| known == name) {
        return None;
    }

    let advice = did_you_mean(name, registered.names.iter().map(String::as_str)) + &history_hint("controller", name);
    let message = format!("{} has no controller `{name}`{effect}. {advice}", launch.process.component);
    Some(Finding::new(Severity::Error, Rule::UnknownController, selector.at.clone(), message))
}
