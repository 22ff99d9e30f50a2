//! Servers that misbehave, under a cap on memory and processor time.

use crate::support::{BINARY, Folder, Output};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const CASES: &str = "cases:
  - {id: first, steps: [{call: echo, arguments: {value: a}, timeout: 1.5}]}
  - {id: next, steps: [{request: tools/list}]}";

/// 300 MiB of data, and a minute of processor time.
fn capped(folder: &Folder, line: &str) -> Output {
    let plain = folder.run_command(line);
    let mut command = Command::new("sh");
    command
        .args([
            "-c",
            "ulimit -d 307200; ulimit -t 60; exec \"$@\"",
            "sh",
            BINARY,
        ])
        .args(plain.get_args());
    folder.finish(command.current_dir(folder.path("")))
}

fn is_alive(folder: &Folder, file: &str) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", folder.read(file).trim()])
        .output()
        .unwrap()
        .stdout;
    !state.trim_ascii().is_empty() && !state.trim_ascii().starts_with(b"Z")
}

#[test]
fn one_bad_call_is_one_finding_and_the_next_case_runs() {
    let folder = Folder::new().with("a.yaml", CASES);
    for (fault, cause) in [
        (
            "crash-on-call",
            "ended with exit status 3 before it answered the call of `echo`",
        ),
        ("cut-short", "which is not JSON ("),
        ("hang-on-call", "within the timeout of 1.5 s"),
        ("endless-notifications", "within the timeout of 1.5 s"),
        ("endless-requests", "within the timeout of 1.5 s"),
        ("drips", "within the timeout of 1.5 s"),
        ("deep-nesting", "the limit of 128 levels"),
    ] {
        let output = capped(
            &folder,
            &format!("--cases a.yaml --protocol 2025-11-25 -- @ serve faulty --fault {fault}"),
        )
        .exits(1);
        assert!(
            matches!(output.messages("first")[..], [only] if only.contains(cause)),
            "{fault}: {:?}",
            output.messages("first")
        );
        // The limit on nesting is ours, and the message may be sound.
        let is_unjudged = output.status("first") == "errored";
        assert_eq!(is_unjudged, fault == "deep-nesting", "{fault}");
        assert_eq!(output.status("next"), "passed", "{fault}");
    }
}

#[test]
fn an_endless_line_stops_at_the_limit() {
    let folder = Folder::new().with("a.yaml", CASES.replace("1.5", "50"));
    let served = folder.serve("faulty --fault endless-line");
    for target in [
        "-- @ serve faulty --fault endless-line".to_owned(),
        format!("--max-bytes 1048576 --url {}", served.url),
    ] {
        let output = capped(&folder, &format!("--no-builtin --cases a.yaml {target}"))
            .exits(1)
            .says("MiB (--max-bytes raises it)");
        assert_eq!(output.cases("passed"), ["next"]);
    }
}

#[test]
fn an_http_stream_that_drips_or_floods_meets_the_deadline() {
    let folder = Folder::new().with("a.yaml", CASES);
    for fault in ["drips", "endless-notifications"] {
        let served = folder.serve(&format!("faulty --fault {fault}"));
        let output = capped(
            &folder,
            &format!("--no-builtin --cases a.yaml --url {}", served.url),
        )
        .exits(1)
        .says("within the timeout");
        assert_eq!(output.cases("passed"), ["next"]);
    }
}

#[test]
fn invalid_utf8_is_named_and_the_reply_is_still_used() {
    let output = capped(
        &Folder::new().with("a.yaml", CASES),
        "--cases a.yaml -- @ serve faulty --fault invalid-utf8",
    );
    assert_eq!(
        output.exits(1).says("invalid UTF-8").status("first"),
        "passed"
    );
}

