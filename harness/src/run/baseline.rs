//! Known failures: a baseline's entries, which go stale, and the config's, which are accepted for good.

use crate::base::error::{Error, Place, Result};
use crate::base::files;
use crate::base::files::{Document, Field};
use crate::base::json::{Json, json};
use crate::base::{secrets, text};
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report, Status};
use crate::model::revision::Revision;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use wildmatch::WildMatch;

const HEADING: &str = "Known failures. A new one fails the run, and so does an entry that no longer fails.\n\
    `mcp-conform run --update-baseline` rewrites this file and keeps each `reason`.";

#[derive(Clone, Debug, PartialEq, Eq)]
enum Tools {
    /// No `tool` key: every finding of the case.
    Any,
    /// `tool: null`: the findings that concern no tool.
    None,
    Named(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub case: String,
    tools: Tools,
    /// Where it failed on only some revisions: a run on the others says nothing about it.
    protocols: Vec<Revision>,
    reason: String,
    /// The file and line, to show with an error.
    pub place: Option<Place>,
}

impl Entry {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        let fields = field.fields(&["case", "tool", "reason", "protocols"])?;
        let tools = |tool: &Field<'_>| {
            if tool.value.is_null() {
                Ok(Tools::None)
            } else {
                tool.string().map(Tools::Named)
            }
        };
        let case = fields.required("case")?;
        Ok(Self {
            case: case.string()?,
            tools: fields.optional("tool", tools)?.unwrap_or(Tools::Any),
            protocols: fields.or_default("protocols", |names| {
                names.one_or_more(|name| crate::case::read_revision(&name))
            })?,
            reason: fields.or_default("reason", |reason| {
                if reason.value.is_null() {
                    Ok(String::new())
                } else {
                    reason.string()
                }
            })?,
            place: Some(field.document.place(&case.pointer)),
        })
    }

    fn covers(&self, finding: &Finding, globs: bool) -> bool {
        !finding.is_unjudged()
            && match (&self.tools, &finding.location.tool) {
                (Tools::Any, _) | (Tools::None, None) => true,
                (Tools::Named(name), Some(tool)) => {
                    name == tool || (globs && WildMatch::new(name).matches(tool))
                }
                _ => false,
            }
    }

    /// Whether this run would have shown the failure, were it still there.
    fn was_tested(&self, result: &CaseResult, report: &Report) -> bool {
        let judged = result.status() != Status::Skipped
            && !result.findings.iter().any(|finding| finding.is_unjudged());
        let on_its_revision = self.protocols.is_empty()
            || self
                .protocols
                .iter()
                .any(|own| result.protocols.contains(own));
        let saw_all = !result.role.watches() || report.left_out.is_empty();
        let exercised = match &self.tools {
            Tools::Named(tool) if result.role.needs_calls() => {
                (report.called.contains(tool) && saw_all)
                    || report
                        .listing
                        .as_ref()
                        .is_some_and(|listing| listing.find(tool).is_none())
            }
            _ => saw_all,
        };
        judged && on_its_revision && exercised
    }

    fn to_json(&self) -> Json {
        let mut entry = json!({"case": &self.case});
        match &self.tools {
            Tools::Any => {}
            Tools::None => entry.set("tool", Json::Null),
            Tools::Named(tool) => entry.set("tool", tool),
        }
        if !self.protocols.is_empty() {
            entry.set(
                "protocols",
                self.protocols
                    .iter()
                    .map(|revision| revision.as_str())
                    .collect::<Json>(),
            );
        }
        if !self.reason.is_empty() {
            entry.set("reason", &self.reason);
        }
        entry
    }
}

