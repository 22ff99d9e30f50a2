//! What passed over a connection, as the checks that watch a run see it.

use crate::base::json::Json;
use crate::base::limits::{MAX_DEPTH, TooManyValues};
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::Head;
use std::rc::Rc;
use std::sync::Arc;

/// Something that the harness sent.
#[derive(Debug)]
pub(crate) struct Sent {
    /// Null for bytes that are not JSON, and for an HTTP request with no body.
    pub message: Json,
    /// Those bytes, or the HTTP method.
    pub other: Option<String>,
    /// Irregular on purpose: a probe, raw bytes, or changed headers.
    pub probe: bool,
    /// Sent by a clean-up step.
    pub cleanup: bool,
    /// Some of its HTTP headers were replaced or left out.
    pub has_changed_headers: bool,
    /// The id of another session that it names, if its headers are otherwise the usual ones.
    pub second_session: Option<String>,
    /// The tool list that was current.
    pub listing: Option<Arc<Listing>>,
}

impl Sent {
    /// A regular message that calls no tool.
    pub fn plain(message: Json) -> Self {
        Self {
            message,
            other: None,
            probe: false,
            cleanup: false,
            has_changed_headers: false,
            second_session: None,
            listing: None,
        }
    }

    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or_default()
    }

    pub fn is_notification(&self) -> bool {
        self.message.get("method").is_some() && self.message.get("id").is_none()
    }

    /// Whether it is the GET for what belongs to no request.
    pub fn opens_standalone_stream(&self) -> bool {
        self.other.as_deref() == Some("GET") && !self.probe
    }

    /// Whether it answers a request of the server's.
    pub fn is_answer(&self) -> bool {
        !self.probe && self.message.get("id").is_some() && self.message.get("method").is_none()
    }

    /// The definition of the listed tool that it calls.
    pub fn tool(&self) -> Option<&Json> {
        if self.method() != "tools/call" {
            return None;
        }
        let name = self.message["params"]["name"].as_str()?;
        self.listing.as_ref()?.find(name)
    }
}

/// A JSON value from the server. It need not be a valid message.
#[derive(Debug)]
pub(crate) struct Received {
    pub message: Rc<Json>,
    /// What a response was matched to. That can be a notification, or a request whose id differs.
    pub request: Option<Rc<Sent>>,
    /// Its id is that of a request which had been answered already.
    pub repeated: bool,
    /// It came in a JSON array.
    pub batched: bool,
    pub duplicate_key: Option<String>,
    /// Over HTTP, the request in whose response it came, and that response's head.
    pub carrier: Option<(Rc<Sent>, Rc<Head>)>,
}

#[derive(Debug)]
pub(crate) enum Traffic {
    Sent(Rc<Sent>),
    Received(Received),
    /// A line, body or event that is not JSON. `number` counts them all from 1.
    Noise {
        number: usize,
        text: String,
        problem: Unreadable,
    },
    Head(Rc<Sent>, Rc<Head>),
    /// The response to the GET that resumed the stream of this.
    ResumedWithNoStream(Rc<Sent>, Rc<Head>),
    /// The id of an event in the response to this.
    EventId(Rc<Sent>, String),
}

pub(crate) struct Seen<'a> {
    pub traffic: &'a Traffic,
    pub revision: Revision,
    pub transport: Transport,
    /// Differs between the connections of a run, whose traffic can interleave.
    pub connection: usize,
    /// The server's capabilities, and those that the harness declared in `initialize`.
    pub capabilities: &'a Json,
    pub client_capabilities: &'a Json,
}

/// Gets all traffic as it passes, so that none of it has to be kept.
pub(crate) type Tap = Rc<dyn Fn(&Seen<'_>)>;

/// Why a line, body or event could not be read as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    InvalidUtf8,
    /// It is past the harness's limit on nesting, so it may well be a valid message.
    TooDeep,
    /// The same for the limit on values.
    TooManyValues,
    Empty,
    NotJson,
}

/// To follow "is".
impl std::fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::InvalidUtf8 => formatter.write_str("invalid UTF-8"),
            Self::TooDeep => write!(
                formatter,
                "JSON nested deeper than the limit of {MAX_DEPTH} levels"
            ),
            Self::TooManyValues => write!(formatter, "JSON {TooManyValues}"),
            Self::Empty => formatter.write_str("an empty line"),
            Self::NotJson => formatter.write_str("not JSON"),
        }
    }
}
