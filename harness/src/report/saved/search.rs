//! Finding a short file that fails as the run did.
//!
//! The case is replayed with ever more before it: nothing, the last call, the last few, all that
//! are known, and then whole cases. The first form that fails in the same way is shortened, by
//! dropping what a replay shows is not needed. A case's `premises` are never dropped.

use super::content::{Preparation, SavedContent, set_ids};
use super::failure::{SavedFailure, WrittenCase};
use super::found::{Caveat, Found, Unconfirmed, doubt_after};
use super::likeness::{self, Likeness};
use super::premises::{self, Premises, Writes};
use super::replay::{self, Replayer};
use super::suspects::{self, Suspects};
use crate::base::error::Result;
use crate::base::json::Json;
use crate::case::Body;
use crate::case::recorded::{Known, Recording};
use crate::drive::{explore, unique_values_in};
use crate::model::exchange::{Answer, Exchange};
use crate::model::results::Report;
use crate::run::Plan;
use crate::schema::generate;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Instant;

/// How many of the latest calls are tried, in turn.
const CALL_COUNTS: [usize; 3] = [1, 8, usize::MAX];
const MOST_REPLAYS_TO_SHORTEN: usize = 16;
const MOST_CLEANUP_STEPS: usize = 10;

/// What runs before the case, as positions among the recorded calls or the other cases.
#[derive(Clone, PartialEq, Eq)]
enum LeadIn {
    Calls(Vec<usize>),
    Cases(Vec<usize>),
}

impl LeadIn {
    const ALONE: Self = Self::Calls(Vec::new());

    fn parts(&self) -> &[usize] {
        let (Self::Calls(parts) | Self::Cases(parts)) = self;
        parts
    }

    fn without(&self, dropped: &[usize]) -> Self {
        let mut form = self.clone();
        let (Self::Calls(parts) | Self::Cases(parts)) = &mut form;
        parts.retain(|part| !dropped.contains(part));
        form
    }
}

pub(super) struct ReproductionSearch<'a> {
    failure: &'a SavedFailure<'a>,
    report: &'a Report,
    /// The calls that led to the fault, and then the clean-up that followed.
    recording: Recording,
    calls: usize,
    cleanup: usize,
    other_cases: Suspects<'a>,
}

impl<'a> ReproductionSearch<'a> {
    pub fn new(
        failure: &'a SavedFailure<'a>,
        plan: &'a Plan,
        report: &'a Report,
        known: &Known,
    ) -> Self {
        let calls = failure.lead_up.map_or(&[][..], |lead_up| &lead_up.calls);
        let cleanup = failure.lead_up.map_or(&[][..], |lead_up| &lead_up.cleanup);
        let mut exchanges = [calls, cleanup].concat();
        if let Some(last) = exchanges[..calls.len()].last_mut() {
            excuse_forbidden(last, report);
        }
        let known = with_unique_values(known.clone(), &exchanges);
        Self {
            failure,
            report,
            recording: Recording::new(exchanges, known),
            calls: calls.len(),
            cleanup: cleanup.len(),
            other_cases: suspects::cases(failure, plan, report),
        }
    }

    /// An error means that the file could not be read back.
    pub async fn run(&self, replayer: &mut Replayer<'_>) -> Result<Found> {
        if !self.failure.case.needs_server() && self.fails_on_list(replayer).await? {
            return Ok(self.found(&LeadIn::ALONE, None, replayer));
        }
        let forms = self.forms();
        let mut best = None;
        let mut likeliest = &forms[0];
        let mut first = None;
        for form in &forms {
            let likeness = self.replay(form, replayer).await;
            first = first.or(likeness);
            if likeness >= Some(Likeness::Alike) && likeness > best {
                best = likeness;
                likeliest = form;
            }
            if matches!(likeness, None | Some(Likeness::Same)) {
                break;
            }
        }
        if let Some(likeness) = best {
            let premises = self.premises(*likeliest == LeadIn::ALONE);
            if !premises.is_empty() {
                return Ok(self.with_premises(premises, likeliest, replayer).await);
            }
            let shortest = self.shorten(likeliest.clone(), likeness, replayer).await;
            return Ok(self.with_lasting_writes(shortest, replayer).await);
        }
        if first == Some(Likeness::NeedsCalls) {
            return self.with_generated_calls(replayer).await;
        }
        self.plan(likeliest, replayer)?;
        Ok(self.found(likeliest, doubt_after(first, replayer), replayer))
    }

