//! HAR, in which browsers and proxies save HTTP requests with their responses.
//!
//! An entry holds the whole of a stream, though the client did other things while that came. So
//! what the server sent is held back until what it follows from has been told.

use crate::base::error::Result;
use crate::base::files::Source;
use crate::base::json::{self, Json};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::order::Order as _;
use crate::base::secrets;
use crate::talk::dialogue::{Overheard, Route, Said, hide_credentials, messages_in};
use crate::talk::record::Sender;
use crate::talk::wire::{SESSION_HEADER, SseEvents};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use regex::Regex;
use reqwest::Url;
use std::collections::{HashSet, VecDeque};
use std::sync::LazyLock;

static ENTRIES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""entries"\s*:\s*\["#).unwrap());
/// Other lines may stand around it, as when it is copied from a bug report.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)^\s*\{\s*"log"\s*:\s*\{"#).unwrap());

/// One HTTP request with its response.
struct Entry {
    route: Route,
    status: Option<u16>,
    sent: Vec<Json>,
    received: VecDeque<Json>,
}

/// A JSON-RPC id, with the server and the session to which it belongs.
type MessageKey = (String, String, Json);

/// None if the text is no HAR.
pub(super) fn read(source: &Source) -> Result<Option<Vec<Overheard>>> {
    let text = &source.text;
    let Some(opening) = OPENING.find(text).filter(|_| ENTRIES.is_match(text)) else {
        return Ok(None);
    };
    let (har, _) = json::parse_prefix(&text[opening.start()..]).map_err(|error| {
        let line = source.line_at(opening.start() + error.offset);
        source.error(
            line,
            format!("this HAR file is cut short or no valid JSON: {error}"),
        )
    })?;
    let Some(listed) = har["log"]["entries"].as_array() else {
        return Ok(None);
    };
    let mut listed = Vec::from_iter(listed);
    listed.order_by(|entry| entry["startedDateTime"].as_str());
    let entries = listed.into_iter().enumerate();
    let entries = entries.map(|(number, entry)| read_entry(entry, number));
    Ok(Some(in_order(entries.collect())))
}

fn read_entry(entry: &Json, number: usize) -> Entry {
    let request = &entry["request"];
    let response = &entry["response"];
    let url = request["url"].as_str().unwrap_or_default();
    let origin = Url::parse(url).map(|url| url.origin().ascii_serialization());
    let sent = messages_in(&body(&request["postData"]));
    if !sent.is_empty() {
        secrets::hide_within(url);
        for (name, value) in headers(request) {
            hide_credentials(name, value);
        }
    }
    Entry {
        route: Route {
            server: origin.unwrap_or_default(),
            channel: session(request).unwrap_or_default().to_owned(),
            exchange: Some(number),
        },
        status: response["status"]
            .as_i64()
            .and_then(|status| status.try_into().ok()),
        sent: sent.into_iter().filter(is_message).collect(),
        received: received(entry).into_iter().filter(is_message).collect(),
    }
}

/// A page makes other requests too.
fn is_message(body: &Json) -> bool {
    body.get("jsonrpc").is_some()
}

fn headers(request: &Json) -> impl Iterator<Item = (&str, &str)> {
    let headers = request["headers"].items().iter();
    headers.filter_map(|header| Some((header["name"].as_str()?, header["value"].as_str()?)))
}

fn session(request: &Json) -> Option<&str> {
    let found = headers(request).find(|(name, _)| name.eq_ignore_ascii_case(SESSION_HEADER));
    found.map(|(_, value)| value)
}

fn body(content: &Json) -> Vec<u8> {
    let text = content["text"].as_str().unwrap_or_default();
    if content["encoding"].as_str() != Some("base64") {
        return text.as_bytes().to_vec();
    }
    let digits = text.replace(['\r', '\n', '='], "");
    BASE64_STANDARD_NO_PAD.decode(digits).unwrap_or_default()
}

/// The content type is not asked, since a HAR file often has none for a stream.
fn received(entry: &Json) -> Vec<Json> {
    let body = body(&entry["response"]["content"]);
    let mut messages = messages_in(&body);
    let mut events = SseEvents::new(MESSAGE_BYTES.get());
    events.push(&body);
    // The end of the last event may have been trimmed.
    events.push(b"\n\n");
    while let Ok(Some(event)) = events.next() {
        messages.extend(messages_in(&event.data));
    }
    if messages.is_empty() {
        // Chrome keeps the events of a stream that was still open apart from its body.
        for event in entry["_eventSourceMessages"].items() {
            messages.extend(messages_in(
                event["data"].as_str().unwrap_or_default().as_bytes(),
            ));
        }
    }
    messages
}

fn key_of(route: &Route, message: &Json) -> MessageKey {
    (
        route.server.clone(),
        route.channel.clone(),
        message["id"].clone(),
    )
}

fn is_reply(message: &Json) -> bool {
    message.get("method").is_none()
}

#[derive(Default)]
struct Retelling {
    told: Vec<Overheard>,
    /// The entries whose responses have not been told to their end.
    streams: Vec<Entry>,
    /// The client's requests that have been told, and have no reply yet.
    open: HashSet<MessageKey>,
    /// All that the client sends anywhere in the file, as requests and as answers.
    requests: HashSet<MessageKey>,
    answers: HashSet<MessageKey>,
}

fn in_order(entries: Vec<Entry>) -> Vec<Overheard> {
    let mut retelling = Retelling::default();
    for entry in &entries {
        for message in &entry.sent {
            let keys = if is_reply(message) {
                &mut retelling.answers
            } else {
                &mut retelling.requests
            };
            keys.insert(key_of(&entry.route, message));
        }
    }
    for entry in entries {
        retelling.add(entry);
    }
    for stream in retelling.streams {
        for message in stream.received {
            let said = Said::Message(message, Some(Sender::Server));
            retelling.told.push(stream.route.carrying(said));
        }
    }
    retelling.told
}

impl Retelling {
    fn add(&mut self, mut entry: Entry) {
        for message in std::mem::take(&mut entry.sent) {
            let key = key_of(&entry.route, &message);
            if is_reply(&message) {
                self.tell_what_is_due(Some(&key));
            } else {
                self.open.insert(key);
            }
            let said = Said::Message(message, Some(Sender::Client));
            self.told.push(entry.route.carrying(said));
        }
        if let Some(status) = entry.status {
            self.told.push(entry.route.carrying(Said::Status(status)));
        }
        self.streams.push(entry);
        self.tell_what_is_due(None);
    }

    /// A reply is due after its request, and a question just before the client's answer to it.
    fn tell_what_is_due(&mut self, next_answer: Option<&MessageKey>) {
        for stream in &mut self.streams {
            while let Some(message) = stream.received.front() {
                let key = key_of(&stream.route, message);
                let is_answered_next = !is_reply(message) && next_answer == Some(&key);
                let is_due = if is_reply(message) {
                    self.open.remove(&key) || !self.requests.contains(&key)
                } else {
                    is_answered_next || !self.answers.contains(&key)
                };
                if !is_due {
                    break;
                }
                let said = stream.received.pop_front().unwrap_or_default();
                self.told.push(
                    stream
                        .route
                        .carrying(Said::Message(said, Some(Sender::Server))),
                );
                if is_answered_next {
                    return;
                }
            }
        }
        self.streams.retain(|stream| !stream.received.is_empty());
    }
}
