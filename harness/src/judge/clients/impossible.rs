//! Objects that no value can satisfy.

use super::whole_schema::{on_schema, place};
use crate::base::json::Json;
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::Finding;
use crate::schema::walk::Node;

/// Each object that requires a member which it also forbids.
pub(crate) fn required_are_allowed(part: &Part<'_>) -> Vec<Finding> {
    on_schema(part, |graph| {
        graph
            .reachable_nodes()
            .filter_map(|node| Some(describe(part, node, forbidden_name(node.schema)?)))
            .collect()
    })
}

fn forbidden_name(schema: &Json) -> Option<&str> {
    // A pattern may allow the name, and Draft-07 ignores what stands beside a `$ref`.
    let is_closed = schema["additionalProperties"].as_bool() == Some(false)
        && schema["patternProperties"].members().next().is_none()
        && schema.get("$ref").is_none();
    if !is_closed {
        return None;
    }
    let mut required = schema["required"].items().iter().filter_map(Json::as_str);
    required.find(|name| schema["properties"].get(name).is_none())
}

fn describe(part: &Part<'_>, node: &Node<'_>, name: &str) -> Finding {
    let tool = part.tool_name();
    let message = if node.pointer.is_empty() {
        format!("{tool} can never be called: it both requires and forbids `{name}`")
    } else {
        let holder = parameter_name(&node.pointer).unwrap_or("inputSchema".into());
        format!("{tool} has an object in `{holder}` that both requires and forbids `{name}`")
    };
    Finding::error(message)
        .at(place(part, &node.pointer, "required"))
        .label("not among `properties`, and `additionalProperties` is false")
        .cause("impossible object")
}
