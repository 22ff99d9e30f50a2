//! Applying and updating baselines, where several servers may share one file.

use crate::base::error::Result;
use crate::cli::job::prepare::Job;
use crate::cli::report_files::real_path;
use crate::model::results::Report;
use indexmap::IndexMap;
use std::path::PathBuf;

/// The servers that use one file.
type Sharers<'a> = Vec<(&'a Job, &'a mut Report)>;

/// Tries every file, even after one has failed, and returns the first error.
///
/// The `unprepared` servers have no job to say which file they use, so it may be any.
pub(super) fn apply<'a>(
    tested: impl Iterator<Item = (&'a Job, &'a mut Report)>,
    unprepared: &[Report],
    remarks: &mut Vec<String>,
) -> Result<()> {
    let mut by_file: IndexMap<Option<PathBuf>, Sharers<'_>> = IndexMap::new();
    for (job, report) in tested {
        if let Some(path) = &job.args.baseline {
            by_file
                .entry(real_path(path))
                .or_default()
                .push((job, report));
        }
    }
    let mut outcome = Ok(());
    for sharers in by_file.into_values() {
        outcome = outcome.and(apply_one(sharers, unprepared, remarks));
    }
    outcome
}

fn apply_one(sharers: Sharers<'_>, unprepared: &[Report], remarks: &mut Vec<String>) -> Result<()> {
    let Some(&(first, _)) = sharers.first() else {
        return Ok(());
    };
    let mut baseline = first.baseline.clone();
    let tested = sharers.iter().map(|(_, report)| &**report);
    let reports: Vec<&Report> = tested.chain(unprepared).collect();
    baseline.share_among(&reports);
    let mut is_updated = false;
    for (job, report) in sharers {
        baseline.server.clone_from(&job.baseline.server);
        baseline.has_chosen_revisions = job.baseline.has_chosen_revisions;
        if job.args.update_baseline && report.is_whole() {
            baseline = baseline.updated(report);
            is_updated = true;
        } else {
            baseline.apply(report);
        }
    }
    if is_updated {
        first.write_baseline(&baseline, remarks)?;
    }
    Ok(())
}
