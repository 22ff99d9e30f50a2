//! Which clients a fault is said to hurt, and users' own profiles and rules.

use crate::support::{Folder, Output, read_from_repository};
use serde_json::{Value, json};

fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn with_tools(tools: &[Value]) -> Folder {
    Folder::new().with("tools.json", json!(tools).to_string())
}

/// The clients that a case's only finding names, as in "cursor:call gemini-cli:call?".
/// Each comes with its effect, and with "?" where that effect does not fail the run.
fn hurt(output: &Output, id: &str) -> String {
    let findings = output.result(id)["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 1, "{findings:?}");
    let describe = |hurt: &Value| {
        let doubt = if hurt["level"] == "warning" && hurt["effect"] != "silent" {
            "?"
        } else {
            ""
        };
        format!(
            "{}:{}{doubt}",
            hurt["client"].as_str().unwrap(),
            hurt["effect"].as_str().unwrap()
        )
    };
    let mut clients: Vec<String> = findings[0]["clients"]
        .as_array()
        .into_iter()
        .flatten()
        .map(describe)
        .collect();
    clients.sort();
    clients.join(" ")
}

fn column<'a>(output: &'a Output, client: &str) -> &'a Value {
    output.report["clients"]
        .as_array()
        .unwrap()
        .iter()
        .find(|column| column["client"] == client)
        .unwrap()
}

#[test]
fn the_cost_depends_on_where_and_how_a_rule_is_broken() {
    let closed_tuple =
        json!({"type": "array", "prefixItems": [{"type": "string"}], "items": false});
    let returning = |properties: Value| {
        json!({
            "name": "a",
            "inputSchema": {"type": "object"},
            "outputSchema": {"type": "object", "properties": properties},
        })
    };
    let rows = [
        (
            tool("a", json!({"x": {"type": "array"}})),
            "portable/array-items",
            "codex-functions:silent codex:silent gemini:request openai-strict:request \
             openai:request vscode:request",
        ),
        (
            tool("a", json!({"x": {"type": ["array", "null"]}})),
            "portable/array-items",
            "codex-functions:silent codex:silent gemini:request openai-strict:request \
             openai:request",
        ),
        (
            tool(
                "a",
                json!({"x": {"type": "object", "properties": {"y": true}}}),
            ),
            "portable/boolean-schema",
            "codex-functions:silent codex:silent gemini:request openai-strict:request \
             strands:silent",
        ),
        (
            returning(json!({"x": true})),
            "portable/boolean-schema",
            "claude-code:server? claude-desktop:server gemini-cli:server ts-sdk-1:server",
        ),
        (
            tool("a", json!({"x": closed_tuple})),
            "portable/draft-07",
            "codex-functions:silent codex:silent copilot:silent draft-07:call gemini-cli:call \
             gemini:request openai-strict:request qwen-code:call vscode:request",
        ),
        (
            returning(json!({"x": closed_tuple})),
            "portable/draft-07",
            "cursor:call draft-07:call gemini-cli:call opencode:call ts-sdk-1:call",
        ),
        (
            tool(&"n".repeat(65), json!({})),
            "portable/tool-name",
            "bedrock:request claude-desktop:server copilot:silent cursor:tool gemini-cli:silent \
             openai-strict:request openai:request qwen-code:silent strands:call vscode:silent",
        ),
        (
            tool(
                "a",
                json!({"x": {"type": "object"}, "y": {"$ref": "#/properties/x"}}),
            ),
            "portable/no-ref",
            "claude-code:call? claude-desktop:call gemini:request",
        ),
        (
            tool("a", json!({"x": {"type": "string", "format": "uri"}})),
            "client/unsupported-keyword",
            "codex-functions:silent codex:silent copilot:silent gemini:request? \
             openai-strict:request vscode:silent",
        ),
        (
            tool("a", json!({"x": {"type": "string", "const": "b"}})),
            "client/unsupported-keyword",
            "gemini:request",
        ),
        (
            tool("a", json!({"x": {}})),
            "portable/missing-type",
            "claude-code:silent gemini-cli:tool? gemini:request strands:silent",
        ),
        (
            tool("a", json!({"x": {"enum": [1]}})),
            "portable/missing-type",
            "codex-functions:silent gemini-cli:tool? gemini:request strands:silent",
        ),
    ];
    for (tool, id, clients) in rows {
        let output =
            with_tools(std::slice::from_ref(&tool)).run("--profile all --tools tools.json");
        assert_eq!(hurt(&output, id), clients, "{tool}");
    }
}

