//! One HTTP request, turned into events.

use super::event::{
    BreakOff, Event, Head, LAST_EVENT_HEADER, SESSION_HEADER, StreamGap, may_be_a_gateways,
};
use super::framing::{SseEvent, SseEvents};
use super::http_retry::{HttpClient, Outgoing, Repeated, as_repeat};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::secrets;
use crate::talk::net::describe_error;
use crate::talk::oauth::StillDenied;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, Response, StatusCode, Url};
use std::collections::HashSet;
use std::hash::BuildHasher as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// Such a body may be a stream under the wrong type, and never end.
const TIME_FOR_NEEDLESS_BODY: Duration = Duration::from_millis(250);
/// The wait before a stream is resumed, where the server names none.
const DEFAULT_RETRY: Duration = Duration::from_millis(250);
const SHORTEST_RETRY: Duration = Duration::from_millis(10);
const LONGEST_RETRY: Duration = Duration::from_secs(4);
const MOST_SEEN_EVENTS: usize = 4096;
const OTHER_BODY_BYTES: usize = 2048;

pub(super) struct ExchangeTask {
    pub client: Arc<HttpClient>,
    pub request: Outgoing,
    /// Whether a stream that ends is resumed. The session clears it once the reply has come.
    pub resumes: Arc<AtomicBool>,
    /// The stream is opened again even if it has had no event id.
    pub is_standalone: bool,
    /// For the stream of HTTP+SSE: where to put the address that it names.
    pub old_address: Option<Arc<OnceLock<Url>>>,
    /// The body is a document, such as metadata, and holds no messages.
    pub wants_document: bool,
    pub events: mpsc::Sender<Event>,
    pub has_passed_data: AtomicBool,
    /// An event held a message in a form that no client reads.
    pub has_garbled_message: AtomicBool,
    pub started: Instant,
    pub is_resumed: bool,
    /// A hash of each id, together with the message that had it.
    pub seen_events: HashSet<u64>,
    /// The server asked for a longer wait before its stream is resumed than the request has.
    pub is_put_off: bool,
}

impl ExchangeTask {
    pub async fn run(mut self) {
        let problem = self.exchange().await.err();
        self.emit(Event::End(self.request.exchange, problem)).await;
    }

    async fn emit(&self, event: Event) {
        if matches!(event, Event::Data(..)) {
            self.has_passed_data.store(true, Ordering::Relaxed);
        }
        if matches!(event, Event::Misnamed(_) | Event::Unfinished) {
            self.has_garbled_message.store(true, Ordering::Relaxed);
        }
        let _ = self.events.send(event).await;
    }

    /// A response that breaks off before its first message is asked for once more, if that is safe.
    async fn exchange(&mut self) -> Result<(), BreakOff> {
        let is_repeatable = self.request.method == Method::POST && self.request.retry.is_repeatable;
        let spare = is_repeatable.then(|| self.request.clone());
        let response = self.client.send(&self.request, &self.events).await?;
        let mut outcome = self.read(response, is_repeatable).await;
        if self.is_put_off {
            return outcome.map_err(|problem| BreakOff {
                may_be_stale: true,
                ..problem.into()
            });
        }
        if outcome.is_err()
            && !self.has_passed_data.load(Ordering::Relaxed)
            && let Some(spare) = spare
        {
            self.request = spare;
            let response = self.client.send(&self.request, &self.events).await?;
            outcome = self.read(as_repeat(response), false).await;
        }
        Ok(outcome?)
    }

    async fn read(&mut self, response: Response, has_another_try: bool) -> Result<(), String> {
        self.request.body = None;
        self.request.headers.remove(CONTENT_LENGTH);
        // The response to `initialize` names the session in which its own stream is resumed.
        if let Some(session) = response.headers().get(SESSION_HEADER) {
            self.request.headers.insert(SESSION_HEADER, session.clone());
        }
        let head = head_of(&response);
        if head.is_event_stream() {
            self.follow_stream(response, head).await
        } else {
            self.read_body(response, head, has_another_try).await
        }
    }

    async fn read_body(
        &self,
        mut response: Response,
        mut head: Head,
        has_another_try: bool,
    ) -> Result<(), String> {
        let mut body = Vec::new();
        // Of the answer to a GET, a DELETE or a preflight, the head is all that is needed.
        let needs_body = self.request.method == Method::POST || self.wants_document;
        let last_moment = tokio::time::Instant::now() + TIME_FOR_NEEDLESS_BODY;
        loop {
            let next = if needs_body || !head.is_success() {
                response.chunk().await
            } else if let Ok(next) = tokio::time::timeout_at(last_moment, response.chunk()).await {
                next
            } else {
                body.clear();
                break;
            };
            let chunk = match next {
                Ok(Some(chunk)) => chunk,
                Ok(None) => break,
                Err(error) if needs_body => return Err(cut_short(error)),
                Err(_) => {
                    body.clear();
                    break;
                }
            };
            if body.len() + chunk.len() > MESSAGE_BYTES.get() {
                self.emit(Event::Oversized).await;
                return Ok(());
            }
            body.extend_from_slice(&chunk);
            if !self.wants_document && is_undeclared_stream(&head, &body) {
                break;
            }
        }
        if has_another_try && may_be_cut(&head, &body) {
            return Err("the response ended in the middle of its JSON".to_owned());
        }
        if !self.wants_document && holds_messages(&head, &body) {
            self.emit(Event::Head(self.request.exchange, head)).await;
            self.emit(Event::Data(body, Some(self.request.exchange)))
                .await;
        } else {
            if !self.wants_document {
                body.truncate(secrets::safe_cut(&body, OTHER_BODY_BYTES));
            }
            head.other_body = String::from_utf8_lossy(&body).into_owned();
            self.emit(Event::Head(self.request.exchange, head)).await;
        }
        Ok(())
    }

