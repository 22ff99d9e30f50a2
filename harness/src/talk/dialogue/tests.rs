use super::{Dialogue, Route, Said};
use crate::base::json::{Json, json};

/// No sender is given, as in most logs.
fn dialogue(messages: Json) -> Dialogue {
    let mut dialogue = Dialogue::default();
    for message in messages.items() {
        dialogue.add(Route::default().carrying(Said::Message(message.clone(), None)));
    }
    dialogue
}

fn call(id: i64, tool: &str) -> Json {
    json!({"id": id, "method": "tools/call", "params": {"name": tool}})
}

#[test]
fn replies_find_their_requests_in_any_order_and_a_doubled_line_counts_once() {
    let reply = |id: i64| json!({"id": id, "result": {"n": id}});
    let messages = json!([
        (call(1, "a")),
        (call(1, "a")),
        (call(2, "b")),
        (reply(2)),
        (reply(1)),
        (reply(1))
    ]);
    let calls = dialogue(messages).calls;
    let results: Vec<_> = calls.iter().map(|call| call.result().cloned()).collect();
    assert_eq!(results, [Some(json!({"n": 1})), Some(json!({"n": 2}))]);
}

#[test]
fn a_question_with_the_id_of_its_call_is_told_apart() {
    let calls = dialogue(json!([
        (call(1, "ask")),
        {"id": 1, "method": "elicitation/create"},
        {"id": 1, "result": {"action": "accept"}},
        {"id": 1, "result": {"content": []}}
    ]))
    .calls;
    assert_eq!(
        calls[0].answers,
        [("elicitation", json!({"action": "accept"}))]
    );
    assert_eq!(calls[0].result(), Some(&json!({"content": []})));
}

#[test]
fn rounds_of_input_required_are_one_call() {
    let questions = json!({"q": {"method": "roots/list"}});
    let again = json!({"name": "ask", "inputResponses": {"q": {"roots": []}}});
    let calls = dialogue(json!([
        (call(1, "ask")),
        {"id": 1, "result": {"resultType": "input_required", "inputRequests": questions}},
        {"id": 2, "method": "tools/call", "params": again},
        {"id": 2, "result": {"content": []}}
    ]))
    .calls;
    assert_eq!(calls.len(), 1);
    assert_eq!(calls[0].answers, [("roots", json!({"roots": []}))]);
    assert_eq!(calls[0].result(), Some(&json!({"content": []})));
}

#[test]
fn roots_that_are_asked_for_after_the_handshake_belong_to_no_call() {
    let dialogue = dialogue(json!([
        {"method": "notifications/initialized"},
        (call(1, "read")),
        {"id": 0, "method": "roots/list"},
        {"id": 0, "result": {"roots": [{"uri": "file:///a"}]}},
        {"id": 1, "result": {"content": []}}
    ]));
    assert_eq!(dialogue.calls[0].answers, []);
    assert!(dialogue.connections[0].has_standing_roots);
}

#[test]
fn a_cookie_is_hidden_and_a_mirrored_argument_is_not() {
    super::hide_credentials("Cookie", "sid=lynx-000111; a=b");
    super::hide_credentials("Mcp-Param-Key", "lynx-000222");
    let shown = crate::base::secrets::redact("lynx-000111 lynx-000222");
    assert_eq!(shown, "${env.SID} lynx-000222");
}

#[test]
fn a_new_handshake_ends_what_was_open() {
    let calls = dialogue(json!([
        (call(1, "lost")),
        {"id": 1, "method": "initialize"},
        {"id": 1, "result": {}}
    ]))
    .calls;
    assert!(calls[0].reply.is_none() && calls[1].reply.is_some());
    assert_ne!(calls[0].connection, calls[1].connection);
}
