//! The result of a comparison.

use crate::base::json::{Json, json};
use crate::model::finding::Finding;
use strum::IntoStaticStr;

/// From harmless to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Side {
    /// The tool as a whole: its name, description or annotations.
    Tool,
    Input,
    Output,
}

impl Side {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// The member of a tool that holds this side's schema.
    pub(super) fn key(self) -> &'static str {
        if self == Self::Output {
            "outputSchema"
        } else {
            "inputSchema"
        }
    }

    /// What a report calls a witness on this side.
    pub fn witness_label(self) -> &'static str {
        if self == Self::Output {
            "result"
        } else {
            "arguments"
        }
    }
}

/// Reports show these in kebab case, as in `type-changed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ChangeKind {
    AnnotationChanged,
    BoundChanged,
    ConditionChanged,
    ConstraintChanged,
    DefaultChanged,
    DescriptionChanged,
    EnumChanged,
    ExamplesChanged,
    FieldAdded,
    FieldOptional,
    FieldRemoved,
    FieldRenamed,
    FieldRequired,
    FormatChanged,
    IconsChanged,
    ListIncomplete,
    MembersUndeclared,
    NotProved,
    ObjectClosed,
    ObjectOpened,
    OutputSchemaAdded,
    OutputSchemaRemoved,
    ParameterAdded,
    ParameterOptional,
    ParameterRemoved,
    ParameterRenamed,
    ParameterRequired,
    PatternChanged,
    Respelled,
    SchemaUnreadable,
    TitleChanged,
    ToolAdded,
    ToolDuplicated,
    ToolRemoved,
    ToolRenamed,
    ToolUnreadable,
    TypeChanged,
    UnionChanged,
}

impl ChangeKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    pub side: Side,
    /// Into the tool's definition: the new one, or the old one for what only that holds.
    pub pointer: String,
    pub verdict: Verdict,
    pub message: String,
    /// A value that shows the break: one schema accepts it, and the other refuses it.
    pub witness: Option<Json>,
}

impl Change {
    /// `pointer` is into the schema of `side`, or into the tool where the side is the tool.
    pub(super) fn new(
        verdict: Verdict,
        kind: ChangeKind,
        side: Side,
        pointer: &str,
        message: impl Into<String>,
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
            message: message.into(),
            witness: None,
        }
    }

    fn to_json(&self) -> Json {
        let mut change = json!({
            "kind": self.kind.as_str(),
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
            .kind(self.kind.as_str())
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
    fn to_json(&self) -> Json {
        let changes: Json = self.changes.iter().map(Change::to_json).collect();
        json!({"tool": &self.tool, "verdict": self.verdict().as_str(), "changes": changes})
    }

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
        let tools: Json = self.tools.iter().map(ToolDiff::to_json).collect();
        json!({"version": 1, "verdict": self.verdict().as_str(), "tools": tools})
    }

    /// One finding for each change that is at least as bad as `least`.
    pub fn findings(&self, least: Verdict) -> Vec<Finding> {
        let mut findings = Vec::new();
        for tool in &self.tools {
            for change in &tool.changes {
                if change.verdict >= least {
                    findings.push(change.finding(&tool.tool));
                }
            }
        }
        findings
    }
}
