//! Known failures, which do not fail a run.
//!
//! They come from two places. An entry of a baseline goes stale once its case stops failing, and
//! then fails the run until it is removed. An entry that the config accepts holds for good.

use crate::base::error::{Error, Place, Result};
use crate::base::files::{self, Document, Field, Keyed, Name};
use crate::base::json::{Json, json};
use crate::base::{secrets, text};
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report, Status};
use crate::model::revision::Revision;
use indexmap::IndexMap;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use strum::{IntoStaticStr, VariantNames};
use wildmatch::WildMatch;

/// The `kind` of the finding for a stale entry.
pub(crate) const STALE: &str = "stale-baseline";

const HEADING: &str = "\
    Known failures. A new one fails the run, and so does an entry that no longer fails.\n\
    `mcp-conform run --update-baseline` rewrites this file and keeps each `reason`.";

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum EntryKey {
    Case,
    Tool,
    Reason,
    Protocols,
}

/// The findings of its case that an entry covers.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Tools {
    /// No `tool` key: every finding of the case.
    Any,
    /// `tool: null`: the findings that concern no tool.
    None,
    Named(String),
}

impl Tools {
    fn read(field: &Field<'_>) -> Result<Self> {
        match field.value {
            Json::Null => Ok(Self::None),
            _ => field.string().map(Self::Named),
        }
    }
}

/// How the tool of an entry is held against that of a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ToolMatching {
    Exact,
    ExactOrGlob,
}

#[derive(Clone, Debug)]
pub(crate) struct KnownFailure {
    pub case: String,
    tools: Tools,
    /// Where it failed on only some revisions: a run on the others says nothing about it.
    protocols: Vec<Revision>,
    reason: String,
    /// The file and line, to show with an error.
    pub place: Option<Place>,
}

impl KnownFailure {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        let fields = Keyed::read(field)?;
        let case = fields.required(EntryKey::Case)?;
        Ok(Self {
            case: case.string()?,
            tools: fields
                .optional(EntryKey::Tool, Tools::read)?
                .unwrap_or(Tools::Any),
            protocols: fields.or_default(EntryKey::Protocols, |names| {
                names.one_or_more(|name| Revision::read(&name))
            })?,
            reason: fields.or_default(EntryKey::Reason, |reason| match reason.value {
                Json::Null => Ok(String::new()),
                _ => reason.string(),
            })?,
            place: Some(field.document.place(&case.pointer)),
        })
    }

    fn covers(&self, finding: &Finding, matching: ToolMatching) -> bool {
        if finding.is_unjudged() {
            return false;
        }
        match (&self.tools, &finding.location.tool) {
            (Tools::Any, _) | (Tools::None, None) => true,
            (Tools::Named(name), Some(tool)) => {
                name == tool
                    || (matching == ToolMatching::ExactOrGlob && WildMatch::new(name).matches(tool))
            }
            _ => false,
        }
    }

    /// Marks the errors that it covers as known, and returns whether there were any.
    fn mark(&self, result: &mut CaseResult) -> bool {
        let mut still_fails = false;
        for finding in &mut result.findings {
            if finding.level() == Level::Error && self.covers(finding, ToolMatching::Exact) {
                still_fails = true;
                finding
                    .impact
                    .accepted
                    .get_or_insert_with(|| self.reason.clone());
            }
        }
        still_fails
    }

    /// Whether this run would have shown the failure, were it still there.
    fn was_tested(&self, result: &CaseResult, report: &Report) -> bool {
        let judged =
            result.status() != Status::Skipped && !result.findings.iter().any(Finding::is_unjudged);
        let on_its_revision = self.protocols.is_empty()
            || self
                .protocols
                .iter()
                .any(|own| result.protocols.contains(own));
        // A case that watches sees less traffic when others are left out.
        let saw_all = !result.role.watches() || report.left_out.is_empty();
        let exercised = match &self.tools {
            Tools::Named(tool) if result.role.needs_calls() => {
                let listing = report.listing.as_ref();
                let is_gone = listing.is_some_and(|listing| listing.find(tool).is_none());
                is_gone || (saw_all && report.called.contains(tool))
            }
            _ => saw_all,
        };
        judged && on_its_revision && exercised
    }

    fn stale_finding(&self) -> Finding {
        let mut finding = Finding::error(format!(
            "stale baseline entry: {} no longer fails",
            self.case
        ))
        .kind(STALE)
        .cause(STALE)
        .fix("remove the entry, or run with --update-baseline");
        if let Tools::Named(tool) = &self.tools {
            finding.message += &format!(" for `{tool}`");
            finding.location.tool = Some(tool.clone());
        }
        finding.location.place = self.place.as_ref().map(Place::to_string);
        finding
    }

    fn to_json(&self) -> Json {
        let mut entry = Json::object();
        entry.set(EntryKey::Case.name(), &self.case);
        match &self.tools {
            Tools::Any => {}
            Tools::None => entry.set(EntryKey::Tool.name(), Json::Null),
            Tools::Named(tool) => entry.set(EntryKey::Tool.name(), tool),
        }
        if !self.protocols.is_empty() {
            let names = self.protocols.iter().map(|revision| revision.as_str());
            entry.set(EntryKey::Protocols.name(), names.collect::<Json>());
        }
        if !self.reason.is_empty() {
            entry.set(EntryKey::Reason.name(), &self.reason);
        }
        entry
    }
}

