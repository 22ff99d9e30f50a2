//! Filling in the table of clients from the findings of a run.

use super::Profile;
use crate::model::about::Family;
use crate::model::catalog::name_of;
use crate::model::claim::Effect;
use crate::model::grid::{Column, Grid, Standing};
use crate::model::outcome::SkipCause;
use crate::model::results::{CaseResult, Report, Status};
use indexmap::IndexSet;

pub(super) fn build<'a>(clients: impl Iterator<Item = &'a Profile>, report: &Report) -> Grid {
    let clients: Vec<&Profile> = clients.filter(|_| report.aborted.is_none()).collect();
    let listed = report
        .listing
        .iter()
        .filter(|_| !clients.is_empty())
        .flat_map(|listing| listing.tools());
    let tools: IndexSet<&str> = listed.map(name_of).collect();
    let is_partial = report.left_out.iter().any(|about| {
        matches!(
            about.family,
            Family::Portable | Family::Client | Family::Tools
        )
    });
    let columns = clients
        .iter()
        .map(|client| column(client, report, &tools, is_partial))
        .collect();
    let is_unheard = |result: &&CaseResult| {
        result.role.watches()
            && result
                .skipped()
                .is_some_and(|skip| skip.cause != SkipCause::NoFailedCall)
    };
    let mut unheard = report
        .results
        .iter()
        .filter(|result| result.about.family == Family::Client)
        .filter(is_unheard);
    let lacks_results = !clients.is_empty() && unheard.next().is_some();
    Grid {
        tools: tools.into_iter().map(str::to_owned).collect(),
        columns,
        lacks_results,
    }
}

fn column(client: &Profile, report: &Report, tools: &IndexSet<&str>, is_partial: bool) -> Column {
    let own: Vec<&CaseResult> = report
        .results
        .iter()
        .filter(|result| !client.costs(&result.about).is_empty())
        .collect();
    let is_heard = !is_partial && own.iter().any(|result| result.status() != Status::Skipped);
    let mut everywhere = if is_heard {
        Standing::Works
    } else {
        Standing::NotJudged
    };
    let (mut cells, mut causes) = (vec![Standing::Works; tools.len()], Vec::new());
    for (result, finding) in own
        .iter()
        .flat_map(|result| result.findings.iter().map(move |finding| (result, finding)))
    {
        let claim = finding
            .impact
            .clients
            .iter()
            .find(|hurt| hurt.client == client.name)
            .map(|hurt| &*hurt.claim);
        let verdict = if !finding.breaks_rule() {
            Standing::NotJudged
        } else {
            claim.map_or(Standing::Works, Standing::of)
        };
        let spreads = verdict == Standing::Broken
            && claim.is_some_and(|claim| claim.effect >= Effect::Server);
        let row = finding
            .location
            .tool
            .as_deref()
            .and_then(|tool| tools.get_index_of(tool))
            .filter(|_| !spreads);
        let cell = row.map_or(&mut everywhere, |row| &mut cells[row]);
        *cell = verdict.max(*cell);
        causes.push((verdict, &result.about.id, claim));
    }
    cells
        .iter_mut()
        .for_each(|cell| *cell = everywhere.max(*cell));
    let verdict = cells.iter().copied().fold(everywhere, Standing::max);
    causes.retain(|(of_cause, ..)| *of_cause == verdict && verdict != Standing::Works);
    causes.sort_by_key(|(_, _, claim)| {
        claim.map(|claim| (std::cmp::Reverse(claim.effect), claim.basis))
    });
    Column {
        client: client.name.clone(),
        title: client.title.clone(),
        verdict,
        cells,
        rules: causes.iter().map(|(_, id, _)| (*id).clone()).collect(),
        worst: causes
            .iter()
            .find_map(|(_, _, claim)| claim.map(|claim| (claim.effect, claim.basis))),
    }
}
