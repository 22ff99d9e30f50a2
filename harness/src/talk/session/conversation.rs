//! A session: one connection at one revision, with any number of requests open.
//!
//! ```text
//! let slow = session.send(Request::call("export", arguments))?;
//! let ping = session.send(Request::new("ping", None))?;
//! let replies = session.wait_all([slow, ping]).await;
//! session.close().await;
//! ```

use super::channel::{A_NOTIFICATION, Awaited, Channel};
use super::deadline::Deadline;
use super::envelope::ProgressTokens;
use super::failure::{Cause, Failure};
use super::list_record::ListRecord;
use super::options::Options;
use super::reply::Reply;
use super::request::{Expects, Request, Ticket};
use super::tool_list::KnownTools;
use crate::base::json::{Json, json};
use crate::model::catalog::Identity;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::{Connection, Ending};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

/// How long a server gets to exit by itself once its input is closed.
pub(crate) const EXIT_PATIENCE: Duration = Duration::from_millis(500);
/// What a clean-up step gets after Ctrl-C.
const LAST_CHANCE: Duration = Duration::from_secs(2);

/// After a [`Failure`] that leaves it broken, it sends nothing more.
pub(crate) struct Session {
    pub(super) channel: Channel,
    pub(super) options: Options,
    /// A `ping` that was still unanswered when a later `tools/list` was.
    pub(super) overtaken_ping: Option<Ticket>,
    /// The last pings got a status such as 502, or nothing while another request was open.
    pub was_left_busy: bool,
    /// It may have got what no client may send, such as a line that is not JSON.
    pub has_got_irregular_input: bool,
    /// The last of the requests that show whether the server is alive got a bare HTTP 500.
    pub(super) has_marker_broken_down: bool,
    /// The requests that were owed a reply and got none within the timeout.
    pub(super) ignored: HashSet<String>,
    pub(super) ignores_subscriptions: bool,
    pub(super) refusal_to_listen: Option<String>,
    last_cancelled_subscription: Option<Instant>,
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
            was_left_busy: false,
            has_got_irregular_input: false,
            has_marker_broken_down: false,
            ignored: HashSet::new(),
            ignores_subscriptions: false,
            refusal_to_listen: None,
            last_cancelled_subscription: None,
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
        self.options.reply_timeout()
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

    /// The listed tool that was last called in this session, if that was no longer ago.
    pub fn tool_called_within(&self, span: Duration) -> Option<&str> {
        let (tool, at) = self.channel.last_call.as_ref()?;
        (at.elapsed() <= span).then_some(tool)
    }

    pub fn has_cancelled_a_subscription_within(&self, span: Duration) -> bool {
        self.last_cancelled_subscription
            .is_some_and(|at| at.elapsed() <= span)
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
        self.first_lists.clone_from(&old.first_lists);
        // The old definitions still serve to judge results, until the list is asked for again.
        self.tools_mut().listing.clone_from(&old.tools().listing);
    }

    pub fn has_reported_progress(&self) -> bool {
        !matches!(self.channel.intake.progress_tokens, ProgressTokens::Untried)
    }

    /// Whether it may be at work on a request that is still open.
    pub fn may_be_busy(&self) -> bool {
        self.channel.intake.requests.may_keep_server_busy()
    }

    pub fn has_hung(&self) -> bool {
        let broken = self.channel.broken.as_ref();
        broken.is_some_and(|failure| failure.cause == Cause::Timeout)
    }

    /// Sends without waiting. The request's time starts now.
    pub fn send(&mut self, request: Request) -> Result<Ticket, Failure> {
        let own_length = request.cancel_after.or(request.timeout);
        let mut length = own_length.unwrap_or(self.options.reply_timeout());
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
            deadline: Deadline::after(self.options.reply_timeout()),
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

    pub(super) async fn time_out(&mut self, ticket: Ticket) -> Failure {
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
        if open.request.is_subscription() {
            self.last_cancelled_subscription = Some(Instant::now());
        }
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
        let awaited = Awaited::new(A_NOTIFICATION, Deadline::after(length));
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
        let intake = &self.channel.intake;
        let may_say_more = self.has_answered()
            || intake.has_answered_stream()
            || intake.requests.under_watch().is_some();
        if !self.is_broken() && may_say_more {
            closed.late_crash = self.late_crash().await;
        }
        if self.is_broken() && !self.options.interrupt.has_come() {
            self.channel.intake.requests.end_watches();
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
