//! Call results for tests.

use crate::base::json::{self, Json, json};

pub(crate) fn text(text: impl Into<String>) -> Json {
    json!({ "content": [{ "type": "text", "text": (text.into()) }] })
}

pub(crate) fn structured(value: impl Into<Json>) -> Json {
    json!({ "content": [], "structuredContent": { "value": (value.into()) } })
}

pub(crate) fn parsed(text: &str) -> Json {
    json::parse(text).unwrap()
}
