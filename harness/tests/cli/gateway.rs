//! A gateway in front of a sound server, which treats each request as a test says.

use crate::support::{ECHO_CASE, Folder, Output, read_http_request};
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub const CALL: &str = r#""name":"echo""#;
const RATE_LIMIT: &str = r#"{"code":429,"message":"Too many requests"}"#;
const NO_SESSION: &str = r#"{"code":-32000,"message":"No valid session"}"#;

#[derive(Clone, Copy)]
pub enum Treatment {
    Pass,
    /// A status, with any headers on further lines.
    Refuse(&'static str),
    /// HTTP 400, with a JSON-RPC error that has no id.
    RefuseUnread,
    /// HTTP 400, with a JSON-RPC error that has the request's id.
    RefuseWithId,
    /// A status, and this body as JSON.
    Answer(&'static str, &'static str),
    /// HTTP 403, with a JSON-RPC error of this code.
    Forbid(i64),
    /// The connection is closed with no response.
    Drop,
    /// An event under the type `text/plain`, in a body that never ends.
    PlainStream,
    /// HTTP 200 with the type `text/plain`, and a body that never begins.
    PlainHead,
    /// The connection stays open with no response.
    Stall,
    /// The connection is closed in the middle of the body.
    Cut,
    /// As `Cut`, in the body of a 403.
    CutRefusal,
    /// An event stream is cut after a notification.
    CutStream,
    /// An event stream that ends after these events.
    Stream(&'static str),
    /// A JSON-RPC error that speaks of a rate limit.
    Throttle,
    /// As `Cut`, in a body with no stated length.
    CutUnannounced,
}

pub struct Gateway {
    pub url: String,
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Gateway {
    /// `treat` gets each request, and all those before it.
    pub fn new(
        server: &str,
        treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let server = server.split('/').nth(2).unwrap().to_owned();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut client in listener.incoming().flatten() {
                let request = read_http_request(&client);
                let treatment = treat(&request, &log.lock().unwrap());
                log.lock().unwrap().push(request.clone());
                match treatment {
                    Treatment::Pass => forward(&request, &server, client),
                    Treatment::Refuse(status) => {
                        let _ = write!(client, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
                    }
                    Treatment::RefuseUnread => {
                        let head = "content-type: application/json\r\nconnection: close";
                        let error = r#"{"jsonrpc":"2.0","error":{"code":-32600,"message":"No"}}"#;
                        let _ = write!(client, "HTTP/1.1 400 Bad Request\r\n{head}\r\n\r\n{error}");
                    }
                    Treatment::Forbid(code) => {
                        let error = format!(r#"{{"code":{code},"message":"No"}}"#);
                        refuse(&request, "403 Forbidden", &error, client);
                    }
                    Treatment::Answer(status, body) => {
                        let head = "content-type: application/json\r\nconnection: close";
                        let length = format!("content-length: {}", body.len());
                        let _ = write!(
                            client,
                            "HTTP/1.1 {status}\r\n{head}\r\n{length}\r\n\r\n{body}"
                        );
                    }
                    Treatment::Drop => {}
                    Treatment::PlainStream => {
                        let head = "HTTP/1.1 200 OK\r\ncontent-type: text/plain";
                        let _ = write!(client, "{head}\r\n\r\ndata: {{}}\n\n");
                        stalled.push(client);
                    }
                    Treatment::PlainHead => {
                        let _ = write!(
                            client,
                            "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n"
                        );
                        stalled.push(client);
                    }
                    Treatment::Stall => stalled.push(client),
                    Treatment::CutUnannounced => {
                        let head = "content-type: application/json\r\nconnection: close";
                        let _ = write!(client, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{{\"jsonrpc\":");
                    }
                    Treatment::Throttle => refuse(&request, "200 OK", RATE_LIMIT, client),
                    Treatment::RefuseWithId => {
                        refuse(&request, "400 Bad Request", NO_SESSION, client);
                    }
                    Treatment::Stream(events) => {
                        let head = "content-type: text/event-stream\r\nconnection: close";
                        let _ = write!(client, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{events}");
                    }
                    Treatment::Cut => {
                        let _ = write!(client, "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{{");
                    }
                    Treatment::CutRefusal => {
                        let _ = write!(
                            client,
                            "HTTP/1.1 403 Forbidden\r\ncontent-length: 9\r\n\r\n{{"
                        );
                    }
                    Treatment::CutStream => {
                        let head = "content-type: text/event-stream\r\ncontent-length: 999";
                        let note = r#"{"jsonrpc":"2.0","method":"notifications/other"}"#;
                        let _ = write!(client, "HTTP/1.1 200 OK\r\n{head}\r\n\r\ndata: {note}\n\n");
                    }
                }
            }
        });
        Self { url, requests }
    }

    pub fn calls(&self) -> usize {
        count(&self.requests.lock().unwrap(), CALL)
    }
}

pub fn forward(request: &str, server: &str, mut client: TcpStream) {
    let mut server = TcpStream::connect(server).unwrap();
    let request = request.replacen("\r\n", "\r\nconnection: close\r\n", 1);
    server.write_all(request.as_bytes()).unwrap();
    std::thread::spawn(move || std::io::copy(&mut server, &mut client));
}

fn refuse(request: &str, status: &str, error: &str, mut client: TcpStream) {
    let (_, body) = request.split_once("\r\n\r\n").unwrap();
    let id = &serde_json::from_str::<serde_json::Value>(body).unwrap_or_default()["id"];
    let head = format!("HTTP/1.1 {status}\r\ncontent-type: application/json\r\nconnection: close");
    let _ = write!(
        client,
        "{head}\r\n\r\n{{\"jsonrpc\":\"2.0\",\"id\":{id},\"error\":{error}}}"
    );
}

pub fn count(requests: &[String], text: &str) -> usize {
    requests
        .iter()
        .filter(|request| request.contains(text))
        .count()
}

/// Runs `my/echo`, and gives the number of times that its call was sent.
pub fn run(
    options: &str,
    treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static,
) -> (Output, usize) {
    let refused = ECHO_CASE.replace("arguments:", "fails: true, arguments:");
    let folder = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with("refused.yaml", refused);
    let served = folder.serve("faulty");
    let gateway = Gateway::new(&served.url, treat);
    let output = folder.run(&format!("{options} --url {}", gateway.url));
    (output, gateway.calls())
}

/// Treats the first request that holds `text` so, and passes all others.
pub fn once(text: &'static str, treatment: Treatment) -> impl Fn(&str, &[String]) -> Treatment {
    move |request, earlier| {
        if request.contains(text) && count(earlier, text) == 0 {
            treatment
        } else {
            Treatment::Pass
        }
    }
}

/// Treats every request that holds `text` so, and passes all others.
pub fn always(text: &'static str, treatment: Treatment) -> impl Fn(&str, &[String]) -> Treatment {
    move |request, _| {
        if request.contains(text) {
            treatment
        } else {
            Treatment::Pass
        }
    }
}
