//! Small valid values for a schema. The same seed always gives the same value.
//!
//! For a required integer `n` and an optional list of strings `tags`, the minimal value is
//! `{"n": 1}` and the full one is `{"n": 1, "tags": ["a"]}`.

use super::dialect::Dialect;
use super::logic::{Compiled, SchemaSource, SearchResult, Solver, Taste, ValueKind};
use super::validate::Validator;
use crate::base::json::Json;
use crate::base::limits::MIB;

const STEPS: usize = 1_000_000;
/// The levels to which a full value is filled. Fewer are tried when it grows too large.
const FILLED_LEVELS: [usize; 3] = [8, 3, 1];
/// Arguments are copied and validated hundreds of times. A vector of numbers costs little.
const MOST_KEYS: usize = 2_000;
const MOST_VALUES: usize = 20_000;
const MOST_BYTES: usize = 2 * MIB;

/// Makes a tool's arguments: always an object, and always confirmed by the validator.
///
/// Defaults, examples and a sample of the `format` are preferred to invented values, and anything
/// to null. Every `Err` is a clause that says why there are no arguments.
pub(crate) struct Generator<'a> {
    source: SchemaSource<'a>,
    validator: Validator,
}

impl<'a> Generator<'a> {
    pub fn new(schema: &'a Json) -> Result<Self, String> {
        let (dialect, validator) = read(schema)?;
        Ok(Self {
            source: SchemaSource::new(schema, dialect),
            validator,
        })
    }

    pub fn validator(&self) -> &Validator {
        &self.validator
    }

    /// With required members only.
    pub fn minimal(&self, seed: u64) -> Result<Json, String> {
        self.generate(Taste {
            seed,
            filled_levels: 0,
        })
    }

    /// With every optional member that fits, an item in each array and an entry in each map.
    /// Recursion stops where a schema meets itself.
    pub fn full(&self, seed: u64) -> Result<Json, String> {
        for filled_levels in FILLED_LEVELS {
            if let Ok(value) = self.generate(Taste {
                seed,
                filled_levels,
            }) {
                return Ok(value);
            }
        }
        self.minimal(seed)
    }

    fn generate(&self, taste: Taste) -> Result<Json, String> {
        let mut solver = Solver::new(taste, STEPS);
        let schema = Compiled::with_examples(&self.source, &mut solver.terms).formula(0);
        let object = solver.terms.kinds([ValueKind::Object]);
        match solver.smallest([schema, object]) {
            SearchResult::Empty => Err("the schema accepts no object at all".to_owned()),
            SearchResult::Unknown(doubt) => Err(doubt.reason().to_owned()),
            SearchResult::Found(value) if is_unwieldy(&value) => Err(format!(
                "they would pass the limit of {MOST_KEYS} keys, {MOST_VALUES} values or {} MiB",
                MOST_BYTES / MIB
            )),
            SearchResult::Found(value) => match self.validator.violations(&value)?.first() {
                None => Ok(value),
                Some(fault) => Err(format!(
                    "no value was found for `{}`: {}",
                    fault.schema_pointer, fault.message
                )),
            },
        }
    }
}

fn is_unwieldy(arguments: &Json) -> bool {
    let mut keys = 0;
    arguments.walk(&mut |_, part| keys += part.members().count());
    keys > MOST_KEYS || arguments.size() > MOST_VALUES || arguments.compact().len() > MOST_BYTES
}

/// A schema's dialect and validator. One with no label that is no valid 2020-12 is read as
/// Draft-07, since revisions before 2025-11-25 name no dialect.
pub(crate) fn read(schema: &Json) -> Result<(Dialect, Validator), String> {
    let dialect = Dialect::of(schema)?;
    let problem = match Validator::in_dialect(schema, dialect) {
        Ok(validator) => return Ok((dialect, validator)),
        Err(problem) => problem,
    };
    if schema.get("$schema").is_none()
        && let Ok(validator) = Validator::in_dialect(schema, Dialect::Draft7)
    {
        return Ok((Dialect::Draft7, validator));
    }
    Err(problem)
}

