//! `--call`: which tools may be called, and the built-in cases that report on those calls.
//!
//! The calls are made once for each revision, by whichever case asks first.

use super::exercise;
use super::exercise::{Exercised, Plan, Topic};
use super::meter::{Budget, Caller};
use super::trip::Reply;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::case::payload;
use crate::drive::{Context, Link, Protocols, Settings};
use crate::model::catalog;
use crate::model::catalog::Catalog;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::outcome::{Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure, Request};
use indexmap::IndexMap;
use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;
use wildmatch::WildMatch;

const READ_ONLY: &str = "read-only";
const HINT: &str = "no tool may be called; allow some with --call NAME or --call read-only";

/// What the generated calls of a run found, in the order of the revisions.
#[derive(Default)]
pub(crate) struct Generated(RefCell<Vec<(Revision, Pass)>>);

#[derive(Default)]
struct Pass {
    tools: IndexMap<String, Exercised>,
    /// Why the calls ended early.
    stopped: Option<Failure>,
}

fn allows(glob: &str, tool: &Json) -> bool {
    match glob {
        READ_ONLY => {
            tool["annotations"]["readOnlyHint"].as_bool() == Some(true)
                && tool["name"].as_str().is_some()
        }
        _ => tool["name"]
            .as_str()
            .is_some_and(|name| WildMatch::new(glob).matches(name)),
    }
}

/// A call names a tool, so a name that is listed twice is allowed only if both tools are.
pub(crate) fn allowed<'a>(globs: &[String], tools: &'a [Json]) -> Vec<&'a Json> {
    let mut by_name = HashMap::new();
    for tool in tools {
        *by_name.entry(catalog::name_of(tool)).or_insert(true) &=
            globs.iter().any(|glob| allows(glob, tool));
    }
    tools
        .iter()
        .filter(|tool| by_name.remove(catalog::name_of(tool)) == Some(true))
        .collect()
}

/// What is wrong with the first `--call` that matches no tool.
pub(crate) fn unmatched(globs: &[String], catalog: &Catalog) -> Option<String> {
    let glob = globs
        .iter()
        .find(|glob| !catalog.tools.iter().any(|tool| allows(glob, tool)))?;
    let nearest = text::nearest(glob, catalog.names());
    Some(match glob.as_str() {
        _ if nearest.is_empty() => format!("--call {glob} matches no tool: the server lists none"),
        READ_ONLY => format!("--call {glob} matches no tool: none has `readOnlyHint: true`"),
        _ => format!(
            "--call {glob} matches no tool; the server lists {}",
            text::list(nearest, 5)
        ),
    })
}

impl Generated {
    /// Makes the calls on this revision, unless they have been made.
    pub async fn make(&self, link: &mut Link, settings: &Settings) {
        let revision = link.revision;
        let earlier = self
            .0
            .borrow()
            .iter()
            .map(|(done, _)| *done)
            .collect::<Vec<_>>();
        if settings.calls.is_empty() || link.server().is_none() || earlier.contains(&revision) {
            return;
        }
        let calls = share(
            settings,
            earlier.first().copied().unwrap_or(revision),
            earlier.is_empty(),
        );
        let of_tool = |(name, tool): (&String, &Exercised)| (name.clone(), tool.failing.clone());
        let failing = self
            .0
            .borrow()
            .first()
            .map(|(_, first)| first.tools.iter().map(of_tool).collect());
        let pass = call_tools(link, settings, calls, failing).await;
        self.0.borrow_mut().push((revision, pass));
    }

    pub async fn report(&self, context: &mut Context<'_>, check: GeneratedCheck) -> Outcome {
        self.make(context.link, context.settings).await;
        let topic = match check {
            GeneratedCheck::GeneratedCallsAccepted => Topic::Callable,
            GeneratedCheck::PayloadEscaping => Topic::Escaping,
            GeneratedCheck::PayloadCharacters => Topic::Characters,
            GeneratedCheck::PayloadUnchanged => Topic::Unchanged,
            GeneratedCheck::PayloadAccepted => Topic::Accepted,
            GeneratedCheck::PayloadSurvived => Topic::Survived,
            GeneratedCheck::ForbiddenArguments => Topic::Forbidden,
        };
        self.outcome(context.link.revision, topic)
    }

