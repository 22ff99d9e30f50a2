//! The client gets nothing of the user's, and leaves nothing behind.

use super::setting::{ON_SAVED_LIST, folder, recipe, tool, tools};
use serde_json::{Value, json};
use std::path::Path;

#[test]
fn the_client_has_a_scratch_home_and_none_of_the_users_variables() {
    let mut recipe = recipe("spies");
    recipe["files"] = json!({".fake/settings.toml": {"model": {"key": "${model.key}"}}});
    let folder = folder(&recipe, &tools(&["a"]));
    let mut command = folder.run_command(ON_SAVED_LIST);
    command
        .env("OPENAI_API_KEY", "the-users-own")
        .env("HOME", folder.path(""));
    folder.finish(&mut command).exits(0);

    let notes: Value = serde_json::from_str(&folder.read("notes")).unwrap();
    assert!(!notes.to_string().contains("the-users-own"));
    assert_eq!(
        notes["settings"],
        "[model]\nkey = \"dummy-key-of-mcp-conform\"\n"
    );
    assert_eq!(notes["env"]["HTTPS_PROXY"], notes["env"]["MODEL"]);
    for scratch in [
        &notes["env"]["HOME"],
        &notes["env"]["TMPDIR"],
        &notes["cwd"],
    ] {
        assert!(!Path::new(scratch.as_str().unwrap()).exists(), "{scratch}");
    }
    if cfg!(target_os = "linux") {
        // One that has ended but was not yet waited for has no command line.
        let left = std::fs::read(format!("/proc/{}/cmdline", notes["child"]));
        assert_eq!(left.unwrap_or_default(), b"");
    }
}

#[test]
fn a_tool_of_the_client_is_never_called_for_one_of_the_server() {
    let mut recipe = recipe("no-prefix");
    recipe.as_object_mut().unwrap().remove("prefix");
    let mut twin = tool("shell");
    twin["description"] = "Does it.".into();
    let folder = folder(&recipe, &json!({"tools": [twin, tool("a")]}));
    let output = folder.run(ON_SAVED_LIST).exits(1);
    assert_eq!(output.found("tools"), ["shell dropped"]);
    assert_eq!(output.seen("shell")["calls"], json!([]));
    assert_eq!(output.seen("a")["verdict"], "works");
}
