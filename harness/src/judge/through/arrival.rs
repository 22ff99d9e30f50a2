//! What became of each part of a result.
//!
//! Each client wraps a result in its own way, so a part is looked for anywhere in the delivery. One
//! that another repeats, as text repeats a structure, need come only once.

use super::arguments::changes;
use super::delivery::{Delivery, Readings};
use super::result_part::{Content, ResultPart};
use crate::base::json::{self, Json};
use crate::base::text;
use crate::model::observed::Deviation;
use std::collections::HashSet;

/// So many characters at each end of a text are enough to know it by.
pub(super) const END_CHARACTERS: usize = 16;
/// The kind of change of an attachment that was scaled, converted or damaged.
pub(super) const OTHER_BYTES: &str = "bytes-changed";
/// Two short texts that are this alike, from 0 to 1, are forms of one.
const LEAST_LIKENESS: f64 = 0.6;

pub(super) enum Arrival {
    Whole,
    Changed(Vec<Deviation>),
    Missing,
}

impl Arrival {
    fn changed(change: Deviation) -> Self {
        Self::Changed(vec![change])
    }

    fn of_copy(noun: &str, sent: &Json, copy: &Json) -> Self {
        let changes = changes(noun, sent, copy);
        if changes.is_empty() {
            Self::Whole
        } else {
            Self::Changed(changes)
        }
    }

    pub fn has_change(&self, kind: &str) -> bool {
        matches!(self, Self::Changed(changes) if changes.iter().any(|change| change.kind == kind))
    }
}