    /// Reads an event stream, and resumes it each time that the server closes it early.
    async fn follow_stream(&mut self, mut response: Response, head: Head) -> Result<(), String> {
        let mut held_head = None;
        if self.old_address.is_some() {
            held_head = Some(head);
        } else {
            self.emit(Event::Head(self.request.exchange, head)).await;
        }
        let mut last_id = None;
        let mut retry = None;
        let mut usual_retry = DEFAULT_RETRY;
        let mut has_last_try = !self.is_standalone;
        loop {
            let mut events = SseEvents::new(MESSAGE_BYTES.get());
            let outcome = self
                .read_events(response, &mut events, &mut held_head)
                .await;
            last_id = events.last_id.or(last_id);
            retry = events.retry.or(retry);
            let id = last_id
                .as_deref()
                .and_then(|id| HeaderValue::from_bytes(id.as_bytes()).ok());
            if !self.resumes.load(Ordering::Relaxed) || (id.is_none() && !self.is_standalone) {
                return outcome;
            }
            // What was garbled was likely the reply, so even `initialize` gets only `--timeout`.
            if self.has_garbled_message.load(Ordering::Relaxed)
                && !self.is_standalone
                && self.started.elapsed() > self.request.retry.patience
            {
                return outcome;
            }
            if let Some(wait) = retry.filter(|wait| *wait >= self.request.retry.patience)
                && !self.is_standalone
            {
                self.is_put_off = true;
                let seconds = wait.as_secs_f64();
                return Err(format!(
                    "the server closed the stream with a `retry` of {seconds} s, which --timeout \
                     does not allow"
                ));
            }
            let is_gap = id.is_none() && outcome.is_err();
            if is_gap {
                self.emit(Event::Gap(StreamGap::Begins)).await;
            }
            let wait = retry.unwrap_or(usual_retry).max(SHORTEST_RETRY);
            // The reply may be ready, so a timeout that ends in this wait must let the GET go out.
            if self.started.elapsed() + wait >= self.request.retry.patience
                && std::mem::take(&mut has_last_try)
            {
                self.emit(Event::Held(self.request.exchange, wait)).await;
            }
            tokio::time::sleep(wait).await;
            if id.is_none() {
                // A server may have nothing to say, and close each such stream at once.
                usual_retry = LONGEST_RETRY.min(usual_retry * 2);
            }
            // The last event may have been the reply, which the session has taken in by now.
            if !self.resumes.load(Ordering::Relaxed) {
                return outcome;
            }
            response = self.resume(id).await?;
            let head = head_of(&response);
            // With 204 a server tells the client of an event stream to stay away.
            let is_no_stream = !head.is_event_stream() && head.status != StatusCode::NO_CONTENT;
            if may_be_a_gateways(head.status) || (self.is_standalone && is_no_stream) {
                return self.read_body(response, head, false).await;
            }
            // Its body is read all the same, so that the request is not blamed as well.
            if is_no_stream {
                let is_json = head.media_type() == "application/json";
                self.emit(Event::ResumedWithNoStream(self.request.exchange, head))
                    .await;
                if is_json {
                    return self.read_resumed_json(response).await;
                }
            }
            if is_gap {
                self.emit(Event::Gap(StreamGap::Ends)).await;
            }
        }
    }

