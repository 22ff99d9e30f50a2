//! What the checks on a client's messages have found.

use crate::case::check::SentCheck;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip};
use std::collections::HashMap;

const MOST_FINDINGS: usize = 20;

#[derive(Default)]
pub(crate) struct SentVerdicts {
    /// A check has an entry once it has had something to judge.
    findings: HashMap<SentCheck, Vec<Finding>>,
}

impl SentVerdicts {
    pub(super) fn mark_exercised(&mut self, check: SentCheck) {
        self.findings.entry(check).or_default();
    }

    pub(super) fn report(&mut self, check: SentCheck, finding: Finding) {
        let found = self.findings.entry(check).or_default();
        let is_new = found.iter().all(|old| old.message != finding.message);
        // A warning never keeps an error out.
        let alike = found.iter().filter(|old| old.level() == finding.level());
        if is_new && alike.count() < MOST_FINDINGS {
            found.push(finding);
        }
    }

    pub fn outcome(&self, check: SentCheck) -> Outcome {
        match self.findings.get(&check) {
            Some(found) => Outcome::judged(found.clone(), 1, "message"),
            None => Skip::new(skip_reason(check)).into(),
        }
    }
}

fn skip_reason(check: SentCheck) -> &'static str {
    match check {
        SentCheck::Messages | SentCheck::Params | SentCheck::Ids | SentCheck::Meta => {
            "the upstream got no request"
        }
        SentCheck::Handshake | SentCheck::Capabilities => "no session was seen",
        SentCheck::Cursors => "the upstream got no cursor",
        SentCheck::Cancellations => "nothing was cancelled by a notification",
        SentCheck::Responses => "the upstream got no response",
        SentCheck::HttpHeaders | SentCheck::HttpMirrors | SentCheck::HttpSession => {
            "the upstream was not reached over Streamable HTTP"
        }
        SentCheck::HttpRetry => "no stream was resumed",
        SentCheck::HttpSessionEnd => "no HTTP session was left by a program that exited by itself",
    }
}
