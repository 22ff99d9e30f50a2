//! Tools that know nothing of MCP.

pub(crate) mod blocking;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod interrupt;
pub(crate) mod json;
pub(crate) mod limits;
pub(crate) mod order;
pub(crate) mod patience;
pub(crate) mod runtime;
pub(crate) mod secrets;
pub(crate) mod shell;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod text;
pub(crate) mod uri;
mod visible;
pub(crate) mod watchdog;
