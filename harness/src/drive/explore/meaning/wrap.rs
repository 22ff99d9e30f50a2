//! Strings whose schema refuses a marker alone, and takes one inside a valid value.
//!
//! Under `"pattern": "\\.txt$"`, `zb2c3dq` is refused. Put into the valid `a.txt`, it gives
//! `zb2c3dqa.txt`, which is not.

use super::arguments::accepts;
use crate::base::json::Json;
use crate::schema::Validator;

/// Besides the end, text is tried before this many of the first characters.
const MOST_CUTS: usize = 24;
/// A string that takes none of these takes no free text.
const TEXT_SAMPLES: [&str; 5] = ["zq", "ZQ", "\\", "\"", "é"];

/// `text` put into the valid string at `at`, so that it stays valid. It goes beside the characters
/// that are there or, if the length must stay, in place of some.
pub fn fit(validator: &Validator, arguments: &Json, at: &str, text: &str) -> Option<Json> {
    let present = arguments.pointer(at)?.as_str()?;
    let mut cuts = vec![present.len()];
    cuts.extend(present.char_indices().map(|(cut, _)| cut).take(MOST_CUTS));
    for replaced in [0, text.chars().count()] {
        for &cut in &cuts {
            let (head, tail) = present.split_at(cut);
            let tail: String = tail.chars().skip(replaced).collect();
            let candidate = Json::from(format!("{head}{text}{tail}"));
            if accepts(validator, arguments, at, &candidate) {
                return Some(candidate);
            }
        }
    }
    None
}

/// As [`fit`]. An address is left alone: with a marker it could name another host.
pub fn fit_unless_address(
    validator: &Validator,
    arguments: &Json,
    at: &str,
    text: &str,
) -> Option<String> {
    if arguments.pointer(at)?.as_str()?.contains("://") {
        return None;
    }
    fit(validator, arguments, at, text)?
        .as_str()
        .map(str::to_owned)
}

/// Whether the string at `at` takes text of some sort, unlike a fixed choice, a date or digits.
pub fn takes_text(validator: &Validator, arguments: &Json, at: &str) -> bool {
    TEXT_SAMPLES
        .iter()
        .any(|text| fit(validator, arguments, at, text).is_some())
}
