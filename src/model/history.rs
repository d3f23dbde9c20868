//! The controllers, flags or gates of each release.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Checkout;
use super::facts::listings::{FlagFact, GateFact, ListedController};
use super::process::command::{Command, Depth, LibraryFlags};
use super::process::component::Component;
use super::process::startup::Startup;
use crate::program::{Footprint, Program};
use crate::source::{Release, ReleaseRange, Repository, Snapshot, SourceError, Unresolved, module_file};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum HistoryKind {
    Controller,
    Flag,
    Gate,
    /// By its runtime name. Only logs are compared with these.
    #[value(skip)]
    #[serde(skip)]
    Reconciler,
}

/// What one release says of one name.
#[derive(Clone, PartialEq)]
pub enum Offering {
    Controller { is_on: Option<bool> },
    Flag { default: Option<String>, is_deprecated: bool },
    Gate { is_on: Option<bool>, stage: Option<String> },
    Reconciler,
}

/// Everything of one kind that one component has, by name.
pub type Inventory = BTreeMap<String, Offering>;

/// By the component's name. Releases whose code is the same share one.
pub type Inventories = BTreeMap<String, Arc<Inventory>>;

/// Each component's last inventory, with what was read for it.
type Earlier = BTreeMap<String, (Arc<Inventory>, Option<Footprint>)>;

pub struct ReleaseReader<'r> {
    pub checkout: &'r Checkout<'r>,
    pub kind: HistoryKind,
    /// Gaps are noted only for an inventory that lacks this.
    pub name: &'r str,
    pub component: Option<&'r str>,
    pub libraries: LibraryFlags,
    /// Told how many releases have been read, and of how many.
    pub progress: &'r (dyn Fn(usize, usize) + Sync),
}

impl ReleaseReader<'_> {
    /// The releases in which a component has the name, or with `has` false, in which one has others and not this.
    pub fn ranges(&self, has: bool) -> Vec<ReleaseRange> {
        let releases = self.checkout.target.repository().map(|repository| repository.releases()).unwrap_or_default();
        let all = if releases.is_empty() { Vec::new() } else { self.read(&releases).unwrap_or_default() };

        let agrees = |inventory: &Arc<Inventory>| !inventory.is_empty() && inventory.contains_key(self.name) == has;
        ReleaseRange::covering(releases.iter().zip(all.iter().map(|by_component| by_component.values().any(agrees))))
    }

    /// One for each of `releases`.
    pub fn read(&self, releases: &[Release]) -> Result<Vec<Inventories>, SourceError> {
        let done = AtomicUsize::new(0);
        let count_one = || (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, releases.len());

        // Neighbouring releases have most in common, so each thread takes a run of them.
        let runs = releases.par_chunks(releases.len().div_ceil(2 * rayon::current_num_threads()));
        let read: Result<Vec<_>, _> = runs.map(|run| self.read_in_order(run, &count_one)).collect();
        Ok(read?.concat())
    }

    fn read_in_order(&self, releases: &[Release], count_one: &dyn Fn()) -> Result<Vec<Inventories>, SourceError> {
        let repository = Arc::new(self.checkout.target.repository()?);
        let mut earlier = Earlier::new();

        let counted = releases.iter().inspect(|_| count_one());
        Ok(counted.map(|release| self.read_release(&repository, release, &mut earlier)).collect())
    }

    fn read_release(&self, repository: &Arc<Repository>, release: &Release, earlier: &mut Earlier) -> Inventories {
        let Some(snapshot) = self.open(repository, release) else { return Inventories::new() };
        let program = Program::new(&snapshot, &self.checkout.target.files);
        let mut components = self.checkout.target.profile_of(&program).components(&snapshot);
        components.retain(|component| self.component.is_none_or(|name| component.is_called(name)));

        let mut found = Inventories::new();
        for component in &components {
            let footprint = earlier.get(&component.name).and_then(|(_, footprint)| footprint.as_ref());
            if !footprint.is_some_and(|footprint| program.has_in_place(footprint)) {
                let (read, footprint) = program.watch(|| self.inventory(&program, component));
                let (inventory, gaps) = read.unwrap_or_else(|why| (Inventory::new(), vec![why]));

                let gap = gaps.first().filter(|_| !inventory.contains_key(self.name));
                self.checkout.note(gap.map(|why| why.elsewhere(release)));
                earlier.insert(component.name.clone(), (Arc::new(inventory), footprint));
            }
            found.insert(component.name.clone(), earlier[&component.name].0.clone());
        }

        let (_, unreadable) = snapshot.finish();
        self.checkout.note(unreadable.iter().map(|why| why.elsewhere(release)));
        found
    }

    /// `None` for a release that is not this project's yet, or that the clone lacks.
    fn open(&self, repository: &Arc<Repository>, release: &Release) -> Option<Snapshot> {
        let tag = format!("refs/tags/{release}");
        let opened = Snapshot::at_revision(repository.clone(), &tag, self.checkout.profile().is_checkout);

        if let Err(error @ SourceError::MissingObjects { .. }) = &opened {
            self.checkout.note([Unresolved::new(module_file(), format!("{release} was not read: {error}"))]);
        }
        opened.ok().map(|snapshot| self.checkout.target.with_libraries(snapshot))
    }

    /// With why it may be larger.
    fn inventory(&self, program: &Program, component: &Component) -> Result<(Inventory, Vec<Unresolved>), Unresolved> {
        let may_have_any = match self.kind {
            HistoryKind::Controller | HistoryKind::Reconciler => component.may_have_controllers(program),
            HistoryKind::Gate => component.profile.found.is_some() || component.mentions(program, ".AddFlag("),
            HistoryKind::Flag => true,
        };
        if !may_have_any {
            return Ok(Default::default());
        }

        let arena = bumpalo::Bump::new();
        let command = Command::build(program, &arena, component, Depth::Wiring, self.libraries)?;
        Ok(match self.kind {
            HistoryKind::Controller => controllers(command),
            HistoryKind::Flag => flags(command),
            HistoryKind::Gate => gates(command),
            HistoryKind::Reconciler => reconcilers(command),
        })
    }
}

