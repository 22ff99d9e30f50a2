//! Keywords and properties that a schema must have, or must not.

use super::whole_schema::{on_schema, place, side};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::part::{Part, parameter_name};
use crate::model::finding::{Finding, Level};
use crate::schema::walk::{self, Holds, Node};
use std::collections::HashSet;

/// A subschema with one of these says what type it is.
const TYPING_KEYWORDS: [&str; 6] = ["type", "$ref", "$dynamicRef", "anyOf", "oneOf", "allOf"];

/// One finding for each keyword of `with.anywhere` and, below the root, of `with.nested`.
/// The keyword is the finding's kind.
pub(crate) fn absent(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let anywhere = with["anywhere"].items();
    let nested = with["nested"].items();
    if anywhere.is_empty() && nested.is_empty() {
        return vec![Finding::unjudged(
            "`no-keywords` needs a list of keywords in `with.anywhere` or `with.nested`",
        )];
    }
    let is_nested = part.schema.is_some_and(|node| !node.is_root());
    part.value
        .members()
        .map(|(keyword, _)| keyword)
        .filter(|keyword| lists(anywhere, keyword) || (is_nested && lists(nested, keyword)))
        .map(|keyword| describe_keyword(part, keyword))
        .collect()
}

fn lists(list: &[Json], keyword: &str) -> bool {
    list.iter().any(|entry| entry.as_str() == Some(keyword))
}

fn describe_keyword(part: &Part<'_>, keyword: &str) -> Finding {
    let tool = part.tool_name();
    let message = match parameter_name(part.pointer) {
        Some(name) => format!("{tool} uses `{keyword}` on `{name}`"),
        None => format!("{tool} uses `{keyword}`"),
    };
    Finding::error(message)
        .at(place(part, "", keyword))
        .kind(keyword)
        .cause(keyword)
}

/// Top-level names are 1 to `with.longest` ASCII letters, digits and characters of `with.also`.
pub(crate) fn parameter_names(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let (Some(longest), Some(also)) = (with["longest"].as_i64(), with["also"].as_str()) else {
        return vec![Finding::unjudged(
            "`parameter-names` needs `with.longest` and `with.also`",
        )];
    };
    let tool = part.tool_name();
    let mut findings = Vec::new();
    for (name, _) in part.value["properties"].members() {
        if !is_allowed_name(name, longest, also) {
            let message = format!("{tool} has a parameter named {}", text::brief(&name.into()));
            let at = place(part, "/properties", name);
            findings.push(Finding::error(message).at(at).cause("parameter name"));
        }
    }
    findings
}

fn is_allowed_name(name: &str, longest: i64, also: &str) -> bool {
    i64::try_from(name.len()).is_ok_and(|length| (1..=longest).contains(&length))
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || also.contains(character))
}

pub(crate) fn all_required(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let describe = |name: &str| {
        Finding::error(format!("{} does not require `{name}`", part.tool_name()))
            .at(place(part, "/properties", name))
            .cause("optional")
    };
    optional_names(part.value).map(describe).collect()
}

pub(super) fn optional_names(schema: &Json) -> impl Iterator<Item = &str> {
    let required = schema["required"].items().iter();
    let required: HashSet<&str> = required.filter_map(Json::as_str).collect();
    let names = schema["properties"]
        .members()
        .map(|(name, _)| name.as_str());
    names.filter(move |name| !required.contains(name))
}

/// The root of the input schema has no description that the tool's own leaves out.
pub(crate) fn described_once(part: &Part<'_>) -> Vec<Finding> {
    let own = part.tool["description"].as_str().unwrap_or_default();
    let of_schema = part.tool["inputSchema"]["description"].as_str();
    if text::holds_words(own, of_schema.unwrap_or_default()) {
        return Vec::new();
    }
    let tool = part.tool_name();
    let (kind, what) = match own {
        "" => ("only", "its only description"),
        _ => ("second", "a second description"),
    };
    let message = format!("{tool} has {what} at the root of its inputSchema");
    let finding = Finding::error(message).at("/inputSchema/description");
    vec![finding.kind(kind).cause(what)]
}

/// Each name in an object's `required` is among its own `properties`.
pub(crate) fn required_are_declared(part: &Part<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, name) in part.value["required"].items().iter().enumerate() {
        if let Some(name) = name.as_str()
            && part.value["properties"].get(name).is_none()
        {
            let tool = part.tool_name();
            let message = format!("{tool} requires `{name}`, which is not among its `properties`");
            let at = place(part, "/required", &index.to_string());
            findings.push(Finding::error(message).at(at).cause("undeclared"));
        }
    }
    findings
}

/// A property's schema is no boolean. Below the top level of an output schema that only warns,
/// since neither a model API nor a client's check of the tool list looks there.
pub(crate) fn property_is_object(part: &Part<'_>) -> Vec<Finding> {
    let Some(value) = part.value.as_bool() else {
        return Vec::new();
    };
    let tool = part.tool_name();
    let name = parameter_name(part.pointer).unwrap_or_default();
    let is_top_level = pointer::parent(part.pointer) == Some("/outputSchema/properties");
    let level = if side(part) == "outputSchema" && !is_top_level {
        Level::Warning
    } else {
        Level::Error
    };
    let message = format!("{tool} gives `{name}` the schema {value}");
    vec![Finding::new(level, message).cause("boolean schema")]
}

/// Every property and every array's items says what type it is.
pub(crate) fn all_typed(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        graph
            .reachable_nodes()
            .filter(|node| lacks_a_type(node))
            .map(|node| describe_untyped(part, node))
            .collect()
    })
}

fn lacks_a_type(node: &Node<'_>) -> bool {
    let declares_a_value = matches!(
        node.keyword,
        "properties" | "items" | "$defs" | "definitions"
    );
    declares_a_value
        && node.schema.as_object().is_some()
        && TYPING_KEYWORDS
            .iter()
            .all(|keyword| node.schema.get(keyword).is_none())
        && !is_condition(&node.pointer)
}

fn describe_untyped(part: &Part<'_>, node: &Node<'_>) -> Finding {
    let tool = part.tool_name();
    let name = parameter_name(&node.pointer).unwrap_or_default();
    let message = if node.keyword == "items" {
        format!("{tool} gives no type for the items of `{name}`")
    } else {
        format!("{tool} gives no type for `{name}`")
    };
    Finding::error(message)
        .at(format!("{}{}", part.pointer, node.pointer))
        .cause("no type")
}

/// Whether the subschema only narrows a value that is declared elsewhere.
fn is_condition(at: &str) -> bool {
    let mut tokens = pointer::tokens(at);
    while let Some(keyword) = tokens.next() {
        if matches!(
            &*keyword,
            "if" | "then" | "else" | "not" | "dependentSchemas" | "dependencies"
        ) {
            return true;
        }
        // The next token is a name, and a property named "if" is no condition.
        if walk::holds(&keyword) == Some(Holds::Named) {
            tokens.next();
        }
    }
    false
}
