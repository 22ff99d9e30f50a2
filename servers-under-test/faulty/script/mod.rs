//! What the server is told to be: its revisions, its tools and its faults.

mod auth_faults;
pub(super) mod exact;
mod faults;
mod read;
pub(super) mod revisions;
mod rules;

pub(super) use auth_faults::AuthFault;
pub(super) use faults::NamedFault;
pub(crate) use read::Script;
pub(super) use rules::{Rule, StreamStyle};
