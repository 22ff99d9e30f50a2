//! Ranking findings by the harm that they do.

use super::groups;
use crate::base::order::Order as _;
use crate::model::about::Family;
use crate::model::claim::{Claim, Effect};
use crate::model::finding::{Finding, Level, Severity};
use crate::model::results::{CaseResult, Role};
use std::cmp::Reverse;

/// From the worst to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    /// The server crashed, hung or could not be reached.
    Outage,
    /// Some client loses all the tools.
    LostServer,
    /// A changed value, a breaking change, or an answer that the user's own case does not expect.
    WrongAnswer,
    /// It breaks the specification, so no client has to cope with it.
    Breach,
    /// Some client loses a tool, or its calls.
    LostTool,
    /// No loss is known for sure.
    Risk,
    Unjudged,
    /// Every server on some SDK has it, so clients meet it daily, and it is seldom the user's to mend.
    Sdks,
}

/// Sorts the worst first: fields compare in this order, and `false` comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_accepted: bool,
    is_warning: bool,
    harm: Harm,
    /// The worst that some client is said to suffer, even in doubt, and how many suffer that.
    claimed: Reverse<(Option<Effect>, usize)>,
    /// A fault of ordinary traffic comes before one that takes an odd request.
    is_provoked: bool,
}

impl Rank {
    pub fn of(finding: &Finding, result: &CaseResult) -> Self {
        Self {
            is_accepted: finding.impact.accepted.is_some(),
            is_warning: finding.level() == Level::Warning,
            harm: harm(finding, result),
            claimed: Reverse(worst_claimed(finding)),
            is_provoked: result.about.builtin && !result.role.watches(),
        }
    }

    /// That of its worst finding.
    pub fn of_case(result: &CaseResult) -> Option<Self> {
        let findings = result.findings.iter();
        findings.map(|finding| Self::of(finding, result)).min()
    }
}

/// The results that have findings, worst first. Equal ones keep their order.
pub(super) fn ranked(results: &[CaseResult]) -> Vec<&CaseResult> {
    let mut found = Vec::from_iter(results);
    found.retain(|result| !result.findings.is_empty());
    found.order_by(|result| Rank::of_case(result));
    found
}

pub(super) fn is_crash_or_hang(finding: &Finding, result: &CaseResult) -> bool {
    finding.severity == Severity::NoReply
        || result.role == Role::SeeksLosses && groups::breaks_its_rule(finding)
}

fn worst_claimed(finding: &Finding) -> (Option<Effect>, usize) {
    let effects = || claims_of_today(finding).map(|claim| claim.effect);
    let worst = effects().max();
    let clients = effects().filter(|effect| Some(*effect) == worst).count();
    (worst, clients)
}

fn harm(finding: &Finding, result: &CaseResult) -> Harm {
    if finding.is_sdks() {
        return Harm::Sdks;
    }
    if is_crash_or_hang(finding, result) || result.is_of_connection() && !finding.is_unjudged() {
        return Harm::Outage;
    }
    if finding.is_unjudged() {
        return Harm::Unjudged;
    }
    let in_clients = match known_loss(finding) {
        Some(Effect::Request | Effect::Server) => Harm::LostServer,
        Some(Effect::Tool | Effect::Call) => Harm::LostTool,
        Some(Effect::Silent) | None => Harm::Risk,
    };
    in_clients.min(of_its_rule(result))
}

/// The worst that it is known to do in a client of today.
fn known_loss(finding: &Finding) -> Option<Effect> {
    let known = claims_of_today(finding).filter(|claim| claim.level == Level::Error);
    known.map(|claim| claim.effect).max()
}

fn claims_of_today(finding: &Finding) -> impl Iterator<Item = &Claim> {
    let claims = finding.impact.clients.iter().map(|hurt| &*hurt.claim);
    claims.filter(|claim| claim.fixed.is_none())
}

fn of_its_rule(result: &CaseResult) -> Harm {
    match result.about.family {
        Family::Portable | Family::Client => Harm::Risk,
        _ if result.is_of_coverage() => Harm::Risk,
        _ if !result.about.builtin || result.role == Role::Compares => Harm::WrongAnswer,
        Family::Roundtrip | Family::Explore => Harm::WrongAnswer,
        Family::Through => Harm::LostTool,
        _ => Harm::Breach,
    }
}
