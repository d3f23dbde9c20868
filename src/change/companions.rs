//! What a change probably needs, and did not touch.

use std::cell::LazyCell;

use itertools::Itertools;

use super::api_companions::api_companions;
use super::surface::{Difference, EntryKind, EntryScope};
use super::{AffectedBinary, Change, ChangedDeclaration, ComponentCause, DeclarationKind, Edit, PartReach};
use crate::model::Checkout;
use crate::model::code::twin::Twins;
use crate::model::install::{Method, Who};
use crate::model::process::component::Component;
use crate::model::process::docs::FlagDocs;
use crate::program::{Resolver, Type};
use crate::source::{Citation, RepoPath};

/// A place that usually changes along with what was changed.
pub struct Companion {
    pub at: Citation,
    pub reason: CompanionReason,
}

pub enum CompanionReason {
    /// The generated reference of a component's flags, the script that writes it, and the other references that
    /// one run of that would renew.
    FlagDocs { generator: Option<RepoPath>, further_pages: Vec<RepoPath> },
    /// A script that has to run after an API type changes.
    Generator(Generated),
    /// The same struct in an internal twin, or in one of its versions.
    Twin { field: String, version: Option<String> },
    /// The same logic as a changed function, for the namespaced or the cluster-scoped form of its kind.
    TwinFunction { changed: String, kind: String },
    /// Another method deploys a component whose deployment changed, or only shows how to.
    OtherInstall { component: String, method: Method, is_sample: bool },
    /// Another binary starts a controller whose initializer changed.
    SameController { component: String, controller: String },
    /// The role of a component whose API calls or rights changed.
    RestrictedRole { component: String, method: Method },
}

#[derive(Clone, Copy)]
pub enum Generated {
    Code,
    Crds,
    OpenApi,
}

pub fn companions(
    base: Option<&Checkout>,
    head: &Checkout,
    change: &Change,
    surface: &[Difference],
    parts: &[PartReach],
    affected: &[AffectedBinary],
) -> Vec<Companion> {
    let all = [
        flag_docs(head, change, surface),
        api_companions(head, change),
        other_installs(head, change, surface, affected),
        same_controllers(head, change, parts),
        restricted_roles(head, surface),
    ];

    let untouched = all.into_iter().flatten().filter(|found| !change.touches(found.at.path()));
    untouched.chain(twin_functions(base, head, change)).unique_by(|found| found.at.clone()).collect()
}

/// A twin is often in the very file that changed.
fn twin_functions(base: Option<&Checkout>, head: &Checkout, change: &Change) -> Vec<Companion> {
    let is_edited_function = |found: &ChangedDeclaration| {
        found.kind == DeclarationKind::Function && found.edit != Edit::Added && found.is_written_product()
    };
    let edited = change.present_declarations().filter(|found| is_edited_function(found)).collect_vec();
    if edited.is_empty() {
        return Vec::new();
    }

    let folders = edited.iter().map(|found| found.at.path().folder()).collect_vec();
    let earlier = LazyCell::new(|| base.map(|base| Twins::around(base, &folders)).unwrap_or_default());

    let mut companions = Vec::new();
    for twins in Twins::around(head, &folders) {
        for (one, other) in twins.both_ways() {
            let is_lone = edited.iter().any(|it| it.at == one.at) && !change.has_changed_code_at(&other.at);
            // A function that catches up with its twin leaves that nothing to follow.
            if is_lone && !earlier.iter().any(|old| old.are_further_apart_than(&twins)) {
                let reason = CompanionReason::TwinFunction { changed: one.name.clone(), kind: other.kind.name.clone() };
                companions.push(Companion { at: other.at.clone(), reason });
            }
        }
    }
    companions
}

/// One command renews all flag references, so the first stands for the others.
pub fn with_one_for_flag_docs(companions: Vec<Companion>) -> Vec<Companion> {
    let mut joined: Vec<Companion> = Vec::new();
    for next in companions {
        match (joined.last_mut().map(|last| &mut last.reason), &next.reason) {
            (Some(CompanionReason::FlagDocs { further_pages, .. }), CompanionReason::FlagDocs { .. }) => {
                further_pages.push(next.at.path().clone())
            }
            _ => joined.push(next),
        }
    }
    joined
}

/// `None` if this revision lacks it.
pub(super) fn script(head: &Checkout, path: &str) -> Option<RepoPath> {
    RepoPath::new(path).filter(|path| head.snapshot().entry(path).is_some())
}

fn flag_docs(head: &Checkout, change: &Change, surface: &[Difference]) -> Vec<Companion> {
    let in_help = surface.iter().filter(|found| EntryKind::IN_HELP.contains(&found.key.kind));
    let by_surface = in_help.filter_map(|found| head.component(&found.key.component).ok());

    // The surface does not have a flag's help text.
    let by_code = head.components.iter().filter(|component| {
        let mut declarations = change.declarations.iter();
        declarations.any(|found| component.holds_path(found.at.path()) && takes_flag_set(head, found))
    });

    let generator = script(head, head.profile().generators.flag_docs);
    let docs = by_surface.chain(by_code).filter_map(|component| FlagDocs::read(head.snapshot(), component));
    docs.map(|docs| Companion {
        at: docs.path.at(0),
        reason: CompanionReason::FlagDocs { generator: generator.clone(), further_pages: Vec::new() },
    })
    .collect()
}

