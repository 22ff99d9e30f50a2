//! Places in a result, which may lie inside JSON text.

use crate::base::json::{self, Json, pointer};

/// As the `at` and `json` of a step.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct ResultPlace {
    pub at: String,
    pub json: Option<String>,
}

impl ResultPlace {
    pub fn at(pointer: &str) -> Self {
        Self {
            at: pointer.to_owned(),
            json: None,
        }
    }

    /// The whole of the JSON text that stands here.
    pub fn parsed(&self) -> Self {
        Self {
            at: self.at.clone(),
            json: Some(String::new()),
        }
    }

    pub fn join(&self, token: impl std::fmt::Display) -> Self {
        let mut joined = self.clone();
        pointer::push(joined.innermost_mut(), &token.to_string());
        joined
    }

    pub fn innermost(&self) -> &str {
        self.json.as_ref().unwrap_or(&self.at)
    }

    pub fn innermost_mut(&mut self) -> &mut String {
        self.json.as_mut().unwrap_or(&mut self.at)
    }

    pub fn key(&self) -> String {
        key_of(self.innermost())
    }

    /// The start of an expectation or a capture.
    pub fn to_json(&self) -> Json {
        let mut written = Json::object();
        written.set("at", &self.at);
        if let Some(inner) = &self.json {
            written.set("json", inner);
        }
        written
    }
}

/// The last token that is no index: `ids` for `/ids/0`.
pub(super) fn key_of(at: &str) -> String {
    let key = pointer::tokens(at).rfind(|token| token.parse::<usize>().is_err());
    key.unwrap_or_default().into_owned()
}

/// The object or array that a text spells.
pub(super) fn json_in(text: &str) -> Option<Json> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    json::parse(text).ok()
}

/// A string or a number in a result.
pub(super) struct HeldValue {
    pub place: ResultPlace,
    pub value: Json,
    /// Whether it is a string whose JSON has values of its own in the list.
    pub is_json_text: bool,
}

/// Those inside JSON text come last, since a plain pointer is the simpler way to a value.
pub(super) fn held_values(result: &Json) -> Vec<HeldValue> {
    let mut outer = Vec::new();
    let mut inner = Vec::new();
    for (at, value) in scalars(result) {
        let parsed = value.as_str().and_then(json_in);
        for (json, value) in parsed.iter().flat_map(scalars) {
            inner.push(HeldValue {
                place: ResultPlace {
                    at: at.clone(),
                    json: Some(json),
                },
                value: value.clone(),
                is_json_text: false,
            });
        }
        outer.push(HeldValue {
            place: ResultPlace::at(&at),
            value: value.clone(),
            is_json_text: parsed.is_some(),
        });
    }
    outer.extend(inner);
    outer
}

/// The strings and numbers in a value, with their pointers.
pub(super) fn scalars(value: &Json) -> Vec<(String, &Json)> {
    let mut found = Vec::new();
    value.walk(&mut |at, part| {
        if matches!(part, Json::String(_) | Json::Number(_)) {
            found.push((at.to_owned(), part));
        }
    });
    found
}

/// A string as it is, and a number as it was spelt, but `7` for `7.0`.
pub(super) fn spelling(value: &Json) -> &str {
    match value {
        Json::String(text) => text,
        Json::Number(number) => number.as_str().trim_end_matches(".0"),
        _ => "",
    }
}
