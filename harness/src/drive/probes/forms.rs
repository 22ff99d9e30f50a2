//! Requests that can do no harm, on which the probes try their flaws.

use super::made_up::{ANY_TEXT, UNKNOWN, UNKNOWN_URI};
use super::probe::{Probe, Stop, untested};
use crate::base::json::{Json, json};
use crate::model::revision::Revision;
use crate::talk::session::{Content, PROGRESS_KEY, Reply, Request, client_info, request_meta};
use crate::talk::wire::{LAST_EVENT_HEADER, SESSION_HEADER, VERSION_HEADER};
use reqwest::Method;

/// A list that a server may offer.
pub(super) struct ListKind {
    pub capability: &'static str,
    pub method: &'static str,
    /// The member of the result that holds the items.
    pub key: &'static str,
    /// The member of an item that names it.
    pub name: &'static str,
}

pub(super) const TOOLS: ListKind = ListKind {
    capability: "tools",
    method: "tools/list",
    key: "tools",
    name: "name",
};
pub(super) const RESOURCES: ListKind = ListKind {
    capability: "resources",
    method: "resources/list",
    key: "resources",
    name: "uri",
};
pub(super) const TEMPLATES: ListKind = ListKind {
    capability: "resources",
    method: "resources/templates/list",
    key: "resourceTemplates",
    name: "uriTemplate",
};
pub(super) const PROMPTS: ListKind = ListKind {
    capability: "prompts",
    method: "prompts/list",
    key: "prompts",
    name: "name",
};
/// It may change at any time, so it is none of [`LISTS`].
pub(super) const TASKS: ListKind = ListKind {
    capability: "tasks.list",
    method: "tasks/list",
    key: "tasks",
    name: "taskId",
};
pub(super) const LISTS: [&ListKind; 4] = [&TOOLS, &RESOURCES, &TEMPLATES, &PROMPTS];

impl ListKind {
    pub fn first_page(&self) -> Request {
        Request::new(self.method, None)
    }
}

/// A request for a tool, prompt or resource, and the name that its `Mcp-Name` header repeats.
pub(super) struct NamedRequest {
    pub name: String,
    pub request: Request,
}

pub(super) fn read(uri: &str) -> Request {
    Request::new("resources/read", json!({"uri": uri}))
}

/// The template with `value` for each variable of its path. None if the path has no
/// variable, or the server might fetch the URI from the web.
pub(super) fn expand(template: &str, value: &str) -> Option<String> {
    let mut parts = template.split('{');
    let mut uri = parts.next()?.to_owned();
    if !uri.contains(':') || uri.starts_with("http") {
        return None;
    }
    for part in parts {
        let (expression, literal) = part.split_once('}')?;
        match expression.chars().next()? {
            '?' | '&' | '#' | ';' => {}
            separator @ ('/' | '.') => uri.push_str(&format!("{separator}{value}")),
            _ => uri.push_str(value),
        }
        uri.push_str(literal);
    }
    let path = uri.split(['?', '#']).next()?;
    path.contains(value).then_some(uri)
}

/// A read of a made-up URI under the first template that takes one.
pub(super) fn read_under_a_template(templates: &[Json]) -> Option<Request> {
    let mut templates = templates.iter();
    let uri = templates.find_map(|item| expand(item[TEMPLATES.name].as_str()?, UNKNOWN))?;
    Some(read(&uri))
}

pub(super) fn get_prompt(name: &str) -> Request {
    Request::new("prompts/get", json!({"name": name, "arguments": {}}))
}

pub(super) fn is_required(argument: &Json) -> bool {
    argument["required"].as_bool() == Some(true)
}

/// A request for the prompt with a made-up value for each required argument.
pub(super) fn with_made_up_arguments(prompt: &Json) -> Request {
    with_arguments(prompt, is_required)
}

/// As [`with_made_up_arguments`], with the optional ones too. None if the prompt has none.
pub(super) fn with_every_argument(prompt: &Json) -> Option<Request> {
    let has_optional = !prompt["arguments"].items().iter().all(is_required);
    has_optional.then(|| with_arguments(prompt, |_| true))
}

