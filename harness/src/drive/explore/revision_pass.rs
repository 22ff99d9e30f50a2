//! What the generated calls on one revision found.

use super::exercised::Exercised;
use super::phases::Thoroughness;
use crate::case::check::GeneratedCheck;
use crate::model::finding::Finding;
use crate::model::outcome::Skip;
use crate::model::revision::Revision;
use crate::talk::session::Failure;
use indexmap::IndexMap;
use std::collections::HashMap;

pub(super) struct RevisionPass {
    pub revision: Revision,
    pub tools: IndexMap<String, Exercised>,
    pub thoroughness: Thoroughness,
    /// What could not be tested.
    pub shortfalls: Vec<Finding>,
    /// What it made and could not remove.
    pub left_behind: Vec<String>,
    /// Why the calls ended early.
    pub stopped: Option<Failure>,
}

impl RevisionPass {
    pub fn findings(&self, check: GeneratedCheck) -> impl Iterator<Item = &Finding> {
        self.tools
            .values()
            .flat_map(|tool| &tool.findings)
            .filter(move |(reported_by, _)| *reported_by == check)
            .map(|(_, finding)| finding)
    }

    /// A finding of the same tool, kind and level, with the same message if there is one.
    pub fn finding_like(&self, other: &Finding, check: GeneratedCheck) -> Option<&Finding> {
        let alike: Vec<&Finding> = self
            .findings(check)
            .filter(|known| known.location.tool == other.location.tool && known.kind == other.kind)
            .filter(|known| known.level() == other.level())
            .collect();
        let same = alike.iter().find(|known| known.message == other.message);
        same.or(alike.first()).copied()
    }

    pub fn failing(&self) -> HashMap<String, Vec<String>> {
        self.tools
            .iter()
            .map(|(name, tool)| (name.clone(), tool.failing.clone()))
            .collect()
    }

    /// How many tools could have shown the fault that `check` looks for.
    pub fn evidence_for(&self, check: GeneratedCheck) -> usize {
        let tools = self.tools.values();
        tools.filter(|tool| tool.has_evidence_for(check)).count()
    }

    /// Whether some tool accepted a call.
    pub fn works(&self) -> bool {
        self.evidence_for(GeneratedCheck::GeneratedCallsAccepted) > 0
    }

    /// Why there is no evidence for `check`.
    pub fn skip(&self, check: GeneratedCheck) -> Skip {
        if !self.tools.values().any(|tool| tool.is_tool) {
            return Skip::new("no allowed tool is listed");
        }
        if !self.works() {
            return Skip::new("no generated call was accepted");
        }
        if let Some(lack) = lack(check) {
            let is_short = self.thoroughness == Thoroughness::Short;
            return Skip::new(if is_short {
                "only the newest revision is explored in full"
            } else {
                lack
            });
        }
        let has_compared = self.evidence_for(GeneratedCheck::PayloadUnchanged) > 0;
        Skip::new(match check {
            GeneratedCheck::ForbiddenArguments => {
                "the schemas of the tools that accept calls forbid no arguments"
            }
            GeneratedCheck::PayloadEscaping if has_compared => {
                "no payload with a backslash came back"
            }
            GeneratedCheck::PayloadCharacters if has_compared => {
                "no payload with NUL or a character outside ASCII came back"
            }
            _ => "no allowed tool gave a value back",
        })
    }
}

/// What a server lacks if one of the `explore/` checks has seen nothing.
fn lack(check: GeneratedCheck) -> Option<&'static str> {
    Some(match check {
        GeneratedCheck::OptionalParameters => "no tool that works has an optional parameter",
        GeneratedCheck::DeclaredValues => "no tool that works declares a value that is safe to try",
        GeneratedCheck::UndeclaredLimits => {
            "no tool that works has a number or list without a limit"
        }
        GeneratedCheck::NoMatches => "no search worked",
        GeneratedCheck::RemovedItems => "nothing could be made, seen and removed",
        GeneratedCheck::PartialUpdates => "nothing could be made, changed and seen",
        GeneratedCheck::Pages => "no list had a second page",
        GeneratedCheck::Filters => "no list had a filter that an item could contradict",
        GeneratedCheck::ReadOnlyHint => {
            "no tool with `readOnlyHint` could be watched through another"
        }
        GeneratedCheck::IdempotentHint => {
            "no tool with `idempotentHint` could be watched through another"
        }
        GeneratedCheck::OverlappingCalls => "no tool could be called several times at once",
        GeneratedCheck::CancelledCall => "no call could be cancelled before its reply came",
        _ => return None,
    })
}
