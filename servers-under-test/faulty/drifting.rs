//! Tool lists that do not hold still.

use std::hash::{BuildHasher, RandomState};

use serde_json::{Value, json};

use super::Script;
use super::faults::Fault;

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    ("list-order-varies", "moves the first tool to the end of its list at every request"),
    ("list-varies-by-request", "adds a tool to its list at every request"),
    ("list-varies-by-process", "lists a tool whose name is new at every start"),
    ("list-grows-later", "adds one tool after its first list, which is no fault if it is announced"),
];

/// Edits the list before it is given out, `earlier` times having gone before. True if that is to be announced.
pub(super) fn edit(script: &Script, list: &mut Vec<Value>, earlier: usize) -> bool {
    let tool = |name: String| json!({ "name": name, "inputSchema": { "type": "object", "properties": {} } });
    if script.has("list-order-varies") && !list.is_empty() {
        list.rotate_left(1);
    }
    if script.has("list-varies-by-request") {
        list.push(tool(format!("request_{earlier}")));
    }
    if script.has("list-varies-by-process") && earlier == 0 {
        list.push(tool(format!(
            "process_{:x}",
            RandomState::new().hash_one(0)
        )));
    }
    let grows = script.has("list-grows-later") && earlier == 1;
    list.extend(grows.then(|| tool("latecomer".to_owned())));
    grows
}
