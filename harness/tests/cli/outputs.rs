//! Whole outputs: the terminal text and every report format, compared with the files in outputs/.
//!
//! After a change that is meant, `INSTA_UPDATE=always cargo test --test cli outputs` rewrites them.

use crate::support::{BINARY, Folder, tool_with_ref};

/// What differs from run to run, and what stands for it.
const VARYING: [(&str, &str); 6] = [
    (r#"(time="|"seconds": |"exec_time": "?)[0-9.e-]+"#, "${1}0"),
    (r#"timestamp="[^"]*""#, r#"timestamp="TIME""#),
    (r"finished in [0-9.]+s", "finished in 0s"),
    (r"(?m)^[0-9]+\.[0-9]{3} #", "0.000 #"),
    (r"127\.0\.0\.1:[0-9]+", "127.0.0.1:PORT"),
    (r"mcp-conform-[0-9a-f]{16,}", "mcp-conform-TOKEN"),
];

const DEMO_SERVER: &str = "-- @ serve faulty --script server.yaml";
const ALL_REPORTS: &str = "--junit run.xml --json run.json --markdown run.md --html run.html \
                           --sarif run.sarif --badge badge.svg";
const REPORT_FILES: [&str; 6] = [
    "run.xml",
    "run.json",
    "run.md",
    "run.html",
    "run.sarif",
    "badge.svg",
];

/// One case for each way in which a case can end.
const EVERY_STATUS: &str = r#"
cases:
  - id: my/passes
    steps: [{ call: echo, arguments: { value: a } }]
  - id: my/fails
    title: Echo gives another word
    why: To show a failure.
    fix: Expect the word that was sent.
    steps:
      - call: echo
        arguments: { value: "<b>a</b> & ]]>" }
        expect: [{ at: /structuredContent/value, equals: b }]
  - id: my/warns
    level: warning
    steps: [{ call: echo, arguments: { value: a }, fails: true }]
  - id: my/is-skipped
    requires: { tools: [absent] }
    steps: [{ call: absent }]
  - id: my/is-not-judged
    setup: [{ call: echo, arguments: { value: a }, fails: true }]
    steps: [{ call: echo, arguments: { value: a } }]
"#;

fn demo_folder() -> Folder {
    Folder::new()
        .with(
            "server.yaml",
            include_str!("../../../cases/demo/server.yaml"),
        )
        .with("cases.yaml", include_str!("../../../cases/demo/cases.yaml"))
        .with("statuses.yaml", EVERY_STATUS)
}

/// Runs a command, and gives all that its user sees.
fn screen(folder: &Folder, line: &str) -> String {
    let output = folder.conform(line);
    let code = output.code.unwrap();
    format!(
        "$ mcp-conform {line}\n{}--- stderr\n{}--- exit {code}\n",
        output.stdout, output.stderr
    )
}

#[track_caller]
fn assert_output(name: &str, output: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("outputs");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_filters(VARYING);
    let output = output
        .replace(BINARY, "mcp-conform")
        .replace(env!("CARGO_PKG_VERSION"), "VERSION");
    settings.bind(|| insta::assert_snapshot!(name, output));
}

#[track_caller]
fn assert_screen(name: &str, folder: &Folder, line: &str) {
    assert_output(name, &screen(folder, line));
}

#[track_caller]
fn assert_reports(name: &str, folder: &Folder) {
    for file in REPORT_FILES {
        assert_output(
            &format!("{name}-{}", file.replace('.', "-")),
            &folder.read(file),
        );
    }
}

#[test]
fn a_sound_server() {
    assert_screen("sound", &Folder::new(), "run --call echo -- @ serve sound");
}

#[test]
fn several_servers_in_every_format() {
    let config = format!(
        "[servers.old]\ncommand = ['{BINARY}', 'serve', 'faulty', '--script', 'server.yaml']\n\
         [servers.new]\ncommand = ['{BINARY}', 'serve', 'sound']\n\
         [servers.unset]\ncommand = ['${{env.NO_SUCH_VARIABLE}}']\n"
    );
    let folder = demo_folder().with("mcp-conform.toml", config);
    let cases = "my/passes my/is-skipped no-ref protocol/ping --cases statuses.yaml";
    let line = format!("run {cases} --all-servers --min-coverage 50 {ALL_REPORTS}");
    assert_screen("several", &folder, &line);
    assert_reports("several", &folder);
}

#[test]
fn a_sound_server_over_http() {
    let folder = Folder::new();
    let served = folder.serve("faulty");
    assert_screen("sound-http", &folder, &format!("run --url {}", served.url));
}

#[test]
fn every_status_in_every_format() {
    let folder = demo_folder();
    let cases = "my/ demo/ no-ref --cases cases.yaml --cases statuses.yaml";
    assert_screen(
        "statuses",
        &folder,
        &format!("run {cases} {ALL_REPORTS} {DEMO_SERVER}"),
    );
    assert_reports("statuses", &folder);
    for (name, option) in [("verbose", "--verbose"), ("pretty", "--format pretty")] {
        let line = format!("run {cases} {option} {DEMO_SERVER}");
        assert_screen(&format!("statuses-{name}"), &folder, &line);
    }
    assert_screen(
        "statuses-libtest-json",
        &folder,
        &format!("run {cases} --format json {DEMO_SERVER}"),
    );
}

#[test]
fn the_table_of_clients_in_every_format() {
    let folder = Folder::new().with(
        "tools.yaml",
        format!("tools:\n{}{}", tool_with_ref("a"), tool_with_ref("b")),
    );
    let options = "portable/ client/ tools/ --profile codex,claude-desktop,openai-strict";
    assert_screen(
        "clients",
        &folder,
        &format!("run {options} {ALL_REPORTS} --tools tools.yaml"),
    );
    assert_reports("clients", &folder);
}

#[test]
fn annotations_on_github() {
    let folder = demo_folder();
    let mut command = folder.command(&format!(
        "run my/ --quiet --cases statuses.yaml {DEMO_SERVER}"
    ));
    let output = folder.finish(command.env("GITHUB_ACTIONS", "true"));
    let token = output
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix("::stop-commands::"))
        .unwrap();
    assert_output("github", &output.stdout.replace(token, "TOKEN"));
}

#[test]
fn protocol_faults() {
    let faults = "--fault banner-on-stdout --fault duplicate-replies --fault wrong-error-codes";
    assert_screen(
        "protocol-faults",
        &Folder::new(),
        &format!("run -- @ serve faulty {faults}"),
    );
}

#[test]
fn a_crash_and_a_server_that_never_starts() {
    let folder = demo_folder();
    let crashing =
        "run --no-builtin --cases statuses.yaml my/passes -- @ serve faulty --fault crash-on-call";
    assert_screen("crash", &folder, crashing);
    assert_screen("no-start", &folder, "run --json - -- ./no-such-server");
}

#[test]
fn generated_calls_and_their_saved_cases() {
    let folder = demo_folder();
    assert_screen(
        "generated",
        &folder,
        &format!("run roundtrip/ --call echo --save-failures saved {DEMO_SERVER}"),
    );
    let mut names: Vec<_> = std::fs::read_dir(folder.path("saved"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    names.sort();
    let saved: Vec<String> = names
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    assert_output("generated-saved", &saved.join("---\n"));
}

#[test]
fn a_baseline() {
    let folder = demo_folder();
    let run = "run my/ no-ref --cases statuses.yaml --baseline known.yaml";
    let written = screen(&folder, &format!("{run} --update-baseline {DEMO_SERVER}"));
    let stale = screen(&folder, &format!("{run} -- @ serve sound"));
    assert_output(
        "baseline",
        &[written, folder.read("known.yaml"), stale].join("\n"),
    );
}

#[test]
fn a_transcript() {
    let folder = demo_folder();
    let cases = "my/passes --no-builtin --cases statuses.yaml";
    folder
        .conform(&format!(
            "run {cases} --transcript wire.log -- @ serve faulty"
        ))
        .exits(0);
    assert_output("transcript", &folder.read("wire.log"));
}

#[test]
fn snapshot_diff_and_fix() {
    let folder = demo_folder();
    folder
        .conform("snapshot -o old.json -- @ serve sound")
        .exits(0);
    assert_screen("snapshot", &folder, &format!("snapshot {DEMO_SERVER}"));
    assert_screen(
        "diff",
        &folder,
        &format!("diff old.json {ALL_REPORTS} {DEMO_SERVER}"),
    );
    assert_reports("diff", &folder);
    assert_screen("fix", &folder, &format!("fix {DEMO_SERVER}"));
}

#[test]
fn explain_lint_and_init() {
    let folder = demo_folder();
    assert_screen("explain-rule", &folder, "explain portable/no-ref");
    assert_screen("explain-client", &folder, "explain cursor");
    assert_screen("lint", &folder, "lint cases.yaml statuses.yaml");
    assert_screen("init", &folder, "init -- @ serve sound");
    assert_output("init-config", &folder.read("mcp-conform.toml"));
}

#[test]
fn help() {
    let folder = Folder::new();
    assert_screen("help", &folder, "--help");
    assert_screen("help-run", &folder, "run --help");
}

#[test]
fn bad_input() {
    let folder = demo_folder()
        .with(
            "key.yaml",
            "cases:\n  - id: a\n    steps: [{ call: echo, expcet: [] }]\n",
        )
        .with("check.yaml", "cases:\n  - { id: a, check: pign }\n")
        .with("cut.json", "{\"tools\": [")
        .with("known.yaml", "failures: [{ case: portable/no-reff }]\n");
    let lines = [
        "run",
        "run --cases absent.yaml -- @ serve sound",
        "run --cases key.yaml -- @ serve sound",
        "run --cases check.yaml -- @ serve sound",
        "run --tools cut.json",
        "run --baseline known.yaml -- @ serve sound",
        "run --profile portible -- @ serve sound",
        "run --protocol 2025-11-26 -- @ serve sound",
        "run no-such-case -- @ serve sound",
        "run --call absent -- @ serve sound",
        "run --header 'A: b' -- @ serve sound",
        "run --update-baseline -- @ serve sound",
        "run --json same --junit same -- @ serve sound",
        "explain no-reff",
    ];
    let screens: Vec<String> = lines.iter().map(|line| screen(&folder, line)).collect();
    assert_output("bad-input", &screens.join("\n"));
}

#[cfg(unix)]
#[test]
fn libtests_lines_wait_for_room_in_a_non_blocking_stdout() {
    use std::io::BufRead as _;

    const CASES: usize = 3000;
    let name = "x".repeat(100);
    let cases: String = (0..CASES)
        .map(|number| format!("- {{id: my/{name}-{number}, check: ping}}\n"))
        .collect();
    let folder = Folder::new().with("many.yaml", format!("cases:\n{cases}"));
    let (output, its_output) = std::os::unix::net::UnixStream::pair().unwrap();
    its_output.set_nonblocking(true).unwrap();
    let mut child = (folder.command("run --list --no-builtin --cases many.yaml"))
        .stdout(std::os::fd::OwnedFd::from(its_output))
        .spawn()
        .unwrap();
    let mut lines = std::io::BufReader::new(output).lines();
    lines.next().unwrap().unwrap();
    // A reader that lags lets the socket fill up.
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(lines.count(), CASES - 1);
    assert!(child.wait().unwrap().success());
}
