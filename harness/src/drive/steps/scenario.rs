//! The steps of a scenario: requests to a driver or a proxy, `received` and `upstream`.

use super::attempt::Attempt;
use super::reply::{self, Judged, findings_of, locate};
use super::send::prepare;
use super::snapshot::Update;
use super::stopped::{Stopped, Why};
use super::unchanged;
use crate::base::json::json;
use crate::case::scenario::UpstreamChange;
use crate::case::{Step, Wanted};
use crate::drive::context::Context;
use crate::drive::scene::{Arrival, Scene};
use crate::model::error_codes::METHOD_NOT_FOUND;
use crate::model::finding::{Finding, Level};
use crate::model::program::Program;
use crate::talk::session::{Cause, Content, Failure, Reply};
use crate::talk::wire::Head;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How long `received` waits without `within`. What it waits for has mostly come already.
const USUAL_WAIT: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(10);

pub(super) async fn send(
    context: &mut Context<'_>,
    scene: &Scene,
    step: &Step,
    attempt: Attempt,
) -> Judged {
    let request = prepare(context, step, attempt.purpose).await?;
    let subject = request.name();
    let method = match &request.content {
        Content::Request { method, .. } => method.clone(),
        _ => String::new(),
    };
    let start = scene.upstream.log().entries.len();
    scene.front.questions.take();
    let reply = match scene.request(context.link, request, context.settings).await {
        Ok(reply) => reply,
        Err(failure) if has_given_up_connecting(scene, &failure) => {
            return unconnected(step, &failure);
        }
        Err(failure) => return Err(failure.into()),
    };
    if reply.was_cancelled {
        context.link.check_alive().await?;
    }
    if let Some(reason) = beyond_the_driver(scene, step, &method, start, &reply) {
        return Err(skip(scene, reason));
    }
    let mut judged = reply::judge(context, step, reply.clone(), &subject, attempt.update(step));
    let is_as_wanted = !matches!(&judged, Err(stopped) if matches!(stopped.why, Why::WrongReply));
    let carried = unchanged::Exchange {
        scene,
        subject: &subject,
        start,
        reply: is_as_wanted.then_some(&reply),
    };
    let changes = unchanged::judge(context, step, &carried).await?;
    let has_error = changes.iter().any(|change| change.level() == Level::Error);
    findings_of(&mut judged).splice(..0, changes);
    match judged {
        Ok((_, findings)) if has_error => Err(Stopped {
            findings,
            why: Why::Other,
        }),
        other => other,
    }
}

/// A driver connects before it reads, so a client that refuses its server may end the driver.
fn has_given_up_connecting(scene: &Scene, failure: &Failure) -> bool {
    let log = scene.upstream.log();
    let has_only_opened = log.outputs(0).next().is_some() && log.work().next().is_none();
    scene.has_driver() && failure.cause == Cause::Crash && has_only_opened
}

fn unconnected(step: &Step, failure: &Failure) -> Judged {
    if step.wanted != Wanted::Success {
        return Ok(Default::default());
    }
    let mut finding = failure
        .finding()
        .severity(Level::Error)
        .kind("not-connected");
    finding.message = Program::Client.reword(&finding.message);
    Err(finding.into())
}

/// Why this reply shows that the driver cannot do what the step needs.
fn beyond_the_driver(
    scene: &Scene,
    step: &Step,
    method: &str,
    start: usize,
    reply: &Reply,
) -> Option<String> {
    if !scene.has_driver() {
        return None;
    }
    if step.cancel_after.is_some() && reply.error().is_none() {
        return Some("the driver does not give `mcp-conform/timeoutMs` to its SDK".to_owned());
    }
    let log = scene.upstream.log();
    let is_drivers_own = log.requests(method, start).is_empty() && !log.has_only_refused();
    (reply.code() == Some(METHOD_NOT_FOUND) && is_drivers_own)
        .then(|| format!("the driver has no `{method}`"))
}

/// Ends the steps with no finding.
fn skip(scene: &Scene, reason: String) -> Stopped {
    scene.skip.replace(Some(reason));
    Stopped {
        findings: Vec::new(),
        why: Why::Other,
    }
}

