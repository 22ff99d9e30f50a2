//! Faults that a probe brings on and another case reports, and the levels of a probe's findings.

use crate::support::{Folder, Output};
use serde_json::json;

pub fn over_stdio(fault: &str) -> Output {
    Folder::new().run(&format!("--profile spec -- @ serve faulty --fault {fault}"))
}

#[test]
fn a_listed_task_is_judged_without_a_call() {
    for (time, status) in [("2025-11-25T10:00:00Z", "passed"), ("yesterday", "failed")] {
        let task = json!({
            "taskId": "t", "status": "working", "ttl": 1, "createdAt": time, "lastUpdatedAt": time
        });
        let script = json!({
            "protocols": ["2025-11-25"],
            "capabilities": {"tasks": {"list": {}}},
            "replies": {"tasks/list": {"result": {"tasks": [task]}}}
        });
        let output = Folder::new().with("script.json", script.to_string()).run(
            "protocol/task-list protocol/message-shapes -- @ serve faulty --script script.json",
        );
        assert_eq!(output.status("protocol/message-shapes"), status, "{time}");
    }
}

#[test]
fn empty_contents_only_warn_under_a_template_that_may_be_a_search() {
    let script = r#"{"replies": {"resources/templates/list": {"result": {
        "resultType": "complete", "ttlMs": 0, "cacheScope": "public",
        "resourceTemplates": [{"uriTemplate": "faulty://notes/search/{words}", "name": "search"}]
    }}, "resources/list": {"result": {"resources": []}}}}"#;
    let output = Folder::new().with("script.json", script).run(
        "protocol/unknown-resource -- @ serve faulty --script script.json --fault empty-for-unknown-note",
    );
    assert_eq!(output.status("protocol/unknown-resource"), "warned");
}

#[test]
fn a_bare_status_for_an_unknown_method_warns_if_it_is_an_older_revisions_refusal() {
    for (fault, revision, status) in [
        ("unknown-method-is-400", "2025-11-25", "warned"),
        ("unknown-method-is-400", "2026-07-28", "failed"),
        ("unknown-method-is-500", "2025-11-25", "failed"),
    ] {
        let folder = Folder::new();
        let server = folder.serve(&format!("faulty --fault {fault}"));
        let output = folder.run(&format!(
            "protocol/unknown-method --protocol {revision} --url {}",
            server.url
        ));
        assert_eq!(output.status("protocol/unknown-method"), status, "{fault}");
    }
}

#[test]
fn an_error_beside_the_status_that_refuses_a_notification_is_no_reply() {
    // In 2026-07-28 this fault sends its error with status 404, and before with status 200.
    for (revision, fails) in [("2026-07-28", false), ("2025-11-25", true)] {
        let folder = Folder::new();
        let server = folder.serve("faulty --fault replies-to-notifications");
        let output = folder.run(&format!(
            "--profile spec --protocol {revision} --url {}",
            server.url
        ));
        let status = output.status("protocol/no-reply-to-notification");
        assert_eq!(status == "failed", fails, "{revision}: {status}");
    }
}

#[test]
fn a_gap_fails_only_where_a_must_is_shown_to_be_broken() {
    for (fault, case, revision, status) in [
        ("null-origin", "http-origin", "2026-07-28", "failed"),
        (
            "null-origin-on-own-host",
            "http-origin",
            "2026-07-28",
            "warned",
        ),
        (
            "any-origin-on-preflight",
            "http-origin",
            "2026-07-28",
            "warned",
        ),
        (
            "fails-on-unknown-note",
            "unknown-resource",
            "2026-07-28",
            "failed",
        ),
        (
            "fails-on-unknown-note",
            "unknown-resource",
            "2025-11-25",
            "warned",
        ),
    ] {
        let folder = Folder::new();
        let server = folder.serve(&format!("faulty --fault {fault}"));
        let id = format!("protocol/{case}");
        let output = folder.run(&format!("{id} --protocol {revision} --url {}", server.url));
        assert_eq!(output.status(&id), status, "{fault} on {revision}");
    }
}