#[test]
fn a_loss_fails_and_a_silent_change_or_a_doubt_warns() {
    let folder = with_tools(&[tool(
        "a",
        json!({"x": {"type": "array", "items": [{"type": "string"}]}}),
    )]);
    let status = |profile: &str| {
        let output = folder.run(&format!(
            "--profile {profile} --protocol 2025-06-18 --tools tools.json"
        ));
        (
            output.status("portable/tuple-items").to_owned(),
            output.code,
        )
    };
    assert_eq!(status("anthropic"), ("failed".to_owned(), Some(1)));
    assert_eq!(status("vscode"), ("warned".to_owned(), Some(0)));
    assert_eq!(status("codex"), ("failed".to_owned(), Some(1)));
}

#[test]
fn a_finding_that_hurts_no_client_asked_for_is_not_raised() {
    let folder = with_tools(&[tool(
        "a",
        json!({"x": {"type": "object", "properties": {"y": true}}}),
    )]);
    assert_eq!(
        folder
            .run("--profile ts-sdk-1 --tools tools.json")
            .exits(0)
            .status("portable/boolean-schema"),
        "passed"
    );
    let by_default = folder
        .run("--tools tools.json")
        .exits(1)
        .says("breaks: gemini");
    assert_eq!(by_default.report["clients"], json!([]));
}

#[test]
fn the_table_counts_the_tools_that_each_client_loses() {
    let folder = with_tools(&[
        tool("plain", json!({})),
        tool("odd", json!({"tags[]": {"type": "string"}})),
    ]);
    let output = folder
        .run("--profile anthropic,claude-code,cursor,gemini --tools tools.json")
        .exits(1);
    assert_eq!(
        column(&output, "anthropic")["broken"],
        json!(["plain", "odd"])
    );
    assert_eq!(column(&output, "claude-code")["broken"], json!(["odd"]));
    let output = output.says(
        "claude-code  broken    1 of 2 tools  the tool is lost (read): portable/parameter-name",
    );
    output
        .says("cursor       works     2 of 2 tools")
        .says("gemini       degraded")
        .says("No result was seen");
}

#[test]
fn a_client_whose_rules_did_not_all_run_is_not_said_to_work() {
    let folder = with_tools(&[tool("a.b", json!({}))]);
    let output = folder
        .run("--profile openai --skip tool-name --tools tools.json")
        .exits(0);
    assert_eq!(column(&output, "openai")["verdict"], "not judged");
}

#[test]
fn a_fault_of_one_revision_spares_a_client_that_uses_another() {
    let script = |protocols: &str| {
        let tools = "[{name: a, inputSchema: {type: object}, outputSchema: {type: array}}]";
        Folder::new().with(
            "script.yaml",
            format!("protocols: {protocols}\ntools: {tools}"),
        )
    };
    let status = |folder: Folder| {
        folder
            .run("--profile ts-sdk-1 output-root -- @ serve faulty --script script.yaml")
            .status("client/output-root")
            .to_owned()
    };
    assert_eq!(status(script("['2026-07-28']")), "failed");
    let both = script("['2026-07-28', '2025-11-25']")
        .run("--profile ts-sdk-1 -- @ serve faulty --script script.yaml");
    assert_eq!(both.status("client/output-root"), "passed");
}

