//! Finding case files, on disk and in the binary.

use super::definition::CaseFile;
use super::read::read_file;
use super::recognise::{holds_cases, is_other_data};
use super::snapshot::SNAPSHOT_FOLDER;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Origin, Source};
use crate::base::order::Order as _;
use include_dir::{Dir, DirEntry, include_dir};
use miniz_oxide::inflate::decompress_to_vec;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The folder cases/, in which build.rs has deflated each file.
static CASES: Dir<'_> = include_dir!("$OUT_DIR/cases");

const CASE_FILE_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

/// The name and text of each file under a folder of cases/, in order of name.
pub(crate) fn builtin_text(folder: &str) -> Vec<Source> {
    let mut pending = Vec::from_iter(CASES.get_entry(folder));
    let mut sources = Vec::new();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(inner) => pending.extend(inner.entries()),
            DirEntry::File(file) if is_case_file(file.path()) => {
                let name = format!("cases/{}", file.path().display()).replace('\\', "/");
                let bytes = decompress_to_vec(file.contents()).expect("build.rs has deflated it");
                let text = String::from_utf8(bytes)
                    .expect("the built-in cases are UTF-8")
                    .into();
                sources.push(Source { name, text });
            }
            DirEntry::File(_) => {}
        }
    }
    sources.order_with(|left, right| left.name.cmp(&right.name));
    sources
}

/// The built-in cases under a folder of cases/.
pub(crate) fn builtin(folder: &str) -> Result<Vec<CaseFile>> {
    embedded(folder, Origin::Builtin)
}

/// Cases from the binary that stand in for a user's own, as those of the demo do.
pub(crate) fn as_users(folder: &str) -> Result<Vec<CaseFile>> {
    embedded(folder, Origin::User)
}

fn embedded(folder: &str, origin: Origin) -> Result<Vec<CaseFile>> {
    builtin_text(folder)
        .into_iter()
        .map(|source| read_file(Document::parse(source)?, origin))
        .collect()
}

/// A case file, or those in and below a folder, in order of name.
pub(crate) fn from_path(path: &Path) -> Result<Vec<CaseFile>> {
    if path.is_dir() {
        from_folder(path)
    } else {
        Ok(vec![read_file(Document::read(path)?, Origin::User)?])
    }
}

/// About how many bytes [`from_path`] would read. What cannot be read counts as none.
pub(crate) fn size_at(path: &Path) -> u64 {
    let mut files = files_below(path).unwrap_or_else(|_| vec![path.to_owned()]);
    files.retain(|file| is_read_in_folder(file));
    let sizes = files.iter().filter_map(|file| file.metadata().ok());
    sizes.map(|metadata| metadata.len()).sum()
}

/// A user's case file that is not on disk.
pub(crate) fn from_text(name: &str, text: String) -> Result<CaseFile> {
    let source = Source {
        name: name.to_owned(),
        text: text.into(),
    };
    read_file(Document::parse(source)?, Origin::User)
}

/// The error names every file that is wrong, and not only the first.
fn from_folder(folder: &Path) -> Result<Vec<CaseFile>> {
    let mut files = Vec::new();
    let mut errors = Vec::new();
    for path in files_below(folder)? {
        if !is_read_in_folder(&path) || is_snapshot(&path, folder) {
            continue;
        }
        let file = match Document::read(&path) {
            // Tool lists live beside the cases that name them.
            Ok(document) if is_other_data(&document.value) => continue,
            Ok(document) => read_file(document, Origin::User),
            Err(error) => Err(error),
        };
        match file {
            Ok(file) => files.push(file),
            Err(error) => errors.push(error),
        }
    }
    Error::all(errors)?;
    if files.is_empty() {
        let folder = folder.display();
        return Err(Error::input(format!(
            "{folder} holds no case file (.yaml, .yml or .json)"
        )));
    }
    Ok(files)
}

/// A reply may look like anything. But a case file in a folder of that name is still read.
fn is_snapshot(path: &Path, root: &Path) -> bool {
    let below_root = path.strip_prefix(root).unwrap_or(path);
    below_root.iter().any(|part| part == SNAPSHOT_FOLDER)
        && path.extension().is_some_and(|ending| ending == "json")
        && match Document::read(path) {
            Ok(document) => document.value["cases"].is_null() || !holds_cases(&document.value),
            Err(_) => Source::read(path).is_ok_and(|source| !source.text.contains("\"cases\"")),
        }
}

pub(super) fn is_read_in_folder(path: &Path) -> bool {
    is_case_file(path) && !is_hidden(path)
}

pub(super) fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

fn is_case_file(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    CASE_FILE_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// Every file in and below a folder, but for those in hidden folders and in `node_modules`.
pub(super) fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    walk(folder, &mut HashSet::new())
}

/// Links are followed. A folder that several of them lead to is read once, so a loop is no error.
fn walk(folder: &Path, visited: &mut HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let unreadable = |error| Error::cannot(format!("read {}", folder.display()), error);
    let mut found = Vec::new();
    if !visited.insert(folder.canonicalize().map_err(unreadable)?) {
        return Ok(found);
    }
    for path in sorted_entries(folder).map_err(unreadable)? {
        if !path.is_dir() {
            found.push(path);
        } else if !is_hidden(&path) && !path.ends_with("node_modules") {
            found.extend(walk(&path, visited)?);
        }
    }
    Ok(found)
}

pub(super) fn sorted_entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.order();
    Ok(paths)
}

pub(crate) fn check_unique_ids<'a>(files: impl IntoIterator<Item = &'a CaseFile>) -> Result<()> {
    let mut first_use = HashMap::new();
    for file in files {
        for case in &file.cases {
            if let Some((other_file, other)) = first_use.insert(case.id(), (file, case)) {
                let place = if other.about.builtin {
                    "by a built-in case".to_owned()
                } else {
                    format!("at {}", other_file.document.place(&other.at))
                };
                let problem = format!("duplicate id `{}`: it is already used {place}", case.id());
                return Err(file.document.error(&format!("{}/id", case.at), problem));
            }
        }
    }
    Ok(())
}

/// A copy of a file with only one of its cases.
pub(crate) fn only(file: &CaseFile, case: usize) -> Result<CaseFile> {
    let origin = if file.is_builtin() {
        Origin::Builtin
    } else {
        Origin::User
    };
    let mut copy = read_file(file.document.clone(), origin)?;
    copy.cases = vec![copy.cases.swap_remove(case)];
    Ok(copy)
}
