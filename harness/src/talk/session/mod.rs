//! A conversation with a server: eras, request ids, pagination, and answers to its own requests.

pub(crate) mod answers;
mod failure;
mod handshake;
mod headers;
mod history;
mod incoming;
mod listing;
mod outgoing;
mod request;
mod server;
mod traffic;
mod transcript;
mod waiting;

pub(crate) use failure::{Cause, Failure};
pub(crate) use handshake::Discovery;
pub(crate) use history::ListChange;
pub(crate) use outgoing::Ticket;
pub(crate) use request::{Content, Reply, Request};
pub(crate) use server::{Opened, Server};
pub(crate) use traffic::{Received, Seen, Sent, Tap, Traffic, Unreadable};
pub(crate) use transcript::Transcript;
pub(crate) use waiting::GRACE;

use crate::base::interrupt::Interrupt;
use crate::base::json::{Json, json};
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::{Connection, Ending, Exchange};
use answers::Answers;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// How long a server gets to exit by itself once its input is closed.
pub(crate) const EXIT_PATIENCE: Duration = Duration::from_millis(500);
const MOST_INPUT_ROUNDS: usize = 32;

#[derive(Clone)]
pub(crate) struct Options {
    pub timeout: Duration,
    pub start_timeout: Duration,
    /// How many sessions may be open at once.
    pub jobs: usize,
    /// What `initialize` declares.
    pub client_capabilities: Json,
    pub interrupt: Interrupt,
    pub tap: Tap,
    pub transcript: Option<Transcript>,
}

/// One connection at one revision. After a [`Failure`] that leaves it broken it sends nothing more.
pub(crate) struct Session {
    pub revision: Revision,
    /// The result of `initialize` or `server/discover`.
    pub opening: Json,
    /// The list as it was last fetched.
    pub listing: Option<Arc<Listing>>,
    /// A tool was called since then, so the list may have changed.
    pub called_since_listing: bool,
    /// The server announced a change since then.
    pub list_changed: bool,
    /// A request other than the opening one got a reply.
    pub has_answered: bool,
    pub history: history::ListHistory,
    /// The latest notifications, oldest first.
    pub notifications: VecDeque<Rc<Json>>,
    /// Few of these are kept, so that a flood cannot fill the memory.
    large_notifications: VecDeque<std::rc::Weak<Json>>,
    options: Options,
    connection: Connection,
    number: usize,
    broken: Option<Failure>,
    ignores_ping: bool,
    last_id: i64,
    last_ticket: u64,
    pending: BTreeMap<Ticket, outgoing::Pending>,
    carriers: HashMap<Exchange, outgoing::Carrier>,
    /// The last notification sent, until a later request is answered: a reply with no id is to it.
    unconfirmed: Option<(Ticket, Rc<Sent>)>,
    answers: Answers,
    received: usize,
    /// The latest thing that could have been meant as the awaited reply.
    oddity: Option<String>,
    /// Traffic waits here until the handshake has settled the revision.
    held: Option<Vec<Traffic>>,
}

impl Session {
    fn new(connection: Connection, number: usize, revision: Revision, options: Options) -> Self {
        Self {
            revision,
            opening: Json::Null,
            listing: None,
            called_since_listing: false,
            list_changed: false,
            has_answered: false,
            history: history::ListHistory::default(),
            notifications: VecDeque::new(),
            large_notifications: VecDeque::new(),
            options,
            connection,
            number,
            broken: None,
            ignores_ping: false,
            last_id: 0,
            last_ticket: 0,
            pending: BTreeMap::new(),
            carriers: HashMap::new(),
            unconfirmed: None,
            answers: Answers::default(),
            received: 0,
            oddity: None,
            held: Some(Vec::new()),
        }
    }

    pub fn transport(&self) -> Transport {
        self.connection.transport()
    }

    pub fn capabilities(&self) -> &Json {
        &self.opening["capabilities"]
    }

