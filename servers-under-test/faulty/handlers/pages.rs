//! Giving out a list a page at a time.

use serde_json::{Value, json};

use crate::faulty::exchange::envelope::{INVALID_PARAMS, MethodResult, error};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::script::{NamedFault, Script};

const AFTER_EMPTY_PAGE: &str = "from-the-start";

/// The page of `items` that the request's cursor asks for, under `key`.
pub(crate) fn page(request: &Incoming<'_>, key: &str, items: &[Value]) -> MethodResult {
    let script = request.script();
    if script.has(NamedFault::CursorNeverAdvances) {
        return Ok(json!({ key: items, "nextCursor": "more" }));
    }
    let mut cursor = &request.params["cursor"];
    if script.has(NamedFault::EmptyFirstPage) {
        if cursor.is_null() {
            return Ok(json!({ key: [], "nextCursor": AFTER_EMPTY_PAGE }));
        } else if cursor == AFTER_EMPTY_PAGE {
            cursor = &Value::Null;
        }
    }
    let start = match start_of(script, cursor, items.len()) {
        Some(start) => start,
        None if script.has(NamedFault::IgnoresBadCursors) => 0,
        None => return Err(error(INVALID_PARAMS, "Invalid cursor")),
    };
    let end = start.saturating_add(page_size(script)).min(items.len());
    let mut result = json!({ key: items[start..end] });
    if end < items.len() {
        result["nextCursor"] = json!(cursor_at(script, end));
    }
    Ok(result)
}

fn page_size(script: &Script) -> usize {
    script.page_size.unwrap_or(usize::MAX)
}

/// Where the page of a cursor starts, if a list of this length gives that cursor out.
fn start_of(script: &Script, cursor: &Value, length: usize) -> Option<usize> {
    if cursor.is_null() {
        return Some(0);
    }
    let size = page_size(script);
    let mut starts = (size..length).step_by(size);
    starts.find(|start| *cursor == cursor_at(script, *start))
}

fn cursor_at(script: &Script, start: usize) -> String {
    let pages_before = start / page_size(script);
    if let Some(own) = script.cursors.get(pages_before.wrapping_sub(1)) {
        return own.clone();
    }
    if start == page_size(script) && script.has(NamedFault::EmptyCursor) {
        String::new()
    } else {
        format!("from-{start}")
    }
}
