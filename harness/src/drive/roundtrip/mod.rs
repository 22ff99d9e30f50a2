//! Round trips: values sent to a server must come back as they went in.
//!
//! `trip` sends payloads through a `channel`. For a `roundtrip` case that is the case's steps
//! (`written`). For `--call` it is some parameters of a tool, which `explore` finds.
//!
//! `judge::roundtrip` explains payloads, markers, sites and lanes.

mod case_channel;
pub(super) mod channel;
pub(super) mod compared;
mod places;
pub(super) mod reproduce;
mod screening;
mod shrinking;
#[cfg(test)]
mod tests;
pub(super) mod trip;
mod written;

pub(crate) use written::run;
