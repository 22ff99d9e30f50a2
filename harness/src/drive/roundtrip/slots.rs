//! The places in a tool's arguments that can carry a payload. The validator decides, so that
//! references, unions and bounds need no second reading here.

use super::wrap;
use crate::base::json::{Json, json, pointer};
use crate::judge::roundtrip::marker::{Class, Markers};
use crate::schema::Validator;

/// Each place costs a few validations of the whole arguments.
const MOST_PLACES: usize = 400;

/// A number under such a name says how much to do, and 2^53 of anything would never end.
#[rustfmt::skip]
const AMOUNTS: &[&str] = &[
    "count", "limit", "size", "length", "depth", "width", "height", "steps", "times", "repeat", "repeats", "max",
    "top", "head", "tail", "lines", "pages", "iterations", "retries", "duration", "timeout", "delay", "wait",
    "sleep", "interval", "seconds", "secs", "ms", "milliseconds", "minutes", "time", "bytes", "pid", "port",
    "results",
];

/// Without markers, an empty string or a backslash under such a name could mean a whole folder.
const PATHS: &[&str] = &[
    "path",
    "paths",
    "filepath",
    "dir",
    "directory",
    "folder",
    "file",
    "files",
    "filename",
    "source",
    "destination",
];

/// Arguments, and the places in them that carry payloads together.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub class: Class,
    pub arguments: Json,
    pub slots: Vec<String>,
    /// The slots that take a marker only inside their valid value.
    pub wrapped: Vec<String>,
}

impl Group {
    /// Every place in `arguments` that takes a value of `class`.
    pub fn find(class: Class, arguments: &Json, validator: &Validator) -> Self {
        let mut group = Self {
            class,
            arguments: arguments.clone(),
            slots: Vec::new(),
            wrapped: Vec::new(),
        };
        for (at, value) in places(arguments) {
            let at = match (class, value) {
                (Class::Text | Class::Number, Json::Object(members)) if members.is_empty() => {
                    pointer::join(&at, "extra")
                }
                (Class::Text | Class::Number, Json::Object(_) | Json::Array(_)) => continue,
                (Class::Number, _) if is_amount(&at) => continue,
                _ => at,
            };
            let is_inside_one = group.slots.iter().any(|outer| {
                at.strip_prefix(outer)
                    .is_some_and(|rest| rest.starts_with('/'))
            });
            if !is_inside_one
                && samples(class, value)
                    .iter()
                    .all(|sample| accepts(validator, arguments, &at, sample))
            {
                group.slots.push(at);
            }
        }
        group
    }

    /// Adds the strings that take a marker only inside a valid value, and returns those that take
    /// text but no marker. `lax` ignores formats: what only a format refuses is no free text.
    pub fn add_wrapped(&mut self, validator: &Validator, lax: &Validator) -> Vec<String> {
        let marker = Markers::new(0).plain(Class::Text);
        let mut left = Vec::new();
        for (at, value) in places(&self.arguments) {
            if value.as_str().is_none() || accepts(lax, &self.arguments, &at, &marker) {
                continue;
            }
            if wrap::has_room(validator, &self.arguments, &at) {
                self.slots.push(at.clone());
                self.wrapped.push(at);
            } else if wrap::takes_text(validator, &self.arguments, &at) {
                left.push(at);
            }
        }
        left
    }

    /// What is sent at `slot` to carry `value`, if the schema allows any such thing.
    pub fn carrier(&self, slot: &String, value: &Json, validator: &Validator) -> Option<Json> {
        match self.wrapped.contains(slot) {
            true => wrap::fit(validator, &self.arguments, slot, value.as_str()?),
            false => accepts(validator, &self.arguments, slot, value).then(|| value.clone()),
        }
    }

