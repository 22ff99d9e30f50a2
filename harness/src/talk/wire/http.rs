//! A connection over Streamable HTTP, or over the older HTTP+SSE.
//!
//! Each request runs on a task of its own, and all of them send their events down one channel.

use super::event::{BreakOff, Event, ExchangeId, SESSION_HEADER};
use super::http_endpoint::set_header;
use super::http_exchange::ExchangeTask;
use super::http_retry::{HttpClient, Outgoing, RetryPolicy};
use super::process::Ending;
use crate::model::transport::Transport;
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

pub(crate) const VERSION_HEADER: &str = "mcp-protocol-version";
/// Time for the DELETE that ends a session.
const FAREWELL: Duration = Duration::from_secs(1);
/// The longest `Retry-After` that the DELETE at the end of a session waits for.
const LONGEST_FAREWELL: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub(crate) struct HttpRequest {
    pub method: Method,
    /// Of a document on the server's origin, in place of the endpoint. Its whole body becomes
    /// the `other_body` of the response's head.
    pub path: Option<String>,
    /// Applied last and in order; `None` takes a header out.
    pub headers: Vec<(String, Option<String>)>,
    pub body: Option<Vec<u8>>,
    /// Writes the body a piece at a time. It is chunked only if `headers` take out its
    /// `Content-Length`, since many small servers read no other body.
    pub in_pieces: bool,
    /// Writes `Mcp-Method`, not `mcp-method`.
    pub is_capitalized: bool,
    /// Whether a stream that the server closes early is picked up again with `Last-Event-ID`.
    pub resumable: bool,
    /// Whether that is done for a stream with no event ids too, since it belongs to no request.
    pub is_standalone: bool,
    pub retry: RetryPolicy,
}

impl HttpRequest {
    fn without_body(method: Method, patience: Duration) -> Self {
        let retry = RetryPolicy {
            is_repeatable: true,
            patience,
            accepted_statuses: Vec::new(),
        };
        Self {
            method,
            retry,
            ..Self::default()
        }
    }
}

/// The one stream of HTTP+SSE, on which every reply comes.
struct OldStream {
    exchange: ExchangeId,
    /// Where to post messages. The stream's first event names it.
    address: Arc<OnceLock<Url>>,
}

struct OpenExchange {
    task: AbortHandle,
    resumes: Arc<AtomicBool>,
}

pub(crate) struct Http {
    client: Arc<HttpClient>,
    old_stream: Option<OldStream>,
    /// Sent as `Mcp-Session-Id`.
    pub session: Option<String>,
    /// Sent as `MCP-Protocol-Version`.
    pub version: Option<&'static str>,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
    tasks: JoinSet<()>,
    open: HashMap<ExchangeId, OpenExchange>,
    last_exchange: ExchangeId,
}

impl Http {
    pub fn new(client: Arc<HttpClient>) -> Self {
        // With room for one event, a flood waits in the socket and not in memory.
        let (sender, events) = mpsc::channel(1);
        Self {
            client,
            old_stream: None,
            session: None,
            version: None,
            sender,
            events,
            tasks: JoinSet::new(),
            open: HashMap::new(),
            last_exchange: 0,
        }
    }

    pub fn transport(&self) -> Transport {
        match self.old_stream {
            Some(_) => Transport::Sse,
            None => Transport::Http,
        }
    }

    /// Switches to HTTP+SSE. The stream's `Head` is held back until it has named its address.
    pub fn open_old_stream(&mut self, patience: Duration) -> Result<ExchangeId, String> {
        let address = Arc::new(OnceLock::new());
        let request = HttpRequest::without_body(Method::GET, patience);
        let exchange = self.begin(request, Some(Arc::clone(&address)))?;
        self.old_stream = Some(OldStream { exchange, address });
        Ok(exchange)
    }

    /// Where HTTP+SSE takes messages, once the stream has said so.
    pub fn old_address(&self) -> Option<&Url> {
        self.old_stream.as_ref()?.address.get()
    }

    pub fn send(&mut self, request: HttpRequest) -> Result<ExchangeId, String> {
        self.begin(request, None)
    }

