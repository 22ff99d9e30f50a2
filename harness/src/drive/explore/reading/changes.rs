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

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\b\d+(?:\.\d+)?\b").expect("a valid pattern"));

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
        let subject = shown.replace(|sign: char| sign.is_ascii_digit() || sign == '-', "");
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

    /// By how much the numbers under each subject have grown, where both have it just once.
    pub fn growth<'a>(&self, later: &'a Self) -> Vec<(&'a Fact, f64)> {
        let grown = later.beyond(self).filter_map(|fact| {
            let old = self.sole(&fact.subject)?;
            Some((later.sole(&fact.subject)?, fact.sum() - old.sum()))
        });
        grown.collect()
    }

    /// The only fact about this subject.
    pub fn sole(&self, subject: &str) -> Option<&Fact> {
        let mut about = self.0.iter().filter(|(fact, _)| fact.subject == subject);
        match (about.next(), about.next()) {
            (Some((fact, 1)), None) => Some(fact),
            _ => None,
        }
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

    /// Whether it says the same of another thing, whose ids and markers differ.
    pub fn is_like(&self, other: &Self) -> bool {
        plain_words(&self.shown).eq(plain_words(&other.shown))
    }

    /// Finds its last number that a like fact lacks, behind the word before it.
    pub fn pattern_of_its_change(&self, other: &Self) -> String {
        let numbers = NUMBER.find_iter(&self.shown);
        let own = numbers.filter(|number| !words::has_word(&other.shown, number.as_str()));
        own.last().map_or_else(String::new, |number| {
            let label = plain_words(&self.shown[..number.start()]).last();
            format!(
                r"{}.*\b{}\b",
                label.unwrap_or_default(),
                regex::escape(number.as_str().trim_start_matches('-'))
            )
        })
    }

    fn sum(&self) -> f64 {
        let numbers = NUMBER.find_iter(&self.shown);
        numbers
            .filter_map(|number| number.as_str().parse::<f64>().ok())
            .sum()
    }

    pub fn brief(&self) -> String {
        text::visible(&text::clip(&self.shown, 80))
    }
}

fn plain_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
    words.filter(|word| {
        !word.is_empty() && !word.contains(char::is_numeric) && marker::first_in(word).is_none()
    })
}

pub fn is_volatile(name: &str) -> bool {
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
