use super::monitor::Monitor;
use crate::base::json::{json, parse};
use crate::case::check::MessageCheck;
use crate::model::revision::Revision;
use crate::model::revision::Revision::{V2025_03_26, V2025_11_25, V2026_07_28};
use crate::model::transport::Transport;
use crate::talk::session::{Received, Seen, Sent, Traffic, Unreadable};
use std::rc::Rc;
use strum::IntoEnumIterator as _;

/// What the checks find in a conversation. `>` starts a client's message and `<` a server's.
fn judge(revision: Revision, conversation: &[&str]) -> Vec<String> {
    let lines = [INITIALIZED].iter().chain(conversation);
    findings(revision, lines.map(|line| traffic(line)))
}

/// Puts the braces and `jsonrpc` around one line of a conversation.
fn traffic(line: &str) -> Traffic {
    let message = parse(format!(r#"{{"jsonrpc":"2.0",{}}}"#, &line[1..])).unwrap();
    if line.starts_with('>') {
        Traffic::Sent(Rc::new(Sent::plain(message)))
    } else {
        Traffic::Received(Received {
            message: Rc::new(message),
            request: None,
            repeated: false,
            batched: false,
            duplicate_key: None,
            carrier: None,
        })
    }
}

fn findings(revision: Revision, all_traffic: impl Iterator<Item = Traffic>) -> Vec<String> {
    let mut monitor = Monitor::new(revision);
    for traffic in all_traffic {
        monitor.see(&Seen {
            traffic: &traffic,
            revision,
            transport: Transport::Stdio,
            connection: 0,
            capabilities: &json!({"logging": {}, "tools": {"listChanged": true}}),
            client_capabilities: &json!({"sampling": {"tools": {}}}),
        });
    }
    let log = monitor.finish();
    let mut found = Vec::new();
    for check in MessageCheck::iter() {
        let name: &str = check.into();
        for finding in log.findings(check) {
            found.push(format!("{name}: {}", finding.message));
        }
    }
    found
}

const INITIALIZED: &str = r#">"method":"notifications/initialized""#;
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
        [concat!(
            r#"call-results: In the result of t, /content/0/type is "resource_link", "#,
            r#"not "text" or "image" or "audio" or "resource""#
        )]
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

fn progress(step: i64) -> String {
    let params = json!({"progressToken": 7, "progress": step});
    format!(r#"<"method":"notifications/progress","params":{params}"#)
}

#[test]
fn progress_must_rise_and_stop() {
    let ask = r#">"id":1,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    assert_eq!(
        judge(V2025_11_25, &[ask, &progress(0), &progress(1), PONG]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[ask, &progress(1), &progress(1), PONG]),
        ["progress: The progress of ping did not increase"]
    );
    assert_eq!(
        judge(V2025_11_25, &[ask, PONG, &progress(1)]),
        ["progress: The server reported progress under a token that no request in progress has"]
    );
}

#[test]
fn a_notification_in_flight_may_cross_a_cancellation() {
    let tag = r#""_meta":{"io.modelcontextprotocol/subscriptionId":1}"#;
    let listen = concat!(
        r#">"id":1,"method":"subscriptions/listen","#,
        r#""params":{"notifications":{"toolsListChanged":true}}"#
    );
    let agree = format!(
        r#"<"method":"notifications/subscriptions/acknowledged",
           "params":{{{tag},"notifications":{{}}}}"#
    );
    let change = format!(r#"<"method":"notifications/tools/list_changed","params":{{{tag}}}"#);
    let cancel = r#">"method":"notifications/cancelled","params":{"requestId":1}"#;
    let later = r#">"id":2,"method":"x""#;
    let refused = r#"<"id":2,"error":{"code":-32601,"message":"no"}"#;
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
            "subscriptions: The server sent notifications/tools/list_changed \
             on a subscription that was cancelled"
        ]
    );
}

fn sampling(turns: &str) -> String {
    let params = format!(r#"{{"maxTokens":1,"messages":[{turns}]}}"#);
    format!(r#"<"id":1,"method":"sampling/createMessage","params":{params}"#)
}

#[test]
fn a_use_of_tools_needs_its_result() {
    let used =
        r#"{"role":"assistant","content":{"type":"tool_use","id":"a","name":"t","input":{}}}"#;
    let result =
        r#"{"role":"user","content":[{"type":"tool_result","toolUseId":"a","content":[]}]}"#;
    assert_eq!(
        judge(V2025_11_25, &[&sampling(&format!("{used},{result}"))]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[&sampling(used)]),
        ["client-input: In a sampling request, \
             a use of tools is not followed by exactly their results"]
    );
}

#[test]
fn a_flood_costs_a_bounded_number_of_findings() {
    let flood = (0..1000).map(|number| Traffic::Noise {
        number,
        text: format!("log line {number}"),
        problem: Unreadable::NotJson,
    });
    let found = findings(V2025_11_25, flood);
    assert_eq!(found.len(), 5);
    assert!(found.iter().all(|line| line.starts_with("only-messages")));
}
