//! How a value breaks a schema, or a schema its meta-schema, in a few short messages.

use super::dialect::Dialect;
use crate::base::json::Json;
use crate::base::text;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

const MOST_VIOLATIONS: usize = 20;
/// How many of a meta-schema's complaints are read before repeats are dropped.
const MOST_META_ERRORS: usize = 200;
const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    /// Into the value.
    pub pointer: String,
    /// Into the schema.
    pub schema_pointer: String,
    pub message: String,
}

impl Violation {
    fn of(error: &ValidationError<'_>) -> Self {
        Self {
            pointer: error.instance_path().to_string(),
            schema_pointer: error.schema_path().to_string(),
            message: describe(error),
        }
    }
}

pub(super) fn first_few(validator: &jsonschema::Validator, value: &Value) -> Vec<Violation> {
    if validator.is_valid(value) {
        return Vec::new();
    }
    let errors = validator.iter_errors(value).take(MOST_VIOLATIONS);
    errors.map(|error| Violation::of(&error)).collect()
}

/// The ways in which a schema breaks its dialect's meta-schema.
pub(crate) fn meta_violations(schema: &Json, dialect: Dialect) -> Vec<Violation> {
    let validator = match dialect {
        Dialect::Draft4 => jsonschema::draft4::meta::validator(),
        Dialect::Draft6 => jsonschema::draft6::meta::validator(),
        Dialect::Draft7 => jsonschema::draft7::meta::validator(),
        Dialect::Draft2019 => jsonschema::draft201909::meta::validator(),
        Dialect::Draft2020 => jsonschema::draft202012::meta::validator(),
    };
    let schema = schema.to_serde();
    if validator.is_valid(&schema) {
        return Vec::new();
    }
    let mut violations: Vec<_> = validator
        .iter_errors(&schema)
        .take(MOST_META_ERRORS)
        .map(|error| Violation::of(deepest(&error)))
        .collect();
    // Each vocabulary of 2020-12 repeats the same complaint.
    violations.dedup_by(|later, earlier| later.pointer == earlier.pointer);
    violations.truncate(MOST_VIOLATIONS);
    violations
}

/// Within a failed `anyOf`, the complaint that got furthest into the value.
fn deepest<'a, 'e>(error: &'a ValidationError<'e>) -> &'a ValidationError<'e> {
    let ValidationErrorKind::AnyOf { context } = error.kind() else {
        return error;
    };
    let branches = context.iter().flatten().map(deepest);
    match branches.max_by_key(|inner| path_length(inner)) {
        Some(inner) if path_length(inner) > path_length(error) => inner,
        _ => error,
    }
}

fn path_length(error: &ValidationError<'_>) -> usize {
    error.instance_path().as_str().len()
}

/// The error's message, with the value in it shortened.
pub(super) fn describe(error: &ValidationError<'_>) -> String {
    let value = text::brief(&Json::from(error.instance().as_ref()));
    text::clip(&error.masked_with(value).to_string(), LONGEST_MESSAGE)
}
