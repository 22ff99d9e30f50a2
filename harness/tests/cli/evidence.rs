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
fn a_subscription_that_meets_a_rate_limit_is_not_judged() {
    let script = "replies: {subscriptions/listen: {error: {code: 429, message: Slow down}}}";
    let output = Folder::new()
        .with("server.yaml", script)
        .run(&format!("protocol/listen {SCRIPTED}"));
    assert_eq!(output.status("protocol/listen"), "errored");
}

#[test]
fn a_list_that_meets_a_rate_limit_is_asked_for_again_and_not_judged() {
    let script = "replies: {tools/list: {error: {code: 429, message: Slow down}}}";
    let output = Folder::new()
        .with("server.yaml", script)
        .run(&format!("drift/change-is-announced {SCRIPTED}"));
    output.exits(1).says("raise the server's rate limit");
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
fn a_rate_limit_is_not_the_failure_that_a_step_wants() {
    let status = |error: &str, wish: &str| {
        let cases = format!("cases: [{{id: my/a, steps: [{{call: echo, {wish}}}]}}]");
        let output = Folder::new()
            .with(
                "server.yaml",
                format!("replies: {{tools/call: {{error: {error}}}}}"),
            )
            .with("a.yaml", cases)
            .run(&format!("--no-builtin --cases a.yaml {SCRIPTED}"));
        output.status("my/a").to_owned()
    };
    let (by_code, by_words) = (
        "{code: 429, message: Wait}",
        "{code: 1, message: Too many requests}",
    );
    assert_eq!(status(by_code, "fails: true"), "errored");
    assert_eq!(status(by_words, "fails: true"), "errored");
    for words in [
        "You are being rate-limited",
        "API quota exhausted",
        "You have hit your rate limit",
    ] {
        let error = format!("{{code: 1, message: {words}}}");
        assert_eq!(status(&error, "fails: true"), "errored", "{words}");
    }
    assert_eq!(status(by_code, "fails: false"), "errored");
    assert_eq!(status(by_code, "fails: maybe"), "errored");
    assert_eq!(status(by_code, "until: 0.2"), "errored");
    assert_eq!(status(by_code, "error: 429"), "passed");
    let of_a_tool = "{code: -32602, message: rate limit must be a number}";
    assert_eq!(status(of_a_tool, "fails: true"), "passed");
}

#[test]
fn a_rate_limit_in_a_result_is_not_the_failure_that_a_step_wants() {
    let result = "{isError: true, content: [{type: text, text: Rate limit exceeded}]}";
    let output = Folder::new()
        .with("server.yaml", format!("results: {{echo: {result}}}"))
        .with(
            "a.yaml",
            "cases: [{id: my/a, steps: [{call: echo, fails: true}]}]",
        )
        .run(&format!("--no-builtin --cases a.yaml {SCRIPTED}"));
    assert_eq!(output.status("my/a"), "errored");
}

#[test]
fn a_rate_limit_in_a_result_is_no_refusal_of_an_unknown_tool() {
    let result = "{isError: true, content: [{type: text, text: Rate limit exceeded}]}";
    let output = Folder::new()
        .with(
            "server.yaml",
            format!("rules: [{{method: tools/call, result: {result}}}]"),
        )
        .run(&format!(
            "tools/unknown-tool --protocol 2025-11-25 {SCRIPTED}"
        ));
    assert_eq!(output.status("tools/unknown-tool"), "errored");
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

#[test]
fn a_shard_with_only_skipped_cases_passes_if_another_has_one_that_runs() {
    let skipped =
        |id: &str| format!("cases: [{{id: {id}, requires: {{transport: http}}, check: ping}}]");
    for (other, code) in [
        (crate::support::ECHO_CASE.to_owned(), 0),
        (skipped("my/b"), 2),
    ] {
        Folder::new()
            .with("c/a.yaml", skipped("my/a"))
            .with("c/b.yaml", other)
            .run("--no-builtin --cases c --shard 1/2 -- @ serve faulty")
            .exits(code);
    }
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
