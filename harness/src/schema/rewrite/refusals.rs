//! The reasons to leave a whole schema as it is. Each `Err` is one.

use super::rewritten::Left;
use crate::base::json::{Json, pointer};
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::{Dialect, meta_violations, vocabulary, walk};
use std::collections::HashSet;

/// The dialect that gives the schema its meaning. The schema must be valid in it.
pub(super) fn dialect_of(schema: &Json) -> Result<Dialect, Left> {
    let dialect = Dialect::of(schema).map_err(|why| Left::refusal("/$schema", why))?;
    let Some(violation) = meta_violations(schema, dialect).into_iter().next() else {
        return Ok(dialect);
    };
    if is_unlabelled_draft_7(schema) {
        return Ok(Dialect::Draft7);
    }
    let why = format!("it is not valid {}: {}", dialect.name(), violation.message);
    Err(Left::refusal(violation.pointer, why))
}

/// Such schemas are common. They have one meaning only if nothing in them is newer.
fn is_unlabelled_draft_7(schema: &Json) -> bool {
    schema.get("$schema").is_none()
        && walk::all(schema)
            .iter()
            .all(|node| vocabulary::lost_on_draft_7(node.schema).next().is_none())
        && meta_violations(schema, Dialect::Draft7).is_empty()
}

/// Refuses a schema whose parts mean something else once they stand in another place.
pub(super) fn check_movable(graph: &Graph<'_>, dialect: Dialect) -> Result<(), Left> {
    let inner_nodes = &graph.nodes[1..];
    let has_inner_id = inner_nodes
        .iter()
        .any(|node| node.schema[dialect.id_keyword()].as_str().is_some());
    for reference in graph.reachable_references() {
        let keyword = reference.keyword;
        if keyword != "$ref" && dialect > Dialect::Draft7 {
            let why = format!("where `{keyword}` leads depends on the path taken to it");
            return Err(Left::refusal(graph.pointer_to(reference), why));
        }
        if has_inner_id && !matches!(reference.target, RefTarget::Local(_)) {
            let why = "a reference that cannot be followed may depend on an inner `$id`";
            return Err(Left::refusal(graph.pointer_to(reference), why));
        }
    }
    for node in inner_nodes {
        if node.schema.get("$schema").is_some() && !can_lose_label(node.schema, dialect) {
            let at = pointer::join(&node.pointer, "$schema");
            return Err(Left::refusal(at, "a part of it is in another dialect"));
        }
    }
    Ok(())
}

/// Whether a part with a `$schema` of its own means the same in the dialect around it.
fn can_lose_label(part: &Json, outer: Dialect) -> bool {
    let Ok(inner) = Dialect::of(part) else {
        return false;
    };
    if inner == outer {
        return true;
    }
    inner.min(outer) >= Dialect::Draft7
        && walk::all(part).iter().all(|node| reads_alike(node.schema))
}

/// Whether a subschema's own keywords mean the same in Draft-07 and in 2020-12.
fn reads_alike(schema: &Json) -> bool {
    vocabulary::lost_on_draft_7(schema).next().is_none()
        && vocabulary::lost_on_2020(schema).next().is_none()
        && schema.get("$ref").is_none()
}

/// Refuses the few rewrites that are exact step by step and still do harm.
pub(super) fn check_result(before: &Graph<'_>, after: &Json) -> Result<(), Left> {
    let root = before.nodes[0].schema;
    if after == root {
        return Ok(());
    }
    let Ok(dialect) = dialect_of(after) else {
        return Err(Left::refusal(
            "",
            "a part of it is invalid where it would stand",
        ));
    };
    if root["type"].as_str() == Some("object") && after["type"] != root["type"] {
        let why = "its dialect ignores `type` beside `$ref`, yet a tool's schema needs it";
        return Err(Left::refusal("/type", why));
    }
    if revives_a_reference(before, after, dialect) {
        let why = "a reference that leads nowhere would start to lead somewhere";
        return Err(Left::refusal("", why));
    }
    Ok(())
}

/// Inlining can put a subschema at the very place that a dangling reference names.
fn revives_a_reference(before: &Graph<'_>, after: &Json, dialect: Dialect) -> bool {
    let dangling: HashSet<&str> = before
        .reachable_references()
        .filter(|reference| reference.target == RefTarget::Dangling)
        .map(|reference| reference.text)
        .collect();
    if dangling.is_empty() {
        return false;
    }
    Graph::new(after, dialect)
        .reachable_references()
        .any(|reference| {
            reference.target != RefTarget::Dangling && dangling.contains(reference.text)
        })
}
