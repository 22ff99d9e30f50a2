//! What the specification asks of a tool's definition, where a JSON Schema cannot say it.

use super::messages;
use super::part::name_in_findings;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::catalog::name_of;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::schema::refs::{Graph, RefTarget, Reference};
use crate::schema::walk::{self, Node};
use crate::schema::{Dialect, Violation, meta_violations};
use std::collections::{HashMap, HashSet};

const HEADER: &str = "x-mcp-header";
/// 2^53 - 1. A mirrored integer must lie between this and its negative.
const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
const LONGEST_QUOTED_REFERENCE: usize = 160;

/// The schemas of a tool that its revision knows, by their keys.
/// One that is no object is left out, since [`members`] reports it.
fn schemas(tool: &Json, revision: Revision) -> impl Iterator<Item = (&'static str, &Json)> {
    let sides: &[&str] = if revision < Revision::V2025_06_18 {
        &["inputSchema"]
    } else {
        &["inputSchema", "outputSchema"]
    };
    sides
        .iter()
        .map(|&side| (side, &tool[side]))
        .filter(|(_, schema)| schema.as_object().is_some())
}

/// The members and types of the definition.
pub(super) fn members(tool: &Json, revision: Revision) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fault in messages::tool_faults(tool, revision) {
        // Each format, such as that of a URI, has a check of its own.
        if fault.format.is_some() {
            continue;
        }
        let cause = match fault.pointer.as_str() {
            "" => format!("the definition {}", fault.problem),
            member => format!("{member} {}", fault.problem),
        };
        let message = format!("In {}, {cause}", name_in_findings(tool));
        findings.push(Finding::error(message).at(fault.pointer).cause(cause));
    }
    findings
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
        for violation in dialect_violations(schema, dialect, revision) {
            let dialect = dialect.name();
            let problem = violation.message;
            let message = format!("The {side} of {name} is not valid {dialect}: {problem}");
            let at = format!("/{side}{}", violation.pointer);
            findings.push(Finding::error(message).at(at).cause(problem));
        }
    }
    findings
}

/// Before 2025-11-25 no dialect is the default, so a schema that names none may also be Draft-07.
fn dialect_violations(schema: &Json, dialect: Dialect, revision: Revision) -> Vec<Violation> {
    let violations = meta_violations(schema, dialect);
    let may_be_draft_7 = revision < Revision::V2025_11_25 && schema.get("$schema").is_none();
    if !violations.is_empty()
        && may_be_draft_7
        && meta_violations(schema, Dialect::Draft7).is_empty()
    {
        return Vec::new();
    }
    violations
}

/// References that lead nowhere, or out of the schema.
pub(super) fn references_resolve(tool: &Json, revision: Revision) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (side, schema) in schemas(tool, revision) {
        let graph = Graph::new(schema, Dialect::of(schema).unwrap_or(Dialect::Draft2020));
        for reference in &graph.references {
            findings.extend(unresolved(tool, side, &graph, reference));
        }
    }
    findings
}

fn unresolved(
    tool: &Json,
    side: &str,
    graph: &Graph<'_>,
    reference: &Reference<'_>,
) -> Option<Finding> {
    let is_reachable = graph.is_reachable(reference.from);
    let (level, problem) = match reference.target {
        RefTarget::Local(_) => return None,
        RefTarget::Dangling if is_reachable => (Level::Error, "which leads to no schema"),
        RefTarget::Dangling => (
            Level::Warning,
            "which leads to no schema, in a definition that is not used",
        ),
        RefTarget::External => (
            Level::Warning,
            "another document, which clients do not fetch",
        ),
    };
    let holder = format!("/{side}{}", graph.nodes[reference.from].pointer);
    let target = text::clip(reference.text, LONGEST_QUOTED_REFERENCE);
    let cause = format!("refers to \"{target}\", {problem}");
    let finding = Finding::new(
        level,
        format!("The {side} of {} {cause}", name_in_findings(tool)),
    )
    .at(pointer::join(&holder, reference.keyword))
    .kind(if is_reachable { "reachable" } else { "unused" })
    .cause(cause);
    Some(finding)
}

