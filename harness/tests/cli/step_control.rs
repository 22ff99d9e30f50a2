//! `for`, `until`, `within`, `parallel`, `cancel_after`, `restart`, and `http` at a path.

use crate::support::{Folder, Output};

const BOTH_ERAS: &str = "--protocol 2026-07-28 --protocol 2025-11-25";

/// Runs cases on the faulty server over stdio, with these faults.
fn run_with(faults: &str, cases: &str) -> Output {
    Folder::new()
        .with("cases.yaml", cases)
        .with("server.yaml", format!("faults: [{faults}]"))
        .run("--no-builtin --cases cases.yaml --protocol 2025-11-25 -- @ serve faulty --script server.yaml")
}

const TABLE: &str = r#"
cases:
  - id: my/echo
    title: Echo of ${row.sent}
    for:
      - { sent: "it's a.b", fails: false, text: "it's a.b" }
      - { sent: 7, fails: true, text: value }
      - { sent: "${unique}", fails: false, text: "${unique}" }
      - { sent: axb, fails: false, text: a.b }
    steps:
      - call: echo
        arguments: { value: "${row.sent}" }
        fails: "${row.fails}"
        expect:
          - { at: /content/0/text, matches: "${row.text}" }
          - { at: "$.content[?@.text != '${row.text}!']", length: 1 }
"#;

#[test]
fn each_row_is_a_test_that_can_be_listed_chosen_known_and_saved() {
    let folder = Folder::new().with("cases.yaml", TABLE);
    let run = |flags: &str| folder.run(&format!("--no-builtin {flags} -- @ serve faulty"));
    let all = run("--cases cases.yaml --exact my/echo --save-failures saved").exits(1);
    assert_eq!(
        all.cases("passed"),
        ["my/echo[1]", "my/echo[2]", "my/echo[3]"]
    );
    assert!(all.junit.contains("my/echo[4]"));
    all.says("mcp-conform run 'my/echo[4]' --exact");
    run("--cases saved").exits(1).says(r"does not match /a\.b/");
    run("--cases cases.yaml --list").says("my/echo[2]: test");
    run("--cases cases.yaml --skip 'my/echo[4]'").exits(0);
    run("--cases cases.yaml --baseline known.yaml --update-baseline").exits(0);
    run("--cases cases.yaml --baseline known.yaml").exits(0);

    // The entry for one row hides no other.
    folder.write("cases.yaml", TABLE.replace("text: value", "text: nothing"));
    run("--cases cases.yaml --baseline known.yaml").exits(1);
}

const TOGETHER: &str = r#"
cases:
  - id: my/parallel
    steps:
      - parallel:
          - { call: echo, arguments: { value: a }, capture: { a: /structuredContent/value } }
          - { call: echo, arguments: { value: 1 }, fails: true }
          - call: ask
            arguments: { what: roots }
            answers: { roots: { roots: [{ uri: "file:///mine" }] } }
            expect: { at: /content/0/text, contains: mine }
        within: 600
      - { call: echo, arguments: { value: "${a}" }, expect: { at: /content/0/text, contains: a } }
  - id: my/both-wrong
    steps:
      - parallel:
          - { call: echo, arguments: { value: 1 } }
          - { call: echo, arguments: { value: b }, fails: true }
  - id: my/polls
    steps:
      - { call: put, arguments: { value: x } }
      - { call: get, capture: { so_far: /structuredContent/value } }
      - call: echo
        arguments: { value: "${so_far}x" }
        capture: { so_far: /structuredContent/value }
        until: 600
        expect: { at: /structuredContent/value, length: 4 }
  - id: my/never
    steps:
      - { call: get, until: 0.05, expect: { at: /structuredContent/value, equals: y } }
  - id: my/progress
    steps:
      - call: every_content
      - { wait: notifications/progress, until: 600, expect: { at: /progress, equals: 2 } }
  - id: my/restart
    steps:
      - { call: echo, arguments: { value: kept }, capture: { word: /structuredContent/value } }
      - restart: true
      - { call: echo, arguments: { value: "${word}" }, expect: { lacks: "${$}" } }
  - id: my/slow
    steps:
      - { call: get, within: 0.000001 }
"#;

