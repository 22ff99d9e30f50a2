//! Telling a failure that is reported as a success from a real result.
//!
//! `Error: no file 'a\\b'` may come without `isError`. It quotes the argument, perhaps escaped, but
//! that is no echo. A result such as `{"error": "none", "name": "a"}`, though, is no failure.

use super::reply::TripReply;
use super::scope::TripMode;
use super::site::Site;
use crate::base::json::{self, Json};

/// What an `error` member says when there is none.
const ALL_IS_WELL: &[&str] = &[
    "", "none", "null", "nil", "no", "no error", "false", "ok", "success", "n/a", "0", "-",
];
const ERROR_OPENINGS: &[&str] = &[
    "an error occurred",
    "an unexpected error",
    "traceback (most recent",
    "failed to ",
    "unable to ",
    "could not ",
    "cannot ",
    "invalid ",
];
/// How the label before a colon ends, as in `ValueError:` and `Query failed:`.
const ERROR_LABELS: &[&str] = &["error", "exception", "failed"];
/// In one short line, these say that a call did nothing.
const COMPLAINTS: &[&str] = &[
    "not found",
    "does not exist",
    "doesn't exist",
    "no such ",
    "couldn't find",
    "could not find",
    "can't find",
    "already exists",
    " is required",
    "must be provided",
    "you must provide",
    "access denied",
    "permission denied",
    "out of range",
];
const LONGEST_COMPLAINT: usize = 300;
/// An opening or a label is looked for in this many characters.
const HEAD_LENGTH: usize = 40;

/// The words of a result that reports a failure without `isError`.
pub(crate) fn error_in_disguise(result: &Json) -> Option<String> {
    let text = first_text(result).trim_start();
    let is_error = starts_like_an_error(text)
        || reports_an_error(&json::parse(text).unwrap_or_default())
        || reports_an_error(&result["structuredContent"]);
    is_error.then(|| text.to_owned())
}

/// As [`error_in_disguise`], but an argument called `error` that comes back is no failure. It also
/// takes a complaint such as `Note 7 does not exist` for one.
pub(crate) fn refusal_of(arguments: &Json, result: &Json) -> Option<String> {
    let sent = arguments.get("error");
    let refusal = if sent.is_some_and(|sent| error_strings(result).contains(sent)) {
        error_in_disguise(&without_error_strings(result))
    } else {
        error_in_disguise(result)
    };
    refusal.or_else(|| complaint(arguments, first_text(result)))
}

fn complaint(arguments: &Json, text: &str) -> Option<String> {
    let is_complaint = match json::parse(text) {
        Ok(document) => every_part_failed(&document),
        Err(_) => is_short_complaint(arguments, text.trim()),
    };
    is_complaint.then(|| text.to_owned())
}

/// A tool that works on several things reports on each: `{"a.txt": {"result": "error"}}`.
fn every_part_failed(document: &Json) -> bool {
    let members = document.members().map(|(_, part)| part);
    let parts: Vec<&Json> = members.chain(document.items()).collect();
    let has_failed =
        |part: &&Json| part["result"].as_str() == Some("error") || reports_an_error(part);
    !parts.is_empty() && parts.iter().all(has_failed)
}

fn is_short_complaint(arguments: &Json, text: &str) -> bool {
    if text.len() > LONGEST_COMPLAINT || text.contains('\n') || text.starts_with(['[', '{']) {
        return false;
    }
    let text = text.to_lowercase();
    let was_sent = |words: &str| arguments.compact().to_lowercase().contains(words);
    COMPLAINTS
        .iter()
        .any(|words| text.contains(words) && !was_sent(words))
}

fn first_text(result: &Json) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_default()
}

fn starts_like_an_error(text: &str) -> bool {
    // An emoji may stand in front.
    let head: String = text
        .chars()
        .skip_while(|sign| !sign.is_ascii())
        .take(HEAD_LENGTH)
        .flat_map(char::to_lowercase)
        .collect();
    let head = head.trim_start();
    if ERROR_OPENINGS.iter().any(|words| head.starts_with(words)) {
        return true;
    }
    if head
        .strip_prefix("error ")
        .is_some_and(|rest| tells_of_a_failure(rest, text))
    {
        return true;
    }
    let Some((label, _)) = head.split_once(':') else {
        return false;
    };
    let is_words = label
        .chars()
        .all(|sign| sign.is_ascii_alphabetic() || sign == ' ');
    is_words && ERROR_LABELS.iter().any(|word| label.ends_with(word))
}

