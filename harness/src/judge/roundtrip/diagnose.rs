//! Naming what happened to a value.
//!
//! A diagnosis that fails under `--call` must account for the whole difference, so that a tool
//! which changes text on purpose is not mistaken for one that corrupts it.

use super::diagnosis::Diagnosis;
use super::escapes::{self, MOST_LAYERS};
use super::{expansions, literal, tidying};
use crate::base::json::{self, Json};
use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS};
use unicode_normalization::UnicodeNormalization as _;

/// A number that is off by no more than this share of itself was rounded.
const ROUNDING_TOLERANCE: f64 = 1e-5;
/// A lost key is compared with this many of the keys that were not sent.
const MOST_NEW_KEYS: usize = 16;
/// A much shorter copy that starts with this many of the right bytes was cut, whatever follows
/// them. That is taken for a note such as "[truncated]".
const LONG_PREFIX: usize = 64;

/// Whether a diagnosis describes the change from the string that was sent to the one received.
type Fits = fn(&str, &str) -> bool;

/// The first that fits is taken, so the narrow ones come first.
const TEXT_DIAGNOSES: &[(Diagnosis, Fits)] = &[
    (Diagnosis::BackslashesDoubled, escapes::were_added),
    (Diagnosis::CutAtNul, is_cut_at_nul),
    (Diagnosis::ByteOrderMarkAdded, tidying::has_mark_added),
    (Diagnosis::ByteOrderMarkDropped, tidying::has_mark_dropped),
    (
        Diagnosis::QuotesDoubledOrHalved,
        tidying::has_quotes_doubled_or_halved,
    ),
    (Diagnosis::Repeated, tidying::is_repeated),
    (Diagnosis::Trimmed, is_trimmed),
    (Diagnosis::LineEndsChanged, has_other_line_ends),
    (Diagnosis::ParsedAsJson, is_reserialised),
    (Diagnosis::Normalised, is_normalised),
    (Diagnosis::CaseChanged, has_other_case),
    (Diagnosis::WrongCodePage, is_misread),
    (Diagnosis::CharactersReplaced, has_replacements),
    (Diagnosis::HtmlEscaped, escapes::are_entities),
    (Diagnosis::PercentEncoded, escapes::are_percent_escapes),
    (Diagnosis::EncodedTwice, is_encoded),
    (Diagnosis::HtmlUnescaped, has_entities_decoded),
    (Diagnosis::PercentDecoded, is_percent_decoded),
    (Diagnosis::TagsStripped, tidying::has_tags_stripped),
    (
        Diagnosis::LineEndSpacesDropped,
        tidying::has_line_end_spaces_dropped,
    ),
    (
        Diagnosis::BlankLinesDropped,
        tidying::has_blank_lines_dropped,
    ),
    (Diagnosis::SpacingCollapsed, tidying::has_spacing_collapsed),
    (
        Diagnosis::InvisiblesDropped,
        tidying::has_invisibles_dropped,
    ),
    (
        Diagnosis::PunctuationChanged,
        tidying::has_other_punctuation,
    ),
    (Diagnosis::SlashesCollapsed, tidying::has_slashes_collapsed),
    (Diagnosis::LeadingZerosDropped, tidying::has_zeros_dropped),
    (Diagnosis::Retyped, tidying::is_retyped),
    (Diagnosis::CommandsRun, expansions::has_commands_run),
    (
        Diagnosis::DollarSignsExpanded,
        expansions::has_dollars_expanded,
    ),
    (Diagnosis::PercentSignsFormatted, expansions::is_formatted),
    (Diagnosis::Truncated, is_cut_short),
    (
        Diagnosis::VariablesExpanded,
        expansions::has_variables_expanded,
    ),
    (Diagnosis::TemplateRendered, expansions::is_rendered),
    (Diagnosis::Fenced, is_fenced),
    (Diagnosis::TextAdded, has_text_added),
    (Diagnosis::CharactersDropped, has_characters_dropped),
];

