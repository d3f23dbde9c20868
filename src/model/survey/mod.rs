//! Runs every part of some components: each controller by itself, and the rest of each process.

mod cached;

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;

use super::Checkout;
use super::controller::run::Run;
use super::controller::{Controller, Start};
use super::process::command::{Command, Depth, LibraryFlags};
use super::process::component::Component;
use super::process::startup::Startup;
use crate::program::{Footprint, Program};

/// What was found in one part of a component.
pub struct Part<T> {
    pub component: String,
    /// `None` for the process apart from its controllers.
    pub controller: Option<String>,
    pub is_registered: bool,
    pub found: T,
}

impl<T> Part<T> {
    pub fn as_ref(&self) -> Part<&T> {
        let Self { component, controller, is_registered, found } = self;
        Part { component: component.clone(), controller: controller.clone(), is_registered: *is_registered, found }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Part<U> {
        let Self { component, controller, is_registered, found } = self;
        Part { component, controller, is_registered, found: change(found) }
    }
}

impl<A, B> Part<(A, B)> {
    /// The same part twice, each with one half of what was found.
    pub fn unzip(self) -> (Part<A>, Part<B>) {
        let Self { component, controller, is_registered, found: (first, second) } = self;
        let part = Part { component: component.clone(), controller: controller.clone(), is_registered, found: first };
        (part, Part { component, controller, is_registered, found: second })
    }
}

pub struct Survey<'s> {
    pub components: Vec<&'s Component>,
    pub libraries: LibraryFlags,
    /// Runs only this controller.
    pub controller: Option<&'s str>,
    /// Whether the facts include effects on objects and the filters of watches. That takes half as long again.
    pub follows_objects: bool,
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
        self.visit(checkout, &|_| true, |pending| pending.run(checkout.program, &examine))
    }

    fn visit<T: Send>(
        &self,
        checkout: &Checkout,
        includes: &(dyn Fn(&mut Command) -> bool + Sync),
        visit: impl Fn(&Pending) -> T + Sync,
    ) -> Vec<Part<T>> {
        let claims: Vec<_> = self.components.iter().map(|_| Claims::default()).collect();
        let tasks = self.tasks().par_bridge().filter(|position| !claims[*position].is_done.load(Ordering::Relaxed));

        let found = tasks.flat_map_iter(|position| {
            let (program, arena) = (checkout.program.watched(), Bump::new());
            let command = Command::build(&program, &arena, self.components[position], Depth::Whole, self.libraries);

            let mut command = command.map_err(|why| checkout.note([why])).ok();
            let parts = command.take_if(includes).map(|command| self.visit_parts(command, &claims[position], &visit));
            parts.into_iter().flatten().map(move |(index, part)| ((position, index), part))
        });

        let found: Vec<_> = found.collect();
        found.into_iter().sorted_by_key(|(order, _)| *order).map(|(_, part)| part).collect()
    }

    /// The position of each component, and then that of the main one again for each further thread.
    ///
    /// A machine belongs to one thread, so one that helps with a component's controllers starts it up again. That is
    /// worth it only when there is nothing else to do, and lets the threads end together.
    fn tasks(&self) -> impl Iterator<Item = usize> + Send {
        let helpers = if self.controller.is_none() { rayon::current_num_threads().min(4) - 1 } else { 0 };
        let (main, others): (Vec<_>, Vec<_>) =
            (0..self.components.len()).partition(|position| self.components[*position].is_main());

        others.into_iter().chain(main.repeat(1 + helpers))
    }

    /// Starts a component up, and visits those of its parts that no other thread claims. Each comes with its index.
    fn visit_parts<T>(
        &self,
        mut command: Command,
        claims: &Claims,
        visit: &impl Fn(&Pending) -> T,
    ) -> Vec<(usize, Part<T>)> {
        command.machine.follows_objects = self.follows_objects;
        let startup = Startup::run(command, |_| false);
        let parts = [vec![startup.process()], startup.controllers()].concat();

        // Last first: what the command starts by itself tends to be large, and should not be left to the end.
        let chosen = parts.iter().positions(|part| self.controller.is_none_or(|name| part.name == name));
        let chosen = chosen.rev().collect_vec();

        let (at_startup, arena, mut visited) = (OnceCell::new(), RefCell::default(), Vec::new());
        while let Some(claim) = claims.next(chosen.len()) {
            let (index, part) = (chosen[claim], &parts[chosen[claim]]);
            let found = visit(&Pending { startup: &startup, part, index, at_startup: &at_startup, arena: &arena });

            let component = startup.command.component.name.clone();
            let controller = (!matches!(part.start, Start::Process)).then(|| part.name.to_owned());
            visited.push((index, Part { component, controller, is_registered: part.initializer().is_some(), found }));
        }
        visited
    }
}

/// A part that can be run.
struct Pending<'p, 'a> {
    startup: &'p Startup<'a>,
    part: &'p Controller<'a>,
    /// Among the parts of its component.
    index: usize,
    at_startup: &'p OnceCell<Option<Footprint>>,
    arena: &'p RefCell<Bump>,
}

impl Pending<'_, '_> {
    fn at_startup(&self) -> Option<&Footprint> {
        self.at_startup.get_or_init(|| self.startup.command.machine.names.program.footprint()).as_ref()
    }

    /// On a detached copy, so that it depends on no earlier part, and reads all that it needs through `program`.
    fn run<T>(&self, program: &Program, examine: impl FnOnce(&mut Run) -> T) -> T {
        let mut arena = self.arena.borrow_mut();
        arena.reset();
        self.startup.detached_copy(program, &arena).examine(self.part, examine)
    }
}

/// The parts of each component.
pub fn by_component<T>(parts: &[Part<T>]) -> impl Iterator<Item = &[Part<T>]> {
    parts.chunk_by(|a, b| a.component == b.component)
}
