//! Opening a session in either era, and finding out which a server speaks.
//!
//! Up to 2025-11-25, the legacy era, a session opens with `initialize`. Since 2026-07-28, the
//! modern era, there is no handshake, and `server/discover` tells what a server speaks.

use super::channel::Awaited;
use super::conversation::Session;
use super::deadline::{Deadline, LONGEST_DOUBT};
use super::discovery::{DISCOVER, Discovery, is_internal_error, speaks_newest};
use super::envelope::{client_info, request_meta};
use super::failure::{Cause, Failure};
use super::intake::Carrier;
use super::reply::Reply;
use super::request::{LateReply, Request, Ticket};
use super::throttling::Retries;
use super::traffic::Sent;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::InputState;
use reqwest::Method;
use std::rc::Rc;
use std::time::Duration;

/// After this much silence `initialize` is sent behind `server/discover`.
const FOLLOW_UP: Duration = Duration::from_secs(1);
/// Some servers hold back the head of their event stream until they have an event.
const STREAM_HEAD: Duration = Duration::from_millis(300);
const INPUT_CHECK: Duration = Duration::from_millis(100);
/// The statuses by which the specification recognises a server on HTTP+SSE.
const TURNED_AWAY: [u16; 3] = [400, 404, 405];

/// How long a server that has read `server/discover` may be silent about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    /// A legacy server need not answer at all, so it is not given the whole timeout.
    Short,
    /// The start timeout.
    Full,
}

/// A session that is not open yet.
pub(super) struct Opening<'a> {
    session: &'a mut Session,
    /// An `initialize` that was sent behind `server/discover`.
    follow_up: Option<Ticket>,
    /// A `server/discover` that `initialize` overtook.
    overtaken: Option<Ticket>,
}

impl<'a> Opening<'a> {
    pub fn new(session: &'a mut Session) -> Self {
        Self {
            session,
            follow_up: None,
            overtaken: None,
        }
    }

    /// Sends `server/discover` to a server of either era.
    pub async fn probe(&mut self, patience: Patience) -> Discovery {
        self.await_discovery(patience)
            .await
            .unwrap_or_else(Discovery::Failed)
    }

    async fn await_discovery(&mut self, patience: Patience) -> Result<Discovery, Failure> {
        let deadline = Deadline::after(self.session.options.start_timeout);
        let probe = self.session.channel.send(discover_probe(), deadline)?;
        if self.session.transport() == Transport::Stdio
            && !self
                .comes_within(deadline.or_after(FOLLOW_UP), &[probe])
                .await?
        {
            // Silence looks like a slow start. A second message tells the two apart.
            let request = self.initialize(Revision::NEWEST_LEGACY);
            let follow_up = self.session.channel.send(request, deadline)?;
            self.follow_up = Some(follow_up);
            self.await_either([probe, follow_up], deadline, patience)
                .await?;
            if self.is_accepted(follow_up) && self.session.reply_so_far(probe).is_none() {
                self.overtaken = Some(probe);
                return Ok(Discovery::Ignored);
            }
        }
        let mut reply = self.session.wait(probe).await?;
        // A second try behind `initialize` may be refused for its era alone.
        let may_repeat = self.follow_up.is_none();
        reply = self
            .past_rate_limit(reply, discover_probe(), may_repeat)
            .await?;
        // An accident on the server must not be taken for "I do not know this method".
        if is_internal_error(&reply) && self.follow_up.is_none() {
            let again = self.session.channel.send(discover_probe(), deadline)?;
            if self
                .comes_within(deadline.or_after(self.doubt()), &[again])
                .await?
            {
                reply = self.session.wait(again).await?;
            }
            self.session.channel.intake.requests.stop_waiting(again);
        }
        Ok(Discovery::Answered(reply))
    }

    /// Sends `request` again while a rate limit is all that its reply shows.
    async fn past_rate_limit(
        &mut self,
        mut reply: Reply,
        request: Request,
        may_repeat: bool,
    ) -> Result<Reply, Failure> {
        let mut retries = Retries::if_allowed(may_repeat);
        while let Some(wait) = retries.wait_after(&request, &reply)? {
            self.session.idle(wait).await?;
            let ticket = self.session.send(request.clone())?;
            reply = self.session.wait(ticket).await?;
        }
        Ok(reply)
    }

    fn doubt(&self) -> Duration {
        self.session.options.reply_timeout().min(LONGEST_DOUBT)
    }

