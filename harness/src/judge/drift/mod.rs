//! What changed between two tool lists, and whom it breaks. Pure: lists in, verdicts out.

mod blame;
mod callers;
mod change;
mod declarations;
mod place;
mod renames;
mod schemas;
#[cfg(test)]
mod tests;
mod tools;
mod values;
mod wording;

pub(crate) use change::{Change, Diff, Side, ToolDiff, Verdict};
pub(crate) use tools::compare;