#[test]
fn a_result_seen_only_on_the_newest_revision_still_hurts_older_clients() {
    let script = "tools: [{name: a, inputSchema: {type: object}}]\n\
                  results: {a: {content: [], structuredContent: {id: 9007199254740993}}}";
    let folder = Folder::new()
        .with("script.yaml", script)
        .with("case.yaml", "cases: [{id: a, steps: [{call: a}]}]");
    let output =
        folder.run("--profile ts-sdk-1 --cases case.yaml -- @ serve faulty --script script.yaml");
    assert_eq!(hurt(&output, "client/large-integer"), "ts-sdk-1:silent");
}

#[test]
fn a_user_profile_extends_overrides_and_switches_off() {
    let profile = "name: acme
extends: [openai, portable]
rules:
  portable/tool-name: off
  portable/type-list: call
";
    let folder = with_tools(&[tool("a.b", json!({"x": {"type": ["array", "null"]}}))])
        .with("acme.yaml", profile);
    let output = folder
        .run("--profile acme.yaml --tools tools.json")
        .exits(1);
    assert_eq!(
        output.cases("failed"),
        ["portable/array-items", "portable/type-list"]
    );
    assert_eq!(hurt(&output, "portable/array-items"), "acme:request");
    assert_eq!(hurt(&output, "portable/type-list"), "acme:call");
    assert_eq!(output.status("portable/no-ref"), "passed");
}

#[test]
fn the_rule_of_the_contributing_page_works_as_written() {
    let Some(page) = read_from_repository("docs/contributing.md") else {
        return;
    };
    let rule = page
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let folder = with_tools(&[tool("a", json!({"x": {"type": "string", "default": null}}))])
        .with("rule.yaml", rule);
    folder.conform("lint rule.yaml").exits(0);
    let output = folder
        .run("--profile cursor --cases rule.yaml --tools tools.json")
        .exits(1);
    assert_eq!(hurt(&output, "client/null-default"), "cursor:call");
    assert_eq!(column(&output, "cursor")["broken"], json!(["a"]));
    folder
        .conform("explain client/null-default --cases rule.yaml")
        .exits(0)
        .says("breaks cursor");
}

#[test]
fn misspelt_names_get_the_nearest_ones() {
    let rule = "cases:
  - id: mine
    shape: {must: {}}
    clients: [{client: curser, effect: call}]
";
    let folder = with_tools(&[])
        .with("rule.yaml", rule)
        .with("nobody.yaml", rule.replace("curser", "[]"))
        .with(
            "tried.yaml",
            rule.replace("curser", "cursor") + "    run_on: [codx]\n",
        )
        .with("id.yaml", "name: acme\nrules:\n  portable/noref: call\n")
        .with(
            "effect.yaml",
            "name: acme\nrules:\n  portable/no-ref: cal\n",
        )
        .with("parent.yaml", "name: acme\nextends: [open-ai]\n")
        .with("taken.yaml", "name: openai\n");
    let refuses = |options: &str, words: &str| {
        folder
            .conform(&format!("run {options} --tools tools.json"))
            .exits(2)
            .says(words)
    };
    refuses("--profile claude_code", "did you mean `claude-code`?");
    refuses(
        "--cases rule.yaml",
        "rule.yaml:4: unknown client `curser`; did you mean `cursor`?",
    );
    refuses(
        "--profile id.yaml",
        "id.yaml:3: unknown case `portable/noref`; did you mean `portable/no-ref`?",
    );
    refuses("--cases nobody.yaml", "a list of names");
    refuses("--cases tried.yaml", "did you mean `codex`?");
    refuses("--profile effect.yaml", "did you mean `call`?");
    refuses("--profile parent.yaml", "did you mean `openai`?");
    refuses("--profile taken.yaml", "is a built-in profile");
    refuses("--profile absent.yaml", "absent.yaml");
    folder
        .conform("explain portable/noref")
        .exits(2)
        .says("did you mean `portable/no-ref`?");
}

