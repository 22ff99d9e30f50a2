//! Reading and checking the input of every server, before any of them starts.

use crate::base::error::{Error, Result};
use crate::cli::args::{OauthArgs, ReportArgs, RunArgs};
use crate::cli::job::prepare::{self, Job};
use crate::cli::{config, output, report_files, target};
use crate::drive::Snapshots;
use crate::model::comparison::qualified_id;
use std::path::Path;

pub(crate) struct SeveralJobs {
    /// The options as they were typed, with the reports that the top of the config asks for.
    pub(super) args: RunArgs,
    pub(super) servers: Vec<ServerJob>,
}

pub(super) struct ServerJob {
    pub name: String,
    /// An error, such as a variable that is not set, keeps only this server from being tested.
    pub job: Result<Job>,
    /// Those that its own table asks for. They are written even then, so that no old one stays.
    pub reports: ReportArgs,
}

/// The selected cases of each server, as in `shop::protocol/ping`.
pub(crate) fn selected_ids(flags: &RunArgs, names: &[String]) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for name in names {
        let ids = prepare::selected_ids(&one_of_several(flags, name))?;
        all.extend(ids.iter().map(|id| qualified_id(name, id)));
    }
    if all.is_empty() {
        explain_empty_selection(flags, names)?;
    }
    Ok(all)
}

impl SeveralJobs {
    pub fn new(flags: RunArgs, names: &[String]) -> Result<Self> {
        let shared_reports = config::shared_reports(&flags.target)?;
        let reports = flags.reports.clone().or(shared_reports);
        let snapshots = Snapshots::new(flags.update_snapshots);
        let servers = names.iter().map(|name| ServerJob {
            name: name.clone(),
            job: prepare_one(&flags, name, &snapshots),
            reports: own_reports(&flags, name, &reports),
        });
        let jobs = Self {
            servers: servers.collect(),
            args: RunArgs { reports, ..flags },
        };
        if jobs.ready().next().is_none() {
            let errors = jobs
                .servers
                .iter()
                .filter_map(|server| server.job.as_ref().err());
            Error::all(each_once(errors))?;
        }
        if jobs.ready().count() == names.len() && jobs.ready().all(|job| job.plan.files.is_empty())
        {
            explain_empty_selection(&jobs.args, names)?;
        }
        jobs.check_outputs()?;
        for doubt in each_once(jobs.ready().flat_map(|job| &job.doubts)) {
            output::warn(&doubt);
        }
        Ok(jobs)
    }

    pub(super) fn ready(&self) -> impl Iterator<Item = &Job> {
        let servers = self.servers.iter();
        servers.filter_map(|server| server.job.as_ref().ok())
    }

    fn check_outputs(&self) -> Result<()> {
        let own_reports = self.servers.iter().map(|server| &server.reports);
        let reports = own_reports.chain([&self.args.reports]);
        let outputs = reports.flat_map(report_files::paths);
        let inputs: Vec<&Path> = self.ready().flat_map(Job::input_paths).collect();
        report_files::check(outputs.chain(self.args.transcript.as_deref()), inputs)
    }
}

fn one_of_several(flags: &RunArgs, name: &str) -> RunArgs {
    let mut flags = flags.clone();
    flags.all_servers = false;
    flags.is_one_of_several = true;
    flags.target.servers = vec![name.to_owned()];
    flags
}

fn own_reports(flags: &RunArgs, name: &str, shared: &ReportArgs) -> ReportArgs {
    let configured = config::defaults(&one_of_several(flags, name).target);
    let mut reports = flags
        .reports
        .clone()
        .or(configured.unwrap_or_default().reports);
    reports.remove_all(shared);
    reports
}

/// All servers are held to the same snapshots.
fn prepare_one(flags: &RunArgs, name: &str, snapshots: &Snapshots) -> Result<Job> {
    let mut flags = one_of_several(flags, name);
    let oauth = &flags.target.oauth;
    if (oauth.client_secret.is_some() || oauth.client_key.is_some()) && oauth.issuer.is_none() {
        let problem = "each of the servers could have the client's secret sent where it likes";
        let fix = "give --oauth-issuer, or put the client in its server's table of the config";
        return Err(Error::usage(problem).with_fix(fix));
    }
    let has_credentials = !flags.target.header.is_empty() || oauth.is_wanted();
    if has_credentials && target::configured(&flags.target)?.url.is_none() {
        flags.target.header.clear();
        flags.target.oauth = OauthArgs::default();
    }
    let mut job = Job::without_warnings(flags)?;
    job.target.settings.snapshots = snapshots.clone();
    Ok(job)
}

/// The error that one server alone would get. An empty shard is none.
fn explain_empty_selection(flags: &RunArgs, names: &[String]) -> Result<()> {
    let mut errors = Vec::new();
    for name in names {
        let mut alone = one_of_several(flags, name);
        alone.is_one_of_several = false;
        match prepare::selected_ids(&alone) {
            Ok(_) => return Ok(()),
            Err(error) => errors.push(error),
        }
    }
    Error::all(each_once(errors.iter()))
}

/// Servers that share a file meet the same errors in it.
fn each_once<'a>(errors: impl Iterator<Item = &'a Error>) -> Vec<Error> {
    let mut distinct = Vec::new();
    for error in errors {
        if !distinct.contains(error) {
            distinct.push(error.clone());
        }
    }
    distinct
}
