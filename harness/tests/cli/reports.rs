//! The report files, their schemas, and the samples in reports/.

use crate::support::{Folder, tool_with_ref};
use std::path::Path;

fn in_project(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn assert_fits(schema: &str, report: &str) {
    let schema =
        serde_json::from_str(&std::fs::read_to_string(in_project(schema)).unwrap()).unwrap();
    let report = serde_json::from_str(report).unwrap();
    jsonschema::validate(&schema, &report).unwrap();
    assert!(!jsonschema::is_valid(
        &schema,
        &serde_json::json!({"version": 1})
    ));
}

/// `UPDATE=1 cargo test` writes the samples anew.
#[test]
fn the_samples_are_current_and_fit_their_schemas() {
    let read = |name| std::fs::read(in_project(name)).unwrap();
    let folder = Folder::new()
        .with("server.yaml", read("cases/demo/server.yaml"))
        .with("cases.yaml", read("cases/demo/cases.yaml"));
    folder
        .conform("snapshot -o old.json -- @ serve sound")
        .exits(0);
    let target = "-- @ serve faulty --script server.yaml";
    let files = "--junit run.xml --json run.json --markdown run.md --html run.html \
                 --sarif run.sarif --badge badge.svg";
    folder
        .conform(&format!(
            "run no-ref draft-07 demo/ protocol/stdout --cases cases.yaml {files} {target}"
        ))
        .exits(1);
    folder
        .conform(&format!("diff old.json --json diff.json {target}"))
        .exits(1);
    assert_fits("reports/schemas/run.json", &folder.read("run.json"));
    assert_fits("reports/schemas/diff.json", &folder.read("diff.json"));
    let times = regex::Regex::new(r#"(time="|"seconds": )[0-9.e-]+"#).unwrap();
    let stamps = regex::Regex::new(r#"timestamp="[^"]*""#).unwrap();
    for name in [
        "run.xml",
        "run.json",
        "run.md",
        "run.html",
        "run.sarif",
        "badge.svg",
        "diff.json",
    ] {
        let written = folder
            .read(name)
            .replace(crate::support::BINARY, "mcp-conform");
        let written = stamps
            .replace_all(
                &times.replace_all(&written, "${1}0"),
                r#"timestamp="2026-01-01T00:00:00Z""#,
            )
            .into_owned();
        let sample = in_project("reports/samples").join(name);
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&sample, &written).unwrap();
        }
        assert!(
            std::fs::read_to_string(sample).unwrap() == written,
            "reports/samples/{name} is out of date; run UPDATE=1 cargo test"
        );
    }
}

#[test]
fn one_cause_is_one_entry_for_people_and_one_finding_a_tool_in_json() {
    let tools: String = (0..30)
        .map(|number| tool_with_ref(&format!("t{number}")))
        .collect();
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{tools}"));
    let output = folder
        .run("--profile all --html r.html --tools tools.yaml")
        .exits(1)
        .says("30 times in 30 tools");
    assert_eq!(
        (
            output.stdout.matches("error[portable/no-ref]").count(),
            output.messages("portable/no-ref").len()
        ),
        (1, 30)
    );
    let page = folder.read("r.html");
    assert!(
        page.contains("Tools by client")
            && page.contains("Not tested")
            && !page.contains("<script")
    );
    assert!(page.contains(output.report["server"]["tools_sha256"].as_str().unwrap()));
}

#[test]
fn colours_and_annotations_follow_the_environment() {
    let folder = Folder::new().with("tools.yaml", format!("tools:\n{}", tool_with_ref("a")));
    let stdout = |options: &str, variable: &str, value: &str| {
        folder
            .finish(
                folder
                    .command(&format!("run --tools tools.yaml {options}"))
                    .env(variable, value),
            )
            .exits(1)
            .stdout
    };
    assert!(
        stdout("--color always", "NO_COLOR", "").contains('\x1b')
            && !stdout("", "CLICOLOR_FORCE", "1").contains('\x1b')
    );
    assert!(
        stdout("", "GITHUB_ACTIONS", "true")
            .contains("\n::error title=portable/no-ref::a takes `user`")
    );
    assert!(!stdout("", "GITHUB_ACTIONS", "").contains("::error"));
    for line in stdout("--format json", "GITHUB_ACTIONS", "true").lines() {
        serde_json::from_str::<serde_json::Value>(line).unwrap();
    }
}

#[test]
fn a_reader_that_goes_away_costs_no_report() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder
        .finish(folder.run_command("-- @ serve sound").stdout(writer))
        .exits(0);
    assert!(!output.cases("passed").is_empty());
}

#[test]
fn the_page_shows_how_exploring_reached_each_tool() {
    let folder = Folder::new();
    folder.conform("run explore/ --call put --call get --html r.html -- @ serve faulty");
    let page = folder.read("r.html");
    assert!(page.contains(r#"<b class="good">2 tools</b> succeeded"#));
    assert!(page.contains(r#"<h2 class="area">exploration</h2>"#));
    let (_, sequences) = page.split_once("<h2>Explored sequences</h2>").unwrap();
    let (_, of_put) = sequences.split_once("<summary><code>put<").unwrap();
    assert!(of_put.contains("<li><code>put {"), "{of_put}");
}

#[test]
fn the_page_lists_each_check_of_the_authorization() {
    let folder = Folder::new();
    let served = folder.serve("faulty --fault takes-any-token");
    let target = format!("--oauth --url {}", served.url);
    folder.conform(&format!("run auth/made-up-token --html r.html {target}"));
    let page = folder.read("r.html");
    let (_, checks) = page.split_once(r#""area">authorization</h2>"#).unwrap();
    let check = checks.split("</li>").next().unwrap();
    assert!(check.contains(">failed<") && check.contains("auth/made-up-token"));
}
