//! An HTTP server behind this process's stdin and stdout, for a client that starts its servers.
//!
//! Each line becomes the body of a POST, and each message that comes back a line.

use super::listener::Listener;
use crate::base::blocking::Blocking;
use crate::base::error::{Error, Result};
use crate::base::json::{Json, json};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::secrets::redact;
use crate::model::error_codes::INTERNAL_ERROR;
use crate::model::revision::Revision;
use crate::talk::dialogue::{Route, Said, messages_in};
use crate::talk::record::Sender;
use crate::talk::session::mirrored_headers;
use crate::talk::wire::{
    Event, ExchangeId, Head, Http, HttpClient, HttpEndpoint, HttpRequest, Lines, SESSION_HEADER,
};
use reqwest::Method;
use std::collections::HashMap;
use std::io::{self, Read as _, Write as _};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

const CHUNK_BYTES: usize = 64 * 1024;
/// With these, a server of the older HTTP+SSE refuses a POST to its stream.
const OLD_TRANSPORT_STATUSES: [u16; 2] = [404, 405];
/// Stands for the status of a request that never reached the server.
const UNREACHABLE: u16 = 502;

struct Bridge {
    http: Http,
    listener: Listener,
    /// The POSTs that are not over.
    posts: HashMap<ExchangeId, Post>,
    /// The stream of HTTP+SSE while it opens, and the `initialize` that waits for it.
    opening: Option<(ExchangeId, Vec<u8>)>,
    /// The definitions that the client has listed, since they can ask for headers.
    tools: HashMap<String, Json>,
}

struct Post {
    message: Json,
    head: Option<Head>,
}

/// Relays until the client closes stdin, and for up to `patience` more while replies are owed.
pub(crate) async fn bridge(
    endpoint: &HttpEndpoint,
    listener: Listener,
    patience: Duration,
) -> Result<()> {
    let mut bridge = Bridge {
        http: Http::new(HttpClient::new(endpoint).map_err(Error::usage)?),
        listener,
        posts: HashMap::new(),
        opening: None,
        tools: HashMap::new(),
    };
    let mut stdin = chunks_of_stdin();
    let mut lines = Lines::new(MESSAGE_BYTES.get());
    loop {
        while !bridge.must_wait()
            && let Ok(Some(line)) = lines.next()
        {
            bridge.take_line(line)?;
        }
        tokio::select! {
            event = bridge.http.next() => bridge.take_event(event).await?,
            chunk = stdin.recv(), if !bridge.must_wait() => match chunk {
                Some(chunk) => lines.push(&chunk),
                None => break,
            },
        }
    }
    bridge.take_line(lines.finish().unwrap_or_default())?;
    let outcome = tokio::time::timeout(patience, bridge.take_owed_replies()).await;
    bridge.http.close(drop).await;
    outcome.unwrap_or(Ok(()))
}

impl Post {
    fn is_request(&self) -> bool {
        self.message.get("method").is_some() && self.message.get("id").is_some()
    }

    fn is_handshake(&self) -> bool {
        self.message["method"].as_str() == Some("initialize")
    }
}

impl Bridge {
    /// Later requests need the session's id, and must not overtake a notification.
    fn must_wait(&self) -> bool {
        let mut posts = self.posts.values();
        self.opening.is_some()
            || posts.any(|post| post.is_handshake() || (!post.is_request() && post.head.is_none()))
    }

    async fn take_owed_replies(&mut self) -> Result<()> {
        while self.opening.is_some() || !self.posts.is_empty() {
            let event = self.http.next().await;
            self.take_event(event).await?;
        }
        Ok(())
    }

    fn take_line(&mut self, line: Vec<u8>) -> Result<()> {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        self.listener
            .tell_bytes(&Route::default(), Sender::Client, &line);
        self.post(line)
    }

    fn post(&mut self, body: Vec<u8>) -> Result<()> {
        let message = messages_in(&body).into_iter().next().unwrap_or_default();
        if message["method"].as_str() == Some("notifications/cancelled") {
            let cancelled = &message["params"]["requestId"];
            self.end_post_with_id(cancelled);
        }
        let tool = message["params"]["name"]
            .as_str()
            .and_then(|name| self.tools.get(name));
        let request = HttpRequest {
            method: Method::POST,
            headers: mirrored_headers(&message, tool),
            body: Some(body),
            resumable: true,
            ..HttpRequest::default()
        };
        let exchange = self.http.send(request).map_err(Error::server)?;
        self.posts.insert(
            exchange,
            Post {
                message,
                head: None,
            },
        );
        Ok(())
    }

    /// Closes the stream of a request that is answered or cancelled, and gives that request.
    fn end_post_with_id(&mut self, id: &Json) -> Option<Post> {
        let mut posts = self.posts.iter();
        let (&exchange, _) =
            posts.find(|(_, post)| post.is_request() && post.message["id"] == *id)?;
        self.http.hang_up(exchange);
        self.posts.remove(&exchange)
    }

