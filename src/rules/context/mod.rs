//! What the rules share. All of it is gathered once.

mod absence;
pub mod drift;
pub mod launch;
pub mod permission;
pub mod route;
mod webhook;
pub mod writer;

use rayon::prelude::*;

use super::Severity;
use crate::karmada::launch::{ComponentLaunch, launch_each};
use crate::model::Checkout;
use crate::model::facts::Facts;
use crate::model::install::{Crd, CrdFolder, Installs, MarkedRights};
use crate::model::process::component::Component;
use crate::model::process::docs::FlagDocs;
use crate::model::process::help::HelpFacts;
use crate::model::survey::Part;
use route::Route;

pub struct RuleContext<'f> {
    pub checkout: &'f Checkout<'f>,
    pub parts: &'f [Part<Facts>],
    pub installs: &'f Installs,
    pub routes: Vec<Route<'f>>,
    pub crd_folders: Vec<CrdFolder>,
    /// One for each deployment of each component.
    pub launches: Vec<ComponentLaunch>,
    pub flag_pages: Vec<FlagPage>,
}

/// A component's generated reference, and what it should say.
type FlagPage = (FlagDocs, HelpFacts);

impl<'f> RuleContext<'f> {
    /// Without any parts, so that this can be done while they are surveyed.
    pub fn new(checkout: &'f Checkout<'f>) -> Self {
        let installs = checkout.installs();
        checkout.note(installs.unreadable());

        let components = checkout.components.par_iter().with_max_len(1);
        let (commands, (routes, crd_folders)): (Vec<_>, _) = rayon::join(
            || components.filter_map(|component| examine_command(checkout, installs, component)).collect(),
            || (Route::all(checkout.profile(), installs), CrdFolder::all(checkout.profile(), checkout.snapshot())),
        );

        let (mut launches, mut flag_pages) = (Vec::new(), Vec::new());
        for (deployed, page) in commands {
            launches.extend(deployed);
            flag_pages.extend(page);
        }
        Self { checkout, parts: &[], installs, routes, crd_folders, launches, flag_pages }
    }

    /// For a fault that rests on having seen all that a project installs, which is only sure with a profile of its own.
    pub fn severity_of_absence(&self) -> Severity {
        if self.checkout.profile().found.is_some() { Severity::Warning } else { Severity::Error }
    }

    pub fn marked_rights(&self, component: &Component) -> Option<MarkedRights> {
        // Working out identities takes time, and a project with a profile of its own has no markers.
        component.profile.found?;
        self.checkout.marked_rights(component, &self.installs.identities_of(component))
    }

    pub fn crds(&self) -> impl Iterator<Item = &Crd> {
        self.crd_folders.iter().flat_map(|folder| &folder.crds)
    }
}

/// What takes a command with all its flags: starting its deployments, and its reference.
fn examine_command(
    checkout: &Checkout,
    installs: &Installs,
    component: &Component,
) -> Option<(Vec<ComponentLaunch>, Option<FlagPage>)> {
    let deployments = installs.deployments_of(component);
    let docs = FlagDocs::read(checkout.snapshot(), component);
    if docs.is_none() && deployments.is_empty() {
        return None;
    }

    let found = launch_each(checkout, component, &deployments, docs.is_some());
    let (launches, help) = found.map_err(|why| checkout.note([why])).ok()?;
    Some((launches, docs.zip(help)))
}
