//! Objects that no value can satisfy.

use super::whole_schema::{on_schema, place};
use crate::base::json::Json;
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::Finding;
use crate::schema::walk::Node;
use std::ptr;

/// Each member of an `allOf` is held against each other one.
const MOST_MEMBERS: usize = 32;

/// Each object that requires a member which it also forbids.
pub(crate) fn required_are_allowed(part: &Part<'_>) -> Vec<Finding> {
    on_schema(part, |graph| {
        graph
            .reachable_nodes()
            .filter_map(|node| Some(describe(part, node, forbidden_name(node.schema)?)))
            .collect()
    })
}

/// The members of its `allOf` hold for the same object. Each is judged alone as a node of its own.
fn forbidden_name(schema: &Json) -> Option<&str> {
    let members = schema["allOf"].items().iter().take(MOST_MEMBERS);
    let together = || members.clone().chain([schema]);
    together().filter(|one| is_closed(one)).find_map(|closed| {
        let others = together().filter(|one| ptr::eq(*one, schema) || !ptr::eq(*one, closed));
        let lists = others.filter(|one| one.get("$ref").is_none());
        let required = lists.flat_map(|one| one["required"].items());
        required
            .filter_map(Json::as_str)
            .find(|name| closed["properties"].get(name).is_none())
    })
}

fn is_closed(schema: &Json) -> bool {
    // A pattern may allow the name, and Draft-07 ignores what stands beside a `$ref`.
    schema["additionalProperties"].as_bool() == Some(false)
        && schema["patternProperties"].members().next().is_none()
        && schema.get("$ref").is_none()
}

fn describe(part: &Part<'_>, node: &Node<'_>, name: &str) -> Finding {
    let tool = part.tool_name();
    let message = if node.pointer.is_empty() {
        format!("{tool} can never be called: it both requires and forbids `{name}`")
    } else {
        let holder = parameter_name(&node.pointer).unwrap_or("inputSchema".into());
        format!("{tool} has an object in `{holder}` that both requires and forbids `{name}`")
    };
    let keyword = node.schema.get("required").map_or("allOf", |_| "required");
    Finding::error(message)
        .at(place(part, &node.pointer, keyword))
        .label("not among `properties`, and `additionalProperties` is false")
        .cause("impossible object")
}
