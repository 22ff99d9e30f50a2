//! One conversation with a server.
//!
//! `wire` moves bytes. `session` turns them into requests and replies, and notes them in `record`.
//!
//! `oauth` gets the tokens that a protected server asks for.
//!
//! A real client's conversation comes from a `relay` or a `log`, and is put in order by `dialogue`.
//! `served` has what a client or proxy under test said to its upstream.

pub(crate) mod dialogue;
pub(crate) mod log;
mod net;
pub(crate) mod oauth;
pub(crate) mod record;
pub(crate) mod relay;
pub(crate) mod served;
pub(crate) mod session;
pub(crate) mod wire;
