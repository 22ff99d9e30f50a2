//! Small inputs that would take unbounded time or memory.

use crate::support::Folder;
use serde_json::{Value, json};

/// Answers every call with the file `result`, and lists the tools of `tools.json`.
const SERVER: &str = r#"
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
  case $line in
    *'"initialize"'*) file=hello ;;
    *'"tools/list"'*) file=tools.json ;;
    *'"tools/call"'*) file=result ;;
    *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":' "$id"; cat $file; echo '}'
done"#;
const RUN: &str = "--no-builtin --cases a.yaml --protocol 2025-11-25";

fn serving(structure: &Value) -> Folder {
    let hello = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "fixed", "version": "1"}
    });
    let result = json!({"content": [], "structuredContent": structure});
    Folder::new()
        .with("a.yaml", "cases: [{id: a, steps: [{call: t}]}]")
        .with("s.sh", SERVER)
        .with("hello", hello.to_string())
        .with("tools.json", tools(&json!({"type": "object"})))
        .with("result", result.to_string())
}

fn tools(schema: &Value) -> String {
    json!({"tools": [{"name": "t", "inputSchema": schema}]}).to_string()
}

#[test]
fn a_result_past_the_limit_on_values_is_errored_until_the_limit_is_raised() {
    let folder = serving(&json!({"k".repeat(10_000): vec![0; 2000]}));
    let refused = folder.run(&format!("{RUN} -- sh s.sh")).exits(1);
    assert_eq!(
        refused.says("(--max-values raises it)").status("a"),
        "errored"
    );
    let taken = folder.run(&format!("{RUN} --max-values 1000000 -- sh s.sh"));
    assert_eq!(taken.exits(0).status("a"), "passed");
}

#[test]
fn a_change_that_cannot_be_validated_in_bounds_is_undecided() {
    let nested = |innermost: Value| {
        let mut schema = json!({"properties": {"a": innermost}});
        for level in 0..30 {
            schema = json!({
                "allOf": [schema],
                "properties": {format!("p{level}"): true},
                "unevaluatedProperties": false
            });
        }
        tools(&schema)
    };
    Folder::new()
        .with("old.json", nested(json!({"type": "string"})))
        .with(
            "new.json",
            nested(json!({"type": "string", "maxLength": 9})),
        )
        .conform("diff old.json new.json")
        .exits(1)
        .says("neither shown nor ruled out");
}

#[test]
fn findings_past_the_limit_for_one_tool_leave_the_rule_unjudged() {
    let properties: serde_json::Map<_, _> =
        (0..2100).map(|n| (format!("p{n}"), json!({}))).collect();
    let output = Folder::new()
        .with(
            "a.yaml",
            "cases: [{id: a, shape: {each: property, must: {required: [type]}}}]",
        )
        .with("tools.json", tools(&json!({"properties": properties})))
        .run("--no-builtin --cases a.yaml --tools tools.json")
        .exits(1);
    let messages = output.messages("a");
    assert_eq!(messages.len(), 2001);
    assert!(
        messages
            .iter()
            .any(|message| message.contains("past the limit of 2000"))
    );
}
