use super::conversation::{INITIALIZED, NONE, PING, findings, judge_http, passed, play};
use crate::case::check::MessageCheck;
use crate::model::revision::Revision::{V2025_11_25, V2026_07_28};
use crate::model::transport::Transport;

const SECOND_PING: &str = r#">"id":2,"method":"ping""#;
const FIRST_STREAM: &str = "=1 200 text/event-stream";
const SECOND_STREAM: &str = "=2 200 text/event-stream";

fn log(response: usize, text: &str) -> String {
    let params = format!(r#"{{"level":"info","data":"{text}"}}"#);
    format!(r#"{response}<"method":"notifications/message","params":{params}"#)
}

fn progress(response: usize, step: usize) -> String {
    let params = format!(r#"{{"progressToken":7,"progress":{step}}}"#);
    format!(r#"{response}<"method":"notifications/progress","params":{params}"#)
}

#[test]
fn what_a_gateway_may_have_said_is_neither_a_fault_nor_evidence() {
    for transport in [Transport::Http, Transport::Sse] {
        for status in [401, 403, 429, 502, 503, 504] {
            let heads = [1, 2, 3].map(|number| format!("={number} {status} text/plain"));
            let body = r#"3<"error":{"code":"busy"}"#;
            let lines = [
                INITIALIZED,
                &heads[0],
                ">GET",
                &heads[1],
                PING,
                &heads[2],
                body,
            ];
            let mut judge = play(V2025_11_25, transport, &lines);
            // No other case would say that the GET stream was not to be had.
            let of_get = judge.outcome(MessageCheck::HttpGet).findings;
            assert_eq!(of_get.len(), usize::from(transport == Transport::Http));
            assert!(of_get.iter().all(|finding| finding.is_unjudged()));
            assert_eq!(findings(&mut judge).len(), of_get.len());
            assert_eq!(passed(&mut judge), NONE);
        }
    }
}

#[test]
fn the_denial_of_a_probe_is_well_formed_if_it_calls_itself_json_rpc() {
    let denial = |error: &str| {
        let body = format!(r#"1<"error":{error}"#);
        judge_http(V2026_07_28, &[">PROBE", "=1 403 application/json", &body])
    };
    assert_eq!(denial(r#"{"code":-32000,"message":"no"}"#), NONE);
    assert_eq!(
        denial(r#"{"code":-32000}"#),
        ["envelopes: In the error for a refused message, /message is missing"]
    );
    assert_eq!(denial(r#""Forbidden""#).len(), 1);
    let result = [
        ">PROBE",
        "=1 403 application/json",
        r#"1<"id":7,"result":{}"#,
    ];
    assert_eq!(
        judge_http(V2026_07_28, &result),
        ["envelopes: The body of an HTTP 403 is a result, not an error"]
    );
}

#[test]
fn any_notification_may_be_refused_but_the_one_of_the_handshake() {
    assert_eq!(
        judge_http(
            V2025_11_25,
            &[r#">"method":"notifications/other""#, "=1 500"]
        ),
        NONE
    );
    for transport in [Transport::Http, Transport::Sse] {
        assert_eq!(
            findings(&mut play(V2025_11_25, transport, &[INITIALIZED, "=1 400"])),
            ["handshake: notifications/initialized got HTTP 400, so clients cannot connect"]
        );
    }
}

#[test]
fn a_refusal_is_judged_as_any_other_error() {
    let refusal = |error: &str| {
        let body = format!(r#"1<"id":null,"error":{error}"#);
        judge_http(V2025_11_25, &[">GET", "=1 405 application/json", &body])
    };
    assert_eq!(refusal(r#"{"code":-32000,"message":"no"}"#), NONE);
    assert_eq!(
        refusal(r#"{"code":-32000}"#),
        ["envelopes: In the error for a refused message, /message is missing"]
    );
}

#[test]
fn an_error_about_the_method_has_the_id_and_the_content_type_of_a_reply() {
    let refusal = |head: &str, id: &str| {
        let body = format!(r#"1<"id":{id},"error":{{"code":-32601,"message":"no"}}"#);
        judge_http(V2026_07_28, &[PING, head, &body])
    };
    assert_eq!(refusal("=1 404 application/json", "1"), NONE);
    assert_eq!(
        refusal("=1 404 application/json", "null"),
        ["message-ids: The reply to ping lacks the request's id"]
    );
    assert_eq!(
        refusal("=1 404 text/plain", "1"),
        ["http-content-type: ping got HTTP 404 with text/plain"]
    );
}

#[test]
fn an_accepted_reply_from_the_client_gets_no_body() {
    let accepted = [
        r#">"id":1,"result":{}"#,
        "=1 202 application/json",
        r#"1<"ok":true"#,
    ];
    assert_eq!(judge_http(V2025_11_25, &accepted[..2]), NONE);
    assert_eq!(
        judge_http(V2025_11_25, &accepted),
        ["http-notification: A response with HTTP 202 has a body"]
    );
}

#[test]
fn a_plain_response_holds_the_reply_to_its_own_request() {
    let crossed = |head| {
        judge_http(
            V2025_11_25,
            &[PING, SECOND_PING, head, r#"1<"id":2,"result":{}"#],
        )
    };
    assert_eq!(crossed(FIRST_STREAM), NONE);
    assert_eq!(
        crossed("=1 200 application/json"),
        ["message-ids: The reply to ping came in the response to another message"]
    );
}

#[test]
fn progress_on_the_get_stream_may_be_overtaken() {
    let ask = r#">"id":1,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    let start = [
        ask,
        FIRST_STREAM,
        ">GET",
        SECOND_STREAM,
        &progress(1, 2),
        r#"1<"id":1,"result":{}"#,
    ];
    let then = |line: String| judge_http(V2025_11_25, &[&start[..], &[&line]].concat());
    assert_eq!(then(progress(2, 1)), NONE);
    assert_eq!(
        then(progress(1, 3)),
        ["progress: The server reported progress under a token that no request in progress has"]
    );
}

#[test]
fn progress_on_the_get_stream_long_after_the_reply_warns() {
    use super::super::progress::ProgressTokens;
    use super::super::requests::Asked;
    use super::super::streams::MessageStream;
    use crate::base::json::json;

    let params = json!({"_meta": {"progressToken": 7}});
    let asked = Asked {
        params,
        ..Asked::default()
    };
    let mut tokens = ProgressTokens::default();
    tokens.note_request(&asked);
    tokens.note_reply(&asked, &json!({"result": {}}));
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let late = json!({"progressToken": 7, "progress": 1});
    let found = tokens.judge(
        &late,
        MessageStream::Standalone,
        &Default::default(),
        V2025_11_25,
    );
    assert_eq!(
        found.unwrap().level(),
        crate::model::finding::Level::Warning
    );
}

#[test]
fn logs_and_progress_keep_to_the_stream_of_their_request() {
    let ask = r#">"id":1,"method":"ping","params":{"_meta":
        {"progressToken":7,"io.modelcontextprotocol/logLevel":"info"}}"#;
    let start = [ask, FIRST_STREAM, SECOND_PING, SECOND_STREAM];
    let then = |line: String| judge_http(V2026_07_28, &[&start[..], &[&line]].concat());
    assert_eq!(then(log(1, "a")), NONE);
    assert_eq!(then(progress(1, 1)), NONE);
    assert_eq!(
        then(log(2, "a")),
        [
            "log-messages: The server sent a log message on the stream of a request that asked for \
          none"
        ]
    );
    assert_eq!(
        then(progress(2, 1)),
        ["progress: The progress of ping came on the stream of another request"]
    );
}

#[test]
fn a_new_log_level_binds_only_the_streams_of_later_requests() {
    let set = r#">"id":1,"method":"logging/setLevel","params":{"level":"error"}"#;
    let agreed = r#"2<"id":1,"result":{}"#;
    let start = [
        ">GET",
        FIRST_STREAM,
        set,
        SECOND_STREAM,
        agreed,
        SECOND_PING,
        "=3 200 text/event-stream",
    ];
    let then = |line: String| judge_http(V2025_11_25, &[&start[..], &[&line]].concat());
    assert_eq!(then(log(1, "a")), NONE);
    assert_eq!(
        then(log(3, "a")),
        ["log-messages: The server sent a log message below the level `error` that was asked for"]
    );
}

#[test]
fn a_copy_on_the_get_stream_is_told_from_a_message_that_recurs() {
    let then = |lines: &[String]| {
        let mut all = vec![">GET", FIRST_STREAM, PING, SECOND_STREAM];
        all.extend(lines.iter().map(String::as_str));
        judge_http(V2025_11_25, &all)
    };
    let changed = |response| format!(r#"{response}<"method":"notifications/tools/list_changed""#);
    assert_eq!(then(&[log(1, "a"), log(2, "b"), log(2, "b")]), NONE);
    assert_eq!(
        then(&[log(1, "a"), log(1, "a"), log(1, "a"), log(2, "a")]),
        NONE
    );
    assert_eq!(then(&[1, 2].map(changed)), NONE);
    assert_eq!(then(&[1, 2, 1, 2, 2, 1].map(changed)).len(), 1);
    assert_eq!(
        then(&[log(1, "a"), log(2, "a"), log(2, "b"), log(1, "b")]),
        [
            "http-one-stream: The same notifications/message came on the GET stream and on a \
          request's stream"
        ]
    );
}

#[test]
fn a_reply_on_the_get_stream_does_not_end_the_progress_on_another() {
    let ask = r#">"id":1,"method":"ping","params":{"_meta":{"progressToken":7}}"#;
    let astray = r#"2<"id":1,"result":{}"#;
    let lines = [
        ask,
        FIRST_STREAM,
        ">GET",
        SECOND_STREAM,
        astray,
        &progress(1, 1),
    ];
    assert_eq!(
        judge_http(V2025_11_25, &lines),
        ["http-get: The server sent a reply on the GET stream"]
    );
}

#[test]
fn a_subscription_needs_an_event_stream() {
    let listen = r#">"id":1,"method":"subscriptions/listen","params":{"notifications":{}}"#;
    let acknowledgement = r#"1<"method":"notifications/subscriptions/acknowledged","params":{}"#;
    for (head, is_found) in [(FIRST_STREAM, false), ("=1 200 application/json", true)] {
        let mut judge = play(
            V2026_07_28,
            Transport::Http,
            &[listen, head, acknowledgement],
        );
        let found = judge.outcome(MessageCheck::HttpContentType).findings;
        assert_eq!(!found.is_empty(), is_found, "{head}");
    }
}
