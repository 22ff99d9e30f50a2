mod edits;
mod examples;
mod known_edits;
mod soundness;

use super::{Side, ToolDiff, compare};
use crate::base::json::{Json, json};

/// Compares two tools that differ only in the schema of one side.
fn compare_schemas(side: Side, old: &Json, new: &Json) -> ToolDiff {
    let mut diff = compare(&[tool_with(side, old)], &[tool_with(side, new)]);
    diff.tools.remove(0)
}

fn tool_with(side: Side, schema: &Json) -> Json {
    let mut tool = json!({"name": "tool", "inputSchema": {"type": "object"}});
    tool.set(side.key(), schema);
    tool
}
