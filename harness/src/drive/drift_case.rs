//! Running a `drift` body: a comparison, or a client that holds an old tool list.

use super::Context;
use crate::base::json::Json;
use crate::base::secrets;
use crate::base::text;
use crate::case::{CachingClient, Decision, Drift, ExpectedVerdict};
use crate::judge::drift::{self, Diff, Side, Verdict};
use crate::model::catalog::name_of;
use crate::model::finding::{Finding, Severity};
use crate::model::outcome::Outcome;
use crate::talk::session::{Failure, Request};
use std::collections::HashSet;
use wildmatch::WildMatch;

/// What a caching client does, and why.
struct Decided {
    decision: Decision,
    /// Follows the word "since".
    reason: String,
}

impl Decided {
    fn new(decision: Decision, reason: impl Into<String>) -> Self {
        Self {
            decision,
            reason: reason.into(),
        }
    }
}

/// The call that a caching client means to make, with its variables filled in.
struct CachedCall<'a> {
    /// As the old list has it.
    tool: &'a Json,
    arguments: Json,
    retry: Option<Json>,
}

impl Context<'_> {
    pub(super) async fn drift(&mut self, body: &Drift) -> Result<Outcome, Failure> {
        let before = &body.before.tools;
        if let Some(client) = &body.client {
            let findings = self.caching_client(before, client).await?;
            return Ok(Outcome::judged(findings, before.len(), "cached tool"));
        }
        let live;
        let after = match &body.after {
            Some(after) => &after.tools,
            None => {
                let listing = self.link.needed_listing().await;
                live = as_in_a_snapshot(listing?.tools());
                &live
            }
        };
        let findings = self.compare(body, after);
        Ok(Outcome::judged(
            findings,
            before.len() + after.len(),
            "tool",
        ))
    }

    fn compare(&self, body: &Drift, after: &[Json]) -> Vec<Finding> {
        let diff = match self.diff_of(body, after) {
            Ok(diff) => diff,
            Err(problem) => return vec![Finding::unjudged(problem)],
        };
        match body.expect {
            Some(expected) => check_verdict(&diff, verdict_of(expected)),
            None => diff.findings(Verdict::Undecided),
        }
    }

    /// The error is a fault of the case.
    fn diff_of(&self, body: &Drift, after: &[Json]) -> Result<Diff, String> {
        let hidden;
        let mut before = &body.before.tools;
        if body.after.is_none() {
            hidden = as_in_a_snapshot(before);
            before = &hidden;
        }
        match &body.tool {
            Some(glob) => compare_matching(&self.variables.expand_text(glob)?, before, after),
            None => Ok(drift::compare(before, after)),
        }
    }

    async fn caching_client(
        &mut self,
        cached: &[Json],
        client: &CachingClient,
    ) -> Result<Vec<Finding>, Failure> {
        let call = match self.cached_call(cached, client) {
            Ok(call) => call,
            Err(problem) => return Ok(vec![Finding::unjudged(problem)]),
        };
        let decided = if client.refresh {
            self.decide(call.tool).await?
        } else {
            Decided::new(Decision::Proceed, "it does not refresh its list")
        };
        let name = name_of(call.tool);
        if let Some(expected) = client.decision
            && expected != decided.decision
        {
            let Decided { decision, reason } = decided;
            let message = format!(
                "the client should decide `{expected}` for {name}, \
                 but decides `{decision}`, since {reason}"
            );
            let finding = Finding::error(message).kind("unexpected-decision");
            return Ok(vec![finding.tool(name)]);
        }
        let Some(message) = self.send_call(call, decided, client).await? else {
            return Ok(Vec::new());
        };
        let finding = Finding::error(message).kind("unexpected-result");
        Ok(vec![finding.tool(name)])
    }

    /// Sends what the client decided on. Says what is wrong, if the case expects another result.
    async fn send_call(
        &mut self,
        call: CachedCall<'_>,
        Decided { decision, reason }: Decided,
        client: &CachingClient,
    ) -> Result<Option<String>, Failure> {
        let name = name_of(call.tool);
        let arguments = match (decision, call.retry) {
            (Decision::Proceed | Decision::Fallback, _) => call.arguments,
            (Decision::Retry, Some(retry)) => retry,
            (Decision::Retry, None) if client.succeeds.is_none() => return Ok(None),
            (Decision::Retry, None) => {
                return Ok(Some(format!(
                    "no call to {name} was sent: the client decides `retry`, since {reason}, \
                     and the case gives no `retry` arguments"
                )));
            }
        };
        let request = Request::call(name, arguments.clone());
        let reply = self.link.request(request).await?;
        let succeeded = reply.success().is_some();
        if client.succeeds.is_none_or(|wanted| wanted == succeeded) {
            return Ok(None);
        }
        let wanted = if succeeded { "fail" } else { "succeed" };
        let sent = text::brief(&arguments);
        let got = reply.describe();
        Ok(Some(format!(
            "after deciding `{decision}`, the call to {name} with {sent} should {wanted}, \
             but got {got}"
        )))
    }

    /// The error is a fault of the case.
    fn cached_call<'a>(
        &self,
        cached: &'a [Json],
        client: &CachingClient,
    ) -> Result<CachedCall<'a>, String> {
        let name = self.variables.expand_text(&client.call)?;
        let retry = match &client.retry {
            Some(retry) => Some(self.variables.expand(retry)?),
            None => None,
        };
        let tool = cached
            .iter()
            .find(|tool| tool["name"].as_str() == Some(&name));
        let Some(tool) = tool else {
            let problem = text::unknown("tool", &name, cached.iter().map(name_of));
            return Err(format!("`before` lacks the tool to call: {problem}"));
        };
        Ok(CachedCall {
            tool,
            arguments: self.variables.expand(&client.arguments)?,
            retry,
        })
    }

    async fn decide(&mut self, cached: &Json) -> Result<Decided, Failure> {
        match self.link.session().await?.list_tools().await {
            Ok(live) => Ok(decide_by_list(cached, live.tools())),
            // These say nothing of how the server lists its tools.
            Err(failure) if failure.cause.is_blameless() => Err(failure),
            Err(failure) => Ok(Decided::new(Decision::Fallback, &failure.message)),
        }
    }
}

