//! Round trips, written and generated.

use crate::support::{Folder, Output};
use serde_json::{Value, json};

const ECHO: &str = "steps: [{ call: echo, arguments: { value: '${payload}' } }]";

fn with_case(body: &str) -> Folder {
    Folder::new().with("case.yaml", format!("cases:\n  - id: it\n    {body}\n"))
}

fn written(folder: &Folder, server: &str) -> Output {
    folder.run(&format!(
        "--no-builtin --cases case.yaml -- @ serve faulty {server}"
    ))
}

fn generated(folder: &Folder, line: &str) -> Output {
    folder.run(&format!("roundtrip/ tools/forbidden {line}"))
}

fn scripted(script: &Value) -> Folder {
    Folder::new().with("script.json", script.to_string())
}

fn findings(output: &Output) -> Vec<&Value> {
    output
        .results()
        .iter()
        .filter_map(|result| result["findings"].as_array())
        .flatten()
        .collect()
}

fn kinds(output: &Output) -> Vec<&str> {
    findings(output)
        .iter()
        .map(|finding| finding["kind"].as_str().unwrap_or_default())
        .collect()
}

#[test]
fn each_fault_is_named_and_only_corruption_fails() {
    let table = [
        ("encodes-twice", "encoded-twice", 1),
        ("doubled-backslashes", "backslashes-doubled", 1),
        ("corrupts-text-only", "backslashes-doubled", 1),
        ("halved-backslashes", "backslashes-halved", 1),
        ("interprets-escapes", "escapes-interpreted", 1),
        ("wrong-code-page", "wrong-code-page", 1),
        ("replaces-characters", "characters-replaced", 1),
        ("cuts-at-nul", "cut-at-nul", 1),
        ("dies-on-nul", "crash", 1),
        ("truncates", "truncated", 0),
        ("trims", "trimmed", 0),
        ("changes-line-ends", "line-ends-changed", 0),
        ("normalises", "normalised", 0),
        ("upper-cases", "case-changed", 0),
        ("html-escapes", "html-escaped", 0),
        ("percent-encodes", "percent-encoded", 0),
        ("drops-controls", "characters-dropped", 0),
        ("expands-tabs", "altered", 0),
        ("parses-strings", "parsed-as-json", 0),
        ("fences-structure", "fenced", 0),
        ("refuses-nul", "refused", 0),
        ("rounds-numbers", "number-rounded number-overflowed", 0),
        ("stringifies-null", "type-changed", 0),
        ("drops-proto-key", "key-dropped", 0),
        ("omits-empty", "missing", 0),
        ("adds-text", "", 0),
        ("fences-text", "", 0),
    ];
    for (fault, named, code) in table {
        let output = generated(
            &Folder::new(),
            &format!("--call echo_value -- @ serve faulty --fault {fault}"),
        );
        assert_eq!(kinds(&output).join(" "), named, "{fault}");
        output.exits(code);
    }
}

