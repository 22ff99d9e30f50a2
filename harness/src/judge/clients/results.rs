//! What clients lose of a result that the specification allows.
//!
//! A value that the call itself supplied is not held against the server: round trips send odd ones on purpose.

use crate::base::json;
use crate::base::json::Json;
use crate::judge::Part;
use crate::model::finding::Finding;

/// A few stand for a whole column of them.
const MOST_FINDINGS: usize = 20;

pub(crate) fn exact_as_doubles(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let mut findings = Vec::new();
    part.value["structuredContent"].walk(&mut |at, value| {
        let is_long_integer =
            |written: &str| written.len() > 15 && !written.contains(['.', 'e', 'E']);
        let Some(number) = value
            .as_number()
            .filter(|number| is_long_integer(number.as_str()))
        else {
            return;
        };
        let read = number.as_f64().to_string();
        if read != number.as_str() && findings.len() < MOST_FINDINGS && !was_sent(part, value) {
            let message = format!(
                "{} returns an integer past 2^53, which JavaScript reads as {read}",
                part.tool_name()
            );
            findings.push(
                Finding::error(message)
                    .at(format!("/structuredContent{at}"))
                    .cause("large integer"),
            );
        }
    });
    findings
}

pub(crate) fn json_text_is_object(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let text = part.value["content"][0]["text"]
        .as_str()
        .filter(|_| part.value["structuredContent"].is_null());
    let Some(parsed) = text
        .and_then(|text| json::parse(text).ok())
        .filter(|parsed| parsed.as_object().is_none())
    else {
        return Vec::new();
    };
    if was_sent(part, &part.value["content"][0]["text"]) || was_sent(part, &parsed) {
        return Vec::new();
    }
    let message = format!(
        "{} returns text that is JSON for {}, and no `structuredContent`",
        part.tool_name(),
        parsed.kind()
    );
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
