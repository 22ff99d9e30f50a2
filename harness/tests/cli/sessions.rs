//! HTTP sessions that the server ends, and a server that ends with its session.

use crate::support::{ECHO_CASE, Folder, Output, free_address};

const PING: &str = "{request: ping}, ";
const CALL: &str = "{call: echo, arguments: {value: a}}, ";

/// Each session of this server takes twelve messages, of which opening it and listing take two.
fn on_expiring_server(folder: &Folder, options: &str) -> Output {
    let server = folder.serve("faulty --fault sessions-expire");
    folder.run(&format!(
        "{options} --protocol 2025-11-25 --url {}",
        server.url
    ))
}

/// Runs `steps` with two messages left in the session, and counts the calls that were carried out.
fn near_the_end(steps: &str) -> (Output, usize) {
    let first = PING.repeat(8);
    let cases = format!("cases: [{{id: first, steps: [{first}]}}, {{id: last, steps: [{steps}]}}]");
    let folder = Folder::new().with("a.yaml", cases);
    let output = on_expiring_server(&folder, "--no-builtin --cases a.yaml --transcript wire.log");
    let transcript = folder.read("wire.log");
    assert!(transcript.contains("No such session"), "{transcript}");
    (output, transcript.matches(r#""structuredContent""#).count())
}

#[test]
fn every_rule_is_judged_although_sessions_expire() {
    on_expiring_server(&Folder::new(), "--profile spec --deny-warnings").exits(0);
}

#[test]
fn generated_calls_go_on_in_a_new_session() {
    let output = on_expiring_server(&Folder::new(), "roundtrip/ --call echo --deny-warnings");
    assert_eq!(output.exits(0).status("roundtrip/survives"), "passed");
}

#[test]
fn a_written_round_trip_goes_on_in_a_new_session() {
    let cases = "cases:
      - id: trip
        roundtrip:
          payloads: [quotes, unicode]
          steps: [{call: echo, arguments: {value: '${payload}'}}]";
    let folder = Folder::new().with("a.yaml", cases);
    let output = on_expiring_server(&folder, "--no-builtin --cases a.yaml");
    assert_eq!(output.exits(0).status("trip"), "passed");
}

#[test]
fn a_case_is_run_again_only_if_no_tool_has_run() {
    let (output, calls) = near_the_end(&format!("{PING}{PING}{CALL}"));
    assert_eq!((output.status("last"), calls), ("passed", 1));
    let (output, calls) = near_the_end(&format!("{PING}{CALL}{PING}"));
    assert_eq!((output.status("last"), calls), ("errored", 1));
}

#[test]
fn an_ended_session_is_not_the_failure_that_a_step_wants() {
    let (output, _) = near_the_end(&format!("{PING}{PING}{{request: ping, fails: true}}"));
    assert_eq!(output.status("last"), "failed");
}

#[test]
fn a_process_that_ends_with_its_session_is_reported() {
    for case in ["protocol/ping", "protocol/http-second-session"] {
        let address = free_address();
        let output = Folder::new().run(&format!(
            "{case} --protocol 2025-11-25 --url http://{address}/mcp \
             -- @ serve faulty --fault dies-on-delete --http {address}"
        ));
        output.exits(1).says("the server ended with exit status");
    }
}

#[test]
fn a_process_without_sessions_that_dies_after_its_last_reply_is_reported() {
    let address = free_address();
    let output = Folder::new().with("a.yaml", ECHO_CASE).run(&format!(
        "--no-builtin --cases a.yaml --protocol 2026-07-28 --url http://{address}/mcp \
         -- @ serve faulty --fault dies-when-left --http {address}"
    ));
    output.exits(1).says("the server ended with exit status");
}

#[test]
fn the_probes_need_only_one_session_beside_their_own() {
    let folder = Folder::new();
    let server = folder.serve("faulty --fault two-sessions-at-most");
    let options = "--profile spec --deny-warnings --protocol 2025-11-25";
    folder
        .run(&format!("{options} --url {}", server.url))
        .exits(0);
}

#[test]
fn a_server_that_is_gone_before_the_last_delete_is_named() {
    let folder = Folder::new();
    let served = folder.serve("faulty");
    let server = served.url.split('/').nth(2).unwrap().to_owned();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        while let Ok((client, _)) = listener.accept() {
            let request = crate::support::read_http_request(&client);
            // The first DELETE is dropped, and nothing listens when it is sent again.
            if request.starts_with("DELETE") {
                return drop((listener, client));
            }
            crate::gateway::forward(&request, &server, client);
        }
    });
    folder
        .run(&format!("tools/list --protocol 2025-11-25 --url {url}"))
        .says("took no more connections");
}

#[test]
fn a_session_that_ends_among_overlapping_calls_is_no_crash() {
    let options = "explore/overlapping-calls explore/cancelled-call --call echo --deny-warnings";
    on_expiring_server(&Folder::new(), options)
        .exits(0)
        .says("some overlapping calls, during which the server ended the session");
}
