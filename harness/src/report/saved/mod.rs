//! `--save-failures`: each failure as a case file of its own.
//!
//! For each `failure`, a `search` tries forms of its `content` until a `replay` fails in the same
//! way. That form is written to the `folder`.

mod content;
mod failure;
mod folder;
mod found;
mod likeness;
mod premises;
mod replay;
mod search;
mod snapshots;
mod suspects;

pub(crate) use folder::{save, slug};
pub(crate) use replay::Replayer;
