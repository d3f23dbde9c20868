//! A server's container has a port, a probe or a security setting in some install methods, and not in others.
//!
//! Monitoring finds metrics by the port's name, and a pod without a probe is not restarted when it hangs. Methods may
//! differ on purpose, so this is a note.
//!
//! Bad: `ports: [{name: metrics, containerPort: 8080}]` in the chart alone.
//!
//! Good: the same port in every method.

use indexmap::IndexMap;
use itertools::Itertools;

use super::context::drift::{Drift, Form, servers};
use super::context::route::Program;
use super::{Context, Finding, Rule, Severity};
use crate::source::Citation;
use crate::wording::and_list;

const SETTINGS: [&str; 6] = [
    "livenessProbe",
    "readinessProbe",
    "automountServiceAccountToken",
    "securityContext.allowPrivilegeEscalation",
    "securityContext.runAsNonRoot",
    "securityContext.seccompProfile",
];

pub fn check(context: &Context) -> Vec<Finding> {
    // One omission usually spans the servers of a method, so it is one finding for all of them.
    let mut omissions = IndexMap::<_, Vec<_>>::new();
    for (binary, programs) in servers(&context.routes) {
        let forms = programs.iter().map(|(route, program)| Form {
            route,
            at: program.container.at.clone(),
            traits: traits(program),
            unread: program.unread(&["ports", "securityContext"]),
        });
        for drift in Drift::among(context, Rule::PodDrift, &forms.collect_vec()) {
            for ((name, example), (route, at)) in drift.traits.iter().cartesian_product(&drift.lacking) {
                omissions.entry((name.clone(), *route)).or_default().push((
                    binary.clone(),
                    at.clone(),
                    drift.having[0],
                    example.clone(),
                ));
            }
        }
    }
    let findings = omissions.into_iter().map(|((name, route), places)| {
        let (_, at, other, example) = places[0].clone();
        let message = format!(
            "{route} gives {} no {name}, unlike {}. Add it, unless this is deliberate",
            and_list(places.iter().map(|(binary, ..)| binary)),
            and_list(places.iter().map(|(_, _, other, _)| other)),
        );
        Finding::new(Severity::Note, Rule::PodDrift, at, message)
            .related_all(places.iter().map(|(binary, at, ..)| (binary, at.clone())))
            .related(format!("in {other}"), example)
            .faults(places.iter().map(|(binary, ..)| format!("{route} {binary} {name}")))
    });
    findings.collect()
}

fn traits(program: &Program) -> Vec<(String, Citation)> {
    let spec = program.spec();
    let settings = SETTINGS.into_iter().filter_map(|setting| {
        let (key, owners) = (setting.rsplit_once('.').map_or(setting, |(_, key)| key), [spec, program.pod]);
        let holder =
            |owner| if key == setting { Some(owner) } else { crate::manifest::Node::get(owner, &["securityContext"]) };
        let field = owners.into_iter().find_map(|owner| holder(owner)?.field(key))?;
        Some((format!("`{setting}`"), field.key_at.clone()))
    });
    // Methods name the other ports as they like, and nothing outside the pod goes by those names.
    let metrics = spec.items(&["ports"]).iter().filter(|port| port.text(&["name"]) == Some("metrics"));
    settings.chain(metrics.map(|port| ("port named `metrics`".to_owned(), port.at.clone()))).collect()
}
