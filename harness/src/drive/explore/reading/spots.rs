//! The places in an answer that hold a value, so that the same place can be read in the next.

use super::ids::{as_word, is_scalar};
use super::result::Reading;
use crate::base::json::Json;
use crate::judge::roundtrip::marker;
use regex::Regex;
use std::sync::LazyLock;

const MOST_SPOTS: usize = 200;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w(?:[\w./-]*\w)?").expect("a valid pattern"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    /// A pointer into its first document.
    Member(String),
    /// In prose, the first value behind this word. Empty for one that no word precedes.
    Behind(String),
}

impl Spot {
    pub fn read(&self, reading: &Reading) -> Option<Json> {
        let found = all(reading).into_iter().find(|(spot, _)| spot == self);
        found.map(|(_, value)| value)
    }
}

/// In prose, only a word with a digit counts as a value.
pub fn all(reading: &Reading) -> Vec<(Spot, Json)> {
    let mut spots = Vec::new();
    if let Some(document) = reading.documents.first() {
        document.walk(&mut |at, value| {
            let is_one_word = is_scalar(value) && !as_word(value).contains(char::is_whitespace);
            if is_one_word && spots.len() < MOST_SPOTS {
                spots.push((Spot::Member(at.to_owned()), value.clone()));
            }
        });
        return spots;
    }
    let mut before = "";
    for word in WORD.find_iter(&reading.text).take(MOST_SPOTS) {
        let word = word.as_str();
        if marker::first_in(word) == Some(word) {
            continue;
        }
        if word.contains(char::is_numeric) {
            spots.push((Spot::Behind(before.to_owned()), word.into()));
        } else {
            before = word;
        }
    }
    spots
}
