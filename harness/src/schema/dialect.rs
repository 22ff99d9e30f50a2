//! Which version of JSON Schema a schema is written in.

use crate::base::json::Json;
use crate::base::text;

/// Oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub(crate) enum Dialect {
    #[strum(serialize = "Draft-04")]
    Draft4,
    #[strum(serialize = "Draft-06")]
    Draft6,
    #[strum(serialize = "Draft-07")]
    Draft7,
    #[strum(serialize = "2019-09")]
    Draft2019,
    #[strum(serialize = "2020-12")]
    Draft2020,
}

impl Dialect {
    /// The dialect that `$schema` names, or 2020-12 where there is no label.
    pub fn of(schema: &Json) -> Result<Self, String> {
        let Some(label) = schema.get("$schema") else {
            return Ok(Self::Draft2020);
        };
        let known = label.as_str().and_then(Self::from_label);
        known.ok_or_else(|| format!("the dialect {} is unknown", text::brief(label)))
    }

    pub fn from_label(label: &str) -> Option<Self> {
        let address = label
            .strip_prefix("http://")
            .or_else(|| label.strip_prefix("https://"))?;
        match address
            .trim_end_matches('#')
            .strip_prefix("json-schema.org/")?
        {
            "draft-04/schema" => Some(Self::Draft4),
            "draft-06/schema" => Some(Self::Draft6),
            "draft-07/schema" => Some(Self::Draft7),
            "draft/2019-09/schema" => Some(Self::Draft2019),
            "draft/2020-12/schema" => Some(Self::Draft2020),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the keywords beside a `$ref` have no effect.
    pub fn ignores_ref_siblings(self) -> bool {
        self <= Self::Draft7
    }

    pub fn id_keyword(self) -> &'static str {
        if self == Self::Draft4 { "id" } else { "$id" }
    }

    pub(super) fn draft(self) -> jsonschema::Draft {
        match self {
            Self::Draft4 => jsonschema::Draft::Draft4,
            Self::Draft6 => jsonschema::Draft::Draft6,
            Self::Draft7 => jsonschema::Draft::Draft7,
            Self::Draft2019 => jsonschema::Draft::Draft201909,
            Self::Draft2020 => jsonschema::Draft::Draft202012,
        }
    }
}
