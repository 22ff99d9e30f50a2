//! `mcp-conform explain`.

use crate::base::error::{Error, Result};
use crate::base::{secrets, text};
use crate::case::{self, Case, CaseFile};
use crate::cli::args::TargetArgs;
use crate::cli::{config, output};
use crate::model::about::Family;
use crate::model::results::CONNECTION_ID;
use crate::report::reference;
use crate::run::profile::{self, Profile};
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  mcp-conform explain portable/no-ref
  mcp-conform explain openai";

/// A run reports under this id, and no case file has it.
const CONNECTION_PAGE: &str = "\
This is no case. It holds what went wrong with a connection and met no case:
a server that does not start, a revision that cannot be opened, or a crash after the last reply.
Run again with --transcript FILE to see all that was sent and received.
";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExplainArgs {
    /// The id of a case, or the name of a client's profile
    #[arg(value_name = "ID")]
    id: String,
    /// Also look in this case file or folder. Repeatable [default: those of the config]
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
}

pub(crate) fn main(args: &ExplainArgs) -> Result<ExitCode> {
    let mut files = Vec::new();
    for path in case_paths(args) {
        files.extend(case::from_path(&path)?);
    }
    files.extend(profile::every_builtin()?);
    let page = page(&args.id, &files, &Profile::builtin()?)?;
    output::print(&text::visible_lines(&secrets::redact(&page)));
    Ok(ExitCode::SUCCESS)
}

fn case_paths(args: &ExplainArgs) -> Vec<PathBuf> {
    if !args.cases.is_empty() {
        return args.cases.clone();
    }
    // Built-in cases can be explained even where the config cannot be used.
    let configured = config::defaults(&TargetArgs::default());
    configured.unwrap_or_default().cases
}

fn page(id: &str, files: &[CaseFile], clients: &[Profile]) -> Result<String> {
    let rule = case::through::rule_of(id);
    let is_meant = |case: &&Case| case.is_named(id) || Some(case.id()) == rule.as_deref();
    for file in files {
        if let Some(case) = file.cases.iter().find(is_meant) {
            return Ok(reference::explain_case(file, case));
        }
    }
    if id == CONNECTION_ID {
        return Ok(format!("{CONNECTION_ID}\n\n{CONNECTION_PAGE}"));
    }
    let cases = files.iter().flat_map(|file| &file.cases);
    if let Some(client) = clients.iter().find(|client| client.name == id) {
        return Ok(reference::explain_client(client, cases));
    }
    let client_names = clients.iter().map(|client| client.name.as_str());
    let known = cases.map(Case::id).chain(client_names);
    let has_own_cases = files
        .iter()
        .flat_map(|file| &file.cases)
        .any(|case| !case.about.builtin);
    let looks_own = id.contains('/') && Family::of_id(id) == Family::Other;
    if looks_own && !has_own_cases && text::meant(id, known.clone()).is_none() {
        let problem = format!("no built-in case has the id `{}`", text::visible(id));
        return Err(Error::usage(problem).with_fix("for a case of your own, add --cases PATH"));
    }
    Err(Error::usage(text::unknown("id", id, known)))
}
