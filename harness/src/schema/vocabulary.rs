//! What each keyword does, and in which dialects.

use super::dialect::Dialect;
use super::walk;
use crate::base::json::Json;

/// Validation keywords that came after Draft-07, which ignores them.
const NEWER: [&str; 9] = [
    "prefixItems",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "unevaluatedItems",
    "minContains",
    "maxContains",
    "$dynamicRef",
    "$recursiveRef",
];

const VALUE_CONSTRAINTS: [&str; 19] = [
    "type",
    "enum",
    "const",
    "multipleOf",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "required",
    "$ref",
    "format",
];

/// Whether the keyword can make a value invalid. `format` can, in clients that assert it.
pub(crate) fn constrains(keyword: &str) -> bool {
    VALUE_CONSTRAINTS.contains(&keyword)
        || NEWER.contains(&keyword)
        || (walk::holds(keyword).is_some()
            && !matches!(keyword, "$defs" | "definitions" | "contentSchema"))
}

/// Whether `dialect` passes over this keyword of `schema`, although another dialect applies it.
pub(crate) fn is_ignored(keyword: &str, schema: &Json, dialect: Dialect) -> bool {
    let since = match keyword {
        "const" | "contains" | "propertyNames" => Dialect::Draft6,
        "if" | "then" | "else" => Dialect::Draft7,
        "prefixItems" | "$dynamicRef" => Dialect::Draft2020,
        _ if NEWER.contains(&keyword) => Dialect::Draft2019,
        _ => Dialect::Draft4,
    };
    if dialect < since {
        return true;
    }
    dialect.ignores_ref_siblings()
        && keyword != "$ref"
        && schema["$ref"].as_str().is_some()
        && constrains(keyword)
}

/// The validation keywords of this subschema that 2020-12 applies and Draft-07 does not.
pub(crate) fn lost_on_draft_7(schema: &Json) -> impl Iterator<Item = &str> {
    let keywords = schema.members().map(|(keyword, _)| keyword.as_str());
    keywords.filter(|keyword| *keyword != "format" && is_ignored(keyword, schema, Dialect::Draft7))
}

/// The validation keywords of this subschema that Draft-07 applies and 2020-12 does not.
pub(crate) fn lost_on_2020(schema: &Json) -> impl Iterator<Item = &str> {
    let mut lost = Vec::new();
    if schema["items"].as_array().is_some() {
        lost.push("items");
    }
    if schema.get("dependencies").is_some() {
        lost.push("dependencies");
    }
    lost.into_iter()
}

/// Whether `type` names this type, alone or in a list.
pub(crate) fn has_type(schema: &Json, name: &str) -> bool {
    let declared = &schema["type"];
    declared
        .items()
        .iter()
        .chain([declared])
        .any(|entry| entry.as_str() == Some(name))
}

/// A type of value that has keywords of its own. It displays in the plural.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum ValueType {
    #[strum(serialize = "strings")]
    String,
    #[strum(serialize = "numbers")]
    Number,
    #[strum(serialize = "arrays")]
    Array,
    #[strum(serialize = "objects")]
    Object,
}

impl ValueType {
    /// The one type that a keyword tests. Values of any other type satisfy it.
    pub fn tested_by(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "minLength" | "maxLength" | "pattern" => Self::String,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                Self::Number
            }
            "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "minItems"
            | "maxItems" | "uniqueItems" | "contains" | "minContains" | "maxContains" => {
                Self::Array
            }
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames"
            | "required"
            | "minProperties"
            | "maxProperties"
            | "dependentRequired"
            | "dependentSchemas"
            | "dependencies" => Self::Object,
            _ => return None,
        })
    }

    pub fn is_type_of(self, value: &Json) -> bool {
        matches!(
            (self, value),
            (Self::String, Json::String(_))
                | (Self::Number, Json::Number(_))
                | (Self::Array, Json::Array(_))
                | (Self::Object, Json::Object(_))
        )
    }

    /// Whether the `type` of a schema names it.
    pub fn is_declared_in(self, schema: &Json) -> bool {
        match self {
            Self::String => has_type(schema, "string"),
            Self::Number => has_type(schema, "number") || has_type(schema, "integer"),
            Self::Array => has_type(schema, "array"),
            Self::Object => has_type(schema, "object"),
        }
    }
}
