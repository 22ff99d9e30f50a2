//! JSON Schema: reading it, validating with it, reasoning about it and rewriting it.
//!
//! - `dialect`, `vocabulary`, `walk` and `refs` read a schema.
//! - [`Validator`] says whether a value satisfies one. It wraps the `jsonschema` crate.
//! - `logic` searches for a value that satisfies one, and `generate` makes arguments with that.
//! - `rewrite` gives an equivalent schema that more clients can read.

mod backtracking;
mod depth_first;
mod dialect;
pub(crate) mod generate;
mod instance;
pub(crate) mod logic;
mod meter;
mod pattern_size;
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
pub(crate) use user_schema::UserSchema;
pub(crate) use validate::{Formats, Validator};
pub(crate) use violation::{Violation, meta_violations};
