//! What the HTTP routes share: the sessions, and turning frames into responses.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::{Notify, mpsc::Receiver};

use super::headers::{self, SESSION, VERSION};
use super::streams::{self, EventLog, Interrupted};
use crate::faulty::exchange::envelope::{
    INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR,
};
use crate::faulty::exchange::peer::{ClientPeer, Frame, Out, lock};
use crate::faulty::exchange::server::FaultyServer;
use crate::faulty::script::{NamedFault, Script, StreamStyle, exact};

const POSTS_BEFORE_EXPIRY: usize = 12;
const TIME_TO_REPLY: std::time::Duration = std::time::Duration::from_millis(5);

pub struct HttpSite {
    pub server: FaultyServer,
    pub crashed: Notify,
    pub(super) interrupted: Interrupted,
    pub(super) event_log: EventLog,
    sessions: Mutex<HashMap<String, Arc<ClientPeer>>>,
    /// How many events have been sent.
    events: AtomicU64,
    /// How many requests of 2026-07-28 have come since the last call, if there was one.
    since_call: Mutex<Option<usize>>,
}

/// Whose rules a POST is answered by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HttpEra {
    /// The revisions with sessions.
    Legacy,
    /// 2026-07-28.
    Modern,
}

/// Whether the events of a stream have an `id:` line.
#[derive(Clone, Copy)]
pub(super) enum EventIds {
    With,
    Without,
}

/// Why a request belongs to no session.
pub(super) struct NoSession {
    pub status: StatusCode,
    pub why: &'static str,
}

impl HttpSite {
    pub fn new(script: Script) -> Self {
        Self {
            server: FaultyServer::new(script),
            crashed: Notify::new(),
            interrupted: Interrupted::default(),
            event_log: EventLog::default(),
            sessions: Mutex::default(),
            events: AtomicU64::new(0),
            since_call: Mutex::default(),
        }
    }

    pub fn has(&self, fault: NamedFault) -> bool {
        self.server.has(fault)
    }

    /// Starts a session and returns its id.
    pub fn remember(&self, peer: Arc<ClientPeer>) -> String {
        let mut sessions = lock(&self.sessions);
        if self.has(NamedFault::NewSessionEndsOthers) {
            sessions.clear();
        }
        let id = if self.has(NamedFault::FixedSessionId) {
            "the-same-for-every-client".to_owned()
        } else if self.has(NamedFault::ShortSessionId) {
            (sessions.len() + 1).to_string()
        } else if self.has(NamedFault::SpacedSessionId) {
            random_id(' ')
        } else {
            random_id('-')
        };
        sessions.insert(id.clone(), peer);
        id
    }

    pub fn remember_as(&self, id: &str, peer: Arc<ClientPeer>) -> String {
        lock(&self.sessions).insert(id.to_owned(), peer);
        id.to_owned()
    }

    pub fn open_sessions(&self) -> usize {
        lock(&self.sessions).len()
    }

    pub fn forget(&self, peer: &Arc<ClientPeer>) {
        lock(&self.sessions).retain(|_, other| !Arc::ptr_eq(other, peer));
    }

    pub fn end_all_sessions(&self) {
        for (_, peer) in lock(&self.sessions).drain() {
            peer.close();
        }
    }

    pub fn count_post(&self, peer: &Arc<ClientPeer>) {
        peer.state().posts += 1;
        if self.has(NamedFault::SessionsExpire) && peer.state().posts >= POSTS_BEFORE_EXPIRY {
            self.forget(peer);
        }
    }

    /// Two requests behind a call are how the harness takes its leave.
    pub fn count_modern_request(self: &Arc<Self>, method: &Value) {
        let mut since_call = lock(&self.since_call);
        *since_call = match method.as_str() {
            Some("tools/call") => Some(0),
            _ => since_call.map(|count| count + 1),
        };
        if *since_call == Some(2) && self.has(NamedFault::DiesWhenLeft) {
            let site = Arc::clone(self);
            tokio::spawn(async move {
                tokio::time::sleep(TIME_TO_REPLY).await;
                site.crashed.notify_one();
            });
        }
    }

    pub fn find(&self, id: &str) -> Option<Arc<ClientPeer>> {
        lock(&self.sessions).get(id).cloned()
    }

    pub fn session(&self, headers: &HeaderMap) -> Result<Arc<ClientPeer>, NoSession> {
        let version = headers::get(headers, VERSION)
            .filter(|version| !(version.is_empty() && self.has(NamedFault::TakesEmptyVersion)));
        let unspoken = version.is_some_and(|version| self.server.script.spoken(version).is_none());
        if unspoken && !self.has(NamedFault::IgnoresHeaders) {
            return Err(NoSession {
                status: StatusCode::BAD_REQUEST,
                why: "Unsupported protocol version",
            });
        }
        let Some(id) = headers::get(headers, SESSION) else {
            let status = if self.has(NamedFault::MissingSessionIs500) {
                StatusCode::INTERNAL_SERVER_ERROR
            } else {
                StatusCode::BAD_REQUEST
            };
            return Err(NoSession {
                status,
                why: "The session id is missing",
            });
        };
        self.find(id).ok_or(NoSession {
            status: StatusCode::NOT_FOUND,
            why: "No such session",
        })
    }

