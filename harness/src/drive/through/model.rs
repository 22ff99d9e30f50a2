//! The HTTP side of the scripted model. It hands each request on, and waits to be told the answer.

use super::api::{Answer, ModelRequest, Move};
use crate::base::json::{self, json};
use crate::base::limits::MESSAGE_BYTES;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use std::io;
use std::net::Ipv4Addr;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

/// A request, or why one could not be read.
type Arrival = Result<Turn, String>;

/// A request that waits for its answer.
pub(super) struct Turn {
    pub request: ModelRequest,
    answer: oneshot::Sender<Answer>,
}

impl Turn {
    /// Without a move, the model ends its turn.
    pub fn answer(self, next: Option<&Move>) {
        // A client that has hung up is noticed when its next request fails to come.
        let _ = self.answer.send(self.request.answer(next));
    }
}

/// It listens for as long as it lives.
pub(super) struct ScriptedModel {
    pub url: String,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
    _serving: JoinSet<io::Result<()>>,
}

impl ScriptedModel {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sender, arrivals) = mpsc::unbounded_channel();
        // A request holds the whole conversation, and so many messages.
        let router = axum::Router::new()
            .fallback(respond)
            .layer(DefaultBodyLimit::max(MESSAGE_BYTES.get().saturating_mul(4)))
            .with_state(sender);
        let mut serving = JoinSet::new();
        serving.spawn(axum::serve(listener, router).into_future());
        Ok(Self {
            url,
            arrivals,
            _serving: serving,
        })
    }

    pub async fn next(&mut self) -> Arrival {
        let arrival = self.arrivals.recv().await;
        arrival.unwrap_or_else(|| Err("the scripted model stopped listening".to_owned()))
    }
}

async fn respond(
    State(arrivals): State<mpsc::UnboundedSender<Arrival>>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> Response {
    // This also refuses CONNECT, which is how the client's requests to other hosts end.
    if method != Method::POST || uri.host().is_some() {
        return StatusCode::NOT_FOUND.into_response();
    }
    let path = uri.path();
    if path.ends_with("count_tokens") || path.ends_with("countTokens") {
        return to_response(Answer::Whole(json!({"input_tokens": 1, "totalTokens": 1})));
    }
    let Some(mut request) = ModelRequest::new(path, json!(null)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match json::parse(&body) {
        Ok(body) => request.body = body,
        Err(problem) => {
            let _ = arrivals.send(Err(format!("its request to {path} is no JSON: {problem}")));
            return StatusCode::BAD_REQUEST.into_response();
        }
    }
    let (answer, answered) = oneshot::channel();
    // If the trial is over, the turn is dropped, and the wait below ends.
    let _ = arrivals.send(Ok(Turn { request, answer }));
    match answered.await {
        Ok(answer) => to_response(answer),
        Err(_) => StatusCode::GONE.into_response(),
    }
}

fn to_response(answer: Answer) -> Response {
    let (content_type, body) = match answer {
        Answer::Whole(value) => ("application/json", value.compact()),
        Answer::Stream(events) => ("text/event-stream", events),
    };
    ([(header::CONTENT_TYPE, content_type)], body).into_response()
}