    /// A server that cannot be started again has kept what the run wrote, and so has one with a
    /// store of its own. So a replay there does not show that a write is needless.
    async fn with_lasting_writes(&self, shortest: LeadIn, replayer: &mut Replayer<'_>) -> Found {
        let (LeadIn::Calls(kept), Some(lead_up)) = (&shortest, self.failure.lead_up) else {
            return self.found(&shortest, None, replayer);
        };
        let Some(writes) = self.lasting_writes(&lead_up.calls, kept, replayer) else {
            return self.found(&shortest, None, replayer);
        };
        let mut calls = BTreeSet::from_iter(writes.chosen);
        calls.extend(kept);
        let fuller = LeadIn::Calls(Vec::from_iter(calls));
        let mut doubt = None;
        if fuller != shortest {
            doubt = doubt_after(self.replay(&fuller, replayer).await, replayer);
        }
        Found {
            caveat: writes.has_others.then_some(Caveat::OnUsedServer),
            ..self.found(&fuller, doubt, replayer)
        }
    }

    fn lasting_writes(
        &self,
        calls: &[Arc<Exchange>],
        kept: &[usize],
        replayer: &Replayer<'_>,
    ) -> Option<Writes> {
        let reading_tools = self.reading_tools();
        if !replayer.starts_afresh() && self.failure.reproduction().is_none() {
            return Some(premises::writes_among(calls, &reading_tools));
        }
        // Only for these is the last call the one that failed.
        if !self.failure.case.watches() && !self.failure.is_lost_call() {
            return None;
        }
        let write = premises::write_behind_read(calls, kept, &reading_tools)?;
        Some(Writes {
            chosen: vec![write, calls.len() - 1],
            has_others: false,
        })
    }

    fn reading_tools(&self) -> HashSet<&str> {
        let listing = self.report.listing.as_ref();
        explore::reading_tools(listing.map_or(&[], |listing| listing.tools()))
    }

    /// A crash is no sign of a missing write.
    fn premises(&self, fails_alone: bool) -> Vec<usize> {
        let Suspects { cases, earlier, .. } = &self.other_cases;
        let SavedFailure { file, case, .. } = *self.failure;
        if earlier.is_empty() || !matches!(case.body, Body::Steps(_)) || self.failure.is_loss() {
            return Vec::new();
        }
        let premises = Premises {
            reading_tools: &self.reading_tools(),
            failed: WrittenCase { file, case },
            fails_alone,
        };
        premises.among(&Vec::from_iter(earlier.iter().map(|&at| (at, cases[at]))))
    }

    /// `otherwise` is a form that is known to fail in the same way.
    async fn with_premises(
        &self,
        premises: Vec<usize>,
        otherwise: &LeadIn,
        replayer: &mut Replayer<'_>,
    ) -> Found {
        let mut forms = Vec::from([premises, self.other_cases.earlier.clone()].map(LeadIn::Cases));
        forms.dedup();
        for form in &forms {
            if self.replay(form, replayer).await == Some(Likeness::Same) {
                return self.found(form, None, replayer);
            }
        }
        self.found(otherwise, Some(Unconfirmed::WithoutPremises), replayer)
    }

    async fn with_generated_calls(&self, replayer: &mut Replayer<'_>) -> Result<Found> {
        let plan = self.plan(&LeadIn::ALONE, replayer)?;
        let replay = replayer.with_generated_calls(&plan).await;
        let likeness = replay.map(|replay| self.likeness(&plan, &replay));
        Ok(Found {
            caveat: Some(Caveat::NeedsCalls),
            ..self.found(&LeadIn::ALONE, doubt_after(likeness, replayer), replayer)
        })
    }

    /// The likeliest comes first. There is at least one.
    fn forms(&self) -> Vec<LeadIn> {
        let mut forms = Vec::new();
        // A case that only watches has nothing to see unless something is sent.
        let case = self.failure.case;
        let only_watches = case.watches() && case.steps().next().is_none();
        if !only_watches && !self.failure.is_late_crash() {
            forms.push(LeadIn::ALONE);
        }
        for count in CALL_COUNTS {
            let first = self.calls.saturating_sub(count);
            forms.push(LeadIn::Calls((first..self.calls).collect()));
        }
        forms.extend(self.other_cases.groups.iter().cloned().map(LeadIn::Cases));
        forms.dedup();
        forms
    }

