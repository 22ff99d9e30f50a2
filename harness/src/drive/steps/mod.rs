//! Running the steps of a case.

mod attempt;
mod capture;
mod list;
mod parallel;
mod reply;
mod request;
mod send;
mod snapshot;
mod step;
mod stopped;
mod subscriptions;

pub(crate) use stopped::Why;
