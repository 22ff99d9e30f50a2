//! The steps of a `roundtrip` case, between its set-up and clean-up, as something to send payloads
//! through. There is one lane, the variable `${payload}`.

use super::channel::{self, Channel, Charset};
use super::places;
use crate::base::json::Json;
use crate::case::{Case, PAYLOAD, Roundtrip, template};
use crate::drive::{Context, Why};
use crate::judge::roundtrip::reply::TripReply;
use crate::model::finding::Finding;
use crate::talk::session::Reply;
use std::collections::HashMap;

/// When the case's own `setup` runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SetupRuns {
    /// It leaves the same behind every time, and nothing undoes it.
    Once,
    ForEachPayload,
}

pub(super) struct CaseChannel<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub case: &'a Case,
    pub body: &'a Roundtrip,
    /// What has been found so far. What the steps themselves find is kept once for each place.
    pub findings: Vec<Finding>,
    /// For each payload that `at` or `json` did not lead to: why not.
    pub absences: HashMap<Json, String>,
    /// The last value got a bare HTTP 500, which is no reply.
    pub has_broken_down: bool,
    /// A step went wrong in a way that no other payload would change.
    is_stuck: bool,
    /// The process that the set-up was last run on.
    generation: usize,
    setup_runs: SetupRuns,
}

impl<'a, 'b> CaseChannel<'a, 'b> {
    /// Runs the case's set-up, if once is enough. `Err` holds what went wrong in that.
    pub async fn open(
        context: &'a mut Context<'b>,
        case: &'a Case,
        body: &'a Roundtrip,
    ) -> Result<Self, Vec<Finding>> {
        let written = context.file.written(case);
        let uses_unique = written.is_some_and(|case| template::uses(&case["setup"], "unique"));
        let setup_runs = if case.cleanup.is_empty() && !uses_unique {
            SetupRuns::Once
        } else {
            SetupRuns::ForEachPayload
        };
        let generation = context.link.generation;
        // After an ended session, `restore` runs it again.
        if setup_runs == SetupRuns::Once
            && let Err(findings) = context.set_up(&case.setup).await
            && !context.link.has_expired()
        {
            return Err(findings);
        }
        Ok(Self {
            context,
            case,
            body,
            findings: Vec::new(),
            absences: HashMap::new(),
            has_broken_down: false,
            is_stuck: false,
            generation,
            setup_runs,
        })
    }

    /// A new process has lost what set-up made, so that is run again.
    async fn restore(&mut self) -> Result<(), Vec<Finding>> {
        let link = &self.context.link;
        if link.is_open() && link.generation == self.generation {
            return Ok(());
        }
        let file = self.context.file;
        self.context.set_up(&file.setup).await?;
        if self.setup_runs == SetupRuns::Once {
            self.context.set_up(&self.case.setup).await?;
        }
        self.generation = self.context.link.generation;
        Ok(())
    }

    /// The reply, and whether the server ended the session on the way to it.
    async fn send_once(&mut self, value: &Json, charset: Charset) -> (TripReply, bool) {
        if let Err(findings) = self.restore().await {
            return (self.stop(findings), self.context.link.has_expired());
        }
        self.context.variables.renew_unique();
        self.context.variables.set("payload", value.clone());
        self.context.ascii = charset == Charset::Ascii;
        let mut reply = self.set_up_and_run().await;
        let has_expired = self.context.link.has_expired();
        if let TripReply::Lost(diagnosis, loss) = &mut reply {
            *diagnosis = channel::drop_if_alive(*diagnosis, loss, self.context.link).await;
        }
        let findings = self.context.clean_up(&self.case.cleanup).await;
        self.note(findings);
        self.context.ascii = false;
        (reply, has_expired)
    }

    async fn set_up_and_run(&mut self) -> TripReply {
        if self.setup_runs == SetupRuns::ForEachPayload
            && let Err(findings) = self.context.set_up(&self.case.setup).await
        {
            return self.stop(findings);
        }
        self.has_broken_down = false;
        match self.context.steps(&self.body.steps).await {
            Ok((reply, warnings)) => match self.examined(&reply) {
                Ok(result) => {
                    self.note(warnings);
                    TripReply::Result(result)
                }
                Err(problem) => self.stop(vec![Finding::unjudged(problem)]),
            },
            Err(stopped) => {
                let reply = match (&stopped.why, stopped.findings.first()) {
                    (Why::NoReply(failure), _) => {
                        self.has_broken_down = failure.is_breakdown;
                        channel::reply_of_failure(failure, self.context.link)
                    }
                    (Why::WrongReply, Some(finding)) => TripReply::Refused(finding.message.clone()),
                    (Why::WrongReply, None) | (Why::Other, _) => TripReply::Stopped,
                };
                // A refusal or a loss of the server is reported as a defect, with its payload.
                if matches!(reply, TripReply::Stopped) {
                    self.note(stopped.findings);
                }
                reply
            }
        }
    }

    /// What is searched for the payload. An error is no echo, unless `at` points into it.
    fn examined(&mut self, reply: &Reply) -> Result<Json, String> {
        let pointers = &self.body.at;
        let result = if pointers.is_empty() {
            reply.success()
        } else {
            reply.error().or(reply.result())
        };
        let variables = &self.context.variables;
        let result = result.unwrap_or(&Json::Null);
        let moved = places::moved(result, pointers, &|name| variables.get(name))?;
        if let Some(absence) = moved.absence {
            self.absences.insert(variables.get(PAYLOAD)?, absence);
        }
        Ok(moved.result)
    }

    fn stop(&mut self, findings: Vec<Finding>) -> TripReply {
        self.note(findings);
        TripReply::Stopped
    }

    fn note(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            self.is_stuck |=
                finding.is_unjudged() || finding.kind.as_deref() == Some("missing-tool");
            let is_known = self.findings.iter().any(|known| {
                known.location.place == finding.location.place
                    && known.location.pointer == finding.location.pointer
                    && known.level() == finding.level()
            });
            if !is_known {
                self.findings.push(finding);
            }
        }
    }
}

impl Channel for &mut CaseChannel<'_, '_> {
    async fn send(&mut self, values: &[Json], charset: Charset) -> TripReply {
        if self.is_stuck {
            return TripReply::Stopped;
        }
        let Some(value) = values.first() else {
            return TripReply::Stopped;
        };
        let found_before = self.findings.len();
        let (reply, has_expired) = self.send_once(value, charset).await;
        if !has_expired {
            return reply;
        }
        // These steps are made to be repeated, and only a second end shows the value as its cause.
        self.findings.truncate(found_before);
        self.is_stuck = false;
        self.send_once(value, charset).await.0
    }
}
