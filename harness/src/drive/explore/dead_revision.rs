//! Finding a revision on which every call is refused, while the same calls work on another.
//!
//! The passes alone cannot show that. A tool that says "exists already" works only on the revision
//! that came first, and a short pass may lack the one call that a tool accepts. So a call is
//! replayed: on the suspect revision, on the working one, and on the suspect again, each on a new
//! connection. Only "refused, accepted, refused" leaves the revision as the cause.

use super::revision_pass::RevisionPass;
use crate::base::json::Json;
use crate::base::text;
use crate::drive::Link;
use crate::drive::roundtrip::channel;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::{disguise, wording};
use crate::model::catalog;
use crate::model::error_codes::MISSING_CAPABILITY;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip};
use crate::model::revision::Revision;
use crate::talk::session::{Reply, Request};
use std::collections::HashMap;
use std::rc::Rc;

const CALLS_IN_A_REPLAY: usize = 3;
/// Each costs three connections.
const MOST_REPLAYS: usize = 6;

/// A revision that accepted no call, and one that did.
#[derive(Clone, Copy)]
struct RevisionPair<'a> {
    suspect: &'a RevisionPass,
    working: &'a RevisionPass,
}

struct ReplayedCall<'a> {
    tool: &'a str,
    arguments: &'a Json,
}

enum ReplayAnswer {
    Accepted,
    /// In the server's words.
    Refused(String),
    /// It says nothing about the revision.
    Unclear,
}

pub(super) struct RevisionReplayer<'a> {
    pub link: &'a mut Link,
    /// By tool. Replays keep within `--max-calls` too.
    pub spare_calls: HashMap<String, usize>,
}

/// Holds the last of the passes against the earlier ones.
pub(super) async fn judge(
    passes: &[Rc<RevisionPass>],
    replayer: &mut RevisionReplayer<'_>,
) -> Outcome {
    let [earlier @ .., latest] = passes else {
        return Outcome::skip("no call was made");
    };
    let Some(working) = passes.iter().find(|pass| pass.works()) else {
        return Outcome::skip("no generated call was accepted");
    };
    let suspects = if working.revision == latest.revision {
        earlier
    } else if latest.works() {
        return Outcome::passed(1, "accepted call");
    } else {
        std::slice::from_ref(latest)
    };
    let mut findings = Vec::new();
    for suspect in suspects {
        findings.extend(replayer.confirm(RevisionPair { suspect, working }).await);
    }
    Outcome::judged_or(findings, 0, || {
        Skip::new("calls were accepted on only one revision")
    })
}

impl<'a> RevisionPair<'a> {
    /// For each tool, a call that has worked, and one that has not yet had its effect.
    fn calls(self) -> Vec<ReplayedCall<'a>> {
        let mut calls = Vec::new();
        for (tool, on_working) in &self.working.tools {
            if let Some(accepted) = &on_working.acceptance.portable_accepted
                && let Some(on_suspect) = self.suspect.tools.get(tool)
                && !on_suspect.acceptance.is_accepted
                && let Some(refused) = &on_suspect.acceptance.portable_refused
            {
                calls.push(ReplayedCall {
                    tool,
                    arguments: accepted,
                });
                if refused != accepted {
                    calls.push(ReplayedCall {
                        tool,
                        arguments: refused,
                    });
                }
            }
        }
        calls
    }

    fn finding(self, call: &ReplayedCall<'_>, words: &str) -> Finding {
        let suspect = self.suspect.revision;
        let working = self.working.revision;
        let tool = call.tool;
        let message = format!(
            "every call is refused on {suspect}, even one of {tool} that works on {working}"
        );
        let mut finding = Finding::error(message)
            .kind("dead-revision")
            .detail("sent", text::brief(call.arguments))
            .detail("answer", wording::answer(words));
        finding.impact.protocols = vec![suspect.max(working), suspect.min(working)];
        finding
    }
}

impl RevisionReplayer<'_> {
    async fn confirm(&mut self, pair: RevisionPair<'_>) -> Option<Finding> {
        let suspect = pair.suspect.revision;
        for call in pair.calls().iter().take(MOST_REPLAYS) {
            if !self.can_afford(call.tool) {
                continue;
            }
            match self.send(suspect, call).await {
                ReplayAnswer::Accepted => return None,
                ReplayAnswer::Unclear => continue,
                ReplayAnswer::Refused(_) => {}
            }
            if let ReplayAnswer::Accepted = self.send(pair.working.revision, call).await
                && let ReplayAnswer::Refused(words) = self.send(suspect, call).await
            {
                return Some(pair.finding(call, &words));
            }
        }
        None
    }

    fn can_afford(&self, tool: &str) -> bool {
        let spare = self.spare_calls.get(tool);
        spare.is_some_and(|spare| *spare >= CALLS_IN_A_REPLAY)
    }

    async fn send(&mut self, revision: Revision, call: &ReplayedCall<'_>) -> ReplayAnswer {
        if let Some(spare) = self.spare_calls.get_mut(call.tool) {
            *spare = spare.saturating_sub(1);
        }
        // A server that locks its files cannot run twice at once.
        self.link.close().await;
        let mut link = self.link.another();
        link.revision = revision;
        link.first_listing = None;
        let answer = answer_to(call, &mut link).await;
        link.close().await;
        self.link.unclaimed.append(&mut link.unclaimed);
        answer
    }
}

async fn answer_to(call: &ReplayedCall<'_>, link: &mut Link) -> ReplayAnswer {
    let Ok(listing) = link.listing().await else {
        return ReplayAnswer::Unclear;
    };
    // A tool that runs only as a task rightly refuses a plain call.
    let takes_plain_calls = listing
        .find(call.tool)
        .is_some_and(|tool| !catalog::runs_only_as_task(tool));
    if !takes_plain_calls {
        return ReplayAnswer::Unclear;
    }
    let request = Request::call(call.tool, call.arguments.clone());
    match link.request(request).await {
        Ok(reply) => read(&reply, call.arguments),
        Err(failure) => match channel::reply_of_failure(&failure, link) {
            TripReply::Refused(words) => ReplayAnswer::Refused(words),
            TripReply::Lost(Diagnosis::Dropped, loss) => ReplayAnswer::Refused(loss.words),
            _ => ReplayAnswer::Unclear,
        },
    }
}

/// Each era has its own way to ask the client for input, so a tool that asks shows nothing.
fn read(reply: &Reply, arguments: &Json) -> ReplayAnswer {
    if reply.code() == Some(MISSING_CAPABILITY) || !reply.asked.is_empty() {
        return ReplayAnswer::Unclear;
    }
    let Some(result) = reply.success() else {
        return ReplayAnswer::Refused(reply.describe());
    };
    if result["resultType"]
        .as_str()
        .is_some_and(|kind| kind != "complete")
    {
        return ReplayAnswer::Unclear;
    }
    match disguise::refusal_of(arguments, result) {
        Some(words) => ReplayAnswer::Refused(words),
        None => ReplayAnswer::Accepted,
    }
}
