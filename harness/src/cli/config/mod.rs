//! Options that come from files. Flags win over `--mcp-config`, which wins over mcp-conform.toml.

mod choice;
mod clients;
mod env_file;
mod own;

pub(super) use choice::several_servers;
pub(super) use clients::with_listed_server;
pub(super) use own::{FILE_NAME, defaults, shared_reports};
