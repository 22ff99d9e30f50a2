//! The whole `spec` profile on the built-in servers.

use crate::support::{Folder, Output};

const NONE: [&str; 0] = [];

#[track_caller]
fn is_clean(output: Output, revisions: usize) {
    let output = output.exits(0);
    assert_eq!(output.cases("warned"), NONE);
    assert_eq!(
        output.report["server"]["protocols"]
            .as_array()
            .unwrap()
            .len(),
        revisions
    );
}

#[test]
fn both_servers_are_clean_on_every_revision_and_transport() {
    let folder = Folder::new();
    for server in ["sound", "faulty"] {
        is_clean(
            folder.run(&format!(
                "--profile spec --protocol all -- @ serve {server}"
            )),
            5,
        );
        let served = folder.serve(server);
        is_clean(
            folder.run(&format!(
                "--profile spec --protocol all --url {}",
                served.url
            )),
            5,
        );
    }
    let served = folder.serve("faulty");
    is_clean(
        folder.run(&format!(
            "--profile spec --protocol all --url {}",
            served.url.replace("/mcp", "/sse")
        )),
        4,
    );
}

#[test]
fn a_server_without_a_handshake_is_clean_and_may_refuse_get_with_a_body() {
    let folder = Folder::new().with("new.yaml", "protocols: [2026-07-28]");
    is_clean(
        folder.run("--profile spec -- @ serve faulty --script new.yaml"),
        1,
    );
    let served = folder.serve("faulty --script new.yaml");
    let output = folder.run(&format!("--profile spec --url {}", served.url));
    assert_eq!(output.status("protocol/http-old-traffic"), "passed");
    is_clean(output, 1);
}

/// A fault that tripped other cases too would send its reader the wrong way.
#[test]
fn a_fault_fails_only_its_own_case() {
    let folder = Folder::new();
    for (fault, case) in [
        ("banner-on-stdout", "protocol/only-messages"),
        ("cursor-never-advances", "protocol/pagination"),
        ("unknown-tool-succeeds", "tools/unknown-tool"),
        (
            "replies-to-notifications",
            "protocol/no-reply-to-notification",
        ),
        ("no-jsonrpc-member", "protocol/envelopes"),
        ("id-as-string", "protocol/message-ids"),
        ("duplicate-replies", "protocol/message-ids"),
        ("no-result-type", "protocol/result-type"),
        ("no-cache-hints", "protocol/cache-hints"),
        ("ignores-ping", "protocol/ping"),
        ("unknown-method-succeeds", "protocol/unknown-method"),
        ("ignores-unknown-methods", "protocol/unknown-method"),
        ("list-fails", "tools/list"),
    ] {
        let output = folder
            .run(&format!(
                "--profile spec --timeout 3 -- @ serve faulty --fault {fault}"
            ))
            .exits(1);
        assert_eq!(output.cases("failed"), [case], "{fault}");
    }
}

#[test]
fn an_undeclared_log_message_fails_on_both_transports() {
    let log =
        r#"{ jsonrpc: "2.0", method: notifications/message, params: { level: info, data: a } }"#;
    let script = format!(
        "protocols: [2025-11-25]\ncapabilities: {{ tools: {{}} }}\nsends: {{ tools/list: [{log}] }}"
    );
    let folder = Folder::new().with("logs.yaml", script);
    let served = folder.serve("faulty --script logs.yaml");
    for target in [
        "-- @ serve faulty --script logs.yaml".to_owned(),
        format!("--url {}", served.url),
    ] {
        assert_eq!(
            folder
                .run(&format!("--profile spec {target}"))
                .cases("failed"),
            ["protocol/declared-capabilities"]
        );
    }
}

#[test]
fn a_broken_should_only_warns() {
    let output = Folder::new()
        .run("--profile spec -- @ serve faulty --fault unknown-tool-is-error")
        .exits(0);
    assert_eq!(output.cases("warned"), ["tools/unknown-tool"]);
}

#[test]
fn what_is_not_declared_is_not_judged() {
    let folder = Folder::new().with("bare.yaml", "capabilities: { tools: {} }");
    let output = folder
        .run("--profile spec -- @ serve faulty --script bare.yaml")
        .exits(0);
    assert_eq!(output.cases("warned"), NONE);
    for case in [
        "protocol/resources",
        "protocol/prompts",
        "protocol/completion",
        "protocol/listen",
    ] {
        assert_eq!(output.status(case), "skipped");
    }
}

#[test]
fn no_listed_tool_is_called() {
    is_clean(
        Folder::new().run("--profile spec --protocol all -- @ serve faulty --fault crash-on-call"),
        5,
    );
}

#[test]
fn a_server_that_dies_on_discovery_is_spared_more_of_the_same() {
    let output = Folder::new()
        .run("--profile spec -- @ serve faulty --fault dies-on-discover")
        .exits(0);
    assert_eq!(output.cases("warned"), ["protocol/unknown-method"]);
    assert_eq!(output.status("protocol/malformed-input"), "skipped");
    assert_eq!(output.status("protocol/resources"), "passed");
}

#[test]
fn a_list_that_follows_the_clock_is_not_blamed_on_reads() {
    let output = Folder::new()
        .run("protocol/stable-lists -- @ serve faulty --fault resources-follow-clock")
        .says("whether requests change a list that also changes by itself");
    assert_eq!(output.status("protocol/stable-lists"), "skipped");
}

#[test]
fn a_list_that_follows_the_clock_does_not_excuse_another() {
    let faults = "--fault resources-follow-clock --fault prompt-adds-tool";
    Folder::new()
        .run(&format!("protocol/stable-lists -- @ serve faulty {faults}"))
        .exits(1)
        .says("`tools/list` gave other items");
}

#[test]
fn a_prompt_with_an_argument_is_fetched_and_a_read_may_report_progress() {
    let folder = Folder::new();
    folder
        .run("protocol/prompts protocol/resources --transcript log -- @ serve faulty")
        .exits(0);
    let log = folder.read("log");
    assert!(log.contains("Say hello to example.invalid."), "{log}");
    let mut reads = log.lines().filter(|line| line.contains("resources/read"));
    assert!(reads.any(|line| line.contains("progressToken")), "{log}");
}

#[test]
fn the_result_of_a_failed_task_is_judged_too() {
    let script = r#"{
        "protocols": ["2025-11-25"],
        "capabilities": {"tasks": {"list": {}}},
        "replies": {
            "tasks/list": {"result": {"tasks": [{
                "taskId": "a", "status": "failed", "ttl": null,
                "createdAt": "2025-11-25T10:00:00Z", "lastUpdatedAt": "2025-11-25T12:00:00Z"
            }]}},
            "tasks/result": {"result": {"content": [], "isError": true}}
        }
    }"#;
    let output = Folder::new()
        .with("server.json", script)
        .run("protocol/task-list protocol/task-states -- @ serve faulty --script server.json")
        .exits(1);
    assert_eq!(output.cases("failed"), ["protocol/task-states"]);
}
