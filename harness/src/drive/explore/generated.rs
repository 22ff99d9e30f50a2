//! The calls of `--call` across a run, and the outcomes of the built-in cases that report on them.
//!
//! The calls are made once for each revision, by whichever case asks first. The first revision
//! gets a full pass. Each later one, which is older, gets a short pass that starts with the
//! payloads that failed.

use super::dead_revision::{self, RevisionReplayer};
use super::exercised::Exercised;
use super::explorer::Explorer;
use super::focus::Focus;
use super::meter::Budget;
use super::phases::{Phases, Thoroughness};
use super::revision_pass::RevisionPass;
use super::setup::Limits;
use super::shortfalls;
use super::world::sequence::Sequence;
use crate::case::Case;
use crate::case::check::GeneratedCheck;
use crate::case::payload::{self, Payload};
use crate::drive::{Context, Link, Protocols, Settings};
use crate::judge::roundtrip::marker::Markers;
use crate::model::catalog;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure};
use indexmap::IndexMap;
use std::cell::RefCell;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What the summary names as not tested after a short pass.
pub(crate) const FEW_CALLS: &str =
    "most generated calls on an older revision; --protocol gives it all of them";

const HINT: &str = "no tool may be called; allow some with --call NAME or --call read-only";
/// A tool's answers may take this many timeouts in all, on each revision.
const TIMEOUTS_FOR_A_TOOL: u32 = 2;
/// A short pass gets a tenth of a tool's calls, or a twentieth if there are more than a few.
const SHORT_PASS_DIVISOR: usize = 10;
const FEW_SHORT_PASSES: usize = 2;
const DEFAULT_CALLS: usize = 100;
/// Unless the user set a number, a tool may be called this many times as often in all, to make,
/// read and remove things for the tests of others.
const SUPPORT_FACTOR: usize = 20;

/// What the generated calls of a run found.
#[derive(Default)]
pub(crate) struct Generated {
    focus: Focus,
    /// In the order in which they were made.
    passes: RefCell<Vec<Rc<RevisionPass>>>,
    /// By tool, the calls that the passes have left of `--max-calls`.
    spare_calls: RefCell<HashMap<String, usize>>,
    /// Of `--call-time`.
    time_spent: Cell<Duration>,
    /// Revisions may share a store, so their markers must differ.
    markers: OnceCell<Markers>,
}

struct PassPlan {
    thoroughness: Thoroughness,
    /// For each tool.
    calls: usize,
    time: Duration,
    /// By tool, the names of the payloads to send first.
    failing: HashMap<String, Vec<String>>,
}

impl Generated {
    pub fn for_cases<'a>(cases: impl Iterator<Item = &'a Case>) -> Self {
        Self {
            focus: Focus::of(cases),
            ..Self::default()
        }
    }

    /// Makes the calls on this revision, unless they have been made.
    pub async fn make(&self, link: &mut Link, settings: &Settings) {
        let revision = link.revision;
        if settings.calls.is_empty() || link.server().is_none() || self.has_pass(revision) {
            return;
        }
        let plan = self.plan(settings, revision);
        let started = Instant::now();
        let markers = self
            .markers
            .get_or_init(|| Markers::new(settings.seed))
            .clone();
        let pass = match call_tools(link, settings, &plan, &self.focus, markers).await {
            Ok(pass) => pass,
            Err(failure) => RevisionPass {
                revision,
                tools: IndexMap::new(),
                thoroughness: plan.thoroughness,
                shortfalls: Vec::new(),
                left_behind: Vec::new(),
                stopped: Some(failure),
            },
        };
        self.time_spent.update(|spent| spent + started.elapsed());
        let mut spare_calls = self.spare_calls.borrow_mut();
        for (name, tool) in &pass.tools {
            *spare_calls.entry(name.clone()).or_default() +=
                plan.calls.saturating_sub(if settings.max_calls.is_some() {
                    tool.meter.calls
                } else {
                    tool.meter.tests
                });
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

    /// What the run made on the server and could not remove.
    pub fn left_behind(&self) -> Vec<String> {
        let passes = self.passes.borrow();
        passes
            .iter()
            .flat_map(|pass| pass.left_behind.clone())
            .collect()
    }

    /// By tool, the calls that led to its first success.
    pub fn sequences(&self) -> IndexMap<String, Vec<String>> {
        let mut sequences = IndexMap::new();
        for pass in self.passes.borrow().iter() {
            for (name, tool) in pass.tools.iter().filter(|(_, tool)| tool.is_tool) {
                if let Some(step) = &tool.first_success {
                    let sequence = sequences.entry(name.clone());
                    sequence.or_insert_with(|| Sequence::of([step]).lines());
                }
            }
        }
        sequences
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
                time: settings.call_time.saturating_sub(self.time_spent.get()),
                failing: first.failing(),
            };
        }
        let short_passes = short_pass_count(settings, revision);
        PassPlan {
            thoroughness: Thoroughness::Full,
            calls: max_calls(settings) - short_passes * short_pass_calls(settings, short_passes),
            time: settings
                .call_time
                .mul_f64(if short_passes > 0 { 0.9 } else { 1.0 }),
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
        if check == GeneratedCheck::GeneratedCallsAccepted {
            findings.extend(pass.shortfalls.iter().cloned());
        }
        if let Some(failure) = &pass.stopped {
            findings.push(failure.as_consequence().finding());
        }
        Outcome::judged_or(findings, pass.evidence_for(check), || pass.skip(check))
    }
}

