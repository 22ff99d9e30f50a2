//! Running one step: sending or waiting, and trying again while `until` allows.

use super::attempt::{Attempt, Purpose};
use super::parallel::send_together;
use super::reply::{self, Judged, findings_of, locate};
use super::scenario;
use super::send::send_alone;
use super::stopped::Stopped;
use crate::base::json::json;
use crate::base::text;
use crate::case::{Action, Step};
use crate::drive::context::Context;
use crate::model::finding::Finding;
use crate::talk::session::{Cause, Failure, Reply};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The pause between the tries of `until` starts at the first, and doubles up to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(500)];

/// Each finding gets the step's tool and line.
pub(super) async fn run(context: &mut Context<'_>, step: &Step, purpose: Purpose) -> Judged {
    let mut outcome = match step.until {
        Some(patience) => repeat(context, step, purpose, patience).await,
        None => {
            let attempt = Attempt {
                purpose,
                time_left: None,
            };
            try_once(context, step, attempt).await
        }
    };
    if let Some(scene) = &context.scene {
        outcome = scenario::conclude(scene, step, outcome);
    }
    for finding in findings_of(&mut outcome) {
        locate(context, step, finding);
    }
    outcome
}

/// Only the last try is reported.
async fn repeat(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
    patience: Duration,
) -> Judged {
    let started = Instant::now();
    let held_up_before = context.held_up;
    // Waiting out a rate limit does not count, up to the timeout in all.
    let time_left = |context: &Context<'_>| {
        let excused = (context.held_up - held_up_before).min(context.settings.timeout);
        (patience + excused).saturating_sub(started.elapsed())
    };
    let [mut pause, longest_pause] = PAUSES;
    let mut tries = 0;
    let mut outcome = loop {
        let attempt = Attempt {
            purpose,
            time_left: Some(time_left(context)),
        };
        let mut outcome = try_once(context, step, attempt).await;
        tries += 1;
        let findings = findings_of(&mut outcome);
        // A crash, or a fault of the case, does not go away. A rate limit may.
        let will_last = |finding: &Finding| {
            finding.is_cut_short() && finding.kind.as_deref() != Some(Cause::Busy.into())
        };
        if findings.iter().all(Finding::is_doubt) || findings.iter().any(will_last) {
            return outcome;
        }
        let time_left = time_left(context);
        // A snapshot is replaced only by a try that is known to be the last.
        let is_over = time_left.is_zero() && (step.snapshot.is_none() || attempt.is_last());
        if is_over || !pause_for_next(context, step, pause, time_left).await? {
            break outcome;
        }
        pause = longest_pause.min(pause * 2);
    };
    let tried = format!(
        "{} in {} s",
        text::count(tries, "time"),
        patience.as_secs_f64()
    );
    for finding in findings_of(&mut outcome) {
        finding.evidence.details.push(("tried", tried.clone()));
    }
    outcome
}

/// Whether there is something to try again. A `wait` needs a further notification.
async fn pause_for_next(
    context: &mut Context<'_>,
    step: &Step,
    pause: Duration,
    time_left: Duration,
) -> Result<bool, Stopped> {
    if !context.link.is_open() {
        return Ok(false);
    }
    let session = context.link.session().await?;
    if let Action::Wait(method) = &step.action {
        let method = context.variables.expand_text(method)?;
        return Ok(session.await_notification(&method, time_left).await?);
    }
    session.idle(pause.min(time_left)).await?;
    Ok(true)
}

async fn try_once(context: &mut Context<'_>, step: &Step, attempt: Attempt) -> Judged {
    match &step.action {
        Action::Restart => {
            context.link.restart().await?;
            Ok(Default::default())
        }
        Action::Wait(method) => {
            let method = context.variables.expand_text(method)?;
            let reply = wait_for(context, step, &method, attempt).await?;
            reply::judge(
                context,
                step,
                reply,
                &format!("`{method}`"),
                attempt.update(step),
            )
        }
        Action::Parallel(steps) => send_together(context, step, steps, attempt).await,
        action => match (action, context.scene.clone()) {
            (Action::Received(name), Some(scene)) => {
                scenario::received(context, &scene, step, name).await
            }
            (Action::Upstream(change), Some(scene)) => scenario::change(context, &scene, change),
            (_, Some(scene)) => Box::pin(scenario::send(context, &scene, step, attempt)).await,
            (_, None) => send_alone(context, step, attempt).await,
        },
    }
}

/// Expectations and captures see the notification's `params` as the result.
async fn wait_for(
    context: &mut Context<'_>,
    step: &Step,
    method: &str,
    attempt: Attempt,
) -> Result<Reply, Stopped> {
    let limit = step.until.or(step.within).or(step.timeout);
    let limit = limit.unwrap_or(context.settings.timeout);
    let session = context.link.session().await?;
    let patience = attempt.time_left.unwrap_or(limit);
    let Some(notification) = session.notification(method, patience).await? else {
        let seconds = limit.as_secs_f64();
        let missing = format!("no `{method}` came within {seconds} s");
        return Err(match session.outage() {
            Some(outage) => Failure::new(outage.cause, format!("{missing}, but {outage}")).into(),
            None => {
                let mut finding = Finding::error(missing);
                let is_of_change =
                    method.ends_with("/list_changed") || method.ends_with("/updated");
                if let Some(filter) = session.acknowledged_filter().filter(|_| is_of_change) {
                    finding = finding.detail("the server agreed to send", text::brief(filter));
                }
                if let Some(refusal) = session.refusal_to_listen().filter(|_| is_of_change) {
                    finding = finding.detail("`subscriptions/listen` got", refusal);
                }
                finding.into()
            }
        });
    };
    Ok(Reply::of(Rc::new(
        json!({"result": &notification["params"]}),
    )))
}
