//! A finding names the true cause, and the case that it belongs to.

use crate::filtered;
use crate::gateway::{self, Treatment, always, count};
use crate::support::{BINARY, ECHO_CASE, Folder, Output, SCRIPTED, read_http_request};
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};

fn scripted(script: &str, options: &str) -> Output {
    Folder::new()
        .with("server.yaml", script)
        .with("a.yaml", ECHO_CASE)
        .run(&format!("{options} {SCRIPTED}"))
}

#[test]
fn a_list_that_never_comes_is_no_fault_of_its_cursor() {
    let output = scripted(
        "rules: [{method: prompts/list, delay: 60}]",
        "protocol/invalid-cursor --protocol 2025-11-25 --timeout 2",
    );
    assert_eq!(output.messages("protocol/invalid-cursor"), [""; 0]);
}

#[test]
fn a_garbled_reply_is_no_crash_or_hang() {
    let run = |sends: &str| {
        let script = format!("rules: [{{method: tools/call, delay: 60, sends: [{sends}]}}]");
        scripted(&script, "--no-builtin --cases a.yaml --timeout 2").exits(1)
    };
    run("'{\"result\": NaN}'").says("no usable reply: in my/echo");
    run("").says("crash or hang: in my/echo");
}

#[test]
fn a_crash_names_a_call_that_was_cancelled_before_it() {
    let hint = "an earlier call had been cancelled";
    let run = |fault: &str| {
        Folder::new().run(&format!(
            "explore/cancelled-call roundtrip/survives --call echo -- @ serve faulty --fault {fault}"
        ))
    };
    run("dies-on-cancelled-call").says(hint);
    assert!(!run("crash-on-call").exits(1).stdout.contains(hint));
}

#[test]
fn a_fault_of_a_generated_call_is_not_said_to_spare_the_other_revisions() {
    let accepts = "rules: [{method: tools/call, result: {content: []}, \
                   params: {name: echo, _meta: {io.modelcontextprotocol/protocolVersion: 2026-07-28}}}]";
    scripted(accepts, "tools/forbidden-arguments --call echo").says("seen on: 2026-07-28");
    let output = scripted(
        "faults: [ignores-removed-ping]",
        "protocol/unknown-method --timeout 2",
    );
    output.says("only on: 2026-07-28");
}

#[test]
fn an_invalid_request_under_a_template_is_no_answer_for_an_unknown_resource() {
    let uri = "faulty://notes/mcp-conform-no-such-name";
    let refusal = "error: {code: -32600, message: No such note}";
    let script =
        format!("rules: [{{method: resources/read, params: {{uri: '{uri}'}}, {refusal}}}]");
    let output = scripted(&script, "protocol/unknown-resource --protocol 2026-07-28");
    output.exits(1).says("-32600");
}

#[test]
fn a_name_that_a_lenient_parser_would_mend_is_sent() {
    // The second is " mcp-conform-no-such-name " in Base64.
    for (name, words) in [
        ("no-such-name,x", "with a comma"),
        ("IG1jcC1jb25mb3JtLW5vLXN1Y2gtbmFtZSA=", "with spaces around"),
    ] {
        let (output, _) = gateway::run(
            "protocol/http-request-headers",
            always(name, Treatment::Stream("")),
        );
        output.exits(1).says(words);
    }
}

#[test]
fn a_session_that_is_refused_with_400_and_an_id_has_ended() {
    let options = "--no-builtin --cases a.yaml --protocol 2025-11-25";
    let (output, _) = gateway::run(options, |request, before| {
        if request.contains("tools/call") || count(before, "tools/call") > 0 {
            Treatment::RefuseWithId
        } else {
            Treatment::Pass
        }
    });
    output.exits(1).says("must get HTTP 404");
}

