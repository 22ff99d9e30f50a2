//! A tool list that changes during the run, or does not come.

use crate::support::{Folder, SCRIPTED};

fn bare_tool(name: &str) -> String {
    format!("{{name: {name}, inputSchema: {{type: object}}}}")
}

/// A server whose tools become `later` once `a` has been called, and a case with these steps.
fn after_a_change(later: &str, steps: &str, options: &str) -> crate::support::Output {
    let (a, b) = (bare_tool("a"), bare_tool("b"));
    let script = format!(
        "{{protocols: [2025-11-25], tools: [{a}, {b}], after: {{a: {{tools: [{a}, {later}]}}}}}}"
    );
    Folder::new()
        .with("server.yaml", script)
        .with("a.yaml", format!("cases: [{{id: my/a, steps: [{steps}]}}]"))
        .run(&format!("--cases a.yaml {options} {SCRIPTED}"))
}

#[test]
fn a_tool_that_comes_later_is_judged_too() {
    let options = "my/a tools/definitions";
    after_a_change(&bare_tool("c"), "{call: a}", options).exits(0);
    let output = after_a_change("{name: c}", "{call: a}", options);
    assert_eq!(output.cases("failed"), ["tools/definitions"]);
}

#[test]
fn a_tool_that_was_just_removed_is_not_listed() {
    let steps = "{call: a}, {call: b, fails: true}";
    let output = after_a_change(&bare_tool("c"), steps, "--no-builtin").exits(1);
    assert_eq!(output.result("my/a")["findings"][0]["kind"], "missing-tool");
}

#[test]
fn a_list_that_fails_only_once_is_named() {
    let run = |method: &str, times: &str| {
        let error = "error: {code: -32603, message: Not now}";
        let script = format!("rules: [{{method: {method}, {times} {error}}}]");
        Folder::new()
            .with("server.yaml", script)
            .run(&format!("--profile spec {SCRIPTED}"))
    };
    for method in ["resources/templates/list", "prompts/list"] {
        let once = run(method, "times: 1,").says("a list came only some of the time");
        assert_eq!(once.status("protocol/connect"), "warned");
        assert!(!run(method, "").stdout.contains("some of the time"));
    }
}

#[test]
fn a_refusal_is_no_pass_where_the_tool_may_not_exist() {
    let cases = "cases:
      - {id: my/refused, steps: [{call: misspelt, fails: true}]}
      - {id: my/served, steps: [{call: echo, arguments: {value: a}}]}";
    let output = Folder::new()
        .with(
            "server.yaml",
            "replies: {tools/list: {error: {code: -32603, message: Oops}}}",
        )
        .with("a.yaml", cases)
        .run(&format!("--no-builtin --cases a.yaml {SCRIPTED}"));
    assert_eq!(output.status("my/refused"), "errored");
    assert_eq!(output.status("my/served"), "passed");
}

#[test]
fn a_lost_tool_list_is_reported_where_only_your_cases_run() {
    let run = |script: &str| {
        Folder::new()
            .with("server.yaml", script)
            .with("a.yaml", crate::support::ECHO_CASE)
            .run(&format!(
                "--no-builtin --cases a.yaml --timeout 2 {SCRIPTED}"
            ))
    };
    let hung = run("faults: [hang-on-list]");
    assert_eq!(hung.cases("failed"), ["protocol/connect"]);
    run("replies: {tools/list: {error: {code: -32603, message: Oops}}}")
        .exits(0)
        .says("the tool list, which did not come");
}

const SPOILT: [&str; 2] = ["drift/calls-leave-the-list", "tools/definitions"];
const ON_THE_LIST: &str = "my/ calls-leave tools/definitions --cases c --protocol 2026-07-28";

/// A call of `a` adds a faulty tool, with no notification. The second file makes that call.
fn with_a_call_that_spoils_the_list(rest_of_case: &str) -> Folder {
    let a = bare_tool("a");
    let script = format!(
        "{{capabilities: {{tools: {{}}}}, tools: [{a}], \
         after: {{a: {{tools: [{a}, {{name: c}}]}}}}}}"
    );
    Folder::new()
        .with("server.yaml", script)
        .with(
            "c/a.yaml",
            "cases: [{id: my/a, steps: [{request: tools/list}]}]",
        )
        .with("c/b.yaml", format!("cases: [{{id: my/b, {rest_of_case}}}]"))
}

#[test]
fn a_list_is_judged_on_whichever_process_a_call_has_changed_it() {
    for (rest_of_case, options) in [
        ("steps: [{call: a}]", "--jobs 2"),
        ("steps: [{call: a}], fresh: true", ""),
        ("steps: [{call: a}, {restart: true}]", ""),
    ] {
        let output = with_a_call_that_spoils_the_list(rest_of_case)
            .run(&format!("{ON_THE_LIST} {options} {SCRIPTED}"));
        let mut failed = output.cases("failed");
        failed.sort();
        assert_eq!(failed, SPOILT, "{rest_of_case}");
    }
}

#[test]
fn the_shard_whose_call_changes_the_list_judges_it_and_no_other_calls_that_mended() {
    let folder = with_a_call_that_spoils_the_list("steps: [{call: a}]");
    let shards = |options: &'static str| {
        let folder = &folder;
        (1..=4).map(move |shard| {
            folder.run(&format!(
                "{ON_THE_LIST} --shard {shard}/4 {options} {SCRIPTED}"
            ))
        })
    };
    let mut failed = Vec::new();
    for output in shards("") {
        failed.extend(output.cases("failed").iter().map(ToString::to_string));
    }
    failed.sort();
    assert_eq!(failed, SPOILT);
    folder.run(&format!(
        "{ON_THE_LIST} --baseline known.yaml --update-baseline {SCRIPTED}"
    ));
    for output in shards("--baseline known.yaml") {
        output.exits(0);
    }
}

#[test]
fn a_list_that_differs_between_processes_is_not_blamed_on_a_call() {
    let server = format!(
        "echo \"tools: [{{name: a, title: p$$, inputSchema: {{type: object}}}}]\" > s$$.yaml\n\
         exec '{}' serve faulty --script s$$.yaml",
        crate::support::BINARY
    );
    let output = with_a_call_that_spoils_the_list("steps: [{call: a}], fresh: true")
        .with("server.sh", server)
        .run(&format!("{ON_THE_LIST} -- sh server.sh"));
    output.exits(0).says("also changes with no call");
}
