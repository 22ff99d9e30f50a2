//! `--concurrency`: several cases under way on one connection.

use crate::support::Folder;

const OPTIONS: &str = "--no-builtin --protocol 2025-11-25 --transcript sent.log --cases cases";

/// A case that sends `first`, and then what the reply to that held.
fn two_steps(name: &str, expected: &str) -> String {
    format!(
        "  - id: my/{name}
    steps:
      - {{call: echo, arguments: {{value: {name}}}, capture: {{back: /structuredContent/value}}}}
      - call: echo
        arguments: {{value: '${{back}}-2'}}
        expect: [{{at: /structuredContent/value, equals: {expected}-2}}]
      - {{call: echo, arguments: {{value: '{name}-3'}}}}
    cleanup: [{{call: echo, arguments: {{value: '{name}-4'}}}}]
"
    )
}

/// The values that were sent to `echo`, in order.
fn sent(folder: &Folder) -> Vec<String> {
    let log = folder.read("sent.log");
    let calls = log.lines().filter(|line| line.contains("\"tools/call\""));
    let values = calls.filter_map(|line| line.split("\"value\":\"").nth(1)?.split('"').next());
    values.map(str::to_owned).collect()
}

#[test]
fn cases_of_several_files_overlap_and_keep_their_own_captures() {
    let first = format!("cases:\n{}{}", two_steps("a", "a"), two_steps("b", "wrong"));
    let folder = Folder::new()
        .with("cases/1.yaml", first)
        .with("cases/2.yaml", format!("cases:\n{}", two_steps("c", "c")));
    let served = folder.serve("faulty");
    for target in [
        "-- @ serve faulty".to_owned(),
        format!("--url {}", served.url),
    ] {
        let in_turn = folder.run(&format!("{OPTIONS} {target}")).exits(1);
        let mut sent_in_turn = sent(&folder);
        assert_eq!(sent_in_turn[..3], ["a", "a-2", "a-3"]);

        let together = folder.run(&format!("{OPTIONS} --concurrency 3 {target}"));
        let mut sent_together = sent(&folder);
        assert_eq!(sent_together[..3], ["a", "b", "c"]);
        assert_eq!(together.cases("passed"), ["my/a", "my/c"]);
        assert_eq!(together.messages("my/b"), in_turn.messages("my/b"));
        sent_in_turn.sort();
        sent_together.sort();
        assert_eq!(sent_together, sent_in_turn);
    }
}

#[test]
fn no_more_than_the_given_number_overlap_and_a_timed_case_runs_alone() {
    let timed = "  - {id: my/timed, steps: [{call: echo, arguments: {value: t}, within: 60}]}\n";
    let cases = ["a", "b", "c"].map(|name| two_steps(name, name)).concat();
    let last = two_steps("d", "d");
    let folder = Folder::new().with("cases/1.yaml", format!("cases:\n{cases}{timed}{last}"));
    folder
        .run(&format!("{OPTIONS} --concurrency 2 -- @ serve faulty"))
        .exits(0);
    let sent = sent(&folder);
    let place = |value: &str| sent.iter().position(|one| one == value).unwrap();
    assert!(place("c") > place("a-4").min(place("b-4")), "{sent:?}");
    assert_eq!(place("t"), 12, "{sent:?}");
}

#[test]
fn a_file_with_a_set_up_overlaps_only_with_itself() {
    let around = "setup: [{call: echo, arguments: {value: up}}]
cleanup: [{call: echo, arguments: {value: down}}]";
    let cases = format!(
        "{around}\ncases:\n{}{}",
        two_steps("a", "a"),
        two_steps("b", "b")
    );
    let folder = Folder::new()
        .with("cases/1.yaml", cases)
        .with("cases/2.yaml", format!("cases:\n{}", two_steps("c", "c")));
    folder
        .run(&format!("{OPTIONS} --concurrency 8 -- @ serve faulty"))
        .exits(0);
    let sent = sent(&folder);
    assert_eq!(sent[..3], ["up", "a", "b"]);
    assert_eq!(sent[9..11], ["down", "c"]);
}

fn run_on_shell_server(on_call: &str, count: usize) -> crate::support::Output {
    with_shell_server(on_call, count).run(&format!(
        "{OPTIONS} --concurrency 16 --timeout 4 -- sh server.sh"
    ))
}

