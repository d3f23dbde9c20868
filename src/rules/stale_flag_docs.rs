//! A component's page in `docs/command-line-flags` lacks a flag, a gate or a controller, has one that is gone, or gives
//! another default or stage than the code.
//!
//! The page is generated, and users take it for what `--help` says.
//!
//! Bad: a new flag, and no change under `docs/`.
//!
//! Good: the regenerated page in the same change.

use itertools::Itertools;

use super::{Context, Finding, Rule, Severity};
use crate::answer::verify::prediction::Registry;
use crate::model::process::command::Command;
use crate::model::process::docs::{FlagDocs, ListedGate, lists};
use crate::model::process::flag::Flag;
use crate::model::process::gate::{BY_STAGE, Gate, GateSet};
use crate::program::{Machine, Text};
use crate::source::Citation;
use crate::wording::and_list;

pub fn check(context: &Context) -> Vec<Finding> {
    context.of_commands(Rule::StaleFlagDocs).cloned().collect()
}

/// What the page does, in words that follow its name, and the place that shows it.
type Fault = (String, Citation);

pub fn examine(mut command: Command, docs: &FlagDocs, registry: Option<&Registry>) -> Option<Finding> {
    let component = &command.component.name;
    let faults = faults(&mut command, docs, registry);
    if faults.is_empty() {
        return None;
    }

    let all = and_list(faults.iter().map(|(what, _)| what));
    let message = format!("the flag reference of {component} {all}. Generate it again");
    let finding =
        Finding::new(Severity::Warning, Rule::StaleFlagDocs, docs.file(), message).related_all(faults.iter().cloned());
    Some(finding.faults(faults.iter().map(|(what, _)| format!("{component} {what}"))))
}

fn faults(command: &mut Command, docs: &FlagDocs, registry: Option<&Registry>) -> Vec<Fault> {
    let mut found = Vec::new();
    if command.unknown_flags().is_empty() {
        let gone = docs.flags().filter(|(name, _)| *name != "help" && command.flag(name).is_none());
        found.extend(gone.map(|(name, at)| (format!("still has `--{name}`"), at)));
    }

    let Command { machine, flags, .. } = command;
    let hidden = machine.record.library_calls.iter().filter(|call| call.term.name == "MarkHidden");
    let hidden = hidden.filter_map(|call| call.term.arg(0).as_str()).collect_vec();
    let own = flags.iter().filter(|flag| !flag.is_from_library());

    for flag in own.filter(|flag| flag.entry.deprecation.is_none() && !hidden.contains(&flag.name)) {
        if docs.line_of(flag.name).is_none() {
            found.push((format!("lacks `--{}`", flag.name), flag.site().cite()));
        } else if let Some(set) = GateSet::behind(machine, flag) {
            found.extend(stale_gates(&set, flag, docs));
        } else {
            found.extend(stale_default(machine, flag, docs));
            let controllers = registry.map(|registry| stale_controllers(registry, flag, docs)).unwrap_or_default();
            found.extend(if controllers.is_empty() { stale_lists(flag, docs) } else { controllers });
        }
    }
    found
}

fn stale_default<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>, docs: &FlagDocs) -> Option<Fault> {
    let (default, shown) = (flag.default(machine)?, docs.default_of(flag.name));
    let is_zero = match flag.entry.definition.type_name {
        Some("string") => default.is_empty(),
        _ => matches!(&*default, "" | "0" | "0s" | "false" | "[]" | "<nil>"),
    };

    // The generator shows a zero by leaving the default out, but the help itself may end with one.
    let is_right = match shown {
        Some(shown) if is_zero => shown == default || may_end_with_a_default(flag),
        Some(shown) => shown == default,
        None => is_zero,
    };
    (!is_right).then(|| {
        let default = if default.is_empty() { "\"\"" } else { &default };
        (format!("does not give `{default}` as the default of `--{}`", flag.name), flag.site().cite())
    })
}

fn may_end_with_a_default(flag: &Flag) -> bool {
    flag.entry
        .usage
        .as_text()
        .is_some_and(|usage| usage.text.contains("(default ") && usage.text.trim_end().ends_with(')'))
}

/// The help lists the gates that are Alpha or Beta.
fn stale_gates(set: &GateSet, flag: &Flag, docs: &FlagDocs) -> Vec<Fault> {
    let is_listed = |gate: &&Gate| matches!(gate.stage, Some("Alpha" | "Beta"));
    let lacking =
        set.gates.iter().filter(is_listed).filter(|gate| docs.line_that_lists(flag.name, gate.name).is_none());
    let mut found = lacking.map(|gate| (format!("lacks the gate `{}`", gate.name), gate.site.cite())).collect_vec();

    for ListedGate { name, stage, default, at } in docs.gates_in(flag.name) {
        found.extend(match set.gate(name) {
            None if set.is_whole && !BY_STAGE.contains(&name) => Some((format!("still has the gate `{name}`"), at)),
            Some(Gate { stage: Some(own), site, .. }) if !own.eq_ignore_ascii_case(stage) => {
                Some((format!("shows the gate `{name}` as {stage} although it is {own}"), site.cite()))
            }
            Some(Gate { default: Some(own), site, .. }) if *own != default => {
                Some((format!("does not give `{own}` as the default of the gate `{name}`"), site.cite()))
            }
            _ => None,
        });
    }
    found
}

/// The list of all controllers is the one that has most of them.
fn stale_controllers(registry: &Registry, flag: &Flag, docs: &FlagDocs) -> Vec<Fault> {
    let names = registry.names().collect_vec();
    let has_most = |count: usize| names.len() > 2 && count * 2 > names.len();
    let list =
        docs.lists_in(flag.name).find(|(list, _)| has_most(names.iter().filter(|name| list.contains(name)).count()));

    let (listed, lacking): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| match &list {
        Some((list, _)) => list.contains(name),
        None => docs.line_that_lists(flag.name, name).is_some(),
    });
    if !has_most(listed.len()) {
        return Vec::new();
    }

    let mut found =
        lacking.iter().map(|name| (format!("lacks the controller `{name}`"), flag.site().cite())).collect_vec();
    if let Some((list, at)) = list.filter(|_| registry.is_whole()) {
        let gone = list.iter().filter(|name| !names.contains(name));
        found.extend(gone.map(|name| (format!("still has the controller `{name}`"), at.clone())));
    }
    found
}

/// The names that the help of a list flag offers, such as plugins, or the controllers that are off by default.
fn stale_lists(flag: &Flag, docs: &FlagDocs) -> Vec<Fault> {
    let usage = flag.entry.usage;
    let is_list = flag.entry.definition.type_name == Some("stringSlice");
    let Some(help) = usage.as_text().filter(|_| is_list && usage.is_certain).map(|help| help.text.replace('`', ""))
    else {
        return Vec::new();
    };

    let pairs = lists(&help).zip(docs.lists_in(flag.name));
    let known = pairs.filter(|(own, _)| !own.iter().any(|name| name.contains(Text::GAP)));

    let mut found = Vec::new();
    for (own, (shown, at)) in known {
        let lacking = own.iter().filter(|name| !shown.contains(name)).map(|name| ("lacks", name));
        let gone = shown.iter().filter(|name| !own.contains(name)).map(|name| ("still has", name));
        found.extend(
            lacking
                .chain(gone)
                .map(|(verb, name)| (format!("{verb} `{name}` in a list under `--{}`", flag.name), at.clone())),
        );
    }
    found
}
