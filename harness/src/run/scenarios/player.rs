//! Playing the scenarios of the plan, and giving each case its results.

use super::finished::{EXIT_PATIENCE, Finished, Spoken, has_hung};
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::{Case, CaseFile};
use crate::drive::{Played, Protocols, Stage, Take};
use crate::model::outcome::Outcome;
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::run::plan::{Plan, PlannedCase};
use crate::run::results::Results;
use crate::run::watch::Watchers;
use crate::talk::session::{Cause, Failure, Seen};
use futures_util::{StreamExt as _, stream};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// After so many scenarios in a row have hung, the others would only cost a timeout each.
const MOST_HANGS: usize = 4;

pub(super) struct ScenarioRun<'a> {
    pub plan: &'a Arc<Plan>,
    pub stage: &'a Stage<'a>,
    /// The file of the scenario that finds the revisions.
    pub first: &'a CaseFile,
    pub results: Results<'a>,
    takes: Cell<usize>,
    hangs_in_a_row: Cell<usize>,
}

impl<'a> ScenarioRun<'a> {
    pub fn new(plan: &'a Arc<Plan>, stage: &'a Stage<'a>, first: &'a CaseFile) -> Self {
        Self {
            plan,
            stage,
            first,
            results: Results::new(plan, &stage.settings.progress),
            takes: Cell::new(0),
            hangs_in_a_row: Cell::new(0),
        }
    }

    pub fn is_first(&self, case: &Case) -> bool {
        case.about.builtin && self.first.cases.iter().any(|first| first.id() == case.id())
    }

    pub async fn play_all(&self, spoken: &[Spoken]) {
        let mut due = Vec::new();
        for planned in self.plan.planned_cases() {
            if !self.is_first(planned.case) {
                due.extend(
                    self.turns_of(planned, spoken)
                        .into_iter()
                        .map(|on| (planned, on)),
                );
            }
        }
        let total = due.len();
        let mut finished: Vec<_> = stream::iter(due.into_iter().enumerate())
            .map(|(position, (planned, on))| async move {
                let progress = &self.stage.settings.progress;
                progress.show_bar(position, total, || {
                    format!("{} on {}", planned.case.id(), on.revision)
                });
                let finished = self
                    .play(planned.file, planned.case, on.revision, Some(on))
                    .await;
                (position, planned, finished)
            })
            .buffer_unordered(self.stage.settings.jobs)
            .collect()
            .await;
        // The reports must not depend on which came first.
        finished.order_by(|(position, ..)| *position);
        for (_, planned, one) in finished {
            self.record(Some(planned), one);
        }
    }

    /// Unless revisions were asked for, a scenario runs on the newest that suits it in each era.
    fn turns_of(&self, planned: PlannedCase<'_>, spoken: &[Spoken]) -> Vec<Spoken> {
        let case = planned.case;
        if case.sent_check().is_some() || (case.watches() && case.scenario.is_none()) {
            return Vec::new();
        }
        let mut turns = spoken.to_vec();
        turns.retain(|on| case.protocols.contains(&on.revision));
        if self.stage.settings.protocols == Protocols::Newest {
            turns.dedup_by_key(|on| on.revision.is_modern());
        }
        turns
    }

    pub async fn play(
        &self,
        file: &CaseFile,
        case: &Case,
        revision: Revision,
        spoken: Option<Spoken>,
    ) -> Finished<'a> {
        let started = Instant::now();
        let watchers = Rc::new(Watchers::new(self.plan, self.stage.settings));
        let played = match (&case.scenario, self.obstacle(case, spoken)) {
            (None, _) => Played::without_program(Outcome::skip("it has no `upstream`")),
            (_, Some(outcome)) => Played::without_program(outcome),
            (Some(scenario), None) => {
                self.takes.set(self.takes.get() + 1);
                let watching = Rc::clone(&watchers);
                let take = Take {
                    file,
                    case,
                    scenario,
                    revision,
                    front: spoken.map(|on| on.front),
                    number: self.takes.get(),
                    exit_patience: spoken.map_or(EXIT_PATIENCE, |on| on.exit_patience),
                    tap: Rc::new(move |seen: &Seen<'_>| watching.see(seen)),
                };
                let played = Box::pin(self.stage.play(&take)).await;
                if spoken.is_some() && has_hung(&played) {
                    self.hangs_in_a_row.update(|hangs| hangs + 1);
                } else {
                    self.hangs_in_a_row.set(0);
                }
                played
            }
        };
        Finished {
            revision,
            watched: self.front_outcomes(&watchers, &played),
            played,
            took: started.elapsed(),
        }
    }

    /// The outcome of a scenario that is not to be played.
    fn obstacle(&self, case: &Case, spoken: Option<Spoken>) -> Option<Outcome> {
        if self.stage.interrupt.has_come() {
            return Some(Failure::interrupted().into());
        }
        let on = spoken?;
        let allowed = &case.requires.transports;
        if !allowed.is_empty() && !allowed.contains(&on.transport) {
            let names = allowed.iter().map(|transport| transport.as_str());
            let names: Vec<_> = names.collect();
            return Some(Outcome::skip(format!(
                "only for an upstream over {}",
                names.join(" or ")
            )));
        }
        if self.stage.program == Program::Proxy && !case.protocols.contains(&on.front) {
            return Some(Outcome::skip(format!(
                "the proxy speaks {} to its clients",
                on.front
            )));
        }
        let noun = self.stage.program.noun();
        let reason = if on.is_lost {
            format!("{noun} did not get through a plain list and call")
        } else if self.hangs_in_a_row.get() >= MOST_HANGS {
            format!(
                "{noun} hung in {} in a row",
                text::count(MOST_HANGS, "scenario")
            )
        } else {
            return None;
        };
        Some(Failure::new(Cause::NotSent, format!("not run, since {reason}")).into())
    }

    /// What a proxy says to its client is watched as any server's messages are.
    fn front_outcomes(
        &self,
        watchers: &Watchers,
        played: &Played,
    ) -> Vec<(PlannedCase<'a>, Outcome)> {
        let mut outcomes = Vec::new();
        for planned in self.plan.planned_cases() {
            if let Some(front) = played.front
                && planned.case.watches()
                && planned.case.protocols.contains(&front)
            {
                let mut outcome = match self.stage.program {
                    Program::Proxy => watchers.outcome(planned, front),
                    Program::Client => Outcome::skip("a driver is no server"),
                };
                for finding in &mut outcome.findings {
                    finding.message = finding.message.replace("The server", "The proxy");
                }
                outcomes.push((planned, outcome));
            }
        }
        outcomes
    }

    pub fn record(&self, planned: Option<PlannedCase<'_>>, finished: Finished<'a>) {
        let Finished {
            revision,
            played,
            mut watched,
            took,
        } = finished;
        for watcher in self.plan.planned_cases() {
            if let Some(check) = watcher.case.sent_check()
                && watcher.case.protocols.contains(&revision)
                && played.has_connected
            {
                watched.push((watcher, played.sent.outcome(check)));
            }
        }
        let scenario = planned.map(|one| one.case).or(self.first.cases.first());
        for (watcher, mut outcome) in watched {
            for finding in &mut outcome.findings {
                let id = scenario.map(Case::id).unwrap_or_default();
                finding.evidence.details.push(("seen in", id.to_owned()));
            }
            self.results.add(watcher, revision, outcome, Duration::ZERO);
        }
        if let Some(planned) = planned {
            self.results.add(planned, revision, played.outcome, took);
        }
    }
}
