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
use super::{Context, Finding, Rule, Severity};
use crate::manifest::pod_spec;
use crate::model::install::{Install, Method};

pub fn check(context: &Context) -> Vec<Finding> {
    let creates = |install: &Install, name: &str| {
        install.objects_of("Secret").filter_map(|secret| secret.node.name()).any(|made| may_be_same(made, name))
    };
    let mut found = Vec::new();
    for install in context.installs.all.iter().filter(|install| matches!(install.method, Method::Helm(_))) {
        let volumes = install.objects().filter_map(|object| Some((&object.node, pod_spec(&object.node)?)));
        let volumes =
            volumes.flat_map(|(workload, pod)| pod.items(&["volumes"]).iter().map(move |volume| (workload, volume)));
        let named = volumes.filter_map(|(workload, volume)| {
            let source = volume.get(&["secret"]).filter(|source| source.text(&["optional"]) != Some("true"))?;
            let field = source.field("secretName").filter(|field| field.value.at.path().name() != "values.yaml")?;
            let name = field.value.as_str().filter(|name| !name.contains("{{") && !creates(install, name))?;
            Some((name, [("named here", field.key_at.clone()), ("the workload", workload.at.clone())]))
        });
        for (name, places) in named.into_group_map() {
            if !context.may_call_absent(Rule::MissingSecret, "the chart", install.unread()) {
                break;
            }

            let is_made_elsewhere =
                context.installs.all.iter().any(|other| other.method == install.method && creates(other, name));
            let message = format!(
                "the chart{} mounts the Secret `{name}`, which it does not create. Create it, or correct the name",
                setting_of(install)
            );
            let finding = Finding::new(
                if is_made_elsewhere { Severity::Note } else { Severity::Warning },
                Rule::MissingSecret,
                places[0][0].1.clone(),
                message,
            );
            let faults = places.iter().map(|[_, (_, at)]| format!("{name} {}", at.path())).collect_vec();
            found.push(finding.related_all(places.into_iter().flatten()).faults(faults));
        }
    }
    found.into_iter().unique_by(|finding| finding.faults.clone()).collect()
}
