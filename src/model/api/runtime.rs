//! The requests of controller-runtime's client, cache and builder.

use super::cache::ManagerCache;
use super::clientset::{is_apply_patch, verb};
use super::{ClientRequest, LIST_AND_WATCH, Purpose, Resource, Verb, objects, status_patch};
use crate::model::controller::run::Run;
use crate::model::controller::watch::{KindType, Watch};
use crate::model::install::{Extent, Objects};
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::library::manager::{is_manager, sets_up_watches};
use crate::program::{LibraryCall, Machine, Shape, Term, Value};

pub fn requests<'a>(
    run: &mut Run<'_, 'a>,
    cache: &ManagerCache,
    call: &LibraryCall<'a>,
) -> Option<Vec<ClientRequest<'a>>> {
    let term: &'a Term<'a> = call.term;
    let package = term.package.strip_prefix(CONTROLLER_RUNTIME)?;
    let Some(client) = term.receiver else { return create_or_change(run, cache, term) };

    if sets_up_watches(term.root()) {
        let watch = Watch::made_by(run.machine, run.record, call)?;
        let resources = watch.kind.map(|_| Resource::of_object(run.machine, watch.object))?;
        let request = cached(cache, watch.cache.unwrap_or(client), resources, Purpose::Informer);
        return Some(vec![ClientRequest { at: Some(watch.at), ..request }]);
    }

    // Event handlers and predicates have methods of the same names, but no client is behind them.
    let is_client = package.starts_with("/pkg/client")
        || term.chain().any(|earlier| earlier.receiver.is_some_and(is_manager) || earlier.name == "GetClient");
    if !is_client || term.args?.len() < 2 {
        return None;
    }

    let subresource = client.term().and_then(|writer| match writer.name {
        "Status" => Some("status"),
        "SubResource" => Some(writer.arg(0).as_str().unwrap_or("*")),
        _ => None,
    });
    let object = term.arg(1);
    Some(match term.name {
        "Get" if subresource.is_none() => {
            read(run, cache, client, term.arg(2), Verb::Get, &objects::of_key(run, object))
        }
        "List" => read(run, cache, client, object, Verb::List, &listed(run.machine, term)),
        "IndexField" => vec![cached(cache, client, Resource::of_object(run.machine, object), Purpose::Cache)],
        "GetInformer" => vec![cached(cache, client, Resource::of_object(run.machine, object), Purpose::Informer)],
        _ => vec![direct(run, client, term, subresource)?.within(subresource)],
    })
}

fn direct<'a>(
    run: &mut Run<'_, 'a>,
    client: Value<'a>,
    term: &'a Term<'a>,
    subresource: Option<&str>,
) -> Option<ClientRequest<'a>> {
    let (verb, body) = (verb(term.name)?, term.arg(1));
    let (resources, objects) = match (term.name, verb) {
        ("Apply", _) => applied(run, body),
        (_, Verb::Watch) => (Resource::of_object(run.machine, body), listed(run.machine, term)),
        (_, Verb::DeleteCollection) => (Resource::of_object(run.machine, body), listed(run.machine, term).unnamed()),
        (_, Verb::Create) if subresource.is_none() => {
            (Resource::of_object(run.machine, body), objects::of_object(run, body).unnamed())
        }
        _ => (Resource::of_object(run.machine, body), objects::of_object(run, body)),
    };

    // Server-side apply creates what is not there.
    let applies = term.name == "Apply" || term.name == "Patch" && is_apply_patch(run.machine, term.arg(2));
    let verbs = if applies && subresource.is_none() { &[verb, Verb::Create][..] } else { &[verb] };
    Some(ClientRequest { body, ..ClientRequest::new(client, resources, verbs, Purpose::Direct).for_objects(&objects) })
}

/// `controllerutil.CreateOrUpdate` and `CreateOrPatch`.
fn create_or_change<'a>(
    run: &mut Run<'_, 'a>,
    cache: &ManagerCache,
    term: &'a Term<'a>,
) -> Option<Vec<ClientRequest<'a>>> {
    let change = match term.name {
        "CreateOrUpdate" => Verb::Update,
        "CreateOrPatch" => Verb::Patch,
        _ => return None,
    };
    let (client, body) = (term.arg(1), term.arg(2));
    let objects = objects::of_object(run, body);

    let mut requests = read(run, cache, client, body, Verb::Get, &objects);
    let changes = ClientRequest {
        body,
        ..ClientRequest::new(client, Resource::of_object(run.machine, body), &[change], Purpose::Direct)
    };
    requests.push(ClientRequest { verbs: vec![Verb::Create], ..changes.clone() }.for_objects(&objects.unnamed()));
    requests.push(changes.clone().for_objects(&objects));

    if change == Verb::Patch
        && let Some(purpose) = status_patch::purpose(run, body, term.arg(3))
    {
        requests.push(ClientRequest { purpose, ..changes }.for_objects(&objects).within(Some("status")));
    }
    Some(requests)
}

