//! Which values in a request may have been minted, and where in a result they came from.

use super::pattern;
use crate::base::json::{Json, pointer};

/// A longer string is content, and is not searched for ids.
const LONGEST_SEARCHED: usize = 4096;
/// A word of this length with a digit in it, such as `9f3a`, is seldom said twice by chance.
const SHORTEST_WITH_DIGIT: usize = 4;
const SHORTEST_WITHOUT_DIGIT: usize = 8;
/// Keys such as `id`, `note_id` and `nextCursor`.
const ID_KEY_ENDINGS: [&str; 9] = [
    "id", "ids", "token", "cursor", "handle", "key", "ref", "uri", "slug",
];

/// A value that a request sends, or a word in one.
pub(super) struct SentValue {
    /// The string or number that it is, or is a word of.
    pub at: String,
    /// The nearest key above it.
    pub key: String,
    pub value: Json,
}

/// Where a result holds a value.
pub(super) struct MintedAt {
    pub at: String,
    /// Finds it in the text at `at`, if it is only a part of that.
    pub matches: Option<String>,
}

/// The strings and numbers in `value`.
pub(super) fn leaves(value: &Json) -> Vec<SentValue> {
    let mut found = Vec::new();
    value.walk(&mut |at, leaf| {
        let is_wanted = match leaf {
            Json::String(text) => (1..=LONGEST_SEARCHED).contains(&text.len()),
            other => other.as_number().is_some(),
        };
        if is_wanted {
            found.push(SentValue {
                at: at.to_owned(),
                key: key_of(at),
                value: leaf.clone(),
            });
        }
    });
    found
}

/// The last token that is no index: `ids` for `/ids/0`.
fn key_of(at: &str) -> String {
    let key = pointer::tokens(at).rfind(|token| token.parse::<usize>().is_err());
    key.unwrap_or_default().into_owned()
}

fn names_an_id(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ID_KEY_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

fn is_unusual_word(text: &str) -> bool {
    text.len() >= SHORTEST_WITH_DIGIT && text.bytes().any(|byte| byte.is_ascii_digit())
}

impl SentValue {
    /// The words in it that may be ids, such as `9f3a` in `notes/9f3a`.
    pub fn words(&self) -> impl Iterator<Item = Self> {
        let text = self.value.as_str().unwrap_or_default();
        pattern::pieces(text)
            .filter(move |word| *word != text && is_unusual_word(word))
            .map(|word| Self {
                at: self.at.clone(),
                key: self.key.clone(),
                value: word.into(),
            })
    }

    /// The same for two that stand for the same thing. `id: 1` and `limit: 1` do not.
    pub fn identity(&self) -> String {
        if self.is_unusual() {
            self.value.compact()
        } else {
            self.with_key()
        }
    }

    pub fn with_key(&self) -> String {
        format!("{}={}", self.key, self.value.compact())
    }

    fn is_unusual(&self) -> bool {
        match self.value.as_str() {
            Some(text) => {
                is_unusual_word(text)
                    || (text.len() >= SHORTEST_WITHOUT_DIGIT && !text.contains(' '))
            }
            None => is_unusual_word(&self.value.compact()),
        }
    }

    /// A member that equals it is preferred to a text that holds it.
    pub fn origin_in(&self, result: &Json) -> Option<MintedAt> {
        let is_unusual = self.is_unusual();
        let mut member = None;
        let mut in_text = None;
        result.walk(&mut |at, held| {
            if member.is_some() {
                return;
            }
            if *held == self.value && (is_unusual || names_an_id(&key_of(at))) {
                member = Some(MintedAt {
                    at: at.to_owned(),
                    matches: None,
                });
            } else if in_text.is_none()
                && (is_unusual || names_an_id(&self.key))
                // A capture from a text is a string, so it cannot stand for a number.
                && let (Some(value), Some(text)) = (self.value.as_str(), held.as_str())
                && let Some(pattern) = pattern::finding(value, text)
            {
                in_text = Some(MintedAt {
                    at: at.to_owned(),
                    matches: Some(pattern),
                });
            }
        });
        member.or(in_text)
    }
}
