//! What `run` prints by default, and what it says of an SDK's doing.

use crate::support::{BINARY, Folder, Output, SCRIPTED, plain_tool, tool_with_ref};

/// rmcp labels each schema 2020-12, which is the only error of this case.
const SDKS_LABEL: &str = "run portable/draft-07 --tools labelled.yaml";

fn with_labelled_tools(more_properties: &str) -> Folder {
    let schema = format!(
        "{{$schema: 'https://json-schema.org/draft/2020-12/schema', type: object, \
         properties: {{a: {{type: string}}, {more_properties}}}}}"
    );
    let tools = format!("tools:\n  - {{name: get, description: d, inputSchema: {schema}}}\n");
    Folder::new().with("labelled.yaml", tools)
}

/// The ids of the lines that start with `error[` or `warning[`, in order.
fn opened<'a>(output: &'a Output, severity: &str) -> Vec<&'a str> {
    let lines = output.stdout.lines();
    let rests = lines.filter_map(|line| line.strip_prefix(severity)?.strip_prefix('['));
    rests.map(|rest| rest.split("]:").next().unwrap()).collect()
}

/// Runs the command that the output ends with.
fn follow(folder: &Folder, output: &Output) -> Output {
    let last = output.stdout.lines().last().unwrap();
    folder.conform(last.strip_prefix("next: mcp-conform ").expect(last))
}

fn cases_that_fail(count: usize, level: &str) -> String {
    let case = |number| {
        format!(
            "  - {{id: my/{number}, level: {level}, steps: [{{call: echo, \
             arguments: {{value: a}}, expect: [{{at: /content/0/text, equals: b}}]}}]}}\n"
        )
    };
    format!("cases:\n{}", (0..count).map(case).collect::<String>())
}

#[test]
fn every_one_of_many_failures_is_named_within_sixty_lines() {
    let folder = Folder::new().with("a.yaml", cases_that_fail(30, "error"));
    let output = folder.conform("run my/ --cases a.yaml -- @ serve faulty");
    assert_eq!(opened(&output, "error").len(), 30, "{}", output.stdout);
    assert!(output.stdout.lines().count() <= 60, "{}", output.stdout);
    let output = output.exits(1).says("; --verbose has them\n");
    output.says("\nfailed: my/0, my/1, ");
}

#[test]
fn every_one_of_many_warnings_is_named_within_twenty_five_lines() {
    let folder = Folder::new().with("a.yaml", cases_that_fail(30, "warning"));
    let mut output = folder.conform("run --cases a.yaml -- @ serve faulty");
    assert!(output.stdout.lines().count() <= 25, "{}", output.stdout);
    for number in 0..30 {
        output = output.says(&format!("warning[my/{number}]: "));
    }
    output.exits(0);
}

#[test]
fn the_worst_failure_comes_first_and_the_next_command_shows_it_in_full() {
    let script = format!("tools:\n{}faults: [crash-on-call]\n", tool_with_ref("a"));
    let folder = Folder::new().with("server.yaml", script).with(
        "a.yaml",
        "cases: [{id: my/call, steps: [{call: a, arguments: {user: x}}]}]",
    );
    let output = folder.conform(&format!("run no-ref my/ --cases a.yaml {SCRIPTED}"));
    assert_eq!(opened(&output, "error"), ["my/call", "portable/no-ref"]);
    let next = follow(&folder, &output).exits(1).says("= rerun: ");
    assert_eq!(opened(&next, "error"), ["my/call"]);
}

#[test]
fn only_the_advice_for_the_servers_library_is_shown() {
    let titled = tool_with_ref("a").replace("{$ref:", "{title: User, $ref:");
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{titled}"));
    let brief = folder.conform("run no-ref --tools tools.yaml");
    assert!(!brief.stdout.contains("Zod:") && !brief.stdout.contains("= why:"));
    brief.says("= if you use Pydantic:");
    let full = folder.conform("run no-ref --verbose --tools tools.yaml");
    full.says("= Zod:").says("= why:");
}

#[test]
fn a_pass_leads_on_to_the_table_of_clients() {
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{}", plain_tool("a")));
    let output = folder.conform("run --tools tools.yaml").exits(0);
    follow(&folder, &output).says("\nclients\n");
}

#[test]
fn an_sdks_finding_fails_until_the_line_that_is_shown_accepts_it() {
    let folder = with_labelled_tools("");
    let output = folder.conform(SDKS_LABEL).exits(1).says("= SDK: ");
    follow(&folder, &output).exits(0).says("known failures");

    let (_, setting) = output.stdout.split_once("of mcp-conform.toml: ").unwrap();
    folder.write("mcp-conform.toml", setting.lines().next().unwrap());
    folder.conform(SDKS_LABEL).exits(0);
}

