//! Sending the request of one step.

use super::attempt::{Attempt, Purpose};
use super::reply::{self, Judged, complaint, locate};
use super::request::{as_answerable, request_of};
use super::stopped::Stopped;
use crate::case::{Action, Step, Wanted};
use crate::drive::context::Context;
use crate::drive::scene::Scene;
use crate::judge::shape;
use crate::model::catalog::name_of;
use crate::model::finding::{Finding, Severity};
use crate::model::transport::Transport;
use crate::talk::session::{LateReply, Request};
use std::rc::Rc;
use std::time::Duration;

pub(super) async fn send_alone(context: &mut Context<'_>, step: &Step, attempt: Attempt) -> Judged {
    let request = prepare(context, step, attempt.purpose).await?;
    let subject = request.name();
    let reply = context.link.request(request).await?;
    if reply.was_cancelled {
        context.link.check_alive().await?;
    }
    reply::judge(context, step, reply, &subject, attempt.update(step))
}

/// The request of a step that sends one, if it can be sent to this server.
pub(super) async fn prepare(
    context: &mut Context<'_>,
    step: &Step,
    purpose: Purpose,
) -> Result<Request, Stopped> {
    let mut request = request_of(step, &context.variables)?;
    request.cleanup = purpose == Purpose::CleanUp;
    request.ascii = context.ascii;
    request.timeout = timeout_of(step, context);
    if let (Action::Call { .. }, Some(tool)) = (&step.action, request.tool()) {
        match &context.scene {
            Some(scene) => require_of_upstream(scene, tool)?,
            None => {
                let may_pass_if_missing =
                    step.wanted != Wanted::Success && purpose == Purpose::Test;
                require_listed(context, tool, may_pass_if_missing).await?;
            }
        }
    }
    if let Some(scene) = &context.scene {
        scene.adapt(&mut request, context.link, context.settings);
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

/// Whether [`prepare`] has nothing to ask the server.
pub(super) fn is_ready(context: &Context<'_>, step: &Step) -> bool {
    let Action::Call { tool, .. } = &step.action else {
        return true;
    };
    if context.link.has_stale_tools() {
        return false;
    }
    match (
        context.variables.expand_text(tool),
        context.link.last_listing(),
    ) {
        (Ok(tool), Some(listing)) => listing.find(&tool).is_some(),
        _ => false,
    }
}

/// A reply is awaited for as long as `within` allows, even past `--timeout`.
pub(super) fn timeout_of(step: &Step, context: &Context<'_>) -> Option<Duration> {
    let longer = step
        .within
        .filter(|within| *within > context.settings.timeout);
    step.timeout.or(longer)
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
        if reply.message.is_null() {
            finding.message += " may yet have got a reply, when a later case lost the server";
            finding = finding
                .severity(Severity::Unjudged)
                .fix("give this case `fresh: true`");
        } else {
            finding.message = complaint(&finding.message, "get no reply", reply);
        }
        late.borrow_mut().push(finding);
    }))
}

/// A misspelt name would otherwise pass every step that expects a failure.
async fn require_listed(
    context: &mut Context<'_>,
    tool: &str,
    may_pass_if_missing: bool,
) -> Result<(), Stopped> {
    context.link.refresh_tools().await?;
    match context.link.known_listing().await {
        Ok(listing) if listing.find(tool).is_none() => {}
        Err(failure) if may_pass_if_missing => {
            let problem = format!(
                "it is not known whether the server has `{tool}`: {}",
                failure.message
            );
            return Err(Finding::unjudged(problem).into());
        }
        _ => return Ok(()),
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

/// As [`require_listed`]. A tool that the upstream has withdrawn may still be called.
fn require_of_upstream(scene: &Scene, name: &str) -> Result<(), Stopped> {
    let is_listed = scene
        .upstream
        .tools()
        .iter()
        .any(|tool| name_of(tool) == name);
    if is_listed || scene.names_given("tools").contains(name) {
        return Ok(());
    }
    let finding = Finding::unjudged(format!("the upstream has no tool `{name}`"))
        .kind("missing-tool")
        .fix("add it to the upstream's `tools`, or use `request: tools/call` for an unlisted name");
    Err(finding.into())
}
