//! Objects whose meaning changes when a client adds `additionalProperties: false`, or removes it.

use super::keywords::optional_names;
use super::whole_schema::{on_schema, place};
use crate::base::json::Json;
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::Finding;
use crate::schema::walk::{self, Node};

/// Each object that is silent on other members, and would lose some of its own if it were closed.
pub(crate) fn can_be_closed(part: &Part<'_>) -> Vec<Finding> {
    on_schema(part, |graph| {
        graph
            .reachable_nodes()
            .filter(|node| node.schema["type"].as_str() == Some("object"))
            .filter(|node| node.schema.get("additionalProperties").is_none())
            .filter_map(|node| harm_of_closing(part, node))
            .collect()
    })
}

fn harm_of_closing(part: &Part<'_>, node: &Node<'_>) -> Option<Finding> {
    let (kind, what) = match walk::unlisted_member(part.value, node.schema) {
        Some(member) => ("unlisted", format!("names `{member}` outside `properties`")),
        // A root that names none is a tool without arguments.
        None if names_none(node.schema) && !node.pointer.is_empty() => {
            ("free-form", "names no property".to_owned())
        }
        None => return None,
    };
    let object = the_object(part, &node.pointer);
    let message = format!("{object} that {what}, and has no `additionalProperties`");
    let at = format!("{}{}", part.pointer, node.pointer);
    Some(Finding::error(message).at(at).kind(kind).cause(kind))
}

/// A closed object has properties, and requires them all.
pub(crate) fn closed_requires_all(part: &Part<'_>) -> Vec<Finding> {
    if part.value["additionalProperties"].as_bool() != Some(false) {
        return Vec::new();
    }
    let (kind, what) = match optional_names(part.value).next() {
        Some(name) => ("optional", format!("does not require `{name}`")),
        None if names_none(part.value) => ("empty", "names no property".to_owned()),
        None => return Vec::new(),
    };
    let object = the_object(part, part.pointer);
    let finding = Finding::error(format!("{object} that is closed, and {what}"))
        .at(place(part, "", "additionalProperties"))
        .kind(kind)
        .cause(kind);
    vec![finding]
}

fn names_none(schema: &Json) -> bool {
    schema["properties"].members().next().is_none()
}

/// The start of a message.
fn the_object(part: &Part<'_>, at: &str) -> String {
    let tool = part.tool_name();
    match parameter_name(at) {
        Some(name) => format!("{tool} takes an object in `{name}`"),
        None => format!("{tool} takes its arguments in an object"),
    }
}
