//! What a tool that is not read-only may be sent.

use super::knowledge::Knowledge;
use super::recipe::{Recipe, Source};
use crate::base::json::Json;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;

/// Why a tool was not called. It is worded to follow "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// With the name of the parameter.
    NeedsId(String),
    MayRemoveAnything,
}

impl std::fmt::Display for Withheld {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NeedsId(name) => write!(
                formatter,
                "it is not read-only, and no allowed tool made a value for {name}"
            ),
            Self::MayRemoveAnything => {
                write!(formatter, "it may remove what this run did not make")
            }
        }
    }
}

/// Whether the parameter says which thing a call is about. In `get_note(title)` a text does.
pub fn selects(knowledge: &Knowledge, operation: &Operation, parameter: &Parameter) -> bool {
    if knowledge.proved_noun(parameter).is_some() {
        return true;
    }
    if parameter.meaning != Meaning::Text || !knowledge.vocabulary.keeps_things() {
        return parameter.meaning.is_reference();
    }
    let mut texts = operation
        .parameters
        .iter()
        .filter(|other| other.meaning == Meaning::Text && other.is_required());
    let is_first = texts.next().is_some_and(|first| first.at == parameter.at);
    let has_reference = operation
        .parameters
        .iter()
        .any(|other| other.meaning.is_reference() && other.is_required());
    match operation.role() {
        Role::Remove | Role::Clear => parameter.is_required() || !has_reference,
        Role::Read | Role::Retire | Role::Update => {
            is_first && !has_reference && !HINTS.words.content.has_any(&parameter.words)
        }
        _ => false,
    }
}

/// Whether the call is tied to something that this run made or named, or that the user chose.
pub fn is_anchored(knowledge: &Knowledge, recipe: &Recipe) -> bool {
    let operation = &recipe.operation;
    recipe.sources.iter().any(|(number, source)| {
        let parameter = &operation.parameters[*number];
        match source {
            Source::Fixed(_) => parameter.meaning == Meaning::Given,
            Source::Fresh(_) | Source::FreshUuid => {
                selects(knowledge, operation, parameter) || parameter.meaning == Meaning::Passage
            }
            Source::Proof { .. } => false,
            Source::Handle { .. }
            | Source::Passage { .. }
            | Source::PassageStart { .. }
            | Source::Statement => true,
        }
    })
}

pub fn check(knowledge: &Knowledge, recipe: &Recipe) -> Result<(), Withheld> {
    let operation = &recipe.operation;
    let is_about_all =
        speaks_of_everything(operation.action.as_deref().unwrap_or(operation.name()));
    let takes_many = operation.role() == Role::Clear
        || is_about_all && !operation.role().reads() && !operation.role().makes();
    // Such a tool may well ignore a parameter that it does not require.
    let mut binding = recipe.clone();
    binding.sources.retain(|number, _| {
        let parameter = &operation.parameters[*number];
        !takes_many || parameter.is_required() || parameter.meaning == Meaning::Given
    });
    if operation.is_read_only || is_anchored(knowledge, &binding) {
        return Ok(());
    }
    let is_asked_for = operation.definition.is_named
        && operation.action.is_none()
        && !operation
            .parameters
            .iter()
            .any(|parameter| parameter.meaning.is_reference());
    if is_asked_for {
        return Ok(());
    }
    if operation.role().spoils() || takes_many && operation.role() == Role::Update {
        return Err(Withheld::MayRemoveAnything);
    }
    let picks_a_thing = |parameter: &&Parameter| {
        let is_sent = recipe
            .sources
            .keys()
            .any(|number| operation.parameters[*number].at == parameter.at);
        match parameter.meaning {
            Meaning::Position => {
                is_sent && knowledge.vocabulary.keeps_things() && !operation.role().makes()
            }
            // Left out, it may stand for all of them.
            Meaning::Id => operation.role() == Role::Update,
            _ => false,
        }
    };
    match operation.parameters.iter().find(picks_a_thing) {
        Some(parameter) => Err(Withheld::NeedsId(parameter.quoted())),
        None => Ok(()),
    }
}

/// Whether a writer may get this choice, which `all: true` and `scope: "all"` are not.
pub fn may_choose(operation: &Operation, parameter: &Parameter, value: &Json) -> bool {
    let widens = match value {
        Json::Bool(is_on) => *is_on && speaks_of_everything(&parameter.name),
        Json::String(text) => text == "*" || speaks_of_everything(text),
        _ => false,
    };
    operation.is_read_only || operation.role().reads() || !widens
}

fn speaks_of_everything(name: &str) -> bool {
    HINTS.words.everything.has_any(&words::split(name))
}

/// Whether a value from a schema or a server could name a real host, or match anything.
pub fn is_risky(value: &Json) -> bool {
    let text = value.as_str().unwrap_or_default();
    let is_address = (text.contains("://") || text.contains('@') || text.starts_with("www."))
        && !text.contains(".invalid");
    is_address
        || text.contains(['*', '%'])
        || ["", ".", "..", "/", "~"].contains(&text) && value.as_str().is_some()
}
