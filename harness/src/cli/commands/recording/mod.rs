//! `mcp-conform record` and `mcp-conform import`, which both write a conversation as a case file.

pub(crate) mod import;
mod keeper;
mod options;
pub(crate) mod record;
