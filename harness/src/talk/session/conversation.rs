//! A session: one connection at one revision, with any number of requests open.
//!
//! ```text
//! let slow = session.send(Request::call("export", arguments))?;
//! let ping = session.send(Request::new("ping", None))?;
//! let replies = session.wait_all([slow, ping]).await;
//! session.close().await;
//! ```

use super::channel::{Awaited, Channel};
use super::deadline::Deadline;
use super::expiry::SignOfExpiry;
use super::failure::{Cause, Failure};
use super::list_record::ListRecord;
use super::open_requests::OpenRequest;
use super::options::Options;
use super::over_http::may_have_used_up_its_id;
use super::reply::Reply;
use super::request::{Content, Expects, Request, Ticket};
use super::tool_list::KnownTools;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::catalog::Identity;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::{Connection, Ending};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// How long a server gets to exit by itself once its input is closed.
pub(crate) const EXIT_PATIENCE: Duration = Duration::from_millis(500);
/// What a clean-up step gets after Ctrl-C.
const LAST_CHANCE: Duration = Duration::from_secs(2);
const MOST_INPUT_ROUNDS: usize = 32;
/// A server that asks for nothing but another try is still at work. The pauses double from this.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// With no longer pauses than this part of the timeout, the rounds last for nearly all of it.
const PAUSES_IN_A_TIMEOUT: u32 = 20;

/// After a [`Failure`] that leaves it broken, it sends nothing more.
pub(crate) struct Session {
    pub(super) channel: Channel,
    pub(super) options: Options,
    /// A `ping` that was still unanswered when a later `tools/list` was.
    pub(super) overtaken_ping: Option<Ticket>,
    /// The requests that were owed a reply and got none within the timeout.
    pub(super) ignored: HashSet<String>,
    pub(super) ignores_subscriptions: bool,
    pub(super) observations: usize,
    /// By its method, each short list as it last came, with the number of calls made by then.
    pub(super) last_lists: HashMap<String, (usize, Vec<Json>)>,
    pub(super) first_lists: HashMap<String, Vec<Json>>,
    pub(super) list_record: ListRecord,
    /// A driver knows no request that only shows it to be alive.
    pub(super) is_driver: bool,
}

/// What closing a session showed.
#[derive(Default)]
pub(crate) struct Closed {
    /// The server had answered all that it was asked, and died before its input was closed.
    pub late_crash: Option<Failure>,
    pub ending: Ending,
}

/// What has come of one of the requests that are awaited together.
enum Turn {
    /// It is still open, in this round of `input_required`.
    Open {
        round: usize,
    },
    /// It is sent again, as this round, after a pause.
    Pausing {
        round: usize,
        open: Box<OpenRequest>,
        pause: Duration,
    },
    Over(Result<Reply, Failure>),
    /// It is over, unless the session turns out to have ended.
    Doubtful(Result<Reply, Failure>, SignOfExpiry),
    /// It passed its deadline.
    Late,
    /// Its `cancel_after` has run out.
    ToCancel,
}

impl Session {
    pub(super) fn new(
        connection: Connection,
        number: usize,
        revision: Revision,
        options: Options,
    ) -> Self {
        Self {
            channel: Channel::new(connection, number, revision, &options),
            options,
            overtaken_ping: None,
            ignored: HashSet::new(),
            ignores_subscriptions: false,
            observations: 0,
            last_lists: HashMap::new(),
            first_lists: HashMap::new(),
            list_record: ListRecord::default(),
            is_driver: false,
        }
    }

    pub fn revision(&self) -> Revision {
        self.channel.terms().revision
    }

    pub fn transport(&self) -> Transport {
        self.channel.terms().transport
    }

    /// What one request may take.
    pub fn timeout(&self) -> Duration {
        self.options.timeout
    }

    /// The result of `initialize` or `server/discover`.
    pub fn opening(&self) -> &Json {
        &self.channel.terms().opening
    }

    pub fn identity(&self) -> Identity {
        let in_meta = &self.opening()["_meta"]["io.modelcontextprotocol/serverInfo"];
        let stated = self.opening().get("serverInfo").unwrap_or(in_meta);
        Identity {
            protocols: vec![self.revision()],
            ..Identity::from_json(stated)
        }
    }

    /// Whether a capability such as `tools` or `resources.subscribe` is declared.
    pub fn declares(&self, capability: &str) -> bool {
        let mut declared = &self.opening()["capabilities"];
        for key in capability.split('.') {
            declared = &declared[key];
        }
        !matches!(declared, Json::Null | Json::Bool(false))
    }

