//! What was not seen is no pass, and the reports say what that was.

use crate::filtered;
use crate::support::{BINARY, Folder, SCRIPTED, plain_tool};
use serde_json::json;

const DEAD: &str = "roundtrip/every-revision";
const REFUSES_ALL: &str = "--fault refuses-modern-calls --fault fails-legacy-calls";

#[test]
fn a_tool_that_refuses_every_call_passes_nothing() {
    let folder = Folder::new();
    let output = folder
        .run(&format!(
            "roundtrip/ tools/forbidden --call echo --badge b.svg -- @ serve faulty {REFUSES_ALL}"
        ))
        .exits(0)
        .says("round trips:   not tested");
    assert_eq!(output.cases("passed"), [""; 0]);
    assert_eq!(output.report["verdicts"]["round_trips"], "skipped");
    assert!(folder.read("b.svg").contains("not judged"));
}

#[test]
fn round_trips_pass_only_with_a_case_that_compared_a_payload() {
    let verdict = |filter: &str| {
        let output = Folder::new().run(&format!("{filter} --call echo -- @ serve faulty"));
        output.report["verdicts"]["round_trips"].clone()
    };
    assert_eq!(verdict("roundtrip/survives roundtrip/accepted"), "skipped");
    assert_eq!(verdict("roundtrip/characters"), "passed");
}

