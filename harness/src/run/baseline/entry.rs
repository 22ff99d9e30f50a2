//! One entry of a baseline, or one `[[accept]]` table of the config.

use super::by_name::is_written_as;
use super::loss::Loss;
use crate::base::error::{Error, Place, Result};
use crate::base::files::{Field, Keyed, Name};
use crate::base::json::Json;
use crate::base::{secrets, text};
use crate::case::through;
use crate::model::finding::Finding;
use crate::model::results::{CONNECTION_ID, CaseResult, Role};
use crate::model::revision::Revision;
use std::collections::HashSet;
use strum::{IntoStaticStr, VariantNames};
use wildmatch::WildMatch;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum EntryKey {
    Case,
    Server,
    Tool,
    Kind,
    Reason,
    Protocols,
}

/// The findings of its case that an entry covers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tools {
    /// No `tool` key: every finding of the case.
    Any,
    /// `tool: null`: the findings that concern no tool.
    None,
    Named(String),
}

impl Tools {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::Any | Self::None => None,
        }
    }

    fn read(field: &Field<'_>) -> Result<Self> {
        match field.value {
            Json::Null => Ok(Self::None),
            _ => field.string().map(Self::Named),
        }
    }
}

/// How the tool of an entry is held against that of a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ToolMatching {
    Exact,
    ExactOrGlob,
}

#[derive(Clone, Debug)]
pub(crate) struct KnownFailure {
    pub case: String,
    /// The name in the config of the one server on which it holds.
    pub(super) server: Option<String>,
    /// It names no server, and one of those that share its file still has the failure.
    pub(super) is_still_needed: bool,
    pub(super) tools: Tools,
    /// It covers only what an SDK causes on every server.
    pub(super) is_for_sdks: bool,
    /// Without one it covers no crash, hang or the like.
    pub(super) kind: Option<Loss>,
    /// The revisions on which it holds. An empty list stands for all.
    pub(super) protocols: Vec<Revision>,
    pub(super) reason: String,
    /// The file and line, to show with an error.
    pub place: Option<Place>,
}

impl KnownFailure {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        let fields = Keyed::read(field)?;
        let case = fields.required(EntryKey::Case)?;
        Ok(Self {
            case: case.string()?,
            server: fields.optional(EntryKey::Server, Field::string)?,
            is_still_needed: false,
            is_for_sdks: false,
            tools: fields
                .optional(EntryKey::Tool, Tools::read)?
                .unwrap_or(Tools::Any),
            kind: fields.optional(EntryKey::Kind, |kind| kind.variant("kind"))?,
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

    /// For `--accept-sdk`.
    pub fn of_sdks(case: &str) -> Self {
        Self {
            case: case.to_owned(),
            server: None,
            is_still_needed: false,
            is_for_sdks: true,
            tools: Tools::Any,
            kind: None,
            protocols: Vec::new(),
            reason: "an SDK does this by default".to_owned(),
            place: None,
        }
    }

    /// `server` is the name in the config, which a server on the command line lacks.
    pub fn is_for(&self, server: Option<&str>) -> bool {
        self.server.is_none() || self.server.as_deref() == server
    }

    /// Whether the finding concerns the entry's tool, whatever its kind and revision.
    pub(super) fn has_tool_of(&self, finding: &Finding, matching: ToolMatching) -> bool {
        match (&self.tools, &finding.location.tool) {
            (Tools::Any, _) | (Tools::None, None) => true,
            // A stored entry may lack the tool that a late crash has.
            (Tools::None, Some(_)) => self.case == CONNECTION_ID,
            (Tools::Named(name), Some(tool)) => {
                is_written_as(tool, name)
                    || (matching == ToolMatching::ExactOrGlob && WildMatch::new(name).matches(tool))
            }
            _ => false,
        }
    }

    pub(super) fn has_kind_of(&self, finding: &Finding, result: &CaseResult) -> bool {
        match self.kind {
            // This case finds nothing else, so its entry cannot have been meant for a wrong value.
            None if result.role == Role::SeeksLosses => true,
            kind => kind == Loss::of(finding, result),
        }
    }

    pub(super) fn holds_on(&self, revision: Revision) -> bool {
        self.protocols.is_empty() || self.protocols.contains(&revision)
    }

    pub(super) fn to_json(&self) -> Json {
        let mut entry = Json::object();
        entry.set(EntryKey::Case.name(), &self.case);
        if let Some(server) = &self.server {
            entry.set(EntryKey::Server.name(), server);
        }
        match &self.tools {
            Tools::Any => {}
            Tools::None => entry.set(EntryKey::Tool.name(), Json::Null),
            Tools::Named(tool) => entry.set(EntryKey::Tool.name(), tool),
        }
        if let Some(kind) = self.kind {
            entry.set(EntryKey::Kind.name(), kind.name());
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

/// Refuses an entry whose case does not exist.
///
/// `others` gives the ids of the cases that this run did not load. That takes time, so it is
/// called only if an entry names none of `loaded`.
pub(crate) fn check_ids<'a>(
    entries: impl Iterator<Item = &'a KnownFailure>,
    loaded: &[&str],
    others: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    let mut known = HashSet::from([CONNECTION_ID.into()]);
    for &id in loaded {
        known.extend([id.into(), secrets::redact(id)]);
    }
    let doubtful: Vec<&KnownFailure> = entries
        .filter(|entry| !known.contains(entry.case.as_str()))
        .collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let others = others();
    let exists = |id: &String| others.contains(through::rule_of(id).as_ref().unwrap_or(id));
    let Some(wrong) = doubtful.iter().find(|entry| !exists(&entry.case)) else {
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
