//! Opening a connection in either era, and finding out which a server speaks.

use super::outgoing::{Carrier, client_info};
use super::waiting::Deadline;
use super::{Cause, Failure, Reply, Request, Sent, Session, Ticket, Traffic};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::Connection;
use std::rc::Rc;
use std::time::Duration;

/// After this much silence `initialize` is sent behind `server/discover`.
const FOLLOW_UP: Duration = Duration::from_secs(1);
/// How long a server that has read both may stay silent before it counts as hung by the probe.
const HUNG_AFTER: Duration = Duration::from_secs(2);
/// How long `server/discover` may lag behind the reply to `initialize`.
const OVERTAKEN: Duration = Duration::from_millis(300);
const INPUT_CHECK: Duration = Duration::from_millis(100);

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

/// What is left after the probe.
pub(super) struct Probed {
    pub discovery: Discovery,
    /// The `initialize` that was sent behind it.
    pub follow_up: Option<Ticket>,
}

impl Session {
    /// Sends `server/discover`. Silence looks like a slow start, so `initialize` follows to tell them apart.
    pub(super) async fn probe(&mut self, patient: bool) -> Probed {
        let mut follow_up = None;
        let discovery = self
            .await_discovery(patient, &mut follow_up)
            .await
            .unwrap_or_else(Discovery::Failed);
        Probed {
            discovery,
            follow_up,
        }
    }

    async fn await_discovery(
        &mut self,
        patient: bool,
        follow_up: &mut Option<Ticket>,
    ) -> Result<Discovery, Failure> {
        const NAME: &str = "`server/discover`";
        let deadline = Deadline::after(self.options.start_timeout);
        let within = |length: Duration| Deadline::after(length.min(deadline.left()));
        let probe = self.send(&Request::new("server/discover", None).probe())?;
        if self.transport() == Transport::Stdio
            && !self
                .pump(within(FOLLOW_UP), NAME, false, |session| {
                    session.is_done(probe)
                })
                .await?
        {
            let behind = *follow_up.insert(self.send(&self.initialize(Revision::NEWEST_LEGACY))?);
            let either = |session: &Self| session.is_done(probe) || session.is_done(behind);
            while !self.pump(within(INPUT_CHECK), NAME, false, either).await? {
                let has_read = matches!(&self.connection, Connection::Stdio(stdio) if stdio.has_read_everything() == Some(true));
                if deadline.left().is_zero() {
                    return Err(self
                        .time_out("`server/discover` or `initialize`", deadline)
                        .await);
                } else if has_read
                    && !patient
                    && !self.pump(within(HUNG_AFTER), NAME, false, either).await?
                {
                    return Err(self.time_out(NAME, Deadline::after(HUNG_AFTER)).await);
                }
            }
            let accepted = self
                .reply_so_far(behind)
                .is_some_and(|reply| reply.result().is_some());
            if accepted
                && !self
                    .pump(within(OVERTAKEN), NAME, false, |session| {
                        session.is_done(probe)
                    })
                    .await?
            {
                self.pending.remove(&probe);
                return Ok(Discovery::Ignored);
            }
        }
        self.finish(probe, deadline).await.map(Discovery::Answered)
    }

    /// Whether an `initialize` behind the probe was accepted, which may have tied the process to its era.
    pub(super) async fn accepted(&mut self, follow_up: Option<Ticket>) -> bool {
        let Some(ticket) = follow_up else {
            return false;
        };
        let _ = self
            .pump(
                Deadline::after(HUNG_AFTER),
                "`initialize`",
                false,
                |session| session.is_done(ticket),
            )
            .await;
        self.is_broken()
            || self
                .pending
                .remove(&ticket)
                .is_some_and(|pending| pending.reply.result().is_some())
    }

    pub(super) async fn discover(&mut self) -> Result<(), Failure> {
        let request = Request {
            timeout: Some(self.options.start_timeout),
            ..Request::new("server/discover", None)
        };
        let reply = self.request(request).await?;
        self.begin_modern(&reply)
    }

    pub(super) fn begin_modern(&mut self, reply: &Reply) -> Result<(), Failure> {
        let Some(result) = reply.result().filter(|_| speaks_newest(reply)) else {
            return Err(Failure::new(
                Cause::Refused,
                format!("`server/discover` got {}", reply.describe()),
            ));
        };
        self.begin(result, "initialize");
        Ok(())
    }

    fn initialize(&self, offer: Revision) -> Request {
        let params = json!({
            "protocolVersion": offer.as_str(),
            "capabilities": &self.options.client_capabilities,
            "clientInfo": client_info()
        });
        Request {
            bare: self.revision.is_modern(),
            ..Request::new("initialize", params)
        }
    }

