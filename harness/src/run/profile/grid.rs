//! Filling in the table of clients from the findings of a run.

use super::definition::Profile;
use crate::base::order::Order as _;
use crate::model::about::Family;
use crate::model::catalog::name_of;
use crate::model::claim::{Basis, Claim, Effect};
use crate::model::finding::Finding;
use crate::model::grid::{Column, ColumnSource, Grid, Standing};
use crate::model::observed::{ClientRun, Reach};
use crate::model::outcome::SkipCause;
use crate::model::results::{CaseResult, Report, Status};
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::collections::HashMap;

/// What one finding means for one client.
struct GridMark<'a> {
    rule: &'a str,
    standing: Standing,
    claim: Option<&'a Claim>,
    /// The tool that it is about, if it is about only one.
    tool: Option<&'a str>,
}

impl<'a> GridMark<'a> {
    fn new(client: &Profile, rule: &'a str, finding: &'a Finding) -> Self {
        let hurts = &finding.impact.clients;
        let hurt = hurts.iter().find(|hurt| hurt.client == client.name);
        let claim = hurt.map(|hurt| &*hurt.claim);
        let standing = if finding.breaks_rule() {
            claim.map_or(Standing::Works, Standing::of)
        } else {
            Standing::NotJudged
        };
        let breaks_all_tools = standing == Standing::Broken
            && claim.is_some_and(|claim| claim.effect >= Effect::Server);
        let tool = if breaks_all_tools {
            None
        } else {
            finding.location.tool.as_deref()
        };
        Self {
            rule,
            standing,
            claim,
            tool,
        }
    }
}

pub(super) fn build(clients: &[&Profile], report: &Report) -> Grid {
    if (clients.is_empty() && report.through.is_empty()) || report.aborted.is_some() {
        return Grid::default();
    }
    let listed = report.listing.iter().flat_map(|listing| listing.tools());
    let tools: IndexSet<&str> = listed.map(name_of).chain(late_tools(report)).collect();
    let mut columns: Vec<Column> = clients
        .iter()
        .map(|client| column(client, report, &tools))
        .collect();
    for run in &report.through {
        add_run(&mut columns, run, report, &tools);
    }
    Grid {
        columns,
        tools: tools.into_iter().map(str::to_owned).collect(),
        lacks_results: report.results.iter().any(lacks_results),
    }
}

/// A tool that came after the first list has a row too, if a client was given it or loses it.
fn late_tools(report: &Report) -> impl Iterator<Item = &str> {
    let findings = report.results.iter().flat_map(|result| &result.findings);
    let lost = findings.filter(|finding| {
        let mut hurts = finding.impact.clients.iter();
        hurts.any(|hurt| hurt.claim.effect == Effect::Tool)
    });
    let given = report.through.iter().flat_map(|run| &run.tools);
    lost.filter_map(|finding| finding.location.tool.as_deref())
        .chain(given.map(|seen| seen.tool.as_str()))
}

/// What was run replaces what was predicted.
fn add_run(columns: &mut Vec<Column>, run: &ClientRun, report: &Report, tools: &IndexSet<&str>) {
    match columns
        .iter_mut()
        .find(|column| column.client == run.client)
    {
        Some(_) if matches!(run.reach, Reach::NotRun(_)) => {}
        Some(column) => *column = run_column(run, Some(column.verdict), report, tools),
        None => columns.push(run_column(run, None, report, tools)),
    }
}

fn run_column(
    run: &ClientRun,
    predicted: Option<Standing>,
    report: &Report,
    tools: &IndexSet<&str>,
) -> Column {
    let seen: HashMap<&str, Standing> = run
        .tools
        .iter()
        .map(|tool| (tool.tool.as_str(), tool.standing()))
        .collect();
    let unseen = match run.reach {
        Reach::ServerLost(_) => Standing::Broken,
        Reach::Ran | Reach::NotRun(_) => Standing::NotJudged,
    };
    let cells: Vec<Standing> = tools
        .iter()
        .map(|tool| seen.get(tool).copied().unwrap_or(unseen))
        .collect();
    let verdict = cells.iter().copied().max().unwrap_or(unseen);
    let source = match run.reach {
        Reach::NotRun(_) => ColumnSource::NotRun,
        _ => ColumnSource::Run {
            version: run.version.clone(),
            predicted,
        },
    };
    let effect = run.effect().filter(|_| verdict != Standing::NotJudged);
    Column {
        client: run.client.clone(),
        title: run.title.clone(),
        verdict,
        cells,
        rules: rules_of_run(run, verdict, report),
        worst: effect.map(|effect| (effect, Basis::Run)),
        source,
    }
}

/// The client's own cases that came out as badly as its verdict.
fn rules_of_run(run: &ClientRun, verdict: Standing, report: &Report) -> IndexSet<String> {
    let least = match verdict {
        Standing::Works | Standing::Degraded => Status::Warned,
        Standing::NotJudged => Status::Errored,
        Standing::Broken => Status::Failed,
    };
    let mut rules = IndexSet::new();
    for result in &report.results {
        if result.about.real_client.as_ref() == Some(&run.client) && result.status() >= least {
            rules.insert(result.about.id.clone());
        }
    }
    rules
}

/// Whether this is a client's rule on results that was given none to judge.
fn lacks_results(result: &CaseResult) -> bool {
    result.about.family == Family::Client
        && result.role.watches()
        && result
            .skipped()
            .is_some_and(|skip| skip.cause != SkipCause::NoFailedCall)
}

/// Whether a filter or shard left out a case on which a client's standing may depend.
fn is_partial(report: &Report) -> bool {
    let mut families = report.left_out.iter().map(|about| about.family);
    families.any(|family| matches!(family, Family::Portable | Family::Client | Family::Tools))
}

fn column(client: &Profile, report: &Report, tools: &IndexSet<&str>) -> Column {
    let mut marks = Vec::new();
    let mut any_ran = false;
    for result in &report.results {
        if client.minds(&result.about) {
            any_ran |= result.status() != Status::Skipped;
            for finding in &result.findings {
                marks.push(GridMark::new(client, &result.about.id, finding));
            }
        }
    }

    // No tool stands better than this.
    let mut everywhere = if any_ran && !is_partial(report) {
        Standing::Works
    } else {
        Standing::NotJudged
    };
    let mut cells = vec![Standing::Works; tools.len()];
    for mark in &marks {
        match mark.tool.and_then(|tool| tools.get_index_of(tool)) {
            Some(row) => cells[row] = cells[row].max(mark.standing),
            None => everywhere = everywhere.max(mark.standing),
        }
    }
    for cell in &mut cells {
        *cell = everywhere.max(*cell);
    }
    let verdict = cells.iter().copied().max().unwrap_or(everywhere);

    let causes = causes_of(verdict, marks);
    let worst = causes.iter().find_map(|mark| mark.claim);
    Column {
        client: client.name.clone(),
        title: client.title.clone(),
        verdict,
        cells,
        rules: causes.iter().map(|mark| mark.rule.to_owned()).collect(),
        worst: worst.map(|claim| (claim.effect, claim.basis)),
        source: ColumnSource::Predicted,
    }
}

/// The marks behind a verdict, by the worst effect and then by the best evidence.
fn causes_of(verdict: Standing, mut marks: Vec<GridMark<'_>>) -> Vec<GridMark<'_>> {
    if verdict == Standing::Works {
        return Vec::new();
    }
    marks.retain(|mark| mark.standing == verdict);
    marks.order_by(|mark| mark.claim.map(|claim| (Reverse(claim.effect), claim.basis)));
    marks
}
