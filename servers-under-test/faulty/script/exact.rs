//! JSON that survives `serde_json::Value`.
//!
//! A number or string that `Value` would alter (`2^64`, `1.10`, a lone surrogate) is kept as its
//! source text inside a one-key object, which `write` unwraps again.

use indexmap::IndexMap;
use serde_json::{Value, json, value::RawValue};

const VERBATIM: &str = "\0verbatim";
const MAX_DEPTH: usize = 256;

pub(crate) fn parse(text: &str) -> Result<Value, String> {
    convert(from_text(text)?, 0)
}

fn from_text<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

fn convert(raw: &RawValue, depth: usize) -> Result<Value, String> {
    if depth > MAX_DEPTH {
        return Err(format!("JSON nested deeper than {MAX_DEPTH} levels"));
    }
    let text = raw.get();
    match text.as_bytes().first() {
        Some(b'{') => from_text::<IndexMap<String, &RawValue>>(text)?
            .into_iter()
            .map(|(key, value)| Ok((key, convert(value, depth + 1)?)))
            .collect(),
        Some(b'[') => from_text::<Vec<&RawValue>>(text)?
            .into_iter()
            .map(|item| convert(item, depth + 1))
            .collect(),
        _ => Ok(match from_text::<Value>(text) {
            Ok(Value::Number(number)) if number.to_string() != text => verbatim(text),
            Ok(value) => value,
            Err(_) => verbatim(text),
        }),
    }
}

/// A value that is written as exactly this text.
pub(crate) fn verbatim(text: &str) -> Value {
    json!({ VERBATIM: text })
}

/// The source text of a value that was kept verbatim.
pub(crate) fn as_verbatim(value: &Value) -> Option<&str> {
    value.get(VERBATIM)?.as_str()
}

pub(crate) fn write(value: &Value) -> String {
    if let Some(text) = as_verbatim(value) {
        return text.to_owned();
    }
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(write).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let members: Vec<_> = members
                .iter()
                .map(|(key, value)| format!("{}:{}", json!(key), write(value)))
                .collect();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

/// A string's own text, and the JSON text of anything else.
pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| write(value), str::to_owned)
}

/// The nearest ordinary value, for a validator.
pub(crate) fn approximate(value: &Value) -> Value {
    map_leaves(value, &|leaf| match as_verbatim(leaf) {
        Some(text) if text.starts_with('"') => json!("\u{fffd}"),
        Some(text) => from_text(text).unwrap_or_else(|_| json!(f64::MAX)),
        None => leaf.clone(),
    })
}

/// A copy with `change` applied to everything that is neither an array nor an object.
pub(crate) fn map_leaves(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| map_leaves(item, change)).collect(),
        Value::Object(members) if as_verbatim(value).is_none() => members
            .iter()
            .map(|(key, value)| (key.clone(), map_leaves(value, change)))
            .collect(),
        leaf => change(leaf),
    }
}
