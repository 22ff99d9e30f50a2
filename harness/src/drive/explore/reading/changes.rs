//! What differs between two results of one reader, apart from times, versions and counters.

use super::result::Reading;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::drive::explore::meaning::arguments::last_name;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::words;
use crate::judge::roundtrip::marker;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}-\d\d-\d\d[T ][\d:.]+\S*|\d\d?:\d\d:\d\d[\d.]*|\b\d{10,}(?:\.\d+)?\b")
        .expect("a valid pattern")
});
/// A number with the word before it and the word after it.
static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([A-Za-z_]*)([\s:='\x22]*)\d+(\s?[A-Za-z]*)").expect("a valid pattern")
});

/// One value of a result, or one line of its prose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// What stays the same when it changes: its key, or its line without digits.
    pub subject: String,
    pub shown: String,
}

/// How often a result has each fact. Order does not count.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Facts(BTreeMap<Fact, usize>);

impl Facts {
    pub fn of(reading: &Reading) -> Self {
        let mut facts = Self::default();
        match reading.documents.first() {
            Some(document) => facts.add_document(document),
            None => reading.text.lines().for_each(|line| facts.add_line(line)),
        }
        facts
    }

    pub fn of_record(record: &Json) -> Self {
        let mut facts = Self::default();
        facts.add_document(record);
        facts
    }

    pub fn of_line(line: &str) -> Self {
        let mut facts = Self::default();
        facts.add_line(line);
        facts
    }

    fn add_document(&mut self, document: &Json) {
        document.walk(&mut |at, value| {
            let subject = last_name(at);
            let is_leaf = value.as_object().is_none() && value.as_array().is_none();
            let is_volatile = value.as_bool().is_none() && is_volatile(&subject);
            let is_in_a_history = HINTS
                .words
                .history
                .has_any(&words::split(pointer::parent(at).unwrap_or_default()));
            if is_leaf && !is_volatile && !is_in_a_history {
                let shown = format!("{subject}: {}", MOMENT.replace_all(&value.compact(), ""));
                *self.0.entry(Fact { subject, shown }).or_default() += 1;
            }
        });
    }

    fn add_line(&mut self, line: &str) {
        let timeless = MOMENT.replace_all(line.trim(), "");
        let shown = COUNTED.replace_all(&timeless, |found: &regex::Captures<'_>| {
            let is_counter = is_volatile(&found[1]) || is_volatile(&found[3]) || &found[1] == "v";
            if is_counter {
                String::new()
            } else {
                found[0].to_owned()
            }
        });
        let subject = shown.replace(|sign: char| sign.is_ascii_digit(), "");
        *self
            .0
            .entry(Fact {
                subject,
                shown: shown.into_owned(),
            })
            .or_default() += 1;
    }

    /// The facts that one has more often than the other, those of `later` first.
    pub fn changes<'a>(&'a self, later: &'a Self) -> Vec<&'a Fact> {
        later.beyond(self).chain(self.beyond(later)).collect()
    }

    fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Fact> {
        let more = self
            .0
            .iter()
            .filter(|(fact, count)| other.0.get(fact).is_none_or(|known| known < count));
        more.map(|(fact, _)| fact)
    }
}

impl Fact {
    /// Finds it in a text, in JSON or in prose. A marker alone does, since it may be in a list.
    pub fn pattern(&self) -> String {
        let words = self
            .shown
            .split(|sign: char| !sign.is_alphanumeric() && sign != '_')
            .filter(|word| !word.is_empty());
        let words: Vec<&str> = words.collect();
        match marker::first_in(&self.shown) {
            Some(marker) if words.len() <= 2 => marker.to_owned(),
            _ => words.join(r"\W+"),
        }
    }

    pub fn brief(&self) -> String {
        text::visible(&text::clip(&self.shown, 80))
    }
}

fn is_volatile(name: &str) -> bool {
    HINTS.words.volatile.has_any(&words::split(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::roundtrip::samples::text;

    fn differs(before: &str, after: &str) -> bool {
        let [before, after] = [before, after].map(|answer| Facts::of(&Reading::of(&text(answer))));
        !before.changes(&after).is_empty()
    }

    #[test]
    fn times_versions_counters_and_order_are_no_change() {
        assert!(!differs(
            r#"{"tags": ["a", "b"], "viewCount": 1}"#,
            r#"{"tags": ["b", "a"], "viewCount": 2}"#
        ));
        assert!(!differs(
            "a (version 1, 3 views) 10:00:01",
            "a (version 2, 4 views) 10:00:02"
        ));
        assert!(differs(r#"{"tags": ["a"]}"#, r#"{"tags": ["a", "a"]}"#));
        assert!(differs(r#"{"read": false}"#, r#"{"read": true}"#));
        assert!(differs("stock: 3", "stock: 2"));
    }
}
