//! Printing the results of several servers, once all of them are in.

use super::execute::FinishedJobs;
use super::prepare::SeveralJobs;
use crate::base::error::Result;
use crate::cli::job::next;
use crate::cli::job::show::{self, print_for_people, print_trials, stdout_is_for_people};
use crate::cli::{output, report_files};
use crate::model::results::Report;
use crate::report::screen::{self, Detail};
use crate::report::{github, terminal, terminal_comparison};
use libtest_mimic::Trial;

impl SeveralJobs {
    /// Gives the results of all servers as one report.
    pub fn run_and_print(self) -> Result<Report> {
        let args = self.args.clone();
        let running = show::spawn(move || self.run())?;
        let FinishedJobs {
            comparison,
            remarks,
            outcome,
        } = running.join().map_err(|_| show::harness_failed())?;

        let fence = show::open_fence(&args);
        let mut detail = Some(args.detail().unwrap_or(Detail::Full));
        if args.detail().is_none() && !report_files::takes_stdout(&args.reports) {
            print_trials(
                &args,
                trials(&comparison.whole, stdout_is_for_people(&args)),
            );
            detail = None;
        }
        let mut shown = terminal_comparison::to_text(&comparison, detail);
        shown += &show::remark_lines(&remarks);
        if detail.is_some() {
            let next = next::for_several(&comparison.whole);
            shown += &screen::ending(&comparison.whole, next.as_deref());
        }
        print_for_people(&args, &shown);
        if let Some(fence) = fence {
            output::print_commands(&fence.closing());
            output::print_commands(&github::annotations_of_several(&comparison));
        }
        outcome.map(|()| comparison.whole)
    }
}

fn trials(whole: &Report, is_for_people: bool) -> Vec<Trial> {
    let mut trials = Vec::new();
    for result in &whole.results {
        let completion = terminal::completion(result, show::colors(is_for_people));
        trials.push(terminal::trial(&result.about.id, move || completion));
    }
    trials
}
