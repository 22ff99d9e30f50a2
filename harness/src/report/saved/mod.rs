//! `--save-failures`: each failure as a case file of its own.

mod content;
mod folder;

pub(crate) use folder::{save, slug};
