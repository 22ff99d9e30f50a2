//! Which tools were called, and `--min-coverage`.

use crate::support::{Folder, Output, SCRIPTED};
use serde_json::{Value, json};

const GATE: &str = "coverage/minimum";

const SERVER: &str = "
tools:
  - {name: works, inputSchema: {type: object}}
  - {name: refuses, inputSchema: {type: object}}
  - {name: disguises, inputSchema: {type: object}}
  - {name: idle, inputSchema: {type: object}}
results:
  refuses: {content: [], isError: true}
  disguises: {content: [{type: text, text: 'Error: no such file'}]}
";

const CASES: &str = "
cases:
  - {id: my/works, steps: [{call: works}]}
  - {id: my/fresh, fresh: true, steps: [{request: tools/call, params: {name: works}}]}
  - {id: my/refuses, steps: [{call: refuses, fails: true}, {call: disguises}]}
  - {id: my/unlisted, steps: [{request: tools/call, params: {name: ghost}, fails: true}]}
";

fn folder() -> Folder {
    Folder::new()
        .with("server.yaml", SERVER)
        .with("cases.yaml", CASES)
}

fn run(folder: &Folder, options: &str) -> Output {
    folder.run(&format!(
        "--no-builtin --cases cases.yaml {options} {SCRIPTED}"
    ))
}

fn entry(tool: &str, calls: usize, succeeded: usize, read_back: bool) -> Value {
    json!({"tool": tool, "calls": calls, "succeeded": succeeded, "read_back": read_back})
}

#[test]
fn every_report_counts_the_calls_of_all_revisions_and_processes() {
    let folder = folder().with("more.yaml", "cases: [{id: more, steps: [{call: works}]}]");
    let options = "--cases more.yaml --jobs 2 --protocol 2026-07-28,2025-06-18 \
                   --markdown r.md --html r.html";
    let output = run(&folder, options).exits(0);
    assert_eq!(
        output.report["coverage"]["tools"],
        json!([
            entry("works", 6, 6, false),
            entry("refuses", 2, 0, false),
            entry("disguises", 2, 0, false),
            entry("idle", 0, 0, false)
        ])
    );
    let (markdown, html) = (folder.read("r.md"), folder.read("r.html"));
    for shown in [&output.stdout, &output.junit, &markdown, &html] {
        for fact in [
            "1 of 4 tools called successfully",
            "2 of 4 tools (refuses and disguises)",
            "1 of 4 tools (idle)",
        ] {
            assert!(shown.contains(fact), "no {fact} in {shown}");
        }
    }
}

#[test]
fn a_tool_that_is_listed_later_has_an_entry() {
    let server = "
tools: [{name: unlock, inputSchema: {type: object}}]
after: {unlock: {tools: [{name: hidden, inputSchema: {type: object}}]}}";
    let cases = "cases: [{id: a, steps: [{call: unlock}, {request: tools/list}]}]";
    let folder = folder()
        .with("server.yaml", server)
        .with("cases.yaml", cases);
    assert_eq!(
        run(&folder, "").exits(0).report["coverage"]["tools"],
        json!([entry("unlock", 1, 1, false), entry("hidden", 0, 0, false)])
    );
}

#[test]
fn the_tool_that_got_a_payload_is_read_back_and_not_the_one_that_gave_it() {
    let cases = r#"
cases:
  - id: my/store
    roundtrip:
      values: [a]
      steps:
        - {call: put, arguments: {key: k, value: "${payload}"}}
        - {call: get, arguments: {key: k}}
  - id: my/lost
    roundtrip:
      values: [a]
      steps:
        - {call: echo, arguments: {value: "${payload}"}}
        - {call: echo, arguments: {value: other}}"#;
    let output = Folder::new()
        .with("cases.yaml", cases)
        .run("--no-builtin --cases cases.yaml -- @ serve faulty");
    let tools = output.report["coverage"]["tools"].as_array().unwrap();
    let read_back = tools.iter().filter(|tool| tool["read_back"] == true);
    let names: Vec<&Value> = read_back.map(|tool| &tool["tool"]).collect();
    assert_eq!(names, ["put"], "{}{}", output.stdout, output.stderr);
}

#[test]
fn the_minimum_is_a_test_that_no_baseline_excuses() {
    let folder = folder();
    let met = run(&folder, "--min-coverage 25").exits(0);
    assert_eq!(met.status(GATE), "passed");
    let options = "--min-coverage 25.1% --baseline known.yaml --update-baseline";
    let missed = run(&folder, options)
        .exits(1)
        .says("failed: coverage/minimum");
    assert_eq!(
        missed.messages(GATE),
        ["1 of 4 tools called successfully (25%), and the minimum is 25.1%"]
    );
    assert!(missed.junit.contains(r#"<failure type="low-coverage""#));
    assert!(!folder.read("known.yaml").contains(GATE));
    run(&folder, "--min-coverage 101").exits(2).says("0 to 100");
}

#[test]
fn the_minimum_of_the_config_is_for_whole_runs_and_the_flag_for_any() {
    let folder = folder().with("mcp-conform.toml", "min-coverage = 50");
    assert_eq!(run(&folder, "").exits(1).status(GATE), "failed");
    assert_eq!(run(&folder, "my/works").exits(0).status(GATE), "skipped");
    run(&folder, "my/works --min-coverage 50").exits(1);
    assert_eq!(run(&folder, "--min-coverage 0").exits(0).results().len(), 4);

    folder.write(
        "tools.json",
        r#"[{"name": "a", "inputSchema": {"type": "object"}}]"#,
    );
    let saved = "--profile spec --tools tools.json";
    assert_eq!(folder.run(saved).exits(0).status(GATE), "skipped");
    folder
        .run(&format!("{saved} --min-coverage 50"))
        .exits(1)
        .says("a saved list cannot be called");
}

#[test]
fn a_server_without_tools_does_not_meet_a_minimum() {
    let folder = folder().with("server.yaml", "tools: []").with(
        "cases.yaml",
        "cases: [{id: a, steps: [{request: tools/list}]}]",
    );
    let output = run(&folder, "--min-coverage 1").exits(1);
    assert_eq!(output.status(GATE), "errored");
}

#[test]
fn a_result_without_content_is_no_success() {
    let server = "{tools: [{name: bare, inputSchema: {type: object}}], results: {bare: {}}}";
    let folder = Folder::new()
        .with("server.yaml", server)
        .with("cases.yaml", "cases: [{id: a, steps: [{call: bare}]}]");
    let output = run(&folder, "--protocol 2025-11-25");
    assert_eq!(
        output.report["coverage"]["tools"],
        json!([entry("bare", 1, 0, false)])
    );
}
