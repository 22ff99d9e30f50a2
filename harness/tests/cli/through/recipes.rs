//! Recipes that are wrong, and clients that are missing or do not work.

use super::setting::{ON_SAVED_LIST, folder, on_list, recipe, tools};
use crate::support::Output;
use serde_json::{Value, json};

fn with(key: &str, value: Value) -> Output {
    let mut recipe = recipe("");
    recipe[key] = value;
    folder(&recipe, &tools(&["a"])).run(ON_SAVED_LIST)
}

#[test]
fn a_missing_client_is_errored_with_its_package() {
    let folder = folder(&recipe(""), &tools(&["a"]));
    // The filter leaves out the rule that would say it.
    let mut command = folder.run_command("codex/results --through codex --tools server.json");
    let output = folder.finish(command.env("PATH", folder.path("empty")));
    let output = output.exits(1).says("install @openai/codex");
    assert_eq!(output.cases("errored"), ["through/codex/results"]);
    assert_eq!(output.report["clients"][0]["verdict"], "not judged");

    let failing = json!(["sh", "-c", "echo no such module; exit 1"]);
    with("version_command", failing)
        .exits(1)
        .says("no such module")
        .says("install fake-client");
}

#[test]
fn a_client_that_never_reaches_the_stand_ins_is_errored_with_its_output() {
    let output = on_list("crashes", &tools(&["a"]))
        .exits(1)
        .says("the settings are wrong");
    assert_eq!(output.cases("errored"), ["through/fake/server"]);
    assert!(output.cases("passed").is_empty());

    assert_eq!(
        with("command", json!(["true"])).exits(1).found("server"),
        ["- never-connects"]
    );
    assert_eq!(
        with("prefix", json!("wrong_")).exits(1).found("server"),
        ["- wrong-prefix"]
    );
}

#[test]
fn a_client_that_hangs_is_ended() {
    let mut recipe = recipe("");
    recipe["command"] = json!(["sleep", "600"]);
    recipe.as_object_mut().unwrap().remove("version_command");
    let folder = folder(&recipe, &tools(&["a"]));
    let output = folder.run(&format!("--start-timeout 0.1 {ON_SAVED_LIST}"));
    output.exits(1).says("was silent for 0.1 s");
}

#[test]
fn a_wrong_recipe_is_refused_with_its_cause() {
    let mistakes = [
        ("comand", json!([]), "did you mean `command`"),
        ("command", json!("fake --go"), "a list of words"),
        (
            "command",
            json!(["${env.KEY}"]),
            "unknown variable `env.KEY`",
        ),
        ("name", json!("a/b"), "letters, digits"),
        ("files", json!({"../outside": ""}), "no path inside"),
        ("files", json!({"~/.fake": ""}), "no path inside"),
        (
            "env",
            json!({"UPSTREAM": "${upstream}"}),
            "never gives the client `${model.url}`",
        ),
        (
            "env",
            json!({"MODEL": "${model.url}"}),
            "never gives the client `${upstream}`",
        ),
        ("version", json!(2), "version"),
    ];
    for (key, value, cause) in mistakes {
        with(key, value).exits(2).says("fake.json").says(cause);
    }
    let folder = folder(&recipe(""), &tools(&["a"]));
    let output = folder.run("--through codx --tools server.json");
    output.exits(2).says("did you mean `codex`");
}

#[test]
fn a_stored_version_1_recipe_still_means_the_same() {
    let stored = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/harness/tests/formats/v1-recipe"
    );
    let folder = folder(&recipe(""), &tools(&["a"]));
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), folder.path("agent")).unwrap();
    let output = folder.run(&format!(
        "--config '{stored}/mcp-conform.toml' --no-builtin --tools server.json"
    ));
    let output = output.exits(0).says("ran 2.0.1");
    assert_eq!(output.cases("passed").len(), 6);
    assert_eq!(output.report["through"][0]["title"], "My agent");
}