fn max_calls(settings: &Settings) -> usize {
    settings.max_calls.unwrap_or(DEFAULT_CALLS)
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
    let calls = max_calls(settings) / SHORT_PASS_DIVISOR;
    if short_passes > FEW_SHORT_PASSES {
        calls / 2
    } else {
        calls
    }
}

/// `Err` means that no tool could be called.
async fn call_tools(
    link: &mut Link,
    settings: &Settings,
    plan: &PassPlan,
    focus: &Focus,
    markers: Markers,
) -> Result<RevisionPass, Failure> {
    let payloads: Vec<Payload> =
        payload::all().map_err(|error| Failure::new(Cause::NotSent, error.to_string()))?;
    let is_strict = settings.max_calls.is_some();
    let limits = Limits {
        budget: Budget {
            tests: plan.calls,
            calls: if is_strict {
                plan.calls
            } else {
                plan.calls * SUPPORT_FACTOR
            },
            is_strict,
            time: settings.timeout * TIMEOUTS_FOR_A_TOOL,
        },
        deadline: Instant::now() + plan.time,
        focus: focus.clone(),
    };
    let revision = link.revision;
    let phases = Phases {
        payloads: &payloads,
        thoroughness: plan.thoroughness,
        failing: &plan.failing,
    };
    let explorer =
        Box::pin(phases.run(Explorer::new(link, settings, &limits, markers).await?)).await;
    let has_task_only_tool = explorer.operations.iter().any(|operation| {
        let is_accepted = |tool: &Exercised| tool.acceptance.is_accepted;
        catalog::runs_only_as_task(&operation.definition.listed)
            && !explorer
                .tools
                .get(operation.name())
                .is_some_and(is_accepted)
    });
    if has_task_only_tool {
        let form = "the tools that run only as a task, since no generated call asks for one";
        settings.samples.note_unproven(form);
    }
    if plan.thoroughness == Thoroughness::Short {
        settings.samples.note_unproven(FEW_CALLS);
    }
    let mut tools = explorer.tools.values();
    if plan.thoroughness == Thoroughness::Full && tools.any(|tool| tool.has_unsent_forbidden_calls)
    {
        let form = if is_strict {
            "some calls that a tool's schema forbids, for which --max-calls left no room"
        } else {
            "some calls that a tool's schema forbids, before which the generated calls ended"
        };
        settings.samples.note_unproven(form);
    }
    Ok(RevisionPass {
        revision,
        thoroughness: plan.thoroughness,
        shortfalls: shortfalls::findings(&explorer.tools, plan.thoroughness),
        left_behind: explorer.left_behind(),
        tools: explorer.tools,
        stopped: explorer.stopped.or(explorer.turned_away),
    })
}
