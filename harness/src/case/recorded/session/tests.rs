use super::{Credentials, Naming, Session};
use crate::base::json::{Json, json};
use crate::case::{self, recorded::Known};
use crate::talk::dialogue::{Dialogue, Route, Said};

/// The case for these messages, which must be one that the harness reads.
fn case_of(messages: Vec<Json>) -> Json {
    let mut dialogue = Dialogue::default();
    let mut credentials = Credentials::default();
    for message in messages {
        credentials.hide_in(&message);
        dialogue.add(Route::default().carrying(Said::Message(message, None)));
    }
    let session = Session {
        calls: &dialogue.calls,
        connections: &dialogue.connections,
        is_cut_off: false,
    };
    let naming = Naming {
        id: "recorded/a".to_owned(),
        origin: "From a test".to_owned(),
        known: Known::default(),
    };
    let file = case::from_text("a.yaml", session.to_case_file(&naming).text).unwrap();
    file.document.value["cases"][0].clone()
}

fn asked(method: &str, params: Json, result: Json) -> Vec<Json> {
    vec![
        json!({"id": 1, "method": method, "params": params}),
        json!({"id": 1, "result": result}),
    ]
}

fn called(tool: &str, arguments: Json, structured: Json) -> Vec<Json> {
    let params = json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": 5}});
    asked(
        "tools/call",
        params,
        json!({"structuredContent": structured}),
    )
}

fn case_with(calls: &[Vec<Json>]) -> Json {
    case_of(calls.concat())
}

#[test]
fn a_small_id_is_traced_to_its_own_kind_and_a_count_to_none() {
    let case = case_with(&[
        called("create_user", json!({}), json!({"id": 1})),
        called("create_note", json!({}), json!({"id": 1})),
        called(
            "star",
            json!({"note_id": 1, "user": 1, "count": 1}),
            json!({"stars": 1}),
        ),
    ]);
    let steps = &case["steps"];
    assert_eq!(
        steps[0]["capture"],
        json!({"user_1": "/structuredContent/id"})
    );
    assert_eq!(
        steps[1]["capture"],
        json!({"note_id_2": "/structuredContent/id"})
    );
    assert_eq!(
        steps[2]["arguments"],
        json!({"note_id": "${note_id_2}", "user": "${user_1}", "count": 1})
    );
    // One star, or the id of what got it.
    assert_eq!(steps[2]["expect"][1]["schema"]["enum"][1], json!(1));
}

#[test]
fn what_a_call_made_is_captured_under_any_key_but_a_state_or_a_sum_is_not() {
    for (given, made, sent, is_minted) in [
        (
            json!({}),
            json!("Added task #3 (2 open)"),
            json!({"task": 3}),
            true,
        ),
        (
            json!({}),
            json!("Yours is BK-QWERTY."),
            json!({"basket": "BK-QWERTY"}),
            true,
        ),
        (
            json!({}),
            json!({"code": "kqzXwPrtAb"}),
            json!({"code": "kqzXwPrtAb"}),
            true,
        ),
        (
            json!({}),
            json!({"number": 482913}),
            json!({"number": 482913.0}),
            true,
        ),
        (
            json!({}),
            json!({"state": "ON_HOLD_NOW"}),
            json!({"state": "ON_HOLD_NOW"}),
            false,
        ),
        (
            json!({"a": 1000, "b": 234}),
            json!({"sum": 1234}),
            json!({"a": 1234}),
            false,
        ),
    ] {
        let case = case_with(&[
            called("add_task", given, made),
            called("use", sent.clone(), json!({})),
        ]);
        assert_eq!(
            case["steps"][1]["arguments"] != sent,
            is_minted,
            "{}",
            case.compact()
        );
    }
}

#[test]
fn source_code_that_speaks_of_a_secret_is_kept() {
    for code in [
        "const token = response.data.token;",
        "export MY_TOKEN=$MY_OWN_TOKEN",
        "use crate::token::TokenKind;",
        "arn:aws:secretsmanager:secret:prod/database",
        "PWD=/home/me/projects",
        "http://localhost:3000?email=jane@example.com",
    ] {
        let case = case_with(&[called("write", json!({"text": code}), json!({}))]);
        assert!(case.compact().contains(code), "{}", case.compact());
    }
}

#[test]
fn a_secret_inside_a_text_is_found() {
    let texts = [
        "https://h/?api_key=serval-0001&a=1",
        "env: DB_PASSWORD=serval-0002",
        r#"DB_PASSWORD="two serval-0012""#,
        "db://me:serval-0003@h",
        "login --password serval-0014 -v",
    ];
    let case = case_with(&[called(
        "fetch",
        json!({"texts": (texts.to_vec()), "env": [{"name": "API_KEY", "value": "serval-0013"}, {"key": "DB_SECRET", "value": "serval-0015"}]}),
        json!({}),
    )]);
    assert!(!case.compact().contains("serval"), "{}", case.compact());
    let both = json!({"password": "serval-0004", "url": "db://me:serval-0005@h"});
    let case = case_with(&[called("login", both, json!({}))]);
    assert_eq!(case["requires"]["env"], json!(["PASSWORD", "PASSWORD_2"]));
}

#[test]
fn a_name_that_the_server_only_listed_is_expected_and_not_captured() {
    let case = case_with(&[
        called("list_files", json!({}), json!(["notes-2.txt"])),
        called("read_file", json!({"path": "notes-2.txt"}), json!({})),
    ]);
    assert_eq!(
        case["steps"][0]["expect"][0]["equals"],
        json!(["notes-2.txt"])
    );
    assert_eq!(
        case["steps"][1]["arguments"],
        json!({"path": "notes-2.txt"})
    );
}

