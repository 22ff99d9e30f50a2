//! What can be told from a case file alone to test nothing.
//!
//! The reader takes such a file, so that files which once opened still do. `judge` has the doubts
//! that show only against a real value.

mod assertions;
mod bodies;
mod parameters;
mod steps;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use bodies::{in_case, in_files, outside_cases};
pub(crate) use values::{empty_like, one_match, open_pattern};
