//! The options of `run`, which the demo and `mcp_conform::test` use too.

use super::merge::{both, either};
use super::reports::ReportArgs;
use super::target::TargetArgs;
use super::values;
use crate::base::json::Json;
use crate::model::program::Program;
use crate::report::screen::Detail;
use crate::run::Selection;
use crate::run::Shard;
use crate::run::baseline::KnownFailure;
use libtest_mimic::{ColorSetting, FormatSetting};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  mcp-conform run -- npx -y @modelcontextprotocol/server-everything
  mcp-conform run --cases my-cases/ --junit reports/junit.xml -- python server.py
  mcp-conform run --call 'echo*' -- node server.js
  mcp-conform run --profile all --tools tools.json
  mcp-conform run --url https://example.com/mcp --oauth
  mcp-conform run --url https://example.com/mcp --header 'Authorization: Bearer ${env.TOKEN}'";

#[derive(clap::Args, Clone, Default)]
#[command(after_help = EXAMPLES, mut_arg("server", repeatable))]
pub(crate) struct RunArgs {
    /// Run only the cases whose id contains this
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Add a case file or folder. Repeatable
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Run only your own cases
    #[arg(long)]
    pub no_builtin: bool,
    /// spec, portable, sdk, all, a client's name or a profile file. Repeatable [default: portable]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,
    /// Run this installed client on the server's tools: a name, or a recipe file. Repeatable
    #[arg(long, value_name = "CLIENT", value_delimiter = ',')]
    pub through: Vec<String>,
    /// Allow generated calls to these tools; `read-only` means those with readOnlyHint. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub call: Vec<String>,
    /// The most generated calls that one tool gets in a run [default: 100, and more to make, read and remove things]
    #[arg(long, value_name = "N")]
    pub max_calls: Option<NonZeroUsize>,
    /// Seconds for all generated calls together [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub call_time: Option<Duration>,
    /// From the config: for a name or glob, the base arguments of generated calls.
    #[arg(skip)]
    pub arguments: Vec<(String, Json)>,
    /// A value for ${var.K} in case files. Repeatable
    #[arg(long, value_name = "K=V", value_parser = values::key_value)]
    pub var: Vec<(String, String)>,
    /// Run only the cases with this tag. Repeatable
    #[arg(long, value_name = "TAG")]
    pub tag: Vec<String>,
    /// Leave out the cases whose id contains this. Repeatable
    #[arg(long, value_name = "FILTER")]
    pub skip: Vec<String>,
    /// Match FILTER and --skip against the whole id
    #[arg(long)]
    pub exact: bool,
    /// List the selected cases and run nothing
    #[arg(long)]
    pub list: bool,
    /// Run the I-th of N shares of the case files, counted from 1
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub shard: Option<Shard>,
    /// Let warnings fail the run
    #[arg(long)]
    pub deny_warnings: bool,
    /// Fail where a smaller share of the tools had a successful call
    #[arg(long, value_name = "PERCENT", value_parser = values::percent)]
    pub min_coverage: Option<f64>,
    /// Known failures: these pass, a new one fails, and so does one that is gone
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Rewrite the baseline from this run, keeping its reasons
    #[arg(long)]
    pub update_baseline: bool,
    /// Write the files of `snapshot` steps from this run
    #[arg(long)]
    pub update_snapshots: bool,
    /// Accept what this case finds where it is an SDK's default behaviour. Repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub accept_sdk: Vec<String>,
    /// What the config accepts on purpose.
    #[arg(skip)]
    pub accepted: Vec<KnownFailure>,
    /// Write each failure as a case file that reproduces it
    #[arg(long, value_name = "DIR")]
    pub save_failures: Option<PathBuf>,
    /// Write all that is sent and received
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// The seed of generated input [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many server processes may be alive at once [default: 1]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run up to N of your cases at once on one connection. They must be independent [default: 1]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<NonZeroUsize>,
    /// List every case, and show each finding in full
    #[arg(short, long, overrides_with = "verbose")]
    pub verbose: bool,
    /// Print the cases as `cargo test` does: pretty, terse or json
    #[arg(long, value_enum, value_name = "FORMAT", hide_possible_values = true)]
    pub format: Option<FormatSetting>,
    /// Short for --format terse
    #[arg(short, long, conflicts_with = "format")]
    pub quiet: bool,
    /// When to use colours: auto, always or never; NO_COLOR is honoured
    #[arg(long, value_enum, value_name = "WHEN", hide_possible_values = true)]
    pub color: Option<ColorSetting>,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub target: TargetArgs,
    /// Test every server of mcp-conform.toml, or of --mcp-config, and compare them
    #[arg(long, help_heading = "Server", conflicts_with_all = ["server", "url", "tools", "command"])]
    pub all_servers: bool,
    /// The filters and `--call` need not match anything on this server, if they do on another.
    #[arg(skip)]
    pub is_one_of_several: bool,
    /// What `client` or `proxy` tests in place of a server.
    #[arg(skip)]
    pub program: Option<Program>,
}

/// Other commands take one `--server`.
fn repeatable(server: clap::Arg) -> clap::Arg {
    let help = "A server of mcp-conform.toml, or of --mcp-config. Repeat it to compare several";
    server.action(clap::ArgAction::Append).help(help)
}

impl RunArgs {
    /// These options, with those of `fallback` where they say nothing.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            profile: either(self.profile, fallback.profile),
            through: either(self.through, fallback.through),
            cases: either(self.cases, fallback.cases),
            call: either(self.call, fallback.call),
            var: both(self.var, fallback.var),
            baseline: self.baseline.or(fallback.baseline),
            deny_warnings: self.deny_warnings || fallback.deny_warnings,
            min_coverage: self.min_coverage.or(fallback.min_coverage),
            seed: self.seed.or(fallback.seed),
            jobs: self.jobs.or(fallback.jobs),
            concurrency: self.concurrency.or(fallback.concurrency),
            max_calls: self.max_calls.or(fallback.max_calls),
            call_time: self.call_time.or(fallback.call_time),
            arguments: both(self.arguments, fallback.arguments),
            accept_sdk: both(self.accept_sdk, fallback.accept_sdk),
            accepted: both(self.accepted, fallback.accepted),
            reports: self.reports.or(fallback.reports),
            target: self.target.or(fallback.target),
            ..self
        }
    }

    /// `--min-coverage`, where 0 turns off that of the config.
    pub fn least_coverage(&self) -> Option<f64> {
        self.min_coverage.filter(|percent| *percent > 0.0)
    }

    /// How much the screen shows. `None` where libtest's output is asked for in its place.
    pub fn detail(&self) -> Option<Detail> {
        if self.format.is_some() || self.quiet {
            None
        } else if self.verbose {
            Some(Detail::Full)
        } else {
            Some(Detail::Brief)
        }
    }

    pub fn selection(&self) -> Selection {
        Selection {
            filters: self.filters.clone(),
            exact: self.exact,
            skips: self.skip.clone(),
            tags: self.tag.clone(),
            shard: self.shard,
            may_be_empty: self.is_one_of_several,
        }
    }
}
