//! `steps` cases, on every transport and revision.

use crate::support::Folder;

const CONVERSATION: &str = r#"
cases:
  - id: my/state
    steps:
      - call: echo_value
        arguments: { value: { n: 18446744073709551617 } }
        capture: { big: /structuredContent/value/n }
      - call: echo_value
        arguments: { value: ["${big}", "${var.word}-${$}{x}"] }
        expect:
          - { at: /structuredContent/value, equals: [18446744073709551617, "hi-${$}{x}"] }
  - id: my/errors
    steps:
      - { request: no/such-method, error: -32601 }
      - { call: echo, arguments: { value: 1 }, fails: true }
  - id: my/answers
    steps:
      - call: ask
        arguments: { what: roots }
        answers: { roots: { roots: [{ uri: "file:///mine" }] } }
        expect: { at: /content/0/text, contains: "file:///mine" }
  - id: my/wrong
    steps:
      - call: echo_value
        arguments: { value: 9007199254740993 }
        expect: { at: /structuredContent/value, equals: 9007199254740992 }
"#;

#[test]
fn steps_work_on_every_transport_and_revision() {
    let folder = Folder::new().with("cases.yaml", CONVERSATION);
    let served = folder.serve("faulty");
    let http = format!("--url {}", served.url);
    let sse = format!("--url {}", served.url.replace("/mcp", "/sse"));
    for (target, revisions) in [("-- @ serve faulty", 5), (&http, 5), (&sse, 4)] {
        let output = folder
            .run(&format!(
                "--no-builtin --cases cases.yaml --var word=hi --protocol all {target}"
            ))
            .exits(1);
        assert_eq!(
            output.cases("passed"),
            ["my/state", "my/errors", "my/answers"],
            "{target}\n{}",
            output.stdout
        );
        assert_eq!(
            output.result("my/wrong")["findings"][0]["protocols"]
                .as_array()
                .unwrap()
                .len(),
            revisions,
            "{target}"
        );
        output
            .says("`/structuredContent/value` is 9007199254740993, expected 9007199254740992")
            .says("cases.yaml:24");
    }
}

#[test]
fn an_assertion_that_cannot_fail_warns_in_set_up_too() {
    let cases = "cases:
      - id: my/a
        setup:
          - call: echo
            arguments: {value: a}
            expect: {at: /structuredContnet/value, exists: false}
        steps: [{request: tools/list}]";
    let folder = Folder::new().with("a.yaml", cases);
    let output = folder.run("--no-builtin --cases a.yaml -- @ serve faulty");
    assert_eq!(output.exits(0).status("my/a"), "warned");
}
