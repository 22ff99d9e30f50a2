//! The kinds of JSON value, which are finer than JSON Schema's types so that no two overlap.
//!
//! `"type": "number"` stands for `Integer` or `Fraction`: `2` and `2.0` are integers, `2.5` is not.

use crate::base::json::Json;

/// Every value is of exactly one kind. The order is the order in which examples are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ValueKind {
    String,
    Integer,
    Fraction,
    Object,
    Array,
    False,
    True,
    Null,
}

impl ValueKind {
    pub const ALL: [Self; 8] = [
        Self::String,
        Self::Integer,
        Self::Fraction,
        Self::Object,
        Self::Array,
        Self::False,
        Self::True,
        Self::Null,
    ];

    pub fn of(value: &Json) -> Self {
        match value {
            Json::Null => Self::Null,
            Json::Bool(false) => Self::False,
            Json::Bool(true) => Self::True,
            Json::Number(number) if number.is_integer() => Self::Integer,
            Json::Number(_) => Self::Fraction,
            Json::String(_) => Self::String,
            Json::Array(_) => Self::Array,
            Json::Object(_) => Self::Object,
        }
    }

    /// The kinds that a name in `type` stands for.
    pub(super) fn named(name: &str) -> &'static [Self] {
        match name {
            "string" => &[Self::String],
            "integer" => &[Self::Integer],
            "number" => &[Self::Integer, Self::Fraction],
            "object" => &[Self::Object],
            "array" => &[Self::Array],
            "boolean" => &[Self::False, Self::True],
            "null" => &[Self::Null],
            _ => &[],
        }
    }

    /// Its place in a set of kinds that is kept in one byte.
    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}