#[test]
fn a_written_case_fails_on_any_difference_and_shows_it_plainly() {
    let folder = with_case(&format!(
        "roundtrip: {{ payloads: [backslashes, whitespace], {ECHO} }}"
    ));
    written(&folder, "").exits(0);
    written(&folder, "--fault doubled-backslashes")
        .exits(1)
        .says(r#"sent: "\""#)
        .says(r#"received: "\\""#);
    assert_eq!(
        kinds(&written(&folder, "--fault trims").exits(1)),
        ["trimmed"]
    );
    let exact = with_case(&format!(
        "roundtrip: {{ values: [a], at: /structuredContent/value, {ECHO} }}"
    ));
    assert_eq!(
        kinds(&written(&exact, "--fault adds-text").exits(1)),
        ["text-added"]
    );
}

#[test]
fn a_written_case_sees_what_is_added_outside_the_markers() {
    let folder = with_case(&format!("roundtrip: {{ payloads: [backslashes], {ECHO} }}"));
    let table = [
        ("adds-byte-order-mark", "byte-order-mark-added"),
        ("repeats-text", "repeated"),
    ];
    for (fault, kind) in table {
        let output = written(&folder, &format!("--fault {fault}")).exits(1);
        assert_eq!(kinds(&output), [kind]);
    }
    let twice = ECHO.replace("${payload}", "${payload}${payload}");
    written(
        &with_case(&format!(
            "roundtrip: {{ payloads: [backslashes], {twice} }}"
        )),
        "",
    )
    .exits(0);
}

#[test]
fn every_set_survives_a_flawless_server() {
    let sets = "[backslashes, quotes, whitespace, control, unicode, \
        json, numbers, structures, large, surrogates, signs, editing, lookalikes]";
    for at in ["", "at: /structuredContent/value,", "at: /content/0/text,"] {
        let steps = ECHO.replace("echo", "echo_value");
        written(
            &with_case(&format!("roundtrip: {{ payloads: {sets}, {at} {steps} }}")),
            "",
        )
        .exits(0);
    }
}

#[test]
fn a_payload_that_never_comes_back_fails() {
    let put = "{ call: put, arguments: { value: '${payload}' } }";
    written(
        &with_case(&format!(
            "roundtrip: {{ values: [a], steps: [{put}, {{ call: get }}] }}"
        )),
        "",
    )
    .exits(0);
    assert_eq!(
        kinds(
            &written(
                &with_case(&format!("roundtrip: {{ values: [a], steps: [{put}] }}")),
                ""
            )
            .exits(1)
        ),
        ["missing"]
    );
    let quoted = with_case(
        "roundtrip: { values: [a], \
         steps: [{ call: echo, arguments: { value: \"${payload}\\0\" }, fails: true }] }",
    );
    assert_eq!(
        kinds(&written(&quoted, "--fault refuses-nul").exits(1)),
        ["missing"]
    );
}

#[test]
fn a_written_case_can_use_captures_in_at_and_reports_its_steps() {
    let steps =
        "steps: [{ call: echo_value, arguments: { value: { '${unique}': '${payload}' } } }]";
    let folder = with_case(&format!(
        "roundtrip: {{ payloads: backslashes, \
         at: '/structuredContent/value/${{unique}}', {steps} }}"
    ));
    written(&folder, "").exits(0);
    assert_eq!(
        kinds(&written(&folder, "--fault halved-backslashes").exits(1)),
        ["backslashes-halved"]
    );

    let misspelt = with_case(&format!(
        "roundtrip: {{ payloads: unicode, {} }}",
        ECHO.replace("echo", "ecko")
    ));
    assert_eq!(kinds(&written(&misspelt, "").exits(1)), ["missing-tool"]);
    written(
        &with_case(&format!("roundtrip: {{ payloads: unicod, {ECHO} }}")),
        "",
    )
    .exits(2)
    .says("did you mean `unicode`");
    let untidy = with_case(&format!(
        "cleanup: [{{ call: put }}]\n    roundtrip: {{ payloads: unicode, {ECHO} }}"
    ));
    assert_eq!(
        written(&untidy, "")
            .exits(1)
            .says("clean-up failed")
            .messages("it")
            .len(),
        1
    );
}

#[test]
fn a_payload_that_stops_the_server_is_one_finding_and_the_rest_still_run() {
    let case = with_case(&format!(
        "roundtrip: {{ payloads: [control, whitespace], {ECHO} }}"
    ));
    assert_eq!(
        kinds(
            &written(&case, "--fault dies-on-nul --fault trims")
                .exits(1)
                .says("control: NUL")
        ),
        ["trimmed", "crash"]
    );
    let line = "--call echo --timeout 2 --protocol 2025-11-25 \
        -- @ serve faulty --fault hangs-on-nul --fault trims";
    assert_eq!(
        kinds(
            &generated(&Folder::new(), line)
                .exits(1)
                .says("control: NUL")
        ),
        ["trimmed", "hang"]
    );
}

#[test]
fn an_answer_past_the_limit_names_its_payload() {
    let output = generated(
        &Folder::new(),
        "--call echo --max-bytes 1000000 -- @ serve faulty",
    )
    .exits(1)
    .says("large: 1 MB");
    assert_eq!(kinds(&output), ["unreadable"]);
}

#[test]
fn the_sound_server_raises_nothing_on_either_transport() {
    let folder = Folder::new();
    let served = folder.serve("sound");
    for target in [
        "-- @ serve sound".to_owned(),
        format!("--url {}", served.url),
    ] {
        let output = folder
            .run(&format!("--deny-warnings --call '*' {target}"))
            .exits(0);
        assert_eq!(output.status("roundtrip/escaping"), "passed");
    }
}

#[test]
fn a_saved_failure_fails_again_and_passes_once_mended() {
    for fault in [
        "encodes-twice",
        "cuts-at-nul",
        "dies-on-nul",
        "accepts-any-arguments",
    ] {
        let folder = Folder::new();
        let output = generated(
            &folder,
            &format!("--call echo --save-failures saved -- @ serve faulty --fault {fault}"),
        );
        if fault != "accepts-any-arguments" {
            assert_eq!(
                findings(&output.exits(1))[0]["protocols"],
                json!(["2026-07-28", "2025-11-25"]),
                "{fault}"
            );
        }
        let again = folder
            .run(&format!(
                "--no-builtin --cases saved -- @ serve faulty --fault {fault}"
            ))
            .exits(1);
        assert_eq!(
            again.cases("failed").len(),
            again.results().len(),
            "{fault}"
        );
        folder
            .run("--no-builtin --cases saved -- @ serve faulty")
            .exits(0);
    }
}

#[test]
fn nothing_is_called_without_permission() {
    let folder = Folder::new();
    let quiet = folder
        .run("-- @ serve faulty --fault crash-on-call")
        .exits(0)
        .says("--call");
    assert_eq!(quiet.status("roundtrip/escaping"), "skipped");
    let output = generated(
        &folder,
        "--call read-only -- @ serve faulty --fault crash-on-call",
    )
    .exits(1);
    let called: Vec<_> = findings(&output)
        .iter()
        .map(|finding| finding["tool"].as_str().unwrap())
        .collect();
    assert_eq!(called, ["echo", "echo_value", "get", "every_content"]);
    generated(&folder, "--call echo --call ecko -- @ serve faulty")
        .exits(2)
        .says("--call ecko matches no tool");
}

#[test]
fn optional_and_nested_parameters_carry_payloads() {
    let user = json!({
        "type": "object",
        "properties": { "tags": { "type": "array", "items": { "type": "string" } } },
    });
    let properties = json!({
        "when": { "type": "string", "format": "date" },
        "code": { "type": "string", "maxLength": 8 },
        "user": { "anyOf": [{ "$ref": "#/$defs/user" }, { "type": "null" }] },
    });
    let schema = json!({ "type": "object", "properties": properties, "$defs": { "user": user } });
    let folder = scripted(&json!({ "tools": [{ "name": "save", "inputSchema": schema }] }));
    let line = "--call save -- @ serve faulty --script script.json";
    assert!(findings(&generated(&folder, line).exits(0)).is_empty());
    let output = generated(&folder, &format!("{line} --fault doubled-backslashes")).exits(1);
    let places: Vec<_> = findings(&output)
        .iter()
        .map(|finding| finding["pointer"].as_str().unwrap())
        .collect();
    assert_eq!(
        places,
        ["/structuredContent/code", "/structuredContent/user/tags/0"]
    );
}

#[test]
fn what_could_not_be_tested_is_never_a_pass() {
    let impossible = json!({ "type": "object", "properties": { "a": false }, "required": ["a"] });
    let folder = scripted(&json!({ "tools": [{ "name": "odd", "inputSchema": impossible }] }));
    let output = generated(&folder, "--call odd -- @ serve faulty --script script.json").exits(1);
    assert_eq!(
        (
            output.status("roundtrip/callable"),
            output.status("roundtrip/escaping")
        ),
        ("errored", "skipped")
    );
    let refused = generated(&folder, "--call ask -- @ serve faulty").exits(0);
    assert_eq!(kinds(&refused), ["never-accepted"]);
    assert_eq!(
        findings(&refused)[0]["protocols"],
        json!(["2026-07-28", "2025-11-25"])
    );
    assert_eq!(
        kinds(&generated(&folder, "--call echo --max-calls 12 -- @ serve faulty").exits(0)),
        ["incomplete"]
    );
}

#[test]
fn results_are_judged_when_only_their_case_is_selected() {
    let line = "tools/structured-content-valid --call echo -- @ serve faulty";
    Folder::new().run(line).exits(0);
    Folder::new()
        .run(&format!("{line} --fault parses-strings"))
        .exits(1);
}

#[test]
fn what_the_harness_sent_is_not_held_against_a_result() {
    let steps = "[{ call: put, arguments: { value: '${payload}' } }, { call: get }]";
    let folder = with_case(&format!(
        "roundtrip: {{ payloads: [large], steps: {steps} }}"
    ));
    let output = folder.run("--exact it explore/result-size --cases case.yaml -- @ serve faulty");
    assert!(findings(&output.exits(0)).is_empty());

    let image = json!({"type": "image", "mimeType": "image/jpeg", "data": "{{/value}}"});
    let step = "{ call: echo, arguments: { value: iVBORw0KGgoAAAANSUhEUg== } }";
    let folder = with_case(&format!("steps: [{step}]")).with(
        "script.json",
        json!({"results": {"echo": {"content": [image]}}}).to_string(),
    );
    let output = folder.run(
        "--exact it explore/media-type --cases case.yaml -- @ serve faulty --script script.json",
    );
    assert!(findings(&output.exits(0)).is_empty());
}
