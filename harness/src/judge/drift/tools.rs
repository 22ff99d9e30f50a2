//! Pairs the tools of two lists.

use super::change::{Change, ChangeKind, Diff, Side, ToolDiff, Verdict};
use super::old_and_new::{Age, OldAndNew};
use super::renames::{self, RenameCandidate, Signature};
use super::schemas::StackSize;
use super::{definition, wording};
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::catalog::name_of;
use crate::schema::logic::ROOMY_STACK;
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

const MOST_THREADS: usize = 4;
/// Of the places where one name is listed.
const MOST_PLACES_SHOWN: usize = 4;

pub(crate) fn compare(old: &[Json], new: &[Json]) -> Diff {
    let mut pairing = Pairing::default();
    pairing.pair_by_name(old, new);
    pairing.pair_by_likeness();
    let mut tools = pairing.unpaired;
    tools.extend(compare_pairs(&pairing.pairs));
    tools.order_by(|tool| (Reverse(tool.verdict()), tool.tool.clone()));
    Diff { tools }
}

#[derive(Default)]
struct Pairing<'a> {
    pairs: Vec<OldAndNew<&'a Json>>,
    only_old: Vec<&'a Json>,
    only_new: Vec<&'a Json>,
    /// The results that need no comparison, such as for a tool that is gone.
    unpaired: Vec<ToolDiff>,
}

impl<'a> Pairing<'a> {
    fn pair_by_name(&mut self, old: &'a [Json], new: &'a [Json]) {
        let mut positions = IndexMap::<&str, OldAndNew<Vec<usize>>>::new();
        for (name, index) in self.names(Age::Old, old) {
            positions.entry(name).or_default().old.push(index);
        }
        for (name, index) in self.names(Age::New, new) {
            positions.entry(name).or_default().new.push(index);
        }
        for (name, found) in positions {
            match (&found.old[..], &found.new[..]) {
                ([before], [after]) => self.pairs.push(OldAndNew {
                    old: &old[*before],
                    new: &new[*after],
                }),
                ([before, ..], []) => self.only_old.push(&old[*before]),
                ([], [after]) => self.only_new.push(&new[*after]),
                ([_, _, ..], _) => self.note_duplicate(name, Age::Old, &found.old),
                _ => self.note_duplicate(name, Age::New, &found.new),
            }
        }
    }

    /// The name and position of each tool. An entry without a name is noted as unreadable.
    fn names(&mut self, age: Age, list: &'a [Json]) -> Vec<(&'a str, usize)> {
        let mut names = Vec::new();
        for (index, tool) in list.iter().enumerate() {
            if let Some(name) = tool["name"].as_str() {
                names.push((name, index));
                continue;
            }
            let label = format!("({age} entry {index})");
            let message = format!(
                "the entry at /tools/{index} of the {age} list has no name, \
                 so it cannot be compared"
            );
            self.note(
                &label,
                Verdict::Undecided,
                ChangeKind::ToolUnreadable,
                &message,
            );
        }
        names
    }

    /// Pairs the tools that were renamed, and notes the rest as gone or new.
    fn pair_by_likeness(&mut self) {
        let only_old = std::mem::take(&mut self.only_old);
        let only_new = std::mem::take(&mut self.only_new);
        let renamed = renames::pair(&candidates(&only_old), &candidates(&only_new));
        for positions in &renamed {
            let old = only_old[positions.old];
            let new = only_new[positions.new];
            let message = format!("is the new name of {}", wording::code(name_of(old)));
            self.note(
                name_of(new),
                Verdict::Compatible,
                ChangeKind::ToolRenamed,
                &message,
            );
            self.pairs.push(OldAndNew { old, new });
        }
        for tool in all_but(only_old, renamed.iter().map(|positions| positions.old)) {
            let message = "the tool is gone; every call to it fails";
            self.note(
                name_of(tool),
                Verdict::Breaking,
                ChangeKind::ToolRemoved,
                message,
            );
        }
        for tool in all_but(only_new, renamed.iter().map(|positions| positions.new)) {
            let message = "the tool is new";
            self.note(
                name_of(tool),
                Verdict::Compatible,
                ChangeKind::ToolAdded,
                message,
            );
        }
    }

    fn note_duplicate(&mut self, name: &str, age: Age, positions: &[usize]) {
        let pointers = positions.iter().map(|index| format!("/tools/{index}"));
        let places = text::list(pointers, MOST_PLACES_SHOWN);
        let message = format!(
            "the name is a duplicate in the {age} list, at {places}, so a call could reach either"
        );
        self.note(
            name,
            Verdict::Undecided,
            ChangeKind::ToolDuplicated,
            &message,
        );
    }

    fn note(&mut self, tool: &str, verdict: Verdict, kind: ChangeKind, message: &str) {
        self.unpaired.push(ToolDiff {
            tool: tool.to_owned(),
            changes: vec![Change::new(verdict, kind, Side::Tool, "/name", message)],
        });
    }
}

fn candidates(tools: &[&Json]) -> Vec<RenameCandidate> {
    tools.iter().copied().map(candidate).collect()
}

fn candidate(tool: &Json) -> RenameCandidate {
    let parameters: BTreeSet<_> = tool["inputSchema"]["properties"]
        .members()
        .map(|(name, _)| name)
        .collect();
    let signature = Signature {
        text: format!("{parameters:?}"),
        is_distinctive: !parameters.is_empty(),
    };
    RenameCandidate::new(name_of(tool), tool["description"].as_str(), signature)
}

fn all_but(tools: Vec<&Json>, positions: impl Iterator<Item = usize>) -> Vec<&Json> {
    let left_out: BTreeSet<usize> = positions.collect();
    tools
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !left_out.contains(index))
        .map(|(_, tool)| tool)
        .collect()
}

/// Works on threads of its own, for speed and for the stack that a proof through recursion needs.
fn compare_pairs(pairs: &[OldAndNew<&Json>]) -> Vec<ToolDiff> {
    let next = AtomicUsize::new(0);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(pairs.len());
    let mut tools = Vec::new();
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for _ in 0..threads {
            let started = thread::Builder::new()
                .stack_size(ROOMY_STACK)
                .spawn_scoped(scope, || compare_remaining(pairs, &next, StackSize::Roomy));
            workers.extend(started.ok());
        }
        for worker in workers {
            match worker.join() {
                Ok(compared) => tools.extend(compared),
                Err(cause) => panic::resume_unwind(cause),
            }
        }
    });
    // Something is left only if no thread could be started.
    tools.extend(compare_remaining(pairs, &next, StackSize::Ordinary));
    tools
}

/// Takes one pair after another until none is left. All threads share the position `next`.
fn compare_remaining(
    pairs: &[OldAndNew<&Json>],
    next: &AtomicUsize,
    stack: StackSize,
) -> Vec<ToolDiff> {
    let mut tools = Vec::new();
    while let Some(pair) = pairs.get(next.fetch_add(1, Ordering::Relaxed)) {
        tools.push(definition::compare(pair.old, pair.new, stack));
    }
    tools
}
