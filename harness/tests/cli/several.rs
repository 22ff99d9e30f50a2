//! One run on several servers.

use crate::support::{BINARY, Folder, Output, plain_tool, tool_with_ref};
use serde_json::{Value, json};

const CASES: &str = "
cases:
  - {id: my/find, requires: {tools: [find]}, steps: [{call: find}]}
  - {id: my/list, steps: [{request: tools/list}]}
";

fn scripted(name: &str) -> String {
    format!(
        "[servers.{name}]\ncommand = ['{BINARY}', 'serve', 'faulty', '--script', '{name}.yaml']\n"
    )
}

/// The server `good` passes, and `bad` fails `portable/no-ref`. `more` follows them in the config.
fn folder(more: &str) -> Folder {
    let servers = scripted("good") + &scripted("bad");
    Folder::new()
        .with("good.yaml", format!("tools:\n{}", plain_tool("find")))
        .with("bad.yaml", format!("tools:\n{}", tool_with_ref("create")))
        .with("cases.yaml", CASES)
        .with(
            "mcp-conform.toml",
            format!("cases = 'cases.yaml'\n{servers}{more}"),
        )
}

fn statuses<'a>(output: &'a Output, id: &str) -> &'a Value {
    let cases = output.report["cases"].as_array().unwrap();
    &cases.iter().find(|case| case["id"] == id).unwrap()["servers"]
}

#[test]
fn each_server_has_a_suite_and_a_column() {
    let folder = folder("");
    let output = folder.run("my/ no-ref --all-servers --call find").exits(1);
    assert_eq!(
        statuses(&output, "my/find"),
        &json!({"good": "passed", "bad": "skipped"})
    );
    assert_eq!(output.report["summary"]["failed"], 1);
    let document = roxmltree::Document::parse(&output.junit).unwrap();
    let suites: Vec<_> = document
        .descendants()
        .filter(|node| node.has_tag_name("testsuite"))
        .map(|suite| {
            (
                suite.attribute("name").unwrap(),
                suite.attribute("failures").unwrap(),
            )
        })
        .collect();
    assert_eq!(
        suites,
        [("mcp-conform: good", "0"), ("mcp-conform: bad", "1")]
    );
    let rerun = "run portable/no-ref --exact --seed 0 --server bad";
    output.says(&format!("mcp-conform {rerun}\n"));
    folder.conform(rerun).exits(1);

    let alone = folder.run("my/ --server good --server good").exits(0);
    assert!(alone.report.get("servers").is_none());
}

#[test]
fn a_server_that_cannot_be_tested_fails_the_run_and_loses_no_other_result() {
    let folder = folder(
        "[servers.gone]\ncommand = ['./no-such-program']\n\
         [servers.unset]\ncommand = ['x', '${env.NO_SUCH_VARIABLE}']",
    );
    let output = folder.run("my/ --server gone --server unset --server good");
    let output = output.exits(1).says("NO_SUCH_VARIABLE");
    assert_eq!(statuses(&output, "my/find"), &json!({"good": "passed"}));
    assert_eq!(
        statuses(&output, "protocol/connect"),
        &json!({"gone": "errored", "unset": "errored"})
    );
    let none = folder.run("--server gone --server unset").exits(2);
    assert_eq!(none.report["summary"]["errored"], 2);
}

#[test]
fn bad_usage_is_what_no_server_has_a_use_for() {
    let folder = folder("cases = ['cases.yaml', 'own.yaml']").with(
        "own.yaml",
        "cases: [{id: own/list, steps: [{request: tools/list}]}]",
    );
    folder.run("own/ --all-servers").exits(0);
    folder.run("my/find --all-servers --call find").exits(0);
    for (options, problem) in [
        ("--all-servers nothing/", "no id matches `nothing/`"),
        (
            "--all-servers my/ --call fnid",
            "--call fnid matches no tool",
        ),
        ("--server good --server dab", "unknown server `dab`"),
        ("--all-servers --no-config", "needs mcp-conform.toml"),
        ("--all-servers roundtrip/escaping", "nothing was tested"),
    ] {
        folder.run(options).exits(2).says(problem);
    }
    folder
        .conform("snapshot --server good --server bad")
        .exits(2);
    assert_eq!(
        folder
            .conform("run --list --all-servers list --no-builtin")
            .stdout,
        "good::my/list: test\nbad::my/list: test\nbad::own/list: test\n"
    );
}