fn with_arguments(prompt: &Json, is_sent: fn(&Json) -> bool) -> Request {
    let mut arguments = Json::object();
    for argument in prompt["arguments"].items() {
        if let Some(name) = argument["name"].as_str().filter(|_| is_sent(argument)) {
            arguments.set(name, ANY_TEXT);
        }
    }
    let params = json!({"name": &prompt["name"], "arguments": arguments});
    Request::new("prompts/get", params)
}

pub(super) fn complete(reference: Json, argument: &str, value: &str) -> Request {
    let params = json!({"ref": reference, "argument": {"name": argument, "value": value}});
    Request::new("completion/complete", params)
}

pub(super) fn complete_unknown_prompt() -> Request {
    complete(json!({"type": "ref/prompt", "name": UNKNOWN}), "a", "")
}

/// As a new client sends it, with no header of the session in use.
pub(super) fn initialize(version: &str) -> Request {
    let params =
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client_info()});
    let request = Request {
        bare: true,
        ..Request::new("initialize", params)
    };
    request
        .header(SESSION_HEADER, None)
        .header(VERSION_HEADER, None)
        .header("mcp-method", None)
}

pub(super) fn initialized() -> Request {
    Request::notification("notifications/initialized", None)
}

/// A notification that every server knows, and that asks nothing of it.
pub(super) fn needless_cancellation() -> Request {
    Request::notification("notifications/cancelled", json!({"requestId": UNKNOWN}))
}

/// A reply to no request. A server may refuse it for that alone.
pub(super) fn needless_reply() -> Request {
    Request::raw(json!({"jsonrpc": "2.0", "id": UNKNOWN, "result": {}}).compact())
}

/// The two kinds of GET. A server serves the one that resumes a stream with other code.
pub(super) fn gets() -> [Request; 2] {
    let get = Request::http(Method::GET);
    [get.clone(), get.header(LAST_EVENT_HEADER, Some(UNKNOWN))]
}

/// The GET that resumes the stream of this reply from its first event, if that had an id.
pub(super) fn resumption_of(reply: &Reply) -> Option<Request> {
    let event = reply.event_ids.first();
    let event = event.filter(|id| !id.contains(char::is_control))?;
    let get = Request {
        is_replay: true,
        ..Request::http(Method::GET)
    };
    Some(get.header(LAST_EVENT_HEADER, Some(event)))
}

/// The request with one member of the `_meta` of 2026-07-28 set, or with `None` taken out.
pub(super) fn with_meta(request: Request, key: &str, value: Option<&str>) -> Request {
    with_meta_value(request, key, value.map(Json::from))
}

/// As [`with_meta`], for a value of any type.
pub(super) fn with_meta_value(
    mut request: Request,
    key: &str,
    value: impl Into<Option<Json>>,
) -> Request {
    let mut meta = request_meta(Revision::NEWEST, Json::object());
    match value.into() {
        Some(value) => meta.set(key, value),
        None => {
            meta.remove(key);
        }
    }
    if let Content::Request { params, .. } = &mut request.content {
        params.get_or_insert_with(Json::object).set("_meta", meta);
    }
    request.bare = true;
    request
}

/// The request with a progress token that is a string, and that no other method has.
pub(super) fn with_text_token(mut request: Request) -> Request {
    if let Content::Request {
        method,
        params: Some(params),
    } = &mut request.content
    {
        params.set(
            "_meta",
            json!({(PROGRESS_KEY): format!("mcp-conform-{method}")}),
        );
    }
    request
}

