//! A saved case fails on the faulty server and passes on the mended one.

use crate::support::{Folder, SCRIPTED};

/// A server whose ids differ with each process. `$BUG` names its fault, and `calls` is its log.
const NOTES: &str = r##"note="n$$-x"; made=0; locked=
say() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
text() { say '"result":{"content":[{"type":"text","text":"'"$1"'"}]'"$2"'}'; }
tool() { printf '{"name":"%s","inputSchema":{"type":"object"}%s}' "$1" "$2"; }
while read -r line; do
  case $line in *'"id":'*'"method"'*) ;; *) continue ;; esac
  id=${line#*'"id":'}; id=${id%%,*}
  case $line in *tools/call*) printf '%s\n' "$line" >> calls ;; esac
  case $line in
  *'"initialize"'*) say '"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}' ;;
  *'"ping"'*) say '"result":{}' ;;
  *'"tools/list"'*) say '"result":{"tools":['"$(tool create),$(tool lock),$(tool idle),$(tool erase),$(tool count),$(tool 'a${'),$(
    tool get ',"outputSchema":{"type":"object","required":["body"]}')"']}' ;;
  *'"name":"create"'*) made=$((made + 1)); text "Created note $note." ;;
  *'"name":"lock"'*) locked=yes; text locked ;;
  *'"name":"count"'*) if [ "$BUG" = count ]; then text $((made * 2 + 1)); else text $made; fi ;;
  *'"name":"get"'*"$note"*)
    [ "$BUG$locked" = crashyes ] && exit 3
    [ "$BUG$locked" = stdoutyes ] && echo "reading $note"
    [ "$BUG" = once ] && [ ! -e seen ] && echo first | tee seen
    if [ "$BUG" = schema ]; then text '{}' ',"structuredContent":{}'
    else text '{\"body\":1}' ',"structuredContent":{"body":1}'; fi ;;
  *'"name":"get"'*) text 'no such note' ',"isError":true' ;;
  *'"name":"a${"'*) [ "$BUG" = name ] && exit 3; text refused ',"isError":true' ;;
  *tools/call*) text done ;;
  *) say '"error":{"code":-32601,"message":"no"}' ;;
  esac
done"##;

const CASES: &str = r#"cases:
  - id: my/other
    steps: [{call: idle}, {call: lock}, {call: idle}]
  - id: my/note
    steps:
      - call: create
        arguments: {title: "${unique}", file: "${tmp}/a"}
        capture: {id: {at: /content/0/text, matches: 'note (\S+)\.'}}
      - {call: idle}
      - {call: get, arguments: {id: "${id}"}}
    cleanup: [{call: erase, arguments: {id: "${id}"}}]
  - id: my/count
    steps: [{call: count, expect: {at: /content/0/text, equals: "1"}}]"#;

fn notes() -> Folder {
    Folder::new()
        .with("notes.sh", NOTES)
        .with("own.yaml", CASES)
}

/// Saves what `options` find with this fault, and tries the saved cases with it and without.
#[track_caller]
fn save_and_try(folder: &Folder, options: &str, bug: &str) {
    let faulty = format!("--env BUG={bug} -- sh notes.sh");
    let saving = folder.run(&format!("{options} --save-failures saved {faulty}"));
    let saving = saving.exits(1);
    assert!(!saving.stdout.contains("confirmed"), "{}", saving.stdout);
    let again = folder.run(&format!("--no-builtin --cases saved {faulty}"));
    let mut passed = again.cases("passed");
    passed.retain(|id| !id.contains("/before-"));
    assert_eq!(passed, [""; 0]);
    let mended = folder.run("--no-builtin --cases saved -- sh notes.sh");
    assert_eq!(mended.cases("passed").len(), again.exits(1).results().len());
}

/// The tools that a saved file calls, in order.
fn tools_called(file: &str) -> Vec<&str> {
    let after_each = file.split("call: ").skip(1);
    after_each
        .filter_map(|rest| rest.split(['\n', ',', ' ']).next())
        .collect()
}

