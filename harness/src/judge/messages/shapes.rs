//! Compares a value with an entry of shapes.yaml.

use super::formats::{self, Format};
use super::shape_table::{self, Dated, MessageShape, ShapeMember, TableSection};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::revision::Revision;

/// One value cannot cost more findings than this.
const MOST_FAULTS: usize = 200;

/// One way in which a value differs from its shape.
#[derive(Debug)]
pub(crate) struct ShapeFault {
    pub pointer: String,
    /// Completes a sentence about the value at `pointer`.
    pub problem: String,
    /// Set where the structure is right, but the text is not in this format.
    pub format: Option<Format>,
    kind: ShapeFaultKind,
}

#[derive(Debug, PartialEq, Eq)]
enum ShapeFaultKind {
    Missing,
    /// The value is none of these exact strings.
    WrongWord(Vec<&'static str>),
    WrongValue,
}

impl ShapeFault {
    fn missing(pointer: String) -> Self {
        Self {
            pointer,
            problem: "is missing".to_owned(),
            format: None,
            kind: ShapeFaultKind::Missing,
        }
    }

    fn wrong_word(pointer: String, value: &Json, words: Vec<&'static str>) -> Self {
        let allowed = words.join("\" or \"");
        Self {
            pointer,
            problem: format!("is {}, not \"{allowed}\"", text::brief(value)),
            format: None,
            kind: ShapeFaultKind::WrongWord(words),
        }
    }

    fn allowed_words(&self) -> &[&'static str] {
        match &self.kind {
            ShapeFaultKind::WrongWord(words) => words,
            ShapeFaultKind::Missing | ShapeFaultKind::WrongValue => &[],
        }
    }
}

/// What came of comparing a value with its shape.
#[derive(Default)]
pub(super) struct ShapeComparison {
    pub faults: Vec<ShapeFault>,
    /// The formats that the value has something in, whether right or wrong.
    pub formats: Vec<Format>,
}

/// How `value` differs from an entry of the table, or `None` if this revision has no such entry.
pub(super) fn compare(
    section: TableSection,
    name: &str,
    value: &Json,
    revision: Revision,
) -> Option<ShapeComparison> {
    let shape = shape_table::entry(section, name, revision)?;
    let mut walk = ShapeWalk {
        revision,
        path: Vec::new(),
        faults: Vec::new(),
        formats: Vec::new(),
    };
    walk.visit(shape, value);
    Some(ShapeComparison {
        faults: walk.faults,
        formats: walk.formats,
    })
}

/// What a value should have been, if it is not of the built-in type `name`.
fn unmet_type(name: &str, value: &Json) -> Option<&'static str> {
    let number = value.as_number();
    let integer = number.filter(|number| number.is_integer());
    let (fits, expected) = match name {
        "any" => return None,
        "null" => (value.is_null(), "null"),
        "id" => (
            value.as_str().is_some() || integer.is_some(),
            "a string or an integer",
        ),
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
        "object" | "meta" => (is_object(value), "an object"),
        "extensions" => (
            is_object(value) && value.members().all(|(_, settings)| is_object(settings)),
            "an object of objects",
        ),
        "string" | "uri" | "uri-template" | "base64" | "mime" | "timestamp" => {
            (value.as_str().is_some(), "a string")
        }
        _ => unreachable!("the embedded table has no type {name}"),
    };
    if fits { None } else { Some(expected) }
}

fn is_object(value: &Json) -> bool {
    value.as_object().is_some()
}

enum PathToken<'a> {
    Key(&'a str),
    Index(usize),
}

/// Goes through a value and its shape together.
/// The table has no cycles, so its depth bounds the recursion.
struct ShapeWalk<'a> {
    revision: Revision,
    /// Becomes a pointer only when there is a fault to report.
    path: Vec<PathToken<'a>>,
    formats: Vec<Format>,
    faults: Vec<ShapeFault>,
}

