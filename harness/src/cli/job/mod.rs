//! One run, from its options to its reports.
//!
//! `prepare` reads and checks all input, `execute` runs the cases and writes the files, and `show`
//! prints the results.

mod execute;
mod prepare;
mod rerun;
mod show;

pub(super) use prepare::{Job, gates_coverage, selected_ids};
pub(super) use show::print_list;