#[test]
fn explain_gives_the_reason_the_sources_the_fix_and_examples() {
    let folder = Folder::new();
    let page = folder
        .conform("explain portable/no-ref")
        .exits(0)
        .says("breaks claude-desktop")
        .says("https://github.com/");
    page.says("Pydantic:")
        .says("Example that fails")
        .says("Example that passes");
    folder
        .conform("explain openai-strict")
        .exits(0)
        .says("client/closed-objects")
        .says("portable/array-items");
}

#[test]
fn rmcp_calls_only_what_is_allowed() {
    let script = "tools:
  - {name: safe, inputSchema: {type: object}}
  - {name: wipe, inputSchema: {type: object}}
results: {safe: {content: []}, wipe: {content: [{type: table}]}}";
    let folder = Folder::new().with("script.yaml", script);
    let run = |calls: &str| {
        folder.run(&format!(
            "--profile rmcp {calls} rmcp -- @ serve faulty --script script.yaml"
        ))
    };
    assert_eq!(run("").exits(0).status("client/rmcp-connection"), "passed");
    assert_eq!(
        run("--call safe").exits(0).status("client/rmcp-connection"),
        "passed"
    );
    let output = run("--call wipe").exits(1).says("rmcp cannot call wipe");
    assert_eq!(hurt(&output, "client/rmcp-connection"), "rmcp:call");
}

#[test]
fn a_default_failure_says_whom_it_hurts_and_who_copes() {
    let properties = json!({"x": {"type": "object"}, "y": {"$ref": "#/properties/x"}});
    let folder = with_tools(&[tool("a", properties)]);
    let output = folder
        .run("--tools tools.json")
        .exits(1)
        .says("in short: hurts gemini and claude-desktop. Run, and unhurt: ai-sdk, claude-code,")
        .says("name them, as in --profile ai-sdk.");
    let coping = &output.result("portable/no-ref")["findings"][0]["coping"];
    assert_eq!(coping.as_array().unwrap().len(), 13);
    folder.run("--profile ai-sdk --tools tools.json").exits(0);

    let named = folder.run("--profile gemini --tools tools.json").exits(1);
    assert!(named.result("portable/no-ref")["findings"][0]["coping"].is_null());
}

#[test]
fn a_client_that_a_finding_hurts_is_not_said_to_cope() {
    let tuple = json!({"type": "array", "prefixItems": [{"type": "string"}], "items": false});
    let output = with_tools(&[tool("a", json!({"x": tuple}))]).run("--tools tools.json");
    let coping = &output.result("portable/draft-07")["findings"][0]["coping"];
    let coping = coping.as_array().unwrap();
    assert!(coping.contains(&json!("claude-code")), "{coping:?}");
    assert!(!coping.contains(&json!("gemini-cli")), "{coping:?}");
}

#[test]
fn a_boolean_deep_in_an_output_schema_only_warns() {
    let mut returning = tool("a", json!({}));
    let inner = json!({"type": "object", "properties": {"any": true}});
    returning["outputSchema"] = json!({"type": "object", "properties": {"box": inner}});
    let output = with_tools(&[returning]).run("--tools tools.json").exits(0);
    assert_eq!(output.status("portable/boolean-schema"), "warned");
}

#[test]
fn each_client_loses_its_own_one_of_two_colliding_names() {
    let output = with_tools(&[tool("get.item", json!({})), tool("get_item", json!({}))])
        .run("--profile claude-code,opencode,gemini-cli --tools tools.json")
        .exits(1);
    assert_eq!(
        column(&output, "claude-code")["broken"],
        json!(["get_item"])
    );
    assert_eq!(column(&output, "opencode")["broken"], json!(["get.item"]));
    assert_eq!(column(&output, "gemini-cli")["verdict"], "works");
}

#[test]
fn a_claim_that_is_fixed_breaks_no_client() {
    let mut labelled = tool("a", json!({"x": true}));
    labelled["inputSchema"]["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    let output = with_tools(&[labelled])
        .run("--profile claude-code,vscode --tools tools.json")
        .exits(0);
    assert_eq!(column(&output, "claude-code")["verdict"], "works");
    assert_eq!(column(&output, "vscode")["verdict"], "works");
}
