//! Running a job's cases, weighing their results, and writing the files that were asked for.

use super::prepare::Job;
use super::{rerun, server_files};
use crate::base::error::{Error, Result};
use crate::base::{runtime, text};
use crate::cli::args::RunArgs;
use crate::cli::{output, report_files};
use crate::drive::explore;
use crate::model::advice::FIX_COMMAND;
use crate::model::finding::Level;
use crate::model::results::{CaseResult, Report};
use crate::report::saved::{self, Replayer};
use crate::report::{Reportable, Syntax, transcript};
use crate::run::baseline::{self, Baseline};
use crate::run::{self, Subject};
use std::sync::Arc;

/// A run whose files have been written.
#[derive(Clone)]
pub(crate) struct FinishedJob {
    pub(super) report: Arc<Report>,
    /// Lines that say what was written beside the reports.
    pub(super) remarks: Vec<String>,
}

impl FinishedJob {
    /// The report, or an error if the server kept everything from being tested.
    pub fn into_report(self) -> Result<Arc<Report>> {
        match &self.report.aborted {
            Some(problem) => Err(Error::server(problem)),
            None => Ok(self.report),
        }
    }
}

impl Job {
    /// Runs the cases and writes the files. `begun` is called once there is something to test.
    pub fn run(&self, begun: impl FnOnce()) -> Result<FinishedJob> {
        let mut report = self.measure(begun)?;

        // Every file is tried before the first error is returned.
        let mut remarks = Vec::new();
        let snapshots_written = self.write_snapshots(&mut remarks);
        let baseline_written = self.apply_baseline(&mut report, &mut remarks);
        self.conclude(&mut report);
        let transcript_written = self.write_transcript();
        let reports_written = report_files::write(&self.args.reports, Reportable::run(&report));
        let failures_written = self.save_failures(&report, &mut remarks);
        reports_written?;
        transcript_written?;
        failures_written?;
        snapshots_written?;
        baseline_written?;
        Ok(FinishedJob {
            report: Arc::new(report),
            remarks,
        })
    }

    /// Runs the cases and weighs their findings. It applies no baseline and writes nothing.
    pub(super) fn measure(&self, begun: impl FnOnce()) -> Result<Report> {
        let mut report = self.run_cases(begun)?;
        report.target = self.target.description.clone();
        report.files = server_files::of(&self.args.target, &self.plan.files);
        if self.args.program.is_none() {
            report.profiles = self.profiles.names.clone();
        }
        report.is_shard = self.args.shard.is_some() && !self.plan.left_out.is_empty();
        report.is_tested_elsewhere = self.plan.is_tested_elsewhere && !report.closed_on.is_empty();
        report.left_out = self.plan.left_out.clone();
        let unread = self.unread_files.iter();
        report
            .untested_topics
            .extend(unread.map(|file| format!("the cases in {file}, which is not read")));
        run::add_doubts(&self.plan, &mut report);
        self.profiles.assess(&mut report);
        if self.args.deny_warnings {
            raise_warnings(&mut report);
        }
        self.keep_unselected_only_if_failing(&mut report);
        baseline::accept(&self.args.accepted, &mut report);
        Ok(report)
    }

    /// Adds what depends on the baseline having been applied.
    pub(super) fn conclude(&self, report: &mut Report) {
        self.judge_coverage(report);
        self.add_rerun_commands(report);
        self.complete_fix_commands(report);
    }

    fn run_cases(&self, begun: impl FnOnce()) -> Result<Report> {
        if self.plan.files.is_empty() {
            return Ok(Report::default());
        }
        let target = &self.target;
        self.head_start.block_on(async |interrupt| {
            run::run(
                &self.plan,
                &target.subject,
                &target.settings,
                interrupt,
                begun,
            )
            .await
        })
    }

    /// The results of the selected cases come first. Others, such as that of a lost connection,
    /// follow them.
    fn keep_unselected_only_if_failing(&self, report: &mut Report) {
        let selected = self.plan.own_ids().count().min(report.results.len());
        let mut others = report.results.split_off(selected);
        // No other shard sees these calls, so none would give the warning of a user's rule.
        let warns = |result: &CaseResult| {
            !result.about.builtin && result.findings.iter().any(|finding| !finding.is_doubt())
        };
        others.retain(|result| result.fails_run() || result.is_of_connection() || warns(result));
        report.results.append(&mut others);
    }

