//! An entry of a baseline, or of `[[accept]]`, covers what it was written for and no more.

use crate::support::{ECHO_CASE, Folder, SCRIPTED};
use serde_json::json;

const WRONG_VALUE: &str = "cases: [{id: my/echo, steps: [{call: echo, arguments: {value: a}, \
    expect: {at: /structuredContent/value, equals: b}}]}]";
const BROKEN_DISCOVERY: &str = "replies: {server/discover: {error: {code: -32603, message: Oops}}}";
const OWN: &str = "--no-builtin --cases case.yaml";

fn with_wrong_value() -> Folder {
    Folder::new().with("case.yaml", WRONG_VALUE)
}

#[test]
fn an_entry_for_a_wrong_value_covers_no_lost_reply() {
    let accept = "[[accept]]\ncase = 'my/echo'\nreason = 'meant'\n";
    let folder = with_wrong_value()
        .with("known.yaml", "failures: [{case: my/echo}]")
        .with("accept.toml", accept);
    for source in ["--baseline known.yaml", "--config accept.toml"] {
        let run = |faults: &str| {
            folder.run(&format!(
                "{OWN} {source} --timeout 2 --max-bytes 100000 -- @ serve faulty {faults}"
            ))
        };
        run("").exits(0);
        for (fault, kind) in [
            ("crash-on-call", "crash"),
            ("hang-on-call", "hang"),
            ("endless-line", "unreadable"),
        ] {
            let output = run(&format!("--fault {fault}"))
                .exits(1)
                .says(&format!("does not have `kind: {kind}`"));
            assert!(!output.stdout.contains("stale"), "{}", output.stdout);
        }
    }
}

#[test]
fn an_entry_for_a_crash_covers_only_a_crash() {
    let folder = with_wrong_value();
    let run = |rest: &str| folder.run(&format!("{OWN} --baseline known.yaml {rest}"));
    run("--update-baseline -- @ serve faulty --fault crash-on-call").exits(0);
    assert!(folder.read("known.yaml").contains("kind: crash"));
    run("-- @ serve faulty --fault crash-on-call").exits(0);
    run("--timeout 2 -- @ serve faulty --fault hang-on-call").exits(1);
    run("-- @ serve faulty").exits(1).says("stale");
}

#[test]
fn stored_entries_for_crashes_hold() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/formats/v1-kind");
    Folder::new()
        .run(&format!(
            "roundtrip/survives --call echo --baseline '{stored}/baseline.yaml' \
             -- @ serve faulty --fault dies-on-nul"
        ))
        .exits(0)
        .says("the C library");
    // This case finds nothing else, so its entry needs no kind.
    Folder::new()
        .with("known.yaml", "failures: [{case: roundtrip/survives}]")
        .run("survives --call echo --baseline known.yaml -- @ serve faulty --fault dies-on-nul")
        .exits(0);
}

#[test]
fn an_entry_holds_only_on_its_revisions() {
    let older = "{case: my/echo, protocols: ['2025-11-25'], reason: old}";
    let newer = "{case: my/echo, protocols: ['2026-07-28']}";
    let folder = with_wrong_value();
    let run = |options: &str| {
        folder.run(&format!(
            "{OWN} --baseline known.yaml --protocol 2025-11-25 {options} -- @ serve faulty"
        ))
    };
    folder.write("known.yaml", format!("failures: [{older}, {newer}]"));
    run("--protocol 2026-07-28").exits(0);
    folder.write("known.yaml", format!("failures: [{older}]"));
    run("").exits(0);
    run("--protocol 2026-07-28")
        .exits(1)
        .says("does not have 2026-07-28 in its `protocols`");
    run("--protocol 2026-07-28 --update-baseline").exits(0);
    run("--protocol 2026-07-28").exits(0);
    assert!(folder.read("known.yaml").contains("reason: old"));
}

