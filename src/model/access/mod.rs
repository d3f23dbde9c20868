//! The calls that code can make to an API server.

mod clientset;
mod resource;
mod runtime;
mod server;

pub use resource::Resource;

use super::event::Event;
use super::install::Server;
use super::run::Run;
use crate::program::{At, LibraryCall, Machine, Shape, Term, Value};

#[derive(Clone)]
pub struct ApiCall<'a> {
    pub at: At<'a>,
    /// `None` when the client's origin is not known.
    pub server: Option<Server>,
    pub resource: Resource,
    pub verb: &'static str,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The code asks for just this.
    Direct,
    /// Fills the cache that a read is served from.
    Cache,
    /// Feeds an event handler.
    Informer,
    Events,
    LeaderElection,
}

/// What one library call sends, and through which client.
struct Request<'a> {
    client: Value<'a>,
    resources: Vec<Resource>,
    verbs: Vec<(&'static str, Purpose)>,
}

const COORDINATION: &str = "coordination.k8s.io";

fn with(purpose: Purpose, verbs: &[&'static str]) -> Vec<(&'static str, Purpose)> {
    verbs.iter().map(|verb| (*verb, purpose)).collect()
}

fn list_and_watch(purpose: Purpose) -> Vec<(&'static str, Purpose)> {
    with(purpose, &["list", "watch"])
}

impl<'a> Run<'_, 'a> {
    pub fn api_calls(&mut self) -> Vec<ApiCall<'a>> {
        let mut calls = Vec::new();
        for call in &self.record.library_calls {
            let requests =
                runtime::request(self.machine, call.term).or_else(|| clientset::request(self.machine, call.term));
            for Request { client, resources, verbs } in requests.into_iter().chain(housekeeping(call)) {
                for server in server::behind(self.machine, self.component, client) {
                    let each = resources.iter().flat_map(|resource| verbs.iter().map(move |verb| (resource, verb)));
                    calls.extend(each.map(|(resource, &(verb, purpose))| ApiCall {
                        at: call.at(),
                        server,
                        resource: resource.clone(),
                        verb,
                        purpose,
                    }));
                }
            }
        }
        calls
    }
}

/// The resources of the informer that a call adds an event handler to.
pub fn informed_by<'a>(machine: &mut Machine<'a>, call: &'a Term<'a>) -> Vec<Resource> {
    call.chain().find_map(|term| clientset::request(machine, term)).map(|request| request.resources).unwrap_or_default()
}

/// What libraries do by themselves: they record events, and hold a lease.
fn housekeeping<'a>(call: &LibraryCall<'a>) -> Option<Request<'a>> {
    let term: &'a Term<'a> = call.term;
    let (events, leases) =
        (|group| vec![Resource::of_kind(group, "Event")], || vec![Resource::of_kind(COORDINATION, "Lease")]);
    let (records, elects) = (
        || with(Purpose::Events, &["create", "patch"]),
        || with(Purpose::LeaderElection, &["get", "create", "update"]),
    );
    let (client, resources, verbs) = match term.name {
        "StartRecordingToSink" => (Value::of(Shape::Foreign(term)), events(""), records()),
        // A broadcaster's recorder sends through the sink above.
        _ if Event::is_recorded_by(call) => {
            let recorder = term.chain().find(|term| term.name.starts_with("GetEventRecorder"))?;
            (recorder.receiver?, events(if recorder.name.ends_with("For") { "" } else { "events.k8s.io" }), records())
        }
        "New" if term.package.ends_with("leaderelection/resourcelock") => (term.arg(4), leases(), elects()),
        "NewController" if term.package.ends_with("apimachinery/lease") => {
            (term.arg(1), leases(), with(Purpose::Direct, &["get", "create", "update"]))
        }
        _ if term.arg(1).field("LeaderElection").is_some_and(|switch| switch.decided() != Some(false)) => {
            (term.arg(0), leases(), elects())
        }
        _ => return None,
    };
    Some(Request { client, resources, verbs })
}
