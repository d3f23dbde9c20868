//! What the rules share. All of it is gathered once.

pub mod absence;
pub mod drift;
pub mod permission;
pub mod route;
pub mod webhook;

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Finding, Rule, stale_flag_docs};
use crate::answer::deployments;
use crate::answer::verify::prediction::Registry;
use crate::model::Checkout;
use crate::model::facts::Facts;
use crate::model::install::{Crd, CrdFolder, Installs};
use crate::model::process::command::{Depth, LibraryFlags};
use crate::model::process::docs::FlagDocs;
use crate::model::survey::Part;
use route::Route;

pub struct Context<'f> {
    pub checkout: &'f Checkout<'f>,
    pub parts: &'f [Part<Facts>],
    pub installs: &'f Installs,
    pub routes: Vec<Route<'f>>,
    pub crd_folders: Vec<CrdFolder>,
    pub(super) of_commands: Vec<Finding>,
}

impl<'f> Context<'f> {
    /// Without any parts, so that this can be done while they are surveyed.
    pub fn new(checkout: &'f Checkout<'f>) -> Self {
        let installs = checkout.installs();
        checkout.note(installs.unreadable());
        let (of_commands, (routes, crd_folders)) = rayon::join(
            || examine_commands(checkout, installs),
            || (Route::all(installs), CrdFolder::all(checkout.profile(), checkout.snapshot())),
        );
        Self { checkout, parts: &[], installs, routes, crd_folders, of_commands }
    }

    pub fn crds(&self) -> impl Iterator<Item = &Crd> {
        self.crd_folders.iter().flat_map(|folder| &folder.crds)
    }

    pub(super) fn of_commands(&self, rule: Rule) -> impl Iterator<Item = &Finding> {
        self.of_commands.iter().filter(move |finding| finding.rule == rule)
    }

    /// One rule's findings from starting each deployment. The same fault in several manifests is one finding.
    pub fn launched(&self, rule: Rule) -> Vec<Finding> {
        let same = self.of_commands(rule).into_group_map_by(|finding| &finding.message);
        let merged = |same: Vec<&Finding>| {
            let faults = same.iter().map(|finding| format!("{} {}", finding.at.path().folder(), finding.message));
            same[0].clone().related_all(same.iter().map(|other| ("also here", other.at.clone()))).faults(faults)
        };
        same.into_values().map(merged).collect()
    }
}

/// What is found by building each command with all its flags: by starting its deployments, and in its reference.
fn examine_commands(checkout: &Checkout, installs: &Installs) -> Vec<Finding> {
    let found = checkout.components.par_iter().with_max_len(1).flat_map_iter(|component| {
        let (deployed, docs) = (installs.deployments_of(component), FlagDocs::read(checkout.snapshot(), component));
        if deployed.is_empty() && docs.is_none() {
            return Vec::new();
        }
        let found = checkout.try_command(component, Depth::Wiring, LibraryFlags::Read, |command| {
            let registry = Registry::of(&command);
            let launch = |one| deployments::launch(checkout, command.clone(), registry.as_ref(), one).1;
            let mut findings = deployed.iter().flat_map(launch).collect_vec();
            findings.extend(docs.and_then(|docs| stale_flag_docs::examine(command, &docs, registry.as_ref())));
            findings
        });
        found.map_err(|why| checkout.note([why])).unwrap_or_default()
    });
    found.collect::<BTreeSet<_>>().into_iter().collect()
}
