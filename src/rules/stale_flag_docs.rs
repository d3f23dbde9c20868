//! A component's page in `docs/command-line-flags` lacks a flag, a gate or a controller, has a flag that is gone, or
//! gives another default than the code.
//!
//! The page is generated, and users take it for what `--help` says.
//!
//! Bad: a new flag, and no change under `docs/`.
//!
//! Good: the regenerated page in the same change.

use itertools::Itertools;

use super::Facts;
use crate::answer::verify::prediction::Registry;
use crate::answer::wording::and_list;
use crate::answer::{Finding, Severity};
use crate::model::command::Command;
use crate::model::docs::FlagDocs;
use crate::model::flag::GATES;
use crate::model::gate::GateSet;
use crate::source::Citation;

pub const NAME: &str = "stale-flag-docs";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.of_commands(NAME).cloned().collect()
}

pub fn examine(command: Command, docs: &FlagDocs, registry: Option<&Registry>) -> Option<Finding> {
    let controllers = &registry.into_iter().flat_map(Registry::names).collect_vec();
    let component = &command.component.name;
    let faults = faults(command, docs, controllers);
    if faults.is_empty() {
        return None;
    }
    let all = and_list(faults.iter().map(|(what, _)| what));
    let message = format!("the flag reference of {component} {all}. Generate it again");
    let finding = Finding::new(Severity::Warning, NAME, docs.file(), message).related_all(faults.iter().cloned());
    Some(finding.faults(faults.iter().map(|(what, _)| format!("{component} {what}"))))
}

fn faults(mut command: Command, docs: &FlagDocs, controllers: &[&str]) -> Vec<(String, Citation)> {
    let mut found = Vec::new();
    if command.unknown_flags().is_empty() {
        let gone = docs.flags().filter(|(name, _)| *name != "help" && command.flag(name).is_none());
        found.extend(gone.map(|(name, at)| (format!("still has `--{name}`"), at)));
    }
    let Command { machine, flags, .. } = &mut command;
    let hidden = machine.record.library_calls.iter().filter(|call| call.term.name == "MarkHidden");
    let hidden = hidden.filter_map(|call| call.term.arg(0).as_str()).collect_vec();
    for flag in flags
        .iter()
        .filter(|flag| !flag.is_from_library() && flag.entry.deprecation.is_none() && !hidden.contains(&flag.name))
    {
        let (name, at) = (flag.name, flag.site().cite());
        if docs.line_of(name).is_none() {
            found.push((format!("lacks `--{name}`"), at));
            continue;
        }
        // The generator shows a zero by leaving the default out.
        let is_zero = |default: &str| matches!(default, "" | "0" | "0s" | "false" | "[]" | "<nil>");
        let default = flag.default(machine).filter(|_| flag.entry.definition.type_name != Some(GATES));
        if let Some(default) = default.filter(|default| {
            docs.default_of(name).map_or(!is_zero(default), |shown| !is_zero(default) && shown != default)
        }) {
            found.push((format!("does not give `{default}` as the default of `--{name}`"), at.clone()));
        }
        let gates = GateSet::behind(machine, flag).into_iter().flat_map(|set| set.gates);
        let unlisted = gates.filter(|gate| {
            matches!(gate.stage, Some("Alpha" | "Beta")) && docs.line_that_lists(name, gate.name).is_none()
        });
        found.extend(unlisted.map(|gate| (format!("lacks the gate `{}`", gate.name), gate.site.cite())));
        // The flag that chooses among the controllers is the one whose help names most of them.
        let unlisted =
            controllers.iter().filter(|controller| docs.line_that_lists(name, controller).is_none()).collect_vec();
        let is_their_list = controllers.len() > 2 && unlisted.len() * 2 < controllers.len();
        let unlisted = unlisted.iter().filter(|_| is_their_list);
        found.extend(unlisted.map(|controller| (format!("lacks the controller `{controller}`"), at.clone())));
    }
    found
}
