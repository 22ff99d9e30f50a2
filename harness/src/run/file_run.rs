//! Running cases of one file, between its set-up and its clean-up.

use super::plan::PlannedCase;
use super::shared::Run;
use crate::drive::{CaseAttempt, CaseUnderWay, Context, Link, Variables};
use crate::drive::{after_failed_set_up, can_overlap, can_queue, check_requirements, run_case};
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::transport::Transport;
use crate::talk::session::Failure;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How far the file's set-up has come.
enum SetUp {
    NotRun,
    /// On the session with this number. A restarted server needs it again.
    Done {
        generation: usize,
    },
    Failed(Vec<Finding>),
}

struct FileRun<'a> {
    run: &'a Run<'a>,
    context: Context<'a>,
    set_up: SetUp,
    /// What each case starts with: the captures of the file's set-up.
    for_cases: Variables<'a>,
    /// Every capture so far.
    for_clean_up: Variables<'a>,
    /// The last case that sent anything. A failure of the clean-up is reported with it.
    last_active: Option<PlannedCase<'a>>,
}

/// A case that runs beside others.
struct Overlapping<'a> {
    planned: PlannedCase<'a>,
    case: CaseUnderWay<'a>,
    started: Instant,
    /// The number of its first request, if the requests are kept.
    first_request: Option<usize>,
}

/// All of `cases` are from one file, or from files with no set-up or clean-up of their own.
pub(super) async fn run(run: &Run<'_>, link: &mut Link, cases: &[PlannedCase<'_>]) {
    let Some(first) = cases.first() else {
        return;
    };
    let context = Context::new(run.settings, link, first.file);
    let mut file_run = FileRun {
        run,
        set_up: SetUp::NotRun,
        for_cases: context.variables.clone(),
        for_clean_up: context.variables.clone(),
        last_active: None,
        context,
    };
    let is_serial = run.settings.concurrency == 1;
    // An HTTP session can end under a case, and saved failures go by the order of the cases.
    let may_queue = file_run.context.link.transport() == Some(Transport::Stdio)
        && run.watchers.triggers().is_none();
    let joins = |planned: &PlannedCase<'_>| {
        if is_serial {
            may_queue && can_queue(planned.case)
        } else {
            can_overlap(planned.case)
        }
    };
    for mut group in cases.chunk_by(|one, next| joins(one) && joins(next)) {
        while let [first, rest @ ..] = group
            && file_run.context.link.unfollowed_cancellation().is_some()
        {
            file_run.run_one(*first).await;
            group = rest;
        }
        match group {
            [alone] => file_run.run_one(*alone).await,
            _ if is_serial => file_run.run_in_a_row(group).await,
            _ => file_run.run_overlapping(group).await,
        }
        // A case that never waits would otherwise keep a signal from being seen.
        tokio::task::coop::consume_budget().await;
    }
    file_run.clean_up().await;
}

/// A server with one worker answers pings while it goes on with a cancelled call.
fn name_cancellation(outcome: &mut Outcome, cancelling_case: Option<&str>) {
    let Some(case) = cancelling_case else {
        return;
    };
    for finding in &mut outcome.findings {
        if matches!(
            finding.kind.as_deref(),
            Some("too-slow" | "timeout" | "hang")
        ) {
            let hint = format!(
                "the server may still have been at work on the call that {case} cancelled; \
                 give that case `fresh: true`"
            );
            finding.evidence.details.push(("note", hint));
        }
    }
}