/// False where that cannot be told.
pub(crate) fn forbids(schema: &Json, value: &Json) -> bool {
    read(schema).is_ok_and(|(_, validator)| validator.is_valid(value) == Ok(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_that_are_too_large_to_work_with_are_not_made() {
        let list =
            |least: usize, items: Json| json!({"type": "array", "minItems": least, "items": items});
        let object = |key: &str, member: Json| json!({"type": "object", "required": [key], "properties": {(key): member}});
        let number = || json!({"type": "number"});
        let long_key = "k".repeat(50_000);
        for (member, fits) in [
            (list(4096, number()), true),
            (list(200, list(200, number())), false),
            (list(3000, object("a", number())), false),
            (list(60, list(60, object(&long_key, number()))), false),
        ] {
            let schema = object("a", member);
            assert_eq!(Generator::new(&schema).unwrap().minimal(0).is_ok(), fits);
        }
    }
    use crate::base::json::json;

    fn holding(member: Json) -> Json {
        json!({"type": "object", "properties": {"x": member}, "required": ["x"]})
    }

    #[test]
    fn minimal_leaves_out_what_full_fills_in() {
        let node = json!({
            "type": "object",
            "properties": {
                "v": {"type": "string"},
                "kids": {"type": "array", "items": {"$ref": "#/$defs/N"}}
            }
        });
        let schema = json!({"required": ["n"], "$defs": {"N": node}, "properties": {
            "n": {"type": "integer", "default": 7},
            "when": {
                "anyOf": [{"type": "null"}, {"type": "string", "format": "date"}],
                "default": null
            },
            "tags": {"type": "array", "items": {"type": "string"}},
            "env": {"type": "object", "additionalProperties": {"type": "boolean"}},
            "any": {},
            "tree": {"$ref": "#/$defs/N"},
        }});
        let generator = Generator::new(&schema).unwrap();
        assert_eq!(generator.minimal(0).unwrap(), json!({"n": 7}));
        assert_eq!(
            generator.full(0).unwrap(),
            json!({
                "n": 7,
                "when": "2024-01-02",
                "tags": ["a"],
                "env": {"extra": false},
                "any": "a",
                "tree": {"v": "a", "kids": []}
            })
        );
    }

    #[test]
    fn hard_members_get_a_value_under_every_seed() {
        let members = [
            json!({"type": "string", "pattern": "^[0-9a-f]{8}-\\d{2}$"}),
            json!({"type": "string", "pattern": "^(?=.*[A-Z])(?=.*\\d)(?!.*a).{8,}$"}),
            json!({"type": "string", "pattern": "^(\\w+)-\\1$"}),
            json!({"type": "string", "pattern": "\\bid\\b(?<!x)", "minLength": 30}),
            json!({"type": "number", "exclusiveMinimum": 0.1, "exclusiveMaximum": 0.11}),
            json!({"type": "integer", "multipleOf": 7, "maximum": -100}),
            json!({
                "type": "array",
                "items": {"type": "integer"},
                "minItems": 5,
                "uniqueItems": true,
                "contains": {"const": 1}
            }),
            json!({"type": "array", "items": [{"type": "null"}, {"const": [1]}], "minItems": 2}),
            json!({"type": "object", "propertyNames": {"pattern": "^x-"}, "minProperties": 3}),
            json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}),
            json!({
                "type": "object",
                "if": {"required": ["a"]},
                "else": false,
                "dependentRequired": {"a": ["b"]}
            }),
            json!({"type": "string", "default": 5, "examples": ["too long"], "maxLength": 2}),
        ];
        for schema in members.map(holding) {
            let generator = Generator::new(&schema).unwrap();
            for seed in 0..5 {
                for value in [generator.minimal(seed), generator.full(seed)] {
                    assert!(value.is_ok(), "{schema}: {value:?}");
                }
            }
        }
    }

    #[test]
    fn the_seed_decides_the_value() {
        let schema = holding(json!({"enum": ["a", "b"]}));
        let values = [0, 1, 0].map(|seed| Generator::new(&schema).unwrap().minimal(seed).unwrap());
        assert_eq!(
            values,
            [json!({"x": "a"}), json!({"x": "b"}), json!({"x": "a"})]
        );
    }

    #[test]
    fn the_lack_of_a_value_has_a_reason() {
        let reason = |member| {
            Generator::new(&holding(member))
                .and_then(|generator| generator.full(0))
                .unwrap_err()
        };
        assert_eq!(
            reason(json!({"type": "integer", "minimum": 2, "maximum": 1})),
            "the schema accepts no object at all"
        );
        assert_eq!(
            reason(json!({"$ref": "#"})),
            "the schema accepts no object at all"
        );
        assert!(reason(json!({"$ref": "#/nowhere"})).contains("leads nowhere"));
        assert!(reason(json!({"type": "array", "minItems": 1_000_000_000})).contains("too large"));
    }
}
