//! Random schemas against the validator: two that a value tells apart are never called safe.

use super::compare_schemas;
use crate::base::json::{Json, json};
use crate::base::testing::seeded;
use crate::judge::drift::{Side, Verdict};
use crate::schema::Validator;
use fastrand::Rng;

const NAMES: [&str; 3] = ["a", "b", "ab"];
const PATTERNS: [&str; 6] = ["^a", "b$", "^[ab]*$", "^(?!a)", "^.?$", "a|^$"];
const TYPES: [&str; 7] = [
    "string", "integer", "number", "object", "array", "boolean", "null",
];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn value(rng: &mut Rng, depth: u32) -> Json {
    match rng.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => pick(rng, &[Json::Null, json!(true), json!(false)]),
        1 | 2 => (f64::from(rng.i32(-2..9)) / 2.0).into(),
        3 => pick(rng, &["", "a", "b", "ab", "ba", "abc", "c"]).into(),
        4 | 5 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => {
            let mut object = Json::object();
            for _ in 0..rng.u8(..4) {
                object.set(pick(rng, &["a", "b", "ab", "c"]), value(rng, depth - 1));
            }
            object
        }
    }
}

/// Only a schema for a part of the value may refer to the root. Any other would loop for ever.
#[derive(Clone, Copy, PartialEq)]
enum AppliesTo {
    Whole,
    Part,
}

fn schema(rng: &mut Rng, depth: u32, applies_to: AppliesTo) -> Json {
    match rng.u8(..12) {
        0 => rng.bool().into(),
        1 if applies_to == AppliesTo::Part => json!({"$ref": "#"}),
        _ => {
            let mut schema = Json::object();
            for _ in 0..rng.u8(1..4) {
                add_keyword(rng, &mut schema, depth, applies_to);
            }
            schema
        }
    }
}

fn add_keyword(rng: &mut Rng, holder: &mut Json, depth: u32, applies_to: AppliesTo) {
    let part = |rng: &mut Rng| schema(rng, depth - 1, AppliesTo::Part);
    let same = |rng: &mut Rng| schema(rng, depth - 1, applies_to);
    let sizes = [
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
        "minContains",
        "maxContains",
    ];
    let for_parts = [
        "items",
        "contains",
        "additionalProperties",
        "propertyNames",
        "unevaluatedProperties",
        "unevaluatedItems",
    ];
    let (keyword, content) = match rng.u8(..if depth == 0 { 10 } else { 22 }) {
        0 | 1 => ("type", pick(rng, &TYPES).into()),
        2 => ("enum", json!([value(rng, 1), "ba"])),
        3 => (
            pick(
                rng,
                &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
            ),
            rng.i32(0..4).into(),
        ),
        4 => ("multipleOf", pick(rng, &[0.5, 1.5, 2.0]).into()),
        5 | 6 => (pick(rng, &sizes), rng.i32(0..3).into()),
        7 => ("pattern", pick(rng, &PATTERNS).into()),
        8 => ("required", json!([pick(rng, &NAMES)])),
        9 => pick(
            rng,
            &[
                ("uniqueItems", json!(true)),
                ("dependentRequired", json!({"a": ["b"]})),
            ],
        ),
        10..=12 => (
            "properties",
            json!({"a": part(rng), (pick(rng, &NAMES)): part(rng)}),
        ),
        13 => (
            "patternProperties",
            json!({(pick(rng, &PATTERNS)): part(rng)}),
        ),
        14..=16 => (pick(rng, &for_parts), part(rng)),
        17 => ("prefixItems", json!([part(rng), part(rng)])),
        18 | 19 => (
            pick(rng, &["anyOf", "oneOf", "allOf"]),
            json!([same(rng), same(rng)]),
        ),
        20 if rng.bool() => {
            let mut branch =
                || json!({"properties": {"a": {"const": value(rng, 0)}, "b": part(rng)}});
            ("oneOf", json!([branch(), branch()]))
        }
        20 => ("not", same(rng)),
        _ => {
            holder.set("if", same(rng));
            (pick(rng, &["then", "else"]), same(rng))
        }
    };
    holder.set(keyword, content);
}

/// `PROPTEST_CASES` raises the number of pairs.
#[test]
fn a_value_that_tells_two_schemas_apart_is_never_missed() {
    let pairs = 2 * u64::from(seeded().cases);
    let mut safe = 0;
    let mut undecided = 0;
    for seed in 0..pairs {
        let rng = &mut Rng::with_seed(seed);
        let old = schema(rng, 2, AppliesTo::Whole);
        let mut new = old.clone();
        for _ in 0..rng.u8(1..3) {
            add_keyword(rng, &mut new, 2, AppliesTo::Whole);
        }
        // Outputs, since any value is a witness there.
        let diff = compare_schemas(Side::Output, &old, &new);
        let is_undecided = diff
            .changes
            .iter()
            .any(|change| change.verdict == Verdict::Undecided);
        undecided += u64::from(is_undecided);
        if is_undecided || diff.changes.iter().any(|change| change.witness.is_some()) {
            continue;
        }
        safe += 1;
        let old_validator = Validator::new(&old).unwrap();
        let new_validator = Validator::new(&new).unwrap();
        for value in (0..150).map(|_| value(rng, 2)) {
            let before = old_validator.is_valid(&value).unwrap();
            let after = new_validator.is_valid(&value).unwrap();
            let allowed = before == after || (before && diff.verdict() >= Verdict::Compatible);
            assert!(
                allowed,
                "seed {seed}: {value} tells {old} from {new}, yet {diff:?}"
            );
        }
    }
    assert!(
        safe > pairs / 3 && undecided <= pairs / 100,
        "{safe} safe and {undecided} undecided of {pairs}"
    );
}
