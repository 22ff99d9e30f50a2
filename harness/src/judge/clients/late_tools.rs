//! Tools that a client gets only if it lists again when the server says that the list has changed.

use crate::base::json::Json;
use crate::model::catalog::{Listing, name_of};
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::{Seen, Sent, Traffic};
use indexmap::IndexMap;
use std::collections::HashSet;
use std::sync::Arc;

const NOTIFICATION: &str = "notifications/tools/list_changed";
/// A server can add tools without end.
const MOST_TOOLS: usize = 1000;

#[derive(Default)]
pub(crate) struct LateTools {
    lists: usize,
    /// A tool of the first list is not late, even if it goes and comes back.
    first: Option<Arc<Listing>>,
    /// Each tool that an earlier list of its connection lacked, by that connection and its name.
    gained: IndexMap<(usize, String), Json>,
    /// The connections on which a change was announced. That can come after the list that shows it.
    told: HashSet<usize>,
}

impl LateTools {
    pub fn see(&mut self, seen: &Seen<'_>) {
        let Traffic::Received(received) = seen.traffic else {
            return;
        };
        // From 2026-07-28 only a subscriber is told, and the run may not have been one.
        if seen.revision.is_modern() || received.message["method"].as_str() == Some(NOTIFICATION) {
            self.told.insert(seen.connection);
        }
        if let Some(sent) = received.request.as_ref().filter(|sent| !sent.probe)
            && sent.method() == "tools/list"
            && let Some(tools) = received.message["result"]["tools"].as_array()
        {
            self.see_page(seen.connection, sent, tools);
        }
    }

    fn see_page(&mut self, connection: usize, sent: &Sent, tools: &[Json]) {
        self.lists += 1;
        let Some(earlier) = &sent.listing else {
            return;
        };
        let first = self.first.get_or_insert_with(|| Arc::clone(earlier));
        for tool in tools {
            if let Some(name) = tool["name"].as_str()
                && earlier.find(name).or(first.find(name)).is_none()
                && self.gained.len() < MOST_TOOLS
            {
                let key = (connection, name.to_owned());
                self.gained.entry(key).or_insert_with(|| tool.clone());
            }
        }
    }

    /// Those that were announced, each once. An unannounced one is the server's own fault.
    pub fn definitions(&self) -> Vec<&Json> {
        let mut names = HashSet::new();
        let gained = self.gained.iter();
        gained
            .filter(|((connection, name), _)| self.told.contains(connection) && names.insert(name))
            .map(|(_, tool)| tool)
            .collect()
    }

    pub(super) fn outcome(&self) -> Outcome {
        let findings = self.definitions().into_iter().map(|tool| {
            let name = name_of(tool);
            Finding::error(format!("{name} is added to the tool list later"))
                .tool(name)
                .place("tools/list")
                .cause("late tool")
        });
        Outcome::judged(findings.collect(), self.lists, "tool list")
    }
}
