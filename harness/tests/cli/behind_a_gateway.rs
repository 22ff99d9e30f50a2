//! Built-in cases on a sound server, where a gateway loses or answers a few of the requests.

use crate::gateway::{self, CALL, Gateway, Treatment, always, count, once};
use crate::support::Folder;

#[test]
fn a_session_that_ends_in_its_handshake_is_opened_again() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, |request, before| {
        let is_in_first =
            count(before, r#""initialize""#) == 1 && request.contains("mcp-session-id");
        if is_in_first {
            Treatment::Refuse("404 Not Found")
        } else {
            Treatment::Pass
        }
    });
    let output = folder.run(&format!("protocol/ping --url {}", gateway.url));
    assert_eq!(output.exits(0).status("protocol/ping"), "passed");
}

#[test]
fn an_id_that_a_lost_try_has_used_up_is_replaced() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    for loss in [Treatment::Drop, Treatment::Refuse("504 Gateway Timeout")] {
        let gateway = Gateway::new(&server.url, move |request, before| {
            match (request.contains("tools/list"), count(before, "tools/list")) {
                (true, 0) => loss,
                (true, 1) => Treatment::Stream(
                    "data: {\"jsonrpc\":\"2.0\",\"id\":2,\"error\":{\"code\":-32600,\"message\":\"Used id\"}}\n\n",
                ),
                _ => Treatment::Pass,
            }
        });
        let output = folder.run(&format!(
            "tools/list --protocol 2025-11-25 --url {}",
            gateway.url
        ));
        assert_eq!(output.exits(0).status("tools/list"), "passed");
    }
}

#[test]
fn a_denied_discovery_is_not_hidden_by_the_lack_of_a_handshake() {
    let folder = Folder::new().with("server.yaml", "protocols: [2026-07-28]");
    let server = folder.serve("faulty --script server.yaml");
    let run = |denials: usize| {
        let gateway = Gateway::new(&server.url, move |request, before| {
            if request.contains("server/discover") && count(before, "server/discover") < denials {
                Treatment::Refuse("401 Unauthorized")
            } else {
                Treatment::Pass
            }
        });
        folder.run(&format!("tools/list --url {}", gateway.url))
    };
    run(1).exits(0);
    run(usize::MAX).exits(2).says("HTTP 401");
}

#[test]
fn one_denied_discovery_does_not_cost_the_newest_revision() {
    let denial = Treatment::Refuse("403 Forbidden");
    let (output, _) = gateway::run("tools/list", once("server/discover", denial));
    output.exits(0).says("on 2026-07-28 and 2025-11-25");
    let (output, _) = gateway::run("tools/list", always("server/discover", denial));
    output.exits(0).says("not tested on: 2026-07-28");
}

#[test]
fn a_limit_of_one_session_is_named_and_is_no_error() {
    let options = "http-version-header http-origin http-session-end --protocol 2025-11-25";
    for (is_busy_for_all, status) in [(false, "skipped"), (true, "errored")] {
        let (output, _) = gateway::run(options, move |request, before| {
            let opening = r#""method":"initialize""#;
            let openings = count(before, opening);
            if (openings > 0 && request.contains(opening)) || (is_busy_for_all && openings > 1) {
                Treatment::Refuse("429 Too Many Requests\r\nretry-after: 600")
            } else {
                Treatment::Pass
            }
        });
        assert_eq!(output.status("protocol/http-session-end"), status);
        if !is_busy_for_all {
            output.exits(0).says("turns a second session away");
        }
    }
}

#[test]
fn a_delete_whose_response_is_lost_still_ends_its_session() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, |request, before| {
        match count(before, "DELETE /") {
            0 if request.starts_with("DELETE") => Treatment::Drop,
            0 => Treatment::Pass,
            _ => Treatment::RefuseUnread,
        }
    });
    let case = "protocol/http-session-end";
    let output = folder.run(&format!(
        "{case} --protocol 2025-11-25 --url {}",
        gateway.url
    ));
    assert_eq!(output.status(case), "failed");
    output.says("in a session that was ended got HTTP 400");
}

#[test]
fn a_first_fetch_that_breaks_down_warns() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, |request, before| {
        if request.contains("resources/read") && count(before, "resources/read") == 0 {
            Treatment::Refuse("500 Internal Server Error")
        } else {
            Treatment::Pass
        }
    });
    let output = folder.run(&format!("protocol/stable-lists --url {}", gateway.url));
    assert_eq!(output.status("protocol/stable-lists"), "warned");
}

#[test]
fn a_subscription_under_another_content_type_is_named_for_that() {
    let cases = "protocol/listen protocol/http-content-type";
    let (output, _) = gateway::run(
        cases,
        always("subscriptions/listen", Treatment::PlainStream),
    );
    output.exits(1).says("text/plain");
}

