//! The requests of client-go's typed and dynamic clients and informers, and of those generated like them.

use super::objects::{namespaces, of_object, one_text, selected_by_options};
use super::{ClientRequest, LIST_AND_WATCH, Purpose, Resource, Unread, Verb};
use crate::model::controller::run::Run;
use crate::model::controller::watch::{KindType, built_in_group};
use crate::model::install::{Extent, Objects};
use crate::program::{Machine, Shape, Term, Value};

pub fn verb(method: &str) -> Option<Verb> {
    Some(match method {
        "Get" => Verb::Get,
        "List" => Verb::List,
        "Watch" => Verb::Watch,
        "Create" => Verb::Create,
        "Update" => Verb::Update,
        "Patch" | "Apply" => Verb::Patch,
        "Delete" => Verb::Delete,
        "DeleteCollection" | "DeleteAllOf" => Verb::DeleteCollection,
        _ => return None,
    })
}

/// Whether a patch, or a type of patch, is for server-side apply.
pub fn is_apply_patch<'a>(machine: &Machine<'a>, patch: Value<'a>) -> bool {
    patch.alternatives(machine.arena).any(|one| match one.term() {
        Some(term) if matches!(term.name, "RawPatch" | "PatchType") => is_apply_patch(machine, term.arg(0)),
        Some(term) => matches!(term.name, "Apply" | "ApplyPatchType" | "ApplyYAMLPatchType" | "ApplyCBORPatchType"),
        None => one.as_str().is_some_and(|text| text.starts_with("application/apply-patch+")),
    })
}

pub fn requests<'a>(run: &mut Run<'_, 'a>, term: &'a Term<'a>) -> Option<Vec<ClientRequest<'a>>> {
    let request =
        informer(run.machine, term).or_else(|| metrics(term)).or_else(|| raw(term)).or_else(|| direct(run, term))?;
    Some(vec![request])
}

/// `factory.ForResource(gvr)`, and the informer or lister of `factory.Work().V1alpha2().ResourceBindings()`.
pub fn informer<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<ClientRequest<'a>> {
    let client = term.receiver?;
    let resources = match term.name {
        "ForResource" => Resource::of_gvr(machine, term.arg(0)),
        "Informer" | "Lister" => {
            let (getter, version, group) = (client.term()?, term.chain().nth(2)?, term.chain().nth(3)?);
            before_version(version.name).filter(|before| before.is_empty())?;
            vec![generated(machine, group, group.name, getter.name)]
        }
        _ => return None,
    };

    let purpose = if term.name == "Lister" { Purpose::Cache } else { Purpose::Informer };
    Some(
        ClientRequest::new(client, resources, LIST_AND_WATCH, purpose)
            .for_objects(&held_by_factory(machine, term.root())),
    )
}

/// What the informers of the factory that this call makes are limited to.
fn held_by_factory<'a>(machine: &Machine<'a>, made: &Term<'a>) -> Objects {
    match (made.name, made.args.unwrap_or_default()) {
        _ if made.receiver.is_some() => Objects::unknown(),
        (_, [_, _]) => Objects::default(),
        ("NewSharedInformerFactoryWithOptions", [_, _, options @ ..]) => {
            options.iter().fold(Objects::default(), |objects, option| {
                match option.term().map(|term| (term.name, term)) {
                    Some(("WithNamespace", term)) => {
                        Objects { namespace: namespaces(machine, [term.arg(0)]), ..objects }
                    }
                    Some(("WithTweakListOptions", term)) => Objects { name: tweaked(term.arg(0)), ..objects },
                    Some(_) => objects,
                    None => Objects::unknown(),
                }
            })
        }
        (_, &[_, _, namespace, tweak]) => Objects { namespace: namespaces(machine, [namespace]), name: tweaked(tweak) },
        _ => Objects::unknown(),
    }
}

/// A function that changes the options of a list may select one name.
fn tweaked(tweak: Value) -> Extent {
    let leaves_fields =
        tweak.function().is_some_and(|function| !crate::model::api::mentions(function, &["FieldSelector"]));
    if tweak.is_nil() || leaves_fields { Extent::All } else { Extent::Unknown }
}

/// The clients of custom and external metrics, whose resources are named at run time.
fn metrics<'a>(term: &'a Term<'a>) -> Option<ClientRequest<'a>> {
    let getter = term.receiver?.term().filter(|getter| getter.name.ends_with("Metrics"))?;
    let family = getter.package.strip_prefix("k8s.io/metrics/pkg/client/")?.strip_suffix("_metrics")?;

    let verb = if family == "external" { Verb::List } else { Verb::Get };
    let resources = vec![Resource::any_of(&format!("{family}.metrics.k8s.io"))];
    Some(ClientRequest::new(term.receiver?, resources, &[verb], Purpose::Direct).for_objects(&Objects::unknown()))
}

/// `RESTClient().Get().Resource(…)`. One without a resource is for discovery or health, which every user may ask for.
fn raw<'a>(term: &'a Term<'a>) -> Option<ClientRequest<'a>> {
    let is_raw = term.name == "Resource"
        && term.chain().any(|earlier| earlier.name == "RESTClient" || earlier.package == "k8s.io/client-go/rest");
    let client = term.receiver.filter(|_| is_raw)?;
    Some(ClientRequest::new(client, vec![Resource::unread(Unread::RawRequest)], &[Verb::Any], Purpose::Direct))
}

