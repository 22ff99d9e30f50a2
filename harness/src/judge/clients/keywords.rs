//! Keywords and properties that a schema must have, or must not.

use super::whole_schema::{on_schema, place};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::Part;
use crate::judge::part::parameter_name;
use crate::model::finding::Finding;
use crate::schema::walk;
use crate::schema::walk::Holds;
use std::collections::HashSet;

/// One finding, whose kind is the keyword, for each of `with.anywhere` and, below the root, `with.nested`.
pub(crate) fn absent(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    if with["anywhere"].items().is_empty() && with["nested"].items().is_empty() {
        return vec![Finding::unjudged(
            "`no-keywords` needs a list of keywords in `with.anywhere` or `with.nested`",
        )];
    }
    let is_nested = part.schema.is_some_and(|(_, index)| index > 0);
    let listed = |list: &str, keyword: &str| {
        with[list]
            .items()
            .iter()
            .any(|entry| entry.as_str() == Some(keyword))
    };
    let found = part.value.members().filter(|(keyword, _)| {
        listed("anywhere", keyword) || (is_nested && listed("nested", keyword))
    });
    let describe = |(keyword, _): (&String, &Json)| {
        let on = parameter_name(part.pointer)
            .map(|name| format!(" on `{name}`"))
            .unwrap_or_default();
        Finding::error(format!("{} uses `{keyword}`{on}", part.tool_name()))
            .at(place(part, "", keyword))
            .kind(keyword)
            .cause(keyword)
    };
    found.map(describe).collect()
}

/// Top-level names are 1 to `with.longest` ASCII letters, digits and characters of `with.also`.
pub(crate) fn parameter_names(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let (Some(longest), Some(also)) = (with["longest"].as_i64(), with["also"].as_str()) else {
        return vec![Finding::unjudged(
            "`parameter-names` needs `with.longest` and `with.also`",
        )];
    };
    let fits = |name: &str| {
        i64::try_from(name.len()).is_ok_and(|length| (1..=longest).contains(&length))
            && name
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || also.contains(character))
    };
    let describe = |name: &String| {
        let message = format!(
            "{} has a parameter named {}",
            part.tool_name(),
            text::brief(&name.into())
        );
        Finding::error(message)
            .at(place(part, "/properties", name))
            .cause("parameter name")
    };
    part.value["properties"]
        .members()
        .map(|(name, _)| name)
        .filter(|name| !fits(name))
        .map(describe)
        .collect()
}

pub(crate) fn all_required(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let required: HashSet<&str> = part.value["required"]
        .items()
        .iter()
        .filter_map(Json::as_str)
        .collect();
    let optional = part.value["properties"]
        .members()
        .filter(|(name, _)| !required.contains(name.as_str()));
    let describe = |(name, _): (&String, &Json)| {
        Finding::error(format!("{} does not require `{name}`", part.tool_name()))
            .at(place(part, "/properties", name))
            .cause("optional")
    };
    optional.map(describe).collect()
}

/// Every property and every array's items says what type it is.
pub(crate) fn all_typed(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        let is_typed = |schema: &Json| {
            ["type", "$ref", "$dynamicRef", "anyOf", "oneOf", "allOf"]
                .iter()
                .any(|keyword| schema.get(keyword).is_some())
        };
        let values = graph.reachable_nodes().filter(|node| {
            matches!(
                node.keyword,
                "properties" | "items" | "$defs" | "definitions"
            )
        });
        let untyped = values.filter(|node| {
            node.schema.as_object().is_some()
                && !is_typed(node.schema)
                && !is_condition(&node.pointer)
        });
        let describe = |node: &walk::Node<'_>| {
            let name = parameter_name(&node.pointer).unwrap_or_default();
            let what = if node.keyword == "items" {
                "the items of "
            } else {
                ""
            };
            let message = format!("{} gives no type for {what}`{name}`", part.tool_name());
            Finding::error(message)
                .at(format!("{}{}", part.pointer, node.pointer))
                .cause("no type")
        };
        untyped.map(describe).collect()
    })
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
        if walk::holds(&keyword) == Some(Holds::Named) {
            tokens.next();
        }
    }
    false
}
