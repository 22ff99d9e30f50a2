//! A run from its options to its files: read and check all input, run, and write what was asked for.

use super::run::Args;
use super::target::Target;
use super::{config, rerun};
use crate::base::error::{Error, Result};
use crate::base::interrupt::Interrupt;
use crate::base::{files, secrets, text};
use crate::case;
use crate::case::CaseFile;
use crate::model::finding::Level;
use crate::model::results::{CaseResult, Report};
use crate::report::saved;
use crate::run;
use crate::run::baseline;
use crate::run::baseline::Baseline;
use crate::run::profile;
use crate::run::profile::Profiles;
use crate::run::{Plan, Selection};
use crate::talk::session::Transcript;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) struct Job {
    /// With the config's options filled in.
    pub args: Args,
    pub plan: Arc<Plan>,
    /// As they were typed, for the commands that run a case again; none in the demo.
    flags: Option<Args>,
    profiles: Profiles,
    baseline: Baseline,
    target: Target,
    /// What was written beside the reports, to be said after the results.
    remarks: Mutex<Vec<String>>,
}

fn plan(args: &Args, profiles: &Profiles, more: Vec<CaseFile>) -> Result<Plan> {
    let mut files = if args.no_builtin {
        Vec::new()
    } else {
        profiles.suite()?
    };
    let mut seen = HashSet::new();
    for path in &args.cases {
        let is_new =
            |file: &CaseFile| seen.insert(std::fs::canonicalize(&file.document.source.name).ok());
        files.extend(case::from_path(path)?.into_iter().filter(is_new));
    }
    files.extend(more);
    profiles.check_names(&files)?;
    let Args {
        filters,
        exact,
        skip,
        tag,
        shard,
        ..
    } = args.clone();
    Plan::new(
        files,
        &Selection {
            filters,
            exact,
            skips: skip,
            tags: tag,
            shard,
        },
    )
}

impl Job {
    /// The ids of the selected cases. No server need be named.
    pub fn list(flags: &Args) -> Result<Vec<String>> {
        flags.target.apply_limits();
        let args = flags.clone().or(config::defaults(&flags.target)?);
        Ok(plan(&args, &Profiles::new(&args.profile)?, Vec::new())?
            .own_ids()
            .map(str::to_owned)
            .collect())
    }

    pub fn new(flags: Args) -> Result<Self> {
        flags.target.apply_limits();
        let defaults = config::defaults(&flags.target)?;
        let configured_cases = defaults.cases.clone();
        let args = Args {
            target: flags.target.with_mcp_config()?,
            ..flags.clone()
        }
        .or(defaults);
        let mut job = Self::of(args, Vec::new())?;
        job.baseline = match &job.args.baseline {
            None if job.args.update_baseline => {
                return Err(Error::usage("--update-baseline needs --baseline FILE"));
            }
            // One that the config names need not exist yet.
            Some(path) if path.exists() || (flags.baseline.is_some() && !flags.update_baseline) => {
                Baseline::read(path)?
            }
            _ => Baseline::default(),
        };
        job.check_known_failures(&configured_cases)?;
        job.check_writable()?;
        Ok(Self {
            flags: Some(flags),
            ..job
        })
    }

    pub fn demo(args: Args) -> Result<Self> {
        Self::of(args, case::as_users("demo/cases.yaml")?)
    }

    fn of(args: Args, more: Vec<CaseFile>) -> Result<Self> {
        let mut target = args.target.open()?;
        args.var.iter().for_each(|(name, value)| {
            secrets::hide_if_secret(name, value, &format!("${{var.{name}}}"))
        });
        let settings = &mut target.settings;
        (settings.variables, settings.calls) = (args.var.clone(), args.call.clone());
        (settings.seed, settings.jobs) = (
            args.seed.unwrap_or_default(),
            args.jobs.map_or(1, Into::into),
        );
        settings.max_calls = args.max_calls.map_or(settings.max_calls, Into::into);
        settings.transcript = args.transcript.as_ref().map(|_| Transcript::new());
        settings.keeps_triggers = args.save_failures.is_some();
        if let run::Subject::Saved(listing) = &target.subject
            && let Some(problem) = crate::drive::roundtrip::unmatched(&args.call, &listing.catalog)
        {
            return Err(Error::usage(problem));
        }
        let profiles = Profiles::new(&args.profile)?;
        let plan = Arc::new(plan(&args, &profiles, more)?);
        Ok(Self {
            args,
            plan,
            flags: None,
            profiles,
            baseline: Baseline::default(),
            target,
            remarks: Mutex::default(),
        })
    }

