//! The calls that code can make to an API server.

mod admission;
pub mod authentication;
mod cache;
mod clientset;
mod housekeeping;
mod objects;
mod other_library;
mod resource;
mod runtime;
mod scope;
mod server;
mod status_patch;
pub mod storage;
mod verb;
pub mod verdict;
mod wiring;

pub use resource::{Resource, Unread, is_versioned, plural, qualified};
pub use verb::Verb;
pub use wiring::Wiring;

use std::cell::OnceCell;

use itertools::iproduct;
use serde::{Deserialize, Serialize};

use super::controller::run::Run;
use super::install::{Objects, Server};
use crate::program::{At, Function, Term, Value};
use cache::ManagerCache;

#[derive(Clone)]
pub struct ApiCall<'a> {
    pub at: At<'a>,
    /// The library call that makes it.
    pub term: &'a Term<'a>,
    /// `None` when the client's origin is not known.
    pub server: Option<Server>,
    pub resource: Resource,
    pub verb: Verb,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Purpose {
    /// The code asks for just this.
    Direct,
    /// Fills the cache that a read is served from.
    Cache,
    /// Feeds an event handler.
    Informer,
    Events,
    LeaderElection,
    /// Checks whoever asks for metrics, where those are served with authentication.
    MetricsGuard,
    /// A further right that the API server asks of whoever makes another call.
    Admission,
    /// Needed only if something holds that the code does not show.
    Conditional,
    /// Creates a Namespace that was looked up and not found.
    IfAbsent,
}

/// What one library call sends, and through which client.
#[derive(Clone)]
struct ClientRequest<'a> {
    client: Value<'a>,
    resources: Vec<Resource>,
    verbs: Vec<Verb>,
    purpose: Purpose,
    /// The object that is written, if there is one.
    body: Value<'a>,
    /// A place that tells more than that of the library call.
    at: Option<At<'a>>,
}

const LIST_AND_WATCH: &[Verb] = &[Verb::List, Verb::Watch];

impl ApiCall<'_> {
    fn is_on_namespaces(&self, verb: Verb) -> bool {
        self.verb == verb && self.resource.group.is_empty() && self.resource.name == "namespaces"
    }
}

impl<'a> ClientRequest<'a> {
    fn new(client: Value<'a>, resources: Vec<Resource>, verbs: &[Verb], purpose: Purpose) -> Self {
        Self { client, resources, verbs: verbs.to_vec(), purpose, body: Value::UNKNOWN, at: None }
    }

    fn for_objects(self, objects: &Objects) -> Self {
        Self { resources: self.resources.into_iter().map(|resource| resource.for_objects(objects)).collect(), ..self }
    }

    fn within(self, subresource: Option<&str>) -> Self {
        Self { resources: self.resources.into_iter().map(|resource| resource.within(subresource)).collect(), ..self }
    }
}

impl<'a> Run<'_, 'a> {
    pub fn api_calls(&mut self) -> Vec<ApiCall<'a>> {
        let (cache, only_server) = (ManagerCache::of_process(self), OnceCell::new());

        let mut calls = Vec::new();
        for call in &self.record.library_calls {
            let mut requests = runtime::requests(self, &cache, call)
                .or_else(|| clientset::requests(self, call.term))
                .or_else(|| other_library::request(self.machine, call.term).map(|request| vec![request]))
                .unwrap_or_else(|| housekeeping::requests(self, call));
            let further: Vec<_> = requests.iter().flat_map(|request| admission::requests(self, request)).collect();
            requests.extend(further);

            for ClientRequest { client, resources, verbs, purpose, at, .. } in requests {
                let mut servers = server::behind(self.machine, self.component, client);
                if servers.is_empty() {
                    servers.push(*only_server.get_or_init(|| server::only_server(self.machine, self.component)));
                }
                calls.extend(iproduct!(servers, &resources, verbs).map(|(server, resource, verb)| ApiCall {
                    at: at.unwrap_or(call.at()),
                    term: call.term,
                    server,
                    resource: resource.clone(),
                    verb,
                    purpose,
                }));
            }
        }

        self.mark_ensured_namespaces(&mut calls);
        calls
    }

    /// Code that looks a Namespace up before it creates it lets an installer make it in advance and withhold the right.
    fn mark_ensured_namespaces(&self, calls: &mut [ApiCall<'a>]) {
        let lookups = calls.iter().filter(|call| call.is_on_namespaces(Verb::Get)).map(|call| call.at.context);
        let looking_up = self.graph.activations_leading_to(lookups);

        for call in calls.iter_mut().filter(|call| call.is_on_namespaces(Verb::Create)) {
            let caller = self.graph.first_way_to(call.at.context).next().map(|entry| entry.context);
            let mut nearby = [call.at.context].into_iter().chain(caller);
            if nearby.any(|near| near.guards.is_some() && near.activation.is_some_and(|id| looking_up.contains(&id))) {
                call.purpose = Purpose::IfAbsent;
            }
        }
    }
}

/// Whether a function's own code selects or sets a field with one of these names.
fn mentions(function: &Function, fields: &[&str]) -> bool {
    let (body, mut is_found) = (function.func.span, false);
    function.symbol.decl.walk(&mut |expr| {
        let is_inside = (body.start..body.end).contains(&expr.span.start);
        is_found |= is_inside && expr.last_name().is_some_and(|name| fields.contains(&name));
        !is_found
    });
    is_found
}
