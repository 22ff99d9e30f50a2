//! Well-formed requests that got a failing HTTP status and no reply.
//!
//! A front end can fail once, so it takes two for one method to show that the server does this.

use super::envelopes;
use super::http::NOT_FOUND;
use super::log::{FindingLog, LONGEST_QUOTE, MOST_FINDINGS};
use super::shape_table::TableSection;
use super::shapes;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::{Sent, describe_head};
use crate::talk::wire::Head;
use std::rc::{Rc, Weak};

/// Whatever sends one of these, or asks for a list, reports its failure by itself.
const OPENINGS: [&str; 3] = ["initialize", "server/discover", "ping"];
/// The request, its address or its headers are too long.
const TOO_LARGE: [u16; 3] = [413, 414, 431];
/// Web frameworks give it to a body that their own validation refuses.
const UNPROCESSABLE: u16 = 422;
const FIX: &str = "Catch the failure, and answer with a JSON-RPC error, or for a tool with a result that has `isError`.";

struct BareStatus {
    request: Weak<Sent>,
    method: String,
    tool: Option<String>,
    response: String,
    /// Another 4xx may come from a filter in front of the server, which dislikes a generated value.
    is_servers_own: bool,
}

#[derive(Default)]
pub(super) struct BareStatuses(Vec<BareStatus>);

impl BareStatuses {
    /// A reply may still follow in its body.
    pub fn see_head(&mut self, sent: &Rc<Sent>, head: &Head, revision: Revision) {
        let is_servers_own = head.status >= 500 || head.status == UNPROCESSABLE;
        // A probe knows which refusal to expect, and a 404 may end a session.
        let is_odd_refusal = head.status >= 400
            && !sent.probe
            && head.status != NOT_FOUND
            && !TOO_LARGE.contains(&head.status);
        if (is_servers_own || is_odd_refusal) && is_well_formed(sent, revision) {
            self.forget(sent);
            if self.0.len() < MOST_FINDINGS {
                let tool = sent.tool().and_then(|tool| tool["name"].as_str());
                self.0.push(BareStatus {
                    request: Rc::downgrade(sent),
                    method: sent.method().to_owned(),
                    tool: tool.map(str::to_owned),
                    response: describe_head(head),
                    is_servers_own,
                });
            }
        }
    }

    /// For a request whose response holds a message after all, which other rules judge.
    pub fn forget(&mut self, sent: &Rc<Sent>) {
        self.0
            .retain(|bare| bare.request.as_ptr() != Rc::as_ptr(sent));
    }

    pub fn settle(&mut self, log: &mut FindingLog) {
        let all = std::mem::take(&mut self.0);
        for bare in &all {
            let is_alike =
                |other: &&BareStatus| other.is_servers_own && other.method == bare.method;
            let level = if bare.is_servers_own && all.iter().filter(is_alike).count() > 1 {
                Level::Error
            } else {
                Level::Warning
            };
            log.report(MessageCheck::HttpContentType, bare.finding(level));
        }
    }
}

impl BareStatus {
    fn finding(&self, level: Level) -> Finding {
        let what = match &self.tool {
            Some(tool) => format!("A call of {}", text::clip(tool, LONGEST_QUOTE)),
            None => self.method.clone(),
        };
        let mut finding = Finding::new(level, format!("{what} got an HTTP error and no reply"))
            .place(&self.method)
            .cause("no reply")
            .detail("response", &self.response)
            .fix(FIX);
        finding.location.tool.clone_from(&self.tool);
        finding
    }
}

fn is_well_formed(sent: &Sent, revision: Revision) -> bool {
    let (method, params) = (sent.method(), &sent.message["params"]);
    !OPENINGS.contains(&method)
        && !method.ends_with("/list")
        && !sent.is_notification()
        && !sent.has_changed_headers
        && !envelopes::may_be_unreadable(&sent.message)
        && shapes::compare(TableSection::FromClients, method, params, revision)
            .is_some_and(|comparison| comparison.faults.is_empty())
}
