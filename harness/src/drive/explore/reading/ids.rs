//! The id that a server gave to what a call made.
//!
//! It must be sure: a wrong one would send later calls to a thing of the user's. So the id of the
//! `project` in a new task's record is not taken, and prose with two candidates gives none.

use super::result::{Reading, holds};
use crate::base::json::Json;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::words;
use crate::judge::roundtrip::marker;
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

const TOKEN: &str = r"[A-Za-z0-9](?:[\w-]*[A-Za-z0-9])?";
/// A shorter id, or one of digits alone, may well belong to things of several kinds.
const SHORTEST_DISTINCT: usize = 3;
const SHORTEST_RARE_NUMBER: usize = 5;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("#?{TOKEN}")).expect("a valid pattern"));
static DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\d{4}-\d\d").expect("a valid pattern"));

/// What is known of a thing before its id is.
pub struct Sought<'a> {
    pub noun: &'a str,
    pub markers: &'a [String],
    /// Of the things that it was made in.
    pub parent_markers: &'a [String],
    /// What the call sent, as text.
    pub sent: &'a [String],
    /// Those of them that this run made up.
    pub own_texts: &'a [String],
    /// Keys that hold an id although their words do not say so.
    pub id_keys: &'a HashSet<String>,
}

/// An id under the last word of its key, such as `id` or `slug`.
pub type KeyedId = (String, Json);

