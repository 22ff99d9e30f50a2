//! References, definitions and ids.

use super::whole_schema::{on_schema, place, side};
use crate::base::json::{Json, pointer};
use crate::base::order::Order as _;
use crate::base::text;
use crate::judge::part::{Part, parameter_name};
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, RefTarget, Reference};
use std::collections::{HashMap, HashSet};

/// Each reachable `$ref`. `with.cyclic` picks only those that lead to a cycle, or only the others.
pub(crate) fn none(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let cyclic = with["cyclic"].as_bool();
    on_schema(part, |graph| {
        let mut wanted: Vec<_> = graph
            .reachable_references()
            .filter(|reference| reference.keyword == "$ref")
            .filter(|reference| cyclic.is_none_or(|cyclic| cyclic == is_cyclic(graph, reference)))
            .collect();
        // A parameter makes a better first example than a place deep in a definition.
        wanted.order_by(|reference| {
            !graph.nodes[reference.from]
                .pointer
                .starts_with("/properties/")
        });
        wanted
            .into_iter()
            .map(|reference| describe_reference(part, graph, reference))
            .collect()
    })
}

fn is_cyclic(graph: &Graph<'_>, reference: &Reference<'_>) -> bool {
    matches!(reference.target, RefTarget::Local(to) if graph.leads_to_cycle(to))
}

fn leads_to_a_string(graph: &Graph<'_>, reference: &Reference<'_>) -> bool {
    let RefTarget::Local(to) = reference.target else {
        return false;
    };
    graph.nodes[to].schema["type"].as_str() == Some("string")
}

fn describe_reference(part: &Part<'_>, graph: &Graph<'_>, reference: &Reference<'_>) -> Finding {
    let holder = &graph.nodes[reference.from];
    let name = parameter_name(&holder.pointer);
    let is_input = side(part) == "inputSchema";
    let verb = if is_input { "takes" } else { "returns" };
    let what = match &name {
        Some(name) => format!("`{name}`"),
        None if is_input => "its arguments".to_owned(),
        None => "its result".to_owned(),
    };
    let how = if is_cyclic(graph, reference) {
        "a $ref that leads to a cycle"
    } else {
        "a $ref"
    };
    let is_text = leads_to_a_string(graph, reference);
    let mut finding = Finding::error(format!("{} {verb} {what} through {how}", part.tool_name()))
        .at(place(part, &holder.pointer, "$ref"))
        .kind(if is_text { "string" } else { "value" })
        .cause(how);
    // Where the parameter itself holds the `$ref`, the excerpt shows the parameter.
    if let Some(key) = pointer::tokens(&holder.pointer).next_back()
        && name.as_deref() == Some(&*key)
    {
        finding = finding.excerpt(format!("{}: {}", Json::from(&*key), holder.schema));
    }
    if !matches!(reference.target, RefTarget::Local(_)) {
        finding = finding
            .cause("a $ref whose target is not in the schema")
            .fix("Write the definition that it names in its place. The schema does not hold it.");
    }
    // A string that is sent as a string comes to no harm.
    if is_input && !is_text {
        finding = finding.label("some clients send this argument as a JSON string");
    }
    finding
}

pub(crate) fn definitions_used(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        if graph
            .reachable_references()
            .any(|reference| reference.keyword != "$ref")
        {
            // A dynamic reference can land on a definition that nothing names.
            return Vec::new();
        }
        let in_use = places_in_use(graph);
        graph
            .nodes
            .iter()
            .filter(|node| node.is_definition() && is_outermost_unused(&node.pointer, &in_use))
            .map(|node| describe_unused(part, &node.pointer))
            .collect()
    })
}

/// The pointers of the reachable subschemas and of all that is around them, since a definition is
/// in use if anything inside it is.
fn places_in_use<'a>(graph: &'a Graph<'_>) -> HashSet<&'a str> {
    let mut in_use = HashSet::new();
    for node in graph.reachable_nodes() {
        let mut place = Some(node.pointer.as_str());
        while let Some(at) = place
            && in_use.insert(at)
        {
            place = pointer::parent(at);
        }
    }
    in_use
}

/// A definition inside an unused one needs no finding of its own.
fn is_outermost_unused(definition: &str, in_use: &HashSet<&str>) -> bool {
    let holder = pointer::parent(definition).and_then(pointer::parent);
    !in_use.contains(definition) && holder.is_some_and(|holder| in_use.contains(holder))
}

fn describe_unused(part: &Part<'_>, definition: &str) -> Finding {
    let name = pointer::tokens(definition).next_back().unwrap_or_default();
    let tool = part.tool_name();
    let side = side(part);
    Finding::error(format!(
        "{tool} never uses the definition `{name}` of its {side}"
    ))
    .at(format!("{}{definition}", part.pointer))
    .cause("unused definition")
    .excerpt(format!("{}: …", Json::from(&*name)))
}

/// Different output schemas must not share an `$id`. For `each: list`.
pub(crate) fn distinct_ids(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let mut first_with_id: HashMap<&str, &Json> = HashMap::new();
    let mut findings = Vec::new();
    for tool in part.selected_tools() {
        let Some(id) = tool["outputSchema"]["$id"].as_str() else {
            continue;
        };
        let first = *first_with_id.entry(id).or_insert(tool);
        if first["outputSchema"] != tool["outputSchema"] {
            findings.push(describe_clash(tool, name_of(first)));
        }
    }
    findings
}

fn describe_clash(tool: &Json, other: &str) -> Finding {
    let name = name_of(tool);
    let id = text::brief(&tool["outputSchema"]["$id"]);
    let message =
        format!("{name} has another outputSchema than {other}, under the same `$id` {id}");
    Finding::error(message)
        .tool(name)
        .at("/outputSchema/$id")
        .cause(id)
}