#[test]
fn the_result_of_a_listed_task_is_judged_and_the_task_is_not_cancelled() {
    let time = "2025-11-25T10:00:00Z";
    let task = json!({
        "taskId": "t", "status": "completed", "ttl": 1, "createdAt": time, "lastUpdatedAt": time
    });
    for (related, status) in [("t", "passed"), ("other", "failed")] {
        let meta = json!({"io.modelcontextprotocol/related-task": {"taskId": related}});
        let script = json!({
            "protocols": ["2025-11-25"],
            "capabilities": {"tasks": {"list": {}, "cancel": {}}},
            "replies": {
                "tasks/list": {"result": {"tasks": [task]}},
                "tasks/result": {"result": {"content": [], "_meta": meta}}
            }
        });
        let folder = Folder::new().with("script.json", script.to_string());
        let output = folder.run(
            "task-list task-states ended-task --transcript wire.log \
             -- @ serve faulty --script script.json",
        );
        assert_eq!(output.status("protocol/task-states"), status);
        assert_eq!(output.status("protocol/ended-task"), "skipped");
        assert!(!folder.read("wire.log").contains("tasks/cancel"));
    }
}

#[test]
fn silence_fails_a_case_in_which_a_refusal_only_warns() {
    let id = "protocol/resource-subscription";
    let script = "{faults: [ignores-unsubscribe], capabilities: {resources: {subscribe: true}}}";
    let output = Folder::new().with("server.yaml", script).run(&format!(
        "{id} --timeout 3 -- @ serve faulty --script server.yaml"
    ));
    assert_eq!(output.status(id), "failed");
}

#[test]
fn a_reply_to_a_known_notification_is_brought_on() {
    let output = Folder::new()
        .run("--profile spec --protocol 2025-11-25 -- @ serve faulty --fault replies-to-progress");
    assert_eq!(
        output.cases("failed"),
        ["protocol/no-reply-to-notification"]
    );
}

#[test]
fn the_method_of_a_request_is_sent_without_an_id() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let output = Folder::new().run(&format!(
            "--profile spec --protocol {revision} -- @ serve faulty --fault replies-without-id"
        ));
        assert_eq!(
            output.cases("failed"),
            ["protocol/no-reply-to-notification"]
        );
    }
}

#[test]
fn a_get_stream_that_was_not_seen_is_no_silent_pass() {
    let run = |options: &str| {
        let folder = Folder::new();
        let server = folder.serve(&format!("faulty {options}"));
        folder.run(&format!(
            "protocol/http-get protocol/ping --protocol 2025-11-25 --url {}",
            server.url
        ))
    };
    let denied = run("--fault get-is-denied").says("HTTP GET got HTTP 403");
    assert_eq!(denied.cases("errored"), ["protocol/http-get"]);
    let gap = "protocol/http-get (GET got no response";
    run("--fault get-hangs").exits(0).says(gap);
    assert!(!run("").exits(0).stdout.contains(gap));
}

#[test]
fn an_id_is_longer_than_a_uuid() {
    let line = "protocol/request-ids protocol/message-ids --timeout 3 -- @ serve faulty";
    let output = Folder::new().run(&format!("{line} --fault cuts-long-ids"));
    assert_eq!(output.status("protocol/message-ids"), "failed");
}

#[test]
fn the_refusal_of_a_version_or_header_carries_the_id() {
    let folder = Folder::new();
    for (fault, status) in [
        ("version-error-lacks-id", "warned"),
        ("version-error-has-own-id", "failed"),
    ] {
        let served = folder.serve(&format!("faulty --fault {fault}"));
        let cases = "protocol/unsupported-version protocol/message-ids";
        let output = folder.run(&format!(
            "{cases} --protocol 2026-07-28 --url {}",
            served.url
        ));
        assert_eq!(output.status("protocol/message-ids"), status);
    }
}

#[test]
fn generated_calls_do_not_hide_a_list_that_a_read_changes() {
    let line =
        "protocol/stable-lists roundtrip/ --call echo --protocol 2026-07-28 -- @ serve faulty";
    let output = Folder::new().run(&format!("{line} --fault read-adds-resource"));
    assert_eq!(output.status("protocol/stable-lists"), "failed");
}

#[test]
fn an_earlier_change_that_does_not_come_again_is_named() {
    let folder = Folder::new();
    let served = folder.serve("faulty --fault read-adds-resource");
    let line = "protocol/stable-lists roundtrip/ --call echo --protocol 2026-07-28";
    let output = folder.run(&format!("{line} --url {}", served.url));
    output.exits(0).says("why a list of resources or prompts");
}

