//! A case that is run a step at a time, so that others can run while it waits for a reply.

use super::attempt::Purpose;
use super::list::{after_failed_set_up, of_clean_up, of_set_up};
use super::reply::{self, Judged, findings_of, locate};
use super::send::{is_ready, prepare};
use super::snapshot::Update;
use super::stopped::Stopped;
use crate::case::{Action, Body, Case, CaseFile, Step, Wanted};
use crate::drive::context::{Context, LateFindings};
use crate::drive::link::{InFlight, Link, lost_to_another_case};
use crate::drive::settings::Settings;
use crate::drive::variables::Variables;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::{Failure, Reply};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    SetUp,
    Body,
    CleanUp,
}

pub(crate) struct CaseUnderWay<'a> {
    pub variables: Variables<'a>,
    pub late: LateFindings,
    settings: &'a Settings,
    file: &'a CaseFile,
    /// The first is the one whose reply is awaited.
    steps: VecDeque<(Stage, &'a Step)>,
    in_flight: Option<InFlight>,
    /// The session that its earlier steps were sent in.
    generation: Option<usize>,
    steps_passed: usize,
    has_failed_set_up: bool,
    findings: Vec<Finding>,
}

/// Whether other traffic cannot change the verdict. It could on a step that is timed, that waits
/// for a notification or a question of the server's, or that wants no reply.
pub(crate) fn can_overlap(case: &Case) -> bool {
    let is_plain = |step: &Step| {
        let times = [step.timeout, step.until, step.within, step.cancel_after];
        matches!(step.action, Action::Call { .. } | Action::Request { .. })
            && times.iter().all(Option::is_none)
            && step.wanted != Wanted::Silence
            && step.statuses.is_empty()
            && step.answers.is_empty()
    };
    let is_own_steps = !case.about.builtin && matches!(case.body, Body::Steps(_));
    is_own_steps && !case.requires.has_valid_calls && case.steps().all(is_plain)
}

/// Whether it is one plain request, with nothing to ask the server before or after. The request of
/// the next such case then does not depend on its verdict.
pub(crate) fn can_queue(case: &Case) -> bool {
    can_overlap(case) && case.steps().count() == 1 && case.requires.tools.is_empty()
}

impl<'a> CaseUnderWay<'a> {
    /// For a case that [`can_overlap`].
    pub fn new(
        settings: &'a Settings,
        file: &'a CaseFile,
        case: &'a Case,
        variables: Variables<'a>,
    ) -> Self {
        let body = match &case.body {
            Body::Steps(steps) => &steps[..],
            _ => &[],
        };
        let stages = [
            (Stage::SetUp, &case.setup[..]),
            (Stage::Body, body),
            (Stage::CleanUp, &case.cleanup[..]),
        ];
        let steps = stages
            .into_iter()
            .flat_map(|(stage, steps)| steps.iter().map(move |step| (stage, step)));
        Self {
            variables,
            late: LateFindings::default(),
            settings,
            file,
            steps: steps.collect(),
            in_flight: None,
            generation: None,
            steps_passed: 0,
            has_failed_set_up: false,
            findings: Vec::new(),
        }
    }

    /// None once the case is over.
    pub fn in_flight(&self) -> Option<&InFlight> {
        self.in_flight.as_ref()
    }

    /// Sends the next step that can be sent.
    pub async fn go_on(&mut self, link: &mut Link) {
        while let Some(&(stage, step)) = self.steps.front() {
            let mut context = self.context(link);
            match self.send(&mut context, stage, step).await {
                Ok(in_flight) => return self.in_flight = Some(in_flight),
                Err(stopped) => self.end_step(&context, Err(stopped)),
            }
        }
    }

    /// For a case that [`can_queue`]: see [`Link::queue_behind`]. It is not in flight if its request
    /// needs more than that.
    pub async fn queue_behind(&mut self, link: &mut Link, ahead: &InFlight) {
        let Some(&(_, step)) = self.steps.front() else {
            return;
        };
        let mut context = self.context(link);
        if is_ready(&context, step)
            && let Ok(request) = prepare(&mut context, step, Purpose::Test).await
        {
            self.in_flight = link.queue_behind(ahead, request);
        }
    }

    /// Judges what has come for the step in flight. `others` is how many cases run beside it.
    pub fn take(&mut self, link: &mut Link, reply: Result<Reply, Failure>, others: usize) {
        let (Some(sent), Some(&(_, step))) = (self.in_flight.take(), self.steps.front()) else {
            return;
        };
        let mut context = self.context(link);
        let judged = match reply {
            Ok(reply) => reply::judge(&mut context, step, reply, &sent.name, Update::Allowed),
            Err(failure) => Err(lost(failure, others)),
        };
        self.end_step(&context, judged);
        self.variables.take_over(context.variables);
    }

    pub fn outcome(&mut self) -> Outcome {
        Outcome::judged(
            std::mem::take(&mut self.findings),
            self.steps_passed,
            "step",
        )
    }

    fn context<'b>(&self, link: &'b mut Link) -> Context<'b>
    where
        'a: 'b,
    {
        Context {
            settings: self.settings,
            link,
            file: self.file,
            variables: self.variables.clone(),
            ascii: false,
            held_up: Duration::ZERO,
            late: Rc::clone(&self.late),
            scene: None,
        }
    }

    async fn send(
        &mut self,
        context: &mut Context<'_>,
        stage: Stage,
        step: &Step,
    ) -> Result<InFlight, Stopped> {
        let purpose = match (stage, self.generation) {
            (Stage::CleanUp, _) => Purpose::CleanUp,
            // A new session would lack what the earlier steps made.
            (_, Some(generation)) if !context.link.is_still_on(generation) => {
                return Err(lost_to_another_case().into());
            }
            _ => Purpose::Test,
        };
        let request = prepare(context, step, purpose).await?;
        let in_flight = context.link.send(request).await?;
        self.generation = Some(context.link.generation);
        Ok(in_flight)
    }

    /// After a step that fails, only the clean-up is left.
    fn end_step(&mut self, context: &Context<'_>, mut judged: Judged) {
        let Some((stage, step)) = self.steps.pop_front() else {
            return;
        };
        for finding in findings_of(&mut judged) {
            locate(context, step, finding);
        }
        let findings = match (stage, judged) {
            (Stage::Body, Ok((_, warnings))) => {
                self.steps_passed += 1;
                return self.findings.extend(warnings);
            }
            (_, Ok((_, warnings))) => return context.keep_doubts(warnings),
            (Stage::SetUp, Err(stopped)) => of_set_up(stopped.findings),
            (Stage::Body, Err(stopped)) => stopped.findings,
            (Stage::CleanUp, Err(stopped)) if self.has_failed_set_up => {
                after_failed_set_up(of_clean_up(stopped.findings))
            }
            (Stage::CleanUp, Err(stopped)) => of_clean_up(stopped.findings),
        };
        self.has_failed_set_up |= stage == Stage::SetUp;
        self.findings.extend(findings);
        self.steps.retain(|(stage, _)| *stage == Stage::CleanUp);
    }
}

fn lost(failure: Failure, others: usize) -> Stopped {
    let mut stopped = Stopped::from(failure);
    if others > 0 {
        let note = "another case that ran at the same time may be the cause; \
                    run with --concurrency 1 to see";
        for finding in &mut stopped.findings {
            finding.evidence.details.push(("note", note.to_owned()));
        }
    }
    stopped
}
