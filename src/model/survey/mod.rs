//! Runs every part of some components: each controller by itself, and the rest of each process.

mod cached;
mod part;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use part::{Part, by_component};

use super::Checkout;
use super::controller::run::Run;
use super::controller::{Controller, Start};
use super::process::command::{Command, Depth, LibraryFlags};
use super::process::component::Component;
use super::process::startup::Startup;
use crate::cache::{Digest, digest};
use crate::program::{Footprint, Program};
use cached::PartCache;

pub struct Survey<'s> {
    pub components: Vec<&'s Component>,
    pub libraries: LibraryFlags,
    /// Runs only this controller.
    pub controller: Option<&'s str>,
    /// Whether the facts include effects on objects and the filters of watches. That takes half as long again.
    pub follows_objects: bool,
}

/// What a survey asks of each part.
trait Inquiry: Sync {
    type Found: Send;

    /// False for a component that need not be run at all.
    fn is_for(&self, _command: &mut Command) -> bool {
        true
    }

    /// Stands for all that [`Self::is_for`] goes by.
    fn choice(&self) -> Option<Digest> {
        None
    }

    fn recall(&self, _cache: &PartCache) -> Option<Self::Found> {
        None
    }

    fn gather(&self, pending: &Pending) -> Self::Found;
}

/// One whose results are not kept.
impl<T: Send, F: Fn(&mut Run) -> T + Sync> Inquiry for F {
    type Found = T;

    fn gather(&self, pending: &Pending) -> T {
        pending.run(self).0
    }
}

/// The parts that a startup gives, each with its name. It is kept, so that no component is started whose parts all are.
#[derive(Default, Serialize, Deserialize)]
struct Roster(Vec<Part<String>>);

/// What the cache has of one component.
struct Recalled<T> {
    /// By their indices.
    parts: BTreeMap<usize, Part<T>>,
    /// How many are still to be run, if that is known.
    missing: Option<usize>,
}

/// Shares a component's parts out among threads.
#[derive(Default)]
struct Claims {
    next: AtomicUsize,
    is_done: AtomicBool,
}

impl Claims {
    fn next(&self, count: usize) -> Option<usize> {
        let index = self.next.fetch_add(1, Ordering::Relaxed);
        self.is_done.fetch_or(index + 1 >= count, Ordering::Relaxed);
        (index < count).then_some(index)
    }
}

impl<'s> Survey<'s> {
    pub fn new(components: Vec<&'s Component>) -> Self {
        Self { components, libraries: LibraryFlags::Skip, controller: None, follows_objects: false }
    }

    pub fn with_objects(components: Vec<&'s Component>) -> Self {
        Self { follows_objects: true, ..Self::new(components) }
    }

    /// The parts in a fixed order: by component, the process first, then as `karmap controllers` lists them.
    pub fn run<T: Send>(&self, checkout: &Checkout, examine: impl Fn(&mut Run) -> T + Sync) -> Vec<Part<T>> {
        self.visit(checkout, &examine)
    }

    fn visit<I: Inquiry>(&self, checkout: &Checkout, inquiry: &I) -> Vec<Part<I::Found>> {
        let recalled = self.components.par_iter().map(|component| self.recall(checkout.program, component, inquiry));
        let (mut found, missing): (Vec<_>, Vec<_>) = recalled.map(|known| (known.parts, known.missing)).unzip();
        let known = found.iter().map(|parts| parts.keys().copied().collect_vec()).collect_vec();

        let claims = self.components.iter().map(|_| Claims::default()).collect_vec();
        let tasks = self.tasks(&missing).into_iter().par_bridge();
        let fresh = tasks.filter(|position| !claims[*position].is_done.load(Ordering::Relaxed)).map(|position| {
            (
                position,
                self.visit_parts(checkout, self.components[position], inquiry, &known[position], &claims[position]),
            )
        });

        for (position, parts) in fresh.collect::<Vec<_>>() {
            found[position].extend(parts);
        }
        found.into_iter().flat_map(BTreeMap::into_values).collect()
    }

    fn recall<I: Inquiry>(&self, program: &Program, component: &Component, inquiry: &I) -> Recalled<I::Found> {
        let Some((at_startup, roster)) = program.recall::<Roster>(&(self.key(component), inquiry.choice())) else {
            return Recalled { parts: BTreeMap::new(), missing: None };
        };

        let chosen = self.chosen(&roster);
        let parts = chosen.par_iter().filter_map(|&index| {
            let found = inquiry.recall(&self.cache(program, component, &at_startup, index)?)?;
            Some((index, roster.0[index].as_ref().map(|_| found)))
        });
        let parts: BTreeMap<_, _> = parts.collect();
        Recalled { missing: Some(chosen.len() - parts.len()), parts }
    }

