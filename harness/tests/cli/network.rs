//! A sound server behind a gateway that limits, refuses or drops requests.

use crate::gateway::{CALL, Gateway, Treatment, always, count, once, run};
use crate::support::{ECHO_CASE, Folder, read_http_request};
use std::io::Write as _;
use std::net::{Shutdown, TcpListener, TcpStream};

#[test]
fn a_rate_limit_is_waited_out() {
    let (output, _) = run(
        "--cases a.yaml --profile spec --deny-warnings",
        |_, earlier| match earlier.len() % 7 {
            0 => Treatment::Refuse("429 Too Many Requests\r\nretry-after: 0"),
            _ => Treatment::Pass,
        },
    );
    let protocols = &output.exits(0).report["server"]["protocols"];
    assert_eq!(protocols.as_array().unwrap().len(), 2);
}

#[test]
fn a_list_or_a_probe_whose_stream_is_cut_is_sent_again() {
    let options = "protocol/resources --exact --profile spec";
    for method in ["resources/list", "resources/read"] {
        let (output, _) = run(options, once(method, Treatment::CutStream));
        assert_eq!(output.exits(0).status("protocol/resources"), "passed");
    }
    let (output, _) = run(options, always("resources/read", Treatment::CutStream));
    output.exits(1).says("cut short");
}

#[test]
fn one_accident_on_discover_does_not_lose_its_revision() {
    let accidents = [
        Treatment::Refuse("500 Internal Server Error"),
        Treatment::Refuse("503 Service Unavailable"),
        Treatment::Drop,
        Treatment::Cut,
    ];
    for accident in accidents {
        let (output, _) = run(
            "--no-builtin --cases a.yaml",
            once("server/discover", accident),
        );
        assert_eq!(
            output.exits(0).result("my/echo")["protocols"][0],
            "2026-07-28"
        );
    }
}

#[test]
fn a_call_is_sent_again_only_if_it_cannot_have_run() {
    let options = "--no-builtin --cases a.yaml";
    let (output, calls) = run(
        options,
        once(CALL, Treatment::Refuse("429 Too Many Requests")),
    );
    output.exits(0);
    assert_eq!(calls, 2);
    let (output, calls) = run(
        options,
        once(CALL, Treatment::Refuse("504 Gateway Timeout")),
    );
    assert_eq!((output.exits(1).status("my/echo"), calls), ("errored", 1));
    let (output, calls) = run(options, once(CALL, Treatment::Drop));
    output.exits(1).says("the tool may have run");
    assert_eq!(calls, 1);
    let (output, calls) = run(options, once(CALL, Treatment::Cut));
    output.exits(1).says("cut short");
    assert_eq!(calls, 1);
}

#[test]
fn a_lasting_refusal_is_neither_a_broken_rule_nor_the_failure_that_a_step_wants() {
    for (status, advice) in [
        (
            "429 Too Many Requests\r\nretry-after: 3600",
            "run again later",
        ),
        ("401 Unauthorized", "--header"),
        ("403 Forbidden", "--header"),
    ] {
        let (output, _) = run(
            "--cases refused.yaml --profile spec",
            always("\"tools/call\"", Treatment::Refuse(status)),
        );
        let output = output.exits(1).says(advice);
        assert_eq!(output.status("my/echo"), "errored");
        assert_eq!(output.status("tools/unknown-tool"), "errored");
        assert_eq!(output.cases("failed"), [""; 0], "{status}");
    }
}

#[test]
fn a_list_that_is_denied_is_not_judged() {
    let (output, _) = run(
        "tools/list --exact",
        once("tools/list", Treatment::Refuse("403 Forbidden")),
    );
    assert_eq!(output.exits(1).status("tools/list"), "errored");
}