#[test]
fn a_template_is_read_with_a_suggested_value_or_named_as_not_tested() {
    let run = |values: &str| {
        let suggests =
            format!("method: completion/complete, result: {{completion: {{values: {values}}}}}");
        let contents = "{contents: [{uri: 'faulty://notes/7', blob: '!'}]}";
        let reads = format!(
            "method: resources/read, params: {{uri: 'faulty://notes/7'}}, result: {contents}"
        );
        let cases = "protocol/unknown-resource protocol/binary-content --protocol 2025-11-25";
        Folder::new()
            .with(
                "server.yaml",
                format!("rules: [{{{suggests}}}, {{{reads}}}]"),
            )
            .run(&format!("{cases} -- @ serve faulty --script server.yaml"))
    };
    assert_eq!(run("['7']").status("protocol/binary-content"), "failed");
    run("[]").exits(0).says("1 of 1 resource template");
}

#[test]
fn each_handshake_may_start_the_ids_of_the_server_anew() {
    let script = "sends: {notifications/initialized: [{jsonrpc: '2.0', id: 1, method: ping}]}";
    let cases = "protocol/version-negotiation protocol/message-ids --protocol 2025-11-25";
    let output = Folder::new()
        .with("server.yaml", script)
        .run(&format!("{cases} -- @ serve faulty --script server.yaml"));
    assert_eq!(output.status("protocol/message-ids"), "passed");
}

#[cfg(unix)]
#[test]
fn a_process_gets_as_long_to_exit_without_the_case_on_shutdown() {
    let late = r#"{"jsonrpc":"2.0","id":2,"result":{}}"#;
    let script = format!("\"$1\" serve faulty; sleep 1; echo '{late}'");
    let output = Folder::new()
        .with("late.sh", script)
        .run("protocol/ping protocol/message-ids --protocol 2025-11-25 -- sh late.sh @");
    assert_eq!(output.status("protocol/message-ids"), "failed");
}

#[test]
fn a_completion_is_tried_on_later_prompts_and_arguments_and_with_no_match() {
    let prompt = |name| format!("{{name: {name}, arguments: [{{name: a}}, {{name: b}}]}}");
    let list = format!(
        "result: {{prompts: [{}, {}]}}",
        prompt("one"),
        prompt("two")
    );
    let completes = |params, values| {
        let result = format!("{{completion: {{values: {values}}}}}");
        format!("{{method: completion/complete, params: {params}, result: {result}}}")
    };
    for params in [
        "{ref: {name: two}}",
        "{argument: {name: b}}",
        "{argument: {value: mcp-conform-no-such-name}}",
    ] {
        let (wrong, right) = (completes(params, "null"), completes("{}", "[]"));
        let script = format!("rules: [{{method: prompts/list, {list}}}, {wrong}, {right}]");
        let cases = "protocol/completion protocol/message-shapes --protocol 2025-11-25";
        let output = Folder::new()
            .with("server.yaml", script)
            .run(&format!("{cases} -- @ serve faulty --script server.yaml"));
        assert_eq!(output.status("protocol/message-shapes"), "failed");
    }
}

#[test]
fn only_a_server_of_an_early_revision_may_do_without_the_version_header() {
    for (revisions, status) in [("2025-11-25", "failed"), ("2025-03-26", "passed")] {
        let script = format!("protocols: [2026-07-28, {revisions}]");
        let folder = Folder::new().with("server.yaml", script);
        let served = folder.serve("faulty --script server.yaml --fault needs-no-version-header");
        let output = folder.run(&format!(
            "protocol/http-request-headers --url {}",
            served.url
        ));
        assert_eq!(output.status("protocol/http-request-headers"), status);
    }
}

#[test]
fn a_prompt_is_fetched_with_its_optional_arguments() {
    let list =
        "{method: prompts/list, result: {prompts: [{name: hello, arguments: [{name: tone}]}]}}";
    let wrong = "{method: prompts/get, params: {arguments: {tone: example.invalid}}, result: {messages: 1}}";
    let cases = "protocol/prompts protocol/message-shapes --protocol 2025-11-25";
    let output = Folder::new()
        .with("server.yaml", format!("rules: [{list}, {wrong}]"))
        .run(&format!("{cases} -- @ serve faulty --script server.yaml"));
    assert_eq!(output.status("protocol/message-shapes"), "failed");
}

