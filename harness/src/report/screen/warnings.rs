//! The lines about what does not fail the run: warnings, the user's skipped cases, known failures.

use super::brief;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report};
use crate::report::findings::safe;
use crate::report::groups;
use crate::report::harm::Rank;

/// So many warnings get their lines, however long the verdicts are.
const LEAST_WARNINGS: usize = 5;
const REASON_CHARACTERS: usize = 160;

/// A line for each case that warns, as far as `room` goes. The rest share one line.
pub(super) fn lines(report: &Report, ranked: &[&CaseResult], room: usize) -> String {
    let last_lines = [
        accepting_line(ranked),
        skipped_line(report),
        known_line(ranked),
    ];
    let last_lines: Vec<String> = last_lines.into_iter().flatten().collect();
    let room = room.saturating_sub(last_lines.len()).max(LEAST_WARNINGS);

    let mut warned: Vec<Warning<'_>> = ranked.iter().copied().filter_map(Warning::of).collect();
    warned.order_by(|warning| warning.rank);
    let mut unshown = Vec::new();
    if warned.len() > room {
        unshown = warned.split_off(room - 1);
    }
    let mut lines: Vec<String> = warned.into_iter().map(|warning| warning.line).collect();
    if !unshown.is_empty() {
        let tallies: Vec<String> = unshown.iter().map(Warning::tally).collect();
        lines.push(tallies.join("; "));
    }
    lines.extend(last_lines);
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The worst of a case's warnings, which stands for them all.
struct Warning<'a> {
    id: &'a str,
    findings: usize,
    rank: Rank,
    line: String,
}

impl<'a> Warning<'a> {
    fn of(result: &'a CaseResult) -> Option<Self> {
        let groups = groups::groups(result);
        let worst = groups.iter().find(|group| is_new_warning(group.first()))?;
        let all = result.findings.iter().filter(|each| is_new_warning(each));
        let findings = all.count();
        Some(Self {
            id: &result.about.id,
            findings,
            rank: Rank::of(worst.first(), result),
            line: brief::line(result, worst, findings - 1),
        })
    }

    /// "warning[portable/type-list]: 3 findings". It keeps the opening that scripts search for.
    fn tally(&self) -> String {
        let findings = text::count(self.findings, "finding");
        format!("warning[{}]: {findings}", safe(self.id))
    }
}

fn is_new_warning(finding: &Finding) -> bool {
    finding.level() == Level::Warning && finding.impact.accepted.is_none()
}

/// It lists what is accepted already too, so that it can replace the line of the config.
fn accepting_line(ranked: &[&CaseResult]) -> Option<String> {
    let mut ids = Vec::new();
    let mut has_new = false;
    for result in ranked {
        let mut of_sdks = result.findings.iter().filter(|finding| finding.is_sdks());
        if of_sdks.clone().next().is_some() {
            ids.push(Json::from(&result.about.id).compact());
        }
        has_new |= of_sdks.any(|finding| finding.impact.accepted.is_none());
    }
    let setting = safe(&format!("accept-sdk = [{}]", ids.join(", ")));
    let advice = "To accept what an SDK does, put at the top of mcp-conform.toml:";
    has_new.then(|| format!("{advice} {setting}"))
}

/// Built-in cases are skipped by the dozen. One of the user's own was meant to run.
fn skipped_line(report: &Report) -> Option<String> {
    let own = report.results.iter().filter(|result| !result.about.builtin);
    let skipped = own.filter_map(|result| Some((result, result.skip_reason()?)));
    let named: Vec<String> = skipped
        .map(|(result, reason)| with_reason(result, reason))
        .collect();
    labelled("skipped", &named)
}

fn known_line(ranked: &[&CaseResult]) -> Option<String> {
    let known = ranked.iter().filter(|result| result.is_baselined());
    let named: Vec<String> = known
        .map(|result| with_reason(result, &result.baseline_note()))
        .collect();
    labelled("accepted", &named)
}

fn with_reason(result: &CaseResult, reason: &str) -> String {
    let reason = text::clip(reason, REASON_CHARACTERS);
    format!("{} ({reason})", result.about.id)
}

fn labelled(label: &str, named: &[String]) -> Option<String> {
    const MOST_NAMED: usize = 3;
    (!named.is_empty()).then(|| format!("{label}: {}", safe(&text::list(named, MOST_NAMED))))
}
