//! JSON string literals and documents where they stand in other text.

use crate::base::json;
use crate::base::json::{Json, surrogate};
use std::ops::Range;

/// The insides of the complete JSON string literals in `text`, in order.
///
/// Prose has stray quotes too, so a quote right after a word opens nothing (`5" disk`), and one
/// right before a word closes nothing.
pub(crate) fn literals(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'@');
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(quote) = memchr::memchr(b'"', &bytes[next..]).map(|offset| next + offset) {
        next = quote + 1;
        if bytes[..quote]
            .last()
            .is_some_and(|before| is_word(before) || *before == b'\\')
        {
            continue;
        }
        let end = end_of_string(bytes, next);
        let closed = bytes.get(end) == Some(&b'"') && !bytes.get(end + 1).is_some_and(is_word);
        if closed {
            found.push(next..end);
        }
        next = end + usize::from(closed);
    }
    found
}

/// The offset of the first byte from `at` on that cannot be inside a JSON string.
fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at += match &bytes[at..] {
            [
                b'\\',
                b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                ..,
            ] => 2,
            [b'\\', b'u', rest @ ..]
                if rest
                    .get(..4)
                    .is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit)) =>
            {
                6
            }
            [] | [b'"' | b'\\' | 0..=0x1f, ..] => return at,
            _ => 1,
        };
    }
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
        let mut units = Vec::new();
        while let Some(unit) = code_unit(rest) {
            units.push(unit);
            rest = &rest[6..];
        }
        if units.is_empty() {
            let meaning = rest[1..].chars().next().and_then(short_escape);
            plain.push(meaning.unwrap_or('\\'));
            rest = &rest[1 + usize::from(meaning.is_some())..];
        }
        surrogate::push_units(&mut plain, units);
    }
    plain + rest
}

fn code_unit(text: &str) -> Option<u16> {
    let hex = text
        .strip_prefix("\\u")?
        .get(..4)
        .filter(|hex| !hex.starts_with('+'))?;
    u16::from_str_radix(hex, 16).ok()
}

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
    static FENCE: std::sync::LazyLock<Option<regex::bytes::Regex>> =
        std::sync::LazyLock::new(|| {
            let name = "(untrusted|external[-_ ]?(data|content))";
            regex::bytes::Regex::new(&format!(
                r"(?is-u){name}.*(</|\[/|\bend[-_ ](of[-_ ])?)[\w-]{{0,24}}{name}"
            ))
            .ok()
        });
    FENCE
        .as_ref()
        .is_some_and(|fence| fence.is_match(text.as_bytes()))
}
