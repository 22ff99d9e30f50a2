//! A tool's two schemas, and which parts of each a rule's `each` selects.

use crate::case::Each;
use crate::judge::part::SchemaNode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SchemaSide {
    Input,
    Output,
}

/// Which parts of one schema a rule is about.
#[derive(Clone, Copy)]
pub(super) enum SchemaParts {
    Root,
    /// The root too.
    Subschemas,
    Properties,
}

impl SchemaSide {
    /// Its key in a tool's definition.
    pub fn key(self) -> &'static str {
        match self {
            Self::Input => "inputSchema",
            Self::Output => "outputSchema",
        }
    }

    /// None if `each` is not about this schema.
    pub fn parts_selected_by(self, each: Each) -> Option<SchemaParts> {
        match (self, each) {
            (_, Each::Schema) | (Self::Input, Each::Input) | (Self::Output, Each::Output) => {
                Some(SchemaParts::Root)
            }
            (_, Each::Subschema)
            | (Self::Input, Each::InputSubschema)
            | (Self::Output, Each::OutputSubschema) => Some(SchemaParts::Subschemas),
            (_, Each::Property)
            | (Self::Input, Each::InputProperty)
            | (Self::Output, Each::OutputProperty) => Some(SchemaParts::Properties),
            _ => None,
        }
    }
}

impl SchemaParts {
    pub fn include(self, node: SchemaNode<'_>) -> bool {
        match self {
            Self::Root => node.is_root(),
            Self::Subschemas => true,
            Self::Properties => node.graph.nodes[node.index].keyword == "properties",
        }
    }
}
