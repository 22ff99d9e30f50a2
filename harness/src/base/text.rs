//! Wording, and showing a server's text safely.

use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::secrets;
use std::fmt::Display;

pub(crate) use super::visible::{visible, visible_lines};

/// The characters that are shown of a value or a line inside a message.
pub(super) const BRIEF_LENGTH: usize = 160;
/// The characters that are shown of an unknown name.
const NAME_LENGTH: usize = 80;
/// The characters of a name that are compared with another's, since comparing is quadratic.
const COMPARED_LENGTH: usize = 200;
/// The valid names that are shown after the likeliest one.
const MOST_ALTERNATIVES: usize = 6;

/// At most `limit` characters of `text`, and an ellipsis if there were more.
/// Secrets are hidden first, since one that was cut in two could no longer be recognised.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let text = secrets::redact(text);
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

pub(crate) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `whole` contains `part`, however the two are laid out.
pub(crate) fn holds_words(whole: &str, part: &str) -> bool {
    on_one_line(whole).contains(&on_one_line(part))
}

/// A value short enough to stand in a sentence. A string is quoted but not escaped, so that a
/// message about backslashes shows as many as there are.
pub(crate) fn brief(value: &Json) -> String {
    match value {
        Json::String(text) => format!("\"{}\"", visible(&clip(text, BRIEF_LENGTH))),
        other => clip(&other.compact(), BRIEF_LENGTH),
    }
}

/// "1 tool", "2 tools".
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// "a, b and c", or past `most` names "a, b and 7 more".
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names
        .by_ref()
        .take(most)
        .map(|name| name.to_string())
        .collect();
    let left_out = names.count();
    if left_out > 0 {
        shown.push(format!("{left_out} more"));
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// The valid names in order of likeness to `wrong`.
pub(crate) fn nearest<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wrong = comparable(wrong);
    let mut scored: Vec<(f64, &str)> = valid
        .into_iter()
        .map(|name| (likeness(&wrong, &comparable(name)), name))
        .collect();
    scored.order_with(|(left, _), (right, _)| right.total_cmp(left));
    scored.into_iter().map(|(_, name)| name).collect()
}

fn comparable(name: &str) -> String {
    name.chars()
        .take(COMPARED_LENGTH)
        .flat_map(char::to_lowercase)
        .collect()
}

/// Higher for a slip of the keys (`expcet` for `expect`), for the same start, and for a part of
/// the name (`search` for `search_files`).
fn likeness(wrong: &str, name: &str) -> f64 {
    const SHORTEST_PART: usize = 3;
    let spelling = strsim::normalized_damerau_levenshtein(wrong, name);
    let start = strsim::jaro_winkler(wrong, name) / 2.0;
    let is_part = wrong.len() >= SHORTEST_PART && name.contains(wrong);
    let bonus = if is_part { 1.0 } else { 0.0 };
    spelling + start + bonus
}

/// The valid name of which `written` is clearly a misspelling: in its letter case, or by one slip
/// of the keys. `error` and `errors`, or `line1` and `line2`, are taken to be two names.
pub(crate) fn meant<'a>(
    written: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    first_meant(written, valid, is_slip)
}

/// As [`meant`], for the keys of a server's data. These are often short.
pub(crate) fn meant_key<'a>(
    written: &str,
    keys: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    first_meant(written, keys, |written, key| {
        is_slip(written, key) || is_slip_in_short_key(written, key) || is_other_style(written, key)
    })
}

/// `apiKey` and `api_key`. `_id` is another key than `id`.
fn is_other_style(written: &str, key: &str) -> bool {
    let letters = |name: &str| {
        let letters = name.chars().enumerate();
        let letters = letters.filter(|(place, sign)| *place == 0 || !matches!(sign, '_' | '-'));
        String::from_iter(letters.map(|(_, letter)| letter.to_ascii_lowercase()))
    };
    written.len().max(key.len()) <= NAME_LENGTH && letters(written) == letters(key)
}

