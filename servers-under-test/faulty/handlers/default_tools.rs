//! What the tools of tools.json do. They are served when a script lists none of its own.

use serde_json::{Value, json};

use super::content::{failure, text_block};
use super::{catalog, corrupt, logging};
use crate::faulty::exchange::envelope::{MISSING_CAPABILITY, MethodResult, error_with};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::peer::lock;
use crate::faulty::script::revisions::{
    FIRST_WITH_AUDIO, FIRST_WITH_ELICITATION, FIRST_WITH_RESOURCE_LINKS,
};

pub(crate) async fn run(request: &Incoming<'_>, name: &str, arguments: &Value) -> MethodResult {
    let script = request.script();
    match name {
        "put" => {
            lock(&request.server.toolbox).stored = arguments["value"].clone();
            Ok(json!({ "content": [text_block("Stored.")] }))
        }
        "get" => {
            let stored = lock(&request.server.toolbox).stored.clone();
            Ok(corrupt::echo(script, &json!({ "value": stored })))
        }
        "every_content" => Ok(every_content(request).await),
        "ask" => {
            let capability = arguments["what"].as_str().unwrap_or_default();
            if request.is_modern() {
                ask_by_result(request, capability)
            } else {
                Ok(ask_by_request(request, capability).await)
            }
        }
        _ => Ok(corrupt::echo(script, arguments)),
    }
}

async fn every_content(request: &Incoming<'_>) -> Value {
    logging::log(request, "Gathering content.").await;
    if let Some(token) = request.params["_meta"].get("progressToken") {
        for step in 1..=2 {
            let params = json!({ "progressToken": token, "progress": step, "total": 2 });
            request.out.notify("notifications/progress", params).await;
        }
    }
    let mut content = vec![
        text_block("One of each."),
        json!({ "type": "image", "data": catalog::GIF, "mimeType": "image/gif" }),
        json!({ "type": "resource", "resource": catalog::note() }),
    ];
    if request.revision >= FIRST_WITH_AUDIO {
        content.push(json!({ "type": "audio", "data": "/////w==", "mimeType": "audio/basic" }));
    }
    if request.revision >= FIRST_WITH_RESOURCE_LINKS {
        content.push(json!({ "type": "resource_link", "uri": catalog::NOTE, "name": "welcome" }));
    }
    json!({ "content": content })
}

/// A request to the client.
struct ClientQuestion {
    method: &'static str,
    params: Value,
}

fn question(capability: &str) -> ClientQuestion {
    match capability {
        "elicitation" => {
            let form = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
            ClientQuestion {
                method: "elicitation/create",
                params: json!({ "message": "Your name?", "requestedSchema": form }),
            }
        }
        "sampling" => {
            let message = json!({ "role": "user", "content": text_block("Say hello.") });
            ClientQuestion {
                method: "sampling/createMessage",
                params: json!({ "messages": [message], "maxTokens": 20 }),
            }
        }
        _ => ClientQuestion {
            method: "roots/list",
            params: json!({}),
        },
    }
}

/// Since 2026-07-28, a result holds the question, and the client calls again with its answer.
fn ask_by_result(request: &Incoming<'_>, capability: &str) -> MethodResult {
    if request.meta("clientCapabilities").get(capability).is_none() {
        let why = "A client capability is missing";
        let data = json!({ "requiredCapabilities": { capability: {} } });
        return Err(error_with(MISSING_CAPABILITY, why, data));
    }
    if request.params["requestState"] == "asked"
        && let Some(answer) = request.params["inputResponses"].get("answer")
    {
        return Ok(give_back(request, answer));
    }
    let ClientQuestion { method, params } = question(capability);
    Ok(json!({
        "resultType": "input_required",
        "inputRequests": { "answer": { "method": method, "params": params } },
        "requestState": "asked",
    }))
}

/// Before 2026-07-28, the server sends a request of its own, and waits.
async fn ask_by_request(request: &Incoming<'_>, capability: &str) -> Value {
    let declared = request.peer.state().capabilities.get(capability).is_some();
    if !declared || (capability == "elicitation" && request.revision < FIRST_WITH_ELICITATION) {
        return failure(&format!("The client does not offer {capability}."));
    }
    let ClientQuestion { method, params } = question(capability);
    let response = request.peer.ask(request.out, method, params).await;
    match response.get("result") {
        Some(answer) => give_back(request, answer),
        None => failure("The client gave no answer."),
    }
}

fn give_back(request: &Incoming<'_>, answer: &Value) -> Value {
    corrupt::echo(request.script(), &json!({ "answer": answer }))
}
