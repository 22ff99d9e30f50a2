//! `mcp-conform fix`, and the advice for schemars.

use crate::support::{Folder, read_from_repository};
use rmcp::schemars::generate::SchemaSettings;
use rmcp::schemars::{self, JsonSchema, schema_for};
use serde::Serialize;
use serde_json::{Map, Value, json};

#[test]
fn the_fixed_list_passes_is_cosmetic_and_stays_as_it_is() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {"user": {"$ref": "#/$defs/User"}},
        "$defs": {
            "User": {"type": "object", "properties": {"name": {"type": "string"}}},
            "Unused": {}
        }
    });
    let tools =
        json!([{"name": "save", "inputSchema": schema, "outputSchema": schema, "x-vendor": 1}]);
    let folder = Folder::new().with("tools.json", tools.to_string());
    folder.conform("run --tools tools.json").exits(1);
    folder
        .conform("fix -o once.json --tools tools.json")
        .exits(0)
        .says("rewrote 1 of 1 tool")
        .says("inlined references: save");
    folder
        .conform("run --deny-warnings --tools once.json")
        .exits(0);
    folder
        .conform("diff tools.json once.json")
        .exits(0)
        .says("cosmetic");
    let twice = folder
        .conform("fix --tools once.json")
        .exits(0)
        .says("rewrote 0 of 1 tool");
    assert_eq!(twice.stdout, folder.read("once.json"));
    assert!(twice.stdout.contains("x-vendor"));
}

#[test]
fn what_is_left_is_named_on_stderr_and_odd_tools_pass_through() {
    let tree = json!({"type": "object", "properties": {"next": {"$ref": "#"}}});
    let tools = json!([
        {"name": "walk", "inputSchema": tree},
        {"name": "odd", "inputSchema": 7},
        {"name": "bare"},
        null,
    ]);
    let output = Folder::new()
        .with("tools.json", tools.to_string())
        .conform("fix --tools tools.json")
        .exits(0);
    assert!(
        output.stderr.contains("is part of a cycle")
            && output
                .stderr
                .contains("walk /inputSchema/properties/next/$ref")
    );
    assert!(output.stderr.contains("odd /inputSchema"));
    let written: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(
        written["tools"],
        json!([null, tools[2], tools[1], tools[0]])
    );
}

#[test]
fn a_live_server_can_be_fixed() {
    let output = Folder::new().conform("fix -- @ serve sound").exits(0);
    assert!(
        !serde_json::from_str::<Value>(&output.stdout).unwrap()["tools"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}

#[derive(JsonSchema, Serialize)]
struct User {
    name: String,
}

#[derive(JsonSchema, Serialize)]
#[schemars(inline)]
struct InlineUser {
    name: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
struct Closed {
    name: String,
}

#[derive(JsonSchema, Serialize)]
struct Field<T> {
    value: T,
}

#[derive(JsonSchema, Serialize)]
struct Flattened<T> {
    #[serde(flatten)]
    value: T,
}

#[derive(JsonSchema, Serialize)]
struct Optional {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    value: Option<String>,
}

#[derive(JsonSchema)]
struct Empty {}

#[derive(JsonSchema)]
#[schemars(extend("properties" = {}))]
struct Extended {}

#[derive(JsonSchema, Serialize)]
struct Described<T> {
    /// With a description, schemars writes an object in place of `true`.
    value: T,
}

fn unlabelled<T: JsonSchema>() -> Value {
    SchemaSettings::default()
        .with(|s| s.meta_schema = None)
        .into_generator()
        .into_root_schema_for::<T>()
        .into()
}

#[test]
fn all_advice_for_schemars_works() {
    type Either = Result<String, bool>;
    type Object = Map<String, Value>;
    let trials = [
        (
            "portable/no-ref",
            unlabelled::<Field<User>>(),
            unlabelled::<Field<InlineUser>>(),
        ),
        (
            "portable/output-ref",
            unlabelled::<Field<User>>(),
            unlabelled::<Field<InlineUser>>(),
        ),
        (
            "portable/draft-07",
            schema_for!(User).into(),
            unlabelled::<User>(),
        ),
        (
            "portable/draft-07",
            unlabelled::<Field<(f64, f64)>>(),
            unlabelled::<Field<[f64; 2]>>(),
        ),
        (
            "portable/array-items",
            unlabelled::<Field<(f64, f64)>>(),
            unlabelled::<Field<[f64; 2]>>(),
        ),
        (
            "portable/root-combinator",
            unlabelled::<Flattened<Either>>(),
            unlabelled::<Field<Either>>(),
        ),
        (
            "portable/boolean-schema",
            unlabelled::<Field<Value>>(),
            unlabelled::<Field<Object>>(),
        ),
        (
            "portable/missing-type",
            unlabelled::<Described<Value>>(),
            unlabelled::<Described<Object>>(),
        ),
        (
            "portable/root-properties",
            unlabelled::<Empty>(),
            unlabelled::<Extended>(),
        ),
        (
            "portable/type-list",
            unlabelled::<Field<Option<String>>>(),
            unlabelled::<Optional>(),
        ),
        (
            "client/additional-properties",
            unlabelled::<Closed>(),
            unlabelled::<User>(),
        ),
        (
            "client/closed-objects",
            unlabelled::<User>(),
            unlabelled::<Closed>(),
        ),
        (
            "client/boolean-items",
            unlabelled::<Field<Vec<Value>>>(),
            unlabelled::<Field<Vec<String>>>(),
        ),
    ];
    assert!(unlabelled::<Optional>().get("required").is_none());
    fn tool(name: String, schema: &Value) -> Value {
        json!({"name": name, "inputSchema": schema, "outputSchema": schema})
    }
    let mut tools = Vec::new();
    for (index, (_, before, after)) in trials.iter().enumerate() {
        tools.push(tool(format!("before_{index}"), before));
        tools.push(tool(format!("after_{index}"), after));
    }
    let output = Folder::new()
        .with("tools.json", json!(tools).to_string())
        .run("--profile all --tools tools.json");
    for (index, (rule, ..)) in trials.iter().enumerate() {
        let raises = |tool: String| {
            output.result(rule)["findings"]
                .as_array()
                .unwrap()
                .iter()
                .any(|finding| finding["tool"] == tool)
        };
        assert!(
            raises(format!("before_{index}")) && !raises(format!("after_{index}")),
            "{rule}"
        );
    }
    let Some(page) = read_from_repository("docs/rules.md") else {
        return;
    };
    let reference = page
        .split("\n### ")
        .filter(|entry| entry.contains("\n- schemars: "));
    for rule in reference.filter_map(|entry| entry.lines().next()) {
        assert!(
            trials.iter().any(|(tried, ..)| *tried == rule),
            "the advice of {rule} is not tried"
        );
    }
}
