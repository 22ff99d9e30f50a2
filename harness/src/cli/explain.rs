//! `mcp-conform explain`.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::case;
use crate::case::Case;
use crate::report::reference;
use crate::run::profile;
use crate::run::profile::Profile;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mcp-conform explain portable/no-ref\n  mcp-conform explain openai"
)]
pub(super) struct Args {
    /// The id of a case, or the name of a client's profile
    #[arg(value_name = "ID")]
    id: String,
    /// Also look in this case file or folder. Repeatable [default: those of the config]
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let mut files = Vec::new();
    let configured = || {
        super::config::defaults(&Default::default())
            .map(|options| options.cases)
            .unwrap_or_default()
    };
    for path in &if args.cases.is_empty() {
        configured()
    } else {
        args.cases.clone()
    } {
        files.extend(case::from_path(path)?);
    }
    files.extend(profile::every_builtin()?);
    let cases = || {
        files
            .iter()
            .flat_map(|file| file.cases.iter().map(move |case| (file, case)))
    };
    let clients = Profile::builtin()?;
    let page = match (
        cases().find(|(_, case)| case.id() == args.id),
        clients.iter().find(|client| client.name == args.id),
    ) {
        (Some((file, case)), _) => reference::explain_case(file, case),
        (None, Some(client)) => reference::explain_client(client, cases().map(|(_, case)| case)),
        (None, None) => {
            let known = cases()
                .map(|(_, case)| Case::id(case))
                .chain(clients.iter().map(|client| client.name.as_str()));
            return Err(Error::usage(text::unknown("id", &args.id, known)));
        }
    };
    super::print(&text::visible_lines(&page));
    Ok(0)
}
