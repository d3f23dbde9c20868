//! Where a process listens, by the flags that its project's profile names for that.

use serde::{Deserialize, Serialize};

use super::Launch;
use crate::model::process::argument::has_placeholder;
use crate::source::Citation;

const LOOPBACK_STARTS: [&str; 3] = ["127.", "localhost:", "[::1]"];

#[derive(Serialize, Deserialize)]
pub struct Listeners {
    pub health: Option<Listener>,
    pub metrics: Option<Listener>,
    pub secure: Option<Listener>,
}

/// A flag that gives an address or a port.
#[derive(Serialize, Deserialize)]
pub struct Listener {
    pub flag: String,
    /// Its last mention, or else its default. `None` when that is not known.
    pub address: Option<String>,
    /// The index of the last argument that gives it.
    pub last_mention: Option<usize>,
    /// Its definition.
    pub at: Citation,
}

impl Listeners {
    /// Those that can answer a probe, the likeliest first.
    pub fn for_probes(&self) -> Vec<&Listener> {
        // With neither flag, health is served on a port that is not known here.
        if self.health.is_none() && self.secure.is_none() {
            return Vec::new();
        }
        [&self.health, &self.secure, &self.metrics].into_iter().flatten().collect()
    }
}

impl Listener {
    pub fn port(&self) -> Option<&str> {
        self.address.as_deref()?.rsplit(':').next().filter(|port| !has_placeholder(port))
    }

    /// Whether the kubelet, which calls from outside the pod's loopback, can reach it there. `None` if not known.
    pub fn is_reachable_at(&self, port: &str) -> Option<bool> {
        let address = self.address.as_deref()?;
        let is_loopback = LOOPBACK_STARTS.iter().any(|start| address.starts_with(start));
        Some(self.port()? == port && !is_loopback)
    }

    /// As it would stand on a command line.
    pub fn argument(&self) -> String {
        format!("--{}={}", self.flag, self.address.as_deref().unwrap_or("?"))
    }
}

impl Launch<'_> {
    pub(super) fn listeners(&mut self) -> Listeners {
        let conventions = &self.startup.command.component.profile.runtime;
        Listeners {
            health: self.listener(conventions.is_health_address_flag),
            metrics: self.listener(conventions.is_metrics_address_flag),
            secure: self.listener(|name| name == conventions.secure_port_flag),
        }
    }

    /// Deprecated flags are passed over, unless the arguments give them.
    fn listener(&mut self, is_named: impl Fn(&str) -> bool) -> Option<Listener> {
        let (command, arguments) = (&mut self.startup.command, &self.reading.arguments);
        let (flag, given) = command
            .flags
            .iter()
            .filter(|flag| is_named(flag.name))
            .map(|flag| (*flag, arguments.mentions_of(flag.name).next_back()))
            .find(|(flag, given)| flag.entry.deprecation.is_none() || given.is_some())?;

        Some(Listener {
            flag: flag.name.to_owned(),
            address: given.map(|given| given.text.clone()).or_else(|| flag.default(&mut command.machine)),
            last_mention: given.map(|given| given.index),
            at: flag.site().cite(),
        })
    }
}
