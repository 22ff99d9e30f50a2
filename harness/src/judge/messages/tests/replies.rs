use super::conversation::{NONE, PING, PONG, findings, judge, passed, play, show};
use crate::model::revision::Revision::{V2025_03_26, V2025_11_25, V2026_07_28};
use crate::model::transport::Transport;
use crate::talk::session::{Traffic, Unreadable};

const STRAY: &str = r#"<"id":null,"error":{"code":-32601,"message":"no"}"#;

#[test]
fn a_check_passes_only_on_what_it_has_seen() {
    let passed_on = |lines| passed(&mut play(V2025_11_25, Transport::Stdio, lines));
    assert_eq!(passed_on(&[PING]), NONE);
    assert_eq!(
        passed_on(&[PING, PONG]),
        [
            "only-messages",
            "envelopes",
            "message-ids",
            "message-shapes",
            "server-requests"
        ]
    );
}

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

#[test]
fn a_later_reply_does_not_show_what_a_stray_one_answered() {
    let later = r#">"id":2,"method":"ping""#;
    assert_eq!(
        judge(V2025_11_25, &[PING, later, r#"<"id":2,"result":{}"#, STRAY]),
        ["message-ids: The reply to ping lacks the request's id"]
    );
}

#[test]
fn faulty_input_excuses_no_stray_reply_once_it_has_its_own() {
    let faulty = r#">"id":1,"method":"ping","params":1"#;
    assert_eq!(judge(V2025_11_25, &[faulty, STRAY]), NONE);
    assert_eq!(
        judge(V2025_11_25, &[r#">"method":1"#, STRAY, STRAY]),
        ["message-ids: The server sent a reply with no id, and to nothing"]
    );
    assert_eq!(
        judge(V2025_11_25, &[faulty, PONG, STRAY]),
        ["no-reply-to-notification: The server replied to notifications/initialized"]
    );
}

#[test]
fn an_unsupported_version_is_the_one_that_was_asked_for() {
    let ask = r#">"id":1,"method":"x","params":{"_meta":
        {"io.modelcontextprotocol/protocolVersion":"1999"}}"#;
    let refusal = r#"<"id":1,"error":{"code":-32022,"message":"no",
        "data":{"requested":"1999","supported":["2026-07-28"]}}"#;
    assert_eq!(judge(V2026_07_28, &[ask, refusal]), NONE);
    assert_eq!(
        judge(V2026_07_28, &[ask, &refusal.replace("1999", "2000")]),
        [
            "error-codes: The error for x has the code -32022, but `requested` is not the version \
          that was asked for"
        ]
    );
}

#[test]
fn a_cursor_may_keep_its_text_while_the_list_advances() {
    let first = r#">"id":1,"method":"prompts/list""#;
    let next = r#">"id":1,"method":"prompts/list","params":{"cursor":"c"}"#;
    let page = r#"<"id":1,"result":{"prompts":[{"name":"one"}],"nextCursor":"c"}"#;
    assert_eq!(
        judge(
            V2025_11_25,
            &[first, page, next, &page.replace("one", "two")]
        ),
        NONE
    );
    assert_eq!(
        judge(V2025_11_25, &[first, page, next, page]),
        [r#"pagination: prompts/list gave the cursor "c" twice, so the list never ends"#]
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
    let misplaced = format!("{used},{}", result.replace("user", "assistant"));
    assert_eq!(judge(V2025_11_25, &[&sampling(&misplaced)]).len(), 1);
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
    let found = findings(&mut show(V2025_11_25, Transport::Stdio, flood));
    assert_eq!(found.len(), 5);
    assert!(found.iter().all(|line| line.starts_with("only-messages")));
}

#[test]
fn the_parse_errors_for_pieces_of_a_request_are_no_reply_to_a_notification() {
    let notification = r#">"method":"notifications/cancelled","params":{"requestId":9}"#;
    let unread = r#"<"id":null,"error":{"code":-32700,"message":"Parse error"}"#;
    let blames_it = |lines: &[&str]| {
        let found = findings(&mut play(V2025_11_25, Transport::Stdio, lines));
        found.iter().any(|one| one.contains("replied to"))
    };
    assert!(!blames_it(&[notification, PING, unread, unread]));
    assert!(blames_it(&[notification, PING, unread, PONG]));
}

#[test]
fn a_second_reply_is_told_apart_if_its_request_was_cancelled() {
    let cancel = r#">"method":"notifications/cancelled","params":{"requestId":1}"#;
    for lines in [[PING, cancel, PONG, PONG], [PING, PONG, cancel, PONG]] {
        assert_eq!(
            judge(V2025_11_25, &lines),
            ["message-ids: The server answered a cancelled request twice"]
        );
    }
}
