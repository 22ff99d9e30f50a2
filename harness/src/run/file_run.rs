//! Running cases of one file, between its set-up and its clean-up.

use super::plan::PlannedCase;
use super::shared::Run;
use crate::drive::{CaseAttempt, Context, Link, Variables, check_requirements, run_case};
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::Failure;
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

/// All of `cases` are from one file.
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
    for &planned in cases {
        file_run.run_one(planned).await;
        // A case that never waits would otherwise keep a signal from being seen.
        tokio::task::coop::consume_budget().await;
    }
    file_run.clean_up().await;
}

impl<'a> FileRun<'a> {
    async fn run_one(&mut self, planned: PlannedCase<'a>) {
        let started = Instant::now();
        let revision = self.context.link.revision;
        let progress = &self.run.settings.progress;
        progress.show(|| format!("{} on {revision}", planned.case.id()));
        let mut attempt = CaseAttempt::First;
        let outcome = loop {
            self.context.variables = self.for_cases.clone();
            if let Err(outcome) = self.prepare(planned).await {
                break outcome;
            }
            match self.run_prepared(planned, attempt).await {
                Some(outcome) => break outcome,
                None => attempt = CaseAttempt::Last,
            }
        };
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

    /// The error is the outcome of a case that is not to be run.
    async fn prepare(&mut self, planned: PlannedCase<'a>) -> Result<(), Outcome> {
        if self.run.interrupt.has_come() {
            return Err(Failure::interrupted().into());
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
        let findings = self.context.clean_up(&last.file.cleanup).await;
        self.run.results.await_late(last, self.context.late);
        if !findings.is_empty() {
            let revision = self.context.link.revision;
            self.run
                .results
                .add(last, revision, findings.into(), Duration::ZERO);
        }
    }
}
