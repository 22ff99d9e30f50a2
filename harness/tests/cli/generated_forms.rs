//! The forms in which `--call` sends its calls, and how the summary names those that it left out.

use crate::support::Folder;

#[test]
fn a_generated_call_goes_without_a_progress_token() {
    let progress =
        "{jsonrpc: '2.0', method: notifications/progress, params: {progressToken: 0, progress: 1}}";
    let without = "params: {name: echo, _meta: {progressToken: null}}";
    let script = format!("rules: [{{method: tools/call, {without}, sends: [{progress}]}}]");
    let output = Folder::new().with("server.yaml", script).run(
        "protocol/progress tools/forbidden --call echo -- @ serve faulty --script server.yaml",
    );
    assert_eq!(output.status("protocol/progress"), "failed");
}

#[test]
fn forbidden_arguments_are_sent_in_each_era() {
    let line = "tools/forbidden --call echo --json r.json -- @ serve faulty";
    let folder = Folder::new();
    folder.run(line).exits(0);
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    let revisions = serde_json::json!(["2026-07-28", "2025-11-25"]);
    assert_eq!(report["results"][0]["protocols"], revisions);
}

#[test]
fn a_generated_call_asks_for_logs() {
    let log = "{jsonrpc: '2.0', method: notifications/message, params: {level: warn, data: a}}";
    let asks = "params: {name: echo, _meta: {io.modelcontextprotocol/logLevel: debug}}";
    let script = format!("rules: [{{method: tools/call, {asks}, sends: [{log}]}}]");
    let output = Folder::new().with("server.yaml", script).run(
        "protocol/message-shapes tools/forbidden --call echo -- @ serve faulty --script server.yaml",
    );
    assert_eq!(output.status("protocol/message-shapes"), "failed");
}

#[test]
fn a_tool_that_runs_only_as_a_task_is_named_as_not_tested() {
    let tool = "{name: job, inputSchema: {type: object}, execution: {taskSupport: required}}";
    let refusal = "{method: tools/call, error: {code: -32601, message: Only as a task}}";
    Folder::new()
        .with("server.yaml", format!("tools: [{tool}]\nrules: [{refusal}]"))
        .run("roundtrip/callable --call job --protocol 2025-11-25 -- @ serve faulty --script server.yaml")
        .says("the tools that run only as a task");
}

