//! What passed between a program under test and the upstream that the harness plays for it.

use super::session::{Unreadable, VERSION_KEY};
use crate::base::json::{self, Json};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::text;
use crate::model::transport::Transport;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What an entry counts for besides its text, so that a flood of tiny ones fills the log too.
const ENTRY_BYTES: usize = 1024;
const NOISE_CHARACTERS: usize = 200;
/// The requests by which a client finds out whether it can talk to a server.
const OPENINGS: [&str; 3] = ["initialize", "server/discover", "ping"];

#[derive(Default)]
pub(crate) struct ServedLog {
    /// Oldest first.
    pub entries: Vec<Served>,
    bytes: usize,
}

pub(crate) struct Served {
    pub way: Way,
    pub event: ServedEvent,
    pub at: Instant,
}

/// A stdio connection or an HTTP request. A reply takes the way of its request.
#[derive(Clone, Default)]
pub(crate) struct Way {
    /// All requests of HTTP+SSE have one number, since their replies share a stream.
    pub number: usize,
    pub http: Option<Arc<RequestHead>>,
}

pub(crate) struct RequestHead {
    pub method: String,
    pub path: String,
    /// An object, with the names in lower case.
    pub headers: Json,
}

pub(crate) enum ServedEvent {
    /// A stdio connection or an HTTP request has begun.
    Opened,
    /// A line or a body from the program. It need not be a valid message.
    Input(Json),
    /// A line or a body that is not JSON.
    Noise(Unreadable, String),
    /// A message or a batch from the upstream.
    Output(Json),
    /// The response to an HTTP request gave out this session id.
    Session(String),
    /// The stream with this event id told the program how long to wait before it resumes.
    Retry { event_id: String, wait: Duration },
    /// The program closed the response to a request of 2026-07-28 before its reply. This holds
    /// the `notifications/cancelled` that would say the same on stdio.
    HungUp(Json),
    /// The upstream has closed its connections and forgotten its sessions.
    Restarted,
}

/// A request from the program, and the upstream's reply if it has given one.
pub(crate) struct ServedRequest<'a> {
    pub request: &'a Json,
    pub reply: Option<&'a Json>,
}

impl Way {
    pub fn transport(&self) -> Transport {
        match &self.http {
            None => Transport::Stdio,
            Some(head) if head.is_of_old_transport() => Transport::Sse,
            Some(_) => Transport::Http,
        }
    }
}

impl RequestHead {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers[name].as_str()
    }

    pub fn is_of_old_transport(&self) -> bool {
        self.path == "/sse" || self.path.starts_with("/messages/")
    }
}

impl ServedEvent {
    pub fn of_input(bytes: &[u8]) -> Self {
        let problem = match json::parse(bytes) {
            Ok(value) => return Self::Input(value),
            Err(_) if str::from_utf8(bytes).is_err() => Unreadable::InvalidUtf8,
            Err(_) if bytes.trim_ascii().is_empty() => Unreadable::Empty,
            Err(error) if error.is_too_deep() => Unreadable::TooDeep,
            Err(error) if error.has_too_many_values() => Unreadable::TooManyValues,
            Err(_) => Unreadable::NotJson,
        };
        let start = text::clip(&String::from_utf8_lossy(bytes), NOISE_CHARACTERS);
        Self::Noise(problem, start)
    }

    /// The messages from the program that it holds.
    pub fn inputs(&self) -> &[Json] {
        match self {
            Self::Input(value) => messages_of(value),
            _ => &[],
        }
    }

    /// The messages from the upstream that it holds.
    pub fn outputs(&self) -> &[Json] {
        match self {
            Self::Output(value) => messages_of(value),
            _ => &[],
        }
    }
}

/// The members of a batch, or else the value itself.
fn messages_of(value: &Json) -> &[Json] {
    value.as_array().unwrap_or(std::slice::from_ref(value))
}

/// Whether a request is written as 2026-07-28 has it.
pub(crate) fn is_modern_request(request: &Json) -> bool {
    request["params"]["_meta"].get(VERSION_KEY).is_some()
        || request["method"].as_str() == Some("server/discover")
}

impl ServedLog {
    /// `bytes` is the length of what passed.
    pub fn add(&mut self, way: &Way, event: ServedEvent, bytes: usize) {
        if self.is_full() {
            return;
        }
        self.bytes += ENTRY_BYTES + bytes;
        self.entries.push(Served {
            way: way.clone(),
            event,
            at: Instant::now(),
        });
    }

    /// When the latest entry was made.
    pub fn latest(&self) -> Option<Instant> {
        self.entries.last().map(|entry| entry.at)
    }

    /// Whether it has reached the limit on size, after which nothing is added.
    pub fn is_full(&self) -> bool {
        self.bytes > MESSAGE_BYTES.get()
    }

    /// The requests with this method, from entry `start` on.
    pub fn requests(&self, method: &str, start: usize) -> Vec<ServedRequest<'_>> {
        let mut found = Vec::new();
        for (index, entry) in self.entries.iter().enumerate().skip(start) {
            for request in entry.event.inputs() {
                if request["method"].as_str() == Some(method) {
                    let reply = self.reply_to(request, index);
                    found.push(ServedRequest { request, reply });
                }
            }
        }
        found
    }

    fn reply_to(&self, request: &Json, index: usize) -> Option<&Json> {
        let number = self.entries[index].way.number;
        let later = self.entries[index..].iter();
        later
            .filter(|entry| entry.way.number == number)
            .flat_map(|entry| entry.event.outputs())
            .find(|reply| reply.get("method").is_none() && reply["id"] == request["id"])
    }

    /// The upstream's messages, from entry `start` on.
    pub fn outputs(&self, start: usize) -> impl Iterator<Item = &Json> {
        let later = self.entries.iter().skip(start);
        later.flat_map(|entry| entry.event.outputs())
    }

    /// The program's requests that are no opening, each with its way.
    pub fn work(&self) -> impl Iterator<Item = (&Way, &Json)> {
        let inputs = self.entries.iter().flat_map(|entry| {
            let messages = entry.event.inputs().iter();
            messages.map(|message| (&entry.way, message))
        });
        inputs.filter(|(_, message)| {
            let method = message["method"].as_str();
            message.get("id").is_some() && method.is_some_and(|method| !OPENINGS.contains(&method))
        })
    }

    /// Whether a request with this method got a result.
    pub fn has_served(&self, method: &str) -> bool {
        let mut requests = self.requests(method, 0).into_iter();
        requests.any(|one| one.reply.is_some_and(|reply| reply.get("result").is_some()))
    }

    /// Whether the upstream has given an error, and not a single result.
    pub fn has_only_refused(&self) -> bool {
        self.outputs(0).any(|reply| reply.get("error").is_some())
            && self.outputs(0).all(|reply| reply.get("result").is_none())
    }
}
