//! What the layers above talk about: revisions, tool lists, findings and results.

pub(crate) mod about;
pub(crate) mod advice;
pub(crate) mod catalog;
pub(crate) mod claim;
pub(crate) mod comparison;
pub(crate) mod cost;
pub(crate) mod coverage;
pub(crate) mod error_codes;
pub(crate) mod exchange;
pub(crate) mod finding;
pub(crate) mod grid;
pub(crate) mod habit;
mod level;
pub(crate) mod observed;
pub(crate) mod outcome;
pub(crate) mod program;
pub(crate) mod results;
pub(crate) mod revision;
pub(crate) mod transport;
