//! How large and deep a schema is, in the ways that clients count.

use super::whole_schema::{on_schema, side};
use crate::base::json::Json;
use crate::base::text;
use crate::judge::part::Part;
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::walk::{self, Holds};
use std::collections::{HashMap, HashSet};
use strum::{Display, EnumString, VariantNames};

/// Deeper schemas count as this deep, which bounds the search.
const DEEPEST: usize = 64;
/// What compact JSON writes around each key.
const PUNCTUATION: usize = r#""":,"#.len();

#[derive(Clone, Copy, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum SizeMeasure {
    Levels,
    Properties,
    #[strum(serialize = "enum values")]
    EnumValues,
    Characters,
    Bytes,
}

/// Written as `{ of: MEASURE, most: N }`.
struct SizeLimit<'a> {
    measure: SizeMeasure,
    most: usize,
    /// Those that count as `bytes`.
    keywords: &'a [Json],
}

impl<'a> SizeLimit<'a> {
    fn read(written: &'a Json) -> Option<Self> {
        Some(Self {
            measure: written["of"].as_str()?.parse().ok()?,
            most: usize::try_from(written["most"].as_i64()?).ok()?,
            keywords: written["keywords"].items(),
        })
    }

    fn size_of(&self, graph: &Graph<'_>) -> usize {
        let schemas = graph.reachable_nodes().map(|node| node.schema);
        match self.measure {
            SizeMeasure::Levels => levels(graph),
            SizeMeasure::Properties => schemas
                .map(|schema| schema["properties"].members().count())
                .sum(),
            SizeMeasure::EnumValues => schemas.map(|schema| schema["enum"].items().len()).sum(),
            SizeMeasure::Characters => schemas.map(characters).sum(),
            SizeMeasure::Bytes => schemas
                .map(|schema| written_bytes(schema, self.keywords))
                .sum(),
        }
    }
}

/// `with` maps each kind of finding to a limit. Of several limits on one measure, only the first
/// that is passed is reported.
pub(crate) fn within(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        if with.members().next().is_none() {
            return vec![Finding::unjudged("`schema-size` needs limits in `with`")];
        }
        let mut reported = HashSet::new();
        let mut findings = Vec::new();
        for (kind, written) in with.members() {
            let Some(limit) = SizeLimit::read(written) else {
                findings.push(unreadable_limit(kind));
                continue;
            };
            let size = limit.size_of(graph);
            if size > limit.most && reported.insert(limit.measure) {
                findings.push(too_large(part, size, &limit).kind(kind).cause(kind));
            }
        }
        findings
    })
}

fn unreadable_limit(kind: &str) -> Finding {
    let names = SizeMeasure::VARIANTS;
    let measures = text::list(names, names.len());
    Finding::unjudged(format!(
        "`with.{kind}` needs `most`, and `of` with one of {measures}"
    ))
}

fn too_large(part: &Part<'_>, size: usize, limit: &SizeLimit<'_>) -> Finding {
    let SizeLimit { measure, most, .. } = limit;
    let tool = part.tool_name();
    let side = side(part);
    Finding::error(format!(
        "{tool} has {size} {measure} in its {side}, more than {most}"
    ))
}

/// In the property names of one subschema, and in the strings of its `enum` and `const`.
fn characters(schema: &Json) -> usize {
    let names = schema["properties"]
        .members()
        .map(|(name, _)| name.as_str());
    let values = schema["enum"]
        .items()
        .iter()
        .chain([&schema["const"]])
        .filter_map(Json::as_str);
    names.chain(values).map(|text| text.chars().count()).sum()
}

/// The compact JSON of one subschema, without those inside it, counting only `keywords`.
fn written_bytes(schema: &Json, keywords: &[Json]) -> usize {
    // One brace. The other takes the place of the last comma.
    let mut bytes = 1;
    for (keyword, value) in schema.members() {
        if keywords.iter().any(|kept| kept.as_str() == Some(keyword)) {
            bytes += keyword.len() + PUNCTUATION + value_bytes(keyword, value);
        }
    }
    bytes
}

/// Of a value that holds subschemas, only the names and signs between those are counted.
fn value_bytes(keyword: &str, value: &Json) -> usize {
    match walk::holds(keyword) {
        Some(Holds::Named) => {
            let names = value.members().map(|(name, _)| name.len() + PUNCTUATION);
            1 + names.sum::<usize>()
        }
        Some(_) => value.items().len(),
        None => value.compact().len(),
    }
}

/// The most objects and arrays around one another, through references but not around cycles.
fn levels(graph: &Graph<'_>) -> usize {
    let targets = acyclic_targets(graph);
    // For each subschema, the greatest depth at which it was reached.
    let mut depths = vec![None; graph.nodes.len()];
    let mut pending = vec![(0, 0)];
    while let Some((index, depth)) = pending.pop() {
        if depths[index] >= Some(depth) || depth > DEEPEST {
            continue;
        }
        depths[index] = Some(depth);
        for child in graph.nodes[index].children() {
            if !child.is_definition()
                && let Some(child_index) = graph.index_of(&child.pointer)
            {
                pending.push((child_index, depth + levels_added_by(child.keyword)));
            }
        }
        if let Some(&target) = targets.get(&index) {
            pending.push((target, depth));
        }
    }
    depths.into_iter().flatten().max().unwrap_or(0)
}

/// A subschema under `properties` describes a value one level in; one under `anyOf` does not.
fn levels_added_by(keyword: &str) -> usize {
    match keyword {
        "properties" | "items" | "prefixItems" | "additionalProperties" => 1,
        _ => 0,
    }
}

/// From each subschema that holds a reference to its target, unless that leads to a cycle.
fn acyclic_targets(graph: &Graph<'_>) -> HashMap<usize, usize> {
    graph
        .reachable_references()
        .filter_map(|reference| match reference.target {
            RefTarget::Local(to) if !graph.leads_to_cycle(to) => Some((reference.from, to)),
            _ => None,
        })
        .collect()
}
