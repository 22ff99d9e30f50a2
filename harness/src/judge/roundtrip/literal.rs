//! JSON string literals and documents where they stand in other text.

use crate::base::json::{self, Json, surrogate};
use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// The length of an escape such as `\u00e9`.
const UNICODE_ESCAPE_LENGTH: usize = 6;

/// A word such as "untrusted", and later the same sort of word after `</`, `[/` or "end".
static FENCE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = "(untrusted|external[-_ ]?(data|content))";
    let closing = r"(</|\[/|\bend[-_ ](of[-_ ])?)";
    Regex::new(&format!(r"(?is-u){name}.*{closing}[\w-]{{0,24}}{name}")).ok()
});

/// The insides of the complete JSON string literals in `text`, in order.
///
/// Prose has stray quotes too, so a quote right after a word opens nothing (`5" disk`), and one
/// right before a word closes nothing.
pub(crate) fn literals(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(offset) = memchr::memchr(b'"', &bytes[next..]) {
        let quote = next + offset;
        next = quote + 1;
        let before = bytes[..quote].last();
        if is_in_word(before) || before == Some(&b'\\') {
            continue;
        }
        let start = quote + 1;
        let end = end_of_string(bytes, start);
        let is_closed = bytes.get(end) == Some(&b'"') && !is_in_word(bytes.get(end + 1));
        if is_closed {
            found.push(start..end);
            next = end + 1;
        } else {
            next = end;
        }
    }
    found
}

fn is_in_word(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'@'))
}

/// The offset of the first byte from `at` on that cannot be inside a JSON string.
fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at += match &bytes[at..] {
            [b'\\', letter, ..] if short_escape(char::from(*letter)).is_some() => 2,
            [b'\\', b'u', rest @ ..] if starts_with_four_hex_digits(rest) => UNICODE_ESCAPE_LENGTH,
            [] | [b'"' | b'\\' | 0..=0x1f, ..] => return at,
            _ => 1,
        };
    }
}

fn starts_with_four_hex_digits(bytes: &[u8]) -> bool {
    bytes
        .get(..4)
        .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

/// The literal, of those that [`literals`] found, that holds all of `span`.
pub(crate) fn around(literals: &[Range<usize>], span: &Range<usize>) -> Option<Range<usize>> {
    let candidate = literals.get(literals.partition_point(|literal| literal.end < span.end))?;
    (candidate.start <= span.start).then(|| candidate.clone())
}

/// `text` with one layer of JSON escapes taken off. Anything that is no JSON escape stays.
pub(crate) fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(backslash) = rest.find('\\') {
        plain.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        // A run of `\u` escapes is read together, since two of them may be one character.
        let mut units = Vec::new();
        while let Some(unit) = code_unit(rest) {
            units.push(unit);
            rest = &rest[UNICODE_ESCAPE_LENGTH..];
        }
        if !units.is_empty() {
            surrogate::push_units(&mut plain, units);
        } else if let Some(meaning) = rest[1..].chars().next().and_then(short_escape) {
            plain.push(meaning);
            rest = &rest[2..];
        } else {
            plain.push('\\');
            rest = &rest[1..];
        }
    }
    plain + rest
}

/// The UTF-16 code unit of the `\u` escape that `text` starts with.
fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4)?;
    // `from_str_radix` would take a sign.
    if digits.starts_with('+') {
        return None;
    }
    u16::from_str_radix(digits, 16).ok()
}

/// What a backslash before `letter` stands for in JSON.
pub(crate) fn short_escape(letter: char) -> Option<char> {
    Some(match letter {
        '"' | '\\' | '/' => letter,
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        _ => return None,
    })
}

/// The JSON in `text`: all of it if it is one value, or else each object and array in it.
pub(crate) fn documents(text: &str) -> Vec<Json> {
    if let Ok(whole) = json::parse(text) {
        return vec![whole];
    }
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(['{', '[']) {
        rest = &rest[start..];
        let taken = match json::parse_prefix(rest) {
            Ok((document, length)) => {
                found.push(document);
                length
            }
            // Going on from the error keeps the search linear.
            Err(error) => error.offset.saturating_sub(1).max(1),
        };
        rest = &rest[rest.ceil_char_boundary(taken)..];
    }
    found
}

/// Whether `text` holds the two ends of a fence that marks data as untrusted.
pub(crate) fn is_fenced(text: &str) -> bool {
    FENCE
        .as_ref()
        .is_some_and(|fence| fence.is_match(text.as_bytes()))
}
