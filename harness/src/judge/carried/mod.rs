//! Holds what came out of a client or a proxy against what went in.
//!
//! A value that arrives changed is an error. A member that is dropped is an error where the
//! message means something else without it, and otherwise a warning.

mod carrier;
mod changes;
mod progress;
mod questions;
mod reply;
mod request;
mod tools;

pub(crate) use carrier::Carrier;
pub(crate) use questions::questions_in;