    /// The position of each component that has to be started, and then that of the main one for each further thread.
    ///
    /// A machine belongs to one thread, so one that helps with a component's controllers starts it up again. That is
    /// worth it only when there is nothing else to do, and lets the threads end together.
    fn tasks(&self, missing: &[Option<usize>]) -> Vec<usize> {
        let threads = if self.controller.is_none() { rayon::current_num_threads().min(4) } else { 1 };
        let wanted = missing.iter().positions(|count| *count != Some(0));
        let (main, others): (Vec<_>, Vec<_>) = wanted.partition(|position| self.components[*position].is_main());

        let shared =
            main.into_iter().flat_map(|position| [position].repeat(missing[position].unwrap_or(threads).min(threads)));
        others.into_iter().chain(shared).collect()
    }

    /// Starts a component up, and visits those of its parts that are not `known` and that no other thread claims. Each
    /// comes with its index.
    fn visit_parts<I: Inquiry>(
        &self,
        checkout: &Checkout,
        component: &Component,
        inquiry: &I,
        known: &[usize],
        claims: &Claims,
    ) -> Vec<(usize, Part<I::Found>)> {
        let (program, arena) = (checkout.program, Bump::new());
        let (started, at_startup) = program.watch_if_wanted(|| {
            let mut command = Command::build(program, &arena, component, Depth::Whole, self.libraries)?;
            Ok(inquiry.is_for(&mut command).then(|| self.start(command)))
        });
        let Ok(started) = started.map_err(|why| checkout.note([why])) else { return Vec::new() };

        let roster = started.as_ref().map(|(_, parts)| Roster::new(component, parts)).unwrap_or_default();
        program.keep(&(self.key(component), inquiry.choice()), at_startup.as_ref(), &roster);
        let Some((startup, parts)) = started else { return Vec::new() };

        // The process, and what the command starts by itself, tend to be large and should not be left to the end.
        let mut chosen = self.chosen(&roster).into_iter().filter(|index| !known.contains(index)).collect_vec();
        chosen.sort_by_key(|index| (*index != 0, Reverse(*index)));

        let (arena, mut visited) = (RefCell::default(), Vec::new());
        while let Some(index) = claims.next(chosen.len()).map(|claim| chosen[claim]) {
            let cache = at_startup.as_ref().and_then(|read| self.cache(program, component, read, index));
            let recalled = cache.as_ref().and_then(|cache| inquiry.recall(cache));

            let pending = Pending {
                startup: &startup,
                part: &parts[index],
                at_startup: at_startup.as_ref(),
                cache,
                arena: &arena,
            };
            let found = recalled.unwrap_or_else(|| inquiry.gather(&pending));
            visited.push((index, roster.0[index].as_ref().map(|_| found)));
        }
        visited
    }

    fn start<'a>(&self, mut command: Command<'a>) -> (Startup<'a>, Vec<Controller<'a>>) {
        command.machine.follows_objects = self.follows_objects;
        let startup = Startup::run(command, |_| false);
        let parts = [vec![startup.process()], startup.controllers()].concat();
        (startup, parts)
    }

    fn chosen(&self, roster: &Roster) -> Vec<usize> {
        roster.0.iter().positions(|part| self.controller.is_none_or(|name| part.found == name)).collect()
    }

    fn key(&self, component: &Component) -> impl Serialize {
        ("survey", component.identity(), self.libraries == LibraryFlags::Read, self.follows_objects)
    }

    fn cache<'c>(
        &self,
        program: &'c Program<'c>,
        component: &Component,
        at_startup: &Footprint,
        index: usize,
    ) -> Option<PartCache<'c>> {
        Some(PartCache { program, startup: digest(&(self.key(component), at_startup.results()?))?, index })
    }
}

impl Roster {
    fn new(component: &Component, parts: &[Controller]) -> Self {
        let each = parts.iter().map(|part| Part {
            component: component.name.clone(),
            controller: (!matches!(part.start, Start::Process)).then(|| part.name.to_owned()),
            is_registered: part.initializer().is_some(),
            found: part.name.to_owned(),
        });
        Self(each.collect())
    }
}

/// A part that can be run.
struct Pending<'p, 'a> {
    startup: &'p Startup<'a>,
    part: &'p Controller<'a>,
    /// This and the next are `None` when nothing can be kept.
    at_startup: Option<&'p Footprint>,
    cache: Option<PartCache<'p>>,
    arena: &'p RefCell<Bump>,
}

impl Pending<'_, '_> {
    /// On a detached copy, so that it depends on no earlier part, and looks up afresh all that it needs.
    fn run<T>(&self, examine: impl FnOnce(&mut Run) -> T) -> (T, Option<Footprint>) {
        let (program, mut arena) = (self.startup.command.machine.names.program, self.arena.borrow_mut());
        arena.reset();

        let (found, read) =
            program.watch_if_wanted(|| self.startup.detached_copy(program, &arena).examine(self.part, examine));
        // What is found may cite the startup's code too.
        (found, self.at_startup.zip(read).map(|(at_startup, read)| at_startup.clone().then(read)))
    }
}
