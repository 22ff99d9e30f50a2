//! What the lists and the calls of a conversation show of a server's tools.

use crate::base::json::Json;
use crate::case::recorded::names::Words;
use crate::talk::dialogue::Call;
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

static UNKNOWN_TOOL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)unknown tool|no such tool|tool [^ ]* ?(not found|does not exist)").unwrap()
});

pub(super) struct Tools<'a> {
    definitions: HashMap<&'a str, &'a Json>,
    /// The names in the first list, if that was seen whole.
    at_start: Option<HashSet<&'a str>>,
    calls: &'a [&'a Call],
}

impl<'a> Tools<'a> {
    pub fn of(calls: &'a [&'a Call]) -> Self {
        let mut definitions = HashMap::new();
        let mut at_start = None;
        for call in calls.iter().filter(|call| call.method() == "tools/list") {
            let Some(list) = call.success() else { continue };
            for tool in list["tools"].items() {
                definitions.insert(tool["name"].as_str().unwrap_or_default(), tool);
            }
            if at_start.is_none() && list["nextCursor"].is_null() && !call.follows_tool_change {
                at_start = Some(definitions.keys().copied().collect());
            }
        }
        Self {
            definitions,
            at_start,
            calls,
        }
    }

    fn calls_of(&self, name: &str) -> impl Iterator<Item = &&'a Call> {
        self.calls
            .iter()
            .filter(move |call| call.tool() == Some(name))
    }

    /// Whether the server listed the tool when it was called, as far as one can tell.
    pub fn was_listed(&self, call: &Call) -> bool {
        let Some(name) = call.tool() else {
            return false;
        };
        let is_refused = call.success().is_none()
            && call
                .reply
                .as_ref()
                .is_some_and(|reply| UNKNOWN_TOOL.is_match(&reply.compact()));
        let may_be_listed = self.definitions.contains_key(name)
            || self.at_start.is_none()
            || call.follows_tool_change;
        may_be_listed && !is_refused
    }

    /// A tool that only a call brings forth cannot be required of a new server.
    pub fn is_there_at_start(&self, name: &str) -> bool {
        match &self.at_start {
            Some(names) => names.contains(name),
            None => self
                .calls_of(name)
                .any(|call| !call.follows_tool_change && self.was_listed(call)),
        }
    }

    pub fn only_reads(&self, call: &Call) -> bool {
        let Some(name) = call.tool() else {
            return true;
        };
        let hint = self
            .definitions
            .get(name)
            .and_then(|tool| tool["annotations"]["readOnlyHint"].as_bool());
        hint.unwrap_or_else(|| Words::of(name).only_reads())
    }
}
