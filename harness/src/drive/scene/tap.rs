//! Logging what passes between a program and the scripted server, on either transport.

use crate::base::json::{self, Json, json};
use crate::base::limits::MESSAGE_BYTES;
use crate::faulty::LiveServer;
use crate::talk::record::{Record, Sender};
use crate::talk::served::{RequestHead, ServedEvent, ServedLog, Way, is_modern_request};
use crate::talk::session::Unreadable;
use crate::talk::wire::{Lines, SESSION_HEADER, SseEvents};
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use futures_util::StreamExt as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::io::{AsyncRead, AsyncReadExt as _, AsyncWrite, AsyncWriteExt as _};
use tokio::net::TcpStream;
use tokio::sync::watch;

const CHUNK_BYTES: usize = 64 << 10;
/// The number that all requests of HTTP+SSE share.
const OLD_TRANSPORT: usize = 0;

pub(super) struct UpstreamTap {
    log: Mutex<ServedLog>,
    /// For `--transcript`, with the number that the upstream has there.
    record: Option<(Record, usize)>,
    ways: AtomicUsize,
    restarts: watch::Sender<()>,
}

impl UpstreamTap {
    pub fn new(record: Option<(Record, usize)>) -> Self {
        Self {
            log: Mutex::default(),
            record,
            ways: AtomicUsize::new(OLD_TRANSPORT + 1),
            restarts: watch::Sender::new(()),
        }
    }

    pub fn log(&self) -> MutexGuard<'_, ServedLog> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends every connection and every stream.
    pub fn restart(&self) {
        self.remark("the upstream restarts");
        self.log().add(&Way::default(), ServedEvent::Restarted, 0);
        self.restarts.send_replace(());
    }

    fn next_restart(&self) -> impl Future<Output = ()> + use<> {
        let mut restarts = self.restarts.subscribe();
        async move {
            // It fails only when the upstream is gone, which ends a connection too.
            let _ = restarts.changed().await;
        }
    }

    fn open(&self, head: Option<RequestHead>) -> Way {
        let number = match &head {
            Some(head) if head.is_of_old_transport() => OLD_TRANSPORT,
            _ => self.ways.fetch_add(1, Ordering::Relaxed),
        };
        match &head {
            Some(head) => self.remark(&format!("HTTP {} {}", head.method, head.path)),
            None => self.remark("the upstream is started"),
        }
        let way = Way {
            number,
            http: head.map(Arc::new),
        };
        self.log().add(&way, ServedEvent::Opened, 0);
        way
    }

    fn remark(&self, text: &str) {
        self.transcribe(Sender::Transport, text.as_bytes());
    }

    fn transcribe(&self, sender: Sender, bytes: &[u8]) {
        if let Some((record, number)) = &self.record {
            record.add(*number, sender, bytes);
        }
    }

    fn input(&self, way: &Way, bytes: &[u8]) {
        self.transcribe(Sender::Client, bytes);
        self.log()
            .add(way, ServedEvent::of_input(bytes), bytes.len());
    }

    /// Returns whether it is a reply.
    fn output(&self, way: &Way, bytes: &[u8]) -> bool {
        self.transcribe(Sender::Server, bytes);
        // A script may send a line that is not JSON.
        let Ok(message) = json::parse(bytes) else {
            return false;
        };
        let is_reply = message.get("method").is_none();
        self.log()
            .add(way, ServedEvent::Output(message), bytes.len());
        is_reply
    }

    fn oversized(&self, way: &Way) {
        let noise = ServedEvent::Noise(Unreadable::NotJson, String::new());
        // This fills the log, and a full log is reported.
        self.log().add(way, noise, MESSAGE_BYTES.get());
    }

    /// Serves the connection of one `${upstream}` process.
    pub async fn serve_stdio(self: Arc<Self>, server: LiveServer, stream: TcpStream) {
        let way = self.open(None);
        let (from_program, to_program) = stream.into_split();
        let (to_server, server_input) = tokio::io::duplex(CHUNK_BYTES);
        let (server_output, from_server) = tokio::io::duplex(CHUNK_BYTES);
        let inwards = async {
            let note = |line: &[u8]| self.input(&way, line);
            if !pass_lines(from_program, to_server, note).await {
                self.oversized(&way);
            }
            // The connection lasts until the server has said all.
            std::future::pending::<()>().await;
        };
        let outwards = pass_lines(from_server, to_program, |line| {
            self.output(&way, line);
        });
        let serving = async { tokio::join!(server.serve(server_input, server_output), outwards) };
        tokio::select! {
            () = inwards => {}
            _ = serving => {}
            () = self.next_restart() => {}
        }
    }
}