#[test]
fn a_minted_id_is_captured_and_what_was_made_is_removed() {
    let folder = notes();
    save_and_try(&folder, "my/ content-valid --cases own.yaml", "schema");
    let file = folder.read("saved/tools-structured-content-valid-get.yaml");
    assert_eq!(tools_called(&file), ["create", "get", "erase"], "{file}");
    let elsewhere = folder.run("--no-builtin --cases saved -- @ serve sound");
    assert_eq!(elsewhere.cases("skipped").len(), 1, "{file}");
    assert!(
        file.contains("${unique}") && file.contains("${tmp}/a"),
        "{file}"
    );
}

#[test]
fn a_fault_outside_any_reply_keeps_only_the_calls_that_it_needs() {
    let folder = notes();
    save_and_try(&folder, "my/ only-messages --cases own.yaml", "stdout");
    let file = folder.read("saved/protocol-only-messages.yaml");
    assert_eq!(
        tools_called(&file),
        ["lock", "create", "get", "erase"],
        "{file}"
    );
}

#[test]
fn a_case_that_fails_because_of_an_earlier_one_takes_its_calls_along() {
    let folder = notes();
    save_and_try(&folder, "my/other my/note --cases own.yaml", "crash");
    assert!(tools_called(&folder.read("saved/my-note.yaml")).contains(&"lock"));

    // Alone, this case would get 1 from the faulty server and 0 from the mended one.
    let folder = notes();
    save_and_try(&folder, "my/ --cases own.yaml", "count");
    assert!(tools_called(&folder.read("saved/my-count.yaml")).contains(&"create"));
}

