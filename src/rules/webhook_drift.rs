//! Install methods call the same webhook path for different operations or resources, or with different failure
//! policies.
//!
//! A request that one method has checked passes unchecked under another.
//!
//! Bad: `operations: [CREATE, UPDATE]` in the chart, and `[CREATE]` in the operator.
//!
//! Good: the same rules in every method.

use itertools::Itertools;

use super::context::drift::{Drift, Form, side_by_side};
use super::context::webhook::Hook;
use super::{Context, Finding, Rule, Severity, unknown_resource};
use crate::manifest::Node;
use crate::model::install::{has_placeholder, unread_entry};
use crate::source::Citation;

const LISTS: [&str; 3] = ["operations", "apiGroups", "resources"];

pub fn check(context: &Context) -> Vec<Finding> {
    // An entry that names what does not exist is reported as such.
    let is_sound = |hook: &Hook| {
        hook.entry
            .items(&["rules"])
            .iter()
            .all(|rule| unknown_resource::faults(context, rule, "", Severity::Error).is_empty())
    };
    let paths = side_by_side(&context.routes, |route| {
        route.hooks().into_iter().filter(is_sound).map(|hook| (hook.path.to_owned(), hook.entry))
    });
    let findings = paths.flat_map(|(path, entries)| {
        let forms = entries.into_iter().map(|(route, entry)| Form {
            route,
            at: entry.at.clone(),
            traits: traits(entry),
            unread: unread(entry),
        });
        let drifts = Drift::among(context, Rule::WebhookDrift, &forms.collect_vec()).into_iter();
        drifts.map(move |drift| drift.finding(Severity::Warning, Rule::WebhookDrift, &format!("`{path}`"), "has"))
    });
    findings.collect()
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
