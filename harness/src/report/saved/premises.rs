//! The earlier cases and calls that a failure may build on.
//!
//! A case that finds a write missing fails in the same way if that write is left out, and then on a
//! mended server too. So a replay cannot show that such a case is not needed.

use super::failure::WrittenCase;
use crate::base::json::Json;
use crate::case::recorded::Words;
use crate::case::{Action, Step};
use crate::model::exchange::{Answer, Exchange};
use std::collections::HashSet;
use std::sync::Arc;

/// The latest are kept.
const MOST_PREMISES: usize = 20;
/// The ends of the methods that change nothing.
const READING_METHODS: [&str; 6] = ["/list", "/get", "/read", "/complete", "/discover", "ping"];
const VALUE_KEYS: [&str; 6] = ["arguments", "params", "equals", "contains", "like", "lacks"];

pub(super) struct Premises<'a> {
    pub reading_tools: &'a HashSet<&'a str>,
    pub failed: WrittenCase<'a>,
    /// Whether it fails in the same way with nothing before it.
    pub fails_alone: bool,
}

impl Premises<'_> {
    /// Of the cases before it in its file, each with its position, the positions of those to keep.
    pub fn among(&self, earlier: &[(usize, WrittenCase<'_>)]) -> Vec<usize> {
        // Calls of a calculator look like writes too, and have nothing to do with each other.
        let may_stand_alone =
            self.fails_alone && self.writes(self.failed) && self.failed.case.steps().any(has_input);
        let mut texts = texts_of(self.failed);
        let mut kept = Vec::new();
        for &(position, case) in earlier.iter().rev() {
            if kept.len() == MOST_PREMISES {
                break;
            }
            let own = texts_of(case);
            if self.writes(case) && (!may_stand_alone || !own.is_disjoint(&texts)) {
                texts.extend(own);
                kept.insert(0, position);
            }
        }
        kept
    }

    fn writes(&self, written: WrittenCase<'_>) -> bool {
        written.case.steps().any(|step| !self.only_reads(step))
    }

    fn only_reads(&self, step: &Step) -> bool {
        match &step.action {
            Action::Call { tool, .. } => self.reading_tools.contains(tool.as_str()),
            Action::Request { method, .. } => {
                READING_METHODS.iter().any(|end| method.ends_with(end))
            }
            Action::Wait(_) | Action::Parallel(_) => true,
            _ => false,
        }
    }
}

pub(super) struct Writes {
    /// Positions among the calls.
    pub chosen: Vec<usize>,
    pub has_others: bool,
}

/// The calls that may have changed something. Of many, the last of each tool.
pub(super) fn writes_among(calls: &[Arc<Exchange>], reading_tools: &HashSet<&str>) -> Writes {
    let is_write = |&position: &usize| is_write(&calls[position], reading_tools);
    let mut chosen = Vec::from_iter((0..calls.len()).rev().filter(is_write));
    let has_others = chosen.len() > MOST_PREMISES;
    if has_others {
        let mut tools = HashSet::new();
        chosen.retain(|&position| tools.insert(calls[position].tool()));
        chosen.truncate(MOST_PREMISES);
    }
    Writes { chosen, has_others }
}

fn is_write(call: &Exchange, reading_tools: &HashSet<&str>) -> bool {
    matches!(call.answer, Answer::Success(_))
        && call
            .tool()
            .is_some_and(|tool| !reading_tools.contains(tool))
}

/// Where the last call is a read and no write is `kept`: the first write about the same thing.
pub(super) fn write_behind_read(
    calls: &[Arc<Exchange>],
    kept: &[usize],
    reading_tools: &HashSet<&str>,
) -> Option<usize> {
    let reader = calls.last()?.tool()?;
    let writes = |position: &usize| is_write(&calls[*position], reading_tools);
    if !reading_tools.contains(reader) || kept.iter().any(writes) {
        return None;
    }
    let read = Words::of(reader);
    (0..calls.len()).filter(writes).find(|&position| {
        read.shares_a_topic(&Words::of(calls[position].tool().unwrap_or_default()))
    })
}

fn has_input(step: &Step) -> bool {
    matches!(&step.action, Action::Call { arguments, .. } if arguments.members().next().is_some())
}

/// The strings that it sends or expects, such as the name of a thing. Each case has its own `${unique}`.
fn texts_of(written: WrittenCase<'_>) -> HashSet<String> {
    let mut texts = HashSet::new();
    let case = written.file.written(written.case).unwrap_or(&Json::Null);
    case.walk(&mut |_, part| {
        for key in VALUE_KEYS {
            part[key].walk(&mut |_, value| {
                let text = value.as_str().filter(|text| !text.contains("${unique}"));
                texts.extend(text.map(str::to_owned));
            });
        }
    });
    texts
}