fn takes_flag_set(head: &Checkout, declaration: &ChangedDeclaration) -> bool {
    let Some(function) = declaration.symbol(head.program) else { return false };
    let names = Resolver::new(head.program);

    let params = function.decl.func().into_iter().flat_map(|func| &func.signature.params);
    let mut types = params.filter_map(|param| names.type_name(Type::Written(&param.ty, function.unit)));
    types.contains(&("github.com/spf13/pflag", "FlagSet"))
}

fn other_installs(
    head: &Checkout,
    change: &Change,
    surface: &[Difference],
    affected: &[AffectedBinary],
) -> Vec<Companion> {
    let by_argument = surface.iter().filter(|found| found.key.kind == EntryKind::Argument);
    let by_file = affected.iter().filter(|found| matches!(found.cause, ComponentCause::Deployment(_)));
    let names = by_argument.map(|found| &found.key.component).chain(by_file.map(|found| &found.name));

    let components = names.unique().filter_map(|name| head.component(name).ok());
    components.flat_map(|component| untouched_deployments(head, change, component)).collect()
}

fn untouched_deployments(head: &Checkout, change: &Change, component: &Component) -> Vec<Companion> {
    let deployments = head.installs().deployments_of(component);
    let touched = deployments.iter().filter(|found| {
        change.touches(found.at.path())
            || change.touches(found.workload.at.path())
            || found.is_patched_in(&|path| change.touches(path))
    });
    let touched_methods = touched.map(|found| &found.install.method).collect_vec();

    let mut companions = Vec::new();
    for other in deployments.iter().filter(|found| !touched_methods.contains(&&found.install.method)) {
        let reason = CompanionReason::OtherInstall {
            component: component.name.clone(),
            method: other.install.method.clone(),
            is_sample: other.is_sample(),
        };
        companions.push(Companion { at: other.at.clone(), reason });
    }
    companions
}

/// The initializers that other binaries have for the controllers whose initializer changed.
fn same_controllers(head: &Checkout, change: &Change, parts: &[PartReach]) -> Vec<Companion> {
    let is_changed = |at: &Citation| change.present_declarations().any(|found| found.at == *at);

    // Listing the controllers is dear, and initializers are in the commands.
    let hops = parts.iter().filter(|part| part.controller.is_some()).flat_map(|part| &part.way);
    let mut in_commands = hops.filter(|hop| head.components.iter().any(|found| hop.at.path().is_under(&found.folder)));
    if !in_commands.any(|hop| is_changed(&hop.at)) {
        return Vec::new();
    }

    let all = initializers(head);
    let changed = all.iter().filter(|initializer| is_changed(&initializer.at));
    let others = changed.flat_map(|own| {
        all.iter().filter(|other| other.controller == own.controller && other.component != own.component)
    });
    others
        .cloned()
        .map(|Initializer { component, controller, at }| Companion {
            at,
            reason: CompanionReason::SameController { component, controller },
        })
        .collect()
}

#[derive(Clone)]
struct Initializer {
    component: String,
    controller: String,
    at: Citation,
}

fn initializers(head: &Checkout) -> Vec<Initializer> {
    let components = head.chosen_with_controllers(None).unwrap_or_default();

    let mut all = Vec::new();
    for listing in head.quietly(|head| head.controllers(&components)) {
        for controller in listing.entries {
            let Some(at) = controller.start.initializer().map(|function| function.at.clone()) else { continue };
            all.push(Initializer { component: listing.component.clone(), controller: controller.name, at });
        }
    }
    all
}

fn restricted_roles(head: &Checkout, surface: &[Difference]) -> Vec<Companion> {
    let keys = surface.iter().map(|found| &found.key);
    let about_rights = keys.filter(|key| key.kind == EntryKind::RbacRule || matches!(key.scope, EntryScope::Server(_)));
    let by_component = about_rights.into_group_map_by(|key| &key.component);

    let mut companions = Vec::new();
    for (name, keys) in by_component.into_iter().sorted_by_key(|(name, _)| *name) {
        let Ok(component) = head.component(name) else { continue };

        for identity in head.installs().identities_of(component) {
            let is_concerned = keys
                .iter()
                .any(|key| key.kind == EntryKind::RbacRule || key.scope == EntryScope::Server(identity.server));
            if is_concerned
                && identity.who != Who::Supplied
                && identity.is_restricted()
                && let Some(grant) = identity.grants.first()
            {
                let reason =
                    CompanionReason::RestrictedRole { component: name.clone(), method: identity.method.clone() };
                companions.push(Companion { at: grant.at.clone(), reason });
            }
        }
    }
    companions
}
