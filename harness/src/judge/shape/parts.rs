//! Takes a tool list apart, and shows each rule the parts that it selects.

use super::rule::Rule;
use super::side::{SchemaParts, SchemaSide};
use crate::base::json::{Json, json};
use crate::case::Each;
use crate::judge::call::AnsweredCall;
use crate::judge::part::{Part, SchemaNode};
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::schema::Dialect;
use crate::schema::refs::Graph;

/// Each tool is taken apart once for all rules, and let go before the next.
pub(crate) fn apply(rules: &mut [Rule<'_>], listing: &Listing, revision: Revision) {
    let (list_rules, mut tool_rules): (Vec<_>, Vec<_>) = rules
        .iter_mut()
        .partition(|rule| rule.each().is_whole_list());
    for rule in list_rules {
        apply_to_list(rule, listing, revision);
    }
    for tool in listing.tools() {
        let mut selecting = Vec::new();
        for rule in &mut tool_rules {
            if rule.selects(tool) {
                selecting.push(&mut **rule);
            }
        }
        apply_to_tool(&mut selecting, tool, listing, revision);
    }
}

/// For a rule with `each: result`.
pub(crate) fn apply_to_result(rule: &mut Rule<'_>, call: &AnsweredCall<'_>, listing: &Listing) {
    rule.apply(&Part {
        value: call.result,
        pointer: "",
        tool: call.tool,
        arguments: call.arguments,
        schema: None,
        listing,
        revision: call.revision,
    });
}

fn apply_to_list(rule: &mut Rule<'_>, listing: &Listing, revision: Revision) {
    let only_names = rule.each() == Each::Names;
    let tools: Json = listing
        .tools()
        .iter()
        .filter(|tool| rule.selects(tool))
        .map(|tool| if only_names { &tool["name"] } else { tool })
        .collect();
    let list = if rule.wants_array() {
        tools
    } else {
        json!({"tools": tools})
    };
    rule.apply(&Part {
        value: &list,
        pointer: "",
        tool: &Json::Null,
        arguments: &Json::Null,
        schema: None,
        listing,
        revision,
    });
}

fn apply_to_tool(rules: &mut [&mut Rule<'_>], tool: &Json, listing: &Listing, revision: Revision) {
    let definition = Part {
        value: tool,
        pointer: "",
        tool,
        arguments: &Json::Null,
        schema: None,
        listing,
        revision,
    };
    for rule in rules.iter_mut() {
        if rule.each() == Each::Tool {
            rule.apply(&definition);
        }
    }
    apply_to_side(rules, &definition, SchemaSide::Input);
    apply_to_side(rules, &definition, SchemaSide::Output);
}

/// A rule that is about the schema at hand, and the parts of it that the rule selects.
struct SchemaRule<'r, 'a> {
    rule: &'r mut Rule<'a>,
    parts: SchemaParts,
}

fn apply_to_side(rules: &mut [&mut Rule<'_>], definition: &Part<'_>, side: SchemaSide) {
    let schema = &definition.tool[side.key()];
    let mut schema_rules = Vec::new();
    for rule in rules {
        match side.parts_selected_by(rule.each()) {
            Some(_) if schema.is_null() => rule.note_absent(definition.tool, side),
            Some(parts) => schema_rules.push(SchemaRule { rule, parts }),
            None => {}
        }
    }
    if schema_rules.is_empty() {
        return;
    }
    let graph = Graph::new(schema, Dialect::of(schema).unwrap_or(Dialect::Draft2020));
    for index in 0..graph.nodes.len() {
        if graph.is_reachable(index) {
            let node = SchemaNode {
                graph: &graph,
                index,
            };
            apply_to_subschema(&mut schema_rules, definition, side, node);
        }
    }
}

fn apply_to_subschema(
    rules: &mut [SchemaRule<'_, '_>],
    definition: &Part<'_>,
    side: SchemaSide,
    node: SchemaNode<'_>,
) {
    let subschema = &node.graph.nodes[node.index];
    let at = format!("/{}{}", side.key(), subschema.pointer);
    let part = Part {
        value: subschema.schema,
        pointer: &at,
        tool: definition.tool,
        arguments: &Json::Null,
        schema: Some(node),
        listing: definition.listing,
        revision: definition.revision,
    };
    for SchemaRule { rule, parts } in rules {
        if parts.include(node) {
            rule.apply(&part);
        }
    }
}
