//! From the body of a case to the code that runs it.

use super::explore::Generated;
use super::requirements::skip_for_forbidden_call;
use super::roundtrip;
use super::steps::Why;
use super::{Context, handshake_client, live_list, probes, rmcp_client};
use crate::base::json::Json;
use crate::case::check::{Check, ClientConnectionCheck, ProbeCheck, ProtocolCheck};
use crate::case::{Body, Case, Shape};
use crate::judge::shape::{self, Rule};
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::Failure;

/// Whether a case may be begun again, should the server end its session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaseAttempt {
    First,
    Last,
}

/// Runs a case between its set-up and its clean-up, which runs whatever happens.
///
/// None if the session ended in a first attempt before any tool had run. The clean-up is then left
/// to the next attempt.
pub(crate) async fn run_case(
    context: &mut Context<'_>,
    case: &Case,
    generated: &Generated,
    attempt: CaseAttempt,
) -> Option<Outcome> {
    if let Body::Roundtrip(body) = &case.body {
        // A round trip repeats the set-up and clean-up for each payload.
        return Some(roundtrip::run(context, case, body).await);
    }
    let calls = context.link.calls();
    let set_up = context.set_up(&case.setup).await;
    let was_set_up = set_up.is_ok();
    let mut outcome = match set_up {
        Ok(()) => run_body(context, case, generated)
            .await
            .unwrap_or_else(Outcome::from),
        Err(findings) => findings.into(),
    };
    if attempt == CaseAttempt::First
        && context.link.may_start_over(calls)
        && outcome.findings.iter().any(Finding::is_unjudged)
    {
        return None;
    }
    let mut of_clean_up = context.clean_up(&case.cleanup).await;
    if !was_set_up {
        of_clean_up = super::after_failed_set_up(of_clean_up);
    }
    outcome.findings.extend(of_clean_up);
    Some(outcome)
}

async fn run_body(
    context: &mut Context<'_>,
    case: &Case,
    generated: &Generated,
) -> Result<Outcome, Failure> {
    match &case.body {
        Body::Shape(shape) if !case.watches() => judge_list(context, case, shape).await,
        Body::Steps(steps) => match context.steps(steps).await {
            Ok((_, warnings)) => Ok(Outcome::judged(warnings, steps.len(), "step")),
            Err(stopped) if matches!(stopped.why, Why::WrongReply) => {
                let skip = skip_for_forbidden_call(context, case, &stopped.findings).await;
                Ok(skip.unwrap_or_else(|| stopped.findings.into()))
            }
            Err(stopped) => Ok(stopped.findings.into()),
        },
        Body::Drift(drift) => context.drift(drift).await,
        Body::Check(named) if let Check::Probe(check) = named.check => {
            probe(context, check, &named.with, generated).await
        }
        // A case that watches is here for its set-up alone. It is decided once all traffic is over.
        Body::Shape(_) | Body::Check(_) | Body::Roundtrip(_) => {
            Ok(Outcome::skip("nothing of this kind was seen"))
        }
    }
}

async fn judge_list(
    context: &mut Context<'_>,
    case: &Case,
    shape: &Shape,
) -> Result<Outcome, Failure> {
    let listing = context.link.needed_listing().await?;
    let mut rule = match Rule::new(case, shape, &|name| context.variables.get(name)) {
        Ok(rule) => rule,
        Err(problem) => return Ok(Finding::unjudged(problem).into()),
    };
    shape::apply(
        std::slice::from_mut(&mut rule),
        &listing,
        context.link.revision,
    );
    Ok(rule.outcome(&listing))
}

async fn probe(
    context: &mut Context<'_>,
    check: ProbeCheck,
    with: &Json,
    generated: &Generated,
) -> Result<Outcome, Failure> {
    if check == ProbeCheck::Protocol(ProtocolCheck::GuardedCall) {
        Box::pin(generated.make(context.link, context.settings)).await;
    }
    match check {
        ProbeCheck::Protocol(check) => Box::pin(probes::run(context, check)).await,
        ProbeCheck::Auth(check) => Box::pin(probes::run_auth(context, check, with)).await,
        ProbeCheck::List(check) => Box::pin(live_list::run(context.link, check)).await,
        ProbeCheck::Generated(check) => Ok(Box::pin(generated.report(context, check)).await),
        ProbeCheck::Client(ClientConnectionCheck::SpeaksInitialize) => {
            Box::pin(handshake_client::speaks_initialize(context.link)).await
        }
        ProbeCheck::Client(ClientConnectionCheck::RmcpConnects) => {
            Box::pin(rmcp_client::connects(context)).await
        }
    }
}
