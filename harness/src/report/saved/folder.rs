//! Writing the failures of a run, each under a name of its own.

use super::content::set_ids;
use super::failure::{STAYS_UP, SavedFailure, WrittenCase};
use super::found::{Found, Unconfirmed};
use super::replay::Replayer;
use super::search::ReproductionSearch;
use crate::base::error::Result;
use crate::base::files::{self, Document};
use crate::base::json::Json;
use crate::base::secrets::{redact, redact_name};
use crate::base::text;
use crate::case::recorded::Known;
use crate::case::{self, Case, CaseFile, template};
use crate::drive::{Settings, Variables};
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report};
use crate::report::summary;
use crate::run::Plan;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const MESSAGE_CHARACTERS: usize = 300;
const SLUG_CHARACTERS: usize = 100;

/// Writes the failures that no baseline knows, and returns the lines that say so.
pub(crate) async fn save(
    folder: &Path,
    plan: &Plan,
    report: &Report,
    mut replayer: Replayer<'_>,
) -> Result<Vec<String>> {
    let stays_up = case::from_text("", STAYS_UP.to_owned())?;
    let known = known_values(plan, replayer.settings);
    let mut written = HashSet::new();
    let mut remarks = Vec::new();
    for failure in failures(folder, plan.files.iter().chain([&stays_up]), report) {
        let name = slug(&redact(&failure.name));
        let mut search = async |failure: &SavedFailure<'_>| {
            let search = ReproductionSearch::new(failure, plan, report, &known);
            Box::pin(search.run(&mut replayer)).await
        };
        let mut found = search(&failure).await;
        if found.as_ref().is_ok_and(Found::has_missed)
            && let Some(check) = failure.as_check()
            && let Ok(other) = search(&check).await
            && other.doubt.is_none()
        {
            found = Ok(other);
        }
        let found = match found {
            Ok(found) => found,
            // One file that cannot be read would keep the whole folder from running.
            Err(error) => {
                let problem = error.to_string();
                let problem = redact(problem.lines().next().unwrap_or_default());
                remarks.push(format!(
                    "{name} is not saved, as it could not be read back: {problem}"
                ));
                continue;
            }
        };
        let mut comment = comment(report, failure.first(), found.doubt);
        let caveat = found.caveat.map(<&str>::from);
        if let Some(caveat) = caveat {
            comment += &format!("\nThis case {caveat}.");
        }
        let path = write_new(folder, &name, &comment, found.content)?;
        if let Some(doubt) = found.doubt {
            remarks.push(format!("{} {}", path.display(), not_confirmed(doubt)));
        }
        if let Some(caveat) = caveat {
            remarks.push(format!("{} {caveat}", path.display()));
        }
        written.insert(path);
    }
    let files = text::count(written.len(), "case file");
    remarks.insert(0, format!("saved {files} in {}", folder.display()));
    Ok(remarks)
}

fn failures<'a>(
    folder: &Path,
    files: impl Iterator<Item = &'a CaseFile>,
    report: &'a Report,
) -> Vec<SavedFailure<'a>> {
    let results: HashMap<&str, &CaseResult> = report
        .results
        .iter()
        // No case file can stand for a real client.
        .filter(|result| result.about.real_client.is_none())
        .map(|result| (result.about.id.as_str(), result))
        .collect();
    let mut failures = Vec::new();
    for file in files {
        for case in &file.cases {
            if let Some(result) = results.get(case.id())
                && !was_read_from(folder, case)
            {
                failures.extend(SavedFailure::all_of(WrittenCase { file, case }, result));
            }
        }
    }
    failures
}

/// `${tmp}`, and what the user's cases send that is no capture.
fn known_values(plan: &Plan, settings: &Settings) -> Known {
    let mut known = Known::default();
    known.add_template(&settings.tmp.to_string_lossy(), "${tmp}");
    let variables = Variables::new(settings);
    for file in plan.files.iter().filter(|file| !file.is_builtin()) {
        file.document.value.walk(&mut |_, value| {
            for sent in [&value["arguments"], &value["params"]] {
                // A capture has no value here, and null stands in for it.
                let filled =
                    template::expand(sent, &|name| Ok(variables.get(name).unwrap_or_default()));
                known.add_written(&filled.unwrap_or_default());
            }
        });
    }
    known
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

fn comment(report: &Report, finding: &Finding, doubt: Option<Unconfirmed>) -> String {
    let server = summary::server_name(report);
    let message = text::clip(&redact(&finding.message), MESSAGE_CHARACTERS);
    let mut comment = format!("Failed on {}:\n{message}", redact(&server));
    if let Some(doubt) = doubt {
        comment += &format!("\nThis case {}.", not_confirmed(doubt));
    }
    comment
}

fn not_confirmed(doubt: Unconfirmed) -> String {
    format!("could not be confirmed: {}", <&str>::from(doubt))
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
        set_ids(&mut content, &name);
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
