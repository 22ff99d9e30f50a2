//! Finds data that was encoded once too often, as in `{"result": "[{\"id\": 1}]"}`.

use super::leaves::leaves;
use super::structure::{STRUCTURED, finding};
use crate::base::json::Json;
use crate::judge::call::AnsweredCall;
use crate::judge::roundtrip::literal;
use crate::model::finding::{Finding, Level};

/// A document may follow a lead-in such as "Rows follow: ", of at most this many bytes.
const LONGEST_LEAD_IN: usize = 200;
/// How the names and the media types of JSON files end.
const JSON_ENDINGS: [&str; 6] = [".json", ".jsonl", ".jsonc", ".geojson", ".ipynb", "/json"];

/// Says whether a value was given to the server as a string, by this call or an earlier one.
type WasSent<'a> = &'a dyn Fn(&Json) -> bool;

pub(super) fn json_in_string(call: &AnsweredCall<'_>, was_sent: WasSent<'_>) -> Option<Finding> {
    if reads_a_json_file(call) {
        return None;
    }
    let data = call.structure().map(leaves).unwrap_or_default();
    if let Some(leaf) = data.iter().find(|leaf| is_encoded(leaf.value, was_sent)) {
        let at = format!("{STRUCTURED}{}", leaf.pointer);
        return Some(encoded_in(call, "structuredContent").at(at));
    }
    for block in call.texts() {
        if was_sent(&block.text.into()) {
            continue;
        }
        let documents = literal::documents(block.text);
        if documents
            .iter()
            .any(|document| has_encoded_document(document, was_sent))
        {
            return Some(encoded_in(call, "its text").at(block.pointer));
        }
    }
    let fenced = data.iter().find(|leaf| {
        leaf.value.as_str().is_some_and(literal::is_fenced) && !was_sent(leaf.value)
    })?;
    let what = "puts a fence around the data inside structuredContent";
    let at = format!("{STRUCTURED}{}", fenced.pointer);
    Some(
        finding(call, Level::Warning, what)
            .at(at)
            .kind("fenced")
            .cause("fenced"),
    )
}

fn encoded_in(call: &AnsweredCall<'_>, place: &str) -> Finding {
    let what = format!("puts a JSON document inside a JSON string, in {place}");
    finding(call, Level::Warning, &what)
        .kind("json-in-string")
        .cause("json-in-string")
}

/// The content of such a file is a string that happens to be JSON.
fn reads_a_json_file(call: &AnsweredCall<'_>) -> bool {
    let media_types = leaves(&call.result["structuredContent"])
        .into_iter()
        .filter(|leaf| leaf.pointer.to_lowercase().ends_with("type"));
    leaves(call.arguments)
        .into_iter()
        .chain(media_types)
        .filter_map(|leaf| leaf.value.as_str())
        .any(|text| JSON_ENDINGS.iter().any(|ending| text.ends_with(ending)))
}

/// Whether some string inside `whole` holds a JSON document.
pub(super) fn has_encoded_document(whole: &Json, was_sent: WasSent<'_>) -> bool {
    leaves(whole)
        .iter()
        .any(|leaf| is_encoded(leaf.value, was_sent))
}

fn is_encoded(value: &Json, was_sent: WasSent<'_>) -> bool {
    let Some(text) = value.as_str().map(str::trim) else {
        return false;
    };
    if !may_wrap_a_document(text) || was_sent(&text.into()) {
        return false;
    }
    literal::documents(text)
        .iter()
        .any(|document| is_data(document, text) && !was_sent(document))
}

/// An encoder puts its document in a fence, or at the end of the text.
/// JSON in mid-sentence, as in `Send {"x":1} to start.`, is an example.
fn may_wrap_a_document(text: &str) -> bool {
    let ends_in_json = text.ends_with(['}', ']'])
        && text
            .find(['{', '['])
            .is_some_and(|start| start <= LONGEST_LEAD_IN);
    (ends_in_json || literal::is_fenced(text)) && text.contains('"')
}

/// `[1]` and `{}` are as likely prose or code. Data is an object with a member, an array that holds
/// such an object, or an array of strings with which `text` starts.
fn is_data(document: &Json, text: &str) -> bool {
    let items = document.items();
    has_members(document)
        || items.iter().any(has_members)
        || (text.starts_with('[') && items.iter().any(|item| item.as_str().is_some()))
}

fn has_members(value: &Json) -> bool {
    value.members().next().is_some()
}