impl<'a> ShapeWalk<'a> {
    fn visit(&mut self, shape: &MessageShape, value: &'a Json) {
        match (shape, value) {
            (MessageShape::Named(name), _) => match shape_table::named_type(name) {
                Some(shape) => self.visit(shape, value),
                None => self.built_in(name, value),
            },
            (MessageShape::Word(word), _) => {
                if value.as_str() != Some(word) {
                    let fault = ShapeFault::wrong_word(self.pointer(), value, vec![word]);
                    self.faults.push(fault);
                }
            }
            (MessageShape::Array(each), Json::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.inside(PathToken::Index(index), each, item);
                }
            }
            (MessageShape::Map(each), Json::Object(members)) => {
                for (key, member) in members.iter() {
                    self.inside(PathToken::Key(key), each, member);
                }
            }
            (MessageShape::Object(members), Json::Object(_)) => self.object(members, value),
            (MessageShape::OneOf(alternatives), _) => self.one_of(alternatives, value),
            (MessageShape::Array(_), _) => self.wrong_type(value, "an array"),
            (MessageShape::Map(_) | MessageShape::Object(_), _) => {
                self.wrong_type(value, "an object")
            }
        }
    }

    fn inside(&mut self, token: PathToken<'a>, shape: &MessageShape, value: &'a Json) {
        if self.faults.len() < MOST_FAULTS {
            self.path.push(token);
            self.visit(shape, value);
            self.path.pop();
        }
    }

    fn built_in(&mut self, name: &str, value: &Json) {
        if let Some(expected) = unmet_type(name, value) {
            return self.wrong_type(value, expected);
        }
        let Some(format) = Format::of(name, value, self.revision) else {
            return;
        };
        if !self.formats.contains(&format) {
            self.formats.push(format);
        }
        if let Some(problem) = formats::problem(name, value, self.revision) {
            self.wrong_value(problem, Some(format));
        }
    }

    fn object(&mut self, members: &[Dated<ShapeMember>], value: &'a Json) {
        for member in members {
            let Some(member) = member.in_revision(self.revision) else {
                continue;
            };
            if member.name == "with" {
                self.visit(&member.shape, value);
            } else if let Some(inner) = value.get(member.name) {
                self.inside(PathToken::Key(member.name), &member.shape, inner);
            } else if member.required {
                let at = pointer::join(&self.pointer(), member.name);
                self.faults.push(ShapeFault::missing(at));
            }
        }
    }

    /// Keeps the faults of the alternative that was most likely meant.
    fn one_of(&mut self, alternatives: &[Dated<MessageShape>], value: &'a Json) {
        let mut attempts = Vec::new();
        for alternative in alternatives {
            let Some(shape) = alternative.in_revision(self.revision) else {
                continue;
            };
            let known_formats = self.formats.len();
            let faults = self.attempt(shape, value);
            let has_this_structure = faults.iter().all(|fault| fault.format.is_some());
            if has_this_structure {
                return self.faults.extend(faults);
            }
            self.formats.truncate(known_formats);
            attempts.push(ShapeAttempt {
                tag: self.tag_of(shape),
                faults,
            });
        }
        let likeliest = likeliest(attempts, &self.pointer(), value);
        self.faults.extend(likeliest);
    }

    /// The first member of an alternative is its tag, such as `type: =image`.
    fn tag_of(&self, shape: &MessageShape) -> Option<&'static str> {
        match shape {
            MessageShape::Named(name) => self.tag_of(shape_table::named_type(name)?),
            MessageShape::OneOf(alternatives) => alternatives
                .iter()
                .find_map(|alternative| self.tag_of(alternative.in_revision(self.revision)?)),
            MessageShape::Object(members) => {
                let first = members
                    .iter()
                    .find_map(|member| member.in_revision(self.revision))?;
                match first.name {
                    "with" => self.tag_of(&first.shape),
                    name => Some(name),
                }
            }
            MessageShape::Word(_) | MessageShape::Array(_) | MessageShape::Map(_) => None,
        }
    }

    /// The faults that `value` has if it is meant as `shape`. They are not added to the walk's own.
    fn attempt(&mut self, shape: &MessageShape, value: &'a Json) -> Vec<ShapeFault> {
        let earlier = std::mem::take(&mut self.faults);
        self.visit(shape, value);
        std::mem::replace(&mut self.faults, earlier)
    }

    fn wrong_type(&mut self, value: &Json, expected: &str) {
        let found = if value.as_number().is_some() {
            text::brief(value)
        } else {
            value.kind().to_owned()
        };
        self.wrong_value(format!("is {found}, not {expected}"), None);
    }

    fn wrong_value(&mut self, problem: String, format: Option<Format>) {
        self.faults.push(ShapeFault {
            pointer: self.pointer(),
            problem,
            format,
            kind: ShapeFaultKind::WrongValue,
        });
    }

    fn pointer(&self) -> String {
        self.path
            .iter()
            .fold(String::new(), |at, token| match token {
                PathToken::Key(key) => pointer::join(&at, key),
                PathToken::Index(index) => pointer::join(&at, index),
            })
    }
}

/// How a value differs from one alternative.
struct ShapeAttempt {
    tag: Option<&'static str>,
    faults: Vec<ShapeFault>,
}

/// Chooses what to report of a value at `here` that fits none of its alternatives.
///
/// An alternative whose tag is wrong was not meant: `{"type": "image"}` is an image that lacks its
/// data, and not a faulty text. If no alternative was meant, the tag is the fault.
fn likeliest(attempts: Vec<ShapeAttempt>, here: &str, value: &Json) -> Vec<ShapeFault> {
    let mut wrong_tags = Vec::new();
    let mut meant = Vec::new();
    for ShapeAttempt { tag, mut faults } in attempts {
        if faults
            .first()
            .is_some_and(|fault| is_wrong_tag(fault, here, tag))
        {
            wrong_tags.push(faults.swap_remove(0));
        } else {
            meant.push(faults);
        }
    }
    let nearest = meant
        .into_iter()
        .min_by_key(|faults| ShapeDistance::of(faults, here));
    let Some(first_tag) = wrong_tags.first() else {
        return nearest.unwrap_or_default();
    };
    if let Some(faults) = nearest
        && !ShapeDistance::of(&faults, here).has_wrong_type
    {
        return faults;
    }
    let mut words = Vec::new();
    for word in wrong_tags.iter().flat_map(ShapeFault::allowed_words) {
        if !words.contains(word) {
            words.push(*word);
        }
    }
    let found = value
        .pointer(&first_tag.pointer[here.len()..])
        .unwrap_or(value);
    vec![ShapeFault::wrong_word(
        first_tag.pointer.clone(),
        found,
        words,
    )]
}

fn is_wrong_tag(fault: &ShapeFault, here: &str, tag: Option<&str>) -> bool {
    matches!(fault.kind, ShapeFaultKind::WrongWord(_))
        && (fault.pointer == here
            || tag.is_some_and(|tag| fault.pointer == pointer::join(here, tag)))
}

/// How far a value is from one alternative. An earlier field counts for more than a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ShapeDistance {
    has_wrong_type: bool,
    missing_members: usize,
    faults: usize,
}

impl ShapeDistance {
    fn of(faults: &[ShapeFault], here: &str) -> Self {
        let missing = faults
            .iter()
            .filter(|fault| fault.kind == ShapeFaultKind::Missing);
        Self {
            has_wrong_type: faults.iter().any(|fault| fault.pointer == here),
            missing_members: missing.count(),
            faults: faults.len(),
        }
    }
}
