//! The Markdown report, for a job summary or a pull request.
//!
//! All text from a server or a file is set as code, where no markup, link or mention is read.

use super::findings::{self, Colors};
use super::outline::{self, FACT_CHARACTERS};
use super::{clients, comparison, coverage, gaps, summary};
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::comparison::Comparison;
use crate::model::coverage::ToolCoverage;
use crate::model::grid::Grid;
use crate::model::results::{CaseResult, Report};

/// No case is added past this size, since a pull request's comment holds 65,536 characters.
const MOST_BYTES: usize = 50_000;
const MOST_TOOLS: usize = 50;
const MOST_REASONS: usize = 25;
const MOST_NAMES_PER_REASON: usize = 3;
const REASON_CHARACTERS: usize = 150;
const NAME_CHARACTERS: usize = 60;
/// A code block opens with at least this many backticks.
const SHORTEST_FENCE: usize = 3;

pub(super) fn to_markdown(report: &Report) -> String {
    let name = code(&summary::server_name(report));
    format!("## MCP conformance: {name}\n") + &body(report, MOST_BYTES)
}

/// The two tables, and then a part for each server. The parts share the room that is left.
pub(super) fn of_several(comparison: &Comparison) -> String {
    let mut out = format!("## MCP conformance: {}\n", comparison::title(comparison));
    out += &server_table(comparison);
    out += &case_table(comparison);
    for (shown, report) in comparison.servers.iter().enumerate() {
        let more = comparison.servers.len() - shown;
        if out.len() >= MOST_BYTES {
            out += &format!(
                "\nThe JSON report has {}.\n",
                text::count(more, "more server")
            );
            break;
        }
        out += &format!("\n## {}\n", code(report.label()));
        out += &body(report, MOST_BYTES.saturating_sub(out.len()) / more);
    }
    out
}

fn server_table(comparison: &Comparison) -> String {
    let mut out =
        String::from("\n| Server | Verdict | Cases | Coverage |\n| --- | --- | --- | --- |\n");
    for server in comparison::verdicts(comparison) {
        let name = cell(server.name);
        out += &format!(
            "| {name} | **{}** | {} | {} |\n",
            server.verdict, server.counts, server.coverage
        );
    }
    out
}

/// It takes at most half of the room, and has the cases with findings first.
fn case_table(comparison: &Comparison) -> String {
    let (mut rows, others) = comparison::notable_rows(comparison);
    if rows.is_empty() {
        return String::new();
    }
    rows.order_by(|row| !comparison::has_findings(row));
    let names: Vec<String> = comparison
        .servers
        .iter()
        .map(|report| cell(report.label()))
        .collect();
    let rule = " --- |".repeat(names.len());
    let mut out = format!("\n| Case | {} |\n| --- |{rule}\n", names.join(" | "));
    for (shown, row) in rows.iter().enumerate() {
        if out.len() >= MOST_BYTES / 2 {
            out += &format!("\nThe JSON report lists {} more.\n", rows.len() - shown);
            break;
        }
        let words: Vec<String> = row.cells.iter().copied().map(status_cell).collect();
        out += &format!("| {} | {} |\n", cell(&row.about.id), words.join(" | "));
    }
    if others > 0 {
        out += &format!("\n{}\n", comparison::other_rows(others));
    }
    out
}

fn status_cell(result: Option<&CaseResult>) -> String {
    let word = comparison::cell_word(result);
    if result.is_some_and(CaseResult::fails_run) {
        format!("**{word}**")
    } else {
        word.to_owned()
    }
}

/// No case is added past `most_bytes`.
fn body(report: &Report, most_bytes: usize) -> String {
    let mut out = verdict_table(report);
    out += &gap_list(report);
    if !report.clients.columns.is_empty() {
        out += &client_table(&report.clients);
    }
    for section in outline::sections(report) {
        out += &format!("\n### {}\n", section.heading);
        for (shown, result) in section.results.iter().enumerate() {
            if out.len() >= most_bytes {
                let more = section.results.len() - shown;
                out += &format!("\nThe JSON report lists {more} more.\n");
                break;
            }
            out += &case(result);
        }
    }
    out += &call_table(&report.coverage);
    out += &not_tested(report);
    out + &facts_line(report)
}

