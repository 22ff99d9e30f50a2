//! Tool lists that do not hold still.

use std::hash::{BuildHasher, RandomState};

use serde_json::{Value, json};

use crate::faulty::exchange::toolbox::Toolbox;
use crate::faulty::script::{NamedFault, Script};

/// Edits the list before it is given out. Returns whether the change is to be announced.
pub(crate) fn edit(script: &Script, toolbox: &mut Toolbox) -> bool {
    let earlier_lists = toolbox.times_listed;
    toolbox.times_listed += 1;
    let list = &mut toolbox.list;
    if script.has(NamedFault::ListOrderVaries) && !list.is_empty() {
        list.rotate_left(1);
    }
    if script.has(NamedFault::ListVariesByRequest) {
        list.push(tool(&format!("request_{earlier_lists}")));
    }
    if script.has(NamedFault::ListVariesByProcess) && earlier_lists == 0 {
        let random = RandomState::new().hash_one(0);
        list.push(tool(&format!("process_{random:x}")));
    }
    let grows = script.has(NamedFault::ListGrowsLater) && earlier_lists == 1;
    if grows {
        list.push(tool("latecomer"));
    }
    grows
}

pub(super) fn tool(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object", "properties": {} } })
}
