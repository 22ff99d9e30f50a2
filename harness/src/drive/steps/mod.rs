//! Running the steps of a case.

mod attempt;
mod capture;
mod list;
mod parallel;
mod reply;
mod request;
mod scenario;
mod send;
mod snapshot;
mod step;
mod stopped;
mod subscriptions;
mod unchanged;
mod under_way;

pub(crate) use list::after_failed_set_up;
pub(crate) use stopped::Why;
pub(crate) use under_way::{CaseUnderWay, can_overlap, can_queue};
