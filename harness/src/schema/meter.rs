//! Stops a validation that takes too many steps, too long or too much memory.
//!
//! `jsonschema` has no way to be stopped, but it reads the value through `instance`, and each such
//! read is charged here. Once nothing is left, the stack is unwound up to [`run`].

use crate::base::interrupt;
use crate::base::patience::PATIENCE;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

/// The clock is read once in this many steps.
const STEPS_PER_LOOK: usize = 1024;

/// Why a validation reached no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(super) enum Cutoff {
    #[strum(to_string = "validation passed its limit on work (--max-schema-nodes raises it)")]
    Steps,
    #[strum(to_string = "validation did not end within 5 s")]
    Time,
    #[strum(to_string = "the value has too many faults to list")]
    Memory,
    #[strum(to_string = "validation was interrupted")]
    Signal,
    #[strum(to_string = "no thread could be started for validation")]
    NoThread,
    #[strum(to_string = "a `pattern` backtracks too much to be matched")]
    Backtracking,
}

/// What one validation may take.
#[derive(Clone, Copy)]
pub(super) struct WorkAllowance {
    pub steps: usize,
    /// For all the errors that it collects.
    pub bytes: usize,
    /// What an error takes, apart from its pointer.
    pub bytes_per_error: usize,
}

thread_local! {
    static LEFT: Cell<WorkAllowance> = const {
        Cell::new(WorkAllowance { steps: 0, bytes: 0, bytes_per_error: 0 })
    };
    /// Set at the first look at the clock, which a short validation never comes to.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub(super) fn run<T>(allowance: WorkAllowance, job: impl FnOnce() -> T) -> Result<T, Cutoff> {
    // One step short of a whole number of looks, so that the first look is a full period away.
    let steps = allowance.steps | (STEPS_PER_LOOK - 1);
    LEFT.set(WorkAllowance { steps, ..allowance });
    DEADLINE.set(None);
    panic::catch_unwind(AssertUnwindSafe(job)).map_err(|payload| match payload.downcast() {
        Ok(cutoff) => *cutoff,
        Err(real_panic) => panic::resume_unwind(real_panic),
    })
}

/// Ends the job of [`run`]. Unlike `panic!`, it prints nothing.
pub(super) fn stop(cutoff: Cutoff) -> ! {
    panic::resume_unwind(Box::new(cutoff))
}

pub(super) fn spend(steps: usize) {
    let mut left = LEFT.get();
    let before = left.steps;
    left.steps = before
        .checked_sub(steps)
        .unwrap_or_else(|| stop(Cutoff::Steps));
    LEFT.set(left);
    if before / STEPS_PER_LOOK != left.steps / STEPS_PER_LOOK {
        look_at_clock();
    }
}

fn look_at_clock() {
    if interrupt::is_signalled() {
        stop(Cutoff::Signal);
    }
    let now = Instant::now();
    match DEADLINE.get() {
        Some(deadline) if now > deadline => stop(Cutoff::Time),
        Some(_) => {}
        None => DEADLINE.set(Some(now + PATIENCE)),
    }
}

pub(super) fn keep_error(pointer_bytes: usize) {
    keep(LEFT.get().bytes_per_error + pointer_bytes);
}

pub(super) fn keep(bytes: usize) {
    let mut left = LEFT.get();
    left.bytes = left
        .bytes
        .checked_sub(bytes)
        .unwrap_or_else(|| stop(Cutoff::Memory));
    LEFT.set(left);
}