impl Sought<'_> {
    /// In the result of the call that made it.
    pub fn in_answer(&self, reading: &Reading) -> Vec<KeyedId> {
        if let Some(record) = self.record(reading) {
            let ids = self.in_record(record);
            if !ids.is_empty() {
                return ids;
            }
        }
        match reading.documents.first() {
            Some(document) => self.in_unmarked(document),
            None => self.in_prose(&reading.text),
        }
    }

    /// In a list, where only what stands beside its marker counts.
    pub fn in_list(&self, reading: &Reading) -> Vec<KeyedId> {
        if let Some(record) = self.record(reading) {
            return self.in_record(record);
        }
        let line = self
            .markers
            .iter()
            .find_map(|marker| reading.line_with(marker));
        line.map(|line| self.in_prose(line)).unwrap_or_default()
    }

    /// The longest word with its marker in it, as the server made it from a title.
    pub fn slug(&self, text: &str) -> Option<KeyedId> {
        let words = text.split(|sign: char| !sign.is_alphanumeric() && sign != '-' && sign != '_');
        let slugs = words.filter(|word| {
            self.markers
                .first()
                .is_some_and(|marker| word.starts_with(marker))
        });
        let is_lower = |word: &&str| !word.contains(char::is_uppercase);
        Some((
            "slug".to_owned(),
            slugs.filter(is_lower).max_by_key(|word| word.len())?.into(),
        ))
    }

    /// The only value in an answer such as `{"result": 12, "error": null}`, or a bare `12`.
    pub fn lone_value(&self, reading: &Reading) -> Option<KeyedId> {
        let value = match reading.documents.first() {
            Some(document) => {
                let mut values = document.members().filter(|(_, value)| is_scalar(value));
                values.next().filter(|_| values.next().is_none())?.1.clone()
            }
            None => reading.text.trim().into(),
        };
        let word = as_word(&value);
        let is_an_id = word.contains(char::is_numeric) && !word.contains(char::is_whitespace);
        (is_an_id && !self.was_sent(&value)).then(|| ("id".to_owned(), value))
    }

    fn record<'r>(&self, reading: &'r Reading) -> Option<&'r Json> {
        self.markers
            .iter()
            .find_map(|marker| reading.record_with(marker))
    }

    fn in_record(&self, record: &Json) -> Vec<KeyedId> {
        let is_parent = self
            .parent_markers
            .iter()
            .any(|marker| holds(record, marker));
        let mut ids = Vec::new();
        for (key, value) in record.members().filter(|(_, value)| is_scalar(value)) {
            let key = if self.id_keys.contains(&words::key(key)) {
                "id"
            } else {
                key
            };
            let words = words::singulars(key);
            let Some((last, nouns)) = words.split_last() else {
                continue;
            };
            let is_id = HINTS.words.id.has(last) || HINTS.words.serial.has(last) || last == "uri";
            let is_own = match nouns.last() {
                Some(noun) => {
                    noun == self.noun || noun == "new" || noun == "inserted" || noun == "created"
                }
                None => !(is_parent && self.was_sent(value)),
            };
            // A slug or a path that was made from a marker is this run's under any key.
            let is_derived =
                !self.was_sent(value) && self.has_marker(value) && HINTS.words.path.has(last);
            if (is_id && is_own) || is_derived {
                ids.push((last.clone(), value.clone()));
            }
        }
        ids
    }

    /// An answer such as `{"ok": true, "task": {"id": 7}}`.
    fn in_unmarked(&self, document: &Json) -> Vec<KeyedId> {
        for record in self.unwrapped(document) {
            let mut ids = self.in_record(record);
            let names_its_noun = record
                .members()
                .any(|(key, _)| words::singulars(key).iter().any(|word| word == self.noun));
            ids.retain(|(_, id)| {
                names_its_noun || !self.was_sent(id) || self.names_parent_apart(record)
            });
            if !ids.is_empty() {
                return ids;
            }
        }
        self.sole_new_id(document).into_iter().collect()
    }

    /// The document, and what it wraps, as in `{"data": {"task": {}}}`.
    fn unwrapped<'d>(&self, document: &'d Json) -> Vec<&'d Json> {
        let is_wrapper = |key: &str| {
            let key = words::key(key);
            key.replace(' ', "") == self.noun
                || key.split(' ').any(|word| word == self.noun)
                || ["result", "data", "created"].contains(&key.as_str())
        };
        let mut records = vec![document];
        let mut next = 0;
        while let Some(&record) = records.get(next) {
            let wrapped = record.members().filter(|(key, _)| is_wrapper(key));
            records.extend(wrapped.map(|(_, inner)| inner));
            next += 1;
        }
        records
    }

    /// In `{"id": 1, "task_id": 1}` the first is not the task's, although it was sent too.
    fn names_parent_apart(&self, record: &Json) -> bool {
        record
            .members()
            .filter(|(_, value)| self.was_sent(value))
            .count()
            > 1
    }

    /// `start_export` may answer with a `job_id`.
    fn sole_new_id(&self, document: &Json) -> Option<KeyedId> {
        let mut ids = document.members().filter(|(key, value)| {
            words::split(key)
                .last()
                .is_some_and(|last| HINTS.words.id.has(last))
                && is_distinct(value)
                && !self.was_sent(value)
        });
        let (key, id) = ids.next()?;
        ids.next().is_none().then(|| (words::key(key), id.clone()))
    }

    fn in_prose(&self, text: &str) -> Vec<KeyedId> {
        let text = self.without_own_texts(text);
        let mut ranked = labelled_words(&text, self.noun);
        ranked.retain(|(label, word)| {
            let is_marker = self
                .markers
                .iter()
                .chain(self.parent_markers)
                .any(|marker| marker.eq_ignore_ascii_case(word));
            let is_parent = self.sent.iter().any(|sent| sent == word) && *label != Label::OwnNoun;
            !is_marker && !is_parent
        });
        let Some(best) = ranked.iter().map(|(label, _)| *label).min() else {
            return Vec::new();
        };
        let mut words: Vec<&str> = ranked
            .iter()
            .filter(|(label, _)| *label == best)
            .map(|(_, word)| *word)
            .collect();
        words.dedup();
        match words[..] {
            [only] => vec![("id".to_owned(), only.into())],
            _ => Vec::new(),
        }
    }

    /// A payload may hold something that looks like an id.
    fn without_own_texts(&self, text: &str) -> String {
        let mut rest = text.to_owned();
        for own in self
            .own_texts
            .iter()
            .filter(|own| !own.trim().is_empty() && !self.markers.contains(own))
        {
            let Some(open) = marker::first_in(own) else {
                let is_own = |found: &regex::Captures<'_>| words::has_word(own, &found[0]);
                let blanked = WORD.replace_all(&rest, |found: &regex::Captures<'_>| {
                    if is_own(found) && found[0].contains(char::is_numeric) {
                        String::new()
                    } else {
                        found[0].to_owned()
                    }
                });
                rest = blanked.into_owned();
                continue;
            };
            // Its copy may differ from it, so all between its markers goes.
            let close = format!("q{}z", open.trim_start_matches('z').trim_end_matches('q'));
            while let Some(start) = rest.find(open).filter(|_| own.contains(&close)) {
                let end = rest[start..]
                    .find(&close)
                    .map_or(rest.len(), |end| start + end + close.len());
                rest.replace_range(start..end, " ");
            }
        }
        rest
    }

    fn was_sent(&self, value: &Json) -> bool {
        self.sent.contains(&as_word(value))
    }

    fn has_marker(&self, value: &Json) -> bool {
        self.markers
            .iter()
            .any(|marker| as_word(value).contains(marker))
    }
}

/// What makes a word of prose an id, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// `note 7`, `note #7` or `note id: 7`, where a note is sought.
    OwnNoun,
    /// `id: 7`.
    Id,
    /// `#7`, or `[7]` at the start of a line.
    Sign,
    /// Nothing but its look, as with `n_7` or a UUID.
    Look,
}

