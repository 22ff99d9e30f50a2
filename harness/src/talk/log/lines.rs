//! Finding messages in any text. All of these lines hold one:
//!
//! ```text
//! {"jsonrpc":"2.0","id":1,"method":"ping"}
//! 16:38:00.970 [debug] [editor -> server] {"jsonrpc":"2.0","id":1,"method":"ping"} (3 ms)
//! {"direction":"out","message":{"jsonrpc":"2.0","id":1,"method":"ping"}}
//! level=debug msg="sent {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}"
//! ```
//!
//! Each client words its prefixes in its own way, so the sender is left to the messages to show.

use crate::base::json::{self, Json};
use crate::talk::dialogue::{Overheard, Route, Said, messages_in};
use regex::Regex;
use std::sync::LazyLock;

/// Claude Desktop writes the messages of all its servers to one log, each with a name.
static SERVER_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[([^\[\]]+)\](?:\s\[\w+\])?\sMessage\sfrom\s\w+:\s*\[?$").unwrap()
});
/// It also takes the middle out of a long message, which may leave valid JSON.
static CUT_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[[0-9]+ chars truncated\]").unwrap());
/// How near to the start of a damaged message its first keys are.
const OPENING_BYTES: usize = 60;
/// A message may stand in a string of a line that stands in a string itself, and so on.
const MOST_QUOTINGS: usize = 3;

/// The messages, and the numbers of the lines on which one is damaged.
pub(super) fn read(text: &str, is_lossy: bool) -> (Vec<Overheard>, Vec<usize>) {
    let mut overheard = Vec::new();
    let mut damaged_lines = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    let mut route = Route::default();
    for (start, found) in finds(text, MOST_QUOTINGS) {
        let passed = &text[counted..start];
        line += passed.matches('\n').count();
        counted = start;
        if passed.contains('\n') || overheard.is_empty() {
            route.server = server_label(passed.rsplit('\n').next().unwrap_or_default());
        }
        match found {
            Some(message) if is_whole(&message, is_lossy) => {
                overheard.push(route.carrying(Said::Message(message, None)));
            }
            _ => damaged_lines.push(line),
        }
    }
    damaged_lines.dedup();
    (overheard, damaged_lines)
}

fn server_label(prefix: &str) -> String {
    let label = SERVER_LABEL.captures(prefix);
    label.map_or_else(String::new, |label| label[1].to_owned())
}

fn is_whole(message: &Json, is_lossy: bool) -> bool {
    let text = message.compact();
    let has_lost_bytes = is_lossy && text.contains(char::REPLACEMENT_CHARACTER);
    !has_lost_bytes && !CUT_MARK.is_match(&text)
}

/// Each message with its offset. None stands for one that cannot be read.
fn finds(text: &str, quotings: usize) -> Vec<(usize, Option<Json>)> {
    let mut finds = Vec::new();
    let mut done = 0;
    while let Some(skipped) = text[done..].find('{') {
        let brace = done + skipped;
        let start = opening_quote(text, done, brace).unwrap_or(brace);
        let rest = &text[start..];
        match json::parse_prefix(rest) {
            Ok((value, length)) => {
                let mut found = Vec::new();
                if is_message(&value) {
                    // Read again as text from outside, which keeps every character as it is.
                    found.extend(
                        messages_in(&rest.as_bytes()[..length])
                            .into_iter()
                            .map(Some),
                    );
                } else {
                    unwrap(&value, quotings, &mut found);
                }
                finds.extend(found.into_iter().map(|message| (start, message)));
                done = (start + length).max(brace + 1);
            }
            Err(error) if opens_a_message(&text[brace..]) => {
                finds.push((brace, None));
                // What it holds is no message of its own, but the next line may be one.
                let read = &rest[..rest.floor_char_boundary(error.offset)];
                done = (start + read.find('\n').unwrap_or(read.len())).max(brace + 1);
            }
            Err(_) => done = brace + 1,
        }
    }
    finds
}

/// Where the string starts, if the brace stands in one, as in `msg="sent {\"id\":1}"`.
fn opening_quote(text: &str, from: usize, brace: usize) -> Option<usize> {
    if !text[brace + 1..].starts_with('\\') {
        return None;
    }
    let before = &text[from..brace];
    let mut quotes = before.rmatch_indices(['"', '\n']);
    let (offset, found) = quotes.find(|(offset, _)| !before[..*offset].ends_with('\\'))?;
    (found == "\"").then_some(from + offset)
}

fn opens_a_message(text: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let first_key = opening[1..].trim_start_matches([' ', '\n', '\t', '\\']);
    let Some(first_key) = first_key.strip_prefix('"') else {
        return false;
    };
    ["jsonrpc", "method", "result"]
        .iter()
        .any(|key| first_key.starts_with(key))
        || (first_key.starts_with("id") && opening.contains("jsonrpc"))
}

/// Some logs leave `jsonrpc` out. A web server's `{"method": "GET", "id": 7}` is no message.
fn is_message(value: &Json) -> bool {
    let is_reply =
        value.get("id").is_some() && value.get("result").or(value.get("error")).is_some();
    let method = value["method"].as_str();
    if value["jsonrpc"].as_str().is_some() {
        return method.is_some() || is_reply;
    }
    match method {
        Some("initialize") => true,
        Some(method) => method.contains('/') && value.get("params").is_some(),
        None => {
            is_reply && (value["result"].as_object().is_some() || !value["error"]["code"].is_null())
        }
    }
}

/// The messages inside a value that is none itself.
fn unwrap(value: &Json, quotings: usize, found: &mut Vec<Option<Json>>) {
    if let Json::String(text) = value {
        if quotings > 0 {
            found.extend(
                finds(text, quotings - 1)
                    .into_iter()
                    .map(|(_, message)| message),
            );
        }
        return;
    }
    let members = value.members().map(|(_, member)| member);
    for part in value.items().iter().chain(members) {
        if is_message(part) {
            found.push(Some(part.clone()));
        } else {
            unwrap(part, quotings, found);
        }
    }
}
