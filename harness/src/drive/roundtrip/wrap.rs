//! Strings whose schema refuses a marker alone, and takes one inside a valid value.

use super::slots;
use crate::base::json::Json;
use crate::judge::roundtrip::marker::Markers;
use crate::schema::Validator;

/// Besides the end, a value is tried at this many of the first characters.
const MOST_CUTS: usize = 24;

/// `text` put into the valid string at `at`, beside its characters or in place of some, so that it stays valid.
pub(super) fn fit(validator: &Validator, arguments: &Json, at: &str, text: &str) -> Option<Json> {
    let present = arguments.pointer(at)?.as_str()?;
    let cuts = || {
        [present.len()]
            .into_iter()
            .chain(present.char_indices().map(|(cut, _)| cut).take(MOST_CUTS))
    };
    let spliced = |cut: usize, dropped: usize| {
        let rest: String = present[cut..].chars().skip(dropped).collect();
        Json::from(format!("{}{text}{rest}", &present[..cut]))
    };
    let mut candidates = cuts()
        .map(|cut| spliced(cut, 0))
        .chain(cuts().map(|cut| spliced(cut, text.chars().count())));
    candidates.find(|value| slots::accepts(validator, arguments, at, value))
}

/// Whether markers fit into the string at `at`. An address is left alone: with a marker it could name another host.
pub(super) fn has_room(validator: &Validator, arguments: &Json, at: &str) -> bool {
    let marker = Markers::new(0).next();
    arguments
        .pointer(at)
        .and_then(Json::as_str)
        .is_some_and(|present| !present.contains("://"))
        && [&marker.open, &marker.around("a")]
            .iter()
            .all(|text| fit(validator, arguments, at, text).is_some())
}

/// Whether the string at `at` takes text of some sort, unlike a fixed choice, a date or an id in digits.
pub(super) fn takes_text(validator: &Validator, arguments: &Json, at: &str) -> bool {
    ["zq", "ZQ", "\\", "\"", "é"]
        .iter()
        .any(|text| fit(validator, arguments, at, text).is_some())
}