/// The words of `text` that may be ids.
pub fn labelled_words<'a>(text: &'a str, noun: &str) -> Vec<(Label, &'a str)> {
    let mut found = Vec::new();
    let mut before: Vec<String> = Vec::new();
    for place in WORD.find_iter(text) {
        let word = place.as_str().trim_start_matches('#');
        let is_signed = place.as_str().starts_with('#') || opens_a_row(&text[..place.start()]);
        let is_clock = text[place.end()..].starts_with(':')
            && text[place.end() + 1..].starts_with(|sign: char| sign.is_ascii_digit());
        if word.contains(|sign: char| sign.is_ascii_digit()) && !DATE.is_match(word) && !is_clock {
            found.extend(label(&before, noun, word, is_signed).map(|label| (label, word)));
        }
        before.extend(words::singulars(word));
        // A label has two words at most.
        before.drain(..before.len().saturating_sub(2));
    }
    found
}

/// Whether the last line of `text` is like `- [`.
fn opens_a_row(text: &str) -> bool {
    text.strip_suffix('[')
        .map(|rest| rest.trim_end_matches(['-', '*', ' ']))
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('\n'))
}

/// `before` holds the words before it.
fn label(before: &[String], noun: &str, word: &str, is_signed: bool) -> Option<Label> {
    let lists = &HINTS.words;
    match before {
        [.., owner, last] if owner == noun && (lists.id.has(last) || lists.serial.has(last)) => {
            Some(Label::OwnNoun)
        }
        [.., last] if last == noun => Some(Label::OwnNoun),
        [.., last] if lists.id.has(last) => Some(Label::Id),
        _ if is_signed => Some(Label::Sign),
        _ => is_distinct(&word.into()).then_some(Label::Look),
    }
}

/// Whether no thing of another kind is likely to have the same id.
pub fn is_distinct(id: &Json) -> bool {
    id.as_str().is_some_and(|id| {
        id.len() >= SHORTEST_DISTINCT
            && id.contains(char::is_alphabetic)
            && id.contains(|sign: char| sign.is_ascii_digit())
    })
}

/// Whether it is unlikely to stand in a result by chance, as a count or a price may.
pub fn is_unmistakable(id: &Json) -> bool {
    let word = as_word(id);
    is_distinct(id) || word.len() >= SHORTEST_RARE_NUMBER && word.chars().all(char::is_numeric)
}

pub fn is_scalar(value: &Json) -> bool {
    value.as_number().is_some() || value.as_str().is_some_and(|text| !text.is_empty())
}

pub fn as_word(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.compact(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::roundtrip::samples::text;

    fn id_in(answer: &str) -> Option<String> {
        let sought = Sought {
            noun: "comment",
            id_keys: &HashSet::new(),
            markers: &["zb2c3dq".to_owned()],
            parent_markers: &["zc2c3dq".to_owned()],
            own_texts: &answer
                .contains("qb2c3dz")
                .then(|| "zb2c3dq id 9 qb2c3dz".to_owned())
                .into_iter()
                .collect::<Vec<_>>(),
            sent: &["7".to_owned(), "zb2c3dq".to_owned()],
        };
        let ids = sought.in_answer(&Reading::of(&text(answer)));
        ids.first().map(|(_, id)| as_word(id))
    }

    #[test]
    fn the_new_things_id_is_found_in_json_and_in_prose() {
        for answer in [
            r#"{"task_id": 7, "author": {"id": 1}, "id": 12, "text": "zb2c3dq"}"#,
            r#"{"id": 7, "comments": [{"id": 1, "text": "a"}, {"id": 12, "text": "zb2c3dq"}]}"#,
            r#"{"ok": true, "commentId": 12, "userId": 1}"#,
            r#"{"taskComment": {"id": 12, "text": "no"}}"#,
            "Added comment 12 to task #7",
            "Saved 'zb2c3dq' on 2031-03-04 at 14:30 (ID: 12). There are 3 now.",
            "#12 zb2c3dq",
            "Saved zb2c3dq ID 9 qb2c3dz as #12",
        ] {
            assert_eq!(id_in(answer).as_deref(), Some("12"), "{answer}");
        }
    }

    #[test]
    fn no_id_is_taken_that_may_be_anothers() {
        for answer in [
            r#"{"id": 7, "title": "zc2c3dq", "comments": ["zb2c3dq"]}"#,
            r#"{"ok": true, "user_id": 1}"#,
            "Added to #7, which has 3 comments",
            "See #3 and #4",
        ] {
            assert_eq!(id_in(answer), None, "{answer}");
        }
    }
}