    pub(super) fn write_snapshots(&self, remarks: &mut Vec<String>) -> Result<()> {
        if !self.args.update_snapshots {
            return Ok(());
        }
        let written = self.target.settings.snapshots.write()?;
        if written.is_empty() {
            remarks.push("no snapshot was written".to_owned());
        }
        remarks.extend(
            written
                .iter()
                .map(|path| format!("wrote {}", path.display())),
        );
        Ok(())
    }

    /// A run that was cut short does not update the baseline.
    fn apply_baseline(&self, report: &mut Report, remarks: &mut Vec<String>) -> Result<()> {
        if self.args.update_baseline && report.is_whole() {
            return self.write_baseline(&self.baseline.updated(report), remarks);
        }
        self.baseline.apply(report);
        Ok(())
    }

    pub(super) fn write_baseline(
        &self,
        updated: &Baseline,
        remarks: &mut Vec<String>,
    ) -> Result<()> {
        if let Some(path) = self.baseline_to_update() {
            updated.write(path)?;
            let entries = text::count(updated.entries.len(), "known failure");
            remarks.push(format!("{} now lists {entries}", path.display()));
        }
        Ok(())
    }

    /// This comes after the baseline, since a known failure here would hide any further loss.
    fn judge_coverage(&self, report: &mut Report) {
        if let Some(minimum) = self.min_coverage()
            && report.aborted.is_none()
        {
            let is_live = matches!(self.target.subject, Subject::Live(_));
            let result = minimum.result(report, is_live);
            report.results.push(result);
        }
    }

    fn add_rerun_commands(&self, report: &mut Report) {
        let Some(flags) = &self.flags else { return };
        if report.interrupted {
            return;
        }
        let flags = self.for_this_server_alone(flags.clone(), report);
        for result in &mut report.results {
            if result.fails_run() {
                result.rerun = Some(rerun::command(&flags, result, self.target.settings.seed));
            }
        }
    }

    fn complete_fix_commands(&self, report: &mut Report) {
        let Some(flags) = &self.flags else { return };
        let command = rerun::fixing(&flags.target);
        for result in &mut report.results {
            if result.findings.is_empty() {
                continue;
            }
            let about = Arc::make_mut(&mut result.about);
            about.fix.replace(FIX_COMMAND, &command);
            for finding in &mut result.findings {
                if let Some(fix) = &mut finding.fix {
                    *fix = fix.replace(FIX_COMMAND, &command);
                }
            }
        }
    }

    /// A run on one server would refuse a `--call` that was meant for another.
    fn for_this_server_alone(&self, mut flags: RunArgs, report: &Report) -> RunArgs {
        if let Some(listing) = &report.listing
            && flags.is_one_of_several
        {
            let mut own_calls = self.args.call.clone();
            own_calls.retain(|glob| {
                explore::unmatched(std::slice::from_ref(glob), &listing.catalog).is_none()
            });
            if own_calls != self.args.call {
                flags.call = own_calls;
            }
        }
        flags
    }

    fn write_transcript(&self) -> Result<()> {
        match (&self.args.transcript, &self.target.settings.record) {
            (Some(path), Some(record)) => {
                output::write_or_print(Some(path), &transcript::to_text(record), Syntax::Text)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn save_failures(&self, report: &Report, remarks: &mut Vec<String>) -> Result<()> {
        if let Some(folder) = &self.args.save_failures {
            let said = runtime::block_on(async {
                let replayer = Replayer::new(&self.target.subject, &self.target.settings, report);
                saved::save(folder, &self.plan, report, replayer).await
            })?;
            remarks.extend(said?);
        }
        Ok(())
    }
}

fn raise_warnings(report: &mut Report) {
    for result in &mut report.results {
        for finding in &mut result.findings {
            finding.weigh(Level::Error);
        }
    }
}
