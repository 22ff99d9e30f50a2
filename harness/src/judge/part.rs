//! What a `shape` case looks at.

use crate::base::json::{Json, pointer};
use crate::model::catalog::{Listing, name_of};
use crate::model::revision::Revision;
use crate::schema::refs::Graph;
use std::collections::HashSet;

/// One selected piece of a tool list, or a result.
pub(crate) struct Part<'a> {
    pub value: &'a Json,
    /// Into the tool's definition, or the result.
    pub pointer: &'a str,
    /// Null for `each: list`.
    pub tool: &'a Json,
    /// Those of the call, for `each: result`.
    pub arguments: &'a Json,
    /// For a part that is a schema or a subschema.
    pub schema: Option<SchemaNode<'a>>,
    pub listing: &'a Listing,
    pub revision: Revision,
}

/// Where a part is in one of a tool's schemas.
#[derive(Clone, Copy)]
pub(crate) struct SchemaNode<'a> {
    pub graph: &'a Graph<'a>,
    /// Into `graph.nodes`.
    pub index: usize,
}

impl SchemaNode<'_> {
    pub fn is_root(self) -> bool {
        self.index == 0
    }
}

impl Part<'_> {
    pub fn tool_name(&self) -> &str {
        name_in_findings(self.tool)
    }

    /// The definitions that a part for the whole list stands for, which a rule's `tool` may have
    /// narrowed. The part holds names or definitions, in an array or under `tools`.
    pub fn selected_tools(&self) -> Vec<&Json> {
        let all = self.listing.tools().iter();
        if !self.tool.is_null() {
            return all.collect();
        }
        let selected = self.value.get("tools").unwrap_or(self.value).items();
        let names: HashSet<&str> = selected
            .iter()
            .map(|item| item.as_str().unwrap_or_else(|| name_of(item)))
            .collect();
        all.filter(|tool| names.contains(name_of(tool))).collect()
    }
}

/// The property or definition that a pointer leads into last: `city` for
/// `/properties/address/properties/city/type`.
pub(crate) fn parameter_name(at: &str) -> Option<String> {
    let mut tokens = pointer::tokens(at);
    let mut name = None;
    while let Some(token) = tokens.next() {
        if matches!(&*token, "properties" | "$defs" | "definitions") {
            name = tokens.next().or(name);
        }
    }
    name.map(Into::into)
}

/// Each finding holds a copy of its tool's name, so one of absurd length is cut.
pub(super) fn name_in_findings(tool: &Json) -> &str {
    const MOST_BYTES: usize = 512;
    let name = name_of(tool);
    &name[..name.floor_char_boundary(MOST_BYTES)]
}
