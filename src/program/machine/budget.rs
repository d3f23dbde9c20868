//! Ends the run of code that was written never to end, or to fill the memory.

use std::cell::Cell;

use bumpalo::Bump;

use super::{At, Machine};

/// For one run. A step is a statement, an expression, or a look at a few items of a collection.
const STEP_LIMIT: usize = 3_000_000;
const RUN_MEMORY_LIMIT: usize = 128 << 20;
/// For runs that share a budget.
const SHARED_STEP_LIMIT: usize = 50_000_000;
/// For all the runs of a machine.
const MEMORY_LIMIT: usize = 512 << 20;

#[derive(Clone)]
pub struct Budget {
    steps: usize,
    steps_left: Cell<usize>,
    /// How large the arena may get.
    memory: usize,
    is_reported: bool,
}

impl Budget {
    pub fn new(arena: &Bump) -> Self {
        Self::with_steps(STEP_LIMIT, arena)
    }

    /// For the next run.
    pub fn renewed(&self, arena: &Bump) -> Self {
        Self::with_steps(self.steps, arena)
    }

    fn with_steps(steps: usize, arena: &Bump) -> Self {
        let memory = (used(arena) + RUN_MEMORY_LIMIT).min(MEMORY_LIMIT);
        Self { steps, steps_left: Cell::new(steps), memory, is_reported: false }
    }
}

fn used(arena: &Bump) -> usize {
    arena.allocated_bytes() - arena.chunk_capacity()
}

impl<'a> Machine<'a> {
    /// From now on each run gets an equal share, so that no run depends on which others came before it.
    /// `crowding` divides it further, where there are many machines.
    pub fn share_budget_among(&mut self, runs: usize, crowding: usize) {
        self.budget = Budget::with_steps(STEP_LIMIT.min(SHARED_STEP_LIMIT / runs.max(1)) / crowding, self.arena);
    }

    /// False when the budget is used up. The next statement or call then reports that.
    pub(super) fn spend(&self, steps: usize) -> bool {
        let left = &self.budget.steps_left;
        left.set(left.get().saturating_sub(steps));
        left.get() > 0 && used(self.arena) < self.budget.memory
    }

    pub(super) fn take_step(&mut self, at: At<'a>) -> bool {
        let goes_on = self.spend(1);
        if !goes_on && !std::mem::replace(&mut self.budget.is_reported, true) {
            self.note_skipped_code(at, "analysis stopped here, at its limit on steps or memory");
        }
        goes_on
    }
}
