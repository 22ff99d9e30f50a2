//! The default tools, and tools from a script.

use std::collections::HashMap;

use jsonschema::Validator;
use serde_json::{Value, json};

use super::envelope::{
    INTERNAL_ERROR, INVALID_PARAMS, MISSING_CAPABILITY, Outcome, error, error_with,
};
use super::{
    Script, catalog, corrupt, drifting, exact, peer::lock, server::Request, subscriptions,
};

/// What calls can change.
pub(super) struct Toolbox {
    pub(super) list: Vec<Value>,
    times_listed: usize,
    stored: Value,
    /// By tool name. A schema that does not compile has none, and forbids nothing.
    validators: HashMap<String, Option<Validator>>,
}

impl Toolbox {
    pub(super) fn new(script: &Script) -> Self {
        let defaults = || serde_json::from_str(include_str!("tools.json")).unwrap_or_default();
        Self {
            list: script.tools.clone().unwrap_or_else(defaults),
            times_listed: 0,
            stored: json!(""),
            validators: HashMap::new(),
        }
    }

    fn drift(&mut self, script: &Script) -> bool {
        self.times_listed += 1;
        drifting::edit(script, &mut self.list, self.times_listed - 1)
    }

    /// Why the tool's `inputSchema` forbids these arguments.
    fn objection(&mut self, name: &str, tool: &Value, arguments: &Value) -> Option<String> {
        let compile = || {
            let schema = exact::approximate(&tool["inputSchema"]);
            jsonschema::options().offline().build(&schema).ok()
        };
        let validator = self
            .validators
            .entry(name.to_owned())
            .or_insert_with(compile)
            .as_ref()?;
        let arguments = exact::approximate(arguments);
        let fault = validator.validate(&arguments).err()?;
        Some(format!("Invalid arguments: {}", fault.masked()))
    }
}

pub(super) async fn list(request: &Request<'_>) -> Outcome {
    if request.script().has("list-fails") {
        return Err(error(INTERNAL_ERROR, "The back end cannot be reached"));
    }
    if request.params.get("cursor").is_none()
        && lock(&request.server.toolbox).drift(request.script())
    {
        subscriptions::tools_changed(request).await;
    }
    catalog::page(request, "tools", &lock(&request.server.toolbox).list)
}

pub(super) async fn call(request: &Request<'_>) -> Outcome {
    let script = request.script();
    let nothing = json!({});
    let arguments = request.params.get("arguments").unwrap_or(&nothing);
    let (Some(name), true) = (request.params["name"].as_str(), arguments.is_object()) else {
        return Err(error(
            INVALID_PARAMS,
            "A call needs a name, and an object of arguments",
        ));
    };
    let result = match (
        script.results.get(name),
        request.server.tool(&request.params["name"]),
    ) {
        (Some(template), _) => exact::map_leaves(template, &|leaf| fill(leaf, arguments)),
        (None, None) => return unknown(script, name),
        (None, Some(tool)) => {
            let objection = lock(&request.server.toolbox).objection(name, &tool, arguments);
            match objection {
                Some(why) if !script.has("accepts-any-arguments") => return Ok(failure(&why)),
                _ => run(request, name, arguments).await?,
            }
        }
    };
    if let Some(later) = script.after.get(name) {
        replace_list(request, later).await;
    }
    Ok(result)
}

