//! Replies that come late, and faults that come after the last reply.

use crate::support::{ECHO_CASE, Folder, read_http_request, response};
use serde_json::json;
use std::io::Write;

#[test]
fn a_sound_server_with_late_replies_passes_on_every_transport() {
    let folder = Folder::new();
    let served = folder.serve("faulty --fault sometimes-slow");
    let targets = [
        "-- @ serve faulty --fault sometimes-slow".to_owned(),
        format!("--url {}", served.url),
        format!("--url {}", served.url.replace("/mcp", "/sse")),
    ];
    std::thread::scope(|scope| {
        for target in &targets {
            scope.spawn(move || {
                let line = format!("--profile spec --deny-warnings {target}");
                let output = Folder::new().run(&line).exits(0);
                assert_eq!(output.status("protocol/unknown-method"), "passed");
            });
        }
    });
}

#[test]
fn a_slow_discover_does_not_lose_its_revision() {
    let server = "-- @ serve faulty --fault slow-discover --fault no-result-type";
    let output = Folder::new()
        .run(&format!("protocol/result-type {server}"))
        .exits(1);
    assert_eq!(
        output.result("protocol/result-type")["protocols"],
        json!(["2026-07-28"])
    );
}

#[cfg(target_os = "linux")]
#[test]
fn your_cases_run_again_once_a_late_discover_shows_a_newer_revision() {
    let hold_until_the_call = "/supportedVersions/{h;d}; /\"content\"/{x;/./p;x}";
    let faulty = format!("'{}' serve faulty", crate::support::BINARY);
    let server = format!(
        "[ -e again ] && exec {faulty} --script wrong.yaml\n: > again\n{faulty} | sed -uf output.sed"
    );
    let output = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with(
            "wrong.yaml",
            "results: {echo: {content: [], isError: true}}",
        )
        .with("output.sed", hold_until_the_call)
        .with("server.sh", server)
        .run("--no-builtin --cases a.yaml --timeout 2 -- sh server.sh")
        .says("ran on an older revision first");
    let revisions = output.result("my/echo")["protocols"].to_string();
    assert!(
        revisions.contains("2026-07-28") && revisions.contains("2025-11-25"),
        "{revisions}"
    );
}

