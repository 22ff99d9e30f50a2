//! JSON Schema: reading it, validating with it, reasoning about it and rewriting it.
//!
//! - `dialect`, `vocabulary`, `walk` and `refs` read a schema.
//! - [`Validator`] says whether a value satisfies one. It wraps the `jsonschema` crate.
//! - `logic` searches for a value that satisfies one, and `generate` makes arguments with that.
//! - `idle` and `reach` find the keywords of a user's schema that test nothing.
//! - `rewrite` gives an equivalent schema that more clients can read.

mod backtracking;
mod depth_first;
mod dialect;
pub(crate) mod generate;
mod idle;
mod instance;
pub(crate) mod logic;
mod meter;
mod open_pattern;
mod pattern_size;
mod reach;
mod recent;
pub(crate) mod refs;
pub(crate) mod rewrite;
#[cfg(test)]
mod tests;
mod user_schema;
mod validate;
mod violation;
pub(crate) mod vocabulary;
pub(crate) mod walk;
mod worker;
mod workload;

pub(crate) use dialect::Dialect;
pub(crate) use idle::idle_keywords;
pub(crate) use open_pattern::{goes_on_past_the_end, matches_everything};
pub(crate) use reach::{Follower, Reach};
pub(crate) use user_schema::{UserSchema, known_keywords};
pub(crate) use validate::{Formats, Validator};
pub(crate) use violation::{Violation, meta_violations};
