//! Defaults that their own schemas refuse.

use super::whole_schema::{on_schema, place};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::walk::Node;
use crate::schema::{Dialect, Validator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What has to be escaped when a pointer becomes a reference.
const IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'~').remove(b'$');

pub(crate) fn valid(part: &Part<'_>) -> Vec<Finding> {
    on_schema(part, |graph| {
        let holders: Vec<&Node<'_>> = graph
            .reachable_nodes()
            .filter(|node| has_default(node))
            .collect();
        if holders.is_empty() {
            return Vec::new();
        }
        let validator = match validator_for(graph, &holders) {
            Ok(validator) => validator,
            Err(problem) => return vec![not_judged(part, &problem)],
        };
        let mut findings = Vec::new();
        for (number, node) in holders.iter().enumerate() {
            let mut numbered = Json::object();
            numbered.set(number.to_string(), &node.schema["default"]);
            match validator.violations(&numbered).as_deref() {
                Ok([]) => {}
                Ok([first, ..]) => findings.push(describe(part, node, &first.message)),
                Err(problem) => {
                    findings.push(not_judged(part, problem));
                    break;
                }
            }
        }
        findings
    })
}

/// The rule only warns, so being unable to apply it does no more.
fn not_judged(part: &Part<'_>, problem: &str) -> Finding {
    let tool = part.tool_name();
    Finding::warning(format!(
        "the defaults of {tool} could not be judged: {problem}"
    ))
}

/// With OpenAPI's `nullable: true`, the author has allowed null in words that some clients know.
fn has_default(node: &Node<'_>) -> bool {
    match node.schema.get("default") {
        Some(Json::Null) => node.schema["nullable"].as_bool() != Some(true),
        Some(_) => true,
        None => false,
    }
}

/// One validator for all the defaults of a schema, so that its definitions are compiled once.
/// It holds the member `"0"` of an object against the first of `holders`, and so on.
fn validator_for(graph: &Graph<'_>, holders: &[&Node<'_>]) -> Result<Validator, String> {
    let dialect = Dialect::of(graph.nodes[0].schema)?;
    let mut properties = Json::object();
    for (number, node) in holders.iter().enumerate() {
        properties.set(number.to_string(), json!({"$ref": (address_of(node))}));
    }
    let moved =
        moved_inwards(graph, dialect).ok_or("a reference has no fixed target in the schema")?;
    let whole = json!({"properties": properties, "definitions": {"whole": moved}});
    Validator::in_dialect(&whole, dialect)
}

/// The schema, with its references written for its place in that of [`validator_for`].
/// None if it has one whose target is not fixed.
fn moved_inwards(graph: &Graph<'_>, dialect: Dialect) -> Option<Json> {
    let mut moved = graph.nodes[0].schema.clone();
    for node in &graph.nodes {
        let copy = moved.pointer_mut(&node.pointer)?;
        for keyword in ["$schema", "$anchor", dialect.id_keyword()] {
            copy.remove(keyword);
        }
    }
    for reference in &graph.references {
        let holder = moved.pointer_mut(&graph.nodes[reference.from].pointer)?;
        match reference.target {
            RefTarget::Local(target) if reference.keyword == "$ref" => {
                holder.set("$ref", address_of(&graph.nodes[target]));
            }
            _ => return None,
        }
    }
    Some(moved)
}

fn address_of(node: &Node<'_>) -> String {
    let inner = utf8_percent_encode(&node.pointer, IN_FRAGMENT);
    format!("#/definitions/whole{inner}")
}

fn describe(part: &Part<'_>, node: &Node<'_>, refusal: &str) -> Finding {
    let tool = part.tool_name();
    let default = &node.schema["default"];
    let owner = match parameter_name(&node.pointer) {
        Some(name) => format!("`{name}`"),
        None => "its arguments".to_owned(),
    };
    let shown = text::brief(default);
    let kind = if default.is_null() { "null" } else { "value" };
    Finding::error(format!(
        "{tool} gives {owner} the default {shown}, which its schema refuses"
    ))
    .at(place(part, &node.pointer, "default"))
    .label(refusal)
    .kind(kind)
    .cause(kind)
}