#[test]
fn a_write_that_is_lost_stays_in_the_case_that_finds_it_missing() {
    let cases = r#"cases:
  - {id: my/read, steps: [{request: tools/list}]}
  - {id: my/make, steps: [{call: create}]}
  - {id: my/count, steps: [{call: count, expect: {at: /content/0/text, equals: "1"}}]}"#;
    let forgetful = NOTES.replace("made=$((made + 1))", r#"[ -z "$BUG" ] && made=1"#);
    let folder = notes().with("own.yaml", cases).with("notes.sh", forgetful);
    save_and_try(&folder, "my/ --cases own.yaml", "lost");
    assert!(!folder.read("saved/my-count.yaml").contains("tools/list"));
}

#[test]
fn a_server_that_keeps_its_store_does_not_make_a_write_look_needless() {
    let cases = r#"cases:
  - {id: my/put, steps: [{call: put, arguments: {key: a, value: b}}]}
  - {id: my/get, steps: [{call: get, arguments: {key: a}}]}
  - {id: my/rule, shape: {each: result, tool: get, must: {required: [none]}}}"#;
    let folder = Folder::new().with("own.yaml", cases);
    let server = folder.serve("faulty");
    let line = format!(
        "my/ --cases own.yaml --save-failures saved --url {}",
        server.url
    );
    folder.run(&line).exits(1);
    let file = folder.read("saved/my-rule-get.yaml");
    assert_eq!(tools_called(&file), ["put", "get"], "{file}");
}

#[test]
fn a_snapshot_that_differs_again_is_confirmed_although_it_is_inline_now() {
    let cases = "cases: [{id: my/count, steps: [{call: count, snapshot: count}]}]";
    let folder = notes().with("own.yaml", cases);
    folder
        .run("my/ --cases own.yaml --update-snapshots -- sh notes.sh")
        .exits(0);
    save_and_try(&folder, "my/ --cases own.yaml", "count");
}

#[test]
fn calls_that_share_no_text_are_saved_apart() {
    let cases = r#"cases:
  - {id: my/first, steps: [{call: lock, arguments: {name: a}}]}
  - {id: my/other, steps: [{call: create, arguments: {name: b}}]}
  - {id: my/last, steps: [{call: erase, arguments: {name: a}, fails: true}]}"#;
    let folder = notes().with("own.yaml", cases);
    folder.run("my/ --cases own.yaml --save-failures saved -- sh notes.sh");
    let file = folder.read("saved/my-last.yaml");
    assert_eq!(tools_called(&file), ["lock", "erase"], "{file}");
}

#[test]
fn a_refused_call_is_skipped_once_the_schema_forbids_it() {
    let case = "cases: [{id: my/get, requires: {valid_calls: true}, steps: [{call: get}]}]";
    let strict = NOTES.replace(r#"{"type":"object"}%s"#, r#"{"required":["id"]}%s"#);
    for (server, status) in [(NOTES, "failed"), (&strict, "skipped")] {
        let folder = notes().with("own.yaml", case).with("notes.sh", server);
        let output = folder.run("my/ --cases own.yaml -- sh notes.sh");
        assert_eq!(output.status("my/get"), status);
    }
}

#[test]
fn a_forbidden_call_that_was_served_does_not_excuse_the_refusal_of_a_valid_one() {
    let case = "cases:
  - id: my/get
    requires: {valid_calls: true}
    steps:
      - {call: idle}
      - {call: get, arguments: {id: none}}";
    let strict = NOTES.replace(r#"{"type":"object"}%s"#, r#"{"required":["id"]}%s"#);
    let folder = notes().with("own.yaml", case).with("notes.sh", strict);
    let output = folder.run("my/ --cases own.yaml -- sh notes.sh");
    assert_eq!(output.status("my/get"), "failed");
}

#[test]
fn a_check_that_needs_generated_calls_is_replayed_with_them() {
    let server = "--call echo -- @ serve faulty --fault calls-need-no-meta";
    let folder = Folder::new();
    let saving = folder.run(&format!("guarded-call --save-failures saved {server}"));
    let saving = saving.says("runs only with --call");
    assert!(!saving.stdout.contains("confirmed"), "{}", saving.stdout);
    folder
        .run(&format!("--no-builtin --cases saved {server}"))
        .exits(1);
}

#[test]
fn a_crashing_call_may_be_refused_once_mended_and_no_other_tool_is_called() {
    let folder = notes();
    save_and_try(&folder, "roundtrip/ --call 'a*'", "name");
    let calls = folder.read("calls");
    assert!(calls.lines().all(|call| call.contains("a${")), "{calls}");
}

#[test]
fn a_case_that_does_not_fail_again_is_marked() {
    let folder = notes();
    let doubt = "could not be confirmed: it did not fail when it was replayed";
    folder
        .run("my/ only-messages --cases own.yaml --save-failures saved --env BUG=once -- sh notes.sh")
        .exits(1)
        .says(&format!("protocol-only-messages.yaml {doubt}"));
    let file = folder.read("saved/protocol-only-messages.yaml");
    assert!(file.contains(&format!("# This case {doubt}.")), "{file}");
}

#[test]
fn a_saved_case_loads_without_the_captures_of_its_neighbours() {
    let cases = r#"cleanup: [{call: erase, arguments: {id: "${id}"}}]
cases:
  - {id: my/make, steps: [{call: idle, capture: {id: /content/0/text}}]}
  - {id: my/count, steps: [{call: count, expect: {at: /content/0/text, equals: "0"}}]}"#;
    let folder = notes().with("own.yaml", cases);
    save_and_try(&folder, "my/ --cases own.yaml", "count");
}

#[test]
fn a_fault_that_only_raw_bytes_bring_on_is_saved_with_the_case_that_sends_them() {
    let cases = r#"cases:
  - {id: my/raw, steps: [{raw: '{"jsonrpc":"2.0","id":"r","method":"tools/call","params":{"name":"idle"}}'}]}"#;
    let noisy = NOTES.replace(
        "*) text done",
        r#"*) [ -n "$BUG" ] && echo noise; text done"#,
    );
    let folder = notes().with("own.yaml", cases).with("notes.sh", noisy);
    let faulty = "--env BUG=raw -- sh notes.sh";
    let save = format!("my/ only-messages --cases own.yaml --save-failures saved {faulty}");
    folder.run(&save).exits(1);
    let again = folder.run(&format!("--no-builtin --cases saved {faulty}"));
    assert_eq!(again.cases("failed"), ["saved/protocol-only-messages"]);
    folder
        .run("--no-builtin --cases saved -- sh notes.sh")
        .exits(0);
}

#[test]
fn a_case_stays_on_the_revision_that_was_asked_for() {
    let folder = Folder::new();
    let faulty = "-- @ serve faulty --fault banner-on-stdout";
    let save = format!("only-messages --protocol 2025-06-18 --save-failures saved {faulty}");
    folder.run(&save).exits(1);
    let again = folder.run(&format!("--no-builtin --cases saved {faulty}"));
    let protocols = &again.result("saved/protocol-only-messages")["protocols"];
    assert_eq!(*protocols, serde_json::json!(["2025-06-18"]));
}

#[test]
fn a_sequence_that_exploring_found_fails_with_its_fault_alone() {
    for (id, fault) in [
        ("removed-items", "lists-removed"),
        ("partial-updates", "update-resets-body"),
        ("pages", "pages-skip"),
        ("pages", "pages-repeat"),
        ("filters", "ignores-filter"),
        ("read-only-hint", "search-changes-notes"),
        ("idempotent-hint", "update-appends"),
    ] {
        let folder = Folder::new().with("server.yaml", "store: true");
        let faulty = format!("{SCRIPTED} --fault {fault}");
        let exploring = format!("explore/{id} --call '*_note*' --protocol 2025-11-25");
        folder.run(&format!("{exploring} --save-failures saved {faulty}"));
        let again = folder.run(&format!("--no-builtin --cases saved {faulty}"));
        assert!(!again.results().is_empty(), "{fault}: {}", again.stderr);
        assert!(again.cases("passed").is_empty(), "{fault}");
        let mended = folder.run(&format!("--no-builtin --cases saved {SCRIPTED}"));
        let passes = mended.cases("passed").len();
        assert_eq!(passes, again.results().len(), "{fault}: {}", mended.stdout);
    }
}

#[test]
fn a_read_keeps_its_write_where_the_store_outlives_the_process() {
    let server = NOTES
        .replace("$(tool create)", "$(tool create_note)")
        .replace("$(tool count)", "$(tool list_notes)")
        .replace(r#""create"'*)"#, r#""create_note"'*) : > store;"#)
        .replace(
            r#""count"'*)"#,
            r#""list_notes"'*) [ -e store ] && echo listing;"#,
        );
    let cases =
        "cases: [{id: my/a, steps: [{call: idle}, {call: create_note}, {call: list_notes}]}]";
    let folder = Folder::new()
        .with("notes.sh", server)
        .with("own.yaml", cases);
    folder
        .run("my/ only-messages --cases own.yaml --save-failures saved -- sh notes.sh")
        .exits(1);
    std::fs::remove_file(folder.path("store")).unwrap();
    folder
        .run("--no-builtin --cases saved -- sh notes.sh")
        .exits(1);
}

#[test]
fn a_saved_search_does_not_send_the_text_that_it_looks_for() {
    let folder = Folder::new().with("server.yaml", "store: true\nfaults: [finds-removed]");
    folder.run(&format!(
        "removed-items --call * --save-failures saved {SCRIPTED}"
    ));
    let saved = std::fs::read_dir(folder.path("saved"))
        .unwrap()
        .flatten()
        .next();
    let file = std::fs::read_to_string(saved.unwrap().path()).unwrap();
    assert!(file.contains(r#"query: "${unique}m1""#), "{file}");
    assert!(file.contains("search(@, '${unique}m1q')"), "{file}");
}

#[test]
fn a_variable_is_saved_as_its_place_needs_it() {
    let expectations = r#"[
        {at: /structuredContent/value, matches: "^${var.text}$"},
        {at: /structuredContent/value, length: "${var.length}"},
        {at: "$[?@.value == '${var.text}']", length: 1},
        {at: /structuredContent/value, not: {matches: "${var.token}"}}]"#;
    let step =
        format!(r#"{{call: echo, arguments: {{value: "${{var.text}}"}}, expect: {expectations}}}"#);
    let folder = Folder::new()
        .with("a.yaml", format!("cases: [{{id: my/a, steps: [{step}]}}]"))
        .with(
            "wrong.yaml",
            "results: {echo: {content: [], structuredContent: {value: b}}}",
        );
    let secret = "--var token=quoll.4711+secret";
    let options = format!("--no-builtin --var \"text=C++ (o'x)\" --var length=9 {secret}");
    let faulty = "-- @ serve faulty --script wrong.yaml";
    folder.run(&format!(
        "{options} --cases a.yaml --save-failures out {faulty}"
    ));
    assert!(!folder.read("out/my-a.yaml").contains("quoll"));
    let replay = |server| folder.run(&format!("--no-builtin --cases out {secret} {server}"));
    replay(faulty).exits(1);
    replay("-- @ serve faulty").exits(0);
}