/// One finding for each name that several tools have.
pub(super) fn unique_names(tools: &[&Json]) -> Vec<Finding> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    let mut repeated = Vec::new();
    for name in tools.iter().filter_map(|tool| tool["name"].as_str()) {
        let count = uses.entry(name).or_default();
        *count += 1;
        if *count == 2 {
            repeated.push(name);
        }
    }
    repeated
        .into_iter()
        .map(|name| {
            Finding::warning(format!("{name} is listed {} times", uses[name]))
                .tool(name)
                .at("/name")
                .place("tools/list")
                .cause("listed again")
        })
        .collect()
}

/// The rules for `x-mcp-header`, which mirrors an argument into an HTTP header.
pub(super) fn header_annotations(tool: &Json) -> Vec<Finding> {
    let mut used_names = HashSet::new();
    let mut findings = Vec::new();
    for node in walk::all(&tool["inputSchema"]) {
        let Some(header) = node.schema.get(HEADER) else {
            continue;
        };
        let found = match header_problem(header, &node, &mut used_names) {
            Some(problem) => Some((Level::Error, problem)),
            None => unsafe_integers(node.schema),
        };
        if let Some((level, problem)) = found {
            let header = text::brief(header);
            let message = format!("In {}, the {HEADER} {header} {problem}", name_of(tool));
            let at = format!("/inputSchema{}/{HEADER}", node.pointer);
            findings.push(Finding::new(level, message).at(at).cause(problem));
        }
    }
    findings
}

/// An integer with no bounds is fine, since a client can keep to the safe ones. A bound that lets
/// others in only warns for the same reason.
fn unsafe_integers(schema: &Json) -> Option<(Level, &'static str)> {
    let lowest = numbers(schema, &["minimum", "exclusiveMinimum"]);
    let highest = numbers(schema, &["maximum", "exclusiveMaximum"]);
    let mut named = numbers(schema, &["const", "default"]);
    named.extend(schema["enum"].items().iter().filter_map(as_f64));
    if named.iter().any(|value| value.abs() > LARGEST_SAFE_INTEGER)
        || lowest.iter().any(|bound| *bound > LARGEST_SAFE_INTEGER)
        || highest.iter().any(|bound| *bound < -LARGEST_SAFE_INTEGER)
    {
        return Some((
            Level::Error,
            "is on an integer with values beyond ±(2^53 - 1)",
        ));
    }
    // An exclusive bound of 2^53 lets no such value in.
    let mut bounds = lowest.iter().chain(&highest);
    if bounds.any(|bound| bound.abs() > LARGEST_SAFE_INTEGER + 1.0) {
        return Some((
            Level::Warning,
            "is on an integer whose bounds reach beyond ±(2^53 - 1)",
        ));
    }
    None
}

fn numbers(schema: &Json, keywords: &[&str]) -> Vec<f64> {
    keywords
        .iter()
        .filter_map(|keyword| as_f64(&schema[*keyword]))
        .collect()
}

fn as_f64(value: &Json) -> Option<f64> {
    Some(value.as_number()?.as_f64())
}

fn header_problem(
    header: &Json,
    node: &Node<'_>,
    used_names: &mut HashSet<String>,
) -> Option<&'static str> {
    let Some(name) = header.as_str().filter(|name| messages::is_token(name)) else {
        return Some("is not a valid header name");
    };
    if !used_names.insert(name.to_ascii_lowercase()) {
        Some("is used twice")
    } else if !is_plain_property(&node.pointer) {
        Some("is not on a parameter that `properties` alone leads to")
    } else if !is_primitive(&node.schema["type"]) {
        Some("is on a parameter that is not a string, integer or boolean")
    } else {
        None
    }
}

/// True for `/properties/a/properties/b`, and false for `/properties/a/items`.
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
