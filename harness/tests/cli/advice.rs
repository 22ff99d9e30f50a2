//! A report gives only the advice that fits its findings.

use crate::support::{Folder, Output};
use serde_json::{Value, json};

fn judged(schemas: &[Value]) -> Output {
    let mut tools = Vec::new();
    for (number, schema) in schemas.iter().enumerate() {
        tools.push(json!({"name": format!("t{number}"), "inputSchema": schema}));
    }
    Folder::new()
        .with("tools.json", json!(tools).to_string())
        .run("--tools tools.json")
}

fn taking(parameter: &Value) -> Value {
    json!({"type": "object", "properties": {"a": parameter}})
}

fn labelled() -> Value {
    let label = "https://json-schema.org/draft/2020-12/schema";
    json!({"$schema": label, "type": "object", "properties": {}})
}

fn tuple() -> Value {
    taking(&json!({"type": "array", "prefixItems": [{"type": "string"}]}))
}

#[test]
fn advice_on_tuples_is_only_for_tuples() {
    let output = judged(&[labelled(), taking(&json!({"type": "array"}))])
        .says("Leave `$schema` out")
        .says("give `z.array()` a real type");
    assert!(!output.stdout.contains("Pydantic:"), "{}", output.stdout);
    for id in ["portable/draft-07", "portable/array-items"] {
        assert!(!output.result(id).to_string().contains("tuple"), "{id}");
    }

    let output = judged(&[tuple()]).says("Pydantic: Replace `tuple[int, int]`");
    let output = output.says("The Python SDKs and rmcp write every tuple");
    assert!(!output.stdout.contains("$schema"), "{}", output.stdout);
}

#[test]
fn findings_of_two_kinds_each_get_their_own() {
    let output = judged(&[labelled(), tuple()]).says("= Zod: Add `.meta");
    let findings = &output.result("portable/draft-07")["findings"];
    let fix = |position: usize| findings[position]["fix"].as_str().unwrap();
    assert!(fix(0).contains("`$schema`") && !fix(0).contains("tuple"));
    assert!(fix(1).contains("tuple") && !fix(1).contains("`$schema`"));
}

#[test]
fn the_id_for_a_failed_connection_can_be_explained() {
    let output = Folder::new().conform("explain protocol/connect");
    output.exits(0).says("a crash after the last reply");
}

#[test]
fn the_members_of_all_of_hold_for_one_object() {
    let closed = "properties: {a: {type: string}}, additionalProperties: false";
    for (schema, status) in [
        (
            format!("allOf: [{{{closed}}}, {{required: [b]}}]"),
            "warned",
        ),
        (format!("allOf: [{{{closed}}}], required: [b]"), "warned"),
        (format!("{closed}, allOf: [{{required: [b]}}]"), "warned"),
        (format!("{closed}, allOf: [{{required: [a]}}]"), "passed"),
    ] {
        let tools = format!("tools: [{{name: t, inputSchema: {{type: object, {schema}}}}}]");
        let output = Folder::new()
            .with("tools.yaml", tools)
            .run("impossible-object --tools tools.yaml");
        assert_eq!(
            output.status("portable/impossible-object"),
            status,
            "{schema}"
        );
    }
}
