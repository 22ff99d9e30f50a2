//! One HTTP request, turned into events.

use super::framing::Events;
use super::{Event, Exchange, Head};
use crate::base::limits::MESSAGE_BYTES;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Method, Response, Url};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::mpsc;

/// The wait before a stream is resumed, where the server names none.
const DEFAULT_RETRY: Duration = Duration::from_millis(250);
const OTHER_BODY_BYTES: usize = 2048;

pub(super) struct Job {
    pub client: Client,
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub resumable: bool,
    /// Where to put the address that an HTTP+SSE stream announces.
    pub announce: Option<Arc<OnceLock<Url>>>,
    pub exchange: Exchange,
    pub events: mpsc::Sender<Event>,
}

impl Job {
    pub async fn run(mut self, body: Option<Vec<u8>>) {
        let problem = self.exchange(body).await.err();
        self.emit(Event::End(self.exchange, problem)).await;
    }

    async fn emit(&self, event: Event) {
        let _ = self.events.send(event).await;
    }

    async fn send(&self, body: Option<Vec<u8>>) -> Result<Response, String> {
        let mut request = self
            .client
            .request(self.method.clone(), self.url.clone())
            .headers(self.headers.clone());
        if let Some(body) = body {
            request = request.body(body);
        }
        request
            .send()
            .await
            .map_err(|error| format!("{}: {}", self.url, describe(&error)))
    }

    async fn exchange(&mut self, body: Option<Vec<u8>>) -> Result<(), String> {
        let mut response = self.send(body).await?;
        let mut head = head_of(&response);
        if head.media_type() == "text/event-stream" {
            return self.stream(response, head).await;
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| cut_short(&error))? {
            if body.len() + chunk.len() > MESSAGE_BYTES.get() {
                self.emit(Event::Oversized).await;
                return Ok(());
            }
            body.extend_from_slice(&chunk);
        }
        // An error status may come with any body; a proxy's JSON is no message of the server's.
        let holds_messages = match head.is_success() {
            true => {
                !body.is_empty() && (head.media_type() == "application/json" || is_json_rpc(&body))
            }
            false => is_json_rpc(&body),
        };
        if !holds_messages {
            head.other_body =
                String::from_utf8_lossy(&body[..body.len().min(OTHER_BODY_BYTES)]).into_owned();
        }
        self.emit(Event::Head(self.exchange, head)).await;
        if holds_messages {
            self.emit(Event::Data(body, Some(self.exchange))).await;
        }
        Ok(())
    }

    async fn stream(&mut self, mut response: Response, head: Head) -> Result<(), String> {
        let mut head = Some(head);
        if self.announce.is_none()
            && let Some(head) = head.take()
        {
            self.emit(Event::Head(self.exchange, head)).await;
        }
        let (mut last_id, mut retry) = (None, None);
        loop {
            let mut events = Events::new(MESSAGE_BYTES.get());
            let outcome = self
                .read_events(&mut response, &mut events, &mut head)
                .await;
            (last_id, retry) = (events.last_id.or(last_id), events.retry.or(retry));
            let resume_from = last_id
                .as_deref()
                .filter(|_| self.resumable)
                .and_then(|id| HeaderValue::from_str(id).ok());
            let Some(id) = resume_from else {
                return outcome;
            };
            // The session hangs up once it has its reply, so only an unanswered stream gets past this.
            tokio::time::sleep(
                retry
                    .unwrap_or(DEFAULT_RETRY)
                    .max(Duration::from_millis(10)),
            )
            .await;
            self.method = Method::GET;
            self.headers.remove(CONTENT_TYPE);
            self.headers
                .insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
            self.headers.insert("last-event-id", id);
            response = self.send(None).await?;
            if !response.status().is_success() {
                return Err(format!(
                    "the stream ended early, and resuming it got HTTP {}",
                    response.status()
                ));
            }
        }
    }

    async fn read_events(
        &self,
        response: &mut Response,
        events: &mut Events,
        head: &mut Option<Head>,
    ) -> Result<(), String> {
        while let Some(chunk) = response.chunk().await.map_err(|error| cut_short(&error))? {
            events.push(&chunk);
            while let Some(event) = events.next().transpose() {
                let Ok(event) = event else {
                    self.emit(Event::Oversized).await;
                    return Ok(());
                };
                match (event.name.as_str(), &self.announce) {
                    ("" | "message", _) => {
                        self.emit(Event::Data(event.data, Some(self.exchange)))
                            .await
                    }
                    ("endpoint", Some(announce)) => {
                        let _ =
                            announce.set(self.same_origin(&String::from_utf8_lossy(&event.data))?);
                        if let Some(head) = head.take() {
                            self.emit(Event::Head(self.exchange, head)).await;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn same_origin(&self, address: &str) -> Result<Url, String> {
        let url = self
            .url
            .join(address.trim())
            .ok()
            .filter(|url| url.origin() == self.url.origin());
        url.ok_or_else(|| {
            format!("the stream names the endpoint `{address}`, on another origin, where nothing is sent")
        })
    }
}

fn is_json_rpc(body: &[u8]) -> bool {
    matches!(body.trim_ascii_start().first(), Some(b'{' | b'['))
        && memchr::memmem::find(body, b"\"jsonrpc\"").is_some()
}

fn head_of(response: &Response) -> Head {
    let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    let headers = response
        .headers()
        .iter()
        .map(|(name, value)| (name.to_string(), text(value)))
        .collect();
    Head {
        status: response.status().as_u16(),
        headers,
        other_body: String::new(),
    }
}

fn cut_short(error: &reqwest::Error) -> String {
    format!("the response was cut short: {}", describe(error))
}

/// The innermost cause, since the outer ones only say that a request failed.
pub(super) fn describe(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    });
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    if cause.contains("certificate") {
        format!("TLS failed: {cause}; --ca-file names an authority to trust")
    } else if cause.contains("corrupt message") {
        format!("TLS failed: {cause}; the server may speak plain http")
    } else {
        cause
    }
}
