//! Filling in the table of clients from the findings of a run.

use super::definition::Profile;
use crate::model::about::Family;
use crate::model::catalog::name_of;
use crate::model::claim::{Claim, Effect};
use crate::model::finding::Finding;
use crate::model::grid::{Column, Grid, Standing};
use crate::model::outcome::SkipCause;
use crate::model::results::{CaseResult, Report, Status};
use indexmap::IndexSet;
use std::cmp::Reverse;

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
    if clients.is_empty() || report.aborted.is_some() {
        return Grid::default();
    }
    let listed = report.listing.iter().flat_map(|listing| listing.tools());
    let tools: IndexSet<&str> = listed.map(name_of).collect();
    Grid {
        columns: clients
            .iter()
            .map(|client| column(client, report, &tools))
            .collect(),
        tools: tools.into_iter().map(str::to_owned).collect(),
        lacks_results: report.results.iter().any(lacks_results),
    }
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
    }
}

/// The marks behind a verdict, by the worst effect and then by the best evidence.
fn causes_of(verdict: Standing, mut marks: Vec<GridMark<'_>>) -> Vec<GridMark<'_>> {
    if verdict == Standing::Works {
        return Vec::new();
    }
    marks.retain(|mark| mark.standing == verdict);
    marks.sort_by_key(|mark| mark.claim.map(|claim| (Reverse(claim.effect), claim.basis)));
    marks
}
