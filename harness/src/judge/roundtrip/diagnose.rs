//! Naming what happened to a value.
//!
//! A diagnosis that fails under `--call` must account for the whole difference, so that a tool
//! which changes text on purpose is not mistaken for one that corrupts it.

use super::kind::Kind;
use super::{escapes, literal};
use crate::base::json;
use crate::base::json::Json;
use unicode_normalization::UnicodeNormalization as _;

/// `None` when the two are equal by value.
pub(crate) fn value(sent: &Json, received: &Json) -> Option<Kind> {
    if sent == received {
        return None;
    }
    Some(match (sent, received) {
        (Json::String(sent), Json::String(received)) => text(sent, received),
        (Json::String(sent), _) if json::parse(sent).is_ok_and(|parsed| parsed == *received) => {
            Kind::ParsedAsJson
        }
        (Json::Number(sent), _) if sent.as_f64().is_infinite() => Kind::NumberOverflowed,
        (Json::Number(sent), Json::Number(received)) => {
            let (sent, received) = (sent.as_f64(), received.as_f64());
            let is_near = (sent - received).abs() <= 1e-5 * sent.abs().max(1.0);
            if is_near {
                Kind::NumberRounded
            } else {
                Kind::Altered
            }
        }
        (Json::Object(members), Json::Object(others)) => {
            let within = members
                .iter()
                .filter_map(|(key, member)| match others.get(key) {
                    Some(other) => value(member, other),
                    None => Some(lost_key(key, sent, received)),
                });
            within.min().unwrap_or(Kind::Altered)
        }
        (Json::Array(items), Json::Array(others)) if items.len() == others.len() => items
            .iter()
            .zip(others)
            .filter_map(|(item, other)| value(item, other))
            .min()
            .unwrap_or(Kind::Altered),
        (Json::Array(_), Json::Array(_)) => Kind::Altered,
        (Json::Array(_) | Json::Object(_), Json::String(text))
            if is_serialised_in(sent, text, escapes::MOST_LAYERS) =>
        {
            Kind::EncodedTwice
        }
        _ => Kind::TypeChanged,
    })
}

/// Whether `text` holds JSON that has `sent` in it, perhaps inside further strings of JSON.
fn is_serialised_in(sent: &Json, text: &str, layers: usize) -> bool {
    let mut found = false;
    for document in if layers > 0 {
        literal::documents(text)
    } else {
        Vec::new()
    } {
        document.walk(&mut |_, value| {
            found = found
                || value == sent
                || value
                    .as_str()
                    .is_some_and(|text| is_serialised_in(sent, text, layers - 1));
        });
    }
    found
}

/// A key that is gone may be there under a corrupted name.
fn lost_key(key: &str, sent: &Json, received: &Json) -> Kind {
    let new_keys = received
        .members()
        .filter(|(other, _)| sent.get(other).is_none())
        .take(16);
    new_keys
        .map(|(other, _)| text(key, other))
        .find(|kind| kind.is_corruption())
        .unwrap_or(Kind::KeyDropped)
}

