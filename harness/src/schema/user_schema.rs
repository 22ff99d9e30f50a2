//! A JSON Schema written in a case file.

use super::{Dialect, Validator, meta_violations, walk};
use crate::base::error::Result;
use crate::base::files::{Field, Origin};
use crate::base::json::{Json, pointer};
use crate::base::text;
use std::sync::OnceLock;

const KEYWORDS: &str = "$anchor $comment $defs $dynamicAnchor $dynamicRef $id $ref $schema additionalProperties allOf \
    anyOf const contains contentEncoding contentMediaType contentSchema default definitions dependentRequired \
    dependentSchemas deprecated description else enum examples exclusiveMaximum exclusiveMinimum format if items \
    maxContains maxItems maxLength maxProperties maximum minContains minItems minLength minProperties minimum \
    multipleOf not oneOf pattern patternProperties prefixItems properties propertyNames readOnly required then \
    title type unevaluatedItems unevaluatedProperties uniqueItems writeOnly";
const OLDER_KEYWORDS: &str = " additionalItems dependencies id $recursiveAnchor $recursiveRef";

pub(crate) struct UserSchema {
    pub source: Json,
    /// A built-in case pays for its validator only when it runs.
    validator: OnceLock<Result<Validator, String>>,
}

impl UserSchema {
    pub fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        let schema = Self::of(field.value.clone());
        if origin == Origin::Builtin {
            return Ok(schema);
        }
        if !walk::is_schema(field.value) {
            return Err(field.must_be("a JSON Schema"));
        }
        let error = |at: &str, message: String| {
            field
                .document
                .error(&format!("{}{at}", field.pointer), message)
        };
        let dialect = Dialect::of(field.value).map_err(|problem| field.error(problem))?;
        // JSON Schema ignores a keyword that it does not know, so a misspelt one would always pass.
        let older = if dialect == Dialect::Draft2020 {
            ""
        } else {
            OLDER_KEYWORDS
        };
        let known = || KEYWORDS.split(' ').chain(older.split_whitespace());
        for node in walk::all(field.value) {
            let mut keywords = node.schema.members().map(|(keyword, _)| keyword.as_str());
            if let Some(odd) = keywords
                .find(|keyword| !keyword.starts_with("x-") && !known().any(|name| name == *keyword))
            {
                return Err(error(
                    &pointer::join(&node.pointer, odd),
                    text::unknown("JSON Schema keyword", odd, known()),
                ));
            }
        }
        if schema.has_variables() {
            return Ok(schema);
        }
        if let Err(problem) = schema.validator() {
            return Err(
                match meta_violations(field.value, dialect).into_iter().next() {
                    Some(found) => error(
                        &found.pointer,
                        format!("invalid JSON Schema: {}", found.message),
                    ),
                    None => field.error(format!("this schema cannot be used: {problem}")),
                },
            );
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
