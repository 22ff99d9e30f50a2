//! An HTTP server behind an address of ours. Every path leads to the same path there.

use super::listener::Listener;
use crate::base::error::{Error, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::secrets::redact;
use crate::talk::dialogue::{Route, Said, hide_credentials};
use crate::talk::oauth::Attempt;
use crate::talk::record::Sender;
use crate::talk::wire::{HttpEndpoint, Pooling, SESSION_HEADER, SseEvents, describe_error};
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse as _, Response};
use axum::serve::ListenerExt as _;
use futures_util::StreamExt as _;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, StatusCode, Url};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tokio::net::TcpListener;

/// They speak of one connection, and not of the message.
const HOP_HEADERS: [&str; 7] = [
    "connection",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "transfer-encoding",
    "upgrade",
];

pub(crate) struct Proxy {
    socket: TcpListener,
    upstream: Upstream,
}

struct Upstream {
    endpoint: HttpEndpoint,
    client: Client,
    listener: Listener,
    own_address: SocketAddr,
    exchanges: AtomicUsize,
}

impl Proxy {
    pub async fn bind(
        address: SocketAddr,
        endpoint: &HttpEndpoint,
        listener: Listener,
    ) -> Result<Self> {
        let cannot_listen = |error| Error::cannot(format!("listen at {address}"), error);
        let socket = TcpListener::bind(address).await.map_err(cannot_listen)?;
        let upstream = Upstream {
            endpoint: endpoint.clone(),
            // A kept connection may turn out closed, and no request is ours to send twice.
            client: endpoint.client(Pooling::None).map_err(Error::usage)?,
            listener,
            own_address: socket.local_addr().map_err(cannot_listen)?,
            exchanges: AtomicUsize::new(0),
        };
        Ok(Self { socket, upstream })
    }

    /// What to give the client.
    pub fn url(&self) -> String {
        let upstream = &self.upstream;
        format!(
            "http://{}{}",
            upstream.own_address,
            upstream.endpoint.url.path()
        )
    }

    /// It never ends by itself.
    pub async fn serve(self) {
        // Each event must go out as it comes.
        let socket = self.socket.tap_io(|stream| drop(stream.set_nodelay(true)));
        let router = axum::Router::new()
            .fallback(relay)
            .with_state(Arc::new(self.upstream));
        let _ = axum::serve(socket, router).await;
    }
}

async fn relay(State(upstream): State<Arc<Upstream>>, request: Request) -> Response {
    match upstream.forward(request).await {
        Ok(response) => response,
        Err((status, problem)) => (
            status,
            format!("mcp-conform record: {}\n", redact(&problem)),
        )
            .into_response(),
    }
}

impl Upstream {
    async fn forward(&self, request: Request) -> Result<Response, (StatusCode, String)> {
        let (head, body) = request.into_parts();
        if !self.is_addressed_to_us(&head.headers) {
            return Err((
                StatusCode::FORBIDDEN,
                "the Host header names another machine".into(),
            ));
        }
        let body = axum::body::to_bytes(body, MESSAGE_BYTES.get())
            .await
            .map_err(|_| {
                let problem = format!("the request is cut short, or larger than {MESSAGE_BYTES}");
                (StatusCode::PAYLOAD_TOO_LARGE, problem)
            })?;
        let route = Route {
            server: String::new(),
            channel: text_of(&head.headers, SESSION_HEADER).to_owned(),
            exchange: Some(self.exchanges.fetch_add(1, Ordering::Relaxed)),
        };
        let headers = self.headers_for_server(&head.headers);
        self.listener.tell_bytes(&route, Sender::Client, &body);
        let url = self.url_for(head.uri.path(), head.uri.query());
        match self.send(head.method, url, headers, body).await {
            Ok(response) => Ok(self.pass_back(response, route)),
            Err(error) => {
                let status = StatusCode::BAD_GATEWAY;
                let is_unsent = error.is_connect();
                self.listener.tell(
                    &route,
                    if is_unsent {
                        Said::Status(status.as_u16())
                    } else {
                        Said::Gone
                    },
                );
                Err((
                    status,
                    format!("cannot reach the server: {}", describe_error(&error)),
                ))
            }
        }
    }

