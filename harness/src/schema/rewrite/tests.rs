use super::merge::as_object;
use super::rewritten::Rewritten;
use super::{Room, rewrite, snapshot_bytes};
use crate::base::json::{Json, json, parse};
use crate::base::testing::seeded;
use crate::schema::{Dialect, Validator};
use proptest::prelude::*;

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";
const ROOM: Room = Room {
    bytes: 64 << 20,
    values: 500_000,
};

/// Also checks that a second rewrite changes nothing.
fn fixed(schema: &Json) -> Rewritten {
    let once = rewrite(schema, ROOM);
    let twice = rewrite(&once.schema, ROOM);
    assert_eq!(
        twice.schema.compact(),
        once.schema.compact(),
        "not idempotent on {schema}"
    );
    once
}

fn assert_becomes(before: Json, after: Json) {
    let done = fixed(&before);
    assert_eq!(done.schema, after);
    assert_eq!(done.left, []);
}

fn assert_stays(schema: Json, reason: &str) {
    let done = fixed(&schema);
    assert_eq!(done.schema, schema);
    assert!(
        done.left.iter().any(|left| left.reason.contains(reason)),
        "{:?}",
        done.left
    );
}

#[test]
fn references_of_every_local_form_are_inlined_and_definitions_go() {
    assert_becomes(
        json!({
            "properties": {
                "a": {"$ref": "#/$defs/a~1b%20c"}, "b": {"$ref": "#/definitions/B"},
                "c": {"$ref": "#/properties/a"},
                "d": {"$ref": "#name"},
                "$ref": {"default": {"$ref": "#/$defs/unused"}}
            },
            "$defs": {
                "a/b c": {"type": "string"},
                "unused": {},
                "named": {"$anchor": "name", "type": "null"}
            },
            "definitions": {"B": {"$ref": "#/$defs/a~1b%20c"}}
        }),
        json!({"properties": {
            "a": {"type": "string"},
            "b": {"type": "string"},
            "c": {"type": "string"},
            "d": {"type": "null"},
            "$ref": {"default": {"$ref": "#/$defs/unused"}}
        }}),
    );
}

#[test]
fn keywords_beside_a_reference_keep_their_dialects_meaning() {
    let schema = |label: &str, beside: Json| {
        let mut property = beside;
        property.set("$ref", "#/definitions/n");
        json!({
            "$schema": label,
            "not": property,
            "definitions": {"n": {"minimum": 1, "title": "inner"}}
        })
    };
    let beside = json!({"maximum": 5, "title": "outer"});
    assert_becomes(
        schema(DRAFT_7, beside.clone()),
        json!({"not": {"minimum": 1, "title": "outer"}}),
    );
    assert_becomes(
        schema(DRAFT_2020, beside),
        json!({"not": {"minimum": 1, "maximum": 5, "title": "outer"}}),
    );
    assert_becomes(
        schema(DRAFT_2020, json!({"minimum": 0})),
        json!({"not": {"minimum": 0, "allOf": [{"minimum": 1, "title": "inner"}]}}),
    );
}

#[test]
fn a_cycle_keeps_only_the_definitions_on_it() {
    let done = fixed(&json!({
        "properties": {"tree": {"$ref": "#/$defs/Wrapper"}},
        "$defs": {
            "Wrapper": {"items": {"$ref": "#/$defs/Node"}},
            "Name": {"type": "string"},
            "Lost": {"items": {"$ref": "#/$defs/Lost"}},
            "Node": {
                "properties": {"name": {"$ref": "#/$defs/Name"}, "next": {"$ref": "#/$defs/Node"}}
            }
        }
    }));
    let node =
        json!({"properties": {"name": {"type": "string"}, "next": {"$ref": "#/$defs/Node"}}});
    assert_eq!(
        done.schema,
        json!({
            "properties": {"tree": {"items": {"$ref": "#/$defs/Node"}}},
            "$defs": {"Node": node}
        })
    );
    assert!(done.left.len() == 2 && done.left.iter().all(|left| left.reason.contains("cycle")));
}

#[test]
fn a_root_that_is_only_a_cyclic_reference_shows_its_properties() {
    let node = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}});
    let done = fixed(&json!({"$ref": "#/$defs/Node", "$defs": {"Node": &node}}));
    assert_eq!(
        (&done.schema["properties"], &done.schema["$defs"]["Node"]),
        (&node["properties"], &node)
    );
}

