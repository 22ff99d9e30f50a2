//! What a Draft-07 validator would refuse, pass over or misread.

use super::whole_schema::{on_schema, place, side};
use crate::base::json::{Json, json};
use crate::judge::Part;
use crate::model::finding::Finding;
use crate::schema::refs::Target;
use crate::schema::walk::Node;
use crate::schema::{Dialect, vocabulary};

pub(crate) fn reads_as_draft_7(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        let mut findings = Vec::new();
        for node in graph.reachable_nodes() {
            findings.extend(newer_label(part, node));
            findings.extend(
                vocabulary::lost_on_draft_7(node.schema)
                    .map(|keyword| lost_keyword(part, node, keyword)),
            );
        }
        for reference in graph
            .reachable_references()
            .filter(|reference| reference.keyword == "$ref")
        {
            let Target::Local(target) = reference.target else {
                continue;
            };
            let anchor = reference
                .text
                .split_once('#')
                .map(|(_, fragment)| Json::from(fragment));
            if ["$anchor", "$dynamicAnchor"].iter().any(|keyword| {
                anchor.is_some() && graph.nodes[target].schema.get(keyword) == anchor.as_ref()
            }) {
                let message = format!(
                    "{} refers to an `$anchor`, which Draft-07 does not have",
                    part.tool_name()
                );
                let at = place(part, &graph.nodes[reference.from].pointer, "$ref");
                findings.push(
                    Finding::error(message)
                        .at(at)
                        .kind("anchor")
                        .cause("$anchor"),
                );
            }
        }
        findings
    })
}

fn newer_label(part: &Part<'_>, node: &Node<'_>) -> Option<Finding> {
    let dialect = Dialect::from_label(node.schema["$schema"].as_str()?)
        .filter(|dialect| *dialect > Dialect::Draft7)?;
    let message = format!(
        "{} labels its {} as {}, which the specification allows",
        part.tool_name(),
        side(part),
        dialect.name()
    );
    let finding = Finding::error(message)
        .at(place(part, &node.pointer, "$schema"))
        .kind("label")
        .cause(dialect.name());
    Some(finding.label("a Draft-07 validator refuses this label"))
}

fn lost_keyword(part: &Part<'_>, node: &Node<'_>, keyword: &str) -> Finding {
    let rest = node
        .schema
        .get("items")
        .filter(|rest| **rest != json!(true) && **rest != json!({}));
    let is_closed = rest.is_some_and(|rest| {
        node.schema["prefixItems"]
            .items()
            .iter()
            .any(|place| place != rest)
    });
    let (kind, fate) = match keyword {
        "prefixItems" if is_closed => (
            "closed-tuple",
            "which Draft-07 ignores, applying `items` to every element",
        ),
        "prefixItems" => ("tuple", "which Draft-07 ignores"),
        _ if vocabulary::is_ignored(keyword, &Json::Null, Dialect::Draft7) => {
            ("keyword", "which Draft-07 ignores")
        }
        _ => ("ref-sibling", "which Draft-07 ignores beside `$ref`"),
    };
    Finding::error(format!(
        "{} uses `{keyword}` in its {}, {fate}",
        part.tool_name(),
        side(part)
    ))
    .at(place(part, &node.pointer, keyword))
    .kind(kind)
    .cause(format!("{keyword} {fate}"))
}
