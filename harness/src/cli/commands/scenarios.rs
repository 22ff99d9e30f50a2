//! `mcp-conform client` and `mcp-conform proxy`. Each is `run` with other cases and fewer options.

use super::run;
use crate::base::error::{Error, Result};
use crate::cli::args::{RunArgs, TargetArgs};
use crate::drive::names_upstream;
use crate::model::program::Program;
use crate::report::FORMATS;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;

/// The options of `run` that mean something here, besides those of the reports.
const OPTIONS: [&str; 31] = [
    "filters",
    "cases",
    "no_builtin",
    "var",
    "tag",
    "skip",
    "exact",
    "list",
    "shard",
    "deny_warnings",
    "baseline",
    "update_baseline",
    "update_snapshots",
    "transcript",
    "jobs",
    "verbose",
    "format",
    "quiet",
    "color",
    "url",
    "protocol",
    "env",
    "cwd",
    "header",
    "ca_file",
    "timeout",
    "start_timeout",
    "max_bytes",
    "max_values",
    "no_config",
    "command",
];
/// Of those, the ones that only a proxy has.
const HTTP_OPTIONS: [&str; 3] = ["url", "header", "ca_file"];

const CLIENT_EXAMPLES: &str = "\
Examples:
  mcp-conform client -- python driver.py '${upstream}'
  mcp-conform client --junit reports/client.xml -- node driver.mjs '${upstream.url}'

A driver connects its SDK to the upstream. Then it reads one JSON-RPC request a line (tools/list, \
tools/call, resources/read, prompts/get), and writes one reply a line with what the SDK gave it.";

const PROXY_EXAMPLES: &str = "\
Examples:
  mcp-conform proxy -- npx mcp-remote '${upstream.url}'
  mcp-conform proxy --url 'http://127.0.0.1:${port}/mcp' -- npx mcp-proxy --host 127.0.0.1 \
--port '${port}' '${upstream}'";

/// The options of `proxy`, or else those of `client`.
pub(crate) struct ScenarioArgs<const IS_PROXY: bool>(RunArgs);

pub(crate) type ClientArgs = ScenarioArgs<false>;
pub(crate) type ProxyArgs = ScenarioArgs<true>;

impl<const IS_PROXY: bool> ScenarioArgs<IS_PROXY> {
    const PROGRAM: Program = if IS_PROXY {
        Program::Proxy
    } else {
        Program::Client
    };

    fn takes(id: &str) -> bool {
        let is_known = OPTIONS.contains(&id) || FORMATS.iter().any(|format| format.name == id);
        is_known && (IS_PROXY || !HTTP_OPTIONS.contains(&id))
    }

    fn reworded(option: Arg) -> Arg {
        let id = option.get_id().as_str();
        if !Self::takes(id) || id == "no_config" {
            return option.hide(true).help_heading(None);
        }
        let option = match option.get_help_heading() {
            Some("Server") if IS_PROXY => option.help_heading("Proxy"),
            Some("Server") => option.help_heading("Driver"),
            _ => option,
        };
        let help = match option.get_id().as_str() {
            "command" => {
                "The program and its arguments, after `--`. ${upstream} is its server as an \
                 executable, ${upstream.url} over HTTP, and ${upstream.sse} over HTTP+SSE"
            }
            "url" => {
                "Where the proxy listens, if not on stdio. ${port} is a free port, here and in the command"
            }
            "protocol" => {
                "A revision of the upstream, or `all`. Repeatable [default: the newest in each era]"
            }
            "env" => "An environment variable, which may hold ${upstream} too. Repeatable",
            "cwd" => "The program's working folder",
            "jobs" if IS_PROXY => {
                "How many scenarios run at once; with --url, always 1 [default: 1]"
            }
            "jobs" => "How many scenarios run at once [default: the number of cores, from 2 to 4]",
            "timeout" => "Seconds to wait for one request [default: 10]",
            "start_timeout" => "Seconds to wait for the program to start [default: 30]",
            _ => return option,
        };
        option.help(help).long_help(None)
    }
}

impl<const IS_PROXY: bool> Args for ScenarioArgs<IS_PROXY> {
    fn augment_args(command: Command) -> Command {
        let examples = if IS_PROXY {
            PROXY_EXAMPLES
        } else {
            CLIENT_EXAMPLES
        };
        RunArgs::augment_args(command)
            .mut_args(Self::reworded)
            .after_help(examples)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const IS_PROXY: bool> FromArgMatches for ScenarioArgs<IS_PROXY> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        for option in RunArgs::augment_args(Command::new("")).get_arguments() {
            let id = option.get_id().as_str();
            if !Self::takes(id) && matches.value_source(id) == Some(ValueSource::CommandLine) {
                let name = option.get_long().unwrap_or(id);
                let problem = format!("`{}` has no --{name}", Self::PROGRAM.command());
                return Err(clap::Error::raw(ErrorKind::UnknownArgument, problem));
            }
        }
        RunArgs::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

pub(crate) fn main<const IS_PROXY: bool>(args: ScenarioArgs<IS_PROXY>) -> Result<ExitCode> {
    let mut args = args.0;
    args.program = Some(ScenarioArgs::<IS_PROXY>::PROGRAM);
    // The config is about a server, and its reports and baseline are those of `run`.
    args.target.no_config = true;
    if !args.list {
        check_command(&args)?;
        args.target.port = free_port(&args)?;
    }
    run::main(args)
}

fn check_command(args: &RunArgs) -> Result<()> {
    let target = &args.target;
    if target.command.is_empty() {
        return Err(Error::usage("no program is named: give `-- COMMAND`"));
    }
    let of_env = target.env.iter().map(|(_, value)| value);
    if !target
        .command
        .iter()
        .chain(of_env)
        .any(|word| names_upstream(word))
    {
        return Err(
            Error::usage("the command does not say where the upstream is").with_fix(
                "write exactly '${upstream}', '${upstream.url}' or '${upstream.sse}' in it, in \
                 single quotes, since a shell would expand them",
            ),
        );
    }
    Ok(())
}

fn free_port(args: &RunArgs) -> Result<Option<u16>> {
    let target = &args.target;
    if !target
        .url
        .iter()
        .chain(&target.command)
        .any(|word| word.contains(TargetArgs::PORT))
    {
        return Ok(None);
    }
    let address =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|socket| socket.local_addr());
    let address = address.map_err(|error| Error::cannot("find a free port", error))?;
    Ok(Some(address.port()))
}
