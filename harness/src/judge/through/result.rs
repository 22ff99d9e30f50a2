//! Whether the result that the server gave is what the model got.
//!
//! Each client wraps a result in its own way, so the parts of the result are looked for anywhere in
//! the delivery. A part that another one repeats, as text repeats a structure, need come only once.

use super::arguments::first_change;
use super::delivery::{Delivery, Readings};
use crate::base::json::{self, Json};
use crate::base::text;
use crate::model::observed::{Deviation, Judged, ResultFate};
use regex::Regex;
use std::sync::LazyLock;

/// So many characters at each end of a text are enough to know it by.
const END_CHARACTERS: usize = 16;
/// From this size on, a client that gives the model less has most likely done so for the size.
const LONG_BYTES: usize = 4000;

/// A result that came whole is still a failure if its delivery says so within this many characters.
const LEAD_CHARACTERS: usize = 30;

/// How a client says that a call failed, where the model API has no mark for it.
static FAILURE_WORDS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)\b(error|failed|invalid|exception)\b").ok());

enum Content<'a> {
    Text(&'a str),
    /// Its Base64.
    Attachment(&'a str),
    Structure(&'a Json),
}

struct ResultPart<'a> {
    pointer: String,
    /// Such as "text" or "image".
    noun: &'a str,
    content: Content<'a>,
}

enum Arrival {
    Whole,
    Changed(Deviation),
    Missing,
}

pub(crate) fn judge(sent: &Json, delivery: &Delivery) -> Judged<ResultFate> {
    let parts = parts(sent);
    let arrivals = arrivals(&parts, sent, delivery);
    let is_whole = arrivals.iter().all(|part| matches!(part, Arrival::Whole));
    let size = longest(&parts);
    if !is_whole && size >= LONG_BYTES && is_shortened(&parts, &arrivals, delivery) {
        return cut(size, delivery);
    }
    if is_failure(sent, delivery, is_whole) {
        let message = "the model gets an error in place of the result";
        let deviation = Deviation::new("error", message)
            .detail("sent", text::brief(sent))
            .detail("received", delivery.shown());
        return Judged::because(ResultFate::Error, deviation);
    }
    let mut missing = Vec::new();
    for (part, arrival) in parts.iter().zip(arrivals) {
        match arrival {
            Arrival::Whole => {}
            Arrival::Changed(change) if change.kind == "truncated" => return cut(size, delivery),
            Arrival::Changed(change) => {
                return Judged::because(ResultFate::Changed, change.at(&part.pointer));
            }
            Arrival::Missing => missing.push(part),
        }
    }
    match missing.first() {
        None => Judged::plainly(ResultFate::Intact),
        Some(first) => lost(first, missing.len() == parts.len(), sent, delivery),
    }
}

fn cut(size: usize, delivery: &Delivery) -> Judged<ResultFate> {
    let kept: usize = delivery.texts.iter().map(String::len).sum();
    let message = format!("a result of {size} bytes is cut; the model gets {kept}");
    let deviation = Deviation::new("cut", message).detail("received", delivery.shown());
    Judged::because(ResultFate::Cut, deviation)
}

fn lost(part: &ResultPart<'_>, is_all: bool, sent: &Json, got: &Delivery) -> Judged<ResultFate> {
    let noun = part.noun;
    let (fate, message) = if is_all {
        let message = format!("the result arrives empty: the model does not get its {noun}");
        (ResultFate::Empty, message)
    } else {
        let message = format!("the model gets the result without its {noun}");
        (ResultFate::Partial, message)
    };
    let shown = sent.pointer(&part.pointer).map(text::brief);
    let deviation = Deviation::new(fate.into(), message)
        .at(&part.pointer)
        .detail("sent", shown.unwrap_or_default())
        .detail("received", got.shown());
    Judged::because(fate, deviation)
}

fn is_failure(sent: &Json, delivery: &Delivery, is_whole: bool) -> bool {
    if sent["isError"].as_bool() == Some(true) {
        return false;
    }
    let speaks_of_failure = |text: &str| {
        let words = FAILURE_WORDS.as_ref();
        words.is_some_and(|words| words.is_match(text))
    };
    let mut said = delivery.shown();
    if is_whole {
        said = said.chars().take(LEAD_CHARACTERS).collect();
    }
    delivery.is_error || (speaks_of_failure(&said) && !speaks_of_failure(&sent.compact()))
}

/// Whether a long part did not come, and the delivery shows why: it has the start or the end of
/// that part, or it speaks of a limit.
fn is_shortened(parts: &[ResultPart<'_>], arrivals: &[Arrival], delivery: &Delivery) -> bool {
    let said = delivery.texts.concat().to_lowercase();
    let speaks_of_limit = ["truncated", "too large", "exceeds", "saved to"]
        .iter()
        .any(|words| said.contains(words));
    let mut pairs = parts.iter().zip(arrivals);
    pairs.any(|(part, arrival)| match arrival {
        Arrival::Whole => false,
        Arrival::Changed(_) => speaks_of_limit || said.len() < part.size(),
        Arrival::Missing => speaks_of_limit && part.size() >= LONG_BYTES,
    })
}

fn longest(parts: &[ResultPart<'_>]) -> usize {
    parts.iter().map(ResultPart::size).max().unwrap_or(0)
}

impl ResultPart<'_> {
    fn size(&self) -> usize {
        match self.content {
            Content::Text(text) | Content::Attachment(text) => text.len(),
            Content::Structure(value) => value.compact().len(),
        }
    }
}

fn parts(result: &Json) -> Vec<ResultPart<'_>> {
    let mut parts = Vec::new();
    for (index, block) in result["content"].items().iter().enumerate() {
        // A block can say that it is for the user alone.
        let audience = block["annotations"]["audience"].items();
        if !audience.is_empty() && !audience.contains(&"assistant".into()) {
            continue;
        }
        if let Some(content) = content_of(block) {
            parts.push(ResultPart {
                pointer: format!("/content/{index}"),
                noun: block["type"].as_str().unwrap_or("content"),
                content,
            });
        }
    }
    let structure = &result["structuredContent"];
    if !structure.is_null() && *structure != Json::object() {
        parts.push(ResultPart {
            pointer: "/structuredContent".to_owned(),
            noun: "structuredContent",
            content: Content::Structure(structure),
        });
    }
    parts
}

fn content_of(block: &Json) -> Option<Content<'_>> {
    let resource = &block["resource"];
    if let Some(data) = block["data"].as_str().or(resource["blob"].as_str()) {
        return Some(Content::Attachment(data));
    }
    let text = [&block["text"], &resource["text"], &block["uri"]]
        .into_iter()
        .find_map(Json::as_str)?;
    let text = text.trim();
    (!text.is_empty()).then_some(Content::Text(text))
}

