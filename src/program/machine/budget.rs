//! Ends the run of code that was written never to end, or to fill the memory.

use std::cell::Cell;

use bumpalo::Bump;

use super::{At, Machine};

/// For one run. A step is a statement, an expression, or a look at a few items of a collection.
const STEP_LIMIT: usize = 3_000_000;
const RUN_MEMORY_LIMIT: usize = 128 << 20;
/// For all the runs of a machine.
const MEMORY_LIMIT: usize = 512 << 20;

#[derive(Clone)]
pub struct Budget {
    steps_left: Cell<usize>,
    /// How large the arena may get.
    memory: usize,
    is_reported: bool,
}

impl Budget {
    pub fn for_a_run(arena: &Bump) -> Self {
        let memory = (used(arena) + RUN_MEMORY_LIMIT).min(MEMORY_LIMIT);
        Self { steps_left: Cell::new(STEP_LIMIT), memory, is_reported: false }
    }
}

fn used(arena: &Bump) -> usize {
    arena.allocated_bytes() - arena.chunk_capacity()
}

impl<'a> Machine<'a> {
    /// False when the budget is used up. The next statement or call then reports that.
    pub(super) fn spend(&self, steps: usize) -> bool {
        let left = &self.budget.steps_left;
        left.set(left.get().saturating_sub(steps));
        left.get() > 0 && used(self.arena) < self.budget.memory
    }

    pub(super) fn take_step(&mut self, at: At<'a>) -> bool {
        let goes_on = self.spend(1);
        if !goes_on && !std::mem::replace(&mut self.budget.is_reported, true) {
            self.note_unresolved(at, "analysis stopped here, at its limit on steps or memory");
        }
        goes_on
    }
}
