//! The `through/` cases. They come after all others, whose results they replay.

use super::plan::PlannedCase;
use super::shared::Run;
use crate::case::check::ThroughCheck;
use crate::drive::Protocols;
use crate::drive::through::{self, Script};
use crate::judge::through::rules;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use std::time::{Duration, Instant};

pub(super) async fn run(run: &Run<'_>, is_live: bool) {
    let mut planned = run.plan.planned_cases();
    planned.retain(|planned| planned.case.through_check().is_some());
    let tested = run.results.revisions();
    let (false, Some(&revision)) = (planned.is_empty(), tested.iter().min()) else {
        return;
    };
    let script = run.results.listing().map(|listing| {
        let spoken = spoken(&tested, is_live, &run.settings.protocols);
        Script::new(&listing, &run.replays.borrow(), spoken, run.settings.seed)
    });
    for cases in planned.chunk_by(|one, next| client_of(one) == client_of(next)) {
        let mut recipes = run.settings.through.iter();
        let recipe = recipes.find(|recipe| client_of(&cases[0]) == Some(&recipe.name));
        let (Some(recipe), Some(script)) = (recipe, &script) else {
            skip(run, cases, revision, recipe.is_some());
            continue;
        };
        let started = Instant::now();
        let seen = through::observe(recipe, script, run.settings, run.interrupt).await;
        let mut spent = started.elapsed();
        for (position, (&case, check)) in cases.iter().zip(checks(cases)).enumerate() {
            let outcome = rules::outcome(check, &seen, position == 0);
            run.results
                .add(case, revision, outcome, std::mem::take(&mut spent));
        }
        run.results.add_client_run(seen);
    }
}

fn client_of<'a>(planned: &PlannedCase<'a>) -> Option<&'a String> {
    planned.case.about.real_client.as_ref()
}

fn checks(cases: &[PlannedCase<'_>]) -> Vec<ThroughCheck> {
    let checks = cases
        .iter()
        .filter_map(|planned| planned.case.through_check());
    checks.collect()
}

fn skip(run: &Run<'_>, cases: &[PlannedCase<'_>], revision: Revision, has_client: bool) {
    let reason = if has_client {
        "the server gave no tool list"
    } else {
        "only the cases that --through adds have a client to run"
    };
    for &case in cases {
        run.results
            .add(case, revision, Outcome::skip(reason), Duration::ZERO);
    }
}

/// What the stand-in speaks: each era in which the server was reached. A saved list does not say
/// which those are.
fn spoken(tested: &[Revision], is_live: bool, protocols: &Protocols) -> Vec<Revision> {
    let mut spoken = Revision::ALL.to_vec();
    if is_live || matches!(protocols, Protocols::Exactly(_)) {
        spoken.retain(|revision| {
            let mut tested = tested.iter();
            tested.any(|seen| seen.is_modern() == revision.is_modern() && seen >= revision)
        });
    }
    spoken
}
