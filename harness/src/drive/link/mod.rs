//! A session at one revision that is opened again after a crash or hang.

mod closing;
mod listing;
mod overlapping;
mod reopening;
mod seen_lists;

pub(crate) use overlapping::InFlight;
pub(super) use overlapping::lost_to_another_case;

pub(crate) use reopening::Link;
pub(super) use seen_lists::ChangeAfterCall;
