//! A manifest names a scheduler plugin that the binary does not register.
//!
//! The name is ignored without a word, so the plugin that was meant keeps its default.
//!
//! Bad: `--plugins=*,-Tonnage`.
//!
//! Good: a plugin that `karmap plugins` lists.

use super::context::launch::at_argument;
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::karmada::plugin_state::{PluginStates, plugin_named_by};
use crate::wording::did_you_mean;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(in_launch)
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let Some(PluginStates { selector, registered, .. }) = &launch.plugins else { return Vec::new() };
    if !registered.gaps.is_empty() {
        return Vec::new();
    }
    let known = Vec::from_iter(registered.plugins.iter().map(|plugin| plugin.name.as_str()));

    let mut found = Vec::new();
    for entry in selector.entries.iter().filter(|entry| entry.is_known) {
        let name = plugin_named_by(entry);
        if matches!(name, "*" | "") || known.contains(&name) {
            continue;
        }

        let advice = did_you_mean(name, known.iter().copied()) + "`karmap plugins` lists those of this revision";
        let (component, flag) = (&launch.process.component, &selector.flag);
        let message =
            format!("{component} has no plugin `{name}`, and ignores it in --{flag} without a word. {advice}");
        let finding = Finding::new(Severity::Error, Rule::UnknownPlugin, selector.at.clone(), message);
        found.push(at_argument(launch, Some(entry.index), finding));
    }
    found
}
