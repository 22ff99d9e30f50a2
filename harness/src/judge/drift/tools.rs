//! Pairs the tools of two lists, and compares what stands outside their schemas.

use super::{Change, Diff, Side, ToolDiff, Verdict, renames, schemas, wording};
use crate::base::json::{Json, pointer};
use crate::base::text;
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The positions in a list of the tools of each name.
type Names<'a> = IndexMap<&'a str, Vec<usize>>;

pub(crate) fn compare(old: &[Json], new: &[Json]) -> Diff {
    let mut tools = Vec::new();
    let [old_names, new_names] =
        [("old", old), ("new", new)].map(|(age, list)| by_name(age, list, &mut tools));
    let (mut pairs, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for name in old_names.keys().chain(
        new_names
            .keys()
            .filter(|name| !old_names.contains_key(*name)),
    ) {
        let [before, after] =
            [&old_names, &new_names].map(|names| names.get(name).map_or(&[][..], Vec::as_slice));
        match (before, after) {
            ([before], [after]) => pairs.push((&old[*before], &new[*after])),
            ([before, ..], []) => removed.push(&old[*before]),
            ([], [after]) => added.push(&new[*after]),
            ([_, _, ..], _) => tools.push(duplicate(name, "old", before)),
            _ => tools.push(duplicate(name, "new", after)),
        }
    }
    for (before, after) in renames::of_tools(&mut removed, &mut added) {
        let message = format!("is the new name of {}", wording::code(name_of(before)));
        tools.push(alone(
            name_of(after),
            Verdict::Compatible,
            "tool-renamed",
            message,
        ));
        pairs.push((before, after));
    }
    let gone = || "the tool is gone; every call to it fails".to_owned();
    tools.extend(
        removed
            .into_iter()
            .map(|tool| alone(name_of(tool), Verdict::Breaking, "tool-removed", gone())),
    );
    let fresh = || "the tool is new".to_owned();
    tools.extend(
        added
            .into_iter()
            .map(|tool| alone(name_of(tool), Verdict::Compatible, "tool-added", fresh())),
    );
    tools.extend(compare_pairs(&pairs));
    tools.sort_by_cached_key(|tool| (Reverse(tool.verdict()), tool.tool.clone()));
    Diff { tools }
}

fn name_of(tool: &Json) -> &str {
    crate::model::catalog::name_of(tool)
}

fn by_name<'a>(age: &str, list: &'a [Json], unreadable: &mut Vec<ToolDiff>) -> Names<'a> {
    let mut names = Names::new();
    for (index, tool) in list.iter().enumerate() {
        match tool["name"].as_str() {
            Some(name) => names.entry(name).or_default().push(index),
            None => {
                let message = format!(
                    "the entry at /tools/{index} of the {age} list has no name, so it cannot be compared"
                );
                unreadable.push(alone(
                    &format!("({age} entry {index})"),
                    Verdict::Undecided,
                    "tool-unreadable",
                    message,
                ));
            }
        }
    }
    names
}

fn duplicate(name: &str, age: &str, positions: &[usize]) -> ToolDiff {
    let places = text::list(positions.iter().map(|index| format!("/tools/{index}")), 4);
    let message = format!(
        "the name is a duplicate in the {age} list, at {places}, so a call could reach either"
    );
    alone(name, Verdict::Undecided, "tool-duplicated", message)
}

fn alone(tool: &str, verdict: Verdict, kind: &'static str, message: String) -> ToolDiff {
    ToolDiff {
        tool: tool.to_owned(),
        changes: vec![Change::new(verdict, kind, Side::Tool, "/name", message)],
    }
}

/// Works on threads of its own, for speed and for the stack that a proof through recursion needs.
fn compare_pairs(pairs: &[(&Json, &Json)]) -> Vec<ToolDiff> {
    let next = AtomicUsize::new(0);
    let work = |roomy: bool| {
        let taken = std::iter::from_fn(|| pairs.get(next.fetch_add(1, Ordering::Relaxed)));
        taken
            .map(|(old, new)| compare_tool(old, new, roomy))
            .collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(4)
        .min(pairs.len());
    let mut tools: Vec<ToolDiff> = std::thread::scope(|scope| {
        let start = |_| {
            std::thread::Builder::new()
                .stack_size(crate::schema::logic::ROOMY_STACK)
                .spawn_scoped(scope, || work(true))
                .ok()
        };
        let workers: Vec<_> = (0..threads).filter_map(start).collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    // Something is left only if no thread could be started.
    tools.extend(work(false));
    tools
}

fn compare_tool(old: &Json, new: &Json, roomy: bool) -> ToolDiff {
    let mut changes = Vec::new();
    for (key, before, after) in differences(old, new) {
        let at = pointer::join("", key);
        match key {
            "name" => {
                let message = format!(
                    "was renamed to {}; calls to the old name fail",
                    wording::code(name_of(new))
                );
                changes.push(Change::new(
                    Verdict::Breaking,
                    "tool-renamed",
                    Side::Tool,
                    &at,
                    message,
                ));
            }
            "inputSchema" => changes.extend(schemas::compare(Side::Input, before, after, roomy)),
            "outputSchema" => changes.extend(schemas::compare(Side::Output, before, after, roomy)),
            "annotations" | "execution"
                if [before, after]
                    .iter()
                    .all(|part| part.is_null() || part.as_object().is_some()) =>
            {
                changes.extend(
                    differences(before, after)
                        .map(|(key, before, after)| detail(&at, key, before, after)),
                );
            }
            _ => changes.push(detail("", key, before, after)),
        }
    }
    if changes.is_empty() && old != new {
        let message = "the definition is written another way".to_owned();
        changes.push(Change::new(
            Verdict::Cosmetic,
            "respelled",
            Side::Tool,
            "",
            message,
        ));
    }
    changes.sort_by_key(|change| Reverse(change.verdict));
    ToolDiff {
        tool: name_of(old).to_owned(),
        changes,
    }
}

/// The members that differ. An absent one is the same as null.
fn differences<'a>(
    old: &'a Json,
    new: &'a Json,
) -> impl Iterator<Item = (&'a str, &'a Json, &'a Json)> {
    let keys = old
        .members()
        .chain(new.members().filter(|(key, _)| old.get(key).is_none()));
    keys.map(|(key, _)| (key.as_str(), &old[key.as_str()], &new[key.as_str()]))
        .filter(|(_, old, new)| old != new)
}

fn detail(parent: &str, key: &str, old: &Json, new: &Json) -> Change {
    let (verdict, kind) = match key {
        "description" => (Verdict::Cosmetic, "description-changed"),
        "title" => (Verdict::Cosmetic, "title-changed"),
        "icons" => (Verdict::Cosmetic, "icons-changed"),
        _ => (Verdict::Compatible, "annotation-changed"),
    };
    let [before, after] = [old, new].map(|value| {
        Some(value)
            .filter(|value| !value.is_null())
            .into_iter()
            .collect::<Vec<_>>()
    });
    let mut message = format!(
        "{} {}",
        wording::code(key),
        wording::transition(&before, &after, verdict)
    );
    message.push_str(match (key, old.as_bool(), new.as_bool()) {
        ("readOnlyHint", Some(true), _) => ": the tool is no longer read-only",
        ("idempotentHint", Some(true), _) => ": a repeated call is no longer safe",
        ("destructiveHint", Some(false), _) => ": the tool may now destroy data",
        ("openWorldHint", Some(false), _) => ": the tool may now reach outside systems",
        _ => "",
    });
    Change::new(
        verdict,
        kind,
        Side::Tool,
        &pointer::join(parent, key),
        message,
    )
}
