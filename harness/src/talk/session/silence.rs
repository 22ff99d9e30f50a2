//! Requests that may get no reply.
//!
//! Replies come in any order and at any time, so the answer to a later request never shows that an
//! earlier one was ignored. A reply that is owed gets the whole timeout. One that is not owed is
//! not waited for, and is still recognised if it comes later.

use super::answered::TIME_FOR_STREAMS_TO_END;
use super::channel::Awaited;
use super::conversation::Session;
use super::deadline::{Deadline, LONGEST_DOUBT};
use super::failure::{Cause, Failure};
use super::intake::Intake;
use super::open_requests::RequestState;
use super::reply::Reply;
use super::request::{Request, Ticket};
use crate::model::transport::Transport;
use std::time::Duration;

/// After this long without a reply to `ping`, `tools/list` is tried as well.
const SECOND_MARKER_AFTER: Duration = Duration::from_millis(500);
/// Round trips after which a reply that took no work has usually come.
const SETTLING_ROUNDS: usize = 2;

impl Session {
    /// Takes in what the server has sent so far, by having later requests answered.
    pub async fn settle(&mut self) -> Result<(), Failure> {
        for _ in 0..SETTLING_ROUNDS {
            let marker = self
                .send_marker(Deadline::after(self.options.reply_timeout()))
                .await?;
            self.wait(marker).await?;
        }
        Ok(())
    }

    pub(super) async fn wait_for_owed(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        let Some((name, deadline)) = self.unanswered(ticket) else {
            return self.wait(ticket).await;
        };
        // A silence is paid for once.
        let question = self.question_of(ticket);
        if self.ignored.contains(&question) {
            return self.wait_for_optional(ticket).await;
        }
        let halfway = Deadline::after(deadline.left() / 2);
        if !self
            .channel
            .pump_for(Awaited::new(&name, halfway), &[ticket])
            .await?
        {
            // The marker tells a server that ignores the request from one that hangs.
            let marker = self.send_marker(deadline).await?;
            self.pump_until_due(ticket).await?;
            let is_alive = !self.channel.intake.requests.is_waiting(marker);
            self.channel.intake.requests.stop_waiting(marker);
            if is_alive && self.unanswered(ticket).is_some() {
                self.ignored.insert(question);
                return Ok(self.go_on_without(ticket));
            }
        }
        self.wait(ticket).await
    }

    pub(super) async fn wait_for_optional(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        self.await_status(ticket).await?;
        for _ in 0..SETTLING_ROUNDS {
            let Some((name, _)) = self.unanswered(ticket) else {
                break;
            };
            let marker = self
                .send_marker(Deadline::after(self.options.reply_timeout()))
                .await?;
            if let Some(open) = self.channel.intake.requests.get_mut(marker) {
                open.request.behind = Some(name);
            }
            self.wait(marker).await?;
        }
        match self.unanswered(ticket) {
            Some(_) => Ok(self.go_on_without(ticket)),
            None => self.wait(ticket).await,
        }
    }

    /// The name and deadline of a request that still waits on a stream which all requests share.
    /// Over Streamable HTTP each has a response of its own, whose end says that nothing will come.
    fn unanswered(&self, ticket: Ticket) -> Option<(String, Deadline)> {
        let open = self.channel.intake.requests.get(ticket)?;
        let shares_a_stream = self.transport() != Transport::Http;
        (shares_a_stream && open.is_waiting()).then(|| (open.request.name(), open.deadline))
    }

    /// What a request asks. An id counts only if it is not one of the usual numbers.
    fn question_of(&self, ticket: Ticket) -> String {
        let Some(open) = self.channel.intake.requests.get(ticket) else {
            return String::new();
        };
        match &open.sent.other {
            Some(raw) => raw.clone(),
            None => {
                let params = &open.sent.message["params"];
                format!("{} {params} {:?}", open.sent.method(), open.request.id)
            }
        }
    }

    /// Over HTTP+SSE the POST has a status of its own, before any reply.
    async fn await_status(&mut self, ticket: Ticket) -> Result<(), Failure> {
        while let Some((name, deadline)) = self.unanswered(ticket)
            && self.channel.intake.is_carried(ticket)
            && !deadline.has_passed()
        {
            let awaited = Awaited::new(&name, deadline);
            self.channel
                .pump(awaited, |intake| !intake.is_carried(ticket))
                .await?;
        }
        Ok(())
    }

    /// Takes in traffic until a request is over or late. A rate limit can move its deadline.
    pub(super) async fn pump_until_due(&mut self, ticket: Ticket) -> Result<(), Failure> {
        while let Some(open) = self.channel.intake.requests.get(ticket)
            && open.is_waiting()
            && !open.deadline.has_passed()
        {
            self.pump_for_any(&[ticket]).await?;
        }
        Ok(())
    }

    /// What has come for a request that got no message, such as an HTTP status.
    fn go_on_without(&mut self, ticket: Ticket) -> Reply {
        self.observations += 1;
        let requests = &mut self.channel.intake.requests;
        let reply = requests.get(ticket).map(|open| open.reply.clone());
        requests.stop_waiting(ticket);
        reply.unwrap_or_default()
    }