#[test]
fn whatever_is_written_is_read_back() {
    let names = [
        "",
        " ",
        "null",
        "010",
        "a: b #c",
        "*",
        "\u{0}\n",
        "“x”",
        "sk-0123456789abcdef",
    ];
    let tools = names.map(|name| {
        let properties = json!({"user": {"$ref": "#/$defs/U"}});
        let schema = json!({"type": "object", "properties": properties, "$defs": {"U": {}}});
        json!({"name": name, "inputSchema": schema})
    });
    let folder = Folder::new().with("server.yaml", json!({"tools": tools}).to_string());
    for file in ["known.yaml", "known.json"] {
        let run = |option: &str| {
            folder.run(&format!(
                "portable/ --baseline {file} --env API_KEY=sk-0123456789abcdef {option} {SCRIPTED}"
            ))
        };
        run("--update-baseline").exits(0);
        let written = folder.read(file);
        assert!(!written.contains("0123456789"), "{written}");
        assert_eq!(run("").exits(0).status("portable/no-ref"), "failed");
        run("--update-baseline").exits(0);
        assert_eq!(folder.read(file), written);
    }
    folder.write(
        "known.yaml",
        "failures: [{case: protocol/connect, kind: crash}]",
    );
    folder
        .run("no-ref --baseline known.yaml -- @ serve faulty")
        .exits(0);
}