    /// One of the slots, with no more optional arguments than it needs.
    pub fn alone(&self, slot: &str, minimal: &Json, validator: &Validator) -> Self {
        Self {
            class: self.class,
            arguments: graft(minimal, &self.arguments, slot, validator),
            slots: vec![slot.to_owned()],
            wrapped: self.wrapped.clone(),
        }
    }

    pub fn filled(&self, values: &[Json], validator: &Validator) -> Json {
        let mut arguments = self.arguments.clone();
        for (slot, value) in self.slots.iter().zip(values) {
            let carrier = self
                .wrapped
                .contains(slot)
                .then(|| self.carrier(slot, value, validator));
            if let Some(value) = carrier.unwrap_or_else(|| Some(value.clone())) {
                put(&mut arguments, slot, value);
            }
        }
        arguments
    }
}

/// Everything inside `arguments`, outer values first.
pub(super) fn places(arguments: &Json) -> Vec<(String, &Json)> {
    let mut found = Vec::new();
    arguments.walk(&mut |at, value| {
        if !at.is_empty() && found.len() < MOST_PLACES {
            found.push((at.to_owned(), value));
        }
    });
    found
}

/// `minimal` with the parameter of `full` that holds `at`, or all of `full` if that is not valid.
pub(super) fn graft(minimal: &Json, full: &Json, at: &str, validator: &Validator) -> Json {
    let mut arguments = minimal.clone();
    if let Some(parameter) = pointer::tokens(at).next() {
        arguments.set(&*parameter, &full[&*parameter]);
    }
    if validator.is_valid(&arguments) == Ok(true) {
        arguments
    } else {
        full.clone()
    }
}

/// Values that a slot must all accept. A structure must be free-form: declared members are slots themselves.
fn samples(class: Class, present: &Json) -> Vec<Json> {
    let marker = Markers::new(0).plain(class);
    let with_members = |member: Json| {
        let mut object = marker.clone();
        present
            .members()
            .for_each(|(key, _)| object.set(key, member.clone()));
        object
    };
    match class {
        Class::Text => vec![marker],
        Class::Number => vec![marker, json!(101), json!(1000)],
        Class::Object => vec![with_members(json!([[]])), with_members(json!("a"))],
        Class::Array => vec![marker, json!([0, [], {}])],
    }
}

pub(super) fn accepts(validator: &Validator, arguments: &Json, at: &str, value: &Json) -> bool {
    let mut arguments = arguments.clone();
    put(&mut arguments, at, value.clone());
    validator.is_valid(&arguments) == Ok(true)
}

pub(super) fn put(arguments: &mut Json, at: &str, value: Json) {
    if let Some(present) = arguments.pointer_mut(at) {
        *present = value;
    } else if let Some((key, holder)) = pointer::tokens(at)
        .next_back()
        .zip(pointer::parent(at).and_then(|at| arguments.pointer_mut(at)))
    {
        holder.set(key, value);
    }
}

pub(super) fn is_amount(at: &str) -> bool {
    is_named(at, AMOUNTS)
}

pub(super) fn is_path(at: &str) -> bool {
    is_named(at, PATHS)
}

fn is_named(at: &str, words: &[&str]) -> bool {
    let name = pointer::tokens(at)
        .rfind(|token| token.parse::<usize>().is_err())
        .unwrap_or_default();
    let spaced: String = name
        .chars()
        .flat_map(|sign| [sign.is_uppercase().then_some(' '), Some(sign)])
        .flatten()
        .collect();
    [&*name, &spaced].iter().any(|name| {
        name.to_lowercase()
            .split([' ', '_', '-'])
            .any(|word| words.contains(&word))
    })
}

/// "user.tags[0]" for `/user/tags/0`.
pub(super) fn name(at: &str) -> String {
    pointer::tokens(at).fold(String::new(), |name, token| match token.parse::<usize>() {
        _ if name.is_empty() => token.into_owned(),
        Ok(index) => format!("{name}[{index}]"),
        Err(_) => format!("{name}.{token}"),
    })
}