    /// With the token of `--oauth`, if there is one.
    async fn send(
        &self,
        method: Method,
        url: Url,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> reqwest::Result<reqwest::Response> {
        let request = |headers| {
            let request = self.client.request(method.clone(), url.clone());
            request.headers(headers).body(body.clone())
        };
        let Some(sign_in) = &self.endpoint.sign_in else {
            return request(headers).send().await;
        };
        let mut attempt = Attempt::new(sign_in, &[]);
        loop {
            attempt.authorize(&mut headers).await;
            let mut response = request(headers.clone()).send().await?;
            if !attempt.is_worth_repeating(&mut response).await {
                return Ok(response);
            }
        }
    }

    /// The server sees its own name as the host, so its guard against DNS rebinding is ours to keep.
    fn is_addressed_to_us(&self, headers: &HeaderMap) -> bool {
        let named = HttpEndpoint::new(&format!("http://{}", text_of(headers, "host")), Vec::new());
        !self.own_address.ip().is_loopback() || named.is_ok_and(|named| named.is_loopback())
    }

    /// A query in `--url` may hold a key, which the client is not told.
    fn url_for(&self, path: &str, query: Option<&str>) -> Url {
        let mut url = self.endpoint.url.clone();
        if path != url.path() || query.is_some() {
            url.set_path(path);
            url.set_query(query);
        }
        url
    }

    fn headers_for_server(&self, sent: &HeaderMap) -> HeaderMap {
        let mut headers = without_hop_headers(sent);
        for (name, value) in &headers {
            hide_credentials(name.as_str(), value.to_str().unwrap_or_default());
        }
        // A compressed body could not be read on its way.
        headers.insert(
            header::ACCEPT_ENCODING,
            HeaderValue::from_static("identity"),
        );
        for (name, value) in &self.endpoint.headers {
            if let Ok(name) = HeaderName::try_from(name)
                && let Ok(value) = HeaderValue::from_bytes(value.as_bytes())
            {
                headers.insert(name, value);
            }
        }
        headers
    }

    fn pass_back(&self, response: reqwest::Response, route: Route) -> Response {
        let status = response.status();
        self.listener.tell(&route, Said::Status(status.as_u16()));
        let headers = without_hop_headers(response.headers());
        let media_type = text_of(&headers, "content-type").to_ascii_lowercase();
        let mut reader = if media_type.starts_with("text/event-stream") {
            BodyReader::Events(SseEvents::new(MESSAGE_BYTES.get()))
        } else {
            BodyReader::Whole(Vec::new(), response.content_length())
        };
        let listener = self.listener.clone();
        let end = futures_util::stream::iter([Ok(Bytes::new())]);
        let chunks = response
            .bytes_stream()
            .chain(end)
            .inspect(move |chunk| match chunk {
                Ok(chunk) => reader.push(chunk, |bytes| {
                    listener.tell_bytes(&route, Sender::Server, bytes)
                }),
                Err(_) => listener.tell(&route, Said::Gone),
            });
        (status, headers, Body::from_stream(chunks)).into_response()
    }
}

/// Finds the messages in a response while it passes.
enum BodyReader {
    Events(SseEvents),
    /// What has come, and the length that the server announced.
    Whole(Vec<u8>, Option<u64>),
}

impl BodyReader {
    /// An empty chunk ends the body.
    fn push(&mut self, chunk: &[u8], tell: impl Fn(&[u8])) {
        match self {
            Self::Events(events) => {
                events.push(chunk);
                while let Ok(Some(event)) = events.next() {
                    tell(&event.data);
                }
            }
            Self::Whole(body, length) => {
                if body.len() <= MESSAGE_BYTES.get() {
                    body.extend_from_slice(chunk);
                }
                // A body of known length is over for the client with its last byte.
                if chunk.is_empty() || Some(body.len() as u64) == *length {
                    tell(&std::mem::take(body));
                }
            }
        }
    }
}

fn without_hop_headers(headers: &HeaderMap) -> HeaderMap {
    let mut kept = headers.clone();
    for name in HOP_HEADERS {
        kept.remove(name);
    }
    kept
}

fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    let value = headers.get(name).and_then(|value| value.to_str().ok());
    value.unwrap_or_default()
}
