//! Files under `snapshots/` that no step names.
//!
//! All case files beside the folder count, also those that this run leaves out. So a filter, a
//! skip or a failure never makes a snapshot look unused.

use super::definition::CaseFile;
use super::load::{files_below, from_path, is_read_in_folder, sorted_entries};
use super::snapshot::snapshot_folder;
use super::template;
use crate::base::error::{Error, Place};
use crate::base::files::{Document, Source};
use crate::base::json::Json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use wildmatch::WildMatch;

/// One of these is in most replies that have no tool list.
const REPLY_KEYS: [&str; 5] = ["content", "contents", "messages", "resources", "code"];

/// A doubt for each one beside these files.
pub(crate) fn unused_snapshots(files: &[CaseFile]) -> Vec<Error> {
    let own = files.iter().filter(|file| !file.is_builtin());
    let folders: BTreeSet<PathBuf> = own
        .map(|file| snapshot_folder(&file.document.source.name))
        .collect();
    let unused = folders.iter().filter(|folder| folder.is_dir());
    let doubts = unused
        .flat_map(|folder| unused_in(folder))
        .flatten()
        .map(|path| {
            Error::input("no step names this snapshot")
                .at(Place::file(&path))
                .with_fix("delete it, or give a step its name")
        });
    doubts.collect()
}

/// None if that cannot be told.
fn unused_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let names = names_beside(folder)?;
    let mut unused = files_below(folder).ok()?;
    unused.retain(|path| {
        path.extension().is_some_and(|ending| ending == "json")
            && name_of(path, folder).is_some_and(|name| !names.iter().any(|one| one.matches(&name)))
            && is_snapshot(path, !names.is_empty())
    });
    Some(unused)
}

/// A variable in a name matches anything.
fn names_beside(folder: &Path) -> Option<Vec<WildMatch>> {
    let mut names = Vec::new();
    for path in sorted_entries(&Path::new(".").join(folder.parent()?)).ok()? {
        if !path.is_file() || !is_read_in_folder(&path) || !may_name_snapshots(&path) {
            continue;
        }
        let files = match from_path(&path) {
            Ok(files) => files,
            Err(_) if Document::read(&path).is_ok_and(|other| other.value["cases"].is_null()) => {
                continue;
            }
            Err(_) => return None,
        };
        let steps = files.iter().flat_map(CaseFile::steps);
        for snapshot in steps.filter_map(|step| step.snapshot.as_ref()) {
            let glob = template::expand_text(&snapshot.name, &|_| Ok("*".into())).ok()?;
            names.push(WildMatch::new(&glob));
        }
    }
    Some(names)
}

fn may_name_snapshots(path: &Path) -> bool {
    Source::read(path).is_ok_and(|source| source.text.contains("snapshot"))
}

fn name_of(path: &Path, folder: &Path) -> Option<String> {
    let name = path.strip_prefix(folder).ok()?.with_extension("");
    Some(name.to_string_lossy().replace('\\', "/"))
}

/// A folder of this name may also hold tool lists, cases, or the files of another program.
fn is_snapshot(path: &Path, is_folder_in_use: bool) -> bool {
    let value = Document::read(path).map_or(Json::Null, |document| document.value);
    let has = |key: &&str| value.get(key).is_some();
    if is_folder_in_use {
        !["tools", "cases"].iter().any(has)
    } else {
        REPLY_KEYS.iter().any(has)
    }
}
