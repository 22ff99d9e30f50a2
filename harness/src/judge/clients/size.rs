//! How large and deep a schema is, in the ways that clients count.

use super::whole_schema::{on_schema, side};
use crate::base::json::Json;
use crate::base::text;
use crate::judge::Part;
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, Target};
use crate::schema::walk;
use crate::schema::walk::Node;
use std::collections::{HashMap, HashSet};

const MEASURES: [&str; 5] = ["levels", "properties", "enum values", "characters", "bytes"];
/// Deeper schemas count as this deep, which bounds the search.
const DEEPEST: usize = 64;

/// `with` maps each kind of finding to `{ of: MEASURE, most: N }`. The first limit passed speaks for its measure.
pub(crate) fn within(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        if with.members().next().is_none() {
            return vec![Finding::unjudged("`schema-size` needs limits in `with`")];
        }
        let mut reported = HashSet::new();
        let judge = |(kind, limit): (&String, &Json)| {
            let measure = MEASURES
                .into_iter()
                .find(|measure| limit["of"].as_str() == Some(measure));
            let Some((measure, most)) = measure.zip(
                limit["most"]
                    .as_i64()
                    .and_then(|most| usize::try_from(most).ok()),
            ) else {
                return Some(Finding::unjudged(format!(
                    "`with.{kind}` needs `most`, and `of` with one of {}",
                    text::list(MEASURES, 5)
                )));
            };
            let size = size(graph, measure, limit["keywords"].items());
            (size > most && reported.insert(measure)).then(|| {
                let message = format!(
                    "{} has {size} {measure} in its {}, more than {most}",
                    part.tool_name(),
                    side(part)
                );
                Finding::error(message).kind(kind).cause(kind)
            })
        };
        with.members().filter_map(judge).collect()
    })
}

fn size(graph: &Graph<'_>, measure: &str, keywords: &[Json]) -> usize {
    let sum = |count: &dyn Fn(&Json) -> usize| {
        graph.reachable_nodes().map(|node| count(node.schema)).sum()
    };
    match measure {
        "levels" => levels(graph),
        "properties" => sum(&|schema| schema["properties"].members().count()),
        "enum values" => sum(&|schema| schema["enum"].items().len()),
        "characters" => sum(&|schema| {
            let values = schema["enum"]
                .items()
                .iter()
                .chain([&schema["const"]])
                .filter_map(Json::as_str);
            values
                .chain(
                    schema["properties"]
                        .members()
                        .map(|(name, _)| name.as_str()),
                )
                .map(|text| text.chars().count())
                .sum()
        }),
        _ => sum(&|schema| written_bytes(schema, keywords)),
    }
}

/// The compact JSON of one subschema, without those inside it, counting only `keywords`.
fn written_bytes(schema: &Json, keywords: &[Json]) -> usize {
    const PUNCTUATION: usize = r#""":,"#.len();
    let kept = schema
        .members()
        .filter(|(keyword, _)| keywords.iter().any(|kept| kept.as_str() == Some(keyword)));
    let bytes = |(keyword, value): (&String, &Json)| match walk::holds(keyword) {
        Some(walk::Holds::Named) => 1 + value.members().map(|(name, _)| name.len() + PUNCTUATION).sum::<usize>(),
        Some(_) => value.items().len(),
        None => value.compact().len(),
    } + keyword.len() + PUNCTUATION;
    1 + kept.map(bytes).sum::<usize>()
}

/// The most objects and arrays around one another, through references but not around cycles.
fn levels(graph: &Graph<'_>) -> usize {
    let target = |reference: &crate::schema::refs::Reference<'_>| match reference.target {
        Target::Local(to) if !graph.leads_to_cycle(to) => Some((reference.from, to)),
        _ => None,
    };
    let targets: HashMap<usize, usize> = graph.reachable_references().filter_map(target).collect();
    let (mut around, mut pending) = (vec![None; graph.nodes.len()], vec![(0, 0)]);
    while let Some((index, depth)) = pending.pop() {
        if around[index] >= Some(depth) || depth > DEEPEST {
            continue;
        }
        around[index] = Some(depth);
        let step = |child: Node<'_>| {
            let inward = matches!(
                child.keyword,
                "properties" | "items" | "prefixItems" | "additionalProperties"
            );
            Some((
                graph
                    .index_of(&child.pointer)
                    .filter(|_| !child.is_definition())?,
                depth + usize::from(inward),
            ))
        };
        pending.extend(graph.nodes[index].children().into_iter().filter_map(step));
        pending.extend(targets.get(&index).map(|to| (*to, depth)));
    }
    around.into_iter().flatten().max().unwrap_or(0)
}
