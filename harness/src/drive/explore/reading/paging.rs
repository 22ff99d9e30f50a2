//! What one page of a list says about the next.

use super::ids::is_scalar;
use super::result::Reading;
use crate::base::json::{self, Json};
use crate::drive::explore::meaning::arguments::last_name;
use crate::drive::explore::meaning::words;
use regex::Regex;
use std::sync::LazyLock;

static IN_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?i)(?:cursor|token|next[ _]?offset)["']?\s*(?:[:=]\s*["'`]?|["'`])([\w=+/:.-]*[\w=])"#,
    )
    .expect("a valid pattern")
});

/// The cursor, offset or number of the next page.
pub fn next(reading: &Reading) -> Option<Json> {
    let is_next = |words: &[String]| {
        let has = |word: &str| words.iter().any(|own| own == word);
        (has("next") || has("cursor") || has("continuation"))
            && !has("prev")
            && !has("previous")
            && !has("start")
    };
    // `cursor` beside `next_cursor` is the one that was sent.
    let named_next = member(reading, |words| {
        words.first().is_some_and(|first| first == "next")
    });
    match named_next.or_else(|| member(reading, is_next)) {
        Some(value) => is_scalar(value).then(|| value.clone()),
        None => in_prose(&reading.text),
    }
}

fn in_prose(text: &str) -> Option<Json> {
    let word = IN_PROSE.captures_iter(text).last()?[1].to_owned();
    let is_absent = ["none", "null"].contains(&word.to_lowercase().as_str());
    (!is_absent).then(|| word.into())
}

/// As [`next`], for a parameter that takes a number.
pub fn next_number(reading: &Reading) -> Option<i64> {
    let next = next(reading)?;
    next.as_i64()
        .or_else(|| json::parse(next.as_str()?).ok()?.as_i64())
}

/// Whether it says that it is the last.
pub fn is_last(reading: &Reading) -> bool {
    let says_more = |words: &[String]| {
        words.iter().any(|word| word == "more")
            || words.starts_with(&["has".to_owned(), "next".to_owned()])
    };
    member(reading, says_more).and_then(Json::as_bool) == Some(false)
}

/// The first member outside the items whose name has such words.
fn member(reading: &Reading, is_wanted: impl Fn(&[String]) -> bool) -> Option<&Json> {
    let mut found = None;
    for document in &reading.documents {
        document.walk(&mut |at, value| {
            let is_in_an_item = at.split('/').any(|token| token.parse::<usize>().is_ok());
            if found.is_none() && !is_in_an_item && is_wanted(&words::split(&last_name(at))) {
                found = Some(value);
            }
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::roundtrip::samples::text;

    #[test]
    fn the_next_cursor_is_found_in_json_and_in_prose() {
        let next_in = |answer: &str| next(&Reading::of(&text(answer)));
        assert_eq!(
            next_in(r#"{"cursor": "a", "page": {"nextCursor": "b"}}"#),
            Some("b".into())
        );
        assert_eq!(next_in(r#"{"cursor": "a", "next_cursor": null}"#), None);
        assert_eq!(
            next_in("- a\nMore with cursor=\"Yg==\"."),
            Some("Yg==".into())
        );
        assert_eq!(next_in("- a\nNext cursor: none"), None);
    }
}
