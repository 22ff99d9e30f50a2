//! `parallel`: sending several steps before any reply is awaited.

use super::attempt::Attempt;
use super::reply::{self, Judged, findings_of, locate};
use super::send::{prepare, timeout_of};
use super::stopped::{Stopped, Why};
use crate::case::Step;
use crate::drive::context::Context;
use crate::talk::session::Request;

/// Every reply is judged, also after one has failed, so that clean-up has all the captures.
pub(super) async fn send_together(
    context: &mut Context<'_>,
    group: &Step,
    steps: &[Step],
    attempt: Attempt,
) -> Judged {
    let mut requests = Vec::new();
    for step in steps {
        let mut request = match prepare(context, step, attempt.purpose).await {
            Ok(request) => request,
            Err(stopped) => return Err(located(context, step, stopped)),
        };
        request.timeout = request.timeout.or(timeout_of(group, context));
        requests.push(request);
    }
    let subjects: Vec<String> = requests.iter().map(Request::name).collect();
    let replies = context.link.request_each(requests).await?;
    let has_cancelled = replies.iter().flatten().any(|reply| reply.was_cancelled);
    let slowest = replies.iter().flatten().map(|reply| reply.took).max();

    let mut joined = Ok(Default::default());
    for ((step, subject), reply) in steps.iter().zip(&subjects).zip(replies) {
        let mut outcome = reply
            .map_err(Stopped::from)
            .and_then(|reply| reply::judge(context, step, reply, subject, attempt.update(step)));
        for finding in findings_of(&mut outcome) {
            locate(context, step, finding);
        }
        joined = join(joined, outcome);
    }
    if let Some(finding) = reply::too_slow(group, slowest.unwrap_or_default(), "`parallel`") {
        joined = join(joined, Err(finding.into()));
    }
    if has_cancelled
        && context.link.is_open()
        && let Err(failure) = context.link.check_alive().await
    {
        joined = join(joined, Err(failure.into()));
    }
    joined
}

fn located(context: &Context<'_>, step: &Step, mut stopped: Stopped) -> Stopped {
    for finding in &mut stopped.findings {
        locate(context, step, finding);
    }
    stopped
}

/// The findings of both, with the later reply. One crash ends all open requests, and is told once.
fn join(mut earlier: Judged, mut later: Judged) -> Judged {
    let mut findings = std::mem::take(findings_of(&mut earlier));
    for finding in std::mem::take(findings_of(&mut later)) {
        let is_told = finding.is_cut_short()
            && findings
                .iter()
                .any(|known| known.message == finding.message);
        if !is_told {
            findings.push(finding);
        }
    }
    let why = match (earlier, later) {
        (Ok(_), Ok((reply, _))) => return Ok((reply, findings)),
        (
            _,
            Err(
                lost @ Stopped {
                    why: Why::NoReply(_),
                    ..
                },
            ),
        ) => lost.why,
        (Err(stopped), _) | (_, Err(stopped)) => stopped.why,
    };
    Err(Stopped { findings, why })
}
