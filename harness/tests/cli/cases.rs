//! Selection, exit codes, and what surrounds a case's body.

use crate::support::{ECHO_CASE, Folder, SCRIPTED, plain_tool, tool_with_ref};

const OWN: &str = "--no-builtin --cases cases";

#[test]
fn the_demo_needs_nothing_and_writes_junit() {
    let folder = Folder::new();
    folder
        .conform("demo")
        .exits(0)
        .says("error[portable/no-ref]")
        .says("backslashes doubled")
        .says("specification: passed");
    assert_eq!(
        folder.read("reports/demo.xml").matches("<failure").count(),
        4
    );
}

#[test]
fn nothing_to_test_is_exit_2() {
    let folder = Folder::new()
        .with("cases/a.yaml", ECHO_CASE)
        .with("tools.json", "[]")
        .with("empty/notes.txt", "");
    folder
        .run("protocl/stdout -- @ serve sound")
        .exits(2)
        .says("no case is selected");
    folder
        .run("--tag nope -- @ serve sound")
        .exits(2)
        .says("unknown tag `nope`");
    folder
        .run(&format!("{OWN} --tools tools.json"))
        .exits(2)
        .says("every selected case was skipped");
    folder
        .run("--cases empty -- @ serve sound")
        .exits(2)
        .says("holds no case file");
    folder.run("").exits(2).says("no server is named");
    folder
        .run("--html cases/a.yaml/x.html -- never-started")
        .exits(2)
        .says("cannot write");
    folder
        .run("--cases cases --html cases/a.yaml -- never-started")
        .exits(2)
        .says("named twice");
    folder
        .run("--html out/junit.xml -- never-started")
        .exits(2)
        .says("named twice");
    let missing = folder
        .run("-- no-such-server")
        .exits(2)
        .says("cannot start `no-such-server`: command not found");
    assert_eq!(
        (
            missing.results().len(),
            missing.junit.matches("<error").count()
        ),
        (1, 1)
    );
}

#[test]
fn shapes_judge_real_subschemas_and_a_missing_tool_fails() {
    let cases = "cases:
  - {id: like, shape: {tool: 'a*', each: input, like: {properties: {user: {type: string}}}}}
  - {id: unlike, shape: {each: input, like: {properties: {user: {type: string}}}}}
  - {id: subschemas, shape: {each: input-subschema, must: {not: {required: [$ref]}}}}
  - {id: no-tool, shape: {tool: zed, like: {}}}
  - {id: no-result, shape: {tool: zed, each: result, like: {}}}
  - {id: no-output, shape: {tool: a, each: output, like: {}}}
  - {id: list-object, shape: {each: list, like: {tools: [{name: b}]}}}
  - {id: list-array, shape: {each: list, must: {maxItems: 1}}}
  - {id: typo-that-fails, steps: [{call: aa, fails: true}]}
  - {id: required, requires: {tools: [zed]}, steps: [{call: zed}]}
  - {id: no-env, requires: {env: [NOT_SET_ANYWHERE]}, steps: [{call: '${env.NOT_SET_ANYWHERE}'}]}
  - {id: no-var, steps: [{call: a, arguments: {user: '${var.who}'}}]}
  - {id: mild, level: warning, shape: {like: {title: x}}}";
    let folder = Folder::new().with("cases/a.yaml", cases).with(
        "server.yaml",
        format!("tools:\n{}{}", plain_tool("a"), tool_with_ref("b")),
    );
    let output = folder.run(&format!("{OWN} {SCRIPTED}")).exits(1);
    assert_eq!(output.cases("passed"), ["like", "list-object"]);
    assert_eq!(
        output.cases("failed"),
        [
            "unlike",
            "subschemas",
            "no-tool",
            "no-result",
            "no-output",
            "list-array",
            "typo-that-fails"
        ]
    );
    assert_eq!(
        (output.cases("skipped"), output.cases("errored")),
        (vec!["required", "no-env"], vec!["no-var"])
    );
    assert_eq!(
        output.result("subschemas")["findings"][0]["pointer"],
        "/inputSchema/properties/user"
    );
    folder
        .run(&format!("{OWN} mild {SCRIPTED}"))
        .exits(0)
        .says("warning[mild]");
    folder
        .run(&format!("{OWN} mild --deny-warnings {SCRIPTED}"))
        .exits(1);
}

#[test]
fn clean_up_always_runs_sees_captures_and_reports_its_own_failure() {
    let cases = "
setup: [{call: put, arguments: {key: k, value: file}}]
cases:
  - id: fails-midway
    steps:
      - call: echo
        arguments: {value: made}
        capture: {made: /structuredContent/value}
        expect: {at: /x, exists: true}
    cleanup: [{request: nope}, {call: put, arguments: {key: k, value: '${made}'}}]
  - id: fresh
    fresh: true
    steps: [{call: get, arguments: {key: k}, expect: {at: /structuredContent/value, equals: file}}]
  - id: shares-the-process
    steps: [{call: get, arguments: {key: k}, expect: {at: /structuredContent/value, equals: made}}]
  - {id: bad-set-up, setup: [{request: nope}], steps: [{call: echo, arguments: {value: a}}]}";
    let output = Folder::new()
        .with("cases/a.yaml", cases)
        .run(&format!("{OWN} -- @ serve faulty"))
        .exits(1);
    assert_eq!(
        output.cases("passed"),
        ["fresh", "shares-the-process"],
        "{}",
        output.stdout
    );
    assert!(
        output.messages("fails-midway")[1].starts_with("clean-up failed: `nope` should succeed")
    );
    assert_eq!(output.status("bad-set-up"), "errored");
}