#[test]
fn steps_repeat_overlap_and_restart_on_every_transport() {
    let folder = Folder::new().with("cases.yaml", TOGETHER);
    let served = folder.serve("faulty");
    let http = format!("--url {}", served.url);
    let sse = format!("--url {}", served.url.replace("/mcp", "/sse"));
    for target in ["-- @ serve faulty", &http, &sse] {
        let output = folder.run(&format!(
            "--no-builtin {BOTH_ERAS} --cases cases.yaml {target}"
        ));
        assert_eq!(
            output.cases("passed"),
            ["my/parallel", "my/polls", "my/progress", "my/restart"],
            "{target}\n{}",
            output.stdout
        );
        assert_eq!(
            output.messages("my/slow"),
            ["the call of `get` took longer than 0.000001 s"]
        );
        output
            .says("cases.yaml:17")
            .says("cases.yaml:18")
            .says("times in 0.05 s");
    }
}

#[test]
fn a_restart_gives_a_new_process_and_the_next_case_gets_the_set_up_again() {
    let cases = "
setup: [{ call: put, arguments: { value: x } }]
cases:
  - id: my/forgets
    steps:
      - restart: true
      - { call: get, expect: { at: /structuredContent/value, equals: x } }
  - id: my/next
    steps: [{ call: get, expect: { at: /structuredContent/value, equals: x } }]";
    let output = run_with("", cases);
    assert_eq!(output.cases("failed"), ["my/forgets"]);
    assert_eq!(output.cases("passed"), ["my/next"]);
}

#[test]
fn a_crash_is_told_once_in_parallel_and_is_not_hidden_by_until_or_restart() {
    let cases = "
cases:
  - { id: my/parallel, steps: [{ parallel: [{ call: get }, { call: get }, { call: get }] }] }
  - { id: my/until, steps: [{ call: get, until: 600 }] }
  - { id: my/cancel, steps: [{ call: get, cancel_after: 600 }] }";
    let output = run_with("crash-on-call", cases);
    for id in ["my/parallel", "my/until", "my/cancel"] {
        let messages = output.messages(id);
        assert!(
            messages.len() == 1 && messages[0].contains("exit status 3"),
            "{messages:?}"
        );
    }
    let cases = "cases: [{ id: my/a, steps: [{ call: get }, { restart: true }] }]";
    assert_eq!(run_with("dies-after-call", cases).status("my/a"), "failed");
}

#[test]
fn a_cancelled_call_needs_no_reply() {
    let cases = "
cases:
  - id: my/a
    steps:
      - { call: get, cancel_after: 0.02 }
      - parallel: [{ call: get, cancel_after: 0.02 }, { request: tools/list }]";
    let folder = Folder::new()
        .with("cases.yaml", cases)
        .with("server.yaml", "faults: [slow-calls]");
    let served = folder.serve("faulty --script server.yaml");
    let http = format!("--url {}", served.url);
    for target in ["-- @ serve faulty --script server.yaml", &http] {
        let flags =
            format!("my/a protocol/message {BOTH_ERAS} --cases cases.yaml --transcript wire.txt");
        let output = folder.run(&format!("{flags} {target}")).exits(0);
        assert_eq!(output.status("my/a"), "passed");
        assert!(folder.read("wire.txt").contains("notifications/cancelled"));
    }
}

#[test]
fn http_steps_reach_other_paths_and_judge_headers() {
    let cases = r#"
cases:
  - id: my/path
    steps: [{ http: GET, path: /nothing-here, status: 404 }]
  - id: my/not-found
    steps: [{ http: GET, path: /nothing-here, expect: { lacks: secret } }]
  - id: my/headers
    steps:
      - request: tools/list
        expect_headers: { Content-Type: { matches: json|stream }, x-powered-by: { exists: false } }
  - id: my/no-header
    steps: [{ request: tools/list, expect_headers: { x-trace: { not: { contains: a } } } }]
  - id: my/elsewhere
    steps: [{ http: GET, path: "${var.path}", status: 404 }]"#;
    let folder = Folder::new().with("cases.yaml", cases);
    let served = folder.serve("faulty");
    // The same server under another name is another origin.
    let elsewhere = served.url.replace("http://127.0.0.1", "//localhost");
    let flags = format!("--no-builtin --cases cases.yaml --var path={elsewhere}");
    let output = folder.run(&format!("{flags} --url {}", served.url));
    assert_eq!(output.cases("passed"), ["my/path", "my/headers"]);
    output
        .says("the header `x-trace` is missing; the response has")
        .says("is no path on the server's origin");
    let on_stdio = folder.run(&format!("{flags} -- @ serve faulty"));
    assert_eq!(on_stdio.cases("errored").len(), 5);
}

