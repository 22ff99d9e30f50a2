//! Requests and replies, and what the server remembers between them.

pub(super) mod envelope;
pub(super) mod incoming;
pub(super) mod listeners;
pub(super) mod notebook;
pub(super) mod peer;
pub(super) mod server;
pub(super) mod toolbox;