#[test]
fn an_entry_for_the_connection_goes_stale_once_a_whole_run_keeps_its_server() {
    let entry = "failures: [{case: protocol/connect, kind: crash}]";
    let folder = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with("tools.json", r#"{"tools": []}"#)
        .with("known.yaml", entry);
    let run = |rest: &str| {
        folder.run(&format!(
            "--no-builtin --cases a.yaml --baseline known.yaml {rest}"
        ))
    };
    run("-- @ serve faulty --fault dies-after-call").exits(0);
    run("-- @ serve faulty")
        .exits(1)
        .says("protocol/connect no longer fails");
    folder
        .run("--baseline known.yaml --tools tools.json")
        .exits(0);
    run("--update-baseline -- @ serve faulty").exits(0);
    assert!(!folder.read("known.yaml").contains("protocol/connect"));
}

#[test]
fn an_entry_is_stale_only_if_its_step_was_reached() {
    for (steps, is_stale) in [
        ("{call: none}, {call: echo, arguments: {value: a}}", false),
        ("{call: echo, arguments: {value: a}}, {call: none}", true),
    ] {
        let output = Folder::new()
            .with(
                "case.yaml",
                format!("cases: [{{id: my/a, steps: [{steps}]}}]"),
            )
            .with("known.yaml", "failures: [{case: my/a, tool: echo}]")
            .run(&format!("{OWN} --baseline known.yaml -- @ serve faulty"));
        assert_eq!(output.stdout.contains("stale"), is_stale, "{steps}");
    }
}

#[test]
fn a_crash_after_a_fresh_case_names_that_case_and_its_entry_the_tool() {
    let folder = Folder::new().with(
        "case.yaml",
        ECHO_CASE.replace("steps:", "fresh: true, steps:"),
    );
    let run = |options: &str| {
        let server = "-- @ serve faulty --fault dies-after-call";
        folder.run(&format!("{OWN} {options} {server}"))
    };
    run("").exits(1).says("after my/echo, ");
    run("--baseline known.yaml --update-baseline").exits(0);
    let known = folder.read("known.yaml");
    for (tool, code) in [("echo", 0), ("null", 0), ("other", 1)] {
        folder.write(
            "known.yaml",
            known.replace("tool: echo", &format!("tool: {tool}")),
        );
        run("--baseline known.yaml").exits(code);
    }
}

#[test]
fn an_entry_for_a_case_that_watches_is_not_stale_where_a_case_was_skipped() {
    for (requires, is_stale) in [("requires: {tools: [none]}, ", false), ("", true)] {
        let other = format!("  - {{id: my/other, {requires}steps: [{{request: tools/list}}]}}\n");
        let output = Folder::new()
            .with("case.yaml", format!("{ECHO_CASE}{other}"))
            .with(
                "known.yaml",
                "failures: [{case: protocol/only-messages, tool: null}]",
            )
            .run("--cases case.yaml --baseline known.yaml -- @ serve faulty");
        assert_eq!(output.stdout.contains("stale baseline"), is_stale);
    }
}

#[test]
fn a_known_failure_beside_what_was_not_judged_is_errored() {
    let limited = "{method: tools/call, params: {_meta: {io.modelcontextprotocol/protocolVersion: '2026-07-28'}}, error: {code: 429, message: Wait}}";
    let output = with_wrong_value()
        .with("server.yaml", format!("rules: [{limited}]"))
        .with("known.yaml", "failures: [{case: my/echo}]")
        .run(&format!(
            "{OWN} --baseline known.yaml --protocol all {SCRIPTED}"
        ));
    assert_eq!(output.exits(1).status("my/echo"), "errored");
}

#[test]
fn an_entry_is_stale_only_once_all_its_revisions_were_tested() {
    let entry = "{case: my/echo, protocols: ['2025-11-25', '2025-06-18']}";
    let folder = Folder::new()
        .with("case.yaml", ECHO_CASE)
        .with("known.yaml", format!("failures: [{entry}]"));
    for (protocol, code) in [("2025-11-25", 0), ("all", 1)] {
        let options = format!("--baseline known.yaml --protocol {protocol}");
        folder
            .run(&format!("{OWN} {options} -- @ serve faulty"))
            .exits(code);
    }
}

#[test]
fn an_entry_for_all_revisions_only_warns_where_one_was_not_tested() {
    let folder = Folder::new()
        .with("case.yaml", ECHO_CASE)
        .with("server.yaml", BROKEN_DISCOVERY)
        .with("known.yaml", "failures: [{case: my/echo, reason: bug 12}]");
    let options = format!("{OWN} --baseline known.yaml");
    folder
        .run(&format!("{options} {SCRIPTED}"))
        .exits(0)
        .says("may be stale: my/echo no longer fails, but 2026-07-28 was not tested");
    folder.run(&format!("{options} --update-baseline {SCRIPTED}"));
    assert!(folder.read("known.yaml").contains("bug 12"));
}

#[test]
fn a_new_entry_does_not_speak_for_a_revision_that_was_not_tested() {
    let script = format!("{BROKEN_DISCOVERY}\nfaults: [ignores-ping]");
    let folder = Folder::new().with("server.yaml", script);
    let options = "protocol/ping --timeout 1 --baseline known.yaml --update-baseline";
    folder.run(&format!("{options} {SCRIPTED}")).exits(0);
    assert!(folder.read("known.yaml").contains("2025-11-25"));
}

#[test]
fn an_entry_is_not_stale_on_a_revision_that_your_cases_did_not_visit() {
    let entry = "{case: protocol/message-ids, protocols: ['2025-11-25']}";
    let folder = Folder::new()
        .with("case.yaml", ECHO_CASE)
        .with("known.yaml", format!("failures: [{entry}]"));
    let options = "--profile spec --cases case.yaml --baseline known.yaml";
    folder
        .run(&format!("{options} -- @ serve faulty"))
        .exits(0)
        .says("2025-11-25 got only some of the calls");
    folder
        .run(&format!(
            "{options} --protocol 2025-11-25 -- @ serve faulty"
        ))
        .exits(1)
        .says("stale baseline entry");
}

#[test]
fn an_entry_for_a_failed_connection_does_not_cover_a_server_that_is_gone() {
    let case = r#"cases: [{id: my/a, steps: [{call: echo, arguments: {value: "\0"}}]}]"#;
    let folder = Folder::new()
        .with("case.yaml", case)
        .with("known.yaml", "failures: [{case: my/a, kind: transport}]");
    let served = folder.serve("faulty --fault dies-on-nul");
    folder
        .run(&format!("{OWN} --baseline known.yaml --url {}", served.url))
        .exits(1)
        .says("takes no more connections");
}

#[test]
fn a_new_entry_does_not_speak_for_a_revision_on_which_its_rule_saw_nothing() {
    let case = "cases: [{id: my/a, steps: [{call: echo, arguments: {value: a}}]}]";
    let folder = Folder::new()
        .with("case.yaml", case)
        .with("server.yaml", "results: {echo: {content: [{type: text}]}}");
    let options = "my/a call-results --cases case.yaml --baseline known.yaml --update-baseline";
    folder.run(&format!("{options} {SCRIPTED}"));
    let known = folder.read("known.yaml");
    assert!(
        known.contains("call-results") && known.contains("2026-07-28"),
        "{known}"
    );
}