/// `nmae` or `rol`. Another letter often makes another word, as in `date` and `data`.
fn is_slip_in_short_key(written: &str, key: &str) -> bool {
    const LENGTH: usize = 4;
    if key.len() != LENGTH || written.len() > LENGTH || stem(written).eq(stem(key)) {
        return false;
    }
    let is_cut_short = written.len() == LENGTH - 1 && key.starts_with(written);
    let is_swap = strsim::osa_distance(written, key) < strsim::levenshtein(written, key);
    is_cut_short || (is_swap && strsim::osa_distance(written, key) == 1)
}

fn first_meant<'a>(
    written: &str,
    valid: impl IntoIterator<Item = &'a str>,
    is_slip: fn(&str, &str) -> bool,
) -> Option<&'a str> {
    let mut found = None;
    for name in valid {
        if name == written {
            return None;
        }
        if found.is_none() && is_slip(written, name) {
            found = Some(name);
        }
    }
    found
}

fn is_slip(written: &str, name: &str) -> bool {
    /// Shorter names are often one letter apart.
    const SHORTEST: usize = 5;
    if written.eq_ignore_ascii_case(name) {
        return true;
    }
    // `a.txt` and `b.txt` are as short as `a` and `b`.
    let longest_part = name.split('.').map(str::len).max().unwrap_or_default();
    let is_comparable = longest_part >= SHORTEST
        && name.len() <= NAME_LENGTH
        && name.len().abs_diff(written.len()) <= 1
        && stem(written).ne(stem(name));
    is_comparable && strsim::osa_distance(written, name) == 1
}

/// The name without its digits and its plural.
fn stem(name: &str) -> impl Iterator<Item = char> {
    let singular = name.trim_end_matches(|last: char| last == 's' || last.is_ascii_digit());
    singular.chars().filter(|letter| !letter.is_ascii_digit())
}

/// "unknown key `x`; did you mean `y`? ...", for any closed set of names.
pub(crate) fn unknown<'a>(
    what: &str,
    wrong: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> String {
    unknown_among(what, wrong, valid, MOST_ALTERNATIVES)
}

/// As [`unknown`], with every valid key, since a file has no `--help` that lists them.
pub(crate) fn unknown_key(wrong: &str, valid: &[&str]) -> String {
    unknown_among("key", wrong, valid.iter().copied(), valid.len())
}

fn unknown_among<'a>(
    what: &str,
    wrong: &str,
    valid: impl IntoIterator<Item = &'a str>,
    most_alternatives: usize,
) -> String {
    let problem = format!("unknown {what} `{}`", visible(&clip(wrong, NAME_LENGTH)));
    match nearest(wrong, valid).split_first() {
        None => problem,
        Some((best, [])) => format!("{problem}; did you mean `{best}`?"),
        Some((best, others)) => {
            let others = list(others, most_alternatives);
            format!("{problem}; did you mean `{best}`? Also valid: {others}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json;

    #[test]
    fn invisible_characters_show_and_backslashes_do_not_multiply() {
        assert_eq!(
            visible("a\\b\0\u{1b}[1m\u{2028}\n"),
            "a\\b<U+0000><U+001B>[1m<U+2028><U+000A>"
        );
        assert_eq!(
            brief(&json::parse(r#""\ud800\\""#).unwrap()),
            "\"<U+D800>\\\""
        );
        assert_eq!(visible_lines("a\n\r"), "a\n<U+000D>");
    }

    #[test]
    fn a_secret_is_hidden_before_it_is_cut() {
        secrets::hide("wombat-4711-unit", "<it>");
        assert_eq!(clip("say wombat-4711-unit twice", 10), "say <it> t…");
    }

    #[test]
    fn lists_and_suggestions_read_as_sentences() {
        assert_eq!(list(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(["a", "b", "c"], 1), "a and 2 more");
        assert_eq!(
            unknown("key", "expcet", ["call", "expect"]),
            "unknown key `expcet`; did you mean `expect`? Also valid: call"
        );
    }
}
