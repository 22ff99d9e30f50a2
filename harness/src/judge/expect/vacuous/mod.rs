//! Assertions that held only because they did not apply to the value, or a variable was empty.

mod absent;
mod negated;
mod present;

pub(super) use absent::{ignores_nothing, never_there};
pub(super) use negated::never_met;
pub(super) use present::of_present;
