//! What a change probably needs, and did not touch.

use itertools::Itertools;

use super::change::{Change, Declaration, How};
use super::{Impact, Labelled};
use crate::answer::controllers;
use crate::model::Checkout;
use crate::model::install::{Method, Who};
use crate::model::process::component::Component;
use crate::model::process::docs::FlagDocs;
use crate::program::{Resolver, Type};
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

/// One of the scripts with which Karmada regenerates files, if this revision has it.
fn script(checkout: &Checkout, name: &str) -> Option<RepoPath> {
    RepoPath::within("hack", name).filter(|path| checkout.snapshot().entry(path).is_some())
}

/// Whether it takes a flag set of pflag's.
fn defines_flags(names: &Resolver, declaration: &Declaration) -> bool {
    let Some(function) = declaration.symbol(names) else { return false };
    let mut params = function.decl.func().into_iter().flat_map(|func| &func.signature.params);
    params.any(|param| {
        names.type_name(Type::Written(&param.ty, function.unit)) == Some(("github.com/spf13/pflag", "FlagSet"))
    })
}

fn docs(checkout: &Checkout, change: &Change, impact: &Impact) -> Companions {
    let in_help = impact
        .surface
        .iter()
        .filter(|found| matches!(&*found.kind, "flag" | "gate" | "controller"))
        .map(|found| &found.component);
    let names = Resolver::new(checkout.program);
    let is_options = |component: &&Component| {
        change
            .declarations
            .iter()
            .any(|found| found.at.path().is_under(&component.folder) && defines_flags(&names, found))
    };
    let components =
        in_help.filter_map(|name| checkout.component(name).ok()).chain(checkout.components.iter().filter(is_options));
    let how = script(checkout, "update-command-line-flags.sh")
        .map(|path| format!("; `{path}` regenerates it"))
        .unwrap_or_default();
    components
        .filter_map(|component| FlagDocs::read(checkout.snapshot(), component))
        .map(|docs| (docs.path.at(0), format!("the generated reference of its flags{how}")))
        .collect()
}

fn generated(checkout: &Checkout, change: &Change) -> Companions {
    let is_in_apis = |path: &RepoPath| path.is_under("pkg/apis") || path.is_under("operator/pkg/apis");
    let is_api_type = |found: &Declaration| {
        found.is_type && !found.is_generated && !found.is_in_test() && is_in_apis(found.at.path())
    };
    if !change.declarations.iter().any(is_api_type) {
        return Vec::new();
    }

    let touches_folder = |name: &str| {
        change.paths.iter().any(|path| path.folder().split('/').any(|folder| folder.trim_start_matches('_') == name))
    };
    let scripts = [
        ("update-codegen.sh", change.declarations.iter().any(|found| found.is_generated), "deep copies and clients"),
        ("update-crdgen.sh", touches_folder("crds"), "CRDs"),
        ("update-swagger-docs.sh", touches_folder("openapi-spec"), "OpenAPI documents"),
    ];
    let needed = scripts.into_iter().filter(|(_, has_run, _)| !has_run);
    needed
        .filter_map(|(name, _, what)| {
            Some((script(checkout, name)?.at(0), format!("an API type changes, and this regenerates its {what}")))
        })
        .collect()
}

fn other_methods(checkout: &Checkout, change: &Change, impact: &Impact) -> Companions {
    let by_argument = impact.surface.iter().filter(|found| found.kind == "argument").map(|found| &found.component);
    let by_file = impact.components.iter().filter(|found| found.is_by_deployment).map(|found| &found.name);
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
        let is_concerned = |server: String| {
            changes
                .iter()
                .any(|change| change.kind == "rbac-rule" || change.name.ends_with(&format!(" on the {server} server")))
        };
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
