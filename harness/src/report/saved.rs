//! `--save-failures`: each failure as a case file of its own.

use crate::base::error::Result;
use crate::base::files;
use crate::base::json::{Json, json};
use crate::base::secrets;
use crate::case::{Body, Case, CaseFile, Each, template};
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::results::{CaseResult, Report, Status};
use crate::report::summary;
use crate::run::Plan;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Writes the failures that no baseline knows, and returns the files.
pub(crate) fn save(
    folder: &Path,
    plan: &Plan,
    report: &Report,
    variables: &[(String, String)],
) -> Result<Vec<PathBuf>> {
    let cases = plan
        .files
        .iter()
        .flat_map(|file| file.cases.iter().map(move |case| (file, case)));
    let results: HashMap<&str, &CaseResult> = report
        .results
        .iter()
        .map(|result| (result.about.id.as_str(), result))
        .collect();
    let mut written = Vec::new();
    for ((file, case), result) in
        cases.filter_map(|(file, case)| Some(((file, case), *results.get(case.id())?)))
    {
        let is_saved_here = || {
            Path::new(&case.about.file)
                .parent()
                .and_then(|own| own.canonicalize().ok())
                .is_some_and(|own| folder.canonicalize().is_ok_and(|folder| own == folder))
        };
        if !result.fails_run() || (!case.about.builtin && is_saved_here()) {
            continue;
        }
        for (name, findings) in failures(case, result) {
            let mut content =
                case_file(file, case, &findings, result, report.server.protocols.len());
            fill_variables(&mut content, variables);
            secrets::redact_json(&mut content);
            let comment = secrets::redact(&format!(
                "Failed on {}:\n{}",
                summary::server_name(report),
                crate::base::text::clip(&findings[0].message, 300)
            ))
            .into_owned();
            written.push(write_new(
                folder,
                &slug(&secrets::redact(&name)),
                &comment,
                content,
            )?);
        }
    }
    Ok(written)
}

/// The findings that share a file, by the name of that file.
fn failures<'a>(case: &Case, result: &'a CaseResult) -> IndexMap<String, Vec<&'a Finding>> {
    let is_new = |finding: &&Finding| {
        Status::of(finding) == Status::Failed
            && finding.impact.accepted.is_none()
            && finding.kind.as_deref() != Some(crate::run::baseline::STALE)
    };
    let mut groups: IndexMap<String, Vec<&Finding>> = IndexMap::new();
    for finding in result.findings.iter().filter(is_new) {
        let own = finding.evidence.reproduction.is_some();
        let tool = finding
            .location
            .tool
            .as_deref()
            .filter(|_| own || is_narrowed(case));
        let name: Vec<&str> = [
            Some(case.id()),
            tool,
            finding.kind.as_deref().filter(|_| own),
        ]
        .into_iter()
        .flatten()
        .collect();
        groups.entry(name.join("-")).or_default().push(finding);
    }
    groups
}

/// A rule on schemas is saved for one tool at a time. One on names is not: the mend changes the name.
fn is_narrowed(case: &Case) -> bool {
    case.about.builtin
        && matches!(&case.body, Body::Shape(shape) if !matches!(shape.each, Each::List | Each::Names | Each::Tool | Each::Result))
}

fn case_file(
    file: &CaseFile,
    case: &Case,
    findings: &[&Finding],
    result: &CaseResult,
    revisions: usize,
) -> Json {
    let (first, source) = (findings[0], &file.document.value);
    let mut entry = json!({"id": null});
    let original = first
        .evidence
        .reproduction
        .as_ref()
        .or(source.pointer(&case.at));
    original
        .into_iter()
        .flat_map(Json::members)
        .filter(|(key, _)| !["examples", "clients"].contains(&key.as_str()))
        .for_each(|(key, value)| entry.set(key, value));
    if let Some((shape, tool)) = entry
        .get_mut("shape")
        .zip(first.location.tool.as_ref())
        .filter(|_| is_narrowed(case))
    {
        shape.set("tool", template::literal(&tool.into()));
    }
    if let (Body::Drift(drift), Some(written)) = (&case.body, entry.get_mut("drift")) {
        for (key, list) in [
            ("before", Some(&drift.before)),
            ("after", drift.after.as_ref()),
        ] {
            let concerned = |tool: &&Json| {
                drift.expect.is_some()
                    || drift.client.is_some()
                    || findings.iter().any(|finding| {
                        finding
                            .location
                            .tool
                            .as_deref()
                            .is_none_or(|name| tool["name"].as_str() == Some(name))
                    })
            };
            list.into_iter().for_each(|list| {
                written.set(
                    key,
                    list.tools
                        .iter()
                        .filter(|tool| key == "after" || concerned(tool))
                        .collect::<Json>(),
                )
            });
        }
    }
    let trigger = findings
        .iter()
        .find_map(|finding| result.triggers.get(&finding.location.tool))
        .or(result.triggers.get(&None))
        .filter(|_| first.evidence.reproduction.is_none());
    if let Some(step) = trigger.filter(|_| entry.get("setup").is_none()) {
        entry.set("setup", json!([step]));
    }
    if !first.impact.protocols.is_empty()
        && first.impact.protocols.len()
            < if case.about.builtin {
                revisions
            } else {
                result.protocols.len()
            }
    {
        entry.set(
            "protocols",
            first
                .impact
                .protocols
                .iter()
                .map(|revision| revision.as_str())
                .collect::<Json>(),
        );
    }
    if findings
        .iter()
        .all(|finding| finding.severity == Severity::Raised)
    {
        entry.set("level", "strict");
    }
    let mut whole = json!({"version": 1});
    for key in ["setup", "cleanup"]
        .into_iter()
        .filter(|_| first.evidence.reproduction.is_none())
    {
        source
            .get(key)
            .into_iter()
            .for_each(|steps| whole.set(key, steps));
    }
    whole.set("cases", json!([entry]));
    whole
}

/// The file must work without the `--var` flags of this run. A secret is turned back afterwards.
fn fill_variables(value: &mut Json, variables: &[(String, String)]) {
    match value {
        Json::String(text) => {
            for (name, given) in variables.iter().rev() {
                *text = text.replace(&format!("${{var.{name}}}"), &given.replace("${", "${$}{"));
            }
        }
        Json::Array(items) => items
            .iter_mut()
            .for_each(|item| fill_variables(item, variables)),
        Json::Object(members) => members
            .values_mut()
            .for_each(|member| fill_variables(member, variables)),
        _ => {}
    }
}

/// Safe as a file name on every system.
pub(crate) fn slug(name: &str) -> String {
    let words = name
        .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty());
    let slug: String = words
        .collect::<Vec<_>>()
        .join("-")
        .to_ascii_lowercase()
        .chars()
        .take(100)
        .collect();
    if slug.is_empty() {
        "case".to_owned()
    } else {
        slug
    }
}

/// A file that is already there is kept: if it holds another case, this one gets the next number.
fn write_new(folder: &Path, slug: &str, comment: &str, mut content: Json) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let name = if number == 1 {
            slug.to_owned()
        } else {
            format!("{slug}-{number}")
        };
        let path = folder.join(format!("{name}.yaml"));
        content
            .pointer_mut("/cases/0")
            .into_iter()
            .for_each(|case| case.set("id", format!("saved/{name}")));
        if !path.exists() {
            return files::write(&path, &files::to_yaml(comment, &content)).map(|()| path);
        } else if files::Document::read(&path).is_ok_and(|existing| existing.value == content) {
            return Ok(path);
        }
        number += 1;
    }
}