fn arrivals(parts: &[ResultPart<'_>], sent: &Json, delivery: &Delivery) -> Vec<Arrival> {
    let seen = Readings::of(delivery.texts.iter().map(String::as_str));
    let mut attachments = delivery.attachments;
    let mut arrived_texts = Vec::new();
    let mut arrivals = Vec::new();
    for part in parts {
        let arrival = match part.content {
            Content::Text(text) => text_arrival(text, &sent["structuredContent"], &seen),
            Content::Attachment(_) if attachments > 0 => {
                attachments -= 1;
                Arrival::Whole
            }
            Content::Attachment(data) => base64_arrival(part.noun, data, delivery, &seen),
            Content::Structure(value) => structure_arrival(value, &arrived_texts, &seen),
        };
        if let (Content::Text(text), Arrival::Whole) = (&part.content, &arrival) {
            arrived_texts.push(*text);
        }
        arrivals.push(arrival);
    }
    arrivals
}

fn base64_arrival(noun: &str, data: &str, delivery: &Delivery, seen: &Readings) -> Arrival {
    if !seen.has_text(data) {
        Arrival::Missing
    } else if delivery.is_printed {
        Arrival::Whole
    } else {
        let message = format!("the model gets the {noun} as Base64 in a text");
        Arrival::Changed(Deviation::new("base64-as-text", message))
    }
}

fn text_arrival(text: &str, structure: &Json, seen: &Readings) -> Arrival {
    if seen.has_text(text) {
        return Arrival::Whole;
    }
    let Ok(value) = json::parse(text) else {
        return changed_text(text, seen);
    };
    match seen.find_value(|copy| *copy == value) {
        // With a structure beside it, the text is only another spelling of that.
        Some(copy) if copy.compact() == value.compact() || !structure.is_null() => Arrival::Whole,
        Some(copy) => Arrival::Changed(
            Deviation::new("rewritten", "JSON in the text is parsed and written anew")
                .detail("sent", text::brief(&value))
                .detail("received", text::brief(copy)),
        ),
        None if value == *structure && has_unwrapped(structure, seen) => Arrival::Whole,
        None => match changed_value(&value, seen) {
            Arrival::Missing if structure.is_null() => changed_text(text, seen),
            arrival => arrival,
        },
    }
}

/// Looks for a text that starts or ends as this one does.
fn changed_text(text: &str, seen: &Readings) -> Arrival {
    let head = &text[..text.floor_char_boundary(END_CHARACTERS)];
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(END_CHARACTERS))..];
    // The innermost reading comes last, and has the least around it.
    let mut candidates = seen.texts.iter().rev();
    let Some(holder) = candidates.find(|other| other.contains(head) || other.contains(tail)) else {
        return Arrival::Missing;
    };
    let copy = &holder[holder.find(head).unwrap_or(0)..];
    let copy = copy
        .rfind(tail)
        .map_or(copy, |end| &copy[..end + tail.len()]);
    let change = first_change("text", &text.into(), &copy.into(), String::new());
    change.map_or(Arrival::Whole, Arrival::Changed)
}