    /// Tries to drop half of the parts at a time, then a quarter, and so on down to one.
    async fn shorten(
        &self,
        mut form: LeadIn,
        wanted: Likeness,
        replayer: &mut Replayer<'_>,
    ) -> LeadIn {
        let mut tried = vec![self.content(&form, replayer)];
        // Any other case has been tried alone already.
        if !self.failure.case.watches() {
            tried.push(self.content(&LeadIn::ALONE, replayer));
        }
        let mut replays = 0;
        let mut size = form.parts().len();
        while size > 0 {
            size = size.div_ceil(2);
            for dropped in form.parts().to_vec().chunks(size) {
                let shorter = form.without(dropped);
                let content = self.content(&shorter, replayer);
                if tried.contains(&content) {
                    continue;
                }
                if replays == MOST_REPLAYS_TO_SHORTEN || !replayer.may_shorten() {
                    return form;
                }
                replays += 1;
                tried.push(content);
                let started = Instant::now();
                if self.replay(&shorter, replayer).await >= Some(wanted) {
                    form = shorter;
                }
                replayer.spent_shortening += started.elapsed();
            }
            if size == 1 {
                break;
            }
        }
        form
    }

    async fn fails_on_list(&self, replayer: &mut Replayer<'_>) -> Result<bool> {
        let plan = self.plan(&LeadIn::ALONE, replayer)?;
        let replay = replayer.on_list(&plan, self.failure.revision()).await;
        Ok(replay.is_some_and(|replay| self.likeness(&plan, &replay) == Likeness::Same))
    }

    /// None if no more replays may be made.
    async fn replay(&self, form: &LeadIn, replayer: &mut Replayer<'_>) -> Option<Likeness> {
        let Ok(plan) = self.plan(form, replayer) else {
            return Some(Likeness::Different);
        };
        let replay = replayer.on_server(&plan, self.failure.revision()).await?;
        Some(self.likeness(&plan, &replay))
    }

    fn likeness(&self, plan: &Plan, replay: &Report) -> Likeness {
        likeness::of_replay(self.failure, plan, replay)
    }

    fn plan(&self, form: &LeadIn, replayer: &Replayer<'_>) -> Result<Arc<Plan>> {
        let mut content = self.content(form, replayer);
        set_ids(&mut content, "replay");
        replay::load(&content)
    }

    fn found(&self, form: &LeadIn, doubt: Option<Unconfirmed>, replayer: &Replayer<'_>) -> Found {
        Found {
            content: self.content(form, replayer),
            doubt,
            caveat: None,
        }
    }

    fn content(&self, form: &LeadIn, replayer: &Replayer<'_>) -> Json {
        let content = SavedContent {
            failure: self.failure,
            report: self.report,
            settings: replayer.settings,
        };
        content.file(&self.preparation(form))
    }

    fn preparation(&self, form: &LeadIn) -> Preparation<'a> {
        match form {
            LeadIn::Calls(wanted) => self.calls_with_cleanup(self.recording.with_sources(wanted)),
            LeadIn::Cases(wanted) => Preparation {
                cases: wanted
                    .iter()
                    .map(|&case| self.other_cases.cases[case])
                    .collect(),
                ..Preparation::default()
            },
        }
    }

    /// What these calls make is removed as it was in the run, so that the case can run again.
    fn calls_with_cleanup(&self, calls: BTreeSet<usize>) -> Preparation<'a> {
        let cleanup = (self.calls..self.calls + self.cleanup)
            .filter(|&position| self.recording.follows_from(position, &calls))
            .take(MOST_CLEANUP_STEPS);
        let all = calls.iter().copied().chain(cleanup).collect();
        let mut steps = self.recording.steps(&all);
        Preparation {
            cleanup: steps.split_off(calls.len()),
            calls: steps,
            cases: Vec::new(),
        }
    }
}

/// Each `${unique}` of the run becomes one of the new case, and they stay apart.
fn with_unique_values(mut known: Known, exchanges: &[Arc<Exchange>]) -> Known {
    let mut values = indexmap::IndexSet::new();
    for exchange in exchanges {
        exchange.params.walk(&mut |_, value| {
            values.extend(unique_values_in(value.as_str().unwrap_or_default()));
        });
    }
    for (position, value) in values.iter().enumerate() {
        known.add_template(value, &format!("${{unique}}_{}", position + 1));
    }
    known
}

/// A server may have taken arguments that its own schema forbids, and a mended one would not.
fn excuse_forbidden(call: &mut Arc<Exchange>, report: &Report) {
    if let (Some(name), Some(listing)) = (call.tool(), &report.listing)
        && let Some(tool) = listing.find(name)
        && let Some(arguments) = call.params.get("arguments")
        && generate::forbids(&tool["inputSchema"], arguments)
    {
        Arc::make_mut(call).answer = Answer::Other;
    }
}