#[test]
fn a_second_session_that_ends_once_is_no_refusal_of_second_clients() {
    let case = "protocol/http-second-session";
    let (output, _) = gateway::run(
        &format!("{case} --protocol 2025-11-25"),
        |request, before| {
            let is_second = count(before, r#""initialize""#) == 2 && request.contains(r#""ping""#);
            let first_id = before.iter().find_map(|earlier| session_id(earlier));
            if is_second && session_id(request) != first_id {
                Treatment::Refuse("404 Not Found")
            } else {
                Treatment::Pass
            }
        },
    );
    assert_eq!(output.status(case), "passed");
}

fn session_id(request: &str) -> Option<&str> {
    let mut lines = request.lines();
    lines.find_map(|line| line.strip_prefix("mcp-session-id: "))
}

#[test]
fn a_rate_limit_is_no_refusal_of_a_payload() {
    let run = |is_lasting: bool| {
        let options = "roundtrip/ --call echo --protocol 2026-07-28";
        let (output, _) = gateway::run(options, move |request, before| {
            let calls = count(before, gateway::CALL);
            if request.contains(gateway::CALL) && (calls == 3 || (is_lasting && calls > 3)) {
                Treatment::Throttle
            } else {
                Treatment::Pass
            }
        });
        output.exits(0)
    };
    assert_eq!(run(false).cases("warned"), [""; 0]);
    let output = run(true).says("a rate limit refused its calls");
    assert_eq!(output.cases("warned"), ["roundtrip/callable"]);
}

#[test]
fn a_reply_that_is_not_json_gets_no_advice_on_the_rule_of_its_case() {
    let (output, _) = gateway::run(
        "protocol/http-encoded-name",
        always("=?base64?", Treatment::Stream("data: {\"jsonrpc\":\n\n")),
    );
    let output = output.exits(1).says("no usable reply: in");
    assert!(!output.stdout.contains("fix:"), "{}", output.stdout);
}

#[test]
fn a_stray_log_is_not_put_down_to_a_subscription_that_was_cancelled() {
    let log = "{jsonrpc: '2.0', method: notifications/message, params: {level: info, data: a}}";
    let script =
        format!("rules: [{{method: tools/call, params: {{arguments: null}}, sends: [{log}]}}]");
    let cases =
        "protocol/log-levels protocol/log-messages tools/unknown-tool --protocol 2026-07-28";
    scripted(&script, cases).says("that no request in progress asked for");
}

#[test]
fn what_comes_with_an_accepted_handshake_is_not_judged_as_2026_07_28() {
    let log = "{jsonrpc: '2.0', method: notifications/message, params: {level: info, data: a}}";
    let discovery = "{supportedVersions: [2026-07-28], capabilities: {tools: {}, logging: {}}}";
    let script = format!(
        "{{sends: {{initialize: [{log}, {{jsonrpc: '2.0', id: a, method: ping}}]}}, \
          rules: [{{method: server/discover, result: {discovery}}}]}}"
    );
    let cases = "initialize-refusal log-messages server-requests --protocol 2026-07-28";
    scripted(&script, cases).exits(0);
    let folder = Folder::new().with("server.yaml", script);
    let served = folder.serve("faulty --script server.yaml");
    folder
        .run(&format!("{cases} --url {}", served.url))
        .exits(0);
}

#[test]
fn an_acknowledgement_under_another_event_type_is_named_for_that() {
    let (output, _) = gateway::run(
        "protocol/listen",
        always(
            "subscriptions/listen",
            Treatment::Stream("event: notification\ndata: {\"jsonrpc\":\"2.0\"}\n\n"),
        ),
    );
    output.exits(1).says("an event of the type `notification`");
}

/// Refuses a foreign `Origin` and keeps the connection. With `garbles`, what follows there gets 501.
fn guard_that_keeps_connections(server: &str, garbles: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let server = server.split('/').nth(2).unwrap().to_owned();
    let serve = move |mut client: TcpStream| {
        let mut request = read_http_request(&client);
        while request.starts_with("POST") && request.to_lowercase().contains("origin: ") {
            let _ = write!(client, "HTTP/1.1 403 No\r\ncontent-length: 0\r\n\r\n");
            request = read_http_request(&client);
            if garbles {
                let _ = write!(client, "HTTP/1.1 501 No\r\nconnection: close\r\n\r\n");
                return;
            }
        }
        gateway::forward(&request, &server, client);
    };
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || serve(client));
        }
    });
    url
}

