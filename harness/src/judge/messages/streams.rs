//! Where a message came from: which stream, and whether the server sent it at all.

use crate::base::json::Json;
use crate::model::transport::Transport;
use crate::talk::session::{Received, Sent};
use crate::talk::wire::may_be_a_gateways;

/// Whether this is the body of a response that a gateway may have sent.
pub(crate) fn may_come_from_a_gateway(received: &Received) -> bool {
    let carrier = received.carrier.as_ref();
    carrier.is_some_and(|(_, head)| may_be_a_gateways(head.status))
}

/// Changed headers may name another session, which has its own ids and notifications.
pub(super) fn may_be_of_another_session(received: &Received) -> bool {
    let carrier = received.carrier.as_ref();
    carrier.is_some_and(|(sent, _)| sent.has_changed_headers)
}

/// Messages keep their order within one stream. Between two streams, order means nothing.
#[derive(Clone, Copy)]
pub(super) enum MessageStream<'a> {
    /// The only one, on stdio and HTTP+SSE.
    Shared,
    /// The one that GET opens.
    Standalone,
    /// The response to this POST.
    Of(&'a Sent),
}

impl<'a> MessageStream<'a> {
    pub fn of(received: &'a Received, transport: Transport) -> Self {
        match &received.carrier {
            _ if transport != Transport::Http => Self::Shared,
            Some((sent, _)) if !is_get(sent) => Self::Of(sent),
            _ => Self::Standalone,
        }
    }

    /// Whether the reply to the request with this id belongs on this stream.
    pub fn serves(self, id: &Json) -> bool {
        match self {
            Self::Shared => true,
            Self::Standalone => false,
            Self::Of(sent) => members(&sent.message)
                .iter()
                .any(|request| request.get("id") == Some(id)),
        }
    }
}

/// The messages of a batch, or else the one message.
pub(super) fn members(input: &Json) -> &[Json] {
    input.as_array().unwrap_or(std::slice::from_ref(input))
}

pub(super) fn is_get(sent: &Sent) -> bool {
    sent.other.as_deref() == Some("GET")
}

/// Whether this is an HTTP request with no body, such as GET or DELETE.
pub(super) fn is_bodiless(sent: &Sent) -> bool {
    matches!(sent.other.as_deref(), Some("GET" | "DELETE" | "OPTIONS"))
}