#[test]
fn a_list_that_cannot_be_had_leaves_its_cases_unjudged() {
    for (fault, cause) in [
        ("crash-on-list", "exit status 3"),
        ("hang-on-list", "no reply to `tools/list`"),
        ("hang-once-open", "no reply to `tools/list`"),
        ("endless-pages", "the limit of 200 pages"),
    ] {
        let line = format!(
            "--protocol 2025-11-25 --timeout 2 --max-pages 200 -- @ serve faulty --fault {fault}"
        );
        let output = capped(&Folder::new(), &line).exits(1).says(cause);
        assert_eq!(output.status("portable/no-ref"), "errored", "{fault}");
        let timeouts = output
            .report
            .to_string()
            .matches(r#""kind":"timeout""#)
            .count();
        assert!(timeouts <= 2, "{fault} cost {timeouts} timeouts");
    }
}

#[test]
fn a_call_that_always_hangs_is_not_waited_for_by_every_case() {
    let cases: String = (0..20)
        .map(|number| format!("  - {{id: c{number}, steps: [{{call: echo, timeout: 0.2}}]}}\n"))
        .collect();
    let output = capped(
        &Folder::new().with("a.yaml", format!("cases:\n{cases}")),
        "--no-builtin --cases a.yaml -- @ serve faulty --fault hang-on-call",
    );
    assert_eq!(
        (output.cases("failed").len(), output.cases("errored").len()),
        (2, 18)
    );
}

#[test]
fn a_server_that_stops_reading_blocks_no_write() {
    let case = format!(
        "cases: [{{id: big, steps: [{{request: ping, params: {{x: {}}}, timeout: 1}}]}}]",
        "a".repeat(1 << 20)
    );
    let opening = concat!(
        r#"{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25","#,
        r#""capabilities":{},"serverInfo":{"name":"s","version":"1"}}}"#,
    );
    let folder = Folder::new()
        .with("a.yaml", case)
        .with("s.sh", format!("read line; echo '{opening}'; sleep 600"));
    let output = capped(
        &folder,
        "--no-builtin --cases a.yaml --protocol 2025-11-25 -- sh s.sh",
    )
    .exits(1);
    output.says(if cfg!(target_os = "linux") {
        "not reading its input"
    } else {
        "within the timeout"
    });
}

#[test]
fn a_flood_on_stderr_keeps_only_its_end() {
    let folder = Folder::new().with(
        "s.sh",
        "yes noise | head -c 400000000 >&2; echo last words >&2; exit 1",
    );
    assert!(
        capped(&folder, "--protocol 2025-11-25 -- sh s.sh")
            .exits(2)
            .says("last words")
            .junit
            .len()
            < 5000
    );
}

#[test]
fn hostile_schemas_and_names_get_findings() {
    let definitions: String = (0..40)
        .map(|n| {
            format!(
                "d{n}: {{allOf: [{{$ref: '#/$defs/d{0}'}}, {{$ref: '#/$defs/d{0}'}}]}}, ",
                n + 1
            )
        })
        .collect();
    let doubling =
        format!("{{type: object, $ref: '#/$defs/d0', $defs: {{{definitions} d40: {{}}}}}}");
    let script = format!(
        "tools:
  - {{name: doubles, inputSchema: {doubling}, outputSchema: {doubling}}}
  - name: backtracks
    inputSchema: {{type: object}}
    outputSchema: {{type: object, properties: {{v: {{not: {{pattern: '^(a+)+\\1(?=b)$'}}}}}}}}
  - {{name: \"\\e[2J\\0]]>\\n\", inputSchema: {{type: object}}}}
results:
  doubles: {{content: [], structuredContent: {{}}}}
  backtracks: {{content: [], structuredContent: {{v: {}!}}}}",
        "a".repeat(60)
    );
    let folder = Folder::new().with("server.yaml", script).with(
        "a.yaml",
        "cases: [{id: calls, steps: [{call: doubles}, {call: backtracks}]}]",
    );
    let output = capped(
        &folder,
        "--cases a.yaml --profile all --html r.html -- @ serve faulty --script server.yaml",
    )
    .exits(1);
    assert!(
        !output.stdout.contains(['\x1b', '\0']) && !folder.read("r.html").contains(['\x1b', '\0'])
    );
    output
        .says("100000 nodes")
        .says("backtracks too much")
        .says("<U+001B>[2J<U+0000>");
}

#[test]
fn slow_validations_do_not_outlast_the_time_for_generated_calls() {
    let slow = format!(
        r"{{pattern: '^(?=a)(a+)+\1$', default: {}!}}",
        "a".repeat(40)
    );
    let parameters: String = (0..300).map(|n| format!("p{n}: {slow}, ")).collect();
    let script = format!("tools: [{{name: t, inputSchema: {{properties: {{{parameters}}}}}}}]");
    let folder = Folder::new()
        .with("server.yaml", script)
        .with("mcp-conform.toml", "call-time = 1");
    let line = "roundtrip/ --call t -- @ serve faulty --script server.yaml";
    capped(&folder, line).says("the time for generated calls ran out");
}

#[test]
fn an_assertion_that_does_not_end_is_not_judged() {
    let texts = format!("{}!, ", "a".repeat(19)).repeat(20_000);
    let script = format!(
        "tools: [{{name: t, inputSchema: {{type: object}}}}]\nresults: {{t: {{content: [], v: [{texts}]}}}}"
    );
    let case = r"cases: [{id: a, steps: [{call: t, expect: {at: /v, every: {not: {matches: '^(?=a)(a|aa)+\1$'}}}}]}]";
    let folder = Folder::new()
        .with("server.yaml", script)
        .with("a.yaml", case);
    let line = "--no-builtin --cases a.yaml -- @ serve faulty --script server.yaml";
    capped(&folder, line)
        .exits(1)
        .says("did not end within 5 s");
}

#[test]
fn a_server_that_will_not_exit_leaves_no_process() {
    let escaped = if cfg!(target_os = "linux") {
        "setsid"
    } else {
        ""
    };
    let script = format!(
        "trap '' TERM; sleep 600 & echo $! > child; \
         {escaped} sleep 600 & echo $! > escaped; \
         echo $$ > server; exec {BINARY} serve faulty --fault ignores-end-of-input"
    );
    let folder = Folder::new().with("a.yaml", CASES).with("s.sh", script);
    capped(&folder, "--no-builtin --cases a.yaml -- sh s.sh").exits(0);
    assert_eq!(
        ["server", "child", "escaped"].map(|file| is_alive(&folder, file)),
        [false; 3]
    );
}

#[test]
fn a_signal_still_cleans_up_and_writes_the_reports() {
    let cases = "cases:
  - {id: done, steps: [{request: tools/list}]}
  - {id: open, steps: [{call: echo, arguments: {value: a}}], cleanup: [{request: prompts/list}]}
  - {id: waiting, steps: [{request: tools/list}]}";
    for signal in ["-INT", "-TERM"] {
        let script = format!(
            "exec 3<&0; tee calls <&3 | \
             sh -c 'echo $$ > server; exec {BINARY} serve faulty --fault hang-on-call'"
        );
        let folder = Folder::new().with("a.yaml", cases).with("s.sh", script);
        assert!(
            Command::new("mkfifo")
                .arg(folder.path("calls"))
                .status()
                .unwrap()
                .success()
        );
        let child = folder
            .run_command("--no-builtin --cases a.yaml -- sh s.sh")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut calls = BufReader::new(std::fs::File::open(folder.path("calls")).unwrap())
            .lines()
            .map(Result::unwrap);
        assert!(calls.any(|line| line.contains("tools/call")));
        assert!(
            Command::new("kill")
                .args([signal, &child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        assert!(
            calls.any(|line| line.contains("prompts/list")),
            "no clean-up"
        );
        let output = folder.collect(child.wait_with_output().unwrap()).exits(1);
        assert_eq!(
            (output.cases("passed"), output.cases("errored")),
            (vec!["done"], vec!["open", "waiting"])
        );
        assert!(output.junit.contains("interrupted") && !is_alive(&folder, "server"));
    }
}

#[test]
fn a_signal_ends_a_run_that_is_held_up_and_its_server() {
    let server = format!("echo $$ > pid; '{BINARY}' serve faulty; sleep 600");
    let folder = Folder::new()
        .with("server.sh", server)
        .with(
            "a.yaml",
            "cases: [{id: a, steps: [{request: tools/list, snapshot: a}]}]",
        )
        .with("snapshots/a.json", "");
    // Reading this snapshot goes on for as long as the test holds its other end open.
    let pipe = folder.path("snapshots/a.json");
    std::fs::remove_file(&pipe).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let mut command = folder.command("run --no-builtin --cases a.yaml -- sh server.sh");
    let run = command.stderr(Stdio::piped()).spawn().unwrap();
    let _held_open = std::fs::File::create(&pipe).unwrap();
    Command::new("kill")
        .arg(run.id().to_string())
        .status()
        .unwrap();
    let ended = run.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("could not be stopped"));
    assert!(!is_alive(&folder, "pid"));
}

#[test]
fn a_table_of_a_large_case_is_refused() {
    let rows = "0, ".repeat(1000);
    let steps = "{call: '${row}a'}, ".repeat(1000);
    let case = format!("cases: [{{id: a, for: [{rows}], steps: [{steps}]}}]");
    let output = capped(
        &Folder::new().with("a.yaml", case),
        "--cases a.yaml -- @ serve faulty",
    );
    output.exits(2).says("--max-values");
}

#[test]
fn what_follows_the_last_reply_is_judged() {
    let folder = Folder::new().with("a.yaml", "cases: [{id: a, steps: [{request: tools/list}]}]");
    let farewell = folder
        .run("only-messages -- sh -c '\"$0\" serve sound; printf goodbye' @")
        .exits(1);
    assert_eq!(
        farewell.says("goodbye").cases("failed"),
        ["protocol/only-messages"]
    );
    let answers = r#"read line
        echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{}}}'
        read line; read line; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}'; exit 3"#;
    folder.write("s.sh", answers);
    let crashed = folder
        .run("--no-builtin --cases a.yaml --protocol 2025-11-25 -- sh s.sh")
        .exits(1);
    assert_eq!(
        crashed
            .says("after the last case, the server ended with exit status 3")
            .status("a"),
        "passed"
    );
}

#[test]
fn each_limit_refuses_by_name_and_can_be_raised() {
    let tools = format!(
        "tools:\n{}{}",
        crate::support::tool_with_ref("a"),
        crate::support::plain_tool("b")
    );
    let folder = Folder::new()
        .with("server.yaml", format!("page_size: 1\n{tools}"))
        .with("tools.yaml", &tools);
    let live = crate::support::SCRIPTED;
    for (flag, low, target) in [
        ("--max-bytes", 100, "--tools tools.yaml"),
        ("--max-tools", 1, "--tools tools.yaml"),
        ("--max-tools", 1, live),
        ("--max-pages", 1, live),
    ] {
        folder
            .conform(&format!("snapshot {flag} {low} {target}"))
            .exits(2)
            .says(&format!("({flag} raises it)"));
        let whole = folder
            .conform(&format!("snapshot {flag} 100000 {target}"))
            .exits(0)
            .stdout;
        assert_eq!(whole.matches("inputSchema").count(), 2, "{flag}");
    }
    folder
        .conform("fix --max-schema-nodes 1 --tools tools.yaml")
        .says("(--max-schema-nodes raises it)");
}

#[test]
fn a_report_with_very_many_findings_is_not_held_in_memory() {
    let property = r#"{"type":["string","null"]}"#;
    let properties = Vec::from_iter((0..40).map(|number| format!(r#""p{number}":{property}"#)));
    let schema = format!(
        r#"{{"type":"object","properties":{{{}}}}}"#,
        properties.join(",")
    );
    let tools = (0..1000).map(|number| format!(r#"{{"name":"t{number}","inputSchema":{schema}}}"#));
    let list = format!(r#"{{"tools":[{}]}}"#, Vec::from_iter(tools).join(","));
    let folder = Folder::new().with("tools.json", list);
    capped(
        &folder,
        "portable/type-list --tools tools.json --sarif out.sarif",
    )
    .exits(0);
    assert!(folder.read("out.sarif").contains("further findings"));
}
