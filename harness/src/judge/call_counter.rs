//! Counting the calls of each tool as they pass, whichever case makes them.

use super::roundtrip::disguise;
use super::task_calls::TaskCalls;
use crate::base::json::Json;
use crate::base::limits::TOOLS;
use crate::model::catalog::Listing;
use crate::model::coverage::{ToolCoverage, ToolUse};
use crate::talk::session::{Received, Reply, Seen, Sent, Traffic};
use indexmap::IndexSet;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct CallCounter {
    /// By the name that was called, which need not be listed.
    uses: HashMap<String, ToolUse>,
    /// The names in every list that passed. Lists differ by revision, and calls can change them.
    listed: IndexSet<String>,
    tasks: TaskCalls,
}

impl CallCounter {
    pub fn see(&mut self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) if let Some(tool) = called_name(sent) => {
                self.uses.entry(tool.to_owned()).or_default().calls += 1;
            }
            Traffic::Received(received) if !received.repeated => {
                if let Some(sent) = self.tasks.request_behind(received, seen.revision) {
                    self.see_answer(&sent, received);
                }
            }
            _ => {}
        }
    }

    fn see_answer(&mut self, sent: &Sent, received: &Received) {
        let reply = Reply::of(Rc::clone(&received.message));
        let Some(result) = reply.success() else {
            return;
        };
        if sent.method() == "tools/list" {
            self.see_list(result);
        } else if let Some(used) = called_name(sent).and_then(|tool| self.uses.get_mut(tool))
            // The result of one task can be fetched many times.
            && used.succeeded < used.calls
            && is_success(&sent.message["params"]["arguments"], result)
        {
            used.succeeded += 1;
        }
    }

    fn see_list(&mut self, page: &Json) {
        let tools = page["tools"].items().iter();
        for name in tools.filter_map(|tool| tool["name"].as_str()) {
            if self.listed.len() < TOOLS.get() && !self.listed.contains(name) {
                self.listed.insert(name.to_owned());
            }
        }
    }

    /// The tools of the `first` list come first. Without one, no list was ever whole.
    pub fn into_coverage(
        self,
        first: Option<&Listing>,
        read_back: &HashSet<String>,
    ) -> ToolCoverage {
        let mut coverage = ToolCoverage::default();
        let Some(first) = first else {
            return coverage;
        };
        let later = self.listed.iter().map(String::as_str);
        for name in first.catalog.names().chain(later) {
            let used = ToolUse {
                // What an error quotes has not been read back.
                read_back: read_back.contains(name)
                    && self.uses.get(name).is_some_and(|used| used.succeeded > 0),
                ..self.uses.get(name).copied().unwrap_or_default()
            };
            coverage.tools.insert(name.to_owned(), used);
        }
        coverage
    }
}

fn called_name(sent: &Sent) -> Option<&str> {
    if sent.method() == "tools/call" {
        sent.message["params"]["name"].as_str()
    } else {
        None
    }
}

/// A request for more input is no success yet, and an error that is worded as a result is none.
fn is_success(arguments: &Json, result: &Json) -> bool {
    let is_final = matches!(result["resultType"].as_str(), None | Some("complete"));
    let is_empty = result.get("content").is_none() && result.get("structuredContent").is_none();
    is_final && !is_empty && disguise::refusal_of(arguments, result).is_none()
}
