//! What only HTTP can get wrong.

use crate::support::{ECHO_CASE, Folder, canned, free_address, response};
use std::net::TcpListener;

#[test]
fn what_is_no_mcp_server_gets_a_plain_message_and_reports() {
    let fixed = |text: String| canned(move |_| text.clone());
    let plain = Folder::new().serve("faulty");
    for (url, expected) in [
        (format!("http://{}/mcp", free_address()), "refused"),
        (plain.url.replace("http:", "https:"), "TLS failed"),
        (
            fixed(response(
                "502 Bad Gateway",
                "content-type: text/html",
                "<h1>Down</h1>",
            )),
            "HTTP 502 Bad Gateway with an HTML page",
        ),
        (
            fixed(response(
                "404 Not Found",
                "content-type: text/plain",
                "no route",
            )),
            "HTTP 404 Not Found: no route",
        ),
        (
            fixed(response("200 OK", "content-length: 99", "{")),
            "cut short",
        ),
        (
            fixed(response(
                "200 OK",
                "content-type: text/event-stream",
                "data: {",
            )),
            "an event stream that held no reply",
        ),
    ] {
        let output = Folder::new()
            .run(&format!("--timeout 2 --url {url}"))
            .exits(2)
            .says(expected);
        assert_eq!(output.junit.matches("<error").count(), 1);
    }
}

#[test]
fn a_401_says_how_to_pass_a_token() {
    let folder = Folder::new()
        .with("server.yaml", "token: open-sesame")
        .with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty --script server.yaml");
    folder
        .run(&format!("--url {}", served.url))
        .exits(2)
        .says("asking for `Bearer")
        .says("--header 'Authorization: Bearer ${env.TOKEN}'");
    for url in [served.url.clone(), served.url.replace("/mcp", "/sse")] {
        let mut command = folder.run_command(&format!(
            "--cases a.yaml --url {url} --header 'Authorization: Bearer ${{env.T}}'"
        ));
        assert_eq!(
            folder
                .finish(command.env("T", "open-sesame"))
                .exits(0)
                .status("my/echo"),
            "passed"
        );
    }
}

#[test]
fn another_origin_is_never_visited() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/mcp", elsewhere.local_addr().unwrap());
    let location = format!("location: {address}");
    let endpoint = format!("event: endpoint\ndata: {address}\n\n");
    let redirecting = canned(move |_| response("307 Temporary Redirect", &location, ""));
    let announcing = canned(move |request| {
        if request.starts_with("GET") {
            response("200 OK", "content-type: text/event-stream", &endpoint)
        } else {
            response("405 Method Not Allowed", "allow: GET", "")
        }
    });
    for (url, expected) in [
        (redirecting, "within the same origin"),
        (announcing, "on another origin"),
    ] {
        Folder::new()
            .run(&format!("--url {url} --header 'X-Key: private-value'"))
            .exits(2)
            .says(expected);
    }
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}

#[test]
fn a_stream_that_closes_early_is_resumed_in_its_session() {
    let url = canned(|request| {
        let headers = "content-type: text/event-stream\r\nmcp-session-id: s1";
        let stream = |body: String| response("200 OK", headers, &body);
        let id = request
            .split("\"id\":")
            .nth(1)
            .and_then(|rest| rest.split(',').next());
        let resumed = request
            .lines()
            .find_map(|line| line.strip_prefix("last-event-id: "));
        match (id, resumed) {
            _ if !request.contains("accept-encoding: identity") => response("406 No", "a: b", ""),
            (Some(id), _) => stream(format!("id: {id}\nretry: 1\ndata:\n\n")),
            (_, Some(id)) if request.contains("mcp-session-id: s1") => {
                let result = r#"{"protocolVersion":"2025-11-25","capabilities":{}}"#;
                let reply = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
                stream(format!("data: {reply}\n\n"))
            }
            (_, Some(_)) => response("400 Bad Request", "content-length: 0", ""),
            (None, None) => response("202 Accepted", "content-length: 0", ""),
        }
    });
    let folder = Folder::new().with("a.yaml", "cases: [{id: a, steps: [{request: ping}]}]");
    folder
        .run(&format!(
            "--no-builtin --cases a.yaml --protocol 2025-11-25 --url {url}"
        ))
        .exits(0);
}

#[test]
fn credentials_that_run_out_while_a_stream_is_resumed_are_no_fault_of_the_server() {
    let url = canned(|request| {
        let stream = |body: &str| response("200 OK", "content-type: text/event-stream", body);
        let id = request
            .split("\"id\":")
            .nth(1)
            .and_then(|rest| rest.split(',').next());
        match id {
            Some(id) if request.contains(r#""initialize""#) => {
                let result = r#"{"protocolVersion":"2025-11-25","capabilities":{}}"#;
                stream(&format!(
                    "data: {{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{result}}}\n\n"
                ))
            }
            Some(_) => stream("id: 1\nretry: 1\ndata:\n\n"),
            None if request.contains("last-event-id") => {
                response("401 Unauthorized", "content-length: 0", "")
            }
            None => response("202 Accepted", "content-length: 0", ""),
        }
    });
    let folder = Folder::new().with("a.yaml", "cases: [{id: a, steps: [{request: ping}]}]");
    let run = folder.run(&format!(
        "--no-builtin --cases a.yaml --protocol 2025-11-25 --url {url}"
    ));
    assert_eq!(run.says("HTTP 401").cases("errored"), ["a"]);
}

#[test]
fn a_session_that_the_server_ends_is_no_fault_and_the_next_case_gets_a_new_one() {
    let url = canned(|request| {
        let id = request
            .split("\"id\":")
            .nth(1)
            .and_then(|rest| rest.split(',').next());
        let Some(id) = id else {
            return response("202 Accepted", "content-length: 0", "");
        };
        if request.contains(r#""ping""#) {
            return response("404 Not Found", "content-length: 0", "");
        }
        let result = r#"{"protocolVersion":"2025-11-25","capabilities":{}}"#;
        response(
            "200 OK",
            "content-type: text/event-stream\r\nmcp-session-id: s1",
            &format!("data: {{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{result}}}\n\n"),
        )
    });
    let cases = "cases:
      - {id: ended, steps: [{request: ping}]}
      - {id: next, steps: [{request: prompts/list}]}";
    let folder = Folder::new().with("a.yaml", cases);
    let run = folder.run(&format!(
        "--no-builtin --cases a.yaml --protocol 2025-11-25 --url {url}"
    ));
    assert_eq!(run.cases("passed"), ["next"]);
    assert_eq!(run.says("ended the session").cases("errored"), ["ended"]);
    let probe = folder.run(&format!("protocol/ping --protocol 2025-11-25 --url {url}"));
    assert_eq!(probe.cases("errored"), ["protocol/ping"]);
}

#[test]
fn a_command_is_started_restarted_after_a_crash_and_stopped() {
    let address = free_address();
    let folder = Folder::new().with(
        "a.yaml",
        format!("{ECHO_CASE}  - {{id: next, steps: [{{request: tools/list, status: 200}}]}}"),
    );
    let line = format!(
        "--no-builtin --cases a.yaml --url http://{address}/mcp \
         -- @ serve faulty --fault crash-on-call --http {address}"
    );
    assert_eq!(folder.run(&line).exits(1).cases("passed"), ["next"]);
    let _taken = TcpListener::bind(&address).unwrap();
    folder.run(&line).exits(2).says("already listens");
}
