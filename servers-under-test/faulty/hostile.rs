//! Faults that abuse the client's time or memory.

use std::time::Duration;

use serde_json::json;

use super::{corrupt, faults::Fault, peer::Frame, server::Request};

pub(super) const FAULTS: &[Fault] = &[
    (
        "crash-on-call",
        "exits with status 3 when a listed tool is called",
    ),
    ("hang-on-call", "never answers a call to a listed tool"),
    (
        "crash-on-list",
        "exits with status 3 when its tools are listed",
    ),
    ("hang-on-list", "never answers `tools/list`"),
    ("hang-once-open", "answers nothing but the handshake"),
    ("endless-pages", "gives every page of tools a new cursor"),
    ("endless-line", "answers a call with a line that never ends"),
    (
        "endless-notifications",
        "answers a call with log messages that never end",
    ),
    (
        "endless-requests",
        "answers a call with pings that never end",
    ),
    (
        "drips",
        "answers a call with a few bytes at a time, for ever",
    ),
    (
        "invalid-utf8",
        "answers a call with a byte that is not UTF-8",
    ),
    (
        "deep-nesting",
        "answers a call with 200,000 levels of arrays",
    ),
    ("cut-short", "ends in the middle of its answer to a call"),
];

/// Sees every request first, and returns true if it took the place of the reply.
///
/// `request.out.send` waits for the client to read and returns false once it is gone, so a flood
/// is `while request.out.send(..).await {}`.
pub(super) async fn intercept(request: &Request<'_>) -> bool {
    let script = request.script();
    let on_nul = |fault| {
        script.has(fault)
            && request.calls_a_listed_tool()
            && corrupt::holds_nul(&request.params["arguments"])
    };
    let on_call = |fault| script.has(fault) && request.calls_a_listed_tool();
    let on_list = |fault| script.has(fault) && request.method == "tools/list";
    let is_open = !["initialize", "server/discover"].contains(&request.method);
    if on_call("crash-on-call") || on_list("crash-on-list") || on_nul("dies-on-nul") {
        request.out.send(Frame::Exit(3)).await;
    } else if on_call("hang-on-call")
        || on_list("hang-on-list")
        || on_nul("hangs-on-nul")
        || (is_open && script.has("hang-once-open"))
    {
        request.peer.closed().await;
    } else if on_list("endless-pages") {
        let cursor = format!("after-{}", request.id);
        let page = json!({ "resultType": "complete", "tools": [], "nextCursor": cursor, "ttlMs": 0, "cacheScope": "private" });
        request
            .out
            .message(&json!({ "jsonrpc": "2.0", "id": request.id, "result": page }))
            .await;
    } else {
        let Some((fault, _)) = FAULTS.iter().find(|(fault, _)| on_call(fault)) else {
            return false;
        };
        return garble(request, fault).await;
    }
    true
}

async fn garble(request: &Request<'_>, fault: &str) -> bool {
    let out = request.out;
    let start = format!(
        r#"{{"jsonrpc":"2.0","id":{},"result":{{"resultType":"complete","content":[],"x":"#,
        request.id
    );
    let reply = |value: &[u8]| Frame::Reply([start.as_bytes(), value, b"}}"].concat(), None);
    let mut count = 0u64;
    match fault {
        "endless-line" => while out.send(Frame::Raw(vec![b'x'; 1 << 16])).await {},
        "endless-notifications" => {
            while out
                .notify(
                    "notifications/message",
                    json!({ "level": "info", "data": count }),
                )
                .await
            {
                count += 1;
            }
        }
        "endless-requests" => {
            while out
                .message(&json!({ "jsonrpc": "2.0", "id": count, "method": "ping" }))
                .await
            {
                count += 1;
            }
        }
        "drips" => {
            while out.send(Frame::Raw(b": ".to_vec())).await {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
        "invalid-utf8" => _ = out.send(reply(b"\"caf\xe9\"")).await,
        "deep-nesting" => {
            _ = out
                .send(reply(
                    &[b"[".repeat(200_000), b"]".repeat(200_000)].concat(),
                ))
                .await
        }
        "cut-short" => {
            _ = out.send(Frame::Raw(start.clone().into())).await && out.send(Frame::Exit(3)).await
        }
        _ => return false,
    }
    true
}
