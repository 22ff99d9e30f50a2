//! The result of a rewrite: the schema, what changed, and what could not be mended.

use crate::base::json::Json;
use indexmap::IndexSet;
use std::fmt::Display;

#[derive(Debug)]
pub(crate) struct Rewritten {
    pub schema: Json,
    /// Each sort of change once, as a phrase such as "inlined references".
    pub changes: IndexSet<String>,
    pub left: Vec<Left>,
}

/// Something that still troubles clients and has no exact rewrite.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Left {
    /// Into the rewritten schema.
    pub pointer: String,
    pub reason: String,
}

impl Rewritten {
    pub(super) fn unchanged(schema: &Json) -> Self {
        Self {
            schema: schema.clone(),
            changes: IndexSet::new(),
            left: Vec::new(),
        }
    }
}

impl Left {
    /// A reason not to rewrite the schema at all.
    pub(super) fn refusal(pointer: impl Into<String>, why: impl Display) -> Self {
        Self {
            pointer: pointer.into(),
            reason: format!("the whole schema stays as it is: {why}"),
        }
    }
}
