//! Assertions that cannot fail, and files that are not read, are never passed over in silence.

use crate::support::{ECHO_CASE, Folder, SCRIPTED};

const SERVER: &str = r#"
tools: [{name: get, inputSchema: {type: object}}, {name: other, inputSchema: {type: object}}]
results:
  get:
    content: [{type: text, text: '{"id": 1}'}]
    structuredContent: {user: {password: p, pin: 1234, note: null, api_key: k}, items: [1]}
  other: {content: []}
"#;

/// Runs one case for each body. The id of each is its position.
fn run_bodies(bodies: &[String]) -> crate::support::Output {
    let mut cases = "cases:\n".to_owned();
    for (position, body) in bodies.iter().enumerate() {
        cases += &format!("  - {{id: '{position}', level: strict, {body}}}\n");
    }
    let folder = Folder::new()
        .with("server.yaml", SERVER)
        .with("c.yaml", cases);
    let line = format!("--no-builtin --cases c.yaml --var empty= {SCRIPTED}");
    folder.run(&line).exits(0)
}

fn expecting(expectation: &str) -> String {
    format!("steps: [{{call: get, expect: {expectation}}}]")
}

#[test]
fn what_held_without_testing_anything_warns_once_with_its_line() {
    let absent = |at: &str| expecting(&format!("{{at: {at}, exists: false}}"));
    let on_text = |assertion: &str| expecting(&format!("{{at: /content/0/text, {assertion}}}"));
    let doubted = [
        (absent("/structuredContnet/user"), "no `structuredContnet`"),
        (absent("/user/pin"), "inside `structuredContent`"),
        (absent("$.user.pin"), "inside `structuredContent`"),
        (
            expecting("{not: {like: {items: [1]}}}"),
            "`items` is inside",
        ),
        (on_text("not: {contains: [id, other]}"), "as compact JSON"),
        (
            absent("'$.structuredContent.items[?@.pin == 1]'"),
            "`pin` in a number",
        ),
        (absent("/structuredContent/user/pasword"), "no `pasword`"),
        (absent("/structuredContent/user/apiKey"), "no `apiKey`"),
        (absent("'$[?@.items.length > 0]'"), "`.length` for a key"),
        (
            expecting("{at: '$.content[*].text', length: {max: 100}}"),
            "not their characters",
        ),
        (
            expecting("{at: /content, not: {contains: {type: text}}}"),
            "whole items",
        ),
        (
            expecting("{at: /structuredContent, lacks: '[1]'}"),
            "an array there",
        ),
        (
            expecting("{schema: {properties: {items: {maxItems: 0}}}}"),
            "one level further in",
        ),
        (
            expecting(
                "{schema: {properties: {content: {type: array}, additionalProperties: false}}}",
            ),
            "among the names",
        ),
        (absent("/result/content"), "`/result` is missing too"),
        (absent("/content/text"), "in an array"),
        (absent("/content/0/text/id"), "in a string"),
        (on_text("schema: {required: [id]}"), "the value is a string"),
        (on_text("contains: '${var.empty}'"), "the empty text"),
        (on_text("matches: '^${var.empty}'"), "in every string"),
        (expecting("{lacks: '1234'}"), "is a number there"),
        (
            expecting("{schema: {minItems: 9}}"),
            "the value is an object",
        ),
        (
            expecting("{schema: {properties: {contnet: false}}}"),
            "no value has `contnet`",
        ),
        (
            "shape: {when: {required: [titel]}, must: false}".to_owned(),
            "leaves out every part",
        ),
        (
            "shape: {each: result, when: {required: [nope]}, must: false}".to_owned(),
            "leaves out every part",
        ),
        (
            "shape: {must: {properties: {name: {maxItems: 1}}}}".to_owned(),
            "the value is a string",
        ),
    ];
    let output = run_bodies(&doubted.clone().map(|(body, _)| body));
    for (position, (body, expected)) in doubted.iter().enumerate() {
        let id = position.to_string();
        let messages = output.messages(&id);
        assert!(
            matches!(messages[..], [one] if one.contains(expected)),
            "{body} gave {messages:?}"
        );
        assert_eq!(output.status(&id), "warned");
        let place = format!("c.yaml:{}", position + 2);
        assert_eq!(output.result(&id)["findings"][0]["place"], place);
    }
}