#[test]
fn shards_and_jobs_give_the_same_results_in_the_same_order() {
    let folder = Folder::new();
    for number in 0..5 {
        let case = format!(
            "cases: [{{id: c{number}, steps: [{{call: echo, arguments: {{value: '{}'}}, \
             expect: {{at: /structuredContent/value, equals: '0'}}}}]}}]",
            number % 2
        );
        folder.write(&format!("cases/{number}.yaml"), case);
    }
    let outcomes = |options: &str| -> Vec<String> {
        let output = folder.run(&format!("{OWN} {options} -- @ serve faulty"));
        output
            .results()
            .iter()
            .map(|result| format!("{} {}", result["id"], result["findings"]))
            .collect()
    };
    let whole = outcomes("");
    assert_eq!((whole.len(), &outcomes("--jobs 3")), (5, &whole));
    let mut shared = [outcomes("--shard 1/2"), outcomes("--shard 2/2")].concat();
    shared.sort();
    assert_eq!(shared, whole);
    assert!(
        folder
            .run(&format!("{OWN} --shard 7/7 -- never-started"))
            .exits(0)
            .results()
            .is_empty()
    );
    assert_eq!(
        folder
            .conform(&format!("run {OWN} --list --skip c1 --format terse"))
            .exits(0)
            .stdout,
        "c0: test\nc2: test\nc3: test\nc4: test\n"
    );
}

#[test]
fn a_faulty_result_is_found_in_whichever_shard_makes_the_call() {
    let script = "tools:
  - {name: echo, inputSchema: {type: object}, outputSchema: {type: object, required: [gone]}}";
    let folder = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with("server.yaml", script);
    let shards = (1..=3).map(|share| {
        folder.run(&format!(
            "my/ structured-content-valid protocol/ping --cases a.yaml --shard {share}/3 {SCRIPTED}"
        ))
    });
    let outcomes: Vec<_> = shards
        .map(|output| {
            (
                output.code,
                output.results().len(),
                output.cases("failed").join(""),
            )
        })
        .collect();
    assert_eq!(outcomes[0], (Some(0), 1, String::new()));
    assert_eq!(
        outcomes[2],
        (Some(1), 2, "tools/structured-content-valid".to_owned())
    );
}

#[test]
fn files_are_read_as_people_save_them() {
    let utf16: Vec<u8> = format!("\u{FEFF}\r\n{}", ECHO_CASE.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let folder = Folder::new()
        .with("mes cas é/ÉCHO.YAML", utf16)
        .with("mes cas é/snapshot.json", r#"{"tools": []}"#);
    assert_eq!(
        folder
            .run("--no-builtin --cases 'mes cas é' -- @ serve sound")
            .exits(0)
            .cases("passed"),
        ["my/echo"]
    );
    folder.write("mes cas é/b.yml", "cases:\n  - id: b\n    stesp: []\n");
    folder
        .run("--cases 'mes cas é' -- never-started")
        .exits(2)
        .says("b.yml:3: unknown key `stesp`; did you mean `steps`?");
}

#[test]
fn lint_runs_the_examples() {
    let case = |fail: &str| {
        format!(
            "cases:
  - id: a
    shape: {{like: {{name: a}}}}
    examples:
      pass: {{tools: [{{name: a}}]}}
      fail: {{tools: [{{name: {fail}}}]}}
"
        )
    };
    Folder::new()
        .with("a.yaml", case("b"))
        .conform("lint a.yaml")
        .exits(0)
        .says("2 of 2 examples");
    Folder::new()
        .with("a.yaml", case("a"))
        .conform("lint a.yaml")
        .exits(1)
        .says("a.yaml:6: a must fail on this example, but it passed");
}

#[test]
fn completions_and_the_schema_are_printed() {
    Folder::new()
        .conform("completions bash")
        .exits(0)
        .says("--update-baseline");
    Folder::new()
        .conform("schema")
        .exits(0)
        .says("mcp-conform case file");
}

#[test]
fn a_malformed_result_is_neither_a_success_nor_a_failure() {
    let cases =
        "cases: [{id: a, steps: [{call: echo}]}, {id: b, steps: [{call: echo, fails: true}]}]";
    for result in ["null", "5", "{content: [], isError: 'true'}"] {
        let folder = Folder::new().with("cases/a.yaml", cases).with(
            "server.yaml",
            format!("replies: {{tools/call: {{result: {result}}}}}"),
        );
        assert_eq!(
            folder
                .run(&format!("{OWN} {SCRIPTED}"))
                .exits(1)
                .cases("failed"),
            ["a", "b"],
            "{result}"
        );
    }
}