fn direct<'a>(run: &mut Run<'_, 'a>, term: &'a Term<'a>) -> Option<ClientRequest<'a>> {
    let client = term.receiver?;
    let (verb, subresource) = action(term)?;
    let getter = term.chain().skip(1).find(|earlier| earlier.name != "Namespace")?;
    let (resources, subresource) = match getter.name {
        // An Eviction is sent to its pod.
        "Evictions" if subresource == Some("eviction") => (vec![Resource::of_kind("", "Pod")], subresource),
        "Scales" => (vec![Resource::any()], Some("scale")),
        _ => (resources(run.machine, getter)?, subresource),
    };

    // `Secrets(namespace)` or `Resource(gvr).Namespace(namespace)`
    let namespace = client.term().filter(|last| last.name != "Resource").and_then(|last| last.args?.first().copied());
    let is_collection = matches!(verb, Verb::List | Verb::Watch | Verb::DeleteCollection);
    let namespace = match namespace {
        Some(namespace) if !is_collection => one_text(run.machine, namespace),
        _ => namespaces(run.machine, namespace),
    };

    let subject = term.arg(1);
    let name = match verb {
        Verb::List | Verb::Watch => selected_by_options(run.machine, subject),
        Verb::DeleteCollection => Extent::All,
        Verb::Create if subresource.is_none() => Extent::All,
        _ if matches!(subject.shape, Shape::Pointer(_)) => of_object(run, subject).name,
        _ => one_text(run.machine, subject),
    };

    // Server-side apply creates what is not there.
    let applies = term.name == "Apply" || term.name == "Patch" && is_apply_patch(run.machine, term.arg(2));
    let verbs = if applies && subresource.is_none() { &[verb, Verb::Create][..] } else { &[verb] };
    let request = ClientRequest { body: subject, ..ClientRequest::new(client, resources, verbs, Purpose::Direct) };
    Some(request.for_objects(&Objects { namespace, name }).within(subresource))
}

/// The verb of a method, and its subresource.
fn action<'a>(term: &Term<'a>) -> Option<(Verb, Option<&'a str>)> {
    let (verb, subresource) = match term.name {
        "UpdateStatus" => (Verb::Update, "status"),
        "ApplyStatus" | "PatchStatus" => (Verb::Patch, "status"),
        "UpdateApproval" => (Verb::Update, "approval"),
        "GetScale" => (Verb::Get, "scale"),
        "UpdateScale" => (Verb::Update, "scale"),
        "ApplyScale" => (Verb::Patch, "scale"),
        "CreateToken" => (Verb::Create, "token"),
        "GetLogs" => (Verb::Get, "log"),
        "ProxyGet" => (Verb::Get, "proxy"),
        "Evict" | "EvictV1" | "EvictV1beta1" => (Verb::Create, "eviction"),
        "Bind" => (Verb::Create, "binding"),
        "Finalize" => (Verb::Update, "finalize"),
        "UpdateEphemeralContainers" => (Verb::Update, "ephemeralcontainers"),
        "UpdateResize" => (Verb::Update, "resize"),
        name => return Some((verb(name)?, trailing_subresource(term))),
    };
    Some((verb, Some(subresource)))
}

/// Every `Patch`, and most methods of the dynamic client, take a subresource after their options.
fn trailing_subresource<'a>(term: &Term<'a>) -> Option<&'a str> {
    let position = match term.name {
        "Patch" => 5,
        "Apply" => 4,
        _ => 3,
    };
    Some(term.args?.get(position)?.as_str().unwrap_or("*")).filter(|name| !name.is_empty())
}

/// The resources of the client that `getter` returns.
fn resources<'a>(machine: &mut Machine<'a>, getter: &'a Term<'a>) -> Option<Vec<Resource>> {
    let is_untyped = getter.package.contains("dynamic") || getter.package == "k8s.io/client-go/metadata";
    let resource = match getter.name {
        "Resource" if is_untyped => return Some(Resource::of_gvr(machine, getter.arg(0))),
        // The metrics API names its resources after what is measured.
        "PodMetricses" | "NodeMetricses" => {
            Resource::of_kind("metrics.k8s.io", getter.name.trim_end_matches("Metricses")).of_other_kind()
        }
        // A client for one group and version.
        _ if let Some((_, rest)) = getter.package.split_once("/typed/") => {
            generated(machine, getter, rest.split('/').next()?, getter.name)
        }
        // `clientset.CoreV1().Secrets(namespace)`
        _ => {
            let version = getter.receiver?.term()?;
            generated(machine, version, before_version(version.name).filter(|name| !name.is_empty())?, getter.name)
        }
    };
    Some(vec![resource])
}

/// `Core` of `CoreV1`, and nothing of `V1alpha2`.
fn before_version(name: &str) -> Option<&str> {
    let (before, version) = name.rsplit_once('V')?;
    version.starts_with(|c: char| c.is_ascii_digit()).then_some(before)
}

/// The resource of a generated method. The module's own clientset has groups of the same short names as Kubernetes'.
fn generated<'a>(machine: &mut Machine<'a>, accessor: &Term<'a>, group: &str, method: &str) -> Resource {
    let (program, group) = (machine.names.program, group.to_lowercase());
    let folder = program.own_folder(accessor.package);
    let Some((root, _)) = folder.as_deref().and_then(|folder| folder.split_once("generated/")) else {
        return Resource::of_method(&built_in_group(&group), method);
    };

    for folder in program.folders_from(&format!("{root}apis/{group}")).iter().rev() {
        let package = &program.package(folder).import_path;
        if let Some(declared) = (KindType { package, name: "" }).group(machine) {
            return Resource::of_method(&declared, method).declared_in(machine, package);
        }
    }
    Resource::of_method(&group, method)
}
