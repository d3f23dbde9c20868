//! What a change probably needs, and did not touch.

use itertools::Itertools;

use super::change::{Change, How};
use super::{Impact, Labelled};
use crate::answer::{Checkout, controllers};
use crate::model::docs::FlagDocs;
use crate::model::install::{Method, Who};
use crate::source::{Citation, RepoPath};

pub fn of(checkout: &Checkout, change: &Change, impact: &Impact) -> Vec<Labelled> {
    let found = [
        docs(checkout, change, impact),
        generated(checkout, change),
        other_methods(checkout, change, impact),
        twins(checkout, change, impact),
        roles(checkout, impact),
    ];
    let untouched = found.into_iter().flatten().filter(|(at, _)| !change.touches(at.path()));
    untouched.unique_by(|(at, _)| at.clone()).map(|(at, label)| Labelled { at, label }).collect()
}

type Companions = Vec<(Citation, String)>;

/// A script under `hack/` that updates something, known by a word in its name.
fn script(checkout: &Checkout, word: &str) -> Option<RepoPath> {
    checkout
        .snapshot()
        .entries("hack")
        .into_iter()
        .map(|entry| entry.path)
        .find(|path| path.name().starts_with("update-") && path.name().contains(word))
}

fn docs(checkout: &Checkout, change: &Change, impact: &Impact) -> Companions {
    let in_help = impact
        .surface
        .iter()
        .filter(|found| matches!(&*found.kind, "flag" | "gate" | "controller"))
        .map(|found| &found.component);
    let is_options = |component: &&crate::model::component::Component| {
        change
            .declarations
            .iter()
            .any(|found| found.subject.name == "AddFlags" && found.at.path().is_under(&component.folder))
    };
    let components =
        in_help.filter_map(|name| checkout.component(name).ok()).chain(checkout.components.iter().filter(is_options));
    let how = script(checkout, "flags").map(|path| format!("; `{path}` regenerates it")).unwrap_or_default();
    components
        .filter_map(|component| FlagDocs::read(checkout.snapshot(), component))
        .map(|docs| (docs.path.at(0), format!("the generated reference of its flags{how}")))
        .collect()
}

fn generated(checkout: &Checkout, change: &Change) -> Companions {
    let is_api_type = change.declarations.iter().any(|found| {
        found.is_type && found.at.path().as_str().contains("pkg/apis/") && found.at.path().name().ends_with("types.go")
    });
    let has = |word: &str| change.paths.iter().any(|path| path.as_str().contains(word));
    let scripts = [
        ("codegen", "generated", "deep copies and clients"),
        ("crdgen", "crds/", "CRDs"),
        ("swagger", "openapi", "OpenAPI documents"),
    ];
    let needed = scripts.into_iter().filter(|(_, output, _)| is_api_type && !has(output));
    needed
        .filter_map(|(word, _, what)| {
            Some((script(checkout, word)?.at(0), format!("an API type changes, and this regenerates its {what}")))
        })
        .collect()
}

fn other_methods(checkout: &Checkout, change: &Change, impact: &Impact) -> Companions {
    let by_argument = impact.surface.iter().filter(|found| found.kind == "argument").map(|found| &found.component);
    let by_file =
        impact.components.iter().filter(|found| found.why.starts_with("its deployment")).map(|found| &found.name);
    let mut found = Vec::new();
    for component in by_argument.chain(by_file).unique().filter_map(|name| checkout.component(name).ok()) {
        let deployments = checkout.installs().deployments_of(component);
        let is_touched = |method: &Method| {
            deployments.iter().any(|other| {
                other.install.method == *method
                    && (change.touches(other.at.path()) || change.touches(other.workload.at.path()))
            })
        };
        let others = deployments.iter().filter(|other| !is_touched(&other.install.method));
        found.extend(
            others.map(|other| (other.at.clone(), format!("{} deploys {} too", other.install.method, component.name))),
        );
    }
    found
}

/// The same controller's initializer in another binary.
fn twins(checkout: &Checkout, change: &Change, impact: &Impact) -> Companions {
    let is_changed =
        |at: &Citation| change.declarations.iter().any(|found| found.how != How::Removed && found.at == *at);
    let in_command = |at: &Citation| checkout.components.iter().any(|component| at.path().is_under(&component.folder));
    if !impact.controllers.iter().flat_map(|found| &found.via).any(|link| in_command(&link.at) && is_changed(&link.at))
    {
        return Vec::new();
    }
    let all =
        checkout.quietly(|checkout| controllers::answer(checkout, None)).map(|all| all.controllers).unwrap_or_default();
    let pairs = all
        .iter()
        .filter(|row| is_changed(&row.initializer.at))
        .cartesian_product(&all)
        .filter(|(own, other)| own.name == other.name && own.component != other.component);
    pairs
        .map(|(_, twin)| (twin.initializer.at.clone(), format!("{} starts `{}` too", twin.component, twin.name)))
        .collect()
}

fn roles(checkout: &Checkout, impact: &Impact) -> Companions {
    let calling = impact.surface.iter().filter(|found| matches!(&*found.kind, "api-call" | "rbac-rule"));
    let mut found = Vec::new();
    for (name, changes) in
        calling.into_group_map_by(|found| &found.component).into_iter().sorted_by_key(|(name, _)| *name)
    {
        let identities =
            checkout.component(name).map(|component| checkout.installs().identities_of(component)).unwrap_or_default();
        let is_concerned =
            |server: String| changes.iter().any(|change| change.kind == "rbac-rule" || change.name.contains(&server));
        let restricted = identities.iter().filter(|identity| {
            identity.who != Who::Supplied && identity.is_restricted() && is_concerned(identity.server.to_string())
        });
        found.extend(restricted.filter_map(|identity| {
            Some((
                identity.grants.first()?.at.clone(),
                format!("the restricted role of {name} from {}", identity.method),
            ))
        }));
    }
    found
}
