//! Plain values that no server has a reason to change, and that show where an argument comes back.
//!
//! `zb2c3dq` is one. To find the payload `a\b` in any answer, it is sent as `zb2c3dqa\bqb2c3dz`:
//! whatever comes back between those two words is its copy.

use crate::base::json::{Json, json};
use std::cell::Cell;
use std::rc::Rc;

/// With no vowels, and digits in between, a marker spells no word.
const LETTERS: &[u8] = b"bcdfghjkmnprstvw";
const DIGITS: &[u8] = b"23456789";
/// A marker that is a number is one of these. They are small, since a tool may multiply a few of
/// them to learn how much work to do.
pub(crate) const NUMBERS: [u8; 7] = [11, 13, 14, 17, 18, 19, 21];

/// How a payload is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    /// Between two markers. It can be found anywhere, but trimming and parsing do not touch it.
    Marked,
    /// As it is. It can be compared only where its place in the result is known.
    Bare,
}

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

    /// A marker of this class, for asking whether a schema would take one.
    pub fn sample_marker(self) -> Json {
        Markers::new(0).plain(self)
    }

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
    /// For asking whether a schema would take one. All markers have the same length and shape.
    pub fn sample() -> Self {
        Markers::new(0).next()
    }

    pub fn around(&self, payload: &str) -> String {
        format!("{}{payload}{}", self.open, self.close)
    }
}

/// Hands out markers that differ, so that a server which keeps earlier values confuses nothing.
/// Its clones share one supply.
#[derive(Clone)]
pub(crate) struct Markers {
    counter: Rc<Cell<usize>>,
}

impl Markers {
    pub fn new(seed: u64) -> Self {
        let start = fastrand::Rng::with_seed(seed).u32(..);
        Self {
            counter: Rc::new(Cell::new(start as usize)),
        }
    }

    pub fn next(&mut self) -> Marker {
        self.counter.update(|counter| counter + 1);
        let mut rest = self.counter.get();
        let mut tag = String::new();
        for alphabet in [LETTERS, DIGITS, LETTERS, DIGITS, LETTERS] {
            tag.push(char::from(alphabet[rest % alphabet.len()]));
            rest /= alphabet.len();
        }
        Marker {
            open: format!("z{tag}q"),
            close: format!("q{tag}z"),
        }
    }

    /// A marker that stands alone.
    pub fn plain(&mut self, class: Class) -> Json {
        let word = self.next().open;
        match class {
            Class::Text => word.into(),
            Class::Number => u64::from(NUMBERS[self.counter.get() % NUMBERS.len()]).into(),
            Class::Object => json!({ "marker": word }),
            Class::Array => json!([word]),
        }
    }
}

/// Where `word` starts in `text`, whatever its case, since a tool may change that.
pub(crate) fn occurrences(text: &str, word: &str) -> Vec<usize> {
    memchr::memmem::find_iter(text.to_ascii_lowercase().as_bytes(), word).collect()
}

/// From the first marker in `text` to the last, whichever run made them.
pub(crate) fn extent(text: &str) -> Option<std::ops::Range<usize>> {
    static ANY_MARKER: std::sync::LazyLock<Option<regex::Regex>> = std::sync::LazyLock::new(|| {
        let letter = format!("[{}]", String::from_utf8_lossy(LETTERS));
        let digit = format!("[{}]", String::from_utf8_lossy(DIGITS));
        let tag = format!("{letter}{digit}{letter}{digit}{letter}");
        regex::Regex::new(&format!("(?i-u)z{tag}q|q{tag}z")).ok()
    });
    let mut markers = ANY_MARKER.as_ref()?.find_iter(text);
    let first = markers.next()?;
    Some(first.start()..markers.last().unwrap_or(first).end())
}

/// The first opening marker in `text`.
pub(crate) fn first_in(text: &str) -> Option<&str> {
    let alphabets: [&[u8]; 7] = [b"z", LETTERS, DIGITS, LETTERS, DIGITS, LETTERS, b"q"];
    let is_marker = |window: &[u8]| {
        window
            .iter()
            .zip(alphabets)
            .all(|(byte, alphabet)| alphabet.contains(byte))
    };
    let start = text
        .as_bytes()
        .windows(alphabets.len())
        .position(is_marker)?;
    text.get(start..start + alphabets.len())
}
