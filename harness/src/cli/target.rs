//! The options that say which server to test, shared by all commands.

use crate::base::error::{Error, Result};
use crate::base::interrupt::Interrupt;
use crate::base::limits;
use crate::base::secrets;
use crate::drive::{Progress, Protocols, Settings};
use crate::model::catalog::Catalog;
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::run;
use crate::run::Subject;
use crate::talk::wire::{Endpoint, HttpEndpoint, Launch};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Server")]
pub(crate) struct TargetArgs {
    /// An HTTP server. With a command too, that is started and waited for
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,
    /// A saved tool list; cases that need a server are skipped
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command"])]
    pub tools: Option<PathBuf>,
    /// A server of mcp-conform.toml, or of --mcp-config
    #[arg(long, value_name = "NAME", conflicts_with_all = ["url", "tools", "command"])]
    pub server: Option<String>,
    /// The `mcpServers` or `servers` file of Claude, Cursor or VS Code
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "tools", "command"])]
    pub mcp_config: Option<PathBuf>,
    /// The config to read [default: mcp-conform.toml, if it is in this folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no config
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// A revision to test, or `all`. Repeatable [default: the newest in each era]
    #[arg(long, value_name = "REVISION", value_delimiter = ',')]
    pub protocol: Vec<String>,
    /// An environment variable for the server, which also inherits this one's. Repeatable
    #[arg(long, value_name = "K=V", value_parser = super::key_value)]
    pub env: Vec<(String, String)>,
    /// The server's working folder
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// An HTTP header; ${env.NAME} is expanded, and the value is kept out of all output. Repeatable
    #[arg(long, value_name = "K: V")]
    pub header: Vec<String>,
    /// A PEM file of further certificate authorities to trust
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Seconds to wait for one request [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Seconds to wait for the server to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub start_timeout: Option<Duration>,
    /// The largest message, case file or tool list [default: 67108864]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_bytes: Option<usize>,
    /// The most pages in one list [default: 10000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_pages: Option<usize>,
    /// The most tools in one list [default: 100000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_tools: Option<usize>,
    /// The most subschemas in one schema once references are inlined [default: 100000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_schema_nodes: Option<usize>,
    /// A stdio server and its arguments, after `--`. No shell is involved; ${tmp} is a fresh folder
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    text.parse()
        .ok()
        .and_then(limits::seconds)
        .ok_or_else(|| "give a number of seconds above zero".to_owned())
}

/// A server or tool list, ready to be tested.
pub(crate) struct Target {
    pub subject: Subject,
    pub settings: Settings,
    /// The command, address or file, with secrets still in it.
    pub description: String,
    /// Removed with the target.
    _tmp: tempfile::TempDir,
}

impl TargetArgs {
    pub fn is_given(&self) -> bool {
        self.names_a_server() || self.server.is_some()
    }

    /// Other than by its name in the config.
    pub(super) fn names_a_server(&self) -> bool {
        self.url.is_some()
            || self.tools.is_some()
            || !self.command.is_empty()
            || self.mcp_config.is_some()
    }

    pub(super) fn with_mcp_config(&self) -> Result<Self> {
        let listed = self
            .mcp_config
            .as_ref()
            .map(|path| super::mcp_config::server(path, self.server.as_deref()))
            .transpose()?;
        Ok(self.clone().or(listed.unwrap_or_default()))
    }

    /// With what the configs say filled in.
    pub(super) fn configured(&self) -> Result<Self> {
        self.apply_limits();
        Ok(self
            .with_mcp_config()?
            .or(super::config::defaults(self)?.target))
    }

    /// Call before any file is read.
    pub fn apply_limits(&self) {
        let limits = [
            (&limits::MESSAGE_BYTES, self.max_bytes),
            (&limits::PAGES, self.max_pages),
            (&limits::TOOLS, self.max_tools),
            (&limits::SCHEMA_NODES, self.max_schema_nodes),
        ];
        limits
            .into_iter()
            .for_each(|(limit, value)| value.into_iter().for_each(|value| limit.set(value)));
    }

    pub fn resolve(&self) -> Result<Target> {
        self.configured()?.open()
    }

