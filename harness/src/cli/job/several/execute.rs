//! Testing each server in turn, and writing the files of them all.

use super::baselines;
use super::prepare::{ServerJob, SeveralJobs};
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::cli::job::prepare::Job;
use crate::cli::{output, report_files};
use crate::drive::explore;
use crate::model::catalog::Catalog;
use crate::model::comparison::Comparison;
use crate::model::finding::Finding;
use crate::model::results::Report;
use crate::report::{Reportable, Syntax, transcript};

pub(super) struct FinishedJobs {
    pub comparison: Comparison,
    /// Lines that say what was written beside the reports.
    pub remarks: Vec<String>,
    /// The first file that could not be written, or a `--call` that no server had a tool for.
    pub outcome: Result<()>,
}

impl SeveralJobs {
    pub(super) fn run(&self) -> FinishedJobs {
        let mut reports: Vec<Report> = self.servers.iter().map(ServerJob::measure).collect();
        let mut remarks = Vec::new();
        let unprepared = self.servers.iter().filter(|server| server.job.is_err());
        let unprepared: Vec<Report> = unprepared.map(ServerJob::measure).collect();
        let baselines_written =
            baselines::apply(self.paired(&mut reports), &unprepared, &mut remarks);
        for (job, report) in self.paired(&mut reports) {
            job.conclude(report);
        }
        let calls_matched = self.check_calls(&reports);

        // Every file is tried before the first error is returned.
        let comparison = Comparison::new(reports);
        let mut outcome = report_files::write(&self.args.reports, Reportable::several(&comparison));
        outcome = outcome.and(self.write_transcript());
        if let Some(any_job) = self.ready().next() {
            outcome = outcome.and(any_job.write_snapshots(&mut remarks));
        }
        for (server, report) in self.servers.iter().zip(&comparison.servers) {
            outcome = outcome.and(write_own_files(server, report, &mut remarks));
        }
        FinishedJobs {
            comparison,
            remarks,
            outcome: outcome.and(baselines_written).and(calls_matched),
        }
    }

    /// Each job that could be prepared, with its report.
    fn paired<'a>(
        &'a self,
        reports: &'a mut [Report],
    ) -> impl Iterator<Item = (&'a Job, &'a mut Report)> {
        let pairs = self.servers.iter().zip(reports);
        pairs.filter_map(|(server, report)| Some((server.job.as_ref().ok()?, report)))
    }

    /// A glob of `--call` must match a tool of at least one of the servers that it is given to.
    fn check_calls(&self, reports: &[Report]) -> Result<()> {
        for glob in self.ready().flat_map(|job| &job.args.call) {
            if let Some(catalog) = self.tools_for(glob, reports)
                && let Some(problem) = explore::unmatched(std::slice::from_ref(glob), &catalog)
            {
                return Err(Error::usage(problem));
            }
        }
        Ok(())
    }

    /// The tools of the servers that `glob` is given to. `None` if those of one are not known.
    fn tools_for(&self, glob: &String, reports: &[Report]) -> Option<Catalog> {
        let mut catalog = Catalog::default();
        for (server, report) in self.servers.iter().zip(reports) {
            if !server.job.as_ref().ok()?.args.call.contains(glob) {
                continue;
            }
            match &report.listing {
                Some(listing) => catalog.tools.extend_from_slice(listing.tools()),
                None if report.exit_code() != 0 || report.results.is_empty() => return None,
                // It offers no tools.
                None => {}
            }
        }
        Some(catalog)
    }

    fn write_transcript(&self) -> Result<()> {
        let Some(path) = &self.args.transcript else {
            return Ok(());
        };
        let records = self.servers.iter().filter_map(|server| {
            let record = server.job.as_ref().ok()?.target.settings.record.as_ref()?;
            Some((server.name.as_str(), record))
        });
        output::write_or_print(Some(path), &transcript::of_servers(records), Syntax::Text)
    }
}

impl ServerJob {
    fn measure(&self) -> Report {
        let mut report = match &self.job {
            _ if interrupt::is_signalled() => Report {
                interrupted: true,
                ..not_tested("the run was interrupted before this server's turn".to_owned())
            },
            Ok(job) => job
                .measure(|| {})
                .unwrap_or_else(|error| not_tested(error.to_string())),
            Err(error) => not_tested(error.to_string()),
        };
        report.label = Some(self.name.clone());
        report
    }
}

fn not_tested(problem: String) -> Report {
    Report::aborted(Finding::unjudged(&problem), problem)
}

fn write_own_files(server: &ServerJob, report: &Report, remarks: &mut Vec<String>) -> Result<()> {
    let reports_written = report_files::write(&server.reports, Reportable::run(report));
    let mut own_remarks = Vec::new();
    if let (Ok(job), None) = (&server.job, &report.aborted) {
        job.save_failures(report, &mut own_remarks)?;
    }
    let name = report.label();
    remarks.extend(own_remarks.iter().map(|remark| format!("{name}: {remark}")));
    reports_written
}
