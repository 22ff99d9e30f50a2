//! The built-in shapes, which judge each tool list in one walk.

use super::plan::PlannedCase;
use super::shared::Run;
use crate::case::Body;
use crate::drive::{Context, Link, Variables, check_requirements};
use crate::judge::shape::{self, Rule};
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use std::time::Duration;

/// Gives the cases that apply to this server.
pub(super) async fn judge_first_list<'a>(
    run: &Run<'_>,
    link: &mut Link,
    cases: &[PlannedCase<'a>],
) -> Vec<PlannedCase<'a>> {
    let revision = link.revision;
    let mut applying = Vec::new();
    for &planned in cases {
        let mut context = Context::new(run.settings, link, planned.file);
        match check_requirements(&mut context, planned.case).await {
            Ok(()) => applying.push(planned),
            Err(outcome) => run.results.add(planned, revision, outcome, Duration::ZERO),
        }
    }
    let mut own = applying.clone();
    own.retain(|planned| !run.plan.is_borrowed(*planned));
    match &link.first_listing {
        Some(Ok(listing)) if !own.is_empty() => judge_list(run, listing, revision, &own),
        Some(Err(failure)) => {
            for planned in own {
                let outcome = failure.as_consequence().into();
                run.results.add(planned, revision, outcome, Duration::ZERO);
            }
        }
        _ => {}
    }
    applying
}

/// Call it once all connections of the revision are closed.
pub(super) fn judge_later_lists(run: &Run<'_>, link: &Link, cases: &[PlannedCase<'_>]) {
    let later = std::mem::take(&mut link.seen_lists.borrow_mut().later);
    if let (Some(Ok(first)), false) = (&link.first_listing, later.is_empty()) {
        // Otherwise a baseline would take the faults of the first list for mended.
        let mut borrowed = cases.to_vec();
        borrowed.retain(|planned| run.plan.is_borrowed(*planned));
        judge_list(run, first, link.revision, &borrowed);
    }
    for listing in later {
        judge_list(run, &listing, link.revision, cases);
    }
}

fn judge_list(run: &Run<'_>, listing: &Listing, revision: Revision, cases: &[PlannedCase<'_>]) {
    let variables = Variables::new(run.settings);
    let mut ready = Vec::new();
    let mut rules = Vec::new();
    for &planned in cases {
        match rule_of(planned, &variables) {
            Ok(rule) => {
                ready.push(planned);
                rules.push(rule);
            }
            Err(outcome) => run.results.add(planned, revision, outcome, Duration::ZERO),
        }
    }
    shape::apply(&mut rules, listing, revision);
    for (planned, rule) in ready.into_iter().zip(rules) {
        let spent = rule.spent;
        run.results
            .add(planned, revision, rule.outcome(listing), spent);
    }
}

/// The error is the outcome of a case that cannot judge.
fn rule_of<'a>(planned: PlannedCase<'a>, variables: &Variables<'_>) -> Result<Rule<'a>, Outcome> {
    let Body::Shape(shape) = &planned.case.body else {
        return Err(Finding::unjudged("only a `shape` can judge a list").into());
    };
    let rule = Rule::new(planned.case, shape, &|name| variables.get(name));
    rule.map_err(|problem| Finding::unjudged(problem).into())
}
