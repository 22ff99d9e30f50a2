//! Which findings the entries cover. An entry covers no more than it was written for.

use super::entry::{KnownFailure, ToolMatching, is_written_as};
use super::loss::Loss;
use crate::base::files::Name as _;
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report};
use crate::model::revision::Revision;

/// The label of the line that says why an entry does not cover a finding.
const NEAR_MISS: &str = "not covered";

/// The entries for one case.
pub(super) struct CaseEntries<'a> {
    entries: Vec<&'a KnownFailure>,
    matching: ToolMatching,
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
    for result in &mut report.results {
        CaseEntries::of(result, accepted, ToolMatching::ExactOrGlob).mark(result, |_| true);
    }
}

impl<'a> CaseEntries<'a> {
    pub fn of(
        result: &CaseResult,
        all: impl IntoIterator<Item = &'a KnownFailure>,
        matching: ToolMatching,
    ) -> Self {
        let entries = all
            .into_iter()
            .filter(|entry| is_written_as(&result.about.id, &entry.case))
            .collect();
        Self { entries, matching }
    }

    /// Marks each of the `wanted` findings that is covered on every revision that showed it.
    pub fn mark(&self, result: &mut CaseResult, wanted: fn(&Finding) -> bool) {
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
        let mut entries = self.entries.clone();
        entries.retain(|entry| entry.has_tool_of(finding, self.matching));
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