pub(super) fn change(context: &Context<'_>, scene: &Scene, change: &UpstreamChange) -> Judged {
    scene
        .upstream
        .change(&context.variables.expand(&change.script)?)?;
    if change.restarts {
        scene.upstream.restart();
    }
    Ok(Default::default())
}

/// Takes the oldest message that meets the step. If none does, the newest is reported.
pub(super) async fn received(
    context: &mut Context<'_>,
    scene: &Scene,
    step: &Step,
    name: &str,
) -> Judged {
    let name = context.variables.expand_text(name)?;
    if step.scene.never {
        let mut finding = Finding::error(format!("the upstream got `{name}`")).kind("forbidden");
        locate(context, step, &mut finding);
        qualify(step, &mut finding);
        scene.forbid(name, finding);
        return Ok(Default::default());
    }
    let patience = step.within.unwrap_or(USUAL_WAIT);
    let started = Instant::now();
    let subject = format!("the `{name}` that the upstream got");
    let missing = Finding::error(format!("the upstream got no `{name}`")).kind("not-received");
    let mut outcome = Err(missing.into());
    let mut looked_at = 0;
    loop {
        let arrivals = scene.arrivals(&name, looked_at);
        looked_at = scene.upstream.log().entries.len();
        for arrival in arrivals {
            outcome = reply::judge(
                context,
                step,
                as_reply(&arrival),
                &subject,
                Update::Withheld,
            );
            if outcome.is_ok() {
                scene.take(&arrival);
                return outcome;
            }
        }
        if started.elapsed() > patience {
            for finding in findings_of(&mut outcome) {
                finding.message = about_a_message(&finding.message);
            }
            return outcome;
        }
        if context.link.is_open() {
            context.link.session().await?.idle(LOOK_AGAIN).await?;
        } else {
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }
}

/// Expectations call what they judge a result, or a response.
fn about_a_message(finding: &str) -> String {
    finding
        .replace("; the result ", "; the message ")
        .replace("; the response ", "; the request ")
}

/// Expectations and captures see the whole message as the result.
fn as_reply(arrival: &Arrival) -> Reply {
    let headers = arrival.headers.members();
    let head = Head {
        status: 200,
        headers: headers
            .map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().to_owned()))
            .collect(),
        other_body: String::new(),
        is_of_repeat: false,
        still_denied: None,
    };
    Reply {
        http: Some(Rc::new(head)),
        ..Reply::of(Rc::new(json!({"result": &arrival.message})))
    }
}

/// Applies the step's `or_skip`, `level` and `message`.
pub(super) fn conclude(scene: &Scene, step: &Step, mut outcome: Judged) -> Judged {
    if let (Some(reason), Err(stopped)) = (&step.scene.or_skip, &outcome)
        && may_be_skipped(stopped)
    {
        return Err(skip(scene, reason.clone()));
    }
    for finding in findings_of(&mut outcome) {
        qualify(step, finding);
    }
    outcome
}

/// A program may end where it cannot go on. It may not hang, or print rubbish.
fn may_be_skipped(stopped: &Stopped) -> bool {
    match &stopped.why {
        Why::NoReply(failure) => !matches!(
            failure.cause,
            Cause::Timeout | Cause::Unreadable | Cause::Interrupted
        ),
        Why::WrongReply | Why::Other => stopped.findings.iter().any(Finding::breaks_rule),
    }
}

fn qualify(step: &Step, finding: &mut Finding) {
    // Waiting past a step's own `timeout` is no hang: the program's own limit may be longer.
    let is_late = step.timeout.is_some() && finding.kind.as_deref() == Some(Cause::Timeout.into());
    if step.scene.level == Some(Level::Warning) && (finding.breaks_rule() || is_late) {
        finding.severity = Level::Warning.into();
    }
    if let Some(lead) = &step.scene.message
        && !finding.is_doubt()
    {
        finding.message = format!("{lead}: {}", finding.message);
    }
}
