//! ECMA 262 regular expressions, and how much of each an automaton can stand for.
//!
//! An automaton has no look-around and no back-references. So for `^(\w+)-\1$` it stands for a
//! wider pattern, with any text in place of `\1`. A string that it refuses cannot match, and one
//! that it accepts goes on to a backtracking engine.

use super::automaton::Automaton;
use super::kind::ValueKind;
use super::terms::{Formula, Term, Terms};
use crate::schema::pattern_size;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_KEPT: usize = 64;
const MOST_KEPT_STATES: usize = 50_000;
const MOST_BACKTRACKING_STEPS: usize = 10_000;
const LOOK_AROUND: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

thread_local! {
    /// The same few patterns recur in every tool of a server.
    static KEPT: RefCell<HashMap<String, Rc<EcmaPattern>>> = RefCell::default();
}

pub(super) struct EcmaPattern {
    /// In the syntax of Rust's engines, if it is valid.
    translated: Option<String>,
    /// Matches at least what the pattern matches.
    pub automaton: Option<Automaton>,
    /// Whether there is an automaton, and it matches nothing else.
    pub exact: bool,
    states: usize,
    backtracking: OnceCell<Option<fancy_regex::Regex>>,
}

pub(super) fn compiled(text: &str) -> Rc<EcmaPattern> {
    KEPT.with_borrow_mut(|kept| {
        if let Some(known) = kept.get(text) {
            return Rc::clone(known);
        }
        let pattern = Rc::new(EcmaPattern::new(text));
        let states = kept.values().map(|known| known.states);
        if kept.len() >= MOST_KEPT || states.fold(0, usize::saturating_add) > MOST_KEPT_STATES {
            kept.clear();
        }
        kept.insert(text.to_owned(), Rc::clone(&pattern));
        pattern
    })
}

impl EcmaPattern {
    fn new(text: &str) -> Self {
        let regular = widened(text);
        let automaton = translate(&regular)
            .and_then(|translated| Automaton::new(&with_ascii_boundaries(&translated)));
        Self {
            translated: translate(text),
            exact: regular == text && automaton.is_some(),
            automaton,
            states: pattern_size::states(text),
            backtracking: OnceCell::new(),
        }
    }

    /// `None` where the pattern is invalid or takes too long.
    pub fn matches(&self, text: &str) -> Option<bool> {
        if let Some(automaton) = &self.automaton
            && let Some(matched) = automaton.matches(text)
            && (self.exact || !matched)
        {
            return Some(matched);
        }
        let engine = self.backtracking.get_or_init(|| self.backtracking_engine());
        engine.as_ref()?.is_match(text).ok()
    }

    fn backtracking_engine(&self) -> Option<fancy_regex::Regex> {
        fancy_regex::RegexBuilder::new(self.translated.as_ref()?)
            .backtrack_limit(MOST_BACKTRACKING_STEPS)
            .build()
            .ok()
    }
}

fn translate(text: &str) -> Option<String> {
    Some(jsonschema_regex::to_rust_regex(text).ok()?.into_owned())
}

/// ECMA 262's word boundaries know ASCII only, and Rust's know all of Unicode.
fn with_ascii_boundaries(text: &str) -> String {
    let respelt = tokens(text).into_iter().map(|token| match token {
        r"\b" => r"(?-u:\b)",
        r"\B" => r"(?-u:\B)",
        other => other,
    });
    respelt.collect()
}

/// The formula for `pattern`. Look-ahead right after `^` becomes a pattern of its own, which an
/// automaton can stand for exactly: `^(?!a)\w+$` is "matches `^\w+$` and not `^a`".
pub(super) fn formula(terms: &mut Terms, text: &str) -> Formula {
    let tokens = splittable_tokens(text);
    let mut parts = Vec::new();
    // Token 0 is the `^`.
    let mut next = 1;
    while let Some(end) = look_ahead_end(&tokens, next) {
        let inside = tokens[next + 1..end].concat();
        let ahead = terms.add(Term::Pattern(format!("^(?:{inside})")));
        let must_match = tokens[next] == "(?=";
        let string = terms.kinds([ValueKind::String]);
        parts.push(terms.any([!string, ahead.when(must_match)]));
        next = end + 1;
    }
    let rest = if parts.is_empty() {
        text.to_owned()
    } else {
        format!("^{}", tokens[next..].concat())
    };
    parts.push(terms.add(Term::Pattern(rest)));
    terms.all(parts)
}

