//! What clients lose of a result that the specification allows.
//!
//! A value that the call itself supplied is not held against the server: round trips send odd ones
//! on purpose.

use crate::base::json::{self, Json};
use crate::judge::part::Part;
use crate::model::finding::Finding;

/// A table can have a large integer in every row, and a few findings stand for them all.
const MOST_FINDINGS: usize = 20;
/// A double holds every integer of up to this many digits.
const EXACT_DIGITS: usize = 15;

pub(crate) fn exact_as_doubles(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let tool = part.tool_name();
    let mut findings = Vec::new();
    part.value["structuredContent"].walk(&mut |at, value| {
        if findings.len() < MOST_FINDINGS
            && let Some(read) = rounded_integer(value)
            && !was_sent(part, value)
        {
            let message =
                format!("{tool} returns an integer past 2^53, which JavaScript reads as {read}");
            let at = format!("/structuredContent{at}");
            findings.push(Finding::error(message).at(at).cause("large integer"));
        }
    });
    findings
}

/// What an integer becomes as a double, if that is another number.
fn rounded_integer(value: &Json) -> Option<String> {
    let number = value.as_number()?;
    let written = number.as_str();
    if written.len() <= EXACT_DIGITS || written.contains(['.', 'e', 'E']) {
        return None;
    }
    let read = number.as_f64().to_string();
    (read != written).then_some(read)
}

pub(crate) fn json_text_is_object(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    if !part.value["structuredContent"].is_null() {
        return Vec::new();
    }
    let text = &part.value["content"][0]["text"];
    let Some(parsed) = text.as_str().and_then(|text| json::parse(text).ok()) else {
        return Vec::new();
    };
    if parsed.as_object().is_some() || was_sent(part, text) || was_sent(part, &parsed) {
        return Vec::new();
    }
    let tool = part.tool_name();
    let what = parsed.kind();
    let message =
        format!("{tool} returns text that is JSON for {what}, and no `structuredContent`");
    let kind = if parsed.as_array().is_some() {
        "array"
    } else {
        "scalar"
    };
    vec![
        Finding::error(message)
            .at("/content/0/text")
            .kind(kind)
            .cause(kind),
    ]
}

fn was_sent(part: &Part<'_>, value: &Json) -> bool {
    let mut found = false;
    part.arguments
        .walk(&mut |_, argument| found |= argument == value);
    found
}