    fn begin(
        &mut self,
        request: HttpRequest,
        old_address: Option<Arc<OnceLock<Url>>>,
    ) -> Result<ExchangeId, String> {
        let url = self.url_of(&request)?;
        let headers = self.headers_of(&request)?;
        self.last_exchange += 1;
        let exchange = self.last_exchange;
        let resumes = Arc::new(AtomicBool::new(request.resumable));
        let mut changed = request.headers.iter();
        let has_own_authorization =
            changed.any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        let task = ExchangeTask {
            client: Arc::clone(&self.client),
            request: Outgoing {
                url,
                method: request.method,
                headers,
                body: request.body,
                in_pieces: request.in_pieces,
                is_capitalized: request.is_capitalized,
                retry: request.retry,
                exchange,
                has_own_authorization,
            },
            resumes: Arc::clone(&resumes),
            is_standalone: request.is_standalone,
            old_address,
            wants_document: request.path.is_some(),
            events: self.sender.clone(),
            has_garbled_message: AtomicBool::new(false),
            has_passed_data: AtomicBool::new(false),
            started: Instant::now(),
            is_resumed: false,
            seen_events: Default::default(),
            is_put_off: false,
        };
        // Finished tasks would otherwise pile up.
        while self.tasks.try_join_next().is_some() {}
        let task = self.tasks.spawn(task.run());
        self.open.insert(exchange, OpenExchange { task, resumes });
        Ok(exchange)
    }

    /// Headers hold secrets, so a path cannot lead to another origin.
    fn url_of(&self, request: &HttpRequest) -> Result<Url, String> {
        let endpoint = &self.client.endpoint().url;
        let Some(path) = &request.path else {
            return Ok(self.old_address().unwrap_or(endpoint).clone());
        };
        match endpoint.join(path) {
            Ok(url) if url.origin() == endpoint.origin() => Ok(url),
            _ => Err(format!("`{path}` is no path on the server's origin")),
        }
    }

    /// The usual headers, then the user's, then the request's own.
    fn headers_of(&self, request: &HttpRequest) -> Result<HeaderMap, String> {
        let mut headers = HeaderMap::new();
        let accept = match request.method {
            _ if request.path.is_some() => "application/json, text/event-stream, */*",
            Method::GET => "text/event-stream",
            _ => "application/json, text/event-stream",
        };
        set_header(&mut headers, "accept", Some(accept))?;
        // With no such header a server may choose any compression.
        set_header(&mut headers, "accept-encoding", Some("identity"))?;
        if request.body.is_some() {
            set_header(&mut headers, "content-type", Some("application/json"))?;
        }
        if let Some(body) = &request.body
            && request.in_pieces
        {
            set_header(
                &mut headers,
                "content-length",
                Some(&body.len().to_string()),
            )?;
        }
        set_header(&mut headers, SESSION_HEADER, self.session.as_deref())?;
        set_header(&mut headers, VERSION_HEADER, self.version)?;
        for (name, value) in &self.client.endpoint().headers {
            set_header(&mut headers, name, Some(value))?;
        }
        for (name, value) in &request.headers {
            set_header(&mut headers, name, value.as_deref())?;
        }
        Ok(headers)
    }

    /// Leaves a stream open, for whatever follows its reply, but never resumes it.
    pub fn let_run_out(&mut self, exchange: ExchangeId) {
        if let Some(open) = self.open.get(&exchange) {
            open.resumes.store(false, Ordering::Relaxed);
        }
    }

    /// Closes a response stream, which is how a request is cancelled in 2026-07-28.
    pub fn hang_up(&mut self, exchange: ExchangeId) {
        if let Some(open) = self.open.remove(&exchange) {
            open.task.abort();
        }
    }

    pub async fn next(&mut self) -> Event {
        let event = self.events.recv().await.unwrap_or(Event::Closed);
        if let Event::End(exchange, _) = event {
            self.open.remove(&exchange);
            if let Some(stream) = &self.old_stream
                && stream.exchange == exchange
                && stream.address.get().is_some()
            {
                return Event::Closed;
            }
        }
        event
    }

    /// Hands over what has come, drops every stream, and ends the session if there is one.
    pub async fn close(&mut self, mut take_late: impl FnMut(Event)) -> Ending {
        self.tasks.shutdown().await;
        self.open.clear();
        while let Ok(event) = self.events.try_recv() {
            take_late(event);
        }
        let mut ending = Ending::default();
        if self.session.is_some()
            && let Ok(farewell) =
                self.send(HttpRequest::without_body(Method::DELETE, LONGEST_FAREWELL))
        {
            let break_off = self.end_of(farewell).await;
            ending.was_gone = break_off.is_some_and(|break_off| break_off.is_unreachable);
            self.tasks.abort_all();
        }
        self.session = None;
        ending.garbling = self.client.kept.take_garbling();
        ending
    }

    /// A server may allow one session at a time, so one rate limit is waited out.
    async fn end_of(&mut self, farewell: ExchangeId) -> Option<BreakOff> {
        let mut deadline = tokio::time::Instant::now() + FAREWELL;
        let mut has_waited = false;
        while self.open.contains_key(&farewell) {
            match tokio::time::timeout_at(deadline, self.next()).await.ok()? {
                Event::End(ended, break_off) if ended == farewell => return break_off,
                Event::Busy { wait, .. } if !has_waited => {
                    has_waited = true;
                    deadline += wait;
                }
                _ => {}
            }
        }
        None
    }
}
