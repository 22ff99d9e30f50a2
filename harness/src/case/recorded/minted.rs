//! Which values in a request may have been minted, and where in a result they came from.

use super::names::Words;
use super::pattern;
use super::place::{HeldValue, ResultPlace, key_of, scalars, spelling};
use crate::base::json::Json;
use crate::base::uri::uri_part;
use percent_encoding::percent_decode_str;

/// A longer string is content, and is not searched for ids.
const LONGEST_SEARCHED: usize = 4096;
/// A word of this length with a digit in it, such as `9f3a`, is seldom said twice by chance.
const SHORTEST_WITH_DIGIT: usize = 4;
const SHORTEST_WITHOUT_DIGIT: usize = 8;

/// A value that a request sends, or a word in one.
pub(super) struct SentValue {
    /// The string or number that it is, or is a word of.
    pub at: String,
    /// The nearest key above it.
    pub key: String,
    pub value: Json,
    pub is_word: bool,
}

/// Where a result holds a value.
pub(super) struct MintedAt {
    pub place: ResultPlace,
    /// Finds it in the text at `place`, if it is only a part of that.
    pub matches: Option<String>,
    /// Whether it is sent as a number and held as text, or the other way round.
    pub changes_type: bool,
}

/// The strings and numbers in `value`.
pub(super) fn leaves(value: &Json) -> Vec<SentValue> {
    let mut found = scalars(value);
    found.retain(|(_, leaf)| (1..=LONGEST_SEARCHED).contains(&spelling(leaf).len()));
    let sent = found.into_iter().map(|(at, leaf)| SentValue {
        key: key_of(&at),
        at,
        value: leaf.clone(),
        is_word: false,
    });
    sent.collect()
}

/// `noteid` counts too, at the price of `valid`.
fn may_name_an_id(key: &str) -> bool {
    let words = Words::of(key);
    words.names_an_id() || words.ends_in(&["uri"]) || key.ends_with("id")
}

fn is_unusual_word(text: &str) -> bool {
    text.len() >= SHORTEST_WITH_DIGIT && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether two equal values are likely to be the same thing, whatever their keys.
pub(super) fn is_unusual(value: &Json) -> bool {
    let text = spelling(value);
    is_unusual_word(text) || (text.len() >= SHORTEST_WITHOUT_DIGIT && !text.contains(' '))
}

impl SentValue {
    pub fn text(&self) -> &str {
        spelling(&self.value)
    }

    /// The words in it that may be ids, such as `9f3a` in `notes/9f3a`, or `7` in an address.
    pub fn words(&self) -> impl Iterator<Item = Self> {
        let text = self.value.as_str().unwrap_or_default();
        let is_address = self.key == "uri";
        pattern::pieces(text)
            .filter(move |word| *word != text)
            .filter(move |word| is_unusual_word(word) || (is_address && word.parse::<u8>().is_ok()))
            .map(|word| Self {
                at: self.at.clone(),
                key: self.key.clone(),
                value: word.into(),
                is_word: true,
            })
    }

    /// The segments of an address that are percent-encoded, each with what it stands for.
    pub fn decoded_parts(&self) -> Vec<(String, Self)> {
        let address = self.value.as_str().filter(|_| self.key == "uri");
        let segments = address.unwrap_or_default().split(['/', '?', '&', '=']);
        let decoded = segments.filter_map(|segment| {
            let plain = percent_decode_str(segment).decode_utf8().ok()?;
            let part = Self {
                at: self.at.clone(),
                key: self.key.clone(),
                value: plain.as_ref().into(),
                is_word: true,
            };
            (plain != segment && uri_part(&plain) == segment).then(|| (segment.to_owned(), part))
        });
        decoded.collect()
    }

    /// The same for two that stand for the same thing. `id: 1` and `limit: 1` do not.
    pub fn identity(&self) -> String {
        if is_unusual(&self.value) {
            self.value.compact()
        } else {
            self.with_key()
        }
    }

    pub fn with_key(&self) -> String {
        format!("{}={}", self.key, self.value.compact())
    }

    pub fn names_an_id(&self) -> bool {
        may_name_an_id(&self.key)
    }

    /// A member that equals it is preferred to a text that holds it.
    pub fn origin_in(&self, result: &[HeldValue]) -> Option<MintedAt> {
        self.member_in(result).or_else(|| self.text_in(result))
    }

    fn member_in(&self, result: &[HeldValue]) -> Option<MintedAt> {
        let equal = result
            .iter()
            .filter(|held| spelling(&held.value) == self.text());
        let likely =
            equal.filter(|held| is_unusual(&self.value) || may_name_an_id(&held.place.key()));
        let held = likely.min_by_key(|held| held.value != self.value)?;
        Some(MintedAt {
            place: held.place.clone(),
            matches: None,
            changes_type: !self.is_word && held.value != self.value,
        })
    }

    /// As `task: 3` is in "Added task #3".
    fn is_named_in(&self, text: &str) -> bool {
        pattern::positions(self.text(), text)
            .next()
            .is_some_and(|start| {
                let before = text[..start].trim_end_matches([' ', '#', ':']);
                let last_word = before.rsplit(' ').next().unwrap_or_default();
                !self.key.is_empty() && last_word.eq_ignore_ascii_case(&self.key)
            })
    }

    fn text_in(&self, result: &[HeldValue]) -> Option<MintedAt> {
        let is_unusual = is_unusual(&self.value);
        // JSON text as a whole comes last. All that is left in it are its keys.
        let plain = result.iter().filter(|held| !held.is_json_text);
        let whole = result.iter().filter(|held| held.is_json_text && is_unusual);
        let is_likely = is_unusual || self.names_an_id();
        let mut texts = plain
            .chain(whole)
            .filter(|held| is_likely || self.is_named_in(spelling(&held.value)));
        texts.find_map(|held| {
            Some(MintedAt {
                matches: Some(pattern::finding(self.text(), held.value.as_str()?)?),
                place: held.place.clone(),
                changes_type: self.value.as_number().is_some(),
            })
        })
    }
}
