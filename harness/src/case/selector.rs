//! `at` and `json`, which pick a part of a reply.

use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use crate::base::json::{path, pointer};
use strum::{IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum SelectorKey {
    At,
    Json,
}

/// Each of the two is a JSON Pointer or a JSONPath, and may hold variables.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Selector {
    pub at: String,
    /// Leads on into the JSON that the string at `at` holds.
    pub json: Option<String>,
}

impl Selector {
    pub fn is_whole(&self) -> bool {
        self.at.is_empty() && self.json.is_none()
    }

    /// Whether its value is known to be an array of matches.
    pub fn gives_matches(&self) -> bool {
        let mut parts = self.json.iter().chain([&self.at]);
        parts.any(|part| path::is_path(part) && !part.starts_with("${"))
    }

    /// Whether its value is known to be an array of just one match.
    pub(super) fn gives_one_match(&self) -> bool {
        let mut parts = self.json.iter().chain([&self.at]);
        self.gives_matches() && parts.all(|part| !path::is_path(part) || path::is_singular(part))
    }

    /// From a mapping that may have no other keys than `at`, `json` and `others`.
    pub(super) fn read(field: &Field<'_>, others: &[&str]) -> Result<Self> {
        let fields = Keyed::allowing(field, &[SelectorKey::VARIANTS, others].concat())?;
        Ok(Self {
            at: fields.or_default(SelectorKey::At, read_part)?,
            json: fields.optional(SelectorKey::Json, read_part)?,
        })
    }

    /// From the text of `at` alone, or from a mapping as for [`Self::read`].
    pub(super) fn read_short_or_long(field: &Field<'_>, others: &[&str]) -> Result<Self> {
        if field.value.as_object().is_none() {
            return Ok(Self {
                at: read_part(field)?,
                json: None,
            });
        }
        let selector = Self::read(field, others)?;
        if selector.json.is_none() {
            Keyed::allowing(field, &[SelectorKey::VARIANTS, others].concat())?
                .required(SelectorKey::At)?;
        }
        Ok(selector)
    }
}

/// A JSON Pointer or a JSONPath.
pub(super) fn read_part(field: &Field<'_>) -> Result<String> {
    let text = field.string()?;
    if !path::is_path(&text) {
        if pointer::is_valid(&text) {
            return Ok(text);
        }
        return Err(field.must_be(
            "a JSON Pointer such as /structuredContent/id, or a JSONPath such as $.content[*].text",
        ));
    }
    // One with a variable in it cannot be checked until the case runs.
    if !text.contains("${") {
        path::check(&text).map_err(|problem| {
            field
                .error(format!("invalid JSONPath: {problem}"))
                .with_fix("paths look like $.a[0], $['a-b'], $..a and $.a[?@.b == 'c']")
        })?;
    }
    Ok(text)
}
