//! Valid values that a careless client damages.

use crate::base::json::{self, Json, json, pointer};
use crate::schema::{Validator, walk};

/// It shows a client that trims, joins lines, or escapes or decodes once too often.
const AWKWARD_TEXT: &str = " a\\b \"c\"\n<é😀> ";
/// A double holds it exactly, so only a client that makes an integer of it changes it.
const FRACTION: &str = "1.5";
/// The smallest whole number that a double cannot hold.
const LARGE_INTEGER: &str = "9007199254740993";
/// No 64-bit type holds it, so a schema that accepts it has no upper bound.
const HUGE_INTEGER: &str = "1000000000000000000000000000000";
/// Each place costs a validation of the whole value.
const MOST_PLACES: usize = 100;

/// A valid value, changed one place at a time so that it stays valid.
pub(super) struct Fragile<'a> {
    pub value: Json,
    validator: &'a Validator,
    /// It also refuses what a `format` speaks against. `None` for a schema that has none.
    with_formats: Option<Validator>,
}

impl<'a> Fragile<'a> {
    pub fn new(value: Json, schema: &Json, validator: &'a Validator) -> Self {
        Self {
            value,
            validator,
            with_formats: minding_formats(schema),
        }
    }

    /// A list of one item gets a second: the same, or another where they must differ.
    pub fn lengthen_lists(&mut self) {
        for at in self.places(|value| value.items().len() == 1) {
            let first = self.value.pointer(&pointer::join(&at, 0)).cloned();
            let first = first.unwrap_or_default();
            for second in [first.clone(), "other".into(), number("2")] {
                if self.try_value(&at, vec![first.clone(), second].into()) {
                    break;
                }
            }
        }
    }

    pub fn make_texts_awkward(&mut self) {
        // A longer one is a default, an example or the sample of a format.
        for at in self.places(|value| value.as_str().is_some_and(|text| text.len() <= 1)) {
            if self.is_meant(&at, AWKWARD_TEXT.into()) {
                self.try_value(&at, AWKWARD_TEXT.into());
            }
        }
    }

    /// An integer becomes a large one only where the schema says that it can be so large.
    pub fn make_numbers_awkward(&mut self) {
        for at in self.places(|value| value.as_number().is_some()) {
            if !self.try_value(&at, number(FRACTION)) && !self.is_meant(&at, number(HUGE_INTEGER)) {
                self.try_value(&at, number(LARGE_INTEGER));
            }
        }
    }

    /// Makes null of each member whose schema names that type. False if there is none.
    pub fn put_nulls(&mut self, schema: &Json) -> bool {
        let null = Json::from("null");
        let mut has_null = false;
        for (name, member) in schema["properties"].members().take(MOST_PLACES) {
            let forms = std::iter::once(member)
                .chain(member["anyOf"].items())
                .chain(member["oneOf"].items());
            let mut types = forms.map(|form| &form["type"]);
            if types.any(|named| *named == null || named.items().contains(&null)) {
                has_null |= self.try_value(&pointer::join("", name), Json::Null);
            }
        }
        has_null
    }

    fn places(&self, fits: impl Fn(&Json) -> bool) -> Vec<String> {
        let mut places = Vec::new();
        self.value.walk(&mut |at, value| {
            if fits(value) && places.len() < MOST_PLACES {
                places.push(at.to_owned());
            }
        });
        places
    }

    /// False if the schema does not allow it there.
    fn try_value(&mut self, at: &str, value: Json) -> bool {
        let Some(changed) = self.changed(at, value, self.validator) else {
            return false;
        };
        self.value = changed;
        true
    }

    fn is_meant(&self, at: &str, value: Json) -> bool {
        let validator = self.with_formats.as_ref().unwrap_or(self.validator);
        self.changed(at, value, validator).is_some()
    }

    fn changed(&self, at: &str, value: Json, validator: &Validator) -> Option<Json> {
        let mut changed = self.value.clone();
        *changed.pointer_mut(at)? = value;
        (validator.is_valid(&changed) == Ok(true)).then_some(changed)
    }
}

/// A validator then follows the references and choices that lead to each `format`.
fn minding_formats(schema: &Json) -> Option<Validator> {
    let mut strict = schema.clone();
    for node in walk::all(schema) {
        let unwanted = match node.schema["format"].as_str() {
            Some("int64" | "uint64") => json!([AWKWARD_TEXT, number(HUGE_INTEGER)]),
            Some(_) => json!([AWKWARD_TEXT]),
            None => continue,
        };
        let copy = strict.pointer_mut(&node.pointer)?;
        let mut conditions = copy["allOf"].items().to_vec();
        conditions.push(json!({"not": {"enum": unwanted}}));
        copy.set("allOf", conditions);
    }
    if strict == *schema {
        return None;
    }
    Validator::new(&strict).ok()
}

fn number(digits: &str) -> Json {
    json::parse(digits).unwrap_or_default()
}