#[test]
fn accepting_the_sdks_form_of_a_fault_hides_no_other_form() {
    let tuple = "pair: {type: array, prefixItems: [{type: string}], items: false}";
    let output = with_labelled_tools(tuple)
        .run("portable/draft-07 --accept-sdk portable/draft-07 --tools labelled.yaml")
        .exits(1);
    let findings = output.result("portable/draft-07")["findings"].as_array();
    let mut marks: Vec<_> = (findings.unwrap().iter())
        .map(|finding| (finding["sdks"].is_array(), finding["accepted"].is_string()))
        .collect();
    marks.sort_unstable();
    marks.dedup();
    assert_eq!(marks, [(false, false), (true, true)]);
}

#[test]
fn an_sdks_finding_ranks_last() {
    let folder = with_labelled_tools("list: {type: array}");
    let output = folder.conform("run --tools labelled.yaml").exits(1);
    let errors = opened(&output, "error");
    assert_eq!(errors, ["portable/array-items", "portable/draft-07"]);
}

#[test]
fn a_misspelt_case_cannot_be_accepted() {
    let line = format!("{SDKS_LABEL} --accept-sdk portable/draft07");
    let output = with_labelled_tools("").conform(&line);
    output.exits(2).says("portable/draft-07");
}

#[test]
fn the_worst_failure_of_several_servers_is_shown_on_its_own_server() {
    let config = format!(
        "[servers.good]\ncommand = ['{BINARY}', 'serve', 'sound']\n\
         [servers.bad]\ncommand = ['{BINARY}', 'serve', 'faulty', '--fault', 'banner-on-stdout']\n"
    );
    let folder = Folder::new().with("mcp-conform.toml", config);
    let output = folder.conform("run only-messages --all-servers").exits(1);
    let next = follow(&folder, &output).exits(1);
    assert!(opened(&next, "error").contains(&"protocol/only-messages"));
    output.says("\nfailed: bad::protocol/only-messages\n");
}

#[test]
fn a_fault_of_ordinary_traffic_ranks_before_a_wrong_error_code() {
    let faults = "--fault duplicate-replies --fault wrong-error-codes";
    let line = format!("run message-ids unknown-resource -- @ serve faulty {faults}");
    let output = Folder::new().conform(&line);
    assert_eq!(opened(&output, "error")[0], "protocol/message-ids");
}

#[test]
fn the_next_command_after_a_stale_entry_shows_it_again() {
    let folder = Folder::new().with("known.yaml", "failures: [{case: protocol/ping}]");
    let output = folder.conform("run protocol/ping --baseline known.yaml -- @ serve sound");
    follow(&folder, &output).exits(1).says("stale baseline");
}

