//! What a server asks of the client: by requests before 2026-07-28, and by `input_required` since.

use super::agreement::{Agreement, capability_name};
use super::log::{FindingLog, LONGEST_QUOTE};
use super::requests::Asked;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::error_codes::ELICITATION_REQUIRED;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;

pub(super) fn judge_request(
    method: &str,
    params: &Json,
    agreement: &Agreement,
    log: &mut FindingLog,
) {
    let method = &text::clip(method, LONGEST_QUOTE);
    if agreement.revision.is_modern() {
        let why = format!(
            "The server sent the request {method}, but 2026-07-28 has no requests from servers"
        );
        return log.report(
            MessageCheck::ServerRequests,
            Finding::error(why).place(method),
        );
    }
    if !agreement.initialized && method != "ping" {
        let why = format!("The server sent the request {method} before notifications/initialized");
        log.report(
            MessageCheck::ServerRequests,
            Finding::warning(why).place(method),
        );
    }
    let question = ServerQuestion {
        method,
        params,
        client_capabilities: &agreement.client_capabilities,
        revision: agreement.revision,
    };
    question.judge(log);
}

pub(super) fn judge_input_required(
    asked: &Asked,
    result: &Json,
    revision: Revision,
    log: &mut FindingLog,
) {
    log.mark_exercised(MessageCheck::ClientInput);
    if result.get("inputRequests").is_none() && result.get("requestState").is_none() {
        let method = &asked.method;
        let why =
            format!("{method} asks for input with neither `inputRequests` nor `requestState`");
        let finding = Finding::error(why).place(method).excerpt(result.compact());
        log.report(MessageCheck::ClientInput, finding);
    }
    for (_, request) in result["inputRequests"].members() {
        let question = ServerQuestion {
            method: request["method"].as_str().unwrap_or_default(),
            params: &request["params"],
            client_capabilities: asked.meta("clientCapabilities"),
            revision,
        };
        question.judge(log);
    }
}

/// An error that asks for a visit to a URL only warns. The specification demands that error, and
/// does not say whether it counts as a request.
pub(super) fn judge_demanding_error(
    asked: &Asked,
    error: &Json,
    agreement: &Agreement,
    log: &mut FindingLog,
) {
    let is_demand = error["code"].as_i64() == Some(ELICITATION_REQUIRED)
        && !error["data"]["elicitations"].items().is_empty();
    if !is_demand || agreement.revision != Revision::V2025_11_25 {
        return;
    }
    log.mark_exercised(MessageCheck::ClientInput);
    let declared = &agreement.client_capabilities;
    if declared.pointer("/elicitation/url").is_none() {
        let method = &asked.method;
        let why = format!(
            "The error for {method} asks for a URL elicitation, but the client did not declare `elicitation.url`"
        );
        let finding = Finding::warning(why).place(method).excerpt(error.compact());
        log.report(MessageCheck::ClientInput, finding);
    }
}

/// One thing that the server asks, in either way.
struct ServerQuestion<'a> {
    method: &'a str,
    params: &'a Json,
    client_capabilities: &'a Json,
    revision: Revision,
}

/// A capability of the client that a question needs.
struct NeededCapability {
    pointer: &'static str,
    /// How bad it is to ask without it.
    level: Level,
}

impl NeededCapability {
    fn must(pointer: &'static str) -> Self {
        Self {
            pointer,
            level: Level::Error,
        }
    }

    fn should(pointer: &'static str) -> Self {
        Self {
            pointer,
            level: Level::Warning,
        }
    }
}

impl ServerQuestion<'_> {
    fn judge(&self, log: &mut FindingLog) {
        let needs = self.needs();
        if !needs.is_empty() {
            log.mark_exercised(MessageCheck::ClientInput);
        }
        let undeclared = needs
            .iter()
            .find(|need| self.client_capabilities.pointer(need.pointer).is_none());
        if let Some(need) = undeclared {
            log.report(MessageCheck::ClientInput, self.asked_without(need));
        }
        if self.method == "sampling/createMessage"
            && !tools_are_balanced(self.params["messages"].items())
        {
            let why =
                "In a sampling request, a use of tools is not followed by exactly their results";
            let finding = Finding::error(why).place(self.method).at("/messages");
            log.report(MessageCheck::ClientInput, finding);
        }
    }

    fn asked_without(&self, need: &NeededCapability) -> Finding {
        // Keeping to the negotiated capabilities became a MUST in 2025-06-18.
        let level = if self.revision < Revision::V2025_06_18 {
            Level::Warning
        } else {
            need.level
        };
        let method = self.method;
        let capability = capability_name(need.pointer);
        let why =
            format!("The server asked for {method}, but the client did not declare `{capability}`");
        Finding::new(level, why).place(method)
    }

    fn needs(&self) -> Vec<NeededCapability> {
        let mut needs = match self.method {
            "roots/list" => vec![NeededCapability::must("/roots")],
            "tasks/get" | "tasks/result" => vec![NeededCapability::must("/tasks")],
            "tasks/list" => vec![NeededCapability::must("/tasks/list")],
            "tasks/cancel" => vec![NeededCapability::must("/tasks/cancel")],
            "elicitation/create" => vec![NeededCapability::must(self.elicitation_capability())],
            "sampling/createMessage" => self.sampling_needs(),
            _ => return Vec::new(),
        };
        if self.revision == Revision::V2025_11_25 && self.params.get("task").is_some() {
            needs.push(NeededCapability::should("/tasks/requests"));
        }
        needs
    }

    fn elicitation_capability(&self) -> &'static str {
        if self.revision < Revision::V2025_11_25 {
            "/elicitation"
        } else if self.params["mode"].as_str() == Some("url") {
            "/elicitation/url"
        } else if self.client_capabilities["elicitation"].get("url").is_some() {
            "/elicitation/form"
        } else {
            // An empty `elicitation` means forms.
            "/elicitation"
        }
    }

    fn sampling_needs(&self) -> Vec<NeededCapability> {
        let mut needs = vec![NeededCapability::must("/sampling")];
        if self.revision < Revision::V2025_11_25 {
            return needs;
        }
        if self.params.get("tools").is_some() || self.params.get("toolChoice").is_some() {
            needs.push(NeededCapability::must("/sampling/tools"));
        }
        let context = self.params["includeContext"].as_str();
        if context.is_some_and(|context| context != "none") {
            needs.push(NeededCapability::should("/sampling/context"));
        }
        needs
    }
}

/// Whether each turn that uses tools is followed by a user's turn with just their results.
fn tools_are_balanced(turns: &[Json]) -> bool {
    let mut owed = Vec::new();
    for turn in turns {
        let content = &turn["content"];
        let blocks = content.as_array().unwrap_or(std::slice::from_ref(content));
        let results = sorted_ids(blocks, "tool_result", "toolUseId");
        let is_mixed = !results.is_empty() && results.len() != blocks.len();
        let is_from_user = turn["role"].as_str() == Some("user");
        if results != owed || is_mixed || (!results.is_empty() && !is_from_user) {
            return false;
        }
        owed = sorted_ids(blocks, "tool_use", "id");
    }
    owed.is_empty()
}

fn sorted_ids<'a>(blocks: &'a [Json], block_type: &str, id_key: &str) -> Vec<Option<&'a str>> {
    let mut ids: Vec<_> = blocks
        .iter()
        .filter(|block| block["type"].as_str() == Some(block_type))
        .map(|block| block[id_key].as_str())
        .collect();
    ids.order();
    ids
}