pub(super) fn arrivals(
    parts: &[ResultPart<'_>],
    sent: &Json,
    delivery: &Delivery,
    seen: &Readings,
) -> Vec<Arrival> {
    let mut attachments = delivery.attachments.clone();
    let mut arrived_texts = Vec::new();
    let mut arrivals = Vec::new();
    for part in parts {
        let arrival = match part.content {
            Content::Text(text) => text_arrival(text, &sent["structuredContent"], seen),
            Content::Attachment(data) => {
                if let Some(own) = attachments.iter().position(|copy| holds_base64(copy, data)) {
                    attachments.remove(own);
                    Arrival::Whole
                } else if attachments.iter().any(|copy| is_of_no_part(copy, parts)) {
                    let message = format!("the model gets the {} with other bytes", part.noun);
                    Arrival::changed(Deviation::new(OTHER_BYTES, message))
                } else {
                    base64_arrival(part.noun, data, delivery, seen)
                }
            }
            Content::Structure(value) => structure_arrival(value, &arrived_texts, seen),
        };
        if let (Content::Text(text), Arrival::Whole) = (&part.content, &arrival) {
            arrived_texts.push(*text);
        }
        arrivals.push(arrival);
    }
    // Beside a structure, the model may have been given that in place of the texts.
    if sent["structuredContent"].is_null() {
        hold_to_order(parts, &mut arrivals, seen);
    }
    arrivals
}

/// Each text block must come as often as it was sent, and in its place among the others.
fn hold_to_order(parts: &[ResultPart<'_>], arrivals: &mut [Arrival], seen: &Readings) {
    let mut blocks = Vec::new();
    for (part, arrival) in parts.iter().zip(arrivals) {
        if let (Some(text), Arrival::Whole) = (part.plain_text(), &arrival) {
            blocks.push((text, arrival));
        }
    }
    let texts: Vec<&str> = blocks.iter().map(|(text, _)| *text).collect();
    let layers = seen.layers.iter();
    let holders = layers.filter(|layer| texts.iter().all(|text| layer.contains(text)));
    let best = holders
        .map(|layer| (in_order(&texts, layer), layer))
        .max_by_key(|(count, _)| *count);
    let Some((count, layer)) = best else {
        return;
    };
    let Some((text, arrival)) = blocks.get_mut(count) else {
        return;
    };
    let sent = texts.iter().filter(|other| **other == *text).count();
    **arrival = if layer.matches(*text).count() < sent {
        Arrival::Missing
    } else {
        Arrival::changed(Deviation::new(
            "reordered",
            "the model gets the texts in another order",
        ))
    };
}

/// How many of the texts, from the first on, follow each other in `holder`.
fn in_order(texts: &[&str], holder: &str) -> usize {
    let mut rest = holder;
    for (count, text) in texts.iter().enumerate() {
        match rest.split_once(text) {
            Some((_, after)) => rest = after,
            None => return count,
        }
    }
    texts.len()
}

/// Google's libraries write Base64 in its alphabet for URLs.
fn holds_base64(attachment: &str, data: &str) -> bool {
    let data = data.trim_end_matches('=');
    attachment.contains(data) || attachment.contains(&data.replace('+', "-").replace('/', "_"))
}

fn is_of_no_part(attachment: &str, parts: &[ResultPart<'_>]) -> bool {
    !parts.iter().any(|part| match part.content {
        Content::Attachment(data) => holds_base64(attachment, data),
        _ => false,
    })
}

fn base64_arrival(noun: &str, data: &str, delivery: &Delivery, seen: &Readings) -> Arrival {
    if !seen.has_text(data) {
        Arrival::Missing
    } else if delivery.is_printed {
        Arrival::Whole
    } else {
        let message = format!("the model gets the {noun} as Base64 in a text");
        Arrival::changed(Deviation::new("base64-as-text", message))
    }
}

fn text_arrival(text: &str, structure: &Json, seen: &Readings) -> Arrival {
    match close_arrival(text, structure, seen) {
        // A structure may have the words of a text that was left out.
        Arrival::Missing if structure.is_null() => {
            let mut candidates = seen.texts.iter().rev();
            match candidates.find(|other| resembles(text, other.trim())) {
                Some(copy) => Arrival::of_copy("text", &text.into(), &copy.trim().into()),
                None => Arrival::Missing,
            }
        }
        arrival => arrival,
    }
}

/// Whether `other` has most of the text's words, or nearly its spelling if that is short.
fn resembles(text: &str, other: &str) -> bool {
    if text.len().max(other.len()) < END_CHARACTERS {
        return strsim::normalized_levenshtein(&text.to_lowercase(), &other.to_lowercase())
            >= LEAST_LIKENESS;
    }
    let words = words_of(text);
    let shared = words.intersection(&words_of(other)).count();
    shared > 1 && shared * 3 >= words.len() * 2
}

fn words_of(text: &str) -> HashSet<String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Looks for the text itself, for its JSON, and for its start or end.
fn close_arrival(text: &str, structure: &Json, seen: &Readings) -> Arrival {
    if seen.has_text(text) {
        // A short text can be in the client's own words by chance, as "ok" is in "tokens".
        let is_chance = text.len() < END_CHARACTERS && !seen.has_word(text);
        return if is_chance {
            Arrival::Missing
        } else {
            Arrival::Whole
        };
    }
    let Ok(value) = json::parse(text) else {
        return changed_text(text, seen);
    };
    match seen.find_value(|copy| *copy == value) {
        // With a structure beside it, the text is only another spelling of that.
        Some(copy) if copy.compact() == value.compact() || !structure.is_null() => Arrival::Whole,
        Some(copy) => Arrival::changed(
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
    Arrival::of_copy("text", &text.into(), &copy.into())
}

/// Looks for a value with the same members, or as many items.
fn changed_value(value: &Json, seen: &Readings) -> Arrival {
    let copy = seen.find_value(|other| has_same_outline(value, other));
    copy.map_or(Arrival::Missing, |copy| {
        Arrival::of_copy("value", value, copy)
    })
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
    if arrived_texts.is_empty() {
        return changed_value(structure, seen);
    }
    // The texts may hold an object of the same outline, which is no copy of the structure.
    let texts = Readings::of(arrived_texts.iter().copied());
    let copy = seen.find_value(|other| {
        has_same_outline(structure, other) && texts.find_value(|own| own == other).is_none()
    });
    if let Some(copy) = copy {
        let arrival = Arrival::of_copy("value", structure, copy);
        // A client's own wrapper, such as `{"content": ...}`, can have one member's name by chance.
        if has_several_members_alike(structure, copy) || arrival.has_change("number-rounded") {
            return arrival;
        }
    }
    if says_all_of(&texts, structure) {
        Arrival::Whole
    } else {
        Arrival::Missing
    }
}

fn has_several_members_alike(structure: &Json, copy: &Json) -> bool {
    let members = copy.members();
    members
        .filter(|(key, member)| structure[key.as_str()].kind() == member.kind())
        .count()
        > 1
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
