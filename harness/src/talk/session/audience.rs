//! Those who follow a connection: the checks that watch its traffic, and the record.

use super::envelope::SUBSCRIPTION_ID;
use super::options::Options;
use super::traffic::{Received, Seen, Sent, Tap, Traffic};
use crate::base::json::Json;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::record::{Record, Sender};
use std::rc::Rc;

/// A server can flood before its handshake too.
const MOST_HELD: usize = 200;

/// What the two sides have agreed on, which says how to read their traffic.
pub(super) struct SessionTerms {
    pub revision: Revision,
    pub transport: Transport,
    /// The result of `initialize` or `server/discover`; null until it has come.
    pub opening: Json,
}

pub(super) struct Audience {
    pub terms: SessionTerms,
    connection: usize,
    client_capabilities: Json,
    tap: Tap,
    record: Option<Record>,
    /// Traffic waits here until the handshake has settled the revision.
    held: Option<Vec<Traffic>>,
    /// Traffic waits here between [`Self::pause`] and [`Self::resume`].
    postponed: Option<Vec<Traffic>>,
    left_out: Vec<Rc<Sent>>,
    /// A process of 2026-07-28 was sent `initialize`, and has not refused it.
    may_serve_handshake_era: bool,
}

impl Audience {
    pub fn new(connection: usize, terms: SessionTerms, options: &Options) -> Self {
        Self {
            terms,
            connection,
            client_capabilities: options.client_capabilities.clone(),
            tap: options.tap.clone(),
            record: options.record.clone(),
            held: Some(Vec::new()),
            postponed: None,
            left_out: Vec::new(),
            may_serve_handshake_era: false,
        }
    }

    pub fn record(&self, sender: Sender, bytes: &[u8]) {
        if let Some(record) = &self.record {
            record.add(self.connection, sender, bytes);
        }
    }

    pub fn pause(&mut self) {
        self.postponed.get_or_insert_default();
    }

    pub fn resume(&mut self) {
        for traffic in self.postponed.take().unwrap_or_default() {
            self.show(traffic);
        }
    }

    pub fn show(&mut self, traffic: Traffic) {
        if let Some(postponed) = &mut self.postponed {
            return postponed.push(traffic);
        }
        self.note_era(&traffic);
        if self.is_left_out(&traffic) {
            return;
        }
        match &mut self.held {
            Some(held) if held.len() < MOST_HELD => held.push(traffic),
            _ => (self.tap)(&Seen {
                traffic: &traffic,
                revision: self.terms.revision,
                transport: self.terms.transport,
                connection: self.connection,
                capabilities: &self.terms.opening["capabilities"],
                client_capabilities: &self.client_capabilities,
            }),
        }
    }

    /// The status of the last HTTP response that is still held.
    pub fn last_held_status(&self) -> Option<u16> {
        self.held
            .as_ref()?
            .iter()
            .rev()
            .find_map(|traffic| match traffic {
                Traffic::Head(_, head) => Some(head.status),
                _ => None,
            })
    }

    /// Forgets the traffic so far, which was an attempt on another transport.
    pub fn start_over(&mut self, transport: Transport) {
        self.terms.transport = transport;
        self.held = Some(Vec::new());
    }

    /// Shows the traffic so far, but for the other era's opening, which is not this revision's.
    pub fn begin(&mut self, opening: Json) {
        self.terms.opening = opening;
        let foreign_method = if self.terms.revision.is_modern() {
            "initialize"
        } else {
            "server/discover"
        };
        for traffic in self.held.take().unwrap_or_default() {
            if let Traffic::Sent(sent) = &traffic
                && sent.method() == foreign_method
            {
                self.leave_out(sent);
            }
            self.show(traffic);
        }
    }

    /// Shows all traffic as it comes, on a connection that will have no opening.
    pub fn begin_unopened(&mut self, client_capabilities: &Json) {
        self.client_capabilities = client_capabilities.clone();
        self.begin(Json::Null);
    }

    /// Keeps a request, and its reply however late, from the checks that watch.
    pub fn leave_out(&mut self, sent: &Rc<Sent>) {
        self.left_out.push(Rc::clone(sent));
    }

    /// A server that accepts `initialize` may log and ping from then on, as that era allows.
    fn note_era(&mut self, traffic: &Traffic) {
        if !self.terms.revision.is_modern() || self.held.is_some() {
            return;
        }
        match traffic {
            Traffic::Sent(sent) if sent.method() == "initialize" => {
                self.may_serve_handshake_era = self.terms.transport == Transport::Stdio;
            }
            Traffic::Received(Received {
                request: Some(request),
                message,
                ..
            }) if request.method() == "initialize" && message.get("error").is_some() => {
                self.may_serve_handshake_era = false;
            }
            _ => {}
        }
    }

    fn is_left_out(&self, traffic: &Traffic) -> bool {
        match traffic {
            Traffic::Sent(sent)
            | Traffic::Head(sent, _)
            | Traffic::ResumedWithNoStream(sent, _)
            | Traffic::EventId(sent, _) => self.has_left_out(sent),
            Traffic::Received(received) => self.is_for_one_left_out(received),
            Traffic::Noise { .. } => false,
        }
    }

    fn is_for_one_left_out(&self, received: &Received) -> bool {
        let message = &received.message;
        if let Some(request) = &received.request {
            return self.has_left_out(request);
        }
        // A second reply has no request any more.
        if message.get("method").is_none() {
            return self.has_left_out_id(&message["id"]);
        }
        let is_for_handshake = received.carrier.as_ref().is_some_and(|(sent, _)| {
            self.terms.revision.is_modern() && sent.method() == "initialize"
        });
        self.may_serve_handshake_era
            || is_for_handshake
            || self.has_left_out_id(&message["params"]["_meta"][SUBSCRIPTION_ID])
    }

    fn has_left_out(&self, request: &Rc<Sent>) -> bool {
        self.left_out.iter().any(|sent| Rc::ptr_eq(sent, request))
    }

    fn has_left_out_id(&self, id: &Json) -> bool {
        !id.is_null() && self.left_out.iter().any(|sent| sent.message["id"] == *id)
    }
}
