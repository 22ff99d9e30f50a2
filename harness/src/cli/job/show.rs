//! Printing a run: on one screen, or with `--format` as `cargo test` would.
//!
//! The cases run on a thread of their own. For `--format`, libtest-mimic gets one trial for each
//! case, which only waits for the run to finish and hands back that case's result.

use super::execute::FinishedJob;
use super::next;
use super::prepare::Job;
use crate::base::error::{Error, Result};
use crate::base::runtime::STACK_BYTES;
use crate::base::{secrets, text};
use crate::cli::args::RunArgs;
use crate::cli::{libtest, output, report_files};
use crate::model::results::{COVERAGE_ID, Report, Status};
use crate::report::findings::{self, Colors};
use crate::report::screen::{self, Detail};
use crate::report::{github, terminal};
use libtest_mimic::{Arguments, FormatSetting, Trial};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

/// Set once, when the run has ended.
type SharedOutcome = Arc<OnceLock<Result<FinishedJob>>>;

/// A job that is running on its own thread.
struct RunningJob {
    thread: JoinHandle<()>,
    /// Gets a message once there is something to test. It is closed if there never is.
    begun: mpsc::Receiver<()>,
    outcome: SharedOutcome,
}

impl RunningJob {
    fn start(job: Arc<Job>) -> Result<Self> {
        let (sender, begun) = mpsc::channel();
        let outcome = SharedOutcome::default();
        let shared = Arc::clone(&outcome);
        let thread = spawn(move || {
            shared.get_or_init(|| run_catching_panics(&job, sender));
        })?;
        Ok(Self {
            thread,
            begun,
            outcome,
        })
    }

    fn finish(self) -> Result<FinishedJob> {
        let _ = self.thread.join();
        self.outcome.wait().clone()
    }
}

/// A panic becomes an error, or the trials would wait for ever.
fn run_catching_panics(job: &Job, begun: mpsc::Sender<()>) -> Result<FinishedJob> {
    let run = AssertUnwindSafe(|| {
        job.run(move || {
            let _ = begun.send(());
        })
    });
    catch_unwind(run).unwrap_or_else(|_| Err(harness_failed()))
}

pub(super) fn harness_failed() -> Error {
    Error::internal("the harness itself failed").with_fix("please report this")
}

/// Starts a thread that has room to run cases.
pub(super) fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    builder
        .spawn(work)
        .map_err(|error| Error::cannot("start a thread", error))
}

impl Job {
    pub fn run_and_print(self) -> Result<Arc<Report>> {
        let job = Arc::new(self);
        let running = RunningJob::start(Arc::clone(&job))?;
        let fence = open_fence(&job.args);
        job.plan.get_ready();

        // An empty shard never begins, and still gets libtest's "running 0 tests".
        let has_results = running.begun.recv().is_ok() || job.plan.files.is_empty();
        let detail = job.args.detail();
        if has_results && detail.is_none() && !report_files::takes_stdout(&job.args.reports) {
            print_trials(&job.args, job.trials(&running.outcome));
        }
        let outcome = running.finish();
        if let Ok(finished) = &outcome
            && finished.report.aborted.is_none()
        {
            match detail {
                Some(detail) => job.print_screen(finished, detail),
                None => job.print_closing(finished),
            }
        }

        if let Some(fence) = fence {
            output::print_commands(&fence.closing());
            if let Ok(finished) = &outcome {
                output::print_commands(&github::annotations(&finished.report));
            }
        }
        outcome?.into_report()
    }

    fn trials(&self, outcome: &SharedOutcome) -> Vec<Trial> {
        let colors = colors(stdout_is_for_people(&self.args));
        let mut trials = Vec::new();
        let cases = self
            .plan
            .own_ids()
            .enumerate()
            .map(|(index, id)| (Some(index), id));
        let coverage = self.min_coverage().map(|_| (None, COVERAGE_ID));
        for (index, id) in cases.chain(coverage) {
            let outcome = Arc::clone(outcome);
            trials.push(terminal::trial(id, move || {
                let report = &outcome.wait().as_ref()?.report;
                let result = match index {
                    Some(index) => report.results.get(index),
                    None => report.results.last(),
                };
                match result {
                    Some(result) if report.aborted.is_none() => {
                        terminal::completion(result, colors)
                    }
                    _ => Err(terminal::NOT_RUN.into()),
                }
            }));
        }
        trials
    }

    fn print_screen(&self, finished: &FinishedJob, detail: Detail) {
        let report = &finished.report;
        let flags = self.flags.as_ref();
        let next = flags.and_then(|flags| {
            if report.interrupted {
                next::with_less_call_time(flags, &self.args, report)
            } else {
                next::command(flags, report, detail)
            }
        });
        let mut shown = screen::body(report, detail);
        if report.results.is_empty() {
            shown += "  this shard has no cases\n";
        }
        shown += &remark_lines(&finished.remarks);
        shown += &screen::ending(report, next.as_deref());
        print_for_people(&self.args, &shown);
    }

    fn print_closing(&self, finished: &FinishedJob) {
        let report = &finished.report;
        let mut closing = String::new();
        // Results beyond the plan's, such as a revision that could not be opened, had no trial.
        for result in report.results.iter().skip(self.plan.own_ids().count()) {
            // Warnings are printed below, with all others.
            if result.status() != Status::Warned && !result.is_of_coverage() {
                closing += &findings::render(result, Colors::On);
                closing.push('\n');
            }
        }
        closing += &terminal::closing(report);
        closing += &remark_lines(&finished.remarks);
        print_for_people(&self.args, &closing);
    }
}

pub(super) fn stdout_is_for_people(args: &RunArgs) -> bool {
    args.format != Some(FormatSetting::Json) && !report_files::takes_stdout(&args.reports)
}

pub(super) fn colors(is_for_people: bool) -> Colors {
    if is_for_people {
        Colors::On
    } else {
        Colors::Off
    }
}

/// Under GitHub Actions, keeps the runner from obeying what is printed until the fence is closed.
pub(super) fn open_fence(args: &RunArgs) -> Option<github::CommandFence> {
    if !stdout_is_for_people(args) || !github::is_running() {
        return None;
    }
    let fence = github::CommandFence::new();
    output::print_commands(&fence.opening());
    Some(fence)
}

pub(super) fn remark_lines(remarks: &[String]) -> String {
    let shown = |remark: &String| text::visible(&secrets::redact(remark)) + "\n";
    remarks.iter().map(shown).collect()
}

/// Prints to stderr where a program reads stdout.
pub(super) fn print_for_people(args: &RunArgs, shown: &str) {
    if stdout_is_for_people(args) {
        output::print(shown);
    } else {
        output::print_to_stderr(shown);
    }
}

/// Prints the ids for `--list`.
pub(crate) fn print_list(args: &RunArgs, ids: Vec<String>) {
    let trials = ids.into_iter().map(|id| Trial::test(id, || Ok(())));
    print_trials(args, trials.collect());
}

pub(super) fn print_trials(args: &RunArgs, trials: Vec<Trial>) {
    let arguments = Arguments {
        list: args.list,
        format: args.format,
        quiet: args.quiet,
        color: args.color,
        test_threads: Some(1),
        ..Arguments::default()
    };
    libtest::run(&arguments, trials);
}