fn controllers(command: Command) -> (Inventory, Vec<Unresolved>) {
    let startup = Startup::run(command, |_| false);
    let (registered, defaults) =
        (if startup.expects_registry() { startup.registered() } else { startup.controllers() }, startup.defaults());

    let offerings = registered.iter().map(|found| Offering::Controller { is_on: defaults.of(found).is_on() });
    let names = registered.iter().map(|found| found.name.to_owned());
    (names.zip_eq(offerings).collect(), startup.dispatch.gaps.clone())
}

impl Checkout<'_> {
    /// The names that a component's reconcilers log under, and why there may be others.
    pub fn reconciler_names(&self, component: &Component) -> (Inventory, Vec<Unresolved>) {
        if !component.may_have_controllers(self.program) {
            return Default::default();
        }
        let listed = self.try_command(component, Depth::Wiring, LibraryFlags::Skip, reconcilers);
        listed.unwrap_or_else(|why| (Inventory::new(), vec![why]))
    }
}

/// A reconciler whose name is not known is a gap.
fn reconcilers(command: Command) -> (Inventory, Vec<Unresolved>) {
    let mut listing = ListedController::list(command);
    let mut inventory = Inventory::new();

    for reconciler in listing.entries.iter().flat_map(|controller| &controller.reconcilers) {
        match &reconciler.runtime_name {
            Some(name) => _ = inventory.insert(name.clone(), Offering::Reconciler),
            None if !reconciler.reconciles => {}
            None => listing.gaps.push(Unresolved::new(reconciler.at.clone(), "this reconciler's name is not known")),
        }
    }
    (inventory, listing.gaps)
}

fn flags(mut command: Command) -> (Inventory, Vec<Unresolved>) {
    let listing = FlagFact::list(&mut command);
    let entry = |FlagFact { name, default, is_deprecated, .. }| (name, Offering::Flag { default, is_deprecated });
    (listing.entries.into_iter().map(entry).collect(), listing.gaps)
}

fn gates(mut command: Command) -> (Inventory, Vec<Unresolved>) {
    let listing = GateFact::list(&mut command).gates;
    let entry = |GateFact { name, default, stage, .. }| (name, Offering::Gate { is_on: default, stage });
    (listing.entries.into_iter().map(entry).collect(), listing.gaps)
}
