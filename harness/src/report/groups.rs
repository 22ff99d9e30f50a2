//! What the readable reports say about a case: its findings grouped by cause, and their notes.
//!
//! A `$ref` in forty tools is forty findings, but one group with the note "found: 40 times".

use super::note::{EXAMPLE, Note};
use super::{clients, sdks};
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::results::CaseResult;
use crate::run::baseline;
use indexmap::{IndexMap, IndexSet};

const MESSAGE_CHARACTERS: usize = 1000;
const PLACE_CHARACTERS: usize = 200;
const WITNESS_CHARACTERS: usize = 600;
const TOOL_CHARACTERS: usize = 60;
const MOST_TOOLS: usize = 6;
const MOST_REVISIONS: usize = 5;

/// Findings with one cause, of which the first stands for all. It is never empty.
pub(super) struct FindingGroup<'a> {
    findings: Vec<&'a Finding>,
    result: &'a CaseResult,
}

/// Sorts the worst findings first: fields compare in this order, and `false` comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct GroupRank {
    is_accepted: bool,
    is_warning: bool,
    is_sdks: bool,
    is_unjudged: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum GroupKey<'a> {
    Cause(&'a str),
    /// A finding that names no cause is a group of its own. This is its position.
    Alone(usize),
}

/// Worst first, and then as they were found.
pub(super) fn groups(result: &CaseResult) -> Vec<FindingGroup<'_>> {
    let mut grouped: IndexMap<(GroupRank, GroupKey<'_>), Vec<&Finding>> = IndexMap::new();
    for (position, finding) in result.findings.iter().enumerate() {
        let rank = GroupRank {
            is_accepted: finding.impact.accepted.is_some(),
            is_warning: finding.level() == Level::Warning,
            is_sdks: finding.is_sdks(),
            is_unjudged: finding.is_unjudged(),
        };
        let key = match &finding.cause {
            Some(cause) => GroupKey::Cause(cause),
            None => GroupKey::Alone(position),
        };
        grouped.entry((rank, key)).or_default().push(finding);
    }
    grouped.sort_by_cached_key(|(rank, _), _| *rank);
    grouped
        .into_values()
        .map(|findings| FindingGroup { findings, result })
        .collect()
}

impl<'a> FindingGroup<'a> {
    /// For a report that lists every finding.
    pub fn alone(finding: &'a Finding, result: &'a CaseResult) -> Self {
        Self {
            findings: vec![finding],
            result,
        }
    }

    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn findings(&self) -> &[&'a Finding] {
        &self.findings
    }

    pub fn len(&self) -> usize {
        self.findings.len()
    }

    pub fn is_accepted(&self) -> bool {
        self.first().impact.accepted.is_some()
    }

    pub fn severity(&self) -> &'static str {
        if self.is_accepted() {
            "known"
        } else if self.first().is_unjudged() {
            "not judged"
        } else {
            self.first().level().as_str()
        }
    }

    pub fn message(&self) -> String {
        text::clip(&self.first().message, MESSAGE_CHARACTERS)
    }

    /// "tools/list, create_user, /inputSchema/properties/user".
    pub fn place(&self) -> String {
        let location = &self.first().location;
        let parts: Vec<String> = [&location.place, &location.tool, &location.pointer]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .map(|part| text::clip(part, PLACE_CHARACTERS))
            .collect();
        parts.join(", ")
    }

    /// The finding's own details, and where else it was found.
    pub fn evidence(&self) -> Vec<Note> {
        let first = self.first();
        let mut notes = Vec::new();
        for (label, text) in &first.evidence.details {
            notes.push(Note::new(label, text));
        }
        if let Some(witness) = &first.evidence.witness {
            let shown = text::clip(&witness.compact(), WITNESS_CHARACTERS);
            notes.push(Note::new(EXAMPLE, shown));
        }
        if self.findings.len() > 1 {
            notes.push(Note::new("found", self.occurrences()));
        }
        notes
    }

    /// For a finding that some of the revisions did not show.
    pub fn revisions(&self) -> Option<Note> {
        let found_on: IndexSet<_> = self
            .findings
            .iter()
            .flat_map(|finding| &finding.impact.protocols)
            .collect();
        let is_partial = !found_on.is_empty() && found_on.len() < self.result.protocols.len();
        // The revisions do not get the same calls, so the others may well have the fault too.
        let role = self.result.role;
        let is_of_call =
            role.generates_calls() || (role.watches() && self.first().location.tool.is_some());
        let label = if is_of_call { "seen on" } else { "only on" };
        is_partial.then(|| Note::new(label, text::list(found_on, MOST_REVISIONS)))
    }

    /// Its evidence, whom it hurts, and its fix.
    pub fn notes(&self) -> Vec<Note> {
        let first = self.first();
        let mut notes = self.evidence();
        let hurts = self
            .findings
            .iter()
            .flat_map(|finding| &finding.impact.clients);
        notes.extend(clients::in_short(&self.findings));
        notes.extend(clients::notes(hurts));
        notes.extend(self.revisions());
        notes.extend(sdks::notes(first, self.result));
        if let Some(reason) = &first.impact.accepted
            && !reason.is_empty()
        {
            notes.push(Note::new("accepted", reason));
        }
        if let Some(fix) = &first.fix {
            notes.push(Note::new("fix", fix));
        }
        notes
    }

    /// "3 times in 2 tools: a and b".
    fn occurrences(&self) -> String {
        let times = self.findings.len();
        let tools: IndexSet<&str> = self
            .findings
            .iter()
            .filter_map(|finding| finding.location.tool.as_deref())
            .collect();
        if tools.is_empty() {
            return format!("{times} times");
        }
        let count = text::count(tools.len(), "tool");
        let names = tools.iter().map(|tool| text::clip(tool, TOOL_CHARACTERS));
        format!(
            "{times} times in {count}: {}",
            text::list(names, MOST_TOOLS)
        )
    }
}

/// A stale entry of the baseline is an error of its case, but says that the rule holds.
pub(super) fn breaks_its_rule(finding: &Finding) -> bool {
    finding.breaks_rule() && !baseline::is_of_stale_entry(finding)
}

/// What holds for the case as a whole. The rule is explained only if it was broken, and not if the
/// server crashed before it could be tested.
pub(super) fn case_notes(result: &CaseResult) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some(why) = &result.about.why
        && result.findings.iter().any(breaks_its_rule)
    {
        notes.push(Note::new("why", why));
    }
    notes.extend(case_fix(result));
    if result.findings.iter().any(breaks_its_rule) {
        for (library, advice) in result.about.library_fixes() {
            notes.push(Note::new(library, advice));
        }
    }
    if let Some(command) = &result.rerun {
        notes.push(Note::new("rerun", command));
    }
    notes
}

/// The case's own fix, if a finding that breaks the rule brings none.
pub(super) fn case_fix(result: &CaseResult) -> Option<Note> {
    let fix = result.about.fix.text()?;
    let is_needed = result
        .findings
        .iter()
        .any(|finding| finding.breaks_rule() && finding.fix.is_none());
    is_needed.then(|| Note::new("fix", fix))
}
