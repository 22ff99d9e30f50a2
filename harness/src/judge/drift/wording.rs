//! The phrases that messages about changes share.
//!
//! A *path* names a position in a value for people: `filters[].name`, or `labels.*` for the values
//! of a map. It is empty for the value as a whole.

use super::change::{Side, Verdict};
use crate::base::json::Json;
use crate::base::text;
use std::fmt;

/// The characters that are kept of a name or a path. Without it, the paths along a long chain of
/// references would take memory that grows with the square of its length.
const LONGEST_PATH: usize = 200;
const MOST_VALUES_SHOWN: usize = 3;

pub(super) fn code(name: &str) -> String {
    format!("`{}`", text::clip(name, LONGEST_PATH))
}

pub(super) fn member_path(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{}.{name}", text::clip(path, LONGEST_PATH))
    }
}

/// `path[2]` for one item of a tuple, and `path[]` for any item.
pub(super) fn item_path(path: &str, index: Option<usize>) -> String {
    let path = text::clip(path, LONGEST_PATH);
    match index {
        Some(index) => format!("{path}[{index}]"),
        None => format!("{path}[]"),
    }
}

/// What a sentence calls the value at `path`.
pub(super) fn subject(side: Side, path: &str) -> String {
    match (side, path) {
        (Side::Output, "") => "the result".to_owned(),
        (Side::Output, _) => format!("the result's {}", code(path)),
        (_, "") => "the input".to_owned(),
        _ => code(path),
    }
}

/// "changed from 5 to 50". A cosmetic change shows no values, since prose is too long to quote.
pub(super) fn transition(old: &[&Json], new: &[&Json], verdict: Verdict) -> String {
    if verdict != Verdict::Cosmetic {
        Transition::new(old, new).to_string()
    } else if old.is_empty() {
        "was added".to_owned()
    } else if new.is_empty() {
        "was removed".to_owned()
    } else {
        "changed".to_owned()
    }
}

/// The old and the new values of a keyword, as they are shown. Empty where there is none.
#[derive(PartialEq)]
pub(super) struct Transition {
    old: String,
    new: String,
}

impl Transition {
    pub fn new(old: &[&Json], new: &[&Json]) -> Self {
        Self {
            old: shown(old),
            new: shown(new),
        }
    }
}

fn shown(values: &[&Json]) -> String {
    text::list(values.iter().copied().map(text::brief), MOST_VALUES_SHOWN)
}

impl fmt::Display for Transition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { old, new } = self;
        if old.is_empty() {
            write!(formatter, "is now {new}")
        } else if new.is_empty() {
            write!(formatter, "was {old} and is gone")
        } else {
            write!(formatter, "changed from {old} to {new}")
        }
    }
}
