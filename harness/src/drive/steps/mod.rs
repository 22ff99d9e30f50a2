//! Running the steps of a case.

mod capture;
mod list;
mod reply;
mod request;
mod snapshot;
mod step;
mod stopped;
mod subscriptions;

pub(crate) use stopped::Why;