/// `None` when the two are equal by value. A structure gets the gravest diagnosis of its parts.
pub(super) fn value(sent: &Json, received: &Json) -> Option<Diagnosis> {
    if sent == received {
        return None;
    }
    Some(match (sent, received) {
        (Json::String(sent), Json::String(received)) => text(sent, received),
        (Json::String(sent), _) if parses_to(sent, received) => Diagnosis::ParsedAsJson,
        (Json::String(sent), Json::Number(_) | Json::Bool(_)) => scalar(sent, &received.compact()),
        (Json::Number(sent), _) if sent.as_f64().is_infinite() => Diagnosis::NumberOverflowed,
        (Json::Number(sent), Json::Number(received)) => number(sent.as_f64(), received.as_f64()),
        (Json::Object(_), Json::Object(_)) => object(sent, received),
        (Json::Array(sent), Json::Array(received)) => array(sent, received),
        (Json::Array(_) | Json::Object(_), Json::String(text))
            if is_serialised_in(sent, text, MOST_LAYERS) =>
        {
            Diagnosis::EncodedTwice
        }
        _ => Diagnosis::TypeChanged,
    })
}

fn parses_to(text: &str, value: &Json) -> bool {
    json::parse(text).is_ok_and(|parsed| parsed == *value)
}

/// A string came back as a number or a boolean, which reads `printed`.
fn scalar(sent: &str, printed: &str) -> Diagnosis {
    if tidying::has_zeros_dropped(sent, printed) {
        Diagnosis::LeadingZerosDropped
    } else if tidying::is_retyped(sent, printed) {
        Diagnosis::Retyped
    } else {
        Diagnosis::TypeChanged
    }
}

fn number(sent: f64, received: f64) -> Diagnosis {
    if (sent - received).abs() <= ROUNDING_TOLERANCE * sent.abs().max(1.0) {
        Diagnosis::NumberRounded
    } else {
        Diagnosis::Altered
    }
}

fn object(sent: &Json, received: &Json) -> Diagnosis {
    sent.members()
        .filter_map(|(key, member)| match received.get(key) {
            Some(copy) => value(member, copy),
            None => Some(lost_key(key, sent, received)),
        })
        .min()
        .unwrap_or(Diagnosis::Altered)
}

/// A key that is gone may be there under a corrupted name.
fn lost_key(key: &str, sent: &Json, received: &Json) -> Diagnosis {
    received
        .members()
        .filter(|(other, _)| sent.get(other).is_none())
        .take(MOST_NEW_KEYS)
        .map(|(new_key, _)| text(key, new_key))
        .find(|diagnosis| diagnosis.is_corruption())
        .unwrap_or(Diagnosis::KeyDropped)
}

fn array(sent: &[Json], received: &[Json]) -> Diagnosis {
    if sent.len() != received.len() {
        return Diagnosis::Altered;
    }
    sent.iter()
        .zip(received)
        .filter_map(|(item, copy)| value(item, copy))
        .min()
        .unwrap_or(Diagnosis::Altered)
}

