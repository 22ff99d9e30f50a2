//! A JSON Schema written in a case file.

use super::dialect::Dialect;
use super::validate::Validator;
use super::violation::meta_violations;
use super::walk;
use crate::base::error::{Error, Result};
use crate::base::files::{Field, Origin};
use crate::base::json::{Json, pointer};
use crate::base::text;
use std::sync::OnceLock;

const KEYWORDS: &str = "\
    $anchor $comment $defs $dynamicAnchor $dynamicRef $id $ref $schema additionalProperties \
    allOf anyOf const contains contentEncoding contentMediaType contentSchema default \
    definitions dependentRequired dependentSchemas deprecated description else enum examples \
    exclusiveMaximum exclusiveMinimum format if items maxContains maxItems maxLength \
    maxProperties maximum minContains minItems minLength minProperties minimum multipleOf not \
    oneOf pattern patternProperties prefixItems properties propertyNames readOnly required then \
    title type unevaluatedItems unevaluatedProperties uniqueItems writeOnly";
/// Known as well where the schema names a dialect before 2020-12.
const OLDER_KEYWORDS: &str = "additionalItems dependencies id $recursiveAnchor $recursiveRef";

pub(crate) struct UserSchema {
    pub source: Json,
    /// A built-in case pays for its validator only when it runs.
    validator: OnceLock<Result<Validator, String>>,
}

impl UserSchema {
    /// The schema of a built-in case is not checked.
    pub fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        let schema = Self::of(field.value.clone());
        if origin == Origin::Builtin {
            return Ok(schema);
        }
        if !walk::is_schema(field.value) {
            return Err(field.must_be("a JSON Schema"));
        }
        let dialect = Dialect::of(field.value).map_err(|problem| field.error(problem))?;
        check_keywords(field, dialect)?;
        // A schema with variables cannot be compiled until they have values.
        if !schema.has_variables()
            && let Err(problem) = schema.validator()
        {
            return Err(why_unusable(field, dialect, &problem));
        }
        Ok(schema)
    }

    pub fn of(source: Json) -> Self {
        Self {
            source,
            validator: OnceLock::new(),
        }
    }

    pub fn has_variables(&self) -> bool {
        self.source.compact().contains("${")
    }

    pub fn validator(&self) -> Result<&Validator, String> {
        self.validator
            .get_or_init(|| Validator::new(&self.source))
            .as_ref()
            .map_err(String::clone)
    }
}

/// Those of every dialect.
pub(crate) fn known_keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split(' ').chain(OLDER_KEYWORDS.split(' '))
}

/// JSON Schema ignores a keyword that it does not know, so a misspelt one would always pass.
fn check_keywords(field: &Field<'_>, dialect: Dialect) -> Result<()> {
    let mut known: Vec<&str> = KEYWORDS.split(' ').collect();
    if dialect != Dialect::Draft2020 {
        known.extend(OLDER_KEYWORDS.split(' '));
    }
    for node in walk::all(field.value) {
        for (keyword, _) in node.schema.members() {
            if !keyword.starts_with("x-") && !known.contains(&keyword.as_str()) {
                let at = pointer::join(&node.pointer, keyword);
                let message = text::unknown("JSON Schema keyword", keyword, known);
                return Err(error_inside(field, &at, message));
            }
        }
    }
    Ok(())
}

/// The meta-schema's complaint comes first, since it has an exact place.
fn why_unusable(field: &Field<'_>, dialect: Dialect, problem: &str) -> Error {
    match meta_violations(field.value, dialect).first() {
        Some(found) => {
            let message = format!("invalid JSON Schema: {}", found.message);
            error_inside(field, &found.pointer, message)
        }
        None => field.error(format!("this schema cannot be used: {problem}")),
    }
}

/// `at` is a pointer into the schema.
fn error_inside(field: &Field<'_>, at: &str, message: String) -> Error {
    field
        .document
        .error(&format!("{}{at}", field.pointer), message)
}
