//! Faults that abuse the client's time or memory.
//!
//! `Out::send` waits for the client to read, and returns false once it is gone. So a flood is
//! `while out.send(..).await {}`.

use std::time::Duration;

use serde_json::json;

use super::corrupt;
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::peer::{Frame, Out};
use crate::faulty::script::NamedFault;

const CRASH_STATUS: i32 = 3;
const FLOOD_CHUNK_BYTES: usize = 1 << 16;
const DRIP_PAUSE: Duration = Duration::from_millis(20);
const NESTING_DEPTH: usize = 200_000;

/// Of these, the first that a script has decides how a call is answered.
const HOSTILE_FAULTS: &[NamedFault] = &[
    NamedFault::CrashOnCall,
    NamedFault::HangOnCall,
    NamedFault::CrashOnList,
    NamedFault::HangOnList,
    NamedFault::HangOnceOpen,
    NamedFault::EndlessPages,
    NamedFault::EndlessLine,
    NamedFault::EndlessNotifications,
    NamedFault::EndlessRequests,
    NamedFault::Drips,
    NamedFault::InvalidUtf8,
    NamedFault::DeepNesting,
    NamedFault::CutShort,
];

/// Sees every request first, and returns true if it took the place of the reply.
pub(crate) async fn intercept(request: &Incoming<'_>) -> bool {
    if crashes(request) {
        request.out.send(Frame::Exit(CRASH_STATUS)).await;
    } else if hangs(request) {
        request.peer.closed().await;
    } else if on_list(request, NamedFault::EndlessPages) {
        send_empty_page(request).await;
    } else {
        return garble(request).await;
    }
    true
}

fn crashes(request: &Incoming<'_>) -> bool {
    on_call(request, NamedFault::CrashOnCall)
        || on_list(request, NamedFault::CrashOnList)
        || on_nul(request, NamedFault::DiesOnNul)
}

fn hangs(request: &Incoming<'_>) -> bool {
    let is_handshake = matches!(request.method, "initialize" | "server/discover");
    on_call(request, NamedFault::HangOnCall)
        || on_list(request, NamedFault::HangOnList)
        || on_nul(request, NamedFault::HangsOnNul)
        || (request.has(NamedFault::HangOnceOpen) && !is_handshake)
}

fn on_list(request: &Incoming<'_>, fault: NamedFault) -> bool {
    request.has(fault) && request.method == "tools/list"
}

fn on_call(request: &Incoming<'_>, fault: NamedFault) -> bool {
    request.has(fault) && request.calls_a_listed_tool()
}

fn on_nul(request: &Incoming<'_>, fault: NamedFault) -> bool {
    on_call(request, fault) && corrupt::holds_nul(&request.params["arguments"])
}

async fn send_empty_page(request: &Incoming<'_>) {
    let page = json!({
        "resultType": "complete",
        "tools": [],
        "nextCursor": format!("after-{}", request.id),
        "ttlMs": 0,
        "cacheScope": "private",
    });
    let response = json!({ "jsonrpc": "2.0", "id": request.id, "result": page });
    request.out.message(&response).await;
}

/// Answers a call with something that is no proper reply. Returns false if no fault asks for that.
async fn garble(request: &Incoming<'_>) -> bool {
    let out = request.out;
    let Some(fault) = HOSTILE_FAULTS
        .iter()
        .find(|fault| on_call(request, **fault))
    else {
        return false;
    };
    match fault {
        NamedFault::EndlessLine => {
            while out.send(Frame::Raw(vec![b'x'; FLOOD_CHUNK_BYTES])).await {}
        }
        NamedFault::EndlessNotifications => flood_with_logs(out).await,
        NamedFault::EndlessRequests => flood_with_pings(out).await,
        NamedFault::Drips => {
            while out.send(Frame::Raw(b": ".to_vec())).await {
                tokio::time::sleep(DRIP_PAUSE).await;
            }
        }
        NamedFault::InvalidUtf8 => reply_with(request, b"\"caf\xe9\"").await,
        NamedFault::DeepNesting => {
            let nested = [b"[".repeat(NESTING_DEPTH), b"]".repeat(NESTING_DEPTH)].concat();
            reply_with(request, &nested).await;
        }
        NamedFault::CutShort => {
            if out.send(Frame::Raw(start_of_reply(request).into())).await {
                out.send(Frame::Exit(CRASH_STATUS)).await;
            }
        }
        _ => return false,
    }
    true
}

async fn flood_with_logs(out: &Out) {
    for count in 0_u64.. {
        let params = json!({ "level": "info", "data": count });
        if !out.notify("notifications/message", params).await {
            return;
        }
    }
}

async fn flood_with_pings(out: &Out) {
    for id in 0_u64.. {
        let ping = json!({ "jsonrpc": "2.0", "id": id, "method": "ping" });
        if !out.message(&ping).await {
            return;
        }
    }
}

/// A reply up to where the value of its last member begins.
fn start_of_reply(request: &Incoming<'_>) -> String {
    let id = request.id;
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete","content":[],"x":"#)
}

/// Sends a reply that is sound but for these bytes in the place of a value.
async fn reply_with(request: &Incoming<'_>, value: &[u8]) {
    let reply = Frame::Reply {
        body: [start_of_reply(request).as_bytes(), value, b"}}"].concat(),
        error_code: None,
    };
    request.out.send(reply).await;
}
