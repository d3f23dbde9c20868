//! A pod runs under a ServiceAccount that its install does not create.
//!
//! The pod is never admitted, so the install stalls.
//!
//! Bad: a Job that is always rendered, with a ServiceAccount inside `{{ if eq .Values.certs.mode "auto" }}`.
//!
//! Good: the account under the same conditions as the pods that use it.

use itertools::Itertools;

use super::Facts;
use super::facts::route::{may_be_same, setting_of};
use crate::answer::{Finding, Severity};
use crate::manifest::pod_spec;
use crate::model::install::Method;

pub const NAME: &str = "missing-account";

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    for install in &facts.installs.all {
        let accounts = install.objects_of("ServiceAccount").filter_map(|account| account.node.name()).collect_vec();
        // Go code may make several accounts from one literal, of which one is read.
        if !accounts.is_empty() && !matches!(install.method, Method::Manifests(_) | Method::Helm(_)) {
            continue;
        }
        let used = install.objects().filter_map(|object| {
            let pod = pod_spec(&object.node)?;
            let name = pod
                .text(&["serviceAccountName"])
                .filter(|name| !matches!(*name, "" | "default") && !name.contains("{{"))?;
            Some((name, &pod.field("serviceAccountName")?.key_at))
        });
        for (name, places) in
            used.filter(|(name, _)| !accounts.iter().any(|made| may_be_same(made, name))).into_group_map()
        {
            let message = format!(
                "{}{} runs pods as the ServiceAccount `{name}`, which it does not create. Create it wherever they are",
                install.method,
                setting_of(install)
            );
            let finding = Finding::new(Severity::Warning, NAME, places[0].clone(), message);
            let faults = places.iter().map(|at| format!("{name} {}", at.path())).collect_vec();
            found.push(finding.related_all(places.into_iter().map(|at| ("also here", at.clone()))).faults(faults));
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}
