//! The ways to write a secret, as regular expressions.
//!
//! Encoders agree on letters and digits, and on little else: `a/b` may come back as `a%2Fb`,
//! `a\/b`, `a~1b` or `a&#47;b`. So each other character is matched in all of its spellings,
//! whichever its neighbours have.

use crate::base::json::surrogate;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::escape;

/// Base64 turns each group of three bytes into four characters of six bits.
const GROUP_BYTES: usize = 3;
const GROUP_CHARACTERS: usize = 4;
/// Long Base64 is wrapped between two groups.
const LINE_BREAK: &str = r"(?:[\r\n]|\\+[rn])*";
/// A character that holds some bits of the secret, and some of what stands beside it.
const SHARED_CHARACTER: &str = "[A-Za-z0-9+/_-]?";
const USUAL_SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// Spellings that do not follow from a character's number.
const NAMED: [(char, &str); 12] = [
    (' ', r"\+"),
    ('\t', r"\\+t"),
    ('\r', r"\\+r"),
    ('\n', r"\\+n"),
    ('"', "&quot;"),
    ('\'', "&apos;"),
    ('&', "&amp;"),
    ('<', "&lt;"),
    ('>', "&gt;"),
    // In a JSON Pointer.
    ('/', "~1"),
    ('~', "~0"),
    // In a case file.
    ('$', r"\$\{\$\}"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LetterCase {
    Same,
    Any,
}

/// Matches `secret` however it is escaped, and with its white space folded.
pub(super) fn as_text(secret: &str, case: LetterCase) -> String {
    let mut pattern = String::new();
    let mut rest = surrogate::characters(secret).peekable();
    while let Some(next) = rest.next() {
        match next {
            Ok(letter) if letter.is_ascii_alphabetic() && case == LetterCase::Any => {
                pattern += &format!("(?i-u:{letter})");
            }
            Ok(plain) if plain.is_ascii_alphanumeric() => pattern.push(plain),
            Ok(space) if space.is_whitespace() => {
                let mut spaces = Vec::from(USUAL_SPACES);
                spaces.push(space);
                while let Some(Ok(more)) = rest.next_if(|next| next.is_ok_and(char::is_whitespace))
                {
                    spaces.push(more);
                }
                spaces.sort_unstable();
                spaces.dedup();
                pattern += &(any_of(&spaces) + "+");
            }
            Ok(other) => pattern += &any_of(&[other]),
            Err(unit) => pattern += &lone_surrogate(unit),
        }
    }
    pattern
}

/// Matches `secret` inside Base64 of either alphabet. What stands before it, such as the user in
/// Basic credentials, shifts its bits in one of three ways.
pub(super) fn as_base64(secret: &str) -> String {
    let shifts: Vec<String> = (0..GROUP_BYTES)
        .map(|bytes_before| shifted_base64(secret, bytes_before))
        .collect();
    format!("(?:{})(?:=|%3[Dd]){{0,2}}", shifts.join("|"))
}

fn shifted_base64(secret: &str, bytes_before: usize) -> String {
    let bytes = [&vec![0; bytes_before], secret.as_bytes()].concat();
    let encoded = STANDARD_NO_PAD.encode(&bytes);
    // Only these characters depend on the secret alone.
    let start = (bytes_before * GROUP_CHARACTERS).div_ceil(GROUP_BYTES);
    let end = bytes.len() * GROUP_CHARACTERS / GROUP_BYTES;

    let mut pattern = String::new();
    if start > 0 {
        pattern += SHARED_CHARACTER;
    }
    for (index, character) in encoded.char_indices().take(end).skip(start) {
        if index > start && index.is_multiple_of(GROUP_CHARACTERS) {
            pattern += LINE_BREAK;
        }
        match character {
            '+' => pattern += &format!("(?:-|{})", any_of(&['+'])),
            '/' => pattern += &format!("(?:_|{})", any_of(&['/'])),
            plain => pattern.push(plain),
        }
    }
    if end < encoded.len() {
        pattern += SHARED_CHARACTER;
    }
    pattern
}

/// Matches one of `characters`, in any spelling.
fn any_of(characters: &[char]) -> String {
    let mut spellings = Vec::new();
    for &character in characters {
        spellings.push(format!("(?i-u:{})", escapes(character).join("|")));
        // JSON, Markdown and shells put a backslash in front, and JSON inside JSON several.
        spellings.push(format!(r"\\*(?i:\x{{{:X}}})", u32::from(character)));
    }
    format!("(?:{})", spellings.join("|"))
}

fn escapes(character: char) -> Vec<String> {
    let code = u32::from(character);
    let mut in_url = String::new();
    for byte in character.to_string().bytes() {
        // `%25` is the `%` of an address that stands inside another.
        in_url += &format!("%(?:25)?{byte:02X}");
    }
    let mut in_json = String::new();
    for unit in character.encode_utf16(&mut [0; 2]) {
        in_json += &format!(r"\\+u{unit:04X}");
    }
    let in_html = format!("&#(?:0*{code}|x0*{code:X});");
    let as_shown = format!(r"<U\+{code:04X}>");

    let mut escapes = vec![in_url, in_json, in_html, as_shown];
    if character.is_control() {
        escapes.push(format!(r"\\+(?:x{code:02X}|[bf])"));
    }
    if let Some((_, named)) = NAMED.iter().find(|(named, _)| *named == character) {
        escapes.push((*named).to_owned());
    }
    escapes
}

fn lone_surrogate(unit: u16) -> String {
    let mut held = String::new();
    surrogate::push_units(&mut held, [unit]);
    format!(
        r"(?:{}|(?i-u:\\+u{unit:04X}|<U\+{unit:04X}>))",
        escape(&held)
    )
}