/// It serves in turn, and does `on_call` before it answers a call.
fn with_shell_server(on_call: &str, count: usize) -> Folder {
    let server = format!(
        r#"while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{{"protocolVersion":"2025-11-25","capabilities":{{"tools":{{}}}},"serverInfo":{{"name":"s","version":"1"}}}}' ;;
    *tools/list*) result='{{"tools":[{{"name":"echo","inputSchema":{{"type":"object"}}}}]}}' ;;
    *tools/call*) {on_call}; result='{{"content":[]}}' ;;
    *) result='{{}}' ;;
  esac
  [ -z "$id" ] || echo "{{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}}"
done"#
    );
    let cases: String = (1..=count)
        .map(|n| {
            format!("  - {{id: my/{n}, steps: [{{call: echo, arguments: {{value: v{n}}}}}]}}\n")
        })
        .collect();
    Folder::new()
        .with("server.sh", server)
        .with("cases/1.yaml", format!("cases:\n{cases}"))
}

#[test]
fn waiting_behind_other_cases_is_no_timeout() {
    let output = run_on_shell_server("sleep 0.4", 13).exits(0);
    assert_eq!(output.cases("passed").len(), 13);
}

#[test]
fn a_crash_or_hang_lets_no_open_case_pass() {
    for fault in ["exit 3", "sleep 60"] {
        let output = run_on_shell_server(&format!("case $line in *v2*) {fault};; esac"), 4);
        let output = output.exits(1);
        assert_eq!(output.cases("passed"), ["my/1"], "{fault}");
        assert_eq!(output.cases("failed"), ["my/2"], "{fault}");
        assert_eq!(output.cases("errored"), ["my/3", "my/4"], "{fault}");
    }
}

#[test]
fn one_unanswered_call_does_not_cost_the_others() {
    let output = run_on_shell_server("case $line in *v2*) continue;; esac", 4).exits(1);
    assert_eq!(output.cases("passed"), ["my/1", "my/3", "my/4"]);
    assert_eq!(output.cases("failed"), ["my/2"]);
}

#[test]
fn a_server_that_starts_while_large_files_are_read_is_used_once_or_sent_nothing() {
    let padding = format!("# {}\n", "-".repeat(100_000));
    let cases = format!("{padding}cases:\n{}", two_steps("a", "a"));
    let server = "echo >>starts; tee input | \"$1\" serve faulty\n";
    let folder = Folder::new()
        .with("cases/1.yaml", cases)
        .with("server.sh", server);
    let line = format!("{OPTIONS} -- sh server.sh @");
    assert_eq!(folder.run(&line).exits(0).cases("passed"), ["my/a"]);
    assert_eq!(folder.read("starts"), "\n");

    folder.write("input", "");
    folder.write("cases/2.yaml", "cases: [{id: broken, stepz: []}]");
    folder.run(&line).exits(2).says("stepz");
    assert_eq!(folder.read("input"), "");
}

/// The transcript's calls and lists as `v1` and `list`, and the replies to calls as `<`.
fn turns(folder: &Folder) -> String {
    let log = folder.read("sent.log");
    let turns = log.lines().filter_map(|line| {
        if let Some((_, rest)) = line.split_once("\"value\":\"") {
            rest.split('"').next()
        } else if line.contains("\"tools/list\"") {
            Some("list")
        } else {
            line.contains("\"content\"").then_some("<")
        }
    });
    turns.collect::<Vec<_>>().join(" ")
}

#[test]
fn without_concurrency_a_request_waits_for_all_that_comes_before_it() {
    let notice = r#"echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'"#;
    for (on_second, expected, passed) in [
        ("true", "list v1 < v2 < v3 < v4 <", 4),
        (notice, "list v1 < v2 < list v3 < v4 <", 4),
        ("exit 3", "list v1 < v2 v3 < v4 <", 3),
        ("continue", "list v1 < v2 v3 < v4 <", 3),
    ] {
        let folder = with_shell_server(&format!("case $line in *v2*) {on_second};; esac"), 4);
        let output = folder.run(&format!("{OPTIONS} --timeout 3 -- sh server.sh"));
        assert_eq!(turns(&folder), expected, "{on_second}");
        assert_eq!(output.cases("passed").len(), passed, "{on_second}");
        assert_eq!(output.cases("errored"), [""; 0], "{on_second}");
    }
}

#[test]
fn a_server_that_hangs_after_its_last_reply_is_reported() {
    let reply = r#"echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{\"content\":[]}}""#;
    let folder = with_shell_server(&format!("{reply}; sleep 60"), 1);
    let output = folder.run(&format!("{OPTIONS} --timeout 2 -- sh server.sh"));
    let output = output
        .exits(1)
        .says("after the last case, no reply to `ping`");
    assert_eq!(output.cases("passed"), ["my/1"]);
}
