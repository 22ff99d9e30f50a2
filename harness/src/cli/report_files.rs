//! Checking and writing the report files that the options ask for.

use super::args::ReportArgs;
use super::output::{means_stdout, write_pieces};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::report::{FORMATS, Reportable};
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

pub(super) fn paths(args: &ReportArgs) -> impl Iterator<Item = &Path> {
    FORMATS
        .iter()
        .flat_map(|format| args.paths_for(format.name))
        .map(PathBuf::as_path)
}

/// Whether a report goes to stdout, where nothing else should then be printed.
pub(super) fn takes_stdout(args: &ReportArgs) -> bool {
    paths(args).any(means_stdout)
}

/// Each output must be writable, and replace neither another output nor an input.
pub(super) fn check<'a>(
    outputs: impl Iterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let mut taken: HashSet<_> = inputs.into_iter().map(real_path).collect();
    for path in outputs.filter(|path| !means_stdout(path)) {
        // A device, such as /dev/null, may be named many times.
        let is_plain_file = path.is_file() || !path.exists();
        if is_plain_file && !taken.insert(real_path(path)) {
            return Err(Error::usage(format!(
                "{} is named twice; a report would replace an input or another report",
                path.display()
            )));
        }
        files::check_writable(path)?;
    }
    Ok(())
}

/// One spelling for all paths to a file, though it and its folders may not exist yet.
pub(super) fn real_path(path: &Path) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).ok()?.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Some(real)
}

/// Tries every file, even after one has failed, and returns the first error.
pub(super) fn write(args: &ReportArgs, content: Reportable<'_>) -> Result<()> {
    let mut outcome = Ok(());
    for format in FORMATS {
        for path in args.paths_for(format.name) {
            let written = (format.render)(content)
                .and_then(|text| write_pieces(Some(path), text, format.syntax));
            outcome = outcome.and(written);
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_spellings_of_a_file_that_is_yet_to_be_written_are_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let clashes = |one: &str, other: &str| {
            let paths = [one, other].map(|name| folder.path().join(name));
            check(paths.iter().map(PathBuf::as_path), []).is_err()
        };
        assert!(clashes("a.xml", "new/../a.xml"));
        assert!(!clashes("a.xml", "new/a.xml"));
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("new", folder.path().join("link")).unwrap();
            assert!(clashes("link/a.xml", "new/a.xml"));
        }
    }
}