#[test]
fn a_step_can_ask_for_a_status_that_usually_means_busy() {
    let folder = Folder::new().with(
        "a.yaml",
        ECHO_CASE.replace("arguments:", "status: 429, arguments:"),
    );
    let served = folder.serve("faulty");
    let gateway = Gateway::new(
        &served.url,
        once(CALL, Treatment::Refuse("429 Too Many Requests")),
    );
    folder
        .run(&format!(
            "--no-builtin --cases a.yaml --url {}",
            gateway.url
        ))
        .exits(0);
}

#[test]
fn a_call_never_meets_a_connection_that_the_server_has_given_up() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty");
    let server = served.url.split('/').nth(2).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut server = TcpStream::connect(&server).unwrap();
            let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::thread::spawn(move || {
                let mut request = read_http_request(&client);
                while !request.is_empty() && server.write_all(request.as_bytes()).is_ok() {
                    request = read_http_request(&client);
                    if request.contains(CALL) {
                        break;
                    }
                }
                client.shutdown(Shutdown::Both)
            });
        }
    });
    let output = folder.run(&format!(
        "--no-builtin --cases a.yaml --url http://{address}/mcp"
    ));
    assert_eq!(output.exits(0).status("my/echo"), "passed");
}

#[test]
fn an_answer_that_is_turned_away_is_no_hang_of_the_server() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty --fault asks-the-client");
    let gateway = Gateway::new(&served.url, |request, earlier| {
        if request.contains("question-") && count(earlier, CALL) > 0 {
            Treatment::Refuse("401 Unauthorized")
        } else {
            Treatment::Pass
        }
    });
    let url = &gateway.url;
    let output = folder
        .run(&format!(
            "--no-builtin --cases a.yaml --protocol 2025-11-25 --url {url}"
        ))
        .says("the answer to the server's request got HTTP 401");
    assert_eq!(output.cases("errored"), ["my/echo"]);
}

#[test]
fn waiting_to_send_an_answer_is_not_the_servers_time() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty --fault asks-the-client");
    let status = |refusal: &'static str| {
        // The server asks twice for one call, and each answer is refused once.
        let gateway = Gateway::new(&served.url, move |request, earlier| {
            let is_first_try = !earlier.iter().any(|old| old == request);
            if request.contains("question-") && count(earlier, CALL) > 0 && is_first_try {
                Treatment::Refuse(refusal)
            } else {
                Treatment::Pass
            }
        });
        let url = &gateway.url;
        let options = "--no-builtin --cases a.yaml --protocol 2025-11-25 --timeout 4";
        let output = folder.run(&format!("{options} --url {url}"));
        output.status("my/echo").to_owned()
    };
    assert_eq!(status("429 Wait\r\nretry-after: 2"), "passed");
    assert_eq!(status("429 Wait\r\nretry-after: 3"), "errored");
}

#[test]
fn one_401_is_not_the_answer_to_a_foreign_origin() {
    let options = "protocol/http-origin --protocol 2025-11-25";
    for verb in ["POST", "GET", "DELETE"] {
        let status = |times: usize| {
            let is_foreign = move |request: &str| {
                request.starts_with(verb) && request.contains("origin: https://mcp-conform.invalid")
            };
            let (output, _) = run(options, move |request, earlier| {
                let before = earlier.iter().filter(|old| is_foreign(old)).count();
                if is_foreign(request) && before < times {
                    Treatment::Refuse("401 Unauthorized")
                } else {
                    Treatment::Pass
                }
            });
            output.status("protocol/http-origin").to_owned()
        };
        assert_eq!(status(1), "passed", "{verb}");
        assert_eq!(status(usize::MAX), "failed", "{verb}");
    }
}

#[test]
fn a_busy_answer_to_resuming_a_stream_is_no_fault() {
    let options = "--no-builtin --cases a.yaml --protocol 2025-11-25";
    let (output, calls) = run(options, |request, _| {
        if request.contains(CALL) {
            Treatment::Stream("id: 1\nretry: 10\ndata:\n\n")
        } else if request.contains("last-event-id") {
            Treatment::Refuse("503 Busy\r\nretry-after: 0")
        } else {
            Treatment::Pass
        }
    });
    assert_eq!((output.status("my/echo"), calls), ("errored", 1));
}