impl Probe<'_> {
    /// The cheapest request of the revision.
    pub fn harmless(&self) -> Request {
        Request::cheapest(self.session.revision())
    }

    /// A request that has just got a result: a list, for a server that has no `ping`.
    pub async fn control(&mut self) -> Result<Request, Stop> {
        let stand_in = self.declared_lists().first().map(|list| list.first_page());
        if stand_in.is_some() {
            let reply = self.session.request(self.harmless().probe()).await?;
            if reply.result().is_some() {
                return Ok(self.harmless());
            }
        }
        let request = stand_in.unwrap_or_else(|| self.harmless());
        self.unless_it_hung(&request.name())?;
        let reply = self.session.ask(request.clone()).await?;
        if reply.result().is_none() {
            return untested(format!(
                "even a plain {} gets {}",
                request.name(),
                reply.describe()
            ));
        }
        Ok(request)
    }

    pub fn declared_lists(&self) -> Vec<&'static ListKind> {
        LISTS
            .into_iter()
            .filter(|list| self.session.declares(list.capability))
            .collect()
    }

    /// The capabilities that promise to announce changes of their list.
    pub fn announced_lists(&self) -> Vec<&'static str> {
        let mut capabilities = vec![TOOLS.capability, RESOURCES.capability, PROMPTS.capability];
        capabilities.retain(|name| self.session.declares(&format!("{name}.listChanged")));
        capabilities
    }

    pub fn lists_tool(&self, name: &str) -> bool {
        let listing = self.session.tools().listing.as_ref();
        listing.is_some_and(|listing| listing.find(name).is_some())
    }

    /// One request for each declared method that names something. The names end in `suffix`, and
    /// the server has none of them.
    pub fn named_requests(&self, suffix: &str) -> Vec<NamedRequest> {
        let name = format!("{UNKNOWN}{suffix}");
        let mut requests = Vec::new();
        if self.session.declares("tools") && !self.lists_tool(&name) {
            requests.push(NamedRequest {
                request: Request::call(&name, json!({})),
                name: name.clone(),
            });
        }
        if self.session.declares("prompts") {
            requests.push(NamedRequest {
                request: get_prompt(&name),
                name,
            });
        }
        if self.session.declares("resources") {
            let uri = format!("{UNKNOWN_URI}{suffix}");
            requests.push(NamedRequest {
                request: read(&uri),
                name: uri,
            });
        }
        requests
    }

    /// The cheapest request and the declared lists, to all of which a result is due.
    pub fn plain_requests(&self) -> Vec<Request> {
        let mut requests = vec![self.harmless()];
        requests.extend(self.declared_lists().into_iter().map(ListKind::first_page));
        requests
    }

    /// One request for each declared method that can be asked for something unknown.
    pub fn refused_requests(&self) -> Vec<Request> {
        let named = self.named_requests("").into_iter();
        let mut requests: Vec<_> = named.map(|named| named.request).collect();
        if self.session.declares("completions") {
            requests.push(complete_unknown_prompt());
        }
        requests
    }

    /// A `subscriptions/listen` for one list whose changes the server announces, or else a resource.
    pub fn subscription(&self) -> Option<Request> {
        if !self.is_modern() {
            return None;
        }
        if let Some(capability) = self.announced_lists().first() {
            let filter = json!({(format!("{capability}ListChanged")): true});
            return Some(Request::listen(filter));
        }
        let listed = self.session.last_list(RESOURCES.method).unwrap_or_default();
        let uri = listed.iter().find_map(|resource| resource["uri"].as_str());
        let filter = json!({"resourceSubscriptions": [uri.unwrap_or(UNKNOWN_URI)]});
        self.session
            .declares("resources.subscribe")
            .then(|| Request::listen(filter))
    }

    /// Those that ask for nothing. A server may accept that of the handshake before any check.
    pub fn every_notification(&self) -> Vec<Request> {
        let mut notifications = vec![needless_cancellation()];
        notifications.extend((!self.is_modern()).then(initialized));
        notifications
    }

    /// One request for each declared method, the cheapest first. They are meant to get a flaw:
    /// without one, the last may open a subscription.
    pub fn every_method(&self) -> Vec<Request> {
        let mut requests = self.plain_requests();
        requests.extend(self.refused_requests());
        if !self.is_modern() && self.session.declares("logging") {
            requests.push(Request::new("logging/setLevel", json!({"level": "info"})));
        }
        if !self.is_modern() && self.session.declares("resources.subscribe") {
            for method in ["resources/subscribe", "resources/unsubscribe"] {
                requests.push(Request::new(method, json!({"uri": UNKNOWN_URI})));
            }
        }
        if self.session.revision() == Revision::V2025_11_25 && self.session.declares("tasks") {
            requests.push(Request::new("tasks/get", json!({"taskId": UNKNOWN})));
        }
        requests.extend(self.listed.iter().cloned());
        requests.extend(self.subscription());
        requests
    }
}