    /// The legacy handshake. The revision becomes the one that the server answers with.
    pub(super) async fn shake_hands(
        &mut self,
        offer: Revision,
        sent: Option<Ticket>,
        patience: Duration,
    ) -> Result<(), Failure> {
        self.revision = offer;
        let deadline = Deadline::after(patience);
        let ticket = sent.map_or_else(|| self.send(&self.initialize(offer)), Ok)?;
        let mut outcome = self.finish(ticket, deadline).await;
        if self.transport() == Transport::Http
            && !self.is_broken()
            && self.was_turned_away()
            && self.open_old_stream(deadline).await?
        {
            let ticket = self.send(&self.initialize(offer))?;
            outcome = self.finish(ticket, deadline).await;
        }
        let reply = outcome?;
        let refused = |message| Failure::new(Cause::Refused, message);
        let result = reply
            .result()
            .ok_or_else(|| refused(format!("`initialize` got {}", reply.describe())))?;
        let named = result["protocolVersion"]
            .as_str()
            .and_then(|name| Revision::parse(name).ok());
        self.revision = named.filter(|revision| !revision.is_modern()).ok_or_else(|| {
            let version = text::brief(&result["protocolVersion"]);
            refused(format!(
                "`initialize` was answered with the `protocolVersion` {version}, which is no revision with a handshake"
            ))
        })?;
        self.begin(result, "server/discover");
        self.request(Request::notification("notifications/initialized", None))
            .await?;
        if self.transport() == Transport::Http {
            // Notifications outside a request come on this stream. Some servers hold its head back.
            let stream = self.send(&Request {
                probe: false,
                ..Request::http(reqwest::Method::GET)
            })?;
            self.pump(Deadline::after(OVERTAKEN), "HTTP GET", false, |session| {
                session.is_done(stream)
            })
            .await?;
            self.pending.remove(&stream);
        }
        Ok(())
    }

    /// The statuses by which the specification recognises a server on HTTP+SSE.
    fn was_turned_away(&self) -> bool {
        let mut heads = self.held.iter().flatten().rev();
        matches!(heads.find(|traffic| matches!(traffic, Traffic::Head(..))), Some(Traffic::Head(_, head)) if matches!(head.status, 400 | 404 | 405))
    }

    async fn open_old_stream(&mut self, deadline: Deadline) -> Result<bool, Failure> {
        let Connection::Http(http) = &mut self.connection else {
            return Ok(false);
        };
        let exchange = http
            .open_old_stream()
            .map_err(|problem| Failure::new(Cause::Transport, problem))?;
        let sent = Rc::new(Sent {
            message: Json::Null,
            other: Some("GET".into()),
            probe: false,
            listing: None,
        });
        self.carriers.insert(
            exchange,
            Carrier {
                sent,
                ticket: None,
                head: None,
            },
        );
        (self.held, self.oddity) = (Some(Vec::new()), None);
        let opened = |session: &Self| {
            session
                .carriers
                .get(&exchange)
                .is_none_or(|carrier| carrier.head.is_some())
        };
        self.pump(
            Deadline::after(deadline.left().min(self.options.timeout)),
            "the HTTP+SSE stream",
            false,
            opened,
        )
        .await?;
        match self.oddity.take() {
            _ if matches!(&self.connection, Connection::Http(http) if http.has_old_endpoint()) => {
                Ok(true)
            }
            Some(problem) => Err(Failure::new(
                Cause::Transport,
                format!("the server may speak HTTP+SSE, but {problem}"),
            )),
            None => Ok(false),
        }
    }

    /// Shows the traffic so far, but for the other era's opening, which this revision does not govern.
    fn begin(&mut self, opening: &Json, foreign_method: &str) {
        self.opening = opening.clone();
        if let Connection::Http(http) = &mut self.connection {
            http.version =
                (self.revision >= Revision::V2025_06_18).then_some(self.revision.as_str());
        }
        for traffic in self.held.take().unwrap_or_default() {
            let request = match &traffic {
                Traffic::Sent(sent) | Traffic::Head(sent, _) => Some(sent),
                Traffic::Received(received) => received.request.as_ref(),
                Traffic::Noise { .. } => None,
            };
            if request.is_none_or(|request| request.method() != foreign_method) {
                self.show(traffic);
            }
        }
    }
}

/// A server that answers every method with some result is not modern for that.
pub(super) fn speaks_newest(reply: &Reply) -> bool {
    reply
        .result()
        .is_some_and(|result| match result["supportedVersions"].as_array() {
            Some(versions) if !versions.is_empty() => {
                versions.contains(&Revision::NEWEST.as_str().into())
            }
            _ => result.get("resultType").is_some() && result.get("capabilities").is_some(),
        })
}
