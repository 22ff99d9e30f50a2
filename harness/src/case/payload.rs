//! The named sets of payloads, read from cases/payloads/ when first used.

use crate::base::error::Result;
use crate::base::files::{Document, Field, Source};
use crate::base::json::{Json, surrogate};
use crate::base::text;

macro_rules! sets {
    ($($name:literal: $file:literal),* $(,)?) => {
        pub(crate) const SET_NAMES: &[&str] = &[$($name),*];
        const FILES: &[(&str, &str)] = &[$(($file, include_str!(concat!("../../../cases/payloads/", $file)))),*];
    };
}
sets!(
    "backslashes": "backslashes.yaml",
    "unicode": "unicode.yaml",
    "control": "control.yaml",
    "quotes": "quotes.yaml",
    "json": "json.yaml",
    "whitespace": "whitespace.yaml",
    "numbers": "numbers.json",
    "structures": "structures.yaml",
    "large": "large.yaml",
    "surrogates": "surrogates.json",
);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Payload {
    pub name: String,
    /// The set that it is from; none for a case's own value.
    pub set: Option<&'static str>,
    pub value: Json,
    /// Markers around it would hide what it tests, such as trimming.
    pub bare: bool,
    /// Sent with `\u` escapes in place of raw UTF-8.
    pub escaped: bool,
}

impl Payload {
    /// One of a case's own `values`.
    pub fn own(value: Json) -> Self {
        Self {
            name: text::brief(&value),
            set: None,
            value,
            bare: false,
            escaped: false,
        }
    }
}

/// The payloads of a set; none for a name that is not in [`SET_NAMES`].
pub(crate) fn set(name: &str) -> Result<Vec<Payload>> {
    let Some((name, (file, contents))) = SET_NAMES
        .iter()
        .zip(FILES)
        .find(|(known, _)| **known == name)
    else {
        return Ok(Vec::new());
    };
    Document::parse(Source::embedded(format!("cases/payloads/{file}"), contents))?
        .root()
        .list(|entry| read(name, &entry))
}

/// Every payload, taking from each set in turn, so that a small budget still meets every sort.
/// Those that may well stop a server come last.
pub(crate) fn all() -> Result<Vec<Payload>> {
    let mut ranked = Vec::new();
    for name in SET_NAMES {
        ranked.extend(set(name)?.into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, payload)| {
        (matches!(payload.set, Some("large" | "surrogates")), *rank)
    });
    Ok(ranked.into_iter().map(|(_, payload)| payload).collect())
}

fn read(set: &'static str, entry: &Field<'_>) -> Result<Payload> {
    let fields = entry.fields(&["name", "value", "repeat", "bare", "escaped"])?;
    let value = fields.required("value")?;
    Ok(Payload {
        name: fields.required("name")?.string()?,
        set: Some(set),
        value: match fields.optional("repeat", Field::integer)? {
            Some(times) => value.str()?.repeat(times).into(),
            None => value.value.clone(),
        },
        bare: fields.or_default("bare", Field::bool)?,
        escaped: fields.or_default("escaped", Field::bool)?,
    })
}

/// Whether JSON promises that this value survives between systems (RFC 8259, sections 6 and 8.2).
pub(crate) fn is_interoperable(value: &Json) -> bool {
    match value {
        Json::Number(number) => Json::from(number.as_f64()) == *value,
        Json::String(text) => surrogate::characters(text).all(|character| character.is_ok()),
        _ => value
            .items()
            .iter()
            .chain(value.members().map(|(_, member)| member))
            .all(is_interoperable),
    }
}
