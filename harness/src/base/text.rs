//! Wording, and showing a server's text safely.

use crate::base::json::Json;
use std::fmt::Display;

pub(crate) use super::visible::{visible, visible_lines};

/// At most `limit` characters of `text`, and an ellipsis if there were more.
/// Secrets go first, since one that was cut in two could no longer be recognised.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let text = crate::base::secrets::redact(text);
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

/// A value short enough to stand in a sentence. A string is quoted but not escaped, so that a
/// message about backslashes shows as many as there are.
pub(crate) fn brief(value: &Json) -> String {
    match value {
        Json::String(text) => format!("\"{}\"", visible(&clip(text, 160))),
        other => clip(&other.compact(), 160),
    }
}

/// "1 tool", "2 tools".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c", or past `most` names "a, b and 7 more".
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names
        .by_ref()
        .take(most)
        .map(|name| name.to_string())
        .collect();
    match names.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// The valid names in order of likeness to `wrong`.
pub(crate) fn nearest<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wrong: String = wrong
        .chars()
        .take(200)
        .flat_map(char::to_lowercase)
        .collect();
    let likeness = |name: &str| {
        let name: String = name
            .chars()
            .take(200)
            .flat_map(char::to_lowercase)
            .collect();
        let contained = wrong.len() > 2 && name.contains(&wrong);
        strsim::normalized_damerau_levenshtein(&wrong, &name)
            + strsim::jaro_winkler(&wrong, &name) / 2.0
            + f64::from(u8::from(contained))
    };
    let mut scored: Vec<(f64, &str)> = valid
        .into_iter()
        .map(|name| (likeness(name), name))
        .collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.into_iter().map(|(_, name)| name).collect()
}

/// "unknown key `x`; did you mean `y`? ...", for any closed set of names.
pub(crate) fn unknown<'a>(
    what: &str,
    wrong: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> String {
    let problem = format!("unknown {what} `{}`", visible(&clip(wrong, 80)));
    match nearest(wrong, valid).split_first() {
        None => problem,
        Some((best, [])) => format!("{problem}; did you mean `{best}`?"),
        Some((best, others)) => format!(
            "{problem}; did you mean `{best}`? Also valid: {}",
            list(others, 6)
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_show_and_backslashes_do_not_multiply() {
        assert_eq!(
            visible("a\\b\0\u{1b}[1m\u{2028}\n"),
            "a\\b<U+0000><U+001B>[1m<U+2028><U+000A>"
        );
        assert_eq!(
            brief(&crate::base::json::parse(r#""\ud800\\""#).unwrap()),
            "\"<U+D800>\\\""
        );
        assert_eq!(visible_lines("a\n\r"), "a\n<U+000D>");
    }

    #[test]
    fn a_secret_is_hidden_before_it_is_cut() {
        crate::base::secrets::hide("wombat-4711-unit", "<it>");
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
