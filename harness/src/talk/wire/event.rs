//! What comes from a connection, whichever its transport.

use crate::talk::net::BUSY_STATUSES;
use crate::talk::oauth::StillDenied;
use std::time::Duration;

pub(crate) const SESSION_HEADER: &str = "mcp-session-id";
pub(crate) const LAST_EVENT_HEADER: &str = "last-event-id";
/// The event id by which rmcp means "before the first event", on each stream that it primes.
pub(crate) const START_EVENT_ID: &str = "0";
/// The statuses by which a server says that the credentials are not enough.
pub(crate) const DENIED_STATUSES: [u16; 2] = [401, 403];

/// Numbers the HTTP requests of one connection.
pub(crate) type ExchangeId = u64;

#[derive(Debug)]
pub(crate) enum Event {
    /// A line of stdout, a JSON body or the data of an SSE event, exactly as it came.
    Data(Vec<u8>, Option<ExchangeId>),
    Head(ExchangeId, Head),
    /// The id of an SSE event, ahead of its data. A stream that was cut and resumed may repeat
    /// some, and gives no more.
    SseId(ExchangeId, String),
    /// A message came in an SSE event of this type, which clients pass over.
    Misnamed(String),
    /// A stream ended inside an event that has a message, which clients then drop.
    Unfinished,
    /// The start of the body of a 202 that is labelled as an event stream.
    BodyOfAccepted(ExchangeId, String),
    /// The GET that resumes the stream of a request succeeded, but with no event stream.
    ResumedWithNoStream(ExchangeId, Head),
    /// The request got a status such as 429, and will be sent again after `wait`.
    Busy {
        exchange: ExchangeId,
        status: u16,
        wait: Duration,
    },
    /// The request waits this much longer: for a token, or before its stream is resumed.
    Held(ExchangeId, Duration),
    Gap(StreamGap),
    /// The response is over; with the reason, if it broke off or never began.
    End(ExchangeId, Option<BreakOff>),
    /// A message passed the limit on size.
    Oversized,
    /// Nothing more will come.
    Closed,
}

/// The time from a cut in the GET stream until it is open again. With no event id to resume from,
/// what the server sends in between is lost.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StreamGap {
    Begins,
    Ends,
}

/// A gateway may say "not allowed" and "busy" in the server's place.
/// Such a response is neither a fault of the server's nor evidence in its favour.
pub(crate) fn may_be_a_gateways(status: u16) -> bool {
    DENIED_STATUSES.contains(&status) || BUSY_STATUSES.contains(&status)
}

/// Why an HTTP response broke off or never began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BreakOff {
    pub problem: String,
    /// The request went out on a connection that the server may have closed just before.
    pub may_be_stale: bool,
    /// No connection could be made.
    pub is_unreachable: bool,
}

impl From<String> for BreakOff {
    fn from(problem: String) -> Self {
        Self {
            problem,
            may_be_stale: false,
            is_unreachable: false,
        }
    }
}

/// The status and headers of an HTTP response.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The start of a body that holds no messages, such as an HTML error page.
    pub other_body: String,
    /// The request was sent more than once, and an earlier try may have reached the server.
    pub is_of_repeat: bool,
    /// For a 401 or 403 under `--oauth`: why signing in did not help.
    pub still_denied: Option<StillDenied>,
}

impl Head {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// The content type without its parameters, in lower case.
    pub fn media_type(&self) -> String {
        let content_type = self.header("content-type").unwrap_or_default();
        let media_type = content_type.split(';').next().unwrap_or_default();
        media_type.trim().to_ascii_lowercase()
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type() == "text/event-stream"
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}
