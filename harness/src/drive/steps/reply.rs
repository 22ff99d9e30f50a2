//! Judging the reply to a step.

use super::capture::capture;
use super::snapshot::{self, Update};
use super::stopped::{Stopped, Why};
use crate::base::json::{self, Json};
use crate::case::template::Lookup;
use crate::case::{Action, Expectation, Step, Wanted};
use crate::drive::context::Context;
use crate::judge::expect;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, DENIED_STATUSES, Failure, Reply, throttling};
use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

/// The reply and any warnings, if nothing fails.
pub(super) type Judged = Result<(Reply, Vec<Finding>), Stopped>;

pub(super) fn findings_of(outcome: &mut Judged) -> &mut Vec<Finding> {
    match outcome {
        Ok((_, warnings)) => warnings,
        Err(stopped) => &mut stopped.findings,
    }
}

/// Gives a finding the step's tool and line, unless it has those of a step inside this one.
pub(super) fn locate(context: &Context<'_>, step: &Step, finding: &mut Finding) {
    if let Action::Call { tool, .. } = &step.action {
        finding.location.tool = context.variables.expand_text(tool).ok();
    }
    if !context.file.is_builtin() && finding.location.place.is_none() {
        finding.location.place = Some(context.file.document.place(&step.at).to_string());
    }
}

pub(super) fn complaint(subject: &str, wanted: &str, reply: &Reply) -> String {
    format!("{subject} should {wanted}, but got {}", reply.describe())
}

/// Also makes the step's captures. `subject` names the request.
pub(super) fn judge(
    context: &mut Context<'_>,
    step: &Step,
    reply: Reply,
    subject: &str,
    update: Update,
) -> Judged {
    if step.cancel_after.is_some() {
        return Ok((reply, Vec::new()));
    }
    context.held_up += reply.held_up;
    let value = value_of(step, &reply);
    // A secret is hidden before anything is said of the reply that holds it.
    for secret in step.captures.iter().filter(|wanted| wanted.secret) {
        capture(&mut context.variables, secret, &value, subject);
    }
    if throttling::is_beyond_doubt(&reply) && !asks_for_it(context, step, &reply, &value) {
        return Err(rate_limit(subject, &reply).into());
    }
    check_kind(step, &reply, subject)?;
    let variables = &mut context.variables;
    let mut findings = Vec::new();
    // Captures come before expectations, so that clean-up can remove what a failing step made.
    for wanted in &step.captures {
        findings.extend(capture(variables, wanted, &value, subject));
    }
    let lookup: Lookup<'_> = &|name| context.variables.get(name);
    for expectation in &step.expectations {
        findings.extend(expect::judge(expectation, &value, subject, lookup));
    }
    for expectation in &step.expected_headers {
        findings.extend(expect::judge_headers(
            expectation,
            &headers_of(&reply),
            subject,
            lookup,
        ));
    }
    findings.extend(unasked(step, &reply, subject));
    if !context.file.is_builtin() && context.scene.is_none() {
        findings.extend(breakdown(step, &reply, subject));
    }
    findings.extend(too_slow(step, reply.took, subject));
    if let Some(wanted) = &step.snapshot {
        let update = if has_error(&findings) {
            Update::Withheld
        } else {
            update
        };
        findings.extend(snapshot::check(context, wanted, &value, subject, update));
    }
    if has_error(&findings) {
        return Err(Stopped {
            findings,
            why: Why::Other,
        });
    }
    Ok((reply, findings))
}

fn has_error(findings: &[Finding]) -> bool {
    findings
        .iter()
        .any(|finding| finding.level() == Level::Error)
}

/// What expectations and captures see. At a `path` that is the body, as JSON or else as text.
fn value_of<'a>(step: &Step, reply: &'a Reply) -> Cow<'a, Json> {
    if let (Action::Http { path: Some(_), .. }, Some(head)) = (&step.action, &reply.http) {
        let body = &head.other_body;
        return Cow::Owned(json::parse(body).unwrap_or_else(|_| body.into()));
    }
    Cow::Borrowed(reply.error().or(reply.result()).unwrap_or(&reply.message))
}

/// A header that came several times has its values joined by commas, as HTTP allows.
fn headers_of(reply: &Reply) -> Json {
    let mut headers = Json::object();
    for (name, value) in reply.http.iter().flat_map(|head| &head.headers) {
        let joined = match headers[name.as_str()].as_str() {
            Some(earlier) => format!("{earlier}, {value}"),
            None => value.clone(),
        };
        headers.set(name, joined);
    }
    headers
}

fn unasked(step: &Step, reply: &Reply, subject: &str) -> Vec<Finding> {
    let answered = step.answers.iter().map(|(method, _)| method);
    answered
        .filter(|method| !reply.asked.iter().any(|asked| asked == *method))
        .map(|method| format!("{subject} never asked for `{method}`, which the step answers"))
        .map(Finding::error)
        .collect()
}

