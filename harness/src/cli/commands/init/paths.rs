//! Where `init` puts things, beside the config.

pub(super) const CASES_FOLDER: &str = "mcp-cases";
pub(super) const SNAPSHOT: &str = "mcp-cases/snapshot.json";
pub(super) const STARTER: &str = "mcp-cases/starter.yaml";
pub(super) const BASELINE: &str = "mcp-conform.baseline.yaml";
