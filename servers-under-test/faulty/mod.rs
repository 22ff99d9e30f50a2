//! A hand-written MCP server that does what a script says, faults included.
//!
//! With an empty script it is flawless on every revision and transport. It shares no code with the
//! harness, so that one mistake cannot cancel another.

// The layers, from the bottom up. Each imports only those before it.
mod script;

mod exchange;

mod handlers;

mod dispatch;

mod transport;

#[cfg(test)]
mod tests;

pub(crate) use script::Script;
pub(crate) use transport::{LiveServer, serve, serve_http};
