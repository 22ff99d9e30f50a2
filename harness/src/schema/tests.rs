use super::refs::{Graph, RefTarget};
use super::*;
use crate::base::json::{Json, json, parse};

fn targets(schema: &Json) -> Vec<String> {
    let graph = Graph::new(schema, Dialect::of(schema).unwrap());
    let describe = |target| match target {
        RefTarget::Local(node) if graph.leads_to_cycle(node) => {
            format!("cycle {}", graph.nodes[node].pointer)
        }
        RefTarget::Local(node) => graph.nodes[node].pointer.clone(),
        other => format!("{other:?}"),
    };
    graph
        .reachable_references()
        .map(|reference| describe(reference.target))
        .collect()
}

#[test]
fn only_real_and_reachable_references_count() {
    let schema = json!({
        "properties": {
            "$ref": {"type": "string", "default": {"$ref": "#/x"}, "examples": [{"$ref": "#"}]}
        },
        "$defs": {"unused": {"$ref": "#/nowhere"}}
    });
    assert!(targets(&schema).is_empty());
}

#[test]
fn references_resolve_by_pointer_anchor_and_id() {
    let schema = json!({
        "allOf": [
            {"$ref": "#/$defs/a%20b"}, {"$ref": "#here"}, {"$ref": "other.json#/$defs/c"},
            {"$ref": "#/components/x"}, {"$ref": "#/$defs/gone"}, {"$ref": "https://example.com/s"}
        ],
        "components": {"x": {"items": {"$ref": "#/components/x"}}},
        "$defs": {"a b": {"$anchor": "here"}, "inner": {"$id": "other.json", "$defs": {"c": true}}}
    });
    let expected = [
        "/$defs/a b",
        "/$defs/a b",
        "/$defs/inner/$defs/c",
        "cycle /components/x",
        "Dangling",
        "External",
        "cycle /components/x",
    ];
    assert_eq!(targets(&schema), expected);
}

fn chain(length: usize, link: impl Fn(Json) -> Json) -> Json {
    let mut definitions = json!({(format!("d{length}")): {"type": "string"}});
    for index in 0..length {
        definitions.set(
            format!("d{index}"),
            link(json!({"$ref": format!("#/$defs/d{}", index + 1)})),
        );
    }
    json!({"$ref": "#/$defs/d0", "$defs": definitions})
}

#[test]
fn references_that_double_are_refused_and_long_chains_are_not() {
    let doubling = chain(40, |next| json!({"allOf": [&next, &next]}));
    assert!(
        Validator::new(&doubling)
            .err()
            .unwrap()
            .contains("100000 nodes")
    );
    let long = Validator::new(&chain(2000, |next| next)).unwrap();
    assert_eq!(
        (long.is_valid(&json!("a")), long.is_valid(&json!(1))),
        (Ok(true), Ok(false))
    );
}

#[test]
fn a_pattern_that_gives_up_is_no_verdict() {
    let pattern = "^(a+)+\\1(?=b)$";
    let slow = "a".repeat(40) + "!";
    let negated = Validator::new(&json!({"not": {"pattern": pattern}})).unwrap();
    assert!(negated.is_valid(&json!(&slow)).is_err());
    assert_eq!(negated.is_valid(&json!("b")), Ok(true));
    let keyed = Validator::new(&json!({"patternProperties": {pattern: false}})).unwrap();
    assert!(keyed.is_valid(&json!({slow: 1})).is_err());
}

#[test]
fn format_is_an_annotation_unless_asked_for() {
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "format": "date"});
    assert_eq!(
        Validator::new(&schema).unwrap().is_valid(&json!("x")),
        Ok(true)
    );
    assert_eq!(
        Validator::build(&schema, Dialect::Draft7, Formats::Asserted)
            .unwrap()
            .is_valid(&json!("x")),
        Ok(false)
    );
}

