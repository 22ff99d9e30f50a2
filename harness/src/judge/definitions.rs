//! What the specification asks of a tool's definition, where a JSON Schema cannot say it.

use super::messages;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::catalog::name_of;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::schema::refs::{Graph, Target};
use crate::schema::{Dialect, meta_violations, walk};
use std::collections::{HashMap, HashSet};

const HEADER: &str = "x-mcp-header";

/// The schemas of a tool that its revision knows. One that is no object is a fault of the definition.
fn schemas(tool: &Json, revision: Revision) -> impl Iterator<Item = (&'static str, &Json)> {
    let sides =
        ["inputSchema", "outputSchema"]
            .into_iter()
            .take(if revision < Revision::V2025_06_18 {
                1
            } else {
                2
            });
    sides
        .map(|side| (side, &tool[side]))
        .filter(|(_, schema)| schema.as_object().is_some())
}

/// The members and types of the definition.
pub(super) fn members(tool: &Json, revision: Revision) -> Vec<Finding> {
    let faults = messages::tool_faults(tool, revision)
        .into_iter()
        .filter(|fault| fault.format.is_none());
    faults
        .map(|fault| {
            let part = if fault.pointer.is_empty() {
                "the definition"
            } else {
                &fault.pointer
            };
            let cause = format!("{part} {}", fault.problem);
            Finding::error(format!("In {}, {cause}", name_of(tool)))
                .at(&fault.pointer)
                .cause(cause)
        })
        .collect()
}

/// Each schema against the meta-schema of its dialect.
pub(super) fn valid_schemas(tool: &Json, revision: Revision) -> Vec<Finding> {
    let name = name_of(tool);
    let mut findings = Vec::new();
    for (side, schema) in schemas(tool, revision) {
        let dialect = match Dialect::of(schema) {
            Ok(dialect) => dialect,
            Err(why) => {
                let finding =
                    Finding::unjudged(format!("The {side} of {name} cannot be checked: {why}"));
                findings.push(finding.tool(name).at(format!("/{side}/$schema")).cause(why));
                continue;
            }
        };
        let violations = meta_violations(schema, dialect);
        let any_dialect = revision < Revision::V2025_11_25 && schema.get("$schema").is_none();
        if violations.is_empty()
            || (any_dialect && meta_violations(schema, Dialect::Draft7).is_empty())
        {
            continue;
        }
        findings.extend(violations.into_iter().map(|violation| {
            let message = format!(
                "The {side} of {name} is not valid {}: {}",
                dialect.name(),
                violation.message
            );
            Finding::error(message)
                .at(format!("/{side}{}", violation.pointer))
                .cause(violation.message)
        }));
    }
    findings
}

/// References that lead nowhere, or out of the schema.
pub(super) fn references_resolve(tool: &Json, revision: Revision) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (side, schema) in schemas(tool, revision) {
        let graph = Graph::new(schema, Dialect::of(schema).unwrap_or(Dialect::Draft2020));
        for reference in &graph.references {
            let (level, problem) = match reference.target {
                Target::Local(_) => continue,
                Target::Dangling if graph.is_reachable(reference.from) => {
                    (Level::Error, "which leads to no schema")
                }
                Target::Dangling => (
                    Level::Warning,
                    "which leads to no schema, in a definition that is not used",
                ),
                Target::External => (
                    Level::Warning,
                    "another document, which clients do not fetch",
                ),
            };
            let at = pointer::join(
                &format!("/{side}{}", graph.nodes[reference.from].pointer),
                reference.keyword,
            );
            let cause = format!(
                "refers to \"{}\", {problem}",
                text::clip(reference.text, 160)
            );
            let kind = if graph.is_reachable(reference.from) {
                "reachable"
            } else {
                "unused"
            };
            let finding = Finding::new(level, format!("The {side} of {} {cause}", name_of(tool)));
            findings.push(finding.at(at).kind(kind).cause(cause));
        }
    }
    findings
}

/// One finding for each name that several tools have.
pub(super) fn unique_names(tools: &[Json]) -> Vec<Finding> {
    let mut uses = HashMap::new();
    let names = tools.iter().filter_map(|tool| tool["name"].as_str());
    let repeated = names.filter(|name| {
        *uses
            .entry(*name)
            .and_modify(|count| *count += 1)
            .or_insert(1)
            == 2
    });
    let repeated: Vec<_> = repeated.collect();
    let finding =
        |name: &str| Finding::warning(format!("{name} is listed {} times", uses[name])).tool(name);
    repeated
        .into_iter()
        .map(|name| {
            finding(name)
                .at("/name")
                .place("tools/list")
                .cause("listed again")
        })
        .collect()
}

/// The rules for `x-mcp-header`, which mirrors an argument into an HTTP header.
pub(super) fn header_annotations(tool: &Json) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for node in walk::all(&tool["inputSchema"]) {
        let Some(header) = node.schema.get(HEADER) else {
            continue;
        };
        let problem = match header.as_str().filter(|name| messages::is_token(name)) {
            None => "is not a valid header name",
            Some(name) if !seen.insert(name.to_ascii_lowercase()) => "is used twice",
            _ if !is_plain_property(&node.pointer) => {
                "is not on a parameter that `properties` alone leads to"
            }
            _ if !is_primitive(&node.schema["type"]) => {
                "is on a parameter that is not a string, integer or boolean"
            }
            _ => continue,
        };
        let message = format!(
            "In {}, the {HEADER} {} {problem}",
            name_of(tool),
            text::brief(header)
        );
        findings.push(
            Finding::error(message)
                .at(format!("/inputSchema{}/{HEADER}", node.pointer))
                .cause(problem),
        );
    }
    findings
}

fn is_plain_property(at: &str) -> bool {
    !at.is_empty()
        && pointer::tokens(at)
            .step_by(2)
            .all(|keyword| keyword == "properties")
}

/// A null argument sends no header, so a type may also allow null.
fn is_primitive(types: &Json) -> bool {
    let listed = types.as_array().unwrap_or(std::slice::from_ref(types));
    let mut others = listed
        .iter()
        .map(Json::as_str)
        .filter(|name| *name != Some("null"))
        .peekable();
    others.peek().is_some()
        && others.all(|name| matches!(name, Some("string" | "integer" | "boolean")))
}
