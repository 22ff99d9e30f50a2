//! Names and versions that no server has.

/// For a tool, prompt, resource or method.
pub(super) const UNKNOWN: &str = "mcp-conform-no-such-name";
pub(super) const UNKNOWN_VERSION: &str = "1999-01-01";
