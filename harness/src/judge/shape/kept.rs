//! The findings of one rule, up to a limit for each tool.

use crate::base::json::Json;
use crate::model::finding::Finding;

const MOST_PER_TOOL: usize = 2_000;

#[derive(Default)]
pub(super) struct KeptFindings {
    pub all: Vec<Finding>,
    /// The address of the tool that was judged last, and how many findings it has had.
    tool: usize,
    of_tool: usize,
}

impl KeptFindings {
    /// Past the limit, one finding says that there are more. No baseline entry for those that were
    /// kept covers it, so the rest cannot pass unseen.
    pub fn add(&mut self, tool: &Json, finding: Finding) {
        let address = std::ptr::from_ref(tool).addr();
        if self.tool != address {
            self.tool = address;
            self.of_tool = 0;
        }
        self.of_tool += 1;
        // A finding about the whole list has no tool, and their number is that of the tools.
        if self.of_tool <= MOST_PER_TOOL || tool.is_null() {
            self.all.push(finding);
        } else if self.of_tool == MOST_PER_TOOL + 1 {
            let mut rest = Finding::unjudged(format!(
                "findings past the limit of {MOST_PER_TOOL} for one tool are not listed"
            ));
            rest.location.tool = finding.location.tool;
            self.all.push(rest);
        }
    }
}
