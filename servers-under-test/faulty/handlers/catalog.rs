//! Resources and prompts, and the completion of their arguments.

use std::sync::atomic::Ordering;
use std::time::{Duration, UNIX_EPOCH};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::pages::page;
use crate::faulty::exchange::envelope::{
    INTERNAL_ERROR, INVALID_PARAMS, MethodResult, RESOURCE_NOT_FOUND, error, error_with,
};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::peer::lock;
use crate::faulty::script::NamedFault;

pub(crate) const NOTE: &str = "faulty://notes/welcome";
pub(super) const NOTES: &str = "faulty://notes/";
const PIXEL: &str = "faulty://images/pixel";
const MOST_COMPLETIONS: usize = 100;
const TEMPLATE: &str = "faulty://notes/{name}";
/// With `store: true`, a note can be read by its title.
const TITLE_TEMPLATE: &str = "faulty://titles/{title}";
const TITLES: &str = "faulty://titles/";
/// Less than it takes to read both resources slowly.
const LOADING: Duration = Duration::from_millis(500);

/// A one-pixel GIF in Base64.
pub(crate) const GIF: &str = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==";

pub(crate) fn resources(request: &Incoming<'_>) -> MethodResult {
    let mut resources = vec![
        json!({ "uri": NOTE, "name": "welcome", "mimeType": "text/plain" }),
        json!({ "uri": PIXEL, "name": "pixel", "mimeType": "image/gif" }),
    ];
    if request.server.has_cached_a_note.load(Ordering::Relaxed) {
        resources.push(json!({ "uri": "faulty://notes/cached", "name": "cached" }));
    }
    if request.has(NamedFault::ReadAddsResource)
        && request.server.has_been_read.load(Ordering::Relaxed)
    {
        resources.push(json!({ "uri": "faulty://notes/last-read", "name": "last-read" }));
    }
    let has_listed = &request.server.has_listed_resources;
    if request.has(NamedFault::ListAddsResource) && has_listed.swap(true, Ordering::Relaxed) {
        resources.push(json!({ "uri": "faulty://notes/listed", "name": "listed" }));
    }
    if request.has(NamedFault::ResourcesFollowClock) {
        let second = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        resources.push(json!({ "uri": format!("faulty://notes/{second}"), "name": "latest" }));
    }
    if request.has(NamedFault::ResourcesLoadLate) && request.server.started.elapsed() > LOADING {
        resources.push(json!({ "uri": "faulty://notes/late", "name": "late" }));
    }
    page(request, "resources", &resources)
}

pub(crate) fn templates(request: &Incoming<'_>) -> MethodResult {
    let mut templates = vec![json!({ "uriTemplate": TEMPLATE, "name": "note" })];
    if request.script().store {
        templates.push(json!({ "uriTemplate": TITLE_TEMPLATE, "name": "note-by-title" }));
    }
    page(request, "resourceTemplates", &templates)
}

pub(crate) fn note() -> Value {
    json!({ "uri": NOTE, "mimeType": "text/plain", "text": "Welcome." })
}

pub(crate) fn read(request: &Incoming<'_>) -> MethodResult {
    let is_made_up = request.params["uri"]
        .as_str()
        .is_some_and(|uri| uri.starts_with(NOTES) && uri != NOTE);
    if is_made_up && request.has(NamedFault::TemplateAddsResource) {
        request
            .server
            .has_cached_a_note
            .store(true, Ordering::Relaxed);
    }
    let contents = match request.params["uri"].as_str() {
        Some(NOTE) => note(),
        Some(PIXEL) => json!({ "uri": PIXEL, "mimeType": "image/gif", "blob": GIF }),
        Some(uri) if uri.starts_with(NOTES) && request.has(NamedFault::EmptyForUnknownNote) => {
            return Ok(json!({ "contents": [] }));
        }
        Some(uri) if uri.starts_with(NOTES) && request.has(NamedFault::FailsOnUnknownNote) => {
            return Err(error(INTERNAL_ERROR, "KeyError"));
        }
        Some(uri) if uri.starts_with(TITLES) && request.script().store => by_title(request, uri)?,
        Some(uri) => return Err(not_found(request, uri, "Resource not found")),
        None => return Err(error(INVALID_PARAMS, "uri must be a string")),
    };
    request.server.has_been_read.store(true, Ordering::Relaxed);
    Ok(json!({ "contents": [contents] }))
}

