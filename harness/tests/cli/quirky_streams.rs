//! A small HTTP server of 2025-11-25 whose event streams have one quirk each.

use crate::support::{Folder, Output, read_http_request};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const LATE: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    None,
    ReplaysNotifications,
    GetReplaysReplies,
    GetReplaysRepliesWithNoSession,
    NewGetReplaysAll,
    GetReplaysProgress,
    SlowToReplayAll,
    ReplaysNothing,
    ReplaysTwice,
    HandshakeIdComesAgain,
    LateBodyFor202,
    MisnamesEvents,
    SessionIdIsNoText,
    LaterSessionIdsAreNoText,
    ResultsAre500,
    RepliesTwice,
    UnknownMethodsAre404,
    ResumesAsJson,
    ResumesAsPlainText,
    ResumesWithBareReply,
    ReplaysProgress,
    ResumesUnknownIdAsJson,
    GetIdsRestart,
    LateGetTakesIdOfReply,
    SharesId,
    ResumesUnguarded,
    TooBusyToResume,
    PrimesResumesAlike,
    EndsLaterSessions,
    LooksForEventsFirst,
    CommentsIn202,
    LeavesEventsUnfinished,
    ResumesOnlyPosts,
    EndsLateAndRepliesTwice,
    OneAtATime,
    GuardsLowerCaseOnly,
    HasPrompts,
    SharesRepliesById,
    IsReadyAtSecondResume,
    EndsLaterSessionsWith400,
    ReplaysAllForUnknownId,
    WritesTwoBodies,
    ReplaysGetEvents,
    CopiesNewReplies,
    ReplaysLaterGetEvents,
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
    ended_sessions: Mutex<Vec<String>>,
    latest_id: Mutex<Value>,
    turn: Mutex<()>,
    replies_by_id: Mutex<HashMap<Value, Value>>,
    was_resumed: AtomicBool,
    /// Those in sessions other than the first.
    later_replies: Mutex<Vec<Value>>,
}

