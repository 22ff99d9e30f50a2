//! Which servers a run with `--all-servers`, or with several `--server`s, is for.

use super::{clients, own};
use crate::base::error::{Error, Place, Result};
use crate::base::text;
use crate::cli::args::RunArgs;
use indexmap::IndexSet;

/// Their names, or `None` for a run on one server.
pub(crate) fn several_servers(flags: &RunArgs) -> Result<Option<Vec<String>>> {
    let target = &flags.target;
    let wanted: IndexSet<&String> = target.servers.iter().collect();
    if !flags.all_servers && wanted.len() <= 1 {
        return Ok(None);
    }
    target.apply_limits();
    let (path, names) = match &target.mcp_config {
        Some(path) => (
            path.clone(),
            clients::server_names(path, flags.all_servers)?,
        ),
        None => own::server_names(target)?,
    };
    let problem = match wanted.iter().find(|name| !names.contains(name)) {
        _ if names.is_empty() => "it lists no server".to_owned(),
        Some(name) => text::unknown("server", name, names.iter().map(String::as_str)),
        None if flags.all_servers => return Ok(Some(names)),
        None => return Ok(Some(wanted.into_iter().cloned().collect())),
    };
    Err(Error::usage(problem).at(Place::file(&path)))
}
