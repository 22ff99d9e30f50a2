//! What the checks on a whole schema share.

use crate::base::json::pointer;
use crate::judge::part::Part;
use crate::model::finding::Finding;
use crate::schema::refs::Graph;

/// Runs a check that judges a whole schema, and so needs `each: input`, `output` or `schema`.
pub(super) fn on_schema(
    part: &Part<'_>,
    check: impl FnOnce(&Graph<'_>) -> Vec<Finding>,
) -> Vec<Finding> {
    match part.schema {
        Some(node) if node.is_root() => check(node.graph),
        Some(_) => Vec::new(),
        None => vec![Finding::unjudged(
            "this check needs `each: input`, `output` or `schema`",
        )],
    }
}

/// The pointer, in the tool's definition, to a keyword of one of the part's subschemas.
pub(super) fn place(part: &Part<'_>, subschema: &str, keyword: &str) -> String {
    pointer::join(&format!("{}{subschema}", part.pointer), keyword)
}

/// "inputSchema" or "outputSchema".
pub(super) fn side<'a>(part: &Part<'a>) -> &'a str {
    part.pointer.split('/').nth(1).unwrap_or_default()
}