/// The tokens of a pattern from whose start look-ahead can be split off, and otherwise none.
fn splittable_tokens(text: &str) -> Vec<&str> {
    if !text.starts_with("^(?") {
        return Vec::new();
    }
    let tokens = tokens(text);
    // Splitting would renumber the groups, and in `^(?=a)b|c` the look-ahead does not bind `c`.
    if tokens.iter().any(|token| is_back_reference(token)) || has_top_level_choice(&tokens) {
        return Vec::new();
    }
    tokens
}

/// The index of the `)` of a look-ahead that opens at `start`, unless a quantifier follows it.
fn look_ahead_end(tokens: &[&str], start: usize) -> Option<usize> {
    if !matches!(*tokens.get(start)?, "(?=" | "(?!") {
        return None;
    }
    let end = group_end(tokens, start);
    let is_closed = tokens.get(end) == Some(&")");
    let is_quantified = matches!(tokens.get(end + 1), Some(&("*" | "+" | "?" | "{")));
    (is_closed && !is_quantified).then_some(end)
}

/// The pattern without look-around, and with any text in place of each back-reference.
fn widened(text: &str) -> String {
    let tokens = tokens(text);
    let mut regular = String::new();
    let mut next = 0;
    while let Some(token) = tokens.get(next) {
        if LOOK_AROUND.contains(token) {
            next = group_end(&tokens, next);
            regular.push_str("(?:)");
        } else if is_back_reference(token) {
            regular.push_str(r"(?:[\s\S]*)");
        } else {
            regular.push_str(token);
        }
        next += 1;
    }
    regular
}

/// Splits a pattern into escapes, classes, openings of look-around, and single characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            '\\' => escape_length(text),
            '[' => class_length(text),
            _ => match LOOK_AROUND
                .iter()
                .find(|opening| text.starts_with(**opening))
            {
                Some(opening) => opening.len(),
                None => first.len_utf8(),
            },
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

/// The bytes of the escape that starts the text, such as `\d`, `\12` or `\k<name>`.
fn escape_length(text: &str) -> usize {
    if text.starts_with(r"\k<") {
        return text.find('>').map_or(r"\k".len(), |end| end + 1);
    }
    let escaped = &text[1..];
    match escaped.bytes().take_while(u8::is_ascii_digit).count() {
        0 => 1 + escaped.chars().next().map_or(0, char::len_utf8),
        digits => 1 + digits,
    }
}

/// The bytes of the class that starts the text, such as `[a\]]`.
fn class_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (index, byte) in text.bytes().enumerate() {
        if byte == b']' && !is_escaped {
            return index + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

fn is_back_reference(token: &str) -> bool {
    matches!(token.as_bytes(), [b'\\', b'1'..=b'9' | b'k', ..])
}

/// The depth of groups after each token.
fn depths(tokens: &[&str]) -> impl Iterator<Item = isize> {
    tokens.iter().scan(0, |depth, token| {
        *depth += isize::from(token.starts_with('(')) - isize::from(*token == ")");
        Some(*depth)
    })
}

/// The index of the token that closes a group, or the number of tokens if none does.
fn group_end(tokens: &[&str], opening: usize) -> usize {
    depths(&tokens[opening..])
        .position(|depth| depth == 0)
        .map_or(tokens.len(), |length| opening + length)
}

fn has_top_level_choice(tokens: &[&str]) -> bool {
    depths(tokens)
        .zip(tokens)
        .any(|(depth, token)| depth == 0 && *token == "|")
}
