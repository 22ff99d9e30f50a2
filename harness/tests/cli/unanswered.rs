//! What follows a step of the user's that gets no reply, such as a call that it cancels.

use crate::support::{BINARY, Folder, Output};

const CANCEL: &str = "{call: echo, arguments: {value: long}, cancel_after: 0.1}";

/// `filter` is a script for `sed`, for what the sound server reads.
fn run(cases: &str, filter: &str, options: &str) -> Output {
    let server = format!("sed -uf input.sed | '{BINARY}' serve faulty");
    Folder::new()
        .with("a.yaml", format!("cases: [{cases}]"))
        .with("input.sed", filter)
        .with("server.sh", server)
        .run(&format!(
            "{options} --cases a.yaml --timeout 2 -- sh server.sh"
        ))
}

#[test]
fn a_server_that_is_silent_after_a_cancelled_call_is_not_said_to_be_sound() {
    for is_fresh in [false, true] {
        let case = format!("{{id: my/a, fresh: {is_fresh}, steps: [{CANCEL}]}}");
        run(&case, "/tools.call/,$d", "--no-builtin")
            .exits(0)
            .says("the server answered nothing within the timeout");
    }
}

#[test]
fn a_process_that_got_only_a_notification_is_heard_out() {
    let case = "{id: my/a, fresh: true, steps: [{notify: notifications/odd}]}";
    let hang = r"/notifications.odd/,$d";
    let output = run(case, hang, "--no-builtin");
    assert_eq!(output.cases("failed"), ["protocol/connect"]);
}

#[test]
fn a_call_that_is_lost_after_a_cancelled_one_names_that() {
    let call =
        |id: &str| format!("{{id: my/{id}, steps: [{{call: echo, arguments: {{value: {id}}}}}]}}");
    let cases = format!(
        "{{id: my/a, steps: [{CANCEL}]}}, {}, {}",
        call("b"),
        call("c")
    );
    let hint = "the call that my/a cancelled";
    run(&cases, r#"/"value":"\(long\|b\)"/d"#, "--no-builtin").says(hint);
    let later = run(&cases, r#"/"value":"\(long\|c\)"/d"#, "--no-builtin").exits(1);
    assert!(!later.stdout.contains(hint), "{}", later.stdout);
}

#[test]
fn a_hang_that_is_met_at_a_restart_fails_that_case() {
    let case = "{id: my/a, steps: [{call: echo, arguments: {value: a}}, {restart: true}]}";
    for options in [
        "my/a tools/definitions",
        "--no-builtin",
        "--no-builtin --protocol 2025-11-25",
    ] {
        let output = run(case, r#"/"value":"a"/{n;:a;N;s/.*//;ba}"#, options);
        assert_eq!(output.cases("failed"), ["my/a"], "{options}");
    }
}

#[test]
fn a_restart_does_not_hide_a_server_that_a_cancelled_call_holds_up() {
    let case = format!("{{id: my/a, steps: [{CANCEL}, {{restart: true}}]}}");
    run(&case, "/tools.call/,$d", "--no-builtin")
        .exits(0)
        .says("the server answered nothing within the timeout");
}

#[test]
fn a_cancelled_call_that_was_overtaken_does_not_excuse_a_hang_at_the_end() {
    let steps = "{call: echo, arguments: {value: dropped}, cancel_after: 0.1}, {call: echo, arguments: {value: last}}";
    let filter = r#"/"dropped"/d; /"last"/{h;b}; x; /./{x;d}; x"#;
    let output = Folder::new()
        .with("a.yaml", format!("cases: [{{id: my/a, steps: [{steps}]}}]"))
        .with("input.sed", filter)
        .with(
            "server.sh",
            format!("sed -uf input.sed | '{BINARY}' serve faulty"),
        )
        .run("--no-builtin --cases a.yaml --timeout 2 -- sh server.sh");
    assert_eq!(output.cases("failed"), ["protocol/connect"]);
}

#[test]
fn a_silence_that_a_crash_cuts_short_is_no_pass() {
    let cases = "cases:
      - {id: my/silent, steps: [{call: echo, arguments: {value: dropped}, silent: true}]}
      - {id: my/crash, steps: [{call: echo, arguments: {value: last}}]}";
    let filter = "sed -u '/dropped/d; /\"last\"/Q'";
    let output = Folder::new()
        .with("a.yaml", cases)
        .with("server.sh", format!("{filter} | '{BINARY}' serve faulty"))
        .run("--no-builtin --cases a.yaml -- sh server.sh");
    assert_eq!(output.status("my/silent"), "errored");
}

#[test]
fn a_server_that_a_cancelled_call_holds_up_costs_the_next_case_nothing() {
    let cases = "cases:
      - {id: my/a, steps: [{call: echo, arguments: {value: long}, cancel_after: 0.1}]}
      - {id: my/b, steps: [{call: echo, arguments: {value: a}}]}";
    let output = Folder::new()
        .with("a.yaml", cases)
        .with(
            "server.sh",
            format!("sed -u '/\"long\"/,$d' | '{BINARY}' serve faulty"),
        )
        .run("--no-builtin --cases a.yaml --timeout 2 -- sh server.sh");
    assert_eq!(output.cases("passed"), ["my/a", "my/b"]);
    assert_eq!(output.cases("warned"), ["protocol/connect"]);
}

#[test]
fn a_crash_that_is_met_while_the_list_is_fetched_fails_the_case_that_needs_it() {
    let first = "{id: my/a, steps: [{call: echo, arguments: {value: a}}]}";
    for body in [
        "requires: {tools: [echo]}, steps: [{request: prompts/list}]",
        "shape: {each: tool, must: {required: [name]}}",
    ] {
        let cases = format!("{first}, {{id: my/b, {body}}}");
        let output = run(&cases, r#"/"value":"a"/{n;Q}"#, "--no-builtin");
        assert_eq!(output.cases("failed"), ["my/b"], "{body}");
    }
}

#[test]
fn a_crash_that_shutdown_meets_with_no_irregular_input_before_it_fails() {
    let case = "{id: my/a, steps: [{call: echo, arguments: {value: a}}]}";
    // The two pings after the user's last case are still answered.
    let options = "my/a protocol/shutdown --protocol 2026-07-28";
    let output = run(case, r#"/"value":"a"/{n;n;n;Q}"#, options);
    assert_eq!(output.cases("failed"), ["protocol/shutdown"]);
}
