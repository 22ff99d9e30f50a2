//! What is sent to a server.

use super::reply::Reply;
use crate::base::json::{self, Json, json};
use crate::model::revision::Revision;
use crate::talk::wire::LAST_EVENT_HEADER;
use std::rc::Rc;
use std::time::Duration;

/// Called with a reply that comes after the harness has stopped waiting for it.
/// One with no message means that the connection was lost while a reply could still have come.
#[derive(Clone)]
pub(crate) struct LateReply(pub Rc<dyn Fn(&Reply)>);

/// Names something that was sent, to wait for it or cancel it. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

impl Ticket {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// What must come before a request is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expects {
    Reply,
    /// For a probe: a reply, silence or a bare HTTP status.
    Anything,
    /// For a notification, which over HTTP still gets a status.
    Nothing,
    /// Only the head of an HTTP response, whose stream may stay open.
    Head,
}

impl Expects {
    pub fn may_get_message(self) -> bool {
        matches!(self, Self::Reply | Self::Anything)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// A request, which gets an id and, in 2026-07-28, the `_meta` fields that `params` lacks.
    Request {
        method: String,
        params: Option<Json>,
    },
    Notification {
        method: String,
        params: Option<Json>,
    },
    /// Bytes as they are: one line on stdio, one POST body over HTTP.
    Raw(Vec<u8>),
    /// An HTTP request with no body, such as GET or DELETE.
    Http(reqwest::Method),
}

#[derive(Clone)]
pub(crate) struct Request {
    pub content: Content,
    /// In place of the next number.
    pub id: Option<Json>,
    /// In place of `--timeout`.
    pub timeout: Option<Duration>,
    /// If no reply has come by then, it is cancelled in the way of the revision. Its reply is then
    /// null, and a real one that comes later is no fault.
    pub cancel_after: Option<Duration>,
    /// For [`Content::Http`]: another path on the server's origin. The body of the response is
    /// then a document and no message.
    pub path: Option<String>,
    /// Over HTTP, these replace the usual headers; `None` takes one out.
    pub headers: Vec<(String, Option<String>)>,
    /// Results for the server's own requests, by method.
    pub answers: Vec<(&'static str, Vec<Json>)>,
    /// Sends `params` with no `_meta` added.
    pub bare: bool,
    /// Sends no progress token, as most clients do.
    pub is_without_token: bool,
    /// Sends characters outside ASCII as `\u` escapes.
    pub ascii: bool,
    /// Written in several pieces with pauses between them. One cut is inside a character.
    pub in_pieces: bool,
    /// Over HTTP, each word in the name of a header starts with a capital.
    pub is_capitalized: bool,
    /// A GET whose stream repeats messages that have come already. The replies among them are kept
    /// in the `batch` of its own, and the checks that watch see none.
    pub is_replay: bool,
    /// Something that a server may ignore or refuse. Silence, or an HTTP status with no message,
    /// is then a reply and no failure.
    pub probe: bool,
    /// For a probe: a reply is owed all the same, so it gets the whole timeout.
    pub is_owed: bool,
    /// It is of another era than the session, or of none, so the checks that watch do not see it.
    pub is_foreign: bool,
    /// Only what comes in its own HTTP response can answer it.
    pub is_of_another_client: bool,
    pub on_late_reply: Option<LateReply>,
    /// Sent even after Ctrl-C, with little patience.
    pub cleanup: bool,
    /// HTTP statuses that are an answer here, although they usually mean "busy" or "not allowed".
    pub statuses: Vec<u16>,
    /// The name of a probe that it follows, and which may be why it gets no reply.
    pub behind: Option<String>,
}

impl Request {
    fn of(content: Content) -> Self {
        Self {
            probe: matches!(content, Content::Raw(_) | Content::Http(_)),
            content,
            id: None,
            timeout: None,
            cancel_after: None,
            path: None,
            headers: Vec::new(),
            answers: Vec::new(),
            bare: false,
            is_without_token: false,
            ascii: false,
            in_pieces: false,
            is_capitalized: false,
            is_replay: false,
            cleanup: false,
            is_owed: false,
            is_foreign: false,
            is_of_another_client: false,
            on_late_reply: None,
            statuses: Vec::new(),
            behind: None,
        }
    }