async fn replace_list(request: &Request<'_>, later: &[Value]) {
    let changed = {
        let mut toolbox = lock(&request.server.toolbox);
        toolbox.validators.clear();
        std::mem::replace(&mut toolbox.list, later.to_vec()) != later
    };
    if changed {
        subscriptions::tools_changed(request).await;
    }
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn failure(why: &str) -> Value {
    json!({ "content": [text(why)], "isError": true })
}

fn unknown(script: &Script, name: &str) -> Outcome {
    let why = format!("There is no tool called {name}.");
    if script.has("unknown-tool-succeeds") {
        Ok(json!({ "content": [text(&why)] }))
    } else if script.has("unknown-tool-is-error") {
        Ok(failure(&why))
    } else {
        Err(error(INVALID_PARAMS, why))
    }
}

/// Puts arguments in the place of `{{/pointer}}`. One that is absent reads as null.
fn fill(leaf: &Value, arguments: &Value) -> Value {
    let Some(mut rest) = leaf.as_str() else {
        return leaf.clone();
    };
    let mut filled = String::new();
    while let Some(start) = rest.find("{{/")
        && let Some((pointer, after)) = rest[start + 2..].split_once("}}")
    {
        let argument = arguments.pointer(pointer).unwrap_or(&Value::Null);
        if start == 0 && after.is_empty() && leaf == rest {
            return argument.clone();
        }
        filled.push_str(&rest[..start]);
        filled.push_str(&exact::text_of(argument));
        rest = after;
    }
    json!(filled + rest)
}

async fn run(request: &Request<'_>, name: &str, arguments: &Value) -> Outcome {
    let script = request.script();
    match name {
        _ if script.tools.is_some() => Ok(corrupt::echo(script, arguments)),
        "put" => {
            lock(&request.server.toolbox).stored = arguments["value"].clone();
            Ok(json!({ "content": [text("Stored.")] }))
        }
        "get" => {
            let stored = lock(&request.server.toolbox).stored.clone();
            Ok(corrupt::echo(script, &json!({ "value": stored })))
        }
        "every_content" => Ok(every_content(request).await),
        "ask" => ask(request, arguments["what"].as_str().unwrap_or_default()).await,
        _ => Ok(corrupt::echo(script, arguments)),
    }
}

async fn every_content(request: &Request<'_>) -> Value {
    catalog::log(request, "Gathering content.").await;
    if let Some(token) = request.params["_meta"].get("progressToken") {
        for step in 1..=2 {
            let params = json!({ "progressToken": token, "progress": step, "total": 2 });
            request.out.notify("notifications/progress", params).await;
        }
    }
    let mut content = vec![
        text("One of each."),
        json!({ "type": "image", "data": catalog::GIF, "mimeType": "image/gif" }),
        json!({ "type": "resource", "resource": catalog::note() }),
    ];
    if request.revision >= "2025-03-26" {
        content.push(json!({ "type": "audio", "data": "/////w==", "mimeType": "audio/basic" }));
    }
    if request.revision >= "2025-06-18" {
        content.push(json!({ "type": "resource_link", "uri": catalog::NOTE, "name": "welcome" }));
    }
    json!({ "content": content })
}

fn question(capability: &str) -> (&'static str, Value) {
    match capability {
        "elicitation" => {
            let form = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
            (
                "elicitation/create",
                json!({ "message": "Your name?", "requestedSchema": form }),
            )
        }
        "sampling" => {
            let message = json!({ "role": "user", "content": text("Say hello.") });
            (
                "sampling/createMessage",
                json!({ "messages": [message], "maxTokens": 20 }),
            )
        }
        _ => ("roots/list", json!({})),
    }
}

/// Gives the client's result back as `answer`.
async fn ask(request: &Request<'_>, capability: &str) -> Outcome {
    let (method, params) = question(capability);
    let answer = if request.is_modern() {
        if request.meta("clientCapabilities").get(capability).is_none() {
            let data = json!({ "requiredCapabilities": { capability: {} } });
            return Err(error_with(
                MISSING_CAPABILITY,
                "A client capability is missing",
                data,
            ));
        }
        match request.params["inputResponses"].get("answer") {
            Some(answer) if request.params["requestState"] == "asked" => answer.clone(),
            _ => {
                return Ok(json!({
                    "resultType": "input_required",
                    "inputRequests": { "answer": { "method": method, "params": params } },
                    "requestState": "asked",
                }));
            }
        }
    } else {
        let declared = request.peer.state().capabilities.get(capability).is_some();
        if !declared || (capability == "elicitation" && request.revision < "2025-06-18") {
            return Ok(failure(&format!("The client does not offer {capability}.")));
        }
        match request
            .peer
            .ask(request.out, method, params)
            .await
            .get("result")
        {
            Some(answer) => answer.clone(),
            None => return Ok(failure("The client gave no answer.")),
        }
    };
    Ok(corrupt::echo(
        request.script(),
        &json!({ "answer": answer }),
    ))
}