fn verdict_table(report: &Report) -> String {
    let mut out = String::from("\n| | Verdict | Cases |\n| --- | --- | --- |\n");
    for summary in summary::areas(report) {
        let title = summary.area.title();
        let verdict = summary.verdict();
        out += &format!("| {title} | **{verdict}** | {} |\n", summary.counts());
    }
    out
}

fn gap_list(report: &Report) -> String {
    let mut out = String::new();
    for gap in gaps::notes(report) {
        out += &format!("- {}: {}\n", gap.label, code(&gap.text));
    }
    if out.is_empty() {
        out
    } else {
        format!("\n{out}")
    }
}

fn client_table(grid: &Grid) -> String {
    let mut out = String::from("\n| Client | Verdict | For | Why |\n| --- | --- | --- | --- |\n");
    for column in &grid.columns {
        let client = cell(&column.client);
        let verdict = column.verdict.as_str();
        let extent = clients::extent(column);
        let mut reason = clients::reason(column);
        if !reason.is_empty() {
            reason = cell(&reason);
        }
        out += &format!("| {client} | **{verdict}** | {extent} | {reason} |\n");
    }
    for footnote in clients::footnotes(grid) {
        out += &format!("\n{footnote}\n");
    }
    out
}

fn case(result: &CaseResult) -> String {
    let id = code(&result.about.id);
    let status = outline::status_word(result);
    let body = findings::render(result, Colors::Off);
    let fence = "`".repeat(SHORTEST_FENCE.max(most_backticks_in_a_row(&body) + 1));
    format!("\n{id} **{status}**\n\n{fence}text\n{body}{fence}\n")
}

fn call_table(tools: &ToolCoverage) -> String {
    let rows = coverage::rows(tools);
    if rows.is_empty() {
        return String::new();
    }
    let mut out = String::from("\n### Tools called\n\n");
    out += "| Tool | Calls | Succeeded | Read back |\n| --- | --- | --- | --- |\n";
    for row in rows.iter().take(MOST_TOOLS) {
        let tool = cell(&text::clip(&row.tool, NAME_CHARACTERS));
        out += &format!(
            "| {tool} | {} | {} | {} |\n",
            row.calls, row.succeeded, row.read_back
        );
    }
    if rows.len() > MOST_TOOLS {
        out += &format!(
            "\nThe JSON report lists {} more.\n",
            rows.len() - MOST_TOOLS
        );
    }
    out
}

fn not_tested(report: &Report) -> String {
    let gaps = outline::untested(report);
    if gaps.is_empty() {
        return String::new();
    }
    let mut out = String::from("\n### Not tested\n\n");
    for gap in gaps.iter().take(MOST_REASONS) {
        let reason = code(&text::clip(&gap.reason, REASON_CHARACTERS));
        let names = gap
            .names
            .iter()
            .map(|name| code(&text::clip(name, NAME_CHARACTERS)));
        out += &format!("- {reason}: {}\n", text::list(names, MOST_NAMES_PER_REASON));
    }
    out
}

fn facts_line(report: &Report) -> String {
    let mut facts = Vec::new();
    for fact in outline::facts(report) {
        let value = code(&text::clip(&fact.text, FACT_CHARACTERS));
        facts.push(format!("{} {value}", fact.label));
    }
    format!("\n{}\n", facts.join(" · "))
}

/// A code span, between more backticks than `text` has in a row.
fn code(text: &str) -> String {
    let shown = findings::safe(text);
    let fence = "`".repeat(most_backticks_in_a_row(&shown) + 1);
    // Markdown drops one space on each side. It keeps a backtick at the edge apart from the fence.
    if fence.len() > 1 || shown.starts_with(' ') || shown.is_empty() {
        format!("{fence} {shown} {fence}")
    } else {
        format!("{fence}{shown}{fence}")
    }
}

/// A code span for a table, where a `|` would end the cell even inside code.
fn cell(text: &str) -> String {
    code(&findings::safe(text).replace('|', "<U+007C>"))
}

fn most_backticks_in_a_row(text: &str) -> usize {
    let runs = text.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or(0)
}
