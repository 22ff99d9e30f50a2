//! A call of a tool, together with its successful result.

use crate::base::json::Json;
use crate::model::catalog::name_of;
use crate::model::revision::Revision;

pub(crate) struct AnsweredCall<'a> {
    /// The tool's definition.
    pub tool: &'a Json,
    pub arguments: &'a Json,
    pub result: &'a Json,
    pub revision: Revision,
}

/// The text of one block of a result.
pub(super) struct BlockText<'a> {
    /// Into the result.
    pub pointer: String,
    pub text: &'a str,
}

impl AnsweredCall<'_> {
    pub(super) fn name(&self) -> &str {
        name_of(self.tool)
    }

    pub(super) fn has_output_schema(&self) -> bool {
        self.revision >= Revision::V2025_06_18 && self.tool["outputSchema"].as_object().is_some()
    }

    /// The `structuredContent`, which came with 2025-06-18. Until 2026-07-28, null counts as none.
    pub(super) fn structure(&self) -> Option<&Json> {
        if self.revision < Revision::V2025_06_18 {
            return None;
        }
        let structure = self.result.get("structuredContent")?;
        (self.revision.is_modern() || !structure.is_null()).then_some(structure)
    }

    /// The text of each text block and embedded resource.
    pub(super) fn texts(&self) -> impl Iterator<Item = BlockText<'_>> {
        let blocks = self.result["content"].items().iter().enumerate();
        blocks.filter_map(|(index, block)| {
            let (member, text) = match block["text"].as_str() {
                Some(text) => ("text", text),
                None => ("resource/text", block["resource"]["text"].as_str()?),
            };
            let pointer = format!("/content/{index}/{member}");
            Some(BlockText { pointer, text })
        })
    }
}
