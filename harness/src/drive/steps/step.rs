//! Running one step: sending or waiting, and trying again while `until` allows.

use super::reply::{self, Judged, complaint, locate};
use super::request::{as_answerable, request_of};
use super::snapshot::Update;
use super::stopped::{Stopped, Why};
use crate::base::json::json;
use crate::base::text;
use crate::case::{Action, Step, Wanted};
use crate::drive::context::Context;
use crate::judge::shape;
use crate::model::finding::Finding;
use crate::model::transport::Transport;
use crate::talk::session::{LateReply, Reply, Request};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The pause between the tries of `until` starts at the first, and doubles up to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(500)];

/// What a step is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Test,
    /// It is sent even after Ctrl-C.
    CleanUp,
}

/// One try at a step.
#[derive(Clone, Copy)]
struct Attempt {
    purpose: Purpose,
    /// What is left of `until`. None for a step that is tried once.
    time_left: Option<Duration>,
}

impl Attempt {
    fn is_last(self) -> bool {
        self.time_left.is_none_or(|left| left.is_zero())
    }

    /// Where the snapshot alone decides whether to try again, only the last reply may replace it.
    fn update(self, step: &Step) -> Update {
        if self.is_last() || !step.expectations.is_empty() {
            Update::Allowed
        } else {
            Update::Withheld
        }
    }
}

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
    for finding in findings_of(&mut outcome) {
        locate(context, step, finding);
    }
    outcome
}

fn findings_of(outcome: &mut Judged) -> &mut Vec<Finding> {
    match outcome {
        Ok((_, warnings)) => warnings,
        Err(stopped) => &mut stopped.findings,
    }
}

/// Only the last try is reported.
async fn repeat(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
    patience: Duration,
) -> Judged {
    let started = Instant::now();
    let [mut pause, longest_pause] = PAUSES;
    let mut tries = 0;
    let mut outcome = loop {
        let attempt = Attempt {
            purpose,
            time_left: Some(patience.saturating_sub(started.elapsed())),
        };
        let mut outcome = try_once(context, step, attempt).await;
        tries += 1;
        let findings = findings_of(&mut outcome);
        // A crash, or a fault of the case, does not go away.
        if findings.iter().all(Finding::is_doubt) || findings.iter().any(Finding::is_cut_short) {
            return outcome;
        }
        let time_left = patience.saturating_sub(started.elapsed());
        if attempt.is_last() || !pause_for_next(context, step, pause, time_left).await? {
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
        _ => send_alone(context, step, attempt).await,
    }
}

async fn send_alone(context: &mut Context<'_>, step: &Step, attempt: Attempt) -> Judged {
    let request = prepare(context, step, attempt.purpose).await?;
    let subject = request.name();
    let reply = context.link.request(request).await?;
    if reply.was_cancelled {
        context.link.check_alive().await?;
    }
    reply::judge(context, step, reply, &subject, attempt.update(step))
}

/// Every reply is judged, also after one has failed, so that clean-up has all the captures.
async fn send_together(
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
        request.timeout = request.timeout.or(group.timeout);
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

/// The request of a step that sends one, if it can be sent to this server.
async fn prepare(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
) -> Result<Request, Stopped> {
    let mut request = request_of(step, &context.variables)?;
    request.cleanup = purpose == Purpose::CleanUp;
    request.ascii = context.ascii;
    if let (Action::Call { .. }, Some(tool)) = (&step.action, request.tool()) {
        require_listed(context, tool).await?;
    }
    if context.link.transport() == Some(Transport::Stdio)
        && let Some(key) = key_for_http(step)
    {
        return Err(Stopped::from(format!(
            "`{key}` needs an HTTP server; add `requires: {{ transport: [http, sse] }}` to skip \
             the case"
        )));
    }
    if step.wanted == Wanted::Silence {
        request.on_late_reply = Some(watch_for_reply(context, step, &request));
        request = as_answerable(request);
    }
    Ok(request)
}

fn key_for_http(step: &Step) -> Option<&'static str> {
    if !step.statuses.is_empty() {
        Some("status")
    } else if !step.expected_headers.is_empty() {
        Some("expect_headers")
    } else {
        None
    }
}

/// A reply that must not come fails the case whenever it comes, until the connection closes.
fn watch_for_reply(context: &Context<'_>, step: &Step, request: &Request) -> LateReply {
    let mut finding = Finding::error(request.name());
    locate(context, step, &mut finding);
    let late = Rc::clone(&context.late);
    LateReply(Rc::new(move |reply| {
        let mut finding = finding.clone();
        finding.message = complaint(&finding.message, "get no reply", reply);
        late.borrow_mut().push(finding);
    }))
}

/// A misspelt name would otherwise pass every step that expects a failure.
async fn require_listed(context: &mut Context<'_>, tool: &str) -> Result<(), Stopped> {
    let known = context.link.known_listing().await;
    if !known.is_ok_and(|listing| listing.find(tool).is_none()) {
        return Ok(());
    }
    let current = context.link.listing().await?;
    if current.find(tool).is_some() {
        return Ok(());
    }
    let mut finding = Finding::error(shape::no_tool_matches(tool, &current)).kind("missing-tool");
    if !context.file.is_builtin() {
        finding = finding.fix(
            "add `requires: { tools: [NAME] }` to skip the case, or use `request: tools/call` to \
             call an unlisted name",
        );
    }
    Err(finding.into())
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
        return Err(Finding::error(format!("no `{method}` came within {seconds} s")).into());
    };
    Ok(Reply::of(Rc::new(
        json!({"result": &notification["params"]}),
    )))
}