    /// Whether a capability such as `tools` or `resources.subscribe` is declared.
    pub fn declares(&self, capability: &str) -> bool {
        let declared = capability
            .split('.')
            .fold(self.capabilities(), |within, key| &within[key]);
        !matches!(declared, Json::Null | Json::Bool(false))
    }

    pub fn http_session_id(&self) -> Option<&str> {
        match &self.connection {
            Connection::Http(http) => http.session.as_deref(),
            Connection::Stdio(_) => None,
        }
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    pub fn has_hung(&self) -> bool {
        self.broken
            .as_ref()
            .is_some_and(|failure| failure.cause == Cause::Timeout)
    }

    /// The scripted methods that the server asked for during the last request.
    pub fn asked(&self) -> &[String] {
        &self.answers.asked
    }

    /// Sends a request and waits for its reply, through any `input_required` rounds, within one deadline.
    pub async fn request(&mut self, mut request: Request) -> Result<Reply, Failure> {
        self.answers = Answers::new(request.answers.clone());
        let deadline = self.deadline(&request);
        for _ in 0..MOST_INPUT_ROUNDS {
            let ticket = self.send(&request)?;
            let reply = self.wait_until(ticket, deadline).await?;
            let more = reply
                .result()
                .filter(|result| result["resultType"].as_str() == Some("input_required"));
            let name = request.name();
            match (more, &mut request.content) {
                (Some(result), Content::Request { params, .. })
                    if self.revision.is_modern() && !request.probe =>
                {
                    if !self
                        .answers
                        .fill(result, params.get_or_insert_with(Json::object))
                    {
                        let asked = crate::base::text::brief(&result["inputRequests"]);
                        return Err(Failure::new(
                            Cause::Refused,
                            format!("{name} needs input that has no `answers`: {asked}"),
                        ));
                    }
                    request.id = None;
                }
                _ => return Ok(reply),
            }
        }
        Err(Failure::new(
            Cause::Refused,
            format!(
                "{} still needed input after {MOST_INPUT_ROUNDS} rounds",
                request.name()
            ),
        ))
    }

    /// Gives up a request that was sent with [`Self::send`], in the way of the revision and transport.
    pub async fn cancel(&mut self, ticket: Ticket) -> Result<(), Failure> {
        let Some(pending) = self.pending.get(&ticket) else {
            return Ok(());
        };
        match (&mut self.connection, pending.exchange) {
            (Connection::Http(http), Some(exchange)) if self.revision.is_modern() => {
                http.hang_up(exchange)
            }
            _ => {
                let params = json!({"requestId": &pending.sent.message["id"]});
                self.request(Request::notification("notifications/cancelled", params))
                    .await?;
            }
        }
        Ok(())
    }

    /// Closes the connection, and gives a stdio server `patience` to exit by itself.
    pub async fn close(&mut self, patience: Duration) -> Ending {
        let was_working = !self.is_broken();
        self.broken
            .get_or_insert_with(|| Failure::new(Cause::NotSent, "the connection was closed"));
        let ending = self.connection.close(patience).await;
        // Late messages answer nothing, but a banner can sit in a buffer until the server exits.
        for line in ending
            .last_lines
            .iter()
            .filter(|line| was_working && crate::base::json::parse(line).is_err())
        {
            let _ = self.take_data(line, None, "the end of input");
        }
        ending
    }

    fn log(&self, mark: char, bytes: &[u8]) {
        if let Some(transcript) = &self.options.transcript {
            transcript.add(self.number, mark, bytes);
        }
    }

    fn show(&mut self, traffic: Traffic) {
        const MOST_HELD: usize = 200;
        match &mut self.held {
            Some(held) if held.len() < MOST_HELD => held.push(traffic),
            _ => (self.options.tap)(&Seen {
                traffic: &traffic,
                revision: self.revision,
                transport: self.transport(),
                connection: self.number,
                capabilities: self.capabilities(),
                client_capabilities: &self.options.client_capabilities,
            }),
        }
    }
}
