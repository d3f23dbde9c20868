//! Install methods call the same webhook path for different operations or resources, or with different failure
//! policies.
//!
//! A request that one method has checked passes unchecked under another.
//!
//! Bad: `operations: [CREATE, UPDATE]` in the chart, and `[CREATE]` in the operator.
//!
//! Good: the same rules in every method.

use itertools::Itertools;

use super::context::drift::{Drift, RouteForm, side_by_side};
use super::{Finding, Rule, RuleContext, Severity, unknown_resource};
use crate::manifest::Node;
use crate::model::install::{WebhookEntry, has_placeholder, unread_entry};
use crate::source::Citation;

const LISTS: [&str; 3] = ["operations", "apiGroups", "resources"];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let paths = side_by_side(&context.routes, |route| {
        route.hooks().into_iter().filter(|hook| is_sound(context, hook)).map(|hook| (hook.path, hook.entry))
    });

    let mut found = Vec::new();
    for (path, entries) in paths {
        let forms = entries.into_iter().map(|(route, entry)| form(route, entry)).collect_vec();
        let drifts = Drift::among(context, Rule::WebhookDrift, &forms);
        found.extend(drifts.iter().map(|drift| drift.finding(Severity::Warning, &format!("`{path}`"), "has")));
    }
    found
}

/// An entry that names what does not exist is reported as such.
fn is_sound(context: &RuleContext, hook: &WebhookEntry) -> bool {
    let mut rules = hook.entry.items(&["rules"]).iter();
    rules.all(|rule| unknown_resource::in_rule(context, rule, "", Severity::Error).is_empty())
}

fn form<'r>(route: &'r str, entry: &'r Node<Citation>) -> RouteForm<'r> {
    RouteForm { route, at: entry.at.clone(), traits: traits(entry), unread: unread(entry) }
}

fn unread(entry: &Node<Citation>) -> Option<&Citation> {
    let mut lists = entry.items(&["rules"]).iter().cartesian_product(LISTS);
    let in_rule = lists.find_map(|(rule, key)| unread_entry(rule, key));
    in_rule.or_else(|| ["rules", "failurePolicy"].into_iter().find_map(|key| unread_entry(entry, key)))
}

fn traits(entry: &Node<Citation>) -> Vec<(String, Citation)> {
    let lists = entry.items(&["rules"]).iter().cartesian_product(LISTS);
    let items = lists.flat_map(|(rule, key)| rule.items(&[key]).iter().map(move |item| (key, item)));
    let ignores = entry.get(&["failurePolicy"]).filter(|policy| policy.as_str() == Some("Ignore"));

    let all = items.chain(ignores.map(|policy| ("failurePolicy", policy)));
    let known = all.filter(|(_, item)| !item.as_str().is_some_and(has_placeholder));
    known.filter_map(|(key, item)| Some((format!("`{key}: {}`", item.as_str()?), item.at.clone()))).collect()
}