#[test]
fn bounds_that_are_unsafe_to_break_are_named_as_not_tested() {
    for (bound, is_named) in [(", maximum: 10", true), ("", false)] {
        let schema =
            format!("{{type: object, properties: {{n: {{type: integer{bound}}}}}, required: [n]}}");
        let output = Folder::new()
            .with(
                "server.yaml",
                format!("tools: [{{name: set_level, inputSchema: {schema}}}]"),
            )
            .run(
                "tools/forbidden-arguments --call set_level -- @ serve faulty --script server.yaml",
            );
        assert_eq!(
            output.stdout.contains("values out of bounds"),
            is_named,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_rule_across_parameters_that_no_call_breaks_is_named_as_not_tested() {
    let schema =
        "{type: object, properties: {loud: {type: integer, not: {const: 7}}}, maxProperties: 5}";
    Folder::new()
        .with(
            "server.yaml",
            format!("tools: [{{name: shout, inputSchema: {schema}}}]"),
        )
        .run("tools/forbidden-arguments --call shout -- @ serve faulty --script server.yaml")
        .says("a rule across a tool's parameters")
        .says("inside a tool's parameter");
}

#[test]
fn forbidden_calls_that_the_budget_left_out_are_named() {
    let small = "{type: integer, minimum: 1, maximum: 5}";
    let schema = format!("{{type: object, properties: {{width: {small}, height: {small}}}}}");
    let folder = Folder::new().with(
        "server.yaml",
        format!("tools: [{{name: get_area, inputSchema: {schema}}}]"),
    );
    for (most, is_named) in [(10, true), (100, false)] {
        let output = folder.run(&format!(
            "tools/forbidden-arguments --call get_area --max-calls {most} -- @ serve faulty --script server.yaml"
        ));
        assert_eq!(
            output.stdout.contains("left no room"),
            is_named,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn the_later_branches_of_a_union_are_named_as_not_tested() {
    let branch = |name| {
        format!("{{type: object, properties: {{{name}: {{type: boolean}}}}, required: [{name}]}}")
    };
    let union = format!("{{anyOf: [{}, {}]}}", branch("loud"), branch("bold"));
    for (style, is_named) in [(union, true), (branch("loud"), false)] {
        let schema = format!("{{type: object, properties: {{style: {style}}}, required: [style]}}");
        let output = Folder::new()
            .with(
                "server.yaml",
                format!("tools: [{{name: get_text, inputSchema: {schema}}}]"),
            )
            .run(
                "tools/forbidden-arguments --call get_text -- @ serve faulty --script server.yaml",
            );
        assert_eq!(
            output.stdout.contains("later branches"),
            is_named,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_call_that_reads_is_repeated_as_a_first_request_unless_calls_are_limited() {
    let tool = "{name: get_time, inputSchema: {type: object}, annotations: {readOnlyHint: true}}";
    let folder = Folder::new().with("server.yaml", format!("tools: [{tool}]"));
    for (limit, is_repeated) in [("", true), ("--max-calls 5", false)] {
        folder.run(&format!(
            "roundtrip/callable first-request --protocol 2026-07-28 --call get_time {limit} \
             --transcript log -- @ serve faulty --script server.yaml"
        ));
        let log = folder.read("log");
        let is_early_call = |line: &str| line.contains("#2 >") && line.contains("get_time");
        assert_eq!(log.lines().any(is_early_call), is_repeated, "{log}");
    }
}

#[test]
fn a_listed_tool_shows_the_check_of_meta_unless_calls_are_limited() {
    let tool = "{name: get_time, inputSchema: {type: object}}";
    let folder = Folder::new().with("server.yaml", format!("tools: [{tool}]"));
    for (limit, status) in [("", "passed"), ("--max-calls 5", "skipped")] {
        let output = folder.run(&format!(
            "guarded-call --protocol 2026-07-28 --call get_time {limit} \
             -- @ serve faulty --script server.yaml"
        ));
        assert_eq!(output.status("protocol/guarded-call"), status);
        let is_named = output.stdout.contains("on a call of a listed tool");
        assert_eq!(is_named, status == "skipped");
    }
}

#[test]
fn a_prompt_is_a_first_request_after_calls_too() {
    let folder = Folder::new();
    folder
        .run("--profile spec --protocol 2026-07-28 --call echo --transcript log -- @ serve faulty");
    let log = folder.read("log");
    let is_early_fetch = |line: &str| line.contains("#2 >") && line.contains("prompts/get");
    assert!(log.lines().any(is_early_fetch), "{log}");
}

#[test]
fn the_bounds_of_a_position_are_sent_and_may_be_refused() {
    let input =
        "{type: object, properties: {n: {type: integer, minimum: 0, maximum: 9}}, required: [n]}";
    let output = "{type: object, required: [a]}";
    let hints = "{readOnlyHint: true}";
    let tool = format!(
        "{{name: count, inputSchema: {input}, outputSchema: {output}, annotations: {hints}}}"
    );
    let usual = "{method: tools/call, result: {content: [], structuredContent: {a: 1}}}";
    let refusal = "{isError: true, content: [{type: text, text: n is out of range}]}";
    for (at_the_bound, code) in [("{content: [], structuredContent: {}}", 1), (refusal, 0)] {
        let rule = format!(
            "{{method: tools/call, params: {{arguments: {{n: 9}}}}, result: {at_the_bound}}}"
        );
        let cases = "explore/declared-values tools/structured-content-valid";
        let output = Folder::new()
            .with(
                "server.yaml",
                format!("tools: [{tool}]\nrules: [{rule}, {usual}]"),
            )
            .run(&format!(
                "{cases} --call count -- @ serve faulty --script server.yaml"
            ))
            .exits(code);
        assert_eq!(output.status("explore/declared-values"), "passed");
    }
}
