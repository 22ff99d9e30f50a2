//! How much text a result puts before a model, and how much of that clients let through.

use crate::base::json::Json;
use crate::judge::roundtrip::marker;

/// Gemini CLI 0.72 cuts a result here, and Codex 0.177 at about as much, 10,000 tokens.
const USUAL_LIMIT: usize = 40_000;
/// With this key in its `_meta`, a tool tells Claude Code how large its results may be.
const OWN_LIMIT_KEY: &str = "anthropic/maxResultSizeChars";
/// What a server may keep and show with each value that it stores, such as an id and times.
const CHARACTERS_AROUND_A_MARKER: usize = 1000;

/// In characters. `tool` is null for a resource.
pub(super) fn limit(tool: &Json) -> usize {
    let own = tool["_meta"][OWN_LIMIT_KEY].as_number();
    own.map_or(0, |own| own.as_f64() as usize).max(USUAL_LIMIT)
}

/// The text blocks or the structure, whichever is longer, since a client shows one of the two.
pub(super) fn shown_text(result: &Json) -> String {
    let blocks = result["content"].items().iter();
    let text: String = blocks
        .chain(result["contents"].items())
        .filter_map(|block| {
            block["text"]
                .as_str()
                .or(block["resource"]["text"].as_str())
        })
        .collect();
    match result.get("structuredContent").map(Json::compact) {
        Some(structure) if structure.len() > text.len() => structure,
        _ => text,
    }
}

/// The most that generated values can have added to `text`, whichever call or run stored them.
pub(super) fn share_of_markers(text: &str) -> usize {
    marker::extent(text).map_or(0, |extent| extent.len() + CHARACTERS_AROUND_A_MARKER)
}
