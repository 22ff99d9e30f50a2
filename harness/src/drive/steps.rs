//! Running steps.

use super::Context;
use crate::base::json::{Json, json};
use crate::case::{Action, Capture, Step, Wanted, template};
use crate::judge::{expect, shape};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Failure, Reply, Request, Ticket};
use std::rc::Rc;

/// The notifications that 2026-07-28 sends only to a subscriber, with the key that asks for each.
const SUBSCRIBED: [(&str, &str); 3] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    (
        "notifications/resources/list_changed",
        "resourcesListChanged",
    ),
];

/// The step at which a list of steps ended early.
pub(crate) struct Stopped {
    pub findings: Vec<Finding>,
    pub why: Why,
}

pub(crate) enum Why {
    NoReply(Failure),
    /// The reply was not of the kind that the step wants, such as an error for a call.
    WrongReply,
    /// An expectation, a capture, a variable or a missing tool.
    Other,
}

impl From<Finding> for Stopped {
    fn from(finding: Finding) -> Self {
        Self {
            findings: vec![finding],
            why: Why::Other,
        }
    }
}

impl From<String> for Stopped {
    fn from(problem: String) -> Self {
        Finding::unjudged(problem).into()
    }
}

impl From<Failure> for Stopped {
    fn from(failure: Failure) -> Self {
        Self {
            findings: vec![failure.finding()],
            why: Why::NoReply(failure),
        }
    }
}

