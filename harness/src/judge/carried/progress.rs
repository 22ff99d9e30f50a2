//! Whether the upstream's progress reaches the caller, under the caller's own token.

use super::carrier::{Carrier, end_to_end};
use super::changes;
use crate::base::json::Json;
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::PROGRESS_KEY;

impl Carrier<'_> {
    /// Over HTTP progress may come on another stream than the reply, which can overtake it.
    pub fn late_progress(&self, transport: Option<Transport>) -> Finding {
        let level = match transport {
            Some(Transport::Stdio) => Level::Error,
            _ => Level::Warning,
        };
        self.finding(level, "progress-late", "progress arrives after the reply")
    }

    /// `given` and `got` hold the `params` of each notification. `token` is the caller's, if it
    /// chose one.
    pub fn progress(&self, given: &[Json], got: &[Json], token: Option<&Json>) -> Vec<Finding> {
        let mut findings = Vec::new();
        if token.is_some_and(|token| got.iter().any(|one| one[PROGRESS_KEY] != *token)) {
            let problem = "progress arrives with another token than the caller's";
            findings.push(self.finding(Level::Error, "progress-token", problem));
        }
        let lost = if given.is_empty() {
            Some("the upstream could report no progress, since it got no progress token")
        } else if got.is_empty() {
            Some("the upstream's progress does not arrive")
        } else if got.len() < given.len() {
            Some("only a part of the upstream's progress arrives")
        } else {
            None
        };
        if let Some(problem) = lost {
            findings.push(self.finding(Level::Warning, "progress-lost", problem));
            return findings;
        }
        if got.len() > given.len() {
            let problem = "more progress arrives than the upstream reported";
            findings.push(self.finding(Level::Error, "progress-repeated", problem));
            return findings;
        }
        for (own, copy) in given.iter().zip(got) {
            let own = end_to_end(own);
            let copy = end_to_end(copy);
            for change in changes::between(&own, &copy) {
                let level = match change.received {
                    _ if change.sent.is_none() || change.key() == PROGRESS_KEY => continue,
                    None => Level::Warning,
                    Some(_) => Level::Error,
                };
                let finding = self.describe(&change, "a progress notification", level);
                if findings
                    .iter()
                    .all(|known| known.message != finding.message)
                {
                    findings.push(finding);
                }
            }
        }
        findings
    }
}
