//! Recipes for the fake client, and servers for it to meet.

use super::fake_client::PREFIX;
use crate::support::{Folder, Output, SCRIPTED};
use serde_json::{Value, json};

pub const ON_SAVED_LIST: &str = "--no-builtin --through fake.json --tools server.json";

pub fn recipe(quirks: &str) -> Value {
    let program = std::env::current_exe().unwrap();
    json!({
        "name": "fake",
        "package": "fake-client (npm)",
        "command": [program, "--exact", "through::fake_client::main", "--ignored", "--nocapture"],
        "version_command": ["echo", "fake 1.2.3"],
        "prefix": PREFIX,
        "env": {
            "UPSTREAM": "${upstream}",
            "MODEL": "${model.url}",
            "API": "chat",
            "NOTES": "${project}/notes",
            "QUIRKS": quirks
        }
    })
}

pub fn tool(name: &str) -> Value {
    let parameters = json!({"q": {"type": "string"}});
    json!({
        "name": name,
        "description": format!("The tool that is called {name}."),
        "inputSchema": {"type": "object", "properties": parameters}
    })
}

pub fn tools(names: &[&str]) -> Value {
    json!({"tools": names.iter().map(|name| tool(name)).collect::<Vec<_>>()})
}

/// `script` is for the faulty server. One with only `tools` is a saved list too.
pub fn folder(recipe: &Value, script: &Value) -> Folder {
    Folder::new()
        .with("fake.json", recipe.to_string())
        .with("server.json", script.to_string())
        .with("server.yaml", script.to_string())
}

pub fn on_list(quirks: &str, list: &Value) -> Output {
    folder(&recipe(quirks), list).run(ON_SAVED_LIST)
}

pub fn on_server(folder: &Folder, options: &str) -> Output {
    folder.run(&format!("--through fake.json {options} {SCRIPTED}"))
}

impl Output {
    /// What the JSON report says of a tool in the first client.
    #[track_caller]
    pub fn seen(&self, tool: &str) -> &Value {
        let tools = self.report["through"][0]["tools"].as_array().unwrap();
        tools.iter().find(|seen| seen["tool"] == tool).unwrap()
    }

    /// "TOOL KIND" for each finding of a rule.
    #[track_caller]
    pub fn found(&self, rule: &str) -> Vec<String> {
        let findings = &self.result(&format!("through/fake/{rule}"))["findings"];
        let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
        let findings = findings.as_array().unwrap().iter();
        findings
            .map(|finding| text(&finding["tool"]) + " " + &text(&finding["kind"]))
            .collect()
    }
}
