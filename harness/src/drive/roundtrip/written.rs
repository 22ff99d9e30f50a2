//! Running the `roundtrip` body of a case. Any difference fails.

use super::fault::Fault;
use super::reproduce;
use super::trip::{Channel, Form, Reply, Scope, Trips};
use crate::base::json;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::payload;
use crate::case::payload::Payload;
use crate::case::{Action, Case, Roundtrip, template};
use crate::drive::{Context, Why};
use crate::judge::roundtrip::echo::Difference;
use crate::judge::roundtrip::kind::Kind;
use crate::judge::roundtrip::marker::Class;
use crate::model::finding::Severity;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Outcome;

/// The case's steps, between its set-up and clean-up, as something to send payloads through.
struct Steps<'a, 'b> {
    context: &'a mut Context<'b>,
    case: &'a Case,
    body: &'a Roundtrip,
    /// What the steps themselves found, once for each place.
    findings: Vec<Finding>,
    /// No other payload would fare better.
    stuck: bool,
    /// The process that the set-up was last run on.
    generation: usize,
    /// The case's set-up leaves the same behind for every payload and nothing undoes it, so it runs once.
    sets_up_once: bool,
}

pub(crate) async fn run(context: &mut Context<'_>, case: &Case, body: &Roundtrip) -> Outcome {
    let mut payloads = Vec::new();
    for name in &body.payloads.sets {
        match payload::set(name) {
            Ok(set) => payloads.extend(set),
            Err(error) => return Finding::unjudged(error.to_string()).into(),
        }
    }
    payloads.extend(body.payloads.values.iter().cloned().map(Payload::own));
    let setup = &context
        .file
        .document
        .value
        .pointer(&case.at)
        .unwrap_or(&Json::Null)["setup"];
    let sets_up_once = case.cleanup.is_empty() && !template::uses(setup, "unique");
    let generation = context.link.generation;
    if sets_up_once && let Err(findings) = context.set_up(&case.setup).await {
        return findings.into();
    }
    let mut steps = Steps {
        context,
        case,
        body,
        findings: Vec::new(),
        stuck: false,
        generation,
        sets_up_once,
    };
    for class in Class::ALL {
        let of_class: Vec<Payload> = payloads
            .iter()
            .filter(|payload| Class::of(&payload.value) == class)
            .cloned()
            .collect();
        if !of_class.is_empty() {
            steps.send_all(class, &of_class).await;
        }
    }
    steps.findings.into()
}

impl Steps<'_, '_> {
    async fn send_all(&mut self, class: Class, payloads: &[Payload]) {
        // Not seeded, since a store may still hold the markers of an earlier run.
        let scope = Scope::written(&self.body.at);
        let mut trips = Trips::new(&mut *self, class, 1, scope, fastrand::u64(..));
        let first = &payloads[0];
        let mut notes = Vec::new();
        let whole = match trips.discover().await {
            Ok(()) if trips.echoes(0) => {
                trips.run(payloads).await;
                trips.shrink().await;
                notes.extend(
                    payloads
                        .iter()
                        .filter(|_| !trips.has_sites(0))
                        .filter_map(needs_a_place)
                        .take(1),
                );
                None
            }
            Ok(()) if trips.was_seen() => return self.findings.push(no_place(first)),
            Ok(()) => Some(Difference::missing(None)),
            Err(Reply::Refused(words)) => match trips
                .channel
                .send(std::slice::from_ref(&first.value), false)
                .await
            {
                Reply::Result(result)
                    if crate::judge::roundtrip::echo::error_in_disguise(&result).is_none() =>
                {
                    return self
                        .findings
                        .push(no_place(first).detail("answer to a marker", words));
                }
                _ => Some(Difference::said(Kind::Refused, words)),
            },
            Err(Reply::Lost(kind, words)) => Some(Difference::said(kind, words)),
            Err(_) => None,
        };
        let (faults, unsent) = (trips.faults.take_unexplained(), trips.unsent.len());
        let found: Vec<_> = faults
            .iter()
            .map(|fault| self.finding(fault, "the payload"))
            .collect();
        self.findings.extend(found.into_iter().chain(notes));
        if let Some(difference) = whole {
            let fault = Fault {
                lanes: vec![0],
                payload: Payload::own("a plain marker".into()),
                form: Form::Bare,
                shrunk: false,
                difference,
                others: Vec::new(),
            };
            let mut finding = self.finding(&fault, "");
            finding.message = format!("even a plain value {}", fault.difference.kind.what());
            finding.cause = None;
            finding.location.pointer = None;
            finding.evidence.reproduction = None;
            finding
                .evidence
                .details
                .retain(|(label, _)| *label != "sent");
            self.findings.push(finding);
        }
        if unsent > 0
            && self
                .findings
                .iter()
                .all(|finding| finding.level() == Level::Warning)
        {
            self.findings.push(Finding::unjudged(format!(
                "{} could not be sent",
                text::count(unsent, "payload")
            )));
        }
    }