#[test]
fn an_id_that_is_a_key_is_followed() {
    let case = case_with(&[
        called("create", json!({}), json!({"id": "3fa4c2d8"})),
        called(
            "get",
            json!({"id": "3fa4c2d8"}),
            json!({"3fa4c2d8": 1, "c07b91e2": 2}),
        ),
    ]);
    let expected = json!([
        {"at": "/structuredContent", "length": 2, "like": {"${id_1}": 1}}
    ]);
    assert_eq!(case["steps"][1]["expect"], expected);
}

#[test]
fn polls_become_one_step_and_a_counter_does_not() {
    let poll = |state: &str| called("job_status", json!({}), json!({"state": state}));
    let count = |n: i64| called("increment", json!({}), json!({"n": n}));
    let case = case_with(&[
        poll("queued"),
        poll("running"),
        poll("done"),
        count(1),
        count(2),
    ]);
    assert_eq!(case["steps"].items().len(), 3);
    assert_eq!(case["steps"][0]["until"], json!(10));
    assert_eq!(case["steps"][2]["expect"][0]["equals"], json!({"n": 2}));
}

#[test]
fn a_job_that_was_asked_after_only_once_is_waited_for() {
    let start = called("start", json!({}), json!({"id": "3fa4c2d8"}));
    let ask = |tool: &str| called(tool, json!({"id": "3fa4c2d8"}), json!({"state": "done"}));
    let case = case_with(&[start, ask("job"), ask("finish_job")]);
    assert_eq!(case["steps"][1]["until"], json!(10));
    assert_eq!(case["steps"][2]["until"], Json::Null);
}

#[test]
fn what_differed_between_two_readings_is_left_out() {
    let read = |load: i64| called("get_stats", json!({}), json!({"load": load, "cores": 2}));
    let expected = json!([
        {"at": "/structuredContent", "length": 2, "like": {"cores": 2}},
        {"at": "/structuredContent/load", "exists": true}
    ]);
    assert_eq!(
        case_with(&[read(3), read(8)])["steps"][0]["expect"],
        expected
    );
}

#[test]
fn secrets_become_variables_or_captures_and_data_stays_data() {
    let sent = json!({"password": "a${b-ocelot", "key": "shopping-list", "text": "${env.HOME}"});
    let case = case_with(&[
        called("login", sent, json!({"token": "margay-4471"})),
        called(
            "use",
            json!({"token": "margay-4471", "api_key": "${env.SHOP_KEY}"}),
            json!({}),
        ),
    ]);
    let steps = &case["steps"];
    let written =
        json!({"password": "${env.PASSWORD}", "key": "shopping-list", "text": "${$}{env.HOME}"});
    assert_eq!(steps[0]["arguments"], written);
    assert_eq!(steps[0]["capture"]["token_1"]["secret"], json!(true));
    assert_eq!(
        steps[1]["arguments"],
        json!({"token": "${token_1}", "api_key": "${env.SHOP_KEY}"})
    );
    assert_eq!(case["requires"]["env"], json!(["PASSWORD", "SHOP_KEY"]));
    assert!(!case.compact().contains("margay"));
}

#[test]
fn only_what_a_new_server_has_is_required_and_lists_are_kept_where_they_change() {
    let list = |names: &[&str]| {
        let tools: Json = names.iter().map(|name| json!({"name": (*name)})).collect();
        asked("tools/list", json!({}), json!({"tools": tools}))
    };
    let opening = json!({"protocolVersion": "2025-06-18", "capabilities": {"prompts": {}}});
    let case = case_with(&[
        asked("initialize", json!({}), opening),
        list(&["unlock"]),
        called("unlock", json!({}), json!({})),
        list(&["unlock", "more"]),
        called("more", json!({}), json!({})),
        list(&["unlock", "more"]),
        asked("prompts/get", json!({"name": "a"}), json!({"messages": []})),
    ]);
    assert_eq!(
        case["requires"],
        json!({"tools": ["unlock"], "capabilities": ["prompts"]})
    );
    assert_eq!(case["protocols"], json!({"to": "2025-11-25"}));
    assert_eq!(case["steps"].items().len(), 4);
    assert_eq!(case["steps"][1]["request"], json!("tools/list"));
}

#[test]
fn each_way_for_a_call_to_end_has_its_step() {
    let request =
        |id: i64, tool: &str| json!({"id": id, "method": "tools/call", "params": {"name": tool}});
    let case = case_of(vec![
        request(1, "gone"),
        json!({"id": 1, "error": {"code": (-32602), "message": "Unknown tool"}}),
        request(2, "slow"),
        json!({"method": "notifications/cancelled", "params": {"requestId": 2}}),
        request(3, "crash"),
        json!({"id": 0, "method": "initialize"}),
        request(1, "refuse"),
        json!({"id": 1, "result": {"isError": true}}),
    ]);
    let unknown = json!({
        "request": "tools/call",
        "params": {"name": "gone"},
        "fails": true,
        "error": (-32602),
        "expect": [{"at": "/message", "equals": "Unknown tool"}]
    });
    let expected = json!([
        unknown,
        {"call": "slow", "cancel_after": 0.1},
        {"call": "crash", "fails": "maybe"},
        {"restart": true},
        {"call": "refuse", "fails": true}
    ]);
    assert_eq!(case["steps"], expected);
    assert_eq!(
        case["requires"],
        json!({"tools": ["slow", "crash", "refuse"]})
    );
}

#[test]
fn in_a_log_without_replies_each_request_must_succeed() {
    let call = |id: i64| json!({"id": id, "method": "tools/call", "params": {"name": "a"}});
    let case = case_of(vec![call(1), call(2)]);
    assert_eq!(case["steps"], json!([{"call": "a"}, {"call": "a"}]));
}
