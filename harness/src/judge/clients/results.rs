//! What clients lose of a result that the specification allows.
//!
//! A value that the call itself supplied is not held against the server: round trips send odd ones
//! on purpose.

use crate::base::json::{self, Json};
use crate::base::text;
use crate::judge::part::Part;
use crate::model::finding::Finding;
use std::collections::HashSet;

/// A table can have a large integer in every row, and a few findings stand for them all.
const MOST_FINDINGS: usize = 20;
/// A double holds every integer of up to this many digits.
const EXACT_DIGITS: usize = 15;
const NUMBER_CHARACTERS: usize = 40;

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

/// A client that parses JSON text and writes it again spells its numbers in its own way.
pub(crate) fn json_numbers_are_plain(part: &Part<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, block) in part.value["content"].items().iter().enumerate() {
        let text = &block["text"];
        if let Some(document) = text.as_str().and_then(|text| json::parse(text).ok())
            && let Some((written, read)) = first_respelt_number(part, &document)
            && !was_sent(part, text)
            && findings.len() < MOST_FINDINGS
        {
            let tool = part.tool_name();
            let written = text::clip(&written, NUMBER_CHARACTERS);
            let message = format!("{tool} returns JSON text in which {written} is read as {read}");
            let at = format!("/content/{index}/text");
            findings.push(Finding::error(message).at(at).cause("respelt number"));
        }
    }
    findings
}

/// The first fraction whose digits a double does not give back, such as 1.10, and what it gives.
fn first_respelt_number(part: &Part<'_>, document: &Json) -> Option<(String, String)> {
    let mut first = None;
    document.walk(&mut |_, value| {
        if first.is_none()
            && let Some(number) = value.as_number()
            && number.as_str().contains(['.', 'e', 'E'])
        {
            let read = format!("{:?}", number.as_f64());
            if read != number.as_str() && !was_sent(part, value) {
                first = Some((number.as_str().to_owned(), read));
            }
        }
    });
    first
}

/// The first block of each sort that holds no text. The sort is the finding's kind.
pub(crate) fn only_text(part: &Part<'_>) -> Vec<Finding> {
    let mut kinds_seen = HashSet::new();
    let mut findings = Vec::new();
    for (index, block) in part.value["content"].items().iter().enumerate() {
        let (kind, what) = match block["type"].as_str() {
            Some("image") => ("image", "an image"),
            Some("audio") => ("audio", "audio"),
            Some("resource_link") => ("link", "a link to a resource"),
            Some("resource") if block["resource"].get("blob").is_some() => {
                match block["resource"]["mimeType"].as_str() {
                    Some("application/pdf") => ("pdf", "a PDF"),
                    _ => ("blob", "a binary resource"),
                }
            }
            _ => continue,
        };
        if kinds_seen.insert(kind) {
            let finding = Finding::error(format!("{} returns {what}", part.tool_name()));
            let at = format!("/content/{index}/type");
            findings.push(finding.at(at).kind(kind).cause(kind));
        }
    }
    findings
}

fn was_sent(part: &Part<'_>, value: &Json) -> bool {
    let mut found = false;
    part.arguments
        .walk(&mut |_, argument| found |= argument == value);
    found
}
