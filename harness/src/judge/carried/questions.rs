//! Whether what the upstream asks its client reaches that client as it was asked.

use super::carrier::{Carrier, end_to_end};
use super::changes;
use crate::base::json::{Json, json};
use crate::model::finding::{Finding, Level};

const METHODS: [&str; 3] = ["elicitation/create", "sampling/createMessage", "roots/list"];

/// Each with its `method` and `params`. A server asks by a request, or by an `input_required`.
pub(crate) fn questions_in(message: &Json) -> Vec<Json> {
    let in_result = message["result"]["inputRequests"].members();
    let candidates = in_result.map(|(_, one)| one).chain([message]);
    candidates
        .filter(|one| METHODS.contains(&one["method"].as_str().unwrap_or_default()))
        .map(|one| json!({"method": &one["method"], "params": end_to_end(&one["params"])}))
        .collect()
}

impl Carrier<'_> {
    pub fn questions(&self, given: &[Json], got: &[Json]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut unmatched: Vec<&Json> = got.iter().collect();
        for question in given {
            let whole = format!("`{}`", question["method"].as_str().unwrap_or_default());
            let is_its_copy = |copy: &&Json| copy["method"] == question["method"];
            let Some(position) = unmatched.iter().position(is_its_copy) else {
                let problem = format!("the upstream's {whole} does not arrive");
                findings.push(self.finding(Level::Error, "question-lost", &problem));
                continue;
            };
            for change in changes::between(question, unmatched.remove(position)) {
                if change.sent.is_some() {
                    findings.push(self.describe(&change, &whole, Level::Error));
                }
            }
        }
        findings
    }
}
