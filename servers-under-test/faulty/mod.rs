//! A hand-written MCP server that does what a script says, faults included.
//!
//! With an empty script it is flawless on every revision and transport. It shares no code with the
//! harness, so that one mistake cannot cancel another.

mod catalog;
mod corrupt;
mod drifting;
mod envelope;
mod exact;
mod faults;
mod headers;
mod hostile;
mod http;
mod lifecycle;
mod peer;
mod script;
mod server;
mod stdio;
mod subscriptions;
#[cfg(test)]
mod tests;
mod tools;

pub(crate) use http::serve_http;
pub(crate) use script::Script;
pub(crate) use stdio::serve;

/// Every revision, oldest first. They are dates, so they compare as text.
const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    MODERN,
];

/// The first revision without a handshake.
const MODERN: &str = "2026-07-28";

/// The only revision with JSON-RPC batches.
const BATCHING: &str = "2025-03-26";
