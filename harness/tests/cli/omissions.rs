//! No server, revision, case file or shard of a run is passed over in silence.

use crate::support::{BINARY, ECHO_CASE, Folder};
use serde_json::json;

const FAILING: &str = "cases: [{id: my/a, steps: [{request: tools/list, fails: true}]}]";

#[test]
fn a_server_under_a_second_key_of_a_clients_list_is_tested_too() {
    let server = json!({"command": BINARY, "args": ["serve", "faulty"]});
    let list = json!({"mcpServers": {"a": server}, "servers": {"b": server}});
    let folder = Folder::new().with("list.json", list.to_string());
    let output = folder.conform("run tools/list --mcp-config list.json --all-servers");
    output.exits(0).says("2 servers");
}

#[test]
fn a_server_that_cannot_be_prepared_does_not_keep_its_old_report() {
    let command = format!("command = ['{BINARY}', 'serve', 'faulty']");
    let config = format!(
        "[servers.a]\n{command}\n[servers.b]\n{command}\ncases = ['none']\nreports = {{ junit = 'b.xml' }}"
    );
    let folder = Folder::new()
        .with("mcp-conform.toml", config)
        .with("b.xml", "old");
    folder.conform("run tools/list --all-servers").exits(1);
    assert!(folder.read("b.xml").contains("<error"));
}

#[test]
fn an_entry_of_the_baseline_names_the_one_revision_that_was_tested() {
    let folder = Folder::new().with("a.yaml", FAILING);
    let run = |options: &str| {
        folder.run(&format!(
            "my/ --cases a.yaml --baseline known.yaml {options} -- @ serve faulty"
        ))
    };
    run("--update-baseline").exits(0);
    run("").exits(0);
    run("--protocol 2025-11-25")
        .exits(1)
        .says("does not have 2025-11-25");
}

#[test]
fn junit_names_a_case_file_that_was_not_read() {
    let folder = Folder::new()
        .with("own/a.yaml", FAILING)
        .with("own/b.yaml.txt", FAILING);
    let line = "run --cases own --no-builtin --junit r.xml -- @ serve faulty";
    folder.conform(line).exits(1);
    assert!(
        folder
            .read("r.xml")
            .contains("not tested: the cases in own/b.yaml.txt")
    );
}

#[test]
fn a_shard_that_has_only_a_rule_on_results_is_no_error() {
    let rule = "cases: [{id: my/rule, shape: {each: result, must: {required: [content]}}}]";
    let folder = Folder::new()
        .with("own/a.yaml", rule)
        .with("own/b.yaml", FAILING);
    let line = "--cases own --no-builtin --shard 1/2 -- @ serve faulty";
    folder.run(line).exits(0);
    // With no other shard, nothing would ever be judged.
    let alone = "--cases own/a.yaml --no-builtin --shard 1/1 -- @ serve faulty";
    folder.run(alone).exits(2);
}

#[test]
fn a_case_that_is_skipped_on_one_revision_is_named() {
    let case =
        "cases: [{id: my/a, requires: {capabilities: [tasks]}, steps: [{request: tools/list}]}]";
    let hide = r#"/supportedVersions/!s/"capabilities":{/&"tasks":{},/"#;
    let server = format!("'{BINARY}' serve faulty | sed -uf hide.sed");
    let folder = Folder::new()
        .with("a.yaml", case)
        .with("hide.sed", hide)
        .with("server.sh", server);
    let output = folder
        .run("my/ --cases a.yaml --protocol 2026-07-28 --protocol 2025-11-25 -- sh server.sh");
    output.exits(0).says("1 case, on some revision (my/a)");
}

#[test]
fn a_server_that_is_left_out_of_a_clients_list_is_named() {
    let server = json!({"command": BINARY, "args": ["serve", "faulty"]});
    let other = json!({"command": "none", "disabled": true});
    let projects = json!({"/shop": {"mcpServers": {"c": server}}});
    let list = json!({"mcpServers": {"a": server}, "servers": {"a": other, "b": other}, "projects": projects});
    let folder = Folder::new().with("list.json", list.to_string());
    let output = folder.conform("run tools/list --mcp-config list.json --all-servers");
    output
        .says("two servers have the name `a`")
        .says("`b` is disabled")
        .says("under `projects` are not tested: `c`");
}

#[cfg(unix)]
#[test]
fn a_broken_link_to_a_folder_of_cases_is_named() {
    let folder = Folder::new().with("own/a.yaml", FAILING);
    std::os::unix::fs::symlink("none", folder.path("own/shared")).unwrap();
    let output = folder.run("--cases own --no-builtin -- @ serve faulty");
    output.says("leads nowhere").says("the cases in own/shared");
}

#[test]
fn the_warning_of_a_rule_shows_in_the_shard_that_made_the_call() {
    let rule =
        "cases: [{id: my/rule, level: warning, shape: {each: result, must: {required: [none]}}}]";
    let folder = Folder::new()
        .with("own/a.yaml", rule)
        .with("own/b.yaml", ECHO_CASE);
    let output = folder.run("--cases own --no-builtin --shard 2/2 -- @ serve faulty");
    assert_eq!(output.exits(0).status("my/rule"), "warned");
}

#[test]
fn a_server_with_no_case_does_not_reach_the_least_coverage() {
    let command = format!("command = ['{BINARY}', 'serve', 'faulty']");
    let config = format!("[servers.a]\n{command}\ncases = ['a.yaml']\n[servers.b]\n{command}");
    let folder = Folder::new()
        .with("mcp-conform.toml", config)
        .with("a.yaml", ECHO_CASE);
    folder.conform("run --all-servers --no-builtin").exits(0);
    folder
        .conform("run --all-servers --no-builtin --min-coverage 5")
        .exits(1);
}
