//! Whether escaping, or the undoing of it, turns one string into another.

use super::kind::Kind;
use super::literal;

/// Layers of escaping that are counted before a difference is merely "altered".
pub(crate) const MOST_LAYERS: usize = 4;

pub(crate) fn were_added(sent: &str, received: &str) -> bool {
    let peeled = std::iter::successors(Some(literal::unescape(received)), |text| {
        Some(literal::unescape(text))
    });
    // The second form is that of repr and addslashes, which escape quotes in ways that JSON does not.
    peeled.take(MOST_LAYERS).any(|text| text == sent)
        || (sent.contains('\\') && received.replace("\\'", "'") == sent.replace('\\', r"\\"))
}

/// What became of the backslashes in `sent`, if reading them as escapes gives `received`.
pub(crate) fn removed(sent: &str, received: &str) -> Option<Kind> {
    if !sent.contains('\\') {
        return None;
    }
    if received == sent.replace(r"\\", r"\") {
        return Some(Kind::BackslashesHalved);
    }
    [true, false]
        .into_iter()
        .find_map(|pairs| align(sent, received, pairs))
}

/// Servers know different escapes, so each one may have been interpreted, stripped or kept.
fn align(mut sent: &str, mut received: &str, pairs_collapse: bool) -> Option<Kind> {
    let (mut interpreted, mut halved) = (false, false);
    while let Some(next) = sent.chars().next() {
        let mut taken = next.len_utf8();
        if pairs_collapse && sent.starts_with(r"\\") {
            received = received.strip_prefix('\\')?;
            (halved, taken) = (true, 2);
        } else if let Some((meaning, length)) = escape(sent)
            && let Some(rest) = received.strip_prefix(meaning)
        {
            (interpreted, taken, received) = (true, length, rest);
        } else {
            received = received
                .strip_prefix(next)
                .or((next == '\\').then_some(received))?;
        }
        sent = &sent[taken..];
    }
    let kind = if interpreted {
        Some(Kind::EscapesInterpreted)
    } else {
        halved.then_some(Kind::BackslashesHalved)
    };
    kind.filter(|_| received.is_empty())
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('\\')?;
    let hex = |digits: usize| {
        let code = u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?;
        Some((char::from_u32(code)?, digits + 2))
    };
    match rest.chars().next()? {
        'u' => hex(4),
        'x' => hex(2),
        'a' => Some(('\u{7}', 2)),
        'v' => Some(('\u{b}', 2)),
        digit @ '0'..='7' => Some((char::from(digit as u8 - b'0'), 2)),
        letter => literal::short_escape(letter)
            .filter(char::is_ascii_control)
            .map(|meaning| (meaning, 2)),
    }
}

/// Whether `received` is `sent` with some characters written as HTML entities.
pub(crate) fn are_entities(sent: &str, received: &str) -> bool {
    let mut rest = received;
    let all_found = sent.chars().all(|character| {
        let after = entity(rest)
            .filter(|(meaning, _)| *meaning == character)
            .map(|(_, after)| after);
        after
            .or_else(|| rest.strip_prefix(character))
            .map(|after| rest = after)
            .is_some()
    });
    all_found && rest.is_empty()
}

fn entity(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix('&')?;
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let meaning = match &text[..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => '\u{a0}',
        name => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) = number
                .strip_prefix(['x', 'X'])
                .map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    };
    Some((meaning, &text[end + 1..]))
}

pub(crate) fn are_percent_escapes(sent: &str, received: &str) -> bool {
    let decodes =
        |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy() == sent;
    decodes(received) || (received.contains('+') && decodes(&received.replace('+', " ")))
}
