//! What a server asks of the client: by requests before 2026-07-28, and by `input_required` since.

use super::{Asked, Monitor};
use crate::base::json::Json;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;

/// The client capabilities that a question needs, and how bad it is to ask without each.
fn needs(
    method: &str,
    params: &Json,
    client: &Json,
    revision: Revision,
) -> Vec<(&'static str, Level)> {
    let has_modes = revision >= Revision::V2025_11_25;
    let mut needs = Vec::new();
    match method {
        "roots/list" => needs.push(("/roots", Level::Error)),
        "elicitation/create" if has_modes && params["mode"].as_str() == Some("url") => {
            needs.push(("/elicitation/url", Level::Error));
        }
        // An empty `elicitation` means forms.
        "elicitation/create" if has_modes && client["elicitation"].get("url").is_some() => {
            needs.push(("/elicitation/form", Level::Error));
        }
        "elicitation/create" => needs.push(("/elicitation", Level::Error)),
        "sampling/createMessage" => {
            needs.push(("/sampling", Level::Error));
            if has_modes && params.get("tools").or(params.get("toolChoice")).is_some() {
                needs.push(("/sampling/tools", Level::Error));
            }
            if has_modes
                && params["includeContext"]
                    .as_str()
                    .is_some_and(|context| context != "none")
            {
                needs.push(("/sampling/context", Level::Warning));
            }
        }
        _ => {}
    }
    needs
}

/// Whether each turn that uses tools is followed by one that holds their results and nothing else.
fn tools_are_balanced(turns: &[Json]) -> bool {
    fn blocks(turn: &Json) -> &[Json] {
        turn["content"]
            .as_array()
            .unwrap_or(std::slice::from_ref(&turn["content"]))
    }
    fn ids<'a>(turn: &'a Json, kind: &str, key: &str) -> Vec<Option<&'a str>> {
        let of_kind = blocks(turn)
            .iter()
            .filter(|block| block["type"].as_str() == Some(kind));
        let mut ids: Vec<_> = of_kind.map(|block| block[key].as_str()).collect();
        ids.sort_unstable();
        ids
    }
    let mut owed = Vec::new();
    for turn in turns {
        let results = ids(turn, "tool_result", "toolUseId");
        if results != owed || (!results.is_empty() && results.len() != blocks(turn).len()) {
            return false;
        }
        owed = ids(turn, "tool_use", "id");
    }
    owed.is_empty()
}

impl Monitor {
    pub(super) fn server_request(&mut self, method: &str, params: &Json) {
        let method = &crate::base::text::clip(method, 80);
        if self.revision.is_modern() {
            let why = format!(
                "The server sent the request {method}, but 2026-07-28 has no requests from servers"
            );
            return self.report("server-requests", Finding::error(why).place(method));
        }
        if !self.initialized && method != "ping" {
            let why =
                format!("The server sent the request {method} before notifications/initialized");
            self.report("server-requests", Finding::warning(why).place(method));
        }
        self.question(method, params, &self.client_capabilities.clone());
    }

    pub(super) fn input_required(&mut self, asked: &Asked, result: &Json) {
        if result
            .get("inputRequests")
            .or(result.get("requestState"))
            .is_none()
        {
            let why = format!(
                "{} asks for input with neither `inputRequests` nor `requestState`",
                asked.method
            );
            self.report(
                "client-input",
                Finding::error(why)
                    .place(&asked.method)
                    .excerpt(result.compact()),
            );
        }
        for (_, request) in result["inputRequests"].members() {
            let method = request["method"].as_str().unwrap_or_default();
            self.question(method, &request["params"], asked.meta("clientCapabilities"));
        }
    }

    fn question(&mut self, method: &str, params: &Json, client: &Json) {
        let needs = needs(method, params, client, self.revision);
        self.exercised.extend(needs.first().map(|_| "client-input"));
        if let Some((capability, level)) = needs
            .into_iter()
            .find(|need| client.pointer(need.0).is_none())
        {
            // Keeping to the negotiated capabilities became a MUST in 2025-06-18.
            let level = if self.revision < Revision::V2025_06_18 {
                Level::Warning
            } else {
                level
            };
            let capability = capability[1..].replace('/', ".");
            let why = format!(
                "The server asked for {method}, but the client did not declare `{capability}`"
            );
            self.report("client-input", Finding::new(level, why).place(method));
        }
        if method == "sampling/createMessage" && !tools_are_balanced(params["messages"].items()) {
            let why =
                "In a sampling request, a use of tools is not followed by exactly their results";
            self.report(
                "client-input",
                Finding::error(why).place(method).at("/messages"),
            );
        }
    }
}
