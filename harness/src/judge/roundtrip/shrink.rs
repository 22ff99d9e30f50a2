//! Shorter payloads to try in place of one that failed.

use super::diagnose;
use crate::base::json::Json;

/// What "shortest" compares.
pub(crate) fn size(value: &Json) -> usize {
    value
        .as_str()
        .map_or_else(|| value.compact().len(), |text| text.chars().count())
}

/// Smaller values, the likeliest first. None is an empty string, which is a payload of its own.
pub(crate) fn candidates(sent: &Json, received: Option<&Json>) -> Vec<Json> {
    const MOST: usize = 16;
    match sent {
        Json::String(text) => {
            let guesses = received
                .and_then(Json::as_str)
                .map(|received| guesses(text, received))
                .unwrap_or_default();
            let shorter =
                |candidate: &String| !candidate.is_empty() && candidate.len() < text.len();
            guesses
                .into_iter()
                .chain(without_chunks(text))
                .filter(shorter)
                .take(MOST)
                .map(Json::from)
                .collect()
        }
        Json::Array(items) => (0..items.len().min(MOST))
            .map(|dropped| {
                items
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| *index != dropped)
                    .map(|(_, item)| item)
                    .collect()
            })
            .collect(),
        Json::Object(members) => (members.keys().take(MOST))
            .map(|dropped| {
                let mut smaller = sent.clone();
                smaller.remove(dropped);
                smaller
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The characters at the first difference, and then all up to it, which is what a cut needs.
fn guesses(sent: &str, received: &str) -> Vec<String> {
    let same = sent.floor_char_boundary(
        diagnose::common_prefix(sent, received).min(sent.len().saturating_sub(1)),
    );
    // An escape differs only after its backslash.
    let start = sent[..same].trim_end_matches('\\').len();
    let from_start = |length: usize| sent[start..].chars().take(length).collect();
    vec![
        from_start(1),
        from_start(2),
        sent[..sent.ceil_char_boundary(same + 1)].to_owned(),
    ]
}

/// `text` without each half, then each quarter, down to single characters.
fn without_chunks(text: &str) -> impl Iterator<Item = String> {
    let characters: Vec<char> = text.chars().collect();
    let length = characters.len();
    let chunks = std::iter::successors(Some(length.div_ceil(2).max(1)), |chunk| {
        (*chunk > 1).then(|| chunk.div_ceil(2))
    });
    let gaps = chunks.flat_map(move |chunk| {
        (0..length)
            .step_by(chunk)
            .map(move |start| (start, length.min(start + chunk)))
    });
    gaps.map(move |(start, end)| {
        characters[..start]
            .iter()
            .chain(&characters[end..])
            .collect()
    })
}
