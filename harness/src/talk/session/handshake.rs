//! Opening a session in either era, and finding out which a server speaks.
//!
//! Up to 2025-11-25, the legacy era, a session opens with `initialize`. Since 2026-07-28, the
//! modern era, there is no handshake, and `server/discover` tells what a server speaks.

use super::channel::Awaited;
use super::conversation::Session;
use super::deadline::Deadline;
use super::envelope::client_info;
use super::failure::{Cause, Failure};
use super::intake::Carrier;
use super::reply::Reply;
use super::request::{Request, Ticket};
use super::traffic::Sent;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::InputState;
use reqwest::Method;
use std::rc::Rc;
use std::time::Duration;

const DISCOVER: &str = "`server/discover`";
/// After this much silence `initialize` is sent behind `server/discover`.
const FOLLOW_UP: Duration = Duration::from_secs(1);
/// How long a server that has read both may stay silent before it counts as hung by the probe.
const HUNG_AFTER: Duration = Duration::from_secs(2);
/// How long `server/discover` may lag behind the reply to `initialize`.
const OVERTAKEN: Duration = Duration::from_millis(300);
const INPUT_CHECK: Duration = Duration::from_millis(100);
/// The statuses by which the specification recognises a server on HTTP+SSE.
const TURNED_AWAY: [u16; 3] = [400, 404, 405];

/// How a server took `server/discover` as its first message.
#[derive(Clone, Debug, Default)]
pub(crate) enum Discovery {
    #[default]
    NotTried,
    /// With a result or an error.
    Answered(Reply),
    /// It went on to answer `initialize`.
    Ignored,
    /// It crashed or hung.
    Failed(Failure),
}

impl Discovery {
    /// The reply, if it says that the server speaks 2026-07-28.
    pub fn modern_reply(&self) -> Option<&Reply> {
        match self {
            Self::Answered(reply) if speaks_newest(reply) => Some(reply),
            _ => None,
        }
    }

    /// The crash or hang, if that is how the server took a method that it does not know.
    pub fn downfall(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) if matches!(failure.cause, Cause::Crash | Cause::Timeout) => {
                Some(failure)
            }
            _ => None,
        }
    }
}

/// When a server that has read its input and says nothing counts as hung.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patience {
    Short,
    /// Only after the start timeout.
    Full,
}

/// A session that is not open yet.
pub(super) struct Opening<'a> {
    session: &'a mut Session,
    /// An `initialize` that was sent behind `server/discover`.
    follow_up: Option<Ticket>,
}

impl<'a> Opening<'a> {
    pub fn new(session: &'a mut Session) -> Self {
        Self {
            session,
            follow_up: None,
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
        let request = Request::new("server/discover", None).probe();
        let probe = self.session.channel.send(request, deadline)?;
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
            if self.is_accepted(follow_up)
                && !self
                    .comes_within(deadline.or_after(OVERTAKEN), &[probe])
                    .await?
            {
                self.session.channel.intake.requests.remove(probe);
                return Ok(Discovery::Ignored);
            }
        }
        self.session.wait(probe).await.map(Discovery::Answered)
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
                    .comes_within(deadline.or_after(HUNG_AFTER), &tickets)
                    .await?
            {
                let probe = Awaited::new(DISCOVER, Deadline::after(HUNG_AFTER));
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
        let awaited = Awaited::new("`initialize`", Deadline::after(HUNG_AFTER));
        let _ = self.session.channel.pump_for(awaited, &[ticket]).await;
        let is_spoilt = self.session.is_broken() || self.is_accepted(ticket);
        self.session.channel.intake.requests.remove(ticket);
        is_spoilt
    }

    /// Opens a modern session with a server that is known to speak one.
    pub async fn discover(&mut self) -> Result<(), Failure> {
        let mut request = Request::new("server/discover", None);
        request.timeout = Some(self.session.options.start_timeout);
        let reply = self.session.request(request).await?;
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
        let Some(result) = reply.result() else {
            return Err(refused(format!("`initialize` got {}", reply.describe())));
        };
        self.begin(agreed_revision(result)?, result);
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
        let awaited = Awaited::new("HTTP GET", Deadline::after(OVERTAKEN));
        self.session.channel.pump_for(awaited, &[stream]).await?;
        self.session.channel.intake.requests.remove(stream);
        Ok(())
    }

    /// Whether the server speaks HTTP+SSE, which the session then uses.
    async fn open_old_stream(&mut self, deadline: Deadline) -> Result<bool, Failure> {
        let awaited = Awaited::new(
            "the HTTP+SSE stream",
            deadline.or_after(self.session.options.timeout),
        );
        let channel = &mut self.session.channel;
        let Some(http) = channel.connection.http_mut() else {
            return Ok(false);
        };
        let exchange = http
            .open_old_stream()
            .map_err(|problem| Failure::new(Cause::Transport, problem))?;
        let sent = Sent {
            other: Some(Method::GET.to_string()),
            ..Sent::plain(Json::Null)
        };
        let carrier = Carrier {
            sent: Rc::new(sent),
            ticket: None,
            head: None,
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

/// A server that answers every method with some result is not modern for that.
fn speaks_newest(reply: &Reply) -> bool {
    let Some(result) = reply.result() else {
        return false;
    };
    match result["supportedVersions"].items() {
        [] => result.get("resultType").is_some() && result.get("capabilities").is_some(),
        versions => versions.contains(&Revision::NEWEST.as_str().into()),
    }
}
