//! The rules for the headers of a client's requests over Streamable HTTP.

use super::conversation::{Conversation, Handshake, Told};
use super::verdicts::SentVerdicts;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::SentCheck;
use crate::judge::messages::log::LONGEST_QUOTE;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::served::RequestHead;
use crate::talk::session::mirrored_headers;
use crate::talk::wire::{SESSION_HEADER, VERSION_HEADER};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use std::time::Duration;

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";
/// A timer may fire a little early, where it counts from the start of its event loop's turn.
const TIMER_SLACK: Duration = Duration::from_millis(50);

/// `Accept` and `Content-Type`.
pub(super) fn judge_media_types(head: &RequestHead, verdicts: &mut SentVerdicts) {
    let check = SentCheck::HttpHeaders;
    let method = &head.method;
    let needed: &[&str] = match method.as_str() {
        "POST" => &[JSON, EVENTS],
        "GET" => &[EVENTS],
        _ => return,
    };
    verdicts.mark_exercised(check);
    for media_type in needed {
        if !lists(head, "accept", media_type) {
            let problem = format!("the `Accept` header of a {method} does not list {media_type}");
            verdicts.report(check, with_header(Level::Error, problem, head, "accept"));
        }
    }
    if method == "POST" && !lists(head, "content-type", JSON) {
        let problem = format!("the `Content-Type` of a POST is not {JSON}");
        verdicts.report(
            check,
            with_header(Level::Warning, problem, head, "content-type"),
        );
    }
}

fn lists(head: &RequestHead, name: &str, media_type: &str) -> bool {
    let mut entries = head.header(name).unwrap_or_default().split(',');
    entries.any(|entry| {
        let bare = entry.split(';').next().unwrap_or_default();
        bare.trim().eq_ignore_ascii_case(media_type)
    })
}

fn with_header(level: Level, problem: String, head: &RequestHead, name: &str) -> Finding {
    let finding = Finding::new(level, problem);
    match head.header(name) {
        Some(value) => finding.excerpt(format!("{name}: {value}")),
        None => finding,
    }
}

/// For each request that follows `initialize`.
pub(super) fn judge_in_session(
    head: &RequestHead,
    conversation: &Conversation<'_>,
    verdicts: &mut SentVerdicts,
) {
    let Handshake::Agreed(revision) = conversation.handshake else {
        return;
    };
    let method = &head.method;
    if let Some(id) = conversation.session {
        verdicts.mark_exercised(SentCheck::HttpSession);
        let problem = match head.header(SESSION_HEADER) {
            None => Some("lacks the session's `Mcp-Session-Id`"),
            Some(sent) if sent != id => Some("has an `Mcp-Session-Id` that was never given out"),
            Some(_) => None,
        };
        if let Some(problem) = problem {
            let finding = Finding::error(format!("a {method} {problem}"));
            verdicts.report(SentCheck::HttpSession, finding);
        }
    }
    if revision < Revision::V2025_06_18 {
        return;
    }
    let (level, problem) = match head.header(VERSION_HEADER) {
        Some(sent) if sent == revision.as_str() => return,
        Some(_) => (
            Level::Warning,
            "names another version than the agreed one in",
        ),
        None => (Level::Error, "lacks"),
    };
    let problem = format!("a {method} after `initialize` {problem} `MCP-Protocol-Version`");
    let finding = with_header(level, problem, head, VERSION_HEADER);
    verdicts.report(SentCheck::HttpHeaders, finding);
}

pub(super) fn judge_opening(head: &RequestHead, verdicts: &mut SentVerdicts) {
    if head.header(SESSION_HEADER).is_some() {
        let finding = Finding::error("a new `initialize` has the id of an earlier session");
        verdicts.report(SentCheck::HttpSession, finding);
    }
}

/// For a stream that was resumed after `waited`, and whose `retry` field said `asked`.
pub(super) fn judge_wait(waited: Duration, asked: Duration, verdicts: &mut SentVerdicts) {
    verdicts.mark_exercised(SentCheck::HttpRetry);
    if waited + TIMER_SLACK < asked {
        let milliseconds = asked.as_millis();
        let problem =
            format!("a stream is resumed before its `retry` of {milliseconds} ms is over");
        let finding =
            Finding::error(problem).detail("waited", format!("{} ms", waited.as_millis()));
        verdicts.report(SentCheck::HttpRetry, finding);
    }
}

/// The headers that repeat the body in 2026-07-28.
pub(super) fn judge_mirrors(
    head: &RequestHead,
    request: &Json,
    told: &Told<'_>,
    verdicts: &mut SentVerdicts,
) {
    let check = SentCheck::HttpMirrors;
    verdicts.mark_exercised(check);
    let tool = called_tool(request, told);
    let mut due = Vec::new();
    for (name, value) in mirrored_headers(request, tool) {
        let name = name.to_ascii_lowercase();
        let wanted = value.unwrap_or_default();
        let problem = match head.header(&name) {
            None => Some("is missing"),
            Some(sent) if !says_the_same(sent, &wanted) => Some("does not mirror the body"),
            Some(_) => None,
        };
        if let Some(problem) = problem {
            let problem = format!("the header `{name}` {problem}");
            let finding = with_header(Level::Error, problem, head, &name);
            verdicts.report(check, finding.detail("expected", wanted));
        }
        due.push(name);
    }
    for (name, _) in head.headers.members() {
        if tool.is_some() && name.starts_with("mcp-param-") && !due.contains(name) {
            let shown = text::clip(name, LONGEST_QUOTE);
            let problem = format!("the header `{shown}` is sent for no value of the body");
            verdicts.report(check, with_header(Level::Error, problem, head, name));
        }
    }
}

fn called_tool<'a>(request: &Json, told: &Told<'a>) -> Option<&'a Json> {
    if request["method"].as_str() != Some("tools/call") {
        return None;
    }
    told.tools.get(request["params"]["name"].as_str()?).copied()
}

/// A client may use Base64 for a value that needs none.
fn says_the_same(sent: &str, wanted: &str) -> bool {
    let meant = decoded(wanted).unwrap_or_else(|| wanted.into());
    sent == wanted || decoded(sent) == Some(meant)
}

fn decoded(value: &str) -> Option<Vec<u8>> {
    let encoded = value.strip_prefix("=?base64?")?.strip_suffix("?=")?;
    BASE64_STANDARD.decode(encoded).ok()
}