#[test]
fn a_listed_name_is_fetched_in_each_form_that_a_client_may_use() {
    for (method, params, words) in [
        (
            "resources/read",
            "{_meta: {progressToken: null}}",
            "with no progress token",
        ),
        (
            "prompts/get",
            "{_meta: {progressToken: mcp-conform-prompts/get}}",
            "with a string",
        ),
        ("prompts/get", "{arguments: null}", "with no `arguments`"),
    ] {
        let rule =
            format!("{{method: {method}, params: {params}, error: {{code: 1, message: a}}}}");
        Folder::new()
            .with("server.yaml", format!("rules: [{rule}]"))
            .run("protocol/resources protocol/prompts -- @ serve faulty --script server.yaml")
            .says(words);
    }
}

#[test]
fn a_listed_prompt_is_followed_to_its_last_round_over_http() {
    let script = "rules: [
        {method: prompts/get, params: {requestState: a}, result: {messages: 1}},
        {method: prompts/get, result: {resultType: input_required, requestState: a}}]";
    let folder = Folder::new().with("server.yaml", script);
    let served = folder.serve("faulty --script server.yaml");
    let cases = "protocol/prompts protocol/message-shapes --protocol 2026-07-28";
    let output = folder.run(&format!("{cases} --url {}", served.url));
    assert_eq!(output.status("protocol/message-shapes"), "failed");
}

#[test]
fn the_lists_are_compared_after_the_read_of_a_suggestion() {
    let suggests = "{method: completion/complete, result: {completion: {values: ['7']}}}";
    let script = format!("rules: [{suggests}]");
    let folder = Folder::new().with("server.yaml", script);
    folder.run("protocol/stable-lists --transcript log -- @ serve faulty --script server.yaml");
    let log = folder.read("log");
    let (_, after_read) = log.split_once("faulty://notes/7").unwrap();
    assert!(after_read.contains("resources/list"), "{log}");
}

#[cfg(unix)]
#[test]
fn a_new_process_that_never_gives_its_list_is_no_pass() {
    let script = "[ -e started ] && fault='--fault list-fails'; : > started; exec \"$1\" serve faulty $fault";
    let case = "protocol/first-request";
    let output = Folder::new().with("twice.sh", script).run(&format!(
        "{case} protocol/discovery --protocol 2026-07-28 -- sh twice.sh @"
    ));
    assert_eq!(output.status(case), "skipped");
    output.says("protocol/first-request (on a new process");
}

#[test]
fn a_first_read_that_is_refused_later_too_is_named_as_not_tested() {
    let refusal = "rules: [{method: resources/read, error: {code: -32603, message: Down}}]";
    for (script, is_named) in [(refusal, true), ("rules: []", false)] {
        let output = Folder::new().with("server.yaml", script).run(
            "protocol/resources first-request --protocol 2026-07-28 \
             -- @ serve faulty --script server.yaml",
        );
        let words = "which it refuses later too";
        assert_eq!(output.stdout.contains(words), is_named, "{}", output.stdout);
    }
}

#[test]
fn what_follows_an_accepted_handshake_is_named_as_not_tested() {
    let accepts = "rules: [{method: server/discover, result: {resultType: complete, ttlMs: 0, \
                   cacheScope: public, supportedVersions: [2026-07-28], capabilities: {}}}]";
    for (script, is_named) in [(accepts, true), ("protocols: [2026-07-28]", false)] {
        let output = Folder::new().with("server.yaml", script).run(
            "protocol/discovery protocol/initialize-refusal --protocol 2026-07-28 \
             -- @ serve faulty --script server.yaml",
        );
        let words = "once it had accepted `initialize`";
        assert_eq!(output.stdout.contains(words), is_named, "{}", output.stdout);
    }
}

#[test]
fn a_refused_version_may_not_be_listed_as_supported() {
    let output = over_stdio("supports-what-it-refuses");
    assert_eq!(output.cases("failed"), ["protocol/error-codes"]);
    output.says("holds the version that it refuses");
}

#[test]
fn a_counter_offer_with_no_handshake_warns() {
    let info = "serverInfo: {name: a, version: '1'}, capabilities: {}";
    let result = format!("{{protocolVersion: '2026-07-28', {info}}}");
    let rule = format!(
        "{{method: initialize, params: {{protocolVersion: '2099-01-01'}}, result: {result}}}"
    );
    Folder::new()
        .with("server.yaml", format!("rules: [{rule}]"))
        .run("version-negotiation --protocol 2025-11-25 -- @ serve faulty --script server.yaml")
        .exits(0)
        .says("which has no handshake");
}
