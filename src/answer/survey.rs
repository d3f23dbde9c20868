//! Runs every part of some components: each controller by itself, and the rest of each process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::Checkout;
use crate::model::command::{Command, Depth, LibraryFlags};
use crate::model::component::Component;
use crate::model::controller::Start;
use crate::model::run::Run;
use crate::model::startup::Startup;

/// What was found in one part of a component.
pub struct Part<T> {
    pub component: String,
    /// `None` for the process apart from its controllers.
    pub controller: Option<String>,
    pub is_registered: bool,
    pub found: T,
}

impl<T> Part<T> {
    /// The same part, with something taken out of what was found.
    pub fn take<U>(&mut self, take: impl FnOnce(&mut T) -> U) -> Part<U> {
        Part {
            component: self.component.clone(),
            controller: self.controller.clone(),
            is_registered: self.is_registered,
            found: take(&mut self.found),
        }
    }
}

pub struct Survey<'s> {
    pub components: Vec<&'s Component>,
    pub libraries: LibraryFlags,
    /// Which commands to run.
    pub includes: &'s (dyn Fn(&mut Command) -> bool + Sync),
    /// Runs only this controller.
    pub controller: Option<&'s str>,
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
    pub fn of(components: Vec<&'s Component>) -> Self {
        Self { components, libraries: LibraryFlags::Skip, includes: &|_| true, controller: None }
    }

    /// The parts in a fixed order: by component, the process first, then as `karmap controllers` lists them.
    pub fn run<T: Send>(&self, checkout: &Checkout, examine: impl Fn(&mut Run) -> T + Sync) -> Vec<Part<T>> {
        // A machine belongs to one thread, so one that helps with a component's controllers starts it up again. That is
        // worth it only when there is nothing else to do.
        let helpers = if self.controller.is_none() { rayon::current_num_threads().min(4) - 1 } else { 0 };
        let claims: Vec<_> = self.components.iter().map(|_| Claims::default()).collect();
        // The large ones go first, so that no thread is left alone with one at the end.
        let is_large = |component: &Component| {
            component.is_scheduler() || component.is_search() || component.may_have_controllers(checkout.program)
        };
        let first = self.components.iter().enumerate().sorted_by_cached_key(|(_, component)| !is_large(component));
        let helping = first.clone().filter(|(_, component)| component.is_main());
        let found: Vec<_> = first
            .chain(helping.flat_map(|task| std::iter::repeat_n(task, helpers)))
            .par_bridge()
            .filter(|(position, _)| !claims[*position].is_done.load(Ordering::Relaxed))
            .flat_map_iter(|(position, component)| {
                let lane = checkout.try_command(component, Depth::Whole, self.libraries, |command| {
                    self.lane(command, &claims[position], &examine)
                });
                let parts = lane.unwrap_or_else(|why| {
                    checkout.note([why]);
                    Vec::new()
                });
                parts.into_iter().map(move |(index, part)| ((position, index), part))
            })
            .collect();
        found.into_iter().sorted_by_key(|(order, _)| *order).map(|(_, part)| part).collect()
    }

    fn lane<T>(
        &self,
        mut command: Command,
        claims: &Claims,
        examine: &impl Fn(&mut Run) -> T,
    ) -> Vec<(usize, Part<T>)> {
        if !(self.includes)(&mut command) {
            return Vec::new();
        }
        let mut startup = Startup::run(command, |_| false);
        let mut parts = [vec![startup.process()], startup.controllers()].concat();
        parts.retain(|part| self.controller.is_none_or(|name| part.name == name));
        let claimed = std::iter::from_fn(|| claims.next(parts.len())).map(|index| (index, &parts[index]));
        claimed
            .map(|(index, part)| {
                let component = startup.command.component.name.clone();
                let controller = (!matches!(part.start, Start::Process)).then(|| part.name.to_owned());
                (
                    index,
                    Part {
                        component,
                        controller,
                        is_registered: part.initializer().is_some(),
                        found: startup.examine(part, examine),
                    },
                )
            })
            .collect()
    }
}

/// The parts of each component.
pub fn by_component<T>(parts: &[Part<T>]) -> impl Iterator<Item = &[Part<T>]> {
    parts.chunk_by(|a, b| a.component == b.component)
}
