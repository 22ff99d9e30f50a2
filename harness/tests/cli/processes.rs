//! The server's process and its children, and the harness's own stdout.

use crate::support::{BINARY, Folder};
use std::fs::File;
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

/// Waits a while, since a signal takes a moment to act.
fn has_ended(id: &str) -> bool {
    for _ in 0..500 {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        if stat.is_empty() || stat.contains(") Z ") {
            return true;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    false
}

#[test]
fn children_that_left_the_group_are_ended_after_a_crash_and_no_other_process() {
    // The first child keeps only the server's environment, and the second only its stderr.
    let server = "\
setsid sh -c 'echo $$ >> first; exec sleep 60' >/dev/null 2>&1 &
env -i setsid sh -c 'echo $$ >> second; exec sleep 60' >/dev/null &
until [ -s first ] && [ -s second ] && [ -e go ]; do sleep 0.01; done
exit 1";
    let folder = Folder::new().with("server.sh", server);
    let mut harness = folder.command("snapshot -- sh server.sh").spawn().unwrap();
    while !folder.path("first").exists() {
        assert!(harness.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut stranger = Command::new("sleep")
        .arg("60")
        .env("MCP_CONFORM_PROCESS", "of-another-run")
        .spawn()
        .unwrap();
    folder.write("go", "");
    assert_eq!(harness.wait().unwrap().code(), Some(2));

    let children = folder.read("first") + &folder.read("second");
    assert!(children.lines().all(has_ended), "{children}");
    assert!(stranger.try_wait().unwrap().is_none());
    stranger.kill().unwrap();
    stranger.wait().unwrap();
}

#[test]
fn the_command_behind_an_address_keeps_its_stdin_open() {
    let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
    let address = free.unwrap();
    let gateway = format!("'{BINARY}' serve sound --http {address} &\ncat >/dev/null\nkill $!");
    Folder::new()
        .with("gateway.sh", gateway)
        .conform(&format!(
            "snapshot --url http://{address}/mcp -- sh gateway.sh"
        ))
        .exits(0);
}

#[test]
fn a_crash_of_a_process_that_jobs_share_says_so_and_costs_no_later_case() {
    let address = crate::support::free_address();
    let call = |id: &str, value: &str| {
        format!("{{id: my/{id}, steps: [{{call: echo, arguments: {{value: \"{value}\"}}}}]}}")
    };
    let output = Folder::new()
        .with(
            "c/a.yaml",
            format!("cases: [{}, {}]", call("crash", "\\0"), call("after", "a")),
        )
        .with("c/b.yaml", format!("cases: [{}]", call("beside", "a")))
        .run(&format!(
            "--no-builtin --cases c --jobs 2 --url http://{address}/mcp \
             -- @ serve faulty --fault dies-on-nul --http {address}"
        ))
        .says("a case of another job may be the cause");
    assert_eq!(output.status("my/crash"), "failed");
    assert_eq!(output.status("my/after"), "passed");
}

#[test]
fn each_job_that_a_crash_cuts_short_gets_the_exit_status() {
    let address = crate::support::free_address();
    let slow_request = "{request: prompts/list}";
    let crash = r#"{call: echo, arguments: {value: "\0"}}"#;
    let folder = Folder::new()
        .with(
            "server.yaml",
            "rules: [{method: prompts/list, delay: 20}, {method: resources/list, delay: 1, \
             result: {resources: []}}]",
        )
        .with(
            "c/a.yaml",
            format!("cases: [{{id: my/a, steps: [{slow_request}]}}]"),
        )
        .with(
            "c/b.yaml",
            format!("cases: [{{id: my/b, steps: [{{request: resources/list}}, {crash}]}}]"),
        );
    folder.run(&format!(
        "--no-builtin --cases c --jobs 2 --baseline known.yaml --update-baseline \
         --url http://{address}/mcp \
         -- @ serve faulty --script server.yaml --fault dies-on-nul --http {address}"
    ));
    let known = folder.read("known.yaml");
    assert_eq!(known.matches("kind: crash").count(), 2, "{known}");
    // The first job has ended its work when the second one loses the server.
    let output = folder
        .with("c/a.yaml", crate::support::ECHO_CASE)
        .run(&format!(
            "my/ unknown-method --cases c --jobs 2 --url http://{address}/mcp \
             -- @ serve faulty --script server.yaml --fault dies-on-nul --http {address}"
        ));
    assert_eq!(output.cases("failed"), ["my/b"]);
}

#[test]
fn jobs_that_share_a_process_get_the_timeout_once_for_each() {
    let folder = Folder::new()
        .with("c/a.yaml", crate::support::ECHO_CASE)
        .with(
            "c/b.yaml",
            "cases: [{id: my/list, steps: [{request: tools/list}]}]",
        );
    let served = folder.serve("faulty --fault hang-on-call");
    let options = "--no-builtin --cases c --jobs 2 --timeout 2";
    folder
        .run(&format!("{options} --url {}", served.url))
        .says("within the timeout of 4 s");
}

#[test]
fn the_last_list_of_a_job_gets_the_timeout_once_for_each_request_that_can_be_open() {
    let two_at_once = "{parallel: [{request: prompts/list}, {request: prompts/list}]}";
    let rules = "rules: [{method: prompts/list, delay: 1}, {method: tools/list, times: 1}, \
                 {method: tools/list, times: 1, delay: 4.2}]";
    let folder = Folder::new()
        .with("server.yaml", rules)
        .with(
            "c/a.yaml",
            format!("cases: [{{id: my/a, steps: [{two_at_once}]}}]"),
        )
        .with("c/b.yaml", crate::support::ECHO_CASE);
    let served = folder.serve("faulty --script server.yaml");
    let options = "my/ tools/definitions --cases c --jobs 2 --timeout 2 --protocol 2026-07-28";
    folder
        .run(&format!("{options} --url {}", served.url))
        .exits(0);
}

#[test]
fn a_crash_shows_the_reason_above_its_stack() {
    let server = "echo 'Error: no widget' >&2; yes '    at f (a.js:1:1)' | head -n 40 >&2; exit 1";
    Folder::new()
        .with("server.sh", server)
        .run("-- sh server.sh")
        .exits(2)
        .says("Error: no widget");
}

#[test]
fn a_full_stdout_is_an_error_of_every_command_and_costs_no_report() {
    let folder = Folder::new()
        .with(
            "tools.json",
            r#"[{"name": "a", "inputSchema": {"type": "object"}}]"#,
        )
        .with("a.yaml", crate::support::ECHO_CASE);
    for line in [
        "run --tools tools.json --markdown r.md",
        "run --tools tools.json --format json",
        "run --tools tools.json --list",
        "diff tools.json tools.json",
        "snapshot --tools tools.json",
        "fix --tools tools.json",
        "lint a.yaml",
        "explain openai",
        "completions bash",
        "schema",
        "--help",
        "serve sound --http 127.0.0.1:0",
        "init --tools tools.json",
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        folder
            .finish(folder.command(line).stdout(full))
            .exits(2)
            .says("cannot write to stdout");
    }
    assert!(folder.path("r.md").exists());
}

#[test]
fn a_server_of_vs_code_starts_in_its_workspace() {
    let list = r#"{"servers": {"a": {"command": "sh", "args": ["server.sh"]}}}"#;
    let folder = Folder::new()
        .with("shop/.vscode/mcp.json", list)
        .with("shop/other.json", list)
        .with("shop/server.sh", format!("exec '{BINARY}' serve sound"));
    folder
        .conform("snapshot --mcp-config shop/.vscode/mcp.json")
        .exits(0);
    folder
        .conform("snapshot --mcp-config shop/.vscode/mcp.json --cwd .")
        .exits(2);
    folder
        .conform("snapshot --mcp-config shop/other.json")
        .exits(2);
}

#[test]
fn only_the_faulty_server_takes_a_script_or_a_fault() {
    for line in [
        "serve sound --fault ignores-ping",
        "serve fixtures --script a.yaml",
    ] {
        Folder::new()
            .conform(line)
            .exits(2)
            .says("use `serve faulty`");
    }
}

#[test]
fn each_revision_of_your_cases_gets_a_process_of_its_own_over_http_too() {
    let steps = "[{call: get, arguments: {key: a}, expect: {at: /structuredContent/value, length: 0}}, \
                 {call: put, arguments: {key: a, value: b}}]";
    let address = crate::support::free_address();
    Folder::new()
        .with("a.yaml", format!("cases: [{{id: my/a, steps: {steps}}}]"))
        .run(&format!(
            "--no-builtin --cases a.yaml --protocol all --url http://{address}/mcp \
             -- @ serve faulty --http {address}"
        ))
        .exits(0);
}

#[test]
fn a_job_runs_its_set_up_again_after_another_has_lost_the_process() {
    let address = crate::support::free_address();
    let holds = |length: usize| {
        format!(
            "call: get, arguments: {{key: a}}, expect: {{at: /structuredContent/value, length: {length}}}"
        )
    };
    // The poll ends once it reaches the new process. It may also meet the crash.
    let stored = format!(
        "setup: [{{call: put, arguments: {{key: a, value: b}}}}]\n\
         cases: [{{id: my/poll, steps: [{{{}, until: 20}}]}}, {{id: my/after, steps: [{{{}}}]}}]",
        holds(0),
        holds(1)
    );
    let crashing = format!(
        r#"cases:
          - {{id: my/wait, steps: [{{{}, until: 20}}, {{request: prompts/list}}]}}
          - {{id: my/crash, steps: [{{call: echo, arguments: {{value: "\0"}}}}]}}
          - {{id: my/next, steps: [{{request: tools/list}}]}}"#,
        holds(1)
    );
    let output = Folder::new()
        .with(
            "server.yaml",
            "rules: [{method: prompts/list, delay: 0.85}]",
        )
        .with("c/a.yaml", crashing)
        .with("c/b.yaml", stored)
        .run(&format!(
            "--no-builtin --cases c --jobs 2 --url http://{address}/mcp \
             -- @ serve faulty --script server.yaml --fault dies-on-nul --http {address}"
        ));
    assert_eq!(output.status("my/after"), "passed", "{}", output.stdout);
}
