//! Which of a server's tools a run has called, and with what success.

use crate::base::text;
use indexmap::IndexMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct ToolCoverage {
    /// Every listed tool by its name, in the order in which they were first listed.
    pub tools: IndexMap<String, ToolUse>,
    /// What generated calls made on the server, and no allowed tool removed.
    pub left_behind: Vec<String>,
    /// For each tool that exploring got to work: its first success, after the calls that it needed.
    pub sequences: IndexMap<String, Vec<String>>,
}

/// The calls of one tool, on all revisions and connections together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ToolUse {
    pub calls: usize,
    pub succeeded: usize,
    /// A payload that was sent to it was seen again, through any tool.
    pub read_back: bool,
}

impl ToolCoverage {
    pub fn listed(&self) -> usize {
        self.tools.len()
    }

    pub fn was_called(&self, tool: &str) -> bool {
        self.tools.get(tool).is_some_and(|used| used.calls > 0)
    }

    pub fn was_any_called(&self) -> bool {
        self.tools.values().any(|used| used.calls > 0)
    }

    pub fn never_called(&self) -> Vec<&str> {
        self.names(|used| used.calls == 0)
    }

    /// The tools that were called, and failed or were cancelled each time.
    pub fn without_success(&self) -> Vec<&str> {
        self.names(|used| used.calls > 0 && used.succeeded == 0)
    }

    pub fn succeeded(&self) -> Vec<&str> {
        self.names(|used| used.succeeded > 0)
    }

    pub fn read_back(&self) -> Vec<&str> {
        self.names(|used| used.read_back)
    }

    fn names(&self, is_wanted: fn(&ToolUse) -> bool) -> Vec<&str> {
        let wanted = self.tools.iter().filter(|(_, used)| is_wanted(used));
        wanted.map(|(name, _)| name.as_str()).collect()
    }

    /// "9 of 11 tools called successfully".
    pub fn sentence(&self) -> String {
        let listed = text::count(self.listed(), "tool");
        format!("{} of {listed} called successfully", self.succeeded().len())
    }
}
