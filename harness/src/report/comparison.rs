//! The words of the two tables that compare servers: their verdicts, and the cases by server.

use super::{outline, summary};
use crate::base::text;
use crate::model::comparison::{CaseRow, Comparison};
use crate::model::results::{CaseResult, Report, Status};

/// In place of a status, where a server does not have the case or never got to it.
const NOT_RUN: &str = "-";

/// One server's line in the table of verdicts.
pub(super) struct ServerVerdict<'a> {
    pub name: &'a str,
    pub status: Status,
    pub verdict: &'static str,
    /// "12 passed, 1 failed".
    pub counts: String,
    /// "9 of 11 tools called successfully", or nothing for a server without tools.
    pub coverage: String,
}

pub(super) fn verdicts(comparison: &Comparison) -> Vec<ServerVerdict<'_>> {
    comparison.servers.iter().map(verdict).collect()
}

fn verdict(report: &Report) -> ServerVerdict<'_> {
    let results: Vec<&CaseResult> = report.results.iter().collect();
    let statuses = results.iter().map(|result| result.status());
    let status = statuses.max().unwrap_or(Status::Skipped);
    let fails_run = results.iter().any(|result| result.fails_run());
    let mut coverage = String::new();
    if report.coverage.listed() > 0 {
        coverage = report.coverage.sentence();
    }
    let mut counts = summary::counts(&results);
    for (revision, _) in &report.untested_revisions {
        counts += &format!("; not tested on {revision}");
    }
    ServerVerdict {
        name: report.label(),
        status,
        verdict: summary::verdict(status, fails_run),
        counts,
        coverage,
    }
}

pub(super) fn title(comparison: &Comparison) -> String {
    text::count(comparison.servers.len(), "server")
}

pub(super) fn cell_word(cell: Option<&CaseResult>) -> &'static str {
    cell.map_or(NOT_RUN, outline::status_word)
}

/// The rows of a table with little room, and how many others there are. Those are built-in cases
/// that passed or were skipped on every server.
pub(super) fn notable_rows(comparison: &Comparison) -> (Vec<CaseRow<'_>>, usize) {
    let mut rows = comparison.rows();
    let all = rows.len();
    rows.retain(is_notable);
    let others = all - rows.len();
    (rows, others)
}

pub(super) fn is_notable(row: &CaseRow<'_>) -> bool {
    !row.about.builtin || has_findings(row)
}

pub(super) fn has_findings(row: &CaseRow<'_>) -> bool {
    let mut results = row.cells.iter().flatten();
    results.any(|result| !result.findings.is_empty())
}

/// Stands for the rows that [`notable_rows`] leaves out.
pub(super) fn other_rows(count: usize) -> String {
    let cases = text::count(count, "other built-in case");
    format!("{cases} found nothing on any server.")
}
