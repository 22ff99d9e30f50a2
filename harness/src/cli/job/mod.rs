//! One run, from its options to its reports.
//!
//! `prepare` reads and checks all input, `execute` runs the cases and writes the files, and `show`
//! prints the results. `several` does the same for a run on several servers.

mod execute;
mod prepare;
mod rerun;
pub(super) mod several;
mod show;

pub(super) use prepare::{Job, gates_coverage, selected_ids};
pub(super) use show::print_list;
