//! Whether a request reaches the upstream once, and as it was written.

use super::carrier::{Carrier, end_to_end};
use super::changes;
use crate::base::json::Json;
use crate::model::error_codes::INTERNAL_ERROR;
use crate::model::finding::{Finding, Level};
use crate::talk::served::ServedRequest;

impl Carrier<'_> {
    /// `arrived` has the requests with its method that the upstream got meanwhile.
    pub fn request(
        &self,
        method: &str,
        params: &Json,
        arrived: &[ServedRequest<'_>],
    ) -> Vec<Finding> {
        let Some(first) = arrived.first() else {
            let problem = "the request never reached the upstream";
            return vec![self.finding(Level::Error, "not-forwarded", problem)];
        };
        let mut findings = Vec::new();
        if method == "tools/call" {
            findings.extend(self.repetition(arrived));
        }
        let sent = comparable(params);
        let received = comparable(&first.request["params"]);
        for change in changes::between(&sent, &received) {
            let level = match (change.sent, change.received) {
                (None, _) if !change.is_in("/arguments") => continue,
                (_, None) if change.is_in("/_meta") => Level::Warning,
                _ => Level::Error,
            };
            findings.push(self.describe(&change, "the request", level));
        }
        findings
    }

    fn repetition(&self, calls: &[ServedRequest<'_>]) -> Option<Finding> {
        let (_, earlier) = calls.split_last()?;
        if calls.iter().filter(|one| was_carried_out(one)).count() > 1 {
            let problem = "the call reached the upstream more than once";
            Some(self.finding(Level::Error, "sent-twice", problem))
        } else if earlier.iter().any(may_have_run) {
            let problem = "the call is sent again after an internal error, so it may run twice";
            Some(self.finding(Level::Warning, "sent-again", problem))
        } else {
            None
        }
    }
}

fn may_have_run(served: &ServedRequest<'_>) -> bool {
    let code = served
        .reply
        .and_then(|reply| reply["error"]["code"].as_i64());
    code == Some(INTERNAL_ERROR)
}

/// A request that was refused, or that needed more input, may be sent again.
fn was_carried_out(served: &ServedRequest<'_>) -> bool {
    let Some(reply) = served.reply else {
        return true;
    };
    let result = reply.get("result");
    result.is_some_and(|result| result["resultType"].as_str() != Some("input_required"))
}

/// Arguments that are empty may be left out.
fn comparable(params: &Json) -> Json {
    let mut kept = end_to_end(params);
    if kept["arguments"].is_null() {
        kept.set("arguments", Json::object());
    }
    kept
}