    /// After a handshake that overtook the probe: whether the server is merely slow to answer it.
    ///
    /// A legacy server may ignore what comes before `initialize`, but must answer afterwards. So
    /// the question is put again, and the first reply to either tells.
    pub async fn ask_again(
        &mut self,
        patience: Patience,
        on_late_reply: LateReply,
    ) -> Result<Discovery, Failure> {
        let Some(first) = self.overtaken.take() else {
            return Ok(Discovery::Ignored);
        };
        let deadline = Deadline::after(match patience {
            Patience::Short => self.doubt(),
            Patience::Full => self.session.options.start_timeout,
        });
        let params = json!({"_meta": request_meta(Revision::NEWEST, Json::object())});
        let mut request = Request::new("server/discover", params).probe();
        request.is_foreign = true;
        let second = self.session.channel.send(request, deadline)?;
        let mut discovery = Discovery::Ignored;
        self.comes_within(deadline, &[first, second]).await?;
        for ticket in [second, first] {
            // A refusal of the second may only mean that the process is tied to its era by now.
            if let Some(reply) = self.session.reply_so_far(ticket)
                && (speaks_newest(reply) || (ticket == first && discovery.modern_reply().is_none()))
            {
                discovery = Discovery::Answered(reply.clone());
            }
            let requests = &mut self.session.channel.intake.requests;
            if let Some(open) = requests.get_mut(ticket) {
                open.request.on_late_reply = Some(on_late_reply.clone());
                open.is_written_off = true;
            }
            requests.stop_waiting(ticket);
        }
        Ok(discovery)
    }

    async fn await_either(
        &mut self,
        tickets: [Ticket; 2],
        deadline: Deadline,
        patience: Patience,
    ) -> Result<(), Failure> {
        while !self
            .comes_within(deadline.or_after(INPUT_CHECK), &tickets)
            .await?
        {
            if deadline.has_passed() {
                let both = Awaited::new("`server/discover` or `initialize`", deadline);
                return Err(self.session.channel.time_out(both).await);
            }
            let has_read = self.session.channel.connection.input_state() == InputState::AllRead;
            if has_read
                && patience == Patience::Short
                && !self
                    .comes_within(deadline.or_after(self.doubt()), &tickets)
                    .await?
            {
                let probe = Awaited::new(DISCOVER, Deadline::after(self.doubt()));
                return Err(self.session.channel.time_out(probe).await);
            }
        }
        Ok(())
    }

    async fn comes_within(
        &mut self,
        deadline: Deadline,
        any_of: &[Ticket],
    ) -> Result<bool, Failure> {
        self.session
            .channel
            .pump_for(Awaited::new(DISCOVER, deadline), any_of)
            .await
    }

    fn is_accepted(&self, ticket: Ticket) -> bool {
        let reply = self.session.reply_so_far(ticket);
        reply.is_some_and(|reply| reply.result().is_some())
    }

    /// Whether the `initialize` behind the probe may have tied the process to the legacy era.
    pub async fn is_spoilt_for_modern(&mut self) -> bool {
        let Some(ticket) = self.follow_up.take() else {
            return false;
        };
        let awaited = Awaited::new("`initialize`", Deadline::after(FOLLOW_UP));
        let _ = self.session.channel.pump_for(awaited, &[ticket]).await;
        let is_spoilt = self.session.is_broken() || self.is_accepted(ticket);
        // One that is still open may yet be accepted.
        let is_spoilt = is_spoilt || self.session.channel.intake.requests.is_waiting(ticket);
        self.session.channel.intake.requests.remove(ticket);
        is_spoilt
    }

    /// Opens a modern session with a server that is known to speak one.
    pub async fn discover(&mut self) -> Result<(), Failure> {
        let mut request = Request::new("server/discover", None);
        request.timeout = Some(self.session.options.start_timeout);
        let reply = self.session.request(request.clone()).await?;
        let reply = self.past_rate_limit(reply, request, true).await?;
        self.begin_modern(&reply)
    }

    pub fn begin_modern(&mut self, reply: &Reply) -> Result<(), Failure> {
        match reply.result() {
            Some(result) if speaks_newest(reply) => {
                self.begin(Revision::NEWEST, result);
                Ok(())
            }
            _ => Err(refused(format!("{DISCOVER} got {}", reply.describe()))),
        }
    }

    fn initialize(&self, offer: Revision) -> Request {
        let params = json!({
            "protocolVersion": offer.as_str(),
            "capabilities": &self.session.options.client_capabilities,
            "clientInfo": client_info()
        });
        Request {
            bare: self.session.revision().is_modern(),
            ..Request::new("initialize", params)
        }
    }

    /// A driver is taken to serve every feature, until it says otherwise.
    pub fn begin_with_driver(&mut self, revision: Revision) {
        let capabilities = json!({"tools": {}, "resources": {}, "prompts": {}});
        self.begin(revision, &json!({"capabilities": capabilities}));
        self.session.is_driver = true;
    }

