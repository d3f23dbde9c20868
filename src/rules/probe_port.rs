//! A component's probe asks a port that its flags do not open to the kubelet, or any probe asks the node's loopback.
//!
//! The pod is restarted over and over, or is never ready.
//!
//! Bad: a probe on port 9441 with `--health-probe-bind-address=:9440`.
//!
//! Good: the same port, on an address other than loopback.

use super::context::launch::breach;
use super::context::route::{InstalledProgram, Route};
use super::{Finding, Rule, RuleContext, Severity};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::argument::has_placeholder;
use crate::model::process::contract::{Probe, ProbeKind};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = context.in_deployments(in_launch);
    for route in &context.routes {
        for program in route.servers().filter(|program| program.pod.text(&["hostNetwork"]) != Some("true")) {
            found.extend(ProbeKind::ALL.into_iter().filter_map(|kind| loopback_host(route, program, kind)));
        }
    }
    found
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let probes = launch.contract.iter().flat_map(|contract| &contract.probes);
    probes.filter_map(|probe| closed_port(launch, probe)).collect()
}

fn closed_port(launch: &ComponentLaunch, probe: &Probe) -> Option<Finding> {
    let port = probe.port.as_deref().filter(|port| !has_placeholder(port))?;
    let listeners = launch.process.listeners.for_probes();
    if listeners.iter().any(|listener| listener.is_reachable_at(port) != Some(false)) {
        return None;
    }

    let (kind, likeliest) = (probe.kind.name(), listeners.first()?);
    let message = format!("the {kind} probe asks port {port}, which `{}` does not open to it", likeliest.argument());
    Some(breach(launch, Rule::ProbePort, &probe.at, Some(&likeliest.at), &message))
}

fn loopback_host(route: &Route, program: &InstalledProgram, kind: ProbeKind) -> Option<Finding> {
    let (probe, binary) = (kind.key(), &program.binary.text);
    let host = program.spec().get(&[probe, "httpGet", "host"])?;
    let address = host.as_str().filter(|address| matches!(*address, "127.0.0.1" | "localhost" | "::1"))?;

    let message = format!(
        "in {}, the {probe} of {binary} asks the host `{address}`, which is the node and not the pod. Leave `host` out",
        route.name
    );
    Some(Finding::new(Severity::Warning, Rule::ProbePort, host.at.clone(), message))
}
