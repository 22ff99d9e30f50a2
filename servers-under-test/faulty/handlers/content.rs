//! The pieces of a tool's result.

use serde_json::{Value, json};

pub(crate) fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub(crate) fn failure(why: &str) -> Value {
    json!({ "content": [text_block(why)], "isError": true })
}