#[test]
fn a_connection_that_a_refusal_has_garbled_is_not_blamed_on_the_guard() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    for garbles in [true, false] {
        let url = guard_that_keeps_connections(&server.url, garbles);
        let output = folder.run(&format!("protocol/http-origin --url {url}"));
        assert_eq!(output.status("protocol/http-origin"), "passed");
        let is_named = output.stdout.contains("501 on a kept connection");
        assert_eq!(is_named, garbles, "{}", output.stdout);
    }
}

#[test]
fn a_crash_that_a_ping_finds_names_the_message_before_it() {
    Folder::new()
        .run("protocol/stray-cancellation -- @ serve faulty --fault dies-on-cancellation")
        .exits(1)
        .says("the cause may also be the `notifications/");
}

#[test]
fn an_error_with_no_id_for_a_request_of_another_era_is_no_reply_to_a_notification() {
    let drop_id = r#"/-32022/s/"id":[0-9]*/"id":null/"#;
    let output = filtered::run("--profile spec --protocol 2026-07-28", "", drop_id);
    assert_eq!(output.cases("failed"), ["protocol/message-ids"]);
}

#[test]
fn a_crash_just_after_a_reply_names_that_request_too() {
    let server = format!("sed -u '/resources.unsubscribe/q' | '{BINARY}' serve faulty");
    let output = Folder::new().with("server.sh", server).run(
        "protocol/resource-subscription protocol/prompts --protocol 2025-11-25 --timeout 2 -- sh server.sh",
    );
    output
        .exits(1)
        .says("the cause may also be the `resources/unsubscribe` before that");
}

#[test]
fn a_crash_that_a_new_process_does_not_repeat_is_blamed_on_no_value() {
    // Each process takes no more input from its fifth call on.
    let server = format!(
        r#"while read -r line; do
            case $line in *'"name":"echo"'*) calls=$((calls + 1)) ;; esac
            [ "$calls" = 5 ] && exit
            printf '%s\n' "$line"
        done | '{BINARY}' serve faulty"#
    );
    let output = Folder::new().with("server.sh", server).run(
        "roundtrip/survives tools/forbidden-arguments --call echo --protocol 2025-11-25 -- sh server.sh",
    );
    assert_eq!(output.cases("failed"), ["roundtrip/survives"]);
    let output = output.says("survived the same call afterwards");
    assert!(
        !output.stdout.contains("a value sent to"),
        "{}",
        output.stdout
    );
}

#[test]
fn a_crash_on_a_call_that_is_not_sent_again_may_be_an_earlier_calls() {
    let server = format!("sed -u '/\"name\":\"put\".*u0000/Q' | '{BINARY}' serve faulty");
    Folder::new()
        .with("server.sh", server)
        .run("roundtrip/survives --call put --call get --protocol 2025-11-25 -- sh server.sh")
        .exits(1)
        .says("an earlier one may be the cause");
}

#[test]
fn a_success_for_a_line_that_is_no_json_is_no_reply_to_a_notification() {
    let succeed = r#"/-32700/c{"jsonrpc":"2.0","id":null,"result":{}}"#;
    let output = filtered::run("--profile spec --protocol 2025-11-25", "", succeed);
    assert_eq!(output.status("protocol/malformed-input"), "failed");
    assert_eq!(output.status("protocol/no-reply-to-notification"), "passed");
}

#[test]
fn a_crash_that_a_probe_meets_names_a_call_shortly_before() {
    let server = format!(
        r#"while read -r line; do
            case $line in *prompts/list*) exit ;; esac
            printf '%s\n' "$line"
        done | '{BINARY}' serve faulty"#
    );
    let output = Folder::new()
        .with("server.sh", server)
        .with("a.yaml", ECHO_CASE)
        .run("my/ protocol/prompts --cases a.yaml --protocol 2025-11-25 -- sh server.sh");
    output.says(r#"a call of "echo" shortly before may be the cause"#);
}
