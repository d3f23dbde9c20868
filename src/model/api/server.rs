//! Which API server a client talks to, by where its configuration came from.

use itertools::Itertools;

use crate::model::install::Server;
use crate::model::process::component::Component;
use crate::model::profile::Servers;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{Machine, Shape, Term, Value};

const REST_CONFIG: (&str, &str) = ("k8s.io/client-go/rest", "Config");

/// Each server that `client` may be for; `None` for one that is not known. Empty if its origin was not seen.
pub fn behind<'a>(machine: &Machine<'a>, component: &Component, client: Value<'a>) -> Vec<Option<Server>> {
    let mut found = Vec::new();
    Origins { machine, component, found: &mut found }.visit(client, 12);
    found.into_iter().unique().collect()
}

/// Code that has no means to reach a second server talks to its own, wherever a client came from.
pub fn only_server(machine: &Machine, component: &Component) -> Option<Server> {
    let program = machine.names.program;
    let linked = component.profile.found.map(|_| component.linked(program))?;

    let own = linked.iter().filter(|folder| !folder.starts_with("vendor/")).map(|folder| program.package(folder));
    let may_configure = |text: &str| ["tools/clientcmd\"", "rest.Config{"].iter().any(|sign| text.contains(sign));
    let has_other = own.flat_map(|package| &package.files).any(|file| may_configure(file.go.text()));
    (!has_other).then_some(component.servers().home)
}

struct Origins<'o, 'a> {
    machine: &'o Machine<'a>,
    component: &'o Component,
    found: &'o mut Vec<Option<Server>>,
}

impl<'a> Origins<'_, 'a> {
    /// A client is made from a configuration, a factory from a client, and a builder from a manager.
    fn visit(&mut self, value: Value<'a>, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let all = value.alternatives(self.machine.arena).collect_vec();

        // Beside a kubeconfig, the pod's own account is only a fallback, which no install method relies on.
        for &one in all.iter().filter(|one| !is_in_cluster(one) || all.iter().all(is_in_cluster)) {
            // A struct that embeds a client is that client.
            let target = self.machine.pointee(self.machine.holder_of(one, "Get"));
            match target.shape {
                Shape::Foreign(term) => self.visit_term(term, depth),
                // Only a member's address and token are read from objects, and put together in code.
                Shape::Struct(_) if self.machine.names.type_name(target.ty) == Some(REST_CONFIG) => {
                    self.found.push(Some(Server::Member));
                }
                Shape::Struct(_) => target.field("Interface").into_iter().for_each(|sink| self.visit(sink, depth)),
                _ => {}
            }
        }
    }

    fn visit_term(&mut self, term: &'a Term<'a>, depth: u32) {
        if let Some(server) = term.chain().find_map(|term| self.loaded_by(term)) {
            return self.found.push(server);
        }

        // Another project's library may use the client that it is given only to look up the way to another cluster.
        let root = term.root();
        if self.component.profile.found.is_some() && root.receiver.is_none() && !is_plain_constructor(root) {
            return self.found.push(None);
        }

        let source = if term.name == "StartRecordingToSink" {
            Some(term)
        } else {
            Some(term.root()).filter(|root| root.receiver.is_none())
        };

        // The first operand that leads to a configuration decides.
        let before = self.found.len();
        for operand in source.and_then(|term| term.args).unwrap_or_default() {
            if self.found.len() == before {
                self.visit(*operand, depth);
            }
        }
    }

    /// `Some` if this call loads a configuration.
    fn loaded_by(&self, term: &'a Term<'a>) -> Option<Option<Server>> {
        let Servers { home, remote, by_default: default } = self.component.servers();
        match term.name {
            "GetConfig" | "GetConfigOrDie" | "GetConfigWithContext" if term.receiver.is_none() => Some(Some(default)),
            "InClusterConfig" => Some(Some(home)),
            // An aggregated server's clients, which its library makes from its kubeconfig.
            _ if term.receiver.is_none() && term.package.starts_with("k8s.io/apiserver/pkg/server") => {
                Some(Some(default))
            }
            _ if term.receiver.is_none() && term.package.ends_with("tools/clientcmd") => {
                let flags = self.flags_in(term.args.unwrap_or_default(), 4);
                Some(match flags.iter().find(|flag| flag.ends_with("kubeconfig") || flag.ends_with("context")) {
                    Some(&"kubeconfig") => Some(default),
                    // A second kubeconfig is for the server that the first does not name.
                    Some(_) if remote != Some(default) => remote,
                    None if self.component.profile.found.is_some() => {
                        let reads_bytes = matches!(term.name, "RESTConfigFromKubeConfig" | "NewClientConfigFromBytes");
                        reads_bytes.then_some(Server::Member)
                    }
                    _ => None,
                })
            }
            _ => None,
        }
    }

    /// The flags that these values derive from, through at most `depth` library calls.
    fn flags_in(&self, values: &[Value<'a>], depth: u32) -> Vec<&'a str> {
        let mut flags = Vec::new();
        for target in values.iter().map(|value| self.machine.pointee(*value)) {
            flags.extend(self.machine.carried(target).inputs().iter().filter_map(|input| input.flag()));

            let terms = target.alternatives(self.machine.arena).filter_map(Value::term).filter(|_| depth > 0);
            for term in terms.flat_map(Term::chain) {
                flags.extend(self.flags_in(term.args.unwrap_or_default(), depth - 1));
            }
        }
        flags
    }
}

fn is_in_cluster(config: &Value) -> bool {
    config.term().is_some_and(|term| term.name == "InClusterConfig")
}

/// Whether what a function returns is for the same server as what it is given.
fn is_plain_constructor(function: &Term) -> bool {
    let is_of_kubernetes = ["k8s.io/", CONTROLLER_RUNTIME].iter().any(|start| function.package.starts_with(start));
    let is_generated = function.name.starts_with("NewForConfig") || function.name.contains("InformerFactory");
    is_of_kubernetes || is_generated || !function.package.contains('.')
}