impl Context<'_> {
    /// The last reply and any warnings. The first step that fails ends the list.
    pub async fn steps(&mut self, steps: &[Step]) -> Result<(Reply, Vec<Finding>), Stopped> {
        let subscription = self.prepare_waits(steps).await?;
        let mut outcome = Ok((Reply::default(), Vec::new()));
        for step in steps {
            let Ok((last, warnings)) = &mut outcome else {
                break;
            };
            match self.step(step, false).await {
                Ok((reply, found)) => {
                    *last = reply;
                    warnings.extend(found);
                }
                Err(mut stopped) => {
                    stopped.findings.append(warnings);
                    outcome = Err(stopped);
                }
            }
        }
        if let Some((ticket, generation)) = subscription
            && self.link.is_open()
            && generation == self.link.generation
        {
            self.link.session().await?.cancel(ticket).await?;
        }
        outcome
    }

    /// Every step is tried, since each may remove something else.
    pub async fn clean_up(&mut self, steps: &[Step]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for step in steps {
            if let Err(stopped) = self.step(step, true).await {
                let labelled = |finding: Finding| Finding {
                    message: format!("clean-up failed: {}", finding.message),
                    ..finding
                };
                findings.extend(stopped.findings.into_iter().map(labelled));
            }
        }
        findings
    }

    /// Forgets earlier notifications, which must not satisfy a `wait`, and subscribes where the revision needs it.
    async fn prepare_waits(&mut self, steps: &[Step]) -> Result<Option<(Ticket, usize)>, Failure> {
        let awaited: Vec<&str> = steps
            .iter()
            .filter_map(|step| {
                if let Action::Wait(method) = &step.action {
                    Some(method.as_str())
                } else {
                    None
                }
            })
            .collect();
        if awaited.is_empty() {
            return Ok(None);
        }
        let mut filter = Json::object();
        SUBSCRIBED
            .iter()
            .filter(|(method, _)| awaited.contains(method))
            .for_each(|(_, key)| filter.set(*key, true));
        let session = self.link.session().await?;
        session.settle().await?;
        session.notifications.clear();
        if !session.revision.is_modern() || filter == Json::object() {
            return Ok(None);
        }
        Ok(Some((session.listen(filter).await?, self.link.generation)))
    }

    async fn step(&mut self, step: &Step, cleanup: bool) -> Result<(Reply, Vec<Finding>), Stopped> {
        let mut outcome = self.attempt(step, cleanup).await;
        let findings = match &mut outcome {
            Ok((_, warnings)) => warnings,
            Err(stopped) => &mut stopped.findings,
        };
        for finding in findings {
            if let Action::Call { tool, .. } = &step.action {
                finding.location.tool = self.variables.expand_text(tool).ok();
            }
            if !self.file.is_builtin() {
                finding.location.place = Some(self.file.document.place(&step.at).to_string());
            }
        }
        outcome
    }

    async fn attempt(
        &mut self,
        step: &Step,
        cleanup: bool,
    ) -> Result<(Reply, Vec<Finding>), Stopped> {
        let (subject, reply) = match self.request_of(step)? {
            Ok(request) => {
                let subject = request.name();
                (
                    subject,
                    self.send(step, Request { cleanup, ..request }).await?,
                )
            }
            Err(method) => (format!("`{method}`"), self.wait_for(&method, step).await?),
        };
        let value = reply.error().or(reply.result()).unwrap_or(&reply.message);
        // A secret is hidden before anything is said of the reply that holds it.
        step.captures
            .iter()
            .filter(|capture| capture.secret)
            .for_each(|capture| drop(self.capture(capture, value, &subject)));
        if let Some(wanted) = self.unwanted(step, &reply) {
            let finding = Finding::error(format!(
                "{subject} should {wanted}, but got {}",
                reply.describe()
            ));
            return Err(Stopped {
                findings: vec![finding],
                why: Why::WrongReply,
            });
        }
        // Captures come before expectations, so that clean-up can remove what a failing step made.
        let mut findings: Vec<_> = step
            .captures
            .iter()
            .filter_map(|capture| self.capture(capture, value, &subject))
            .collect();
        for expectation in &step.expectations {
            findings.extend(expect::judge(expectation, value, &subject, &|name| {
                self.variables.get(name)
            }));
        }
        if let Some(session) = self.link.latest() {
            let unasked = step
                .answers
                .iter()
                .filter(|(method, _)| !session.asked().iter().any(|asked| asked == method));
            findings.extend(unasked.map(|(method, _)| {
                Finding::error(format!(
                    "{subject} never asked for `{method}`, which the step answers"
                ))
            }));
        }
        match findings
            .iter()
            .any(|finding| finding.level() == Level::Error)
        {
            true => Err(Stopped {
                findings,
                why: Why::Other,
            }),
            false => Ok((reply, findings)),
        }
    }

    /// The request to send, or else the method to wait for.
    fn request_of(&self, step: &Step) -> Result<Result<Request, String>, String> {
        let (text, value) = (
            |text| self.variables.expand_text(text),
            |value| self.variables.expand(value),
        );
        let mut request = match &step.action {
            Action::Call { tool, arguments } => Request::call(&text(tool)?, value(arguments)?),
            Action::Request { method, params } => {
                Request::new(text(method)?, params.as_ref().map(value).transpose()?)
            }
            Action::Notify { method, params } => {
                Request::notification(text(method)?, params.as_ref().map(value).transpose()?)
            }
            Action::Raw(raw) => Request::raw(text(raw)?),
            Action::Bytes(bytes) => Request::raw(bytes.clone()),
            Action::Http(method) => Request::http(method.clone()),
            Action::Wait(method) => return text(method).map(Err),
        };
        for (name, header) in &step.headers {
            request
                .headers
                .push((name.clone(), header.as_deref().map(text).transpose()?));
        }
        for (method, results) in &step.answers {
            request
                .answers
                .push((method, value(results)?.items().to_vec()));
        }
        request.probe |= step.wanted == Wanted::Silence
            || (!step.statuses.is_empty() && step.wanted != Wanted::Success);
        Ok(Ok(Request {
            timeout: step.timeout,
            bare: step.bare,
            ascii: self.ascii,
            ..request
        }))
    }

    async fn send(&mut self, step: &Step, request: Request) -> Result<Reply, Stopped> {
        if let (Action::Call { .. }, Some(tool)) = (&step.action, request.tool()) {
            self.require_listed(tool).await?;
        }
        if !step.statuses.is_empty() && self.link.transport() == Some(Transport::Stdio) {
            return Err("`status` needs an HTTP server; add `requires: { transport: [http, sse] }` to skip the case"
                .to_owned()
                .into());
        }
        if matches!(step.action, Action::Notify { .. }) && step.wanted == Wanted::Silence {
            // Only as a probe is a notification given the chance to be answered.
            let crate::talk::session::Content::Notification { method, params } = &request.content
            else {
                return Ok(Reply::default());
            };
            let mut message = json!({"jsonrpc": "2.0", "method": method});
            params
                .iter()
                .for_each(|params| message.set("params", params));
            return Ok(self
                .link
                .request(Request {
                    content: Request::raw(message.compact()).content,
                    ..request
                })
                .await?);
        }
        Ok(self.link.request(request).await?)
    }

    /// A misspelt name would otherwise pass every step that expects a failure.
    async fn require_listed(&mut self, tool: &str) -> Result<(), Stopped> {
        if self
            .link
            .known_listing()
            .await
            .is_ok_and(|listing| listing.find(tool).is_none())
        {
            let listing = self.link.listing().await?;
            if listing.find(tool).is_none() {
                let fix = "add `requires: { tools: [NAME] }` to skip the case, or use `request: tools/call` to call an unlisted name";
                let finding =
                    Finding::error(shape::no_tool_matches(tool, &listing)).kind("missing-tool");
                return Err(if self.file.is_builtin() {
                    finding
                } else {
                    finding.fix(fix)
                }
                .into());
            }
        }
        Ok(())
    }

    /// Expectations and captures see the notification's `params` as the result.
    async fn wait_for(&mut self, method: &str, step: &Step) -> Result<Reply, Stopped> {
        let came = self
            .link
            .session()
            .await?
            .notification(step.timeout, |kept| kept["method"].as_str() == Some(method))
            .await?;
        let seconds = step.timeout.unwrap_or(self.settings.timeout).as_secs_f64();
        let notification =
            came.ok_or_else(|| Finding::error(format!("no `{method}` came within {seconds} s")))?;
        Ok(Reply {
            message: Rc::new(json!({"result": &notification["params"]})),
            ..Reply::default()
        })
    }

    /// What the step wanted, to follow "should", if the reply is something else.
    fn unwanted(&self, step: &Step, reply: &Reply) -> Option<String> {
        let either = |codes: Vec<String>| codes.join(" or ");
        if !step.statuses.is_empty()
            && !reply
                .status()
                .is_some_and(|status| step.statuses.contains(&status))
        {
            let got = reply
                .status()
                .map(|status| format!(" (not {status})"))
                .unwrap_or_default();
            return Some(format!(
                "get HTTP {}{got}",
                either(step.statuses.iter().map(u16::to_string).collect())
            ));
        }
        let refused_by_status =
            reply.message.is_null() && reply.status().is_some_and(|status| status >= 400);
        match &step.wanted {
            Wanted::Success if reply.success().is_none() => Some("succeed".to_owned()),
            Wanted::Failure if !reply.is_failure() && !refused_by_status => Some("fail".to_owned()),
            Wanted::Error(codes) if !reply.code().is_some_and(|code| codes.contains(&code)) => {
                Some(format!(
                    "get error {}",
                    either(codes.iter().map(i64::to_string).collect())
                ))
            }
            Wanted::Silence if !reply.message.is_null() => Some("get no reply".to_owned()),
            _ => None,
        }
    }

    fn capture(&mut self, capture: &Capture, value: &Json, subject: &str) -> Option<Finding> {
        let Capture {
            name,
            matches,
            secret,
            ..
        } = capture;
        let at = self
            .variables
            .expand_text(&capture.at)
            .unwrap_or_else(|_| capture.at.clone());
        let cannot = |problem: String| {
            Some(
                Finding::error(format!(
                    "{subject}: `{name}` cannot be captured: `{at}` {problem}"
                ))
                .at(&at),
            )
        };
        let captured = match (value.pointer(&at), matches) {
            (None, _) => return cannot(expect::missing(value, &at)),
            (Some(found), None) => found.clone(),
            (Some(found), Some(pattern)) => {
                let groups = found.as_str().and_then(|text| pattern.captures(text).ok()?);
                match groups.and_then(|groups| groups.get(1).or(groups.get(0))) {
                    Some(group) => group.as_str().into(),
                    None => return cannot(format!("does not match /{}/", pattern.as_str())),
                }
            }
        };
        if *secret {
            let hide = |part: &Json| {
                crate::base::secrets::hide(
                    &template::as_text(part.clone()),
                    &format!("${{var.{name}}}"),
                )
            };
            captured.walk(&mut |_, part| {
                if matches!(part, Json::String(_) | Json::Number(_)) {
                    hide(part);
                }
            });
        }
        self.variables.set(name, captured);
        None
    }
}
