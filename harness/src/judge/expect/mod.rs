//! The assertions of a step: `equals`, `length`, `every` and the others.
//!
//! `select` finds the value at `at` and `json`, `conditions` walks the assertions, and `simple`
//! has those that hold no others.

mod conditions;
mod select;
mod simple;
mod snapshot;
mod spot;
#[cfg(test)]
mod tests;
mod vacuous;
mod verdict;

pub(crate) use conditions::{judge, judge_headers};
pub(crate) use select::Selected;
pub(crate) use snapshot::{Picture, without_secrets};
