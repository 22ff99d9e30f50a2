//! The places in a tool's arguments that can carry a payload.
//!
//! A *slot* is such a place, as a JSON pointer. In `{"id": 7, "user": {"name": "a"}}`, where `id`
//! names a thing, the one slot for text is `/user/name`. Slots are found by putting markers in and
//! asking the validator, so that references, unions and bounds need no second reading here.

use crate::base::json::{Json, json, pointer};
use crate::drive::explore::meaning::arguments::{accepts, is_within, places};
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::wrap;
use crate::drive::explore::world::draft::Draft;
use crate::drive::explore::world::knowledge::Knowledge;
use crate::drive::explore::world::recipe::{HOLE, Recipe, Source};
use crate::drive::explore::world::safety::selects;
use crate::judge::roundtrip::marker::{Class, NUMBERS};

#[derive(Clone)]
pub struct Slot {
    pub at: String,
    /// The parameter that is at this place, or inside it, or holds it.
    pub parameter: usize,
    pub form: SlotForm,
}

#[derive(Clone, PartialEq, Eq)]
pub enum SlotForm {
    /// Takes the value as it is.
    Free,
    /// The name of what the call makes, in a pattern such as `{}.txt`.
    Name(String),
    /// Takes text only inside a valid value.
    Wrapped,
    /// A string in an SQL statement.
    Literal,
}

/// A recipe, and the slots in it that carry payloads together. Each slot is a lane.
#[derive(Clone)]
pub struct SlotGroup {
    pub class: Class,
    pub recipe: Recipe,
    /// Arguments of that recipe.
    sample: Json,
    pub slots: Vec<Slot>,
}

impl SlotGroup {
    /// Names go apart from other texts, since a server is right to refuse more of them.
    pub fn find(knowledge: &Knowledge, class: Class, sample: &Draft) -> Vec<Self> {
        let mut slots: Vec<Slot> = Vec::new();
        for (at, value) in places(&sample.arguments) {
            let at = match (class, value) {
                // An empty object may be a map, which takes a value under any key.
                (Class::Text | Class::Number, Json::Object(members)) if members.is_empty() => {
                    pointer::join(&at, "extra")
                }
                (Class::Text | Class::Number, Json::Object(_) | Json::Array(_)) => continue,
                _ => at,
            };
            if !slots.iter().any(|outer| is_within(&at, &outer.at)) {
                slots.extend(slot(knowledge, class, sample, at, value));
            }
        }
        let (names, others) = slots
            .into_iter()
            .partition(|slot| matches!(slot.form, SlotForm::Name(_)));
        let groups =
            [others, names].map(|slots| Self::new(class, &sample.recipe, &sample.arguments, slots));
        groups
            .into_iter()
            .filter(|group| !group.slots.is_empty())
            .collect()
    }

    fn new(class: Class, recipe: &Recipe, sample: &Json, slots: Vec<Slot>) -> Self {
        let mut recipe = recipe.clone();
        for slot in slots
            .iter()
            .filter(|slot| matches!(slot.form, SlotForm::Wrapped | SlotForm::Free))
        {
            if recipe.operation.parameters[slot.parameter].at == slot.at {
                recipe = recipe.with(slot.parameter, Source::fresh());
            }
        }
        Self {
            class,
            recipe,
            sample: sample.clone(),
            slots,
        }
    }

    /// A group for each slot, with no more optional arguments than that slot needs. There are none
    /// if that would only repeat this group.
    pub fn split(&self, plain: &Recipe) -> Vec<Self> {
        let singles = self.slots.iter().map(|slot| {
            let recipe = plain.with_part_of(&self.recipe, slot.parameter);
            Self::new(self.class, &recipe, &self.sample, vec![slot.clone()])
        });
        singles
            .filter(|single| self.slots.len() > 1 || single.recipe.sources != self.recipe.sources)
            .collect()
    }

    /// What a draft is given to carry `value` in this slot, if the schema allows any such thing.
    pub fn carrier(&self, slot: &Slot, value: &Json) -> Option<Json> {
        let validator = &self.recipe.operation.definition.validator;
        let is_valid = |whole: &Json| accepts(validator, &self.sample, &slot.at, whole);
        let fits = match &slot.form {
            SlotForm::Wrapped => {
                return wrap::fit(
                    validator,
                    &self.recipe.operation.full,
                    &slot.at,
                    value.as_str()?,
                );
            }
            SlotForm::Free => is_valid(value),
            // A slash would name a folder that is not there, or one of the user's.
            SlotForm::Name(pattern) => {
                let text = value.as_str()?;
                let is_path =
                    self.recipe.operation.parameters[slot.parameter].meaning == Meaning::Path;
                let is_odd = |sign: char| sign.is_control() || is_path && "/\\*?".contains(sign);
                !text.contains(is_odd)
                    && text.len() <= LONGEST_NAME
                    && is_valid(&pattern.replace(HOLE, text).into())
            }
            // A doubled quote would come back doubled from a server that repeats the statement.
            SlotForm::Literal => !value.as_str()?.contains(['\'', '\0']),
        };
        fits.then(|| value.clone())
    }
}

/// File systems and indexes have limits near this.
const LONGEST_NAME: usize = 200;

fn slot(
    knowledge: &Knowledge,
    class: Class,
    sample: &Draft,
    at: String,
    value: &Json,
) -> Option<Slot> {
    let recipe = &sample.recipe;
    let operation = &recipe.operation;
    let touches =
        |parameter: &Parameter| is_within(&parameter.at, &at) || is_within(&at, &parameter.at);
    let touched: Vec<(&usize, &Source)> = recipe
        .sources
        .iter()
        .filter(|(number, _)| touches(sample.parameter(**number)))
        .collect();
    let (&parameter, source) = *touched.first()?;
    let is_free = |(number, source): &(&usize, &Source)| {
        let parameter = sample.parameter(**number);
        let is_free = match parameter.meaning {
            Meaning::Text | Meaning::Structure => !matches!(source, Source::Proof { .. }),
            Meaning::Number => {
                class != Class::Number || !parameter.is_amount() && parameter.hints.is_empty()
            }
            Meaning::Passage => operation.role().reads(),
            Meaning::Code | Meaning::Hinted => **source == Source::fresh(),
            _ => false,
        };
        is_free && !selects(knowledge, operation, parameter)
    };
    let takes_class = || {
        samples(class, value).iter().all(|other| {
            accepts(
                &operation.definition.validator,
                &sample.arguments,
                &at,
                other,
            )
        })
    };
    let form = match source {
        _ if touched.iter().all(is_free) && takes_class() => SlotForm::Free,
        _ if class != Class::Text => return None,
        Source::Statement if operation.statement?.sql.contains("{text}") => SlotForm::Literal,
        Source::Fresh(_) if touched.iter().all(is_free) => SlotForm::Wrapped,
        Source::Fresh(pattern) if selects(knowledge, operation, sample.parameter(parameter)) => {
            SlotForm::Name(pattern.clone())
        }
        _ => return None,
    };
    Some(Slot {
        at,
        parameter,
        form,
    })
}

/// Values that a slot must all accept. A structure must take members of any type: where their
/// types are declared, the members are slots themselves.
fn samples(class: Class, present: &Json) -> Vec<Json> {
    let marker = class.sample_marker();
    match class {
        Class::Text => vec![marker],
        Class::Number => NUMBERS.map(|number| u64::from(number).into()).to_vec(),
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
