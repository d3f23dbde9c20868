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

use super::context::drift::{Drift, RouteForm, servers};
use super::context::route::InstalledProgram;
use super::{Finding, Rule, RuleContext, Severity};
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

/// A server that lacks a trait in one route.
struct MissingTrait<'r> {
    binary: &'r str,
    at: Citation,
    /// A route that has it, and where.
    other_route: &'r str,
    example: Citation,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    // One omission usually spans the servers of a method, so it is one finding for all of them.
    let mut omissions = IndexMap::<_, Vec<_>>::new();
    for (binary, programs) in servers(&context.routes) {
        let forms = programs.iter().map(|(route, program)| form(context, route, program)).collect_vec();

        for Drift { traits, having, lacking, .. } in Drift::among(context, Rule::PodDrift, &forms) {
            for ((name, example), (route, at)) in traits.into_iter().cartesian_product(lacking) {
                let omission = MissingTrait { binary, at, other_route: having[0], example };
                omissions.entry((name, route)).or_default().push(omission);
            }
        }
    }
    omissions.iter().map(|((name, route), same)| finding(name, route, same)).collect()
}

fn finding(name: &str, route: &str, omissions: &[MissingTrait]) -> Finding {
    let message = format!(
        "{route} gives {} no {name}, unlike {}. Add it, unless this is deliberate",
        and_list(omissions.iter().map(|omission| omission.binary)),
        and_list(omissions.iter().map(|omission| omission.other_route)),
    );

    let first = &omissions[0];
    Finding::new(Severity::Note, Rule::PodDrift, first.at.clone(), message)
        .related_all(omissions.iter().map(|omission| (omission.binary, omission.at.clone())))
        .related(format!("in {}", first.other_route), first.example.clone())
        .faults(omissions.iter().map(|omission| format!("{route} {} {name}", omission.binary)))
}

fn form<'r>(context: &RuleContext, route: &'r str, program: &'r InstalledProgram) -> RouteForm<'r> {
    let settings = SETTINGS.into_iter().filter_map(|setting| Some((format!("`{setting}`"), key_of(program, setting)?)));

    // Methods name the other ports as they like, and nothing outside the pod goes by those names.
    let metrics_names = context.checkout.profile().runtime.metrics_port_names;
    let metrics = program.spec().items(&["ports"]).iter().filter_map(|port| {
        let name = port.text(&["name"]).filter(|name| metrics_names.contains(name))?;
        Some((format!("port named `{name}`"), port.at.clone()))
    });

    let (traits, unread) = (settings.chain(metrics).collect(), program.unread(&["ports", "securityContext"]));
    RouteForm { route, at: program.container.at.clone(), traits, unread }
}

/// Where the container, or else its pod, has one of [`SETTINGS`].
fn key_of(program: &InstalledProgram, setting: &str) -> Option<Citation> {
    let field = [program.spec(), program.pod].into_iter().find_map(|owner| match setting.split_once('.') {
        Some((outer, key)) => owner.get(&[outer])?.field(key),
        None => owner.field(setting),
    });
    field.map(|field| field.key_at.clone())
}
