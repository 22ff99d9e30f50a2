//! Whether the upstream's result or error reaches the caller as it was given.

use super::carrier::{Carrier, end_to_end};
use super::changes::{self, Change};
use crate::base::json::Json;
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::talk::session::Reply;

/// A result or a block of content means something else without one of these.
const ESSENTIAL: [&str; 12] = [
    "content", "contents", "messages", "isError", "type", "text", "data", "blob", "uri",
    "resource", "role", "mimeType",
];

impl Carrier<'_> {
    /// `given` is the upstream's whole response.
    pub fn reply(&self, given: &Json, got: &Reply) -> Vec<Finding> {
        match (given.get("error"), got.error()) {
            (Some(sent), Some(received)) => self.error(sent, received),
            (None, None) => self.result(&given["result"], &got.message["result"]),
            (Some(sent), None) => {
                let finding = if got.is_failure() {
                    let problem = "an error arrives as a result with `isError`, without its code";
                    self.finding(Level::Warning, "error-as-result", problem)
                } else {
                    self.finding(
                        Level::Error,
                        "error-as-success",
                        "an error arrives as a success",
                    )
                };
                vec![finding.detail("sent", text::brief(sent))]
            }
            (None, Some(received)) => {
                let finding = if given["result"]["isError"] == Json::Bool(true) {
                    let problem = "a result with `isError` arrives as a protocol error";
                    self.finding(Level::Warning, "result-as-error", problem)
                } else {
                    self.finding(
                        Level::Error,
                        "result-as-error",
                        "a result arrives as an error",
                    )
                };
                vec![finding.detail("received", text::brief(received))]
            }
        }
    }

    /// For a reply that came although the upstream had given none.
    pub fn invented_reply(&self) -> Finding {
        let problem = "a reply arrives before the upstream has given one";
        self.finding(Level::Error, "reply-invented", problem)
    }

    fn result(&self, given: &Json, got: &Json) -> Vec<Finding> {
        let sent = end_to_end(given);
        let received = end_to_end(got);
        let mut findings = Vec::new();
        for change in changes::between(&sent, &received) {
            if !self.is_too_new(&change)
                && let Some(level) = level_in_result(&change)
            {
                findings.push(self.describe(&change, "the result", level));
            }
        }
        findings.extend(self.cache_hints(given, got));
        findings
    }

    /// A result may be made less cacheable on its way, and never more.
    pub fn cache_hints(&self, given: &Json, got: &Json) -> Vec<Finding> {
        let mut findings = Vec::new();
        let scopes = [given, got].map(|result| result["cacheScope"].as_str());
        if scopes == [Some("private"), Some("public")] {
            let problem = "a `private` result arrives with the `cacheScope` `public`";
            findings.push(self.finding(Level::Error, "cache-scope-widened", problem));
        }
        if let Some((own, copy)) = given["ttlMs"].as_i64().zip(got["ttlMs"].as_i64())
            && copy > own
        {
            let problem = format!("a `ttlMs` of {own} arrives as {copy}");
            findings.push(self.finding(Level::Warning, "ttl-extended", &problem));
        }
        findings
    }

    fn error(&self, sent: &Json, received: &Json) -> Vec<Finding> {
        let mut findings = Vec::new();
        for change in changes::between(sent, received) {
            let level = match (change.at.as_str(), change.sent, change.received) {
                ("/code", ..) => {
                    findings.push(self.other_code(sent, received));
                    continue;
                }
                ("/message", Some(own), Some(copy)) if is_quoted_in(own, copy) => continue,
                ("/message", ..) | (_, _, None | Some(Json::Null)) if change.sent.is_some() => {
                    Level::Warning
                }
                (_, None, _) => continue,
                _ => Level::Error,
            };
            findings.push(self.describe(&change, "the error", level));
        }
        findings
    }

    fn other_code(&self, sent: &Json, received: &Json) -> Finding {
        let own = text::brief(&sent["code"]);
        let copy = text::brief(&received["code"]);
        let problem = format!("the error code {own} arrives as {copy}");
        let kind = "error-code-changed";
        self.finding(Level::Error, kind, &problem)
            .cause(kind)
            .at("/code")
    }
}

/// None for a change that loses nothing, such as a default that is spelt out.
fn level_in_result(change: &Change<'_>) -> Option<Level> {
    let is_data = change.at.starts_with("/structuredContent/");
    match (change.sent, change.received) {
        _ if is_data => Some(Level::Error),
        (None, Some(Json::Bool(true))) if change.at == "/isError" => Some(Level::Error),
        (None, _) => None,
        (Some(Json::Bool(false)), None | Some(Json::Null)) if change.at == "/isError" => None,
        (Some(_), None | Some(Json::Null)) if !is_essential(change) => Some(Level::Warning),
        (Some(_), _) => Some(Level::Error),
    }
}

fn is_essential(change: &Change<'_>) -> bool {
    let is_metadata = change.at.contains("/_meta/");
    change.at == "/structuredContent" || (!is_metadata && ESSENTIAL.contains(&&*change.key()))
}

/// Whether both are text, and the copy only adds to it, as "MCP error -32602: " does.
pub(super) fn is_quoted_in(own: &Json, copy: &Json) -> bool {
    let both = own.as_str().zip(copy.as_str());
    both.is_some_and(|(own, copy)| copy.contains(own))
}