#[test]
fn a_get_under_another_content_type_fails_although_its_body_never_ends() {
    let options = "--profile spec --protocol 2025-11-25";
    let (output, _) = gateway::run(options, always("GET /", Treatment::PlainHead));
    assert_eq!(output.status("protocol/http-get"), "failed");
}

#[test]
fn a_gateway_that_drops_every_delete_warns_only_in_the_case_on_ending_a_session() {
    let (output, _) = gateway::run("--profile spec --protocol 2025-11-25", |request, _| {
        if request.starts_with("DELETE") {
            Treatment::Drop
        } else {
            Treatment::Pass
        }
    });
    let output = output.exits(0).says("not tested:    DELETE");
    assert_eq!(output.cases("warned"), ["protocol/http-session-end"]);
}

#[test]
fn an_http_error_in_place_of_a_reply_fails_if_it_is_the_servers_own() {
    let case = "protocol/http-content-type";
    let options =
        format!("{case} roundtrip/callable protocol/resources protocol/prompts --call echo");
    for (request, status, verdict) in [
        (CALL, "500 Internal Server Error", "failed"),
        (CALL, "422 Unprocessable Entity", "failed"),
        (CALL, "406 Not Acceptable", "warned"),
        (CALL, "413 Content Too Large", "passed"),
        ("resources/read", "500 Internal Server Error", "failed"),
        ("example.invalid", "500 Internal Server Error", "failed"),
    ] {
        let (output, _) = gateway::run(&options, always(request, Treatment::Refuse(status)));
        assert_eq!(output.status(case), verdict, "{request}: {status}");
    }
    let hiccup = once(CALL, Treatment::Refuse("500 Internal Server Error"));
    let (output, _) = gateway::run(&options, hiccup);
    assert_eq!(output.status(case), "warned");
    output.says("A call of echo got an HTTP error and no reply");
}

#[test]
fn a_request_in_pieces_follows_a_redirect() {
    let case = "explore/request-in-pieces";
    let redirect = Treatment::Refuse("307 Temporary Redirect\r\nlocation: /mcp?moved");
    let (output, _) = gateway::run(
        &format!("{case} --call echo --protocol 2026-07-28"),
        always("POST /mcp HTTP", redirect),
    );
    assert_eq!(output.status(case), "passed");
}

#[test]
fn a_notification_may_get_no_body_but_an_error_with_no_id() {
    let result = r#"{"jsonrpc":"2.0","id":0,"result":{}}"#;
    let with_id = r#"{"jsonrpc":"2.0","id":0,"error":{"code":-32600,"message":"No"}}"#;
    let with_none = r#"{"jsonrpc":"2.0","error":{"code":-32600,"message":"No"}}"#;
    for (status, body, failed) in [
        ("400 No", result, &["protocol/no-reply-to-notification"][..]),
        ("400 No", with_id, &["protocol/no-reply-to-notification"]),
        ("400 No", with_none, &[]),
        ("202 Accepted", "\n", &["protocol/http-notification"]),
    ] {
        let (output, _) = gateway::run(
            "notification only-messages --protocol 2026-07-28",
            always(
                r#""method":"notifications/"#,
                Treatment::Answer(status, body),
            ),
        );
        assert_eq!(output.cases("failed"), failed, "{body}");
    }
}

#[test]
fn a_session_id_that_is_no_text_fails_a_server_of_both_eras() {
    let result = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25",
        "capabilities":{},"serverInfo":{"name":"a","version":"1"}}}"#;
    let head = "200 OK\r\nmcp-session-id: \u{FFFD}";
    let (output, _) = gateway::run(
        "protocol/ping protocol/discovery",
        always("\"initialize\"", Treatment::Answer(head, result)),
    );
    assert_eq!(output.status("protocol/connect"), "failed");
}

#[test]
fn a_session_that_no_client_may_end_is_named_as_not_tested() {
    let options = "protocol/http-session-end --protocol 2025-11-25";
    let refusal = always("DELETE /", Treatment::Refuse("405 Method Not Allowed"));
    let (output, _) = gateway::run(options, refusal);
    output.says("the status for an ended session");
}

