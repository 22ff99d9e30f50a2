//! Files in a folder that hold cases, but whose names keep them from being read, and broken links to folders.

use super::load::{files_below, is_hidden, is_read_in_folder};
use super::recognise::holds_cases;
use crate::base::error::{Error, Place};
use crate::base::files::{Document, Source};
use std::path::{Path, PathBuf};

/// A larger file with another ending is taken to be data.
const MOST_BYTES: u64 = 1 << 20;
/// What editors and `patch` add to the name of a copy.
const BACKUP_ENDINGS: [&str; 3] = ["~", ".bak", ".orig"];

/// A doubt for each such file below `paths`, unless it is itself one of them.
pub(crate) fn passed_over(paths: &[PathBuf]) -> Vec<Error> {
    let mut seen: Vec<PathBuf> = paths.iter().flat_map(|path| path.canonicalize()).collect();
    let mut doubts = Vec::new();
    for folder in paths.iter().filter(|path| path.is_dir()) {
        // Loading the cases reports a folder that cannot be read.
        for path in files_below(folder).unwrap_or_default() {
            if path.extension().is_none() && !is_hidden(&path) && !path.exists() {
                let problem = Error::input("this link leads nowhere, so no case is read from it");
                doubts.push(
                    problem
                        .at(Place::file(&path))
                        .with_fix("mend it, or remove it"),
                );
            } else if !is_read_in_folder(&path)
                && !is_backup(&path)
                && has_cases(&path)
                && let Ok(real_path) = path.canonicalize()
                && !seen.contains(&real_path)
            {
                seen.push(real_path);
                doubts.push(doubt(&path));
            }
        }
    }
    doubts
}

fn is_backup(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let mut originals = BACKUP_ENDINGS
        .iter()
        .filter_map(|ending| name.strip_suffix(ending));
    originals.any(|original| Path::new(original).is_file())
}

fn has_cases(path: &Path) -> bool {
    let is_small_file = path
        .metadata()
        .is_ok_and(|about| about.is_file() && about.len() <= MOST_BYTES);
    if !is_small_file {
        return false;
    }
    let Ok(source) = Source::read(path) else {
        return false;
    };
    let readers = [
        Document::parse,
        Document::json_with_comments,
        Document::toml,
    ];
    source.text.contains("cases")
        && readers
            .iter()
            .any(|read| read(source.clone()).is_ok_and(|document| holds_cases(&document.value)))
}

fn doubt(path: &Path) -> Error {
    let fix = if is_hidden(path) {
        "take the dot from the start of its name, or move it out of the folder"
    } else {
        "save it as .yaml, .yml or .json, or move it out of the folder"
    };
    Error::input("this file holds cases, but is not read because of its name")
        .at(Place::file(path))
        .with_fix(fix)
}
