//! What can be expected of a text. `Created note 9f3a at 12:00:05` gives the pattern
//! `^Created note ${id_1} at .+$`.

use super::context::ResultContext;
use super::marks::{Marks, Part};
use super::wanted::Wanted;
use crate::base::json::surrogate;
use crate::base::secrets::{redact, redact_name};
use crate::case::recorded::changing::{self, Change};
use crate::case::recorded::place::{ResultPlace, spelling};
use crate::case::template::escape;

/// Of a longer text, only the two ends and the length are expected.
const LONGEST_KEPT: usize = 2000;
const END_BYTES: usize = 120;
/// They hold Base64, in which anything may look like an id.
const BINARY_KEYS: [&str; 2] = ["data", "blob"];
/// A pattern cannot be longer than what the engine compiles.
const MOST_PARTS: usize = 200;
const ESCAPED_OPENING: &str = "${$}{";

pub(super) fn wanted(text: &str, place: &ResultPlace, context: &ResultContext<'_>) -> Wanted {
    let escaped = escape(text);
    let shown = redact(&escaped);
    let key = place.key();
    let is_the_clients = context.said.has(&key, text);
    let is_binary =
        BINARY_KEYS.contains(&key.as_str()) && text.len() > END_BYTES && !text.contains(' ');
    let mut marks = Marks::new(&shown);
    marks.add_secrets(is_the_clients);
    if !is_binary {
        marks.add_variables(place, context);
    }
    if !is_the_clients && !is_binary {
        marks.add_left_out(place, context);
    }
    let parts = marks.into_parts();
    let is_plain = matches!(parts[..], [Part::Plain(_)]);
    let varies = context.subject.is_random() || context.unsteady.contains(place);
    if varies && is_plain && !is_the_clients && key != "type" {
        return Wanted::Anything(Change::Varies);
    }
    let longest = if is_binary {
        2 * END_BYTES
    } else {
        LONGEST_KEPT
    };
    if shown.len() <= longest && parts.len() <= MOST_PARTS {
        return whole(&parts, surrogate::is_plain(text));
    }
    let length = is_plain.then(|| surrogate::characters(text).count());
    matching(&ends_of(&parts), length)
}

/// The template for a key of an object, unless that key will differ.
pub(super) fn key(key: &str, context: &ResultContext<'_>) -> Option<String> {
    let mut captured = context.captured.iter();
    if let Some(captured) = captured.find(|captured| spelling(captured.value) == key) {
        return Some(captured.variable());
    }
    let will_differ = changing::will_differ(key) && !context.said.has("", key);
    (!will_differ && redact_name(key) == key).then(|| context.known.template_of(key))
}

pub(super) fn matching_only(variable: &str) -> Wanted {
    matching(&[Part::Variable(variable.to_owned())], None)
}

/// `can_be_matched` is false for a text with a lone surrogate, which no pattern can spell.
fn whole(parts: &[Part], can_be_matched: bool) -> Wanted {
    let mut template = String::new();
    for part in parts {
        match part {
            Part::Plain(text) | Part::Variable(text) => template += text,
            Part::LeftOut(change) if parts.len() == 1 || !can_be_matched => {
                return Wanted::Anything(*change);
            }
            Part::Either(..) | Part::LeftOut(_) => return matching(parts, None),
        }
    }
    Wanted::Exactly(template.into())
}

fn ends_of(parts: &[Part]) -> Vec<Part> {
    let mut ends = end_of(parts.iter(), |text, room| {
        &text[..text.floor_char_boundary(room)]
    });
    ends.push(Part::LeftOut(Change::Length));
    let last = end_of(parts.iter().rev(), |text, room| {
        &text[text.ceil_char_boundary(text.len().saturating_sub(room))..]
    });
    ends.extend(last.into_iter().rev());
    ends
}

/// The first of these parts. `cut` takes as many bytes from the near end of a text as there is room.
fn end_of<'a>(parts: impl Iterator<Item = &'a Part>, cut: fn(&str, usize) -> &str) -> Vec<Part> {
    let mut kept = Vec::new();
    let mut room = END_BYTES;
    for part in parts.take(MOST_PARTS / 4) {
        let Part::Plain(text) = part else {
            kept.push(part.clone());
            continue;
        };
        let text = text.replace(ESCAPED_OPENING, "${");
        kept.push(Part::Plain(escape(cut(&text, room))));
        if text.len() >= room {
            break;
        }
        room -= text.len();
    }
    kept
}

fn matching(parts: &[Part], length: Option<usize>) -> Wanted {
    let mut pattern = "^".to_owned();
    let mut left_out = Vec::new();
    for part in parts {
        match part {
            Part::Plain(text) => pattern += &literally(&text.replace(ESCAPED_OPENING, "${")),
            Part::Variable(variable) => pattern += variable,
            Part::Either(variable, value) => {
                pattern += &format!("(?:{variable}|{})", literally(value))
            }
            Part::LeftOut(change) => {
                pattern += change.wildcard();
                if !left_out.contains(change) {
                    left_out.push(*change);
                }
            }
        }
    }
    Wanted::Matching {
        pattern: pattern + "$",
        left_out,
        length,
    }
}

/// On one line, so that the file needs no second layer of escapes.
fn literally(text: &str) -> String {
    let escaped = fancy_regex::escape(text);
    escaped
        .replace('\n', r"\n")
        .replace('\r', r"\r")
        .replace('\t', r"\t")
}
