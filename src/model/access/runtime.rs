//! The requests of controller-runtime's client, cache and builder.

use super::{Purpose, Request, Resource, list_and_watch, with};
use crate::model::manager::is_manager;
use crate::model::reconciler::sets_up_watches;
use crate::model::watch::Watch;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{Context, LibraryCall, Machine, Term, Value};

pub fn request<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<Request<'a>> {
    let package = term.package.strip_prefix(CONTROLLER_RUNTIME)?;
    if term.receiver.is_none() {
        let (client, object) = (term.arg(1), term.arg(2));
        let write = match term.name {
            "CreateOrUpdate" => "update",
            "CreateOrPatch" => "patch",
            _ => return None,
        };
        let resources = Resource::of_object(machine, object);
        let verbs = [read(machine, client, object, "get"), with(Purpose::Direct, &["create", write])].concat();
        return Some(Request { client, resources, verbs });
    }
    let client = term.receiver?;
    if sets_up_watches(term.root()) {
        let kind = Watch::made_by(machine, &LibraryCall { context: Context::default(), term })?.kind?;
        return Some(Request {
            client,
            resources: Vec::from_iter(Resource::of_type(machine, kind)),
            verbs: list_and_watch(Purpose::Informer),
        });
    }
    let subresource = client.term().and_then(|writer| match writer.name {
        "Status" => Some("status"),
        "SubResource" => Some(writer.arg(0).as_str().unwrap_or("*")),
        _ => None,
    });
    let (object, verbs) = match term.name {
        "Get" if subresource.is_none() => (term.arg(2), read(machine, client, term.arg(2), "get")),
        "List" => (term.arg(1), read(machine, client, term.arg(1), "list")),
        "IndexField" => (term.arg(1), list_and_watch(Purpose::Cache)),
        "GetInformer" => (term.arg(1), list_and_watch(Purpose::Informer)),
        name => (term.arg(1), with(Purpose::Direct, &[super::clientset::verb(name)?])),
    };
    // Event handlers and predicates have methods of the same names, but no client is behind them.
    let is_client = package.starts_with("/pkg/client")
        || term.chain().any(|earlier| earlier.receiver.is_some_and(is_manager) || earlier.name == "GetClient");
    let resources =
        Resource::of_object(machine, object).into_iter().map(|resource| resource.within(subresource)).collect();
    (is_client && term.args?.len() > 1).then_some(Request { client, resources, verbs })
}

/// The manager's client reads typed objects from its cache, which lists and watches their whole kind.
fn read<'a>(
    machine: &Machine<'a>,
    client: Value<'a>,
    object: Value<'a>,
    verb: &'static str,
) -> Vec<(&'static str, Purpose)> {
    let is_unstructured = machine.names.type_name(object.ty).is_some_and(|(_, name)| name.starts_with("Unstructured"));
    let is_direct = |one: Value<'a>| {
        one.term().is_some_and(|term| {
            term.name == "GetAPIReader" || term.root().package.ends_with("/pkg/client") && term.root().name == "New"
        })
    };
    match is_unstructured || client.alternatives(machine.arena).all(is_direct) {
        true => with(Purpose::Direct, &[verb]),
        false => list_and_watch(Purpose::Cache),
    }
}
