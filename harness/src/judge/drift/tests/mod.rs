mod edits;
mod examples;
mod soundness;

use super::{Side, ToolDiff, compare};
use crate::base::json::{Json, json};

/// Compares two tools that differ only in the schema of one side.
fn compare_schemas(side: Side, old: &Json, new: &Json) -> ToolDiff {
    let tool = |schema: &Json| {
        let mut tool = json!({"name": "tool", "inputSchema": {"type": "object"}});
        tool.set(side.key(), schema);
        [tool]
    };
    compare(&tool(old), &tool(new)).tools.remove(0)
}
