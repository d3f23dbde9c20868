//! A pod runs under a ServiceAccount that its install does not create in the pod's namespace.
//!
//! The pod is never admitted, so the install stalls.
//!
//! Bad: a Job that is always rendered, with a ServiceAccount inside `{{ if eq .Values.certs.mode "auto" }}`.
//!
//! Good: the account under the same conditions as the pods that use it.

use itertools::Itertools;

use super::context::route::{may_be_same, setting_of};
use super::{Context, Finding, Rule, Severity};
use crate::manifest::pod_spec;
use crate::model::install::{Method, are_apart, namespace_of};

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for install in &context.installs.all {
        let accounts = install.objects_of("ServiceAccount").map(|account| &account.node).collect_vec();
        // Go code may make several accounts from one literal, of which one is read.
        if !accounts.is_empty() && !matches!(install.method, Method::Manifests(_) | Method::Helm(_)) {
            continue;
        }
        let missing = install.objects().filter_map(|object| {
            let pod = pod_spec(&object.node)?;
            let name = pod
                .text(&["serviceAccountName"])
                .filter(|name| !matches!(*name, "" | "default") && !name.contains("{{"))?;
            let namespace = namespace_of(install, &object.node);
            let is_made = accounts.iter().any(|made| {
                made.name().is_some_and(|own| may_be_same(own, name))
                    && !are_apart(namespace_of(install, made), namespace)
            });
            (!is_made).then_some((name, &pod.field("serviceAccountName")?.key_at))
        });
        for (name, places) in missing.into_group_map() {
            if !context.may_call_absent(Rule::MissingAccount, &install.method.to_string(), install.unread()) {
                break;
            }

            let message = format!(
                "{}{} runs pods as the ServiceAccount `{name}`, which it does not create in their namespace. Create it wherever they are",
                install.method,
                setting_of(install)
            );
            let finding = Finding::new(Severity::Warning, Rule::MissingAccount, places[0].clone(), message);
            let faults = places.iter().map(|at| format!("{name} {}", at.path())).collect_vec();
            found.push(finding.related_all(places.into_iter().map(|at| ("also here", at.clone()))).faults(faults));
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}
