//! The words around a marker, as a pattern that finds any other value in its place.
//!
//! The answer `Saved zb2c3dq as note 17` gives a frame that finds `a b` in `Saved a b as note 18`.

use super::tidying::BYTE_ORDER_MARK;
use crate::base::json::{self, Json};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Longer text around a value is a document of the server's own rather than a template.
const LONGEST_FRAME: usize = 4096;
/// A word of this many hexadecimal digits is taken for an id, even if all of them are letters.
const SHORTEST_ID: usize = 4;
const SHORTEST_COPY: &str = "(.*?)";
const LONGEST_COPY: &str = "(.*)";
const ANY_WORD: &str = "[0-9A-Za-z]+";

static NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"-?(?-u:\b)[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?").ok());

/// A pattern for the whole text, with a group for each copy of the value.
#[derive(Clone, Debug)]
pub(super) struct EchoFrame(Regex);

impl EchoFrame {
    /// `None` if `text` is too long, or does not hold the marker.
    pub fn around(marker: &Json, text: &str) -> Option<Self> {
        if text.len() > LONGEST_FRAME {
            return None;
        }
        let copies = copies_of(marker, text);
        if copies.is_empty() {
            return None;
        }
        let mut pattern = String::from("(?s)^");
        let mut position = Position::BeforeFirst;
        let mut end = 0;
        for copy in copies {
            pattern += &words_pattern(&text[end..copy.start], position);
            pattern += SHORTEST_COPY;
            position = Position::Between;
            end = copy.end;
        }
        pattern += &words_pattern(&text[end..], Position::AfterLast);
        pattern += "$";
        Regex::new(&pattern).ok().map(Self)
    }

    /// Where the copies stand in `text`. `None` if the frame does not fit, or fits in two ways.
    ///
    /// With a space between two copies, `a b a b` could be read as `a` and `b a b`. So copies that
    /// differ count only if the shortest and the longest match divide the text alike.
    pub fn copies(&self, text: &str) -> Option<Vec<Range<usize>>> {
        let copies = groups(&self.0, text)?;
        let all_agree = copies
            .windows(2)
            .all(|pair| text[pair[0].clone()] == text[pair[1].clone()]);
        if all_agree {
            return Some(copies);
        }
        let greedy = Regex::new(&self.0.as_str().replace(SHORTEST_COPY, LONGEST_COPY)).ok()?;
        (groups(&greedy, text)? == copies).then_some(copies)
    }
}

fn groups(pattern: &Regex, text: &str) -> Option<Vec<Range<usize>>> {
    let captures = pattern.captures(text)?;
    let groups = captures.iter().skip(1).flatten();
    Some(groups.map(|group| group.range()).collect())
}

fn copies_of(marker: &Json, text: &str) -> Vec<Range<usize>> {
    match marker {
        Json::String(word) => copies_of_word(word, text),
        Json::Number(_) => numbers(text)
            .filter(|span| json::parse(&text[span.clone()]).as_ref() == Ok(marker))
            .collect(),
        _ => Vec::new(),
    }
}

/// A byte-order mark before the word, or the word again right behind it, is nobody's wording. It
/// is taken into the copy, where it shows as a difference.
fn copies_of_word(word: &str, text: &str) -> Vec<Range<usize>> {
    let mut copies: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        let before = &text[..start];
        let start = before.strip_suffix(BYTE_ORDER_MARK).unwrap_or(before).len();
        match copies.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => copies.push(start..end),
        }
    }
    copies
}

/// The numbers in `text` that are not part of a word.
pub(crate) fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    NUMBER
        .iter()
        .flat_map(move |number| number.find_iter(text))
        .map(|found| found.range())
}

/// Where words stand among the copies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    BeforeFirst,
    Between,
    AfterLast,
}

/// A pattern for fixed words in which ids, counts and times may change. A word that touches a copy
/// stays fixed, or its pattern would swallow the copy's own letters.
fn words_pattern(text: &str, position: Position) -> String {
    let mut pattern = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        // A run is a word, or all that stands between two words.
        let is_word = first.is_ascii_alphanumeric();
        let length = rest.find(|sign: char| sign.is_ascii_alphanumeric() != is_word);
        let (run, after) = rest.split_at(length.unwrap_or(rest.len()));
        let follows_copy = rest.len() == text.len() && position != Position::BeforeFirst;
        let precedes_copy = after.is_empty() && position != Position::AfterLast;
        if may_vary(run) && !follows_copy && !precedes_copy {
            pattern += ANY_WORD;
        } else {
            pattern += &regex::escape(run);
        }
        rest = after;
    }
    pattern
}

fn may_vary(word: &str) -> bool {
    let is_id = word.len() >= SHORTEST_ID && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id || word.bytes().any(|byte| byte.is_ascii_digit())
}