impl<'a> FileRun<'a> {
    async fn run_one(&mut self, planned: PlannedCase<'a>) {
        let started = Instant::now();
        let revision = self.context.link.revision;
        let mut attempt = CaseAttempt::First;
        let cancelled_before = self.context.link.unfollowed_cancellation();
        let mut outcome = loop {
            self.context.variables = self.for_cases.clone();
            if let Err(outcome) = self.prepare(planned).await {
                break outcome;
            }
            match self.run_prepared(planned, attempt).await {
                Some(outcome) => break outcome,
                None => attempt = CaseAttempt::Last,
            }
        };
        name_cancellation(&mut outcome, cancelled_before.as_deref());
        if planned.case.steps().any(|step| step.cancel_after.is_some()) {
            self.context.link.note_cancellation(planned.case.id());
        }
        self.run
            .results
            .await_late(planned, std::mem::take(&mut self.context.late));
        if !planned.file.cleanup.is_empty() {
            self.for_clean_up.absorb(self.context.variables.clone());
        }
        self.run
            .results
            .add(planned, revision, outcome, started.elapsed());
    }

    async fn run_prepared(
        &mut self,
        planned: PlannedCase<'a>,
        attempt: CaseAttempt,
    ) -> Option<Outcome> {
        let watchers = self.run.watchers;
        let start = watchers
            .triggers()
            .map(|mut triggers| triggers.begin_case(planned));
        self.context.variables.renew_unique();
        let outcome = run_case(
            &mut self.context,
            planned.case,
            &self.run.generated,
            attempt,
        )
        .await?;
        if let (Some(start), Some(mut triggers)) = (start, watchers.triggers()) {
            triggers.end_case(
                planned,
                start,
                self.context.link.revision,
                &outcome.findings,
            );
        }
        Some(outcome)
    }

