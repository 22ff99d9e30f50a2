//! The verdicts and the table of clients in a terminal, and the report that `--format` asks for:
//! libtest's lines, then the warnings, and then those two.

use super::clients;
use super::findings::{self, Colors, safe};
use super::formats::Syntax;
use super::gaps;
use super::github::without_commands;
use super::summary::{self, AreaSummary};
use crate::base::secrets::{redact, redact_name};
use crate::base::text::visible;
use crate::model::grid::{Column, Grid, Standing};
use crate::model::results::{CaseResult, Report, Status};
use anstyle::AnsiColor;
use libtest_mimic::{Completion, Failed, Trial};

/// Room for the longest title of an area, and its colon.
const AREA_WIDTH: usize = 14;

/// How a trial fails when its case has no result.
pub(crate) const NOT_RUN: &str = "not run";

/// A libtest trial that is named after a case.
pub(crate) fn trial(
    id: &str,
    run: impl FnOnce() -> Result<Completion, Failed> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(redact_name(id), run)
}

/// A case's result in libtest's terms, where a known failure counts as ignored.
pub(crate) fn completion(result: &CaseResult, colors: Colors) -> Result<Completion, Failed> {
    if result.fails_run() {
        let text = findings::render(result, colors);
        Err(without_commands(text.trim_end(), Syntax::Text).into())
    } else if result.is_baselined() {
        Ok(ignored(&result.baseline_note()))
    } else if let Some(reason) = result.skip_reason() {
        Ok(ignored(reason))
    } else {
        Ok(Completion::Completed)
    }
}

fn ignored(reason: &str) -> Completion {
    Completion::ignored_with(without_commands(&safe(reason), Syntax::Text))
}

/// What follows libtest's lines. The stream strips its colours where they are not wanted.
pub(crate) fn closing(report: &Report) -> String {
    let mut out = warnings(report) + &verdicts(report);
    let table = client_table(&report.clients);
    if !table.is_empty() {
        out += &format!("\n{table}");
    }
    out
}

/// The server, a line for each verdict, and what they do not speak for.
pub(super) fn verdicts(report: &Report) -> String {
    let mut out = safe(&summary::headline(report));
    out.push('\n');
    for area in summary::areas(report) {
        out += &verdict_line(&area);
    }
    for gap in gaps::notes(report) {
        let label = format!("{}:", gap.label);
        out += &format!("  {label:<AREA_WIDTH$} {}\n", safe(&gap.text));
    }
    out
}

/// libtest shows nothing of a test that passed, so warnings get a section of their own.
fn warnings(report: &Report) -> String {
    let mut entries = String::new();
    for result in &report.results {
        if has_new_warning(result) {
            entries += &findings::render(result, Colors::On);
            entries.push('\n');
        }
    }
    if entries.is_empty() {
        entries
    } else {
        format!("warnings:\n\n{entries}")
    }
}

fn has_new_warning(result: &CaseResult) -> bool {
    let mut findings = result.findings.iter();
    result.status() == Status::Warned && findings.any(|finding| finding.impact.accepted.is_none())
}

/// "  portability:   FAILED (17 passed, 2 failed)".
fn verdict_line(summary: &AreaSummary<'_>) -> String {
    let color = match summary.status() {
        Status::Failed | Status::Errored if summary.fails_run() => AnsiColor::Red,
        Status::Passed => AnsiColor::Green,
        _ => AnsiColor::Yellow,
    };
    let tone = color.on_default().bold();
    let title = format!("{}:", summary.area.title());
    let verdict = summary.verdict();
    let detail = summary.detail();
    format!("  {title:<AREA_WIDTH$} {tone}{verdict}{tone:#} ({detail})\n")
}

/// Empty where no client was asked for.
pub(super) fn client_table(grid: &Grid) -> String {
    if grid.columns.is_empty() {
        return String::new();
    }
    let client_width = widest(grid, |column| column.client.len());
    let verdict_width = widest(grid, |column| column.verdict.as_str().len());
    let extent_width = widest(grid, |column| clients::extent(column).len());
    let mut out = String::from("clients\n");
    for column in &grid.columns {
        let tone = standing_color(column.verdict).on_default().bold();
        let cells = [
            format!("{:client_width$}", visible(&column.client)),
            format!("{tone}{:verdict_width$}{tone:#}", column.verdict.as_str()),
            format!("{:>extent_width$}", clients::extent(column)),
            visible(&clients::reason(column)),
        ];
        out += &format!("  {}\n", cells.join("  ").trim_end());
    }
    for footnote in clients::footnotes(grid) {
        out += &format!("  {footnote}\n");
    }
    redact(&out).into_owned()
}

fn widest(grid: &Grid, width: fn(&Column) -> usize) -> usize {
    grid.columns.iter().map(width).max().unwrap_or(0)
}

fn standing_color(standing: Standing) -> AnsiColor {
    match standing {
        Standing::Works => AnsiColor::Green,
        Standing::Degraded => AnsiColor::Yellow,
        Standing::NotJudged | Standing::Broken => AnsiColor::Red,
    }
}