/// Marks what the config accepts, warnings included. Its tools may be globs.
pub(crate) fn accept(accepted: &[KnownFailure], report: &mut Report) {
    for entry in accepted {
        let results = report.results.iter_mut();
        for result in results.filter(|result| result.about.id == entry.case) {
            for finding in &mut result.findings {
                if entry.covers(finding, ToolMatching::ExactOrGlob) {
                    finding.impact.accepted = Some(entry.reason.clone());
                }
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Baseline {
    pub entries: Vec<KnownFailure>,
}

/// The entries of a baseline, divided by what a run showed.
#[derive(Default)]
struct Reviewed<'a> {
    /// They still fail, or were not tested.
    current: Vec<&'a KnownFailure>,
    stale: Vec<StaleEntry<'a>>,
}

struct StaleEntry<'a> {
    entry: &'a KnownFailure,
    /// Of its case among the results.
    position: usize,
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
        if listed.value.is_null() {
            return Ok(Self::default());
        }
        let entries = listed.list(|entry| KnownFailure::read(&entry))?;
        Ok(Self { entries })
    }

    /// Marks the known failures in a report, and finds the entries that are stale.
    fn review(&self, report: &mut Report) -> Reviewed<'_> {
        let positions: HashMap<String, usize> = report
            .results
            .iter()
            .enumerate()
            .map(|(position, result)| (result.about.id.clone(), position))
            .collect();
        let mut reviewed = Reviewed::default();
        for entry in &self.entries {
            let Some(&position) = positions.get(&entry.case) else {
                reviewed.current.push(entry);
                continue;
            };
            let still_fails = entry.mark(&mut report.results[position]);
            if !still_fails && entry.was_tested(&report.results[position], report) {
                reviewed.stale.push(StaleEntry { entry, position });
            } else {
                reviewed.current.push(entry);
            }
        }
        reviewed
    }

    /// Marks the known failures, and adds an error for each stale entry.
    pub fn apply(&self, report: &mut Report) {
        for StaleEntry { entry, position } in self.review(report).stale {
            report.results[position]
                .findings
                .push(entry.stale_finding());
        }
    }

    /// Drops the stale entries and adds the new failures.
    pub fn updated(&self, report: &mut Report) -> Self {
        let mut entries: Vec<KnownFailure> =
            self.review(report).current.into_iter().cloned().collect();
        for result in &mut report.results {
            entries.extend(adopt_new_failures(result));
        }
        entries.sort_by_cached_key(|entry| {
            let tool = entry.to_json()[EntryKey::Tool.name()].compact();
            (entry.case.clone(), tool)
        });
        Self { entries }
    }

    /// JSON where the name says so, and else YAML.
    pub fn write(&self, path: &Path) -> Result<()> {
        let failures: Json = self.entries.iter().map(KnownFailure::to_json).collect();
        let mut whole = json!({"version": 1, "failures": failures});
        secrets::redact_json(&mut whole);
        let ending = path.extension().unwrap_or_default();
        let text = if ending.eq_ignore_ascii_case("json") {
            whole.pretty() + "\n"
        } else {
            files::to_yaml(HEADING, &whole)
        };
        files::write(path, &text)
    }
}

/// Marks the new errors of a case as known, and returns one entry for each tool that has any.
/// What was not judged is never added.
fn adopt_new_failures(result: &mut CaseResult) -> Vec<KnownFailure> {
    let mut failing_by_tool: IndexMap<Option<String>, HashSet<Revision>> = IndexMap::new();
    for finding in &mut result.findings {
        let is_failure = finding.level() == Level::Error && !finding.is_unjudged();
        if is_failure && finding.impact.accepted.is_none() {
            finding.impact.accepted = Some(String::new());
            failing_by_tool
                .entry(finding.location.tool.clone())
                .or_default()
                .extend(&finding.impact.protocols);
        }
    }
    let mut entries = Vec::new();
    for (tool, failing) in failing_by_tool {
        // An entry that fails on every revision names none.
        let mut protocols = Vec::new();
        if failing.len() < result.protocols.len() {
            let tested = result.protocols.iter();
            protocols.extend(tested.filter(|revision| failing.contains(revision)));
        }
        entries.push(KnownFailure {
            case: result.about.id.clone(),
            tools: tool.map_or(Tools::None, Tools::Named),
            protocols,
            reason: String::new(),
            place: None,
        });
    }
    entries
}

/// Refuses an entry whose case does not exist.
///
/// `others` gives the ids of the cases that this run did not load. That takes time, so it is
/// called only if an entry names none of `loaded`.
pub(crate) fn check_ids<'a>(
    entries: impl Iterator<Item = &'a KnownFailure>,
    loaded: &[&str],
    others: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    let known: HashSet<&str> = loaded.iter().copied().collect();
    let doubtful: Vec<&KnownFailure> = entries
        .filter(|entry| !known.contains(entry.case.as_str()))
        .collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let others = others();
    let Some(wrong) = doubtful.iter().find(|entry| !others.contains(&entry.case)) else {
        return Ok(());
    };
    let ids = loaded
        .iter()
        .copied()
        .chain(others.iter().map(String::as_str));
    let nearest = text::nearest(&wrong.case, ids).into_iter().take(1);
    let problem = text::unknown("case", &wrong.case, nearest);
    let error = Error::input(format!("{problem} If the case is gone, remove the entry."));
    Err(match &wrong.place {
        Some(place) => error.at(place.clone()),
        None => error,
    })
}
