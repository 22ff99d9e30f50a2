//! What satisfies a `wait` step, and what the harness asks for so that it can be satisfied.

use crate::support::{Folder, Output};

fn run(script: &str, cases: &str) -> (Output, String) {
    let folder = Folder::new()
        .with("server.yaml", script)
        .with("a.yaml", cases);
    let output = folder.run(
        "--no-builtin --cases a.yaml --protocol 2026-07-28 --timeout 2 --transcript t.txt \
         -- @ serve faulty --script server.yaml",
    );
    (output, folder.read("t.txt"))
}

const CALL: &str = "{call: echo, arguments: {value: a}}";

#[test]
fn a_notification_of_a_cancelled_subscription_does_not_count() {
    let steps = format!("[{CALL}, {{wait: notifications/tools/list_changed, within: 0.5}}]");
    let cases = format!("cases: [{{id: first, steps: {steps}}}, {{id: second, steps: {steps}}}]");
    let (_, transcript) = run("{}", &cases);
    let listen = transcript
        .lines()
        .find(|line| line.contains("subscriptions/listen"));
    let (_, listen) = listen.unwrap().split_once("> ").unwrap();
    let id = &serde_json::from_str::<serde_json::Value>(listen).unwrap()["id"];
    let script = format!(
        "sends: {{tools/call: [{{jsonrpc: '2.0', method: notifications/tools/list_changed, \
         params: {{_meta: {{io.modelcontextprotocol/subscriptionId: {id}}}}}}}]}}"
    );
    let (output, _) = run(&script, &cases);
    assert_eq!(
        [output.status("first"), output.status("second")],
        ["passed", "failed"]
    );
    output.says("the server agreed to send");
}

#[test]
fn only_a_call_before_a_wait_for_a_log_asks_for_logs() {
    let steps = format!("[{CALL}, {{wait: notifications/message, within: 0.1}}]");
    let cases = format!("cases: [{{id: first, steps: {steps}}}, {{id: second, steps: [{CALL}]}}]");
    let (_, transcript) = run("{}", &cases);
    let calls = transcript
        .lines()
        .filter(|line| line.contains("tools/call"));
    let asks: Vec<bool> = calls.map(|call| call.contains("logLevel")).collect();
    assert_eq!(asks, [true, false]);
}

#[test]
fn a_server_that_asks_only_for_another_try_gets_pauses() {
    let script =
        "replies: {tools/call: {result: {resultType: input_required, requestState: busy}}}";
    let (output, transcript) = run(script, &format!("cases: [{{id: only, steps: [{CALL}]}}]"));
    assert_eq!(output.status("only"), "errored");
    // The timeout ends before the last round that is allowed.
    assert!(
        (2..32).contains(&transcript.matches("tools/call").count()),
        "{transcript}"
    );
}
