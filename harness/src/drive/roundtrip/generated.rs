//! The calls of `--call` across a run, and the outcomes of the built-in cases that report on them.
//!
//! The calls are made once for each revision, by whichever case asks first. The first revision
//! gets a full pass. Each later one, which is older, gets a short pass that starts with the
//! payloads that failed.

use super::allow::allowed;
use super::dead_revision::{self, RevisionReplayer};
use super::exercise::{self, ExercisePlan, Thoroughness};
use super::live::LiveCaller;
use super::meter::Budget;
use super::revision_pass::RevisionPass;
use crate::case::check::GeneratedCheck;
use crate::case::payload::{self, Payload};
use crate::drive::{Context, Link, Protocols, Settings};
use crate::model::catalog;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure};
use indexmap::IndexMap;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const HINT: &str = "no tool may be called; allow some with --call NAME or --call read-only";
/// A tool's answers may take this many timeouts in all, on each revision.
const TIMEOUTS_FOR_A_TOOL: u32 = 2;
/// A short pass gets a tenth of a tool's calls, or a twentieth if there are more than a few.
const SHORT_PASS_DIVISOR: usize = 10;
const FEW_SHORT_PASSES: usize = 2;

/// What the generated calls of a run found.
#[derive(Default)]
pub(crate) struct Generated {
    /// In the order in which they were made.
    passes: RefCell<Vec<Rc<RevisionPass>>>,
    /// By tool, the calls that the passes have left of `--max-calls`.
    spare_calls: RefCell<HashMap<String, usize>>,
}

struct PassPlan {
    thoroughness: Thoroughness,
    /// For each tool.
    calls: usize,
    /// By tool, the names of the payloads to send first.
    failing: HashMap<String, Vec<String>>,
}

impl Generated {
    /// Makes the calls on this revision, unless they have been made.
    pub async fn make(&self, link: &mut Link, settings: &Settings) {
        let revision = link.revision;
        if settings.calls.is_empty() || link.server().is_none() || self.has_pass(revision) {
            return;
        }
        let plan = self.plan(settings, revision);
        let pass = match call_tools(link, settings, &plan).await {
            Ok(pass) => pass,
            Err(failure) => RevisionPass {
                revision,
                tools: IndexMap::new(),
                stopped: Some(failure),
            },
        };
        let mut spare_calls = self.spare_calls.borrow_mut();
        for (name, tool) in &pass.tools {
            *spare_calls.entry(name.clone()).or_default() += tool.spare_calls;
        }
        self.passes.borrow_mut().push(Rc::new(pass));
    }

    pub async fn report(&self, context: &mut Context<'_>, check: GeneratedCheck) -> Outcome {
        self.make(context.link, context.settings).await;
        let revision = context.link.revision;
        if check == GeneratedCheck::CallsOnEveryRevision && self.has_pass(revision) {
            return self.compare_revisions(context.link).await;
        }
        self.outcome(revision, check)
    }

    async fn compare_revisions(&self, link: &mut Link) -> Outcome {
        let passes = self.passes.borrow().clone();
        let mut replayer = RevisionReplayer {
            link,
            spare_calls: self.spare_calls.take(),
        };
        let outcome = dead_revision::judge(&passes, &mut replayer).await;
        self.spare_calls.replace(replayer.spare_calls);
        outcome
    }

    fn has_pass(&self, revision: Revision) -> bool {
        let passes = self.passes.borrow();
        passes.iter().any(|pass| pass.revision == revision)
    }

    /// `--max-calls` holds for the whole run, so the full pass gets what the short ones leave.
    fn plan(&self, settings: &Settings, revision: Revision) -> PassPlan {
        if let Some(first) = self.passes.borrow().first() {
            let short_passes = short_pass_count(settings, first.revision);
            return PassPlan {
                thoroughness: Thoroughness::Short,
                calls: short_pass_calls(settings, short_passes),
                failing: first.failing(),
            };
        }
        let short_passes = short_pass_count(settings, revision);
        PassPlan {
            thoroughness: Thoroughness::Full,
            calls: settings.max_calls - short_passes * short_pass_calls(settings, short_passes),
            failing: HashMap::new(),
        }
    }

