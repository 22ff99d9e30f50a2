//! What is sent to a server, and what comes back.

use crate::base::json::{Json, json};
use crate::base::text;
use crate::talk::wire::Head;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// A request, which gets an id and, in 2026-07-28, the `_meta` fields that `params` lacks.
    Request {
        method: String,
        params: Option<Json>,
    },
    Notification {
        method: String,
        params: Option<Json>,
    },
    /// Bytes as they are: one line on stdio, one POST body over HTTP.
    Raw(Vec<u8>),
    /// An HTTP request with no body, such as GET or DELETE.
    Http(reqwest::Method),
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub content: Content,
    /// In place of the next number.
    pub id: Option<Json>,
    /// In place of `--timeout`.
    pub timeout: Option<Duration>,
    /// Over HTTP, these replace the usual headers; `None` takes one out.
    pub headers: Vec<(String, Option<String>)>,
    /// Results for the server's own requests, by method, each used once and the last one for good.
    pub answers: Vec<(&'static str, Vec<Json>)>,
    /// Sends `params` with no `_meta` added.
    pub bare: bool,
    /// Sends characters outside ASCII as `\u` escapes.
    pub ascii: bool,
    /// Something that a server may ignore or refuse. Silence is then settled by later requests being
    /// answered, and it and an HTTP status with no message are a [`Reply`] and no failure.
    pub probe: bool,
    /// Sent even after Ctrl-C, with little patience.
    pub cleanup: bool,
}

impl Request {
    fn of(content: Content) -> Self {
        Self {
            probe: matches!(content, Content::Raw(_) | Content::Http(_)),
            content,
            id: None,
            timeout: None,
            headers: Vec::new(),
            answers: Vec::new(),
            bare: false,
            ascii: false,
            cleanup: false,
        }
    }

    pub fn new(method: impl Into<String>, params: impl Into<Option<Json>>) -> Self {
        Self::of(Content::Request {
            method: method.into(),
            params: params.into(),
        })
    }

    pub fn call(tool: &str, arguments: Json) -> Self {
        Self::new("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn notification(method: impl Into<String>, params: impl Into<Option<Json>>) -> Self {
        Self::of(Content::Notification {
            method: method.into(),
            params: params.into(),
        })
    }

    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(Content::Raw(bytes.into()))
    }

    pub fn http(method: reqwest::Method) -> Self {
        Self::of(Content::Http(method))
    }

    pub fn probe(self) -> Self {
        Self {
            probe: true,
            ..self
        }
    }

    pub fn header(mut self, name: &str, value: Option<&str>) -> Self {
        self.headers
            .push((name.to_owned(), value.map(str::to_owned)));
        self
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        match &self.content {
            Content::Request {
                method,
                params: Some(params),
            } if method == "tools/call" => params["name"].as_str(),
            _ => None,
        }
    }

    /// "the call of `search`" or "`ping`", for messages.
    pub fn name(&self) -> String {
        match (&self.content, self.tool()) {
            (_, Some(tool)) => format!("the call of `{tool}`"),
            (Content::Request { method, .. } | Content::Notification { method, .. }, _) => {
                format!("`{method}`")
            }
            (Content::Raw(_), _) => "the raw bytes".to_owned(),
            (Content::Http(method), _) => format!("HTTP {method}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    /// The whole response; null where none came, as for a notification or an ignored probe.
    pub message: Rc<Json>,
    pub http: Option<Rc<Head>>,
    /// The size of the message as it came.
    pub bytes: usize,
}

impl Reply {
    pub fn error(&self) -> Option<&Json> {
        self.message.get("error").filter(|error| !error.is_null())
    }

    pub fn result(&self) -> Option<&Json> {
        self.message
            .get("result")
            .filter(|_| self.error().is_none())
    }

    pub fn code(&self) -> Option<i64> {
        self.error()?["code"].as_i64()
    }

    pub fn status(&self) -> Option<u16> {
        self.http.as_ref().map(|head| head.status)
    }

    /// An error, or a result that says `isError`. A malformed reply is neither this nor a success.
    pub fn is_failure(&self) -> bool {
        self.error().is_some() || self.message["result"]["isError"] == Json::Bool(true)
    }

    /// The result, if it is an object that does not say `isError`.
    pub fn success(&self) -> Option<&Json> {
        self.result().filter(|result| {
            result.as_object().is_some()
                && matches!(result["isError"], Json::Null | Json::Bool(false))
        })
    }

    /// What came, to follow "got": "error -32601 (Method not found)".
    pub fn describe(&self) -> String {
        let words = |said: &Json| {
            let text = text::clip(
                &said.as_str().map_or_else(|| said.compact(), str::to_owned),
                1000,
            );
            text::clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 200)
        };
        match (self.error(), self.result(), &self.http) {
            (Some(error), ..) => format!(
                "error {} ({})",
                text::brief(&error["code"]),
                words(&error["message"])
            ),
            (_, Some(result), _) if self.is_failure() => {
                let said = result["content"]
                    .items()
                    .iter()
                    .find_map(|block| block.get("text"));
                format!(
                    "a result with `isError` ({})",
                    words(said.unwrap_or(result))
                )
            }
            (_, Some(result), _) => format!("the result {}", text::brief(result)),
            _ if !self.message.is_null() => format!("the reply {}", text::brief(&self.message)),
            (.., Some(head)) => describe_head(head),
            _ => "no reply".to_owned(),
        }
    }
}

pub(super) fn describe_head(head: &Head) -> String {
    let name = reqwest::StatusCode::from_u16(head.status)
        .ok()
        .and_then(|status| status.canonical_reason());
    let status = format!("HTTP {} {}", head.status, name.unwrap_or_default());
    let status = status.trim_end();
    let body = text::clip(
        &head
            .other_body
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        200,
    );
    match (
        head.status,
        head.header("location"),
        head.media_type().as_str(),
    ) {
        (401, ..) => {
            let asked = head
                .header("www-authenticate")
                .map(|challenge| format!(", asking for `{challenge}`"));
            format!(
                "{status}{}; a token is missing or was refused: pass one with --header 'Authorization: Bearer ${{env.TOKEN}}'",
                asked.unwrap_or_default()
            )
        }
        (300..=399, Some(location), _) => format!(
            "{status} to {location}; only a 307 or 308 within the same origin is followed, so give that address to --url if you trust it"
        ),
        (.., "text/html") => format!("{status} with an HTML page, not an MCP message: {body}"),
        (.., "text/event-stream") => format!("{status} with an event stream that held no reply"),
        _ if body.is_empty() => format!("{status} with no message"),
        _ => format!("{status}: {body}"),
    }
}
