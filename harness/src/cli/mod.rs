//! Arguments in, exit code out.
//!
//! From the bottom up:
//!
//! - `output` prints.
//! - `args` declares the options that several commands share.
//! - `config` fills those options in from files.
//! - `target` turns them into a server or tool list to test.
//! - `report_files` writes the reports that they ask for.
//! - `job` takes one run from its options to its reports.
//! - `commands` has a file for each command, and `entry` picks one.

mod args;
mod commands;
mod config;
mod entry;
mod job;
mod libtest;
mod output;
mod report_files;
mod target;

pub(crate) use entry::{main, test};
