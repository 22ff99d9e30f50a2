//! A rate limit in a JSON-RPC reply is no verdict.

use crate::support::{Folder, SCRIPTED};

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
    for (wish, expected) in [
        ("error: -32602", "errored"),
        ("fails: true, snapshot: missing", "errored"),
        (
            "fails: true, snapshot: {name: a, value: {code: 429, message: Wait}}",
            "passed",
        ),
        ("fails: true, expect: {lacks: secret}", "errored"),
        (
            "fails: true, expect: {at: /message, contains: Unknown}",
            "errored",
        ),
        (
            "fails: true, expect: {at: /message, contains: Wait}",
            "passed",
        ),
        ("error: 429, expect: {at: /data, exists: true}", "failed"),
    ] {
        assert_eq!(status(by_code, wish), expected, "{wish}");
    }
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
