//! The transports, behind one type. A new one is a variant of each enum here.

use super::event::Event;
use super::http::Http;
use super::http_endpoint::HttpEndpoint;
use super::launch::Launch;
use super::process::Ending;
use super::stdio::{InProcess, InputState, Stdio};
use crate::model::transport::Transport;
use std::time::Duration;

const MOST_BACKLOG_BYTES: usize = 8 << 20;

/// Where a server is.
#[derive(Clone)]
pub(crate) enum Endpoint {
    Stdio(Launch),
    /// A built-in server on a task of this process, spoken to as over stdio.
    InProcess(InProcess),
    Http(Box<HttpEndpoint>),
}

pub(crate) enum Connection {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

impl Connection {
    pub fn transport(&self) -> Transport {
        match self {
            Self::Stdio(_) => Transport::Stdio,
            Self::Http(http) => http.transport(),
        }
    }

    pub fn http(&self) -> Option<&Http> {
        match self {
            Self::Stdio(_) => None,
            Self::Http(http) => Some(http),
        }
    }

    pub fn http_mut(&mut self) -> Option<&mut Http> {
        match self {
            Self::Stdio(_) => None,
            Self::Http(http) => Some(http),
        }
    }

    pub fn input_state(&self) -> InputState {
        match self {
            Self::Stdio(stdio) => stdio.input_state(),
            Self::Http(_) => InputState::Unknown,
        }
    }

    /// Whether so much waits for a stdio server that no more should be added.
    pub fn is_congested(&self) -> bool {
        matches!(self, Self::Stdio(stdio) if stdio.backlog() > MOST_BACKLOG_BYTES)
    }

    /// What was sent over stdio is otherwise written once the next event is awaited.
    pub fn write_at_once(&mut self) {
        if let Self::Stdio(stdio) = self {
            stdio.write_at_once();
        }
    }

    /// Safe to cancel: nothing that was read is lost.
    pub async fn next(&mut self) -> Event {
        match self {
            Self::Stdio(stdio) => stdio.next().await,
            Self::Http(http) => http.next().await,
        }
    }

    /// Ends the connection, and gives a stdio server `patience` to exit by itself.
    /// Whatever the server still sends goes to `take_late`.
    pub async fn close(&mut self, patience: Duration, take_late: impl FnMut(Event)) -> Ending {
        match self {
            Self::Stdio(stdio) => stdio.close(patience, take_late).await,
            Self::Http(http) => http.close(take_late).await,
        }
    }
}