#[test]
fn a_round_trip_looks_inside_json_text() {
    let cases = r#"
cases:
  - id: my/json
    roundtrip:
      values: ['a\b', " x "]
      steps: [{ call: echo, arguments: { value: "${payload}" } }]
      at: "$.content[*].text"
      json: /value
  - id: my/misspelt
    roundtrip:
      values: [a]
      steps: [{ call: echo, arguments: { value: "${payload}" } }]
      at: /content/0/text
      json: /valeu"#;
    let sound = run_with("", cases);
    assert_eq!(sound.cases("passed"), ["my/json"]);
    sound.says("`/valeu` in the JSON at `/content/0/text` is missing; that JSON has value");
    assert_eq!(
        run_with("doubled-backslashes", cases).status("my/json"),
        "failed"
    );
}

#[test]
fn a_capture_keeps_or_changes_its_type() {
    let cases = r#"
cases:
  - id: my/a
    steps:
      - call: echo_value
        arguments: { value: [{ id: 18446744073709551617, note: "Made note 17" }] }
        capture:
          id: { at: /content/0/text, json: /value/0/id }
          ids: { at: /content/0/text, json: $..id }
          only: { at: $.structuredContent..id, single: true, type: string }
          note: { at: /structuredContent/value/0/note, matches: '\d+', type: number }
      - call: echo_value
        arguments: { value: ["${id}", "${ids}", "${only}", "${note}"] }
        expect:
          at: /structuredContent/value
          equals: [18446744073709551617, [18446744073709551617], "18446744073709551617", 17]
  - id: my/b
    steps:
      - { call: echo_value, arguments: { value: [1, 2] }, capture: { n: { at: "$..value[*]", single: true } } }"#;
    let output = run_with("", cases);
    assert_eq!(output.cases("passed"), ["my/a"]);
    output.says("has 2 items, and `single` wants one");
}

#[test]
fn a_wait_subscribes_to_its_resource_in_the_way_of_the_revision() {
    let cases = r#"
cases:
  - id: my/expected
    steps:
      - { call: echo, arguments: { value: a }, capture: { id: /structuredContent/value } }
      - call: get
      - { wait: notifications/resources/updated, expect: { at: /uri, equals: "note://${id}" } }
  - id: my/listed
    steps: [{ call: get }, { wait: notifications/resources/updated }]"#;
    let script = "sends: { tools/call: [{ jsonrpc: '2.0', method: notifications/resources/updated, params: { uri: 'note://a' } }] }";
    let written = "
cases:
  - id: my/written
    steps:
      - { request: resources/subscribe, params: { uri: 'note://b' } }
      - call: get
      - wait: notifications/resources/updated";
    let folder = Folder::new()
        .with("cases.yaml", cases)
        .with("written.yaml", written)
        .with("server.yaml", script);
    let sent = |flags: &str| {
        let server = "-- @ serve faulty --script server.yaml";
        folder
            .run(&format!(
                "--no-builtin --transcript wire.txt {flags} {server}"
            ))
            .exits(0);
        folder.read("wire.txt")
    };
    let modern = sent("--cases cases.yaml --cases written.yaml");
    assert!(
        modern.contains(r#""resourceSubscriptions":["note://a"]"#),
        "{modern}"
    );
    assert!(
        modern.contains(r#""resourceSubscriptions":["note://b"]"#),
        "{modern}"
    );
    assert!(modern.contains("resources/list") && !modern.contains("resources/subscribe"));
    let legacy = sent("--cases cases.yaml --protocol 2025-11-25");
    assert!(
        legacy.contains(r#""resources/subscribe","params":{"uri":"note://a"}"#),
        "{legacy}"
    );
    assert!(legacy.contains("resources/unsubscribe"), "{legacy}");
}
