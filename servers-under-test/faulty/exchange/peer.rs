//! One client: what it negotiated, what it still owes, and the way to write to it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use crate::faulty::script::{StreamStyle, exact};

/// How many frames may wait for a client that does not read.
const WAITING_FRAMES: usize = 64;

/// One thing for a transport to do.
pub(crate) enum Frame {
    /// Bytes that the transport frames as one message: a line, or an event.
    Message(Vec<u8>),
    /// A message that answers a request.
    Reply {
        body: Vec<u8>,
        /// HTTP takes its status from this.
        error_code: Option<i64>,
    },
    /// Bytes that are written with no framing at all.
    Raw(Vec<u8>),
    /// Over HTTP, the frames that follow are sent as an event stream of this style.
    Stream(StreamStyle),
    /// The server crashes with this exit status.
    Exit(i32),
}

/// The sending end of a stream to the client.
#[derive(Clone)]
pub(crate) struct Out(mpsc::Sender<Frame>);

impl Out {
    pub fn channel() -> (Self, mpsc::Receiver<Frame>) {
        let (sender, receiver) = mpsc::channel(WAITING_FRAMES);
        (Self(sender), receiver)
    }

    /// Waits for room in the stream. False means that the client is gone.
    pub async fn send(&self, frame: Frame) -> bool {
        self.0.send(frame).await.is_ok()
    }

    pub async fn message(&self, message: &Value) -> bool {
        self.send(Frame::Message(exact::write(message).into()))
            .await
    }

    pub async fn notify(&self, method: &str, params: Value) -> bool {
        let notification = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        self.message(&notification).await
    }

    pub async fn closed(&self) {
        self.0.closed().await;
    }
}

#[derive(Default)]
pub(crate) struct PeerState {
    /// The revision that `initialize` settled on.
    pub revision: Option<&'static str>,
    pub capabilities: Value,
    pub log_level: Option<String>,
    /// How many messages were posted in its HTTP session.
    pub posts: usize,
    /// Whether `notifications/initialized` has come.
    pub is_initialized: bool,
    /// Where notifications go that belong to no request.
    pub stream: Option<Out>,
    /// A signal for each request in progress, by the text of its id.
    pub cancellers: HashMap<String, oneshot::Sender<()>>,
    /// The server's own requests that wait for an answer, by id.
    questions: HashMap<String, oneshot::Sender<Value>>,
    asked: u64,
}

/// A stdio connection, an HTTP session, or a single stateless HTTP request.
#[derive(Default)]
pub(crate) struct ClientPeer {
    state: Mutex<PeerState>,
    closed: watch::Sender<bool>,
}

impl ClientPeer {
    pub fn state(&self) -> MutexGuard<'_, PeerState> {
        lock(&self.state)
    }

    pub fn close(&self) {
        self.state().stream = None;
        self.closed.send_replace(true);
    }

    pub async fn closed(&self) {
        // The sender lives in `self`, so this cannot fail.
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }

    /// Sends the client a request and returns its whole response, or null if it left.
    pub async fn ask(&self, out: &Out, method: &str, params: Value) -> Value {
        let (sender, answer) = oneshot::channel();
        let id = {
            let mut state = self.state();
            state.asked += 1;
            let id = format!("question-{}", state.asked);
            state.questions.insert(id.clone(), sender);
            id
        };
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        out.message(&request).await;
        tokio::select! {
            biased;
            answer = answer => answer.unwrap_or_default(),
            () = self.closed() => Value::Null,
        }
    }

    pub fn take_answer(&self, response: &Value) {
        let id = response["id"].as_str().unwrap_or_default();
        if let Some(question) = self.state().questions.remove(id) {
            // The request that asked may have been cancelled meanwhile.
            let _ = question.send(response.clone());
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
