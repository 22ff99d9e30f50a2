//! The named sets of payloads, read from cases/payloads/ when first used.

use crate::base::error::Result;
use crate::base::files::{Document, Field, Keyed, Source};
use crate::base::json::{Json, surrogate};
use crate::base::order::Order as _;
use crate::base::text;
use strum::{IntoStaticStr, VariantNames};

/// The file of a set, as it is built into the binary.
struct SetFile {
    set: &'static str,
    path: &'static str,
    text: &'static str,
}

/// Declares `SET_NAMES` and `FILES` from one list of names and files.
macro_rules! sets {
    ($($name:literal: $file:literal),* $(,)?) => {
        pub(crate) const SET_NAMES: &[&str] = &[$($name),*];
        const FILES: &[SetFile] = &[$(SetFile {
            set: $name,
            path: concat!("cases/payloads/", $file),
            text: include_str!(concat!("../../../cases/payloads/", $file)),
        }),*];
    };
}
sets!(
    "backslashes": "backslashes.yaml",
    "unicode": "unicode.yaml",
    "control": "control.yaml",
    "signs": "signs.yaml",
    "editing": "editing.yaml",
    "quotes": "quotes.yaml",
    "json": "json.yaml",
    "whitespace": "whitespace.yaml",
    "lookalikes": "lookalikes.yaml",
    "numbers": "numbers.json",
    "structures": "structures.yaml",
    "large": "large.yaml",
    "surrogates": "surrogates.json",
);

/// The sets that may well stop a server.
const HARSH_SETS: [&str; 2] = ["large", "surrogates"];

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum PayloadKey {
    Name,
    Value,
    Repeat,
    Bare,
    Escaped,
}

/// A value to send through a server and look for in what comes back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Payload {
    pub name: String,
    /// The set that it is from; none for a case's own value.
    pub set: Option<&'static str>,
    pub value: Json,
    /// Sent with no text around it, which would hide what it tests, such as trimming.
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

    pub fn is_harsh(&self) -> bool {
        self.set.is_some_and(|set| HARSH_SETS.contains(&set))
    }
}

/// The payloads of a set; none for a name that is not in [`SET_NAMES`].
pub(crate) fn set(name: &str) -> Result<Vec<Payload>> {
    let Some(file) = FILES.iter().find(|file| file.set == name) else {
        return Ok(Vec::new());
    };
    let document = Document::parse(Source::embedded(file.path, file.text))?;
    document.root().list(|entry| read(file.set, &entry))
}

/// Every payload, taking from each set in turn, so that a small budget still meets every sort.
/// Those that may well stop a server come last.
pub(crate) fn all() -> Result<Vec<Payload>> {
    let mut ranked = Vec::new();
    for name in SET_NAMES {
        ranked.extend(set(name)?.into_iter().enumerate());
    }
    ranked.order_by(|(rank, payload)| (payload.is_harsh(), *rank));
    Ok(ranked.into_iter().map(|(_, payload)| payload).collect())
}

fn read(set: &'static str, entry: &Field<'_>) -> Result<Payload> {
    let fields = Keyed::read(entry)?;
    let value = fields.required(PayloadKey::Value)?;
    Ok(Payload {
        name: fields.required(PayloadKey::Name)?.string()?,
        set: Some(set),
        value: match fields.optional(PayloadKey::Repeat, Field::integer)? {
            Some(times) => value.str()?.repeat(times).into(),
            None => value.value.clone(),
        },
        bare: fields.or_default(PayloadKey::Bare, Field::bool)?,
        escaped: fields.or_default(PayloadKey::Escaped, Field::bool)?,
    })
}

/// Whether JSON promises that this value survives between systems (RFC 8259, sections 6 and 8.2).
pub(crate) fn is_interoperable(value: &Json) -> bool {
    match value {
        Json::Number(number) => Json::from(number.as_f64()) == *value,
        Json::String(text) => surrogate::characters(text).all(|character| character.is_ok()),
        Json::Array(items) => items.iter().all(is_interoperable),
        Json::Object(members) => members.values().all(is_interoperable),
        Json::Null | Json::Bool(_) => true,
    }
}