/// Marks what the config accepts, warnings included. Its tools may be globs.
pub(crate) fn accept(accepted: &[Entry], report: &mut Report) {
    for entry in accepted {
        let of_case = report
            .results
            .iter_mut()
            .filter(|result| result.about.id == entry.case);
        for finding in of_case
            .flat_map(|result| &mut result.findings)
            .filter(|finding| entry.covers(finding, true))
        {
            finding.impact.accepted = Some(entry.reason.clone());
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Baseline {
    pub entries: Vec<Entry>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        if document.value.is_null() {
            return Ok(Self::default());
        }
        let fields = document.root().fields(&["version", "failures"])?;
        fields.check_version()?;
        let listed = fields.required("failures")?;
        let entries = if listed.value.is_null() {
            Vec::new()
        } else {
            listed.list(|entry| Entry::read(&entry))?
        };
        Ok(Self { entries })
    }

    /// Marks the known failures, and returns the entries that are not stale. The stale ones become findings if `strict`.
    fn mark(&self, report: &mut Report, strict: bool) -> Vec<Entry> {
        let positions: HashMap<String, usize> = report
            .results
            .iter()
            .map(|result| result.about.id.clone())
            .zip(0..)
            .collect();
        let (mut current, mut stale) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            let Some(&position) = positions.get(&entry.case) else {
                current.push(entry.clone());
                continue;
            };
            let mut still_fails = false;
            for finding in &mut report.results[position].findings {
                if finding.level() == Level::Error && entry.covers(finding, false) {
                    still_fails = true;
                    finding
                        .impact
                        .accepted
                        .get_or_insert_with(|| entry.reason.clone());
                }
            }
            match still_fails || !entry.was_tested(&report.results[position], report) {
                true => current.push(entry.clone()),
                false => stale.push((position, entry)),
            }
        }
        for (position, entry) in stale.into_iter().filter(|_| strict) {
            let tool = if let Tools::Named(tool) = &entry.tools {
                Some(tool.clone())
            } else {
                None
            };
            let whom = tool
                .as_ref()
                .map(|tool| format!(" for `{tool}`"))
                .unwrap_or_default();
            let mut finding = Finding::error(format!(
                "stale baseline entry: {} no longer fails{whom}",
                entry.case
            ))
            .kind(STALE)
            .cause(STALE)
            .fix("remove the entry, or run with --update-baseline");
            finding.location.tool = tool;
            finding.location.place = entry.place.as_ref().map(Place::to_string);
            report.results[position].findings.push(finding);
        }
        current
    }

    pub fn apply(&self, report: &mut Report) {
        self.mark(report, true);
    }

    /// Drops the stale entries and adds the new failures. What was not judged is never added.
    pub fn updated(&self, report: &mut Report) -> Self {
        let mut entries = self.mark(report, false);
        for result in &mut report.results {
            let mut added: HashMap<Option<String>, usize> = HashMap::new();
            for finding in &mut result.findings {
                if finding.level() == Level::Error
                    && !finding.is_unjudged()
                    && finding.impact.accepted.is_none()
                {
                    finding.impact.accepted = Some(String::new());
                    let position = *added
                        .entry(finding.location.tool.clone())
                        .or_insert(entries.len());
                    if position == entries.len() {
                        let tools = finding
                            .location
                            .tool
                            .clone()
                            .map_or(Tools::None, Tools::Named);
                        entries.push(Entry {
                            case: result.about.id.clone(),
                            tools,
                            protocols: Vec::new(),
                            reason: String::new(),
                            place: None,
                        });
                    }
                    entries[position]
                        .protocols
                        .extend(&finding.impact.protocols);
                }
            }
            for position in added.into_values() {
                let failing: HashSet<Revision> = entries[position].protocols.drain(..).collect();
                if failing.len() < result.protocols.len() {
                    entries[position].protocols.extend(
                        result
                            .protocols
                            .iter()
                            .filter(|revision| failing.contains(revision)),
                    );
                }
            }
        }
        entries.sort_by_cached_key(|entry| (entry.case.clone(), entry.to_json()["tool"].compact()));
        Self { entries }
    }

    /// JSON where the name says so, and else YAML.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut whole = json!({"version": 1, "failures": self.entries.iter().map(Entry::to_json).collect::<Json>()});
        secrets::redact_json(&mut whole);
        let is_json = path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        files::write(
            path,
            &if is_json {
                whole.pretty() + "\n"
            } else {
                files::to_yaml(HEADING, &whole)
            },
        )
    }
}

/// The `kind` of the finding for a stale entry.
pub(crate) const STALE: &str = "stale-baseline";

/// Refuses an entry whose case does not exist. `others` is asked only for an id that `loaded` lacks.
pub(crate) fn check_ids<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    loaded: &[&str],
    others: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    let known: HashSet<&str> = loaded.iter().copied().collect();
    let mut doubtful = entries
        .filter(|entry| !known.contains(entry.case.as_str()))
        .peekable();
    let others = if doubtful.peek().is_some() {
        others()
    } else {
        Vec::new()
    };
    let Some(wrong) = doubtful.find(|entry| !others.contains(&entry.case)) else {
        return Ok(());
    };
    let nearest = text::nearest(
        &wrong.case,
        loaded
            .iter()
            .copied()
            .chain(others.iter().map(String::as_str)),
    );
    let problem = text::unknown("case", &wrong.case, nearest.into_iter().take(1));
    let error = Error::input(format!("{problem} If the case is gone, remove the entry."));
    Err(wrong.place.iter().cloned().fold(error, Error::at))
}
