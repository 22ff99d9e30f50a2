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
        .flat_map(|folder| unused_in(folder, files))
        .flatten()
        .map(|path| {
            Error::input("no step names this snapshot")
                .at(Place::file(&path))
                .with_fix("delete it, or give a step its name")
        });
    doubts.collect()
}

/// None if that cannot be told.
fn unused_in(folder: &Path, loaded: &[CaseFile]) -> Option<Vec<PathBuf>> {
    let beside = case_files_beside(folder)?;
    let own = loaded
        .iter()
        .filter(|file| snapshot_folder(&file.document.source.name) == folder);
    let names: Vec<WildMatch> = own.chain(&beside).flat_map(names_in).collect();
    let mut unused = files_below(folder).ok()?;
    unused.retain(|path| {
        path.extension().is_some_and(|ending| ending == "json")
            && name_of(path, folder).is_some_and(|name| !names.iter().any(|one| one.matches(&name)))
            && is_snapshot(path, !names.is_empty())
    });
    Some(unused)
}

/// Those that may name a snapshot. None if one of them cannot be read.
fn case_files_beside(folder: &Path) -> Option<Vec<CaseFile>> {
    let mut files = Vec::new();
    for path in sorted_entries(&Path::new(".").join(folder.parent()?)).ok()? {
        if !path.is_file() || !is_read_in_folder(&path) || !may_name_snapshots(&path) {
            continue;
        }
        match from_path(&path) {
            Ok(read) => files.extend(read),
            Err(_) if Document::read(&path).is_ok_and(|other| other.value["cases"].is_null()) => {}
            Err(_) => return None,
        }
    }
    Some(files)
}

/// A variable in a name matches anything.
fn names_in(file: &CaseFile) -> impl Iterator<Item = WildMatch> {
    file.steps()
        .filter_map(|step| step.snapshot.as_ref())
        .flat_map(|snapshot| template::expand_text(&snapshot.name, &|_| Ok("*".into())))
        .map(|glob| WildMatch::new(&glob))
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