#[test]
fn the_next_command_keeps_the_cases_that_a_failure_builds_on_and_then_ends() {
    let cases = "cases:
  - {id: my/put, steps: [{call: put, arguments: {value: kept}}]}
  - {id: my/get, steps: [{call: get, expect: {at: /structuredContent/value, equals: b}}]}
  - {id: my/later, steps: [{call: get}]}";
    let folder = Folder::new().with("a.yaml", cases);
    let output = folder.conform("run my/ --cases a.yaml -- @ serve faulty");
    let next = follow(&folder, &output).exits(1).says(r#"is "kept""#);
    assert!(!next.stdout.contains("next: "), "{}", next.stdout);
    next.says("(1 passed, 1 failed)");
}

#[test]
fn a_script_is_on_no_sdk_of_another_language() {
    for (script, is_marked) in [("server.py", false), ("server.js", true)] {
        let folder = with_labelled_tools("");
        folder.write(script, folder.read("labelled.yaml"));
        let line = format!("run portable/draft-07 -- @ serve faulty --script {script}");
        let shown = folder.conform(&line).exits(1).stdout;
        assert_eq!(shown.contains("--accept-sdk"), is_marked, "{shown}");
        assert!(!shown.contains("rmcp"), "{shown}");
    }
}

#[test]
fn a_warning_says_whom_it_hurts() {
    let tools = "tools: [{name: a, description: '', inputSchema: {type: object}}]";
    let folder = Folder::new().with("tools.yaml", tools);
    let output = folder.conform("run empty-description --tools tools.yaml");
    output.exits(0).says("bedrock: every request fails");
}

#[test]
fn a_misspelt_type_is_called_that() {
    let folder = with_labelled_tools("b: {type: str}");
    let output = folder.conform("run valid-schemas --tools labelled.yaml");
    output
        .exits(1)
        .says(r#""str" is no type; there are string"#);
}

#[cfg(unix)]
#[test]
fn a_crash_under_generated_calls_has_its_traceback_and_a_line_among_the_verdicts() {
    let wrapper = r#""$1" serve faulty --fault crash-on-call || printf 'at line 7\nboom\n' >&2"#;
    let folder = Folder::new().with("server.sh", wrapper);
    let output = folder.conform("run roundtrip/survives --call echo -- sh server.sh @");
    let output = output.exits(1).says("at line 7");
    output.says("crash or hang: in roundtrip/survives");
}

#[cfg(unix)]
#[test]
fn a_crash_on_a_payload_has_its_traceback() {
    let server = r#"exec 3<&0
{ while IFS= read -r line <&3; do
    case $line in *'\t'*) printf 'at line 7\nboom\n' >&2; exit;; esac
    printf '%s\n' "$line"
done; } | "$1" serve faulty"#;
    let cases = "cases: [{id: my/trip, roundtrip: {payloads: [whitespace], \
                 steps: [{call: echo, arguments: {value: '${payload}'}}]}}]";
    let folder = Folder::new()
        .with("server.sh", server)
        .with("a.yaml", cases);
    for selection in ["my/ --cases a.yaml", "roundtrip/survives --call echo"] {
        let line = format!("run {selection} --protocol 2025-11-25 -- sh server.sh @");
        let output = folder.conform(&line).exits(1);
        output.says("(payload ").says("     | at line 7\n");
    }
}

#[test]
fn the_fix_command_in_advice_works_as_it_is_printed() {
    let folder = Folder::new().with("server.yaml", format!("tools:\n{}", tool_with_ref("a")));
    let shown = folder.conform(&format!("run no-ref {SCRIPTED}")).stdout;
    let (_, rest) = shown.split_once("`mcp-conform ").unwrap();
    let (command, _) = rest.split_once('`').unwrap();
    folder.conform(command).exits(0).says("rewrote 1 of 1 tool");
}

#[cfg(unix)]
#[test]
fn the_next_command_names_a_program_that_is_not_on_the_path_as_it_was_typed() {
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{}", tool_with_ref("a")));
    std::os::unix::fs::symlink(BINARY, folder.path("built here")).unwrap();
    let run = |line: &str| {
        let mut shell = std::process::Command::new("sh");
        folder.finish(shell.args(["-c", line]).current_dir(folder.path("")))
    };
    let first = run("'./built here' run no-ref --color never --tools tools.yaml");
    let (_, next) = first.stdout.split_once("\nnext: ").unwrap();
    run(next).exits(1).says("rerun");
}

#[test]
fn a_secret_that_the_next_command_lacks_is_asked_for() {
    let line = "run only-messages --env SHOP_TOKEN=hunter2hunter2 -- \
                @ serve faulty --fault banner-on-stdout";
    let output = Folder::new().conform(line).exits(1);
    output.says("so set SHOP_TOKEN for the next command.\nnext: ");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_interrupted_among_generated_calls_leads_on_to_a_shorter_one() {
    let server = r#"exec 3<&0
{ while IFS= read -r line <&3; do
    case $line in *'\t'*) kill -INT "$PPID"; exit;; esac
    printf '%s\n' "$line"
done; } | "$1" serve faulty"#;
    let folder = Folder::new().with("server.sh", server);
    let output = folder.conform("run roundtrip/ --call echo -- sh server.sh @");
    let output = output.says("since the run was interrupted");
    output.says("\nnext: mcp-conform run roundtrip/ --call echo --call-time ");
}

#[test]
fn a_name_that_is_listed_twice_is_counted_once_and_said_to_be() {
    let tools = format!("tools:\n{0}{0}", plain_tool("a"));
    let folder = Folder::new().with("tools.yaml", tools);
    let output = folder.conform("run --tools tools.yaml");
    output.says("2 tools under 1 name").says("1 of 1 tool");
}

#[test]
fn explaining_a_case_of_ones_own_asks_for_its_file() {
    let folder = Folder::new().with("a.yaml", cases_that_fail(1, "error"));
    folder.conform("explain my/0").exits(2).says("add --cases");
    folder.conform("explain my/0 --cases a.yaml").exits(0);
    let misspelt = folder.conform("explain portabel/no-ref");
    misspelt.says("did you mean `portable/no-ref`");
}