    /// The session of a GET or DELETE, neither of which exists in 2026-07-28.
    pub fn session_to_manage(&self, headers: &HeaderMap) -> Result<Arc<ClientPeer>, StatusCode> {
        if self.server.script.newest_legacy().is_none() || !headers.contains_key(SESSION) {
            return Err(StatusCode::METHOD_NOT_ALLOWED);
        }
        let mut headers = headers.clone();
        if self.has(NamedFault::VersionHeaderOnPostOnly) {
            headers.remove(VERSION);
        }
        match self.session(&headers) {
            Err(refusal)
                if refusal.status == StatusCode::NOT_FOUND
                    && self.has(NamedFault::EndedSessionStreams) =>
            {
                Ok(Arc::default())
            }
            found => found.map_err(|refusal| refusal.status),
        }
    }

    pub fn refuse(&self, status: StatusCode, id: &Value, error: Value) -> Response {
        let response = self.server.refusal(id, error);
        self.json(status, exact::write(&response).into())
    }

    fn json(&self, status: StatusCode, body: Vec<u8>) -> Response {
        let status = if self.has(NamedFault::ErrorsWith200) {
            StatusCode::OK
        } else {
            status
        };
        let kind = if self.has(NamedFault::PlainContentType) {
            "text/plain"
        } else {
            "application/json"
        };
        (status, [("content-type", kind)], body).into_response()
    }

    /// Answers with plain JSON if the reply is the first thing sent, and else with a stream.
    pub async fn exchange(
        self: Arc<Self>,
        peer: Arc<ClientPeer>,
        input: Result<Value, String>,
        era: HttpEra,
    ) -> Response {
        let is_request = input
            .as_ref()
            .is_ok_and(|message| message.get("id").is_some() && message.get("method").is_some());
        let (out, mut frames) = Out::channel();
        let site = self.clone();
        tokio::spawn(async move { site.server.receive(&peer, &out, input).await });
        match frames.recv().await {
            Some(Frame::Reply {
                error_code: Some(METHOD_NOT_FOUND),
                ..
            }) if self.has(NamedFault::UnknownMethodIs500) => {
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            }
            Some(Frame::Reply {
                error_code: Some(METHOD_NOT_FOUND),
                ..
            }) if self.has(NamedFault::UnknownMethodIs400) => {
                StatusCode::BAD_REQUEST.into_response()
            }
            Some(Frame::Reply { body, .. })
                if era == HttpEra::Legacy
                    && is_request
                    && self.has(NamedFault::RepliesOnStreams) =>
            {
                self.event_log.stream_of(&self.server.script, &body)
            }
            Some(Frame::Reply { body, error_code }) => self.json(status_of(error_code, era), body),
            Some(Frame::Stream(StreamStyle::Odd)) => streams::odd(frames),
            Some(Frame::Stream(StreamStyle::Interrupted)) if era == HttpEra::Legacy => {
                self.interrupted.keep(frames)
            }
            Some(first) => {
                let ids = match era {
                    HttpEra::Legacy => EventIds::With,
                    HttpEra::Modern => EventIds::Without,
                };
                self.event_stream(first, frames, ids)
            }
            None if is_request => {
                self.event_stream(Frame::Raw(Vec::new()), frames, EventIds::Without)
            }
            None if self.has(NamedFault::NotificationGets200) => {
                self.json(StatusCode::OK, b"{}".to_vec())
            }
            None if self.has(NamedFault::RefusesNotifications) => {
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            }
            None => StatusCode::ACCEPTED.into_response(),
        }
    }

    pub fn event_stream(
        self: Arc<Self>,
        first: Frame,
        mut rest: Receiver<Frame>,
        ids: EventIds,
    ) -> Response {
        let mut response = Response::builder().header("content-type", "text/event-stream");
        if !self.has(NamedFault::BufferedStreams) {
            response = response.header("x-accel-buffering", "no");
        }
        let events = stream::iter([first])
            .chain(stream::poll_fn(move |context| rest.poll_recv(context)))
            .map(move |frame| self.event(frame, ids));
        response.body(Body::from_stream(events)).unwrap_or_default()
    }

    fn event(&self, frame: Frame, ids: EventIds) -> Result<Vec<u8>, &'static str> {
        match frame {
            Frame::Message(data) | Frame::Reply { body: data, .. } => {
                let number = self.events.fetch_add(1, Ordering::Relaxed);
                let id = match ids {
                    EventIds::With => format!("id: {number}\n"),
                    EventIds::Without => String::new(),
                };
                Ok([id.as_bytes(), b"event: message\ndata: ", &data, b"\n\n"].concat())
            }
            Frame::Raw(bytes) => Ok(bytes),
            Frame::Stream(_) => Ok(Vec::new()),
            Frame::Exit(_) => {
                self.crashed.notify_one();
                Err("the server crashed")
            }
        }
    }
}

/// Two random numbers with `joint` between them. A client must keep the case of their letters.
fn random_id(joint: char) -> String {
    let first = fastrand::u64(..);
    let second = fastrand::u64(..);
    format!("{first:016x}{joint}{second:016X}")
}

/// The status that goes with an error code. Before 2026-07-28 only an unreadable body has one.
fn status_of(code: Option<i64>, era: HttpEra) -> StatusCode {
    let modern = era == HttpEra::Modern;
    match code {
        Some(PARSE_ERROR | INVALID_REQUEST) => StatusCode::BAD_REQUEST,
        Some(METHOD_NOT_FOUND) if modern => StatusCode::NOT_FOUND,
        Some(code) if modern && code != INTERNAL_ERROR => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}