#[test]
fn keywords_take_the_form_that_both_dialects_share() {
    let pair = json!({"items": {"type": "number"}, "maxItems": 2});
    assert_becomes(
        json!({"prefixItems": [{"type": "number"}, {"type": "number"}], "items": false}),
        pair.clone(),
    );
    assert_becomes(
        json!({
            "$schema": DRAFT_7,
            "items": [{"type": "number"}, {"type": "number"}],
            "maxItems": 2
        }),
        pair.clone(),
    );
    assert_becomes(
        json!({"items": [{"type": "number"}, {"type": "number"}], "additionalItems": false}),
        pair,
    );
    let condition =
        json!({"if": {"type": "object", "required": ["a"]}, "then": {"required": ["b"]}});
    assert_becomes(
        json!({"dependentRequired": {"a": ["b"]}}),
        condition.clone(),
    );
    assert_becomes(
        json!({"$schema": DRAFT_7, "dependencies": {"a": ["b"]}}),
        condition,
    );
    assert_becomes(
        json!({
            "allOf": [{"properties": {"a": true}}, {"properties": {"b": {"type": "array"}}}],
            "unevaluatedProperties": false
        }),
        json!({
            "properties": {"a": {}, "b": {"type": "array", "items": {}}},
            "additionalProperties": false
        }),
    );
    assert_becomes(
        json!({"$schema": DRAFT_4, "minimum": 1, "exclusiveMinimum": true}),
        json!({"exclusiveMinimum": 1}),
    );
    assert_becomes(
        json!({"$schema": DRAFT_7, "prefixItems": [false]}),
        json!({}),
    );
}

#[test]
fn what_has_no_exact_rewrite_stays_with_a_reason() {
    assert_stays(
        json!({"$schema": DRAFT_7, "items": [{"type": "string"}, {"type": "number"}]}),
        "the label stays",
    );
    assert_stays(json!({"prefixItems": [{"type": "string"}]}), "tuple");
    assert_stays(json!({"contains": {}, "minContains": 2}), "`minContains`");
    assert_stays(
        json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        "at the root",
    );
    assert_stays(
        json!({"not": {"$ref": "https://example.com/a.json"}}),
        "another document",
    );
    assert_stays(json!({"not": {"$ref": "#/$defs/gone"}}), "leads nowhere");
    assert_stays(
        json!({"$dynamicAnchor": "a", "items": {"$dynamicRef": "#a"}}),
        "path taken",
    );
    assert_stays(json!({"$schema": "https://example.com/mine"}), "unknown");
    assert_stays(json!({"type": "text"}), "not valid 2020-12");
    assert_stays(
        json!({"$schema": DRAFT_4, "type": "integer", "minimum": 0, "exclusiveMinimum": true}),
        "1.0",
    );
    assert_stays(
        json!({"not": {"$id": "urn:a", "$schema": DRAFT_7, "dependencies": {"a": ["b"]}}}),
        "another dialect",
    );
    assert_stays(
        json!({
            "not": {"$ref": "#/$defs/a"},
            "items": {"$ref": "#/not/not"},
            "$defs": {"a": {"not": {}}}
        }),
        "would start to lead somewhere",
    );
}

/// Definitions 0 to `length`, each made by `link` from a reference to the next.
fn chain(length: usize, last: Json, link: impl Fn(Json) -> Json) -> Json {
    let mut definitions = Json::object();
    for index in 0..length {
        let next = json!({"$ref": format!("#/$defs/{}", index + 1)});
        definitions.set(index.to_string(), link(next));
    }
    definitions.set(length.to_string(), last);
    json!({"not": {"$ref": "#/$defs/0"}, "$defs": definitions})
}

#[test]
fn references_that_would_blow_up_stay_and_name_the_limit() {
    let double = |next: Json| json!({"anyOf": [(&next), (&next)]});
    assert_stays(chain(80, json!({}), double), "100000 nodes");
    assert_stays(
        chain(12, json!({"description": "x".repeat(1 << 16)}), double),
        "64 MiB",
    );
    assert_stays(
        chain(100, json!({}), |next| json!({"properties": {"a": next}})),
        "128 levels",
    );
    assert_stays(
        chain(3_000, json!({}), |next| json!({"not": next})),
        "128 levels",
    );
    assert_becomes(
        chain(5_000, json!({"type": "null"}), |next| next),
        json!({"not": {"type": "null"}}),
    );
}

