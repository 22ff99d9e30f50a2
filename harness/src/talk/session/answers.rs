//! Answers to what a server asks of its client, so that it never waits in vain.

use crate::base::json::{Json, json};

/// Each client capability with the method that uses it.
pub(crate) const CLIENT_FEATURES: [(&str, &str); 3] = [
    ("elicitation", "elicitation/create"),
    ("sampling", "sampling/createMessage"),
    ("roots", "roots/list"),
];

/// The capabilities of a client that answers these methods.
pub(crate) fn capabilities<'a>(methods: impl IntoIterator<Item = &'a str>) -> Json {
    let mut declared = Json::object();
    for method in methods {
        if let Some((feature, _)) = CLIENT_FEATURES.iter().find(|(_, known)| *known == method) {
            declared.set(*feature, Json::object());
        }
    }
    declared
}

#[derive(Default)]
pub(super) struct Answers {
    scripted: Vec<(&'static str, Vec<Json>)>,
    /// The methods that the server asked for since the script was set.
    pub asked: Vec<String>,
}

impl Answers {
    pub fn new(scripted: Vec<(&'static str, Vec<Json>)>) -> Self {
        Self {
            scripted,
            asked: Vec::new(),
        }
    }

    /// The scripted result, or else the one that commits the client to nothing.
    pub fn result(&mut self, method: &str) -> Option<Json> {
        if let Some((_, results)) = self.scripted.iter_mut().find(|(known, _)| *known == method) {
            if !self.asked.iter().any(|asked| asked == method) {
                self.asked.push(method.to_owned());
            }
            return if results.len() > 1 {
                Some(results.remove(0))
            } else {
                results.first().cloned()
            };
        }
        match method {
            "ping" => Some(Json::object()),
            "roots/list" => Some(json!({"roots": []})),
            "elicitation/create" => Some(json!({"action": "decline"})),
            _ => None,
        }
    }

    pub fn response(&mut self, request: &Json) -> Json {
        let mut response = json!({"jsonrpc": "2.0", "id": &request["id"]});
        match self.result(request["method"].as_str().unwrap_or_default()) {
            Some(result) => response.set("result", result),
            None => response.set(
                "error",
                json!({"code": -32601, "message": "Method not found"}),
            ),
        }
        response
    }

    /// Adds to `params` what an `input_required` result asks for; false if something has no answer.
    pub fn fill(&mut self, result: &Json, params: &mut Json) -> bool {
        let mut responses = Json::object();
        for (key, request) in result["inputRequests"].members() {
            match self.result(request["method"].as_str().unwrap_or_default()) {
                Some(response) => responses.set(key, response),
                None => return false,
            }
        }
        for (key, value) in [
            (
                "inputResponses",
                result.get("inputRequests").and(Some(&responses)),
            ),
            ("requestState", result.get("requestState")),
        ] {
            match value {
                Some(value) => params.set(key, value),
                None => drop(params.remove(key)),
            }
        }
        true
    }
}
