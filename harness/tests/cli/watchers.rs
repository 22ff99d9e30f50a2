//! The checks that watch the traffic or judge definitions, where a case's examples cannot reach.

use crate::support::Folder;
use serde_json::{Value, json};

const OWN_CASES: &str =
    "--no-builtin --cases cases.json --protocol 2025-11-25 -- @ serve faulty --script script.json";

fn tool(name: &str, required: &str) -> Value {
    let output = json!({"$id": "urn:example:out", "type": "object", "required": [required]});
    json!({"name": name, "inputSchema": {"type": "object"}, "outputSchema": output})
}

#[test]
fn a_check_of_the_whole_list_keeps_to_the_tools_that_its_rule_selects() {
    let script = json!({"tools": [tool("a1", "x"), tool("b1", "y"), tool("b1", "z")]});
    let mut cases = Vec::new();
    for check in ["distinct-schema-ids", "unique-names"] {
        for group in ["a", "b"] {
            let shape = json!({"each": "names", "tool": format!("{group}*"), "check": check});
            cases.push(json!({"id": format!("{check}-{group}"), "shape": shape}));
        }
    }
    let output = Folder::new()
        .with("script.json", script.to_string())
        .with("cases.json", json!({"cases": cases}).to_string())
        .run(OWN_CASES);
    let mut passed = output.cases("passed");
    passed.sort_unstable();
    assert_eq!(passed, ["distinct-schema-ids-a", "unique-names-a"]);
}

#[test]
fn the_result_of_a_task_must_fit_the_schema_of_its_tool() {
    let time = "2025-11-25T10:00:00Z";
    let task = json!({
        "taskId": "t", "status": "working", "ttl": 1, "createdAt": time, "lastUpdatedAt": time
    });
    let steps = json!([
        {"request": "tools/call", "params": {"name": "a", "task": {}}},
        {"request": "tasks/result", "params": {"taskId": "t"}}
    ]);
    let cases = json!({"cases": [
        {"id": "task", "steps": steps},
        {"id": "valid", "check": "structured-content-valid"}
    ]});
    for (required, status) in [("x", "passed"), ("y", "failed")] {
        let script = json!({"tools": [tool("a", required)], "replies": {
            "tools/call": {"result": {"task": task}},
            "tasks/result": {"result": {"content": [], "structuredContent": {"x": 1}}}
        }});
        let output = Folder::new()
            .with("script.json", script.to_string())
            .with("cases.json", cases.to_string())
            .run(OWN_CASES);
        assert_eq!(output.status("valid"), status);
    }
}
