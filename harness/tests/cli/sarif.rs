//! Where SARIF puts each finding. `ci/check reports` holds the log against its schema.

use crate::support::{Folder, SCRIPTED, plain_tool, tool_with_ref};
use serde_json::Value;

fn first_run(folder: &Folder, name: &str) -> Value {
    let log: Value = serde_json::from_str(&folder.read(name)).unwrap();
    log["runs"][0].clone()
}

/// "RULE FILE:LINE" for each result.
fn places(run: &Value) -> Vec<String> {
    let place = |result: &Value| {
        let physical = &result["locations"][0]["physicalLocation"];
        format!(
            "{} {}:{}",
            result["ruleId"].as_str().unwrap(),
            physical["artifactLocation"]["uri"].as_str().unwrap(),
            physical["region"]["startLine"]
        )
    };
    let results = run["results"].as_array().unwrap();
    results.iter().map(place).collect()
}

#[test]
fn a_finding_in_a_tool_list_has_the_line_of_its_keyword_from_the_top_of_the_checkout() {
    let tools = r##"{"result": {"tools": [
        {"name": "plain", "description": "d", "inputSchema": {"type": "object"}},
        {"name": "a", "description": "d", "inputSchema": {"type": "object",
            "$defs": {"U": {"type": "string"}},
            "properties": {"user":
                {"$ref": "#/$defs/U"}}}}]}}"##;
    let folder = Folder::new()
        .with(".git/HEAD", "")
        .with("app/notes.txt", "")
        .with("my lists/é.json", tools);
    let mut command = folder.command("run no-ref --sarif r.sarif --tools '../my lists/é.json'");
    folder
        .finish(command.current_dir(folder.path("app")))
        .exits(1);
    assert_eq!(
        places(&first_run(&folder, "app/r.sarif")),
        ["portable/no-ref my%20lists/%C3%A9.json:6"]
    );
}

#[test]
fn findings_on_a_live_server_go_to_the_step_the_snapshot_and_the_baseline() {
    let cases = "cases:
  - { id: my/drift, drift: { before: old.yaml } }
  - id: my/call
    steps:
      - { call: a, arguments: { user: x } }
      - { call: a, arguments: { user: x }, fails: true }
";
    let old = format!("tools:\n{}{}", plain_tool("gone"), plain_tool("a"));
    let script = format!("tools:\n{}faults: [banner-on-stdout]\n", tool_with_ref("a"));
    let folder = Folder::new()
        .with("cases/a.yaml", cases)
        .with("cases/old.yaml", old)
        .with("known.yaml", "failures:\n  - case: protocol/ping\n")
        .with("server.yaml", script);
    let options = "--cases cases/a.yaml --baseline known.yaml --sarif r.sarif";
    let filters = "my/ no-ref protocol/ping only-messages";
    folder
        .conform(&format!("run {filters} {options} {SCRIPTED}"))
        .exits(1);
    let mut found = places(&first_run(&folder, "r.sarif"));
    found.sort();
    found.dedup();
    assert_eq!(
        found,
        [
            "my/call cases/a.yaml:6",
            "my/drift cases/old.yaml:2",
            "portable/no-ref cases/old.yaml:3",
            "protocol/only-messages mcp-conform.toml:1",
            "protocol/ping known.yaml:2",
        ]
    );
}

#[test]
fn a_known_failure_is_suppressed_and_keeps_its_fingerprint_when_it_moves() {
    let known = "failures: [{case: portable/no-ref, reason: next release}]";
    let folder = Folder::new().with("known.yaml", known);
    let result = |tools: String, options: &str| {
        folder.write("tools.yaml", format!("tools:\n{tools}"));
        folder.conform(&format!(
            "run no-ref --sarif r.sarif --tools tools.yaml {options}"
        ));
        first_run(&folder, "r.sarif")["results"][0].clone()
    };
    let new = result(tool_with_ref("a"), "");
    let moved = plain_tool("b") + &tool_with_ref("a");
    let moved = result(moved, "--baseline known.yaml");
    assert_eq!(new["suppressions"], serde_json::json!([]));
    assert_eq!(moved["suppressions"][0]["justification"], "next release");
    assert_eq!(new["partialFingerprints"], moved["partialFingerprints"]);
    let other = result(tool_with_ref("c"), "");
    assert_ne!(new["partialFingerprints"], other["partialFingerprints"]);
}

#[test]
fn a_run_that_tested_nothing_is_no_clean_log() {
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{}", plain_tool("a")));
    for (line, is_successful) in [
        ("-- ./no-such-server", false),
        ("protocol/ping --tools tools.yaml", false),
        ("--tools tools.yaml", true),
    ] {
        folder.conform(&format!("run --sarif r.sarif {line}"));
        let invocation = &first_run(&folder, "r.sarif")["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], is_successful, "{line}");
    }
}
