//! What comes back for a request, and its description for people.

use crate::base::json::Json;
use crate::base::text;
use crate::talk::wire::{BUSY_STATUSES, Head};
use std::rc::Rc;
use std::time::Duration;

pub(super) const ACKNOWLEDGEMENT: &str = "notifications/subscriptions/acknowledged";
/// How much of what a server said is looked at, and how much of that is quoted.
const READ_CHARACTERS: usize = 1000;
const QUOTED_CHARACTERS: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    /// The whole response; null where none came, as for a notification or an ignored probe.
    pub message: Rc<Json>,
    /// For a batch, the response to each of its requests. `message` is the first of them.
    pub batch: Vec<Rc<Json>>,
    pub http: Option<Rc<Head>>,
    /// Those of the first few events on its stream.
    pub event_ids: Vec<String>,
    /// For an HTTP success with no reply: "; it sent ...", if something could have been meant as one.
    pub oddity_note: String,
    /// The size of the message as it came.
    pub bytes: usize,
    /// Of the methods that the request has `answers` for, those that the server asked for.
    pub asked: Vec<String>,
    /// How long it waited for a server that was busy.
    pub held_up: Duration,
    /// The time from sending to the reply, less `held_up`.
    pub took: Duration,
    /// No reply had come when its `cancel_after` ran out.
    pub was_cancelled: bool,
}

impl Reply {
    pub fn of(message: Rc<Json>) -> Self {
        Self {
            message,
            ..Self::default()
        }
    }

    pub fn error(&self) -> Option<&Json> {
        self.message.get("error").filter(|error| !error.is_null())
    }

    pub fn result(&self) -> Option<&Json> {
        match self.error() {
            Some(_) => None,
            None => self.message.get("result"),
        }
    }

    /// A result, or the acknowledgement of a subscription that was to be refused.
    pub fn is_served(&self) -> bool {
        self.result().is_some() || self.message["method"].as_str() == Some(ACKNOWLEDGEMENT)
    }

    pub fn code(&self) -> Option<i64> {
        self.error()?["code"].as_i64()
    }

    pub fn status(&self) -> Option<u16> {
        self.http.as_ref().map(|head| head.status)
    }

    /// Whether neither a message came, nor an HTTP status that turns the request away.
    pub fn is_silence(&self) -> bool {
        self.message.is_null() && self.http.as_ref().is_none_or(|head| head.is_success())
    }

    /// An HTTP 5xx with no message, which is no reply at all.
    pub fn is_breakdown(&self) -> bool {
        self.message.is_null() && self.status().is_some_and(|status| status >= 500)
    }

    pub fn is_of_repeat(&self) -> bool {
        self.http.as_ref().is_some_and(|head| head.is_of_repeat)
    }

    /// HTTP 404, or a 400 that is not plainly about the request itself.
    pub fn may_refuse_its_session(&self) -> bool {
        let is_of_session = self.message["id"].is_null() || self.speaks_of_a_session();
        self.status() == Some(404) || (self.status() == Some(400) && is_of_session)
    }

    pub(super) fn speaks_of_a_session(&self) -> bool {
        let words = self.message["error"]["message"].as_str();
        words.is_some_and(|words| words.to_lowercase().contains("session"))
    }

    /// An error, or a result that says `isError`. A malformed reply is neither this nor a success.
    pub fn is_failure(&self) -> bool {
        self.error().is_some() || self.message["result"]["isError"] == Json::Bool(true)
    }

    /// The result, if it is an object that does not say `isError`.
    pub fn success(&self) -> Option<&Json> {
        let result = self.result()?;
        let is_no_error = matches!(result["isError"], Json::Null | Json::Bool(false));
        (result.as_object().is_some() && is_no_error).then_some(result)
    }

    /// The result, if it asks the client for something before the request can be served.
    pub fn request_for_input(&self) -> Option<&Json> {
        let result = self.result()?;
        (result["resultType"].as_str() == Some("input_required")).then_some(result)
    }

