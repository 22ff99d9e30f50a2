//! Reading and checking all that a run needs, so that bad input is found before anything is sent.

use super::head_start::HeadStart;
use crate::base::error::{Error, Result};
use crate::base::{files, secrets};
use crate::case::recipe::Recipe;
use crate::case::{self, CaseFile};
use crate::cli::args::RunArgs;
use crate::cli::target::{TestTarget, expand};
use crate::cli::{config, output, report_files};
use crate::drive::{Protocols, Settings, Snapshots, explore};
use crate::model::program::Program;
use crate::run::baseline::{self, Baseline, KnownFailure};
use crate::run::profile::{self, Profiles};
use crate::run::{self, MinCoverage, Plan, Subject};
use crate::talk::record::Record;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// A run that is ready to start.
pub(crate) struct Job {
    /// The options, with those of the config filled in.
    pub(super) args: RunArgs,
    /// The options as they were typed, for the commands that run a case again. The demo has none.
    pub(super) flags: Option<RunArgs>,
    pub(super) plan: Arc<Plan>,
    pub(super) profiles: Profiles,
    pub(super) baseline: Baseline,
    pub(super) target: TestTarget,
    pub(super) head_start: HeadStart,
    /// What may be wrong with the input. These belong to no case, so no result can carry them.
    pub(super) doubts: Vec<Error>,
    /// They may hold cases, and are not read.
    pub(super) unread_files: Vec<String>,
}

/// Whether a run with `flags` has a result for its coverage.
pub(crate) fn gates_coverage(flags: &RunArgs) -> Result<bool> {
    let args = flags.clone().or(config::defaults(&flags.target)?);
    Ok(args.least_coverage().is_some())
}

/// The ids of the cases that `flags` select. No server need be named.
pub(crate) fn selected_ids(flags: &RunArgs) -> Result<Vec<String>> {
    flags.target.apply_limits();
    let args = flags.clone().or(config::defaults(&flags.target)?);
    let profiles = Profiles::new(&args.profile)?;
    let plan = plan(
        &args,
        &profiles,
        &Recipe::load_all(&args.through)?,
        Vec::new(),
    )?;
    Ok(plan.own_ids().map(str::to_owned).collect())
}

impl Job {
    pub fn new(flags: RunArgs) -> Result<Self> {
        if config::several_servers(&flags)?.is_some() {
            return Err(Error::usage("only `mcp-conform run` takes several servers"));
        }
        let job = Self::without_warnings(flags)?;
        for doubt in &job.doubts {
            output::warn(doubt);
        }
        Ok(job)
    }

    pub fn plan(&self) -> Arc<Plan> {
        Arc::clone(&self.plan)
    }

    pub(super) fn without_warnings(flags: RunArgs) -> Result<Self> {
        flags.target.apply_limits();
        let defaults = config::defaults(&flags.target)?;
        let configured_cases = defaults.cases.clone();
        let mut args = flags.clone();
        args.target = config::with_listed_server(&flags.target)?;

        let mut job = Self::with_extra_cases(args.or(defaults), Vec::new())?;
        job.baseline = read_baseline(&job.args, &flags)?;
        job.baseline.server = job.args.target.server().map(str::to_owned);
        job.baseline.has_chosen_revisions =
            matches!(job.target.settings.protocols, Protocols::Exactly(_));
        let server = job.args.target.server();
        job.args.accepted.retain(|entry| entry.is_for(server));
        let of_sdks = job
            .args
            .accept_sdk
            .iter()
            .map(|id| KnownFailure::of_sdks(id));
        job.args.accepted.extend(of_sdks);
        job.flags = Some(flags);
        job.check_known_failures(&configured_cases)?;
        job.check_outputs()?;
        let unread = case::passed_over(&job.args.cases);
        job.unread_files = Vec::from_iter(
            unread
                .iter()
                .filter_map(|doubt| Some(doubt.place()?.file.clone())),
        );
        job.doubts = [unread, job.find_doubts()?].concat();
        if job.args.deny_warnings {
            Error::all(job.doubts.clone())?;
        }
        Ok(job)
    }

    /// Takes `args` as they are, with no config and no baseline.
    pub fn with_extra_cases(mut args: RunArgs, extra: Vec<CaseFile>) -> Result<Self> {
        let mut target = TestTarget::open(&args.target)?;
        for (name, value) in &mut args.var {
            // A printed command has this in the place of a secret.
            if secrets::looks_secret(name) && value.starts_with("${env.") {
                *value = expand(value, &target.settings)?;
            }
            secrets::hide_if_secret(name, value, &format!("${{var.{name}}}"));
        }
        apply_options(&args, &mut target.settings);
        if let Subject::Saved(listing) = &target.subject
            && !args.is_one_of_several
            && let Some(problem) = explore::unmatched(&args.call, &listing.catalog)
        {
            return Err(Error::usage(problem));
        }
        let profiles = Profiles::new(&args.profile)?;
        target.settings.through = Recipe::load_all(&args.through)?;
        let head_start = HeadStart::if_worthwhile(&args, &target)?;
        let plan = Arc::new(plan(&args, &profiles, &target.settings.through, extra)?);
        Ok(Self {
            args,
            flags: None,
            plan,
            profiles,
            baseline: Baseline::default(),
            target,
            head_start,
            doubts: Vec::new(),
            unread_files: Vec::new(),
        })
    }

    /// Each entry of the baseline and of `[[accept]]` must name a case that exists.
    fn check_known_failures(&self, configured_cases: &[PathBuf]) -> Result<()> {
        let planned = self.plan.cases().map(|case| case.id());
        let left_out = self.plan.left_out.iter().map(|about| about.id.as_str());
        let loaded: Vec<&str> = planned.chain(left_out).collect();
        let entries = self.baseline.own_entries().chain(&self.args.accepted);
        baseline::check_ids(entries, &loaded, || ids_in_other_runs(configured_cases))
    }