    fn check_known_failures(&self, configured_cases: &[PathBuf]) -> Result<()> {
        let loaded: Vec<&str> = self
            .plan
            .cases()
            .map(|case| case.id())
            .chain(self.plan.left_out.iter().map(|about| about.id.as_str()))
            .collect();
        baseline::check_ids(
            self.baseline.entries.iter().chain(&self.args.accepted),
            &loaded,
            || {
                let files = configured_cases
                    .iter()
                    .map(|path| case::from_path(path))
                    .chain([profile::every_builtin()])
                    .flatten()
                    .flatten();
                files
                    .flat_map(|file| file.cases)
                    .map(|case| case.id().to_owned())
                    .collect()
            },
        )
    }

    fn check_writable(&self) -> Result<()> {
        let Args {
            transcript,
            baseline,
            update_baseline,
            save_failures,
            reports,
            ..
        } = &self.args;
        let in_folder = save_failures
            .as_ref()
            .map(|folder| folder.join("case.yaml"));
        let paths = [
            baseline.as_ref().filter(|_| *update_baseline),
            in_folder.as_ref(),
        ];
        paths
            .into_iter()
            .flatten()
            .try_for_each(|path| files::check_writable(path))?;
        let inputs = self
            .plan
            .files
            .iter()
            .filter(|file| !file.is_builtin())
            .map(|file| Path::new(&file.document.source.name));
        let others = [
            baseline,
            &self.args.target.tools,
            &self.args.target.config,
            &self.args.target.mcp_config,
        ];
        let inputs = inputs.chain(others.into_iter().flatten().map(PathBuf::as_path));
        reports.check_paths(transcript.as_deref(), inputs)
    }

    /// Runs the cases and writes the files. `begun` is called once there is something to test.
    pub fn run(&self, begun: impl FnOnce()) -> Result<Report> {
        let Target {
            subject,
            settings,
            description,
            ..
        } = &self.target;
        let mut report = match self.plan.files.is_empty() {
            true => Report::default(),
            false => crate::base::runtime::block_on(async {
                run::run(
                    &self.plan,
                    subject,
                    settings,
                    &Interrupt::on_signals(),
                    begun,
                )
                .await
            })?,
        };
        (report.target, report.profiles) = (description.clone(), self.profiles.names.clone());
        report.left_out.clone_from(&self.plan.left_out);
        self.profiles.assess(&mut report);
        if self.args.deny_warnings {
            report
                .results
                .iter_mut()
                .flat_map(|result| &mut result.findings)
                .for_each(|finding| finding.weigh(Level::Error));
        }
        let others = report
            .results
            .split_off(self.plan.own_ids().count().min(report.results.len()));
        report
            .results
            .extend(others.into_iter().filter(CaseResult::fails_run));
        baseline::accept(&self.args.accepted, &mut report);
        let baselined = self.apply_baseline(&mut report);
        if let Some(flags) = &self.flags {
            for result in report
                .results
                .iter_mut()
                .filter(|result| result.fails_run() && !report.interrupted)
            {
                result.rerun = Some(rerun::command(flags, result, settings.seed));
            }
        }
        // One file that cannot be written does not cost the others.
        let logged = settings
            .transcript
            .iter()
            .zip(&self.args.transcript)
            .try_for_each(|(transcript, path)| {
                super::write_or_print(Some(path), &transcript.text())
            });
        let outcomes = [
            self.args.reports.write(&report),
            logged,
            self.save_failures(&report),
            baselined,
        ];
        outcomes
            .into_iter()
            .collect::<Result<()>>()
            .map(|()| report)
    }

    fn apply_baseline(&self, report: &mut Report) -> Result<()> {
        let is_whole = !report.interrupted && report.aborted.is_none();
        match self
            .args
            .baseline
            .as_ref()
            .filter(|_| self.args.update_baseline)
        {
            Some(path) if is_whole => {
                let updated = self.baseline.updated(report);
                updated.write(path)?;
                self.remark(format!(
                    "{} now lists {}",
                    path.display(),
                    text::count(updated.entries.len(), "known failure")
                ));
            }
            _ => self.baseline.apply(report),
        }
        Ok(())
    }

    fn save_failures(&self, report: &Report) -> Result<()> {
        if let Some(folder) = &self.args.save_failures {
            let written = saved::save(folder, &self.plan, report, &self.args.var)?;
            self.remark(format!(
                "saved {} in {}",
                text::count(written.len(), "case file"),
                folder.display()
            ));
        }
        Ok(())
    }

    fn remark(&self, remark: String) {
        self.remarks
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(remark);
    }

    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.remarks.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
