//! `shape` cases: selecting the parts of a tool list, and applying rules to them.

mod coverage;
mod kept;
mod parts;
mod rule;
mod side;

pub(crate) use coverage::Coverage;
pub(crate) use parts::{apply, apply_to_result};
pub(crate) use rule::{Rule, no_tool_matches};
