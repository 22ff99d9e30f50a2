//! Known failures, saved failures, and the command that runs one again.

use crate::support::{BINARY, ECHO_CASE, Folder, SCRIPTED, plain_tool, tool_with_ref};

fn serve(folder: &Folder, tools: &[String]) {
    folder.write("server.yaml", format!("tools:\n{}", tools.concat()));
}

#[test]
fn a_known_failure_passes_a_new_one_fails_and_a_mended_one_is_stale() {
    let folder = Folder::new();
    let run = |options: &str| folder.run(&format!("--baseline known.yaml {options} {SCRIPTED}"));
    serve(&folder, &[tool_with_ref("a"), plain_tool("b")]);
    run("").exits(2).says("cannot read known.yaml");
    run("--update-baseline").exits(0);
    folder.write(
        "known.yaml",
        folder.read("known.yaml") + "    reason: waits for the SDK\n",
    );
    let known = run("").exits(0);
    assert_eq!(
        (
            known.status("portable/no-ref"),
            &known.result("portable/no-ref")["baselined"]
        ),
        ("failed", &true.into())
    );
    assert!(
        known
            .junit
            .contains(r#"message="known failure: waits for the SDK""#)
            && !known.junit.contains("<failure")
    );

    serve(&folder, &[tool_with_ref("a"), tool_with_ref("b")]);
    assert!(run("").exits(1).result("portable/no-ref")["baselined"].is_null());
    run("--update-baseline").exits(0);
    assert!(folder.read("known.yaml").ends_with(
        "tool: a\n    reason: waits for the SDK\n  - case: portable/no-ref\n    tool: b\n"
    ));

    serve(&folder, &[tool_with_ref("a"), plain_tool("b")]);
    assert!(
        run("")
            .exits(1)
            .messages("portable/no-ref")
            .contains(&"stale baseline entry: portable/no-ref no longer fails for `b`")
    );
    run("--skip no-ref").exits(0);
    run("--profile spec").exits(0);
    run("--profile spec --update-baseline").exits(0);
    assert!(
        folder.read("known.yaml").contains("tool: b"),
        "an entry that was not tested was dropped"
    );
    run("--update-baseline").exits(0);
    assert!(!folder.read("known.yaml").contains("tool: b"));
}

#[test]
fn what_was_not_judged_is_never_known_and_a_failed_run_keeps_the_baseline() {
    let before = "failures: [{case: portable/no-ref}]\n";
    let folder = Folder::new().with("known.yaml", before);
    let output = folder
        .run("no-ref --baseline known.yaml -- @ serve faulty --fault list-fails")
        .exits(1);
    assert!(!output.stdout.contains("stale"));
    folder
        .run("--baseline known.yaml --update-baseline -- no-such-server")
        .exits(2);
    assert_eq!(folder.read("known.yaml"), before);
}

#[test]
fn a_wrong_entry_gets_its_line_and_the_nearest_name() {
    for (entry, expected) in [
        ("case: portable/no-reff", "did you mean `portable/no-ref`?"),
        ("cas: a", "did you mean `case`?"),
    ] {
        let folder = Folder::new().with("known.yaml", format!("failures:\n  - {entry}\n"));
        folder
            .run("--baseline known.yaml -- never-started")
            .exits(2)
            .says("known.yaml:2: ")
            .says(expected);
    }
}

#[test]
fn each_saved_failure_fails_alone_and_passes_once_mended() {
    let tools = |first: String| {
        format!(
            "tools:\n{first}  - {{name: n, inputSchema: {{type: object}}, \
             outputSchema: {{type: object, required: [n]}}}}\n"
        )
    };
    let result = |structure: &str| {
        format!(
            "results: {{n: {{content: [{{type: text, text: '{structure}'}}], \
             structuredContent: {structure}}}}}\n"
        )
    };
    let own = "cases:
  - {id: my/n, steps: [{call: '${var.tool}', expect: {at: /structuredContent/n, equals: 1}}]}
  - {id: my/drift, drift: {before: old.json}}";
    let old = r#"[{
        "name": "a",
        "inputSchema": {"type": "object", "properties": {"user": {"type": "string"}}}
    }]"#;
    let broken = tools(
        tool_with_ref("a").replace("{U: {type: string}}", "{U: {type: string, minLength: 2}}"),
    ) + &result("{}")
        + "faults: [doubled-backslashes, banner-on-stdout]";
    let folder = Folder::new()
        .with("own.yaml", own)
        .with("old.json", old)
        .with("server.yaml", broken);
    let save = format!("--cases own.yaml --var tool=n --call a --save-failures saved {SCRIPTED}");
    let failed = folder.run(&save).exits(1).cases("failed").len();
    let files = || {
        std::fs::read_dir(folder.path("saved"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect::<Vec<_>>()
    };
    let saved = files();
    assert!(failed >= 6 && saved.len() >= failed, "{saved:?}");
    folder.run(&save).exits(1);
    assert_eq!(
        files().len(),
        saved.len(),
        "a second run saved the same failures again"
    );
    std::fs::remove_file(folder.path("old.json")).unwrap();
    for name in &saved {
        let output = folder.run(&format!("--no-builtin --cases saved/{name} {SCRIPTED}"));
        assert_eq!(
            output.cases("failed").len(),
            1,
            "{}\n{}{}",
            folder.read(&format!("saved/{name}")),
            output.stdout,
            output.stderr
        );
    }
    folder.write(
        "server.yaml",
        tools(plain_tool("a")) + &result(r#"{"n": 1}"#),
    );
    assert_eq!(
        folder
            .run(&format!("--no-builtin --cases saved {SCRIPTED}"))
            .exits(0)
            .cases("passed")
            .len(),
        saved.len()
    );
}

#[test]
fn the_rerun_command_runs_that_case_alone() {
    let folder = Folder::new().with("it's here/a.yaml", ECHO_CASE);
    let output = folder
        .run("--cases \"it's here\" --seed 7 -- @ serve faulty --fault crash-on-call")
        .exits(1);
    let command = output.result("my/echo")["rerun"].as_str().unwrap();
    assert!(
        command.contains("--seed 7") && command.contains(BINARY),
        "{command}"
    );
    let again = folder
        .run(command.strip_prefix("mcp-conform run ").unwrap())
        .exits(1);
    assert_eq!(
        (again.results().len(), again.status("my/echo")),
        (1, "failed")
    );
}

#[test]
fn a_saved_failure_needs_neither_the_profile_nor_the_call_that_found_it() {
    let nullable = plain_tool("a").replace("type: string", "type: [string, 'null']");
    let folder = Folder::new().with(
        "server.yaml",
        format!("tools:\n{nullable}results: {{a: {{content: [{{type: text}}]}}}}"),
    );
    folder
        .run(&format!(
            "--profile cursor --call a --save-failures saved {SCRIPTED}"
        ))
        .exits(1);
    let again = folder
        .run(&format!("--no-builtin --cases saved {SCRIPTED}"))
        .exits(1);
    assert_eq!(
        again.cases("failed").len(),
        again.results().len(),
        "{}",
        again.stdout
    );
    assert!(
        again.stdout.contains("saved/portable-type-list")
            && again.stdout.contains("saved/tools-call-results")
    );
}
