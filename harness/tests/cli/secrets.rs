//! Secrets appear in nothing that is written.

use crate::support::{ECHO_CASE, Folder, SCRIPTED};
use serde_json::json;

const EVERY_FILE: &str = "--html out/r.html --markdown out/r.md --transcript out/wire.log \
    --save-failures out/saved --baseline out/known.yaml";

fn all_written(folder: &std::path::Path) -> String {
    let read = |path: std::path::PathBuf| {
        if path.is_dir() {
            all_written(&path)
        } else {
            std::fs::read_to_string(path).unwrap()
        }
    };
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| read(entry.unwrap().path()))
        .collect()
}

#[test]
fn secrets_from_every_source_are_hidden_even_when_the_server_echoes_them() {
    let cases = r#"cases:
  - id: leaks
    steps:
      - { call: login, capture: { session: { at: /structuredContent/id, secret: true } } }
      - call: echo
        arguments:
          value: "${session} ${env.MY_API_KEY} ${env.DB_PASSWORD} ${var.token} hush-hush-header"
        expect: { at: /structuredContent/value, equals: other }"#;
    let script = "token: hush-hush-header
tools:
  - {name: login, inputSchema: {type: object}}
  - {name: echo, inputSchema: {type: object}}
results: {login: {content: [], structuredContent: {id: 'hush\"hush-capture'}}}";
    let folder = Folder::new()
        .with("a.yaml", cases)
        .with("server.yaml", script)
        .with("out/known.yaml", "");
    let served = folder.serve("faulty --script server.yaml");
    let options = format!(
        "--cases a.yaml {EVERY_FILE} --env DB_PASSWORD=hush-hush-env --var token=hush-hush-var \
         --header 'Authorization: Bearer hush-hush-header' --url '{}?api_key=hush-hush-url'",
        served.url
    );
    let output = folder
        .finish(
            folder
                .run_command(&options)
                .env("MY_API_KEY", "hush-hush-inherited"),
        )
        .exits(1);
    let written = all_written(&folder.path("out")) + &output.stdout + &output.stderr;
    assert!(
        !written.contains("hush"),
        "{:?}",
        written
            .lines()
            .filter(|line| line.contains("hush"))
            .collect::<Vec<_>>()
    );
    assert!(
        folder
            .read("out/wire.log")
            .contains("${var.session} ${env.MY_API_KEY} ${env.DB_PASSWORD} ${var.token}")
    );
    output.says("--header 'Authorization: Bearer ${env.AUTHORIZATION}'");
}

#[cfg(unix)]
#[test]
fn a_secret_flag_is_hidden_in_stderr_the_rerun_command_and_the_config() {
    let folder = Folder::new().with("dies.sh", "echo \"bad $2\" >&2").with(
        "works.sh",
        format!("exec {} serve sound", crate::support::BINARY),
    );
    let output = folder
        .run("-- sh dies.sh --access-token hush-hush-flag")
        .exits(2)
        .says("bad ${env.ACCESS_TOKEN}");
    assert!(!(all_written(&folder.path("out")) + &output.stderr).contains("hush"));
    folder
        .conform("init -- sh works.sh --api-key=hush-hush-flag")
        .exits(0)
        .says("Set API_KEY");
    assert!(
        folder
            .read("mcp-conform.toml")
            .contains("--api-key=${env.API_KEY}")
    );
}

#[test]
fn a_secret_that_is_a_keyword_changes_no_schema_and_a_bad_config_shows_none() {
    let folder = Folder::new().with(
        "c.toml",
        "[servers.a]\nheader = { Authorization = 'Bearer hush-hush-config' }",
    );
    let snapshot = |value: &str| {
        folder
            .finish(
                folder
                    .command("snapshot -- @ serve sound")
                    .env("DB_PASSWORD", value),
            )
            .exits(0)
            .stdout
    };
    assert_eq!(snapshot("required"), snapshot(""));
    assert!(
        !folder
            .run("--config c.toml")
            .exits(2)
            .says("c.toml:2")
            .stderr
            .contains("hush")
    );
}

/// A secret that a pointer, a table's cell, a slug and folded white space each write differently.
const AWKWARD: &str = "hush/0001|Hush~0002\n  hush<0003";

