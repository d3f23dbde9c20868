//! The requests of client-go's typed and dynamic clients and informers, and of those generated like them.

use super::{Purpose, Request, Resource, list_and_watch, with};
use crate::model::watch::{Kind, built_in_group};
use crate::program::{Machine, Term};

pub fn verb(method: &str) -> Option<&'static str> {
    Some(match method {
        "Get" => "get",
        "List" => "list",
        "Watch" => "watch",
        "Create" => "create",
        "Update" => "update",
        "Patch" | "Apply" => "patch",
        "Delete" => "delete",
        "DeleteCollection" | "DeleteAllOf" => "deletecollection",
        _ => return None,
    })
}

pub fn request<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<Request<'a>> {
    let client = term.receiver?;
    if term.name == "ForResource" {
        return Some(Request {
            client,
            resources: Resource::of_gvr(machine, term.arg(0)),
            verbs: list_and_watch(Purpose::Informer),
        });
    }
    let getter = term.chain().skip(1).find(|earlier| earlier.name != "Namespace")?;
    if let Some(family) =
        getter.package.strip_prefix("k8s.io/metrics/pkg/client/").and_then(|client| client.strip_suffix("_metrics"))
    {
        let verb = if family == "external" { "list" } else { "get" };
        let resources = vec![Resource::any_of(&format!("{family}.metrics.k8s.io"))];
        return getter.name.ends_with("Metrics").then(|| Request {
            client,
            resources,
            verbs: with(Purpose::Direct, &[verb]),
        });
    }
    if matches!(term.name, "Informer" | "Lister") {
        // `factory.Work().V1alpha2().ResourceBindings()`
        let group = getter
            .chain()
            .nth(2)
            .filter(|_| getter.chain().nth(1).is_some_and(|version| before_version(version.name) == Some("")))?;
        let purpose = if term.name == "Lister" { Purpose::Cache } else { Purpose::Informer };
        return Some(Request {
            client,
            resources: vec![Resource::of_method(&group_named(machine, group, group.name), getter.name)],
            verbs: list_and_watch(purpose),
        });
    }
    let (verb, subresource) = match term.name {
        "UpdateStatus" => ("update", Some("status")),
        "ApplyStatus" => ("patch", Some("status")),
        "UpdateApproval" => ("update", Some("approval")),
        "GetScale" => ("get", Some("scale")),
        "UpdateScale" => ("update", Some("scale")),
        "CreateToken" => ("create", Some("token")),
        "GetLogs" => ("get", Some("log")),
        "Patch" => ("patch", term.arg(5).as_str()),
        name => (verb(name)?, None),
    };
    let resources = match (getter.name, getter.receiver.and_then(|receiver| receiver.term())) {
        ("Resource", _) if getter.package.contains("dynamic") => Resource::of_gvr(machine, getter.arg(0)),
        ("Scales", _) => vec![Resource::any().within(Some("scale"))],
        // The metrics API names its resources after what is measured.
        ("PodMetricses" | "NodeMetricses", _) => {
            vec![Resource::of_kind("metrics.k8s.io", getter.name.trim_end_matches("Metricses")).of_other_kind()]
        }
        // A client for one group and version.
        _ if let Some((_, rest)) = getter.package.split_once("/typed/") => {
            vec![Resource::of_method(&group_named(machine, getter, rest.split('/').next()?), getter.name)]
        }
        // `clientset.CoreV1().Secrets(namespace)`
        (_, Some(version)) => vec![
            Resource::of_method(
                &group_named(machine, version, before_version(version.name).filter(|name| !name.is_empty())?),
                getter.name,
            )
            .within(subresource),
        ],
        _ => return None,
    };
    // Server-side apply creates what is not there.
    let applies = term.name == "Apply"
        || term.name == "Patch" && term.arg(2).term().is_some_and(|kind| kind.name.starts_with("Apply"));
    let verbs = Vec::from_iter([verb].into_iter().chain(applies.then_some("create")));
    let within =
        |resource: Resource| if resource.subresource.is_some() { resource } else { resource.within(subresource) };
    Some(Request {
        client,
        resources: resources.into_iter().map(within).collect(),
        verbs: with(Purpose::Direct, &verbs),
    })
}

/// `Core` of `CoreV1`, and nothing of `V1alpha2`.
fn before_version(name: &str) -> Option<&str> {
    let (before, version) = name.rsplit_once('V')?;
    version.starts_with(|c: char| c.is_ascii_digit()).then_some(before)
}

/// The module's own clientset has groups of the same short names as Kubernetes' own.
fn group_named<'a>(machine: &mut Machine<'a>, accessor: &Term<'a>, name: &str) -> String {
    let (program, name) = (machine.names.program, name.to_lowercase());
    let Some((root, _)) = program.own_folder(accessor.package).and_then(|folder| folder.split_once("generated/"))
    else {
        return built_in_group(&name);
    };
    let versions = program.folders_from(&format!("{root}apis/{name}"));
    let declared = |folder: &String| Kind { package: &program.package(folder).import_path, name: "" }.group(machine);
    versions.iter().rev().find_map(declared).unwrap_or(name)
}
