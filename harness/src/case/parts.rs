//! The values of a shape's `each`.

use strum::{EnumIter, IntoStaticStr, VariantNames};

/// The parts to which a shape applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Each {
    List,
    /// The list with each tool's name in place of its definition, which is cheap to copy.
    Names,
    Tool,
    Input,
    Output,
    InputSubschema,
    OutputSubschema,
    InputProperty,
    OutputProperty,
    /// These three take both of a tool's schemas.
    Schema,
    Subschema,
    Property,
    /// Every successful result of a call in the run.
    Result,
}

impl Each {
    pub fn is_whole_list(self) -> bool {
        matches!(self, Self::List | Self::Names)
    }

    pub(super) fn is_in_schema(self) -> bool {
        !matches!(self, Self::List | Self::Names | Self::Tool | Self::Result)
    }

    pub(super) fn is_property(self) -> bool {
        matches!(
            self,
            Self::InputProperty | Self::OutputProperty | Self::Property
        )
    }
}
