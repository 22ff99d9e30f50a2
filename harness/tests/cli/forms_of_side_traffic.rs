//! The forms that bring on logs, progress, changes and questions to the client.

use crate::forms::over_stdio;
use crate::support::{BINARY, Folder};

#[test]
fn a_log_message_that_nobody_asked_for_is_brought_on() {
    for fault in ["log-level-sticks", "logs-on-subscriptions"] {
        let output = over_stdio(fault);
        assert_eq!(output.cases("failed"), ["protocol/log-messages"], "{fault}");
    }
}

#[test]
fn a_filter_that_says_false_and_a_batch_of_notifications_are_tried() {
    let output = over_stdio("false-subscribes");
    assert_eq!(output.cases("warned"), ["protocol/subscriptions"]);
    let output = Folder::new().run(
        "--profile spec --protocol 2025-03-26 -- @ serve faulty --fault batch-gets-empty-array",
    );
    assert_eq!(output.cases("failed"), ["protocol/only-messages"]);
}

#[test]
fn a_subscription_is_tried_with_a_string_id_and_with_an_empty_filter() {
    over_stdio("numeric-subscription-ids")
        .exits(1)
        .says("subscription\" was acknowledged under another id");
    assert_eq!(
        over_stdio("empty-filter-is-all").cases("failed"),
        ["protocol/subscriptions"]
    );
}

#[test]
fn a_server_that_reports_progress_gets_one_token_that_is_a_string() {
    let steps = "{call: every_content}, ".repeat(3);
    let folder = Folder::new().with("a.yaml", format!("cases: [{{id: my/a, steps: [{steps}]}}]"));
    folder
        .run("my/a protocol/progress --cases a.yaml --protocol 2025-11-25 --transcript log -- @ serve faulty")
        .exits(0);
    let log = folder.read("log");
    let calls = log.lines().filter(|line| line.contains("\"tools/call\""));
    let is_string: Vec<bool> = calls
        .map(|call| call.contains("\"progressToken\":\""))
        .collect();
    assert_eq!(is_string, [false, true, false]);
}

#[test]
fn a_subscription_gets_the_id_zero() {
    let folder = Folder::new();
    let served = folder.serve("faulty --fault loses-subscription-zero");
    let url = &served.url;
    let output = folder.run(&format!("--profile spec --protocol 2026-07-28 --url {url}"));
    assert_eq!(output.cases("failed"), ["protocol/subscriptions"]);
    let output = over_stdio("loses-subscription-zero");
    assert_eq!(output.cases("failed"), ["protocol/subscriptions"]);
}

#[test]
fn a_progress_token_is_not_the_id_of_its_call() {
    let folder = Folder::new();
    folder.run("tools/unknown-tool --protocol 2025-11-25 --transcript t.txt -- @ serve faulty");
    let transcript = folder.read("t.txt");
    let call = transcript.lines().find(|line| line.contains("tools/call"));
    let (_, call) = call.unwrap().split_once("> ").unwrap();
    let call: serde_json::Value = serde_json::from_str(call).unwrap();
    let token = &call["params"]["_meta"]["progressToken"];
    assert!(token.is_i64() && *token != call["id"], "{call}");
}

#[test]
fn a_server_that_declares_no_logging_is_asked_for_logs() {
    let log = "{jsonrpc: '2.0', method: notifications/message, params: {level: info, data: a}}";
    let asks = "params: {_meta: {io.modelcontextprotocol/logLevel: debug}}";
    let script = format!(
        "{{capabilities: {{tools: {{}}}}, rules: [{{method: server/discover, {asks}, sends: [{log}]}}]}}"
    );
    let cases = "protocol/undeclared-features protocol/declared-capabilities";
    let output = Folder::new()
        .with("server.yaml", script)
        .run(&format!("{cases} -- @ serve faulty --script server.yaml"));
    assert_eq!(output.cases("failed"), ["protocol/declared-capabilities"]);
}

#[test]
fn a_capability_that_is_kept_from_an_earlier_request_is_brought_on() {
    let cases = "protocol/request-meta protocol/client-input -- @ serve faulty";
    let output = Folder::new().run(&format!("{cases} --fault remembers-capabilities"));
    assert_eq!(output.cases("failed"), ["protocol/client-input"]);
}

#[test]
fn a_question_is_asked_for_again_with_one_capability_alone() {
    let declares = "{_meta: {io.modelcontextprotocol/clientCapabilities: {sampling: {}}}}";
    let question = "{resultType: input_required, inputRequests: {a: {method: roots/list}}}";
    let has_none = "{_meta: {io.modelcontextprotocol/clientCapabilities: {sampling: null}}}";
    let script = format!(
        "rules: [{{method: prompts/get, params: {has_none}}}, \
                 {{method: prompts/get, params: {declares}, result: {question}}}]"
    );
    let cases = "protocol/request-meta protocol/client-input --protocol 2026-07-28";
    let output = Folder::new()
        .with("server.yaml", script)
        .run(&format!("{cases} -- @ serve faulty --script server.yaml"));
    assert_eq!(output.cases("failed"), ["protocol/client-input"]);
}

#[test]
fn a_subscription_is_tried_with_a_string_of_digits_as_its_id() {
    over_stdio("parses-subscription-ids")
        .exits(1)
        .says("1000000077");
}

#[test]
fn a_refusal_of_capabilities_over_the_old_transport_is_named_as_not_tested() {
    for (fault, is_named) in [("--fault refuses-capabilities", true), ("", false)] {
        let folder = Folder::new();
        let served = folder.serve(&format!("faulty {fault}"));
        let url = served.url.replace("/mcp", "/sse");
        let output = folder.run(&format!("protocol/version-negotiation --url {url}"));
        let words = "`initialize` with capabilities";
        assert_eq!(output.stdout.contains(words), is_named, "{}", output.stdout);
    }
}

#[test]
fn a_prompt_with_arguments_is_fetched_with_capabilities_too() {
    let folder = Folder::new();
    folder.run("protocol/request-meta --transcript log -- @ serve faulty");
    let log = folder.read("log");
    let is_both = |line: &str| line.contains("example.invalid") && line.contains("elicitation");
    assert!(log.lines().any(is_both), "{log}");
}

#[test]
fn a_log_message_for_a_subscription_is_found_without_its_tag() {
    let untag = r#"/Listening/s/io.modelcontextprotocol.subscriptionId/example.invalid\/id/"#;
    let server =
        format!("'{BINARY}' serve faulty --fault logs-on-subscriptions | sed -u '{untag}'");
    let output = Folder::new()
        .with("server.sh", server)
        .run("protocol/log- --protocol 2026-07-28 -- sh server.sh");
    assert_eq!(output.cases("failed"), ["protocol/log-messages"]);
}

#[test]
fn a_request_with_no_capabilities_directly_follows_one_that_got_a_question() {
    let question = "{resultType: input_required, requestState: a}";
    let script = format!("replies: {{prompts/get: {{result: {question}}}}}");
    let folder = Folder::new().with("server.yaml", script);
    folder.run("protocol/request-meta --transcript log -- @ serve faulty --script server.yaml");
    let log = folder.read("log");
    let sent = log.lines().filter(|line| line.contains("prompts/get"));
    let next = sent
        .skip_while(|line| !line.contains("experimental"))
        .nth(1);
    assert!(next.unwrap().contains(r#"clientCapabilities":{}"#), "{log}");
}
