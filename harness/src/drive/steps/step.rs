//! Running one step, and judging its reply.

use super::capture::capture;
use super::request::{StepMove, as_answerable, move_of};
use super::stopped::{Stopped, Why};
use crate::base::json::json;
use crate::case::{Action, Step, Wanted};
use crate::drive::context::Context;
use crate::judge::{expect, shape};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, DENIED_STATUSES, Failure, LateReply, Reply, Request};
use std::fmt::Display;
use std::rc::Rc;

/// What a step is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Test,
    /// It is sent even after Ctrl-C.
    CleanUp,
}

/// The reply and any warnings. Each finding gets the step's tool and line.
pub(super) async fn run(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
) -> Result<(Reply, Vec<Finding>), Stopped> {
    let mut outcome = attempt(context, step, purpose).await;
    let findings = match &mut outcome {
        Ok((_, warnings)) => warnings,
        Err(stopped) => &mut stopped.findings,
    };
    for finding in findings {
        locate(context, step, finding);
    }
    outcome
}

fn locate(context: &Context<'_>, step: &Step, finding: &mut Finding) {
    if let Action::Call { tool, .. } = &step.action {
        finding.location.tool = context.variables.expand_text(tool).ok();
    }
    if !context.file.is_builtin() {
        finding.location.place = Some(context.file.document.place(&step.at).to_string());
    }
}

async fn attempt(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
) -> Result<(Reply, Vec<Finding>), Stopped> {
    let subject;
    let reply = match move_of(step, &context.variables)? {
        StepMove::Send(mut request) => {
            subject = request.name();
            request.cleanup = purpose == Purpose::CleanUp;
            request.ascii = context.ascii;
            send(context, step, *request).await?
        }
        StepMove::Await(method) => {
            subject = format!("`{method}`");
            wait_for(context, step, &method).await?
        }
    };
    let warnings = judge(context, step, &reply, &subject)?;
    Ok((reply, warnings))
}

async fn send(
    context: &mut Context<'_>,
    step: &Step,
    mut request: Request,
) -> Result<Reply, Stopped> {
    if let (Action::Call { .. }, Some(tool)) = (&step.action, request.tool()) {
        require_listed(context, tool).await?;
    }
    if !step.statuses.is_empty() && context.link.transport() == Some(Transport::Stdio) {
        let problem = "`status` needs an HTTP server; add `requires: { transport: [http, sse] }` \
                       to skip the case";
        return Err(Finding::unjudged(problem).into());
    }
    if step.wanted == Wanted::Silence {
        request.on_late_reply = Some(watch_for_reply(context, step, &request));
        request = as_answerable(request);
    }
    Ok(context.link.request(request).await?)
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

fn complaint(subject: &str, wanted: &str, reply: &Reply) -> String {
    format!("{subject} should {wanted}, but got {}", reply.describe())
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
async fn wait_for(context: &mut Context<'_>, step: &Step, method: &str) -> Result<Reply, Stopped> {
    let patience = step.timeout.unwrap_or(context.settings.timeout);
    let session = context.link.session().await?;
    let Some(notification) = session.notification(method, patience).await? else {
        let seconds = patience.as_secs_f64();
        return Err(Finding::error(format!("no `{method}` came within {seconds} s")).into());
    };
    Ok(Reply::of(Rc::new(
        json!({"result": &notification["params"]}),
    )))
}

/// Makes the step's captures, and returns its warnings if nothing fails.
fn judge(
    context: &mut Context<'_>,
    step: &Step,
    reply: &Reply,
    subject: &str,
) -> Result<Vec<Finding>, Stopped> {
    let variables = &mut context.variables;
    let value = reply.error().or(reply.result()).unwrap_or(&reply.message);
    // A secret is hidden before anything is said of the reply that holds it.
    for secret in step.captures.iter().filter(|wanted| wanted.secret) {
        capture(variables, secret, value, subject);
    }
    if let Some(wanted) = unmet_wish(step, reply) {
        let message = complaint(subject, &wanted, reply);
        // With credentials that are refused, the server has not said what the step asks about.
        if reply
            .status()
            .is_some_and(|status| DENIED_STATUSES.contains(&status))
        {
            return Err(Failure::new(Cause::Denied, message).into());
        }
        return Err(Stopped {
            findings: vec![Finding::error(message)],
            why: Why::WrongReply,
        });
    }
    let mut findings = Vec::new();
    // Captures come before expectations, so that clean-up can remove what a failing step made.
    for wanted in &step.captures {
        findings.extend(capture(variables, wanted, value, subject));
    }
    for expectation in &step.expectations {
        findings.extend(expect::judge(expectation, value, subject, &|name| {
            variables.get(name)
        }));
    }
    for (method, _) in &step.answers {
        if !reply.asked.iter().any(|asked| asked == method) {
            let message = format!("{subject} never asked for `{method}`, which the step answers");
            findings.push(Finding::error(message));
        }
    }
    if findings
        .iter()
        .any(|finding| finding.level() == Level::Error)
    {
        return Err(Stopped {
            findings,
            why: Why::Other,
        });
    }
    Ok(findings)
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
    match &step.wanted {
        Wanted::Success if reply.success().is_none() => Some("succeed".to_owned()),
        Wanted::Failure if !reply.is_failure() && !is_refused_by_status => Some("fail".to_owned()),
        Wanted::Error(codes) if !reply.code().is_some_and(|code| codes.contains(&code)) => {
            Some(format!("get error {}", either(codes)))
        }
        Wanted::Silence if !reply.message.is_null() => Some("get no reply".to_owned()),
        _ => None,
    }
}

/// "400 or 404".
fn either(codes: &[impl Display]) -> String {
    let codes: Vec<String> = codes.iter().map(ToString::to_string).collect();
    codes.join(" or ")
}
