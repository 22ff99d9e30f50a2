//! For `--save-failures`: the request that brought on each finding of a case that only watches.

use super::plan::PlannedCase;
use crate::base::json::{Json, Map, json};
use crate::case::template;
use crate::model::finding::Finding;
use crate::model::results::Report;
use crate::talk::session::{Received, Reply, Sent};
use std::collections::HashMap;
use std::rc::Rc;

/// By the number of the case and the tool. Under no tool stands the first for any.
#[derive(Default)]
pub(super) struct Triggers(HashMap<(usize, Option<String>), Json>);

impl Triggers {
    pub fn keep(&mut self, planned: PlannedCase<'_>, finding: &Finding, received: &Received) {
        let Some(sent) = received.request.as_ref().filter(|sent| can_be_a_step(sent)) else {
            return;
        };
        let reply = Reply::of(Rc::clone(&received.message));
        for tool in [finding.location.tool.clone(), None] {
            self.0
                .entry((planned.index, tool))
                .or_insert_with(|| step_for(&sent.message, &reply));
        }
    }

    pub fn add_to(self, report: &mut Report) {
        for ((index, tool), step) in self.0 {
            if let Some(result) = report.results.get_mut(index) {
                result.triggers.insert(tool, step);
            }
        }
    }
}

fn can_be_a_step(sent: &Sent) -> bool {
    sent.other.is_none()
        && sent.message.get("id").is_some()
        && !matches!(sent.method(), "initialize" | "subscriptions/listen")
}

/// A request as the step that sends it again.
fn step_for(request: &Json, reply: &Reply) -> Json {
    let params: Map = request["params"]
        .members()
        .filter(|(key, _)| *key != "_meta")
        .map(|(key, value)| (key.clone(), template::literal(value)))
        .collect();
    let mut step = json!({"request": &request["method"], "params": params});
    if reply.success().is_none() {
        step.set("fails", true);
    }
    step
}
