//! A server's text becomes neither a command of GitHub Actions nor a template.

use crate::support::{Folder, Output};
use serde_json::{Value, json};

const COMMANDS: &str = "::error::boom ##[error]boom";

fn on_github(folder: &Folder, line: &str) -> Output {
    folder.finish(folder.command(line).env("GITHUB_ACTIONS", "true"))
}

fn tool(name: &str, parameter: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"x": parameter}, "required": ["x"]});
    json!({"name": name, "description": "d", "inputSchema": schema})
}

fn folder_with_commands() -> Folder {
    let tools = json!([tool(COMMANDS, json!({"$ref": format!("#/{COMMANDS}")}))]);
    Folder::new()
        .with("tools.json", tools.to_string())
        .with("none.json", "[]")
        .with("dies.sh", format!("echo '{COMMANDS}' >&2"))
}

#[test]
fn no_command_prints_what_the_runner_would_obey() {
    let folder = folder_with_commands();
    for line in [
        "diff tools.json none.json",
        "diff tools.json none.json --color always",
        "diff tools.json none.json --json -",
        "snapshot --tools tools.json",
        "fix --tools tools.json",
        "run --tools tools.json --format json",
        "run --tools tools.json --json -",
        "run --tools tools.json --junit -",
        "run --tools tools.json --html -",
        "run --tools tools.json --markdown -",
        #[cfg(unix)]
        "snapshot --tools tools.json -o /dev/stdout",
        #[cfg(unix)]
        "init -- sh dies.sh",
    ] {
        let output = on_github(&folder, line).says("boom");
        for printed in output.stdout.lines().chain(output.stderr.lines()) {
            let is_command = printed.trim_start().starts_with("::") || printed.contains("##[");
            assert!(!is_command, "{line}: {printed}");
        }
    }
}

#[test]
fn a_printed_snapshot_or_report_keeps_its_meaning() {
    let folder = folder_with_commands();
    let snapshot = on_github(&folder, "snapshot --tools tools.json").stdout;
    let snapshot: Value = serde_json::from_str(&snapshot).unwrap();
    assert_eq!(snapshot["tools"][0]["name"], COMMANDS);
    let junit = on_github(&folder, "run --tools tools.json --junit -").stdout;
    roxmltree::Document::parse(&junit).unwrap();
    folder.conform("diff tools.json none.json").says(COMMANDS);
}

#[test]
fn every_failed_case_is_named_in_the_ten_annotations_that_are_shown() {
    let tools: Vec<Value> = (0..12)
        .map(|number| {
            tool(
                &format!("t{number}"),
                json!({"type": format!("bad{number}")}),
            )
        })
        .collect();
    let mut cases = String::from("cases:\n");
    for number in 0..12 {
        cases += &format!("  - {{id: my/c{number}x, shape: {{tool: t0, like: {{name: b}}}}}}\n");
    }
    let folder = Folder::new()
        .with("tools.json", json!(tools).to_string())
        .with("a.yaml", cases);
    let output = on_github(
        &folder,
        "run --tools tools.json --cases a.yaml --json out/report.json",
    );
    let errors = output
        .stdout
        .lines()
        .filter(|line| line.starts_with("::error"));
    let shown: String = errors.take(10).collect();
    assert!(output.cases("failed").len() > 12, "{}", output.stderr);
    for id in output.cases("failed") {
        assert!(shown.contains(id), "{id}");
    }
}

#[test]
fn init_writes_no_text_of_a_server_as_a_template() {
    let template = "${env.NOT_SET}";
    let mut odd_keys = tool("keys", json!({"const": format!("{template}\n- id: x")}));
    odd_keys["inputSchema"]["properties"][template] = json!({"type": "string"});
    let tools = json!([odd_keys, tool(template, json!({"type": "string"}))]);
    let list = json!({"version": 1, "server": {"name": template}, "tools": tools});
    let folder = Folder::new().with("tools.json", list.to_string());
    folder.conform("init --tools tools.json").exits(0);
    for file in ["mcp-conform.toml", "mcp-cases/starter.yaml"] {
        assert!(!folder.read(file).contains(template), "{file}");
    }
    let output = folder.run("--no-builtin").exits(0);
    assert_eq!(output.cases("passed").len(), 2);
}
