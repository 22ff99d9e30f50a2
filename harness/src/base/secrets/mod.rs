//! Values that must appear in nothing that the harness writes.
//!
//! The set is global because captures join it during a run, and every writer needs it.

mod find;

pub(crate) use find::{
    hide_environment, hide_header, hide_if_secret, hide_in_arguments, hide_within, placeholder,
    variable_name,
};

use crate::base::json::Json;
use std::borrow::Cow;
use std::sync::{PoisonError, RwLock};

/// Members whose values are names, which a reader of a schema, case or report looks up.
const NAMING_KEYS: &str = "$ref $schema basis call case check client each effect format id kind level name pointer \
    profiles protocols request required side status tool type verdict";

struct Spelling {
    text: String,
    placeholder: String,
}

impl Spelling {
    /// A secret such as `password` is also a word. Where it stands as a name, it gives nothing away.
    fn is_a_word(&self) -> bool {
        self.text.len() < 16 && self.text.bytes().all(|byte| byte.is_ascii_alphabetic())
    }
}

/// Longest first.
static SPELLINGS: RwLock<Vec<Spelling>> = RwLock::new(Vec::new());

/// Hides `value` from now on, as it is and as a URL, JSON, or JSON inside JSON would spell it.
pub(crate) fn hide(value: &str, placeholder: &str) {
    if value.trim().is_empty() {
        return;
    }
    let inner = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
    let (escaped, ascii) = (
        inner(Json::from(value).compact()),
        inner(Json::from(value).ascii()),
    );
    let once = [escaped.replace('/', "\\/"), escaped, ascii];
    let twice = once.clone().map(|form| inner(Json::from(form).compact()));
    let url = percent_encoding::utf8_percent_encode(value, percent_encoding::NON_ALPHANUMERIC)
        .to_string();
    let url = url
        .replace("%2D", "-")
        .replace("%2E", ".")
        .replace("%5F", "_")
        .replace("%7E", "~");
    let mut spellings = SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
    for text in [value.to_owned(), crate::base::visible::visible(value), url]
        .into_iter()
        .chain(once)
        .chain(twice)
    {
        if !spellings.iter().any(|known| known.text == text) {
            spellings.push(Spelling {
                text,
                placeholder: placeholder.to_owned(),
            });
        }
    }
    spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.text.len()));
}

pub(crate) fn redact(text: &str) -> Cow<'_, str> {
    redact_with(
        &SPELLINGS.read().unwrap_or_else(PoisonError::into_inner),
        text,
        false,
    )
}

/// As [`redact`], for a key, id or keyword, which a secret that is a plain word must not change.
pub(crate) fn redact_name(name: &str) -> Cow<'_, str> {
    redact_with(
        &SPELLINGS.read().unwrap_or_else(PoisonError::into_inner),
        name,
        true,
    )
}

/// Text is split at each secret, so that a placeholder is never searched for a shorter one.
fn redact_with<'a>(spellings: &[Spelling], text: &'a str, is_name: bool) -> Cow<'a, str> {
    let is_there =
        |spelling: &Spelling| text.contains(&spelling.text) && !(is_name && spelling.is_a_word());
    let Some(first) = spellings.iter().position(is_there) else {
        return Cow::Borrowed(text);
    };
    let parts = text
        .split(&spellings[first].text)
        .map(|part| redact_with(&spellings[first + 1..], part, is_name));
    Cow::Owned(
        parts
            .collect::<Vec<_>>()
            .join(&spellings[first].placeholder),
    )
}

/// Redacts every string and key, so that the result is still JSON of the same form.
pub(crate) fn redact_json(value: &mut Json) {
    if !SPELLINGS
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .is_empty()
    {
        redact_value(value, false);
    }
}

fn redact_value(value: &mut Json, is_name: bool) {
    match value {
        Json::String(text) => {
            if let Cow::Owned(redacted) = if is_name {
                redact_name(text)
            } else {
                redact(text)
            } {
                *text = redacted;
            }
        }
        Json::Array(items) => items
            .iter_mut()
            .for_each(|item| redact_value(item, is_name)),
        Json::Object(members) => {
            if members
                .keys()
                .any(|key| matches!(redact_name(key), Cow::Owned(_)))
            {
                **members = members
                    .drain(..)
                    .map(|(key, member)| (redact_name(&key).into_owned(), member))
                    .collect();
            }
            for (key, member) in members.iter_mut() {
                // What a call is sent is data, whatever its keys.
                match key.as_str() {
                    "arguments" | "witness" => redact_data(member),
                    key => redact_value(member, NAMING_KEYS.split(' ').any(|naming| naming == key)),
                }
            }
        }
        _ => {}
    }
}

fn redact_data(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(redact_data),
        Json::Object(members) => members.values_mut().for_each(redact_data),
        _ => {}
    }
    redact_value(value, false);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn a_secret_is_hidden_however_it_is_spelt() {
        hide("hunter\"2/é-unit", "<it>");
        let nested = r#"hunter\\\"2/\\u00e9-unit"#;
        for spelt in [
            "hunter\"2/é-unit",
            r#"hunter\"2/\u00e9-unit"#,
            nested,
            "hunter%222%2F%C3%A9-unit",
        ] {
            assert_eq!(redact(&format!("a {spelt} b")), "a <it> b");
        }
    }

    #[test]
    fn a_secret_that_is_a_word_leaves_names_alone() {
        hide("quokka", "<word>");
        hide("quoll-77", "<it>");
        let mut value = json!({"quokka": {"required": ["quokka"], "title": "quokka"}, "quoll-77": {"name": "quoll-77"}, "arguments": {"id": "quokka"}});
        redact_json(&mut value);
        assert_eq!(
            value,
            json!({"quokka": {"required": ["quokka"], "title": "<word>"}, "<it>": {"name": "<it>"}, "arguments": {"id": "<word>"}})
        );
    }
}
