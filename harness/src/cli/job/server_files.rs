//! Finding the user's files that stand for the server.

use crate::case::{Body, CaseFile};
use crate::cli::args::TargetArgs;
use crate::cli::config::FILE_NAME;
use crate::model::results::ServerFiles;
use std::path::{Path, PathBuf};

/// The endings of the files in a command that hold a server's source.
const SCRIPTS: [&str; 10] = [
    "py", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "go", "sh",
];

pub(super) fn of(target: &TargetArgs, case_files: &[CaseFile]) -> ServerFiles {
    let mut tool_lists = Vec::from_iter(target.tools.clone());
    for file in case_files.iter().filter(|file| !file.is_builtin()) {
        tool_lists.extend(snapshots(file));
    }
    let main = (target.tools.clone())
        .or_else(|| script(target))
        .or_else(|| target.mcp_config.clone())
        .or_else(|| target.config.clone())
        // SARIF viewers need some file. This is the one that names a server, even if there is none.
        .unwrap_or_else(|| FILE_NAME.into());
    ServerFiles {
        tool_lists,
        main: Some(main),
    }
}

/// The tool lists that the file's `drift` cases hold against the server.
fn snapshots(file: &CaseFile) -> Vec<PathBuf> {
    let own_path = Path::new(&file.document.source.name);
    let mut found = Vec::new();
    for case in &file.cases {
        if let Body::Drift(drift) = &case.body
            && drift.after.is_none()
            && let Some(written) = file.written(case)
            && let Some(name) = written["drift"]["before"].as_str()
        {
            found.push(own_path.parent().unwrap_or(own_path).join(name));
        }
    }
    found
}

fn script(target: &TargetArgs) -> Option<PathBuf> {
    let folder = target.cwd.clone().unwrap_or_default();
    let mut paths = target.command.iter().map(|word| folder.join(word));
    paths.find(|path| {
        let ending = path.extension().and_then(|ending| ending.to_str());
        ending.is_some_and(|ending| SCRIPTS.contains(&ending)) && path.is_file()
    })
}
