//! Round trips: values sent to a server must come back as they went in.
//!
//! `trip` sends payloads through a `channel`, of which there are two. For a `roundtrip` case it is
//! the case's steps (`written`). For `--call` it is some parameters of a tool (`slot_channel`),
//! which `exercise` finds for each tool that `generated` calls.
//!
//! `judge::roundtrip` explains payloads, markers, sites and lanes, and `slots` explains slots.

mod allow;
mod arguments;
mod case_channel;
mod channel;
mod compared;
mod dead_revision;
mod exercise;
mod exercised;
mod forbidden;
mod generated;
mod live;
mod meter;
mod reproduce;
mod revision_pass;
mod shrinking;
mod slot_channel;
mod slots;
#[cfg(test)]
mod tests;
mod trip;
mod wrap;
mod written;

pub(crate) use allow::{allowed, unmatched};
pub(crate) use generated::Generated;
pub(crate) use written::run;