fn assert_nothing_leaks(folder: &Folder, line: &str) {
    let output = folder.finish(folder.command(line).env("API_TOKEN", AWKWARD));
    let written = all_written(&folder.path("out")) + &output.stdout + &output.stderr;
    let written = written.to_lowercase();
    let leaks: Vec<&str> = written
        .lines()
        .filter(|line| line.contains("hush"))
        .collect();
    assert!(leaks.is_empty(), "{line}: {leaks:?}");
    assert!(written.contains("api_token"), "{line}: {written}");
}

#[test]
fn a_secret_is_hidden_in_every_command_however_the_harness_reshapes_it() {
    let long = "x".repeat(150) + AWKWARD;
    let parameters = json!({AWKWARD: {"type": "array", "default": long, "nullable": true}});
    let schema = json!({"type": "object", "properties": parameters});
    let tools = json!([
        {"name": AWKWARD, "inputSchema": schema},
        {"name": "echo", "description": long, "inputSchema": schema},
    ]);
    let failure = json!({"isError": true, "content": [{"type": "text", "text": AWKWARD}]});
    let script = json!({"tools": tools, "results": {"echo": failure}});
    let list = json!({"version": 1, "server": {"name": AWKWARD}, "tools": tools});
    let before = json!([{"name": "echo", "inputSchema": {"type": "object"}}]);
    let folder = Folder::new()
        .with("server.yaml", script.to_string())
        .with("tools.json", list.to_string())
        .with("before.json", before.to_string())
        .with("a.yaml", ECHO_CASE)
        .with("out/known.yaml", "");
    for line in [
        format!("run --profile all --cases a.yaml {EVERY_FILE} --json out/r.json {SCRIPTED}"),
        "diff before.json tools.json --markdown out/r.md --junit out/r.xml".to_owned(),
        "fix --tools tools.json".to_owned(),
        "init --tools tools.json".to_owned(),
        format!("run --seed '{AWKWARD}'"),
    ] {
        assert_nothing_leaks(&folder, &line);
    }
    let from_init = all_written(&folder.path("mcp-cases")) + &folder.read("mcp-conform.toml");
    assert!(!from_init.to_lowercase().contains("hush"), "{from_init}");

    let line = format!("diff --no-config --fail-on any out/s.json {SCRIPTED}");
    assert_nothing_leaks(
        &folder,
        &format!("snapshot --no-config -o out/s.json {SCRIPTED}"),
    );
    folder
        .finish(folder.command(&line).env("API_TOKEN", AWKWARD))
        .exits(0);
}

#[cfg(unix)]
#[test]
fn a_secret_is_not_cut_where_the_kept_stderr_begins() {
    // 64 KiB are kept, which is all of the empty lines and the last 16 bytes of the secret.
    let server = "printf %s \"$API_TOKEN\" >&2; yes '' | head -n 65510 >&2; echo api_token >&2";
    let folder = Folder::new()
        .with("server.sh", server)
        .with("out/empty", "");
    assert_nothing_leaks(&folder, "snapshot -- sh server.sh");
}

#[test]
fn a_secret_variable_comes_from_the_environment_in_a_printed_command() {
    let case = "cases: [{id: a, steps: [{call: echo, arguments: {value: '${var.api_key}'}, \
                expect: {at: /structuredContent/value, equals: other-0001}}]}]";
    let folder = Folder::new().with("a.yaml", case);
    let line = |value: &str| {
        format!("--no-builtin --cases a.yaml --var 'api_key={value}' -- @ serve faulty")
    };
    folder
        .run(&line("given-0001"))
        .exits(1)
        .says("--var 'api_key=${env.API_KEY}'");
    let mut pasted = folder.run_command(&line("${env.API_KEY}"));
    folder.finish(pasted.env("API_KEY", "other-0001")).exits(0);
}

#[test]
fn an_address_in_the_place_of_a_file_loses_its_password() {
    let output = Folder::new().conform("diff http://me:given-0002@127.0.0.1/mcp b.json");
    output.exits(2).says("me:${env.PASSWORD}@");
}
