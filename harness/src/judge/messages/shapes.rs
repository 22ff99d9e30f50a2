//! Reads shapes.yaml, and compares values with it.

use super::formats;
use super::formats::Format;
use crate::base::files::{Document, Source};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::revision::Revision;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// One value cannot cost more findings than this.
const MOST_FAULTS: usize = 200;

/// A part of shapes.yaml.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Results,
    Params,
    Errors,
    Types,
}

/// One way in which a value differs from its shape.
#[derive(Debug)]
pub(crate) struct Fault {
    pub pointer: String,
    /// Completes a sentence about the value at `pointer`.
    pub problem: String,
    /// Set where the structure is right, but the text is not in this format.
    pub format: Option<Format>,
    /// The exact strings allowed here, where the value is none of them.
    words: Vec<&'static str>,
}

type Revisions = RangeInclusive<Revision>;

enum Shape {
    /// A type of the `types` section, or one that `primitive` knows.
    Named(&'static str),
    Word(&'static str),
    Array(Box<Shape>),
    Map(Box<Shape>),
    Object(Vec<Member>),
    OneOf(Vec<(Shape, Revisions)>),
}

struct Member {
    /// `with` stands for the object itself.
    name: &'static str,
    required: bool,
    revisions: Revisions,
    shape: Shape,
}

type Table = HashMap<&'static str, (Shape, Revisions), foldhash::fast::RandomState>;

static SOURCE: LazyLock<Json> = LazyLock::new(|| {
    let source = Source::embedded("shapes.yaml", include_str!("shapes.yaml"));
    Document::parse(source)
        .expect("the embedded table is valid YAML")
        .value
});

static TABLES: LazyLock<[Table; 4]> = LazyLock::new(|| {
    ["results", "params", "errors", "types"].map(|section| {
        let entries = SOURCE[section]
            .members()
            .map(|(key, shape)| (dated(key), read(shape)));
        entries
            .map(|((name, revisions), shape)| (name, (shape, revisions)))
            .collect()
    })
});

/// Splits `name since A until B`.
fn dated(text: &str) -> (&str, Revisions) {
    fn split<'a>(text: &'a str, word: &str, otherwise: Revision) -> (&'a str, Revision) {
        let revision =
            |name| Revision::parse(name).expect("the embedded table names known revisions");
        text.split_once(word)
            .map_or((text, otherwise), |(rest, name)| (rest, revision(name)))
    }
    let (text, last) = split(text, " until ", Revision::NEWEST);
    let (text, first) = split(text, " since ", Revision::V2024_11_05);
    (text, first..=last)
}

fn read(source: &'static Json) -> Shape {
    let alternative = |text| {
        let (name, revisions) = dated(text);
        (read_name(name), revisions)
    };
    match source {
        Json::String(text) if text.contains(" | ") => {
            Shape::OneOf(text.split(" | ").map(alternative).collect())
        }
        Json::String(text) => read_name(text),
        Json::Array(items) => Shape::OneOf(
            items
                .iter()
                .map(|item| {
                    item.as_str()
                        .map_or_else(|| (read(item), dated("").1), alternative)
                })
                .collect(),
        ),
        _ => Shape::Object(
            source
                .members()
                .map(|(key, shape)| read_member(key, shape))
                .collect(),
        ),
    }
}

fn read_member(key: &'static str, shape: &'static Json) -> Member {
    let (name, revisions) = dated(key);
    Member {
        name: name.trim_end_matches('?'),
        required: !name.ends_with('?'),
        revisions,
        shape: read(shape),
    }
}

fn read_name(text: &'static str) -> Shape {
    if let Some(word) = text.strip_prefix('=') {
        Shape::Word(word)
    } else if let Some(item) = text.strip_suffix("[]") {
        Shape::Array(Box::new(Shape::Named(item)))
    } else if let Some(value) = text.strip_suffix("{}") {
        Shape::Map(Box::new(Shape::Named(value)))
    } else {
        Shape::Named(text)
    }
}

/// How `value` differs from an entry of the table, or `None` if this revision has no such entry.
pub(super) fn compare(
    section: Section,
    name: &str,
    value: &Json,
    revision: Revision,
) -> Option<Vec<Fault>> {
    let (shape, _) = TABLES[section as usize]
        .get(name)
        .filter(|(_, revisions)| revisions.contains(&revision))?;
    let mut walk = Walk {
        revision,
        path: Vec::new(),
        faults: Vec::new(),
    };
    walk.visit(shape, value);
    Some(walk.faults)
}

/// Whether a value is of a built-in type, and how to name that type.
fn primitive(name: &str, value: &Json) -> (bool, &'static str) {
    let number = value.as_number();
    let integer = number.filter(|number| number.is_integer());
    match name {
        "any" => (true, "anything"),
        "null" => (value.is_null(), "null"),
        "boolean" => (value.as_bool().is_some(), "a boolean"),
        "number" => (number.is_some(), "a number"),
        "integer" => (integer.is_some(), "an integer"),
        "count" => (
            integer.is_some_and(|number| number.as_f64() >= 0.0),
            "an integer of 0 or more",
        ),
        "fraction" => (
            number.is_some_and(|number| (0.0..=1.0).contains(&number.as_f64())),
            "a number from 0 to 1",
        ),
        "object" | "meta" => (value.as_object().is_some(), "an object"),
        "extensions" => {
            let settings = value
                .as_object()
                .map(|all| all.values().all(|each| each.as_object().is_some()));
            (settings == Some(true), "an object of objects")
        }
        "string" | "uri" | "uri-template" | "base64" | "mime" => {
            (value.as_str().is_some(), "a string")
        }
        _ => unreachable!("the embedded table has no type {name}"),
    }
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The table has no cycles, so its depth bounds the recursion.
struct Walk<'a> {
    revision: Revision,
    path: Vec<Step<'a>>,
    faults: Vec<Fault>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, shape: &Shape, value: &'a Json) {
        match (shape, value) {
            (Shape::Named(name), _) => match TABLES[Section::Types as usize].get(name) {
                Some((shape, _)) => self.visit(shape, value),
                None => self.primitive(name, value),
            },
            (Shape::Word(word), _) if value.as_str() == Some(word) => {}
            (Shape::Word(word), _) => {
                self.faults
                    .push(wrong_word(self.pointer(), value, vec![word]))
            }
            (Shape::Array(item), Json::Array(items)) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, value)| self.inside(Step::Index(index), item, value));
            }
            (Shape::Map(each), Json::Object(members)) => {
                members
                    .iter()
                    .for_each(|(key, value)| self.inside(Step::Key(key), each, value));
            }
            (Shape::Object(members), Json::Object(_)) => self.object(members, value),
            (Shape::OneOf(alternatives), _) => self.one_of(alternatives, value),
            (Shape::Array(_), _) => self.mismatch(value, "an array"),
            (Shape::Map(_) | Shape::Object(_), _) => self.mismatch(value, "an object"),
        }
    }

    fn inside(&mut self, step: Step<'a>, shape: &Shape, value: &'a Json) {
        if self.faults.len() < MOST_FAULTS {
            self.path.push(step);
            self.visit(shape, value);
            self.path.pop();
        }
    }

    fn primitive(&mut self, name: &str, value: &Json) {
        let (fits, expected) = primitive(name, value);
        if !fits {
            self.mismatch(value, expected);
        } else if let Some((format, problem)) = formats::check(name, value, self.revision) {
            self.faults.push(Fault {
                pointer: self.pointer(),
                problem,
                format: Some(format),
                words: Vec::new(),
            });
        }
    }

    fn object(&mut self, members: &[Member], value: &'a Json) {
        let revision = self.revision;
        for member in members
            .iter()
            .filter(|member| member.revisions.contains(&revision))
        {
            if member.name == "with" {
                self.visit(&member.shape, value);
            } else if let Some(inner) = value.get(member.name) {
                self.inside(Step::Key(member.name), &member.shape, inner);
            } else if member.required {
                self.fault(
                    pointer::join(&self.pointer(), member.name),
                    "is missing".into(),
                );
            }
        }
    }

    /// Keeps the faults of the alternative that was most likely meant.
    fn one_of(&mut self, alternatives: &[(Shape, Revisions)], value: &'a Json) {
        let earlier = std::mem::take(&mut self.faults);
        let revision = self.revision;
        let mut attempts = Vec::new();
        for (shape, _) in alternatives
            .iter()
            .filter(|(_, revisions)| revisions.contains(&revision))
        {
            self.visit(shape, value);
            let faults = std::mem::take(&mut self.faults);
            if faults.iter().all(|fault| fault.format.is_some()) {
                attempts = vec![faults];
                break;
            }
            attempts.push(faults);
        }
        self.faults = earlier;
        if attempts.iter().any(|faults| !faults.is_empty()) {
            let likeliest = likeliest(attempts, &self.pointer(), value);
            self.faults.extend(likeliest);
        }
    }

    fn mismatch(&mut self, value: &Json, expected: &str) {
        let found = if value.as_number().is_some() {
            text::brief(value)
        } else {
            value.kind().to_owned()
        };
        self.fault(self.pointer(), format!("is {found}, not {expected}"));
    }

    fn fault(&mut self, pointer: String, problem: String) {
        self.faults.push(Fault {
            pointer,
            problem,
            format: None,
            words: Vec::new(),
        });
    }

    fn pointer(&self) -> String {
        self.path.iter().fold(String::new(), |at, step| match step {
            Step::Key(key) => pointer::join(&at, key),
            Step::Index(index) => pointer::join(&at, index),
        })
    }
}

