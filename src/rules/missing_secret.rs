//! A chart's pod mounts a Secret that the chart names itself, and does not create with those values.
//!
//! The pod waits for its volume for ever. Where an earlier release may have made the Secret, because a setting drops
//! it from the chart, this is a note.
//!
//! Bad: `secretName: etcd-cert` in a Deployment, and a Secret named `{{ .Release.Name }}-etcd-cert`.
//!
//! Good: one name in both, or a name that comes from `values.yaml`.

use itertools::Itertools;

use super::context::route::{may_be_same, setting_of};
use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::{Node, pod_spec};
use crate::model::install::{Install, Method, has_placeholder};
use crate::source::Citation;

/// A volume that needs a Secret whose name the chart itself chooses.
struct SecretVolume<'i> {
    secret: &'i str,
    named_at: &'i Citation,
    workload: &'i Citation,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for install in context.installs.all.iter().filter(|install| matches!(install.method, Method::Helm(_))) {
        let volumes = install.objects().flat_map(|object| secret_volumes(&object.node));
        let lacking = volumes.filter(|volume| !creates(install, volume.secret));

        for same in lacking.into_group_map_by(|volume| volume.secret).into_values() {
            if context.may_call_absent(Rule::MissingSecret, "the chart", install.unread()) {
                found.push(finding(context, install, &same));
            }
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}

fn secret_volumes(workload: &Node<Citation>) -> impl Iterator<Item = SecretVolume<'_>> {
    pod_spec(workload).into_iter().flat_map(|pod| pod.items(&["volumes"])).filter_map(|volume| {
        let source = volume.get(&["secret"]).filter(|source| source.text(&["optional"]) != Some("true"))?;
        let field = source.field("secretName").filter(|field| field.value.at.path().name() != "values.yaml")?;
        let secret = field.value.as_str().filter(|name| !has_placeholder(name))?;
        Some(SecretVolume { secret, named_at: &field.key_at, workload: &workload.at })
    })
}

fn creates(install: &Install, name: &str) -> bool {
    // cert-manager makes the Secret that a Certificate names.
    let issued = install.objects_of("Certificate").filter_map(|object| object.node.text(&["spec", "secretName"]));
    install
        .objects_of("Secret")
        .filter_map(|secret| secret.node.name())
        .chain(issued)
        .any(|made| may_be_same(made, name))
}

fn finding(context: &RuleContext, install: &Install, volumes: &[SecretVolume]) -> Finding {
    let name = volumes[0].secret;
    let mut same_chart = context.installs.all.iter().filter(|other| other.method == install.method);
    let severity = if same_chart.any(|other| creates(other, name)) { Severity::Note } else { Severity::Warning };

    let message = format!(
        "the chart{} mounts the Secret `{name}`, which it does not create. Create it, or correct the name",
        setting_of(install)
    );
    let places = volumes
        .iter()
        .flat_map(|volume| [("named here", volume.named_at.clone()), ("the workload", volume.workload.clone())]);

    Finding::new(severity, Rule::MissingSecret, volumes[0].named_at.clone(), message)
        .related_all(places)
        .faults(volumes.iter().map(|volume| format!("{name} {}", volume.workload.path())))
}
