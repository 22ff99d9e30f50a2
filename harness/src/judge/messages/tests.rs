use super::Monitor;
use crate::base::json::{json, parse};
use crate::case::check::MessageCheck;
use crate::model::revision::Revision;
use crate::model::revision::Revision::{V2025_03_26, V2025_11_25, V2026_07_28};
use crate::model::transport::Transport;
use crate::talk::session::Unreadable;
use strum::IntoEnumIterator as _;

/// The checks that fire on a conversation. `>` starts a client's message and `<` a server's; `jsonrpc` is added.
fn judge(revision: Revision, conversation: &[&str]) -> Vec<String> {
    let mut monitor = Monitor::new(revision);
    monitor.capabilities = json!({"logging": {}, "tools": {"listChanged": true}});
    monitor.client_capabilities = json!({"sampling": {"tools": {}}});
    for line in [r#">"method":"notifications/initialized""#]
        .iter()
        .chain(conversation)
    {
        let message = parse(format!(r#"{{"jsonrpc":"2.0",{}}}"#, &line[1..])).unwrap();
        if line.starts_with('>') {
            monitor.sent(&message)
        } else {
            monitor.received_one(&message)
        }
    }
    let found = |check| {
        monitor
            .findings_of(check)
            .into_iter()
            .map(move |found| format!("{check}: {}", found.message))
    };
    MessageCheck::iter()
        .map(<&str>::from)
        .flat_map(found)
        .collect()
}

const PING: &str = r#">"id":1,"method":"ping""#;
const PONG: &str = r#"<"id":1,"result":{}"#;
const STRAY: &str = r#"<"id":null,"error":{"code":-32601,"message":"no"}"#;
const NONE: [&str; 0] = [];

#[test]
fn a_reply_without_an_id_is_blamed_on_what_it_answered() {
    assert_eq!(
        judge(V2025_11_25, &[PING, STRAY, PONG]),
        ["no-reply-to-notification: The server replied to notifications/initialized"]
    );
    assert_eq!(
        judge(V2025_11_25, &[PING, STRAY]),
        ["message-ids: The reply to ping lacks the request's id"]
    );
    assert_eq!(judge(V2025_11_25, &[r#">"id":1"#, STRAY]), NONE);
}

#[test]
fn ids_compare_by_value_and_type() {
    assert_eq!(
        judge(V2025_11_25, &[PING, r#"<"id":1.0,"result":{}"#]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[PING, r#"<"id":"1","result":{}"#]),
        ["message-ids: The server changed the type of a request's id in its reply"]
    );
    assert_eq!(
        judge(V2025_11_25, &[PING, PONG, PONG]),
        ["message-ids: The server answered a request twice"]
    );
}

#[test]
fn content_is_judged_by_its_revision_and_its_tag() {
    let call = r#">"id":1,"method":"tools/call","params":{"name":"t"}"#;
    let link = r#"<"id":1,"result":{"content":[{"type":"resource_link","uri":"a:b","name":"b"}]}"#;
    assert_eq!(judge(V2025_11_25, &[call, link]), NONE);
    assert_eq!(
        judge(V2025_03_26, &[call, link]),
        [
            r#"call-results: In the result of t, /content/0/type is "resource_link", not "text" or "image" or "audio" or "resource""#
        ]
    );
    assert_eq!(
        judge(
            V2025_11_25,
            &[
                call,
                r#"<"id":1,"result":{"content":[{"type":"image","data":"QQ=="}]}"#
            ]
        ),
        ["call-results: In the result of t, /content/0/mimeType is missing"]
    );
}

#[test]
fn progress_must_rise_and_stop() {
    let ask = r#">"id":1,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    let at = |step| {
        format!(
            r#"<"method":"notifications/progress","params":{{"progressToken":7,"progress":{step}}}"#
        )
    };
    assert_eq!(judge(V2025_11_25, &[ask, &at(0), &at(1), PONG]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[ask, &at(1), &at(1), PONG]),
        ["progress: The progress of ping did not increase"]
    );
    assert_eq!(
        judge(V2025_11_25, &[ask, PONG, &at(1)]),
        ["progress: The server reported progress under a token that no request in progress has"]
    );
}

#[test]
fn a_notification_in_flight_may_cross_a_cancellation() {
    let tag = r#""_meta":{"io.modelcontextprotocol/subscriptionId":1}"#;
    let listen = r#">"id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}"#;
    let agree = format!(
        r#"<"method":"notifications/subscriptions/acknowledged","params":{{{tag},"notifications":{{}}}}"#
    );
    let change = format!(r#"<"method":"notifications/tools/list_changed","params":{{{tag}}}"#);
    let cancel = r#">"method":"notifications/cancelled","params":{"requestId":1}"#;
    let (later, refused) = (
        r#">"id":2,"method":"x""#,
        r#"<"id":2,"error":{"code":-32601,"message":"no"}"#,
    );
    assert_eq!(
        judge(
            V2026_07_28,
            &[listen, &agree, cancel, later, &change, refused]
        ),
        NONE
    );
    assert_eq!(
        judge(
            V2026_07_28,
            &[listen, &agree, cancel, later, refused, &change]
        ),
        [
            "subscriptions: The server sent notifications/tools/list_changed on a subscription that was cancelled"
        ]
    );
}

#[test]
fn a_use_of_tools_needs_its_result() {
    let used =
        r#"{"role":"assistant","content":{"type":"tool_use","id":"a","name":"t","input":{}}}"#;
    let result =
        r#"{"role":"user","content":[{"type":"tool_result","toolUseId":"a","content":[]}]}"#;
    let ask = |turns| {
        format!(
            r#"<"id":1,"method":"sampling/createMessage","params":{{"maxTokens":1,"messages":[{turns}]}}"#
        )
    };
    assert_eq!(
        judge(V2025_11_25, &[&ask(format!("{used},{result}"))]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[&ask(used.to_owned())]),
        [
            "client-input: In a sampling request, a use of tools is not followed by exactly their results"
        ]
    );
}

#[test]
fn a_flood_costs_a_bounded_number_of_findings() {
    let mut monitor = Monitor::new(V2025_11_25);
    for line in 0..1000 {
        monitor.noise(
            line,
            &format!("log line {line}"),
            Unreadable::NotJson,
            Transport::Stdio,
        );
    }
    assert_eq!(monitor.findings_of("only-messages").len(), 5);
}
