//! What the template shows, and the functions that it calls.

use super::escape::prose;
use super::real_clients::{self, ClientPart};
use crate::base::error::{Error, Result};
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::comparison::{CaseRow, Comparison};
use crate::model::coverage::ToolCoverage;
use crate::model::grid::{Grid, Standing};
use crate::model::results::{CaseResult, Report, Status};
use crate::report::clients;
use crate::report::comparison::{self, ServerVerdict};
use crate::report::coverage::{self, CallRow};
use crate::report::gaps;
use crate::report::groups::{self, FindingGroup};
use crate::report::note::{CALL, Note};
use crate::report::outline::{self, ReportSection, Untested};
use crate::report::summary::{self, Area, AreaSummary};
use askama::Template;
use std::cmp::Reverse;

const STYLE: &str = include_str!("../../../../reports/templates/report.css");
/// Groups of findings shown for one case.
const MOST_GROUPS: usize = 100;
/// Tools in the table, and names under one reason for not testing.
const MOST_ROWS: usize = 500;
const TOOL_CHARACTERS: usize = 130;

#[derive(Template)]
#[template(path = "report.html")]
struct HtmlPage<'a> {
    title: String,
    /// For several servers.
    tables: Option<ComparisonTables<'a>>,
    parts: Vec<ServerPart<'a>>,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct ComparisonTables<'a> {
    title: String,
    servers: Vec<ServerVerdict<'a>>,
    tables: [CaseTable<'a>; 2],
}

struct CaseTable<'a> {
    heading: &'static str,
    is_open: bool,
    rows: Vec<CaseRow<'a>>,
}

#[derive(Template)]
#[template(path = "server.html")]
struct ServerPart<'a> {
    heading: String,
    areas: Vec<AreaSummary<'a>>,
    gaps: Vec<Note>,
    grid: &'a Grid,
    tool_rows: Vec<ToolRow>,
    sections: Vec<ReportSection<'a>>,
    real_clients: Vec<ClientPart<'a>>,
    tool_use: &'a ToolCoverage,
    call_rows: Vec<CallRow>,
    untested: Vec<Untested<'a>>,
    passed: Vec<&'a CaseResult>,
    facts: Vec<Note>,
}

/// How one tool fares in each client.
struct ToolRow {
    name: String,
    cells: Vec<Standing>,
}

pub(crate) fn to_html(report: &Report) -> Result<String> {
    render(&HtmlPage {
        title: summary::server_name(report),
        tables: None,
        parts: vec![server_part(report)],
    })
}

pub(crate) fn of_several(comparison: &Comparison) -> Result<String> {
    let (notable, others) = comparison
        .rows()
        .into_iter()
        .partition(comparison::is_notable);
    let tables = [
        CaseTable {
            heading: "Your cases, and those with findings",
            is_open: true,
            rows: notable,
        },
        CaseTable {
            heading: "Built-in cases that found nothing",
            is_open: false,
            rows: others,
        },
    ];
    render(&HtmlPage {
        title: comparison::title(comparison),
        tables: Some(ComparisonTables {
            title: comparison::title(comparison),
            servers: comparison::verdicts(comparison),
            tables,
        }),
        parts: comparison.servers.iter().map(server_part).collect(),
    })
}

fn server_part(report: &Report) -> ServerPart<'_> {
    let results = report.results.iter();
    ServerPart {
        heading: summary::heading(report),
        areas: summary::areas(report),
        gaps: gaps::notes(report),
        grid: &report.clients,
        tool_rows: worst_tools(&report.clients),
        sections: outline::sections(report),
        real_clients: report.through.iter().map(real_clients::part).collect(),
        tool_use: &report.coverage,
        call_rows: coverage::rows(&report.coverage),
        untested: outline::untested(report),
        passed: results
            .filter(|result| result.status() == Status::Passed)
            .collect(),
        facts: outline::facts(report),
    }
}