    pub fn http_session_id(&self) -> Option<&str> {
        self.channel.connection.http()?.session.as_deref()
    }

    pub fn tools(&self) -> &KnownTools {
        &self.channel.intake.tools
    }

    pub fn tools_mut(&mut self) -> &mut KnownTools {
        &mut self.channel.intake.tools
    }

    /// Whether a request other than the opening one got a reply.
    pub fn has_answered(&self) -> bool {
        self.channel.intake.has_answered
    }

    /// Grows with each reply that was waited for, and with the end of the session.
    /// A check during which it stands still has seen nothing.
    pub fn observations(&self) -> usize {
        self.observations
    }

    pub fn is_broken(&self) -> bool {
        self.channel.broken.is_some()
    }

    /// Whether it is broken because the server ended the HTTP session.
    pub fn has_expired(&self) -> bool {
        self.channel.has_expired()
    }

    /// How many requests may have run a tool, here and in the sessions that this one follows.
    pub fn calls(&self) -> usize {
        self.channel.calls
    }

    /// The ids of the first few tasks that calls in this session created.
    pub fn own_tasks(&self) -> &[String] {
        &self.channel.intake.own_tasks
    }

    /// Takes over from a session that is over.
    pub(super) fn follow(&mut self, old: &Self) {
        self.observations += old.observations;
        self.channel.calls += old.channel.calls;
        self.list_record.clone_from(&old.list_record);
        // The old definitions still serve to judge results, until the list is asked for again.
        self.tools_mut().listing.clone_from(&old.tools().listing);
    }

    pub fn has_hung(&self) -> bool {
        let broken = self.channel.broken.as_ref();
        broken.is_some_and(|failure| failure.cause == Cause::Timeout)
    }

    /// Sends without waiting. The request's time starts now.
    pub fn send(&mut self, request: Request) -> Result<Ticket, Failure> {
        let own_length = request.cancel_after.or(request.timeout);
        let mut length = own_length.unwrap_or(self.options.timeout);
        if self.options.interrupt.has_come() {
            length = length.min(LAST_CHANCE);
        }
        self.channel.send(request, Deadline::after(length))
    }

    /// Sends a request and waits for its reply.
    pub async fn request(&mut self, request: Request) -> Result<Reply, Failure> {
        let may_get_none = request.expects() == Expects::Anything && request.cancel_after.is_none();
        let is_owed = request.is_owed;
        let ticket = self.send(request)?;
        if !may_get_none {
            self.wait(ticket).await
        } else if is_owed {
            self.wait_for_owed(ticket).await
        } else {
            self.wait_for_optional(ticket).await
        }
    }

    /// The reply to something sent with [`Self::send`], if it has come.
    pub fn reply_so_far(&self, ticket: Ticket) -> Option<&Reply> {
        let open = self.channel.intake.requests.get(ticket)?;
        (!open.is_waiting()).then_some(&open.reply)
    }

    /// The reply to something sent with [`Self::send`].
    pub async fn wait(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        let [reply] = self.wait_all([ticket]).await;
        reply
    }

    /// The position of the first of these requests that is over. A server may serve them in turn,
    /// so they share one timeout. If that runs out, it is the position of the oldest.
    pub async fn first_over(&mut self, tickets: &[Ticket]) -> Result<usize, Failure> {
        let requests = &self.channel.intake.requests;
        let Some(oldest) = tickets.first().and_then(|ticket| requests.get(*ticket)) else {
            return Ok(0);
        };
        let awaited = Awaited {
            name: &oldest.request.name(),
            deadline: Deadline::after(self.options.timeout),
            is_cleanup: oldest.request.cleanup,
        };
        if !self.options.interrupt.has_come() {
            self.channel.pump_for(awaited, tickets).await?;
        }
        let requests = &self.channel.intake.requests;
        let over = tickets.iter().position(|one| !requests.is_waiting(*one));
        Ok(over.unwrap_or(0))
    }

    /// As [`Self::wait_each`], for a number of requests that is known.
    pub async fn wait_all<const N: usize>(
        &mut self,
        tickets: [Ticket; N],
    ) -> [Result<Reply, Failure>; N] {
        let mut replies = self.wait_each(&tickets).await.into_iter();
        tickets.map(|_| {
            replies
                .next()
                .unwrap_or_else(|| Err(Failure::interrupted()))
        })
    }

