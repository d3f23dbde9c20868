//! What libraries do by themselves: they record events, hold a lease, and serve an API.

use super::objects::one_text;
use super::{ClientRequest, Purpose, Resource, Unread, Verb};
use crate::model::controller::event::Event;
use crate::model::controller::run::Run;
use crate::model::install::{Extent, Objects};
use crate::model::process::endpoint::is_metrics_guard;
use crate::program::{LibraryCall, Shape, Term, Value};

pub fn requests<'a>(run: &mut Run<'_, 'a>, call: &LibraryCall<'a>) -> Vec<ClientRequest<'a>> {
    let term: &'a Term<'a> = call.term;
    let itself = Value::new(Shape::Foreign(term));
    match term.name {
        "StartRecordingToSink" => events(itself, ""),
        // A broadcaster's recorder sends through the sink above.
        _ if Event::is_recorded_by(call) => by_manager(term).unwrap_or_default(),
        "New" if term.package.ends_with("leaderelection/resourcelock") => {
            election(run, term.arg(4), term.arg(1), term.arg(2))
        }
        "NewController" if term.package.ends_with("apimachinery/lease") => {
            // Older releases of the library name the lease after its holder.
            let count = term.args.map_or(0, <[_]>::len);
            let name = term.arg(if count > 8 { 6 } else { 2 });
            let [namespace, name] = [term.arg(count.saturating_sub(2)), name].map(|text| one_text(run.machine, text));
            lease(term.arg(1), &Objects { namespace, name }, Purpose::Direct)
        }
        "NewRecommendedOptions" | "NewDelegatingAuthorizationOptions" | "NewCustomMetricsAdapterServerOptions"
            if term.package.starts_with("k8s.io/apiserver/")
                || term.package.starts_with("sigs.k8s.io/custom-metrics") =>
        {
            vec![ClientRequest::new(
                itself,
                vec![Resource::unread(Unread::ApiServer)],
                &[Verb::Any],
                Purpose::Conditional,
            )]
        }
        _ => [manager_election(run, term), metrics_guard(run, term)].concat(),
    }
}

fn manager_election<'a>(run: &mut Run<'_, 'a>, term: &'a Term<'a>) -> Vec<ClientRequest<'a>> {
    if term.arg(1).field("LeaderElection").is_none_or(|switch| switch.decided() == Some(false)) {
        return Vec::new();
    }

    let [namespace, name] =
        ["LeaderElectionNamespace", "LeaderElectionID"].map(|key| term.arg(1).field(key).unwrap_or(Value::NIL));
    election(run, term.arg(0), namespace, name)
}

/// controller-runtime's filter asks the API server who wants the metrics, and whether they may have them.
fn metrics_guard<'a>(run: &Run<'_, 'a>, term: &'a Term<'a>) -> Vec<ClientRequest<'a>> {
    let options = term.arg(1).field("Metrics").into_iter().flat_map(|options| options.alternatives(run.machine.arena));
    let filters = options.filter_map(|options| options.field("FilterProvider"));
    if !filters.flat_map(|filter| filter.alternatives(run.machine.arena)).any(is_metrics_guard) {
        return Vec::new();
    }

    let reviews = [("authentication.k8s.io", "TokenReview"), ("authorization.k8s.io", "SubjectAccessReview")];
    let reviews = reviews.map(|(group, kind)| Resource { is_cluster_scoped: true, ..Resource::of_kind(group, kind) });
    vec![ClientRequest::new(term.arg(0), reviews.into(), &[Verb::Create], Purpose::MetricsGuard)]
}

fn by_manager<'a>(recording: &'a Term<'a>) -> Option<Vec<ClientRequest<'a>>> {
    let recorder = recording.chain().find(|term| term.name.starts_with("GetEventRecorder"))?;
    Some(events(recorder.receiver?, if recorder.name.ends_with("For") { "" } else { "events.k8s.io" }))
}

/// An event goes to the namespace of its object, and is patched when it repeats.
fn events<'a>(client: Value<'a>, group: &str) -> Vec<ClientRequest<'a>> {
    create_and(client, Resource::of_kind(group, "Event"), &Objects::one(), &[Verb::Patch], Purpose::Events)
}

fn election<'a>(
    run: &mut Run<'_, 'a>,
    client: Value<'a>,
    namespace: Value<'a>,
    name: Value<'a>,
) -> Vec<ClientRequest<'a>> {
    let is_pods = namespace.is_certain && namespace.as_str() == Some("");
    let namespace = if is_pods { Extent::OfPod } else { setting(run, namespace) };
    lease(client, &Objects { namespace, name: setting(run, name) }, Purpose::LeaderElection)
}

fn lease<'a>(client: Value<'a>, objects: &Objects, purpose: Purpose) -> Vec<ClientRequest<'a>> {
    create_and(client, Resource::of_kind("coordination.k8s.io", "Lease"), objects, &[Verb::Get, Verb::Update], purpose)
}

fn create_and<'a>(
    client: Value<'a>,
    resource: Resource,
    objects: &Objects,
    verbs: &[Verb],
    purpose: Purpose,
) -> Vec<ClientRequest<'a>> {
    vec![
        ClientRequest::new(client, vec![resource.clone()], &[Verb::Create], purpose).for_objects(&objects.unnamed()),
        ClientRequest::new(client, vec![resource], verbs, purpose).for_objects(objects),
    ]
}

/// A text that may be just what a flag's variable holds.
fn setting<'a>(run: &mut Run<'_, 'a>, value: Value<'a>) -> Extent {
    if let (Shape::Unknown, [input]) = (value.shape, value.trail.inputs())
        && let Some(&flag) = input.flag().and_then(|name| run.flag(name))
        && let Some(default) = flag.default(run.machine)
    {
        return Extent::Flag { name: flag.name.to_owned(), default };
    }
    one_text(run.machine, value)
}