fn render(page: &HtmlPage<'_>) -> Result<String> {
    match page.render() {
        Ok(html) => Ok(html + "\n"),
        Err(error) => Err(Error::cannot("make the HTML report", error)),
    }
}

/// The tools that are broken in the most clients come first.
fn worst_tools(grid: &Grid) -> Vec<ToolRow> {
    let mut rows: Vec<usize> = (0..grid.tools.len()).collect();
    rows.order_by(|row| {
        let broken = cells(grid, *row).filter(|cell| *cell == Standing::Broken);
        Reverse(broken.count())
    });
    rows.into_iter()
        .take(MOST_ROWS)
        .map(|row| ToolRow {
            name: text::clip(&grid.tools[row], TOOL_CHARACTERS),
            cells: cells(grid, row).collect(),
        })
        .collect()
}

fn cells(grid: &Grid, row: usize) -> impl Iterator<Item = Standing> {
    grid.columns.iter().map(move |column| column.cells[row])
}

/// The class in report.css that gives something its colour.
trait Toned {
    fn tone(&self) -> &'static str;
}

impl Toned for Status {
    fn tone(&self) -> &'static str {
        match self {
            Self::Passed => "good",
            Self::Warned => "warn",
            Self::Failed | Self::Errored => "bad",
            Self::Skipped => "none",
        }
    }
}

impl Toned for Option<&CaseResult> {
    fn tone(&self) -> &'static str {
        self.map_or(Status::Skipped, CaseResult::status).tone()
    }
}

impl Toned for Standing {
    fn tone(&self) -> &'static str {
        match self {
            Self::Works => "good",
            Self::Degraded => "warn",
            Self::Broken => "bad",
            Self::NotJudged => "none",
        }
    }
}

impl Toned for FindingGroup<'_> {
    fn tone(&self) -> &'static str {
        Status::of(self.first()).tone()
    }
}

fn sign(standing: &Standing) -> char {
    match standing {
        Standing::Works => '✓',
        Standing::Degraded => '!',
        Standing::Broken => '✗',
        Standing::NotJudged => '?',
    }
}

/// The parts of the bar that shows the coverage, each with its class and its words.
fn shares(tool_use: &ToolCoverage) -> Vec<Share> {
    let parts = [
        ("good", "succeeded", tool_use.succeeded()),
        ("bad", "never succeeded", tool_use.without_success()),
        ("none", "never called", tool_use.never_called()),
    ];
    let parts = parts.into_iter().filter(|(_, _, tools)| !tools.is_empty());
    Vec::from_iter(parts.map(|(tone, words, tools)| Share {
        tone,
        words,
        tools: tools.len(),
    }))
}

struct Share {
    tone: &'static str,
    words: &'static str,
    tools: usize,
}

impl Share {
    fn count(&self) -> String {
        text::count(self.tools, "tool")
    }
}

/// An area that runs only on request shows each of its cases, so that a reader sees what was tried.
fn has_checklist(summary: &AreaSummary<'_>) -> bool {
    let is_shown_elsewhere = matches!(
        summary.area,
        Area::Specification
            | Area::Portability
            | Area::RealClients
            | Area::RoundTrips
            | Area::Drift
            | Area::YourCases
            | Area::MinCoverage
    );
    !is_shown_elsewhere && summary.status() != Status::Skipped
}

/// The notes of a finding, with the calls that show it taken out of the rest.
struct FindingNotes {
    calls: Vec<Note>,
    others: Vec<Note>,
}

fn finding_notes(group: &FindingGroup<'_>) -> FindingNotes {
    let notes = group.notes().into_iter();
    let (calls, others) = notes.partition(|note| note.label == CALL);
    FindingNotes { calls, others }
}

fn title(result: &CaseResult) -> &str {
    result.about.title.as_deref().unwrap_or_default()
}

fn names(untested: &Untested<'_>) -> String {
    text::list(&untested.names, MOST_ROWS)
}
