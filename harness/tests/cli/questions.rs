//! A server's own requests are answered, however many there are and however many streams are open.

use crate::support::{Folder, read_http_request, response};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

#[derive(Default)]
struct Asker {
    answered: Mutex<HashSet<Value>>,
    has_news: Condvar,
}

impl Asker {
    /// Sends as many pings as a request says, replies once all are answered, and keeps the stream.
    fn serve(&self, mut client: TcpStream) -> std::io::Result<()> {
        let request = read_http_request(&client);
        let (_, body) = request.split_once("\r\n\r\n").unwrap_or_default();
        let message: Value = serde_json::from_str(body).unwrap_or_default();
        let id = &message["id"];
        if !request.starts_with("POST") {
            return write!(client, "{}", response("405 No", "allow: POST", ""));
        }
        if id.is_null() || message["method"].is_null() {
            self.answered.lock().unwrap().insert(id.clone());
            self.has_news.notify_all();
            return write!(client, "{}", response("202 OK", "content-length: 0", ""));
        }
        let head = response("200 OK", "content-type: text/event-stream", "");
        write!(client, "{head}")?;
        let count = message["params"]["pings"].as_u64().unwrap_or_default();
        let pings: HashSet<Value> = (0..count).map(|n| json!(format!("{id}-{n}"))).collect();
        for ping in &pings {
            let ping = json!({"jsonrpc": "2.0", "id": ping, "method": "ping"});
            write!(client, "data: {ping}\n\n")?;
        }
        let answered = self.answered.lock().unwrap();
        let lacks_some = |answered: &mut HashSet<Value>| !pings.is_subset(answered);
        drop(self.has_news.wait_while(answered, lacks_some));
        let info = json!({"name": "asker", "version": "1"});
        let result = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": info, "tools": []});
        let reply = json!({"jsonrpc": "2.0", "id": id, "result": result});
        write!(client, "data: {reply}\n\n")?;
        if count > 0 {
            std::thread::sleep(Duration::from_secs(2));
        }
        Ok(())
    }
}

#[test]
fn every_ping_of_a_server_is_answered() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let asker = Arc::new(Asker::default());
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let asker = Arc::clone(&asker);
            std::thread::spawn(move || asker.serve(client));
        }
    });
    let step = |pings| json!({"request": "ask", "params": {"pings": pings}});
    let cases = json!({"cases": [
        {"id": "my/burst", "steps": [step(200)]},
        {"id": "my/beside-open-streams", "steps": vec![step(1); 90]},
    ]});
    let output = Folder::new()
        .with("a.yaml", cases.to_string())
        .run(&format!(
            "--no-builtin --cases a.yaml --protocol 2025-11-25 --url {url}"
        ));
    assert_eq!(output.exits(0).cases("passed").len(), 2);
}
