//! How a value breaks a schema, or a schema its meta-schema, in a few short messages.

use super::dialect::Dialect;
use super::instance::{Instance, Metered};
use crate::base::json::Json;
use crate::base::limits::ValueCount;
use crate::base::text;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;

const MOST_VIOLATIONS: usize = 20;
/// How many of a meta-schema's complaints are read before repeats are dropped.
const MOST_META_ERRORS: usize = 200;
/// All complaints are held before the first is given. So a schema of more values gets only one.
const LARGEST_FULLY_JUDGED: usize = 10_000;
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
    /// `whole` is the value that was validated.
    fn of(error: &ValidationError<'_>, whole: &Json) -> Self {
        let pointer = error.instance_path().to_string();
        let message = match whole.pointer(&pointer) {
            Some(value) => describe(error, value),
            // A key on the way holds a lone surrogate, which the pointer spells as U+FFFD.
            None => text::clip(&error.masked().to_string(), LONGEST_MESSAGE),
        };
        Self {
            pointer,
            schema_pointer: error.schema_path().to_string(),
            message,
        }
    }

    /// For a value that is known to be invalid, but not where.
    pub(super) fn of_whole(value: &Json) -> Self {
        Self {
            pointer: String::new(),
            schema_pointer: String::new(),
            message: format!(
                "{} is not valid, in too many ways to list",
                text::brief(value)
            ),
        }
    }
}

pub(super) fn first_few(
    validator: &jsonschema::Validator<Metered>,
    value: &Json,
) -> Vec<Violation> {
    let errors = validator
        .iter_errors(Instance::root(value))
        .take(MOST_VIOLATIONS);
    errors.map(|error| Violation::of(&error, value)).collect()
}

pub(super) fn first(validator: &jsonschema::Validator<Metered>, value: &Json) -> Vec<Violation> {
    let error = validator.validate(Instance::root(value)).err();
    error
        .iter()
        .map(|error| Violation::of(error, value))
        .collect()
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
    let converted = schema.to_serde();
    if validator.is_valid(&converted) {
        return Vec::new();
    }
    let mut size = 0;
    schema.walk(&mut |at, _| size += ValueCount::weight(at.len()));
    let errors: Vec<_> = if size > LARGEST_FULLY_JUDGED {
        validator.validate(&converted).err().into_iter().collect()
    } else {
        validator
            .iter_errors(&converted)
            .take(MOST_META_ERRORS)
            .collect()
    };
    let mut violations: Vec<_> = errors
        .iter()
        .map(|error| of_schema(deepest(error), schema))
        .collect();
    // Each vocabulary of 2020-12 repeats the same complaint.
    violations.dedup_by(|later, earlier| later.pointer == earlier.pointer);
    violations.truncate(MOST_VIOLATIONS);
    violations
}

fn of_schema(error: &ValidationError<'_>, schema: &Json) -> Violation {
    let mut violation = Violation::of(error, schema);
    if let Some(message) = unknown_type(error) {
        violation.message = message;
    }
    violation
}

/// The meta-schema's own words for `"type": "str"` speak of an `anyOf` that the user never wrote.
pub(super) fn unknown_type(error: &ValidationError<'_>) -> Option<String> {
    let name = Json::from(error.instance().as_str()?);
    let is_about_type = matches!(error.kind(), ValidationErrorKind::AnyOf { .. })
        && error.instance_path().to_string().ends_with("/type");
    let types = "string, number, integer, boolean, array, object and null";
    is_about_type.then(|| format!("{} is no type; there are {types}", text::brief(&name)))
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
pub(super) fn describe(error: &ValidationError<'_>, value: &Json) -> String {
    let value = text::brief(value);
    text::clip(&error.masked_with(value).to_string(), LONGEST_MESSAGE)
}
