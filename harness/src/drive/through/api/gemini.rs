//! Google's Gemini API.

use super::common::{self, Answer, LAST_WORDS, Move};
use crate::base::json::{self, Json, Map, json};
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::Offer;

/// Counts, which this API may write as strings.
const COUNTS: [&str; 6] = [
    "minItems",
    "maxItems",
    "minLength",
    "maxLength",
    "minProperties",
    "maxProperties",
];

pub(super) fn offers(body: &Json) -> Vec<Offer> {
    let groups = body["tools"].items().iter();
    let functions = groups.flat_map(|group| member(group, "functionDeclarations").items());
    functions
        .filter_map(|function| common::offer(function, schema_of(function)))
        .collect()
}

/// Not every client sends the id of a call back, so the model's last entry is known by the name.
pub(super) fn delivery(body: &Json, made: &Move) -> Option<Delivery> {
    let (name, _) = made.call()?;
    let contents = &body["contents"];
    let is_models = |content: &Json| content["role"].as_str() == Some("model");
    let last = contents
        .items()
        .iter()
        .rfind(|content| is_models(content))?;
    let mut parts = last["parts"].items().iter();
    if !parts.any(|part| part["functionCall"]["name"].as_str() == Some(name)) {
        return None;
    }
    common::delivery_after(contents, is_models)
}

pub(super) fn answer(streams: bool, next: Option<&Move>) -> Answer {
    let part = match next.and_then(Move::call) {
        Some((name, arguments)) => json!({"functionCall": {"name": name, "args": arguments}}),
        None => json!({"text": LAST_WORDS}),
    };
    let content = json!({"role": "model", "parts": [part]});
    let response = json!({
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    });
    if streams {
        Answer::events([response], "")
    } else {
        Answer::Whole(response)
    }
}

/// The API takes each key in snake case too.
fn member<'a>(object: &'a Json, key: &str) -> &'a Json {
    let mut members = object.members();
    let found = members.find(|(name, _)| in_camel_case(name) == key);
    found.map_or(&object[key], |(_, value)| value)
}

fn in_camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    joined
}

fn schema_of(function: &Json) -> Json {
    match member(function, "parametersJsonSchema") {
        Json::Null => as_json_schema(&function["parameters"]),
        schema => schema.clone(),
    }
}

/// `parameters` is in a dialect of OpenAPI: `{"type": "STRING", "nullable": true}`.
fn as_json_schema(schema: &Json) -> Json {
    if schema.as_object().is_none() {
        return schema.clone();
    }
    let mut converted = Json::object();
    for (key, value) in schema.members() {
        let key = in_camel_case(key);
        let value = match (key.as_str(), value) {
            ("type", Json::String(name)) => name.to_lowercase().into(),
            ("items", _) => as_json_schema(value),
            ("anyOf", Json::Array(forms)) => forms.iter().map(as_json_schema).collect(),
            ("properties", Json::Object(members)) => {
                let members = members.iter();
                let members = members.map(|(name, inner)| (name.clone(), as_json_schema(inner)));
                members.collect::<Map>().into()
            }
            (key, Json::String(digits)) if COUNTS.contains(&key) => {
                json::parse(digits).unwrap_or_else(|_| value.clone())
            }
            _ => value.clone(),
        };
        converted.set(key, value);
    }
    if converted.remove("nullable") == Some(Json::Bool(true)) {
        return json!({"anyOf": [converted, {"type": "null"}]});
    }
    converted
}