/// The two must differ.
pub(crate) fn text(sent: &str, received: &str) -> Kind {
    type Test = fn(&str, &str) -> bool;
    const TESTS: &[(Kind, Test)] = &[
        (Kind::BackslashesDoubled, escapes::were_added),
        (Kind::CutAtNul, |sent, received| {
            sent.split_once('\0')
                .is_some_and(|(head, _)| head == received)
        }),
        (Kind::Trimmed, |sent, received| {
            sent.contains(received) && sent.trim() == received.trim()
        }),
        (Kind::LineEndsChanged, |sent, received| {
            unix_lines(sent) == unix_lines(received)
        }),
        (Kind::ParsedAsJson, is_reserialised),
        (Kind::Normalised, |sent, received| {
            sent.nfkd().eq(received.nfkd())
        }),
        (Kind::CaseChanged, |sent, received| {
            sent.to_uppercase() == received.to_uppercase()
                || sent.to_lowercase() == received.to_lowercase()
        }),
        (Kind::WrongCodePage, is_misread),
        (Kind::CharactersReplaced, has_replacements),
        (Kind::HtmlEscaped, escapes::are_entities),
        (Kind::PercentEncoded, escapes::are_percent_escapes),
        (Kind::EncodedTwice, |sent, received| {
            is_encoded_in(sent, received, escapes::MOST_LAYERS)
        }),
        (Kind::Truncated, is_cut_short),
        (Kind::Fenced, |sent, received| {
            received.contains(sent) && literal::is_fenced(received)
        }),
        (Kind::TextAdded, |sent, received| {
            !sent.is_empty() && received.contains(sent)
        }),
        (Kind::CharactersDropped, |sent, received| {
            let mut rest = sent.chars();
            received
                .chars()
                .all(|kept| rest.any(|character| character == kept))
        }),
    ];
    let named = || {
        TESTS
            .iter()
            .find(|(_, test)| test(sent, received))
            .map(|(kind, _)| *kind)
    };
    escapes::removed(sent, received)
        .or_else(named)
        .unwrap_or(Kind::Altered)
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// Parsed and printed again, as JSON or as Python prints it.
fn is_reserialised(sent: &str, received: &str) -> bool {
    let Ok(parsed) = json::parse(sent) else {
        return false;
    };
    let from_python = received
        .replace('\'', "\"")
        .replace("None", "null")
        .replace("True", "true");
    parsed.as_str() == Some(received)
        || [received, &from_python]
            .into_iter()
            .any(|text| json::parse(text).is_ok_and(|other| other == parsed))
}

/// UTF-8 read as a single-byte code page has one character for each byte; others are tried by name.
fn is_misread(sent: &str, received: &str) -> bool {
    use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS};
    let is_stand_in = |character: char| matches!(character, '?' | '\u{FFFD}');
    let byte_for_byte = sent.len() == received.chars().count()
        && sent
            .bytes()
            .zip(received.chars())
            .all(|(byte, character)| match byte.is_ascii() {
                true => char::from(byte) == character,
                false => !character.is_ascii() || is_stand_in(character),
            });
    let read_as = |encoding: &'static encoding_rs::Encoding| {
        encoding.decode_without_bom_handling(sent.as_bytes()).0
    };
    received.chars().any(|character| {
        !character.is_ascii() && !is_stand_in(character) && !sent.contains(character)
    }) && (byte_for_byte
        || [GBK, SHIFT_JIS, BIG5, EUC_KR, EUC_JP]
            .into_iter()
            .any(|page| read_as(page) == received))
}

/// Equal but for runs of `?` or U+FFFD where characters outside printable ASCII stood.
fn has_replacements(sent: &str, received: &str) -> bool {
    let is_stand_in = |character: &char| matches!(character, '?' | '\u{FFFD}');
    let mut rest = received.chars().peekable();
    let mut in_run = false;
    for character in sent.chars() {
        if rest.next_if_eq(&character).is_some() {
            in_run = false;
            continue;
        }
        while rest.next_if(is_stand_in).is_some() {
            in_run = true;
        }
        if !in_run || matches!(character, ' '..='~') {
            return false;
        }
    }
    rest.next().is_none()
}

fn is_encoded_in(sent: &str, text: &str, layers: usize) -> bool {
    let mut inner = literal::literals(text)
        .into_iter()
        .map(|span| literal::unescape(&text[span]));
    layers > 0 && inner.any(|inner| inner == sent || is_encoded_in(sent, &inner, layers - 1))
}

fn is_cut_short(sent: &str, received: &str) -> bool {
    let kept = received.trim_end_matches(['.', '…', '\u{FFFD}']);
    !kept.is_empty() && sent.strip_prefix(kept).is_some_and(|lost| lost != "\\")
        || common_prefix(sent, received) >= LONG && received.len() < sent.len() / 2
}

/// Past this many bytes in common, what follows in a much shorter copy is taken for a note of the cut.
const LONG: usize = 64;

/// The length in bytes of what both start with.
pub(crate) fn common_prefix(left: &str, right: &str) -> usize {
    left.floor_char_boundary(
        left.bytes()
            .zip(right.bytes())
            .take_while(|(one, other)| one == other)
            .count(),
    )
}
