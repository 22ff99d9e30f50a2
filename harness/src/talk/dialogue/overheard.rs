//! One thing that passed between a client and a server.

use crate::base::json::{self, Json};
use crate::base::secrets;
use crate::talk::record::Sender;
use std::time::Duration;

pub(crate) struct Overheard {
    pub said: Said,
    pub route: Route,
    /// Since any fixed moment. Most logs do not tell.
    pub time: Option<Duration>,
}

pub(crate) enum Said {
    /// Where the sender is not known, the message itself shows it.
    Message(Json, Option<Sender>),
    /// The status of an HTTP response.
    Status(u16),
    /// The server ended, or broke off a response, while the client was still there.
    Gone,
}

/// What is known of the way that a message took.
#[derive(Clone, Default)]
pub(crate) struct Route {
    /// Tells apart the servers of one log.
    pub server: String,
    /// Tells apart the conversations with one server, as a session id does.
    pub channel: String,
    /// Numbers the HTTP request that carried it, or whose response did.
    pub exchange: Option<usize>,
}

impl Route {
    pub fn carrying(&self, said: Said) -> Overheard {
        Overheard {
            said,
            route: self.clone(),
            time: None,
        }
    }
}

/// The message in a line, a body or an event, or those of a batch.
pub(crate) fn messages_in(bytes: &[u8]) -> Vec<Json> {
    match json::parse_noting_duplicates(bytes) {
        Ok((Json::Array(batch), _)) => batch,
        Ok((message @ Json::Object(_), _)) => vec![message],
        _ => Vec::new(),
    }
}

/// Hides a header that a client sent, if its name suggests a secret. Others may repeat a tool's
/// name or its arguments, which the case needs.
pub(crate) fn hide_credentials(name: &str, value: &str) {
    if name.eq_ignore_ascii_case("cookie") {
        secrets::hide_header(name, value, &secrets::placeholder(name));
    } else if !name.to_ascii_lowercase().starts_with("mcp-") {
        secrets::hide_if_secret(name, value, &secrets::placeholder(name));
    }
}