    /// Sends the cheapest request that the server answers: `tools/list`, if it ignores `ping`.
    async fn send_marker(&mut self, deadline: Deadline) -> Result<Ticket, Failure> {
        let list = Request::new("tools/list", None);
        let requests = &self.channel.intake.requests;
        if self
            .overtaken_ping
            .is_some_and(|ping| requests.is_overdue(ping))
        {
            return self.channel.send(list, deadline);
        }
        let ping = self
            .channel
            .send(Request::cheapest(self.revision()), deadline)?;
        if self.revision().is_modern()
            || !self.declares("tools")
            || self.transport() == Transport::Http
        {
            return Ok(ping);
        }
        let briefly = Awaited::new("`ping`", deadline.or_after(SECOND_MARKER_AFTER));
        if self.channel.pump_for(briefly, &[ping]).await? {
            return Ok(ping);
        }
        let list = self.channel.send(list, deadline)?;
        self.channel
            .pump_for(Awaited::new("`ping`", deadline), &[ping, list])
            .await?;
        let requests = &mut self.channel.intake.requests;
        if requests.is_waiting(ping) && !requests.is_waiting(list) {
            requests.stop_waiting(ping);
            self.overtaken_ping = Some(ping);
            Ok(list)
        } else {
            requests.stop_waiting(list);
            Ok(ping)
        }
    }

    /// Takes in what follows the last reply, such as a second one. The failure is a crash, a hang,
    /// or something that could not be read.
    pub async fn late_crash(&mut self) -> Option<Failure> {
        let failure = self.hear_out().await.err()?;
        let is_fault = matches!(
            failure.cause,
            Cause::Crash | Cause::Timeout | Cause::Transport | Cause::Unreadable
        );
        is_fault.then_some(failure)
    }

    async fn hear_out(&mut self) -> Result<(), Failure> {
        // A request that a case wants unanswered gets the time to be answered after all.
        while let Some((ticket, deadline)) = self.channel.intake.requests.under_watch()
            && !deadline.has_passed()
        {
            let awaited = Awaited::new("a request that was to get no reply", deadline);
            self.channel
                .pump(awaited, |intake| !intake.requests.is_overdue(ticket))
                .await?;
        }
        self.check_not_hung().await?;
        // A stream should end with its reply. One that is still open may bring a second.
        let patience = Deadline::after(self.options.reply_timeout().min(TIME_FOR_STREAMS_TO_END));
        let awaited = Awaited::new("the end of a stream", patience);
        let have_ended = |intake: &Intake| !intake.has_answered_stream();
        self.channel.pump(awaited, have_ended).await.map(drop)
    }

    /// As [`Self::check_alive`], but a server with nothing else to do must react within the timeout.
    pub async fn check_not_hung(&mut self) -> Result<(), Failure> {
        self.was_left_busy = false;
        self.has_marker_broken_down = false;
        if self.channel.intake.requests.may_keep_server_busy() {
            let has_reacted = self.reacts_within(LONGEST_DOUBT).await?;
            self.was_left_busy |= !has_reacted;
        } else if !self.reacts_within(self.options.reply_timeout()).await? {
            let name = Request::cheapest(self.revision()).name();
            let awaited = Awaited::new(&name, Deadline::after(self.options.reply_timeout()));
            return Err(self.channel.time_out(awaited).await);
        }
        self.check_not_broken_down().await
    }

    /// A bare HTTP 500 is no reply. It may be only `ping` that gets it, so the list is tried too.
    async fn check_not_broken_down(&mut self) -> Result<(), Failure> {
        if !std::mem::take(&mut self.has_marker_broken_down) {
            return Ok(());
        }
        if !self.declares("tools") || self.tools().listing.is_none() {
            self.was_left_busy = true;
            return Ok(());
        }
        let list = self.send(Request::new("tools/list", None))?;
        match self.wait(list).await {
            Err(mut failure) if failure.is_breakdown => {
                let ping = Request::cheapest(self.revision()).name();
                failure.message += &format!(", and so did {ping} before it");
                Err(failure)
            }
            other => other.map(drop),
        }
    }

    /// Whether the server is free again within the timeout, where a cancelled call may hold it up.
    pub async fn outlasts_abandoned_call(&mut self) -> Result<bool, Failure> {
        if !self.channel.intake.requests.has_abandoned_call_ahead() {
            return Ok(true);
        }
        self.reacts_within(self.options.reply_timeout()).await
    }

    /// As [`Self::settle`], but a server that is still busy after `patience` is no failure.
    pub async fn check_alive(&mut self, patience: Duration) -> Result<(), Failure> {
        self.reacts_within(patience).await.map(drop)
    }

    async fn reacts_within(&mut self, patience: Duration) -> Result<bool, Failure> {
        if self.is_driver {
            return Ok(true);
        }
        let deadline = Deadline::after(self.options.reply_timeout().min(patience));
        for round in 0..SETTLING_ROUNDS {
            let marker = self.send_marker(deadline).await?;
            self.pump_until_due(marker).await?;
            let requests = &mut self.channel.intake.requests;
            if requests.is_waiting(marker) {
                requests.stop_waiting(marker);
                return Ok(round > 0);
            }
            let state = requests.get(marker).map(|open| &open.state);
            let broke_off = matches!(state, Some(RequestState::BrokeOff(_)));
            match self.wait(marker).await {
                Ok(_) => {}
                Err(failure) if broke_off => return Err(failure),
                // Whatever its HTTP status says, something is still there. It may be only a gateway.
                Err(failure) => {
                    self.was_left_busy |= matches!(failure.cause, Cause::Busy | Cause::Denied);
                    self.has_marker_broken_down = failure.is_breakdown;
                    break;
                }
            }
        }
        Ok(true)
    }
}
