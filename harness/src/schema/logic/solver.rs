//! The state of a search, and its limits on work and on stack. Other files add the steps.
//!
//! ```text
//! let mut solver = Solver::new(Taste::default(), 1_000_000);
//! let goal = Compiled::new(&source, &mut solver.terms).formula(0);
//! let outcome = solver.smallest([goal]);
//! ```
//!
//! Work is counted in small steps and not in time, so the same input always gets the same answer.
//! Cheap work costs a fraction of a step: `spend(names.len() / 8)` is one step for eight names.

use super::outcome::SearchResult;
use super::terms::{Formula, Terms};
use crate::base::interrupt;
use foldhash::fast::RandomState;
use std::collections::HashMap;

/// How deeply the search may recurse. It fits the smallest stack that a thread is given.
const DEEPEST: usize = 500;
const DEEPEST_ON_ROOMY_STACK: usize = 100 * DEEPEST;
/// A stack on which the search may go far deeper. Only what is used takes memory.
pub(crate) const ROOMY_STACK: usize = 256 << 20;

/// Which of the possible values to prefer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Taste {
    /// Picks among equally small values.
    pub seed: u64,
    /// The levels of nesting in which optional members and items are filled in. A value that is
    /// filled in is called full.
    pub filled_levels: usize,
}

/// A goal that is being solved.
pub(super) struct OpenGoal {
    pub formula: Formula,
    /// Whether it came up again inside itself, and was taken to be empty there.
    pub met_again: bool,
}

pub(crate) struct Solver {
    pub terms: Terms,
    pub(super) taste: Taste,
    /// The steps that are left.
    pub(super) budget: usize,
    /// How much deeper the search may recurse.
    room: usize,
    /// How many levels the value may have, while only shallow values are tried.
    pub(super) most_levels: Option<usize>,
    /// One goal for each level of the value that is being built, outermost first.
    pub(super) open: Vec<OpenGoal>,
    pub(super) solved: HashMap<Formula, SearchResult, RandomState>,
    /// The size of the values in `solved`, in steps to copy them.
    pub(super) remembered: usize,
    /// The goals that were found empty, in order. Some assumed that an open goal is empty too.
    pub(super) emptied: Vec<Formula>,
}

impl Solver {
    /// `budget` is the number of steps for all of its searches together.
    pub fn new(taste: Taste, budget: usize) -> Self {
        Self {
            terms: Terms::default(),
            taste,
            budget,
            room: DEEPEST,
            most_levels: None,
            open: Vec::new(),
            solved: HashMap::default(),
            remembered: 0,
            emptied: Vec::new(),
        }
    }

    /// For a thread with a [`ROOMY_STACK`].
    pub fn use_roomy_stack(&mut self) {
        self.room = DEEPEST_ON_ROOMY_STACK;
    }

    /// Lowers the budget, once what is left to find matters less.
    pub fn limit(&mut self, steps: usize) {
        self.budget = self.budget.min(steps);
    }

    /// `None` once the budget is gone. A signal takes all of it.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        if interrupt::is_signalled() {
            self.budget = 0;
        }
        self.budget = self.budget.saturating_sub(steps);
        (self.budget > 0).then_some(())
    }

    /// Runs a job that recurses. `None` if there is no budget or no stack left for it.
    pub(super) fn deeper<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(1)?;
        if self.room == 0 {
            return None;
        }
        self.room -= 1;
        let result = job(self);
        self.room += 1;
        Some(result)
    }

    /// Whether optional members and items are filled in at the level that is being built.
    pub(super) fn fills(&self) -> bool {
        self.open.len().max(1) <= self.taste.filled_levels
    }

    pub(super) fn is_at_root(&self) -> bool {
        self.open.len() == 1
    }
}
