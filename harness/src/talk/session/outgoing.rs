//! Putting a request on the wire.

use super::{Cause, Content, Failure, Reply, Request, Sent, Session, Traffic, answers, headers};
use crate::base::json;
use crate::base::json::{Json, json};
use crate::talk::wire::{Connection, Exchange, Head, HttpRequest};
use std::rc::Rc;

/// A server that asks without reading the answers gets no more of them.
const MOST_BACKLOG_BYTES: usize = 8 << 20;
const MOST_OPEN_EXCHANGES: usize = 64;

/// Names something that was sent, to wait for it or cancel it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

pub(super) struct Pending {
    pub sent: Rc<Sent>,
    pub name: String,
    pub exchange: Option<Exchange>,
    pub expects: Expects,
    pub cleanup: bool,
    pub reply: Reply,
    /// Set once nothing more will come: `Some` holds why the transport failed.
    pub done: Option<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expects {
    Reply,
    /// A probe: a reply, silence or a bare HTTP status.
    Anything,
    /// A notification, which over HTTP still gets a status.
    Nothing,
    /// Only the head of an HTTP response, whose stream may stay open.
    Head,
}

/// An HTTP request whose response is still arriving.
pub(super) struct Carrier {
    pub sent: Rc<Sent>,
    pub ticket: Option<Ticket>,
    pub head: Option<Rc<Head>>,
}

pub(super) fn client_info() -> Json {
    json!({"name": "mcp-conform", "version": env!("CARGO_PKG_VERSION")})
}

impl Session {
    /// Sends without waiting. [`Self::wait`] gives the reply.
    pub fn send(&mut self, request: &Request) -> Result<Ticket, Failure> {
        if let Some(failure) = &self.broken {
            return Err(failure.as_consequence());
        }
        if self.options.interrupt.has_come() && !request.cleanup {
            return Err(Failure::interrupted());
        }
        let message = self.message(request);
        let (body, other) = match &request.content {
            Content::Raw(bytes) => (
                Some(bytes.clone()),
                Some(String::from_utf8_lossy(bytes).into_owned()),
            ),
            Content::Http(method) => (None, Some(method.to_string())),
            _ => (
                Some(
                    if request.ascii {
                        message.ascii()
                    } else {
                        message.compact()
                    }
                    .into_bytes(),
                ),
                None,
            ),
        };
        let probe = request.probe || request.bare || !request.headers.is_empty();
        let sent = Rc::new(Sent {
            message,
            other,
            probe,
            listing: self.listing.clone(),
        });
        self.called_since_listing |= sent.method() == "tools/call";
        sent.tool()
            .iter()
            .for_each(|tool| self.history.note_call(crate::model::catalog::name_of(tool)));
        let expects = match &request.content {
            Content::Notification { .. } => Expects::Nothing,
            Content::Http(_) => Expects::Head,
            _ if request.probe => Expects::Anything,
            _ => Expects::Reply,
        };
        self.last_ticket += 1;
        let ticket = Ticket(self.last_ticket);
        let exchange = self.transmit(&sent, body, request, Some(ticket))?;
        if sent.is_notification() {
            self.unconfirmed = Some((ticket, Rc::clone(&sent)));
        }
        let done = (expects == Expects::Nothing && exchange.is_none()).then_some(None);
        let name = request.name();
        self.pending.insert(
            ticket,
            Pending {
                sent,
                name,
                exchange,
                expects,
                cleanup: request.cleanup,
                reply: Reply::default(),
                done,
            },
        );
        Ok(ticket)
    }

    /// The `_meta` that every request carries in 2026-07-28.
    pub fn request_meta(&self, client_capabilities: Json) -> Json {
        json!({
            (headers::VERSION_KEY): self.revision.as_str(),
            "io.modelcontextprotocol/clientInfo": client_info(),
            "io.modelcontextprotocol/clientCapabilities": client_capabilities
        })
    }

    fn message(&mut self, request: &Request) -> Json {
        let mut message = json!({"jsonrpc": "2.0"});
        let (method, mut params) = match &request.content {
            Content::Raw(bytes) => return json::parse(bytes).unwrap_or_default(),
            Content::Http(_) => return Json::Null,
            Content::Request { method, params } | Content::Notification { method, params } => {
                (method, params.clone())
            }
        };
        if matches!(request.content, Content::Request { .. }) {
            let id = request.id.clone().unwrap_or_else(|| {
                self.last_id += 1;
                self.last_id.into()
            });
            message.set("id", id);
            if self.revision.is_modern() && !request.bare {
                let params = params.get_or_insert_with(Json::object);
                let mut meta = self.request_meta(answers::capabilities(
                    request.answers.iter().map(|(method, _)| *method),
                ));
                params["_meta"]
                    .members()
                    .for_each(|(key, value)| meta.set(key, value));
                params.set("_meta", meta);
            }
        }
        message.set("method", method);
        params
            .into_iter()
            .for_each(|params| message.set("params", params));
        message
    }

    /// Answers one of the server's own requests.
    pub(super) fn answer(&mut self, asked: &Json) {
        let congested = match &self.connection {
            Connection::Stdio(stdio) => stdio.backlog() > MOST_BACKLOG_BYTES,
            Connection::Http(http) => http.open_exchanges() > MOST_OPEN_EXCHANGES,
        };
        if !congested {
            let message = self.answers.response(asked);
            let body = Some(message.compact().into_bytes());
            let sent = Rc::new(Sent {
                message,
                other: None,
                probe: false,
                listing: None,
            });
            let _ = self.transmit(&sent, body, &Request::raw(""), None);
        }
    }

    fn transmit(
        &mut self,
        sent: &Rc<Sent>,
        body: Option<Vec<u8>>,
        request: &Request,
        ticket: Option<Ticket>,
    ) -> Result<Option<Exchange>, Failure> {
        self.log(
            '>',
            body.as_deref()
                .or(sent.other.as_deref().map(str::as_bytes))
                .unwrap_or_default(),
        );
        let exchange = match (&mut self.connection, body) {
            (Connection::Stdio(_), None) => {
                return Err(Failure::new(
                    Cause::NotSent,
                    format!("{} needs --url", request.name()),
                ));
            }
            (Connection::Stdio(stdio), Some(line)) => {
                stdio.send(&line);
                None
            }
            (Connection::Http(http), body) => {
                let modern = self.revision.is_modern();
                let mut headers = if modern {
                    headers::mirrored(&sent.message, sent.tool())
                } else {
                    Vec::new()
                };
                headers.extend(request.headers.iter().cloned());
                let method = if let Content::Http(method) = &request.content {
                    Some(method.clone())
                } else {
                    None
                };
                let resumable = !modern && matches!(request.content, Content::Request { .. });
                let begun = http.send(HttpRequest {
                    method,
                    headers,
                    body,
                    resumable,
                });
                let exchange = begun.map_err(|problem| Failure::new(Cause::NotSent, problem))?;
                self.carriers.insert(
                    exchange,
                    Carrier {
                        sent: Rc::clone(sent),
                        ticket,
                        head: None,
                    },
                );
                Some(exchange)
            }
        };
        self.show(Traffic::Sent(Rc::clone(sent)));
        Ok(exchange)
    }
}
