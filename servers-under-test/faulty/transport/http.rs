//! Streamable HTTP of both eras at `/mcp`, and the older HTTP+SSE at `/sse`.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit, Path, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use serde_json::Value;
use tokio::net::TcpListener;

use super::headers::{self, SESSION, VERSION};
use super::site::{EventIds, HttpEra, HttpSite};
use super::{oauth, origins};
use crate::faulty::exchange::envelope::{HEADER_MISMATCH, INVALID_REQUEST, decode, error};
use crate::faulty::exchange::incoming::meta;
use crate::faulty::exchange::peer::{ClientPeer, Frame, Out};
use crate::faulty::script::revisions::MODERN;
use crate::faulty::script::{NamedFault, Script};

type SharedSite = State<Arc<HttpSite>>;

/// Serves until the future is dropped or the script crashes the server.
pub(crate) async fn serve_http(script: Script, listener: TcpListener) {
    let site = Arc::new(HttpSite::new(script));
    let routes = routes(&site, listener.local_addr().ok());
    let listener = listener.tap_io(|socket| {
        // Without this, small events wait for a delayed acknowledgement.
        let _ = socket.set_nodelay(true);
    });
    tokio::select! {
        _ = axum::serve(listener, routes).into_future() => {}
        () = site.crashed.notified() => {}
    }
}

/// Without its `address` it has no authorization server.
pub(super) fn routes(site: &Arc<HttpSite>, address: Option<SocketAddr>) -> Router {
    let mut routes = Router::new()
        .route(
            "/mcp",
            post(post_message)
                .get(open_stream)
                .delete(end_session)
                .options(StatusCode::NO_CONTENT),
        )
        .route("/sse", get(open_old_stream))
        .route("/messages/{session}", post(post_old_message))
        .with_state(site.clone());
    if !site.server.script.auth_faults.is_empty()
        && let Some(address) = address
    {
        routes = oauth::protect(routes, &site.server.script, address);
    }
    routes
        .layer(from_fn_with_state(site.clone(), guard))
        .layer(DefaultBodyLimit::disable())
}

