//! Finding case files, on disk and in the binary.

use super::CaseFile;
use super::read::read_file;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Source};
use include_dir::{Dir, DirEntry, include_dir};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

static CASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// The name and text of each file under a folder of cases/, in order of name.
pub(crate) fn builtin_text(folder: &str) -> Vec<Source> {
    let (mut pending, mut sources) = (Vec::from_iter(CASES.get_entry(folder)), Vec::new());
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(inner) => pending.extend(inner.entries()),
            DirEntry::File(file) if is_case_file(file.path()) => {
                let name = format!("cases/{}", file.path().display()).replace('\\', "/");
                sources.extend(
                    file.contents_utf8()
                        .map(|text| Source::embedded(name, text)),
                );
            }
            DirEntry::File(_) => {}
        }
    }
    sources.sort_by(|left, right| left.name.cmp(&right.name));
    sources
}

/// The built-in cases under a folder of cases/.
pub(crate) fn builtin(folder: &str) -> Result<Vec<CaseFile>> {
    embedded(folder, true)
}

/// Cases from the binary, which can also stand as a user's.
pub(crate) fn embedded(folder: &str, builtin: bool) -> Result<Vec<CaseFile>> {
    builtin_text(folder)
        .into_iter()
        .map(|source| read_file(Document::parse(source)?, builtin))
        .collect()
}

/// A case file, or those in and below a folder, in order of name.
pub(crate) fn from_path(path: &Path) -> Result<Vec<CaseFile>> {
    if !path.is_dir() {
        return Ok(vec![read_file(Document::read(path)?, false)?]);
    }
    let mut paths = Vec::new();
    find(path, &mut paths, &mut HashSet::new())?;
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        let document = Document::read(&path);
        // Snapshots live beside the cases that name them.
        if !document.as_ref().is_ok_and(is_other_data) {
            match document.and_then(|document| read_file(document, false)) {
                Ok(file) => files.push(file),
                Err(error) => errors.push(error),
            }
        }
    }
    Error::all(errors)?;
    if files.is_empty() {
        return Err(Error::input(format!(
            "{} holds no case file (.yaml, .yml or .json)",
            path.display()
        )));
    }
    Ok(files)
}

fn is_case_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    })
}

/// A tool list, a baseline, a report or a schema.
fn is_other_data(document: &Document) -> bool {
    let value = &document.value;
    let is_tool =
        |entry: &crate::base::json::Json| entry.get("name").is_some() && entry.get("id").is_none();
    value.get("cases").is_none()
        && (["tools", "result", "results", "failures", "$defs"]
            .iter()
            .any(|key| value.get(key).is_some())
            || value
                .as_array()
                .is_some_and(|entries| entries.iter().all(is_tool)))
}

fn find(folder: &Path, found: &mut Vec<PathBuf>, visited: &mut HashSet<PathBuf>) -> Result<()> {
    let unreadable = |error| Error::cannot(format!("read {}", folder.display()), error);
    if !visited.insert(folder.canonicalize().map_err(unreadable)?) {
        return Ok(());
    }
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(unreadable)?;
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "node_modules" {
            continue;
        } else if path.is_dir() {
            find(&path, found, visited)?;
        } else if is_case_file(&path) {
            found.push(path);
        }
    }
    Ok(())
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
                return Err(file.document.error(
                    &format!("{}/id", case.at),
                    format!("duplicate id `{}`: it is already used {place}", case.id()),
                ));
            }
        }
    }
    Ok(())
}

/// A copy of a file with only one of its cases.
pub(crate) fn only(file: &CaseFile, case: usize) -> Result<CaseFile> {
    let mut copy = read_file(file.document.clone(), file.cases[case].about.builtin)?;
    copy.cases = vec![copy.cases.swap_remove(case)];
    Ok(copy)
}
