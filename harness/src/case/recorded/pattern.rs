//! A regular expression that finds a value in a text again, when the value has changed.

use crate::base::secrets::redact;
use fancy_regex::{Regex, escape};

/// What the value may be made of, narrowest first.
const GROUPS: [&str; 3] = [r"([\w-]+)", r#"([^\s"',;()<>]*[\w=])"#, r"(.+)"];
const QUOTED_GROUP: &str = r#"([^"]+)"#;
/// How much of the text before the value may serve to find it.
const MOST_WORDS: usize = 3;
const MOST_BYTES: usize = 80;
/// The words may stand before this many earlier values too, as in a list.
const MOST_SKIPPED: usize = 20;

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '-'
}

/// The text as words and what stands between them, in turn.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_word = is_in_word(text.chars().next()?);
        let end = text.find(|character| is_in_word(character) != is_word);
        let (piece, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(piece)
    })
}

/// A pattern whose first group is `value`, if `text` holds that other than inside a longer word.
pub(super) fn finding(value: &str, text: &str) -> Option<String> {
    let start = positions(value, text).next()?;
    let before = &text[..start];
    let is_quoted = before.ends_with('"') && text[start + value.len()..].starts_with('"');
    let groups: &[&str] = if is_quoted { &[QUOTED_GROUP] } else { &GROUPS };
    for lead in leads(before) {
        for group in groups {
            let pattern = format!("{lead}{group}");
            if first_group(&pattern, text) == Some(value) {
                return Some(pattern);
            }
        }
    }
    None
}

/// Where `text` holds `value`, other than inside a longer word or number.
pub(super) fn positions<'a>(value: &'a str, text: &'a str) -> impl Iterator<Item = usize> {
    let starts = text.match_indices(value).map(|(start, _)| start);
    starts.filter(move |&start| {
        !goes_on(text[..start].chars().rev(), value)
            && !goes_on(text[start + value.len()..].chars(), value)
    })
}

/// `beside` leads away from `value`. The `5` of `1.5` and of `12:05:5` is no number of its own.
fn goes_on(mut beside: impl Iterator<Item = char>, value: &str) -> bool {
    match beside.next() {
        Some('.' | ':') if value.parse::<u8>().is_ok() => {
            beside.next().is_some_and(char::is_numeric)
        }
        nearest => nearest.is_some_and(is_in_word),
    }
}

fn first_group<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    let groups = Regex::new(pattern).ok()?.captures(text).ok()??;
    Some(groups.get(1)?.as_str())
}

/// Patterns for the end of `before`, simplest first.
fn leads(before: &str) -> Vec<String> {
    if before.is_empty() {
        return vec!["^".to_owned()];
    }
    let mut leads = last_words(before);
    if let Some(shortest) = leads.first().cloned()
        && let Ok(regex) = Regex::new(&shortest)
        && let matches @ 2.. = regex.find_iter(before).take(MOST_SKIPPED + 1).count()
    {
        let skipped = matches - 1;
        leads.push(format!(r"(?:{shortest}[\s\S]*?){{{skipped}}}{shortest}"));
    }
    leads
}

/// Patterns for the last word of `before` with what follows it, for the last two, and so on.
fn last_words(before: &str) -> Vec<String> {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MOST_BYTES))..];
    let shown = redact(before);
    let mut patterns = Vec::new();
    let mut pattern = String::new();
    let mut length = 0;
    let near_pieces: Vec<&str> = pieces(near).collect();
    for piece in near_pieces.into_iter().rev() {
        length += piece.len();
        let is_secret = !shown.ends_with(&near[near.len() - length..]);
        // A word with a digit may be another id, or a count.
        let is_word = piece.starts_with(is_in_word);
        let may_change = is_secret || piece.bytes().any(|byte| byte.is_ascii_digit());
        let piece_pattern = match (is_word, may_change) {
            (true, true) => r"[\w-]+".into(),
            (false, true) => r"[^\w-]+".into(),
            (_, false) => escape(piece),
        };
        pattern.insert_str(0, &piece_pattern);
        if is_word {
            patterns.push(pattern.clone());
        } else if length == before.len() {
            patterns.push(format!("^{pattern}"));
        }
    }
    patterns.truncate(MOST_WORDS);
    patterns
}
