//! One run, from its options to its reports.
//!
//! `prepare` reads and checks all input, `execute` runs the cases and writes the files, and `show`
//! prints the results. `several` does the same for a run on several servers.

mod execute;
mod head_start;
mod next;
mod prepare;
mod rerun;
mod server_files;
pub(super) mod several;
mod show;

pub(super) use prepare::{Job, gates_coverage, selected_ids};
pub(super) use show::print_list;
