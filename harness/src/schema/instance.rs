//! Lets `jsonschema` read our values where they are, and charges each read to the `meter`.
//!
//! It sees what [`Json::to_serde`] would give: numbers past 64 bits are rounded, and a lone
//! surrogate is U+FFFD.

use super::meter;
use crate::base::json::{Json, Map, surrogate};
use jsonschema::JsonType;
use jsonschema::json::{self as traits, NodeIdentity};
use jsonschema_value::LazyInstance;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashSet;

const TEXT_BYTES_PER_STEP: usize = 64;
/// An error holds a copy of a string up to this length.
const LONGEST_COPIED: usize = 1024;

/// The name of this representation, for `jsonschema`'s type parameters.
pub(super) struct Metered;

/// A value, or the inside of an array or object.
pub(super) struct Instance<'a, T: ?Sized = Json> {
    value: &'a T,
    /// About how long its pointer is.
    pointer_bytes: usize,
}

impl<T: ?Sized> Clone for Instance<'_, T> {
    fn clone(&self) -> Self {
        self.with(self.value)
    }
}

impl<'a> Instance<'a> {
    pub fn root(value: &'a Json) -> Self {
        Self {
            value,
            pointer_bytes: 0,
        }
    }

    fn read(&self) -> &'a Json {
        meter::spend(1);
        self.value
    }
}

impl<'a, T: ?Sized> Instance<'a, T> {
    fn with<U: ?Sized>(&self, value: &'a U) -> Instance<'a, U> {
        Instance {
            value,
            pointer_bytes: self.pointer_bytes,
        }
    }

    fn child(&self, value: &'a Json, key: &str) -> Instance<'a> {
        spend_on_text(key);
        Instance {
            value,
            pointer_bytes: self.pointer_bytes + 1 + key.len(),
        }
    }
}

fn spend_on_text(text: &str) {
    meter::spend(1 + text.len() / TEXT_BYTES_PER_STEP);
}

/// The steps that it takes to read all of a value once.
pub(super) fn steps_to_read(value: &Json) -> usize {
    let inside = match value {
        Json::Null | Json::Bool(_) => 0,
        Json::Number(number) => number.as_str().len() / TEXT_BYTES_PER_STEP,
        Json::String(text) => text.len() / TEXT_BYTES_PER_STEP,
        Json::Array(items) => items.iter().map(steps_to_read).sum(),
        Json::Object(members) => members
            .iter()
            .map(|(key, member)| key.len() / TEXT_BYTES_PER_STEP + steps_to_read(member))
            .sum(),
    };
    1 + inside
}

impl traits::Json for Metered {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = 2;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        surrogate::held(key)
    }

    fn with_string_node<T>((): &mut (), text: &str, job: impl FnOnce(Instance<'_>) -> T) -> T {
        job(Instance::root(&surrogate::held(text).into()))
    }
}

impl<'a> traits::Node<'a, Metered> for Instance<'a> {
    type Object = Instance<'a, Map>;
    type Array = Instance<'a, [Json]>;
    type Number = serde_json::Number;

    fn as_object(&self) -> Option<Self::Object> {
        Some(self.with(self.read().as_object()?))
    }

    fn as_array(&self) -> Option<Self::Array> {
        Some(self.with(self.read().as_array()?))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.read().as_str()?;
        spend_on_text(text);
        Some(surrogate::replaced(text))
    }

    fn as_number(&self) -> Option<serde_json::Number> {
        let number = self.read().as_number()?;
        spend_on_text(number.as_str());
        Some(number.to_serde())
    }

    fn as_boolean(&self) -> Option<bool> {
        self.read().as_bool()
    }

    fn is_null(&self) -> bool {
        self.read().is_null()
    }

    fn is_number(&self) -> bool {
        self.read().as_number().is_some()
    }

    fn json_type(&self) -> JsonType {
        match self.read() {
            Json::Null => JsonType::Null,
            Json::Bool(_) => JsonType::Boolean,
            Json::Number(_) => JsonType::Number,
            Json::String(_) => JsonType::String,
            Json::Array(_) => JsonType::Array,
            Json::Object(_) => JsonType::Object,
        }
    }

    /// Most comparisons are settled without a copy of the value.
    fn equals_value(&self, expected: &Value) -> bool {
        let may_be_equal = match self.read() {
            Json::Array(items) => expected.as_array().map(Vec::len) == Some(items.len()),
            Json::Object(members) => expected
                .as_object()
                .is_some_and(|other| other.len() == members.len()),
            _ => true,
        };
        may_be_equal && traits::cmp::equal(&self.to_value(), expected)
    }

    fn to_value(&self) -> Cow<'a, Value> {
        meter::spend(steps_to_read(self.value));
        Cow::Owned(self.value.to_serde())
    }

    /// Called once for each error. Messages find the value by its pointer, so most need no copy.
    /// That of a member's name, which has no pointer, is short.
    fn lazy_value(&self) -> LazyInstance<'a> {
        let text = self.read().as_str();
        let copied = text.filter(|text| text.len() <= LONGEST_COPIED);
        meter::keep_error(self.pointer_bytes + copied.map_or(0, str::len));
        let copy = copied.map_or(Value::Null, |text| surrogate::replaced(text).into());
        LazyInstance::Ready(Cow::Owned(copy))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref(self.read()).addr()))
    }
}

/// The members or the items of `parent` that are still to come.
pub(super) struct Entries<'a, T: ?Sized, I> {
    parent: Instance<'a, T>,
    rest: I,
}

type Members<'a> = Entries<'a, Map, indexmap::map::Iter<'a, String, Json>>;
type Items<'a> = Entries<'a, [Json], std::slice::Iter<'a, Json>>;

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Instance<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, member) = self.rest.next()?;
        // An error of `additionalProperties` holds a copy of each name.
        meter::keep(size_of::<String>() + key.len());
        Some((surrogate::replaced(key), self.parent.child(member, key)))
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Instance<'a>;

    fn next(&mut self) -> Option<Instance<'a>> {
        Some(self.parent.child(self.rest.next()?, ""))
    }
}

impl<'a> traits::Object<'a, Metered> for Instance<'a, Map> {
    type Node = Instance<'a>;
    type MemberName = Cow<'a, str>;
    type MembersIter = Members<'a>;

    fn len(&self) -> usize {
        self.value.len()
    }

    fn get(&self, key: &String) -> Option<Instance<'a>> {
        if let Some(member) = self.value.get(key) {
            return Some(self.child(member, key));
        }
        spend_on_text(key);
        // In the schema, too, a lone surrogate has become U+FFFD.
        if key.is_ascii() || !key.contains(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        let (_, member) = self.members().find(|(name, _)| name == key)?;
        Some(member)
    }

    fn members(&self) -> Members<'a> {
        Entries {
            parent: self.clone(),
            rest: self.value.iter(),
        }
    }
}

impl<'a> traits::Array<'a, Metered> for Instance<'a, [Json]> {
    type Node = Instance<'a>;
    type ElementsIter = Items<'a>;

    fn len(&self) -> usize {
        self.value.len()
    }

    fn elements(&self) -> Items<'a> {
        Entries {
            parent: self.clone(),
            rest: self.value.iter(),
        }
    }

    /// By our own hash: under that of `jsonschema`, all nests of empty arrays collide.
    fn is_unique(&self) -> bool {
        let mut seen = HashSet::new();
        self.value.iter().all(|item| {
            meter::spend(steps_to_read(item));
            seen.insert(item)
        })
    }
}