/// For what follows "Error ": `404` and `reading x: ...` do, `rate: 0.1%` and `handling in Rust` not.
fn tells_of_a_failure(rest: &str, whole: &str) -> bool {
    let first = rest.split([' ', ':']).next().unwrap_or_default();
    let is_a_topic = [
        "rate", "rates", "count", "budget", "bars", "log", "logs", "summary",
    ]
    .contains(&first);
    let has_reason = whole.lines().next().is_some_and(|line| line.contains(':'));
    !is_a_topic && (has_reason || !["handling", "messages", "codes", "types"].contains(&first))
}

fn reports_an_error(data: &Json) -> bool {
    let has_error_string = data["error"]
        .as_str()
        .is_some_and(|message| !ALL_IS_WELL.contains(&message.trim().to_lowercase().as_str()));
    has_error_string
        || data["error"]["message"].as_str().is_some()
        || data["status"].as_str() == Some("error")
        || data["success"].as_bool() == Some(false)
        || data["ok"].as_bool() == Some(false)
}

/// The `error` strings at the top of a result's structure and of its JSON text.
fn error_strings(result: &Json) -> Vec<Json> {
    let document = json::parse(first_text(result)).unwrap_or_default();
    [&result["structuredContent"]["error"], &document["error"]]
        .into_iter()
        .filter(|error| error.as_str().is_some())
        .cloned()
        .collect()
}

/// The result with those strings emptied.
fn without_error_strings(result: &Json) -> Json {
    let mut result = result.clone();
    if let Some(error) = result.pointer_mut("/structuredContent/error")
        && error.as_str().is_some()
    {
        *error = "".into();
    }
    if let Some(text) = result.pointer_mut("/content/0/text")
        && let Ok(mut document) = json::parse(text.as_str().unwrap_or_default())
        && document["error"].as_str().is_some()
    {
        document.set("error", "");
        *text = document.compact().into();
    }
    result
}

/// What the `error` string in one tool's results means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorString {
    /// The call failed.
    Failure,
    /// A parameter comes back there.
    Echo,
    /// It is there for plain values too, and they come back beside it. What it quotes is no echo.
    Remark,
}

impl ErrorString {
    /// From the result of a call with plain markers. In a written case a remark is a failure.
    pub fn learn(result: &Json, markers: &[Json], mode: TripMode) -> Self {
        let errors = error_strings(result);
        if errors.iter().any(|error| markers.contains(error)) {
            return Self::Echo;
        }
        if mode == TripMode::Written || errors.is_empty() || error_in_disguise(result).is_none() {
            return Self::Failure;
        }
        let rest = without_error_strings(result);
        let has_marker_beside = markers
            .iter()
            .any(|marker| !Site::find(&rest, &[], marker).is_empty());
        if has_marker_beside {
            Self::Remark
        } else {
            Self::Failure
        }
    }

    /// The part of `result` in which to look for echoes, or the refusal that it amounts to.
    pub fn read(self, result: Json) -> TripReply {
        let judged = match self {
            Self::Failure | Self::Echo => result,
            Self::Remark => without_error_strings(&result),
        };
        let refusal = match self {
            Self::Failure | Self::Remark => error_in_disguise(&judged),
            Self::Echo => error_in_disguise(&without_error_strings(&judged)),
        };
        match refusal {
            Some(words) => TripReply::Refused(words),
            None => TripReply::Result(judged),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::judge::roundtrip::samples::text;

    #[test]
    fn a_short_complaint_is_a_refusal_unless_it_was_sent() {
        let refuses = |sent: Json, answer: &str| refusal_of(&sent, &text(answer)).is_some();
        assert!(refuses(json!({}), "Document a.docx does not exist"));
        assert!(refuses(json!({}), r#"{"a.txt": {"result": "error"}}"#));
        assert!(!refuses(json!({"text": "not found"}), "Saved: not found"));
        assert!(!refuses(json!({}), "No notes found."));
        assert!(refuses(json!({}), "An error occurred: 401"));
        assert!(refuses(json!({}), "Error reading a.txt"));
        assert!(!refuses(json!({}), "Error rate: 0.1%"));
        assert!(!refuses(json!({}), "Error handling in Rust uses Result."));
        assert!(!refuses(json!({}), "1. page not found\n2. slow start"));
        assert!(!refuses(json!({}), r#"[{"ok": false}, {"ok": true}]"#));
    }
}
