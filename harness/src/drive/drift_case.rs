//! Running a `drift` body: a comparison, or a client that holds an old tool list.

use super::Context;
use crate::base::json::Json;
use crate::base::text;
use crate::case::{CachingClient, Drift};
use crate::judge::drift;
use crate::judge::drift::{Diff, Side, Verdict};
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::outcome::Outcome;
use crate::talk::session::{Cause, Failure, Request};
use std::collections::HashSet;
use wildmatch::WildMatch;

/// What a caching client does, and why.
struct Decision {
    name: &'static str,
    reason: String,
}

impl Context<'_> {
    pub(super) async fn drift(&mut self, body: &Drift) -> Result<Outcome, Failure> {
        let judged = match (&body.client, &body.after) {
            (Some(client), _) => self.caching_client(&body.before.tools, client).await?,
            (None, Some(after)) => self.compare(body, &after.tools),
            (None, None) => {
                let live = self
                    .link
                    .listing()
                    .await
                    .map_err(|failure| failure.as_consequence())?;
                self.compare(body, live.tools())
            }
        };
        Ok(judged
            .unwrap_or_else(|problem| vec![Finding::unjudged(problem)])
            .into())
    }

    fn compare(&self, body: &Drift, after: &[Json]) -> Result<Vec<Finding>, String> {
        let diff = match &body.tool {
            None => drift::compare(&body.before.tools, after),
            Some(glob) => compare_matching(
                &self.variables.expand_text(glob)?,
                &body.before.tools,
                after,
            )?,
        };
        let verdict = diff.verdict();
        Ok(match body.expect {
            None => diff.findings(Verdict::Undecided),
            Some(expected) if expected == verdict.as_str() => Vec::new(),
            Some(expected) => {
                let message = format!(
                    "the verdict should be {expected}, but is {}",
                    verdict.as_str()
                );
                let mismatch = Finding {
                    severity: if verdict == Verdict::Undecided {
                        Severity::Unjudged
                    } else {
                        Severity::Error
                    },
                    ..Finding::error(message).kind("unexpected-verdict")
                };
                std::iter::once(mismatch)
                    .chain(diff.findings(verdict))
                    .collect()
            }
        })
    }

    /// The inner error is a fault of the case.
    async fn caching_client(
        &mut self,
        cached: &[Json],
        client: &CachingClient,
    ) -> Result<Result<Vec<Finding>, String>, Failure> {
        let (tool, arguments, retry) = match self.expand_client(cached, client) {
            Ok(expanded) => expanded,
            Err(problem) => return Ok(Err(problem)),
        };
        let name = crate::model::catalog::name_of(&tool);
        let decision = match client.refresh {
            true => self.decide(&tool).await?,
            false => Decision {
                name: "proceed",
                reason: "it does not refresh its list".to_owned(),
            },
        };
        let failed =
            |kind, message: String| Ok(Ok(vec![Finding::error(message).tool(name).kind(kind)]));
        let Decision {
            name: decided,
            reason,
        } = decision;
        if let Some(expected) = client.decision.filter(|expected| *expected != decided) {
            return failed(
                "unexpected-decision",
                format!(
                    "the client should decide `{expected}` for {name}, but decides `{decided}`, since {reason}"
                ),
            );
        }
        let Some(arguments) = (if decided == "retry" {
            retry
        } else {
            Some(arguments)
        }) else {
            let message = format!(
                "no call to {name} was sent: the client decides `retry`, since {reason}, and the case gives no `retry` arguments"
            );
            return if client.succeeds.is_some() {
                failed("unexpected-result", message)
            } else {
                Ok(Ok(Vec::new()))
            };
        };
        let reply = self
            .link
            .request(Request::call(name, arguments.clone()))
            .await?;
        match client
            .succeeds
            .filter(|succeeds| *succeeds != reply.success().is_some())
        {
            None => Ok(Ok(Vec::new())),
            Some(succeeds) => {
                let (wanted, sent) = (
                    if succeeds { "succeed" } else { "fail" },
                    text::brief(&arguments),
                );
                failed(
                    "unexpected-result",
                    format!(
                        "after deciding `{decided}`, the call to {name} with {sent} should {wanted}, but got {}",
                        reply.describe()
                    ),
                )
            }
        }
    }

    /// The cached tool, the arguments, and those of the retry.
    fn expand_client(
        &self,
        cached: &[Json],
        client: &CachingClient,
    ) -> Result<(Json, Json, Option<Json>), String> {
        let name = self.variables.expand_text(&client.call)?;
        let tool = cached
            .iter()
            .find(|tool| tool["name"].as_str() == Some(&name));
        let unknown = || {
            format!(
                "`before` lacks the tool to call: {}",
                text::unknown(
                    "tool",
                    &name,
                    cached.iter().map(crate::model::catalog::name_of)
                )
            )
        };
        let retry = client
            .retry
            .as_ref()
            .map(|retry| self.variables.expand(retry))
            .transpose()?;
        Ok((
            tool.ok_or_else(unknown)?.clone(),
            self.variables.expand(&client.arguments)?,
            retry,
        ))
    }

    async fn decide(&mut self, cached: &Json) -> Result<Decision, Failure> {
        let decision = |name, reason: String| Ok(Decision { name, reason });
        let live = match self.link.session().await?.list_tools().await {
            Ok(live) => live,
            Err(failure) if failure.cause == Cause::Interrupted => return Err(failure),
            Err(failure) => return decision("fallback", failure.message),
        };
        let namesakes: Vec<Json> = live
            .tools()
            .iter()
            .filter(|tool| tool["name"] == cached["name"])
            .cloned()
            .collect();
        if namesakes.is_empty() {
            return decision("fallback", "the live list lacks the tool".to_owned());
        }
        let diff = drift::compare(std::slice::from_ref(cached), &namesakes);
        let mut changes = diff.tools.iter().flat_map(|tool| &tool.changes);
        match changes
            .find(|change| change.side != Side::Output && change.verdict >= Verdict::Undecided)
        {
            Some(change) => decision("retry", change.message.clone()),
            None => decision(
                "proceed",
                "no change to the input breaks an old call".to_owned(),
            ),
        }
    }
}

fn compare_matching(glob: &str, before: &[Json], after: &[Json]) -> Result<Diff, String> {
    let (matcher, name) = (WildMatch::new(glob), crate::model::catalog::name_of);
    let known: HashSet<&str> = before.iter().map(name).collect();
    let old: Vec<Json> = before
        .iter()
        .filter(|tool| matcher.matches(name(tool)))
        .cloned()
        .collect();
    // A new tool of any name could be a matching one that was renamed.
    let new: Vec<Json> = after
        .iter()
        .filter(|tool| matcher.matches(name(tool)) || !known.contains(name(tool)))
        .cloned()
        .collect();
    let mut diff = drift::compare(&old, &new);
    diff.tools.retain(|tool| matcher.matches(&tool.tool));
    match diff.tools.is_empty() {
        true => Err(format!(
            "`tool` matches nothing in either list: {}",
            text::unknown("tool", glob, before.iter().map(name))
        )),
        false => Ok(diff),
    }
}
