//! Names and versions that no server has.

/// For a tool, prompt, resource, task or method.
pub(super) const UNKNOWN: &str = "mcp-conform-no-such-name";
pub(super) const UNKNOWN_URI: &str = "mcp-conform-no-such-name://resource";

pub(super) const PAST_VERSION: &str = "1999-01-01";
pub(super) const FUTURE_VERSION: &str = "2099-01-01";
/// It lies between two revisions, so a server that only checks a range of dates takes it.
const SKIPPED_VERSION: &str = "2025-08-01";
pub(super) const NO_DATE_VERSION: &str = "not-a-version";
pub(super) const UNKNOWN_VERSIONS: [&str; 3] = [PAST_VERSION, FUTURE_VERSION, SKIPPED_VERSION];