    fn find_doubts(&self) -> Result<Vec<Error>> {
        let mut doubts = case::unused_snapshots(&self.plan.files);
        doubts.extend(self.profiles.doubts(&self.plan.files)?);
        for file in self.plan.files.iter().filter(|file| !file.is_builtin()) {
            doubts.extend(case::doubts::outside_cases(file));
        }
        Ok(doubts)
    }

    fn check_outputs(&self) -> Result<()> {
        let args = &self.args;
        if let Some(path) = self.baseline_to_update() {
            files::check_writable(path)?;
        }
        if let Some(folder) = &args.save_failures {
            files::check_writable(&folder.join("case.yaml"))?;
        }
        let outputs = report_files::paths(&args.reports).chain(args.transcript.as_deref());
        report_files::check(outputs, self.input_paths())
    }

    pub(super) fn input_paths(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        for file in &self.plan.files {
            if !file.is_builtin() {
                paths.push(Path::new(&file.document.source.name));
            }
        }
        paths.extend(self.args.through.iter().map(Path::new));
        paths.extend(self.args.baseline.as_deref());
        paths.extend(self.args.target.input_paths());
        paths
    }

    /// An empty shard has nothing to measure.
    pub(super) fn min_coverage(&self) -> Option<MinCoverage> {
        let percent = self.args.least_coverage()?;
        let is_typed = self
            .flags
            .as_ref()
            .is_some_and(|flags| flags.min_coverage.is_some());
        let is_empty_shard = self.plan.files.is_empty() && self.args.shard.is_some();
        (!is_empty_shard).then_some(MinCoverage {
            percent,
            is_for_whole_runs: !is_typed,
        })
    }

    pub(super) fn baseline_to_update(&self) -> Option<&Path> {
        if self.args.update_baseline {
            self.args.baseline.as_deref()
        } else {
            None
        }
    }
}

fn apply_options(args: &RunArgs, settings: &mut Settings) {
    settings.variables = args.var.clone();
    settings.calls = args.call.clone();
    settings.shares_calls = args.is_one_of_several;
    settings.seed = args.seed.unwrap_or_default();
    settings.jobs = args.jobs.map_or(1, NonZeroUsize::get);
    settings.concurrency = args.concurrency.map_or(1, NonZeroUsize::get);
    settings.max_calls = args.max_calls.map(NonZeroUsize::get);
    settings.call_time = args.call_time.unwrap_or(settings.call_time);
    settings.arguments.clone_from(&args.arguments);
    if args.transcript.is_some() {
        settings.record = Some(Record::new());
    }
    settings.snapshots = Snapshots::new(args.update_snapshots);
    settings.keeps_history = args.save_failures.is_some();
    if let Some(program) = args.program {
        apply_scenario_options(args, program, settings);
    }
}

/// The upstream answers at once, and each scenario is a process, so the defaults differ.
fn apply_scenario_options(args: &RunArgs, program: Program, settings: &mut Settings) {
    let target = &args.target;
    settings.program = Some(program);
    settings.timeout = target.timeout.unwrap_or(Duration::from_secs(10));
    settings.start_timeout = target.start_timeout.unwrap_or(Duration::from_secs(30));
    if target.url.is_some() {
        // Only one process can listen there.
        settings.jobs = 1;
    } else if args.jobs.is_none() && program == Program::Client {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        settings.jobs = cores.clamp(2, 4);
    }
}

fn plan(
    args: &RunArgs,
    profiles: &Profiles,
    clients: &[Recipe],
    extra: Vec<CaseFile>,
) -> Result<Plan> {
    let mut files = Vec::new();
    if !args.no_builtin {
        files.extend(match args.program {
            Some(program) => run::scenario_suite(program)?,
            None => profiles.suite()?,
        });
    }
    for client in clients {
        files.extend(case::through::cases_for(client)?);
    }
    files.extend(read_each_once(&args.cases)?);
    files.extend(extra);
    profiles.check_names(&files)?;
    Plan::new(files, &args.selection())
}

/// A file may be reached twice, as by `--cases dir --cases dir/a.yaml`.
fn read_each_once(paths: &[PathBuf]) -> Result<Vec<CaseFile>> {
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for path in paths {
        for file in case::from_path(path)? {
            let real_path = std::fs::canonicalize(&file.document.source.name).ok();
            if seen.insert(real_path) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

fn read_baseline(args: &RunArgs, flags: &RunArgs) -> Result<Baseline> {
    let Some(path) = &args.baseline else {
        if args.update_baseline {
            return Err(Error::usage("--update-baseline needs --baseline FILE"));
        }
        return Ok(Baseline::default());
    };
    // A baseline that only the config names, or that this run writes, need not exist yet.
    let must_exist = flags.baseline.is_some() && !flags.update_baseline;
    if must_exist || path.exists() {
        Baseline::read(path)
    } else {
        Ok(Baseline::default())
    }
}

/// The ids that other flags could load: those of the config's cases and of every profile.
/// Files that cannot be read are passed over, since this run does not need them.
fn ids_in_other_runs(configured_cases: &[PathBuf]) -> Vec<String> {
    let mut files = Vec::new();
    for path in configured_cases {
        files.extend(case::from_path(path).unwrap_or_default());
    }
    files.extend(profile::every_builtin().unwrap_or_default());
    let cases = files.iter().flat_map(|file| &file.cases);
    cases.map(|case| case.id().to_owned()).collect()
}
