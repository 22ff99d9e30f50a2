//! `client` and `proxy`, on programs of a few lines of shell. `ci/check scenarios` trips each
//! built-in scenario.

use crate::support::{Folder, Output};

/// A client of the older era. It shakes hands, and then passes every line on through `$UP` and
/// `$DOWN`, which are scripts of `sed`.
const DRIVER: &str = r#"
offer='"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"sh","version":"1"}'
mkfifo "$1.agreed"
{
    echo '{"jsonrpc":"2.0","id":"first","method":"initialize","params":{'"$offer"'}}'
    read -r answer <"$1.agreed"
    echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    while IFS= read -r line; do printf '%s\n' "$line" | sed "$UP"; done
} | "$1" | {
    read -r answer
    echo "$answer" >"$1.agreed"
    while IFS= read -r line; do printf '%s\n' "$line" | sed "$DOWN"; done
}
"#;

const PROXY: &str = r#"
edit() { while IFS= read -r line; do printf '%s\n' "$line" | sed "$1"; done; }
edit "$UP" | "$1" | edit "$DOWN"
"#;

const PAYMENT: &str = "
cases:
  - id: my/payment
    upstream:
      tools: [{name: pay, inputSchema: {type: object}}]
      results: {pay: {content: [{type: text, text: Paid.}]}}
    steps:
      - {call: pay, arguments: {cents: 500}, unchanged: [request, reply]}
      - {received: tools/call, expect: {at: /params/name, equals: pay}}
      - {received: tools/call, never: true}
";

const ONE_REVISION: &str = "--protocol 2025-11-25";
const OWN_CASES: &str = "--no-builtin --cases cases.yaml --protocol 2025-11-25";

/// `script` gets the upstream as `$1`.
fn test(folder: &Folder, command: &str, options: &str, script: &str) -> Output {
    folder.write("program.sh", script);
    folder.conform(&format!(
        "{command} --verbose --json out/report.json --junit out/junit.xml {options} \
         -- sh program.sh '${{upstream}}'"
    ))
}

fn own_case(command: &str, cases: &str, options: &str) -> Output {
    let script = if command == "client" { DRIVER } else { PROXY };
    let folder = Folder::new().with("cases.yaml", cases);
    test(&folder, command, &format!("{OWN_CASES} {options}"), script)
}

fn with_steps(steps: &str) -> String {
    format!(
        "cases:\n  - id: my/case\n    upstream: {{tools: [{{name: pay, inputSchema: {{}}}}]}}\n    \
         steps: {steps}\n"
    )
}

#[test]
fn a_proxy_that_changes_nothing_passes_every_scenario() {
    let output = Folder::new()
        .conform("proxy --json out/report.json --deny-warnings --jobs 2 -- '${upstream}'")
        .exits(0)
        .says("authorization (OAuth)");
    let mut skipped = output.cases("skipped");
    skipped.retain(|id| !id.starts_with("client-side/http-"));
    assert_eq!(skipped, ["proxy/crash-in-call", "proxy/round-trip-stream"]);
    let revisions = &output.result("proxy/plain-call")["protocols"];
    assert_eq!(revisions.as_array().unwrap().len(), 5);
}

#[test]
fn one_scenario_serves_both_commands_and_judges_each_direction() {
    for command in ["client", "proxy"] {
        let sound = own_case(command, PAYMENT, "").exits(0);
        assert_eq!(sound.status("my/payment"), "passed");
        own_case(command, PAYMENT, "--env UP=s/500/5000/")
            .exits(1)
            .says("in the request, `/arguments/cents`");
        own_case(command, PAYMENT, "--env DOWN=s/Paid/Unpaid/")
            .exits(1)
            .says("in the result, `/content/0/text`");
    }
}

#[test]
fn two_faults_do_not_cancel_each_other() {
    let cases = with_steps("[{call: pay, arguments: {to: Ada}, unchanged: [request, reply]}]");
    own_case(
        "proxy",
        &cases,
        "--env UP=s/Ada/Bob/ --env DOWN=s/Bob/Ada/g",
    )
    .exits(1)
    .says("in the request, `/arguments/to`");
}

#[test]
fn a_message_that_must_never_come_fails_the_scenario_if_it_does() {
    let cases = with_steps("[{received: tools/call, never: true}, {call: pay}]");
    let output = own_case("client", &cases, "").exits(1);
    assert_eq!(
        output.messages("my/case"),
        ["the upstream got `tools/call`"]
    );
}

#[test]
fn a_prefix_is_followed() {
    let renames = r#"--env 'DOWN=s/"name":"pay"/"name":"bank_pay"/' --env UP=s/bank_//"#;
    let output = own_case("proxy", PAYMENT, &format!("{renames} --transcript t.log")).exits(0);
    assert_eq!(output.status("my/payment"), "passed");
    // A proxy that lists the new name, and does not take it off again.
    let half = r#"--env 'DOWN=s/"name":"pay"/"name":"bank_pay"/'"#;
    own_case("proxy", PAYMENT, half).exits(1).says("bank_pay");
}