/// Each line is noted before the other side gets its end. False if one passes the limit.
async fn pass_lines(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    note: impl Fn(&[u8]),
) -> bool {
    let mut lines = Lines::new(MESSAGE_BYTES.get());
    let mut chunk = vec![0; CHUNK_BYTES];
    while let Ok(length @ 1..) = from.read(&mut chunk).await {
        lines.push(&chunk[..length]);
        loop {
            match lines.next() {
                Ok(Some(line)) => note(&line),
                Ok(None) => break,
                Err(_) => return false,
            }
        }
        if to.write_all(&chunk[..length]).await.is_err() {
            break;
        }
    }
    true
}

/// A layer around the scripted server's routes.
pub(super) async fn tap_http(
    State(tap): State<Arc<UpstreamTap>>,
    request: Request,
    next: Next,
) -> Response {
    let (parts, body) = request.into_parts();
    let way = tap.open(Some(head_of(&parts)));
    let body = match axum::body::to_bytes(body, MESSAGE_BYTES.get()).await {
        Ok(body) => body,
        Err(_) => return StatusCode::PAYLOAD_TOO_LARGE.into_response(),
    };
    if parts.method == "POST" && is_for_messages(parts.uri.path()) {
        tap.input(&way, &body);
    }
    let exchange = OpenExchange {
        cancellation: cancellation_of(&body),
        tap,
        way,
    };
    let response = next.run(Request::from_parts(parts, Body::from(body))).await;
    exchange.pass_back(response).await
}

fn is_for_messages(path: &str) -> bool {
    path == "/mcp" || path.starts_with("/messages/")
}

fn head_of(parts: &axum::http::request::Parts) -> RequestHead {
    let mut headers = Json::object();
    for name in parts.headers.keys() {
        let values = parts.headers.get_all(name).iter();
        let texts: Vec<_> = values
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect();
        headers.set(name.as_str(), texts.join(", "));
    }
    RequestHead {
        method: parts.method.to_string(),
        path: parts.uri.path().to_owned(),
        headers,
    }
}

/// What it means to close the response to this body, if it means anything.
fn cancellation_of(body: &[u8]) -> Option<Json> {
    let request = json::parse(body).ok().filter(is_modern_request)?;
    let params = json!({"requestId": request.get("id")?});
    Some(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}))
}

/// It is dropped when the response is over, or when the program hangs up.
struct OpenExchange {
    tap: Arc<UpstreamTap>,
    way: Way,
    /// None once the reply has gone out.
    cancellation: Option<Json>,
}

impl OpenExchange {
    async fn pass_back(mut self, response: Response) -> Response {
        let (parts, body) = response.into_parts();
        let header = |name| {
            parts
                .headers
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        self.tap.remark(&format!("HTTP {}", parts.status.as_u16()));
        if let Some(id) = header(SESSION_HEADER) {
            let event = ServedEvent::Session(id.to_owned());
            self.tap.log().add(&self.way, event, 0);
        }
        if header("content-type") != Some("text/event-stream") {
            let whole = axum::body::to_bytes(body, usize::MAX)
                .await
                .unwrap_or_default();
            if !whole.is_empty() {
                self.tap.output(&self.way, &whole);
            }
            self.cancellation = None;
            return Response::from_parts(parts, Body::from(whole));
        }
        let mut events = SseEvents::new(MESSAGE_BYTES.get());
        let chunks = body.into_data_stream().take_until(self.tap.next_restart());
        let chunks = chunks.inspect(move |chunk| {
            events.push(chunk.as_deref().unwrap_or_default());
            while let Ok(Some(event)) = events.next() {
                self.note_event(&event.data);
            }
            if let Some((wait, event_id)) = events.retry.take().zip(events.last_id.clone()) {
                let retry = ServedEvent::Retry { event_id, wait };
                self.tap.log().add(&self.way, retry, 0);
            }
        });
        Response::from_parts(parts, Body::from_stream(chunks))
    }

    fn note_event(&mut self, data: &[u8]) {
        if self.tap.output(&self.way, data) {
            self.cancellation = None;
        }
    }
}

impl Drop for OpenExchange {
    fn drop(&mut self) {
        if let Some(notice) = self.cancellation.take() {
            self.tap.remark("the response is closed before its reply");
            self.tap
                .log()
                .add(&self.way, ServedEvent::HungUp(notice), 0);
        }
    }
}