fn cached<'a>(
    cache: &ManagerCache,
    client: Value<'a>,
    resources: Vec<Resource>,
    purpose: Purpose,
) -> ClientRequest<'a> {
    ClientRequest::new(
        client,
        resources.into_iter().map(|resource| cache.holding(resource)).collect(),
        LIST_AND_WATCH,
        purpose,
    )
}

/// The manager's client reads typed objects from its cache, which lists and watches their whole kind.
fn read<'a>(
    run: &mut Run<'_, 'a>,
    cache: &ManagerCache,
    client: Value<'a>,
    object: Value<'a>,
    verb: Verb,
    objects: &Objects,
) -> Vec<ClientRequest<'a>> {
    let is_unstructured =
        run.machine.names.type_name(object.ty).is_some_and(|(_, name)| name.starts_with("Unstructured"));
    let has_cache = !client.alternatives(run.machine.arena).all(|one| has_no_cache(run.machine.holder_of(one, "Get")));

    let resources = Resource::of_object(run.machine, object).into_iter();
    let (served, others) = resources.partition(|resource| has_cache && cache.serves(resource, is_unstructured));
    let from_server = ClientRequest::new(client, others, &[verb], Purpose::Direct).for_objects(objects);

    let mut requests = vec![cached(cache, client, served, Purpose::Cache), from_server];
    requests.retain(|request| !request.resources.is_empty());
    requests
}

fn has_no_cache(client: Value) -> bool {
    client.term().is_some_and(|term| {
        let made = term.root();
        term.name == "GetAPIReader"
            || made.package.ends_with("/pkg/client") && matches!(made.name, "New" | "NewWithWatch")
    })
}

/// What the options of a call on a collection limit it to.
fn listed<'a>(machine: &Machine<'a>, call: &Term<'a>) -> Objects {
    let mut found = Objects::default();
    for &option in call.args.and_then(|args| args.get(2..)).unwrap_or_default() {
        let (target, made) = (machine.pointee(option), option.term());
        let type_name = made.map(|term| term.name).or_else(|| Some(machine.names.type_name(option.ty)?.1));

        match (type_name, target.shape) {
            (Some("InNamespace"), _) => {
                found.namespace = objects::namespaces(machine, [made.map_or(target, |term| term.arg(0))])
            }
            (Some("ListOptions"), Shape::Struct(_)) => {
                if let Some(namespace) = target.field("Namespace") {
                    found.namespace = objects::namespaces(machine, [namespace]);
                }
                found.name = objects::selected_by_options(machine, target);
            }
            (Some("MatchingFields" | "MatchingFieldsSelector"), _) => found.name = Extent::Unknown,
            (Some("MatchingLabels" | "MatchingLabelsSelector" | "HasLabels" | "Limit" | "Continue"), _) => {}
            _ => return Objects::unknown(),
        }
    }
    found
}

/// What an apply configuration describes, such as `corev1ac.ConfigMap(name, namespace).WithData(data)`.
fn applied<'a>(run: &mut Run<'_, 'a>, configuration: Value<'a>) -> (Vec<Resource>, Objects) {
    let made = configuration.term().map(Term::root).filter(|root| root.receiver.is_none());
    if let Some(wrapper) = made.filter(|made| made.name == "ApplyConfigurationFromUnstructured") {
        return (Resource::of_object(run.machine, wrapper.arg(0)), Objects::one());
    }

    let by_type = run.machine.names.type_name(configuration.ty);
    let by_type = by_type.and_then(|(package, name)| Some((package, name.strip_suffix("ApplyConfiguration")?)));
    let by_constructor = made.map(|made| (made.package, made.name.strip_prefix("Extract").unwrap_or(made.name)));
    let resource = by_type.or(by_constructor).and_then(|(package, name)| configured(run.machine, package, name));

    let is_renamed = configuration
        .term()
        .into_iter()
        .flat_map(Term::chain)
        .any(|term| matches!(term.name, "WithName" | "WithNamespace"));
    let objects =
        made.filter(|made| !is_renamed && !made.name.starts_with("Extract")).map_or_else(Objects::one, |made| {
            Objects {
                name: objects::one_text(run.machine, made.arg(0)),
                namespace: objects::one_text(run.machine, made.arg(1)),
            }
        });
    (vec![resource.unwrap_or_else(Resource::any)], objects)
}

/// The generator gives each API package one of the same group and version under `applyconfigurations`.
fn configured<'a>(machine: &mut Machine<'a>, package: &'a str, name: &'a str) -> Option<Resource> {
    let (root, rest) = package.split_once("/applyconfiguration")?;
    let (_, group_and_version) = rest.split_once('/')?;

    let types = match root.strip_suffix("/generated") {
        Some(root) => machine.arena.alloc_str(&format!("{root}/apis/{group_and_version}")),
        None => package,
    };
    Resource::of_type(machine, KindType { package: types, name })
}
