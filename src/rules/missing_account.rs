//! A pod runs under a ServiceAccount that its install does not create in the pod's namespace.
//!
//! The pod is never admitted, so the install stalls.
//!
//! Bad: a Job that is always rendered, with a ServiceAccount inside `{{ if eq .Values.certs.mode "auto" }}`.
//!
//! Good: the account under the same conditions as the pods that use it.

use itertools::Itertools;

use super::context::route::{may_be_same, setting_of};
use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::{Node, pod_spec};
use crate::model::install::{Install, are_apart, has_placeholder, namespace_of};
use crate::source::Citation;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for install in &context.installs.all {
        let accounts = install.objects_of("ServiceAccount").map(|account| &account.node).collect_vec();
        // Go code may make several accounts from one literal, of which one is read.
        if !accounts.is_empty() && install.method.is_code() {
            continue;
        }

        let missing = install.objects().filter_map(|object| missing_account(install, &object.node, &accounts));
        for (name, places) in missing.into_group_map() {
            if context.may_call_absent(Rule::MissingAccount, &install.method.to_string(), install.unread()) {
                found.push(finding(install, name, &places));
            }
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}

/// The account that a workload runs as, and the line that names it, if it is none of `accounts`.
fn missing_account<'w>(
    install: &Install,
    workload: &'w Node<Citation>,
    accounts: &[&Node<Citation>],
) -> Option<(&'w str, &'w Citation)> {
    let field = pod_spec(workload)?.field("serviceAccountName")?;
    let name = field.value.as_str().filter(|name| !matches!(*name, "" | "default") && !has_placeholder(name))?;

    let namespace = namespace_of(install, workload);
    let is_made = accounts.iter().any(|made| {
        made.name().is_some_and(|own| may_be_same(own, name)) && !are_apart(namespace_of(install, made), namespace)
    });
    (!is_made).then_some((name, &field.key_at))
}

fn finding(install: &Install, name: &str, places: &[&Citation]) -> Finding {
    let message = format!(
        "{}{} runs pods as the ServiceAccount `{name}`, which it does not create in their namespace. Create it wherever they are",
        install.method,
        setting_of(install)
    );

    Finding::new(Severity::Warning, Rule::MissingAccount, places[0].clone(), message)
        .related_all(places.iter().map(|&at| ("also here", at.clone())))
        .faults(places.iter().map(|at| format!("{name} {}", at.path())))
}