    /// As [`Self::resolve`], for options that are complete.
    pub(super) fn open(&self) -> Result<Target> {
        let tmp = tempfile::Builder::new().prefix("mcp-conform-").tempdir();
        let tmp = tmp.map_err(|error| Error::cannot("make a temporary folder", error))?;
        // Servers that confine themselves to a folder compare real paths.
        let real = if cfg!(unix) {
            tmp.path().canonicalize().ok()
        } else {
            None
        };
        let mut settings = Settings::new(real.unwrap_or_else(|| tmp.path().to_owned()));
        secrets::hide_environment();
        for (name, value) in &self.env {
            let value = expand(value, &settings)?;
            secrets::hide_if_secret(name, &value, &format!("${{env.{name}}}"));
            settings.env.push((name.clone(), value));
        }
        settings.protocols = self.protocols()?;
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.start_timeout = self.start_timeout.unwrap_or(settings.start_timeout);
        settings.progress = Progress::on_terminal();
        let (subject, description) = match (&self.tools, &self.url, self.launch(&settings)?) {
            (Some(path), ..) => (
                Subject::Saved(Arc::new(Listing::new(Catalog::read(path)?))),
                path.display().to_string(),
            ),
            (_, Some(url), launch) => (
                Subject::Live(Endpoint::Http(Box::new(HttpEndpoint {
                    launch,
                    ..self.http(url, &settings)?
                }))),
                url.clone(),
            ),
            _ if !self.header.is_empty() => {
                return Err(Error::usage(
                    "--header needs --url; pass a stdio server's secrets with --env",
                ));
            }
            (.., Some(launch)) => (
                Subject::Live(Endpoint::Stdio(launch)),
                self.command.join(" "),
            ),
            _ => {
                return Err(Error::usage(
                    "no server is named: give `-- COMMAND`, --url URL or --tools FILE, or write a config with `mcp-conform init`",
                ));
            }
        };
        Ok(Target {
            subject,
            settings,
            description,
            _tmp: tmp,
        })
    }

    fn protocols(&self) -> Result<Protocols> {
        let named = self
            .protocol
            .iter()
            .filter(|name| *name != "all")
            .map(|name| Revision::parse(name).map_err(Error::usage));
        let named = named.collect::<Result<Vec<_>>>()?;
        Ok(
            match Vec::from_iter(
                Revision::ALL
                    .into_iter()
                    .filter(|revision| named.contains(revision)),
            ) {
                _ if named.len() < self.protocol.len() => Protocols::All,
                none if none.is_empty() => Protocols::Newest,
                wanted => Protocols::Exactly(wanted),
            },
        )
    }

    fn launch(&self, settings: &Settings) -> Result<Option<Launch>> {
        let words = self
            .command
            .iter()
            .map(|word| expand(word, settings))
            .collect::<Result<Vec<_>>>()?;
        secrets::hide_in_arguments(&words);
        let cwd = self
            .cwd
            .as_ref()
            .map(|cwd| expand(&cwd.to_string_lossy(), settings).map(PathBuf::from))
            .transpose()?;
        Ok(words.split_first().map(|(program, arguments)| Launch {
            program: program.clone(),
            arguments: arguments.to_vec(),
            env: settings.env.clone(),
            cwd,
        }))
    }

    fn http(&self, url: &str, settings: &Settings) -> Result<HttpEndpoint> {
        let mut headers = Vec::new();
        for header in &self.header {
            let (name, written) = header
                .split_once(':')
                .ok_or_else(|| Error::usage("write a --header as 'Name: value'"))?;
            let (name, value) = (name.trim(), expand(written.trim(), settings)?);
            variables_in(written).for_each(|variable| {
                secrets::hide_header(
                    name,
                    &expand(variable, settings).unwrap_or_default(),
                    variable,
                )
            });
            secrets::hide_header(name, &value, &secrets::placeholder(name));
            headers.push((name.to_owned(), value));
        }
        let url = expand(url, settings)?;
        secrets::hide_in_arguments(std::slice::from_ref(&url));
        let read = |path: &PathBuf| {
            std::fs::read(path)
                .map_err(|error| Error::cannot(format!("read {}", path.display()), error))
        };
        Ok(HttpEndpoint {
            authorities: self.ca_file.as_ref().map(read).transpose()?,
            ..HttpEndpoint::new(&url, headers).map_err(Error::usage)?
        })
    }
}

/// Each `${tmp}` and `${env.NAME}` in `text`. Any other `${...}` may be meant for a shell.
fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    let whole = |(start, _): (usize, &str)| Some(&text[start..=start + text[start..].find('}')?]);
    text.match_indices("${")
        .filter_map(whole)
        .filter(|variable| *variable == "${tmp}" || variable.starts_with("${env."))
}

fn expand(text: &str, settings: &Settings) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((variable, (before, after))) = variables_in(rest)
        .next()
        .and_then(|variable| Some((variable, rest.split_once(variable)?)))
    {
        let value = crate::drive::Variables::new(settings).expand_text(variable);
        expanded += &[
            before,
            &value.map_err(|_| {
                Error::usage(format!(
                    "`{variable}` has no value: that environment variable is not set"
                ))
            })?,
        ]
        .concat();
        rest = after;
    }
    Ok(expanded + rest)
}

impl Target {
    /// The tool list, from the file or from one start of the server.
    pub fn catalog(&self) -> Result<Catalog> {
        let fetch = async {
            run::fetch_catalog(&self.subject, &self.settings, &Interrupt::on_signals()).await
        };
        Ok(crate::base::runtime::block_on(fetch)??)
    }
}
