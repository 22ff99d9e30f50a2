//! The order of the parts, and the lines that each may take.

use super::{failures, rows, warnings};
use crate::model::results::{CaseResult, Report};
use crate::report::findings::{self, Colors, safe};
use crate::report::{harm, outline, terminal};

/// The lines of a run that passes, and of one that fails. A table of clients comes on top.
const PASSING_LINES: usize = 25;
const FAILING_LINES: usize = 60;
/// For the ending, and a remark on a file that was written.
const CLOSING_LINES: usize = 5;
/// Room for the longest status, "known failure".
const STATUS_WIDTH: usize = 13;

/// How much is said of the findings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// What fits on one screen.
    Brief,
    /// Every case, and every note of each finding.
    Full,
}

/// The findings, the table of clients and the verdicts. The stream strips unwanted colours.
pub(crate) fn body(report: &Report, detail: Detail) -> String {
    let verdicts = terminal::verdicts(report);
    let mut parts = match detail {
        Detail::Brief => in_brief(report, rows::of(&verdicts)),
        Detail::Full => in_full(report),
    };
    parts.push(terminal::client_table(&report.clients));
    parts.push(verdicts);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn in_brief(report: &Report, verdict_lines: usize) -> Vec<String> {
    let ranked = harm::ranked(&report.results);
    let taken = verdict_lines + CLOSING_LINES;
    let warnings = warnings::lines(report, &ranked, PASSING_LINES.saturating_sub(taken));
    let room = FAILING_LINES.saturating_sub(taken + rows::of(&warnings) + 1);
    vec![failures::entries(report, &ranked, room), warnings]
}

fn in_full(report: &Report) -> Vec<String> {
    let mut parts = vec![report.results.iter().map(status_line).collect()];
    for result in harm::ranked(&report.results) {
        parts.push(findings::render(result, Colors::On));
    }
    parts
}

/// "skipped       protocol/origin (only over HTTP)".
fn status_line(result: &CaseResult) -> String {
    let status = outline::status_word(result);
    let mut line = format!("{status:<STATUS_WIDTH$} {}", result.about.id);
    if let Some(reason) = result.skip_reason() {
        line += &format!(" ({reason})");
    } else if result.is_baselined() {
        line += &format!(" ({})", result.baseline_note());
    }
    safe(&line) + "\n"
}