/// The time is a detail, so that the message is the same in every run.
pub(super) fn too_slow(step: &Step, took: Duration, subject: &str) -> Option<Finding> {
    let limit = step.within.filter(|limit| took > *limit)?.as_secs_f64();
    let finding = Finding::error(format!("{subject} took longer than {limit} s"))
        .kind("too-slow")
        .detail("took", format!("{:.3} s", took.as_secs_f64()));
    Some(finding)
}

/// Whether it is a success, a failure or a status, as the step wants.
fn check_kind(step: &Step, reply: &Reply, subject: &str) -> Result<(), Stopped> {
    let Some(wanted) = unmet_wish(step, reply) else {
        return Ok(());
    };
    let message = complaint(subject, &wanted, reply);
    // With credentials that are refused, the server has not said what the step asks about.
    if reply
        .status()
        .is_some_and(|status| DENIED_STATUSES.contains(&status))
    {
        return Err(Failure::new(Cause::Denied, message).into());
    }
    Err(Stopped {
        findings: vec![Finding::error(message)],
        why: Why::WrongReply,
    })
}

/// Whether the step names something that this rate limit has. What it only lacks shows nothing.
fn asks_for_it(context: &Context<'_>, step: &Step, reply: &Reply, value: &Json) -> bool {
    let lookup: Lookup<'_> = &|name| context.variables.get(name);
    let is_stored = |wanted| {
        !has_error(&snapshot::check(
            context,
            wanted,
            value,
            "",
            Update::Withheld,
        ))
    };
    let is_found = |expectation: &Expectation| {
        let mut assertions = expectation.condition.assertions.iter();
        assertions.any(|assertion| !assertion.is_of_absence())
            && expect::judge(expectation, value, "", lookup).is_empty()
    };
    step.statuses.iter().any(|status| *status >= 400)
        || match &step.wanted {
            Wanted::Success => false,
            Wanted::Failure | Wanted::Anything => {
                step.snapshot.iter().any(is_stored) || step.expectations.iter().any(is_found)
            }
            Wanted::Error(codes) => reply.code().is_some_and(|code| codes.contains(&code)),
            Wanted::Silence => true,
        }
}

fn rate_limit(subject: &str, reply: &Reply) -> Failure {
    let message = format!(
        "{subject} got {}, so its answer is not known; raise the server's rate limit, or, to test \
         that limit, name it with `error`, or with `fails` and `expect`",
        reply.describe()
    );
    Failure::new(Cause::Busy, message)
}

/// A server that broke down on a message has given no reply to it either.
fn breakdown(step: &Step, reply: &Reply, subject: &str) -> Option<Finding> {
    let wants_no_reply =
        step.wanted == Wanted::Silence || matches!(step.action, Action::Notify { .. });
    let finding = || {
        Finding::warning(format!("{subject} got {}", reply.describe()))
            .fix("look at the server's log, or give the step a `status` if that one is right")
    };
    (wants_no_reply && step.statuses.is_empty() && reply.is_breakdown()).then(finding)
}

/// What the step wanted, to follow "should", if the reply is something else.
fn unmet_wish(step: &Step, reply: &Reply) -> Option<String> {
    if !step.statuses.is_empty() {
        let wanted = either(&step.statuses);
        match reply.status() {
            Some(status) if step.statuses.contains(&status) => {}
            Some(status) => return Some(format!("get HTTP {wanted} (not {status})")),
            None => return Some(format!("get HTTP {wanted}")),
        }
    }
    let is_refused_by_status =
        reply.message.is_null() && reply.status().is_some_and(|status| status >= 400);
    let has_succeeded = match &step.action {
        Action::Http { .. } => reply.http.as_ref().is_some_and(|head| head.is_success()),
        _ => reply.success().is_some(),
    };
    let has_come = !reply.message.is_null() || reply.http.is_some();
    match &step.wanted {
        Wanted::Success if !has_succeeded => Some("succeed".to_owned()),
        Wanted::Failure if !reply.is_failure() && !is_refused_by_status => Some("fail".to_owned()),
        Wanted::Error(codes) if !reply.code().is_some_and(|code| codes.contains(&code)) => {
            Some(format!("get error {}", either(codes)))
        }
        Wanted::Silence if !reply.message.is_null() => Some("get no reply".to_owned()),
        Wanted::Anything if (step.within.is_some() || step.snapshot.is_some()) && !has_come => {
            Some("get a reply".to_owned())
        }
        _ => None,
    }
}

/// "400 or 404".
fn either(codes: &[impl Display]) -> String {
    let codes: Vec<String> = codes.iter().map(ToString::to_string).collect();
    codes.join(" or ")
}
