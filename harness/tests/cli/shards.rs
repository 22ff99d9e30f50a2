//! The shards of a run together miss nothing that the whole run finds.

use crate::support::{ECHO_CASE, Folder, SCRIPTED};

#[test]
fn a_shard_with_only_skipped_cases_passes_if_another_has_one_that_runs() {
    let skipped =
        |id: &str| format!("cases: [{{id: {id}, requires: {{transport: http}}, check: ping}}]");
    for (other, code) in [
        (ECHO_CASE.to_owned(), 0),
        (skipped("my/b"), 2),
        ("cases: [{id: my/b, check: task-list}]".to_owned(), 2),
    ] {
        Folder::new()
            .with("c/a.yaml", skipped("my/a"))
            .with("c/b.yaml", other)
            .run("--no-builtin --cases c --shard 1/2 -- @ serve faulty")
            .exits(code);
    }
}

#[test]
fn the_last_shard_of_the_specification_passes_a_sound_server() {
    Folder::new()
        .run("--profile spec --shard 4/4 -- @ serve sound")
        .exits(0);
}

#[test]
fn a_lost_tool_list_is_reported_where_no_shard_has_its_case() {
    let output = Folder::new()
        .with("server.yaml", "faults: [hang-on-list]")
        .run(&format!(
            "unknown-method protocol/ping --shard 1/2 --timeout 2 {SCRIPTED}"
        ));
    assert_eq!(output.cases("failed"), ["protocol/connect"]);
}