#[test]
fn an_error_for_a_ping_in_a_session_names_the_status_for_its_end() {
    let error = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Expired"}}"#;
    let refusal = always(r#""ping""#, Treatment::Answer("200 OK", error));
    let (output, _) = gateway::run("protocol/ping --protocol 2025-11-25", refusal);
    output.exits(1).says("it must answer with HTTP 404");
}

#[test]
fn a_server_that_is_lost_just_after_a_delete_has_that_named() {
    let options = "protocol/http-second-session --protocol 2025-11-25";
    let (output, _) = gateway::run(options, |_, before| match count(before, "DELETE /") {
        0 => Treatment::Pass,
        _ => Treatment::Drop,
    });
    output
        .exits(1)
        .says("the cause may be the DELETE before that");
}

#[test]
fn the_get_that_opens_a_stream_again_must_get_one_too() {
    let options = "protocol/http-get protocol/ping --protocol 2025-11-25";
    let (output, _) = gateway::run(options, |request, before| {
        match (request.starts_with("GET /"), count(before, "GET /")) {
            (true, 0) => Treatment::Stream("retry: 10\n\n"),
            (true, _) => Treatment::Answer("200 OK", "{}"),
            // The connection lasts until the second GET has come.
            (false, 1) => Treatment::Refuse("429 Too Many Requests\r\nretry-after: 1"),
            (false, _) => Treatment::Pass,
        }
    });
    output.exits(1).says("not an event stream or HTTP 405");
}

#[test]
fn a_negotiation_that_needs_a_second_client_is_named_where_that_is_refused() {
    let case = "protocol/version-negotiation";
    let (output, _) = gateway::run(
        &format!("{case} --protocol 2025-11-25"),
        |request, before| {
            if request.contains(r#""initialize""#) && count(before, r#""initialize""#) > 0 {
                Treatment::RefuseWithId
            } else {
                Treatment::Pass
            }
        },
    );
    let is_named = |line: &str| line.contains("not tested:") && line.contains(case);
    assert!(output.stdout.lines().any(is_named), "{}", output.stdout);
}

#[test]
fn an_error_on_the_get_stream_is_no_reply_to_a_posted_request() {
    const STRAY: &str =
        "retry: 10\ndata: {\"jsonrpc\":\"2.0\",\"error\":{\"code\":-32601,\"message\":\"No\"}}\n\n";
    let options = "protocol/ping protocol/http-get --protocol 2025-11-25";
    let (output, _) = gateway::run(options, |request, before| {
        if request.starts_with("GET /") {
            Treatment::Stream(STRAY)
        } else if count(before, r#""ping""#) == 0 && request.contains(r#""ping""#) {
            // The ping stays open while the errors come.
            Treatment::Refuse("429 Too Many Requests\r\nretry-after: 1")
        } else {
            Treatment::Pass
        }
    });
    assert_eq!(output.cases("failed"), ["protocol/http-get"]);
}

#[test]
fn the_event_ids_of_a_resumed_request_are_compared_unless_the_event_comes_again() {
    const NOTE: &str = "id: a\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/a\"}\n\n";
    let case = "cases: [{id: my/polled, steps: [{request: slow}]}]";
    for (id_of_reply, status) in [("b", "passed"), ("a", "failed")] {
        let folder = Folder::new().with("a.yaml", case);
        let server = folder.serve("faulty");
        let gateway = Gateway::new(&server.url, move |request, before| {
            if request.contains(r#""slow""#) {
                return Treatment::Stream(NOTE);
            }
            if !request.contains("last-event-id: a") {
                return Treatment::Pass;
            }
            let slow = before.iter().find(|one| one.contains(r#""slow""#)).unwrap();
            let (_, body) = slow.split_once("\r\n\r\n").unwrap();
            let id = &serde_json::from_str::<serde_json::Value>(body).unwrap()["id"];
            let reply = serde_json::json!({"jsonrpc": "2.0", "id": id, "result": {}});
            Treatment::Stream(format!("{NOTE}id: {id_of_reply}\ndata: {reply}\n\n").leak())
        });
        let options = "my/ http-event-ids --cases a.yaml --protocol 2025-11-25";
        let output = folder.run(&format!("{options} --url {}", gateway.url));
        assert_eq!(output.status("protocol/http-event-ids"), status);
    }
}

#[test]
fn a_busy_status_that_only_a_foreign_origin_gets_names_that_header() {
    let busy = Treatment::Refuse("503 Service Unavailable\r\nretry-after: 600");
    let (output, _) = gateway::run("http-origin", gateway::always("origin: ", busy));
    output.exits(1).says("It had a foreign `Origin`");
}

#[test]
fn a_session_that_ends_with_another_status_than_404_is_named_as_the_cause() {
    let expired =
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Session expired"}}"#;
    for refusal in [
        Treatment::Refuse("410 Gone"),
        Treatment::Answer("200 OK", expired),
    ] {
        let options = "--no-builtin --cases a.yaml --protocol 2025-11-25 --timeout 3";
        let (output, _) = gateway::run(options, move |request, before| {
            if request.contains(gateway::CALL) || count(before, gateway::CALL) > 0 {
                refusal
            } else {
                Treatment::Pass
            }
        });
        output.exits(1).says("must get HTTP 404");
    }
}

#[test]
fn an_outage_after_the_last_call_is_named() {
    let (output, _) = gateway::run("--no-builtin --cases a.yaml", |_, before| {
        if count(before, gateway::CALL) > 0 {
            Treatment::Refuse("502 Bad Gateway\r\nretry-after: 600")
        } else {
            Treatment::Pass
        }
    });
    output.exits(0).says("a crash or hang at the end");
}
