//! Conversions between exact values, Rust values and `serde_json`.

use super::{Json, Map, Number, surrogate};
use serde_json::Value;

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Json {
            fn from(value: $integer) -> Self {
                Self::Number(Number::from_valid(value.to_string()))
            }
        }
    )*};
}
from_integers!(i32, i64, i128, u16, u32, u64, usize);

/// Each line is one `From` conversion.
macro_rules! from_values {
    ($($value:ident: $source:ty => $json:expr),* $(,)?) => {$(
        impl From<$source> for Json {
            fn from($value: $source) -> Self {
                $json
            }
        }
    )*};
}
from_values!(
    flag: bool => Json::Bool(flag),
    number: Number => Json::Number(number),
    double: f64 => Json::from(&Value::from(double)),
    text: &str => Json::String(text.to_owned()),
    text: &String => Json::String(text.clone()),
    text: String => Json::String(text),
    members: Map => Json::Object(Box::new(members)),
    json: &Json => json.clone(),
);

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Json::Null,
            Value::Bool(flag) => Json::Bool(*flag),
            Value::Number(number) => Json::Number(Number::from_valid(number.to_string())),
            Value::String(text) => surrogate::held(text).into(),
            Value::Array(items) => items.iter().collect(),
            Value::Object(members) => members
                .iter()
                .map(|(key, member)| (surrogate::held(key), member.into()))
                .collect::<Map>()
                .into(),
        }
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Json::Null, Into::into)
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Json::Array(items.into_iter().map(Into::into).collect())
    }
}

impl Number {
    /// The nearest `serde_json` number. One past the range of a double becomes the largest.
    pub fn to_serde(&self) -> serde_json::Number {
        self.as_str().parse().unwrap_or_else(|_| {
            let nearest = self.as_f64().clamp(f64::MIN, f64::MAX);
            serde_json::Number::from_f64(nearest).unwrap_or_else(|| 0.into())
        })
    }
}

impl Json {
    /// The nearest `serde_json` value: numbers past 64 bits round, and lone surrogates become
    /// U+FFFD.
    pub fn to_serde(&self) -> Value {
        match self {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => Value::Number(number.to_serde()),
            Json::String(text) => surrogate::replaced(text).into(),
            Json::Array(items) => items.iter().map(Json::to_serde).collect(),
            Json::Object(members) => members
                .iter()
                .map(|(key, member)| (surrogate::replaced(key), member.to_serde()))
                .collect(),
        }
    }
}
