//! Which API server a client talks to, by where its configuration came from.

use itertools::Itertools;

use crate::model::component::Component;
use crate::model::install::Server;
use crate::program::{Machine, Shape, Term, Value};

/// Each server that `client` may be for; `None` for one that is not known.
pub fn behind<'a>(machine: &Machine<'a>, component: &Component, client: Value<'a>) -> Vec<Option<Server>> {
    let mut found = Vec::new();
    Origins { machine, component, found: &mut found }.visit(client, 12);
    if found.is_empty() { vec![None] } else { found.into_iter().unique().collect() }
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
        for one in value.alternatives(self.machine.arena) {
            let target = self.machine.pointee(one);
            match target.shape {
                Shape::Foreign(term) => self.visit_term(term, depth),
                // Only a member's address and token are read from objects, and put together in code.
                Shape::Struct(_)
                    if self
                        .machine
                        .names
                        .type_name(target.ty)
                        .is_some_and(|name| name == ("k8s.io/client-go/rest", "Config")) =>
                {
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
        let (before, root) = (self.found.len(), if term.name == "StartRecordingToSink" { term } else { term.root() });
        for operand in root.args.unwrap_or_default().iter().chain(root.receiver.iter().filter(|_| root.args.is_none()))
        {
            if self.found.len() == before {
                self.visit(*operand, depth);
            }
        }
    }

    /// `Some` if this call loads a configuration.
    fn loaded_by(&self, term: &'a Term<'a>) -> Option<Option<Server>> {
        let default = Server::of_default_kubeconfig(self.component);
        match term.name {
            "GetConfig" | "GetConfigOrDie" | "GetConfigWithContext" if term.receiver.is_none() => Some(Some(default)),
            "InClusterConfig" => Some(Some(Server::that_runs(self.component))),
            // An aggregated server's clients, which its library makes from its kubeconfig.
            _ if term.receiver.is_none() && term.package.starts_with("k8s.io/apiserver/pkg/server") => {
                Some(Some(default))
            }
            _ if term.receiver.is_none() && term.package.ends_with("tools/clientcmd") => {
                let flags = self.flags_in(term.args.unwrap_or_default(), 4);
                let file = flags.iter().find_map(|flag| flag.strip_suffix("kubeconfig"));
                Some(file.and_then(|prefix| match prefix {
                    "" => Some(default),
                    "karmada-" => Some(Server::ControlPlane),
                    _ => None,
                }))
            }
            _ => None,
        }
    }

    fn flags_in(&self, values: &[Value<'a>], depth: u32) -> Vec<&'a str> {
        let of = |value: &Value<'a>| {
            let target = self.machine.pointee(*value);
            let own = self.machine.carried(target).inputs().iter().filter_map(|input| input.flag());
            let terms = target.alternatives(self.machine.arena).filter_map(Value::term).filter(|_| depth > 0);
            own.chain(
                terms.flat_map(Term::chain).flat_map(|term| self.flags_in(term.args.unwrap_or_default(), depth - 1)),
            )
            .collect_vec()
        };
        values.iter().flat_map(of).collect()
    }
}