    /// The legacy handshake. The revision becomes the one that the server answers with.
    pub async fn shake_hands(
        &mut self,
        offer: Revision,
        patience: Duration,
    ) -> Result<(), Failure> {
        self.session.channel.intake.audience.terms.revision = offer;
        let reply = self
            .reply_to_initialize(offer, Deadline::after(patience))
            .await?;
        let reply = self
            .past_rate_limit(reply, self.initialize(offer), true)
            .await?;
        let Some(result) = reply.result() else {
            let mut failure = refused(format!("`initialize` got {}", reply.describe()));
            failure.is_breakdown = is_internal_error(&reply);
            return Err(failure);
        };
        self.begin(agreed_revision(result)?, result);
        let session = self.session.http_session_id();
        if session.is_some_and(|id| id.contains(char::REPLACEMENT_CHARACTER)) {
            let problem = "the session id has bytes that are no text; it must be visible ASCII";
            let mut failure = refused(problem.to_owned());
            failure.is_breach = true;
            return Err(failure);
        }
        let initialized = Request::notification("notifications/initialized", None);
        self.session.request(initialized).await?;
        if self.session.transport() == Transport::Http {
            self.open_standalone_stream().await?;
        }
        Ok(())
    }

    /// A server that turns the POST away is tried on HTTP+SSE.
    async fn reply_to_initialize(
        &mut self,
        offer: Revision,
        deadline: Deadline,
    ) -> Result<Reply, Failure> {
        let ticket = match self.follow_up.take() {
            Some(ticket) => ticket,
            None => self
                .session
                .channel
                .send(self.initialize(offer), deadline)?,
        };
        let outcome = self.session.wait(ticket).await;
        let status = self.session.channel.intake.audience.last_held_status();
        let is_turned_away = status.is_some_and(|status| TURNED_AWAY.contains(&status));
        if is_turned_away && !self.session.is_broken() && self.open_old_stream(deadline).await? {
            let ticket = self
                .session
                .channel
                .send(self.initialize(offer), deadline)?;
            return self.session.wait(ticket).await;
        }
        outcome
    }

    /// Notifications outside a request come on this stream. Some servers hold its head back.
    async fn open_standalone_stream(&mut self) -> Result<(), Failure> {
        let request = Request {
            probe: false,
            ..Request::http(Method::GET)
        };
        let stream = self.session.send(request)?;
        let awaited = Awaited::new("HTTP GET", Deadline::after(STREAM_HEAD));
        if !self.session.channel.pump_for(awaited, &[stream]).await? {
            self.session.channel.intake.outages.note_slow_opening();
        }
        self.session.channel.intake.requests.remove(stream);
        Ok(())
    }

    /// Whether the server speaks HTTP+SSE, which the session then uses.
    async fn open_old_stream(&mut self, deadline: Deadline) -> Result<bool, Failure> {
        let awaited = Awaited::new(
            "the HTTP+SSE stream",
            deadline.or_after(self.session.options.reply_timeout()),
        );
        let channel = &mut self.session.channel;
        let Some(http) = channel.connection.http_mut() else {
            return Ok(false);
        };
        let exchange = http
            .open_old_stream(awaited.deadline.length)
            .map_err(|problem| Failure::new(Cause::Transport, problem))?;
        let sent = Sent {
            other: Some(Method::GET.to_string()),
            ..Sent::plain(Json::Null)
        };
        let carrier = Carrier {
            sent: Rc::new(sent),
            ticket: None,
            head: None,
            has_brought_reply: false,
        };
        channel.intake.carriers.insert(exchange, carrier);
        channel.intake.audience.start_over(Transport::Sse);
        channel.intake.oddity = None;
        channel
            .pump(awaited, |intake| {
                let carrier = intake.carriers.get(&exchange);
                carrier.is_none_or(|carrier| carrier.head.is_some())
            })
            .await?;
        let problem = channel.intake.oddity.take();
        if channel
            .connection
            .http()
            .is_some_and(|http| http.old_address().is_some())
        {
            return Ok(true);
        }
        match problem {
            Some(problem) => {
                let message = format!("the server may speak HTTP+SSE, but {problem}");
                Err(Failure::new(Cause::Transport, message))
            }
            None => Ok(false),
        }
    }

    fn begin(&mut self, revision: Revision, opening: &Json) {
        let channel = &mut self.session.channel;
        if let Some(http) = channel.connection.http_mut()
            && revision >= Revision::V2025_06_18
        {
            http.version = Some(revision.as_str());
        }
        channel.intake.audience.terms.revision = revision;
        channel.intake.audience.begin(opening.clone());
    }
}

fn discover_probe() -> Request {
    Request::new("server/discover", None).probe()
}

fn refused(message: String) -> Failure {
    Failure::new(Cause::Refused, message)
}

fn agreed_revision(result: &Json) -> Result<Revision, Failure> {
    let version = &result["protocolVersion"];
    match version.as_str().map(Revision::parse) {
        Some(Ok(revision)) if !revision.is_modern() => Ok(revision),
        _ => Err(refused(format!(
            "`initialize` was answered with the `protocolVersion` {}, which is no revision with a \
             handshake",
            text::brief(version)
        ))),
    }
}
