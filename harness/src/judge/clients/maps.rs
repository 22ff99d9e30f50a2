//! Objects that can hold nothing.

use super::whole_schema::{on_schema, place};
use crate::base::json::{Json, json};
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::vocabulary::has_type;
use crate::schema::walk::Node;
use std::collections::HashSet;

/// Each object below the root whose schema allows no member. A closed root is a tool without
/// arguments.
pub(crate) fn have_room(part: &Part<'_>) -> Vec<Finding> {
    on_schema(part, |graph| {
        let roots = targets_of_root(graph);
        let described = described_objects(graph);
        graph
            .reachable_nodes()
            .filter(|node| is_always_empty(node.schema))
            .filter(|node| has_free_keys(node) || described.contains(node.pointer.as_str()))
            .filter(|node| !roots.contains(node.pointer.as_str()))
            .map(|node| describe(part, node))
            .collect()
    })
}

fn is_always_empty(schema: &Json) -> bool {
    let names_none = ["properties", "patternProperties"]
        .iter()
        .all(|keyword| schema[*keyword].members().next().is_none());
    // With these, the author has said that it is to be empty.
    let is_meant = schema["maxProperties"].as_i64() == Some(0)
        || schema.get("const").or(schema.get("enum")).is_some();
    has_type(schema, "object")
        && closing_keyword(schema).is_some()
        && names_none
        && !is_meant
        && schema.get("$ref").is_none()
}

/// The keyword that refuses every member which is not named.
fn closing_keyword(schema: &Json) -> Option<&'static str> {
    let takes_nothing = |keyword: &&str| {
        let inner = &schema[*keyword];
        inner.as_bool() == Some(false) || *inner == json!({"not": {}})
    };
    // `unevaluatedProperties` lets in what these name.
    let has_others = ["allOf", "anyOf", "oneOf", "if", "additionalProperties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some());
    let unevaluated = (!has_others).then_some("unevaluatedProperties");
    let keywords = ["additionalProperties", "propertyNames"].into_iter();
    keywords.chain(unevaluated).find(takes_nothing)
}

/// A bare `properties: {}` is how an API marks a choice that has no settings, as in `{"title": {}}`.
fn has_free_keys(node: &Node<'_>) -> bool {
    let schema = node.schema;
    let is_free = schema.get("properties").is_none() || schema.get("propertyNames").is_some();
    match node.keyword {
        "properties" | "items" | "additionalProperties" | "$defs" | "definitions" => is_free,
        "anyOf" | "oneOf" | "allOf" => is_free && parameter_name(&node.pointer).is_some(),
        _ => false,
    }
}

/// The pointer of each parameter with a description, and of what stands for it: its items, its one
/// branch beside null, or the target of its reference.
fn described_objects(graph: &Graph<'_>) -> HashSet<String> {
    let mut described = HashSet::new();
    for node in &graph.nodes {
        if node.keyword == "properties" && node.schema.get("description").is_some() {
            let (mut pointer, mut schema) = (node.pointer.clone(), node.schema);
            while let Some((step, inner)) = only_content(schema) {
                described.insert(pointer.clone());
                pointer += &step;
                schema = inner;
            }
            described.insert(pointer);
        }
    }
    for reference in &graph.references {
        if let RefTarget::Local(target) = reference.target
            && described.contains(&graph.nodes[reference.from].pointer)
        {
            described.insert(graph.nodes[target].pointer.clone());
        }
    }
    described
}

/// With the step of a pointer that leads there.
fn only_content(schema: &Json) -> Option<(String, &Json)> {
    if let Some(items) = schema.get("items") {
        return Some(("/items".to_owned(), items));
    }
    ["anyOf", "oneOf", "allOf"].into_iter().find_map(|keyword| {
        let branches = schema[keyword].items().iter().enumerate();
        let mut others = branches.filter(|(_, branch)| branch["type"].as_str() != Some("null"));
        let (index, only) = others.next()?;
        let step = format!("/{keyword}/{index}");
        others.next().is_none().then_some((step, only))
    })
}

/// The pointers of the definitions that stand for all the arguments, and not for one of them.
fn targets_of_root<'a>(graph: &'a Graph<'_>) -> HashSet<&'a str> {
    let mut targets = HashSet::new();
    for reference in &graph.references {
        if let RefTarget::Local(target) = reference.target
            && parameter_name(&graph.nodes[reference.from].pointer).is_none()
        {
            targets.insert(graph.nodes[target].pointer.as_str());
        }
    }
    targets
}

fn describe(part: &Part<'_>, node: &Node<'_>) -> Finding {
    let tool = part.tool_name();
    let name = parameter_name(&node.pointer).unwrap_or_default();
    Finding::error(format!(
        "{tool} takes an object in `{name}` that can only be empty"
    ))
    .at(place(
        part,
        &node.pointer,
        closing_keyword(node.schema).unwrap_or_default(),
    ))
    .label("no property is named, and no other is allowed")
    .cause("empty object")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Dialect;

    #[test]
    fn a_description_reaches_through_null_and_a_reference() {
        let optional = json!([{"type": "null"}, {"$ref": "#/$defs/Labels"}]);
        let labels = json!({"description": "Any labels", "anyOf": optional});
        let schema =
            json!({"properties": {"labels": labels}, "$defs": {"Labels": {}, "Other": {}}});
        let described = described_objects(&Graph::new(&schema, Dialect::Draft2020));
        assert!(described.contains("/$defs/Labels"));
        assert!(!described.contains("/$defs/Other"));
    }

    #[test]
    fn only_a_limit_of_no_member_says_that_a_closed_map_is_meant() {
        let closed =
            |most: usize| json!({"type": "object", "propertyNames": false, "maxProperties": most});
        assert!(is_always_empty(&closed(5)));
        assert!(!is_always_empty(&closed(0)));
    }
}
