//! A `+kubebuilder:rbac` marker grants a right that no call needs.
//!
//! Whoever takes the process over has that right too. This is a note, because a library that is not read may make the
//! call. A verb that is also used on a kind chosen at run time is never listed, nor is `get` beside `list` and `watch`.
//!
//! Bad: `verbs=get;list;watch;create;update;patch;delete` as it was scaffolded, for a kind that is only read.
//!
//! Good: `verbs=get;list;watch`.

use itertools::{Itertools, iproduct};

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::api::{Verb, qualified};
use crate::model::facts::ApiCallFact;
use crate::model::install::RbacMarker;
use crate::model::survey::by_component;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut each = Vec::new();
    for parts in by_component(context.parts) {
        let Ok(component) = context.checkout.component(&parts[0].component) else { continue };
        let calls = parts.iter().flat_map(|part| part.found.sorted_api_calls()).collect_vec();
        each.extend(context.marked_rights(component).map(|marked| (marked, calls)));
    }

    // A marker in a package that several commands share is needed if one of them needs it.
    let markers = each.iter().flat_map(|(marked, _)| &marked.markers).unique_by(|marker| &marker.rule.at);
    let findings = markers.filter_map(|marker| {
        let users = each.iter().filter(|(marked, _)| marked.markers.iter().any(|own| own.rule.at == marker.rule.at));
        finding(marker, &users.flat_map(|(_, calls)| calls).copied().collect_vec())
    });
    findings.collect()
}

fn finding(marker: &RbacMarker, calls: &[&ApiCallFact]) -> Option<Finding> {
    let unneeded = unneeded_rights(marker, calls);
    let phrases = unneeded.iter().map(|(group, resource, verbs)| {
        format!("{} on `{}`", and_list(verbs.iter().map(|verb| format!("`{verb}`"))), qualified(group, resource))
    });
    let faults = unneeded
        .iter()
        .flat_map(|(group, resource, verbs)| verbs.iter().map(move |verb| format!("{verb} {group} {resource}")));

    let message = format!("this marker grants {}, which no call that was found needs", phrases.format("; "));
    let finding = Finding::new(Severity::Note, Rule::UnusedMarker, marker.rule.at.clone(), message).faults(faults);
    (!unneeded.is_empty()).then_some(finding)
}

/// Each group and resource of a marker with the verbs that no call may need.
pub fn unneeded_rights<'m>(marker: &'m RbacMarker, calls: &[&ApiCallFact]) -> Vec<(&'m str, &'m str, Vec<&'m str>)> {
    // Whoever writes a role has to hold every right in it.
    if calls.iter().any(|call| matches!(call.verb, Verb::Escalate | Verb::Bind)) {
        return Vec::new();
    }

    // The API server asks for `finalizers` of whoever sets an owner reference that blocks deletion.
    let resources = marker.rule.resources.iter().filter(|resource| !resource.ends_with("/finalizers"));
    let each = iproduct!(&marker.rule.groups, resources).map(|(group, resource)| {
        let verbs =
            marker.rule.verbs.iter().filter(|verb| !calls.iter().any(|call| may_need(call, group, resource, verb)));
        (group.as_str(), resource.as_str(), verbs.map(String::as_str).collect_vec())
    });
    each.filter(|(.., verbs)| !verbs.is_empty()).collect()
}

fn may_need(call: &ApiCallFact, group: &str, resource: &str, verb: &str) -> bool {
    let may_be = |own: &str, listed: &str| own == listed || own == "*" || listed == "*";
    let (name, subresource) = resource.split_once('/').unwrap_or((resource, ""));

    // A read from the cache needs no `get`, but would as soon as the cache is turned off for its kind.
    let has_verb = may_be(call.verb.name(), verb) || (verb, &call.verb) == ("get", &Verb::Watch);
    let is_named =
        (may_be(&call.resource.group, group) || call.resource.has_unknown_group()) && may_be(&call.resource.name, name);
    let has_subresource =
        resource == "*" || may_be(call.resource.subresource.as_deref().unwrap_or_default(), subresource);
    has_verb && has_subresource && (is_named || call.resource.unread.is_some())
}
