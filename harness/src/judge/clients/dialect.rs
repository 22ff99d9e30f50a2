//! What a Draft-07 validator would refuse, pass over or misread.

use super::whole_schema::{on_schema, place, side};
use crate::base::json::{Json, json};
use crate::judge::part::Part;
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, RefTarget, Reference};
use crate::schema::walk::Node;
use crate::schema::{Dialect, vocabulary};

pub(crate) fn reads_as_draft_7(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        let mut findings = Vec::new();
        for node in graph.reachable_nodes() {
            findings.extend(newer_label(part, node));
            for keyword in vocabulary::lost_on_draft_7(node.schema) {
                findings.push(lost_keyword(part, node, keyword));
            }
        }
        for reference in graph.reachable_references() {
            if reference.keyword == "$ref" && names_an_anchor(graph, reference) {
                findings.push(lost_anchor(part, &graph.nodes[reference.from]));
            }
        }
        findings
    })
}

/// Whether it finds its target as `#name` finds `"$anchor": "name"`.
fn names_an_anchor(graph: &Graph<'_>, reference: &Reference<'_>) -> bool {
    let RefTarget::Local(target) = reference.target else {
        return false;
    };
    let Some((_, fragment)) = reference.text.split_once('#') else {
        return false;
    };
    let target = graph.nodes[target].schema;
    target["$anchor"].as_str() == Some(fragment)
        || target["$dynamicAnchor"].as_str() == Some(fragment)
}

fn lost_anchor(part: &Part<'_>, holder: &Node<'_>) -> Finding {
    let tool = part.tool_name();
    let message = format!("{tool} refers to an `$anchor`, which Draft-07 does not have");
    Finding::error(message)
        .at(place(part, &holder.pointer, "$ref"))
        .kind("anchor")
        .cause("$anchor")
}

fn newer_label(part: &Part<'_>, node: &Node<'_>) -> Option<Finding> {
    let dialect = Dialect::from_label(node.schema["$schema"].as_str()?)
        .filter(|dialect| *dialect > Dialect::Draft7)?
        .name();
    let tool = part.tool_name();
    let side = side(part);
    let message = format!("{tool} labels its {side} as {dialect}, which the specification allows");
    let finding = Finding::error(message)
        .at(place(part, &node.pointer, "$schema"))
        .kind("label")
        .cause(dialect);
    Some(finding.label("a Draft-07 validator refuses this label"))
}

fn lost_keyword(part: &Part<'_>, node: &Node<'_>, keyword: &str) -> Finding {
    let (kind, fate) = match keyword {
        "prefixItems" if is_closed_tuple(node.schema) => (
            "closed-tuple",
            "which Draft-07 ignores, applying `items` to every element",
        ),
        "prefixItems" => ("tuple", "which Draft-07 ignores"),
        _ if vocabulary::is_ignored(keyword, &Json::Null, Dialect::Draft7) => {
            ("keyword", "which Draft-07 ignores")
        }
        _ => ("ref-sibling", "which Draft-07 ignores beside `$ref`"),
    };
    let tool = part.tool_name();
    let side = side(part);
    Finding::error(format!("{tool} uses `{keyword}` in its {side}, {fate}"))
        .at(place(part, &node.pointer, keyword))
        .kind(kind)
        .cause(format!("{keyword} {fate}"))
}

/// Whether `items` restricts the elements after `prefixItems` in a way that is not meant for those
/// before. With `items: false`, Draft-07 takes only the empty array.
fn is_closed_tuple(schema: &Json) -> bool {
    let Some(rest) = schema.get("items") else {
        return false;
    };
    let allows_anything = *rest == json!(true) || *rest == json!({});
    !allows_anything
        && schema["prefixItems"]
            .items()
            .iter()
            .any(|item| item != rest)
}
