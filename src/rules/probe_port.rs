//! A component's probe asks a port that its flags do not open to the kubelet, or any probe asks the node's loopback.
//!
//! The pod is restarted over and over, or is never ready.
//!
//! Bad: a probe on port 9441 with `--health-probe-bind-address=:9440`.
//!
//! Good: the same port, on an address other than loopback.

use super::{Context, Finding, Rule, Severity};

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = context.launched(Rule::ProbePort);
    for route in &context.routes {
        for program in route.servers().filter(|program| program.pod.text(&["hostNetwork"]) != Some("true")) {
            let probes = ["livenessProbe", "readinessProbe", "startupProbe"].into_iter();
            let hosts = probes.filter_map(|probe| Some((probe, program.spec().get(&[probe, "httpGet", "host"])?)));
            for (probe, host) in hosts {
                let Some(address @ ("127.0.0.1" | "localhost" | "::1")) = host.as_str() else { continue };
                let message = format!(
                    "in {}, the {probe} of {} asks the host `{address}`, which is the node and not the pod. Leave `host` out",
                    route.name, program.binary.text
                );
                found.push(Finding::new(Severity::Warning, Rule::ProbePort, host.at.clone(), message));
            }
        }
    }
    found
}
