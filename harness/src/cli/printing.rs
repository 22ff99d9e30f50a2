//! Showing a run through libtest-mimic.

use super::job::Job;
use super::run::Args;
use crate::base::error::{Error, Result};
use crate::model::results::Report;
use crate::report::{findings, github, terminal};
use libtest_mimic::{Arguments, FormatSetting, Trial};
use std::io::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};

/// Enough for every walk over a value at the limit of nesting, on any system.
const STACK_BYTES: usize = 16 << 20;

type Shared = Arc<OnceLock<Result<Arc<Report>>>>;

impl Job {
    /// The cases run on a thread of their own, while libtest's trials wait for their results and print them.
    pub fn run_and_print(self) -> Result<Arc<Report>> {
        let (job, outcome) = (Arc::new(self), Shared::default());
        let (begun, has_begun) = mpsc::channel();
        let (running, publish) = (Arc::clone(&job), Arc::clone(&outcome));
        let engine = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let finished =
                    catch_unwind(AssertUnwindSafe(|| running.run(move || _ = begun.send(()))));
                publish.get_or_init(|| {
                    finished
                        .unwrap_or_else(|_| {
                            Err(Error::internal("the harness itself failed")
                                .with_fix("please report this"))
                        })
                        .map(Arc::new)
                });
            });
        let engine = engine.map_err(|error| Error::cannot("start a thread", error))?;
        let is_for_people =
            job.args.format != Some(FormatSetting::Json) && !job.args.reports.takes_stdout();
        let fence = (is_for_people && github::is_running()).then(github::fence);
        fence.iter().for_each(|(opening, _)| super::print(opening));
        if (has_begun.recv().is_ok() || job.plan.files.is_empty())
            && !job.args.reports.takes_stdout()
        {
            print_trials(&job.args, job.trials(&outcome, is_for_people));
        }
        let _ = engine.join();
        let finished = outcome.wait().clone();
        if let Some(report) = finished
            .as_ref()
            .ok()
            .filter(|report| report.aborted.is_none())
        {
            job.print_closing(report, is_for_people);
        }
        if let Some((_, closing)) = fence {
            super::print(
                &(closing
                    + &finished
                        .as_deref()
                        .map(github::annotations)
                        .unwrap_or_default()),
            );
        }
        finished.and_then(|report| {
            report
                .aborted
                .clone()
                .map_or(Ok(report), |problem| Err(Error::server(problem)))
        })
    }

    fn trials(&self, outcome: &Shared, styled: bool) -> Vec<Trial> {
        let trial = |(index, id): (usize, &str)| {
            let outcome = Arc::clone(outcome);
            terminal::trial(id, styled, move || {
                Ok((
                    outcome.wait().clone().map_err(|error| error.to_string())?,
                    index,
                ))
            })
        };
        self.plan.own_ids().enumerate().map(trial).collect()
    }

    fn print_closing(&self, report: &Report, on_stdout: bool) {
        // Results beyond the plan's, such as a revision that could not be opened, had no trial.
        let unplanned = report
            .results
            .iter()
            .skip(self.plan.own_ids().count())
            .map(|result| findings::render(result, true) + "\n");
        let remarks = self
            .take_remarks()
            .into_iter()
            .map(|remark| crate::base::text::visible(&remark) + "\n");
        let closing: String = unplanned
            .chain([terminal::closing(report)])
            .chain(remarks)
            .collect();
        if on_stdout {
            super::print(&closing)
        } else {
            drop(anstream::stderr().write_all(closing.as_bytes()))
        }
    }
}

pub(super) fn print_trials(args: &Args, trials: Vec<Trial>) {
    let Args {
        list,
        format,
        quiet,
        color,
        ..
    } = *args;
    let arguments = Arguments {
        list,
        format,
        quiet,
        color,
        test_threads: Some(1),
        ..Arguments::default()
    };
    // libtest-mimic panics when its reader has gone, as after `| head`. The reports are written all the same.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic
            .payload_as_str()
            .is_some_and(|message| message.contains("BrokenPipe"))
        {
            usual(panic);
        }
    }));
    let _ = catch_unwind(AssertUnwindSafe(|| libtest_mimic::run(&arguments, trials)));
}