#[test]
fn a_revision_that_refuses_every_call_fails_whichever_it_is() {
    let folder = Folder::new();
    for (fault, dead) in [
        ("refuses-modern-calls", "2026-07-28"),
        ("fails-legacy-calls", "2025-11-25"),
    ] {
        let served = folder.serve(&format!("faulty --fault {fault}"));
        for target in [
            format!("-- @ serve faulty --fault {fault}"),
            format!("--url {}", served.url),
        ] {
            let output = folder
                .run(&format!("roundtrip/ --call echo {target}"))
                .exits(1)
                .says(&format!("every call is refused on {dead}"));
            assert_eq!(output.cases("failed"), [DEAD]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_server_that_has_used_up_its_quota_has_no_dead_revision() {
    let serve = format!("exec '{}' serve faulty", crate::support::BINARY);
    let script = format!("mkdir used && {serve}\n{serve} {REFUSES_ALL}\n");
    let output = Folder::new()
        .with("server.sh", script)
        .run("roundtrip/ --call echo -- sh server.sh")
        .exits(0);
    assert_eq!(output.status("roundtrip/escaping"), "passed");
    assert_eq!(output.status("roundtrip/callable"), "warned");
    assert_eq!(output.status(DEAD), "skipped");
}

#[test]
fn replays_keep_within_the_budget_of_calls() {
    let output = Folder::new()
        .run("roundtrip/ --call echo --max-calls 10 -- @ serve faulty --fault fails-legacy-calls")
        .exits(0);
    assert_eq!(output.status(DEAD), "skipped");
}

#[test]
fn every_report_names_what_was_not_tested() {
    let tools = format!("tools:\n{}{}", plain_tool("a"), plain_tool("b"));
    let folder = Folder::new().with("server.yaml", tools);
    let output = folder
        .run(&format!(
            "--call a --skip portable/no-ref --markdown r.md --html r.html {SCRIPTED}"
        ))
        .exits(0);
    for shown in [
        output.stdout.clone(),
        folder.read("r.md"),
        folder.read("r.html"),
    ] {
        assert!(shown.contains("1 of 2 tools (b)"), "{shown}");
        assert!(
            shown.contains("1 case, by a filter or shard (portable/no-ref)"),
            "{shown}"
        );
    }
    let topics = ["most generated calls on an older revision; --protocol gives it all of them"];
    assert_eq!(
        output.report["not_tested"],
        json!({"tools": ["b"], "protocols": [], "cases": ["portable/no-ref"], "topics": topics})
    );
    let whole = folder.run(&format!("--call '*' {SCRIPTED}")).stdout;
    assert!(
        !whole.contains("never called") && !whole.contains("left out:"),
        "{whole}"
    );
}

#[test]
fn a_schema_that_cannot_be_applied_passes_no_rule_that_needs_it() {
    let script = "tools:
  - name: echo
    inputSchema: {type: object, properties: {a: {$ref: '#/$defs/gone', default: 1}}}
    outputSchema: {type: object, properties: {a: {$ref: '#/$defs/gone', format: uri}}}
results: {echo: {content: [], structuredContent: {a: 1}, isError: FAILS}}";
    for (fails, case) in [
        ("true", "client/error-structure"),
        ("false", "client/result-format"),
    ] {
        let cases = format!("cases: [{{id: a, steps: [{{call: echo, fails: {fails}}}]}}]");
        let output = Folder::new()
            .with("a.yaml", cases)
            .with("server.yaml", script.replace("FAILS", fails))
            .run("--profile all --cases a.yaml -- @ serve faulty --script server.yaml");
        assert_eq!(output.status(case), "errored");
        assert_eq!(output.status("portable/invalid-default"), "warned");
    }
}

#[test]
fn the_resources_beyond_the_sample_are_counted() {
    let listed: Vec<_> = (0..5)
        .map(|number| json!({"uri": format!("a://{number}"), "name": "a"}))
        .collect();
    let script = json!({
        "protocols": ["2025-11-25"],
        "capabilities": {"resources": {}},
        "replies": {
            "resources/list": {"result": {"resources": listed}},
            "resources/read": {"result": {"contents": [{"uri": "a://0", "text": "a"}]}},
        },
    });
    let folder = Folder::new().with("server.yaml", script.to_string());
    let output = folder
        .run(&format!("protocol/resources {SCRIPTED}"))
        .says("the contents of 2 of 5 resources");
    assert_eq!(
        output.report["not_tested"]["topics"],
        json!(["the contents of 2 of 5 resources"])
    );
}

#[test]
fn exploration_passes_only_if_some_call_succeeded() {
    let run = |faults: &str| {
        Folder::new().run(&format!("explore/ --call echo -- @ serve faulty {faults}"))
    };
    assert_eq!(run("").report["verdicts"]["exploration"], "passed");
    let refused = run(REFUSES_ALL).says("no call succeeded");
    assert_eq!(refused.report["verdicts"]["exploration"], "skipped");
}

#[test]
fn only_a_refusal_of_discovery_shows_that_the_newest_revision_is_not_spoken() {
    let is_named = |message: &str| {
        let error = format!("error: {{code: -32000, message: {message}}}");
        let output = Folder::new()
            .with(
                "server.yaml",
                format!("rules: [{{method: server/discover, {error}}}]"),
            )
            .run(&format!("protocol/ping {SCRIPTED}"));
        output.stdout.contains("not tested on: 2026-07-28")
    };
    assert!(is_named("The database is locked"));
    assert!(!is_named("Server not initialized"));
}

#[test]
fn a_server_with_no_handshake_is_told_that_it_lacks_discovery() {
    let rule = "{method: server/discover, error: {code: -32601, message: Unknown}}";
    Folder::new()
        .with(
            "server.yaml",
            format!("{{protocols: [2026-07-28], rules: [{rule}]}}"),
        )
        .run(SCRIPTED)
        .exits(2)
        .says("`server/discover`, which a server of 2026-07-28 must answer, got error -32601");
}

#[test]
fn a_call_that_is_refused_for_its_name_shows_nothing_about_its_meta() {
    let is_named = |faults: &str| {
        let output =
            Folder::new().run(&format!("protocol/request-meta -- @ serve faulty {faults}"));
        output.stdout.contains("`tools/call` without `_meta`")
    };
    assert!(is_named("--fault calls-need-no-meta"));
    assert!(!is_named(""));
}

#[test]
fn a_read_that_always_fails_is_not_blamed_on_the_missing_name_of_the_client() {
    let script = "rules: [{method: resources/read, error: {code: -32602, message: Gone}}]";
    let output = Folder::new()
        .with("server.yaml", script)
        .run("protocol/request-meta -- @ serve faulty --script server.yaml");
    assert_eq!(output.status("protocol/request-meta"), "passed");
}

#[test]
fn a_tool_that_has_begun_to_refuse_everything_has_refused_no_flaw() {
    for words in ["Too many requests", "No credit left"] {
        let script = format!(
            "{{faults: [accepts-any-arguments], protocols: [2025-11-25], rules: [
              {{method: tools/call, times: 1}},
              {{method: tools/call, error: {{code: 1, message: {words}}}}}]}}"
        );
        let output = Folder::new()
            .with("server.yaml", script)
            .run(&format!("tools/forbidden --call echo {SCRIPTED}"));
        assert_eq!(output.status("tools/forbidden-arguments"), "warned");
        output.says("tested only in part");
    }
}

#[test]
fn a_server_that_first_asks_its_client_has_not_served_an_unknown_name() {
    let status = |rule: &str| {
        let script =
            format!("{{protocols: [2026-07-28], rules: [{{method: resources/read, {rule}}}]}}");
        let output = Folder::new().with("server.yaml", script).run(&format!(
            "protocol/unknown-resource protocol/prompts {SCRIPTED}"
        ));
        output.status("protocol/unknown-resource").to_owned()
    };
    let asks = "result: {resultType: input_required, requestState: s}";
    assert_eq!(
        status(&format!("params: {{requestState: null}}, {asks}")),
        "passed"
    );
    assert_eq!(
        status("error: {code: -32021, message: No roots}"),
        "skipped"
    );
}

#[test]
fn no_probe_passes_over_a_valid_request_that_gets_no_reply() {
    for (case, dropped) in [
        ("invalid-cursor", "cursor"),
        ("log-levels", "resources/read.*logLevel"),
        ("undeclared-features", "prompts/list"),
    ] {
        let server = format!(
            "grep --line-buffered -v '{dropped}' | '{BINARY}' serve faulty --script server.yaml"
        );
        let output = Folder::new()
            .with("server.sh", server)
            .with(
                "server.yaml",
                "capabilities: {tools: {}, resources: {}, logging: {}}",
            )
            .run(&format!(
                "protocol/{case} --protocol 2026-07-28 --timeout 1 -- sh server.sh"
            ));
        assert_eq!(
            output.status(&format!("protocol/{case}")),
            "failed",
            "{case}"
        );
        output.says("got no reply");
    }
}

#[test]
fn the_processes_that_a_probe_starts_are_watched_too() {
    let server = format!(
        "[ -e started ] && echo later; touch started; exec '{BINARY}' serve faulty --fault refuses-second-initialize"
    );
    for (case, revision) in [
        ("first-request", "2026-07-28"),
        ("version-negotiation", "2025-11-25"),
    ] {
        let output = Folder::new().with("server.sh", &server).run(&format!(
            "protocol/{case} protocol/only-messages --protocol {revision} -- sh server.sh"
        ));
        assert_eq!(output.cases("failed"), ["protocol/only-messages"], "{case}");
    }
}

#[test]
fn the_fetches_with_capabilities_that_a_silence_cuts_off_are_named() {
    let long_search = "/example.invalid.*protocolVersion.*clientCapabilities/d";
    filtered::run(
        "protocol/request-meta --protocol 2026-07-28 --timeout 1",
        long_search,
        "",
    )
    .says("some fetches from a client with capabilities");
}

#[test]
fn a_clean_up_that_fails_after_its_set_up_does_not_outweigh_that() {
    let broken = "setup: [{request: none}], cleanup: [{request: none}]";
    let case =
        |id: &str, more: &str| format!("{{id: {id}, steps: [{{request: tools/list}}], {more}}}");
    let folder = Folder::new()
        .with(
            "c/a.yaml",
            format!("{{{broken}, cases: [{}]}}", case("my/a", "title: A")),
        )
        .with(
            "c/b.yaml",
            format!(
                "cases: [{}, {}]",
                case("my/b", broken),
                case("my/c", broken)
            ),
        );
    for concurrency in [1, 2] {
        let options = format!("--no-builtin --cases c --concurrency {concurrency}");
        let output = folder.run(&format!("{options} -- @ serve faulty"));
        assert_eq!(output.cases("errored"), ["my/a", "my/b", "my/c"]);
    }
}

#[test]
fn the_level_of_a_case_has_no_say_on_the_clean_up_of_its_file() {
    let case = "{id: my/a, level: warning, steps: [{request: tools/list}]}";
    Folder::new()
        .with(
            "a.yaml",
            format!("{{cleanup: [{{request: none}}], cases: [{case}]}}"),
        )
        .run("--no-builtin --cases a.yaml -- @ serve faulty")
        .exits(1);
}
