//! The entries of a step's `capture`.

use super::expectation::read_regex;
use super::scope;
use super::selector::{Selector, SelectorKey};
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use strum::{EnumIter, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum CaptureKey {
    Single,
    Matches,
    Type,
    Secret,
}

pub(super) fn capture_keys() -> Vec<&'static str> {
    [SelectorKey::VARIANTS, CaptureKey::VARIANTS].concat()
}

pub(crate) struct Capture {
    pub name: String,
    pub selector: Selector,
    /// Takes the only item out of an array, such as the one match of a JSONPath.
    pub single: bool,
    /// Takes the first group, or else the whole match, out of the selected string.
    pub matches: Option<fancy_regex::Regex>,
    /// What to turn the value into. It keeps its JSON type when absent.
    pub converted: Option<Conversion>,
    pub secret: bool,
}

#[derive(Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Conversion {
    /// From text that spells one, such as the `17` of "Created note 17".
    Number,
    String,
    /// Percent-encoded, to stand in a URI.
    UriPart,
}

/// The text of `at` alone, or a mapping.
pub(super) fn read_capture(name: &str, field: Field<'_>) -> Result<Capture> {
    if scope::is_reserved(name) || name.is_empty() || name.contains(['$', '{', '}']) {
        return Err(field.error(format!("a capture cannot be named `{name}`")));
    }
    let mut capture = Capture {
        name: name.to_owned(),
        selector: Selector::read_short_or_long(&field, CaptureKey::VARIANTS)?,
        single: false,
        matches: None,
        converted: None,
        secret: false,
    };
    if field.value.as_object().is_some() {
        let fields = Keyed::allowing(&field, &capture_keys())?;
        capture.single = fields.or_default(CaptureKey::Single, Field::bool)?;
        capture.matches = fields.optional(CaptureKey::Matches, read_regex)?;
        capture.converted = fields.optional(CaptureKey::Type, |name| name.variant("type"))?;
        capture.secret = fields.or_default(CaptureKey::Secret, Field::bool)?;
    }
    if capture.matches.is_some() && capture.selector.gives_matches() && !capture.single {
        return Err(field
            .error("`matches` needs a string, and a JSONPath gives an array")
            .with_fix("add `single: true`"));
    }
    Ok(capture)
}
