//! Which failures are saved, and under which names.

use super::content::{SavedFailure, is_saved_per_tool};
use crate::base::error::Result;
use crate::base::files::{self, Document};
use crate::base::json::Json;
use crate::base::secrets::{redact, redact_json, redact_name};
use crate::base::text;
use crate::case::Case;
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report, Status};
use crate::report::summary;
use crate::run::Plan;
use crate::run::baseline::STALE;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const MESSAGE_CHARACTERS: usize = 300;
const SLUG_CHARACTERS: usize = 100;

/// Writes the failures that no baseline knows, and returns the files.
pub(crate) fn save(
    folder: &Path,
    plan: &Plan,
    report: &Report,
    variables: &[(String, String)],
) -> Result<Vec<PathBuf>> {
    let failing: HashMap<&str, &CaseResult> = report
        .results
        .iter()
        .filter(|result| result.fails_run())
        .map(|result| (result.about.id.as_str(), result))
        .collect();
    let mut written = Vec::new();
    for file in &plan.files {
        for case in &file.cases {
            let Some(result) = failing.get(case.id()) else {
                continue;
            };
            if was_read_from(folder, case) {
                continue;
            }
            for (name, findings) in findings_by_file_name(case, result) {
                let comment = comment(report, findings[0]);
                let failure = SavedFailure {
                    file,
                    case,
                    result,
                    findings,
                };
                let mut content = failure.to_case_file(report, variables);
                redact_json(&mut content);
                written.push(write_new(folder, &slug(&redact(&name)), &comment, content)?);
            }
        }
    }
    Ok(written)
}

/// A saved case that fails again is not saved again.
fn was_read_from(folder: &Path, case: &Case) -> bool {
    if !case.about.builtin
        && let Some(own_folder) = Path::new(&case.about.file).parent()
        && let Ok(own_folder) = own_folder.canonicalize()
        && let Ok(folder) = folder.canonicalize()
    {
        return own_folder == folder;
    }
    false
}

fn findings_by_file_name<'a>(
    case: &Case,
    result: &'a CaseResult,
) -> IndexMap<String, Vec<&'a Finding>> {
    let mut by_name: IndexMap<String, Vec<&Finding>> = IndexMap::new();
    for finding in &result.findings {
        if is_new_failure(finding) {
            by_name
                .entry(file_name(case, finding))
                .or_default()
                .push(finding);
        }
    }
    by_name
}

/// A baseline entry that is out of date fails the run, but is no fault of the server.
fn is_new_failure(finding: &Finding) -> bool {
    Status::of(finding) == Status::Failed
        && finding.impact.accepted.is_none()
        && finding.kind.as_deref() != Some(STALE)
}

/// The case's id, then the tool and the kind of fault where those get files of their own.
fn file_name(case: &Case, finding: &Finding) -> String {
    let has_reproduction = finding.evidence.reproduction.is_some();
    let mut parts = vec![case.id()];
    if has_reproduction || is_saved_per_tool(case) {
        parts.extend(finding.location.tool.as_deref());
    }
    if has_reproduction {
        parts.extend(finding.kind.as_deref());
    }
    parts.join("-")
}

fn comment(report: &Report, finding: &Finding) -> String {
    let server = summary::server_name(report);
    let message = text::clip(&finding.message, MESSAGE_CHARACTERS);
    redact(&format!("Failed on {server}:\n{message}")).into_owned()
}

/// A file name that is safe on every system: `portable/no-ref-Get User` is
/// `portable-no-ref-get-user`.
pub(crate) fn slug(name: &str) -> String {
    let name = redact_name(name);
    let words: Vec<&str> = name
        .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        return "case".to_owned();
    }
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(SLUG_CHARACTERS);
    slug
}

/// No file is replaced: if `NAME.yaml` holds another case, this one goes to `NAME-2.yaml`.
fn write_new(folder: &Path, slug: &str, comment: &str, mut content: Json) -> Result<PathBuf> {
    let mut name = slug.to_owned();
    let mut number = 1;
    loop {
        if let Some(case) = content.pointer_mut("/cases/0") {
            case.set("id", format!("saved/{name}"));
        }
        let path = folder.join(format!("{name}.yaml"));
        if !path.exists() {
            files::write(&path, &files::to_yaml(comment, &content))?;
            return Ok(path);
        }
        if Document::read(&path).is_ok_and(|existing| existing.value == content) {
            return Ok(path);
        }
        number += 1;
        name = format!("{slug}-{number}");
    }
}
