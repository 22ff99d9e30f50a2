//! The fields that a result shows of one thing, whether as JSON or as `Label: value` in prose.

use super::result::Reading;
use crate::base::json::{self, Json};
use crate::drive::explore::meaning::words;
use regex::Regex;
use std::sync::LazyLock;

/// `size=3`, or `Due date: 2031-03-04` up to the next separator.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"([A-Za-z_]+)=([^\s|,;)\]]*)|([A-Za-z][A-Za-z_]*(?: [A-Za-z]+)?)\**:\** ([^\n|,;()\[\]]*)",
    )
    .expect("a valid pattern")
});

/// How much of a result is about the thing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// As in a list.
    BesideItsMarker,
}

/// None if the thing, which has these markers, is not there.
pub fn of(reading: &Reading, markers: &[&str], extent: Extent) -> Option<Json> {
    // A marker may be in a part of the thing, such as its address. The whole has the most.
    let records = markers
        .iter()
        .filter_map(|marker| reading.record_with(marker));
    let record = records.rev().max_by_key(|record| {
        let text = record.compact();
        markers
            .iter()
            .filter(|marker| text.contains(**marker))
            .count()
    });
    let whole = reading
        .documents
        .first()
        .filter(|_| extent == Extent::Whole);
    match record.or(whole) {
        Some(record) => Some(record.clone()),
        None => prose(reading, markers, extent).map(labelled),
    }
}

/// The words about the thing.
pub fn prose<'a>(reading: &'a Reading, markers: &[&str], extent: Extent) -> Option<&'a str> {
    match extent {
        Extent::Whole => Some(&reading.text),
        Extent::BesideItsMarker => markers.iter().find_map(|marker| reading.line_with(marker)),
    }
}

/// The member that has this key, however it is spelt. It may be in an object inside the record.
pub fn member<'a>(record: &'a Json, key: &str) -> Option<(&'a String, &'a Json)> {
    let own = record.members().find(|(name, _)| words::key(name) == key);
    own.or_else(|| {
        // An object with an id is another thing.
        let parts = record
            .members()
            .filter(|(_, part)| part.get("id").is_none());
        let mut inner = parts.flat_map(|(_, part)| part.members());
        inner.find(|(name, _)| words::key(name) == key)
    })
}

fn labelled(prose: &str) -> Json {
    let mut fields = Json::object();
    for found in LABELLED.captures_iter(prose) {
        let mut parts = found.iter().skip(1).flatten();
        if let (Some(label), Some(value)) = (parts.next(), parts.next())
            && fields.get(label.as_str()).is_none()
        {
            fields.set(label.as_str(), typed(value.as_str().trim()));
        }
    }
    fields
}

fn typed(word: &str) -> Json {
    match word.to_lowercase().as_str() {
        "yes" | "true" => true.into(),
        "no" | "false" => false.into(),
        _ => json::parse(word)
            .ok()
            .filter(|value| value.as_number().is_some())
            .unwrap_or_else(|| word.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn labels_in_prose_are_fields() {
        let text =
            "Note 7\n**Due date:** 2031-03-04T14:30\nPinned: yes | Stars: 0 (size=2.50)\nStars: 9";
        let fields =
            json!({"Due date": "2031-03-04T14:30", "Pinned": true, "Stars": 0, "size": 2.5});
        assert_eq!(labelled(text), fields);
    }
}
