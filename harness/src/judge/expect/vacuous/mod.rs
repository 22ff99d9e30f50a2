//! Assertions that held only because they did not apply to the value, or a variable was empty.

mod absent;
mod items;
mod negated;
mod present;

pub(super) use absent::{ignores_nothing, never_there};
pub(super) use items::{ItemDoubts, add_once};
pub(super) use negated::never_met;
pub(super) use present::{list_in_text, of_present};