#[test]
fn a_shared_baseline_excuses_a_failure_only_on_its_own_server() {
    let folder = folder("");
    let options = "no-ref --baseline known.yaml";
    let both = format!("{options} --all-servers");
    folder.run(&format!("{both} --update-baseline")).exits(0);
    assert!(folder.read("known.yaml").contains("server: bad"));
    folder.run(&both).exits(0);
    for name in ["good", "bad"] {
        let alone = format!("{options} --server {name} --update-baseline");
        folder.run(&alone).exits(0);
        folder.run(&both).exits(0);
    }
    folder.write("good.yaml", folder.read("bad.yaml"));
    folder.run(&both).exits(1);
}

#[test]
fn an_entry_without_a_server_is_stale_once_none_has_the_failure() {
    let folder = folder("").with("known.yaml", "failures: [{case: portable/no-ref}]");
    let options = "no-ref --baseline known.yaml --all-servers";
    folder.run(options).exits(0);
    folder.write("bad.yaml", folder.read("good.yaml"));
    folder.run(options).exits(1).says("stale baseline entry");
}

#[test]
fn a_crash_on_one_server_does_not_make_a_shared_entry_stale() {
    let folder = folder("")
        .with("known.yaml", "failures: [{case: my/echo}]")
        .with("echo.yaml", crate::support::ECHO_CASE)
        .with("good.yaml", "{}")
        .with("bad.yaml", "faults: [crash-on-call]");
    let output = folder.run("my/echo --cases echo.yaml --baseline known.yaml --all-servers");
    assert!(!output.exits(1).stdout.contains("stale"));
}

#[test]
fn files_hold_every_server_and_none_of_their_secrets() {
    let folder = folder("env = {API_TOKEN = 'wombat-7731-wombat'}\nreports = {json = 'bad.json'}");
    let tool = tool_with_ref("create") + &plain_tool("wombat-7731-wombat");
    folder.write("good.yaml", format!("tools:\n{tool}"));
    let output = folder
        .conform(
            "run no-ref --all-servers --transcript wire.log --save-failures saved --html r.html",
        )
        .exits(1);
    let transcript = folder.read("wire.log");
    assert!(transcript.starts_with("* server good\n") && transcript.contains("\n* server bad\n"));
    for shown in [&output.stdout, &transcript, &folder.read("r.html")] {
        assert!(
            shown.contains("API_TOKEN") && !shown.contains("wombat"),
            "{shown}"
        );
    }
    let own: Value = serde_json::from_str(&folder.read("bad.json")).unwrap();
    assert_eq!(own["server"]["tools"], 1);
    let replay = folder.run("--all-servers --no-builtin --cases saved");
    assert_eq!(replay.exits(1).cases("passed"), [""; 0]);
}

#[test]
fn a_clients_list_gives_the_servers_that_are_not_disabled() {
    let sound = json!({"command": BINARY, "args": ["serve", "sound"]});
    let off = json!({"command": "./no-such-program", "disabled": true});
    let list = json!({"mcpServers": {"a": sound, "off": off, "b": sound}});
    let folder = Folder::new().with("mcp.json", list.to_string());
    let output = folder
        .run("no-ref --mcp-config mcp.json --all-servers")
        .exits(0);
    assert_eq!(
        statuses(&output, "portable/no-ref"),
        &json!({"a": "passed", "b": "passed"})
    );
}

#[test]
fn the_verdict_of_a_server_names_a_revision_that_was_not_tested() {
    let broken = "replies: {server/discover: {error: {code: -32603, message: Oops}}}";
    folder("")
        .with("bad.yaml", broken)
        .run("my/list --all-servers")
        .exits(0)
        .says("1 passed; not tested on 2026-07-28");
}
