//! A webhook's or a role's rule names a resource that the CRDs of its group do not define, or a webhook's rule gives
//! a scope that the resource does not have.
//!
//! Such a rule matches nothing: the webhook is never called, or the role grants nothing.
//!
//! Bad: `resources: [ships]` with `scope: Namespaced`, where the CRD says `scope: Cluster`.
//!
//! Good: the group, plural and scope of the CRD.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::Node;
use crate::model::install::Crd;
use crate::source::Citation;
use crate::wording::did_you_mean;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for route in &context.routes {
        for hook in route.hooks() {
            let owner = format!("the entry for `{}` in {}", hook.path, route.name);
            let rules = hook.entry.items(&["rules"]).iter();
            let faulty = rules.flat_map(|rule| in_rule(context, rule, &owner, context.severity_of_absence()));
            found.extend(faulty.map(|finding| finding.about(&route.name)));
        }

        for role in route.objects_of(|kind| kind.ends_with("Role")) {
            let owner = format!("the role `{}` in {}", role.name().unwrap_or_default(), route.name);
            found.extend(role.items(&["rules"]).iter().flat_map(|rule| in_rule(context, rule, &owner, Severity::Note)));
        }
    }
    found
}

/// For one entry under `rules`, of the webhook or the role that `owner` names.
pub(super) fn in_rule(context: &RuleContext, rule: &Node<Citation>, owner: &str, severity: Severity) -> Vec<Finding> {
    let groups = rule.items(&["apiGroups"]).iter().filter_map(Node::as_str).collect_vec();
    let defined = context.crds().filter(|crd| groups.contains(&crd.group.as_str())).collect_vec();
    // What any other group has is not known.
    let is_closed = !groups.is_empty() && groups.iter().all(|group| defined.iter().any(|crd| crd.group == *group));
    let unread = context.crd_folders.iter().find_map(|folder| folder.unread_crd.as_ref());

    let mut found = Vec::new();
    for (plural, at) in rule.items(&["resources"]).iter().filter_map(named_resource) {
        if let Some(crd) = defined.iter().find(|crd| crd.plural == plural) {
            found.extend(other_scope(rule, crd, owner, severity));
        } else if is_closed && context.may_call_absent(Rule::UnknownResource, "the CRDs", unread) {
            let fault = format!("{owner} names `{plural}`, which no CRD defines in `{}`", groups.join("`, `"));
            let advice = did_you_mean(plural, defined.iter().map(|crd| crd.plural.as_str()));
            // Other projects often share a group with their siblings, so there only a near miss says something.
            let is_near = defined.iter().any(|crd| strsim::damerau_levenshtein(&crd.plural, plural) <= 2);
            if !is_near && context.checkout.profile().found.is_some() {
                continue;
            }

            let message = format!("{fault}. {advice}Correct or remove it");
            found.push(Finding::new(severity, Rule::UnknownResource, at.clone(), message).faults([fault]));
        }
    }
    found
}

/// Without its subresource. `None` for a wildcard or a placeholder.
fn named_resource(resource: &Node<Citation>) -> Option<(&str, &Citation)> {
    let plural = resource.as_str()?.split('/').next().filter(|plural| !plural.contains(['*', '{']))?;
    Some((plural, &resource.at))
}

fn other_scope(rule: &Node<Citation>, crd: &Crd, owner: &str, severity: Severity) -> Option<Finding> {
    let (Crd { plural, scope: right, .. }, scope) = (crd, rule.get(&["scope"])?);
    let given = scope.as_str().filter(|given| matches!(*given, "Cluster" | "Namespaced") && given != right)?;

    let message = format!("{owner} gives `{plural}` the scope `{given}`, so it never matches. Make it `{right}`");
    Some(Finding::new(severity, Rule::UnknownResource, scope.at.clone(), message).related("the CRD", crd.at.clone()))
}
