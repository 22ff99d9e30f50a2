//! Bytes to and from a server: the only place that spawns a process or opens a socket.

mod framing;
mod http;
mod http_exchange;
mod process;
mod stdio;
#[cfg(test)]
mod tests;

pub(crate) use http::{Http, HttpEndpoint, HttpRequest};
pub(crate) use process::{Launch, Process};
pub(crate) use stdio::{InProcess, Stdio};

use crate::model::transport::Transport;
use std::time::Duration;

/// Where a server is.
#[derive(Clone)]
pub(crate) enum Endpoint {
    Stdio(Launch),
    /// A built-in server on a task of this process, spoken to as over stdio.
    InProcess(InProcess),
    Http(Box<HttpEndpoint>),
}

/// Numbers the HTTP requests of one connection.
pub(crate) type Exchange = u64;

#[derive(Debug)]
pub(crate) enum Event {
    /// A line of stdout, a JSON body or the data of an SSE event, exactly as it came.
    Data(Vec<u8>, Option<Exchange>),
    Head(Exchange, Head),
    /// The response is over; with the reason, if it broke off or never began.
    End(Exchange, Option<String>),
    /// A message passed the limit on size.
    Oversized,
    /// Nothing more will come.
    Closed,
}

#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The start of a body that holds no messages, such as an HTML error page.
    pub other_body: String,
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
        content_type
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

/// How a server ended.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ending {
    /// "exit status 3", if it ended by itself.
    pub status: Option<String>,
    pub stderr: String,
    /// The first few lines of stdout that had not been read.
    pub last_lines: Vec<Vec<u8>>,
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

    /// Safe to cancel: nothing that was read is lost.
    pub async fn next(&mut self) -> Event {
        match self {
            Self::Stdio(stdio) => stdio.next().await,
            Self::Http(http) => http.next().await,
        }
    }

    /// Ends the connection, and gives a stdio server `patience` to exit by itself.
    pub async fn close(&mut self, patience: Duration) -> Ending {
        match self {
            Self::Stdio(stdio) => stdio.close(patience).await,
            Self::Http(http) => http.close().await,
        }
    }
}