#[test]
fn assertions_that_could_have_failed_pass() {
    let bodies = [
        expecting("{at: /structuredContent/user/token, exists: false}"),
        expecting("{at: /structuredContent/item, exists: false}"),
        expecting("{at: /content/1, exists: false}"),
        expecting("{at: /structuredContent/user, schema: {properties: {note: {maxLength: 9}}}}"),
        "steps: [{call: other}]".to_owned(),
        "shape: {each: result, when: {required: [structuredContent]}, must: {required: [content]}}"
            .to_owned(),
    ];
    assert_eq!(run_bodies(&bodies).cases("passed").len(), bodies.len());
}

#[test]
fn a_doubt_fails_lint_and_does_not_count_as_a_failing_example() {
    let written = "cases:\n  - id: a\n    check: ping\n    with: {twice: true}\n";
    let shown = "cases:
  - id: a
    steps: [{call: echo, arguments: {value: a}, expect: {at: /nope/a, exists: false}}]
    examples: {fail: {}}
";
    let folder = Folder::new()
        .with("written.yaml", written)
        .with("shown.yaml", shown);
    folder
        .conform("lint written.yaml")
        .exits(1)
        .says("written.yaml:4: the check has no parameter `twice`");
    assert!(mcp_conform::lint(folder.path("written.yaml")).is_err());
    folder
        .conform("lint shown.yaml")
        .exits(1)
        .says("must fail on this example");
    folder
        .run("--no-builtin --deny-warnings --cases shown.yaml -- @ serve faulty")
        .exits(1);
}

#[test]
fn a_case_file_with_a_mistake_is_not_taken_for_other_data() {
    for text in [
        "- {name: a, steps: [{call: echo}]}",
        "- {name: a, stesp: [{call: echo}]}",
        "tools: []\nCases: []",
        "tools: []\ntests: [{id: a, check: ping}]",
        "results: {}\nid: a\nsteps: [{call: echo}]",
    ] {
        let folder = Folder::new()
            .with("c/a.yaml", ECHO_CASE)
            .with("c/b.yaml", text);
        folder.conform("lint c").exits(2).says("b.yaml");
    }
}

#[test]
fn cases_under_another_name_are_named_and_other_files_are_left_alone() {
    let folder = Folder::new()
        .with("c/a.yaml", ECHO_CASE)
        .with("c/a.yaml~", ECHO_CASE)
        .with(
            "c/README.md",
            format!("# Our cases\n\n```yaml\n{ECHO_CASE}\n```\n"),
        )
        .with("c/mcp-conform.toml", "cases = ['.']")
        .with(
            "c/list.json",
            r#"[{"name": "steps", "inputSchema": {}, "check": 1}]"#,
        )
        .with("c/known.yaml", "failures: [{case: a}]")
        .with("c/schema.json", Folder::new().conform("schema").stdout);
    folder
        .conform("run --json c/report.json -- @ serve sound")
        .exits(0);
    folder.conform("lint c").exits(0);
    folder.write("c/b.yaml.txt", ECHO_CASE);
    folder.write("c/.c.yaml", ECHO_CASE);
    folder
        .conform("lint c")
        .exits(1)
        .says("b.yaml.txt")
        .says(".c.yaml");
    let run = "--no-builtin --cases c -- @ serve faulty";
    folder
        .run(run)
        .exits(0)
        .says("b.yaml.txt: this file holds cases");
    folder.run(&format!("--deny-warnings {run}")).exits(2);
}

#[test]
fn an_off_that_switches_nothing_off_warns() {
    let profile = "name: acme
extends: [portable]
rules:
  portable/no-ref: off
  protocol/ping: off
  client/many-tools: off
";
    let folder = Folder::new().with("acme.yaml", profile).with(
        "tools.yaml",
        "tools: [{name: a, inputSchema: {type: object}}]",
    );
    let output = folder
        .run("--profile acme.yaml --tools tools.yaml")
        .exits(0)
        .says("acme.yaml:5: a profile cannot switch `protocol/ping` off")
        .says("acme.yaml:6: `client/many-tools` is off already");
    assert!(!output.stderr.contains("acme.yaml:4"));
}

#[test]
fn a_rule_whose_results_are_in_another_shard_is_skipped_and_not_doubted() {
    let rule = "{id: my/rule, shape: {each: result, when: {required: [structuredContent]}, must: {required: [content]}}}";
    let folder = Folder::new()
        .with("server.yaml", SERVER)
        .with(
            "c/a.yaml",
            format!("cases: [{rule}, {{id: my/a, steps: [{{call: other}}]}}]"),
        )
        .with("c/b.yaml", "cases: [{id: my/b, steps: [{call: get}]}]");
    let line = format!("--no-builtin --cases c --deny-warnings --shard 1/2 {SCRIPTED}");
    assert_eq!(folder.run(&line).exits(0).status("my/rule"), "skipped");
}