    fn finding(&self, fault: &Fault, subject: &str) -> Finding {
        let file = self.context.file;
        let tool = self
            .body
            .steps
            .iter()
            .rev()
            .find_map(|step| match &step.action {
                Action::Call { tool, .. } => self.context.variables.expand_text(tool).ok(),
                _ => None,
            });
        let subject = tool.as_ref().map_or_else(
            || subject.to_owned(),
            |tool| format!("{subject} read from {tool}"),
        );
        let subject = if fault.difference.kind > Kind::Missing {
            "a value"
        } else {
            &subject
        };
        let mut finding = fault.finding(Level::Error, subject);
        finding.location.tool = tool;
        if !self.case.about.builtin {
            finding = finding.place(file.document.place(&self.case.at).to_string());
        }
        finding.reproduction(reproduce::written(
            &file.document.value,
            &self.case.at,
            &fault.payload,
        ))
    }

    async fn once(&mut self) -> (Reply, Vec<Finding>) {
        let stopped = match self.context.steps(&self.body.steps).await {
            Ok((reply, warnings)) => {
                return match self.examined(&reply) {
                    Ok(result) => (Reply::Result(result), warnings),
                    Err(problem) => (Reply::Stopped, vec![Finding::unjudged(problem)]),
                };
            }
            Err(stopped) => stopped,
        };
        let reply = match stopped.why {
            Why::NoReply(failure) => Reply::of_failure(&failure, self.context.link.is_open()),
            Why::WrongReply => stopped.findings.first().map_or(Reply::Stopped, |finding| {
                Reply::Refused(finding.message.clone())
            }),
            Why::Other => Reply::Stopped,
        };
        let findings = if matches!(reply, Reply::Stopped) {
            stopped.findings
        } else {
            Vec::new()
        };
        (reply, findings)
    }

    /// What is searched. An error is no echo, unless `at` points into it. A place whose pointer
    /// holds a variable is put under that pointer as written, so that it stays the same for every payload.
    fn examined(&self, reply: &crate::talk::session::Reply) -> Result<Json, String> {
        let at = &self.body.at;
        let result = if at.is_empty() {
            reply.success()
        } else {
            reply.error().or(reply.result())
        }
        .cloned()
        .unwrap_or_default();
        if !at.iter().any(|at| at.contains("${")) {
            return Ok(result);
        }
        let mut moved = Json::object();
        for at in at {
            let Some(value) = result.pointer(&self.context.variables.expand_text(at)?) else {
                continue;
            };
            let outer: Vec<&str> =
                std::iter::successors(pointer::parent(at), |at| pointer::parent(at)).collect();
            for holder in outer.into_iter().rev() {
                if moved.pointer(holder).is_none() {
                    super::slots::put(&mut moved, holder, Json::object());
                }
            }
            super::slots::put(&mut moved, at, value.clone());
        }
        Ok(moved)
    }

    /// A new process has lost what set-up made.
    async fn restore(&mut self) -> Result<(), Vec<Finding>> {
        let (link, file) = (&self.context.link, self.context.file);
        if !link.is_open() || link.generation != self.generation {
            self.context.set_up(&file.setup).await?;
            self.context
                .set_up(if self.sets_up_once {
                    &self.case.setup
                } else {
                    &[]
                })
                .await?;
            self.generation = self.context.link.generation;
        }
        Ok(())
    }
}

impl Channel for &mut Steps<'_, '_> {
    async fn send(&mut self, values: &[Json], escaped: bool) -> Reply {
        let (Some(value), false) = (values.first(), self.stuck) else {
            return Reply::Stopped;
        };
        let (mut reply, case) = (Reply::Stopped, self.case);
        let found = match self.restore().await {
            Err(findings) => findings,
            Ok(()) => {
                self.context.variables.renew_unique();
                self.context.variables.set("payload", value.clone());
                self.context.ascii = escaped;
                let mut found = match self
                    .context
                    .set_up(if self.sets_up_once { &[] } else { &case.setup })
                    .await
                {
                    Ok(()) => {
                        let found;
                        (reply, found) = self.once().await;
                        found
                    }
                    Err(findings) => findings,
                };
                found.extend(self.context.clean_up(&case.cleanup).await);
                self.context.ascii = false;
                found
            }
        };
        for finding in found {
            self.stuck |= finding.is_unjudged() || finding.kind.as_deref() == Some("missing-tool");
            let is_same = |known: &Finding| {
                (
                    &known.location.place,
                    &known.location.pointer,
                    known.level(),
                ) == (
                    &finding.location.place,
                    &finding.location.pointer,
                    finding.level(),
                )
            };
            if !self.findings.iter().any(is_same) {
                self.findings.push(finding);
            }
        }
        reply
    }
}

/// The value came back, but not where one without markers could be looked for.
fn no_place(payload: &Payload) -> Finding {
    let message = format!(
        "{} cannot be compared, because no marker shows a fixed place for it in the result",
        text::brief(&payload.value)
    );
    Finding::unjudged(message)
        .kind("no-place")
        .fix("point `at` to the value in structuredContent")
}

fn needs_a_place(payload: &Payload) -> Option<Finding> {
    let Some(text) = payload.value.as_str() else {
        return Some(no_place(payload));
    };
    let message = format!(
        "{} was compared only between markers, which hide trimming and parsing",
        text::brief(&payload.value)
    );
    let is_hidden = text.is_empty() || text.trim() != text || json::parse(text).is_ok();
    is_hidden.then(|| Finding {
        severity: Severity::Warning,
        message,
        ..no_place(payload)
    })
}
