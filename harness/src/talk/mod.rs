//! One conversation with a server.
//!
//! `wire` moves bytes. `session` turns them into requests and replies, and notes them in `record`.

pub(crate) mod record;
pub(crate) mod session;
pub(crate) mod wire;
