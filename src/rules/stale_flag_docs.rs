//! A component's page in `docs/command-line-flags` lacks a flag, a gate or a controller, has one that is gone, or gives
//! another default or stage than the code.
//!
//! The page is generated, and users take it for what `--help` says.
//!
//! Bad: a new flag, and no change under `docs/`.
//!
//! Good: the regenerated page in the same change.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::listings::GateFact;
use crate::model::process::docs::{FlagDocs, ListedGate};
use crate::model::process::gate::BY_STAGE;
use crate::model::process::help::{HelpFacts, ShownFlag, ShownGates};
use crate::model::process::launch::RegisteredNames;
use crate::source::{Citation, RepoPath};
use crate::wording::and_list;

/// What the page does, in words that follow its name, and the place that shows it.
type StaleLine = (String, Citation);

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let script = RepoPath::new(context.checkout.profile().generators.flag_docs);
    let script = script.filter(|path| context.checkout.snapshot().entry(path).is_some());
    let advice = script.map_or("Generate it again".to_owned(), |path| format!("Generate it again with `{path}`"));

    context.flag_pages.iter().filter_map(|(docs, help)| in_page(docs, help, &advice)).collect()
}

fn in_page(docs: &FlagDocs, help: &HelpFacts, advice: &str) -> Option<Finding> {
    let gone = docs.flags().filter(|(name, _)| help.surely_lacks(name));
    let mut stale = gone.map(|(name, at)| (format!("still has `--{name}`"), at)).collect_vec();
    stale.extend(help.shown.iter().flat_map(|flag| stale_flag(flag, help, docs)));
    if stale.is_empty() {
        return None;
    }

    let (component, all) = (&help.component, and_list(stale.iter().map(|(what, _)| what)));
    let message = format!("the flag reference of {component} {all}. {advice}");
    let finding = Finding::new(Severity::Warning, Rule::StaleFlagDocs, docs.file(), message).about(component);
    Some(finding.related_all(stale.iter().cloned()).faults(stale.iter().map(|(what, _)| format!("{component} {what}"))))
}

fn stale_flag(flag: &ShownFlag, help: &HelpFacts, docs: &FlagDocs) -> Vec<StaleLine> {
    if docs.line_of(&flag.name).is_none() {
        return vec![(format!("lacks `--{}`", flag.name), flag.at.clone())];
    }
    if let Some(gates) = &flag.gates {
        return stale_gates(gates, &flag.name, docs);
    }

    let controllers = help.controllers.iter().flat_map(|names| stale_controllers(names, flag, docs)).collect_vec();
    let names = if controllers.is_empty() { stale_lists(flag, docs) } else { controllers };
    stale_default(flag, docs).into_iter().chain(names).collect()
}

fn stale_default(flag: &ShownFlag, docs: &FlagDocs) -> Option<StaleLine> {
    let default = flag.default.as_deref()?;

    // The generator shows a zero by leaving the default out, but the help itself may end with one.
    let is_right = match docs.default_of(&flag.name) {
        Some(shown) => shown == default || flag.is_default_zero && flag.usage_ends_with_default,
        None => flag.is_default_zero,
    };

    let default = if default.is_empty() { "\"\"" } else { default };
    (!is_right).then(|| (format!("does not give `{default}` as the default of `--{}`", flag.name), flag.at.clone()))
}

/// The help lists the gates that are Alpha or Beta.
fn stale_gates(set: &ShownGates, flag: &str, docs: &FlagDocs) -> Vec<StaleLine> {
    let lacking = set
        .gates
        .iter()
        .filter(|gate| matches!(gate.stage.as_deref(), Some("Alpha" | "Beta")))
        .filter(|gate| docs.line_that_lists(flag, &gate.name).is_none())
        .map(|gate| (format!("lacks the gate `{}`", gate.name), gate.at.clone()));

    lacking.chain(docs.gates_in(flag).filter_map(|listed| stale_gate(set, listed))).collect()
}

fn stale_gate(set: &ShownGates, ListedGate { name, stage, default, at }: ListedGate) -> Option<StaleLine> {
    match set.gates.iter().find(|gate| gate.name == name) {
        None if set.is_whole && !BY_STAGE.contains(&name) => Some((format!("still has the gate `{name}`"), at)),
        Some(GateFact { stage: Some(own), at, .. }) if !own.eq_ignore_ascii_case(stage) => {
            Some((format!("shows the gate `{name}` as {stage} although it is {own}"), at.clone()))
        }
        Some(GateFact { default: Some(own), at, .. }) if *own != default => {
            Some((format!("does not give `{own}` as the default of the gate `{name}`"), at.clone()))
        }
        _ => None,
    }
}

/// The list of all controllers is the one that has most of them.
fn stale_controllers(registered: &RegisteredNames, flag: &ShownFlag, docs: &FlagDocs) -> Vec<StaleLine> {
    let names = registered.names.iter().map(String::as_str).collect_vec();
    let mut lists = docs.lists_in(&flag.name);
    let list = lists.find(|(list, _)| is_most(names.iter().filter(|name| list.contains(name)).count(), names.len()));

    let (listed, lacking): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| match &list {
        Some((list, _)) => list.contains(name),
        None => docs.line_that_lists(&flag.name, name).is_some(),
    });
    if !is_most(listed.len(), names.len()) {
        return Vec::new();
    }

    let mut found =
        lacking.iter().map(|name| (format!("lacks the controller `{name}`"), flag.at.clone())).collect_vec();
    if let Some((list, at)) = list.filter(|_| registered.is_whole) {
        let gone = list.iter().filter(|name| !names.contains(name));
        found.extend(gone.map(|name| (format!("still has the controller `{name}`"), at.clone())));
    }
    found
}

fn is_most(count: usize, total: usize) -> bool {
    total > 2 && count * 2 > total
}

/// The names that the help of a list flag offers, such as plugins, or the controllers that are off by default.
fn stale_lists(flag: &ShownFlag, docs: &FlagDocs) -> Vec<StaleLine> {
    let mut found = Vec::new();
    for (own, (shown, at)) in flag.lists.iter().zip(docs.lists_in(&flag.name)) {
        let Some(own) = own else { continue };
        let own = own.iter().map(String::as_str).collect_vec();

        let lacking = own.iter().filter(|name| !shown.contains(name)).map(|name| ("lacks", name));
        let gone = shown.iter().filter(|name| !own.contains(name)).map(|name| ("still has", name));
        for (verb, name) in lacking.chain(gone) {
            found.push((format!("{verb} `{name}` in a list under `--{}`", flag.name), at.clone()));
        }
    }
    found
}
