//! Answers to what a server asks of its client, so that it never waits in vain.

use crate::base::json::{Json, json};
use crate::model::error_codes::METHOD_NOT_FOUND;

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

/// The answers of one request.
#[derive(Default)]
pub(super) struct Answers {
    /// By method. Each result is used once, and the last one for good.
    scripted: Vec<(&'static str, Vec<Json>)>,
    /// The scripted methods that the server has asked for.
    pub asked: Vec<String>,
}

impl Answers {
    pub fn new(scripted: Vec<(&'static str, Vec<Json>)>) -> Self {
        Self {
            scripted,
            asked: Vec::new(),
        }
    }

    pub fn covers(&self, method: &str) -> bool {
        self.scripted.iter().any(|(known, _)| *known == method)
    }

    /// The scripted result, or else the one that commits the client to nothing.
    fn result(&mut self, question: &Json) -> Option<Json> {
        let method = question["method"].as_str()?;
        let scripted = self.scripted.iter_mut().find(|(known, _)| *known == method);
        let Some((_, results)) = scripted else {
            return default_result(method);
        };
        if !self.asked.iter().any(|asked| asked == method) {
            self.asked.push(method.to_owned());
        }
        if results.len() > 1 {
            Some(results.remove(0))
        } else {
            results.first().cloned()
        }
    }

    /// The response to a request of the server's.
    pub fn response(&mut self, question: &Json) -> Json {
        let mut response = json!({"jsonrpc": "2.0", "id": &question["id"]});
        match self.result(question) {
            Some(result) => response.set("result", result),
            None => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                response.set("error", error);
            }
        }
        response
    }

    /// Adds to `params` what an `input_required` result asks for; false if it has no answer.
    pub fn fill(&mut self, result: &Json, params: &mut Json) -> bool {
        params.remove("inputResponses");
        params.remove("requestState");
        if let Some(questions) = result.get("inputRequests") {
            let mut responses = Json::object();
            for (key, question) in questions.members() {
                let Some(response) = self.result(question) else {
                    return false;
                };
                responses.set(key, response);
            }
            params.set("inputResponses", responses);
        }
        if let Some(state) = result.get("requestState") {
            params.set("requestState", state);
        }
        true
    }
}

fn default_result(method: &str) -> Option<Json> {
    match method {
        "ping" => Some(Json::object()),
        "roots/list" => Some(json!({"roots": []})),
        "elicitation/create" => Some(json!({"action": "decline"})),
        _ => None,
    }
}
