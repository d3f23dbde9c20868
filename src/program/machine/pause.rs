//! Stops a `main` where it parses its arguments, and goes on from there once the flags have their values.
//!
//! The machine runs code by recursion, so it cannot keep a half-run function. It runs the same code again from the same
//! state, which rebuilds the same calls, and at the same place takes over the state that was kept.

use std::mem::{replace, take};

use super::{Follow, Machine};
use crate::program::{Site, Symbol, Value};

#[derive(Clone)]
pub(super) enum Pause<'a> {
    Wanted,
    /// With the state at that moment.
    Reached(Box<Machine<'a>>, ParsedFlags<'a>),
    /// With the state to go on from.
    Ending(Box<Machine<'a>>),
}

/// A `main` that was run up to where it parses its arguments.
#[derive(Clone)]
pub struct PausedMain<'a> {
    before: Machine<'a>,
    main: Symbol<'a>,
    pub flags: ParsedFlags<'a>,
}

#[derive(Clone, Copy)]
pub struct ParsedFlags<'a> {
    pub set: Value<'a>,
    /// Whether Go's own `flag` package reads the arguments, and not pflag.
    pub is_go_syntax: bool,
    pub site: Site<'a>,
}

impl<'a> Machine<'a> {
    pub fn run_main(&mut self, main: Symbol<'a>) -> Option<Value<'a>> {
        self.initialize(main.unit.package);
        let function = self.value_of(main);
        self.invoke(main.site(), function, &[])
    }

    /// Leaves the machine as it is where `main` parses its arguments, or else builds its manager. `None` if it does
    /// neither.
    pub fn run_until_parsing(&mut self, main: Symbol<'a>) -> Option<PausedMain<'a>> {
        self.initialize(main.unit.package);
        let before = self.clone();
        self.pause = Some(Pause::Wanted);
        self.run_main(main);

        let Pause::Reached(state, flags) = self.pause.take()? else { return None };
        *self = *state;
        Some(PausedMain { before, main, flags })
    }

    /// Runs the rest of `main`. `None` if that surely ends the process.
    pub fn resume(&mut self, paused: &PausedMain<'a>) -> Option<Value<'a>> {
        let state = replace(self, paused.before.clone());
        self.pause = Some(Pause::Ending(Box::new(state)));
        self.run_main(paused.main)
    }

    /// For the library call after which these flags have their values.
    pub(in crate::program) fn pause_here(&mut self, flags: ParsedFlags<'a>) {
        if self.is_running() || self.stack.is_empty() {
            return;
        }

        match self.pause.take() {
            Some(Pause::Wanted) => {
                let state = Self { stack: Vec::new(), ..self.clone() };
                self.pause = Some(Pause::Reached(Box::new(state), flags));
                self.call_policy = &|_, _| Follow::Skip;
                self.halt();
            }
            Some(Pause::Ending(state)) => *self = Self { stack: take(&mut self.stack), ..*state },
            other => self.pause = other,
        }
    }
}
