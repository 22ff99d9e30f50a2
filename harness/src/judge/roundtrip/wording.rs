//! A defect as a finding, which shows what was sent and what came back.

use super::defect::Defect;
use super::diagnose;
use super::diagnosis::Diagnosis;
use crate::base::json::{self, Json};
use crate::base::{secrets, text};
use crate::case::payload::Payload;
use crate::model::finding::{Finding, Level};

/// Characters of a value that are shown.
const WIDTH: usize = 120;
/// Bytes of a long value that are shown before the first difference.
const LEAD_IN: usize = WIDTH / 3;
/// Characters of an error message that are shown.
const ANSWER_WIDTH: usize = 300;
const MOST_OTHER_PAYLOADS: usize = 8;

/// `subject` names the value, as in "a value sent to execute_sql as `query`".
pub(crate) fn finding(defect: &Defect, level: Level, subject: &str) -> Finding {
    let diagnosis = defect.diagnosis();
    let mut finding = Finding::new(level, message(defect, subject))
        .kind(diagnosis.name())
        .cause(diagnosis.name())
        .fix(diagnosis.fix());
    finding.location.pointer.clone_from(&defect.difference.at);
    with_notes(with_values(finding, defect), defect)
}

/// The start of what a server said in place of a result.
pub(crate) fn answer(words: &str) -> String {
    text::visible(&text::clip(words, ANSWER_WIDTH))
}

/// A value and its changed copy, each shown around the place where they first differ.
pub(crate) fn side_by_side(sent: &Json, received: &Json) -> [String; 2] {
    let focus = match (sent.as_str(), received.as_str()) {
        (Some(sent), Some(received)) => diagnose::common_prefix(sent, received),
        _ => 0,
    };
    [show(sent, focus), show(received, focus)]
}

fn message(defect: &Defect, subject: &str) -> String {
    let diagnosis = defect.diagnosis();
    let what = diagnosis.what();
    if diagnosis == Diagnosis::Truncated
        && let Some(kept) = defect.difference.received_text()
    {
        let length = text::count(kept.chars().count(), "character");
        format!("{subject} {what}, to {length}")
    } else if diagnosis.is_without_copy() {
        format!("{subject} {what} (payload {})", payload_name(defect))
    } else {
        format!("{subject} {what}")
    }
}

fn payload_name(defect: &Defect) -> String {
    let name = &defect.payload.name;
    let cut = if defect.is_shrunk { ", cut down" } else { "" };
    match defect.payload.set {
        Some(set) => format!("{set}: {name}{cut}"),
        None => format!("{name}{cut}"),
    }
}

fn with_values(finding: Finding, defect: &Defect) -> Finding {
    let finding = finding.detail("sent", show_for(defect, &defect.payload.value));
    match &defect.difference.received {
        Some(Json::String(words)) if defect.diagnosis().is_without_copy() => finding
            .detail("answer", answer(words))
            .stderr(&defect.difference.stderr),
        Some(received) => finding.detail("received", show_for(defect, received)),
        None => finding,
    }
}

fn with_notes(mut finding: Finding, defect: &Defect) -> Finding {
    if defect.diagnosis() == Diagnosis::Refused && is_json_text(&defect.payload) {
        let note = "the string seems to be parsed as JSON before it is checked";
        finding = finding
            .detail("note", note)
            .fix(Diagnosis::ParsedAsJson.fix());
    }
    if let Some(separator) = separator_at_cut(defect) {
        let separator = text::visible(&separator.to_string());
        let note = format!("the cut is at \"{separator}\", which seems to be read as a separator");
        let fix = "quote or escape the value where it is stored, as a library for that format does";
        finding = finding.detail("note", note).fix(fix);
    }
    if defect.payload.escaped {
        finding = finding.detail("note", "sent with \\u escapes in place of raw UTF-8");
    }
    if defect.diagnosis().is_loss_of_server() && !defect.others.is_empty() {
        let others = text::list(&defect.others, MOST_OTHER_PAYLOADS);
        finding = finding.detail("also with", others);
    }
    finding
}

/// The sign at which a payload was cut, if it is too short to have met a limit on length.
fn separator_at_cut(defect: &Defect) -> Option<char> {
    if defect.diagnosis() != Diagnosis::Truncated || !defect.is_short() {
        return None;
    }
    let sent = defect.payload.value.as_str()?;
    let lost = sent.strip_prefix(defect.difference.received_text()?)?;
    let first = lost.chars().next()?;
    (first.is_ascii_punctuation() || first.is_ascii_whitespace()).then_some(first)
}

/// A payload that was cut down to `"` is no JSON any more: the tool refuses that character.
fn is_json_text(payload: &Payload) -> bool {
    let text = payload.value.as_str().unwrap_or_default();
    payload.set == Some("json") && json::parse(text).is_ok()
}

/// The payload of `defect` or its copy, shown so that the difference can be seen.
fn show_for(defect: &Defect, value: &Json) -> String {
    let shown = show(value, first_difference(defect));
    // These look the same on a screen.
    if matches!(
        defect.diagnosis(),
        Diagnosis::Normalised | Diagnosis::InvisiblesDropped
    ) {
        code_points(&shown)
    } else {
        shown
    }
}

/// The offset of the first byte in which the copy differs, or 0 unless there are two strings.
fn first_difference(defect: &Defect) -> usize {
    if !defect.diagnosis().is_without_copy()
        && let Some(sent) = defect.payload.value.as_str()
        && let Some(received) = defect.difference.received_text()
    {
        return diagnose::common_prefix(sent, received);
    }
    0
}

/// `caf<U+00E9>` for `café`.
fn code_points(text: &str) -> String {
    let mut spelt = String::new();
    for character in text.chars() {
        if character.is_ascii() {
            spelt.push(character);
        } else {
            spelt += &format!("<U+{:04X}>", u32::from(character));
        }
    }
    spelt
}

/// A value with nothing escaped and nothing invisible. A string stands in quotes, so that it shows
/// its type and its outer spaces; a long one is shown from just before byte `focus`.
fn show(value: &Json, focus: usize) -> String {
    let Some(whole) = value.as_str() else {
        return text::visible(&text::clip(&value.compact(), WIDTH));
    };
    let length = whole.chars().count();
    if length <= WIDTH && focus <= WIDTH {
        return format!("\"{}\"", text::visible(whole));
    }
    // A secret that was cut in two could not be recognised later.
    let whole = secrets::redact(whole);
    let start = if focus > WIDTH {
        whole.floor_char_boundary(focus - LEAD_IN)
    } else {
        0
    };
    let ellipsis = if start > 0 { "…" } else { "" };
    let part = text::visible(&text::clip(&whole[start..], WIDTH));
    format!("\"{ellipsis}{part}\" ({length} characters)")
}
