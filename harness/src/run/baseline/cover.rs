//! Which findings the entries cover. An entry covers no more than it was written for.

use super::by_name::ByName;
use super::entry::{KnownFailure, ToolMatching};
use super::loss::Loss;
use crate::base::files::Name as _;
use crate::base::order::Order as _;
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report};
use crate::model::revision::Revision;

/// The label of the line that says why an entry does not cover a finding.
const NEAR_MISS: &str = "not covered";

/// The entries for one case.
struct CaseEntries<'a> {
    entries: Vec<&'a KnownFailure>,
    matching: ToolMatching,
    by_tool: ByName<'a>,
    /// The positions of those that may cover any tool.
    broad: Vec<usize>,
}

/// What the entries of its case make of a finding.
enum Cover {
    /// It is known, for this reason.
    Whole(String),
    /// An entry names its case and tool, but does not cover it. This says why.
    NearMiss(String),
    None,
}

/// Marks what the config accepts, warnings included. Its tools may be globs.
pub(crate) fn accept(accepted: &[KnownFailure], report: &mut Report) {
    let entries = Vec::from_iter(accepted);
    mark(&entries, ToolMatching::ExactOrGlob, report, |_| true);
}

/// Marks the `wanted` findings that the entries cover.
pub(super) fn mark(
    entries: &[&KnownFailure],
    matching: ToolMatching,
    report: &mut Report,
    wanted: fn(&Finding) -> bool,
) {
    let by_case = ByName::of_written(entries.iter().map(|entry| Some(entry.case.as_str())));
    for result in &mut report.results {
        let own = by_case.named(&result.about.id).into_iter();
        CaseEntries::new(own.map(|at| entries[at]).collect(), matching).mark(result, wanted);
    }
}

impl<'a> CaseEntries<'a> {
    fn new(entries: Vec<&'a KnownFailure>, matching: ToolMatching) -> Self {
        let exact_tool = |entry: &&'a KnownFailure| {
            entry
                .tools
                .name()
                .filter(|_| matching == ToolMatching::Exact)
        };
        let positions = 0..entries.len();
        Self {
            by_tool: ByName::of_written(entries.iter().map(exact_tool)),
            broad: positions
                .filter(|at| exact_tool(&entries[*at]).is_none())
                .collect(),
            entries,
            matching,
        }
    }

    /// In the order of their file.
    fn for_tool_of(&self, finding: &Finding) -> Vec<&'a KnownFailure> {
        let mut positions = self.broad.clone();
        if let Some(tool) = &finding.location.tool {
            positions.extend(self.by_tool.named(tool));
        }
        positions.order();
        let entries = positions.into_iter().map(|at| self.entries[at]);
        entries
            .filter(|entry| entry.has_tool_of(finding, self.matching))
            .collect()
    }

    /// Marks each of the `wanted` findings that is covered on every revision that showed it.
    fn mark(&self, result: &mut CaseResult, wanted: fn(&Finding) -> bool) {
        for index in 0..result.findings.len() {
            let finding = &result.findings[index];
            if finding.is_unjudged() || finding.impact.accepted.is_some() || !wanted(finding) {
                continue;
            }
            let cover = self.cover(finding, result);
            let finding = &mut result.findings[index];
            match cover {
                Cover::Whole(reason) => {
                    finding.impact.accepted = Some(reason);
                    // The config may have missed what the baseline covers.
                    let details = &mut finding.evidence.details;
                    details.retain(|(label, _)| *label != NEAR_MISS);
                }
                Cover::NearMiss(why) => finding.evidence.details.push((NEAR_MISS, why)),
                Cover::None => {}
            }
        }
    }

    fn cover(&self, finding: &Finding, result: &CaseResult) -> Cover {
        let mut entries = self.for_tool_of(finding);
        entries.retain(|entry| !entry.is_for_sdks || finding.is_sdks());
        let Some(&nearest) = entries.first() else {
            return Cover::None;
        };
        entries.retain(|entry| entry.has_kind_of(finding, result));
        let Some(&first) = entries.first() else {
            return other_kind(nearest, Loss::of(finding, result));
        };
        let mut reason = &first.reason;
        for &revision in revisions_of(finding, result) {
            match entries.iter().find(|entry| entry.holds_on(revision)) {
                Some(entry) => reason = &entry.reason,
                None => return other_revision(first, revision),
            }
        }
        Cover::Whole(reason.clone())
    }
}

fn other_kind(entry: &KnownFailure, loss: Option<Loss>) -> Cover {
    let Some(loss) = loss else {
        return Cover::None;
    };
    let entry = name_of(entry);
    let kind = loss.name();
    Cover::NearMiss(format!(
        "{entry} does not have `kind: {kind}`; if this failure is known, give an entry that kind"
    ))
}

fn other_revision(entry: &KnownFailure, revision: Revision) -> Cover {
    let entry = name_of(entry);
    Cover::NearMiss(format!(
        "{entry} does not have {revision} in its `protocols`"
    ))
}

fn name_of(entry: &KnownFailure) -> String {
    match &entry.place {
        Some(place) => format!("the entry at {place}"),
        None => "its entry".to_owned(),
    }
}

/// Where the finding was seen. One that names no revision holds wherever its case ran.
pub(super) fn revisions_of<'a>(finding: &'a Finding, result: &'a CaseResult) -> &'a [Revision] {
    if finding.impact.protocols.is_empty() {
        &result.protocols
    } else {
        &finding.impact.protocols
    }
}

/// Whether a baseline has a say about this finding.
pub(super) fn is_failure(finding: &Finding) -> bool {
    finding.level() == Level::Error && !finding.is_unjudged()
}
