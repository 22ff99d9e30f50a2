//! The case file that `init` writes: a drift case, a case on each tool's parameters, and a sample
//! call of each tool in comments.

use super::paths::SNAPSHOT;
use crate::base::json::{Json, Map, json};
use crate::base::{files, secrets};
use crate::case::template;
use crate::model::catalog::{Catalog, name_of};
use crate::report::saved::slug;
use crate::schema::generate::Generator;
use std::collections::HashSet;

/// How many tools get cases of their own.
const MOST_TOOLS: usize = 20;
const HEADING: &str = "Cases for this server's own tools. `mcp-conform lint` checks them.";
const SAMPLES_HEADING: &str =
    "\n  # These call tools. Check the arguments, say what you expect, and take the # away.\n";

pub(super) fn render(server: &str, catalog: &Catalog) -> String {
    let tools = chosen_tools(catalog);
    let mut cases = vec![drift_case(server)];
    cases.extend(
        tools
            .iter()
            .filter_map(|tool| parameters_case(server, tool)),
    );
    let mut file = json!({"version": 1, "cases": cases});
    secrets::redact_json(&mut file);

    let mut text = files::to_yaml(HEADING, &file);
    // What YAML cannot hold is written as JSON, which has no heading and allows no comments.
    let is_yaml = text.starts_with('#');
    if is_yaml {
        text += SAMPLES_HEADING;
        for tool in tools {
            text += &sample_call(server, tool);
        }
    }
    text
}

/// A tool is left to the drift case if its name would be read as a glob or a variable, holds a
/// secret, or would give the same case id as an earlier one.
fn chosen_tools(catalog: &Catalog) -> Vec<&Json> {
    let mut slugs = HashSet::new();
    let mut chosen = Vec::new();
    for tool in &catalog.tools {
        if let Some(name) = tool["name"].as_str()
            && !name.contains(['*', '?', '$'])
            && secrets::redact_name(name) == name
            && slugs.insert(slug(name))
        {
            chosen.push(tool);
        }
        if chosen.len() == MOST_TOOLS {
            break;
        }
    }
    chosen
}

fn case_id(server: &str, tool: &Json, ending: &str) -> String {
    format!("{server}/{}-{ending}", slug(name_of(tool)))
}

fn drift_case(server: &str) -> Json {
    let fix = format!("Undo the change. If it is meant, run `mcp-conform snapshot -o {SNAPSHOT}`.");
    json!({
        "id": format!("{server}/no-breaking-drift"),
        "title": "Callers of the snapshot still work",
        "fix": fix,
        "drift": {"before": "snapshot.json"}
    })
}

/// `None` for a tool without parameters.
fn parameters_case(server: &str, tool: &Json) -> Option<Json> {
    let parameters: Map = tool["inputSchema"]["properties"]
        .members()
        .filter(|(_, schema)| schema.as_object().is_some())
        .map(|(name, _)| (name.clone(), Json::object()))
        .collect();
    if parameters.is_empty() {
        return None;
    }
    let like = template::literal(&json!({"properties": parameters}));
    Some(json!({
        "id": case_id(server, tool, "keeps-its-parameters"),
        "shape": {"tool": &tool["name"], "each": "input", "like": like}
    }))
}

fn sample_call(server: &str, tool: &Json) -> String {
    let mut arguments = Generator::new(&tool["inputSchema"])
        .and_then(|generator| generator.minimal(0))
        .unwrap_or_else(|_| Json::object());
    secrets::redact_json(&mut arguments);
    let id = case_id(server, tool, "works");
    let name = files::flow(&tool["name"]);
    let arguments = files::flow(&template::literal(&arguments));
    format!(
        "  # - id: {id}
  #   steps:
  #     - call: {name}
  #       arguments: {arguments}
  #       expect: {{ at: /content/0, exists: true }}
"
    )
}
