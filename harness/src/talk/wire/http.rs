//! A connection over Streamable HTTP or the older HTTP+SSE, and the process behind it.

use super::http_exchange;
use super::http_exchange::Job;
use super::{Ending, Event, Exchange, Launch, Process};
use crate::model::transport::Transport;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, Url, redirect};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

const SESSION_HEADER: &str = "mcp-session-id";
const MOST_REDIRECTS: usize = 10;
/// A port cannot be waited on, only tried again.
const PORT_RETRY: Duration = Duration::from_millis(10);
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub(crate) struct HttpEndpoint {
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// The command that serves `url`, if the harness is to start it.
    pub launch: Option<Launch>,
    /// Further certificate authorities to trust, as PEM.
    pub authorities: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HttpRequest {
    /// POST when absent.
    pub method: Option<Method>,
    /// Applied last and in order; `None` takes a header out.
    pub headers: Vec<(String, Option<String>)>,
    pub body: Option<Vec<u8>>,
    /// Whether a stream that the server closes early is picked up again with `Last-Event-ID`.
    pub resumable: bool,
}

impl HttpEndpoint {
    /// `url` must be an http or https address, and the headers fit to send.
    pub fn new(url: &str, headers: Vec<(String, String)>) -> Result<Self, String> {
        let parsed = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = parsed.ok_or_else(|| format!("`{url}` is not an http:// or https:// address"))?;
        header_map(
            headers
                .iter()
                .map(|(name, value)| (name.as_str(), Some(value.as_str()))),
        )?;
        Ok(Self {
            url,
            headers,
            launch: None,
            authorities: None,
        })
    }

    /// Starts the command, if there is one, and waits until the port accepts connections.
    pub async fn start(&self, patience: Duration) -> Result<Option<Process>, (String, Ending)> {
        let Some(launch) = &self.launch else {
            return Ok(None);
        };
        let plain = |message: String| (message, Ending::default());
        let addresses = self
            .url
            .socket_addrs(|| None)
            .map_err(|error| plain(format!("{}: {error}", self.url)))?;
        if TcpStream::connect(&*addresses).await.is_ok() {
            let message = format!(
                "something already listens at {}; stop it, or leave out the command",
                self.url
            );
            return Err(plain(message));
        }
        let mut process = Process::start(launch).map_err(plain)?;
        process.log_stdout();
        let listening = async {
            while TcpStream::connect(&*addresses).await.is_err() {
                tokio::time::sleep(PORT_RETRY).await;
            }
        };
        let problem = tokio::select! {
            () = listening => return Ok(Some(process)),
            status = process.exited() => format!("the server ended with {status} before it listened at {}", self.url),
            () = tokio::time::sleep(patience) => {
                format!("nothing listened at {} within {} s (--start-timeout)", self.url, patience.as_secs_f64())
            }
        };
        Err((problem, process.stop(Duration::ZERO).await))
    }

    pub fn is_loopback(&self) -> bool {
        matches!(
            self.url.host_str(),
            Some("localhost" | "127.0.0.1" | "[::1]")
        )
    }

    pub fn client(&self) -> Result<Client, String> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds without CMake or NASM"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let origin = self.url.origin();
        // Headers hold secrets, so another origin is never visited.
        let policy = redirect::Policy::custom(move |attempt| {
            let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
            match keeps_method
                && attempt.url().origin() == origin
                && attempt.previous().len() < MOST_REDIRECTS
            {
                true => attempt.follow(),
                false => attempt.stop(),
            }
        });
        let mut builder = Client::builder()
            .redirect(policy)
            .user_agent(concat!("mcp-conform/", env!("CARGO_PKG_VERSION")));
        if self.is_loopback() {
            builder = builder.no_proxy();
        }
        if self.url.scheme() == "http" {
            // Loading the system's certificates takes longer than most runs.
            builder = builder.tls_certs_only([]);
        } else if let Some(pem) = &self.authorities {
            let authorities = reqwest::Certificate::from_pem_bundle(pem)
                .ok()
                .filter(|found| !found.is_empty());
            builder = builder.tls_certs_merge(
                authorities.ok_or("the file given to --ca-file holds no PEM certificate")?,
            );
        }
        builder
            .build()
            .map_err(|error| http_exchange::describe(&error))
    }
}

pub(crate) struct Http {
    client: Client,
    endpoint: HttpEndpoint,
    /// The stream of HTTP+SSE, and the address for messages that it announces.
    old_stream: Option<(Exchange, Arc<OnceLock<Url>>)>,
    pub session: Option<String>,
    /// Sent as `MCP-Protocol-Version`.
    pub version: Option<&'static str>,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
    tasks: JoinSet<()>,
    open: HashMap<Exchange, AbortHandle>,
    last_exchange: Exchange,
}

