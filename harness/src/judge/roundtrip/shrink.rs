//! Shorter payloads to try in place of one that failed.

use super::diagnose;
use crate::base::json::Json;
use std::iter::successors;
use std::ops::Range;

const MOST_CANDIDATES: usize = 16;

/// What "shortest" compares.
pub(crate) fn size(value: &Json) -> usize {
    value
        .as_str()
        .map_or_else(|| value.compact().len(), |text| text.chars().count())
}

/// Smaller values, the likeliest first. The empty string is left out: it is a payload of its own.
pub(crate) fn candidates(sent: &Json, received: Option<&Json>) -> Vec<Json> {
    match sent {
        Json::String(text) => shorter_strings(text, received.and_then(Json::as_str)),
        Json::Array(items) => (0..items.len())
            .take(MOST_CANDIDATES)
            .map(|index| without_item(items, index))
            .collect(),
        Json::Object(members) => members
            .keys()
            .take(MOST_CANDIDATES)
            .map(|key| without_member(sent, key))
            .collect(),
        _ => Vec::new(),
    }
}

fn without_item(items: &[Json], index: usize) -> Json {
    items[..index].iter().chain(&items[index + 1..]).collect()
}

fn without_member(object: &Json, key: &str) -> Json {
    let mut smaller = object.clone();
    smaller.remove(key);
    smaller
}

fn shorter_strings(sent: &str, received: Option<&str>) -> Vec<Json> {
    let guesses = match received {
        Some(received) => guesses(sent, received),
        None => Vec::new(),
    };
    guesses
        .into_iter()
        .chain(without_chunks(sent))
        .filter(|candidate| !candidate.is_empty() && candidate.len() < sent.len())
        .take(MOST_CANDIDATES)
        .map(Json::from)
        .collect()
}

/// The one or two characters at the first difference, which show a change such as `é` to `?`. Then
/// everything up to that difference, which shows a limit on length.
fn guesses(sent: &str, received: &str) -> Vec<String> {
    let last_byte = sent.len().saturating_sub(1);
    let same = diagnose::common_prefix(sent, received).min(last_byte);
    let same = sent.floor_char_boundary(same);
    // An escape differs only after its backslash.
    let start = sent[..same].trim_end_matches('\\').len();
    let from_difference = &sent[start..];
    let through_difference = &sent[..sent.ceil_char_boundary(same + 1)];
    vec![
        from_difference.chars().take(1).collect(),
        from_difference.chars().take(2).collect(),
        through_difference.to_owned(),
    ]
}

/// `text` without each half, then each quarter, down to single characters.
fn without_chunks(text: &str) -> impl Iterator<Item = String> {
    let characters: Vec<char> = text.chars().collect();
    chunks(characters.len()).map(move |chunk| {
        let before = &characters[..chunk.start];
        let after = &characters[chunk.end..];
        before.iter().chain(after).collect()
    })
}

/// For a length of 4: `0..2`, `2..4`, `0..1`, `1..2`, `2..3` and `3..4`.
fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let half = length.div_ceil(2).max(1);
    let sizes = successors(Some(half), |size| (*size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| {
        let starts = (0..length).step_by(size);
        starts.map(move |start| start..length.min(start + size))
    })
}
