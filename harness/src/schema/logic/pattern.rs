//! ECMA 262 patterns, and how much of each an automaton can stand for.

use super::automaton::Automaton;
use super::terms::{Formula, Kind, Term, Terms};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_KEPT: usize = 64;

thread_local! {
    /// The same few patterns recur in every tool of a server.
    static KEPT: RefCell<HashMap<String, Rc<Pattern>>> = RefCell::default();
}

pub(super) struct Pattern {
    translated: Option<String>,
    /// Matches at least what the pattern matches.
    pub automaton: Option<Automaton>,
    /// Whether the automaton matches nothing else. Look-around and back-references prevent that.
    pub exact: bool,
    backtracking: OnceCell<Option<fancy_regex::Regex>>,
}

pub(super) fn compiled(text: &str) -> Rc<Pattern> {
    KEPT.with_borrow_mut(|kept| {
        if let Some(known) = kept.get(text) {
            return Rc::clone(known);
        }
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        Rc::clone(
            kept.entry(text.to_owned())
                .or_insert(Rc::new(Pattern::new(text))),
        )
    })
}

impl Pattern {
    fn new(text: &str) -> Self {
        let translate = |text: &str| {
            jsonschema_regex::to_rust_regex(text)
                .ok()
                .map(|text| text.into_owned())
        };
        let (regular, exact) = widened(text);
        // ECMA 262's word boundaries know ASCII only.
        let ascii = |text: String| -> String {
            let spell = |token| {
                [(r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")]
                    .iter()
                    .find(|pair| pair.0 == token)
                    .map_or(token, |pair| pair.1)
            };
            tokens(&text).into_iter().map(spell).collect()
        };
        let automaton = translate(&regular).and_then(|regular| Automaton::new(&ascii(regular)));
        Self {
            translated: translate(text),
            exact: exact && automaton.is_some(),
            automaton,
            backtracking: OnceCell::new(),
        }
    }

    /// `None` where the pattern is invalid or takes too long.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match self
            .automaton
            .as_ref()
            .and_then(|automaton| automaton.matches(text))
        {
            Some(verdict) if self.exact || !verdict => Some(verdict),
            _ => {
                let build = || {
                    fancy_regex::RegexBuilder::new(self.translated.as_ref()?)
                        .backtrack_limit(10_000)
                        .build()
                        .ok()
                };
                self.backtracking
                    .get_or_init(build)
                    .as_ref()?
                    .is_match(text)
                    .ok()
            }
        }
    }
}

/// The formula for `pattern`. Look-ahead right after `^` becomes a pattern of its own, which keeps it exact.
pub(super) fn formula(terms: &mut Terms, text: &str) -> Formula {
    let tokens = if text.starts_with("^(?") {
        tokens(text)
    } else {
        Vec::new()
    };
    let (mut parts, mut next) = (Vec::new(), 1);
    if !tokens.iter().any(|token| is_back_reference(token)) && !has_top_level_choice(&tokens) {
        while let Some(&opening @ ("(?=" | "(?!")) = tokens.get(next) {
            let end = group_end(&tokens, next);
            if tokens.get(end) != Some(&")")
                || tokens
                    .get(end + 1)
                    .is_some_and(|token| "*+?{".contains(token))
            {
                break;
            }
            let ahead = terms.add(Term::Pattern(format!(
                "^(?:{})",
                tokens[next + 1..end].concat()
            )));
            let string = terms.kinds([Kind::String]);
            parts.push(terms.any([!string, ahead.when(opening == "(?=")]));
            next = end + 1;
        }
    }
    let rest = if parts.is_empty() {
        text.to_owned()
    } else {
        format!("^{}", tokens[next..].concat())
    };
    parts.push(terms.add(Term::Pattern(rest)));
    terms.all(parts)
}

/// The pattern without look-around and with any text for a back-reference, and whether it had neither.
fn widened(text: &str) -> (String, bool) {
    let (tokens, mut regular, mut next) = (tokens(text), String::new(), 0);
    while let Some(token) = tokens.get(next) {
        if LOOK_AROUND.contains(token) {
            next = group_end(&tokens, next);
            regular.push_str("(?:)");
        } else {
            regular.push_str(if is_back_reference(token) {
                r"(?:[\s\S]*)"
            } else {
                token
            });
        }
        next += 1;
    }
    let exact = regular == text;
    (regular, exact)
}

const LOOK_AROUND: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

/// Splits a pattern into escapes, classes, openings of look-around, and single characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            '\\' if text.starts_with(r"\k<") => text.find('>').map_or(2, |end| end + 1),
            '\\' => match text[1..].bytes().take_while(u8::is_ascii_digit).count() {
                0 => 1 + text[1..].chars().next().map_or(0, char::len_utf8),
                digits => 1 + digits,
            },
            '[' => {
                let mut escaped = false;
                let closes = |byte: u8| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = byte == b'\\';
                        byte == b']'
                    }
                };
                text.bytes()
                    .position(closes)
                    .map_or(text.len(), |end| end + 1)
            }
            _ => LOOK_AROUND
                .iter()
                .find(|opening| text.starts_with(**opening))
                .map_or(first.len_utf8(), |opening| opening.len()),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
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
