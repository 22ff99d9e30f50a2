//! The JSON value, and ways to read and change it.

use super::Number;
use crate::base::limits::VALUE_BYTES;
use std::hash::{Hash, Hasher};
use std::ops::Index;

/// Comparing this many keys takes less time than hashing one.
const MOST_SEARCHED_IN_TURN: usize = 8;

/// An object's members in the order written. Equality ignores that order.
pub(crate) type Map = indexmap::IndexMap<String, Json, foldhash::fast::RandomState>;

/// Equality is by value: `1` equals `1.0`, and 2^64 differs from 2^64+1.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Json>),
    Object(Box<Map>),
}

static NULL: Json = Json::Null;

impl Json {
    pub fn object() -> Self {
        Self::Object(Box::default())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The value of a whole number that fits, however it is spelt.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Map> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Map> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    /// An array's items; none for any other value.
    pub fn items(&self) -> &[Json] {
        self.as_array().unwrap_or_default()
    }

    /// An object's members; none for any other value.
    pub fn members(&self) -> impl Iterator<Item = (&String, &Json)> {
        self.as_object().into_iter().flatten()
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        let members = self.as_object()?;
        if members.len() > MOST_SEARCHED_IN_TURN {
            return members.get(key);
        }
        members
            .iter()
            .find_map(|(name, value)| (name == key).then_some(value))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.as_object_mut()?.get_mut(key)
    }

    /// Sets a member of an object. Any other value is left as it is.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<Json>) {
        if let Some(members) = self.as_object_mut() {
            members.insert(key.into(), value.into());
        }
    }

    /// Takes a member out of an object and keeps the order of the others.
    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.as_object_mut()?.shift_remove(key)
    }

    /// The number of values and keys in it, itself included.
    pub fn size(&self) -> usize {
        let in_items: usize = self.items().iter().map(Self::size).sum();
        let in_members: usize = self.members().map(|(_, member)| 1 + member.size()).sum();
        1 + in_items + in_members
    }

    /// About how much memory it takes.
    pub fn memory_bytes(&self) -> usize {
        let text = self.as_str().map_or(0, str::len);
        let items: usize = self.items().iter().map(Self::memory_bytes).sum();
        let members = self
            .members()
            .map(|(key, member)| key.len() + member.memory_bytes());
        VALUE_BYTES + text + items + members.sum::<usize>()
    }

    /// The type with its article, for messages.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
        }
    }
}

/// Members count in the order of their keys, since equality ignores the order written.
impl Hash for Json {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Number(number) => number.hash(state),
            Self::String(text) => text.hash(state),
            Self::Array(items) => items.hash(state),
            Self::Object(members) => {
                let mut sorted: Vec<_> = members.iter().collect();
                sorted.sort_unstable_by_key(|(key, _)| *key);
                sorted.hash(state);
            }
        }
    }
}

/// A missing member reads as null.
impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        self.get(key).unwrap_or(&NULL)
    }
}

/// A missing item reads as null.
impl Index<usize> for Json {
    type Output = Json;

    fn index(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&NULL)
    }
}
