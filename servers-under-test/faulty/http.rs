//! Streamable HTTP of both eras at `/mcp`, and the older HTTP+SSE at `/sse`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{Notify, mpsc::Receiver};

use super::envelope::{
    self, HEADER_MISMATCH, INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, error,
};
use super::headers::{self, SESSION, VERSION};
use super::peer::{Frame, Out, Peer, lock};
use super::server::{Server, decode};
use super::{MODERN, Script, exact, lifecycle};

struct Site {
    server: Server,
    sessions: Mutex<HashMap<String, Arc<Peer>>>,
    events: AtomicU64,
    crashed: Notify,
}

type Shared = State<Arc<Site>>;

/// Serves until the future is dropped or the script crashes the server.
pub(crate) async fn serve_http(script: Script, listener: TcpListener) {
    let site = Arc::new(Site {
        server: Server::new(script),
        sessions: Mutex::default(),
        events: AtomicU64::new(0),
        crashed: Notify::new(),
    });
    let routes = Router::new()
        .route(
            "/mcp",
            post(post_message).get(open_stream).delete(end_session),
        )
        .route("/sse", get(open_old_stream))
        .route("/messages/{session}", post(post_old_message))
        .layer(from_fn_with_state(site.clone(), guard))
        .layer(DefaultBodyLimit::disable())
        .with_state(site.clone());
    let listener = axum::serve::ListenerExt::tap_io(listener, |socket| {
        // Without this, small events wait for a delayed acknowledgement.
        let _ = socket.set_nodelay(true);
    });
    tokio::select! {
        _ = axum::serve(listener, routes).into_future() => {}
        () = site.crashed.notified() => {}
    }
}

