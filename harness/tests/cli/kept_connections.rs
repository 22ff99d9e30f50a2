//! Servers over HTTP whose answers depend on the TCP connection.

use crate::support::{Folder, read_http_request};
use serde_json::{Value, json};
use std::io::Write as _;
use std::net::{TcpListener, TcpStream};

/// `last_tool` names the tool on the second page, by the number of the connection.
fn serve(last_tool: fn(usize) -> &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, stream) in listener.incoming().flatten().enumerate() {
            std::thread::spawn(move || answer_all(stream, last_tool(number)));
        }
    });
    url
}

fn answer_all(mut stream: TcpStream, last_tool: &str) {
    while let Some((_, body)) = read_http_request(&stream).split_once("\r\n\r\n") {
        let request: Value = serde_json::from_str(body).unwrap_or_default();
        let tools = |name: &str| json!([{"name": name, "inputSchema": {"type": "object"}}]);
        let result = if request["method"] == "server/discover" {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
        } else if request["params"]["cursor"].is_null() {
            json!({"tools": tools("first"), "nextCursor": "2"})
        } else {
            json!({"tools": tools(last_tool)})
        };
        let reply = json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string();
        let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json";
        let length = reply.len();
        let _ = write!(stream, "{head}\r\ncontent-length: {length}\r\n\r\n{reply}");
    }
}

fn status(last_tool: fn(usize) -> &'static str) -> String {
    let case = "drift/same-on-every-connection";
    let url = serve(last_tool);
    let output = Folder::new().run(&format!("{case} --protocol 2026-07-28 --url {url}"));
    output.status(case).to_owned()
}

#[test]
fn the_same_pages_on_every_connection_pass() {
    assert_eq!(status(|_| "last"), "passed");
}

#[test]
fn a_later_page_that_differs_on_the_first_connection_alone_does_not_pass() {
    let status = status(|number| if number == 0 { "own" } else { "last" });
    assert!(["failed", "skipped"].contains(&status.as_str()), "{status}");
}
