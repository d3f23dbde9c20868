//! The terms that depend on the process's flags: kubeconfigs, leader election, probes and ports.

use super::{ContractTerm, Topic};
use crate::model::process::contract::{ContractFacts, DeclaredPort, FileSource, Kubeconfig, Probe, Replicas};
use crate::model::process::election::Election;
use crate::model::process::launch::{LaunchFacts, Listener, Listeners};
use crate::wording::count;

pub fn kubeconfigs(facts: &ContractFacts) -> Vec<ContractTerm> {
    if facts.kubeconfigs.is_empty() {
        return vec![Topic::Kubeconfig.term(None, "none; it uses the pod's account")];
    }

    let terms = facts.kubeconfigs.iter().map(|Kubeconfig { index, flag, path, source }| {
        let origin = match source {
            Some(FileSource::Secret(name)) => format!(", from Secret `{name}`"),
            Some(FileSource::Volume(name)) => format!(", from volume `{name}`"),
            Some(FileSource::NoVolume) => ", from no volume".to_owned(),
            None => String::new(),
        };
        Topic::Kubeconfig.term(facts.argument_lines.get(*index).cloned(), format!("`{flag}={path}`{origin}"))
    });
    terms.collect()
}

pub fn election(replicas: Option<&Replicas>, process: &LaunchFacts) -> Option<ContractTerm> {
    let mut value = match process.election.as_ref()? {
        Election::Never => "none".to_owned(),
        Election::Off => "off".to_owned(),
        Election::Held { is_sure, namespace, name } => {
            let state = if *is_sure { "on" } else { "on or off" };
            match namespace.as_str() {
                "" => format!("{state}, Lease `{name}` in the pod's namespace"),
                _ => format!("{state}, Lease `{namespace}/{name}`"),
            }
        }
    };

    if let Some(number) = replicas.and_then(|replicas| replicas.count) {
        value += &format!("; {}", count(number as usize, "replica"));
    }
    Some(Topic::LeaderElection.term(replicas.map(|replicas| replicas.at.clone()), value))
}

pub fn probes(facts: &ContractFacts, listeners: &Listeners) -> Vec<ContractTerm> {
    if facts.probes.is_empty() {
        return vec![Topic::Probes.term(None, "none")];
    }
    facts.probes.iter().map(|probe| Topic::Probes.term(Some(probe.at.clone()), probe_text(probe, listeners))).collect()
}

fn probe_text(Probe { kind, port, path, .. }: &Probe, listeners: &Listeners) -> String {
    let kind = kind.name();
    let Some(port) = port else { return format!("{kind} by a command") };

    let server = listeners.for_probes().into_iter().find(|listener| listener.is_reachable_at(port) == Some(true));
    let served = server.map(|listener| format!(", served by --{}", listener.flag)).unwrap_or_default();
    format!("{kind} on `:{port}{path}`{served}")
}

pub fn ports(facts: &ContractFacts, listeners: &Listeners) -> Vec<ContractTerm> {
    let metrics =
        listeners.metrics.iter().map(|listener| port(facts, Topic::Metrics, listener, facts.metrics_port.as_ref()));
    let secure =
        listeners.secure.iter().map(|listener| port(facts, Topic::SecurePort, listener, facts.secure_port.as_ref()));
    metrics.chain(secure).collect()
}

fn port(facts: &ContractFacts, topic: Topic, listener: &Listener, declared: Option<&DeclaredPort>) -> ContractTerm {
    let argument = listener.argument();
    match declared {
        Some(DeclaredPort { number, at, .. }) => {
            topic.term(Some(at.clone()), format!("`{argument}`, declared as port {number}"))
        }
        None => {
            let mention = listener.last_mention.and_then(|index| facts.argument_lines.get(index));
            topic.term(mention.cloned(), format!("`{argument}`, not a declared port"))
        }
    }
}
