//! One conversation with a server.

pub(crate) mod session;
pub(crate) mod wire;