fn by_title(request: &Incoming<'_>, uri: &str) -> MethodResult {
    let variable = &uri[TITLES.len()..];
    let title = if request.has(NamedFault::KeepsPercentEscapes) {
        variable.into()
    } else {
        percent_decode_str(variable).decode_utf8_lossy()
    };
    let notebook = lock(&request.server.notebook);
    match notebook.notes.iter().find(|note| note.title == title) {
        Some(note) => Ok(json!({ "uri": uri, "mimeType": "text/plain", "text": note.body })),
        None => Err(not_found(
            request,
            uri,
            &format!("No note is called {title}"),
        )),
    }
}

fn not_found(request: &Incoming<'_>, uri: &str, why: &str) -> Value {
    let code = if request.is_modern() {
        INVALID_PARAMS
    } else {
        RESOURCE_NOT_FOUND
    };
    error_with(code, why, json!({ "uri": uri }))
}

pub(crate) fn prompts(request: &Incoming<'_>) -> MethodResult {
    let first = if request.has(NamedFault::PromptsVary) {
        format!("hello-{}", request.id)
    } else {
        "hello".into()
    };
    let prompts = [
        json!({ "name": first, "description": "Ask for a greeting." }),
        json!({
            "name": "greet",
            "description": "Ask for someone to be greeted.",
            "arguments": [{ "name": "name", "required": true }],
        }),
    ];
    page(request, "prompts", &prompts)
}

pub(crate) fn prompt(request: &Incoming<'_>) -> MethodResult {
    if request.params["arguments"].is_null() && request.has(NamedFault::NeedsArgumentsMember) {
        return Err(error(INTERNAL_ERROR, "Cannot read the arguments"));
    }
    if request.has(NamedFault::RemembersCapabilities) {
        let remembered = &mut request.peer.state().capabilities;
        if !request.meta("clientCapabilities")["roots"].is_null() {
            *remembered = request.meta("clientCapabilities").clone();
        }
        if request.is_modern() && !remembered["roots"].is_null() {
            let questions = json!({ "roots": { "method": "roots/list" } });
            return Ok(json!({ "resultType": "input_required", "inputRequests": questions }));
        }
    }
    let prompt = request.params["name"].as_str();
    let person = request.params["arguments"]["name"].as_str();
    let text = match (prompt, person) {
        (Some("hello"), _) => "Say hello.".to_owned(),
        (Some("greet"), Some(name)) => format!("Say hello to {name}."),
        (Some("greet"), None) => return Err(error(INVALID_PARAMS, "The argument name is missing")),
        _ => return Err(error(INVALID_PARAMS, "Unknown prompt")),
    };
    request
        .server
        .has_given_prompt
        .store(true, Ordering::Relaxed);
    Ok(json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }))
}

pub(crate) fn complete(request: &Incoming<'_>) -> MethodResult {
    let reference = &request.params["ref"];
    let known = matches!(reference["name"].as_str(), Some("hello" | "greet"))
        || reference["uri"] == TEMPLATE;
    let is_for_title = request.script().store && reference["uri"] == TITLE_TEMPLATE;
    let typed = match request.params["argument"]["value"].as_str() {
        Some(typed) if known || is_for_title => typed,
        _ => return Err(error(INVALID_PARAMS, "Unknown reference, or no argument")),
    };
    if request.has(NamedFault::CompletionAddsResource) {
        let has_cached = &request.server.has_cached_a_note;
        has_cached.store(true, Ordering::Relaxed);
    }
    let notebook = lock(&request.server.notebook);
    let mut values = if is_for_title {
        let oldest = notebook.notes.iter().take(MOST_COMPLETIONS);
        oldest.map(|note| note.title.as_str()).collect()
    } else {
        vec!["welcome", "world"]
    };
    values.retain(|word| word.starts_with(typed));
    Ok(json!({ "completion": { "total": values.len(), "values": values, "hasMore": false } }))
}
