//! The binaries that a change affects, and why.

use itertools::Itertools;

use super::examples::changed_examples;
use super::surface::{Difference, EntryKind};
use super::{AlteredFunctions, Binaries, Change, Edit, Hop, PartReach, is_go_file};
use crate::model::Checkout;
use crate::model::install::Method;
use crate::model::process::component::Component;

pub struct AffectedBinary {
    pub name: String,
    pub cause: ComponentCause,
}

/// The strongest first.
pub enum ComponentCause {
    Controllers,
    /// Code outside its controllers leads to the change, by this way.
    Process(Vec<Hop>),
    /// Libraries are not followed, so linking is all that is known.
    Library,
    /// It links an `init` that changed, or a type that lost a method.
    RunsUnseen,
    /// It links a file that differs in what no declaration shows.
    UnfollowedFile,
    /// A client's code is not followed, so linking is all that is known.
    Client,
    Deployment(Method),
    Surface(EntryKind),
    /// It is an example, and the only kind of program that links the change.
    Example,
}

/// Each once, with its strongest cause.
pub fn affected_binaries(
    head: &Checkout,
    change: &Change,
    linking: &Binaries,
    altered: &AlteredFunctions,
    parts: &[PartReach],
    surface: &[Difference],
) -> Vec<AffectedBinary> {
    let mut causes = Vec::new();

    for parts in parts.chunk_by(|a, b| a.component == b.component) {
        let has_controllers = parts.iter().any(|part| part.controller.is_some());
        let cause =
            if has_controllers { ComponentCause::Controllers } else { ComponentCause::Process(parts[0].way.clone()) };
        causes.push((&parts[0].component, cause));
    }

    causes.extend(linking.iter().filter_map(|binary| Some((&binary.name, by_linking(head, change, binary)?))));

    if change.touches_installs() {
        let components = head.components.iter();
        causes.extend(components.filter_map(|found| Some((&found.name, by_deployment(head, change, found)?))));
    }

    causes.extend(surface.iter().map(|found| (&found.key.component, ComponentCause::Surface(found.key.kind))));

    let examples = changed_examples(head, change, altered);
    causes.extend(examples.iter().map(|name| (name, ComponentCause::Example)));

    let strongest = causes.into_iter().unique_by(|(name, _)| *name);
    strongest.map(|(name, cause)| AffectedBinary { name: name.clone(), cause }).collect()
}

/// For what no run of a binary would show.
fn by_linking(head: &Checkout, change: &Change, binary: &Component) -> Option<ComponentCause> {
    let linked = binary.linked(head.program);
    if change.libraries.may_be_any || !linked.is_disjoint(&change.libraries.folders) {
        return Some(ComponentCause::Library);
    } else if !head.components.contains(binary) {
        return Some(ComponentCause::Client);
    }

    let mut declarations = change.declarations.iter().filter(|found| !found.is_test_code);
    let runs_unseen = declarations.any(|found| {
        let is_removed_method = found.edit == Edit::Removed && found.is_method();
        (found.id.name == "init" || is_removed_method) && linked.contains(&found.id.folder)
    });

    match runs_unseen {
        true => Some(ComponentCause::RunsUnseen),
        false => (!linked.is_disjoint(&change.unfollowed_folders)).then_some(ComponentCause::UnfollowedFile),
    }
}

fn by_deployment(head: &Checkout, change: &Change, component: &Component) -> Option<ComponentCause> {
    let deployments = head.installs().deployments_of(component);

    // A Go file may hold the manifests of several components; the surface then says which changed.
    let by_file = deployments
        .iter()
        .filter(|found| change.touches(found.at.path()) && (change.is_planned || !is_go_file(found.at.path())));
    let by_values =
        deployments.iter().filter(|found| change.is_planned && touches_values_of(change, &found.install.method));
    let by_patch = deployments.iter().filter(|found| found.is_patched_in(&|path| change.touches(path)));

    by_file
        .chain(by_values)
        .chain(by_patch)
        .next()
        .map(|found| ComponentCause::Deployment(found.install.method.clone()))
}

fn touches_values_of(change: &Change, method: &Method) -> bool {
    let Method::Helm(chart) = method else { return false };
    change.paths.iter().any(|path| path.name() == "values.yaml" && path.folder().rsplit('/').next() == Some(chart))
}
