//! Known failures, which do not fail a run.
//!
//! They come from two places. An entry of a baseline goes stale once its case stops failing, and
//! then fails the run until it is removed. An entry that the config accepts holds for good.

mod by_name;
mod cover;
mod entry;
mod loss;
mod review;
mod stale;

pub(crate) use cover::accept;
pub(crate) use entry::{KnownFailure, check_ids};
pub(crate) use review::Baseline;
pub(crate) use stale::is_of_stale_entry;