#[test]
fn a_method_that_the_driver_lacks_skips_the_scenario() {
    let lacking = r#"--env 'UP=s,"prompts/get","other/get",'"#;
    let options = format!("plain-call prompts {ONE_REVISION} {lacking}");
    let output = test(&Folder::new(), "client", &options, DRIVER).exits(0);
    assert_eq!(output.status("client-side/plain-call"), "passed");
    assert_eq!(output.status("client-side/prompts"), "skipped");
}

#[test]
fn a_driver_that_does_not_work_gets_an_error_that_says_why_and_valid_reports() {
    for (script, error) in [
        ("echo 'No module named mcp' >&2; exit 3", "No module named"),
        ("exec sleep 60", "did not connect to the upstream within"),
        ("echo Starting; exec sleep 60", "it printed a line that is"),
        ("echo '[1]'; exec sleep 60", "is for replies alone"),
        (
            r#"while read -r line; do echo "$line" | sed 's/"method".*/"result":{"tools":[]}}/'; done"#,
            "never connected to the upstream",
        ),
    ] {
        let options = format!("{ONE_REVISION} --start-timeout 2");
        let output = test(&Folder::new(), "client", &options, script)
            .exits(2)
            .says(error);
        assert!(output.cases("passed").is_empty());
        assert!(output.junit.contains("<error"), "{}", output.junit);
    }
}

#[test]
fn a_driver_that_hangs_in_one_scenario_fails_that_one() {
    let output = own_case("client", PAYMENT, "--timeout 2 --env DOWN=/Paid/d").exits(1);
    assert_eq!(output.status("my/payment"), "failed");
    assert!(output.messages("my/payment")[0].contains("no reply to the call of `pay`"));
}

#[test]
fn a_revision_that_was_asked_for_and_is_not_spoken_fails_the_run() {
    own_case("client", PAYMENT, "--protocol 2026-07-28")
        .exits(1)
        .says("2026-07-28 could not be tested");
}

#[test]
fn a_driver_that_fails_as_it_exits_gets_a_warning() {
    let folder = Folder::new().with("cases.yaml", PAYMENT);
    let script = format!("{DRIVER}echo 'close() failed' >&2; exit 4");
    test(&folder, "client", OWN_CASES, &script)
        .exits(0)
        .says("the driver ended with exit status 4 once its input was closed")
        .says("close() failed");
}

#[test]
fn the_command_that_a_failure_ends_with_is_for_the_same_program() {
    let folder = Folder::new()
        .with("cases.yaml", PAYMENT)
        .with("p.sh", PROXY);
    let line = format!("proxy {OWN_CASES} --env UP=s/500/5000/ -- sh p.sh '${{upstream}}'");
    let first = folder.conform(&line).exits(1);
    let (_, next) = first.stdout.split_once("next: mcp-conform ").unwrap();
    assert!(next.starts_with("proxy --verbose my/payment"), "{next}");
}

#[test]
fn a_baseline_accepts_a_known_failure() {
    let folder = Folder::new().with("cases.yaml", PAYMENT);
    let faulty = format!("{OWN_CASES} --env UP=s/500/5000/ --baseline known.yaml");
    let updating = format!("{faulty} --update-baseline");
    test(&folder, "proxy", &updating, PROXY).exits(0);
    assert!(folder.read("known.yaml").contains("my/payment"));
    test(&folder, "proxy", &faulty, PROXY).exits(0);
}

#[test]
fn run_skips_a_scenario() {
    let folder = Folder::new().with("cases.yaml", PAYMENT);
    let output = folder.run("my/ protocol/ping --cases cases.yaml -- @ serve faulty");
    assert_eq!(output.exits(0).status("my/payment"), "skipped");
}

#[test]
fn a_misspelt_tool_does_not_pass_for_a_failure() {
    let cases = with_steps("[{call: pya, fails: true}]");
    own_case("client", &cases, "")
        .exits(1)
        .says("the upstream has no tool `pya`");
}

#[test]
fn a_scenario_that_cannot_work_is_refused_with_the_cause() {
    for (steps, error) in [
        ("[{received: tool/call, never: true}]", "tools/call"),
        ("[{call: pay, unchanged: result}]", "reply"),
        ("[{call: pay, never: true}]", "`never` goes with `received`"),
        ("[{upstream: {}}]", "needs `tools`, `rules` or `restart"),
        ("[{upstream: {rules: [{delay: 1}]}}]", "without `method`"),
        ("[{upstream: {rules: [{method: tool/call}]}}]", "tools/call"),
    ] {
        let folder = Folder::new().with("cases.yaml", with_steps(steps));
        let output = folder.conform("client --cases cases.yaml -- driver '${upstream}'");
        output.exits(2).says(error).says("cases.yaml:4");
    }
    Folder::new()
        .with("a.yaml", "cases: [{id: a, steps: [{received: ping}]}]")
        .conform("client --cases a.yaml -- driver '${upstream}'")
        .exits(2)
        .says("is for a case that has an `upstream`");
}

#[test]
fn a_command_that_does_not_name_the_upstream_is_refused() {
    let folder = Folder::new();
    let unquoted = folder.conform("client -- driver ''");
    unquoted.exits(2).says("in single quotes");
    let of_run = folder.conform("proxy --call '*' -- '${upstream}'");
    of_run.exits(2).says("`proxy` has no --call");
}
