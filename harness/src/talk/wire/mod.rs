//! Bytes to and from a server: its process, or the sockets that lead to it.

mod alertness;
mod connection;
mod early;
mod event;
mod family;
mod framing;
mod http;
mod http_endpoint;
mod http_exchange;
mod http_retry;
mod kept_connections;
mod launch;
mod pieces;
mod process;
pub(crate) mod relay;
mod stdio;
#[cfg(test)]
mod tests;

pub(crate) use super::net::{BUSY_STATUSES, describe_error};
pub(crate) use connection::{Connection, Endpoint};
pub(crate) use early::EarlyProcess;
pub(crate) use event::{
    BreakOff, DENIED_STATUSES, Event, ExchangeId, Head, LAST_EVENT_HEADER, SESSION_HEADER,
    START_EVENT_ID, StreamGap, may_be_a_gateways,
};
pub(crate) use framing::{Lines, SseEvents};
pub(crate) use http::{Http, HttpRequest, VERSION_HEADER};
pub(crate) use http_endpoint::{HttpEndpoint, Pooling};
pub(crate) use http_retry::{HttpClient, NOT_SENT_AGAIN, RetryPolicy};
pub(crate) use launch::Launch;
pub(crate) use process::{Ending, Process};
#[cfg(test)]
pub(crate) use stdio::InProcess;
pub(crate) use stdio::{InputState, Stdio};
