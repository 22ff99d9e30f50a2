//! What a refusal says about the call that it refused.

use crate::base::json::{self, Json};
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::Parameter;
use crate::drive::explore::meaning::words::has_word;
use regex::Regex;
use std::sync::LazyLock;

const LONGEST_READ: usize = 2000;
const MOST_OFFERED: usize = 3;
/// A shorter value may stand in a refusal by chance.
const SHORTEST_QUOTED: usize = 3;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|[\s(\[,:=])['"`]([^'"`\n]{1,60})['"`]"#));
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:(?:must be )?one of|e\.g\.|such as|for example|example|(?:valid|allowed|supported|available|expected|options)[a-z ]*:|must be)[\s:,(\[]*([^\n()\]]{1,200})",
    )
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d{1,4}\b"));
static EXTENSION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|[\s('"*,\[])\.([a-z][a-z0-9]{1,4})\b"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub words: String,
    lower: String,
    /// It came as a result, without `isError`.
    pub is_disguised: bool,
}

impl Refusal {
    pub fn new(words: &str, is_disguised: bool) -> Self {
        let words = &words[..words.floor_char_boundary(LONGEST_READ)];
        Self {
            words: words.to_owned(),
            lower: words.to_lowercase(),
            is_disguised,
        }
    }

    /// The server's own words in lower case, without the harness's "error -32602 (" around them.
    pub fn said(&self) -> String {
        match self.lower.split_once(" (") {
            Some((_, said)) if !self.is_disguised => said.to_owned(),
            _ => self.lower.clone(),
        }
    }

    pub fn quotes(&self, value: &Json) -> bool {
        let text = value.as_str().unwrap_or_default();
        text.len() >= SHORTEST_QUOTED && self.lower.contains(&text.to_lowercase())
    }

    /// As [`Self::quotes`], for a value of any length that stands as a word.
    pub fn has_value(&self, value: &Json) -> bool {
        value
            .as_str()
            .is_some_and(|text| has_word(&self.lower, &text.to_lowercase()))
    }

    /// So that a refused `closed` does not read as a word about the state.
    pub fn without(&self, value: &Json) -> Self {
        let word = value
            .as_str()
            .filter(|word| !word.is_empty())
            .unwrap_or("\0");
        Self::new(
            &self.lower.replace(&word.to_lowercase(), ""),
            self.is_disguised,
        )
    }

    /// Whether a description has a number that it names, and so warns of the limit.
    pub fn is_foretold_by(&self, descriptions: &[&str]) -> bool {
        let mut numbers = self
            .lower
            .split(|sign: char| !sign.is_ascii_digit())
            .filter(|number| !["", "0", "1"].contains(number));
        numbers.any(|number| {
            descriptions
                .iter()
                .any(|description| has_word(description, number))
        })
    }

    pub fn lists_values(&self) -> bool {
        self.lower.contains("one of")
            || self.lower.contains("invalid") && !self.lower.contains("transition")
    }

    pub fn is_crash(&self) -> bool {
        HINTS.phrases.about_crash.is_in(&self.lower)
    }

    pub fn is_about_credentials(&self) -> bool {
        HINTS.phrases.about_credentials.is_in(&self.lower)
    }

    pub fn is_about_absence(&self) -> bool {
        HINTS.phrases.about_absence.is_in(&self.lower)
    }

    /// Whether it says that a value was not given.
    pub fn is_about_omission(&self) -> bool {
        ["required", "missing", "be empty"]
            .iter()
            .any(|word| self.lower.contains(word))
    }

    pub fn is_about_no_matches(&self) -> bool {
        HINTS.phrases.about_no_matches.is_in(&self.lower)
    }

    /// As with "the date must be in the future".
    pub fn is_about_order(&self) -> bool {
        HINTS.phrases.about_order.is_in(&self.lower)
    }

    pub fn is_about_a_pattern(&self) -> bool {
        HINTS.phrases.about_pattern.is_in(&self.lower)
    }

    pub fn is_about_whole_numbers(&self) -> bool {
        HINTS.phrases.about_whole_numbers.is_in(&self.lower)
    }

    pub fn is_about_form(&self) -> bool {
        HINTS.phrases.about_form.is_in(&self.lower)
    }

    pub fn names(&self, parameter: &Parameter) -> bool {
        let spellings = [parameter.name.to_lowercase(), parameter.words.join(" ")];
        spellings.iter().any(|name| has_word(&self.lower, name))
    }

    /// Whether it says that the call does not suit what the server holds at the moment.
    pub fn is_about_state(&self) -> bool {
        HINTS.phrases.about_state.is_in(&self.lower)
            || self.is_about_absence()
            || self.lower.contains(" from ") && self.lower.contains(" to ")
    }

    /// Whether it says that the server has no code for what was sent.
    pub fn is_about_support(&self) -> bool {
        HINTS.phrases.about_support.is_in(&self.lower) || self.is_crash()
    }

    pub fn is_about_a_limit(&self) -> bool {
        HINTS.phrases.about_limit.is_in(&self.lower)
    }
}

/// The values that a description or a refusal offers, as in "one of low, high" or "e.g. 'A1:B2'".
pub fn offered_values(text: &str) -> Vec<Json> {
    let quoted = QUOTED.captures_iter(text).map(|found| found[1].to_owned());
    let mut values: Vec<String> = quoted.collect();
    for found in LISTED.captures_iter(text) {
        let list = found[1]
            .split(". ")
            .next()
            .unwrap_or_default()
            .replace(" or ", ",");
        let items = list
            .split([',', '|'])
            .map(|item| item.trim().trim_end_matches('.'));
        values.extend(
            items
                .filter(|item| is_one_word(item))
                .take(MOST_OFFERED)
                .map(str::to_owned),
        );
    }
    // The harness's own words for a refusal have this one.
    values.retain(|value| value != "isError");
    values.into_iter().map(Json::from).collect()
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', '\'', '"', '`', '\\'])
}

pub fn offered_numbers(text: &str) -> Vec<Json> {
    NUMBER
        .find_iter(text)
        .filter_map(|number| json::parse(number.as_str()).ok())
        .collect()
}

/// `xlsx` for "must be an Excel file (.xlsx)".
pub fn offered_extensions(text: &str) -> Vec<String> {
    EXTENSION
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn values_are_taken_from_lists_and_quotes() {
        assert_eq!(
            offered_values("Size must be one of: small, big or huge."),
            [json!("small"), json!("big"), json!("huge")]
        );
        assert_eq!(
            offered_values("The user's range, e.g. 'A1:B2'."),
            [json!("A1:B2")]
        );
        assert_eq!(
            offered_extensions("'a.txt' is no workbook (.xlsx, .xlsm)"),
            ["xlsx", "xlsm"]
        );
    }
}