    fn outcome(&self, revision: Revision, check: GeneratedCheck) -> Outcome {
        let passes = self.passes.borrow();
        let Some(pass) = passes.iter().find(|pass| pass.revision == revision) else {
            return Skip::because(SkipCause::NoCalls, HINT).into();
        };
        let mut findings = Vec::new();
        for found in pass.findings(check) {
            // A short pass may meet a known defect with another payload. It is given in the words
            // of the first pass, so that the report shows it once.
            let known = match passes.first() {
                Some(first) if first.revision != revision => first.finding_like(found, check),
                _ => None,
            };
            findings.push(known.unwrap_or(found).clone());
        }
        if let Some(failure) = &pass.stopped {
            findings.push(failure.as_consequence().finding());
        }
        Outcome::judged_or(findings, pass.evidence_for(check), || pass.skip(check))
    }
}

/// How many revisions may follow `first` in this run.
fn short_pass_count(settings: &Settings, first: Revision) -> usize {
    match &settings.protocols {
        Protocols::Newest => usize::from(first.is_modern()),
        Protocols::All => Revision::ALL.iter().filter(|other| **other < first).count(),
        Protocols::Exactly(wanted) => wanted.len().saturating_sub(1),
    }
}

/// A tool's calls in each of that many short passes.
fn short_pass_calls(settings: &Settings, short_passes: usize) -> usize {
    let calls = settings.max_calls / SHORT_PASS_DIVISOR;
    if short_passes > FEW_SHORT_PASSES {
        calls / 2
    } else {
        calls
    }
}

/// A short pass sends only the first few payloads, and those are all about backslashes.
fn bring_unicode_forward(payloads: &mut [Payload]) {
    let unicode = payloads
        .iter()
        .position(|payload| payload.set == Some("unicode"));
    if let Some(position) = unicode {
        payloads[..=position].rotate_right(1);
    }
}

/// Exercises each allowed tool. `Err` means that none could be called.
async fn call_tools(
    link: &mut Link,
    settings: &Settings,
    plan: &PassPlan,
) -> Result<RevisionPass, Failure> {
    let listing = link.listing().await?;
    let mut payloads =
        payload::all().map_err(|error| Failure::new(Cause::NotSent, error.to_string()))?;
    if plan.thoroughness == Thoroughness::Short {
        bring_unicode_forward(&mut payloads);
    }
    let revision = link.revision;
    let budget = Budget {
        calls: plan.calls,
        time: settings.timeout * TIMEOUTS_FOR_A_TOOL,
    };
    let callable = if plan.calls > 0 {
        allowed(&settings.calls, listing.tools())
    } else {
        Vec::new()
    };
    let mut caller = LiveCaller::new(link);
    let mut tools = IndexMap::new();
    for tool in callable {
        let name = catalog::name_of(tool);
        settings.progress.show(|| format!("calling {name}"));
        let mut ordered = payloads.clone();
        if let Some(failed) = plan.failing.get(name) {
            ordered.sort_by_key(|payload| !failed.contains(&payload.name));
        }
        let tool_plan = ExercisePlan {
            payloads: &ordered,
            seed: settings.seed,
            revision,
            budget,
            thoroughness: plan.thoroughness,
        };
        let found = exercise::exercise(&mut caller, tool, &tool_plan).await;
        tools.insert(name.to_owned(), found);
        // One JSON reader serves all tools, and each silence costs a wait and a restart.
        if caller.was_ignored {
            payloads.retain(|payload| payload.set != Some("surrogates"));
        }
    }
    Ok(RevisionPass {
        revision,
        tools,
        stopped: caller.stopped,
    })
}