/// Whether `text` holds JSON that has `sent` in it, perhaps inside further strings of JSON.
fn is_serialised_in(sent: &Json, text: &str, layers: usize) -> bool {
    if layers == 0 {
        return false;
    }
    let mut found = false;
    for document in literal::documents(text) {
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

/// The two must differ.
pub(super) fn text(sent: &str, received: &str) -> Diagnosis {
    if let Some(diagnosis) = escapes::removed(sent, received) {
        return diagnosis;
    }
    fitting(sent, received).next().unwrap_or(Diagnosis::Altered)
}

/// What a change that looks like parsing is if it is not: `True` for `true` is also another case.
pub(super) fn other_than_parsing(sent: &str, received: &str) -> Diagnosis {
    fitting(sent, received)
        .find(|diagnosis| *diagnosis != Diagnosis::ParsedAsJson)
        .unwrap_or(Diagnosis::Altered)
}

fn fitting(sent: &str, received: &str) -> impl Iterator<Item = Diagnosis> {
    TEXT_DIAGNOSES
        .iter()
        .filter(move |(_, fits)| fits(sent, received))
        .map(|(diagnosis, _)| *diagnosis)
}

fn is_cut_at_nul(sent: &str, received: &str) -> bool {
    sent.split_once('\0')
        .is_some_and(|(head, _)| head == received)
}

fn is_trimmed(sent: &str, received: &str) -> bool {
    sent.contains(received) && sent.trim() == received.trim()
}

fn has_other_line_ends(sent: &str, received: &str) -> bool {
    unix_lines(sent) == unix_lines(received)
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace(['\r', '\u{2028}', '\u{2029}'], "\n")
}

/// Parsed and printed again, as JSON or as Python prints it.
fn is_reserialised(sent: &str, received: &str) -> bool {
    let Ok(parsed) = json::parse(sent) else {
        return false;
    };
    let requoted = received.replace('\'', "\"");
    let from_python = requoted
        .replace("None", "null")
        .replace("True", "true")
        .replace("False", "false");
    (parsed.as_str() == Some(received) && !is_unquoted(sent, received))
        || [received, &requoted, &from_python]
            .iter()
            .any(|printed| parses_to(printed, &parsed))
}

/// `a` for `"a"`. A tool that only strips quotes does that too, so it is no sign of parsing.
pub(super) fn is_unquoted(sent: &str, received: &str) -> bool {
    sent.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        == Some(received)
}

fn is_normalised(sent: &str, received: &str) -> bool {
    sent.nfkd().eq(received.nfkd())
}

fn has_other_case(sent: &str, received: &str) -> bool {
    sent.to_uppercase() == received.to_uppercase() || sent.to_lowercase() == received.to_lowercase()
}

/// What a decoder writes for a character that it does not know.
fn is_stand_in(character: char) -> bool {
    matches!(character, '?' | '\u{FFFD}')
}

/// UTF-8 that was read in another code page, such as `Ã©` for `é`.
fn is_misread(sent: &str, received: &str) -> bool {
    let has_new_character = received.chars().any(|character| {
        !character.is_ascii() && !is_stand_in(character) && !sent.contains(character)
    });
    has_new_character
        && (is_read_byte_for_byte(sent, received) || is_read_as_east_asian(sent, received))
}

/// Every single-byte code page keeps ASCII, and makes one character of each other byte.
fn is_read_byte_for_byte(sent: &str, received: &str) -> bool {
    if sent.len() != received.chars().count() {
        return false;
    }
    sent.bytes().zip(received.chars()).all(|(byte, character)| {
        if byte.is_ascii() {
            char::from(byte) == character
        } else {
            !character.is_ascii() || is_stand_in(character)
        }
    })
}

fn is_read_as_east_asian(sent: &str, received: &str) -> bool {
    [GBK, SHIFT_JIS, BIG5, EUC_KR, EUC_JP].iter().any(|page| {
        let (reading, _had_errors) = page.decode_without_bom_handling(sent.as_bytes());
        reading == received
    })
}

/// Equal but for runs of `?` or U+FFFD where characters outside printable ASCII stood.
fn has_replacements(sent: &str, received: &str) -> bool {
    let mut rest = received.chars().peekable();
    let mut in_run = false;
    for character in sent.chars() {
        if rest.next_if_eq(&character).is_some() {
            in_run = false;
            continue;
        }
        while rest.next_if(|next| is_stand_in(*next)).is_some() {
            in_run = true;
        }
        if !in_run || matches!(character, ' '..='~') {
            return false;
        }
    }
    rest.next().is_none()
}

fn has_entities_decoded(sent: &str, received: &str) -> bool {
    escapes::are_entities(received, sent)
}

fn is_percent_decoded(sent: &str, received: &str) -> bool {
    escapes::are_percent_escapes(received, sent)
}

fn is_encoded(sent: &str, received: &str) -> bool {
    is_literal_in(sent, received, MOST_LAYERS)
}

/// Whether `text` has a JSON string literal that says `sent`, perhaps inside further literals.
fn is_literal_in(sent: &str, text: &str, layers: usize) -> bool {
    if layers == 0 {
        return false;
    }
    literal::literals(text)
        .into_iter()
        .map(|span| literal::unescape(&text[span]))
        .any(|inner| inner == sent || is_literal_in(sent, &inner, layers - 1))
}

fn is_cut_short(sent: &str, received: &str) -> bool {
    let kept = received.trim_end_matches(['.', '…', '\u{FFFD}']);
    // To lose only a last backslash is no sign of a limit on length.
    let is_start = !kept.is_empty() && sent.strip_prefix(kept).is_some_and(|lost| lost != "\\");
    is_start || (common_prefix(sent, received) >= LONG_PREFIX && received.len() < sent.len() / 2)
}

fn is_fenced(sent: &str, received: &str) -> bool {
    received.contains(sent) && literal::is_fenced(received)
}

fn has_text_added(sent: &str, received: &str) -> bool {
    !sent.is_empty() && received.contains(sent)
}

/// Every character that came back was sent, and in the same order.
fn has_characters_dropped(sent: &str, received: &str) -> bool {
    let mut rest = sent.chars();
    received
        .chars()
        .all(|kept| rest.any(|character| character == kept))
}

/// The length in bytes of what both start with.
pub(super) fn common_prefix(left: &str, right: &str) -> usize {
    let pairs = left.bytes().zip(right.bytes());
    let same = pairs.take_while(|(one, other)| one == other).count();
    left.floor_char_boundary(same)
}
