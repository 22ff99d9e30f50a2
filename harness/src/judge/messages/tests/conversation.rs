//! Plays a conversation to a monitor. Each line is one of these, without braces and `jsonrpc`:
//!
//! - `>"id":1,"method":"ping"` is from the client, and `>GET` opens a stream.
//! - `>PROBE` is a ping with changed headers.
//! - `<"id":1,"result":{}` is from the server.
//! - `=2 200 application/json` is the head of the response to the client's second line.
//! - `2<"id":1,"result":{}` comes in that response.

use crate::base::json::{Json, json, parse};
use crate::case::check::MessageCheck;
use crate::judge::messages::MessageJudge;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Received, Seen, Sent, Traffic};
use crate::talk::wire::Head;
use std::collections::HashMap;
use std::rc::Rc;
use strum::IntoEnumIterator as _;

pub const INITIALIZED: &str = r#">"method":"notifications/initialized""#;
pub const PING: &str = r#">"id":1,"method":"ping""#;
pub const PONG: &str = r#"<"id":1,"result":{}"#;
pub const NONE: [&str; 0] = [];

/// What the checks find on stdio, after the handshake.
pub fn judge(revision: Revision, conversation: &[&str]) -> Vec<String> {
    let lines = [&[INITIALIZED], conversation].concat();
    findings(&mut play(revision, Transport::Stdio, &lines))
}

pub fn judge_http(revision: Revision, conversation: &[&str]) -> Vec<String> {
    findings(&mut play(revision, Transport::Http, conversation))
}

pub fn play(revision: Revision, transport: Transport, lines: &[&str]) -> MessageJudge {
    let mut exchanges = Exchanges::default();
    show(
        revision,
        transport,
        lines.iter().map(|line| exchanges.traffic(line)),
    )
}

pub fn show(
    revision: Revision,
    transport: Transport,
    all_traffic: impl Iterator<Item = Traffic>,
) -> MessageJudge {
    let capabilities = json!({
        "logging": {},
        "tools": {"listChanged": true},
        "resources": {"subscribe": true},
        "tasks": {"requests": {"tools": {"call": {}}}}
    });
    let mut judge = MessageJudge::default();
    for traffic in all_traffic {
        judge.see(&Seen {
            traffic: &traffic,
            revision,
            transport,
            connection: 0,
            capabilities: &capabilities,
            client_capabilities: &json!({"sampling": {"tools": {}}}),
        });
    }
    judge
}

pub fn findings(judge: &mut MessageJudge) -> Vec<String> {
    let mut found = Vec::new();
    for check in MessageCheck::iter() {
        let name: &str = check.into();
        for finding in judge.outcome(check).findings {
            found.push(format!("{name}: {}", finding.message));
        }
    }
    found
}

pub fn passed(judge: &mut MessageJudge) -> Vec<&'static str> {
    let mut passed = Vec::new();
    for check in MessageCheck::iter() {
        let outcome = judge.outcome(check);
        if outcome.findings.is_empty() && outcome.skipped().is_none() {
            passed.push(check.into());
        }
    }
    passed
}

#[derive(Default)]
struct Exchanges {
    sent: Vec<Rc<Sent>>,
    heads: HashMap<usize, Rc<Head>>,
}

impl Exchanges {
    fn traffic(&mut self, line: &str) -> Traffic {
        if let Some(members) = line.strip_prefix('>') {
            return self.sent(members);
        }
        if let Some(head) = line.strip_prefix('=') {
            return self.head(head);
        }
        let (number, members) = line.split_once('<').unwrap();
        let carrier = number
            .parse()
            .ok()
            .map(|number: usize| (self.sent[number - 1].clone(), self.heads[&number].clone()));
        Traffic::Received(Received {
            message: Rc::new(message(members)),
            request: None,
            repeated: false,
            batched: false,
            duplicate_key: None,
            carrier,
        })
    }

    fn sent(&mut self, members: &str) -> Traffic {
        let sent = Rc::new(match members {
            "GET" => Sent {
                other: Some("GET".to_owned()),
                ..Sent::plain(Json::Null)
            },
            "PROBE" => Sent {
                probe: true,
                has_changed_headers: true,
                ..Sent::plain(message(&PING[1..]))
            },
            _ => Sent::plain(message(members)),
        });
        self.sent.push(sent.clone());
        Traffic::Sent(sent)
    }

    fn head(&mut self, line: &str) -> Traffic {
        let mut words = line.split(' ');
        let number: usize = words.next().unwrap().parse().unwrap();
        let status = words.next().unwrap().parse().unwrap();
        let content_type = words.next().unwrap_or_default();
        let head = Rc::new(Head {
            is_of_repeat: false,
            still_denied: None,
            status,
            headers: vec![
                ("content-type".to_owned(), content_type.to_owned()),
                ("x-accel-buffering".to_owned(), "no".to_owned()),
            ],
            other_body: String::new(),
        });
        self.heads.insert(number, head.clone());
        Traffic::Head(self.sent[number - 1].clone(), head)
    }
}

fn message(members: &str) -> Json {
    parse(format!(r#"{{"jsonrpc":"2.0",{members}}}"#)).unwrap()
}
