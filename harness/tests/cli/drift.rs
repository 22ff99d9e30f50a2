//! `diff`, `drift` cases, the caching client, and the list while a server runs.

use crate::support::{BINARY, ECHO_CASE, Folder, Output};
use serde_json::{Value, json};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases");

fn tool(name: &str, description: &str, parameter: &str, kind: &str) -> Value {
    let schema = json!({
        "type": "object",
        "properties": {parameter: {"type": kind}},
        "required": [parameter],
    });
    json!({"name": name, "description": description, "inputSchema": schema})
}

fn lists(old: &[Value], new: &[Value]) -> Folder {
    Folder::new()
        .with("old.json", json!(old).to_string())
        .with("new.json", json!({"tools": new}).to_string())
}

fn diff(folder: &Folder, line: &str) -> Output {
    folder.conform(&format!(
        "diff --json out/report.json --junit out/junit.xml {line}"
    ))
}

#[test]
fn diff_shows_the_worst_first_with_its_witness() {
    let same = tool("same", "", "n", "integer");
    let old = [
        tool("count", "", "n", "integer"),
        tool("search", "", "q", "string"),
        same.clone(),
    ];
    let new = [
        same,
        tool("search", "", "query", "string"),
        tool("count", "", "n", "number"),
    ];
    let output = diff(&lists(&old, &new), "old.json new.json").exits(1);
    let expected = "\
search
  breaking    `q` was renamed to `query`; calls that send the old name break
              arguments: {\"q\":\"a\"}

count
  compatible  `n` changed from integer to number

verdict: breaking (3 tools, 1 breaking, 1 compatible, 1 unchanged)
";
    assert_eq!(output.stdout, expected);
    let change = json!({
        "kind": "parameter-renamed",
        "side": "input",
        "pointer": "/inputSchema/properties/q",
        "verdict": "breaking",
        "message": "`q` was renamed to `query`; calls that send the old name break",
        "witness": {"q": "a"},
    });
    assert_eq!(
        (&output.report["version"], &output.report["verdict"]),
        (&json!(1), &json!("breaking"))
    );
    assert_eq!(
        output.report["tools"][0],
        json!({"tool": "search", "verdict": "breaking", "changes": [change]})
    );
    assert_eq!(
        (
            output.junit.matches("<testcase").count(),
            output.junit.matches("<failure").count()
        ),
        (3, 1)
    );
}

#[test]
fn fail_on_sets_the_least_change_that_fails() {
    let old = [tool("t", "Old words", "n", "integer")];
    for (new, codes) in [
        (tool("t", "Old words", "n", "integer"), [0, 0, 0]),
        (tool("t", "New words", "n", "integer"), [0, 0, 1]),
        (tool("t", "Old words", "n", "number"), [0, 1, 1]),
        (tool("t", "Old words", "n", "no-such-type"), [1, 1, 1]),
    ] {
        let folder = lists(&old, &[new]);
        for (option, code) in ["", "--fail-on compatible", "--fail-on any"]
            .into_iter()
            .zip(codes)
        {
            let junit = diff(&folder, &format!("{option} old.json new.json"))
                .exits(code)
                .junit;
            assert_eq!(
                junit.contains("<failure") || junit.contains("<error"),
                code == 1,
                "{junit}"
            );
        }
    }
}

#[test]
fn diff_takes_a_server_and_writes_every_report() {
    let folder = Folder::new();
    folder
        .conform("snapshot -o old.json -- @ serve faulty")
        .exits(0);
    diff(&folder, "--fail-on any old.json -- @ serve faulty")
        .exits(0)
        .says("verdict: unchanged");
    diff(
        &folder,
        "--markdown out.md --html out.html old.json -- @ serve fixtures",
    )
    .exits(1);
    for report in ["out.md", "out.html"] {
        assert!(folder.read(report).contains("the tool is gone"), "{report}");
    }
    let piped = folder.conform("diff --json - old.json old.json").exits(0);
    assert_eq!(
        serde_json::from_str::<Value>(&piped.stdout).unwrap()["verdict"],
        "unchanged"
    );
}

#[test]
fn diff_refuses_what_it_cannot_compare() {
    let folder = lists(&[], &[]).with("other.json", r#"{"cases": []}"#);
    diff(&folder, "old.json other.json")
        .exits(2)
        .says("other.json")
        .says("no tool list");
    diff(&folder, "old.json missing.json")
        .exits(2)
        .says("missing.json");
    diff(&folder, "old.json")
        .exits(2)
        .says("a second tool list");
    diff(&folder, "old.json new.json -- @ serve faulty")
        .exits(2)
        .says("not both");
    let output = diff(&folder, "old.json -- @ serve faulty --fault list-fails")
        .exits(2)
        .says("cannot be reached");
    assert_eq!(output.junit.matches("<error").count(), 1);
}

#[test]
fn text_from_a_tool_list_cannot_reach_the_terminal_raw() {
    let output = diff(
        &lists(&[tool("a\u{1b}[2J]]>", "", "q", "string")], &[]),
        "old.json new.json",
    )
    .exits(1);
    assert!(
        output.stdout.starts_with("a<U+001B>[2J"),
        "{}",
        output.stdout
    );
}

#[test]
fn drift_cases_compare_files_and_the_server() {
    let cases = "
cases:
  - { id: my/all, drift: { before: old.json, after: new.json } }
  - { id: my/one, drift: { before: old.json, after: new.json, tool: 'co*' } }
  - { id: my/expected, drift: { before: old.json, after: new.json, expect: breaking } }
  - id: my/unexpected
    drift: { before: old.json, after: new.json, tool: count, expect: cosmetic }
  - { id: my/misspelt, drift: { before: old.json, after: new.json, tool: serch } }
  - { id: my/live, drift: { before: new.json } }
";
    let old = [
        tool("count", "", "n", "integer"),
        tool("search", "", "q", "string"),
    ];
    let folder = lists(
        &old,
        &[
            tool("count", "", "n", "number"),
            tool("search", "", "q", "null"),
        ],
    )
    .with("my.yaml", cases);
    let saved = folder
        .run("--no-builtin --cases my.yaml --tools new.json")
        .exits(1);
    assert_eq!(saved.cases("passed"), ["my/one", "my/expected", "my/live"]);
    assert_eq!(saved.cases("errored"), ["my/misspelt"]);
    assert_eq!(
        saved.result("my/all")["findings"][0]["witness"],
        json!({"q": "a"})
    );
    assert_eq!(
        saved.messages("my/unexpected")[0],
        "the verdict should be cosmetic, but is compatible"
    );
    assert_eq!(
        folder
            .run("--no-builtin --cases my.yaml my/live -- @ serve sound")
            .exits(1)
            .status("my/live"),
        "failed"
    );
}

#[test]
fn the_caching_scenarios_hold_on_the_built_in_servers() {
    for (file, server, count) in [
        ("stale-cache", "fixtures", 5),
        ("list-fails", "faulty --fault list-fails", 1),
        ("new-process", "sound", 1),
    ] {
        let output = Folder::new().run(&format!(
            "--no-builtin --cases '{CASES}/caching/{file}.yaml' -- @ serve {server}"
        ));
        assert_eq!(output.exits(0).cases("passed").len(), count);
    }
}

#[test]
fn a_refresh_keeps_the_stale_call_from_being_sent() {
    let cases = "
cases:
  - id: my/client
    setup: [{ call: put, arguments: { value: untouched } }]
    drift:
      before:
        - name: put
          inputSchema: { type: object, properties: { value: { type: [string, 'null'] } } }
      client: { call: put, arguments: { value: stale }, decision: retry }
  - id: my/after
    steps: [{ call: get, expect: { at: /structuredContent/value, equals: untouched } }]
";
    let output = Folder::new()
        .with("my.yaml", cases)
        .run("--no-builtin --cases my.yaml -- @ serve faulty")
        .exits(0);
    assert_eq!(output.cases("passed").len(), 2);
}

#[test]
fn levels_for_a_changing_list_follow_the_revision() {
    let folder = Folder::new();
    for (revision, status) in [("2026-07-28", "failed"), ("2025-11-25", "warned")] {
        let output = folder.run(&format!(
            "drift/ --timeout 3 --protocol {revision} \
             -- @ serve faulty --fault list-varies-by-request"
        ));
        assert_eq!(output.status("drift/list-is-stable"), status);
    }
    let allowed = folder
        .run("drift/ --deny-warnings -- @ serve faulty --fault list-grows-later")
        .exits(0);
    assert_eq!(allowed.status("drift/change-is-announced"), "passed");
    let still = folder
        .run("drift/ --deny-warnings -- @ serve sound")
        .exits(0);
    assert_eq!(
        still.cases("passed"),
        ["drift/list-is-stable", "drift/order-is-stable"]
    );
}

#[test]
fn a_list_that_follows_a_clock_is_not_blamed_on_a_call() {
    let server = format!(
        r#"'{BINARY}' serve faulty | while read -r line; do
            printf '%s\n' "$line" | sed "s/\"name\":\"get\"/\"name\":\"get_$(date +%s%N)\"/"
        done"#
    );
    let case = "drift/calls-leave-the-list";
    let output = Folder::new()
        .with("server.sh", server)
        .with("a.yaml", ECHO_CASE)
        .run(&format!(
            "{case} my/ --cases a.yaml --protocol 2026-07-28 -- sh server.sh"
        ));
    assert_eq!(output.status(case), "skipped");
    output.says("the tool list also changes with no call");
}

#[test]
fn a_change_that_comes_later_in_a_new_process_is_not_blamed_on_a_call() {
    // A tool is renamed at the first call's result, or once the process has the given age.
    let server = format!(
        r#"start=$(date +%s%3N)
        '{BINARY}' serve faulty | while read -r line; do
            case $line in *'"content":'*) start=-$1 ;; esac
            [ $(($(date +%s%3N) - start)) -ge $1 ] && edit='s/"name":"get"/"name":"got"/'
            printf '%s\n' "$line" | sed "$edit"
        done"#
    );
    let case = "drift/calls-leave-the-list";
    let folder = Folder::new()
        .with("server.sh", server)
        .with("a.yaml", ECHO_CASE);
    for (milliseconds, status) in [(900, "passed"), (900_000, "failed")] {
        let options = format!("{case} my/ --cases a.yaml --protocol 2026-07-28");
        let output = folder.run(&format!("{options} -- sh server.sh {milliseconds}"));
        assert_eq!(output.status(case), status);
    }
}

#[test]
fn a_report_of_diff_never_replaces_the_list_that_it_compares_with() {
    let folder = Folder::new().with("old.json", "[]").with("new.json", "[]");
    folder
        .conform("diff old.json --tools new.json --json new.json")
        .exits(2)
        .says("named twice");
    assert_eq!(folder.read("new.json"), "[]");
}

#[test]
fn a_secret_in_a_schema_is_no_drift() {
    let tool =
        "{name: t, inputSchema: {type: object, properties: {key: {const: dummy-4711-value}}}}";
    let folder = Folder::new()
        .with("server.yaml", format!("tools: [{tool}]"))
        .with(
            "a.yaml",
            "cases: [{id: my/same, drift: {before: old.json, expect: unchanged}}]",
        );
    let server = "--env API_TOKEN=dummy-4711-value -- @ serve faulty --script server.yaml";
    folder
        .conform(&format!("snapshot -o old.json {server}"))
        .exits(0);
    assert!(!folder.read("old.json").contains("dummy-4711"));
    folder
        .run(&format!("--no-builtin --cases a.yaml {server}"))
        .exits(0);
}
