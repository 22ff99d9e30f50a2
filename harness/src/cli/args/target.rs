//! The options that say which server to test.

use super::merge::{both, either};
use super::oauth::OauthArgs;
use super::values;
use crate::base::limits;
use std::path::{Path, PathBuf};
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
    #[arg(id = "server", long, value_name = "NAME", action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["url", "tools", "command"])]
    pub servers: Vec<String>,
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
    #[arg(long, value_name = "K=V", value_parser = values::key_value)]
    pub env: Vec<(String, String)>,
    /// The server's working folder
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// An HTTP header; ${env.NAME} is expanded, and the value is kept out of all output.
    /// Repeatable
    #[arg(long, value_name = "K: V")]
    pub header: Vec<String>,
    /// A PEM file of further certificate authorities to trust
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Seconds to wait for one request [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub timeout: Option<Duration>,
    /// Seconds to wait for the server to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub start_timeout: Option<Duration>,
    /// The largest message, case file or tool list [default: 67108864]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_bytes: Option<usize>,
    /// The most values in one message or file, besides one for every 12 bytes [default: 500000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_values: Option<usize>,
    /// The most pages in one list [default: 10000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_pages: Option<usize>,
    /// The most tools in one list [default: 100000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_tools: Option<usize>,
    /// The most subschemas in one schema once references are inlined [default: 100000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_schema_nodes: Option<usize>,
    /// What `${port}` stands for, under `proxy`.
    #[arg(skip)]
    pub port: Option<u16>,
    /// A stdio server and its arguments, after `--`. No shell is involved;
    /// ${tmp} is a fresh folder
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
    #[command(flatten)]
    pub oauth: OauthArgs,
}

impl TargetArgs {
    pub const PORT: &str = "${port}";

    /// The files that these options name, which no report may replace.
    pub fn input_paths(&self) -> impl Iterator<Item = &Path> {
        let key = &self.oauth.client_key;
        let paths = [
            &self.tools,
            &self.config,
            &self.mcp_config,
            &self.ca_file,
            key,
        ];
        paths.into_iter().flatten().map(PathBuf::as_path)
    }

    /// The name of the server, where there is one server.
    pub fn server(&self) -> Option<&str> {
        self.servers.first().map(String::as_str)
    }

    /// Whether these options choose a server or tool list in any way.
    pub fn is_given(&self) -> bool {
        self.bypasses_configured_servers() || self.server().is_some()
    }

    /// Whether they choose one that is not among the servers of mcp-conform.toml.
    pub fn bypasses_configured_servers(&self) -> bool {
        self.has_command_or_url() || self.tools.is_some() || self.mcp_config.is_some()
    }

    pub fn has_command_or_url(&self) -> bool {
        !self.command.is_empty() || self.url.is_some()
    }

    /// These options, with those of `fallback` where they say nothing.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            command: either(self.command, fallback.command),
            servers: either(self.servers, fallback.servers),
            url: self.url.or(fallback.url),
            tools: self.tools.or(fallback.tools),
            protocol: either(self.protocol, fallback.protocol),
            env: both(self.env, fallback.env),
            cwd: self.cwd.or(fallback.cwd),
            header: both(self.header, fallback.header),
            ca_file: self.ca_file.or(fallback.ca_file),
            timeout: self.timeout.or(fallback.timeout),
            start_timeout: self.start_timeout.or(fallback.start_timeout),
            oauth: self.oauth.or(fallback.oauth),
            ..self
        }
    }

    /// Sets the limits of this process. Call it before any file is read.
    pub fn apply_limits(&self) {
        let options = [
            (&limits::MESSAGE_BYTES, self.max_bytes),
            (&limits::VALUES, self.max_values),
            (&limits::PAGES, self.max_pages),
            (&limits::TOOLS, self.max_tools),
            (&limits::SCHEMA_NODES, self.max_schema_nodes),
        ];
        for (limit, given) in options {
            if let Some(value) = given {
                limit.set(value);
            }
        }
    }
}
