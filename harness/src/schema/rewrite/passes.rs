//! Runs the steps of a rewrite, again and again until the schema settles.

use super::plan::InliningPlan;
use super::rewritten::{Left, Rewritten};
use super::size::{self, Excess, MOST_LEVELS, Room};
use super::{inline, keywords, refusals};
use crate::base::json::Json;
use crate::schema::refs::{Graph, RefTarget};
use indexmap::IndexSet;

/// One pass can open the way for another, as when it drops the last use of a definition.
const MOST_PASSES: usize = 8;

pub(crate) fn rewrite(schema: &Json, room: Room) -> Rewritten {
    let mut done = Rewritten::unchanged(schema);
    for _ in 0..MOST_PASSES {
        let next = match pass(&done.schema, room) {
            Ok(next) => next,
            Err(refusal) => {
                done.left = vec![refusal];
                return done;
            }
        };
        if next.schema == done.schema {
            done.left = next.left;
            return done;
        }
        done.schema = next.schema;
        done.changes.extend(next.changes);
    }
    Rewritten {
        left: vec![Left::refusal("", "its rewrites do not settle")],
        ..Rewritten::unchanged(schema)
    }
}

/// Inlines the references if the result keeps to the limits, and otherwise keeps them all.
fn pass(schema: &Json, room: Room) -> Result<Rewritten, Left> {
    let dialect = refusals::dialect_of(schema)?;
    let graph = Graph::new(schema, dialect);
    refusals::check_movable(&graph, dialect)?;
    let mut plan = InliningPlan::new(&graph, dialect);
    let mut why_kept = plan.excess(room);
    if why_kept.is_none() {
        let inlined = apply(&plan, None);
        // The plan only estimates depth and size, so the result is measured too.
        why_kept = Excess::of(&inlined.schema, room);
        if why_kept.is_none() {
            refusals::check_result(&graph, &inlined.schema)?;
            return Ok(inlined);
        }
    }
    plan.keep_all();
    // Even kept references copy a target that stands inside another one.
    if let Some(excess) = plan.excess(room) {
        return Err(Left::refusal("", excess));
    }
    let kept = apply(&plan, why_kept);
    if size::levels(&kept.schema) > MOST_LEVELS {
        return Err(Left::refusal("", Excess::Levels));
    }
    refusals::check_result(&graph, &kept.schema)?;
    Ok(kept)
}

/// Carries out a plan, and lists the references that remain. `why_kept` is given where all do.
fn apply(plan: &InliningPlan<'_>, why_kept: Option<Excess>) -> Rewritten {
    let mut changes = IndexSet::new();
    let inlined = inline::inline(plan, &mut changes);
    let mut done = keywords::translate(inlined, plan.dialect, changes);
    let graph = Graph::new(&done.schema, plan.dialect);
    for reference in graph.reachable_references() {
        let why = match reference.target {
            RefTarget::Local(_) if why_kept.is_some() => continue,
            RefTarget::Local(_) => "is part of a cycle, which cannot be inlined",
            RefTarget::External => "leads to another document, and nothing is fetched",
            RefTarget::Dangling => "leads nowhere",
        };
        done.left.push(Left {
            pointer: graph.pointer_to(reference),
            reason: format!("the reference \"{}\" {why}", reference.clipped_text()),
        });
    }
    if let Some(excess) = why_kept {
        done.left.push(Left {
            pointer: String::new(),
            reason: format!("its references stay: {excess}"),
        });
    }
    done
}
