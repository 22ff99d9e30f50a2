//! Replacing secrets in a JSON value, so that it is still a valid schema, case or report.

use super::hidden::{any_is_hidden, placeholder_of, redact_as, redact_name};
use super::set::TextRole;
use crate::base::json::{Json, Map};
use std::borrow::Cow;

/// Members whose values are names, which a reader of a schema, case or report looks up.
const NAMING_KEYS: &[&str] = &[
    "$ref",
    "$schema",
    "basis",
    "call",
    "case",
    "check",
    "client",
    "each",
    "effect",
    "format",
    "id",
    "kind",
    "level",
    "name",
    "pointer",
    "profiles",
    "protocols",
    "request",
    "required",
    "side",
    "status",
    "tool",
    "type",
    "verdict",
];
/// Members that hold what a tool is sent. Inside them, even an `id` or a `name` is content.
const DATA_KEYS: &[&str] = &["arguments", "witness"];

/// A shorter number may well be a count or a version, unless a tool was sent it.
const SHORTEST_NUMBER: usize = 4;

/// Redacts every string and key, so that the result is still JSON of the same form. A number that
/// is a secret becomes a string.
pub(crate) fn redact_json(value: &mut Json) {
    if any_is_hidden() {
        redact_value(value, TextRole::Content);
    }
}

fn redact_value(value: &mut Json, role: TextRole) {
    match value {
        Json::String(text) => {
            if let Cow::Owned(redacted) = redact_as(text, role) {
                *text = redacted;
            }
        }
        Json::Number(number) if number.as_str().len() >= SHORTEST_NUMBER => redact_number(value),
        Json::Array(items) => {
            for item in items {
                redact_value(item, role);
            }
        }
        Json::Object(members) => {
            redact_keys(members);
            for (key, member) in members.iter_mut() {
                redact_member(key, member);
            }
        }
        _ => {}
    }
}

/// Only a whole number counts, since digits turn up in longer ones by chance.
fn redact_number(value: &mut Json) {
    let Some(number) = value.as_number() else {
        return;
    };
    // A server may write the secret 4711 as 4711.0 or 4.711e3.
    let placeholder =
        placeholder_of(number.as_str()).or_else(|| placeholder_of(&number.as_i128()?.to_string()));
    if let Some(placeholder) = placeholder {
        *value = placeholder.into();
    }
}

fn redact_keys(members: &mut Map) {
    let holds_secret = members
        .keys()
        .any(|key| matches!(redact_name(key), Cow::Owned(_)));
    if holds_secret {
        *members = members
            .drain(..)
            .map(|(key, member)| (redact_name(&key).into_owned(), member))
            .collect();
    }
}

fn redact_member(key: &str, member: &mut Json) {
    if DATA_KEYS.contains(&key) {
        redact_data(member);
    } else if NAMING_KEYS.contains(&key) {
        redact_value(member, TextRole::Name);
    } else {
        redact_value(member, TextRole::Content);
    }
}

/// Redacts every string as content, whatever key it stands under.
fn redact_data(value: &mut Json) {
    match value {
        Json::Array(items) => {
            for item in items {
                redact_data(item);
            }
        }
        Json::Object(members) => {
            for member in members.values_mut() {
                redact_data(member);
            }
        }
        _ => redact_number(value),
    }
    redact_value(value, TextRole::Content);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::base::secrets::hide;

    #[test]
    fn a_number_that_is_a_secret_is_hidden() {
        hide("73105529", "<pin>");
        hide("917", "<code>");
        let text = r#"{"default":73105529,"enum":[7.3105529e7,173105529],"passed":917,"arguments":{"a":917}}"#;
        let mut value = crate::base::json::parse(text).unwrap();
        redact_json(&mut value);
        let expected = json!({
            "default": "<pin>",
            "enum": ["<pin>", 173_105_529],
            "passed": 917,
            "arguments": {"a": "<code>"},
        });
        assert_eq!(value, expected);
    }

    #[test]
    fn a_secret_that_is_a_word_leaves_names_alone() {
        hide("quokka", "<word>");
        hide("quoll-77", "<it>");
        let mut value = json!({
            "quokka": {"required": ["quokka"], "title": "quokka"},
            "quoll-77": {"name": "quoll-77"},
            "arguments": {"id": "quokka"},
        });
        redact_json(&mut value);
        let expected = json!({
            "quokka": {"required": ["quokka"], "title": "<word>"},
            "<it>": {"name": "<it>"},
            "arguments": {"id": "<word>"},
        });
        assert_eq!(value, expected);
    }
}
