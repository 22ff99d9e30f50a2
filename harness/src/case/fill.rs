//! Putting values into a case as it is written, so that it means what it would with variables.

use super::template::{self, Embedding};
use crate::base::json::{self, Json, Map, path};

/// Under these keys of a case, `matches` and `at` are data like any other.
const DATA_KEYS: [&str; 15] = [
    "upstream",
    "arguments",
    "params",
    "answers",
    "headers",
    "equals",
    "contains",
    "like",
    "schema",
    "must",
    "when",
    "with",
    "values",
    "value",
    "results",
];

/// The value of a name, which is a template itself. None leaves the name as it is.
type Known<'a> = &'a dyn Fn(&str) -> Result<Option<Json>, String>;

/// What a string is, which decides how a value is put into it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Case,
    Data,
    Pattern,
    Selector,
    Number,
}

impl Place {
    fn under(self, key: &str) -> Self {
        match key {
            _ if self == Self::Data || DATA_KEYS.contains(&key) => Self::Data,
            "matches" => Self::Pattern,
            "at" | "json" | "ignore" | "capture" => Self::Selector,
            _ if self == Self::Selector => Self::Selector,
            "min" | "max" | "length" => Self::Number,
            _ => Self::Case,
        }
    }
}

/// `written` is a case, or a list of steps.
pub(crate) fn fill_in(written: &Json, known: Known<'_>) -> Result<Json, String> {
    fill_value(written, known, Place::Case)
}

fn fill_value(value: &Json, known: Known<'_>, place: Place) -> Result<Json, String> {
    match value {
        Json::String(text) => match template::lone_name(text).map(known).transpose()?.flatten() {
            Some(whole) if place == Place::Number => Ok(as_number(whole)),
            Some(whole) if place != Place::Pattern => Ok(whole),
            _ => fill_text(text, known, place).map(Json::from),
        },
        Json::Array(items) => items
            .iter()
            .map(|item| fill_value(item, known, place))
            .collect(),
        Json::Object(members) => {
            let mut filled = Map::default();
            for (key, member) in members.iter() {
                let member = fill_value(member, known, place.under(key))?;
                filled.insert(fill_text(key, known, Place::Data)?, member);
            }
            Ok(filled.into())
        }
        other => Ok(other.clone()),
    }
}

/// A variable may hold text that spells a number, and a file may not.
fn as_number(value: Json) -> Json {
    let spelt = value.as_str().and_then(|text| json::parse(text).ok());
    spelt
        .filter(|one| one.as_number().is_some())
        .unwrap_or(value)
}

fn fill_text(text: &str, known: Known<'_>, place: Place) -> Result<String, String> {
    if !template::uses_any(&text.into(), &|name| !matches!(known(name), Ok(None))) {
        return Ok(text.to_owned());
    }
    let embedding = match place {
        Place::Pattern => Embedding::Pattern,
        Place::Selector if path::is_path(text) => Embedding::Path,
        Place::Case | Place::Data | Place::Selector | Place::Number => Embedding::Text,
    };
    template::splice(text, embedding, known)
}