#[test]
fn the_room_is_measured_as_the_snapshot_is_written() {
    let schema = chain(
        4,
        json!({"enum": vec![0; 100]}),
        |next| json!({"anyOf": [(&next), (&next)]}),
    );
    let needed = snapshot_bytes(&fixed(&schema).schema);
    let room = |bytes| Room { bytes, ..ROOM };
    assert!(rewrite(&schema, room(needed)).schema.get("$defs").is_none());
    assert_eq!(rewrite(&schema, room(needed - 1)).schema, schema);
    let values = fixed(&schema).schema.size() - 1;
    assert_eq!(rewrite(&schema, Room { values, ..ROOM }).schema, schema);
}

fn any_schema() -> impl Strategy<Value = Json> {
    let leaves = vec![
        json!(true),
        json!(false),
        json!({}),
        json!({"type": "integer"}),
        json!({"type": "array"}),
        json!({"minimum": 2}),
        json!({"required": ["a"]}),
        json!({"maxItems": 1}),
        json!({"minContains": 0}),
        json!({"dependentRequired": {"a": ["b"]}}),
        json!({"unevaluatedProperties": false}),
        json!({"$ref": "#/definitions/x"}),
        json!({"$ref": "#/definitions/y"}),
        json!({"properties": {"b": {"$ref": "#"}}}),
    ];
    prop::sample::select(leaves).prop_recursive(3, 12, 3, |inner| {
        let keyword = (0..KEYWORD_CHOICES, inner.clone(), inner.clone())
            .prop_map(|(choice, one, two)| keyword_holding(choice, one, two));
        (inner, prop::collection::vec(keyword, 1..3)).prop_map(|(base, keywords)| {
            let mut schema = as_object(base);
            for (keyword, value) in keywords {
                schema.set(keyword, value);
            }
            schema
        })
    })
}

const KEYWORD_CHOICES: usize = 15;

fn keyword_holding(choice: usize, one: Json, two: Json) -> (&'static str, Json) {
    match choice {
        0 => ("properties", json!({"a": one})),
        1 => ("properties", json!({"a": one, "b": two})),
        2 => ("allOf", json!([one, two])),
        3 => ("anyOf", json!([one, two])),
        4 => ("prefixItems", json!([(&one), (&one)])),
        5 => ("dependentSchemas", json!({"a": one})),
        6 => ("items", json!([one])),
        7 => ("dependencies", json!({"b": one})),
        8 => ("items", one),
        9 => ("additionalProperties", one),
        10 => ("unevaluatedProperties", one),
        11 => ("unevaluatedItems", one),
        12 => ("not", one),
        13 => ("contains", one),
        _ => ("additionalItems", one),
    }
}

fn values() -> Vec<Json> {
    let small = [
        json!(1),
        json!(2),
        json!("s"),
        json!([]),
        json!([1]),
        json!({}),
        json!({"a": 1}),
        json!({"b": 2}),
    ];
    let around = |value: &Json| {
        [
            json!([value]),
            json!([value, 2]),
            json!([2, 2, value]),
            json!({"a": value}),
            json!({"b": value}),
            json!({"a": 2, "b": value}),
            json!({"c": value}),
        ]
    };
    small.iter().flat_map(around).chain(small.clone()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_value_keeps_its_verdict(
        label in prop::sample::select(vec![DRAFT_7, DRAFT_2019, DRAFT_2020]),
        (root, x, y) in (any_schema(), any_schema(), any_schema()),
    ) {
        let mut schema = as_object(root);
        schema.set("$schema", label);
        // So that validation ends, a definition comes back to itself only through a property.
        let y = parse(y.compact().replace("#/definitions/", "#/definitions/z")).unwrap();
        let x = parse(x.compact().replace("#/definitions/x", "#/definitions/zx")).unwrap();
        let recursive = json!({"properties": {"a": {"$ref": "#/definitions/x"}}});
        schema.set("definitions", json!({"x": x, "y": y, "zx": recursive, "zy": {"minimum": 2}}));
        let done = fixed(&schema);
        if let Ok(before) = Validator::new(&schema) {
            let mut readings = vec![Validator::new(&done.schema).unwrap()];
            if done.schema.get("$schema").is_none() {
                readings.push(Validator::in_dialect(&done.schema, Dialect::Draft7).unwrap());
            }
            for value in values() {
                for after in &readings {
                    prop_assert_eq!(
                        before.is_valid(&value),
                        after.is_valid(&value),
                        "{} under {} and {}", value, schema, done.schema
                    );
                }
            }
        }
    }
}