    /// The replies to several requests, each through its own `input_required` rounds and within
    /// its own deadline. One that is late ends the connection, but only once the others are over.
    /// A server may serve them in turn, so `--timeout` starts anew for the rest when one is answered.
    pub async fn wait_each(&mut self, tickets: &[Ticket]) -> Vec<Result<Reply, Failure>> {
        let mut turns: Vec<Turn> = tickets.iter().map(|_| Turn::Open { round: 1 }).collect();
        loop {
            let mut open = Vec::new();
            let mut has_served_one = false;
            for (ticket, turn) in tickets.iter().zip(&mut turns) {
                let was_open = matches!(turn, Turn::Open { .. });
                self.advance(*ticket, turn);
                self.go_on_after_pause(*ticket, turn).await;
                has_served_one |= was_open && matches!(turn, Turn::Over(Ok(_)));
                match turn {
                    Turn::Open { .. } => open.push(*ticket),
                    Turn::ToCancel => *turn = Turn::Over(self.give_up(*ticket).await),
                    Turn::Over(_) | Turn::Doubtful(..) | Turn::Late | Turn::Pausing { .. } => {}
                }
            }
            if open.is_empty() {
                break;
            }
            if has_served_one {
                self.channel.intake.requests.renew_deadlines(&open);
            }
            if let Err(failure) = self.pump_for_any(&open).await {
                for turn in turns
                    .iter_mut()
                    .filter(|turn| matches!(turn, Turn::Open { .. }))
                {
                    *turn = Turn::Over(Err(failure.clone()));
                }
            }
        }
        for (ticket, turn) in tickets.iter().zip(&mut turns) {
            self.decide(*ticket, turn).await;
        }
        let replies = turns.into_iter().map(|turn| match turn {
            Turn::Over(reply) | Turn::Doubtful(reply, _) => reply,
            Turn::Open { .. } | Turn::Pausing { .. } | Turn::Late | Turn::ToCancel => {
                Err(Failure::interrupted())
            }
        });
        replies.collect()
    }

    async fn give_up(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        self.cancel(ticket).await?;
        self.observations += 1;
        Ok(Reply {
            was_cancelled: true,
            ..Reply::default()
        })
    }

    /// For a request of which nothing more will come.
    async fn decide(&mut self, ticket: Ticket, turn: &mut Turn) {
        *turn = match std::mem::replace(turn, Turn::Late) {
            Turn::Late => Turn::Over(Err(self.time_out(ticket).await)),
            Turn::Doubtful(reply, sign) => {
                let patience = self.options.timeout;
                let is_alive = self.channel.rule_out_expiry(sign, patience).await;
                Turn::Over(is_alive.and(reply))
            }
            other => other,
        };
    }

    fn advance(&mut self, ticket: Ticket, turn: &mut Turn) {
        let Turn::Open { round } = *turn else {
            return;
        };
        if let Some(open) = self.channel.intake.requests.get(ticket)
            && open.is_waiting()
        {
            if open.deadline.has_passed() {
                *turn = match open.request.cancel_after {
                    Some(_) => Turn::ToCancel,
                    None => Turn::Late,
                };
            }
            return;
        }
        let sign = self.channel.sign_of_expiry(ticket);
        let next = self
            .channel
            .conclude(ticket)
            .and_then(|open| self.follow_up(open, round));
        let next = next.unwrap_or_else(|failure| Turn::Over(Err(failure)));
        *turn = match (next, sign) {
            (Turn::Over(reply), Some(sign)) => Turn::Doubtful(reply, sign),
            (next, _) => next,
        };
    }

    /// In 2026-07-28 a server asks its client by a result, and the request is sent again with
    /// the answers.
    fn follow_up(&mut self, mut open: OpenRequest, round: usize) -> Result<Turn, Failure> {
        let takes_rounds = self.revision().is_modern() && !open.request.probe;
        let name = open.request.name();
        if round == 1 && may_have_used_up_its_id(&open) {
            if open.request.id.is_some() {
                let message = format!("{name} had to be sent again, and its id was then refused");
                return Err(Failure::new(Cause::Stale, message));
            }
            return Ok(Turn::Pausing {
                round: round + 1,
                open: Box::new(open),
                pause: Duration::ZERO,
            });
        }
        let (Some(result), Content::Request { params, .. }, true) = (
            open.reply.request_for_input(),
            &mut open.request.content,
            takes_rounds,
        ) else {
            self.observations += 1;
            open.reply.asked = open.answers.asked;
            open.reply.took = open.deadline.elapsed() + open.in_line;
            return Ok(Turn::Over(Ok(open.reply)));
        };
        if !open
            .answers
            .fill(result, params.get_or_insert_with(Json::object))
        {
            let asked = text::brief(&result["inputRequests"]);
            let message = format!("{name} needs input that has no `answers`: {asked}");
            return Err(Failure::new(Cause::Refused, message));
        }
        let pause = if result["inputRequests"].members().next().is_some() {
            Duration::ZERO
        } else {
            let doubled = FIRST_PAUSE.saturating_mul(1 << (round - 1));
            doubled.min(open.deadline.length / PAUSES_IN_A_TIMEOUT)
        };
        if round == MOST_INPUT_ROUNDS || (!pause.is_zero() && pause * 2 >= open.deadline.left()) {
            let message = format!("{name} still needed input after {round} rounds");
            return Err(Failure::new(Cause::Refused, message));
        }
        open.request.id = None;
        Ok(Turn::Pausing {
            round: round + 1,
            open: Box::new(open),
            pause,
        })
    }

