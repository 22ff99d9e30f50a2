//! What `run` prints by default: the findings that matter most, the verdicts, and what to do next.
//!
//! `layout` puts the parts together. `failures` and `warnings` fit the findings into the lines that
//! are left, `brief` and `library` choose what is said of each, and `ending` writes the last lines.

mod brief;
mod ending;
mod failures;
mod layout;
mod library;
mod rows;
mod warnings;

pub(crate) use ending::{NextStep, ending};
pub(crate) use layout::{Detail, body};