#[test]
fn a_subscription_that_was_not_judged_leaves_its_id_free() {
    let options = "protocol/listen protocol/request-ids --protocol 2026-07-28";
    let (output, _) = run(options, |_, earlier| match earlier.last() {
        Some(last) if last.contains(r#""id":0,"method":"subscriptions/listen""#) => {
            Treatment::Refuse("401 Unauthorized")
        }
        _ => Treatment::Pass,
    });
    assert_eq!(output.status("protocol/listen"), "errored");
    assert_eq!(output.status("protocol/request-ids"), "passed");
}

#[test]
fn a_foreign_origin_is_tried_on_the_methods_of_the_older_revisions() {
    for method in ["logging/setLevel", "resources/subscribe"] {
        let (output, _) = run(
            "protocol/http-origin --protocol 2025-11-25",
            always(method, Treatment::Refuse("200 OK")),
        );
        output
            .exits(1)
            .says(&format!("`{method}` from a foreign Origin was served"));
    }
}

#[test]
fn a_needless_reply_may_be_dropped() {
    let options = "protocol/http-origin protocol/http-session-end --protocol 2025-11-25";
    let (output, _) = run(options, always(r#""result":{}"#, Treatment::Drop));
    assert_eq!(output.exits(0).cases("passed").len(), 2);
}

#[test]
fn a_rate_limit_at_the_opening_drops_no_revision_in_silence() {
    let options = "--no-builtin --cases a.yaml";
    let (output, _) = run(options, once("server/discover", Treatment::Throttle));
    assert_eq!(
        output.exits(0).report["server"]["protocols"][0],
        "2026-07-28"
    );
    let legacy = format!("{options} --protocol 2025-11-25");
    let (output, _) = run(&legacy, once("\"initialize\"", Treatment::Throttle));
    assert_eq!(output.exits(0).status("my/echo"), "passed");
    let (output, _) = run(options, always("server/discover", Treatment::Throttle));
    output.exits(1).says("2026-07-28 could not be tested");
}

#[test]
fn a_stream_that_ends_without_the_reply_to_a_valid_request_fails() {
    for (method, case) in [
        ("resources/templates/list", "protocol/resources"),
        ("resources/read", "protocol/resources"),
        ("completion/complete", "protocol/completion"),
    ] {
        let options = format!("{case} --exact --protocol 2025-11-25");
        let (output, _) = run(&options, always(method, Treatment::Stream("")));
        assert_eq!(output.status(case), "failed", "{method}");
    }
}

#[test]
fn a_404_right_after_the_handshake_is_a_fault_only_in_a_session_that_goes_on() {
    let options = "protocol/http-get protocol/handshake protocol/ping --protocol 2025-11-25";
    for first in ["GET /", "notifications/initialized"] {
        let (ended, _) = run(options, move |request, earlier| {
            let is_first_session = count(earlier, "\"initialize\"") == 1;
            let has_ended = request.contains(first) || count(earlier, first) > 0;
            if is_first_session && has_ended && request.contains("mcp-session-id") {
                Treatment::Refuse("404 Not Found")
            } else {
                Treatment::Pass
            }
        });
        assert_eq!(ended.cases("failed"), [""; 0], "{first}");
        let (lasting, _) = run(options, once(first, Treatment::Refuse("404 Not Found")));
        assert_eq!(lasting.cases("failed").len(), 1, "{first}");
    }
}

#[test]
fn an_internal_error_for_initialize_does_not_show_that_there_is_no_handshake() {
    let folder = Folder::new().with("modern.yaml", "protocols: [2026-07-28]");
    let served = folder.serve("faulty --script modern.yaml");
    let gap = "not tested on: 2025-11-25";
    let run = |url: &str| folder.run(&format!("protocol/envelopes protocol/ping --url {url}"));
    assert!(!run(&served.url).exits(0).stdout.contains(gap));
    let broken = Gateway::new(
        &served.url,
        once("\"initialize\"", Treatment::Refuse("500 Broken")),
    );
    run(&broken.url).says(gap);
}

#[test]
fn json_that_ends_with_its_connection_is_asked_for_once_more() {
    let options = "protocol/prompts protocol/only-messages --exact";
    run(options, once("prompts/list", Treatment::CutUnannounced))
        .0
        .exits(0);
    let (always, _) = run(options, always("prompts/list", Treatment::CutUnannounced));
    assert_eq!(always.status("protocol/only-messages"), "failed");
}

#[test]
fn a_delete_that_breaks_down_leaves_the_end_of_a_session_untested() {
    for (status, is_named) in [("500 Broken", true), ("405 No", false)] {
        let options = "protocol/http-session-end protocol/ping --protocol 2025-11-25";
        let (output, _) = run(options, move |request, _| {
            if request.starts_with("DELETE") {
                Treatment::Refuse(status)
            } else {
                Treatment::Pass
            }
        });
        let gap = "not tested:    protocol/http-session-end";
        assert_eq!(output.exits(0).stdout.contains(gap), is_named, "{status}");
    }
}

#[test]
fn a_retry_beyond_the_timeout_is_no_verdict() {
    let (output, _) = run(
        "--no-builtin --cases a.yaml --protocol 2025-11-25",
        always(CALL, Treatment::Stream("id: 1\nretry: 60000\ndata: \n\n")),
    );
    assert_eq!(output.status("my/echo"), "errored");
    output.says("a `retry` of 60 s");
}

#[test]
fn the_refusal_of_an_answer_is_no_reply_to_a_request() {
    let script = "rules: [{method: tools/list, sends: [{jsonrpc: '2.0', id: own, method: ping}], delay: 0.5}]";
    let folder = Folder::new().with("server.yaml", script);
    let served = folder.serve("faulty --script server.yaml");
    let gateway = Gateway::new(
        &served.url,
        always(r#""id":"own""#, Treatment::RefuseUnread),
    );
    let line = format!("tools/list --protocol 2025-11-25 --url {}", gateway.url);
    folder.run(&line).exits(0);
    assert!(count(&gateway.requests.lock().unwrap(), r#""id":"own""#) > 0);
}

#[test]
fn a_session_that_ends_with_400_is_named() {
    let (output, _) = run(
        "--no-builtin --cases a.yaml --protocol 2025-11-25",
        |request, earlier| {
            if request.contains(CALL) || count(earlier, CALL) > 0 {
                Treatment::Refuse("400 Bad Request")
            } else {
                Treatment::Pass
            }
        },
    );
    output.exits(1).says("must get HTTP 404");
}

#[test]
fn the_status_of_a_get_counts_although_its_body_is_cut() {
    let (output, _) = run("protocol/http-origin", |request, _| {
        if !request.starts_with("POST") && request.contains("origin: ") {
            Treatment::CutRefusal
        } else {
            Treatment::Pass
        }
    });
    assert_eq!(output.status("protocol/http-origin"), "passed");
}

#[test]
fn an_event_id_outside_ascii_is_sent_back() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty");
    let gateway = Gateway::new(&served.url, |request, _| {
        if request.contains(CALL) {
            Treatment::Stream("id: é\nretry: 10\ndata: \n\n")
        } else if request.contains("last-event-id") {
            Treatment::Refuse("400 Bad Request")
        } else {
            Treatment::Pass
        }
    });
    let options = "--no-builtin --cases a.yaml --protocol 2025-11-25";
    folder.run(&format!("{options} --url {}", gateway.url));
    let requests = gateway.requests.lock().unwrap();
    assert_eq!(count(&requests, "last-event-id: é"), 1);
}