async fn guard(State(site): Shared, request: Request, next: Next) -> Response {
    if !headers::origin_is_local(request.headers()) && !site.has("any-origin") {
        return StatusCode::FORBIDDEN.into_response();
    }
    if let Some(token) = &site.server.script.token
        && headers::get(request.headers(), "authorization") != Some(&format!("Bearer {token}"))
    {
        let challenge = [("www-authenticate", r#"Bearer realm="faulty""#)];
        return (StatusCode::UNAUTHORIZED, challenge).into_response();
    }
    next.run(request).await
}

async fn post_message(State(site): Shared, headers: HeaderMap, body: Bytes) -> Response {
    let input = decode(&body);
    let message = input.as_ref().unwrap_or(&Value::Null);
    let script = &site.server.script;
    let opens = message["method"] == "initialize";
    let looks_modern = !lifecycle::meta(&message["params"], "protocolVersion").is_null()
        || headers::get(&headers, VERSION).is_some_and(|version| version >= MODERN);
    if script.newest_legacy().is_none() || (script.speaks_modern() && looks_modern && !opens) {
        return post_modern(site, &headers, input).await;
    }
    if opens {
        let peer = Arc::<Peer>::default();
        let response = site.clone().exchange(peer.clone(), input, false).await;
        let agreed = peer.state().revision.is_some();
        return if agreed {
            with_session(response, &site.remember(peer))
        } else {
            response
        };
    }
    match site.session(&headers) {
        Ok(peer) => site.exchange(peer, input, false).await,
        Err((status, why)) => site.refuse(status, &message["id"], error(INVALID_REQUEST, why)),
    }
}

async fn post_modern(
    site: Arc<Site>,
    headers: &HeaderMap,
    input: Result<Value, String>,
) -> Response {
    if let Ok(message) = &input
        && message.get("id").is_some()
        && message["method"] != "initialize"
        && !site.has("ignores-headers")
        && let Some(name) = headers::mismatch(&site.server, headers, message)
    {
        let why = error(
            HEADER_MISMATCH,
            format!("The {name} header does not match the body"),
        );
        return site.refuse(StatusCode::BAD_REQUEST, &message["id"], why);
    }
    let mints_sessions = site.has("session-in-modern");
    let response = site.exchange(Arc::default(), input, true).await;
    if mints_sessions {
        with_session(response, "left-over")
    } else {
        response
    }
}

async fn open_stream(State(site): Shared, headers: HeaderMap) -> Response {
    if site.has("get-is-a-page") {
        return Html("<p>This is an MCP server.</p>").into_response();
    }
    match site.session_to_manage(&headers) {
        Ok(peer) => {
            let (out, frames) = Out::channel();
            peer.state().stream = Some(out);
            site.event_stream(Frame::Raw(b": open\n\n".to_vec()), frames, false)
        }
        Err(status) => site.refuse(
            status,
            &Value::Null,
            error(INVALID_REQUEST, "There is no stream to open"),
        ),
    }
}

async fn end_session(State(site): Shared, headers: HeaderMap) -> StatusCode {
    match site.session_to_manage(&headers) {
        Ok(_) if site.has("sessions-never-end") => StatusCode::OK,
        Ok(peer) => {
            lock(&site.sessions).retain(|_, other| !Arc::ptr_eq(other, &peer));
            peer.close();
            StatusCode::OK
        }
        Err(status) => status,
    }
}

async fn open_old_stream(State(site): Shared) -> Response {
    let (out, frames) = Out::channel();
    let peer = Arc::<Peer>::default();
    peer.state().stream = Some(out);
    let endpoint = format!(
        "event: endpoint\ndata: /messages/{}\n\n",
        site.remember(peer)
    );
    site.event_stream(Frame::Raw(endpoint.into()), frames, false)
}

async fn post_old_message(State(site): Shared, Path(id): Path<String>, body: Bytes) -> StatusCode {
    let peer = lock(&site.sessions).get(&id).cloned();
    let out = peer.as_ref().and_then(|peer| peer.state().stream.clone());
    let (Some(peer), Some(out)) = (peer, out) else {
        return StatusCode::NOT_FOUND;
    };
    tokio::spawn(async move { site.server.receive(&peer, &out, decode(&body)).await });
    StatusCode::ACCEPTED
}

fn with_session(mut response: Response, id: &str) -> Response {
    if let Ok(id) = HeaderValue::from_str(id) {
        response.headers_mut().insert(SESSION, id);
    }
    response
}

impl Site {
    fn has(&self, fault: &str) -> bool {
        self.server.script.has(fault)
    }

    /// Starts a session and returns its id.
    fn remember(&self, peer: Arc<Peer>) -> String {
        let mut sessions = lock(&self.sessions);
        let id = if self.has("short-session-id") {
            (sessions.len() + 1).to_string()
        } else {
            let joint = if self.has("spaced-session-id") {
                ' '
            } else {
                '-'
            };
            format!(
                "{:016x}{joint}{:016x}",
                fastrand::u64(..),
                fastrand::u64(..)
            )
        };
        sessions.insert(id.clone(), peer);
        id
    }

    fn session(&self, headers: &HeaderMap) -> Result<Arc<Peer>, (StatusCode, &'static str)> {
        let version = headers::get(headers, VERSION);
        let unspoken = version.is_some_and(|version| self.server.script.spoken(version).is_none());
        if unspoken && !self.has("ignores-headers") {
            return Err((StatusCode::BAD_REQUEST, "Unsupported protocol version"));
        }
        let status = match self.has("missing-session-is-500") {
            true => StatusCode::INTERNAL_SERVER_ERROR,
            false => StatusCode::BAD_REQUEST,
        };
        let id = headers::get(headers, SESSION).ok_or((status, "The session id is missing"))?;
        lock(&self.sessions)
            .get(id)
            .cloned()
            .ok_or((StatusCode::NOT_FOUND, "No such session"))
    }

    /// The session of a GET or DELETE, neither of which exists in 2026-07-28.
    fn session_to_manage(&self, headers: &HeaderMap) -> Result<Arc<Peer>, StatusCode> {
        if self.server.script.newest_legacy().is_none() || !headers.contains_key(SESSION) {
            return Err(StatusCode::METHOD_NOT_ALLOWED);
        }
        self.session(headers).map_err(|(status, _)| status)
    }

    fn refuse(&self, status: StatusCode, id: &Value, error: Value) -> Response {
        let response = envelope::response(&self.server.script, id, Err(error));
        self.json(status, exact::write(&response).into())
    }

    fn json(&self, status: StatusCode, body: Vec<u8>) -> Response {
        let status = if self.has("errors-with-200") {
            StatusCode::OK
        } else {
            status
        };
        let kind = if self.has("plain-content-type") {
            "text/plain"
        } else {
            "application/json"
        };
        (status, [("content-type", kind)], body).into_response()
    }

    /// Answers with plain JSON if the reply is the first thing sent, and else with a stream.
    async fn exchange(
        self: Arc<Self>,
        peer: Arc<Peer>,
        input: Result<Value, String>,
        modern: bool,
    ) -> Response {
        let is_request = input
            .as_ref()
            .is_ok_and(|message| message.get("id").is_some() && message.get("method").is_some());
        let (out, mut frames) = Out::channel();
        let site = self.clone();
        tokio::spawn(async move { site.server.receive(&peer, &out, input).await });
        match frames.recv().await {
            Some(Frame::Reply(body, code)) => self.json(status_of(code, modern), body),
            Some(first) => self.event_stream(first, frames, !modern),
            None if is_request => self.event_stream(Frame::Raw(Vec::new()), frames, false),
            None if self.has("notification-gets-200") => self.json(StatusCode::OK, b"{}".to_vec()),
            None => StatusCode::ACCEPTED.into_response(),
        }
    }

    fn event_stream(
        self: Arc<Self>,
        first: Frame,
        mut rest: Receiver<Frame>,
        ids: bool,
    ) -> Response {
        let mut response = Response::builder().header("content-type", "text/event-stream");
        if !self.has("buffered-streams") {
            response = response.header("x-accel-buffering", "no");
        }
        let events = stream::iter([first])
            .chain(stream::poll_fn(move |context| rest.poll_recv(context)))
            .map(move |frame| self.event(frame, ids));
        response.body(Body::from_stream(events)).unwrap_or_default()
    }

    fn event(&self, frame: Frame, with_id: bool) -> Result<Vec<u8>, &'static str> {
        match frame {
            Frame::Message(data) | Frame::Reply(data, _) => {
                let number = self.events.fetch_add(1, Ordering::Relaxed);
                let id = if with_id {
                    format!("id: {number}\n")
                } else {
                    String::new()
                };
                Ok([id.as_bytes(), b"event: message\ndata: ", &data, b"\n\n"].concat())
            }
            Frame::Raw(bytes) => Ok(bytes),
            Frame::Exit(_) => {
                self.crashed.notify_one();
                Err("the server crashed")
            }
        }
    }
}

/// The status that goes with an error code. Before 2026-07-28 only an unreadable body has one.
fn status_of(code: Option<i64>, modern: bool) -> StatusCode {
    match code {
        Some(PARSE_ERROR | INVALID_REQUEST) => StatusCode::BAD_REQUEST,
        Some(METHOD_NOT_FOUND) if modern => StatusCode::NOT_FOUND,
        Some(code) if modern && code != INTERNAL_ERROR => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}