    fn outcome(&self, revision: Revision, topic: Topic) -> Outcome {
        let passes = self.0.borrow();
        let (Some((_, first)), Some((_, pass))) = (
            passes.first(),
            passes.iter().find(|(done, _)| *done == revision),
        ) else {
            return Skip::because(SkipCause::NoCalls, HINT).into();
        };
        // The short pass on an older revision meets a known fault with another payload. It is one fault.
        let as_first_seen = |found: &Finding| {
            let alike = || {
                first.findings(topic).filter(|known| {
                    (&known.location.tool, &known.kind) == (&found.location.tool, &found.kind)
                })
            };
            alike()
                .find(|known| known.message == found.message)
                .or_else(|| alike().next())
                .unwrap_or(found)
                .clone()
        };
        let is_first = std::ptr::eq(first, pass);
        let mut findings: Vec<Finding> = pass
            .findings(topic)
            .map(|found| {
                if is_first {
                    found.clone()
                } else {
                    as_first_seen(found)
                }
            })
            .collect();
        findings.extend(
            pass.stopped
                .as_ref()
                .map(|failure| failure.as_consequence().finding()),
        );
        let any = |judged: fn(&Exercised) -> bool, otherwise: &str| {
            (!pass.tools.values().any(judged)).then(|| Skip::new(otherwise))
        };
        let skipped = match topic {
            Topic::Callable | Topic::Survived => any(|_| true, "no allowed tool is listed"),
            Topic::Forbidden => any(
                |tool| tool.tried_forbidden,
                "the schemas of the allowed tools forbid no arguments",
            ),
            _ => any(|tool| tool.echoed, "no allowed tool gave a value back"),
        };
        Outcome { findings, skipped }
    }
}

impl Pass {
    fn findings(&self, topic: Topic) -> impl Iterator<Item = &Finding> {
        self.tools
            .values()
            .flat_map(|tool| &tool.findings)
            .filter(move |(of, _)| *of == topic)
            .map(|(_, finding)| finding)
    }
}

/// A tool's calls on one revision. The budget holds for the whole run: each older revision gets a
/// small share, and the first gets the rest.
fn share(settings: &Settings, first: Revision, is_first: bool) -> usize {
    let older = match &settings.protocols {
        Protocols::Newest => usize::from(first.is_modern()),
        Protocols::All => Revision::ALL.iter().filter(|other| **other < first).count(),
        Protocols::Exactly(wanted) => wanted.len().saturating_sub(1),
    };
    let each = settings.max_calls / if older > 2 { 20 } else { 10 };
    if is_first {
        settings.max_calls - older * each
    } else {
        each
    }
}

/// `failing` holds, by tool, the payloads that failed on the first revision. A short pass sends those first.
async fn call_tools(
    link: &mut Link,
    settings: &Settings,
    calls: usize,
    failing: Option<HashMap<String, Vec<String>>>,
) -> Pass {
    let cannot = |error: crate::base::error::Error| Failure::new(Cause::NotSent, error.to_string());
    let (listing, mut payloads) = match (link.listing().await, payload::all().map_err(cannot)) {
        (Ok(listing), Ok(payloads)) => (listing, payloads),
        (Err(failure), _) | (_, Err(failure)) => {
            return Pass {
                tools: IndexMap::new(),
                stopped: Some(failure),
            };
        }
    };
    let budget = Budget {
        calls,
        time: settings.timeout * 2,
    };
    let revision = link.revision;
    let mut caller = Live {
        link,
        timeout: settings.timeout,
        stopped: None,
        was_ignored: false,
    };
    let mut tools = IndexMap::new();
    for tool in allowed(&settings.calls, listing.tools())
        .into_iter()
        .filter(|_| calls > 0)
    {
        let name = catalog::name_of(tool);
        settings.progress.show(|| format!("calling {name}"));
        let mut ordered = payloads.clone();
        if let Some(failed) = failing.as_ref().and_then(|failing| failing.get(name)) {
            ordered.sort_by_key(|payload| !failed.contains(&payload.name));
        }
        let plan = Plan {
            payloads: &ordered,
            seed: settings.seed,
            revision,
            budget,
            thorough: failing.is_none(),
        };
        tools.insert(
            name.to_owned(),
            exercise::exercise(&mut caller, tool, &plan).await,
        );
        // One JSON reader serves all tools, and each silence costs a wait and a restart.
        if caller.was_ignored {
            payloads.retain(|payload| payload.set != Some("surrogates"));
        }
    }
    Pass {
        tools,
        stopped: caller.stopped,
    }
}

struct Live<'a> {
    link: &'a mut Link,
    timeout: Duration,
    stopped: Option<Failure>,
    /// A value that JSON does not promise to carry got no answer.
    was_ignored: bool,
}

impl Caller for Live<'_> {
    async fn call(
        &mut self,
        tool: &str,
        arguments: Json,
        escaped: bool,
        patience: Option<Duration>,
    ) -> Reply {
        let timeout = patience.map(|patience| patience.min(self.timeout));
        match self
            .link
            .request(Request {
                timeout,
                ascii: escaped,
                ..Request::call(tool, arguments)
            })
            .await
        {
            Ok(reply) => reply.success().map_or_else(
                || Reply::Refused(reply.describe()),
                |result| Reply::Result(result.clone()),
            ),
            Err(failure) => {
                let reply = Reply::of_failure(&failure, self.link.is_open());
                self.was_ignored |= patience.is_some() && failure.cause == Cause::Timeout;
                if matches!(reply, Reply::Stopped) {
                    self.stopped.get_or_insert(failure);
                }
                reply
            }
        }
    }
}
