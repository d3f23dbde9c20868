//! Probes and container ports, against the flags that say where the process listens.

use itertools::Itertools;

use super::{Place, Reader, Topic};
use crate::manifest::Node;
use crate::model::process::argument::has_placeholder;
use crate::rules::Rule;

/// A flag that gives an address or a port, and its value.
struct Listener {
    flag: String,
    /// `None` when it is not known.
    address: Option<String>,
}

impl Listener {
    fn port(&self) -> Option<&str> {
        self.address.as_deref()?.rsplit(':').next().filter(|port| !has_placeholder(port))
    }

    /// Whether the kubelet, which calls from outside the pod's loopback, can reach it there. `None` if not known.
    fn serves(&self, port: &str) -> Option<bool> {
        let is_local = ["127.", "localhost:", "[::1]"]
            .iter()
            .any(|host| self.address.as_ref().is_some_and(|address| address.starts_with(host)));
        Some(self.port()? == port && !is_local)
    }

    fn quoted(&self) -> String {
        format!("`--{}={}`", self.flag, self.address.as_deref().unwrap_or("?"))
    }
}

impl<P: Clone + Into<Place>> Reader<'_, '_, P> {
    pub(super) fn ports(&mut self, spec: &Node<P>) {
        let health = self.listener(|name| name.contains("health") && name.ends_with("address"));
        let metrics = self.listener(|name| name.contains("metrics") && name.ends_with("address"));
        let secure = self.listener(|name| name == "secure-port");
        // With neither flag, health is served on a port that is not known here.
        let also = metrics.iter().filter(|_| health.is_some() || secure.is_some());
        self.probes(spec, &health.iter().chain(&secure).chain(also).collect_vec());
        self.declared_port(spec, Topic::Metrics, metrics, &["metrics"]);
        self.declared_port(spec, Topic::SecurePort, secure, &["webhook", "https"]);
    }

    /// Deprecated flags are passed over, unless the arguments give them.
    fn listener(&mut self, is_named: fn(&str) -> bool) -> Option<Listener> {
        let launch = &mut *self.launch;
        let mut flags = launch.startup.command.flags.iter().filter(|flag| is_named(flag.name));
        let flag = flags
            .find(|flag| flag.entry.deprecation.is_none() || launch.arguments.of(flag.name).next().is_some())?
            .name;
        Some(Listener { flag: flag.to_owned(), address: launch.text_of(flag) })
    }

    fn probes(&mut self, spec: &Node<P>, listeners: &[&Listener]) {
        let kinds = ["liveness", "readiness", "startup"];
        let probes =
            kinds.into_iter().filter_map(|kind| Some((kind, spec.get(&[&format!("{kind}Probe")])?))).collect_vec();
        if probes.is_empty() {
            self.state(Topic::Probes, None, "none");
        }
        for (kind, probe) in probes {
            let action = ["httpGet", "tcpSocket", "grpc"].into_iter().find_map(|key| probe.get(&[key]));
            let Some((action, written)) = action.and_then(|action| Some((action, action.get(&["port"])?))) else {
                self.state(Topic::Probes, Some(&probe.at), format!("{kind} by a command"));
                continue;
            };
            let text = written.as_str().unwrap_or_default();
            let port = named_port(spec, &[text]).and_then(Node::as_str).unwrap_or(text);
            let target = format!("{kind} on `:{port}{}`", action.text(&["path"]).unwrap_or_default());
            let server = listeners.iter().find(|listener| listener.serves(port) == Some(true));
            let served = server.map(|listener| format!(", served by --{}", listener.flag)).unwrap_or_default();
            self.state(Topic::Probes, Some(&written.at), format!("{target}{served}"));
            let is_closed = !has_placeholder(port) && listeners.iter().all(|one| one.serves(port) == Some(false));
            if let Some(first) = listeners.first().filter(|_| is_closed) {
                let message =
                    format!("the {kind} probe asks port {port}, which {} does not open to it", first.quoted());
                self.warn(Rule::ProbePort, &written.at, Some(&first.flag), message);
            }
        }
    }

    fn declared_port(&mut self, spec: &Node<P>, topic: Topic, listener: Option<Listener>, names: &[&str]) {
        let Some(listener) = listener else { return };
        let by_number = || {
            let mut numbers = spec.items(&["ports"]).iter().filter_map(|port| port.get(&["containerPort"]));
            numbers.find(|number| number.as_str() == listener.port())
        };
        let Some(declared) = by_number().or_else(|| named_port(spec, names)) else {
            let at = self.mention(&listener.flag);
            return self.state(topic, at.as_ref(), format!("{}, not a declared port", listener.quoted()));
        };
        let port = declared.as_str().unwrap_or_default();
        self.state(topic, Some(&declared.at), format!("{}, declared as port {port}", listener.quoted()));
        if listener.port().is_some_and(|own| own != port) && !has_placeholder(port) {
            let message =
                format!("the {} port is declared as {port}, but the process has {}", names[0], listener.quoted());
            self.warn(Rule::ContainerPort, &declared.at, Some(&listener.flag), message);
        }
    }
}

/// The number of the container port that has one of these names.
fn named_port<'n, P>(spec: &'n Node<P>, names: &[&str]) -> Option<&'n Node<P>> {
    let is_named = |port: &&Node<P>| port.text(&["name"]).is_some_and(|name| names.contains(&name));
    spec.items(&["ports"]).iter().find(is_named)?.get(&["containerPort"])
}
