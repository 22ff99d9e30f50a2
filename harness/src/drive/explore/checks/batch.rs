//! Sending calls other than one at a time and to their end.

use crate::base::json::Json;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::draft::Draft;
use crate::drive::explore::world::learn::Lesson;
use crate::drive::explore::world::safety;
use crate::drive::roundtrip::channel;
use crate::judge::roundtrip::reply::TripReply;
use crate::talk::session::{Failure, Reply, Request, throttling};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    InTurn,
    /// All are sent before any reply is awaited.
    Together,
}

impl Explorer<'_> {
    /// None unless each was sent.
    pub(super) async fn send_batch(&mut self, drafts: Vec<Draft>, pace: Pace) -> Option<Vec<Call>> {
        let mut calls = Vec::new();
        if pace == Pace::InTurn {
            for draft in drafts {
                calls.push(self.send_valid(draft, Use::Support).await?);
            }
        } else {
            calls = self.send_together(drafts).await?;
        }
        for call in &calls {
            self.look_up_id(call).await;
        }
        Some(calls)
    }

    async fn send_together(&mut self, drafts: Vec<Draft>) -> Option<Vec<Call>> {
        // A server may serve them one by one, so the last has to wait for all the others.
        let usual = self
            .tool(&drafts.first()?.recipe.operation)
            .meter
            .usual_time();
        let timeout = self.settings.timeout + usual * u32::try_from(drafts.len()).ok()?;
        let mut requests = Vec::new();
        for draft in &drafts {
            requests.push(Request {
                timeout: Some(timeout),
                ..self.admitted(draft)?
            });
        }
        let outcomes = self.link.request_each(requests).await.ok()?;
        let has_met_session_end = self.link.has_expired();
        let sent = drafts.into_iter().zip(outcomes);
        let calls: Vec<Option<Call>> = sent
            .map(|(draft, outcome)| self.learned_from(draft, outcome))
            .collect();
        // A server may end a session at any time.
        if has_met_session_end {
            let form = "some overlapping calls, during which the server ended the session";
            self.settings.samples.note_unproven(form);
            return None;
        }
        calls.into_iter().collect()
    }

    /// The request for a draft, if it may be sent. It is counted against the tool's budget.
    pub(super) fn admitted(&mut self, draft: &Draft) -> Option<Request> {
        let operation = &draft.recipe.operation;
        safety::check(&self.knowledge, &draft.recipe).ok()?;
        if !self.may_call(operation, Use::Support) {
            return None;
        }
        let budget = self.budget;
        self.tool(operation)
            .meter
            .count(&budget, Use::Support, Duration::ZERO);
        let (method, params) = operation.request(&draft.arguments);
        Some(Request::new(method, params))
    }

    /// The call that an [`Self::admitted`] request became. What it made is removed in the end.
    pub(super) fn learned_from(
        &mut self,
        draft: Draft,
        outcome: Result<Reply, Failure>,
    ) -> Option<Call> {
        let reply = match outcome {
            // It may have done its work all the same.
            Ok(reply) if reply.was_cancelled => TripReply::Result(Json::object()),
            Ok(reply) if throttling::is_beyond_doubt(&reply) => {
                self.note_throttled_call();
                return None;
            }
            Ok(reply) => match reply.success() {
                Some(result) => TripReply::Result(result.clone()),
                None => TripReply::Refused(reply.describe()),
            },
            Err(failure) => channel::reply_of_failure(&failure, self.link),
        };
        let reply = self.without_first_drop(reply, &draft);
        if reply.has_ended_the_session() {
            self.knowledge.note_restart();
        }
        let mut call = self.call_of(draft, reply)?;
        if call.is_accepted() {
            call.made = self.knowledge.learn(&Lesson {
                draft: &call.draft,
                reading: &call.reading,
                step: &call.step,
            });
        }
        Some(call)
    }
}
