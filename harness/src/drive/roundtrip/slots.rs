//! The places in a tool's arguments that can carry a payload.
//!
//! A *slot* is such a place, as a JSON pointer. In `{"mode": "fast", "user": {"name": "a"}}`, where
//! `mode` is an enum, the one slot for text is `/user/name`. Slots are found by putting markers in
//! and asking the validator, so that references, unions and bounds need no second reading here.

use super::arguments::{accepts, graft, is_amount, places, put};
use super::wrap;
use crate::base::json::{Json, json, pointer};
use crate::judge::roundtrip::marker::Class;
use crate::schema::Validator;

/// Arguments, and the slots in them that carry payloads together. Each slot is a lane.
#[derive(Clone, Debug)]
pub(super) struct SlotGroup {
    pub class: Class,
    pub arguments: Json,
    pub slots: Vec<String>,
    /// The slots that take a marker only inside their valid value.
    wrapped: Vec<String>,
}

impl SlotGroup {
    /// Every place in `arguments` that takes a value of `class`.
    pub fn find(class: Class, arguments: &Json, validator: &Validator) -> Self {
        let mut slots: Vec<String> = Vec::new();
        for (at, value) in places(arguments) {
            let at = match (class, value) {
                // An empty object may be a map, which takes a value under any key.
                (Class::Text | Class::Number, Json::Object(members)) if members.is_empty() => {
                    pointer::join(&at, "extra")
                }
                (Class::Text | Class::Number, Json::Object(_) | Json::Array(_)) => continue,
                (Class::Number, _) if is_amount(&at) => continue,
                _ => at,
            };
            if slots.iter().any(|outer| is_inside(&at, outer)) {
                continue;
            }
            let takes_class = samples(class, value)
                .iter()
                .all(|sample| accepts(validator, arguments, &at, sample));
            if takes_class {
                slots.push(at);
            }
        }
        Self {
            class,
            arguments: arguments.clone(),
            slots,
            wrapped: Vec::new(),
        }
    }

    /// Adds the strings that take a marker only inside a valid value, and returns those that take
    /// text but no marker. `lax` ignores formats: what only a format refuses is no free text.
    pub fn add_wrapped(&mut self, validator: &Validator, lax: &Validator) -> Vec<String> {
        let marker = Class::Text.sample_marker();
        let mut without_room = Vec::new();
        for (at, value) in places(&self.arguments) {
            if value.as_str().is_none() || accepts(lax, &self.arguments, &at, &marker) {
                continue;
            }
            if wrap::has_room(validator, &self.arguments, &at) {
                self.slots.push(at.clone());
                self.wrapped.push(at);
            } else if wrap::takes_text(validator, &self.arguments, &at) {
                without_room.push(at);
            }
        }
        without_room
    }

    pub fn is_wrapped(&self, slot: &str) -> bool {
        self.wrapped.iter().any(|wrapped| wrapped == slot)
    }

    /// What is sent at `slot` to carry `value`, if the schema allows any such thing.
    pub fn carrier(&self, slot: &str, value: &Json, validator: &Validator) -> Option<Json> {
        if self.is_wrapped(slot) {
            wrap::fit(validator, &self.arguments, slot, value.as_str()?)
        } else {
            accepts(validator, &self.arguments, slot, value).then(|| value.clone())
        }
    }

    /// A group for each slot, with no more optional arguments than that slot needs. There are none
    /// if that would only repeat this group.
    pub fn split(&self, minimal: &Json, validator: &Validator) -> Vec<Self> {
        let mut singles = Vec::new();
        for slot in &self.slots {
            let arguments = graft(minimal, &self.arguments, slot, validator);
            if self.slots.len() > 1 || arguments != self.arguments {
                singles.push(Self {
                    class: self.class,
                    arguments,
                    slots: vec![slot.clone()],
                    wrapped: self.wrapped.clone(),
                });
            }
        }
        singles
    }

    /// The arguments with one of `values` in each slot.
    pub fn filled(&self, values: &[Json], validator: &Validator) -> Json {
        let mut arguments = self.arguments.clone();
        for (slot, value) in self.slots.iter().zip(values) {
            if !self.is_wrapped(slot) {
                put(&mut arguments, slot, value.clone());
            } else if let Some(carrier) = self.carrier(slot, value, validator) {
                put(&mut arguments, slot, carrier);
            }
        }
        arguments
    }
}

fn is_inside(at: &str, outer: &str) -> bool {
    at.strip_prefix(outer)
        .is_some_and(|rest| rest.starts_with('/'))
}

/// Values that a slot must all accept. A structure must take members of any type: where their
/// types are declared, the members are slots themselves.
fn samples(class: Class, present: &Json) -> Vec<Json> {
    let marker = class.sample_marker();
    match class {
        Class::Text => vec![marker],
        // The two ends of the range that markers are taken from.
        Class::Number => vec![marker, json!(11), json!(21)],
        Class::Object => vec![
            with_keys_of(present, marker.clone(), &json!([[]])),
            with_keys_of(present, marker, &json!("a")),
        ],
        Class::Array => vec![marker, json!([0, [], {}])],
    }
}

/// `object` with `member` under each key that `present` has.
fn with_keys_of(present: &Json, mut object: Json, member: &Json) -> Json {
    for (key, _) in present.members() {
        object.set(key, member.clone());
    }
    object
}
