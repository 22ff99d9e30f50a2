//! Event streams that are legal, and that a client seldom meets.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Mutex;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc::Receiver;

use super::headers;
use crate::faulty::exchange::peer::{Frame, lock};
use crate::faulty::script::{NamedFault, Script};

/// How long a client is told to wait before it resumes a stream.
const RETRY_MILLISECONDS: u64 = 400;

/// What is left of the streams that were closed early, by the id of their last event.
#[derive(Default)]
pub(super) struct Interrupted(Mutex<HashMap<String, Receiver<Frame>>>);

impl Interrupted {
    /// A response that only says how to get these frames.
    pub fn keep(&self, rest: Receiver<Frame>) -> Response {
        let id = format!("resume-{:016x}", fastrand::u64(..));
        let event = format!("id: {id}\nretry: {RETRY_MILLISECONDS}\ndata: \n\n");
        lock(&self.0).insert(id, rest);
        as_events(Body::from(event))
    }

    pub fn resume(&self, headers: &HeaderMap) -> Option<Receiver<Frame>> {
        lock(&self.0).remove(headers::get(headers, "last-event-id")?)
    }
}

/// The replies that were sent on streams of their own. The position of each names its stream.
#[derive(Default)]
pub(super) struct EventLog(Mutex<Vec<Vec<u8>>>);

impl EventLog {
    /// An event that primes the stream, and then the reply.
    pub fn stream_of(&self, script: &Script, reply: &[u8]) -> Response {
        let mut log = lock(&self.0);
        let stream = if script.has(NamedFault::EventIdsRestart) {
            0
        } else {
            log.len()
        };
        let event = [format!("id: {stream}/1\ndata: ").as_bytes(), reply, b"\n\n"].concat();
        let body = [format!("id: {stream}/0\ndata: \n\n").as_bytes(), &event].concat();
        log.push(event);
        as_events(Body::from(body))
    }

    pub fn replay(&self, script: &Script, headers: &HeaderMap) -> Option<Response> {
        let stream = headers::get(headers, "last-event-id")?.strip_suffix("/0")?;
        let log = lock(&self.0);
        let from_there = log.get(stream.parse().ok()?..)?;
        let events = if script.has(NamedFault::ReplaysAllStreams) {
            from_there.concat()
        } else {
            from_there.first()?.clone()
        };
        Some(as_events(Body::from(events)))
    }
}

pub(super) fn odd(mut frames: Receiver<Frame>) -> Response {
    let frames = stream::poll_fn(move |context| frames.poll_recv(context));
    as_events(Body::from_stream(
        frames.map(|frame| Ok::<_, Infallible>(odd_event(frame))),
    ))
}

/// The data is cut after its opening bracket, where JSON allows a line break.
fn odd_event(frame: Frame) -> Vec<u8> {
    match frame {
        Frame::Message(data) | Frame::Reply { body: data, .. } => {
            let (bracket, rest) = data.split_at(data.len().min(1));
            let start = b": a comment\r\n\r\ndata:".as_slice();
            [
                start,
                bracket,
                b"\r\n: another\r\ndata: ",
                rest,
                b"\r\n\r\n",
            ]
            .concat()
        }
        Frame::Raw(bytes) => bytes,
        Frame::Stream(_) | Frame::Exit(_) => Vec::new(),
    }
}

fn as_events(body: Body) -> Response {
    ([("content-type", "text/event-stream")], body).into_response()
}