    async fn take_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Head(exchange, head) => self.take_head(exchange, head),
            Event::Data(data, _) => self.take_data(data).await,
            Event::End(exchange, problem) => {
                self.take_end(exchange, problem.map(|end| end.problem))
                    .await
            }
            Event::Busy { .. }
            | Event::Held(..)
            | Event::Gap(_)
            | Event::SseId(..)
            | Event::Misnamed(_)
            | Event::Unfinished
            | Event::BodyOfAccepted(..)
            | Event::ResumedWithNoStream(..)
            | Event::Oversized => Ok(()),
            Event::Closed => Err(Error::server("the server closed its stream")),
        }
    }

    fn take_head(&mut self, exchange: ExchangeId, head: Head) -> Result<()> {
        if head.is_success()
            && let Some((_, handshake)) = self.opening.take_if(|(stream, _)| *stream == exchange)
        {
            return self.post(handshake);
        }
        if let Some(session) = head.header(SESSION_HEADER) {
            self.http.session = Some(session.to_owned());
        }
        let Some(post) = self.posts.get_mut(&exchange) else {
            return Ok(());
        };
        post.head = Some(head);
        let is_ready = post.message["method"].as_str() == Some("notifications/initialized");
        if is_ready && self.http.old_address().is_none() {
            // On this stream the server says what belongs to no request.
            let listening = HttpRequest {
                resumable: true,
                is_standalone: true,
                ..HttpRequest::default()
            };
            self.http.send(listening).map_err(Error::server)?;
        }
        Ok(())
    }

    async fn take_data(&mut self, mut data: Vec<u8>) -> Result<()> {
        for message in messages_in(&data) {
            if message.get("method").is_none() {
                self.take_reply(&message);
            }
        }
        self.listener
            .tell_bytes(&Route::default(), Sender::Server, &data);
        // A body may be laid out in lines, and a message on stdio is one.
        data.retain(|byte| !matches!(byte, b'\r' | b'\n'));
        print_line(data).await
    }

    fn take_reply(&mut self, reply: &Json) {
        let Some(post) = self.end_post_with_id(&reply["id"]) else {
            return;
        };
        let result = &reply["result"];
        if post.is_handshake() {
            let agreed = result["protocolVersion"].as_str().map(Revision::parse);
            self.http.version = agreed.and_then(Result::ok).map(Revision::as_str);
        }
        for tool in result["tools"].items() {
            let name = tool["name"].as_str().unwrap_or_default();
            self.tools.insert(name.to_owned(), tool.clone());
        }
    }

    /// A client on stdio sees no status, so a request that HTTP refused gets an error from here.
    async fn take_end(&mut self, exchange: ExchangeId, problem: Option<String>) -> Result<()> {
        if self
            .opening
            .as_ref()
            .is_some_and(|(stream, _)| *stream == exchange)
        {
            return Err(Error::server(
                "the address speaks neither Streamable HTTP nor HTTP+SSE",
            ));
        }
        let is_old_transport = self.http.old_address().is_some();
        let Some(post) = self.posts.remove(&exchange).filter(Post::is_request) else {
            return Ok(());
        };
        let status = post.head.as_ref().map_or(UNREACHABLE, |head| head.status);
        if is_old_transport && post.head.as_ref().is_some_and(Head::is_success) {
            // Its reply is to come on the one stream.
            self.posts.insert(exchange, post);
            return Ok(());
        }
        if post.is_handshake() && !is_old_transport && OLD_TRANSPORT_STATUSES.contains(&status) {
            let stream = self
                .http
                .open_old_stream(Duration::ZERO)
                .map_err(Error::server)?;
            self.opening = Some((stream, post.message.compact().into_bytes()));
            return Ok(());
        }
        self.listener.tell(&Route::default(), Said::Status(status));
        let problem = match (problem, post.head.and_then(|head| head.still_denied)) {
            (Some(problem), _) => problem,
            (None, Some(denied)) => format!("HTTP {status}; {denied}"),
            (None, None) => format!("HTTP {status}, with no reply"),
        };
        let message = format!("mcp-conform record: {}", redact(&problem));
        let error = json!({"code": INTERNAL_ERROR, "message": message});
        let reply = json!({"jsonrpc": "2.0", "id": &post.message["id"], "error": error});
        print_line(reply.compact().into_bytes()).await
    }
}

fn chunks_of_stdin() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(1);
    spawn_blocking(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = Blocking(io::stdin()).read(&mut buffer)
            && sender.blocking_send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

async fn print_line(mut line: Vec<u8>) -> Result<()> {
    line.push(b'\n');
    let writing = spawn_blocking(move || {
        let mut stdout = Blocking(io::stdout());
        stdout.write_all(&line)?;
        stdout.flush()
    });
    let written = writing.await.unwrap_or_else(|error| Err(error.into()));
    written.map_err(|error| Error::cannot("write to stdout", error))
}