impl Http {
    pub fn new(endpoint: &HttpEndpoint, client: Client) -> Self {
        // A flood waits in the socket and not in memory.
        let (sender, events) = mpsc::channel(1);
        Self {
            client,
            endpoint: endpoint.clone(),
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
        if self.old_stream.is_some() {
            Transport::Sse
        } else {
            Transport::Http
        }
    }

    pub fn open_exchanges(&self) -> usize {
        self.open.len()
    }

    /// Switches to HTTP+SSE. The stream's `Head` is held back until it has named its endpoint.
    pub fn open_old_stream(&mut self) -> Result<Exchange, String> {
        let announced = Arc::new(OnceLock::new());
        let request = HttpRequest {
            method: Some(Method::GET),
            ..HttpRequest::default()
        };
        let exchange = self.begin(request, Some(Arc::clone(&announced)))?;
        self.old_stream = Some((exchange, announced));
        Ok(exchange)
    }

    pub fn has_old_endpoint(&self) -> bool {
        self.old_stream
            .as_ref()
            .is_some_and(|(_, announced)| announced.get().is_some())
    }

    pub fn send(&mut self, request: HttpRequest) -> Result<Exchange, String> {
        self.begin(request, None)
    }

    fn begin(
        &mut self,
        request: HttpRequest,
        announce: Option<Arc<OnceLock<Url>>>,
    ) -> Result<Exchange, String> {
        let method = request.method.unwrap_or(Method::POST);
        let accept = if method == Method::GET {
            "text/event-stream"
        } else {
            "application/json, text/event-stream"
        };
        let usual = [
            ("accept", Some(accept)),
            (
                "content-type",
                request.body.as_ref().map(|_| "application/json"),
            ),
            (SESSION_HEADER, self.session.as_deref()),
            ("mcp-protocol-version", self.version),
        ];
        let users = self
            .endpoint
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), Some(value.as_str())));
        let own = request
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_deref()));
        let headers = header_map(usual.into_iter().chain(users).chain(own))?;
        let announced = self
            .old_stream
            .as_ref()
            .and_then(|(_, announced)| announced.get());
        self.last_exchange += 1;
        let job = Job {
            client: self.client.clone(),
            url: announced.unwrap_or(&self.endpoint.url).clone(),
            method,
            headers,
            resumable: request.resumable,
            announce,
            exchange: self.last_exchange,
            events: self.sender.clone(),
        };
        while self.tasks.try_join_next().is_some() {}
        self.open
            .insert(self.last_exchange, self.tasks.spawn(job.run(request.body)));
        Ok(self.last_exchange)
    }

    /// Closes a response stream, which is how a request is cancelled in 2026-07-28.
    pub fn hang_up(&mut self, exchange: Exchange) {
        self.open.remove(&exchange).inspect(|task| task.abort());
    }

    pub async fn next(&mut self) -> Event {
        let event = self.events.recv().await.unwrap_or(Event::Closed);
        if let Event::End(exchange, _) = &event {
            self.open.remove(exchange);
            if self.has_old_endpoint()
                && self
                    .old_stream
                    .as_ref()
                    .is_some_and(|(stream, _)| stream == exchange)
            {
                return Event::Closed;
            }
        }
        event
    }

    pub async fn close(&mut self) -> Ending {
        self.tasks.shutdown().await;
        let farewell = HttpRequest {
            method: Some(Method::DELETE),
            ..HttpRequest::default()
        };
        if self.session.is_some()
            && let Ok(last) = self.send(farewell)
        {
            let ended = async {
                while !matches!(self.next().await, Event::End(exchange, _) if exchange == last) {}
            };
            let _ = tokio::time::timeout(FAREWELL, ended).await;
        }
        self.session = None;
        Ending::default()
    }
}

fn header_map<'a>(
    headers: impl Iterator<Item = (&'a str, Option<&'a str>)>,
) -> Result<HeaderMap, String> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let key = HeaderName::try_from(name)
            .map_err(|_| format!("`{name}` is not a valid header name"))?;
        match value.map(|value| HeaderValue::from_bytes(value.as_bytes())) {
            Some(Ok(value)) => map.insert(key, value),
            Some(Err(_)) => {
                return Err(format!(
                    "the value of the header `{name}` holds a line end or control character"
                ));
            }
            None => map.remove(key),
        };
    }
    Ok(map)
}
