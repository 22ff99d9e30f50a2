//! The lines under the verdicts, which say what the verdicts do not speak for.

use super::coverage::{self, some_of};
use super::harm;
use super::note::Note;
use crate::base::text;
use crate::model::finding::Level;
use crate::model::outcome::{Skip, SkipCause};
use crate::model::results::{CaseResult, Report, Status};

const REASON_CHARACTERS: usize = 200;

/// "never called: 2 of 3 tools (get and put)", and the like.
pub(super) fn notes(report: &Report) -> Vec<Note> {
    let mut notes = Vec::from_iter(outages(report));
    notes.extend(coverage::notes(&report.coverage));
    for (revision, reason) in &report.untested_revisions {
        let reason = text::clip(reason, REASON_CHARACTERS);
        notes.push(Note::new("not tested on", format!("{revision} ({reason})")));
    }
    notes.extend(lack_of_tokens(report));
    for topic in &report.untested_topics {
        notes.push(Note::new("not tested", topic));
    }
    for (result, skip) in without_response(report) {
        let label = result.skipped().map_or("tested in part", |_| "not tested");
        notes.push(Note::new(
            label,
            format!("{} ({})", result.about.id, skip.reason),
        ));
    }
    notes.extend(partly_skipped(report));
    let left_out = left_out_cases(report);
    if !left_out.is_empty() {
        let cases = text::count(left_out.len(), "case");
        let text = format!("{cases}, by a filter or shard ({})", some_of(&left_out));
        notes.push(Note::new("left out", text));
    }
    notes
}

/// A crash counts only for the area whose case met it, and the other verdicts may all pass.
fn outages(report: &Report) -> Option<Note> {
    let mut ids = Vec::new();
    let mut label = "no usable reply";
    for result in &report.results {
        let mut losses = Vec::from_iter(&result.findings);
        losses.retain(|finding| {
            finding.level() == Level::Error && harm::is_crash_or_hang(finding, result)
        });
        if !losses.is_empty() {
            ids.push(result.about.id.as_str());
        }
        if !losses.iter().all(|loss| loss.evidence.has_sign_of_life) {
            label = "crash or hang";
        }
    }
    let is_shown = !ids.is_empty() && report.aborted.is_none();
    is_shown.then(|| Note::new(label, format!("in {}", some_of(&ids))))
}

/// What was not tested, besides whole tools, revisions and the cases that were left out.
pub(super) fn topics(report: &Report) -> Vec<String> {
    let mut topics = report.untested_topics.clone();
    for (result, skip) in without_response(report).chain(skipped_on_some_revision(report)) {
        let part = result.skipped().map_or("a part of ", |_| "");
        topics.push(format!("{part}{} ({})", result.about.id, skip.reason));
    }
    topics
}

fn skips(report: &Report) -> impl Iterator<Item = (&CaseResult, &Skip)> {
    let results = report.results.iter();
    results.filter_map(|result| Some((result, result.skip.as_ref()?)))
}

/// The cases that did not fail, and that lacked a response on some revision.
fn without_response(report: &Report) -> impl Iterator<Item = (&CaseResult, &Skip)> {
    skips(report).filter(|(result, skip)| {
        skip.cause == SkipCause::NoResponse
            && !matches!(result.status(), Status::Failed | Status::Errored)
    })
}

/// The user's cases that ran on one revision, and were skipped on another.
fn skipped_on_some_revision(report: &Report) -> impl Iterator<Item = (&CaseResult, &Skip)> {
    skips(report).filter(|(result, skip)| {
        result.skipped().is_none()
            && skip.cause != SkipCause::NoResponse
            && !result.about.builtin
            && !result.role.watches()
    })
}

fn partly_skipped(report: &Report) -> Option<Note> {
    let skipped = skipped_on_some_revision(report);
    let ids = Vec::from_iter(skipped.map(|(result, _)| result.about.id.as_str()));
    let text = format!(
        "{}, on some revision ({})",
        text::count(ids.len(), "case"),
        some_of(&ids)
    );
    (!ids.is_empty()).then(|| Note::new("skipped", text))
}

fn lack_of_tokens(report: &Report) -> Option<Note> {
    let mut ids = Vec::new();
    for result in &report.results {
        if result.skipped().map(|skip| skip.cause) == Some(SkipCause::NoNewTokens) {
            ids.push(result.about.id.as_str());
        }
    }
    if ids.is_empty() {
        return None;
    }
    let text = format!(
        "{} ({}); give --oauth, and --oauth-command for a sign-in page",
        text::count(ids.len(), "case"),
        some_of(&ids)
    );
    Some(Note::new("no tokens for", text))
}

pub(super) fn left_out_cases(report: &Report) -> Vec<&str> {
    let cases = report.left_out.iter();
    cases.map(|about| about.id.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{json, terminal};
    use super::*;
    use crate::model::revision::Revision;

    #[test]
    fn an_untested_revision_is_named_with_its_reason() {
        let report = Report {
            untested_revisions: vec![(Revision::NEWEST, "no\nanswer".to_owned())],
            ..Report::default()
        };
        let closing = terminal::closing(&report);
        let line = closing.lines().last().unwrap();
        assert!(
            line.starts_with("  not tested on: 2026-07-28 (no"),
            "{closing}"
        );
        let text: String = json::to_text(&report, None).collect();
        let written = crate::base::json::parse(text.as_str()).unwrap();
        let revision = &written["not_tested"]["protocols"][0];
        assert_eq!(revision["protocol"].as_str(), Some("2026-07-28"));
        assert_eq!(revision["reason"].as_str(), Some("no\nanswer"));
    }
}