/// Looks for a value with the same members, or as many items.
fn changed_value(value: &Json, seen: &Readings) -> Arrival {
    let copy = seen.find_value(|other| has_same_outline(value, other));
    let change = copy.and_then(|copy| first_change("value", value, copy, String::new()));
    change.map_or(Arrival::Missing, Arrival::Changed)
}

fn has_same_outline(value: &Json, other: &Json) -> bool {
    match (value, other) {
        (Json::Object(members), Json::Object(others)) => {
            !others.is_empty() && others.keys().all(|key| members.contains_key(key))
        }
        (Json::Array(items), Json::Array(others)) => {
            let mut pairs = items.iter().zip(others);
            items.len() == others.len()
                && pairs.all(|(item, copy)| item == copy || has_same_outline(item, copy))
        }
        (Json::Number(_), Json::Number(_)) => true,
        _ => false,
    }
}

fn structure_arrival(structure: &Json, arrived_texts: &[&str], seen: &Readings) -> Arrival {
    if seen.find_value(|copy| copy == structure).is_some() || has_unwrapped(structure, seen) {
        return Arrival::Whole;
    }
    let is_told = !arrived_texts.is_empty()
        && says_all_of(&Readings::of(arrived_texts.iter().copied()), structure);
    match changed_value(structure, seen) {
        // The texts may hold an object of the same outline, which is no copy of the structure.
        Arrival::Changed(change) if change.kind == "number-rounded" => Arrival::Changed(change),
        _ if is_told => Arrival::Whole,
        _ if !arrived_texts.is_empty() => Arrival::Missing,
        arrival => arrival,
    }
}

/// SDKs wrap a plain value as `{"result": 5}`, and some clients take it out again.
fn has_unwrapped(structure: &Json, seen: &Readings) -> bool {
    let is_wrapper = structure.members().count() == 1;
    match structure.get("result") {
        Some(Json::Null) => is_wrapper,
        Some(Json::String(inner)) if is_wrapper => seen.texts.contains(inner),
        Some(inner) if is_wrapper => seen.find_value(|copy| copy == inner).is_some(),
        _ => false,
    }
}

/// Whether each string and number of the structure is in the texts.
fn says_all_of(texts: &Readings, structure: &Json) -> bool {
    let mut says_all = true;
    structure.walk(&mut |_, value| match value {
        Json::String(text) => says_all = says_all && texts.has_word(text.trim()),
        Json::Number(number) => says_all = says_all && texts.has_word(number.as_str()),
        _ => {}
    });
    says_all
}
