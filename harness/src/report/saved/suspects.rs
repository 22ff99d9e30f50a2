//! Whole cases that may bring a fault on where plain requests do not, as with raw bytes,
//! notifications or a subscription.

use super::failure::{SavedFailure, WrittenCase};
use crate::base::order::Order as _;
use crate::case::check::{Check, ProbeCheck};
use crate::case::{Body, Case};
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report};
use crate::run::Plan;

pub(super) struct Suspects<'a> {
    /// In the order in which they ran.
    pub cases: Vec<WrittenCase<'a>>,
    /// Positions of cases that are tried together, likeliest first.
    pub groups: Vec<Vec<usize>>,
    /// For one of the user's cases, the positions of those before it in its file.
    pub earlier: Vec<usize>,
}

pub(super) fn cases<'a>(
    failure: &SavedFailure<'a>,
    plan: &'a Plan,
    report: &Report,
) -> Suspects<'a> {
    let mut cases = Vec::new();
    let mut results = report.results.iter();
    for file in &plan.files {
        for (case, result) in file.cases.iter().zip(&mut results) {
            if sends(case) && ran_to_its_end(result, failure) {
                cases.push(WrittenCase { file, case });
            }
        }
    }
    cases.order_by(|written| written.file.order);

    let mut groups = Vec::new();
    let mut earlier = Vec::new();
    if failure.case.watches() {
        let during = failure
            .lead_up
            .and_then(|lead_up| lead_up.during.as_deref());
        groups.push(positions(&cases, |case| Some(case.id()) == during));
        groups.push(positions(&cases, |case| case.about.builtin));
        groups.push(positions(&cases, |case| !case.about.builtin));
    } else if !failure.case.about.builtin && failure.reproduction().is_none() {
        let neighbours = failure.file.cases.iter().map(Case::id);
        let ids: Vec<&str> = neighbours
            .take_while(|id| *id != failure.case.id())
            .collect();
        earlier = positions(&cases, |case| ids.contains(&case.id()));
        groups.push(earlier.clone());
    }
    groups.retain(|group| !group.is_empty());
    Suspects {
        cases,
        groups,
        earlier,
    }
}

/// Whether it sends something by itself, with no flag and no other file.
fn sends(case: &Case) -> bool {
    match &case.body {
        Body::Steps(_) | Body::Roundtrip(_) => true,
        Body::Check(named) => match named.check {
            Check::Probe(ProbeCheck::Generated(_))
            | Check::Watch(_)
            | Check::Through(_)
            | Check::Sent(_) => false,
            Check::Probe(_) => true,
        },
        Body::Shape(_) | Body::Drift(_) => false,
    }
}

/// One that met a crash or a hang would fail the file for a fault of its own.
fn ran_to_its_end(result: &CaseResult, failure: &SavedFailure<'_>) -> bool {
    result.protocols.contains(&failure.revision())
        && !result.findings.iter().any(Finding::is_cut_short)
}

fn positions(cases: &[WrittenCase<'_>], is_wanted: impl Fn(&Case) -> bool) -> Vec<usize> {
    let all = 0..cases.len();
    all.filter(|&position| is_wanted(cases[position].case))
        .collect()
}