    async fn go_on_after_pause(&mut self, ticket: Ticket, turn: &mut Turn) {
        *turn = match std::mem::replace(turn, Turn::Late) {
            Turn::Pausing { round, open, pause } => {
                let paused = Box::pin(self.idle(pause)).await;
                let sent = paused.and_then(|()| {
                    self.channel
                        .send_as(ticket, open.request, open.deadline, open.answers)
                });
                sent.map_or_else(
                    |failure| Turn::Over(Err(failure)),
                    |()| Turn::Open { round },
                )
            }
            other => other,
        };
    }

    /// Takes in traffic until one of these is over, or the first of their deadlines.
    pub(super) async fn pump_for_any(&mut self, tickets: &[Ticket]) -> Result<(), Failure> {
        let requests = &self.channel.intake.requests;
        let open = tickets.iter().filter_map(|ticket| requests.get(*ticket));
        let Some(soonest) = open.min_by_key(|open| open.deadline.at) else {
            return Ok(());
        };
        let awaited = Awaited {
            name: &soonest.request.name(),
            deadline: soonest.deadline,
            is_cleanup: soonest.request.cleanup,
        };
        self.channel.pump_for(awaited, tickets).await?;
        Ok(())
    }

    async fn time_out(&mut self, ticket: Ticket) -> Failure {
        let Some(open) = self.channel.intake.requests.remove(ticket) else {
            return Failure::interrupted();
        };
        let name = open.request.name();
        self.channel
            .time_out(Awaited::new(&name, open.deadline))
            .await
    }

    /// Gives up a request that was sent with [`Self::send`], in the way of the revision.
    pub async fn cancel(&mut self, ticket: Ticket) -> Result<(), Failure> {
        let Some(open) = self.channel.intake.requests.get(ticket) else {
            return Ok(());
        };
        let exchange = open.exchange;
        let params = json!({"requestId": &open.sent.message["id"]});
        self.channel.intake.requests.stop_waiting(ticket);
        match exchange {
            Some(exchange) if self.revision().is_modern() => {
                self.channel.hang_up(exchange);
                return Ok(());
            }
            Some(exchange) => self.channel.let_run_out(exchange),
            None => {}
        }
        let notice = self.send(Request::notification("notifications/cancelled", params))?;
        self.pump_until_due(notice).await?;
        if self.channel.intake.requests.is_waiting(notice) {
            return Err(self.time_out(notice).await);
        }
        self.channel.conclude(notice).map(drop)
    }

    /// Takes in traffic for a while, and sends nothing.
    pub async fn idle(&mut self, length: Duration) -> Result<(), Failure> {
        let awaited = Awaited::new("a notification", Deadline::after(length));
        self.channel.pump(awaited, |_| false).await?;
        Ok(())
    }

    /// The one way to end a session: it takes in late replies, the exit status and stderr.
    pub async fn close(&mut self) -> Closed {
        self.close_within(EXIT_PATIENCE).await
    }

    /// As [`Self::close`], with `patience` for a stdio server to exit by itself.
    pub async fn close_within(&mut self, patience: Duration) -> Closed {
        self.observations += 1;
        let mut closed = Closed::default();
        let may_say_more = self.has_answered() || self.channel.intake.has_answered_stream();
        if !self.is_broken() && may_say_more {
            closed.late_crash = self.late_crash().await;
        }
        let patience = if self.is_broken() {
            Duration::ZERO
        } else {
            patience
        };
        closed.ending = self.channel.close(patience).await;
        closed
    }
}
