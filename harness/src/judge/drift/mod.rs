//! What changed between two tool lists, and whom it breaks. Pure: lists in, verdicts out.
//!
//! If a parameter `n` goes from `number` to `integer`, the result is one breaking change with the
//! *witness* `{"n": 1.5}`: a value that the old schema accepts and the new one refuses.
//!
//! `tools` pairs the tools of the lists, `definition` compares one pair, and `schemas` compares one
//! of its schemas: first what it declares (`declarations`), then what it accepts (`values`).

mod blame;
mod callers;
mod change;
mod declarations;
mod definition;
mod difference;
mod form;
mod heirs;
mod membership;
mod old_and_new;
mod place;
mod refusal;
mod renames;
mod schemas;
#[cfg(test)]
mod tests;
mod tools;
mod values;
mod wording;

pub(crate) use change::{Change, ChangeKind, Diff, Side, ToolDiff, Verdict};
pub(crate) use tools::compare;
