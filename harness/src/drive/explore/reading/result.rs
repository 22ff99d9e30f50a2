//! A result of a tool, a resource or a prompt, read for its data.

use crate::base::json::Json;
use crate::drive::explore::meaning::words;
use crate::judge::roundtrip::{literal, marker};

/// Only the start of a longer text is parsed and searched for values.
const LONGEST_READ: usize = 1 << 20;
/// A page's list may be wrapped, as in `{"data": {"items": []}}`.
const DEEPEST_LIST: usize = 3;

#[derive(Default)]
pub struct Reading {
    /// Its text blocks, a line apart.
    pub text: String,
    /// Its structure, and then the JSON in its text.
    pub documents: Vec<Json>,
    /// Text and structure together, in lower case.
    searched: String,
}

impl Reading {
    pub fn of(result: &Json) -> Self {
        let structure = result.get("structuredContent");
        let mut reading = Self::default();
        reading.documents.extend(
            structure
                .filter(|structure| !only_wraps_text(structure))
                .cloned(),
        );
        for text in blocks(result).iter().filter_map(text_of) {
            let text = &text[..text.floor_char_boundary(LONGEST_READ)];
            let documents = literal::documents(text).into_iter();
            reading.documents.extend(documents.filter(has_members));
            reading.text += text;
            reading.text.push('\n');
        }
        reading.searched = reading.text.to_lowercase();
        reading.searched += &structure
            .map(Json::compact)
            .unwrap_or_default()
            .to_lowercase();
        reading
    }

    /// A marker counts wherever it stands. An id must be a word, since `T-10` is in `T-101`.
    pub fn mentions(&self, sign: &str) -> bool {
        match marker::first_in(sign) {
            Some(_) => self.searched.contains(sign),
            None => words::has_word(&self.searched, &sign.to_lowercase()),
        }
    }

    /// The innermost object that has the marker in one of its own strings.
    pub fn record_with(&self, marker: &str) -> Option<&Json> {
        let mut best = None;
        let mut best_rank = (0, 0);
        for document in &self.documents {
            document.walk(&mut |at, value| {
                let rank = (at.matches('/').count(), value.members().count());
                if rank > best_rank && holds(value, marker) {
                    best = Some(value);
                    best_rank = rank;
                }
            });
        }
        best
    }

    /// The piece of prose that is about the marker: its line, or its `{...}` on that line.
    pub fn line_with(&self, marker: &str) -> Option<&str> {
        let mut pieces = self.text.split(['\n', '}']);
        let marker = marker.to_lowercase();
        pieces.rfind(|piece| piece.to_lowercase().contains(&marker))
    }

    /// The items of a list: the longest array near the top, or one document for each text block.
    pub fn items(&self) -> Option<&[Json]> {
        let first = self.documents.first()?;
        let mut longest: Option<&[Json]> = None;
        first.walk(&mut |at, value| {
            let is_near_top = at.matches('/').count() < DEEPEST_LIST
                && !at.contains(|sign: char| sign.is_ascii_digit());
            if let Some(items) = value.as_array()
                && is_near_top
                && longest.is_none_or(|known| items.len() > known.len())
            {
                longest = Some(items);
            }
        });
        let is_one_record = first.get("id").is_some();
        if is_one_record {
            (self.documents.len() > 2).then_some(&self.documents)
        } else {
            longest
        }
    }
}

/// Whether one of the object's own strings, or a list of them, has the marker.
pub fn holds(object: &Json, marker: &str) -> bool {
    let marker = marker.to_lowercase();
    let has = |value: &Json| match value {
        Json::String(text) => text.to_lowercase().contains(&marker),
        _ => value.as_number().is_some() && value.compact() == marker,
    };
    object
        .members()
        .any(|(_, member)| has(member) || member.items().iter().any(has))
}

/// The blocks of a tool's result, a resource or a prompt.
pub fn blocks(result: &Json) -> &[Json] {
    let lists = ["content", "contents", "messages"].map(|key| result[key].as_array());
    lists.into_iter().flatten().next().unwrap_or_default()
}

fn text_of(block: &Json) -> Option<&str> {
    let places = [
        &block["text"],
        &block["resource"]["text"],
        &block["content"]["text"],
    ];
    places.into_iter().find_map(Json::as_str)
}

/// Some SDKs give a plain string as `{"result": "..."}`, which says no more than the text.
fn only_wraps_text(structure: &Json) -> bool {
    structure.members().count() == 1
        && ["result", "content"]
            .iter()
            .any(|key| structure[*key].as_str().is_some())
}

/// Unlike `[12]` or `[ ]` in a line of prose.
fn has_members(document: &Json) -> bool {
    document.as_object().is_some()
        || document
            .items()
            .iter()
            .any(|item| item.as_number().is_none())
}
