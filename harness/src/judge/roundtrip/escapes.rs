//! Whether escaping, or the undoing of it, turns one string into another.

use super::diagnosis::Diagnosis;
use super::literal;
use percent_encoding::percent_decode_str;

/// Layers of escaping that are counted before a difference is merely "altered".
pub(super) const MOST_LAYERS: usize = 4;
/// An HTML entity has its semicolon within this many bytes after the `&`.
const LONGEST_ENTITY: usize = 10;

/// Whether `received` is `sent` with one or more layers of backslash escapes.
pub(super) fn were_added(sent: &str, received: &str) -> bool {
    let mut peeled = literal::unescape(received);
    for _ in 0..MOST_LAYERS {
        if peeled == sent {
            return true;
        }
        peeled = literal::unescape(&peeled);
    }
    // Python's repr and PHP's addslashes also write `\'`, which is no JSON escape.
    sent.contains('\\') && received.replace("\\'", "'") == sent.replace('\\', r"\\")
}

/// What became of the backslashes in `sent`, if reading them as escapes gives `received`.
pub(super) fn removed(sent: &str, received: &str) -> Option<Diagnosis> {
    if !sent.contains('\\') {
        return None;
    }
    if received == sent.replace(r"\\", r"\") {
        return Some(Diagnosis::BackslashesHalved);
    }
    align(sent, received, Pairs::Collapse).or_else(|| align(sent, received, Pairs::Ignored))
}

/// What a server does with two backslashes in a row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pairs {
    /// It reads them as one.
    Collapse,
    /// It reads each by itself, so that `\\n` becomes a backslash and a line feed.
    Ignored,
}

/// Walks along both strings. Servers know different escapes, so each one may have been
/// interpreted, stripped of its backslash or kept.
fn align(mut sent: &str, mut received: &str, pairs: Pairs) -> Option<Diagnosis> {
    let mut was_interpreted = false;
    let mut was_halved = false;
    while let Some(next) = sent.chars().next() {
        if pairs == Pairs::Collapse
            && let Some(after_pair) = sent.strip_prefix(r"\\")
        {
            was_halved = true;
            sent = after_pair;
            received = received.strip_prefix('\\')?;
        } else if let Some(escape) = backslash_escape(sent)
            && let Some(rest) = received.strip_prefix(escape.meaning)
        {
            was_interpreted = true;
            sent = escape.rest;
            received = rest;
        } else if let Some(rest) = received.strip_prefix(next) {
            sent = &sent[next.len_utf8()..];
            received = rest;
        } else {
            // Only a backslash may be gone without a trace.
            sent = sent.strip_prefix('\\')?;
        }
    }
    if !received.is_empty() {
        None
    } else if was_interpreted {
        Some(Diagnosis::EscapesInterpreted)
    } else if was_halved {
        Some(Diagnosis::BackslashesHalved)
    } else {
        None
    }
}

/// An escape that was read from the start of a text.
struct LeadingEscape<'a> {
    meaning: char,
    /// The text after it.
    rest: &'a str,
}

/// An escape of JSON, C or Python, such as `\n`, `\x41` or `\0`.
fn backslash_escape(text: &str) -> Option<LeadingEscape<'_>> {
    let mut characters = text.strip_prefix('\\')?.chars();
    let letter = characters.next()?;
    let rest = characters.as_str();
    let meaning = match letter {
        'u' => return hex_escape(rest, 4),
        'x' => return hex_escape(rest, 2),
        'a' => '\u{7}',
        'v' => '\u{b}',
        '0'..='7' => char::from(letter as u8 - b'0'),
        _ => literal::short_escape(letter).filter(char::is_ascii_control)?,
    };
    Some(LeadingEscape { meaning, rest })
}

fn hex_escape(text: &str, digit_count: usize) -> Option<LeadingEscape<'_>> {
    let (digits, rest) = text.split_at_checked(digit_count)?;
    let meaning = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    Some(LeadingEscape { meaning, rest })
}

/// Whether `received` is `sent` with some characters written as HTML entities.
pub(super) fn are_entities(sent: &str, received: &str) -> bool {
    let mut rest = received;
    for character in sent.chars() {
        if let Some(entity) = entity(rest)
            && entity.meaning == character
        {
            rest = entity.rest;
        } else if let Some(after) = rest.strip_prefix(character) {
            rest = after;
        } else {
            return false;
        }
    }
    rest.is_empty()
}

/// An entity such as `&lt;`, `&#60;` or `&#x3c;`.
fn entity(text: &str) -> Option<LeadingEscape<'_>> {
    let text = text.strip_prefix('&')?;
    let end = text
        .bytes()
        .take(LONGEST_ENTITY)
        .position(|byte| byte == b';')?;
    let meaning = match &text[..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => '\u{a0}',
        name => {
            let number = name.strip_prefix('#')?;
            let code = match number.strip_prefix(['x', 'X']) {
                Some(hex) => u32::from_str_radix(hex, 16),
                None => number.parse(),
            };
            char::from_u32(code.ok()?)?
        }
    };
    Some(LeadingEscape {
        meaning,
        rest: &text[end + 1..],
    })
}

/// Whether `received` is `sent` as in a URL, where a space may also be a `+`.
pub(super) fn are_percent_escapes(sent: &str, received: &str) -> bool {
    percent_decodes_to(sent, received)
        || (received.contains('+') && percent_decodes_to(sent, &received.replace('+', " ")))
}

fn percent_decodes_to(plain: &str, encoded: &str) -> bool {
    percent_decode_str(encoded).decode_utf8_lossy() == plain
}
