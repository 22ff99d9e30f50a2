//! Many open requests on one session, against a server that the test plays line by line.

use super::{Cause, Options, Request, Session};
use crate::base::interrupt::Interrupt;
use crate::base::json::{self, Json, json};
use crate::base::runtime::block_on;
use crate::model::revision::Revision;
use crate::talk::record::{Record, Sender};
use crate::talk::wire::{Connection, InProcess, Stdio};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, DuplexStream, Lines};

struct Played {
    input: Lines<BufReader<DuplexStream>>,
    output: DuplexStream,
}

impl Played {
    /// Null at the end of input.
    async fn read(&mut self) -> Json {
        let line = self.input.next_line().await.unwrap();
        line.map(|line| json::parse(line).unwrap())
            .unwrap_or_default()
    }

    async fn write(&mut self, mut message: Json) {
        message.set("jsonrpc", "2.0");
        self.output
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
    }

    async fn answer(&mut self, request: &Json, result: Json) {
        self.write(json!({"id": &request["id"], "result": result}))
            .await;
    }
}

/// `play` returns the server's exit status.
fn session<F>(revision: Revision, record: &Record, play: fn(Played) -> F) -> Session
where
    F: Future<Output = i32> + Send + 'static,
{
    let serve: InProcess = Arc::new(move |input, output| {
        let input = BufReader::new(input).lines();
        Box::pin(play(Played { input, output }))
    });
    let stdio = Stdio::in_process(&serve);
    let options = Options {
        sharers: Rc::default(),
        timeout: Duration::from_secs(60),
        start_timeout: Duration::from_secs(60),
        jobs: 1,
        client_capabilities: Json::object(),
        interrupt: Interrupt::never(),
        tap: Rc::new(|_| {}),
        record: Some(record.clone()),
    };
    Session::new(Connection::Stdio(Box::new(stdio)), 1, revision, options)
}

fn answering(name: &str) -> Request {
    let mut request = Request::call(name, Json::object());
    request
        .answers
        .push(("elicitation/create", vec![json!({"to": name})]));
    request
}

#[test]
fn each_open_request_has_its_own_answers_and_replies_come_in_any_order() {
    let replies = block_on(async {
        let mut session = session(Revision::NEWEST, &Record::new(), |mut server| async move {
            let question = json!({"q": {"method": "elicitation/create"}});
            let requests = [server.read().await, server.read().await];
            for request in requests.iter().rev() {
                let ask = json!({"resultType": "input_required", "inputRequests": &question});
                server.answer(request, ask).await;
            }
            for _ in 0..2 {
                let again = server.read().await;
                server
                    .answer(&again, again["params"]["inputResponses"]["q"].clone())
                    .await;
            }
            server.read().await;
            0
        });
        let tickets = ["a", "b"].map(|name| session.send(answering(name)).unwrap());
        session.wait_all(tickets).await
    });
    let results = replies
        .unwrap()
        .map(|reply| reply.unwrap().result().unwrap().clone());
    assert_eq!(results, [json!({"to": "a"}), json!({"to": "b"})]);
}

#[test]
fn a_request_that_passes_its_deadline_does_not_cost_the_others() {
    let replies = block_on(async {
        let mut session = session(
            Revision::NEWEST_LEGACY,
            &Record::new(),
            |mut server| async move {
                server.read().await;
                let patient = server.read().await;
                tokio::time::sleep(Duration::from_millis(50)).await;
                server.answer(&patient, Json::object()).await;
                server.read().await;
                0
            },
        );
        let mut hasty = Request::call("hasty", Json::object());
        hasty.timeout = Some(Duration::from_millis(1));
        let hasty = session.send(hasty).unwrap();
        let patient = session
            .send(Request::call("patient", Json::object()))
            .unwrap();
        session.wait_all([hasty, patient]).await
    });
    let [hasty, patient] = replies.unwrap();
    assert_eq!(hasty.unwrap_err().cause, Cause::Timeout);
    assert!(patient.unwrap().success().is_some());
}

#[test]
fn requests_that_are_served_in_turn_each_get_the_timeout() {
    let replies = block_on(async {
        let mut session = session(
            Revision::NEWEST_LEGACY,
            &Record::new(),
            |mut server| async move {
                for _ in 0..3 {
                    let request = server.read().await;
                    tokio::time::sleep(Duration::from_millis(800)).await;
                    server.answer(&request, Json::object()).await;
                }
                server.read().await;
                0
            },
        );
        session.options.timeout = Duration::from_secs(2);
        let call = |name| session.send(Request::call(name, Json::object())).unwrap();
        let tickets = ["a", "b", "c"].map(call);
        session.wait_all(tickets).await
    });
    let [.., last] = replies.unwrap().map(Result::unwrap);
    // `within` still sees the whole wait.
    assert!(last.took > Duration::from_secs(2));
}

#[test]
fn a_cancelled_request_has_a_null_reply_and_its_late_one_answers_no_other() {
    let replies = block_on(async {
        let mut session = session(
            Revision::NEWEST_LEGACY,
            &Record::new(),
            |mut server| async move {
                let slow = server.read().await;
                let notice = server.read().await;
                let next = server.read().await;
                server.answer(&slow, json!({"late": true})).await;
                server
                    .answer(&next, json!({"slow": slow, "notice": notice}))
                    .await;
                server.read().await;
                0
            },
        );
        let mut slow = Request::call("slow", Json::object());
        slow.cancel_after = Some(Duration::from_millis(1));
        let cancelled = session.request(slow).await.unwrap();
        [
            cancelled,
            session.request(Request::new("ping", None)).await.unwrap(),
        ]
    });
    let [cancelled, next] = replies.unwrap();
    assert!(cancelled.was_cancelled && cancelled.message.is_null());
    let seen = next.result().unwrap();
    assert_eq!(seen["notice"]["params"]["requestId"], seen["slow"]["id"]);
    let token = &seen["slow"]["params"]["_meta"]["progressToken"];
    assert!(token.as_i64().is_some() && *token != seen["slow"]["id"]);
}

#[test]
fn closing_takes_in_a_late_reply_and_the_exit_status_and_the_record_is_exact() {
    let record = Record::new();
    let closed = block_on(async {
        let mut session = session(Revision::NEWEST_LEGACY, &record, |mut server| async move {
            while !server.read().await.is_null() {}
            server
                .output
                .write_all(b"{ \"id\": 1 }\xFF\n")
                .await
                .unwrap();
            7
        });
        session.send(Request::raw("[1]")).ok();
        session.close().await
    });
    assert_eq!(
        closed.unwrap().ending.exit.unwrap().to_string(),
        "exit status 7"
    );
    let contents = record.contents();
    let entries: Vec<_> = contents
        .entries
        .iter()
        .map(|entry| (entry.sender, &entry.bytes[..]))
        .collect();
    assert_eq!(
        entries,
        [
            (Sender::Client, &b"[1]"[..]),
            (Sender::Server, b"{ \"id\": 1 }\xFF")
        ]
    );
}

#[test]
fn a_cursor_that_keeps_its_text_is_followed_while_it_brings_something_new() {
    let items = block_on(async {
        let mut session = session(Revision::NEWEST, &Record::new(), |mut server| async move {
            for item in [1, 2, 3, 3] {
                let request = server.read().await;
                server
                    .answer(&request, json!({"tools": [item], "nextCursor": "scroll"}))
                    .await;
            }
            0
        });
        session.list("tools/list", "tools").await
    });
    assert_eq!(Json::from(items.unwrap().unwrap()), json!([1, 2, 3]));
}