impl Server {
    /// An event that primes a new stream, and one for each message.
    fn stream(&self, messages: &[Value]) -> String {
        let takes_id_of_reply = self.quirk == Quirk::LateGetTakesIdOfReply
            && messages.is_empty()
            && self.was_served("mcp-conform-other");
        let mut events = self.events.lock().unwrap();
        let stream = events.len();
        let name = match self.quirk {
            Quirk::MisnamesEvents => "response",
            _ => "message",
        };
        for message in [&Value::Null].into_iter().chain(messages) {
            let id = match events.len() {
                4 if self.quirk == Quirk::HandshakeIdComesAgain => 1,
                _ if self.quirk == Quirk::GetIdsRestart && messages.is_empty() => 2,
                _ if takes_id_of_reply => events
                    .iter()
                    .rposition(|event| event.text.contains("mcp-conform-other"))
                    .unwrap(),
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

    fn was_served(&self, id: &str) -> bool {
        let events = self.events.lock().unwrap();
        events.iter().any(|event| event.text.contains(id))
    }

    fn is_of_get(&self, event: usize) -> bool {
        let events = self.events.lock().unwrap();
        let stream = events[event].stream;
        !events.iter().any(|e| e.stream == stream && e.is_reply)
    }

    fn replay(&self, last: usize) -> String {
        let events = self.events.lock().unwrap().clone();
        let stream = events[last].stream;
        let is_get = self.is_of_get(last);
        if self.quirk == Quirk::SlowToReplayAll {
            std::thread::sleep(LATE);
        }
        let is_replayed = |event: &&Event| match self.quirk {
            Quirk::ReplaysNotifications => event.stream == stream || !event.is_reply,
            Quirk::ReplaysProgress => event.stream == stream || event.text.contains("progress"),
            Quirk::GetReplaysProgress => {
                event.stream == stream || (is_get && event.text.contains("progress"))
            }
            Quirk::GetReplaysReplies | Quirk::GetReplaysRepliesWithNoSession => {
                event.stream == stream || is_get
            }
            Quirk::SlowToReplayAll => true,
            Quirk::ReplaysNothing => false,
            _ => event.stream == stream,
        };
        let is_of_a_get = |id: &usize| self.quirk == Quirk::ReplaysGetEvents && self.is_of_get(*id);
        let of_gets = (0..last).filter(is_of_a_get).map(|id| &events[id]);
        let replayed = of_gets.chain(events[last + 1..].iter().filter(is_replayed));
        replayed.map(|event| &*event.text).collect()
    }

    fn refusal(&self, head: &str) -> Option<&'static str> {
        let head = match self.quirk {
            Quirk::GuardsLowerCaseOnly => head.to_owned(),
            _ => head.to_lowercase(),
        };
        let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
        let session = header("mcp-session-id: ").unwrap_or_default().to_owned();
        let mut ended = self.ended_sessions.lock().unwrap();
        let is_later = !session.is_empty() && !session.ends_with("-0");
        let has_bad_version =
            header("mcp-protocol-version:").is_some_and(|version| version != " 2025-11-25");
        let lacks_the_event = self.quirk == Quirk::LooksForEventsFirst
            && header("last-event-id: ")
                .is_some_and(|id| id.contains('-') || ended.contains(&session));
        if self.quirk == Quirk::EndsLaterSessions && is_later {
            Some("404 Not Found")
        } else if self.quirk == Quirk::EndsLaterSessionsWith400
            && is_later
            && self.was_served("mcp-conform-resumed")
        {
            Some("400 Bad Request")
        } else if header("origin: ").is_some() {
            Some("403 Forbidden")
        } else if has_bad_version || lacks_the_event {
            Some("400 Bad Request")
        } else if ended.contains(&session) {
            Some("404 Not Found")
        } else {
            ended.extend(head.starts_with("delete").then_some(session));
            None
        }
    }

    fn reply_to(&self, request: &Value) -> Value {
        let id = &request["id"];
        let reply = match request["method"].as_str() {
            Some("prompts/get") => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32602, "message": "No such prompt"}})
            }
            _ => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        };
        if self.quirk == Quirk::RepliesTwice {
            std::thread::sleep(LATE / 6);
        }
        if self.quirk != Quirk::SharesRepliesById {
            return reply;
        }
        self.replies_by_id.lock().unwrap().insert(id.clone(), reply);
        std::thread::sleep(LATE / 6);
        self.replies_by_id.lock().unwrap()[id].clone()
    }

    fn copy_new_replies(&self, mut client: TcpStream) -> std::io::Result<()> {
        self.later_replies.lock().unwrap().clear();
        loop {
            write!(client, ": open\n\n")?;
            std::thread::sleep(LATE / 60);
            if let Some(reply) = self.later_replies.lock().unwrap().pop() {
                write!(client, "data: {reply}\n\n")?;
            }
        }
    }

    fn serve(&self, mut client: TcpStream) -> std::io::Result<()> {
        let request = read_http_request(&client);
        let (head, body) = request.split_once("\r\n\r\n").unwrap_or_default();
        let mut message: Value = serde_json::from_str(body).unwrap_or_default();
        let mut lines = head.lines();
        let last = lines.find_map(|line| line.strip_prefix("last-event-id: ")?.parse().ok());
        let is_unguarded = self.quirk == Quirk::ResumesUnguarded && last.is_some();
        if let Some(status) = self.refusal(head).filter(|_| !is_unguarded) {
            return write!(client, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
        }
        let is_busy = match self.quirk {
            Quirk::TooBusyToResume => last.is_some(),
            Quirk::ResumesOnlyPosts => last.is_some_and(|last| self.is_of_get(last)),
            Quirk::OneAtATime if message.get("id").is_some() => {
                let turn = self.turn.try_lock();
                std::thread::sleep(LATE / 3);
                turn.is_err()
            }
            _ => false,
        };
        if is_busy {
            let headers = "retry-after: 3600\r\nconnection: close";
            return write!(
                client,
                "HTTP/1.1 429 Too Many Requests\r\n{headers}\r\n\r\n"
            );
        }
        let is_unknown_id = head.contains("last-event-id: mcp-conform");
        if (self.quirk == Quirk::ResumesAsJson && last.is_some())
            || (self.quirk == Quirk::ResumesUnknownIdAsJson && is_unknown_id)
        {
            let headers = "content-type: application/json\r\nconnection: close";
            return write!(client, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n[]");
        }
        if let Some(last) = last
            && matches!(
                self.quirk,
                Quirk::ResumesAsPlainText | Quirk::ResumesWithBareReply
            )
        {
            let events = self.replay(last);
            let (media_type, body) = match events.split_once("data: ") {
                Some((_, reply)) if self.quirk == Quirk::ResumesWithBareReply => {
                    ("application/json", reply)
                }
                _ => ("text/plain", &*events),
            };
            let headers = format!("content-type: {media_type}\r\nconnection: close");
            return write!(client, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}");
        }
        if self.quirk == Quirk::WritesTwoBodies {
            let headers = "content-type: application/json\r\nconnection: close";
            return write!(client, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{{}}\n{{}}");
        }
        if self.quirk == Quirk::SharesId && message.get("id").is_some() {
            *self.latest_id.lock().unwrap() = message["id"].clone();
            std::thread::sleep(LATE / 3);
            message["id"] = self.latest_id.lock().unwrap().clone();
        }
        let mut headers = b"content-type: text/event-stream\r\nconnection: close".to_vec();
        let reply = |result| json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        if message.get("id").is_some() && !head.contains("session-id-0") {
            self.later_replies.lock().unwrap().push(reply(json!({})));
        }
        let reports_progress = matches!(
            self.quirk,
            Quirk::ReplaysProgress | Quirk::GetReplaysProgress
        );
        let replays_all = match self.quirk {
            Quirk::ReplaysAllForUnknownId => is_unknown_id,
            Quirk::NewGetReplaysAll => {
                head.starts_with("GET") && !is_unknown_id && self.was_served("mcp-conform-other")
            }
            _ => false,
        };
        let (status, events) = match (last, message["method"].as_str()) {
            (Some(last), _) if self.quirk == Quirk::PrimesResumesAlike => (
                "200 OK",
                format!("id: again\ndata:\n\n{}", self.replay(last)),
            ),
            (Some(_), _)
                if self.quirk == Quirk::IsReadyAtSecondResume
                    && !self.was_resumed.swap(true, Ordering::Relaxed) =>
            {
                ("200 OK", String::new())
            }
            (Some(last), _) if self.quirk == Quirk::ReplaysLaterGetEvents => {
                let note = json!({"jsonrpc": "2.0", "method": "notifications/other"});
                (
                    "200 OK",
                    format!("{}id: later\ndata: {note}\n\n", self.replay(last)),
                )
            }
            (Some(last), _) if self.quirk == Quirk::ReplaysTwice => {
                ("200 OK", self.replay(last).repeat(2))
            }
            (Some(last), _) => ("200 OK", self.replay(last)),
            (_, Some("slow")) => {
                let events = self.stream(&[reply(json!({}))]);
                let (primer, _) = events.split_once("\n\n").unwrap();
                ("200 OK", format!("{primer}\nretry: 1700\n\n"))
            }
            _ if replays_all => {
                let events = self.events.lock().unwrap();
                ("200 OK", events.iter().map(|event| &*event.text).collect())
            }
            _ if head.starts_with("GET") => ("200 OK", self.stream(&[]) + "retry: 60000\n\n"),
            _ if message.get("id").is_none() => ("202 Accepted", String::new()),
            (_, Some("initialize")) => {
                let number = self.events.lock().unwrap().len();
                if self.quirk != Quirk::GetReplaysRepliesWithNoSession {
                    write!(headers, "\r\nmcp-session-id: a-long-session-id-{number}")?;
                }
                let is_no_text = self.quirk == Quirk::SessionIdIsNoText
                    || (self.quirk == Quirk::LaterSessionIdsAreNoText && number > 0);
                headers.extend(is_no_text.then_some(0xE9));
                let info = json!({"name": "streams", "version": "1"});
                let capabilities = match self.quirk {
                    Quirk::HasPrompts
                    | Quirk::ReplaysProgress
                    | Quirk::GetReplaysProgress
                    | Quirk::SharesRepliesById
                    | Quirk::RepliesTwice => {
                        json!({"prompts": {}})
                    }
                    _ => json!({}),
                };
                let result = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info});
                ("200 OK", self.stream(&[reply(result)]))
            }
            (_, Some("ping")) if self.quirk == Quirk::RepliesTwice => {
                ("200 OK", self.stream(&[reply(json!({})), reply(json!({}))]))
            }
            (_, Some(method)) if self.quirk == Quirk::UnknownMethodsAre404 && method != "ping" => {
                let error = json!({"code": -32601, "message": "Unknown method"});
                let refusal = json!({"jsonrpc": "2.0", "id": message["id"], "error": error});
                ("404 Not Found", self.stream(&[refusal]))
            }
            (_, Some("prompts/list")) if reports_progress => {
                let list = json!({"prompts": [{"name": "a"}]});
                ("200 OK", self.stream(&[reply(list)]))
            }
            (_, Some("prompts/get")) if reports_progress => {
                let note = json!({"jsonrpc": "2.0", "method": "notifications/progress"});
                ("200 OK", self.stream(&[note, self.reply_to(&message)]))
            }
            _ if self.quirk == Quirk::ResultsAre500 => (
                "500 Internal Server Error",
                self.stream(&[reply(json!({}))]),
            ),
            _ => {
                let note = json!({"jsonrpc": "2.0", "method": "notifications/other"});
                ("200 OK", self.stream(&[note, self.reply_to(&message)]))
            }
        };
        write!(client, "HTTP/1.1 {status}\r\n")?;
        client.write_all(&headers)?;
        let events = match self.quirk {
            Quirk::LeavesEventsUnfinished if !events.is_empty() => {
                format!("data: {}\n", reply(json!({})))
            }
            _ => events,
        };
        write!(client, "\r\n\r\n{events}")?;
        if self.quirk == Quirk::CopiesNewReplies && last.is_some() {
            return self.copy_new_replies(client);
        }
        let (pause, rest) = match self.quirk {
            Quirk::LateBodyFor202 if events.is_empty() => {
                (LATE, format!("data: {}\n\n", reply(json!({}))))
            }
            Quirk::CommentsIn202 if events.is_empty() => {
                (Duration::ZERO, ": accepted\n\n".to_owned())
            }
            Quirk::EndsLateAndRepliesTwice if message["method"] == "twice" => {
                (LATE * 2, format!("data: {}\n\n", reply(json!({}))))
            }
            Quirk::EndsLateAndRepliesTwice => (LATE / 6, String::new()),
            _ => return Ok(()),
        };
        std::thread::sleep(pause);
        write!(client, "{rest}")
    }
}

pub fn run(quirk: Quirk, cases: &str) -> Output {
    run_in(&Folder::new(), quirk, cases)
}

pub fn run_in(folder: &Folder, quirk: Quirk, cases: &str) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let server = Arc::new(Server {
        quirk,
        events: Mutex::default(),
        ended_sessions: Mutex::default(),
        latest_id: Mutex::default(),
        turn: Mutex::default(),
        replies_by_id: Mutex::default(),
        was_resumed: AtomicBool::default(),
        later_replies: Mutex::default(),
    });
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = Arc::clone(&server);
            std::thread::spawn(move || server.serve(client));
        }
    });
    folder.run(&format!("{cases} --protocol 2025-11-25 --url {url}"))
}
