//! `snapshot` steps and `--update-snapshots`.

use crate::support::{BINARY, Folder, Output};
use serde_json::json;

const CASES: &str = r#"
cases:
  - id: my/a
    steps:
      - call: echo_value
        arguments: { value: { word: "${var.word}", time: "${var.time}", name: "${unique}" } }
        snapshot:
          name: shop/basket
          ignore: [/structuredContent/value/time, { at: /content/0/text, json: $..time }]
  - id: my/b
    for: [x, y]
    steps: [{ call: echo, arguments: { value: "${row}" }, snapshot: "echo-${row}" }]
"#;

fn run(folder: &Folder, flags: &str) -> Output {
    folder.run(&format!(
        "--no-builtin --var word=milk --var time=1 {flags} -- @ serve faulty"
    ))
}

#[test]
fn a_snapshot_is_written_only_on_request_and_then_holds_the_reply() {
    let folder = Folder::new().with("cases/a.yaml", CASES);
    let missing = run(&folder, "--cases cases")
        .exits(1)
        .says("basket.json is missing");
    assert_eq!(missing.cases("failed").len(), 3);
    assert!(!folder.path("cases/snapshots").exists());

    run(&folder, "--cases cases --update-snapshots")
        .exits(0)
        .says("echo-y.json");
    run(&folder, "--cases cases --update-snapshots").says("no snapshot was written");
    run(&folder, "--cases cases --var time=2 --deny-warnings").exits(0);
    run(
        &folder,
        "--cases cases --var word=tea --save-failures saved",
    )
    .exits(1)
    .says(r#"-       "word": "milk","#)
    .says(r#"+       "word": "tea","#);
    run(&folder, "--cases saved")
        .exits(1)
        .says("differs from its snapshot");

    folder.write("cases/snapshots/echo-x.json", "<<<<<<< HEAD");
    assert_eq!(run(&folder, "--cases cases").cases("errored"), ["my/b[1]"]);
    run(&folder, "--cases cases --update-snapshots").exits(0);
    run(&folder, "--cases cases").exits(0);
}

#[test]
fn an_unused_snapshot_is_named_whatever_this_run_selects() {
    let other = "cases: [{ id: my/c, steps: [{ call: get, snapshot: other }] }]";
    let folder = Folder::new().with("a.yaml", CASES).with("b.yaml", other);
    run(&folder, "--cases a.yaml --cases b.yaml --update-snapshots").exits(0);
    run(&folder, "--cases a.yaml my/a --deny-warnings").exits(0);
    folder.write("snapshots/old.json", "{}");
    let named = "old.json: no step names this snapshot";
    run(&folder, "--cases a.yaml").exits(0).says(named);
    folder.conform("lint a.yaml").exits(1).says(named);
}

#[test]
fn no_secret_is_written_even_one_that_a_later_step_names() {
    let cases = r#"
cases:
  - id: my/a
    steps:
      - call: echo_value
        arguments: { value: { id: "${env.API_TOKEN}", pin: 48151623, "${env.API_TOKEN}": 1 } }
        snapshot: a
      - call: echo_value
        arguments: { value: 48151623 }
        capture: { pin: { at: /structuredContent/value, secret: true } }"#;
    let folder = Folder::new().with("a.yaml", cases);
    let flags = "--cases a.yaml --protocol 2025-11-25 --env API_TOKEN=numbat-0815-dummy";
    run(&folder, &format!("{flags} --update-snapshots")).exits(0);
    let written = folder.read("snapshots/a.json");
    assert!(written.contains("${env.API_TOKEN}"), "{written}");
    assert!(
        !written.contains("numbat") && !written.contains("48151623"),
        "{written}"
    );
}

#[test]
fn an_update_keeps_no_reply_that_is_wrong_unsteady_or_outside_the_folder() {
    let cases = r#"
cases:
  - id: my/wrong
    steps: [{ call: get, expect: { at: /gone, exists: true }, snapshot: wrong }]
  - id: my/unsteady
    for: [x, y]
    steps: [{ call: echo, arguments: { value: "${row}" }, snapshot: same }]
  - id: my/outside
    steps: [{ call: get, snapshot: "${var.word}" }]"#;
    let folder = Folder::new().with("a.yaml", cases);
    let output = run(
        &folder,
        "--cases a.yaml --var word=../out --update-snapshots",
    );
    assert_eq!(output.cases("failed"), ["my/wrong", "my/unsteady[2]"]);
    assert_eq!(output.cases("errored"), ["my/outside"]);
    assert!(!folder.path("snapshots/wrong.json").exists() && !folder.path("out.json").exists());
}

#[test]
fn several_servers_are_held_to_one_snapshot() {
    let server =
        |fault: &str| json!({ "command": BINARY, "args": ["serve", "faulty", "--script", fault] });
    let servers = json!({ "mcpServers": { "one": server("one.yaml"), "two": server("two.yaml") } });
    let cases =
        r"cases: [{ id: my/a, steps: [{ call: echo, arguments: { value: 'a\b' }, snapshot: a }] }]";
    let folder = Folder::new()
        .with("servers.json", servers.to_string())
        .with("one.yaml", "faults: []")
        .with("two.yaml", "faults: [doubled-backslashes]")
        .with("a.yaml", cases);
    folder
        .conform("run --no-builtin --cases a.yaml --mcp-config servers.json --all-servers --update-snapshots")
        .exits(1)
        .says("differs from what this run has already put in")
        .says("wrote snapshots");
}
