//! A conversation with a server.
//!
//! From the bottom up:
//!
//! - `open_requests` holds what was sent and not yet answered, and finds the request of a reply.
//! - `intake` takes in whatever a server sends, and shows it to the `audience`. `outage` tells when
//!   a notification may have been lost.
//! - `channel` joins that to a connection: it sends, waits and closes. `expiry` tells when the
//!   server has ended an HTTP session, and `answered` how long a stream is read after its reply.
//!   `breakage` ends it after a crash or hang.
//! - `conversation` has the [`Session`], which knows what each revision asks of a client.
//!   `silence` adds the requests that may get no reply, `pages` the lists, `listening` the
//!   subscriptions, `rounds` a request that is sent again, and `queue` a request that waits for its turn.
//! - `handshake` opens a session, and `server` starts the server for one.

mod answered;
pub(crate) mod answers;
mod audience;
mod breakage;
mod channel;
mod conversation;
mod deadline;
mod discovery;
mod draft;
mod envelope;
mod expiry;
mod failure;
mod handshake;
mod headers;
mod http_process;
mod inbox;
mod intake;
mod list_record;
mod listening;
mod open_requests;
mod options;
mod outage;
mod over_http;
mod pages;
mod queue;
mod replay;
mod reply;
mod request;
mod rounds;
mod server;
mod silence;
mod stderr;
#[cfg(test)]
mod tests;
pub(crate) mod throttling;
mod tool_list;
mod traffic;
mod waiting_answers;

pub(crate) use super::wire::DENIED_STATUSES;
pub(crate) use conversation::{EXIT_PATIENCE, Session};
pub(crate) use discovery::Discovery;
pub(crate) use envelope::{
    CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, LOG_LEVEL_KEY, PROGRESS_KEY, SUBSCRIPTION_ID,
    VERSION_KEY, client_info, request_meta, usual_progress_token,
};
pub(crate) use failure::{Cause, Failure};
pub(crate) use handshake::Patience;
pub(crate) use headers::{encode as header_value, mirrored as mirrored_headers};
pub(crate) use options::Options;
pub(crate) use reply::{Reply, describe_head};
pub(crate) use request::{Content, LateReply, Request, Ticket};
pub(crate) use server::{Opened, Server, TIME_TO_EXIT};
pub(crate) use tool_list::{KnownTools, ListChange};
pub(crate) use traffic::{Received, Seen, Sent, Tap, Traffic, Unreadable};