/// A snapshot holds a placeholder where the server has a secret, and that is no change.
fn as_in_a_snapshot(tools: &[Json]) -> Vec<Json> {
    let mut tools = tools.to_vec();
    for tool in &mut tools {
        secrets::redact_json(tool);
    }
    tools
}

fn decide_by_list(cached: &Json, live: &[Json]) -> Decided {
    let namesakes = tools_where(live, |tool| tool["name"] == cached["name"]);
    if namesakes.is_empty() {
        return Decided::new(Decision::Fallback, "the live list lacks the tool");
    }
    let diff = drift::compare(std::slice::from_ref(cached), &namesakes);
    for change in diff.tools.iter().flat_map(|tool| &tool.changes) {
        if change.side != Side::Output && change.verdict >= Verdict::Undecided {
            return Decided::new(Decision::Retry, &change.message);
        }
    }
    Decided::new(
        Decision::Proceed,
        "no change to the input breaks an old call",
    )
}

fn verdict_of(expected: ExpectedVerdict) -> Verdict {
    match expected {
        ExpectedVerdict::Breaking => Verdict::Breaking,
        ExpectedVerdict::Undecided => Verdict::Undecided,
        ExpectedVerdict::Compatible => Verdict::Compatible,
        ExpectedVerdict::Cosmetic => Verdict::Cosmetic,
        ExpectedVerdict::Unchanged => Verdict::Unchanged,
    }
}

/// Where the verdict is another, says so, and lists the changes that led to it.
fn check_verdict(diff: &Diff, expected: Verdict) -> Vec<Finding> {
    let verdict = diff.verdict();
    if verdict == expected {
        return Vec::new();
    }
    let severity = match verdict {
        Verdict::Undecided => Severity::Unjudged,
        _ => Severity::Error,
    };
    let message = format!(
        "the verdict should be {}, but is {}",
        expected.as_str(),
        verdict.as_str()
    );
    let mut findings = vec![Finding::new(severity, message).kind("unexpected-verdict")];
    findings.extend(diff.findings(verdict));
    findings
}

fn compare_matching(glob: &str, before: &[Json], after: &[Json]) -> Result<Diff, String> {
    let matcher = WildMatch::new(glob);
    let known: HashSet<&str> = before.iter().map(name_of).collect();
    let old = tools_where(before, |tool| matcher.matches(name_of(tool)));
    // A new tool of any name could be a matching one that was renamed.
    let new = tools_where(after, |tool| {
        matcher.matches(name_of(tool)) || !known.contains(name_of(tool))
    });
    let mut diff = drift::compare(&old, &new);
    diff.tools.retain(|tool| matcher.matches(&tool.tool));
    if diff.tools.is_empty() {
        let problem = text::unknown("tool", glob, before.iter().map(name_of));
        return Err(format!("`tool` matches nothing in either list: {problem}"));
    }
    Ok(diff)
}

fn tools_where(tools: &[Json], is_wanted: impl Fn(&Json) -> bool) -> Vec<Json> {
    tools
        .iter()
        .filter(|tool| is_wanted(tool))
        .cloned()
        .collect()
}
