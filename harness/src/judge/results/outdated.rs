//! Results that were held against an `outputSchema` which the server had just replaced.
//!
//! The notice of a change can arrive after the next call has gone out. Its result then fits the
//! schema of the list that follows the notice.

use crate::base::json::Json;
use crate::model::catalog::name_of;
use crate::schema::Validator;
use crate::talk::session::Received;
use std::collections::HashMap;

const MOST_KEPT: usize = 8;
const LONGEST_KEPT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Misfits {
    /// By tool, the structures that broke its schema since the last list. None once one is beyond doubt.
    by_tool: HashMap<String, Option<Vec<Json>>>,
    is_change_announced: bool,
}

impl Misfits {
    pub fn note(&mut self, tool: &str, structure: &Json) {
        let known = self
            .by_tool
            .entry(tool.to_owned())
            .or_insert(Some(Vec::new()));
        match known {
            Some(kept) if kept.len() < MOST_KEPT && structure.compact().len() <= LONGEST_KEPT => {
                kept.push(structure.clone());
            }
            _ => *known = None,
        }
    }

    /// The tools whose misfits this message has all cleared.
    pub fn cleared_by(&mut self, received: &Received) -> Vec<String> {
        let message = &received.message;
        if message["method"].as_str() == Some("notifications/tools/list_changed") {
            self.is_change_announced = true;
        }
        if received
            .request
            .as_ref()
            .is_none_or(|sent| sent.method() != "tools/list")
        {
            return Vec::new();
        }
        let mut cleared = Vec::new();
        for tool in message["result"]["tools"].items() {
            if self.is_change_announced
                && let Some(Some(kept)) = self.by_tool.get(name_of(tool))
                && fit(kept, tool)
            {
                cleared.extend(
                    self.by_tool
                        .remove_entry(name_of(tool))
                        .map(|(name, _)| name),
                );
            }
        }
        if message["result"]["nextCursor"].is_null() {
            self.is_change_announced = false;
            self.by_tool.values_mut().for_each(|kept| *kept = None);
        }
        cleared
    }
}

fn fit(structures: &[Json], tool: &Json) -> bool {
    let Some(schema) = tool.get("outputSchema") else {
        return true;
    };
    Validator::new(schema).is_ok_and(|validator| {
        structures
            .iter()
            .all(|structure| validator.is_valid(structure) == Ok(true))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::talk::session::Sent;
    use std::rc::Rc;

    fn received(message: Json, method: Option<&str>) -> Received {
        Received {
            message: Rc::new(message),
            request: method.map(|method| Rc::new(Sent::plain(json!({"method": method})))),
            repeated: false,
            batched: false,
            duplicate_key: None,
            carrier: None,
        }
    }

    /// The tools that are cleared by `events`, after `t` gave a string. A list names its new type.
    fn cleared(events: &[&str]) -> Vec<String> {
        let mut misfits = Misfits::default();
        misfits.note("t", &json!("yes"));
        let messages = events.iter().map(|event| match *event {
            "notice" => received(json!({"method": "notifications/tools/list_changed"}), None),
            kind => {
                let tool = json!({"name": "t", "outputSchema": {"type": kind}});
                received(json!({"result": {"tools": [tool]}}), Some("tools/list"))
            }
        });
        messages
            .flat_map(|message| misfits.cleared_by(&message))
            .collect()
    }

    #[test]
    fn only_the_next_list_clears_a_result_and_only_if_it_was_announced() {
        assert_eq!(cleared(&["notice", "string"]), ["t"]);
        assert_eq!(cleared(&["notice", "boolean"]), [""; 0]);
        assert_eq!(cleared(&["string"]), [""; 0]);
        assert_eq!(cleared(&["boolean", "notice", "string"]), [""; 0]);
    }
}
