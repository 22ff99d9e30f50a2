//! Listing and calling tools.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::content::{failure, text_block};
use super::{corrupt, default_tools, drifting, notes, pages, subscriptions};
use crate::faulty::exchange::envelope::{INTERNAL_ERROR, INVALID_PARAMS, MethodResult, error};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::peer::lock;
use crate::faulty::script::{NamedFault, Script, exact};

const HUGE_ROWS: usize = 7000;

pub(crate) async fn list(request: &Incoming<'_>) -> MethodResult {
    if request.has(NamedFault::ListFails) {
        return Err(error(INTERNAL_ERROR, "The back end cannot be reached"));
    }
    let toolbox = &request.server.toolbox;
    let is_first_page = request.params.get("cursor").is_none();
    if is_first_page && drifting::edit(request.script(), &mut lock(toolbox)) {
        subscriptions::tools_changed(request).await;
    }
    if request.has(NamedFault::PromptAddsTool)
        && request.server.has_given_prompt.load(Ordering::Relaxed)
    {
        let mut tools = lock(toolbox).list.clone();
        tools.push(drifting::tool("unlocked"));
        return pages::page(request, "tools", &tools);
    }
    pages::page(request, "tools", &lock(toolbox).list)
}

pub(crate) async fn call(request: &Incoming<'_>) -> MethodResult {
    let script = request.script();
    let toolbox = &request.server.toolbox;
    let nothing = json!({});
    let arguments = request.params.get("arguments").unwrap_or(&nothing);
    let name = match request.params["name"].as_str() {
        Some(name) if arguments.is_object() => name,
        _ => {
            let why = "A call needs a name, and an object of arguments";
            return Err(error(INVALID_PARAMS, why));
        }
    };
    let result = if let Some(template) = script.results.get(name) {
        exact::map_leaves(template, &|leaf| fill(leaf, arguments))
    } else {
        let Some(tool) = request.server.tool(&request.params["name"]) else {
            return unknown(script, name);
        };
        let objection = lock(toolbox).objection(name, &tool, arguments);
        if let Some(why) = objection
            && !script.has(NamedFault::AcceptsAnyArguments)
        {
            return Ok(failure(&why));
        }
        if script.has(NamedFault::RefusesModernCalls) && request.is_modern() {
            return Err(error(INVALID_PARAMS, "No handshake was made"));
        }
        if script.has(NamedFault::FailsLegacyCalls) && !request.is_modern() {
            return Ok(failure("The request has no _meta."));
        }
        run(request, name, arguments).await?
    };
    change_list_after(request).await;
    Ok(result)
}

/// Carries out the script's `after`, if this request calls a tool that it names.
pub(crate) async fn change_list_after(request: &Incoming<'_>) {
    if request.method == "tools/call"
        && let Some(name) = request.params["name"].as_str()
        && let Some(later) = request.script().after.get(name)
        && lock(&request.server.toolbox).replace_list(later)
    {
        subscriptions::tools_changed(request).await;
    }
}

/// A script's own tools give their arguments back.
async fn run(request: &Incoming<'_>, name: &str, arguments: &Value) -> MethodResult {
    if request.has(NamedFault::HugeResults) {
        Ok(json!({ "content": [text_block(&"A row of data. ".repeat(HUGE_ROWS))] }))
    } else if request.script().store {
        Ok(notes::run(request, name, arguments).await)
    } else if request.script().tools.is_some() {
        Ok(corrupt::echo(request.script(), arguments))
    } else {
        default_tools::run(request, name, arguments).await
    }
}

fn unknown(script: &Script, name: &str) -> MethodResult {
    let why = format!("There is no tool called {name}.");
    if script.has(NamedFault::UnknownToolSucceeds) {
        Ok(json!({ "content": [text_block(&why)] }))
    } else if script.has(NamedFault::UnknownToolIsError) {
        Ok(failure(&why))
    } else {
        Err(error(INVALID_PARAMS, why))
    }
}

/// Puts arguments in the place of `{{/pointer}}`. One that is absent reads as null.
///
/// With `{"n": 5}`, `"{{/n}}"` becomes the number 5, and `"#{{/n}}"` the text `#5`.
pub(super) fn fill(leaf: &Value, arguments: &Value) -> Value {
    let Some(mut rest) = leaf.as_str() else {
        return leaf.clone();
    };
    let mut filled = String::new();
    while let Some(start) = rest.find("{{/")
        && let Some((pointer, after)) = rest[start + "{{".len()..].split_once("}}")
    {
        let argument = arguments.pointer(pointer).unwrap_or(&Value::Null);
        let is_whole_string = start == 0 && after.is_empty() && leaf == rest;
        if is_whole_string {
            return argument.clone();
        }
        filled.push_str(&rest[..start]);
        filled.push_str(&exact::text_of(argument));
        rest = after;
    }
    json!(filled + rest)
}
