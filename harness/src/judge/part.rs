//! What a `shape` case looks at.

use crate::base::json::{Json, pointer};
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::schema::refs::Graph;

/// One selected piece of a tool list, or a result.
pub(crate) struct Part<'a> {
    pub value: &'a Json,
    /// Into the tool's definition, or the result.
    pub pointer: &'a str,
    /// Null for `each: list`.
    pub tool: &'a Json,
    /// Those of the call, for `each: result`.
    pub arguments: &'a Json,
    /// The schema that the part is, or is in, and the part's index there.
    pub schema: Option<(&'a Graph<'a>, usize)>,
    pub listing: &'a Listing,
    pub revision: Revision,
    /// `value` as the validator wants it, converted once for all rules.
    pub converted: &'a dyn Fn() -> &'a serde_json::Value,
}

impl Part<'_> {
    pub fn tool_name(&self) -> &str {
        crate::model::catalog::name_of(self.tool)
    }
}

/// The property or definition that a pointer leads into last.
pub(crate) fn parameter_name(at: &str) -> Option<String> {
    let (mut tokens, mut name) = (pointer::tokens(at), None);
    while let Some(token) = tokens.next() {
        if matches!(&*token, "properties" | "$defs" | "definitions") {
            name = tokens.next().or(name);
        }
    }
    name.map(Into::into)
}
