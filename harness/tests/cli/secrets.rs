//! Secrets appear in nothing that is written.

use crate::support::Folder;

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