    async fn read_resumed_json(&self, mut response: Response) -> Result<(), String> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
            if body.len() + chunk.len() > MESSAGE_BYTES.get() {
                self.emit(Event::Oversized).await;
                return Ok(());
            }
            body.extend_from_slice(&chunk);
        }
        if !says_jsonrpc(&body) {
            return Err(
                "the stream ended early, and resuming it got JSON with no message".to_owned(),
            );
        }
        self.emit(Event::Data(body, Some(self.request.exchange)))
            .await;
        Ok(())
    }

    async fn resume(&mut self, last_id: Option<HeaderValue>) -> Result<Response, String> {
        self.is_resumed = true;
        let request = &mut self.request;
        request.method = Method::GET;
        request.retry.is_repeatable = true;
        request.headers.remove(CONTENT_TYPE);
        request
            .headers
            .insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if let Some(id) = last_id {
            request.headers.insert(LAST_EVENT_HEADER, id);
        }
        let sent = self.client.send(request, &self.events).await;
        let response = sent.map_err(|break_off| break_off.problem)?;
        let status = response.status();
        if !status.is_success() && !may_be_a_gateways(status.as_u16()) {
            return Err(format!(
                "the stream ended early, and resuming it got HTTP {status}"
            ));
        }
        Ok(response)
    }

    async fn read_events(
        &mut self,
        mut response: Response,
        events: &mut SseEvents,
        held_head: &mut Option<Head>,
    ) -> Result<(), String> {
        let mut must_be_empty = response.status() == StatusCode::ACCEPTED;
        while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
            if !chunk.is_empty() && std::mem::take(&mut must_be_empty) {
                let start = &chunk[..secrets::safe_cut(&chunk, OTHER_BODY_BYTES)];
                let start = String::from_utf8_lossy(start).into_owned();
                self.emit(Event::BodyOfAccepted(self.request.exchange, start))
                    .await;
            }
            events.push(&chunk);
            loop {
                let next = events.next();
                for id in std::mem::take(&mut events.new_ids) {
                    if !self.is_resumed {
                        self.emit(Event::SseId(self.request.exchange, id)).await;
                    }
                }
                match next {
                    Ok(Some(event)) => {
                        self.note_id_of(&event).await;
                        self.pass_on(event, held_head).await?;
                    }
                    Ok(None) => break,
                    Err(_) => {
                        self.emit(Event::Oversized).await;
                        return Ok(());
                    }
                }
            }
        }
        if says_jsonrpc(&events.finish()) {
            self.emit(Event::Unfinished).await;
        }
        Ok(())
    }

    /// A resumed stream may bring an event again. So there an id counts only with a new message.
    async fn note_id_of(&mut self, event: &SseEvent) {
        let Some(id) = &event.id else {
            return;
        };
        if self.is_standalone || self.seen_events.len() >= MOST_SEEN_EVENTS {
            return;
        }
        let hash = self.seen_events.hasher().hash_one((id, &event.data));
        if self.seen_events.insert(hash) && self.is_resumed {
            self.emit(Event::SseId(self.request.exchange, id.clone()))
                .await;
        }
    }

    async fn pass_on(&self, event: SseEvent, held_head: &mut Option<Head>) -> Result<(), String> {
        match (event.name.as_str(), &self.old_address) {
            ("" | "message", _) => {
                self.emit(Event::Data(event.data, Some(self.request.exchange)))
                    .await
            }
            ("endpoint", Some(address)) => {
                let _ = address.set(self.same_origin(&String::from_utf8_lossy(&event.data))?);
                if let Some(head) = held_head.take() {
                    self.emit(Event::Head(self.request.exchange, head)).await;
                }
            }
            _ if says_jsonrpc(&event.data) => self.emit(Event::Misnamed(event.name)).await,
            _ => {}
        }
        Ok(())
    }

    fn same_origin(&self, address: &str) -> Result<Url, String> {
        match self.request.url.join(address.trim()) {
            Ok(url) if url.origin() == self.request.url.origin() => Ok(url),
            _ => Err(format!(
                "the stream names the endpoint `{address}`, on another origin, where nothing is \
                 sent"
            )),
        }
    }
}

/// A body with no stated length ends with its connection, so only its JSON shows a cut.
fn may_be_cut(head: &Head, body: &[u8]) -> bool {
    let has_length = head
        .header("content-length")
        .or(head.header("transfer-encoding"))
        .is_some();
    !has_length
        && holds_messages(head, body)
        && serde_json::from_slice::<serde::de::IgnoredAny>(body).is_err_and(|error| error.is_eof())
}

/// Events under another content type. Such a body may never end, and its type is fault enough.
fn is_undeclared_stream(head: &Head, body: &[u8]) -> bool {
    let starts = [b"data:".as_slice(), b"event:", b"id:", b"retry:", b":"];
    head.media_type() != "application/json" && starts.iter().any(|start| body.starts_with(start))
}

/// An error status may come with any body, and a proxy's JSON is no message of the server's.
fn holds_messages(head: &Head, body: &[u8]) -> bool {
    let is_declared = head.is_success() && head.media_type() == "application/json";
    let starts_as_json = matches!(body.trim_ascii_start().first(), Some(b'{' | b'['));
    (is_declared && !body.is_empty()) || (starts_as_json && says_jsonrpc(body))
}

fn says_jsonrpc(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\"jsonrpc\"").is_some()
}

fn head_of(response: &Response) -> Head {
    let mut headers = Vec::new();
    for (name, value) in response.headers() {
        let text = String::from_utf8_lossy(value.as_bytes());
        headers.push((name.to_string(), text.into_owned()));
    }
    Head {
        status: response.status().as_u16(),
        headers,
        other_body: String::new(),
        is_of_repeat: response.extensions().get::<Repeated>().is_some(),
        still_denied: response.extensions().get::<StillDenied>().cloned(),
    }
}

fn cut_short(error: reqwest::Error) -> String {
    format!("the response was cut short: {}", describe_error(&error))
}