    /// Keeps up to `--concurrency` of them under way, and goes on with whichever gets a reply.
    async fn run_overlapping(&mut self, cases: &[PlannedCase<'a>]) {
        let mut coming = cases.iter();
        // In the order in which their requests were sent.
        let mut open: VecDeque<Overlapping<'a>> = VecDeque::new();
        loop {
            while open.len() < self.run.settings.concurrency
                && let Some(&planned) = coming.next()
            {
                if let Some(begun) = self.begin(planned).await {
                    open.extend(self.go_on(begun).await);
                }
            }
            let in_flight: Vec<_> = open.iter().filter_map(|one| one.case.in_flight()).collect();
            if in_flight.is_empty() {
                return;
            }
            let (position, reply) = self.context.link.first_reply(&in_flight).await;
            let Some(mut answered) = open.remove(position) else {
                return;
            };
            answered.case.take(self.context.link, reply, open.len());
            open.extend(self.go_on(answered).await);
        }
    }

    /// One after the other, with each request made ready while the one before it is served.
    async fn run_in_a_row(&mut self, cases: &[PlannedCase<'a>]) {
        let mut coming = VecDeque::from_iter(cases.iter().copied());
        while let Some(planned) = coming.pop_front() {
            let mut running = match self.begin(planned).await {
                Some(begun) => self.go_on(begun).await,
                None => None,
            };
            while let Some(one) = running {
                running = self.finish_and_send_next(one, &mut coming).await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Gives the next case, if its request went out behind that of `one`.
    async fn finish_and_send_next(
        &mut self,
        mut one: Overlapping<'a>,
        coming: &mut VecDeque<PlannedCase<'a>>,
    ) -> Option<Overlapping<'a>> {
        let ahead = one.case.in_flight()?;
        let mut next = None;
        while next.is_none()
            && let Some(planned) = coming.pop_front()
        {
            next = self.begin(planned).await;
        }
        let link = &mut *self.context.link;
        if let Some(next) = &mut next {
            next.case.queue_behind(link, ahead).await;
        }
        let (_, reply) = link.first_reply(&[ahead]).await;
        let queued = next.as_ref().and_then(|next| next.case.in_flight());
        let was_sent = queued.is_some_and(|queued| link.was_queued_sent(queued));
        one.case.take(link, reply, 0);
        self.conclude(one);
        let mut next = next?;
        if !was_sent {
            // It begins anew, since a restarted server needs the file's set-up again.
            coming.push_front(next.planned);
            return None;
        }
        next.started = Instant::now();
        Some(next)
    }

    async fn begin(&mut self, planned: PlannedCase<'a>) -> Option<Overlapping<'a>> {
        self.context.variables = self.for_cases.clone();
        if let Err(outcome) = self.prepare(planned).await {
            let revision = self.context.link.revision;
            self.run
                .results
                .add(planned, revision, outcome, Duration::ZERO);
            return None;
        }
        self.run
            .results
            .await_late(planned, std::mem::take(&mut self.context.late));
        let mut variables = self.for_cases.clone();
        variables.renew_unique();
        let triggers = self.run.watchers.triggers();
        Some(Overlapping {
            planned,
            case: CaseUnderWay::new(self.run.settings, planned.file, planned.case, variables),
            started: Instant::now(),
            first_request: triggers.map(|mut triggers| triggers.begin_case(planned)),
        })
    }

    /// Sends its next step. None if it has no more, and its result has been added.
    async fn go_on(&mut self, mut one: Overlapping<'a>) -> Option<Overlapping<'a>> {
        one.case.go_on(self.context.link).await;
        if one.case.in_flight().is_some() {
            return Some(one);
        }
        self.conclude(one);
        None
    }

    fn conclude(&mut self, mut one: Overlapping<'a>) {
        let revision = self.context.link.revision;
        let outcome = one.case.outcome();
        if let (Some(start), Some(mut triggers)) = (one.first_request, self.run.watchers.triggers())
        {
            triggers.end_case(one.planned, start, revision, &outcome.findings);
        }
        self.for_clean_up.absorb(one.case.variables);
        self.run.results.await_late(one.planned, one.case.late);
        self.run
            .results
            .add(one.planned, revision, outcome, one.started.elapsed());
    }

    /// The error is the outcome of a case that is not to be run.
    async fn prepare(&mut self, planned: PlannedCase<'a>) -> Result<(), Outcome> {
        let revision = self.context.link.revision;
        let progress = &self.run.settings.progress;
        progress.show(|| format!("{} on {revision}", planned.case.id()));
        self.context.file = planned.file;
        if self.run.interrupt.has_come() {
            return Err(Failure::interrupted().into());
        }
        if !planned.case.about.builtin {
            self.context.link.leave_lost_process().await;
            self.context.link.await_abandoned_call().await;
        }
        check_requirements(&mut self.context, planned.case).await?;
        self.last_active = Some(planned);
        if self.needs_set_up() {
            self.run_set_up().await;
        }
        match &self.set_up {
            SetUp::Failed(findings) => Err(findings.clone().into()),
            SetUp::NotRun | SetUp::Done { .. } => Ok(()),
        }
    }

    fn needs_set_up(&self) -> bool {
        let link = &self.context.link;
        match self.set_up {
            SetUp::NotRun => !self.context.file.setup.is_empty(),
            SetUp::Done { generation } => generation != link.generation || !link.is_open(),
            SetUp::Failed(_) => false,
        }
    }

    async fn run_set_up(&mut self) {
        let file = self.context.file;
        let calls = self.context.link.calls();
        let mut done = self.context.set_up(&file.setup).await;
        if done.is_err() && self.context.link.may_start_over(calls) {
            done = self.context.set_up(&file.setup).await;
        }
        self.set_up = match done {
            Ok(()) => SetUp::Done {
                generation: self.context.link.generation,
            },
            Err(findings) => SetUp::Failed(findings),
        };
        self.for_cases = self.context.variables.clone();
        self.for_clean_up.absorb(self.for_cases.clone());
    }

    async fn clean_up(mut self) {
        let Some(last) = self.last_active else {
            return;
        };
        self.context.variables = self.for_clean_up;
        let mut findings = self.context.clean_up(&last.file.cleanup).await;
        if matches!(self.set_up, SetUp::Failed(_)) {
            findings = after_failed_set_up(findings);
        }
        self.run.results.await_late(last, self.context.late);
        if !findings.is_empty() {
            let revision = self.context.link.revision;
            self.run
                .results
                .add_at_own_level(last, revision, findings.into(), Duration::ZERO);
        }
    }
}
