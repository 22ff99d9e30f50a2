//! Cutting a text into what stays, what a variable stands for, and what is left out.

use super::context::{Captured, ResultContext};
use crate::base::order::Order as _;
use crate::case::recorded::changing::{self, Change};
use crate::case::recorded::names::Words;
use crate::case::recorded::pattern::positions;
use crate::case::recorded::place::{ResultPlace, spelling};
use crate::case::template::escape;
use regex::Regex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[a-z]+\.[^}]*\}").unwrap());
static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?[0-9]+(?:[.:][0-9]+)*").unwrap());

#[derive(Clone)]
pub(super) enum Part {
    /// With each `${` escaped.
    Plain(String),
    Variable(String),
    /// A small number that may be a captured id, or may only equal one.
    Either(String, String),
    LeftOut(Change),
}

/// The parts of a text that are not plain, by where they start.
pub(super) struct Marks<'a> {
    /// Escaped, and with placeholders for its secrets.
    text: &'a str,
    parts: BTreeMap<usize, (usize, Part)>,
}

impl<'a> Marks<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            parts: BTreeMap::new(),
        }
    }

    /// Nothing is done if it overlaps a part that is marked already.
    fn add(&mut self, range: Range<usize>, part: Part) {
        let before = self.parts.range(..range.end).next_back();
        if !range.is_empty() && before.is_none_or(|(_, (end, _))| *end <= range.start) {
            self.parts.insert(range.start, (range.end, part));
        }
    }

    /// A secret that only the server knows is left out, so that the case runs without it.
    pub fn add_secrets(&mut self, is_the_clients: bool) {
        for found in PLACEHOLDER.find_iter(self.text) {
            let part = if is_the_clients {
                Part::Variable(found.as_str().to_owned())
            } else {
                Part::LeftOut(Change::Secret)
            };
            self.add(found.range(), part);
        }
    }

    pub fn add_variables(&mut self, place: &ResultPlace, context: &ResultContext<'_>) {
        for (known, template) in &context.known.templates {
            for (start, found) in self.text.match_indices(&escape(known)) {
                self.add(start..start + found.len(), Part::Variable(template.clone()));
            }
        }
        let mut captured: Vec<_> = context.captured.iter().collect();
        captured.retain(|captured| self.text.contains(spelling(captured.value)));
        // One may hold another, as an address holds an id.
        captured.order_by(|captured| std::cmp::Reverse(spelling(captured.value).len()));
        let (unusual, small): (Vec<_>, Vec<_>) = captured
            .into_iter()
            .partition(|captured| captured.is_unusual());
        for captured in unusual {
            let value = spelling(captured.value);
            for start in positions(value, self.text) {
                self.add(
                    start..start + value.len(),
                    Part::Variable(captured.variable()),
                );
            }
        }
        if !small.is_empty() {
            // Times come first, since they hold small numbers too.
            self.add_changing(context, |change| change != Change::Id);
            self.add_small_ids(&small, place);
        }
    }

    fn add_small_ids(&mut self, ids: &[&Captured<'_>], place: &ResultPlace) {
        for id in ids {
            let value = spelling(id.value);
            let starts: Vec<usize> = positions(value, self.text).collect();
            let has_namesake = ids.iter().filter(|other| other.value == id.value).count() > 1;
            let part = if id.place == Some(place) && starts.len() == 1 {
                Part::Variable(id.variable())
            } else if has_namesake {
                Part::LeftOut(Change::Id)
            } else {
                Part::Either(id.variable(), value.to_owned())
            };
            for start in starts {
                self.add(start..start + value.len(), part.clone());
            }
        }
    }

    fn add_changing(&mut self, context: &ResultContext<'_>, counts: impl Fn(Change) -> bool) {
        for (range, change) in changing::in_text(self.text, context.has_made) {
            if counts(change) && !context.said.has("", &self.text[range.clone()]) {
                self.add(range, Part::LeftOut(change));
            }
        }
    }

    pub fn add_left_out(&mut self, place: &ResultPlace, context: &ResultContext<'_>) {
        let is_computed =
            context.subject.names_a_computing_tool() || Words::of(&place.key()).computes();
        self.add_changing(context, |change| !is_computed || change != Change::Id);
        let subject = &context.subject;
        if subject.is_random() || subject.tells_the_time() || context.unsteady.contains(place) {
            for number in NUMBER.find_iter(self.text) {
                self.add(number.range(), Part::LeftOut(Change::Varies));
            }
        }
    }

    pub fn into_parts(self) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut done = 0;
        for (start, (end, part)) in self.parts {
            if start > done {
                parts.push(Part::Plain(self.text[done..start].to_owned()));
            }
            parts.push(part);
            done = end;
        }
        if done < self.text.len() {
            parts.push(Part::Plain(self.text[done..].to_owned()));
        }
        parts
    }
}
