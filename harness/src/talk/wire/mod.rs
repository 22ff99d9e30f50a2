//! Bytes to and from a server: the only place that spawns a process or opens a socket.

mod connection;
mod event;
mod family;
mod framing;
mod http;
mod http_endpoint;
mod http_exchange;
mod launch;
mod process;
mod stdio;
#[cfg(test)]
mod tests;

pub(crate) use connection::{Connection, Endpoint};
pub(crate) use event::{Event, Exchange, Head};
pub(crate) use http::{Http, HttpRequest, SESSION_HEADER, VERSION_HEADER};
pub(crate) use http_endpoint::HttpEndpoint;
pub(crate) use launch::Launch;
pub(crate) use process::{Ending, Process};
#[cfg(test)]
pub(crate) use stdio::InProcess;
pub(crate) use stdio::{InputState, Stdio};