    pub fn new(method: impl Into<String>, params: impl Into<Option<Json>>) -> Self {
        Self::of(Content::Request {
            method: method.into(),
            params: params.into(),
        })
    }

    /// The request of a revision that takes a server the least work.
    pub fn cheapest(revision: Revision) -> Self {
        let method = if revision.is_modern() {
            "server/discover"
        } else {
            "ping"
        };
        Self::new(method, None)
    }

    pub fn call(tool: &str, arguments: Json) -> Self {
        Self::new("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn listen(filter: Json) -> Self {
        Self::new("subscriptions/listen", json!({"notifications": filter}))
    }

    pub fn notification(method: impl Into<String>, params: impl Into<Option<Json>>) -> Self {
        Self::of(Content::Notification {
            method: method.into(),
            params: params.into(),
        })
    }

    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(Content::Raw(bytes.into()))
    }

    pub fn http(method: reqwest::Method) -> Self {
        Self::of(Content::Http(method))
    }

    pub fn probe(self) -> Self {
        Self {
            probe: true,
            ..self
        }
    }

    /// A probe that is owed a reply.
    pub fn owed(mut self) -> Self {
        self.is_owed = true;
        self.probe()
    }

    pub fn accepting(mut self, statuses: &[u16]) -> Self {
        self.statuses = statuses.to_vec();
        self
    }

    pub fn header(mut self, name: &str, value: Option<&str>) -> Self {
        self.headers
            .push((name.to_owned(), value.map(str::to_owned)));
        self
    }

    pub(super) fn expects(&self) -> Expects {
        match self.content {
            Content::Notification { .. } => Expects::Nothing,
            Content::Http(_) => Expects::Head,
            Content::Request { .. } | Content::Raw(_) if self.probe => Expects::Anything,
            Content::Request { .. } | Content::Raw(_) => Expects::Reply,
        }
    }

    /// None for all but a JSON-RPC request.
    pub fn method(&self) -> Option<&str> {
        match &self.content {
            Content::Request { method, .. } => Some(method),
            _ => None,
        }
    }

    /// None for all but a JSON-RPC request that has `params`.
    pub fn is_subscription(&self) -> bool {
        self.method() == Some("subscriptions/listen")
    }

    pub fn params_mut(&mut self) -> Option<&mut Json> {
        match &mut self.content {
            Content::Request { params, .. } => params.as_mut(),
            _ => None,
        }
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        match &self.content {
            Content::Request {
                method,
                params: Some(params),
            } if method == "tools/call" => params["name"].as_str(),
            _ => None,
        }
    }

    /// "the call of `search`" or "`ping`", for messages.
    pub fn name(&self) -> String {
        if let Some(probe) = &self.behind {
            return format!("{probe} or the request behind it");
        }
        match (&self.content, self.tool()) {
            (_, Some(tool)) => format!("the call of `{tool}`"),
            (Content::Request { method, .. } | Content::Notification { method, .. }, _) => {
                format!("`{method}`")
            }
            (Content::Raw(bytes), _) => name_of_raw(bytes),
            (Content::Http(method), _) => match &self.path {
                Some(path) => format!("HTTP {method} {path}"),
                None if self
                    .headers
                    .iter()
                    .any(|(name, _)| name == LAST_EVENT_HEADER) =>
                {
                    format!("HTTP {method} (with Last-Event-ID)")
                }
                None => format!("HTTP {method}"),
            },
        }
    }
}

fn name_of_raw(bytes: &[u8]) -> String {
    let message = json::parse(bytes).unwrap_or_default();
    match message["method"].as_str() {
        _ if message.get("result").is_some() => "a posted reply".to_owned(),
        Some(method) if message.get("id").is_none() => format!("`{method}`"),
        _ => "the raw bytes".to_owned(),
    }
}
