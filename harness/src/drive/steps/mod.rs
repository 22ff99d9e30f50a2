//! Running the steps of a case.

mod capture;
mod list;
mod request;
mod step;
mod stopped;

pub(crate) use stopped::Why;
