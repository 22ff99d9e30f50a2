use super::conversation::{NONE, PONG, judge};
use crate::base::json::json;
use crate::model::revision::Revision::{V2025_11_25, V2026_07_28};

const TAG: &str = r#""_meta":{"io.modelcontextprotocol/subscriptionId":1}"#;
const LISTEN: &str = r#">"id":1,"method":"subscriptions/listen","params":{"notifications":
    {"toolsListChanged":true,"resourceSubscriptions":["a:b"]}}"#;
const CANCEL: &str = r#">"method":"notifications/cancelled","params":{"requestId":1}"#;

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
fn a_server_may_reuse_its_own_token_once_it_has_the_answer() {
    let first = r#"<"id":1,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    let second = r#"<"id":2,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    assert_eq!(
        judge(V2025_11_25, &[first, r#">"id":1,"result":{}"#, second]),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[first, second]),
        ["progress: The server gave two of its open requests the same progress token"]
    );
}

#[test]
fn a_server_can_cancel_its_request_however_long_the_id() {
    let id = "a".repeat(300);
    let ask = format!(r#"<"id":"{id}1","method":"ping""#);
    let ask_again = format!(r#"<"id":"{id}2","method":"ping""#);
    let cancel = format!(r#"<"method":"notifications/cancelled","params":{{"requestId":"{id}1"}}"#);
    assert_eq!(judge(V2025_11_25, &[&ask, &ask_again, &cancel]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[&ask_again, &cancel]),
        ["server-cancellations: The server cancelled a request that it never sent"]
    );
}

#[test]
fn only_a_known_elicitation_can_be_completed() {
    let refusal = r#"<"id":1,"error":{"code":-32042,"message":"Go","data":{"elicitations":
        [{"mode":"url","message":"Go","url":"a:b","elicitationId":"a"}]}}"#;
    let ask = r#">"id":1,"method":"tools/call","params":{"name":"t"}"#;
    let done = r#"<"method":"notifications/elicitation/complete","params":{"elicitationId":"a"}"#;
    let found = judge(V2025_11_25, &[ask, done, refusal]);
    assert_eq!(found.len(), 1);
    assert!(found[0].ends_with("did not declare `elicitation.url`"));
    assert_eq!(judge(V2025_11_25, &[ask, done]).len(), 1);
}

fn tagged(method: &str, more: &str) -> String {
    format!(r#"<"method":"notifications/{method}","params":{{{TAG}{more}}}"#)
}

fn acknowledgement() -> String {
    let agreed = r#","notifications":{"toolsListChanged":true}"#;
    tagged("subscriptions/acknowledged", agreed)
}

#[test]
fn a_notification_may_cross_a_cancellation_whatever_was_answered_since() {
    let change = tagged("tools/list_changed", "");
    let later = r#">"id":2,"method":"x""#;
    let refused = r#"<"id":2,"error":{"code":-32601,"message":"no"}"#;
    let lines = [LISTEN, &acknowledgement(), CANCEL, later, refused, &change];
    assert_eq!(judge(V2026_07_28, &lines), NONE);
}

#[test]
fn a_subscription_carries_only_what_it_asked_for() {
    let on_it = |line: String| judge(V2026_07_28, &[LISTEN, &acknowledgement(), &line]);
    assert_eq!(
        on_it(tagged("resources/updated", r#","uri":"a:b/c""#)),
        NONE
    );
    assert_eq!(
        on_it(tagged("resources/updated", r#","uri":"a:c""#)),
        [
            "subscriptions: The server announced an update of a resource that the subscription \
          does not name"
        ]
    );
    assert_eq!(
        on_it(tagged("other", "")),
        [
            "subscriptions: The server sent notifications/other on a subscription that did not ask \
          for it"
        ]
    );
    assert_eq!(
        on_it(tagged("message", r#","level":"info","data":1"#)),
        ["log-messages: The server sent a log message on a subscription's stream"]
    );
}

#[test]
fn a_subscription_is_acknowledged_before_it_is_ended() {
    let end = r#"<"id":1,"result":{"resultType":"complete","_meta":{
        "io.modelcontextprotocol/subscriptionId":1,
        "io.modelcontextprotocol/serverInfo":{"name":"a","version":"1"}}}"#;
    assert_eq!(judge(V2026_07_28, &[LISTEN, &acknowledgement(), end]), NONE);
    let agrees_to_nothing = tagged("subscriptions/acknowledged", r#","notifications":{}"#);
    assert_eq!(
        judge(V2026_07_28, &[LISTEN, &agrees_to_nothing, CANCEL, end]),
        NONE
    );
    assert_eq!(
        judge(V2026_07_28, &[LISTEN, end]),
        ["subscriptions: The server ended a subscription that it had not acknowledged"]
    );
    let end_of_another = end.replace(r#"Id":1"#, r#"Id":2"#);
    assert_eq!(
        judge(V2026_07_28, &[LISTEN, &acknowledgement(), &end_of_another]),
        ["subscriptions: The result of subscriptions/listen names another subscription"]
    );
}

#[test]
fn a_reply_may_cross_the_cancellation_of_a_subscription_that_the_server_is_ending() {
    let acknowledged = format!(
        r#"<"method":"notifications/subscriptions/acknowledged",
        "params":{{{TAG},"notifications":{{"toolsListChanged":true}}}}"#
    );
    let ending = CANCEL.replace('>', "<");
    let reply = r#"<"id":1,"error":{"code":-32603,"message":"Closing"}"#;
    assert_eq!(
        judge(
            V2026_07_28,
            &[LISTEN, &acknowledged, CANCEL, &ending, reply]
        ),
        NONE
    );
    assert_eq!(
        judge(V2026_07_28, &[LISTEN, &acknowledged, CANCEL, reply]).len(),
        1
    );
}

#[test]
fn a_server_may_use_an_id_again_after_another_handshake() {
    let ask = r#"<"id":0,"method":"ping""#;
    let answer = r#">"id":0,"result":{}"#;
    let again = r#">"id":5,"method":"initialize","params":{}"#;
    assert_eq!(judge(V2025_11_25, &[ask, answer, again, ask]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[ask, answer, ask]),
        ["message-ids: The server used the id 0 for two of its requests"]
    );
}

#[test]
fn the_id_of_a_subscription_may_be_written_as_a_fraction() {
    let listen = r#">"id":4,"method":"subscriptions/listen","params":{"notifications":{}}"#;
    let tagged = |id: &str| {
        let meta = format!(r#""_meta":{{"io.modelcontextprotocol/subscriptionId":{id}}}"#);
        let params = format!(r#""params":{{"notifications":{{}},{meta}}}"#);
        let line = format!(r#"<"method":"notifications/subscriptions/acknowledged",{params}"#);
        judge(V2026_07_28, &[listen, &line]).len()
    };
    assert_eq!((tagged("4.0"), tagged("5")), (0, 1));
}

#[test]
fn the_cancellation_of_a_subscription_has_no_other_id_as_its_tag() {
    for (tag, found) in [(1, 0), (2, 1)] {
        let meta = format!(r#"{{"io.modelcontextprotocol/subscriptionId":{tag}}}"#);
        let cancel = format!(
            r#"<"method":"notifications/cancelled","params":{{"requestId":1,"_meta":{meta}}}"#
        );
        assert_eq!(judge(V2026_07_28, &[LISTEN, &cancel]).len(), found);
    }
}
