//! The result of a comparison.

use crate::base::json::{Json, json};
use crate::model::finding::Finding;

/// From harmless to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    #[default]
    Unchanged,
    Cosmetic,
    Compatible,
    Undecided,
    Breaking,
}

impl Verdict {
    pub const WORST_FIRST: [Self; 5] = [
        Self::Breaking,
        Self::Undecided,
        Self::Compatible,
        Self::Cosmetic,
        Self::Unchanged,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Cosmetic => "cosmetic",
            Self::Compatible => "compatible",
            Self::Undecided => "undecided",
            Self::Breaking => "breaking",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// The tool as a whole: its name, description or annotations.
    Tool,
    Input,
    Output,
}

impl Side {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Input => "input",
            Self::Output => "output",
        }
    }

    /// The member of a tool that holds this side's schema.
    pub(super) fn key(self) -> &'static str {
        if self == Self::Output {
            "outputSchema"
        } else {
            "inputSchema"
        }
    }

    /// What a witness on this side is.
    pub fn witness_label(self) -> &'static str {
        if self == Self::Output {
            "result"
        } else {
            "arguments"
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub kind: &'static str,
    pub side: Side,
    /// Into the tool's definition: the new one, or the old one for what only that holds.
    pub pointer: String,
    pub verdict: Verdict,
    pub message: String,
    pub witness: Option<Json>,
}

impl Change {
    /// `pointer` is into the schema of `side`, or into the tool where the side is the tool.
    pub(super) fn new(
        verdict: Verdict,
        kind: &'static str,
        side: Side,
        pointer: &str,
        message: String,
    ) -> Self {
        let pointer = if side == Side::Tool {
            pointer.to_owned()
        } else {
            format!("/{}{pointer}", side.key())
        };
        Self {
            kind,
            side,
            pointer,
            verdict,
            message,
            witness: None,
        }
    }

    fn to_json(&self) -> Json {
        let mut change = json!({
            "kind": self.kind,
            "side": self.side.as_str(),
            "pointer": &self.pointer,
            "verdict": self.verdict.as_str(),
            "message": &self.message,
        });
        if let Some(witness) = &self.witness {
            change.set("witness", witness);
        }
        change
    }

    pub fn finding(&self, tool: &str) -> Finding {
        let message = format!("{tool}: {}", self.message);
        let finding = if self.verdict == Verdict::Undecided {
            Finding::unjudged(message)
        } else {
            Finding::error(message)
        };
        let finding = finding
            .tool(tool)
            .kind(self.kind)
            .witness(self.witness.clone());
        if self.pointer.is_empty() {
            finding
        } else {
            finding.at(&self.pointer)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolDiff {
    pub tool: String,
    /// Worst first.
    pub changes: Vec<Change>,
}

impl ToolDiff {
    pub fn verdict(&self) -> Verdict {
        self.changes
            .iter()
            .map(|change| change.verdict)
            .max()
            .unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Diff {
    /// Every tool of either list: worst first, then by name.
    pub tools: Vec<ToolDiff>,
}

impl Diff {
    pub fn verdict(&self) -> Verdict {
        self.tools
            .iter()
            .map(ToolDiff::verdict)
            .max()
            .unwrap_or_default()
    }

    pub fn to_json(&self) -> Json {
        let tool = |tool: &ToolDiff| {
            let changes: Json = tool.changes.iter().map(Change::to_json).collect();
            json!({"tool": &tool.tool, "verdict": tool.verdict().as_str(), "changes": changes})
        };
        json!({"version": 1, "verdict": self.verdict().as_str(), "tools": self.tools.iter().map(tool).collect::<Json>()})
    }

    /// One finding for each change that is at least as bad as `least`.
    pub fn findings(&self, least: Verdict) -> Vec<Finding> {
        let changes = self
            .tools
            .iter()
            .flat_map(|tool| tool.changes.iter().map(move |change| (tool, change)));
        changes
            .filter(|(_, change)| change.verdict >= least)
            .map(|(tool, change)| change.finding(&tool.tool))
            .collect()
    }
}