    /// What came, to follow "got": "error -32601 (Method not found)".
    pub fn describe(&self) -> String {
        if let Some(error) = self.error() {
            let code = text::brief(&error["code"]);
            return format!("error {code} ({})", quote(&error["message"]));
        }
        match (self.result(), &self.http) {
            (Some(result), _) if self.is_failure() => {
                let blocks = result["content"].items();
                let said = blocks.iter().find_map(|block| block.get("text"));
                format!(
                    "a result with `isError` ({})",
                    quote(said.unwrap_or(result))
                )
            }
            (Some(result), _) => format!("the result {}", text::brief(result)),
            (None, _) if self.is_served() => "an acknowledgement".to_owned(),
            (None, _) if !self.message.is_null() => {
                format!("the reply {}", text::brief(&self.message))
            }
            (None, Some(head)) => describe_head(head) + &self.oddity_note,
            (None, None) => "no reply".to_owned(),
        }
    }
}

fn quote(said: &Json) -> String {
    match said.as_str() {
        Some(words) => on_one_line(words),
        None => on_one_line(&said.compact()),
    }
}

fn on_one_line(said: &str) -> String {
    let start = text::clip(said, READ_CHARACTERS);
    let words: Vec<&str> = start.split_whitespace().collect();
    text::clip(&words.join(" "), QUOTED_CHARACTERS)
}

/// An HTTP response that holds no message, with advice where there is some.
pub(crate) fn describe_head(head: &Head) -> String {
    let status = name_status(head);
    let body = on_one_line(&head.other_body);
    let description = match head.media_type().as_str() {
        "text/html" => format!("{status} with an HTML page, not an MCP message: {body}"),
        "text/event-stream" => format!("{status} with an event stream that held no reply"),
        other
            if head.is_success()
                && !body.is_empty()
                && !matches!(other, "" | "application/json") =>
        {
            format!("{status} with the type `{}`: {body}", on_one_line(other))
        }
        _ if !body.is_empty() => format!("{status}: {body}"),
        _ if advice(head).is_some() => status,
        _ => format!("{status} with no message"),
    };
    match advice(head) {
        Some(advice) => format!("{description}; {advice}"),
        None => description,
    }
}

/// "HTTP 401 Unauthorized", and what the response asks of the client.
fn name_status(head: &Head) -> String {
    let mut status = format!("HTTP {}", head.status);
    let code = reqwest::StatusCode::from_u16(head.status).ok();
    if let Some(name) = code.and_then(|code| code.canonical_reason()) {
        status += &format!(" {name}");
    }
    if let Some(challenge) = head.header("www-authenticate") {
        status += &format!(", asking for `{}`", on_one_line(challenge));
    }
    if let Some(wait) = head.header("retry-after") {
        status += &format!(" (Retry-After: {})", on_one_line(wait));
    }
    if let (300..=399, Some(location)) = (head.status, head.header("location")) {
        status += &format!(" to {location}");
    }
    status
}

fn advice(head: &Head) -> Option<&str> {
    if let Some(denied) = &head.still_denied {
        return Some(&denied.0);
    }
    Some(match head.status {
        300..=399 if head.header("location").is_some() => {
            "only a 307 or 308 within the same origin is followed, so give that address to --url \
             if you trust it"
        }
        401 => {
            "a token is missing or was refused: sign in with --oauth (after the `login` command, if \
             that takes a browser), or pass one with --header 'Authorization: Bearer \
             ${env.TOKEN}'"
        }
        403 => {
            "the server or a gateway does not allow this: pass a token that may do it with \
             --header, or leave the case out with --skip"
        }
        status if BUSY_STATUSES.contains(&status) => {
            "the server is busy or out of reach: run again later, or raise --timeout, which \
             bounds the waiting"
        }
        _ => return None,
    })
}