async fn guard(State(site): SharedSite, request: extract::Request, next: Next) -> Response {
    if !origins::is_allowed(&site.server.script, &request) {
        if request.method() == "DELETE" && site.has(NamedFault::DeletesDespiteRefusal) {
            next.run(request).await;
            return StatusCode::FORBIDDEN.into_response();
        }
        return origins::turn_away(&site.server.script, request)
            .await
            .into_response();
    }
    if let Some(token) = &site.server.script.token
        && site.server.script.auth_faults.is_empty()
        && headers::get(request.headers(), "authorization") != Some(&format!("Bearer {token}"))
    {
        let challenge = [("www-authenticate", r#"Bearer realm="faulty""#)];
        return (StatusCode::UNAUTHORIZED, challenge).into_response();
    }
    let origin = request.headers().get("origin").cloned();
    let mut response = next.run(request).await;
    if let Some(origin) = origin {
        origins::add_cors_headers(&site.server.script, origin, &mut response);
    }
    response
}

async fn post_message(State(site): SharedSite, headers: HeaderMap, body: Bytes) -> Response {
    let has_usual_types = headers::get(&headers, "content-type") == Some("application/json")
        && headers::get(&headers, "accept") == Some("application/json, text/event-stream");
    if !has_usual_types && site.has(NamedFault::ComparesWholeMediaTypes) {
        return StatusCode::NOT_ACCEPTABLE.into_response();
    }
    let input = decode(&body);
    let message = input.as_ref().unwrap_or(&Value::Null);
    if is_modern(&site.server.script, &headers, message) {
        site.count_modern_request(&message["method"]);
        return post_modern(site, &headers, input).await;
    }
    if message.get("result").is_some() && site.has(NamedFault::RepliesNeedNoSession) {
        return StatusCode::ACCEPTED.into_response();
    }
    if message["method"] == "initialize" {
        return open_session(site, &headers, input).await;
    }
    match site.session(&headers) {
        Ok(peer) => {
            site.count_post(&peer);
            site.exchange(peer, input, HttpEra::Legacy).await
        }
        Err(refusal) => {
            let why = error(INVALID_REQUEST, refusal.why);
            site.refuse(refusal.status, &message["id"], why)
        }
    }
}

/// Whether a message is served as 2026-07-28 says, without a session.
fn is_modern(script: &Script, headers: &HeaderMap, message: &Value) -> bool {
    if script.newest_legacy().is_none() {
        return true;
    }
    let looks_modern = !meta(&message["params"], "protocolVersion").is_null()
        || headers::get(headers, VERSION).is_some_and(|version| version >= MODERN);
    script.speaks_modern() && looks_modern && message["method"] != "initialize"
}

async fn open_session(
    site: Arc<HttpSite>,
    headers: &HeaderMap,
    input: Result<Value, String>,
) -> Response {
    if site.has(NamedFault::OneSessionOnly) && site.open_sessions() > 0 {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    if site.has(NamedFault::TwoSessionsAtMost) && site.open_sessions() >= 2 {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    let peer = Arc::<ClientPeer>::default();
    let response = site
        .clone()
        .exchange(peer.clone(), input, HttpEra::Legacy)
        .await;
    let agreed = peer.state().revision.is_some();
    if !agreed {
        return response;
    }
    let id = match headers::get(headers, SESSION) {
        Some(id) if site.has(NamedFault::RevivesSessions) => site.remember_as(id, peer),
        _ => site.remember(peer),
    };
    with_session(response, &id)
}

async fn post_modern(
    site: Arc<HttpSite>,
    headers: &HeaderMap,
    input: Result<Value, String>,
) -> Response {
    if let Ok(message) = &input
        && message.get("id").is_some()
        && message["method"] != "initialize"
        && !site.has(NamedFault::IgnoresHeaders)
        && let Some(name) = headers::mismatch(&site.server, headers, message)
    {
        let why = error(
            HEADER_MISMATCH,
            format!("The {name} header does not match the body"),
        );
        let id = if site.has(NamedFault::MismatchLacksId) {
            &Value::Null
        } else {
            &message["id"]
        };
        return site.refuse(StatusCode::BAD_REQUEST, id, why);
    }
    let mints_sessions = site.has(NamedFault::SessionInModern);
    let hides_status = site.has(NamedFault::RemovedMethodIs200)
        && matches!(&input, Ok(message) if message["method"] == "resources/subscribe");
    let mut response = site.exchange(Arc::default(), input, HttpEra::Modern).await;
    if hides_status {
        *response.status_mut() = StatusCode::OK;
    }
    if mints_sessions {
        with_session(response, "left-over")
    } else {
        response
    }
}

async fn open_stream(State(site): SharedSite, headers: HeaderMap) -> Response {
    if site.has(NamedFault::GetIsAPage) {
        return Html("<p>This is an MCP server.</p>").into_response();
    }
    if (site.has(NamedFault::ResumesWithoutSession) && headers.contains_key("last-event-id"))
        || (site.has(NamedFault::StreamsWithoutSession) && !headers.contains_key(SESSION))
    {
        return site.event_stream(Frame::Raw(Vec::new()), Out::channel().1, EventIds::With);
    }
    if site.has(NamedFault::GetIsDenied) {
        return StatusCode::FORBIDDEN.into_response();
    }
    if site.has(NamedFault::GetHangs) {
        return std::future::pending().await;
    }
    match site.session_to_manage(&headers) {
        Ok(_) if let Some(rest) = site.interrupted.resume(&headers) => {
            site.event_stream(Frame::Raw(Vec::new()), rest, EventIds::With)
        }
        Ok(_) if let Some(events) = site.event_log.replay(&site.server.script, &headers) => events,
        Ok(peer) => {
            let (out, frames) = Out::channel();
            peer.state().stream = Some(out);
            site.event_stream(
                Frame::Raw(b": open\n\n".to_vec()),
                frames,
                EventIds::Without,
            )
        }
        Err(status) => site.refuse(
            status,
            &Value::Null,
            error(INVALID_REQUEST, "There is no stream to open"),
        ),
    }
}

async fn end_session(State(site): SharedSite, headers: HeaderMap) -> StatusCode {
    match site.session_to_manage(&headers) {
        Ok(_) if site.has(NamedFault::SessionsNeverEnd) => StatusCode::OK,
        Ok(peer) if site.has(NamedFault::SessionsEndLater) => {
            tokio::spawn(async move {
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
                site.forget(&peer);
                peer.close();
            });
            StatusCode::ACCEPTED
        }
        Ok(peer) => {
            site.forget(&peer);
            peer.close();
            if site.has(NamedFault::DiesOnDelete) {
                site.crashed.notify_one();
            }
            StatusCode::OK
        }
        Err(status) => status,
    }
}

async fn open_old_stream(State(site): SharedSite) -> Response {
    let (out, frames) = Out::channel();
    let peer = Arc::<ClientPeer>::default();
    peer.state().stream = Some(out);
    let endpoint = format!(
        "event: endpoint\ndata: /messages/{}\n\n",
        site.remember(peer)
    );
    site.event_stream(Frame::Raw(endpoint.into()), frames, EventIds::Without)
}

async fn post_old_message(
    State(site): SharedSite,
    Path(id): Path<String>,
    body: Bytes,
) -> StatusCode {
    let Some(peer) = site.find(&id) else {
        return StatusCode::NOT_FOUND;
    };
    let Some(out) = peer.state().stream.clone() else {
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
