//! Rewrites a schema into one that accepts the same values and that more clients can read.
//!
//! Each step is exact by itself. Steps repeat until nothing changes, which makes the whole idempotent.

mod inline;
mod keywords;
mod merge;
mod plan;
#[cfg(test)]
mod tests;

use super::refs::{Graph, Target};
use super::{Dialect, meta_violations, vocabulary, walk};
use crate::base::json::{Json, pointer};
use crate::base::limits::MAX_DEPTH;
use crate::base::text;
use indexmap::IndexSet;
use plan::Plan;

/// A step can open the way for another, as when a dropped keyword held the last use of a definition.
const MOST_PASSES: usize = 8;
/// A schema stands three levels down in a snapshot, which must stay readable.
const MOST_LEVELS: usize = MAX_DEPTH - 3;

#[derive(Debug)]
pub(crate) struct Rewritten {
    pub schema: Json,
    /// Each sort of change once, as a phrase such as "inlined references".
    pub changes: IndexSet<String>,
    pub left: Vec<Left>,
}

/// Something that still troubles clients and has no exact rewrite.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Left {
    /// Into the rewritten schema.
    pub pointer: String,
    pub reason: String,
}

/// `room` is how many bytes the schema may take once its references are inlined.
pub(crate) fn rewrite(schema: &Json, room: usize) -> Rewritten {
    let mut done = Rewritten {
        schema: schema.clone(),
        changes: IndexSet::new(),
        left: Vec::new(),
    };
    for _ in 0..MOST_PASSES {
        match pass(&done.schema, room) {
            Ok(next) if next.schema == done.schema => {
                return Rewritten {
                    left: next.left,
                    ..done
                };
            }
            Ok(next) => {
                done.schema = next.schema;
                done.changes.extend(next.changes);
            }
            Err(left) => {
                return Rewritten {
                    left: vec![left],
                    ..done
                };
            }
        }
    }
    let left = untouched("", "its rewrites do not settle");
    Rewritten {
        schema: schema.clone(),
        changes: IndexSet::new(),
        left: vec![left],
    }
}

fn pass(schema: &Json, room: usize) -> Result<Rewritten, Left> {
    let dialect = reading(schema)?;
    let graph = Graph::new(schema, dialect);
    check_movable(&graph, dialect)?;
    let mut plan = Plan::new(&graph, dialect);
    let mut why_kept = plan.excess(room);
    if why_kept.is_none() {
        let inlined = apply(&plan, None);
        // The plan only estimates these two.
        why_kept = if levels(&inlined.schema) > MOST_LEVELS {
            Some(plan::too_deep())
        } else if snapshot_bytes(&inlined.schema) > room {
            Some(plan::too_large())
        } else {
            return checked(&graph, inlined);
        };
    }
    plan.keep_all();
    // Even kept references copy a target that stands inside another one.
    if let Some(excess) = plan.excess(room) {
        return Err(untouched("", excess));
    }
    let kept = apply(&plan, why_kept);
    match levels(&kept.schema) <= MOST_LEVELS {
        true => checked(&graph, kept),
        false => Err(untouched("", plan::too_deep())),
    }
}

fn apply(plan: &Plan<'_>, why_kept: Option<String>) -> Rewritten {
    let mut changes = IndexSet::new();
    let inlined = inline::inline(plan, &mut changes);
    let mut done = keywords::translate(inlined, plan.dialect, changes);
    let graph = Graph::new(&done.schema, plan.dialect);
    let mut left = Vec::new();
    for reference in graph.reachable_references() {
        let why = match reference.target {
            Target::Local(_) if why_kept.is_some() => continue,
            Target::Local(_) => "is part of a cycle, which cannot be inlined",
            Target::External => "leads to another document, and nothing is fetched",
            Target::Dangling => "leads nowhere",
        };
        let pointer = pointer::join(&graph.nodes[reference.from].pointer, reference.keyword);
        left.push(Left {
            pointer,
            reason: format!(
                "the reference \"{}\" {why}",
                text::clip(reference.text, 120)
            ),
        });
    }
    left.extend(why_kept.map(|why| Left {
        pointer: String::new(),
        reason: format!("its references stay: {why}"),
    }));
    done.left.extend(left);
    done
}

