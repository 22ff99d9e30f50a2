use super::refs::{Graph, Target};
use super::*;
use crate::base::json::{Json, json};

fn targets(schema: &Json) -> Vec<String> {
    let graph = Graph::new(schema, Dialect::of(schema).unwrap());
    let describe = |target| match target {
        Target::Local(node) if graph.leads_to_cycle(node) => {
            format!("cycle {}", graph.nodes[node].pointer)
        }
        Target::Local(node) => graph.nodes[node].pointer.clone(),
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
        Validator::build(&schema, Dialect::Draft7, true)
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
