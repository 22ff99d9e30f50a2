//! Finding a server's era, and how often that starts it.

use crate::support::{ECHO_CASE, Folder, Output};

/// Runs the default suite and one own case; returns the number of starts too.
fn run(script: &str, before: &str, options: &str) -> (Output, usize) {
    let folder = Folder::new()
        .with("server.yaml", script)
        .with("own.yaml", ECHO_CASE);
    let launch = format!("echo >> starts; {before} exec \"$0\" serve faulty --script server.yaml");
    let output = folder.run(&format!("--cases own.yaml {options} -- sh -c '{launch}' @"));
    (output, folder.read("starts").len())
}

#[test]
fn every_kind_of_server_is_found_within_the_allowed_starts() {
    for (script, before, protocols, most_starts) in [
        ("{}", "", &["2026-07-28", "2025-11-25"][..], 4),
        ("{}", "sleep 1.5;", &["2026-07-28", "2025-11-25"], 4),
        ("protocols: [2026-07-28]", "", &["2026-07-28"], 3),
        ("protocols: [2025-06-18]", "", &["2025-06-18"], 1),
        (
            "{protocols: [2024-11-05], faults: [silent-on-discover]}",
            "",
            &["2024-11-05"],
            2,
        ),
        (
            "{protocols: [2024-11-05], faults: [dies-on-discover]}",
            "",
            &["2024-11-05"],
            2,
        ),
    ] {
        let (output, starts) = run(script, before, "--timeout 4");
        assert_eq!(
            output.report["server"]["protocols"],
            serde_json::json!(protocols),
            "{script}\n{}",
            output.stderr
        );
        assert_eq!(
            output.result("my/echo")["protocols"],
            serde_json::json!([protocols[0]]),
            "{script}"
        );
        assert!(
            starts <= most_starts,
            "{script} {before} was started {starts} times"
        );
        output.exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_the_probe_hangs_is_started_again() {
    let hangs_at_first = "if [ $(wc -l < starts) = 1 ]; then exec cat 3>&1 > /dev/null; fi;";
    let (output, starts) = run(
        "protocols: [2025-11-25]",
        hangs_at_first,
        "--no-builtin --timeout 2 --start-timeout 600",
    );
    assert_eq!((output.exits(0).status("my/echo"), starts), ("passed", 2));
}

#[test]
fn a_revision_that_was_asked_for_and_is_not_spoken_is_no_pass() {
    run("protocols: [2025-11-25]", "", "--protocol 2026-07-28")
        .0
        .exits(2)
        .says("does not speak 2026-07-28");
    let (output, _) = run(
        "protocols: [2025-11-25]",
        "",
        "--protocol 2025-11-25 --protocol 2024-11-05",
    );
    assert_eq!(output.exits(1).cases("errored"), ["protocol/connect"]);
}

#[test]
fn a_server_that_exits_or_never_answers_is_exit_2_with_its_last_words() {
    let folder = Folder::new();
    let output = folder
        .run("-- sh -c 'echo no database >&2; exit 7'")
        .exits(2)
        .says("exit status 7")
        .says("| no database");
    assert!(
        output.junit.contains("no database") && output.cases("errored") == ["protocol/connect"]
    );
    folder
        .run("--start-timeout 0.3 -- sleep 600")
        .exits(2)
        .says("within the start timeout of 0.3 s");
}
