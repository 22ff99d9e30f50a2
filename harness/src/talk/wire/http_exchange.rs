//! One HTTP request, turned into events.

use super::event::{Event, Exchange, Head};
use super::framing::{SseEvent, SseEvents};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::secrets;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, Response, Url};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::mpsc;

/// The wait before a stream is resumed, where the server names none.
const DEFAULT_RETRY: Duration = Duration::from_millis(250);
const SHORTEST_RETRY: Duration = Duration::from_millis(10);
const OTHER_BODY_BYTES: usize = 2048;

pub(super) struct ExchangeTask {
    pub client: Client,
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub resumable: bool,
    /// For the stream of HTTP+SSE: where to put the address that it names.
    pub old_address: Option<Arc<OnceLock<Url>>>,
    pub exchange: Exchange,
    pub events: mpsc::Sender<Event>,
}

impl ExchangeTask {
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
        let response = request.send().await;
        response.map_err(|error| format!("{}: {}", self.url, describe_error(&error)))
    }

    async fn exchange(&mut self, body: Option<Vec<u8>>) -> Result<(), String> {
        let response = self.send(body).await?;
        let head = head_of(&response);
        if head.is_event_stream() {
            self.follow_stream(response, head).await
        } else {
            self.read_body(response, head).await
        }
    }

    async fn read_body(&self, mut response: Response, mut head: Head) -> Result<(), String> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
            if body.len() + chunk.len() > MESSAGE_BYTES.get() {
                self.emit(Event::Oversized).await;
                return Ok(());
            }
            body.extend_from_slice(&chunk);
        }
        if holds_messages(&head, &body) {
            self.emit(Event::Head(self.exchange, head)).await;
            self.emit(Event::Data(body, Some(self.exchange))).await;
        } else {
            body.truncate(secrets::safe_cut(&body, OTHER_BODY_BYTES));
            head.other_body = String::from_utf8_lossy(&body).into_owned();
            self.emit(Event::Head(self.exchange, head)).await;
        }
        Ok(())
    }

    /// Reads an event stream, and resumes it each time that the server closes it early.
    async fn follow_stream(&mut self, mut response: Response, head: Head) -> Result<(), String> {
        let mut held_head = None;
        if self.old_address.is_some() {
            held_head = Some(head);
        } else {
            self.emit(Event::Head(self.exchange, head)).await;
        }
        let mut last_id = None;
        let mut retry = DEFAULT_RETRY;
        loop {
            let mut events = SseEvents::new(MESSAGE_BYTES.get());
            let outcome = self
                .read_events(response, &mut events, &mut held_head)
                .await;
            last_id = events.last_id.or(last_id);
            retry = events.retry.unwrap_or(retry);
            let id = match last_id.as_deref().map(HeaderValue::from_str) {
                Some(Ok(id)) if self.resumable => id,
                _ => return outcome,
            };
            // The session hangs up once it has its reply, so only an unanswered stream gets on.
            tokio::time::sleep(retry.max(SHORTEST_RETRY)).await;
            response = self.resume(id).await?;
        }
    }

    async fn resume(&mut self, last_id: HeaderValue) -> Result<Response, String> {
        self.method = Method::GET;
        self.headers.remove(CONTENT_TYPE);
        self.headers
            .insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        self.headers.insert("last-event-id", last_id);
        let response = self.send(None).await?;
        let status = response.status();
        if !status.is_success() {
            return Err(format!(
                "the stream ended early, and resuming it got HTTP {status}"
            ));
        }
        Ok(response)
    }

    async fn read_events(
        &self,
        mut response: Response,
        events: &mut SseEvents,
        held_head: &mut Option<Head>,
    ) -> Result<(), String> {
        while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
            events.push(&chunk);
            loop {
                match events.next() {
                    Ok(Some(event)) => self.pass_on(event, held_head).await?,
                    Ok(None) => break,
                    Err(_) => {
                        self.emit(Event::Oversized).await;
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    async fn pass_on(&self, event: SseEvent, held_head: &mut Option<Head>) -> Result<(), String> {
        match (event.name.as_str(), &self.old_address) {
            ("" | "message", _) => {
                self.emit(Event::Data(event.data, Some(self.exchange)))
                    .await
            }
            ("endpoint", Some(address)) => {
                let _ = address.set(self.same_origin(&String::from_utf8_lossy(&event.data))?);
                if let Some(head) = held_head.take() {
                    self.emit(Event::Head(self.exchange, head)).await;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn same_origin(&self, address: &str) -> Result<Url, String> {
        match self.url.join(address.trim()) {
            Ok(url) if url.origin() == self.url.origin() => Ok(url),
            _ => Err(format!(
                "the stream names the endpoint `{address}`, on another origin, where nothing is \
                 sent"
            )),
        }
    }
}

/// An error status may come with any body, and a proxy's JSON is no message of the server's.
fn holds_messages(head: &Head, body: &[u8]) -> bool {
    let is_declared = head.is_success() && head.media_type() == "application/json";
    let starts_as_json = matches!(body.trim_ascii_start().first(), Some(b'{' | b'['));
    (is_declared && !body.is_empty())
        || (starts_as_json && memchr::memmem::find(body, b"\"jsonrpc\"").is_some())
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
    }
}

/// Sets a header, or takes it out where there is no value.
pub(super) fn set_header(
    headers: &mut HeaderMap,
    name: &str,
    value: Option<&str>,
) -> Result<(), String> {
    let Ok(key) = HeaderName::try_from(name) else {
        return Err(format!("`{name}` is not a valid header name"));
    };
    let Some(value) = value else {
        headers.remove(key);
        return Ok(());
    };
    let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) else {
        return Err(format!(
            "the value of the header `{name}` holds a line end or control character"
        ));
    };
    headers.insert(key, value);
    Ok(())
}

fn cut_short(error: reqwest::Error) -> String {
    format!("the response was cut short: {}", describe_error(&error))
}

/// The innermost cause, since the outer ones only say that a request failed.
pub(super) fn describe_error(error: &reqwest::Error) -> String {
    let mut cause: &(dyn std::error::Error + 'static) = error;
    while let Some(inner) = inner_error(cause) {
        cause = inner;
    }
    match cause.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(_) | rustls::Error::NoCertificatesPresented) => {
            format!("TLS failed: {cause}; --ca-file names an authority to trust")
        }
        Some(rustls::Error::InvalidMessage(_)) => {
            format!("TLS failed: {cause}; the server may speak plain http")
        }
        _ => cause.to_string(),
    }
}

/// As `source`, which for an `io::Error` skips the error that it wraps.
fn inner_error<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> Option<&'a (dyn std::error::Error + 'static)> {
    match error.downcast_ref::<std::io::Error>() {
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}
