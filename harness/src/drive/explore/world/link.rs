//! Which of the things that were made a parameter may name.
//!
//! A short id such as `7` means one thing as a task and another as a user. So a writer gets one only
//! where the nouns agree. A marker or a UUID names nothing else, and may be tried anywhere.

use super::knowledge::Knowledge;
use super::recipe::Source;
use super::thing::{Thing, handle_key};
use crate::base::json::{self, Json};
use crate::base::order::Order as _;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::ids::{as_word, is_distinct};
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::collections::HashSet;

const MOST_LINKS: usize = 4;

/// How well a thing's noun fits, best last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NounFit {
    None,
    /// The tool's description or name speaks of it, among others.
    Mentioned,
    /// The parameter names no thing, and the tool is about this one.
    Implied,
    Named,
}

/// The sources that fit, best first, each with whether its noun surely fits.
pub fn links(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
) -> Vec<(Source, bool)> {
    let wanted = handle_key(parameter);
    let mut seen = HashSet::new();
    let mut ranked = Vec::new();
    for thing in &knowledge.things {
        for (key, handle) in &thing.handles {
            if !seen.insert((&thing.noun, key)) {
                continue;
            }
            let noun = noun_fit(knowledge, operation, parameter, thing);
            let key_fit = key_fit(parameter, &wanted, key);
            let is_safe =
                operation.is_read_only || is_distinct(&handle.value) || noun >= NounFit::Implied;
            let is_plausible = key_fit > 0
                && (noun > NounFit::None
                    || (key_fit == 3 && !names_another_kind(knowledge, parameter)));
            if is_safe
                && is_plausible
                && operation.takes(parameter, &converted(&handle.value, parameter))
            {
                let source = Source::Handle {
                    noun: thing.noun.clone(),
                    key: key.clone(),
                };
                ranked.push((key_fit + noun as usize, source, noun >= NounFit::Implied));
            }
        }
    }
    ranked.order_by(|(score, ..)| Reverse(*score));
    ranked
        .into_iter()
        .take(MOST_LINKS)
        .map(|(_, source, is_sure)| (source, is_sure))
        .collect()
}

/// For when no noun fits: the ids and names that can be nothing but this run's.
pub fn unmistakable_links(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
) -> Vec<Source> {
    let mut sources = IndexSet::new();
    for thing in &knowledge.things {
        for (key, handle) in &thing.handles {
            let names_it = HINTS.words.id.has(key) || key == "name";
            if names_it && is_distinct(&handle.value) && operation.takes(parameter, &handle.value) {
                sources.insert(Source::Handle {
                    noun: thing.noun.clone(),
                    key: key.clone(),
                });
            }
        }
    }
    sources.into_iter().take(MOST_LINKS).collect()
}

fn names_another_kind(knowledge: &Knowledge, parameter: &Parameter) -> bool {
    parameter
        .nouns
        .iter()
        .any(|noun| knowledge.vocabulary.is_kind(noun))
}

/// From 0, for a handle of another sort, to 3 for the same key.
fn key_fit(parameter: &Parameter, wanted: &str, key: &str) -> usize {
    let is_id = HINTS.words.id.has(key) || HINTS.words.serial.has(key) || key.ends_with(" id");
    let is_bare_noun = parameter.meaning == Meaning::Name
        && !parameter
            .words
            .iter()
            .any(|word| HINTS.words.name.has(word));
    match parameter.meaning {
        _ if key == wanted || key == parameter.key() => 3,
        Meaning::Id if is_id => 2,
        Meaning::Name if is_bare_noun && is_id => 2,
        Meaning::Id | Meaning::Name if is_id || ["name", "title", "path"].contains(&key) => 1,
        Meaning::Name if parameter.nouns.iter().any(|noun| noun == key) => 2,
        Meaning::Path if key == "name" => 1,
        Meaning::Address if key == "uri" => 3,
        _ => 0,
    }
}

fn noun_fit(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
    thing: &Thing,
) -> NounFit {
    let noun = &thing.noun;
    let mentions = |text: &str| words::singulars(text).contains(noun);
    if let Some(proved) = knowledge.proved_noun(parameter) {
        return if proved == noun {
            NounFit::Named
        } else {
            NounFit::None
        };
    }
    // What `request_leave` makes is a `leave_request`.
    let makers_words = words::singulars(thing.maker.operation.name());
    let is_named_as_made = parameter.nouns.len() > 1
        && parameter.nouns.contains(noun)
        && parameter.nouns.iter().all(|own| makers_words.contains(own));
    if is_named_as_made
        || parameter.nouns.last() == Some(noun)
        || thing.handles.contains_key(&parameter.key()) && parameter.words.len() > 1
    {
        return NounFit::Named;
    }
    if parameter.meaning.is_reference() && !parameter.nouns.is_empty() {
        // `assignee_id` may be described as "the user's id".
        let described = knowledge.vocabulary.kinds_in(&parameter.says);
        return match described.first() {
            Some(first) if first == noun && !names_another_kind(knowledge, parameter) => {
                NounFit::Implied
            }
            _ if parameter.nouns.contains(noun) || mentions(&parameter.says) => NounFit::Mentioned,
            _ => NounFit::None,
        };
    }
    if implied_noun(knowledge, operation, parameter).is_some_and(|implied| implied == *noun) {
        NounFit::Implied
    } else if mentions(&operation.definition.about) || mentions(&parameter.says) {
        NounFit::Mentioned
    } else {
        NounFit::None
    }
}

/// The kind that a parameter called just `id` names.
fn implied_noun(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
) -> Option<String> {
    let vocabulary = &knowledge.vocabulary;
    let described = vocabulary.kinds_in(&parameter.says).into_iter().next();
    // In `add_tag(id, tag)` and `list_comments(id)` the id is not a tag's or a comment's.
    let is_named_apart = |noun: &String| {
        let is_parameter = operation
            .parameters
            .iter()
            .any(|other| other.at != parameter.at && other.nouns.last() == Some(noun));
        let is_product =
            matches!(operation.role(), Role::Add | Role::List) && operation.noun() == noun;
        parameter.meaning.is_reference() && (is_parameter || is_product)
    };
    let subject = operation
        .purpose
        .subject
        .iter()
        .rev()
        .filter(|noun| vocabulary.is_kind(noun))
        .cloned();
    let mut kinds = subject.chain(vocabulary.kinds_in(&operation.definition.about));
    let of_tool = kinds.find(|noun| !is_named_apart(noun));
    let only_kind = || {
        vocabulary
            .only_kind()
            .or(Some(operation.noun()).filter(|_| !vocabulary.keeps_things()))
            .map(str::to_owned)
    };
    described
        .filter(|_| parameter.meaning.is_reference())
        .or(of_tool)
        .or_else(only_kind)
}

/// An id that came as `"7"`, for a parameter that takes `7`, or the other way round.
pub fn converted(value: &Json, parameter: &Parameter) -> Json {
    let declared = &parameter.declared;
    let takes_number = declared.has_type("integer") || declared.has_type("number");
    match value {
        Json::String(text) if takes_number && !declared.has_type("string") => {
            json::parse(text).unwrap_or_else(|_| value.clone())
        }
        Json::Number(_) if declared.has_type("string") && !takes_number => as_word(value).into(),
        _ => value.clone(),
    }
}
