//! Plain values that no server has a reason to change, and that show where an argument comes back.

use crate::base::json::{Json, json};

/// The sort of value that a parameter takes, and so the sort of marker that finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Text,
    Number,
    Object,
    Array,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Text, Self::Number, Self::Object, Self::Array];

    /// No null or boolean is distinctive, so those go where a text marker went.
    pub fn of(value: &Json) -> Self {
        match value {
            Json::Null | Json::Bool(_) | Json::String(_) => Self::Text,
            Json::Number(_) => Self::Number,
            Json::Object(_) => Self::Object,
            Json::Array(_) => Self::Array,
        }
    }
}

/// The words on each side of a payload. The letter next to the payload is `q`, which forms no
/// escape after a backslash and composes with no accent.
#[derive(Clone, Debug)]
pub(crate) struct Marker {
    pub open: String,
    pub close: String,
}

impl Marker {
    pub fn around(&self, payload: &str) -> String {
        format!("{}{payload}{}", self.open, self.close)
    }
}

/// Hands out markers that differ, so that a server which keeps earlier values confuses nothing.
pub(crate) struct Markers(u64);

impl Markers {
    pub fn new(seed: u64) -> Self {
        Self(u64::from(fastrand::Rng::with_seed(seed).u32(..)))
    }

    pub fn next(&mut self) -> Marker {
        const LETTERS: &[u8] = b"bcdfghjkmnprstvw";
        const DIGITS: &[u8] = b"23456789";
        self.0 += 1;
        let mut rest = self.0 as usize;
        let mut pick = |alphabet: &[u8]| {
            let character = char::from(alphabet[rest % alphabet.len()]);
            rest /= alphabet.len();
            character
        };
        let tag: String = [LETTERS, DIGITS, LETTERS, DIGITS, LETTERS]
            .map(&mut pick)
            .into_iter()
            .collect();
        Marker {
            open: format!("z{tag}q"),
            close: format!("q{tag}z"),
        }
    }

    /// A marker that stands alone. Numbers stay small, since one may say how much work to do.
    pub fn plain(&mut self, class: Class) -> Json {
        let word = self.next().open;
        match class {
            Class::Text => word.into(),
            Class::Number => (101 + 2 * (self.0 % 443)).into(),
            Class::Object => json!({ "marker": word }),
            Class::Array => json!([word]),
        }
    }
}

/// Where `word` starts in `text`, whatever its case, so that a tool which changes case is still followed.
pub(crate) fn occurrences(text: &str, word: &str) -> Vec<usize> {
    memchr::memmem::find_iter(text.to_ascii_lowercase().as_bytes(), word).collect()
}
