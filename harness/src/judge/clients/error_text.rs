//! Errors that read as successes once a client has dropped `isError`.

use crate::base::json::Json;
use crate::base::text;
use crate::judge::failure_words::hints_at_failure;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use indexmap::IndexMap;

/// A server can fail without end.
const MOST_TOOLS: usize = 1000;
const SHOWN_CHARACTERS: usize = 120;

#[derive(Default)]
pub(super) struct ErrorTexts {
    seen: usize,
    /// The first of each tool.
    unmarked: IndexMap<String, Finding>,
}

impl ErrorTexts {
    /// `result` has `isError`.
    pub fn see(&mut self, tool: &Json, result: &Json) {
        self.seen += 1;
        let name = name_of(tool);
        if self.unmarked.contains_key(name) || self.unmarked.len() >= MOST_TOOLS {
            return;
        }
        let blocks = result["content"].items().iter();
        let texts: Vec<&str> = blocks.filter_map(|block| block["text"].as_str()).collect();
        if texts.iter().any(|text| hints_at_failure(text)) {
            return;
        }
        let shown = Json::from(text::clip(&texts.join(" "), SHOWN_CHARACTERS)).compact();
        let finding = Finding::error(format!(
            "{name} fails with the text {shown}, which does not say so"
        ))
        .tool(name)
        .place("tools/call")
        .cause("unmarked error");
        self.unmarked.insert(name.to_owned(), finding);
    }

    pub fn outcome(&self) -> Outcome {
        if self.seen == 0 {
            return Skip::because(SkipCause::NoFailedCall, "no error result was seen").into();
        }
        let findings: Vec<_> = self.unmarked.values().cloned().collect();
        Outcome::judged(findings, self.seen, "error result")
    }
}
