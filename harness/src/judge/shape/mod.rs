//! `shape` cases: selecting the parts of a tool list, and applying rules to them.

mod rule;

pub(crate) use rule::{Rule, no_tool_matches};

use super::Part;
use crate::base::json::{Json, json, pointer};
use crate::case::Each;
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::schema::Dialect;
use crate::schema::refs::Graph;
use std::cell::OnceCell;

/// Each tool is taken apart once for all rules, and let go before the next.
pub(crate) fn apply(rules: &mut [Rule<'_>], listing: &Listing, revision: Revision) {
    for rule in rules.iter_mut().filter(|rule| rule.each().is_whole_list()) {
        let only_names = rule.each() == Each::Names;
        let selected = listing.tools().iter().filter(|tool| rule.selects(tool));
        let tools: Json = selected
            .map(|tool| if only_names { &tool["name"] } else { tool })
            .collect();
        let value = if rule.wants_array() {
            tools
        } else {
            json!({"tools": tools})
        };
        apply_to_value(rule, &value, [&Json::Null; 2], listing, revision);
    }
    for tool in listing.tools() {
        let mut selecting: Vec<_> = rules
            .iter_mut()
            .filter(|rule| !rule.each().is_whole_list())
            .filter_map(|rule| rule.selects(tool).then_some(rule))
            .collect();
        apply_to_tool(&mut selecting, tool, listing, revision);
    }
}

pub(crate) fn apply_to_value(
    rule: &mut Rule<'_>,
    value: &Json,
    [tool, arguments]: [&Json; 2],
    listing: &Listing,
    revision: Revision,
) {
    let serde = OnceCell::new();
    let converted = || serde.get_or_init(|| value.to_serde());
    rule.apply(&Part {
        value,
        pointer: "",
        tool,
        arguments,
        schema: None,
        listing,
        revision,
        converted: &converted,
    });
}

fn apply_to_tool(rules: &mut [&mut Rule<'_>], tool: &Json, listing: &Listing, revision: Revision) {
    let serde = OnceCell::new();
    let whole = || serde.get_or_init(|| tool.to_serde());
    let part = Part {
        value: tool,
        pointer: "",
        tool,
        arguments: &Json::Null,
        schema: None,
        listing,
        revision,
        converted: &whole,
    };
    rules
        .iter_mut()
        .filter(|rule| rule.each() == Each::Tool)
        .for_each(|rule| rule.apply(&part));
    let sides = [
        (
            "inputSchema",
            [Each::Input, Each::InputSubschema, Each::InputProperty],
        ),
        (
            "outputSchema",
            [Each::Output, Each::OutputSubschema, Each::OutputProperty],
        ),
    ];
    for (key, [root, subschema, property]) in sides {
        let mut rules: Vec<_> = rules
            .iter_mut()
            .filter(|rule| {
                [root, subschema, property]
                    .contains(&rule.each().on_side([root, subschema, property]))
            })
            .collect();
        let Some(schema) = tool
            .get(key)
            .filter(|schema| !schema.is_null() && !rules.is_empty())
        else {
            rules
                .iter_mut()
                .for_each(|rule| rule.note_absent(tool, key));
            continue;
        };
        let graph = Graph::new(schema, Dialect::of(schema).unwrap_or(Dialect::Draft2020));
        let prefix = pointer::join("", key);
        for (index, node) in graph
            .nodes
            .iter()
            .enumerate()
            .filter(|(index, _)| graph.is_reachable(*index))
        {
            let (at, found) = (format!("{prefix}{}", node.pointer), OnceCell::new());
            let own = OnceCell::new();
            // A key with a lone surrogate is spelt differently once converted.
            let converted = || {
                *found.get_or_init(|| {
                    whole()
                        .pointer(&at)
                        .unwrap_or_else(|| own.get_or_init(|| node.schema.to_serde()))
                })
            };
            let part = Part {
                arguments: &Json::Null,
                value: node.schema,
                pointer: &at,
                schema: Some((&graph, index)),
                converted: &converted,
                tool,
                listing,
                revision,
            };
            for rule in &mut rules {
                let each = rule.each().on_side([root, subschema, property]);
                if each == subschema
                    || (each == root && index == 0)
                    || (each == property && node.keyword == "properties")
                {
                    rule.apply(&part);
                }
            }
        }
    }
}
