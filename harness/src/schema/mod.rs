//! JSON Schema: dialects, walking, references and validation. The only user of `jsonschema`.

mod dialect;
pub(crate) mod generate;
pub(crate) mod logic;
pub(crate) mod refs;
pub(crate) mod rewrite;
#[cfg(test)]
mod tests;
mod user_schema;
mod validate;
pub(crate) mod vocabulary;
pub(crate) mod walk;

pub(crate) use dialect::Dialect;
pub(crate) use validate::{Validator, Violation, meta_violations};

pub(crate) use user_schema::UserSchema;