#[test]
fn a_reply_that_must_not_come_fails_its_case_however_late() {
    let cases = "cases:
      - {id: my/answered, steps: [{call: echo, arguments: {value: a}, silent: true}]}
      - {id: my/unanswered, steps: [{notify: notifications/other, silent: true}]}";
    let folder = Folder::new().with("a.yaml", cases);
    let output = folder.run("--no-builtin --cases a.yaml -- @ serve faulty --fault slow-calls");
    let output = output
        .exits(1)
        .says("the call of `echo` should get no reply, but got the result");
    assert_eq!(output.cases("failed"), ["my/answered"]);
    assert_eq!(output.cases("passed"), ["my/unanswered"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_silent_call_is_watched_where_it_is_the_only_request_of_its_process() {
    let step = "{call: echo, arguments: {value: a}, silent: true}";
    let server = format!(
        "'{}' serve faulty --fault slow-calls",
        crate::support::BINARY
    );
    // It ends with its input, whatever it still owes.
    let script = format!("mkfifo in$$; {server} < in$$ & cat > in$$; kill $! 2> /dev/null; true");
    let output = Folder::new()
        .with(
            "a.yaml",
            format!("cases: [{{id: my/a, fresh: true, steps: [{step}]}}]"),
        )
        .with("server.sh", script)
        .run("--no-builtin --cases a.yaml -- sh server.sh");
    assert_eq!(output.cases("failed"), ["my/a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hang_after_the_users_last_reply_is_not_put_down_to_a_built_in_case() {
    let ignore_the_rest = "/tools.call/{h;b}; x; /./{x;d}; x";
    let output = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with("input.sed", ignore_the_rest)
        .with(
            "server.sh",
            format!(
                "sed -uf input.sed | '{}' serve faulty",
                crate::support::BINARY
            ),
        )
        .run("my/ invalid-cursor --cases a.yaml --timeout 3 --protocol 2026-07-28 -- sh server.sh")
        .says("after your last case");
    assert_eq!(output.cases("failed"), ["protocol/connect"]);
}

#[test]
fn a_late_reply_to_raw_bytes_is_waited_for() {
    let call = r#"{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"absent"}}"#;
    let cases = format!("cases: [{{id: my/raw, steps: [{{raw: '{call}', error: -32602}}]}}]");
    let options = "--no-builtin --cases a.yaml --protocol 2025-11-25";
    let folder = Folder::new().with("a.yaml", cases);
    folder
        .run(&format!("{options} -- @ serve faulty --fault slow-calls"))
        .exits(0);
}

#[test]
fn a_crash_after_the_last_reply_is_seen_on_every_process() {
    let fresh = ECHO_CASE.replace("steps:", "fresh: true, steps:");
    let folder = Folder::new()
        .with("fresh.yaml", fresh)
        .with(
            "jobs/a.yaml",
            "cases: [{id: my/list, steps: [{request: tools/list}]}]",
        )
        .with("jobs/b.yaml", ECHO_CASE);
    for options in ["--cases fresh.yaml", "--cases jobs --jobs 2"] {
        let line = format!("--no-builtin {options} -- @ serve faulty");
        folder.run(&line).exits(0);
        let output = folder
            .run(&format!("{line} --fault dies-after-call"))
            .exits(1);
        assert_eq!(output.cases("failed"), ["protocol/connect"], "{options}");
    }
}

#[test]
fn a_crash_after_the_users_last_reply_is_not_put_down_to_a_built_in_case() {
    let output = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .run("my/ protocol/stable-lists --cases a.yaml -- @ serve faulty --fault dies-after-call")
        .says("after your last case");
    assert_eq!(output.cases("failed"), ["protocol/connect"]);
}

#[cfg(unix)]
#[test]
fn what_a_server_does_on_its_way_out_is_judged() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE).with(
        "again.json",
        "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}\n",
    );
    let run = |afterwards: &str| {
        let server = format!("sh -c '\"$0\" serve faulty; {afterwards}' @");
        folder.run(&format!(
            "my/ protocol/message-ids --cases a.yaml -- {server}"
        ))
    };
    assert_eq!(
        run("cat again.json").exits(1).cases("failed"),
        ["protocol/message-ids"]
    );
    assert_eq!(run("exit 3").exits(0).cases("warned"), ["protocol/connect"]);
    assert!(run("true").exits(0).cases("warned").is_empty());
}

#[test]
fn a_rule_on_every_result_sees_other_shards_and_revisions() {
    let rule = "cases:
      - id: my/rule
        setup: [{call: echo, arguments: {value: good}}]
        shape: {each: result, like: {structuredContent: {value: good}}}";
    let older = ECHO_CASE.replace("steps:", "protocols: [2025-06-18], steps:");
    let folder = Folder::new()
        .with("cases/a.yaml", rule)
        .with("cases/b.yaml", older);
    let run = |options: &str| {
        folder.run(&format!(
            "--no-builtin --cases cases {options} -- @ serve faulty"
        ))
    };
    run("--shard 1/2").exits(0);
    for options in ["", "--shard 2/2"] {
        assert_eq!(
            run(options).exits(1).cases("failed"),
            ["my/rule"],
            "{options}"
        );
    }
}

#[test]
fn a_second_reply_on_a_stream_that_stays_open_is_waited_for() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer_the_list_twice(stream));
        }
    });
    let line = format!("protocol/message-ids --protocol 2025-11-25 --url {url}");
    let output = Folder::new().run(&line).exits(1);
    assert_eq!(output.cases("failed"), ["protocol/message-ids"]);
}

fn answer_the_list_twice(mut stream: std::net::TcpStream) -> std::io::Result<()> {
    let request = read_http_request(&stream);
    let body = request.find('{').map_or("null", |start| &request[start..]);
    let message: serde_json::Value = serde_json::from_str(body).unwrap();
    let result = match message["method"].as_str() {
        _ if message["id"].is_null() => {
            let status = if message.is_null() {
                "405 No"
            } else {
                "202 Accepted"
            };
            return stream.write_all(response(status, "content-length: 0", "").as_bytes());
        }
        Some("initialize") => json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "late", "version": "1"},
        }),
        Some("tools/list") => json!({"tools": []}),
        _ => json!({}),
    };
    let reply = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
    let event = format!("data: {reply}\n\n");
    stream.write_all(response("200 OK", "content-type: text/event-stream", &event).as_bytes())?;
    if message["method"] == "tools/list" {
        std::thread::sleep(std::time::Duration::from_secs(1));
        stream.write_all(event.as_bytes())?;
    }
    Ok(())
}

#[test]
fn a_slow_acknowledgement_is_waited_for_and_taken_for_no_other() {
    let step = "{request: subscriptions/listen, params: {notifications: {}}, silent: true}";
    let folder = Folder::new().with("a.yaml", format!("cases: [{{id: my/a, steps: [{step}]}}]"));
    let slow = "faulty --fault slow-acknowledgements";
    let options = "--protocol 2026-07-28";
    let output = folder.run(&format!(
        "my/a protocol/listen --cases a.yaml {options} -- @ serve {slow}"
    ));
    assert_eq!(output.exits(0).status("protocol/listen"), "passed");

    let server = folder.serve(&format!("{slow} --fault logs-on-subscriptions"));
    let output = folder.run(&format!("protocol/log- {options} --url {}", server.url));
    assert_eq!(output.cases("failed"), ["protocol/log-messages"]);
}