/// The dialect that gives the schema its meaning.
fn reading(schema: &Json) -> Result<Dialect, Left> {
    let dialect = Dialect::of(schema).map_err(|why| untouched("/$schema", why))?;
    let Some(violation) = meta_violations(schema, dialect).into_iter().next() else {
        return Ok(dialect);
    };
    // Unlabelled Draft-07 is common, and has one meaning only if nothing in it is newer.
    let is_draft_7 = schema.get("$schema").is_none()
        && walk::all(schema)
            .iter()
            .all(|node| vocabulary::lost_on_draft_7(node.schema).next().is_none())
        && meta_violations(schema, Dialect::Draft7).is_empty();
    match is_draft_7 {
        true => Ok(Dialect::Draft7),
        false => Err(untouched(
            violation.pointer,
            format!("it is not valid {}: {}", dialect.name(), violation.message),
        )),
    }
}

/// Refuses a schema whose parts mean something else once they stand in another place.
fn check_movable(graph: &Graph<'_>, dialect: Dialect) -> Result<(), Left> {
    let has_inner_id = graph
        .nodes
        .iter()
        .skip(1)
        .any(|node| node.schema[dialect.id_keyword()].as_str().is_some());
    for reference in graph.reachable_references() {
        let at = pointer::join(&graph.nodes[reference.from].pointer, reference.keyword);
        if reference.keyword != "$ref" && !dialect.ignores_ref_siblings() {
            return Err(untouched(
                at,
                format!(
                    "where `{}` leads depends on the path taken to it",
                    reference.keyword
                ),
            ));
        }
        if has_inner_id && !matches!(reference.target, Target::Local(_)) {
            return Err(untouched(
                at,
                "a reference that cannot be followed may depend on an inner `$id`",
            ));
        }
    }
    for node in graph
        .nodes
        .iter()
        .skip(1)
        .filter(|node| node.schema.get("$schema").is_some())
    {
        let reads_alike = |part: &walk::Node<'_>| {
            let mut differences = vocabulary::lost_on_draft_7(part.schema)
                .chain(vocabulary::lost_on_2020(part.schema));
            differences.next().is_none() && part.schema.get("$ref").is_none()
        };
        let harmless = Dialect::of(node.schema).is_ok_and(|inner| {
            inner == dialect
                || (inner.min(dialect) >= Dialect::Draft7
                    && walk::all(node.schema).iter().all(reads_alike))
        });
        if !harmless {
            return Err(untouched(
                pointer::join(&node.pointer, "$schema"),
                "a part of it is in another dialect",
            ));
        }
    }
    Ok(())
}

/// Refuses the few rewrites that are exact step by step and still do harm.
fn checked(before: &Graph<'_>, done: Rewritten) -> Result<Rewritten, Left> {
    let root = before.nodes[0].schema;
    if done.schema == *root {
        return Ok(done);
    }
    let dialect = reading(&done.schema)
        .map_err(|_| untouched("", "a part of it is invalid where it would stand"))?;
    if root["type"].as_str() == Some("object") && done.schema["type"] != root["type"] {
        return Err(untouched(
            "/type",
            "its dialect ignores `type` beside `$ref`, yet a tool's schema needs it",
        ));
    }
    let dangling = before
        .reachable_references()
        .filter(|reference| reference.target == Target::Dangling);
    let dangling: IndexSet<&str> = dangling.map(|reference| reference.text).collect();
    let revived = !dangling.is_empty()
        && Graph::new(&done.schema, dialect)
            .reachable_references()
            .any(|reference| {
                reference.target != Target::Dangling && dangling.contains(reference.text)
            });
    match revived {
        true => Err(untouched(
            "",
            "a reference that leads nowhere would start to lead somewhere",
        )),
        false => Ok(done),
    }
}

fn untouched(pointer: impl Into<String>, why: impl std::fmt::Display) -> Left {
    Left {
        pointer: pointer.into(),
        reason: format!("the whole schema stays as it is: {why}"),
    }
}

/// What the schema takes in a snapshot, where each of its lines is indented by three levels.
pub(crate) fn snapshot_bytes(schema: &Json) -> usize {
    schema
        .pretty()
        .lines()
        .map(|line| "      \n".len() + line.len())
        .sum()
}

fn levels(value: &Json) -> usize {
    let inside = value
        .items()
        .iter()
        .chain(value.members().map(|(_, member)| member));
    usize::from(matches!(value, Json::Array(_) | Json::Object(_)))
        + inside.map(levels).max().unwrap_or(0)
}
