//! The generated role and the `+kubebuilder:rbac` markers grant different rights.
//!
//! A marker has no effect until the role is generated again, and a rule that was added to the role by hand is lost then.
//!
//! Bad: a new marker for `secrets`, and `config/rbac/role.yaml` as it was.
//!
//! Good: `make manifests` after each change to a marker.

use itertools::{Itertools, iproduct};

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::api::qualified;
use crate::model::install::{MarkedRights, RbacMarker, Rule as PolicyRule};
use crate::wording::some_of;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let marked = context.checkout.components.iter().filter_map(|component| context.marked_rights(component));
    let all = marked.filter(|marked| !marked.generated.is_empty()).collect_vec();

    let markers = all.iter().flat_map(|marked| &marked.markers).unique_by(|marker| &marker.rule.at);
    let of_markers = markers.filter_map(|marker| not_generated(marker, &all));
    of_markers.chain(all.iter().flat_map(|marked| not_marked(context, marked))).collect()
}

/// Where several commands share a package, its markers may be meant for the role of only one.
fn not_generated(marker: &RbacMarker, all: &[MarkedRights]) -> Option<Finding> {
    let users = all.iter().filter(|marked| marked.markers.iter().any(|own| own.rule.at == marker.rule.at));
    let generated = users.flat_map(|marked| &marked.generated).collect_vec();
    let role = &generated.first()?.at;

    let advice = match marker.is_in_doc_comment {
        true => "controller-gen may pass over a marker in a doc comment: put a blank line after it, and generate",
        false => "Generate",
    };
    let message =
        |rights| format!("this marker grants {rights}, and {} does not. {advice} the role again", role.path());
    Some(finding(&marker.rule, &generated, message)?.related("the generated role", role.clone()))
}

fn not_marked(context: &RuleContext, MarkedRights { markers, generated, .. }: &MarkedRights) -> Vec<Finding> {
    let linked = markers.iter().map(|marker| &marker.rule).collect_vec();
    if generated.iter().all(|rule| lacking(rule, &linked).is_empty()) {
        return Vec::new();
    }

    let everywhere = context.checkout.all_rbac_markers();
    let everywhere = everywhere.iter().map(|marker| &marker.rule).collect_vec();
    let message =
        |rights| format!("this role grants {rights}, and no marker does, so generating it again takes that away");
    generated.iter().filter_map(|rule| finding(rule, &everywhere, message)).collect()
}

fn finding(rule: &PolicyRule, others: &[&PolicyRule], message: impl Fn(String) -> String) -> Option<Finding> {
    let rights = Some(lacking(rule, others)).filter(|rights| !rights.is_empty())?;
    Some(Finding::new(Severity::Warning, Rule::StaleRole, rule.at.clone(), message(some_of(&rights, 4))).faults(rights))
}

/// The rights of `rule` that none of `others` lists.
fn lacking(rule: &PolicyRule, others: &[&PolicyRule]) -> Vec<String> {
    let rights = iproduct!(&rule.groups, &rule.resources, &rule.verbs);
    let unlisted =
        rights.filter(|(group, resource, verb)| !others.iter().any(|other| other.lists(group, resource, verb)));
    unlisted.map(|(group, resource, verb)| format!("`{verb} {}`", qualified(group, resource))).collect()
}
