//! A small HTTP server of 2025-11-25 whose event streams have one quirk each.

use crate::support::{Folder, Output, read_http_request};
use serde_json::{Value, json};
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const LATE: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    None,
    ReplaysNotifications,
    GetReplaysReplies,
    SlowToReplayAll,
    ReplaysNothing,
    HandshakeIdComesAgain,
    LateBodyFor202,
    MisnamesEvents,
    SessionIdIsNoText,
}

#[derive(Clone)]
struct Event {
    stream: usize,
    is_reply: bool,
    text: String,
}

struct Server {
    quirk: Quirk,
    /// The position of each is its id. A stream has the number of its first event.
    events: Mutex<Vec<Event>>,
}

impl Server {
    /// An event that primes a new stream, and one for each message.
    fn stream(&self, messages: &[Value]) -> String {
        let mut events = self.events.lock().unwrap();
        let stream = events.len();
        let name = match self.quirk {
            Quirk::MisnamesEvents => "response",
            _ => "message",
        };
        for message in [&Value::Null].into_iter().chain(messages) {
            let id = match events.len() {
                4 if self.quirk == Quirk::HandshakeIdComesAgain => 0,
                id => id,
            };
            let data = message.as_object().map(|_| message.to_string());
            let data = data.unwrap_or_default();
            events.push(Event {
                stream,
                is_reply: message.get("id").is_some(),
                text: format!("id: {id}\nevent: {name}\ndata: {data}\n\n"),
            });
        }
        events[stream..].iter().map(|event| &*event.text).collect()
    }

    fn replay(&self, last: usize) -> String {
        let events = self.events.lock().unwrap().clone();
        let stream = events[last].stream;
        let is_get = !events.iter().any(|e| e.stream == stream && e.is_reply);
        if self.quirk == Quirk::SlowToReplayAll {
            std::thread::sleep(LATE);
        }
        let is_replayed = |event: &&Event| match self.quirk {
            Quirk::ReplaysNotifications => event.stream == stream || !event.is_reply,
            Quirk::GetReplaysReplies => event.stream == stream || is_get,
            Quirk::SlowToReplayAll => true,
            Quirk::ReplaysNothing => false,
            _ => event.stream == stream,
        };
        let replayed = events[last + 1..].iter().filter(is_replayed);
        replayed.map(|event| &*event.text).collect()
    }

    fn serve(&self, mut client: TcpStream) -> std::io::Result<()> {
        let request = read_http_request(&client);
        let (head, body) = request.split_once("\r\n\r\n").unwrap_or_default();
        let message: Value = serde_json::from_str(body).unwrap_or_default();
        let mut lines = head.lines();
        let last = lines.find_map(|line| line.strip_prefix("last-event-id: ")?.parse().ok());
        let mut headers = b"content-type: text/event-stream\r\nconnection: close".to_vec();
        let reply = |result| json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        let (status, events) = match (last, message["method"].as_str()) {
            (Some(last), _) => ("200 OK", self.replay(last)),
            _ if head.starts_with("GET") => ("200 OK", self.stream(&[]) + "retry: 60000\n\n"),
            _ if message.get("id").is_none() => ("202 Accepted", String::new()),
            (_, Some("initialize")) => {
                let number = self.events.lock().unwrap().len();
                write!(headers, "\r\nmcp-session-id: a-long-session-id-{number}")?;
                headers.extend((self.quirk == Quirk::SessionIdIsNoText).then_some(0xE9));
                let info = json!({"name": "streams", "version": "1"});
                let result = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": info});
                ("200 OK", self.stream(&[reply(result)]))
            }
            _ => {
                let note = json!({"jsonrpc": "2.0", "method": "notifications/other"});
                ("200 OK", self.stream(&[note, reply(json!({}))]))
            }
        };
        write!(client, "HTTP/1.1 {status}\r\n")?;
        client.write_all(&headers)?;
        write!(client, "\r\n\r\n{events}")?;
        if self.quirk == Quirk::LateBodyFor202 && events.is_empty() {
            std::thread::sleep(LATE);
            write!(client, "data: {}\n\n", reply(json!({})))?;
        }
        Ok(())
    }
}

fn run(quirk: Quirk, cases: &str) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let events = Mutex::default();
    let server = Arc::new(Server { quirk, events });
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = Arc::clone(&server);
            std::thread::spawn(move || server.serve(client));
        }
    });
    Folder::new().run(&format!("{cases} --protocol 2025-11-25 --url {url}"))
}

const CASES: &str = "protocol/http-resume protocol/http-event-ids protocol/http-notification";

#[test]
fn sound_streams_pass() {
    assert_eq!(run(Quirk::None, CASES).cases("passed").len(), 3);
}

#[test]
fn each_kind_of_stream_is_resumed_and_each_kind_of_event_is_known_again() {
    for (quirk, words) in [
        (Quirk::ReplaysNotifications, "replays an event from"),
        (Quirk::GetReplaysReplies, "replays the reply from"),
        (Quirk::SlowToReplayAll, "replays the reply from"),
    ] {
        let output = run(quirk, CASES);
        assert_eq!(output.cases("failed"), ["protocol/http-resume"]);
        output.says(words);
    }
}

#[test]
fn a_replay_of_nothing_is_no_pass() {
    let output = run(Quirk::ReplaysNothing, CASES);
    output.exits(0).says("not tested").says("replayed nothing");
}

#[test]
fn an_id_from_the_stream_of_the_handshake_warns() {
    let output = run(
        Quirk::HandshakeIdComesAgain,
        "protocol/http-event-ids protocol/ping",
    );
    assert_eq!(output.status("protocol/http-event-ids"), "warned");
}

#[test]
fn the_body_of_a_202_is_waited_for() {
    let output = run(Quirk::LateBodyFor202, "protocol/http-notification");
    assert_eq!(output.status("protocol/http-notification"), "failed");
}

#[test]
fn a_handshake_that_cannot_end_names_its_cause() {
    run(Quirk::MisnamesEvents, "protocol/ping --start-timeout 2").says("of the type `response`");
    run(Quirk::SessionIdIsNoText, "protocol/ping").says("must be visible ASCII");
}
