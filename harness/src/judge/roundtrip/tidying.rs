//! Whether the tidying that editors, formatters and stores do turns one string into another.
//!
//! Each function takes what was sent and what was received, which differ.

use regex::Regex;
use std::sync::LazyLock;

pub(super) const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// The words that YAML 1.1 reads as booleans, beside `true` and `false`.
const BOOLEAN_WORDS: [(&str, &str); 4] = [
    ("yes", "true"),
    ("on", "true"),
    ("no", "false"),
    ("off", "false"),
];

static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("</?[A-Za-z][^<>]*>").ok());
static DATE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").ok());

pub(super) fn has_mark_added(sent: &str, received: &str) -> bool {
    received.strip_prefix(BYTE_ORDER_MARK) == Some(sent)
}

pub(super) fn has_mark_dropped(sent: &str, received: &str) -> bool {
    has_mark_added(received, sent)
}

/// Two or more copies with nothing between them.
pub(super) fn is_repeated(sent: &str, received: &str) -> bool {
    !sent.is_empty() && !received.is_empty() && received.trim_start_matches(sent).is_empty()
}

/// As SQL and CSV escape their quotes, or undo that.
pub(super) fn has_quotes_doubled_or_halved(sent: &str, received: &str) -> bool {
    ["'", "\""].into_iter().any(|quote| {
        let pair = quote.repeat(2);
        received == sent.replace(quote, &pair) || received == sent.replace(&pair, quote)
    })
}

pub(super) fn has_line_end_spaces_dropped(sent: &str, received: &str) -> bool {
    received.len() < sent.len() && trimmed_lines(sent).eq(trimmed_lines(received))
}

pub(super) fn has_blank_lines_dropped(sent: &str, received: &str) -> bool {
    trimmed_lines(received).count() < trimmed_lines(sent).count()
        && filled_lines(sent).eq(filled_lines(received))
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(str::trim_end)
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    trimmed_lines(text).filter(|line| !line.is_empty())
}

pub(super) fn has_spacing_collapsed(sent: &str, received: &str) -> bool {
    received.len() <= sent.len() && sent.split_whitespace().eq(received.split_whitespace())
}

/// Straight quotes for curly ones, or a dash for hyphens, or the reverse.
pub(super) fn has_other_punctuation(sent: &str, received: &str) -> bool {
    let has_typography = sent.chars().chain(received.chars()).any(is_typographic);
    has_typography && typewritten(sent) == typewritten(received)
}

fn is_typographic(character: char) -> bool {
    typewriter_form(character) != character
}

fn typewriter_form(character: char) -> char {
    match character {
        '\u{2018}'..='\u{201B}' => '\'',
        '\u{201C}'..='\u{201F}' => '"',
        '\u{2010}'..='\u{2015}' => '-',
        other => other,
    }
}

/// A dash may be spelt with one, two or three hyphens, so a run counts as one.
fn typewritten(text: &str) -> Vec<char> {
    let mut characters: Vec<char> = text.chars().map(typewriter_form).collect();
    characters.dedup_by(|one, other| *one == '-' && *other == '-');
    characters
}

pub(super) fn has_invisibles_dropped(sent: &str, received: &str) -> bool {
    received.len() < sent.len()
        && sent.replace(is_invisible, "") == received.replace(is_invisible, "")
}

/// The soft hyphen, characters of no width, marks of direction, and variation selectors.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{AD}'
            | '\u{200B}'..='\u{200F}'
            | '\u{2060}'
            | '\u{FE00}'..='\u{FE0F}'
            | BYTE_ORDER_MARK
            | '\u{E0100}'..='\u{E01EF}'
    )
}

/// `a/b/c` for `a//b/./c`.
pub(super) fn has_slashes_collapsed(sent: &str, received: &str) -> bool {
    received.len() < sent.len()
        && received.contains('/')
        && path_segments(sent).eq(path_segments(received))
}

fn path_segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .filter(|segment| !matches!(*segment, "" | "."))
}

pub(super) fn has_tags_stripped(sent: &str, received: &str) -> bool {
    TAG.as_ref().is_some_and(|tag| {
        let stripped = tag.replace_all(sent, "");
        stripped != sent && (stripped == received || stripped.replace('&', "&amp;") == received)
    })
}

/// `7` or `7.0` for `007`.
pub(super) fn has_zeros_dropped(sent: &str, received: &str) -> bool {
    let digits = received.strip_suffix(".0").unwrap_or(received);
    sent.starts_with('0')
        && sent.bytes().all(|byte| byte.is_ascii_digit())
        && (1..sent.len()).contains(&digits.len())
        && sent.trim_start_matches('0') == digits.trim_start_matches('0')
}

/// `false` for `no`, or midnight of a day for its date.
pub(super) fn is_retyped(sent: &str, received: &str) -> bool {
    let is_boolean = BOOLEAN_WORDS.iter().any(|(word, meaning)| {
        sent.eq_ignore_ascii_case(word) && received.eq_ignore_ascii_case(meaning)
    });
    let has_midnight = received
        .strip_prefix(sent)
        .is_some_and(|time| time.starts_with("T00:00") || time.starts_with(" 00:00"));
    is_boolean || (has_midnight && DATE.as_ref().is_some_and(|date| date.is_match(sent)))
}