fn wrong_word(pointer: String, value: &Json, words: Vec<&'static str>) -> Fault {
    let problem = format!(
        "is {}, not \"{}\"",
        text::brief(value),
        words.join("\" or \"")
    );
    Fault {
        pointer,
        problem,
        format: None,
        words,
    }
}

/// An alternative whose first member, its tag, is wrong was not meant. If none was, the tag is the fault.
fn likeliest(attempts: Vec<Vec<Fault>>, here: &str, value: &Json) -> Vec<Fault> {
    let is_tag = |fault: &Fault| {
        !fault.words.is_empty()
            && (fault.pointer == here || pointer::parent(&fault.pointer) == Some(here))
    };
    let (mistagged, meant): (Vec<_>, Vec<_>) = attempts
        .into_iter()
        .partition(|faults| faults.first().is_some_and(is_tag));
    let distance = |faults: &Vec<Fault>| {
        let wrong_type = faults.iter().any(|fault| fault.pointer == here);
        let missing = faults
            .iter()
            .filter(|fault| fault.problem == "is missing")
            .count();
        (wrong_type, missing, faults.len())
    };
    let nearest = meant.into_iter().min_by_key(distance);
    let Some(tag) = mistagged.first().map(|faults| faults[0].pointer.clone()) else {
        return nearest.unwrap_or_default();
    };
    nearest
        .filter(|faults| !distance(faults).0)
        .unwrap_or_else(|| {
            let mut words = Vec::new();
            for word in mistagged.iter().flat_map(|faults| &faults[0].words) {
                if !words.contains(word) {
                    words.push(*word);
                }
            }
            let found = value.pointer(&tag[here.len()..]).unwrap_or(value);
            vec![wrong_word(tag, found, words)]
        })
}
