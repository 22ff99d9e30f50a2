//! `init`, mcp-conform.toml, and the server lists of other clients.

use crate::support::{BINARY, ECHO_CASE, Folder, SCRIPTED, plain_tool, tool_with_ref};

#[test]
fn init_calls_nothing_overwrites_nothing_and_a_bare_run_checks_drift() {
    let folder = Folder::new().with(
        "server.yaml",
        format!("faults: [crash-on-call]\ntools:\n{}", plain_tool("a")),
    );
    folder
        .conform(&format!("init {SCRIPTED}"))
        .exits(0)
        .says("Found 1 tool");
    assert_eq!(
        folder.run("").exits(0).status("faulty/no-breaking-drift"),
        "passed"
    );
    let written = folder.read("mcp-conform.toml");
    folder
        .conform("init -- @ serve sound")
        .exits(2)
        .says("nothing was written");
    assert_eq!(folder.read("mcp-conform.toml"), written);

    folder.write(
        "server.yaml",
        format!(
            "tools:\n{}",
            plain_tool("a").replace("type: string", "type: integer")
        ),
    );
    folder.run("").exits(1).says("= for example: ");
    folder.conform("diff mcp-cases/snapshot.json").exits(1);
    folder
        .conform("snapshot -o mcp-cases/snapshot.json")
        .exits(0);
    let starter = folder
        .read("mcp-cases/starter.yaml")
        .replace("  # - ", "  - ")
        .replace("  #   ", "    ");
    folder.write("mcp-cases/starter.yaml", starter);
    assert_eq!(folder.run("").exits(0).status("faulty/a-works"), "passed");
}

#[test]
fn a_config_names_servers_accepts_findings_and_yields_to_flags() {
    let config = format!(
        "profiles = ['spec']
[servers.good]
command = ['{BINARY}', 'serve', 'sound']
cases = ['own.yaml']
[servers.refs]
command = ['{BINARY}', 'serve', 'faulty', '--script', 'server.yaml']
profiles = ['portable']
reports = {{ markdown = 'out/r.md' }}
[[accept]]
case = 'portable/no-ref'
tool = 'a*'
reason = 'on purpose'"
    );
    let folder = Folder::new()
        .with("ci/c.toml", config)
        .with("ci/own.yaml", ECHO_CASE)
        .with("ci/server.yaml", format!("tools:\n{}", tool_with_ref("ab")));
    let run = |options: &str| folder.run(&format!("--config ci/c.toml {options}"));
    run("")
        .exits(2)
        .says("good and refs; pick one with --server");
    run("--server god").exits(2).says("did you mean `good`?");
    let good = run("--server good").exits(0);
    assert!(good.status("my/echo") == "passed" && !good.stdout.contains("portable/"));
    run("--server good --profile portable")
        .exits(0)
        .says("portable/no-ref");
    run("--server refs")
        .exits(0)
        .says("known failure: on purpose");
    assert!(folder.read("ci/out/r.md").contains("on purpose"));
    folder.write("ci/server.yaml", format!("tools:\n{}", tool_with_ref("b")));
    run("--server refs").exits(1);
}

#[test]
fn a_wrong_config_gets_its_line_and_the_nearest_name() {
    for (config, expected) in [
        (
            "profile = ['spec']",
            ":2: unknown key `profile`; did you mean `profiles`?",
        ),
        (
            "profiles = ['portabel']",
            ":2: unknown profile `portabel`; did you mean `portable`?",
        ),
        (
            "[servers.a]\ncomand = ['x']",
            ":3: unknown key `comand`; did you mean `command`?",
        ),
        (
            "[servers.a]\ncommand = 'node s.js'",
            ":3: `command` must be a list of words",
        ),
        ("[[accept]]\ncase = 'portable/no-ref'", "needs a `reason`"),
        (
            "[[accept]]\ncase = 'portable/noref'\nreason = 'x'",
            ":3: unknown case `portable/noref`",
        ),
        ("seed = “1”", "curly quotes"),
    ] {
        Folder::new()
            .with("mcp-conform.toml", format!("\u{FEFF}\r\n{config}"))
            .run("-- never-started")
            .exits(2)
            .says(expected);
    }
}

#[test]
fn an_editors_server_list_is_read_with_its_comments_and_variables() {
    let listed = format!(
        r#"{{
  // Mine.
  "servers": {{
    "shop": {{
      "type": "stdio",
      "command": {BINARY:?}, /* why */
      "args": ["serve", "${{KIND:-faulty}}", "--script", "${{workspaceFolder}}/${{env:SCRIPT}}",],
    }},
    "other": {{ "url": "http://127.0.0.1:1/mcp", "headers": {{ "X-Key": "${{input:api-key}}" }} }},
  }},
}}"#
    );
    let folder = Folder::new().with("p/.vscode/mcp.json", listed).with(
        "p/s.yaml",
        format!("tools:\n{}", plain_tool("from_the_list")),
    );
    let snapshot = |name: &str| {
        folder.finish(
            folder
                .command(&format!("snapshot --mcp-config p/.vscode/mcp.json {name}"))
                .env("SCRIPT", "s.yaml"),
        )
    };
    snapshot("--server shop").exits(0).says("from_the_list");
    snapshot("--server other")
        .exits(2)
        .says("`${env.API_KEY}` has no value");
    snapshot("--server shpo")
        .exits(2)
        .says("did you mean `shop`?");
    snapshot("").exits(2).says("pick one");
}

#[test]
fn the_arguments_of_a_clients_config_get_advice_and_show_no_secret() {
    let config = "[servers.a]\ncommand = ['a']\nargs = ['--api-key', 'dummy-4711-key']";
    let output = Folder::new().with("mcp-conform.toml", config).run("");
    let output = output.exits(2).says("into the list `command`");
    assert!(!output.stderr.contains("4711"), "{}", output.stderr);
}