#[test]
fn meta_validation_follows_the_dialect() {
    let tuple = json!({"properties": {"pair": {"items": [{"type": "string"}]}}});
    assert!(meta_violations(&tuple, Dialect::Draft7).is_empty());
    let pointers: Vec<_> = meta_violations(&tuple, Dialect::Draft2020)
        .into_iter()
        .map(|found| found.pointer)
        .collect();
    assert_eq!(pointers, ["/properties/pair/items"]);
    assert!(Dialect::of(&json!({"$schema": "urn:mine"})).is_err());
}

fn nested_unevaluated(depth: usize) -> Json {
    let mut schema = json!({"properties": {"a": {"type": "string"}}});
    for level in 0..depth {
        schema = json!({
            "allOf": [schema],
            "properties": {(format!("p{level}")): true},
            "unevaluatedProperties": false
        });
    }
    schema
}

#[test]
fn work_that_doubles_with_each_level_is_cut_off() {
    let value = json!({"a": "x"});
    assert_eq!(
        Validator::new(&nested_unevaluated(5))
            .unwrap()
            .is_valid(&value),
        Ok(true)
    );
    let deep = Validator::new(&nested_unevaluated(40)).unwrap();
    assert!(
        deep.is_valid(&value)
            .unwrap_err()
            .starts_with("validation ")
    );
}

#[test]
fn a_value_with_countless_errors_is_invalid_at_its_first() {
    let rules: Json = (1..100).map(|least| json!({"minimum": least})).collect();
    let validator = Validator::new(&json!({"items": {"allOf": rules}})).unwrap();
    let found = validator.violations(&Json::from(vec![0; 20_000])).unwrap();
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].pointer, "/0");
    assert_eq!(found[0].message, "0 is less than the minimum of 1");
    assert_eq!(validator.violations(&json!([0])).unwrap().len(), 20);
}

#[test]
fn patterns_count_for_their_compiled_size() {
    let with_patterns = |count: usize| {
        let patterns =
            (0..count).map(|index| json!({"pattern": format!("\\p{{L}}{{1,50}}{index}")}));
        Validator::new(&json!({"anyOf": patterns.collect::<Json>()})).err()
    };
    assert_eq!(with_patterns(1), None);
    assert!(
        with_patterns(200)
            .unwrap()
            .contains("with its patterns compiled")
    );
}

#[test]
fn items_are_unique_by_exact_value() {
    let validator = Validator::new(&json!({"uniqueItems": true})).unwrap();
    for (text, is_unique) in [
        ("[1, 1.0]", false),
        (r#"[{"a": 1, "b": 2}, {"b": 2, "a": 1}]"#, false),
        ("[[], [[]], {}, 0, false, null]", true),
        ("[1e999999999, 2e999999999]", true),
    ] {
        assert_eq!(
            validator.is_valid(&parse(text).unwrap()),
            Ok(is_unique),
            "{text}"
        );
    }
}

#[test]
fn a_lone_surrogate_is_one_character_in_a_string_and_in_a_name() {
    let schema = parse(r#"{"required": ["\ud800"], "additionalProperties": {"maxLength": 1}}"#);
    let validator = Validator::new(&schema.unwrap()).unwrap();
    let is_valid = |text| validator.is_valid(&parse(text).unwrap());
    assert_eq!(is_valid(r#"{"\ud800": "\udc00"}"#), Ok(true));
    assert_eq!(is_valid(r#"{"\ud800": "\ufdd0\ue000"}"#), Ok(false));
    assert_eq!(is_valid("{}"), Ok(false));
}

#[test]
fn a_validator_with_a_large_pattern_still_works_once_others_have_taken_its_room() {
    let validator = |number: usize| {
        Validator::new(&json!({"pattern": (format!("^{number}:.{{1,1024}}$"))})).unwrap()
    };
    let all = Vec::from_iter((0..20).map(validator));
    assert_eq!(all[0].is_valid(&json!("0:a")), Ok(true));
    assert_eq!(all[1].is_valid(&json!("0:a")), Ok(false));
}
