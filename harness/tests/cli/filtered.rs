//! Faults that a filter puts into the traffic of the sound scripted server.

use crate::support::{BINARY, Folder, Output};

const MODERN: &str = "--protocol 2026-07-28";

/// The filters are scripts for `sed`, for what the server reads and what it writes.
pub fn run(options: &str, on_input: &str, on_output: &str) -> Output {
    let server = format!("sed -uf input.sed | '{BINARY}' serve faulty | sed -uf output.sed");
    Folder::new()
        .with("input.sed", on_input)
        .with("output.sed", on_output)
        .with("server.sh", server)
        .run(&format!("{options} -- sh server.sh"))
}

#[test]
fn a_version_that_is_empty_or_no_text_is_sent() {
    for value in [r#""""#, "null", "20260728"] {
        let mend = format!(r#"s/protocolVersion":{value}/protocolVersion":"2026-07-28"/"#);
        let output = run(&format!("unsupported-version {MODERN}"), &mend, "");
        output.exits(1).says(&format!("with {value} for"));
    }
}

#[test]
fn capabilities_are_left_out_after_some_were_declared() {
    let remember = r#"
        /"roots":{}/h
        /clientCapabilities/b
        x; /./!{x;b}; x
        s|"_meta":{|&"io.modelcontextprotocol/clientCapabilities":{},|
    "#;
    let output = run(&format!("request-meta {MODERN}"), remember, "");
    output.exits(1).says("after one that declared some");
}

#[test]
fn capabilities_go_with_each_list_and_a_completion() {
    for method in ["prompts/list", "resources/list", "completion/complete"] {
        let spoil = format!(r#"/"roots":{{}}/s|"{method}"|"none"|"#);
        let output = run(&format!("request-meta {MODERN}"), &spoil, "");
        output
            .exits(1)
            .says(&format!("`{method}` from a client that declares"));
    }
}

#[test]
fn a_server_that_reports_progress_gets_digits_and_a_large_number_as_tokens() {
    let report = r#"/resources.read/{h;s|.*"progressToken":\([^,}]*\).*|{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1,"progressToken":\1}}|;/"progress":/w /dev/fd/3
x}"#;
    let server =
        format!("{{ sed -uf input.sed | '{BINARY}' serve faulty; }} 3>&1 | sed -uf output.sed");
    for (on_output, status) in [
        ("", "passed"),
        (r#"s/Token":"\([0-9]*\)"/Token":\1/"#, "failed"),
        (r#"s/Token":1790000/Token":1/"#, "failed"),
    ] {
        let output = Folder::new()
            .with("input.sed", report)
            .with("output.sed", on_output)
            .with("server.sh", &server)
            .run(&format!(
                "optional-meta protocol/progress {MODERN} -- sh server.sh"
            ));
        assert_eq!(
            output.status("protocol/progress"),
            status,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_crash_soon_after_a_subscription_has_ended_names_that() {
    let end_after_cancelling = "/notifications.cancelled/h; /mcp-conform.note/{x;/./Q;x}";
    let output = run(
        &format!("protocol/listen optional-meta {MODERN}"),
        end_after_cancelling,
        "",
    );
    output.exits(1).says("the end of a subscription");
}

#[test]
fn initialize_is_sent_with_an_optional_meta() {
    let spoil = r#"/progressToken/s|"initialize"|"none"|"#;
    let output = run("version-negotiation --protocol 2025-11-25", spoil, "");
    output.exits(1).says("an optional `_meta`");
}

#[test]
fn an_own_code_under_a_template_fails_if_its_words_say_not_found() {
    for (words, status) in [("Note not found", "failed"), ("Access denied", "warned")] {
        let error = format!(r#""error":{{"code":404,"message":"{words}"}}}}"#);
        let recode = format!(r#"\|notes/mcp-conform-no-such-name"|s/"error":.*/{error}/"#);
        let output = run(&format!("unknown-resource {MODERN}"), "", &recode);
        assert_eq!(output.status("protocol/unknown-resource"), status);
    }
}

#[test]
fn a_subscription_is_sent_with_no_meta() {
    let meta = r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let mend = format!(r#"/_meta/b; /listen/s|"params":{{|&"_meta":{meta},|"#);
    let output = run(&format!("request-meta {MODERN}"), &mend, "");
    output
        .exits(1)
        .says("`subscriptions/listen` with no `_meta`");
}

#[test]
fn optional_meta_goes_with_more_than_lists() {
    for method in [
        "resources/read",
        "prompts/get",
        "completion/complete",
        "server/discover",
    ] {
        let spoil = format!(r#"/mcp-conform.note/s|"{method}"|"none"|"#);
        let output = run(&format!("optional-meta {MODERN}"), &spoil, "");
        output
            .exits(1)
            .says(&format!("`{method}` with a progress token"));
    }
}

#[test]
fn an_accepted_call_is_sent_in_each_way_that_a_client_may_choose() {
    for (case, unless_or_if, words) in [
        (
            "optional-meta",
            "/mcp-conform.note/",
            "with a progress token",
        ),
        ("request-ids", r#"/"id":"/"#, "with a string as its id"),
        ("request-meta", "/clientInfo/!", "without the optional"),
    ] {
        let spoil = format!(r#"{unless_or_if}s|"name":"echo"|"name":"none"|"#);
        let options = format!("{case} roundtrip/callable --call echo {MODERN}");
        run(&options, &spoil, "")
            .exits(1)
            .says(&format!("`tools/call` {words}"));
        run(&format!("{options} --max-calls 5"), &spoil, "").exits(0);
    }
}

#[test]
fn a_flaw_is_tried_on_made_up_arguments_and_on_a_template_that_is_completed() {
    for (request, method) in [
        ("example.invalid", "prompts/get"),
        ("ref.resource", "completion/complete"),
    ] {
        let mend = format!("/{request}/s/2099-01-01/2026-07-28/");
        let output = run(&format!("unsupported-version {MODERN}"), &mend, "");
        output.exits(1).says(&format!("`{method}` in the version"));
    }
}

#[test]
fn a_discovery_that_leaves_out_its_own_version_is_reported() {
    let case = "protocol/hidden-revision";
    for (lists, status) in [
        ("supportedVersions", "failed"),
        ("supported[Va-z]*", "warned"),
    ] {
        let unlist = format!(r#"s/\("{lists}":\[\)[^]]*/\1"2025-11-25"/"#);
        let output = run(case, "", &unlist).says("lists only");
        assert_eq!(output.status(case), status);
    }
}

#[test]
fn a_completion_that_gets_no_reply_is_not_blamed_on_unknown_resources() {
    let options = format!("unknown-resource --timeout 1 {MODERN}");
    let output = run(&options, "/completion.complete/d", "").exits(0);
    output.says("a value that the server suggests");
}

#[test]
fn a_discovery_that_breaks_down_fails_if_it_lasts_and_the_revision_is_claimed() {
    let case = "protocol/hidden-revision";
    let breakdown =
        r#"s/"result":.*supportedVersions.*/"error":{"code":-32603,"message":"Oops"}}/"#;
    for (lines, status) in [("", "failed"), ("1,2", "skipped")] {
        let output = run(case, "", &format!("{lines}{breakdown}"));
        assert_eq!(output.status(case), status, "{}", output.stdout);
    }
}

#[test]
fn a_refusal_may_quote_a_version_that_is_no_text() {
    let data = r#"{"supported":["2026-07-28"],"requested":null}"#;
    let quote = format!(
        r#"s/"code":-32602,"message":"_meta needs[^"]*"/"code":-32022,"message":"No","data":{data}/"#
    );
    run(
        &format!("unsupported-version error-codes {MODERN}"),
        "",
        &quote,
    )
    .exits(0);
}

#[test]
fn templates_that_change_after_a_read_only_warn() {
    let rename = r"/contents/h; /resourceTemplates/!b; x; /./!{x;b}; x; s|notes/{|other/{|";
    let output = run(&format!("stable-lists {MODERN}"), "", rename);
    assert_eq!(output.status("protocol/stable-lists"), "warned");
}

#[test]
fn a_suggestion_that_can_be_read_shows_that_the_source_is_up() {
    let unlist = r#"/"resources":\[/s|faulty://notes/|faulty://other/|"#;
    let break_down = r#"\|notes/mcp-conform-no-such-name"|s/-32602/-32603/"#;
    let no_suggestion = r#"s/"values":\[[^]]*/"values":[/"#;
    for (more, status) in [("", "failed"), (no_suggestion, "warned")] {
        let filter = [unlist, break_down, more].join("\n");
        let output = run(&format!("unknown-resource {MODERN}"), "", &filter);
        assert_eq!(
            output.status("protocol/unknown-resource"),
            status,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_notification_of_another_revision_or_of_a_client_is_reported() {
    let case = "protocol/message-shapes";
    for (revision, name, status) in [
        ("2025-11-25", "subscriptions/acknowledged", "failed"),
        ("2025-06-18", "tasks/status", "failed"),
        ("2026-07-28", "elicitation/complete", "warned"),
        ("2025-11-25", "roots/list_changed", "warned"),
        ("2025-11-25", "of-its-own", "passed"),
    ] {
        let add = format!(r#"/inputSchema/i{{"jsonrpc":"2.0","method":"notifications/{name}"}}"#);
        let output = run(&format!("{case} --protocol {revision}"), "", &add);
        assert_eq!(output.status(case), status, "{name}");
    }
}

#[test]
fn a_mention_of_rate_limits_does_not_outweigh_a_code_that_names_its_cause() {
    let case = "protocol/unknown-method";
    let mention = r#"s/-32601,"message":"/&See the page on rate limits. /"#;
    assert_eq!(
        run(&format!("{case} {MODERN}"), "", mention).status(case),
        "passed"
    );
}

#[test]
fn the_token_beside_optional_meta_cannot_be_that_of_another_request() {
    let refuse_usual_token = r#"/progressToken":"mcp-conform-[0-9]*","invalid/s/"method":"/&no-/"#;
    run(&format!("optional-meta {MODERN}"), refuse_usual_token, "").exits(0);
}

#[test]
fn the_variations_that_a_silence_cuts_off_are_named() {
    let options = format!("optional-meta --timeout 1 {MODERN}");
    run(&options, "/resources.read/d", "").says("some other forms of served requests");
}

#[test]
fn a_new_process_that_dies_only_once_warns() {
    let die_at_the_second_start = "[ -e first ] && [ ! -e second ] && { : > second; exit 3; }";
    let server = format!("{die_at_the_second_start}\n: > first\nexec '{BINARY}' serve faulty");
    let output = Folder::new()
        .with("server.sh", server)
        .run(&format!("first-request {MODERN} -- sh server.sh"));
    assert_eq!(output.status("protocol/first-request"), "warned");
}

#[test]
fn a_list_that_changes_for_good_after_a_listing_with_capabilities_fails() {
    let mark =
        r#"/"roots":{}/{/prompts.list/s/.*/&\n{"jsonrpc":"2.0","id":"mark","method":"ping"}/}"#;
    let rename = r#"/"id":"mark"/{h;d}; /"prompts":\[/!b; x; /./!{x;b}; x; s/"prompts":\[/&{"name":"new"},/"#;
    let output = run(&format!("stable-lists {MODERN}"), mark, rename);
    output.exits(1).says("for a client with capabilities");
}

#[test]
fn an_unknown_tool_is_called_with_an_argument_too() {
    let fall_through = r#"/"text":"a"/{s/mcp-conform-no-such-name/echo/; s/"text":/"value":/}"#;
    let output = run(&format!("unknown-tool {MODERN}"), fall_through, "");
    output.exits(1).says("A call with an argument");
}

#[test]
fn an_unknown_version_is_the_first_request_to_a_process() {
    let options = format!("first-request {MODERN}");
    let overlook = r#"s/protocolVersion":"[^"]*"/protocolVersion":"2026-07-28"/"#;
    for (on_input, on_output, words) in [
        (format!("1{overlook}"), "", "was served"),
        (String::new(), "1s/-32022/-32600/", "got error -32600"),
    ] {
        run(&options, &on_input, on_output)
            .exits(1)
            .says("As the first request to a process")
            .says(words);
    }
    // It does not depend on being the first, so it is for another case.
    run(&options, overlook, "").exits(0);
}
