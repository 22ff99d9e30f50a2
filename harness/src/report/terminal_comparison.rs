//! The terminal report of several servers: each one's findings and verdicts, then the two tables.

use super::comparison::{self, cell_word};
use super::findings::{self, Colors, safe};
use super::screen::{self, Detail};
use super::terminal;
use crate::model::comparison::Comparison;
use crate::model::results::{CaseResult, Report, Status};
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr as _;

/// A cell's text, safe to print, and its colour.
type Cell = (String, Style);

/// With no `detail` it follows libtest's lines, which have shown the failures.
pub(crate) fn to_text(comparison: &Comparison, detail: Option<Detail>) -> String {
    let bold = Style::new().bold();
    let mut out = String::new();
    for report in &comparison.servers {
        let part = server_part(report, detail);
        if !part.is_empty() {
            out += &format!("{bold}== {}{bold:#}\n\n{part}", safe(report.label()));
        }
    }
    out += &format!("{bold}== {}{bold:#}\n\n", comparison::title(comparison));
    out + &case_table(comparison) + &verdict_table(comparison)
}

fn server_part(report: &Report, detail: Option<Detail>) -> String {
    let was_tested = report.aborted.is_none() && !report.results.is_empty();
    match detail {
        Some(detail) if was_tested => screen::body(report, detail) + "\n",
        None if was_tested => terminal::closing(report) + "\n",
        // Its one result says why it could not be tested.
        Some(_) => {
            let results = report.results.iter();
            let shown = results.map(|result| findings::render(result, Colors::On) + "\n");
            shown.collect()
        }
        None => String::new(),
    }
}

fn case_table(comparison: &Comparison) -> String {
    let (rows, others) = comparison::notable_rows(comparison);
    if rows.is_empty() {
        return String::new();
    }
    let names = comparison.servers.iter().map(|report| report.label());
    let heading = std::iter::once("case").chain(names);
    let mut table: Vec<Vec<Cell>> = vec![
        heading
            .map(|name| (safe(name), Style::new().bold()))
            .collect(),
    ];
    for row in rows {
        let mut cells = vec![plain(&row.about.id)];
        cells.extend(row.cells.into_iter().map(status_cell));
        table.push(cells);
    }
    let mut out = aligned(&table);
    if others > 0 {
        out += &format!("{}\n", comparison::other_rows(others));
    }
    out + "\n"
}

fn verdict_table(comparison: &Comparison) -> String {
    let mut table = Vec::new();
    for (server, report) in std::iter::zip(comparison::verdicts(comparison), &comparison.servers) {
        let fails_run = report.results.iter().any(CaseResult::fails_run);
        table.push(vec![
            plain(server.name),
            (server.verdict.to_owned(), tone(server.status, fails_run)),
            plain(&server.counts),
            plain(&server.coverage),
        ]);
    }
    aligned(&table)
}

fn plain(text: &str) -> Cell {
    (safe(text), Style::new())
}

fn status_cell(cell: Option<&CaseResult>) -> Cell {
    let style = cell.map(|result| tone(result.status(), result.fails_run()));
    (cell_word(cell).to_owned(), style.unwrap_or_default())
}

fn tone(status: Status, fails_run: bool) -> Style {
    match status {
        _ if fails_run => AnsiColor::Red.on_default().bold(),
        Status::Passed => AnsiColor::Green.on_default(),
        Status::Skipped => Style::new(),
        _ => AnsiColor::Yellow.on_default(),
    }
}

/// Every row has the same number of cells.
fn aligned(table: &[Vec<Cell>]) -> String {
    let mut widths = vec![0; table.first().map_or(0, Vec::len)];
    for row in table {
        for (width, (text, _)) in widths.iter_mut().zip(row) {
            *width = text.width().max(*width);
        }
    }
    let mut out = String::new();
    for row in table {
        let mut line = String::new();
        for (width, (text, style)) in widths.iter().zip(row) {
            let padding = " ".repeat(width - text.width());
            line += &format!("{style}{text}{style:#}{padding}  ");
        }
        out += line.trim_end();
        out.push('\n');
    }
    out
}
